"""Sends one request and blocks until its response is whole."""

from __future__ import annotations

import os
import socket
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from threading import Lock, Thread
from typing import Any, cast

import httpx2  # type: ignore[import-not-found, unused-ignore]

from ....nsl import urls
from ..actions import Response, Send
from ..bodies import Body
from .exchange import IDLE_CONNECTIONS, SENDING, Exchange, Transports, head_of
from .pool import IdlePool

# In seconds: how late a response that drips may be given up.
_WATCH_INTERVAL = 0.1


@dataclass(eq=False)
class _Connection:
    """`deadline` is that of the request under way."""

    transport: httpx2.HTTPTransport
    stream: Any = None
    deadline: float = 0

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    def interrupt(self) -> None:
        if self.stream is not None:
            with suppress(OSError):  # Below TLS, whose state belongs to the thread that reads.
                socket.socket.shutdown(self.stream.get_extra_info("socket"), socket.SHUT_RDWR)


class Connections:
    """A session's connections. Any number of threads may send."""

    def __init__(self) -> None:
        self._transports = Transports(httpx2.HTTPTransport)
        self._start_afresh()

    def close(self) -> None:
        with self._lock:
            idle = self._idle.drain()
        for connection in idle:
            connection.transport.close()

    def send(self, action: Send) -> Response:
        if self._process != os.getpid():
            self._start_afresh()
        route, exchange = (urls.origin(action.request.url), action.proxy), Exchange(action)
        connection = self._take(route, action.timeout)
        sending = SENDING.set(True)
        try:
            return _response(connection, exchange, action)
        except Exception as error:  # noqa: BLE001 - it is raised again
            raise exchange.failure(error, is_late=connection.is_late) from None
        finally:
            SENDING.reset(sending)
            self._give_back(route, connection)

    def _start_afresh(self) -> None:
        """A forked process must leave its parent's connections alone, and has none of its threads."""
        self._lock = Lock()
        self._idle: IdlePool[_Connection] = IdlePool(IDLE_CONNECTIONS)
        self._busy: set[_Connection] = set()
        self._is_watching = False
        self._process = os.getpid()

    def _take(self, route: tuple[str, str | None], timeout: float) -> _Connection:
        with self._lock:
            connection = self._idle.take(route)
        connection = connection or _Connection(self._transports.new(*route))
        connection.deadline = time.monotonic() + timeout
        with self._lock:
            self._busy.add(connection)
            if not self._is_watching:
                self._is_watching = True
                Thread(target=self._watch, name="w4f-timeouts", daemon=True).start()
        return connection

    def _give_back(self, route: tuple[str, str | None], connection: _Connection) -> None:
        with self._lock:
            self._busy.remove(connection)
            spare = self._idle.put(route, connection)
        if spare:
            spare.transport.close()

    def _watch(self) -> None:
        """The library's timeouts hold for each read, so a server that drips would escape them."""
        while True:
            time.sleep(_WATCH_INTERVAL)
            with self._lock:
                for connection in self._busy:
                    if connection.is_late:
                        connection.interrupt()
                if not self._busy:
                    self._is_watching = False
                    return


def _response(connection: _Connection, exchange: Exchange, action: Send) -> Response:
    def trace(event: str, info: dict[str, Any]) -> None:
        exchange.note(event, info)
        connection.stream = exchange.stream or connection.stream

    try:
        received = connection.transport.handle_request(exchange.request(trace))
    except httpx2.TransportError as error:
        if connection.is_late or not exchange.may_repeat(error):
            raise
        received = connection.transport.handle_request(exchange.request(trace))
    with closing(received):
        head = head_of(received)
        if head.status >= 400:
            return head
        body = Body(action, head)
        for piece in cast(httpx2.SyncByteStream, received.stream):
            if body.add(piece):
                connection.deadline = time.monotonic() + action.timeout
    if connection.is_late:  # An interrupted body without a length would pass for a whole one.
        raise TimeoutError
    return body.response()
