"""The crawler's connections. A plain GET, which is nearly all that it sends, goes straight from asyncio to llhttp.

Anything else is left to the connections that wrappers use: a POST, a proxy, a download, and a server whose responses
llhttp finds fault with. Those take several times the CPU time.
"""

from __future__ import annotations

import asyncio
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import urlsplit

from aiohappyeyeballs import start_connection
from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser

from ...nsl import urls
from ...nsl.errors import RetrievalError
from ...runtime.http.actions import Response, Send
from ...runtime.http.bodies import Body
from ...runtime.http.transport.failures import broke_off, not_connected, timed_out
from ...runtime.http.transport.pool import IdlePool

if TYPE_CHECKING:
    import ssl

    from ...runtime.http.transport.awaited import AsyncConnections

_PLAIN_TARGET = re.compile(r"/[!-~]{0,2048}")
_PLAIN_HEADERS = re.compile(r"(?:[\w-]++: [ -~\x80-\xff]*+\r\n)++", re.ASCII)
_CLOSED = "the server closed the connection"
_FRAMING = frozenset({"content-length", "transfer-encoding"})
# As much as httpx2 takes of headers, or of anything else that is not the body.
_MAX_HEAD_BYTES = 100 * 1024
# In seconds: how long an address has to answer before the host's next one is tried too, as RFC 8305 advises.
_HEAD_START = 0.25
# A look-up blocks its thread, so there are enough that names which hang leave room for the others.
_LOOKUPS_AT_ONCE = 128


class _Irregular(Exception):
    """The response is not strictly HTTP/1."""


class _Connection(asyncio.Protocol):
    """A connection that serves one request at a time. asyncio and the parser call its methods.

    One alarm watches over request after request, since setting one for each would take as long as sending it.
    A system call slows the code that follows it, so connections write in a row, and read before any of them parses.
    """

    _transport: asyncio.Transport
    _action: Send
    _headers: dict[str, list[str]]
    _body: Body | None

    def __init__(self) -> None:
        self.is_open = True
        self._parser: HttpResponseParser | None = HttpResponseParser(self)
        self._news: asyncio.Future[None] | None = None
        self._received = b""
        self._loss: Exception | None = None
        self._loop = asyncio.get_running_loop()
        self._alarm: asyncio.TimerHandle | None = None
        self._deadline = 0.0

    async def exchange(self, action: Send, head: bytes, deadline: float) -> Response:
        """The `deadline` is by the loop's clock."""
        self._begin(action)
        if self._alarm is None or deadline < self._deadline:
            self._set_alarm(deadline)
        self._deadline = deadline
        self._loop.call_soon(self._write, head)
        try:
            while not self._is_answered:
                self._news = self._loop.create_future()
                await self._news
                self._take_news()
        except BaseException:
            self.close()
            raise
        finally:
            self._news = None
        body, self._body = self._body, None
        assert body is not None
        return body.response()

    def close(self) -> None:
        self.is_open, self._parser = False, None
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self.is_open, self._loss = False, exc or EOFError(_CLOSED)
        if self._alarm:
            self._alarm.cancel()
        self._wake()

    def data_received(self, data: bytes) -> None:
        if self._news is None:
            self.close()  # What nobody has asked for would pass for the next response.
        else:
            self._received += data
            self._wake()

    def on_message_begin(self) -> None:
        if self._body:
            raise _Irregular  # A second response to one request.

    def on_header(self, name: bytes, value: bytes) -> None:
        if self._body is None:  # Not a trailer.
            self._headers.setdefault(name.decode("latin-1").lower(), []).append(value.decode("latin-1").rstrip(" \t"))

    def on_headers_complete(self) -> None:
        assert self._parser is not None
        for coding in self._headers.get("transfer-encoding", ()):
            if coding.lower() != "chunked":
                raise _Irregular
        self._status = self._parser.get_status_code()
        if self._status < 200:
            self._headers = {}
        else:
            self._body = Body(self._action, Response(self._status, self._headers, b""))

    def on_body(self, piece: bytes) -> None:
        self._beside_body = 0
        if self._body and self._status < 400:
            self._body.add(piece)

    def on_message_complete(self) -> None:
        if self._body:
            assert self._parser is not None
            self._is_answered = True
            self.is_open &= self._parser.should_keep_alive()

    def _begin(self, action: Send) -> None:
        self._action = action
        self.has_heard = self.has_timed_out = self._is_answered = False
        self._status = 0
        self._headers = {}
        self._body = None
        self._beside_body = 0

    def _take_news(self) -> None:
        """Raises if it is clear by now that there will be no response."""
        if self._received:
            self._parse()
        if self._is_answered:
            return
        if self._beside_body > _MAX_HEAD_BYTES:
            raise _Irregular
        ends_by_closing = self._body and _FRAMING.isdisjoint(self._headers)
        # The body of an error is not waited for.
        if self._status >= 400 or (ends_by_closing and isinstance(self._loss, EOFError)):
            self._is_answered, self.is_open = True, False
        elif self.has_timed_out:
            raise timed_out(self._action, connected=True)
        elif self._loss:
            raise broke_off(self._action, self._loss)

    def _parse(self) -> None:
        assert self._parser is not None
        data, self._received = self._received, b""
        self.has_heard = True
        self._beside_body += len(data)
        try:
            self._parser.feed_data(data)
        except (HttpParserError, HttpParserUpgrade) as error:
            self.is_open = False
            if not self._is_answered:
                raise (error.__context__ if isinstance(error.__context__, RetrievalError) else _Irregular()) from None

    def _write(self, head: bytes) -> None:
        if self.is_open:
            self._transport.write(head)
            if self._action.on_sent:
                self._action.on_sent()

    def _set_alarm(self, deadline: float) -> None:
        if self._alarm:
            self._alarm.cancel()
        self._alarm = self._loop.call_at(deadline, self._ring, deadline)

    def _ring(self, deadline: float) -> None:
        self._alarm = None
        if self._news is None:
            return
        if self._deadline > deadline:
            self._set_alarm(self._deadline)
        else:
            self.has_timed_out = True
            self._wake()

    def _wake(self) -> None:
        if self._news and not self._news.done():
            self._news.set_result(None)


class CrawlConnections:
    """The connections of one run. At most `idle` of them are kept open between requests."""

    def __init__(self, idle: int) -> None:
        self._idle: IdlePool[_Connection] = IdlePool(idle)
        self._irregular: set[str] = set()
        self._lookups = ThreadPoolExecutor(_LOOKUPS_AT_ONCE, "w4f-lookup")

    async def aclose(self) -> None:
        for connection in self._idle.drain():
            connection.close()
        self._lookups.shutdown(wait=False, cancel_futures=True)
        if "_general" in vars(self):
            await self._general.aclose()

    async def send(self, action: Send) -> Response:
        origin, _, target = urls.split(action.request.url)
        head = None if origin in self._irregular else _plain_head(action, origin, target)
        if head is None:
            return await self._general.send(action)
        deadline = self._loop.time() + action.timeout
        idle = self._open_connection(origin)
        while True:
            connection = idle or await self._connect(action, origin, deadline)
            try:
                return await connection.exchange(action, head, deadline)
            except _Irregular:
                self._irregular.add(origin)
                return await self._general.send(action)
            except RetrievalError:
                # A server may close an idle connection just as a request sets out. Browsers then send it again.
                if idle is None or idle.has_heard or idle.has_timed_out:
                    raise
                idle = None
            finally:
                if spare := self._idle.put(origin, connection) if connection.is_open else connection:
                    spare.close()

    def _open_connection(self, origin: str) -> _Connection | None:
        while (connection := self._idle.take(origin)) and not connection.is_open:
            connection.close()
        return connection

    async def _connect(self, action: Send, origin: str, deadline: float) -> _Connection:
        loop, parts = self._loop, urlsplit(origin)
        host, is_secure = parts.hostname or "", parts.scheme == "https"
        port = parts.port if parts.port is not None else 443 if is_secure else 80
        tls: dict[str, Any] = {}
        if is_secure:
            tls = {"ssl": self._tls, "server_hostname": host, "ssl_handshake_timeout": 2 * action.timeout}
        timeout = asyncio.timeout_at(deadline)
        try:
            async with timeout:
                addresses = await self._addresses(host, port)
                connected = await start_connection(addresses, happy_eyeballs_delay=_HEAD_START)
                _, connection = await loop.create_connection(_Connection, sock=connected, **tls)
        except (OSError, UnicodeError) as error:
            raise timed_out(action, connected=False) if timeout.expired() else not_connected(action, error) from None
        if not connection.is_open:
            raise broke_off(action, EOFError(_CLOSED))
        return connection

    async def _addresses(self, host: str, port: int) -> list[Any]:
        try:
            return socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)
        except socket.gaierror:
            look_up = partial(socket.getaddrinfo, host, port, type=socket.SOCK_STREAM)
            return await self._loop.run_in_executor(self._lookups, look_up)

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        """Asking for it takes a system call each time."""
        return asyncio.get_running_loop()

    @cached_property
    def _general(self) -> AsyncConnections:
        from ...runtime.http.transport.awaited import AsyncConnections

        return AsyncConnections()

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """It trusts what wrappers trust."""
        import httpx2

        return httpx2.create_ssl_context()


def _plain_head(action: Send, origin: str, target: str) -> bytes | None:
    """The bytes of a GET that has nothing unusual about it."""
    request = action.request
    if request.method != "GET" or action.proxy or action.sink:
        return None
    target, lines = target.partition("#")[0] or "/", _header_lines(origin, request.headers)
    is_plain = lines and _PLAIN_TARGET.fullmatch(target)
    return f"GET {target} HTTP/1.1\r\n{lines}\r\n".encode("latin-1") if is_plain else None


@lru_cache(maxsize=64)  # The links of one page are asked for with the same headers.
def _header_lines(origin: str, given: tuple[tuple[str, str], ...]) -> str | None:
    headers = {"host": origin.partition("://")[2], **dict(given)}
    lines = "".join([f"{name}: {value}\r\n" for name, value in headers.items()])
    # The line breaks are counted, so that no value can hold a header of its own.
    is_plain = _PLAIN_HEADERS.fullmatch(lines) and lines.count("\n") == len(headers) and _FRAMING.isdisjoint(headers)
    return lines if is_plain else None
