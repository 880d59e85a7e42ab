"""One request on a transport of httpx2: all that is the same whether it blocks or is awaited.

httpx2's client is not used: cookies and redirects are the steps' work, and it logs every address, secrets and all.
"""

from __future__ import annotations

import logging
import ssl
from collections.abc import Callable
from contextvars import ContextVar
from functools import cached_property, lru_cache
from importlib.util import find_spec
from string import punctuation
from typing import Any, Generic, TypeVar
from urllib.parse import quote

import httpx2  # type: ignore[import-not-found, unused-ignore]

from ....nsl import urls
from ....nsl.errors import RetrievalError
from ..actions import Response, Send
from .failures import ProxyDown, ProxyRefusal, broke_off, not_connected, timed_out

_Transport = TypeVar("_Transport")
# As many as a crawl may use for one host.
IDLE_CONNECTIONS = 256
# Longer ones are left to httpx2, which decides what is too long.
_SHORT_URL = 2048
# The library's debug log quotes each response's headers, cookies and echoed keys among them. Ours stay out of it.
SENDING = ContextVar("sending", default=False)
logging.getLogger("httpcore2.http11").addFilter(lambda record: not SENDING.get())


class Transports(Generic[_Transport]):
    """Makes transports of one class. Each serves one request at a time to one site, so that its socket is known."""

    def __init__(self, make: Callable[..., _Transport]) -> None:
        self._make = make

    def new(self, origin: str, proxy: str | None) -> _Transport:
        if proxy and proxy.lower().startswith("socks") and not find_spec("socksio"):
            raise RetrievalError("a SOCKS proxy needs the package socksio: pip install socksio")
        try:
            return self._make(self._tls if origin.startswith("https:") else self._no_tls, proxy=proxy)
        except (ValueError, httpx2.InvalidURL):  # Its text would quote the proxy's password.
            raise RetrievalError("the proxy is not an http, https or socks5 address") from None

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context: ssl.SSLContext = httpx2.create_ssl_context()
        return context

    @cached_property
    def _no_tls(self) -> ssl.SSLContext:
        """Reading the certificates takes long, so a site without TLS gets a context that trusts none."""
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Exchange:
    """A request, and how far it has come. `stream` is the network stream that was opened for it, if one was."""

    def __init__(self, action: Send) -> None:
        self.stream: Any = None
        self._action = action
        self._has_dialled = False
        self._is_sent = False

    def request(self, trace: Callable[[str, dict[str, Any]], object]) -> httpx2.Request:
        """The transport will tell `trace` of each thing that it does, which must pass that on to `note`."""
        action, request = self._action, self._action.request
        body = request.body.encode("latin-1", "replace")
        headers = {"host": urls.host(request.url), **dict(request.headers)}
        if request.method == "POST" and "transfer-encoding" not in headers:
            headers["content-length"] = str(len(body))
        timeouts = dict.fromkeys(("connect", "read", "write", "pool"), action.timeout)
        extensions: dict[str, Any] = {"timeout": timeouts, "trace": trace}
        address = request.url.partition("#")[0]
        if action.proxy or len(address) > _SHORT_URL:
            url = httpx2.URL(address)
        else:  # It is as a browser writes it already, and parsing it again is slow.
            origin, _, target = urls.split(address)
            url, extensions["target"] = _parsed_origin(origin), quote(target or "/", safe=punctuation).encode()
        return httpx2.Request(
            request.method,
            url,
            headers=[(name.encode(), value.encode("latin-1")) for name, value in headers.items()],
            stream=httpx2.ByteStream(body),
            extensions=extensions,
        )

    def note(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.started"):
            self._has_dialled = True
        elif event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self.stream = info["return_value"]
        elif event.endswith("send_request_headers.started") and info["request"].method != b"CONNECT":
            self._is_sent = True
            del info["request"].extensions["trace"]  # Each further event would cost time.
            if self._action.on_sent:
                self._action.on_sent()

    def may_repeat(self, error: Exception) -> bool:
        """A server may close an idle connection just as a request sets out. Browsers then send a GET again."""
        is_closed = isinstance(error, httpx2.NetworkError | httpx2.RemoteProtocolError)
        return is_closed and not self._has_dialled and self._action.request.method == "GET"

    def failure(self, error: Exception, *, is_late: bool) -> Exception:
        """The library's error in our words. One that is not the network's stays as it is."""
        action, url = self._action, self._action.request.url
        if isinstance(error, RetrievalError):
            return error
        if is_late or isinstance(error, httpx2.TimeoutException):
            return self._blamed(timed_out(action, connected=self._is_sent))
        if isinstance(error, httpx2.ConnectError):
            return self._blamed(not_connected(action, error))
        if isinstance(error, httpx2.NetworkError | httpx2.RemoteProtocolError):
            return broke_off(action, error)
        if isinstance(error, httpx2.LocalProtocolError):  # Its text would quote the header.
            return RetrievalError(f"{url}: a header holds what HTTP does not allow", url)
        if _is_from_socksio(error):
            return ProxyRefusal(f"{url}: the proxy does not answer as a SOCKS5 proxy does", url)
        if isinstance(error, httpx2.ProxyError):
            return ProxyRefusal(f"{url}: {error}", url)
        if isinstance(error, httpx2.InvalidURL | ValueError | OverflowError):
            return RetrievalError(f"{url}: {error}", url)
        return error

    def _blamed(self, failure: RetrievalError) -> RetrievalError:
        if self._action.proxy and self._has_dialled and self.stream is None:
            return ProxyDown(str(failure), failure.url)
        return failure


def head_of(received: httpx2.Response) -> Response:
    """The response without its body."""
    headers: dict[str, list[str]] = {}
    for name, value in received.headers.raw:
        headers.setdefault(name.decode("latin-1").lower(), []).append(value.decode("latin-1"))
    return Response(received.status_code, headers, b"")


def _is_from_socksio(error: BaseException | None) -> bool:
    """By name, since it need not be installed. Some releases of httpx2 wrap its errors, and some do not."""
    while error is not None and not type(error).__module__.startswith("socksio."):
        error = error.__cause__ or error.__context__
    return error is not None


@lru_cache(maxsize=IDLE_CONNECTIONS)
def _parsed_origin(origin: str) -> httpx2.URL:
    return httpx2.URL(origin)
