"""The event loop of a crawl, and how many connections it may hold."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any

# More open files than this are of no use to one process. The reserve is for all that is not a connection.
_MOST_FILES = 32_768
_RESERVED_FILES = 128
# In seconds. Not every system breaks off a wait for Ctrl-C.
_POLL = 0.2


class LoopThread:
    """An event loop in a thread of its own, while the thread that starts it waits.

    So that one may have a running loop already, as in a notebook, and Ctrl-C never lands in the middle of the work.
    `interrupted` tells that it waits only for the work to wind up.
    """

    def __init__(self) -> None:
        self.interrupted = Event()
        self._calls: SimpleQueue[tuple[Callable[[], None], Future[None]] | None] = SimpleQueue()
        self._error: BaseException | None = None

    def run(self, main: Callable[[], Coroutine[Any, Any, None]]) -> None:
        thread = Thread(target=self._serve, args=[main], name="w4f-crawl", daemon=True)
        thread.start()
        try:
            self._answer_calls()
        finally:
            self.interrupted.set()
            thread.join()
        if self._error is not None:
            raise self._error

    async def call_outside(self, function: Callable[[], None]) -> None:
        """Has the waiting thread call a function, such as a user's. An error in it interrupts the work."""
        done: Future[None] = Future()
        self._calls.put((function, done))
        waiter = asyncio.wrap_future(done)
        while not (waiter.done() or self.interrupted.is_set()):
            await asyncio.wait([waiter], timeout=_POLL)

    def _answer_calls(self) -> None:
        while True:
            with suppress(Empty):
                if (call := self._calls.get(timeout=_POLL)) is None:
                    return
                function, done = call
                function()
                done.set_result(None)

    def _serve(self, main: Callable[[], Coroutine[Any, Any, None]]) -> None:
        try:
            with asyncio.Runner(loop_factory=new_loop) as runner:
                runner.run(main())
        except BaseException as error:  # noqa: BLE001 - the waiting thread raises it
            self._error = error
        finally:
            self._calls.put(None)


def new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


def connection_limit() -> int:
    """How many connections this process may have open. It raises its limit of open files as far as it may."""
    if sys.platform == "win32":
        return _MOST_FILES
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, _MOST_FILES)
    if 0 <= soft < wanted:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        except (ValueError, OSError):  # macOS has a lower limit than it tells.
            wanted = soft
    return max(wanted - _RESERVED_FILES, wanted // 2)
