"""All that a run reads from its store and writes to it. Each method may block, and they are called one at a time."""

from __future__ import annotations

import sys
from collections import OrderedDict
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from typing import TypeAlias

from ..nsl.errors import ExtractionError, RetrievalError
from ..runtime.http.errors import FetchStopped, LoginError, Refused, TransientError
from ..runtime.http.fetcher import Fetcher
from .discovery.targets import address
from .fetching.politeness import CrawlThrottle, off_site
from .frontier import Frontier
from .model import Ending, Settings, State
from .refresh.history import History, Revisit
from .refresh.passes import end_pass
from .spider import Fetched, Moved, PageFailure, PageResult
from .status import spent
from .store import Store
from .store.records import FILE, PageState, Task
from .stored_pages.documents import Documents

PageOutcome: TypeAlias = PageResult | PageFailure | Exception
# So that no host waits for the store, each is given this many pages beyond those under way. To bound the memory, it
# gets fewer if all hosts together would have more than the second number.
AHEAD = 64
_CLAIMS_IN_ALL = 16_384
# After this many failures to connect in a row, a host is taken to be down.
_UNREACHABLE = 8


class Ledger:
    """Claims a job's pages for a run, and writes down what became of them.

    `finished` counts the run's results. `dead` has the hosts that are given up, and `fatal` says why the run must end.
    """

    # In seconds.
    report_every = 0.25

    def __init__(
        self,
        store: Store,
        settings: Settings,
        throttle: CrawlThrottle,
        fetcher: Fetcher,
        documents: Documents,
        hosts: int,
    ) -> None:
        self.finished = 0
        self.dead: dict[str, str] = {}
        self.fatal = ""
        self._store = store
        self._settings = settings
        self._throttle = throttle
        self._redact = fetcher.secrets.redact
        self._kinds = fetcher.extractor.kinds
        self._history = History(store, documents, settings)
        self._hosts_at_once = hosts
        self._ahead = AHEAD
        self._frontier = Frontier(store, settings)
        self._frontier.hosts = dict.fromkeys(store.queued_hosts())
        self._starts: Collection[int] = {page for page, _ in store.starts()}
        self._claimed: dict[str, set[int]] = {}
        # The hosts that may have pages to claim: those that have some claimed already, and those that await their turn.
        self._have_more: set[str] = set()
        self._waiting: OrderedDict[str, None] = OrderedDict()
        self._misses: dict[str, int] = {}

    @property
    def wants_more(self) -> bool:
        """Whether it is time to claim, even if there is no outcome to write down."""
        return False

    @property
    def has_claims(self) -> bool:
        return bool(self._claimed)

    @property
    def is_over(self) -> bool:
        """Whether the job has nothing more for this run."""
        return not self._claimed

    def settle(
        self, outcomes: Sequence[tuple[Task, PageOutcome]], *, claims: bool = True
    ) -> list[tuple[Task, Revisit | None]]:
        """Writes down a batch of outcomes and claims further pages, in one transaction. Each comes with its past."""
        with self._transaction():
            self._record_all(outcomes)
            hosts = dict.fromkeys(task.host for task, _ in outcomes)
            tasks = self._claim(hosts) if claims and not self.fatal else []
        for host in hosts:
            if not self._claimed[host]:
                del self._claimed[host]
                if host in self._have_more:
                    self._have_more.remove(host)
                    self._waiting[host] = None
        return [(task, self._history.recall(task)) for task in tasks]

    def replay(self, pages: Sequence[tuple[Task, Revisit]]) -> list[tuple[Task, PageOutcome | Fetched]]:
        """What stored pages give that are still good."""
        return [(task, self._history.replay(task, revisit)) for task, revisit in pages]

    def report(self, rate: float, waiting: list[tuple[str, float]]) -> str | None:
        """Tells others how the run goes, and gives their wish to "pause" or "cancel" it, if they have one."""
        with self._store.transaction():
            self._store.set(rate=rate, waiting=waiting)
            wish: str | None = self._store.get("wish")
        return wish

    def verdict(self) -> Ending:
        """The state of a job that has nothing more to claim, and the reason for it."""
        if reason := self.fatal or "; ".join(self.dead.values()):
            return "failed", reason
        reasons = []
        if failed := self._count("failed"):
            reasons.append(f"{failed:,} {'page' if failed == 1 else 'pages'} failed")
        if self._count("similar"):
            most = self._settings.max_similar
            reasons.append(f"pagination was cut short after {most:,} similar pages; raise --max-similar to go on")
        return "failed" if reasons else "done", "; ".join(reasons)

    def end(self, state: State, reason: str, rate: float) -> None:
        with self._transaction():
            self._end(state, reason, rate)

    def _transaction(self) -> AbstractContextManager[object]:
        return self._store.transaction()

    def _end(self, state: State, reason: str, rate: float) -> None:
        self._store.set(state=state, reason=reason, wish=None, rate=rate, waiting=[])
        if state != "paused":
            end_pass(self._store, self._kinds)

    def _count(self, *states: PageState) -> int:
        return sum(pages for _, state, pages in self._store.counts() if state in states)

    def _claim(self, changed: dict[str, None]) -> list[Task]:
        """Looks only at hosts for which something has changed, so its time does not grow with their number."""
        announced, self._frontier.hosts = self._frontier.hosts, {}
        for host in announced:
            if host in self._claimed:
                self._have_more.add(host)
            elif self._throttle.allows(host):
                self._waiting[host] = None
            else:
                self._store.skip_host(host, off_site(host))
        hosts = min(len(self._claimed) + len(self._waiting), self._hosts_at_once)
        ahead = min(self._throttle.concurrency + self._ahead, _CLAIMS_IN_ALL // max(hosts, 1))
        room = self._room()
        tasks: list[Task] = []
        for host in changed | announced:
            if host in self._have_more and len(self._claimed[host]) < ahead:
                tasks += self._claim_of(host, min(2 * ahead - len(self._claimed[host]), room - len(tasks)))
        idle = sum(not self._claimed[host] for host in changed)
        while self._waiting and len(self._claimed) - idle < self._hosts_at_once and len(tasks) < room:
            tasks += self._claim_of(self._waiting.popitem(last=False)[0], min(2 * ahead, room - len(tasks)))
        return tasks

    def _room(self) -> int:
        """How many more pages the job's limit lets us claim. Once it is reached, only files are claimed, and all."""
        if self._settings.limit is None or self._is_at_limit():
            return sys.maxsize
        return self._settings.limit - spent(self._store) - self._count_claims()

    def _count_claims(self) -> int:
        return sum(map(len, self._claimed.values()))

    def _is_at_limit(self) -> bool:
        return self._settings.limit is not None and spent(self._store) >= self._settings.limit

    def _claim_of(self, host: str, count: int) -> list[Task]:
        if count <= 0 or host in self.dead:
            return []
        tasks = self._take(host, count, FILE if self._is_at_limit() else None)
        if tasks:
            self._claimed.setdefault(host, set()).update(task.id for task in tasks)
        if len(tasks) < count:
            self._have_more.discard(host)
        else:
            self._have_more.add(host)
        return tasks

    def _take(self, host: str, count: int, kind: str | None) -> list[Task]:
        return self._store.queued(host, count, self._claimed.get(host, ()), kind)

    def _record_all(self, outcomes: Sequence[tuple[Task, PageOutcome]]) -> None:
        self._frontier.finish_all([(task, each) for task, each in outcomes if isinstance(each, PageResult)])
        for task, outcome in outcomes:
            self._record(task, outcome)

    def _record(self, task: Task, outcome: PageOutcome) -> None:
        """Ends a page's claim, and writes down any outcome but a result."""
        frontier, copy = self._frontier, None
        if isinstance(outcome, PageFailure):
            outcome, copy = outcome
        self._claimed[task.host].discard(task.id)
        misses = self._misses.pop(task.host, 0)
        if isinstance(outcome, PageResult):
            self.finished += 1
        elif isinstance(outcome, Moved):
            frontier.keep(outcome.copy)
            if frontier.move(task, outcome.target) is None:
                frontier.give_up(task, "failed", "its redirects lead in a circle")
        elif isinstance(outcome, LoginError):
            self.fatal = str(outcome)
        elif not isinstance(outcome, FetchStopped):
            cause = self._redact(cause_of(outcome)).removeprefix(f"{address(task.request)}: ")
            # A start that is skipped would leave a job that is done and has nothing.
            skips = isinstance(outcome, Refused) and task.id not in self._starts
            frontier.give_up(task, "skipped" if skips else "failed", cause, copy)
            if isinstance(outcome, TransientError) and outcome.unreachable:
                self._misses[task.host] = misses + 1
                if misses + 1 >= _UNREACHABLE:
                    self.dead[task.host] = f"{task.host} cannot be reached, so its other pages stay queued"


def cause_of(error: Exception) -> str:
    return str(error) if isinstance(error, ExtractionError | RetrievalError) else f"{type(error).__name__}: {error}"
