"""Sends one request and awaits its response."""

from __future__ import annotations

import asyncio
from typing import Any, cast

import httpx2  # type: ignore[import-not-found, unused-ignore]

from ....nsl import urls
from ..actions import Response, Send
from ..bodies import Body
from .exchange import IDLE_CONNECTIONS, SENDING, Exchange, Transports, head_of
from .pool import IdlePool


class AsyncConnections:
    """A session's connections in one event loop. A request that fails or is cancelled closes its own."""

    def __init__(self) -> None:
        self._transports = Transports(httpx2.AsyncHTTPTransport)
        self._idle: IdlePool[httpx2.AsyncHTTPTransport] = IdlePool(IDLE_CONNECTIONS)

    async def aclose(self) -> None:
        for transport in self._idle.drain():
            await transport.aclose()

    async def send(self, action: Send) -> Response:
        route, exchange = (urls.origin(action.request.url), action.proxy), Exchange(action)
        transport = self._idle.take(route) or self._transports.new(*route)
        timeout = asyncio.timeout(action.timeout)
        sending = SENDING.set(True)
        try:
            async with timeout:
                response = await _response(transport, exchange, action, timeout)
        except BaseException as error:
            await transport.aclose()
            if exchange.stream is not None:  # Half-way through a proxy's tunnel, the transport does not hold it yet.
                await exchange.stream.aclose()
            if isinstance(error, Exception):
                raise exchange.failure(error, is_late=timeout.expired()) from None
            raise
        finally:
            SENDING.reset(sending)
        if spare := self._idle.put(route, transport):
            await spare.aclose()
        return response


async def _response(
    transport: httpx2.AsyncHTTPTransport, exchange: Exchange, action: Send, timeout: asyncio.Timeout
) -> Response:
    async def trace(event: str, info: dict[str, Any]) -> None:
        exchange.note(event, info)

    try:
        received = await transport.handle_async_request(exchange.request(trace))
    except httpx2.TransportError as error:
        if not exchange.may_repeat(error):
            raise
        received = await transport.handle_async_request(exchange.request(trace))
    try:
        head = head_of(received)
        if head.status >= 400:
            return head
        body = Body(action, head)
        async for piece in cast(httpx2.AsyncByteStream, received.stream):
            if body.add(piece):
                timeout.reschedule(asyncio.get_running_loop().time() + action.timeout)
    finally:
        await received.aclose()
    return body.response()
