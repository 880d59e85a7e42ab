"""Sends one request and blocks until its response is whole, on httpx2's transport.

httpx2's client is not used: cookies and redirects are the steps' work, and it logs every address, secrets and all.
"""

from __future__ import annotations

import logging
import os
import socket
import ssl
import time
from contextlib import closing, suppress
from contextvars import ContextVar
from functools import cached_property, lru_cache
from importlib.util import find_spec
from string import punctuation
from threading import Lock, Thread
from typing import Any, cast
from urllib.parse import quote
from urllib.request import getproxies, proxy_bypass

import httpx2  # type: ignore[import-not-found, unused-ignore]

from ...nsl import urls
from ...nsl.errors import RetrievalError
from .actions import Response, Send
from .bodies import unpack
from .errors import TransientError

# Idle connections are kept for this many sites: twice as many as a crawl works on at once.
_SITES_KEPT = 32
# Longer ones are left to httpx2, which decides what is too long.
_SHORT_URL = 2048
# In seconds: how late a response that drips may be given up.
_WATCH_INTERVAL = 0.1
# The library's debug log quotes each response's headers, cookies and echoed keys among them. Ours stay out of it.
_SENDING = ContextVar("sending", default=False)
logging.getLogger("httpcore2.http11").addFilter(lambda record: not _SENDING.get())


class _Connection:
    """A transport that serves one request at a time to one site, so that its socket is known."""

    def __init__(self, transport: httpx2.HTTPTransport, *, is_proxied: bool) -> None:
        self.is_proxied = is_proxied
        self.transport = transport
        self.is_new = True
        self._socket: socket.socket | None = None

    def trace(self, event: str, info: dict[str, Any]) -> None:
        """The transport tells of each thing that it does."""
        if event.endswith("connect_tcp.started"):
            self.is_new = True
        elif event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = info["return_value"].get_extra_info("socket")
        elif event.endswith("send_request_headers.started") and not self.is_proxied:
            del info["request"].extensions["trace"]  # The socket is settled, and each further event would cost time.

    def interrupt(self) -> None:
        if self._socket is not None:
            with suppress(OSError):  # Below TLS, whose state belongs to the thread that reads.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)


class Connections:
    """A session's connections and proxies. Any number of threads may send."""

    _idle: dict[str, list[_Connection]]

    def __init__(self, proxy: str | None) -> None:
        self._proxy = proxy
        self._proxies: dict[str, str | None] = {}
        self._start_afresh()

    def close(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, {}
        for connections in idle.values():
            _close(connections)

    def proxy(self, origin: str) -> str | None:
        if origin not in self._proxies:
            scheme, _, host = origin.partition("://")
            usual = {} if proxy_bypass(host) else getproxies()
            proxy = self._proxy or usual.get(scheme) or usual.get("all")
            self._proxies[origin] = f"http://{proxy}" if proxy and "://" not in proxy else proxy
        return self._proxies[origin]

    def send(self, action: Send) -> Response:
        if self._process != os.getpid():
            self._start_afresh()
        url, deadline = action.request.url, time.monotonic() + action.timeout
        origin = urls.origin(url)
        connection = self._take(origin, deadline)
        sending = _SENDING.set(True)
        try:
            response = _exchange(connection, action, deadline)
            if time.monotonic() > deadline:  # An interrupted body without a length would pass for a whole one.
                raise TimeoutError
        except RetrievalError:
            raise
        except Exception as error:
            failure = _failure(error, action, is_late=time.monotonic() > deadline, proxied=connection.is_proxied)
            if failure is None:
                raise
            raise failure from None
        finally:
            _SENDING.reset(sending)
            self._give_back(origin, connection)
        return response

    def _start_afresh(self) -> None:
        """A forked process must leave its parent's connections alone, and has none of its threads."""
        self._lock = Lock()
        self._idle = {}
        self._deadlines: dict[_Connection, float] = {}
        self._is_watching = False
        self._process = os.getpid()

    def _take(self, origin: str, deadline: float) -> _Connection:
        with self._lock:
            idle = self._idle.get(origin)
            connection = idle.pop() if idle else None
        connection = connection or _Connection(self._transport(origin), is_proxied=bool(self.proxy(origin)))
        with self._lock:
            self._deadlines[connection] = deadline
            if not self._is_watching:
                self._is_watching = True
                Thread(target=self._watch, name="w4f-timeouts", daemon=True).start()
        return connection

    def _give_back(self, origin: str, connection: _Connection) -> None:
        with self._lock:
            del self._deadlines[connection]
            self._idle[origin] = [*self._idle.pop(origin, ()), connection]
            oldest = self._idle.pop(next(iter(self._idle))) if len(self._idle) > _SITES_KEPT else []
        _close(oldest)

    def _watch(self) -> None:
        """The library's timeouts hold for each read, so a server that drips would escape them."""
        while True:
            time.sleep(_WATCH_INTERVAL)
            with self._lock:
                for connection, deadline in self._deadlines.items():
                    if time.monotonic() > deadline:
                        connection.interrupt()
                if not self._deadlines:
                    self._is_watching = False
                    return

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context: ssl.SSLContext = httpx2.create_ssl_context()
        return context

    def _transport(self, origin: str) -> httpx2.HTTPTransport:
        proxy = self.proxy(origin)
        if proxy and proxy.lower().startswith("socks") and not find_spec("socksio"):
            raise RetrievalError("a SOCKS proxy needs the package socksio: pip install socksio")
        # Reading the certificates takes long, so a site without TLS gets a context that trusts none.
        tls = self._tls if origin.startswith("https:") else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            return httpx2.HTTPTransport(tls, proxy=proxy)
        except (ValueError, httpx2.InvalidURL):  # Its text would quote the proxy's password.
            raise RetrievalError("the proxy is not an http, https or socks5 address") from None


def _close(connections: list[_Connection]) -> None:
    for each in connections:
        each.transport.close()


@lru_cache(maxsize=_SITES_KEPT)
def _parsed_origin(origin: str) -> httpx2.URL:
    return httpx2.URL(origin)


def _exchange(connection: _Connection, action: Send, deadline: float) -> Response:
    request = action.request
    body = request.body.encode("latin-1", "replace")
    headers = {"host": urls.host(request.url), **dict(request.headers)}
    if request.method == "POST" and "transfer-encoding" not in headers:
        headers["content-length"] = str(len(body))
    timeouts = dict.fromkeys(("connect", "read", "write", "pool"), action.timeout)
    extensions: dict[str, Any] = {"timeout": timeouts, "trace": connection.trace}
    address = request.url.partition("#")[0]
    if connection.is_proxied or len(address) > _SHORT_URL:
        url = httpx2.URL(address)
    else:  # It is as a browser writes it already, and parsing it again is slow.
        origin, _, target = urls.split(address)
        url, extensions["target"] = _parsed_origin(origin), quote(target or "/", safe=punctuation).encode()
    sent = httpx2.Request(
        request.method,
        url,
        headers=[(name.encode(), value.encode("latin-1")) for name, value in headers.items()],
        stream=httpx2.ByteStream(body),
        extensions=extensions,
    )
    connection.is_new = False
    try:
        received = connection.transport.handle_request(sent)
    except (httpx2.NetworkError, httpx2.RemoteProtocolError):
        # A server may close an idle connection just as a request sets out. Browsers then send a GET again.
        if connection.is_new or request.method != "GET" or time.monotonic() > deadline:
            raise
        sent.extensions["trace"] = connection.trace
        received = connection.transport.handle_request(sent)
    with closing(received):
        lines = [(name.decode("latin-1").lower(), value.decode("latin-1")) for name, value in received.headers.raw]
        response = Response(received.status_code, lines, b"")
        if response.status >= 400:
            return response
        codings = response.values("content-encoding")
        return response._replace(
            body=unpack(cast(httpx2.SyncByteStream, received.stream), codings, action.max_bytes, request.url)
        )


def _failure(error: Exception, action: Send, *, is_late: bool, proxied: bool) -> RetrievalError | None:
    """The library's error in our words; `None` for one that is not the network's."""
    url, cause = action.request.url, str(error) or type(error).__name__
    if is_late or isinstance(error, httpx2.TimeoutException):
        failure = TransientError(f"{url}: no answer within the timeout of {action.timeout:g} seconds", url)
        failure.unreachable = isinstance(error, httpx2.ConnectTimeout)
        return failure
    if isinstance(error, httpx2.ConnectError):
        message = f"{url}: cannot connect{' through the proxy' if proxied else ''}: {cause}"
        if "CERTIFICATE" in cause.upper():
            return RetrievalError(message, url)
        failure = TransientError(message, url)
        failure.unreachable = True
        return failure
    if isinstance(error, httpx2.NetworkError | httpx2.RemoteProtocolError):
        return TransientError(f"{url}: the answer broke off: {cause}", url)
    if isinstance(error, httpx2.LocalProtocolError):  # Its text would quote the header.
        return RetrievalError(f"{url}: a header holds what HTTP does not allow", url)
    if isinstance(error, httpx2.ProxyError | httpx2.InvalidURL | ValueError | OverflowError):
        return RetrievalError(f"{url}: {cause}", url)
    if type(error).__module__.startswith("socksio."):  # By name, since it need not be installed.
        return RetrievalError(f"{url}: the proxy does not answer as a SOCKS5 proxy does", url)
    return None
