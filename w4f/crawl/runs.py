"""How a run of a job begins, or is joined. Functions that take a store work in the caller's transaction."""

from __future__ import annotations

import time

from ..database import Place
from ..nsl.mapping import warn
from .frontier import Frontier
from .model import Disconnected, JobError
from .refresh.passes import prepare_pass, read_passes
from .status import settings_of
from .store import Store

# In seconds: how long a worker waits for a server that has gone, and its longest pause between two tries.
_PATIENCE = 300
_LONGEST_PAUSE = 2


def begin_run(store: Store, *, refresh: bool, older_than: float | None) -> None:
    """Makes the job's state "running", with all queued that this run should fetch. A run under way is left as it is."""
    store.migrate()
    if is_shared_now(store):
        if refresh and read_passes(store)[-1].has_ended:
            raise JobError("workers are still at the last pass, so no new one can begin; wait for them, or stop them")
        return
    settings = settings_of(store)
    starts = prepare_pass(store, settings, refresh=refresh, older_than=older_than)
    frontier = Frontier(store.in_pass(store.get("pass")), settings)
    if starts:
        frontier.begin(starts)
    frontier.reopen()
    store.set(state="running", reason="", wish=None, rate=0, waiting=[])


def require_run(store: Store) -> None:
    if store.get("state") != "running":
        raise Disconnected("the run has ended")


def is_shared_now(store: Store) -> bool:
    """Whether other workers are at the job. A file has none: the caller holds its lock."""
    return store.is_remote and store.is_in_use


def require_idle(store: Store, place: Place) -> None:
    if is_shared_now(store):
        raise JobError(f"{place} is in use by another crawl; wait for it, or stop it")


class Outage:
    """The time for which a worker has been cut off from its job."""

    def __init__(self) -> None:
        self._since: float | None = None
        self._has_warned = False

    def wait(self, error: Disconnected) -> None:
        """Returns when it is time to try again: the first time at once, since only the lease may have ended."""
        if self._since is None:
            self._since = time.monotonic()
            return
        seconds = time.monotonic() - self._since
        if seconds > _PATIENCE:
            raise JobError(f"{error}; the same command resumes the job once the server is back") from None
        if not self._has_warned and seconds > _LONGEST_PAUSE:
            self._has_warned = True
            warn(f"{error}; trying again for {_PATIENCE} seconds")
        time.sleep(min(max(seconds, 0.1), _LONGEST_PAUSE))
