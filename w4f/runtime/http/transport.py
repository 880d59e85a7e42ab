"""One request and its answer, with cookies and proxies.

Requests go straight to httpcore2, the engine that comes with httpx2. The client above it logs every address, secrets
and all, and its requests and responses are slow to make, so they serve only for cookies and for compression.
"""

from __future__ import annotations

import logging
import re
import time
from collections.abc import Iterator
from contextvars import ContextVar
from functools import cached_property, lru_cache
from importlib.util import find_spec
from ssl import SSLContext
from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpcore2  # type: ignore[import-not-found, unused-ignore]
import httpx2  # type: ignore[import-not-found, unused-ignore]

from ...nsl.errors import RetrievalError
from ...nsl.links import Request
from .. import sites
from ..document import too_large
from ..options import Options
from .pacing import Passing, refusal

_REDIRECTS = (301, 302, 303, 307, 308)
# A cookie goes back as it came, so the jar holds one character for each of its bytes.
_AS_BYTES = "latin-1"
_USUAL = {"accept": "text/html,application/xhtml+xml,*/*;q=0.8", "accept-encoding": "gzip, deflate"}
# A path and a query in which there is nothing to escape or to resolve.
_PLAIN = re.compile(r"(?:/(?!\.)[\w.~%,:=+-]*)+(?:\?[\w.~%,:=+&/-]+)?", re.ASCII)
# The library's debug log quotes each answer's headers, cookies and echoed keys among them. Ours stay out of it.
_SENDING = ContextVar("sending", default=False)
logging.getLogger("httpcore2.http11").addFilter(lambda record: not _SENDING.get())


class Answer(NamedTuple):
    """A page, or with a `location` a redirect."""

    status: int
    body: bytes
    content_type: str | None
    location: str | None


class Transport:
    def __init__(self, proxy: str | None) -> None:
        self.cookies = httpx2.Cookies()
        self.has_cookies = False
        self._proxy = proxy
        self._proxies: dict[str, str | None] = {}
        # A pool looks at each of its connections for each request, so each serves one request at a time.
        self._idle: dict[tuple[str | None, bool], list[httpcore2.ConnectionPool]] = {}

    def close(self) -> None:
        for pools in self._idle.values():
            while pools:
                pools.pop().close()

    def proxy(self, origin: str) -> str | None:
        if origin not in self._proxies:
            scheme, _, host = origin.partition("://")
            usual = {} if proxy_bypass(host) else getproxies()
            proxy = self._proxy or usual.get(scheme) or usual.get("all")
            self._proxies[origin] = f"http://{proxy}" if proxy and "://" not in proxy else proxy
        return self._proxies[origin]

    def send(self, request: Request, headers: dict[str, str], options: Options) -> Answer:
        """The names of `headers` are in lower case."""
        url = request.url
        origin = sites.origin(url)
        proxy, secure = self.proxy(origin), origin.startswith("https:")
        idle = self._idle.setdefault((proxy, secure), [])
        try:
            pool = idle.pop()
        except IndexError:
            pool = self._pool(proxy, secure)
        sending = _SENDING.set(True)
        try:
            return self._exchange(pool, request, headers, options)
        except (httpcore2.TimeoutException, TimeoutError) as error:
            failure = Passing(f"{url}: no answer within the timeout of {options.timeout:g} seconds", url)
            failure.unreachable = isinstance(error, httpcore2.ConnectTimeout)
        except httpcore2.ConnectError as error:
            message = f"{url}: cannot connect{' through the proxy' if proxy else ''}: {error}"
            if "CERTIFICATE" in message.upper():
                raise RetrievalError(message, url) from None
            failure = Passing(message, url)
            failure.unreachable = True
        except (httpcore2.NetworkError, httpcore2.RemoteProtocolError, httpx2.DecodingError) as error:
            failure = Passing(f"{url}: the answer broke off: {str(error) or type(error).__name__}", url)
        except Passing as error:
            failure = error
        except httpcore2.LocalProtocolError:  # Its text would quote the header.
            raise RetrievalError(f"{url}: a header holds what HTTP does not allow", url) from None
        except (httpcore2.ProxyError, httpx2.InvalidURL, ValueError, OverflowError) as error:
            raise RetrievalError(f"{url}: {str(error) or type(error).__name__}", url) from None
        except Exception as error:
            if type(error).__module__.startswith("socksio."):  # By name, since it need not be installed.
                raise RetrievalError(f"{url}: the proxy does not answer as a SOCKS5 proxy does", url) from None
            raise
        finally:
            _SENDING.reset(sending)
            idle.append(pool)
        failure.posted = request.method == "POST" and not failure.unreachable
        raise failure

    @cached_property
    def _tls(self) -> SSLContext:
        context: SSLContext = httpx2.create_ssl_context()
        return context

    def _pool(self, proxy: str | None, secure: bool) -> httpcore2.ConnectionPool:
        """Reading the certificates takes long, so a site without TLS does not wait for it."""
        tls, through = self._tls if secure else None, _through(proxy) if proxy else None
        return httpcore2.ConnectionPool(tls, through, max_connections=20, keepalive_expiry=5)

    def _exchange(
        self, pool: httpcore2.ConnectionPool, request: Request, own: dict[str, str], options: Options
    ) -> Answer:
        url, body = request.url, None
        host, target = _located(url)
        headers = {"host": host, **_USUAL, "user-agent": options.user_agent}
        if request.method == "POST":
            body = request.body.encode("latin-1", "replace")
            headers["content-type"] = request.content_type
            if "transfer-encoding" not in own:
                headers["content-length"] = str(len(body))
        lines = [(name.encode(), value.strip().encode()) for name, value in (headers | own).items()]
        if self.has_cookies:
            asked = _for_jar(request, lines)
            self.cookies.set_cookie_header(asked)
            lines = asked.headers.raw
        timeouts = dict.fromkeys(("connect", "read", "write", "pool"), options.timeout)
        deadline = time.monotonic() + options.timeout
        response = pool.handle_request(
            httpcore2.Request(request.method, target, headers=lines, content=body, extensions={"timeout": timeouts})
        )
        try:
            status, received = response.status, httpx2.Headers(response.headers)
            location = received.get("location") if status in _REDIRECTS else None
            if "set-cookie" in received:
                answered = httpx2.Response(status, headers=received, request=_for_jar(request, []))
                answered.headers.encoding = _AS_BYTES
                self.cookies.extract_cookies(answered)
                self.has_cookies = True
            is_a_part = status == 206 and "range" not in own
            if is_a_part or (location is None and not 200 <= status < 300):
                raise refusal(url, status, received.get("retry-after"))
            pieces = response.iter_stream()
            if "content-encoding" in received:
                pieces = httpx2.Response(status, headers=received, content=pieces).iter_bytes()
            return Answer(status, _whole(pieces, url, options, deadline), received.get("content-type"), location)
        finally:
            response.close()


def _through(proxy: str) -> httpcore2.Proxy:
    try:
        parts = httpx2.Proxy(proxy)
        through = httpcore2.Proxy(str(parts.url), parts.raw_auth)
    except (ValueError, httpx2.InvalidURL):  # Its text would quote the proxy's password.
        raise RetrievalError("the proxy is not an http, https or socks5 address") from None
    if parts.url.scheme.startswith("socks") and not find_spec("socksio"):
        raise RetrievalError("a SOCKS proxy needs the package socksio: pip install socksio")
    return through


def _located(url: str) -> tuple[str, httpcore2.URL]:
    """The Host header, and the address as it is sent."""
    site, _, rest = sites.split(url)
    header, scheme, host, port = _site(site)
    is_plain = len(url) < 2048 and _PLAIN.fullmatch(rest)  # httpx2 decides what is too long.
    target = rest.encode() if is_plain else httpx2.URL(site + rest).raw_path
    return header, httpcore2.URL(scheme=scheme, host=host, port=port, target=target)


@lru_cache(maxsize=1024)
def _site(origin: str) -> tuple[str, bytes, bytes, int | None]:
    url = httpx2.URL(origin)
    return url.netloc.decode(), url.raw_scheme, url.raw_host, url.port


def _for_jar(request: Request, lines: list[tuple[bytes, bytes]]) -> httpx2.Request:
    site, _, rest = sites.split(request.url)
    asked = httpx2.Request(request.method, site + rest, headers=lines, stream=httpx2.ByteStream(b""))
    asked.headers.encoding = _AS_BYTES
    return asked


def _whole(pieces: Iterator[bytes], url: str, options: Options, deadline: float) -> bytes:
    kept, size, limit = [], 0, options.max_page_bytes
    for piece in pieces:
        kept.append(piece)
        if (size := size + len(piece)) > limit:
            raise RetrievalError(f"{url}: {too_large(limit)}", url)
        if time.monotonic() > deadline:
            raise TimeoutError
    return b"".join(kept)
