"""Takes all that a run of a job needs, and sees the run through."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias
from uuid import uuid4

from ..database import Place
from ..nsl.errors import RetrievalError
from ..runtime.document import Document
from ..runtime.http.fetcher import Fetcher
from ..runtime.session import Session
from .discovery.targets import address
from .job_spec import JobSpec
from .model import Disconnected, Ending, JobError, Settings, Status
from .runs import Outage, begin_run, require_run
from .spider import Spider
from .status import settings_of, status_of
from .store import Store, locked, open_store
from .store.records import Task

_Progress: TypeAlias = Callable[[Status], None] | None
_Opener: TypeAlias = Callable[[Store], None]
_Attempt: TypeAlias = Callable[[_Progress], Ending]


class Runner:
    """One process's part in a run. `given` are the start's addresses with their passwords."""

    def __init__(self, path: Place, spec: JobSpec, given: list[str], session: Session | None, jobs: int) -> None:
        self._path = path
        self._spec = spec
        self._given = given
        self._session = session
        self._jobs = jobs
        # By this, other workers know this one.
        self._name = uuid4().hex

    def begin(self, open_run: _Opener) -> Callable[[_Progress], Status]:
        """Begins a run or joins it, and gives what does the work."""
        return partial(self._see_through, self._attempt(open_run))

    def join(self) -> Status:
        return self._see_through(None, None)

    def fetch(self, task: Task) -> Document:
        """Asks for one page as a run would. Nothing is stored."""
        with open_store(self._path) as store, _own_session(self._session) as session:
            spider = _lone_spider(_fetcher(self._spec, store, session, self._given), Settings())
            return self._spec.wrapper.driver(session).run(spider.fetch(task)).document

    def _status(self) -> Status:
        with open_store(self._path) as store:
            return status_of(store)

    def _see_through(self, attempt: _Attempt | None, progress: _Progress) -> Status:
        """A worker that has lost its lease or its server drops what it holds, and joins again."""
        outage = Outage()
        while True:
            try:
                if attempt is None:
                    with open_store(self._path) as store, store.transaction():
                        if store.get("state") != "running":
                            return status_of(store)
                    attempt = self._attempt(require_run)
                    outage = Outage()
                state, reason = attempt(progress)
                if (status := self._status()).state == "running" and not isinstance(self._path, Path):
                    return replace(status, state=state, reason=reason or "other workers go on")
                return status
            except Disconnected as error:
                attempt = None
                outage.wait(error)

    def _attempt(self, open_run: _Opener) -> _Attempt:
        """Takes all that a run needs. What it gives lets go of that again."""
        from .scheduler import Scheduler

        spec, jobs = self._spec, self._jobs
        if jobs < 1:
            raise JobError(f"jobs is a number from 1 up, and {jobs} is not")
        spec.wrapper_of(spec.source.text)  # No other worker should wait while it is compiled.
        with ExitStack() as stack:
            store = stack.enter_context(open_store(self._path))
            stack.enter_context(locked(self._path))
            session, processes, worker = stack.enter_context(_own_session(self._session)), None, None
            with store.transaction():
                # Another process may have updated the spec since this object was made.
                spec.source, settings = JobSpec.of(store).source, settings_of(store)
                fetcher = _fetcher(spec, store, session, self._given)
                open_run(store)
                store = store.in_pass(store.get("pass"))
                if not isinstance(self._path, Path):
                    from .shared.worker import JobWorker

                    worker = JobWorker(store, self._name, settings.lease)
            if worker:
                stack.enter_context(worker.renewing())
            if jobs > 1:
                from .processes import ExtractionPool

                make_spider = partial(_spider_elsewhere, self._path, self._given, _secrets_of(session))
                processes = stack.enter_context(closing(ExtractionPool(jobs, make_spider)))
            reader = stack.enter_context(open_store(self._path))
            scheduler = Scheduler(store, reader, fetcher, settings, processes, worker)
            held = stack.pop_all()

        def attempt(progress: _Progress) -> Ending:
            with held:
                return scheduler.run(partial(status_of, store, running=True), progress)

        return attempt


def opener(refresh: bool, older_than: timedelta | float | None) -> _Opener:
    return partial(begin_run, refresh=refresh or older_than is not None, older_than=_seconds(older_than))


def _fetcher(spec: JobSpec, store: Store, session: Session, given: list[str]) -> Fetcher:
    fetcher = spec.wrapper.fetcher(session)
    try:
        fetcher.secrets.require_set()
    except RetrievalError as error:
        raise JobError(str(error)) from None
    for url in (*(address(each.partition(" ")[2]) for each in store.get("start")), *given):
        fetcher.secrets.trust(url)
    return fetcher


def _spider_elsewhere(path: Place, given: list[str], session: dict[str, Any]) -> Spider:
    """The spider of a process that only extracts. It needs the secrets, to keep them out of what is stored."""
    with open_store(path) as store:
        return _lone_spider(_fetcher(JobSpec.of(store), store, Session(**session), given), settings_of(store))


def _secrets_of(session: Session) -> dict[str, Any]:
    """The arguments for a session with the same secrets in another process."""
    auth = dict(session.auth) if isinstance(session.auth, Mapping) else session.auth
    return {"auth": auth, "secrets": dict(session.secrets)}


def _own_session(given: Session | None) -> Session:
    """A job shares no cookies or connections with the session that it is given."""
    return Session(auth=given.auth, proxy=given.proxy, secrets=given.secrets) if given else Session()


def _lone_spider(fetcher: Fetcher, settings: Settings) -> Spider:
    """A spider that knows of no other pages."""
    return Spider(fetcher, settings, lambda *_: False)


def _seconds(age: timedelta | float | None) -> float | None:
    seconds = age.total_seconds() if isinstance(age, timedelta) else age
    if seconds is not None and not (isinstance(seconds, int | float) and seconds >= 0):
        raise JobError(f"older_than is a timedelta or a number of seconds from 0, and {age!r} is not")
    return seconds
