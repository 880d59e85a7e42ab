"""The ledger of a worker that shares its job with others."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ...runtime.http.fetcher import Fetcher
from ..fetching.downloader import SLOW_LISTED
from ..fetching.politeness import CrawlThrottle
from ..ledger import AHEAD, Ledger, PageOutcome
from ..model import Disconnected, Settings, State
from ..store import Store
from ..store.postgres.leases import Lease
from ..store.records import Task
from ..stored_pages.documents import Documents
from .turns import Turns

# A worker looks for the pages that others have queued or left this often, in seconds; but so seldom that a look,
# which holds up all workers, takes no more than this share of its time. It always looks twice in a lease's time.
_LOOK_EVERY = 0.2
_LOOKING_SHARE = 0.02


class SharedLedger(Ledger):
    """Its claims are leases. Each of its transactions raises `Disconnected` if others have taken them over."""

    report_every = 0.5

    def __init__(
        self,
        lease: Lease,
        turns: Turns,
        store: Store,
        settings: Settings,
        throttle: CrawlThrottle,
        fetcher: Fetcher,
        documents: Documents,
        hosts: int,
    ) -> None:
        super().__init__(store, settings, throttle, fetcher, documents, hosts)
        self._lease = lease
        self._turns = turns
        self._look_at = 0.0
        self._is_over = False
        # A browser's tab takes no slot of its host's, so only one worker at a time may have tabs there.
        rules = [None, *fetcher.retrieval.rules.values(), *fetcher.retrieval.follows.values()]
        self._workers_a_host = 1 if any(map(fetcher.uses_browser, rules)) else throttle.concurrency

    @property
    def is_over(self) -> bool:
        return self._is_over

    @property
    def wants_more(self) -> bool:
        return time.monotonic() >= self._look_at

    def report(self, rate: float, waiting: list[tuple[str, float]]) -> str | None:
        with self._transaction():
            rate, waiting = self._lease.report(rate, waiting)
            self._store.set(rate=rate, waiting=sorted(waiting, key=lambda page: -page[1])[:SLOW_LISTED])
            wish: str | None = self._store.get("wish")
        return wish

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        if self._turns.error:
            raise self._turns.error
        with self._store.transaction():
            self._lease.require()
            yield

    def _end(self, state: State, reason: str, rate: float) -> None:
        """A worker that stops early leaves the job to the others. The last one tells how it ends."""
        self._lease.end()
        if self._is_over or not self._store.is_in_use:
            self._lease.end_all()
            super()._end(state, reason, max(rate, self._store.get("rate")))

    def _record_all(self, outcomes: Sequence[tuple[Task, PageOutcome]]) -> None:
        for _, outcome in outcomes:
            if isinstance(outcome, Disconnected):  # It is no fault of the page's.
                raise outcome
        # A worker takes only as much as it gets through, so that the others have work too.
        self._ahead = min(AHEAD, len(outcomes))
        if outcomes:
            super()._record_all(outcomes)
            self._lease.release([task.id for task, _ in outcomes])

    def _claim(self, changed: dict[str, None]) -> list[Task]:
        tasks = super()._claim(changed)
        if self.wants_more or (changed and not any(self._claimed.values())):
            began = time.monotonic()
            self._lease.end_lapsed()
            self._frontier.hosts = dict.fromkeys(self._store.queued_hosts())
            tasks += super()._claim(changed)
            self._is_over = not self._count_claims()
            now = time.monotonic()
            self._look_at = now + min(max(_LOOK_EVERY, (now - began) / _LOOKING_SHARE), self._lease.seconds / 2)
        return tasks

    def _count_claims(self) -> int:
        return self._lease.count_pages()

    def _take(self, host: str, count: int, kind: str | None) -> list[Task]:
        if (held := self._lease.pages_of(host, self._workers_a_host)) is None:
            return []
        if tasks := self._store.queued(host, count, held, kind):
            self._lease.hold(host, tasks)
        return tasks
