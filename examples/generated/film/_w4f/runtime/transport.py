"""One request and its answer, with cookies and proxies.

httpx2's client is passed over for its transport: the client logs every address, secrets and all, and follows
redirects without asking.
"""

from __future__ import annotations

import logging
import time
from contextvars import ContextVar
from functools import cached_property
from ssl import SSLContext
from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx2  # type: ignore[import-not-found, unused-ignore]

from ..nsl.errors import RetrievalError
from ..nsl.links import Request
from . import sites
from .options import Options
from .pacing import Passing, refusal
from .source import too_large

_REDIRECTS = (301, 302, 303, 307, 308)
# A cookie goes back as it came, so the jar holds one character for each of its bytes.
_AS_BYTES = "latin-1"
_USUAL = {"accept": "text/html,application/xhtml+xml,*/*;q=0.8", "accept-encoding": "gzip, deflate"}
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
        self._idle: dict[str | None, list[httpx2.HTTPTransport]] = {}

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
        proxy = self.proxy(sites.origin(url))
        idle = self._idle.setdefault(proxy, [])
        try:
            pool = idle.pop()
        except IndexError:
            pool = self._pool(proxy)
        sending = _SENDING.set(True)
        try:
            return self._exchange(pool, request, headers, options)
        except (httpx2.TimeoutException, TimeoutError) as error:
            failure = Passing(f"{url}: no answer within the timeout of {options.timeout:g} seconds", url)
            failure.unreachable = isinstance(error, httpx2.ConnectTimeout)
        except httpx2.ConnectError as error:
            message = f"{url}: cannot connect{' through the proxy' if proxy else ''}: {error}"
            if "CERTIFICATE" in message.upper():
                raise RetrievalError(message, url) from None
            failure = Passing(message, url)
            failure.unreachable = True
        except (httpx2.NetworkError, httpx2.RemoteProtocolError, httpx2.DecodingError) as error:
            failure = Passing(f"{url}: the answer broke off: {str(error) or type(error).__name__}", url)
        except Passing as error:
            failure = error
        except httpx2.LocalProtocolError:  # Its text would quote the header.
            raise RetrievalError(f"{url}: a header holds what HTTP does not allow", url) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, OverflowError) as error:
            raise RetrievalError(f"{url}: {str(error) or type(error).__name__}", url) from None
        finally:
            _SENDING.reset(sending)
            idle.append(pool)
        failure.posted = request.method == "POST" and not failure.unreachable
        raise failure

    @cached_property
    def _tls(self) -> SSLContext:
        context: SSLContext = httpx2.create_ssl_context()
        return context

    def _pool(self, proxy: str | None) -> httpx2.HTTPTransport:
        try:
            return httpx2.HTTPTransport(verify=self._tls, proxy=proxy)
        except ImportError as error:
            raise RetrievalError(str(error)) from None
        except (ValueError, httpx2.InvalidURL):  # Its text would quote the proxy's password.
            raise RetrievalError("the proxy is not an http, https or socks5 address") from None

    def _exchange(self, pool: httpx2.HTTPTransport, request: Request, own: dict[str, str], options: Options) -> Answer:
        url, posts = request.url, request.method == "POST"
        site, _, rest = sites.split(url)
        headers = _USUAL | {"user-agent": options.user_agent}
        headers |= {"content-type": request.content_type, **own} if posts else own
        sent = httpx2.Request(
            request.method,
            site + rest,
            headers=[(name.encode(), value.strip().encode()) for name, value in headers.items()],
            content=request.body.encode("latin-1", "replace") if posts else None,
            extensions={"timeout": dict.fromkeys(("connect", "read", "write", "pool"), options.timeout)},
        )
        if self.has_cookies:
            sent.headers.encoding = _AS_BYTES
            self.cookies.set_cookie_header(sent)
        deadline = time.monotonic() + options.timeout
        response = pool.handle_request(sent)
        try:
            response.request = sent
            received = response.headers
            status = response.status_code
            location = received.get("location") if status in _REDIRECTS else None
            if "set-cookie" in received:
                received.encoding = sent.headers.encoding = _AS_BYTES
                self.cookies.extract_cookies(response)
                self.has_cookies = True
            is_a_part = status == 206 and "range" not in headers
            if is_a_part or (location is None and not 200 <= status < 300):
                raise refusal(url, status, received.get("retry-after"))
            pieces, size, limit = [], 0, options.max_page_bytes
            for piece in response.iter_bytes():
                pieces.append(piece)
                if (size := size + len(piece)) > limit:
                    raise RetrievalError(f"{url}: {too_large(limit)}", url)
                if time.monotonic() > deadline:
                    raise TimeoutError
            return Answer(status, b"".join(pieces), received.get("content-type"), location)
        finally:
            response.close()
