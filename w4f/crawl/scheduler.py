"""One run of a job. Threads fetch; the thread that runs the job extracts, and is the only one to write.

Only one thread can run Python at a time, and pages in a row on one core take less time than in turns on many.
"""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from threading import Condition, Lock, Thread
from typing import TypeAlias

from ..nsl.errors import ExtractionError, RetrievalError
from ..runtime.http.driver import BlockingDriver
from ..runtime.http.errors import LoginError, Refused, Stopped, TransientError
from ..runtime.http.validators import NotModified
from .frontier import Frontier
from .history import History, Revisit
from .model import Settings, State
from .passes import end_pass
from .politeness import CrawlThrottle, off_site
from .spider import Fetched, Moved, PageFailure, PageResult, Spider
from .store import Store
from .store.records import PageState, Task
from .targets import address

PageOutcome: TypeAlias = PageResult | PageFailure | Exception
# A `Revisit` is a stored page that is still good.
Arrival: TypeAlias = Fetched | Revisit | Exception
# Each host has threads of its own. It is handed this many pages beyond those, so that they never wait for the store.
_HOSTS_AT_ONCE = 16
_AHEAD = 64
# So that memory does not grow with the site: threads wait while this many bytes of pages are not yet extracted, and
# results are written when they hold this many links.
_BACKLOG = 4 * 2**20
_LINKS_AT_ONCE = 2000
# In seconds: how often progress is told, over what time its rate is taken, and when a page counts as slow.
_TICK = 0.1
_RATE_WINDOW = 5
_SLOW = 2
_SLOW_LISTED = 10
# How long a pause waits for the answers that are on their way.
_GRACE = 2
# After this many failures to connect in a row, a host is taken to be down.
_UNREACHABLE = 8


@dataclass
class _Lane:
    """A host's pages that have been handed out, and its threads. `misses` counts failures to connect, in a row."""

    todo: SimpleQueue[tuple[Task, Revisit | None] | None] = field(default_factory=SimpleQueue)
    taken: set[int] = field(default_factory=set)
    threads: int = 0
    misses: int = 0
    is_open: bool = True


class Scheduler:
    """Hands out a job's pages to threads, and writes down what comes back. `reader` is the threads' connection."""

    def __init__(self, store: Store, reader: Store, driver: BlockingDriver, settings: Settings) -> None:
        self._store = store
        self._reader = reader
        self._reading = Lock()
        self._settings = settings
        self._driver = driver
        self._throttle = CrawlThrottle(driver.fetcher, settings, store.get("start_hosts"))
        driver.fetcher.client.throttle = self._throttle
        self._redact = driver.fetcher.secrets.redact
        self._spider = Spider(driver.fetcher, settings, self._is_known)
        self._earlier = History(store, self._spider.documents, settings)
        self._frontier = Frontier(store, settings)
        self._under_way: dict[Task, float] = {}
        self._starts: Collection[int] = {page for page, _ in store.starts()}
        self._lanes: dict[str, _Lane] = {}
        self._dead: dict[str, str] = {}
        self._arrived: SimpleQueue[tuple[Task, Arrival]] = SimpleQueue()
        # Extracted and not yet written. They are held here so that Ctrl-C in the middle of a page keeps the others.
        self._outcomes: list[tuple[Task, PageOutcome]] = []
        self._room = Condition()
        self._backlog = 0
        self._fatal = ""
        self._finished = 0
        self._began = time.monotonic()
        self._history = deque([(self._began, 0)])

    def prepare(self) -> None:
        with self._store.transaction():
            self._frontier.reopen()
            self._store.set(state="running", reason="", wish=None, rate=0, waiting=[])

    def run(self, tick: Callable[[], None]) -> None:
        state: State = "paused"
        reason = ""
        try:
            state, reason = self._work(tick)
        finally:
            self._driver.stopped.set()
            for lane in self._lanes.values():
                self._close(lane)
            with self._room:
                self._room.notify_all()
            # Once a thread has left the reader, it cannot come back to it.
            with self._reading, self._store.transaction():
                rate = self._finished / max(time.monotonic() - self._began, 0.001)
                self._store.set(state=state, reason=reason, wish=None, rate=rate, waiting=[])
                if state != "paused":
                    end_pass(self._store, self._driver.fetcher.extractor.kinds)

    def _work(self, tick: Callable[[], None]) -> tuple[State, str]:
        due = 0.0
        try:
            while self._hand_out() and not self._fatal:
                self._collect(_TICK)
                self._keep()
                if (now := time.monotonic()) >= due:
                    due = now + _TICK
                    self._store.set(rate=self._rate(now), waiting=self._waiting(now))
                    tick()
                    if wish := self._store.get("wish"):
                        self._wind_down()
                        return ("paused", "") if wish == "pause" else ("failed", "cancelled")
        except KeyboardInterrupt:
            self._driver.stopped.set()
            self._collect(0)
            self._outcomes = [each for each in self._outcomes if isinstance(each[1], PageResult)]
            self._keep()
            raise
        if reason := self._fatal or "; ".join(self._dead.values()):
            return "failed", reason
        reasons = []
        if failed := self._count("failed"):
            reasons.append(f"{failed:,} {'page' if failed == 1 else 'pages'} failed")
        if self._count("similar"):
            most = self._settings.max_similar
            reasons.append(f"pagination was cut short after {most:,} similar pages; raise --max-similar to go on")
        return "failed" if reasons else "done", "; ".join(reasons)

    def _count(self, *states: PageState) -> int:
        return sum(pages for _, state, pages in self._store.counts() if state in states)

    def _waiting(self, now: float) -> list[tuple[str, float]]:
        slow = [(task, now - began) for task, began in self._under_way.copy().items() if now - began > _SLOW]
        return [(address(task.request), round(seconds, 1)) for task, seconds in slow[:_SLOW_LISTED]]

    def _wind_down(self) -> None:
        self._driver.stopped.set()
        deadline = time.monotonic() + _GRACE
        while any(lane.taken for lane in self._lanes.values()) and time.monotonic() < deadline:
            self._collect(0.02)
            self._keep()

    def _rate(self, now: float) -> float:
        self._history.append((now, self._finished))
        while len(self._history) > 2 and self._history[1][0] < now - _RATE_WINDOW:
            self._history.popleft()
        then, finished = self._history[0]
        return (self._finished - finished) / max(now - then, 0.001)

    def _hand_out(self) -> bool:
        """Gives each host's threads more to do. False when nothing is left."""
        frontier, lanes, limit = self._frontier, self._lanes, self._settings.limit
        ahead = _AHEAD + self._throttle.concurrency
        for host in list(frontier.hosts):
            if host in self._dead:
                del frontier.hosts[host]
            elif not self._throttle.allows(host):
                self._store.skip_host(host, off_site(host))
                del frontier.hosts[host]
            elif host in lanes or len(lanes) < _HOSTS_AT_ONCE or self._free_lane():
                lane = lanes.get(host) or lanes.setdefault(host, _Lane())
                count = 2 * ahead - len(lane.taken) if len(lane.taken) < ahead else 0
                if limit is not None:
                    spent = self._count("done", "failed") + sum(len(each.taken) for each in lanes.values())
                    count = min(count, limit - spent)
                if count > 0:
                    tasks = self._store.queued(host, count, lane.taken)
                    self._start(lane, tasks)
                    if len(tasks) < count:
                        del frontier.hosts[host]
        return any(lane.taken for lane in lanes.values())

    def _free_lane(self) -> bool:
        idle = next((host for host, lane in self._lanes.items() if not lane.taken), None)
        if idle is not None:
            self._close(self._lanes.pop(idle))
        return idle is not None

    def _start(self, lane: _Lane, tasks: list[Task]) -> None:
        for task in tasks:
            lane.taken.add(task.id)
            revisit = self._earlier.recall(task)
            if revisit and revisit.is_fresh:
                self._arrived.put((task, revisit))
            else:
                lane.todo.put((task, revisit))
        while lane.threads < min(self._throttle.concurrency, len(lane.taken)):
            lane.threads += 1
            Thread(target=self._serve, args=[lane], name="w4f-crawl", daemon=True).start()

    def _close(self, lane: _Lane) -> None:
        for _ in range(lane.threads):
            lane.todo.put(None)

    def _serve(self, lane: _Lane) -> None:
        stopped = self._driver.stopped
        while (work := lane.todo.get()) is not None:
            task, revisit = work
            arrival: Arrival
            try:
                arrival = self._fetch(task, revisit) if lane.is_open and not stopped.is_set() else Stopped()
            except Exception as error:  # noqa: BLE001 - it is dealt with where it can be written down
                arrival = error
            else:
                with self._room:
                    self._room.wait_for(lambda: self._backlog < _BACKLOG or stopped.is_set())
                    self._backlog += _size(arrival)
            self._arrived.put((task, arrival))

    def _fetch(self, task: Task, revisit: Revisit | None) -> Fetched | Revisit:
        self._under_way[task] = time.monotonic()
        try:
            return self._driver.run(self._spider.fetch(task, revisit and revisit.validators))
        except NotModified:
            assert revisit is not None
            return revisit
        finally:
            del self._under_way[task]

    def _is_known(self, key: str, page: int, linked: bool) -> bool:
        with self._reading:
            if self._driver.stopped.is_set():
                raise Stopped
            return self._reader.has_other(key, page, linked=linked)

    def _collect(self, patience: float) -> None:
        """Extracts the pages that have arrived, for about a tick at most."""
        links, size = 0, 0
        with suppress(Empty):
            task, arrival = self._arrived.get(timeout=patience)
            deadline = time.monotonic() + _TICK
            while True:
                outcome = self._extract(task, arrival)
                self._outcomes.append((task, outcome))
                size += _size(arrival)
                links += len(outcome.links) if isinstance(outcome, PageResult) else 0
                if links >= _LINKS_AT_ONCE or time.monotonic() > deadline:
                    break
                task, arrival = self._arrived.get_nowait()
        with self._room:
            self._backlog -= size
            self._room.notify_all()

    def _extract(self, task: Task, arrival: Arrival) -> PageOutcome:
        page = self._earlier.replay(task, arrival) if isinstance(arrival, Revisit) else arrival
        return self._spider.parse(task, page) if isinstance(page, Fetched) else page

    def _keep(self) -> None:
        outcomes, self._outcomes = self._outcomes, []
        if outcomes:
            with self._store.transaction():
                for task, outcome in outcomes:
                    self._record(task, outcome)

    def _record(self, task: Task, outcome: PageOutcome) -> None:
        frontier, lane, copy = self._frontier, self._lanes[task.host], None
        if isinstance(outcome, PageFailure):
            outcome, copy = outcome
        lane.taken.discard(task.id)
        lane.misses = lane.misses + 1 if isinstance(outcome, TransientError) and outcome.unreachable else 0
        if isinstance(outcome, PageResult):
            self._finished += 1
            frontier.finish(task, outcome)
        elif isinstance(outcome, Moved):
            frontier.keep(outcome.copy)
            if frontier.move(task, outcome.target) is None:
                frontier.give_up(task, "failed", "its redirects lead in a circle")
        elif isinstance(outcome, LoginError):
            self._fatal = str(outcome)
        elif not isinstance(outcome, Stopped):
            known = isinstance(outcome, ExtractionError | RetrievalError)
            cause = self._redact(str(outcome) if known else f"{type(outcome).__name__}: {outcome}")
            cause = cause.removeprefix(f"{address(task.request)}: ")
            # A start that is skipped would leave a job that is done and has nothing.
            skips = isinstance(outcome, Refused) and task.id not in self._starts
            frontier.give_up(task, "skipped" if skips else "failed", cause, copy)
            if lane.misses >= _UNREACHABLE:
                lane.is_open = False
                self._dead[task.host] = f"{task.host} cannot be reached, so its other pages stay queued"


def _size(arrival: Arrival) -> int:
    return len(arrival.document.data) if isinstance(arrival, Fetched) else 0
