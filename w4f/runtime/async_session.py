"""The session of a program that awaits its fetches."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, ParamSpec, Self, TypeVar, cast

from .session import Auth, Session

if TYPE_CHECKING:
    from .http.async_driver import AsyncDriver
    from .http.fetcher import Fetcher
    from .http.transport.awaited import AsyncConnections

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class AsyncSession:
    """As `Session`, for any number of tasks of one event loop. Its arguments are the same."""

    def __init__(
        self,
        *,
        auth: Auth | None = None,
        proxy: str | Sequence[str] | None = None,
        secrets: Mapping[str, str] | None = None,
        cache: str | os.PathLike[str] | None = None,
    ) -> None:
        self.drivers = AsyncDrivers(Session(auth=auth, proxy=proxy, secrets=secrets, cache=cache))

    async def call(
        self, rule: Callable[_Arguments, _Result], /, *arguments: _Arguments.args, **keywords: _Arguments.kwargs
    ) -> _Result:
        """What the function of a retrieval rule gives for these arguments, fetched in this session."""
        if "session" in keywords:
            raise TypeError("the call is made in this session, so it takes no other")
        keywords["session"] = self.drivers
        return await cast("Awaitable[_Result]", rule(*arguments, **keywords))

    async def aclose(self) -> None:
        """Ends the connections and the browser, and forgets the cookies. The session can be used again."""
        await self.drivers.aclose()
        self.drivers.session.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()


class AsyncDrivers:
    """The connections and browsers that run a session's steps in an event loop. Cookies and logins are the session's.

    A wrapper that is given this in place of a session gives an awaitable in place of the result.
    """

    def __init__(self, session: Session) -> None:
        self.session = session
        self._connections: AsyncConnections | None = None
        self._drivers: dict[Fetcher, AsyncDriver] = {}
        self._loop: object = None

    def of(self, fetcher: Fetcher) -> AsyncDriver:
        import asyncio

        from .http.async_driver import AsyncDriver
        from .http.transport.awaited import AsyncConnections

        if self._drivers and self._loop is not asyncio.get_running_loop():
            raise RuntimeError("an AsyncSession serves one event loop; close it there before it is used in another")
        self._loop = asyncio.get_running_loop()
        if fetcher not in self._drivers:
            self._connections = self._connections or AsyncConnections()
            self._drivers[fetcher] = AsyncDriver(fetcher, self._connections)
        return self._drivers[fetcher]

    async def aclose(self) -> None:
        async with AsyncExitStack() as stack:
            for part in (self._connections, *self._drivers.values()):
                if part is not None:
                    stack.push_async_callback(part.aclose)
            self._connections, self._drivers = None, {}
