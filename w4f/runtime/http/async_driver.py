"""The asyncio driver: does what steps ask for, in the task that runs them."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event
from typing import Any, Protocol, TypeVar

from ..document import Document
from .actions import (
    Action,
    Render,
    Response,
    RunBlocking,
    Send,
    Sleep,
    Steps,
    Visit,
    Wait,
)
from .errors import FetchStopped
from .fetcher import Fetcher
from .rendering import open_browser

_T = TypeVar("_T")
# Each visit in the browser has a thread. More tabs than this would only slow one another.
_TABS = 32


class Sender(Protocol):
    async def send(self, action: Send) -> Response: ...


class AsyncDriver:
    """Runs a fetcher's steps, for any number of tasks of one event loop."""

    def __init__(self, fetcher: Fetcher, connections: Sender) -> None:
        self.fetcher = fetcher
        self.stopped = Event()
        self._connections = connections
        self._sleepers: set[asyncio.Future[None]] = set()
        self._browser: Any = None
        self._tabs = ThreadPoolExecutor(_TABS, "w4f-tab")

    def stop(self) -> None:
        """From now on, the next action of any steps raises `FetchStopped`. Responses on their way still come."""
        self.stopped.set()
        for sleeper in self._sleepers:
            _wake(sleeper)

    async def aclose(self) -> None:
        self.stop()
        self._tabs.shutdown(wait=False)
        if self._browser is not None:
            await asyncio.to_thread(self._browser.close)

    async def run(self, steps: Steps[_T]) -> _T:
        try:
            action = next(steps)
            while True:
                try:
                    result = await self._perform(action)
                except Exception as error:  # noqa: BLE001 - the steps deal with it, or pass it on
                    action = steps.throw(error)
                else:
                    action = steps.send(result)
        except StopIteration as end:
            value: _T = end.value
            return value
        finally:
            steps.close()  # After cancelling, this frees what they hold.

    def _perform(self, action: Action) -> Awaitable[object]:
        if self.stopped.is_set():
            raise FetchStopped
        match action:
            case Send():
                return self._connections.send(action)
            case Sleep(seconds):
                return self._sleep(seconds)
            case Wait(future):
                return asyncio.wrap_future(future)
            case RunBlocking(function):
                return asyncio.to_thread(function)
            case Render(visit):
                return self._render(visit)

    async def _sleep(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        sleeper = loop.create_future()
        alarm = loop.call_later(seconds, _wake, sleeper)
        self._sleepers.add(sleeper)
        try:
            await sleeper
        finally:
            alarm.cancel()
            self._sleepers.remove(sleeper)

    async def _render(self, visit: Visit) -> Document:
        loop = asyncio.get_running_loop()

        def run_steps(steps: Steps[None]) -> None:
            asyncio.run_coroutine_threadsafe(self.run(steps), loop).result()

        self._browser = self._browser or open_browser(self.fetcher, run_steps, self.stopped)
        cancelled = Event()
        rendering: asyncio.Future[Document] = loop.run_in_executor(self._tabs, self._browser.visit, visit, cancelled)
        try:
            return await asyncio.shield(rendering)
        except asyncio.CancelledError:
            cancelled.set()
            with suppress(Exception):
                await rendering  # It closes its tab.
            raise


def _wake(sleeper: asyncio.Future[None]) -> None:
    if not sleeper.done():
        sleeper.set_result(None)
