"""One run of a job, on asyncio: claim pages, fetch them, extract a batch, write it down, and again.

One thread does it all, since pages in a row on one core take less time than in turns on many. Only a store that is
reached over the network is called in another, and with `jobs` other processes extract.
"""

from __future__ import annotations

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from ..runtime.http.async_driver import AsyncDriver
from ..runtime.http.errors import FetchStopped
from ..runtime.http.fetcher import Fetcher
from ..runtime.http.validators import NotModified
from .fetching.connections import CrawlConnections
from .fetching.downloader import Downloader
from .fetching.event_loop import LoopThread, connection_limit
from .fetching.politeness import CrawlThrottle
from .fetching.shortcut import Shortcut
from .ledger import Ledger, PageOutcome, cause_of
from .model import Disconnected, Ending, Settings, State, Status
from .refresh.history import Revisit
from .spider import Fetched, PageResult, Spider
from .store import Store
from .store.records import Task

if TYPE_CHECKING:
    from .processes import ExtractionPool
    from .shared.worker import JobWorker

_T = TypeVar("_T")
# Fewer are crawled at once if the process may not open enough connections for so many.
_HOSTS_AT_ONCE = 4096
# So that memory does not grow with the site, results are written when they hold this many links.
_LINKS_AT_ONCE = 2000
# At most this many pages, and bytes, are extracted together or read from the store together.
_PAGES_A_SHARE = 16
_BYTES_A_SHARE = 2**17
# In seconds: how long a page waits for others to share its transaction, how long the loop waits for any, over what
# time the rate is taken, and how long a pause waits for the answers that are on their way.
_LINGER = 0.02
_TICK = 0.1
_RATE_WINDOW = 5
_GRACE = 2
_PROCESS_DIED = "a process that extracts has died; a script that uses jobs needs `if __name__ == '__main__':`"


class Scheduler:
    """Runs a job once. `reader` is a second connection to its store, for the questions that redirects raise.

    With a `worker`, it runs its share of a job that others work on too.
    """

    def __init__(
        self,
        store: Store,
        reader: Store,
        fetcher: Fetcher,
        settings: Settings,
        processes: ExtractionPool | None = None,
        worker: JobWorker | None = None,
    ) -> None:
        make_throttle, make_ledger = (worker.throttle, worker.ledger) if worker else (CrawlThrottle, Ledger)
        throttle = fetcher.client.throttle = make_throttle(fetcher, settings, store.get("start_hosts"))
        # A third of the connections are the hosts' own, a third are spare for their further requests, a third idle.
        connections = max(1, connection_limit() // 3)
        hosts = min(_HOSTS_AT_ONCE, connections)
        self._store_is_remote = store.is_remote
        self._spider = Spider(fetcher, settings, lambda key, page, linked: reader.has_other(key, page, linked=linked))
        self._ledger = make_ledger(store, settings, throttle, fetcher, self._spider.documents, hosts)
        self._connections = CrawlConnections(idle=min(connections, 2 * _HOSTS_AT_ONCE))
        self._driver = AsyncDriver(fetcher, self._connections)
        self._shortcut = Shortcut(fetcher, throttle, self._connections)
        self._downloader = Downloader(self._fetch, self._announce, throttle.concurrency, spare=connections)
        self._processes = processes
        self._thread = LoopThread()
        # The stages of a page, in their order. Only one that the job has had before is in the first two.
        self._revisits: dict[int, Revisit] = {}
        self._unchanged: deque[tuple[Task, Revisit]] = deque()
        self._arrived: deque[tuple[Task, Fetched]] = deque()
        self._shares: set[asyncio.Task[None]] = set()
        self._outcomes: list[tuple[Task, PageOutcome]] = []
        self._news = asyncio.Event()
        self._linger: asyncio.TimerHandle | None = None
        self._began = time.monotonic()
        self._history = deque([(self._began, 0)])

    def run(self, status: Callable[[], Status], progress: Callable[[Status], None] | None = None) -> Ending:
        """Blocks until the run is over. `progress` is called in this thread, with what `status` reads."""
        state: State = "paused"
        reason = ""

        async def tick() -> None:
            if progress:
                await self._thread.call_outside(partial(progress, await self._with_store(status)))

        async def main() -> None:
            nonlocal state, reason
            async with AsyncExitStack() as stack:
                for part in (self._connections, self._driver, self._downloader):
                    stack.push_async_callback(part.aclose)
                state, reason = await self._work(tick)

        def end() -> None:
            self._ledger.end(state, reason, self._ledger.finished / max(time.monotonic() - self._began, 0.001))

        try:
            self._thread.run(main)
        except Disconnected:
            raise  # The job goes on, and so may this process, in another run.
        except BaseException:
            with suppress(Disconnected):
                end()
            raise
        end()
        return state, reason

    async def _work(self, tick: Callable[[], Awaitable[None]]) -> Ending:
        ledger, due = self._ledger, 0.0
        await self._settle()
        while not (ledger.is_over or ledger.fatal):
            await self._collect()
            if self._thread.interrupted.is_set():
                await self._wind_down(0)
                return "paused", ""
            if self._outcomes or ledger.wants_more:
                await self._settle()
            if (now := time.monotonic()) >= due:
                due = now + ledger.report_every
                await tick()
                if wish := await self._with_store(ledger.report, self._rate(now), self._downloader.slow_pages()):
                    await self._wind_down(_GRACE)
                    return ("paused", "") if wish == "pause" else ("failed", "cancelled")
        return await self._with_store(ledger.verdict)

    async def _wind_down(self, grace: float) -> None:
        """Keeps what has come, and what comes within so many seconds."""
        self._driver.stop()
        if not grace:  # Ctrl-C reaches a browser too, and what fails by that is no fault of the page's.
            self._outcomes = [each for each in self._outcomes if isinstance(each[1], PageResult)]
        deadline = time.monotonic() + grace
        await self._settle()
        while self._ledger.has_claims and time.monotonic() < deadline:
            await self._collect()
            await self._settle()

    async def _settle(self) -> None:
        outcomes, self._outcomes = self._outcomes, []
        claims = not self._driver.stopped.is_set()
        for task, revisit in await self._with_store(partial(self._ledger.settle, outcomes, claims=claims)):
            if revisit and revisit.is_fresh:
                self._unchanged.append((task, revisit))
                continue
            if revisit:
                self._revisits[task.id] = revisit
            self._downloader.add(task)

    async def _with_store(self, function: Callable[..., _T], *arguments: object) -> _T:
        if self._store_is_remote:
            return await asyncio.to_thread(function, *arguments)
        return function(*arguments)

    def _rate(self, now: float) -> float:
        self._history.append((now, self._ledger.finished))
        while len(self._history) > 2 and self._history[1][0] < now - _RATE_WINDOW:
            self._history.popleft()
        then, finished = self._history[0]
        return (self._ledger.finished - finished) / max(now - then, 0.001)

    async def _fetch(self, task: Task) -> None:
        revisit = self._revisits.pop(task.id, None)
        try:
            if task.host in self._ledger.dead or self._driver.stopped.is_set():
                raise FetchStopped
            page = None if revisit else await self._shortcut.fetch(task)
            if not isinstance(page, Fetched):
                page = await self._driver.run(self._spider.fetch(task, revisit and revisit.validators, page))
            self._receive(task, page)
        except NotModified:
            assert revisit is not None
            self._unchanged.append((task, revisit))
        except Exception as error:  # noqa: BLE001 - it is dealt with where it can be written down
            self._receive(task, error)

    def _receive(self, task: Task, page: Fetched | PageOutcome) -> None:
        if isinstance(page, Fetched):
            self._downloader.hold(page)
            self._arrived.append((task, page))
        else:
            self._outcomes.append((task, page))

    def _announce(self) -> None:
        if self._downloader.is_idle:
            self._news.set()
        elif self._linger is None:
            self._linger = asyncio.get_running_loop().call_later(_LINGER, self._news.set)

    async def _collect(self) -> None:
        """Waits for a batch of pages, for a tick at most, and has them extracted."""
        can_replay = self._unchanged and not self._downloader.is_backed_up
        alarm = asyncio.get_running_loop().call_later(0 if self._arrived or can_replay else _TICK, self._news.set)
        await self._news.wait()
        self._news.clear()
        alarm.cancel()
        if self._linger:
            self._linger.cancel()
            self._linger = None
        if can_replay:
            pages = [self._unchanged.popleft() for _ in range(min(_PAGES_A_SHARE, len(self._unchanged)))]
            for task, page in await self._with_store(self._ledger.replay, pages):
                self._receive(task, page)
        if self._processes:
            self._share_out(self._processes)
        else:
            self._extract()

    def _extract(self) -> None:
        """Extracts here, for about a tick at most, since no response is read meanwhile."""
        links, deadline = 0, time.monotonic() + _TICK
        while self._arrived and links < _LINKS_AT_ONCE and time.monotonic() < deadline:
            pages = self._take(_PAGES_A_SHARE)
            outcomes = self._spider.parse_all(pages)
            self._keep(pages, outcomes)
            links += sum(len(each.links) for each in outcomes if isinstance(each, PageResult))

    def _take(self, most: int) -> list[tuple[Task, Fetched]]:
        """The next pages to extract together."""
        pages = [self._arrived.popleft()]
        size = len(pages[0][1].document.data)
        while self._arrived and len(pages) < most:
            size += len(self._arrived[0][1].document.data)
            if size > _BYTES_A_SHARE:
                break
            pages.append(self._arrived.popleft())
        return pages

    def _keep(self, pages: list[tuple[Task, Fetched]], outcomes: Sequence[PageOutcome]) -> None:
        for (task, fetched), outcome in zip(pages, outcomes, strict=True):
            self._outcomes.append((task, outcome))
            self._downloader.release(fetched)

    def _share_out(self, processes: ExtractionPool) -> None:
        most = min(_PAGES_A_SHARE, math.ceil(len(self._arrived) / processes.size))
        while self._arrived:
            pages = self._take(most)
            share = asyncio.create_task(self._extract_elsewhere(processes, pages))
            self._shares.add(share)
            share.add_done_callback(self._shares.remove)

    async def _extract_elsewhere(self, processes: ExtractionPool, pages: list[tuple[Task, Fetched]]) -> None:
        try:
            outcomes = await processes.parse(pages)
        except Exception as error:  # noqa: BLE001 - the run ends with it, and the pages stay queued
            self._ledger.fatal = _PROCESS_DIED if isinstance(error, BrokenExecutor) else cause_of(error)
        else:
            self._keep(pages, outcomes)
        self._news.set()
