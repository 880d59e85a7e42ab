"""Fetches the pages that a run has claimed. Each host has a queue and tasks of its own, so none waits for another."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from ..discovery.targets import address
from ..spider import Fetched
from ..store.records import Task

# So that memory does not grow with the site, no request is begun while this many bytes await extraction.
_BACKLOG = 4 * 2**20
# A page counts as slow after this many seconds, and so many of those are listed.
_SLOW = 2
SLOW_LISTED = 10


@dataclass
class _Lane:
    todo: deque[Task] = field(default_factory=deque)
    workers: int = 0


class Downloader:
    """Runs `fetch` for each page, `concurrency` at once for a host, and calls `on_done` after each.

    A host can always fetch one page. For more at once, all hosts draw on the same `spare` connections.
    """

    def __init__(
        self, fetch: Callable[[Task], Awaitable[None]], on_done: Callable[[], None], concurrency: int, spare: int
    ) -> None:
        self._fetch = fetch
        self._on_done = on_done
        self._concurrency = concurrency
        self._spare = spare
        self._lanes: dict[str, _Lane] = {}
        self._workers: set[asyncio.Task[None]] = set()
        self._under_way: dict[int, tuple[Task, float]] = {}
        self._backlog = 0
        self._has_room = asyncio.Event()

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        """Asking for it takes a system call each time."""
        return asyncio.get_running_loop()

    @property
    def is_idle(self) -> bool:
        """Whether no page is being fetched."""
        return not self._under_way

    def add(self, task: Task) -> None:
        lane = self._lanes.get(task.host) or self._lanes.setdefault(task.host, _Lane())
        lane.todo.append(task)
        self._add_worker(task.host, lane)

    @property
    def is_backed_up(self) -> bool:
        return self._backlog >= _BACKLOG

    def hold(self, fetched: Fetched) -> None:
        """Puts a page that awaits extraction on the backlog."""
        self._backlog += len(fetched.document.data)

    def release(self, fetched: Fetched) -> None:
        """Takes a page that has been extracted off the backlog."""
        self._backlog -= len(fetched.document.data)
        if not self.is_backed_up:
            self._has_room.set()

    def slow_pages(self) -> list[tuple[str, float]]:
        """The pages that have been under way for longest, each with its seconds."""
        now, oldest = time.monotonic(), islice(self._under_way.values(), SLOW_LISTED)
        return [(address(task.request), round(now - began, 1)) for task, began in oldest if now - began > _SLOW]

    async def aclose(self) -> None:
        """Gives up the pages that are under way."""
        for worker in self._workers:
            worker.cancel()
        await asyncio.gather(*self._workers, return_exceptions=True)

    def _add_worker(self, host: str, lane: _Lane) -> None:
        """If the host may have one more."""
        spare_in_use = len(self._workers) - len(self._lanes)
        if not lane.workers or (lane.workers < self._concurrency and spare_in_use < self._spare):
            lane.workers += 1
            self._workers.add(self._loop.create_task(self._work(host, lane)))

    async def _work(self, host: str, lane: _Lane) -> None:
        while lane.todo:
            if self.is_backed_up:
                self._has_room.clear()
                await self._has_room.wait()
                continue
            task = lane.todo.popleft()
            self._under_way[task.id] = task, time.monotonic()
            await self._fetch(task)
            del self._under_way[task.id]
            self._on_done()
            if len(lane.todo) > 1:
                self._add_worker(host, lane)  # Another host may have given up a spare connection.
        self._workers.discard(asyncio.current_task(self._loop))
        lane.workers -= 1
        if not lane.workers:
            del self._lanes[host]
