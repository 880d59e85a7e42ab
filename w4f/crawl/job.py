"""A job, as Python, the command line and the studio use it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from datetime import timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any, TypeAlias
from uuid import uuid4

from ..database import Place
from ..hel.diagnostics import Source
from ..nsl.errors import RetrievalError
from ..nsl.links import Request
from ..nsl.schema import Record
from ..runtime.session import Session
from .bodies import Unpacker
from .documents import KeptPage, document_of
from .downloads import has_files
from .frontier import Frontier
from .model import Disconnected, Ending, JobError, Problem, Settings, Status
from .passes import read_passes, same_spec, write_passes
from .runs import Outage, begin_run, is_shared_now, require_idle, require_run
from .sitemaps import SitemapRequest
from .starts import is_same_start, kind_name, own_hosts, start_pages, start_sitemaps
from .status import WIDENED, may_let_in, settings_of, status_of
from .store import Store, job_place, locked, open_store, remove_store
from .store.records import BUILT_IN_KINDS, SITEMAP, PageState, StoredProblem, Task
from .targets import RULE, address, stored_call

if TYPE_CHECKING:
    from ..runtime.document import Document
    from ..runtime.http.fetcher import Fetcher
    from ..runtime.wrapper import Wrapper
    from .changes import Changes
    from .pages import Pages
    from .spider import Spider

_FACTS = ("spec", "spec_name", "engine", "state", "start", "title", "start_hosts", "settings")
_Progress: TypeAlias = Callable[[Status], None] | None
_Opener: TypeAlias = Callable[[Store], None]
_Attempt: TypeAlias = Callable[[_Progress], Ending]


class Job:
    """A crawl's file, or its place in PostgreSQL. It holds no connection, so any thread or process may use it."""

    def __init__(self, path: str | os.PathLike[str] | Place) -> None:
        self.path = job_place(path)
        with open_store(self.path) as store:
            if missing := [name for name in _FACTS if store.get(name) is None]:
                raise JobError(f"{self.path} is damaged: its {missing[0]} is missing; restore it or crawl anew")
            self.spec = Source(store.get("spec"), store.get("spec_name"))
            self._engine: str = store.get("engine")
        # The start's addresses as they were given. A password in one is kept nowhere else.
        self._given: list[str] = []
        self._thread: Thread | None = None
        self._wrappers: dict[str, Wrapper] = {}

    @classmethod
    def create(
        cls,
        path: str | os.PathLike[str] | Place,
        spec: Source | str | os.PathLike[str],
        *,
        rule: str | None = None,
        arguments: Mapping[str, object] | None = None,
        urls: Sequence[str] = (),
        sitemaps: Sequence[str] = (),
        match: str | None = None,
        kind: str | None = None,
        engine: str = "turbohtml",
        update_spec: bool = False,
        **settings: Any,
    ) -> Job:
        """Makes a job, or opens the one that has the same spec and start. `settings` are those of `Settings`.

        It starts at `urls`, which are pages of `kind`; or at `sitemaps`, whose pages of `kind` the regex `match` picks;
        or else at a retrieval rule, by default the spec's first.
        With `update_spec`, a job that has another spec takes this one, as by `update_spec()`.
        """
        chosen, path = Settings(**settings), job_place(path)
        source = spec if isinstance(spec, Source) else Source.read(spec)
        wrapper = _compiled(source, engine)
        _require_files(wrapper, chosen)
        if sitemaps and (urls or rule or arguments):
            raise JobError("a crawl starts at sitemaps or at pages, not at both")
        if match and not sitemaps:
            raise JobError("a pattern to match picks among a sitemap's addresses, and no sitemap is given")
        if sitemaps:
            title, starts, given = start_sitemaps(wrapper, _listed(sitemaps), match, kind)
        else:
            title, starts, given = start_pages(wrapper, rule, arguments or {}, _listed(urls), kind)
        facts = {
            "spec": source.text,
            "spec_name": Path(source.name).name,
            "start": sorted({f"{each.kind} {each.request}" for each in starts}),
            "title": title,
            "start_hosts": own_hosts(wrapper, starts),
        }
        with open_store(path, create=True) as store, locked(path), store.transaction():
            if store.is_blank:
                store.migrate()
                store.set(engine=engine, state="ready")
                Frontier(store, Settings()).begin(starts)
            else:
                is_changed = not same_spec(store.get("spec"), source.text)
                if is_changed and not update_spec:
                    raise _changed_spec(path, store.get("spec"), source.text)
                if store.get("engine") != engine or not is_same_start(store, facts, with_new_spec=is_changed):
                    was = f"{store.get('title')}, on the engine {store.get('engine')}"
                    raise JobError(f"{path} has another start: {was}; repeat that, or choose another job file")
                if is_shared_now(store) and (is_changed or settings_of(store) != chosen):
                    raise _other_work(path, is_changed, settings_of(store), chosen)
                _migrate(store)
                if is_changed:
                    store.set(new_starts=starts, state="paused", reason="its spec has changed")
            store.set(**facts, settings=asdict(chosen))
        job = cls(path)
        job._given, job._wrappers = given, {source.text: wrapper}
        return job

    def __getstate__(self) -> dict[str, Any]:
        """A job may be sent to another process, which compiles its spec anew."""
        return vars(self) | {"_thread": None, "_wrappers": {}}

    def update_spec(self, spec: Source | str | os.PathLike[str]) -> None:
        """Gives the job a changed spec. The next run extracts the stored pages anew, and fetches what is new.

        Until that run begins, the rows are those of the old spec.
        """
        source = spec if isinstance(spec, Source) else Source.read(spec)
        start = self.start_arguments()
        if "kind" in start and start["kind"] not in _compiled(source, self._engine).kinds:
            del start["kind"]  # It has been renamed.
        job = self.create(self.path, source, **start, engine=self._engine, update_spec=True, **asdict(self.settings))
        self.spec, self._wrappers = job.spec, job._wrappers

    @property
    def settings(self) -> Settings:
        with open_store(self.path) as store:
            return settings_of(store)

    def configure(self, **settings: Any) -> None:
        """Changes settings for the next run. A job that has ended is paused again if they may let in more pages."""
        with open_store(self.path) as store, locked(self.path), store.transaction():
            require_idle(store, self.path)
            _migrate(store)
            old = settings_of(store)
            new = replace(old, **settings)
            if new.files != old.files:
                _require_files(self._wrapper, new)
            store.set(settings=asdict(new))
            if store.get("state") in ("done", "failed") and may_let_in(store, old, new):
                store.set(state="paused", reason=WIDENED)

    def run(
        self,
        progress: Callable[[Status], None] | None = None,
        *,
        session: Session | None = None,
        refresh: bool = False,
        older_than: timedelta | float | None = None,
        jobs: int = 1,
    ) -> Status:
        """Crawls what is queued and what failed before. A `session` gives its `auth`, `proxy` and `secrets`.

        With `refresh`, a job whose pass has ended begins a new one. `older_than` means the same, and leaves the pages
        that are younger alone; a number is seconds. With more `jobs` than 1, so many other processes extract.
        """
        return self._begin(session, jobs, _opener(refresh, older_than))(progress)

    def prepare(self, *, refresh: bool = False, older_than: timedelta | float | None = None) -> None:
        """Begins a run of a job in PostgreSQL as `run` does, and leaves all of the work to those that `join` it."""
        if isinstance(self.path, Path):
            raise JobError(
                f"{self.path} is a file, which workers cannot share; give a postgresql:// address as the job"
            )
        with open_store(self.path) as store, store.transaction():
            _opener(refresh, older_than)(store)

    def join(self, *, session: Session | None = None, jobs: int = 1) -> Status:
        """Works on the run that is under way, until it ends. It begins none."""
        return self._see_through(None, None, session, jobs, uuid4().hex)

    def start(
        self,
        *,
        session: Session | None = None,
        refresh: bool = False,
        older_than: timedelta | float | None = None,
        jobs: int = 1,
    ) -> None:
        """As `run`, in a thread. The job is running when this returns."""
        run = self._begin(session, jobs, _opener(refresh, older_than))

        def work() -> None:
            try:
                run(None)
            except Exception as error:
                with open_store(self.path) as store, store.transaction():
                    if not store.is_in_use:
                        store.set(state="failed", reason=str(error))
                raise

        self._thread = Thread(target=work, name="w4f-job", daemon=True)
        self._thread.start()

    @property
    def runs_here(self) -> bool:
        """Whether the thread of `start` is at work."""
        return self._thread is not None and self._thread.is_alive()

    def wait(self, timeout: float | None = None) -> Status:
        """Waits for the thread of `start`."""
        if self._thread:
            self._thread.join(timeout)
        return self.status()

    def pause(self) -> None:
        """Asks a running job to stop, wherever it runs."""
        with open_store(self.path) as store:
            store.set(wish="pause")

    def cancel(self) -> None:
        """As `pause`, but the state becomes failed. The results so far are kept."""
        with open_store(self.path) as store, store.transaction():
            if (state := status_of(store).state) == "running":
                store.set(wish="cancel")
            elif state in ("ready", "paused"):
                store.set(state="failed", reason="cancelled")

    def delete(self) -> None:
        with locked(self.path):
            remove_store(self.path)

    def status(self) -> Status:
        with open_store(self.path) as store:
            return status_of(store)

    def failures(self) -> Iterator[Problem]:
        return self._problems("failed")

    def failure_sends_form(self, position: int) -> bool:
        """Whether the page at this position among the `failures` is the answer to a POST or to a rule's SUBMIT."""
        request = self._failure(position).request
        if not request.startswith(RULE):
            return Request.decode(request).method == "POST"
        rule = self._wrapper.rules[stored_call(request)[0]]
        return rule.method == "POST" or any(step.action == "SUBMIT" for step in rule.steps)

    def stored_failure(self, position: int) -> Document | None:
        """The page at this position among the `failures` as it was fetched, if it came and the job has kept it."""
        page = self._failure(position).page
        with open_store(self.path) as store:
            stored = store.document(page)
            if not (stored and stored.body and store.has_body(stored.body)):
                return None
            return document_of(stored, Unpacker(store).unpack(stored.body))

    def documents(self, kind: str | None = None) -> Iterator[KeptPage]:
        """The stored pages of the last pass, done or failed, in the order in which they were found."""
        with open_store(self.path) as store, store.transaction(writes=False):
            view, unpacker = store.in_pass(read_passes(store)[-1].number), Unpacker(store)
            for state, own_kind, stored in view.documents(kind):
                assert stored.body is not None
                if own_kind not in BUILT_IN_KINDS:
                    yield KeptPage(own_kind, state == "failed", document_of(stored, unpacker.unpack(stored.body)))

    def fetch_failure(self, position: int, *, session: Session | None = None) -> Document:
        """Asks once more, as the crawl did, for the page at this position among the `failures`. Nothing is stored."""
        request, kind, *_ = self._failure(position)
        with open_store(self.path) as store, _own_session(session) as own:
            spider = _lone_spider(self._fetcher(store, own), Settings())
            return self._wrapper.driver(own).run(spider.fetch(Task(0, kind, request, "", 0, None, ""))).document

    def start_arguments(self) -> dict[str, Any]:
        """The arguments of `create` that give another job this one's start."""
        with open_store(self.path) as store:
            starts = [each.split(" ", 1) for each in store.get("start")]
            order = {target.request: page for page, target in store.starts()}
        starts.sort(key=lambda start: order.get(start[1], 0))
        kind, request = starts[0]
        if kind == SITEMAP:
            _, kind, match = SitemapRequest.decode(request)
            return {"sitemaps": [address(request) for _, request in starts], "match": match, "kind": kind}
        if request.startswith(RULE):
            rule, arguments = stored_call(request)
            return {"rule": rule, "arguments": arguments}
        return {"urls": [address(request) for _, request in starts], "kind": kind}

    @property
    def kinds(self) -> list[str]:
        """The names of the spec's kinds."""
        return [*self._wrapper.kinds]

    def skipped(self) -> Iterator[Problem]:
        """The pages on other hosts, and those that robots.txt forbids."""
        return self._problems("skipped")

    def schema(self, kind: str | None = None, *, with_parents: bool = False) -> Record:
        """The fields of `rows`."""
        return self.pages(kind, with_parents=with_parents).layout.record

    def rows(self, kind: str | None = None, *, with_parents: bool = False) -> Iterator[dict[str, Any]]:
        """A dictionary for each page of a kind, in the site's order."""
        return (each.data | each.parents for each in self.pages(kind, with_parents=with_parents))

    def changes(
        self,
        kind: str | None = None,
        *,
        key: str | Sequence[str] = (),
        rows: str | None = None,
        with_parents: bool = False,
        with_source: bool = False,
        pass_number: int | None = None,
    ) -> Changes:
        """The rows that differ from the pass before, to iterate over. `rows` makes a row of each item of that list."""
        from .changes import Changes

        pages = self.pages(
            kind, with_parents=with_parents, with_source=with_source, pass_number=pass_number, with_paths=False
        )
        return Changes(self.path, pages, self._wrapper_of, rows, [key] if isinstance(key, str) else key)

    def export(
        self,
        path: str | os.PathLike[str],
        *,
        format: str | None = None,
        kind: str | None = None,
        rows: str | None = None,
        with_parents: bool = False,
        with_source: bool = False,
        escape_formulas: bool | None = None,
        changes: bool = False,
        key: str | Sequence[str] = (),
    ) -> int:
        """Writes a kind's pages or changes, and gives the number of rows. A wrong call raises `ValueError`."""
        from ..export import Output, Writer
        from .warc import export_warc, is_warc

        names = (key,) if isinstance(key, str) else tuple(key)
        output = Output(format=format, rows=rows, escape_formulas=escape_formulas, key=names).to(path)
        if isinstance(self.path, Path) and output.path and output.path.exists() and self.path.samefile(path):
            raise JobError(f"{path} is the job itself; choose another file")
        if output.path and is_warc(output.path, format):
            if rows or with_parents or with_source or changes or key:
                raise JobError("a WARC file holds whole pages, so it has no rows, parents, sources or changes")
            return export_warc(self.documents(kind and kind_name(self._wrapper, kind)), Path(path))
        pages: Pages | Changes
        if changes:
            pages = self.changes(kind, key=key, rows=rows, with_parents=with_parents, with_source=with_source)
            output = replace(output, rows=None, key=())
        else:
            pages = self.pages(kind, with_parents=with_parents, with_source=with_source)
        with Writer(pages.layout, output) as writer:
            pages.write(writer)
        return writer.count

    def pages(
        self,
        kind: str | None = None,
        *,
        with_parents: bool = False,
        with_source: bool = False,
        pass_number: int | None = None,
        with_paths: bool = True,
    ) -> Pages:
        """A kind's pages, ready for a writer: by default those of the last pass."""
        from .pages import Pages

        with open_store(self.path) as store:
            whole = {each.number: each for each in read_passes(store) if not each.is_trimmed}
            files = store.get("files") if with_paths else None
        if (chosen := whole.get(max(whole) if pass_number is None else pass_number)) is None:
            raise JobError(f"{self.path} has no pass {pass_number}; it has {', '.join(map(str, whole))}")
        wrapper = self._wrapper_of(chosen.spec)
        return Pages(self.path, chosen, wrapper, kind_name(wrapper, kind), with_parents, with_source, files)

    @property
    def _wrapper(self) -> Wrapper:
        return self._wrapper_of(self.spec.text)

    def _wrapper_of(self, spec: str) -> Wrapper:
        if spec not in self._wrappers:
            self._wrappers[spec] = _compiled(Source(spec, self.spec.name), self._engine)
        return self._wrappers[spec]

    def _problems(self, state: PageState) -> Iterator[Problem]:
        with open_store(self.path) as store:
            for request, kind, cause, _ in store.problems(state):
                yield Problem(address(request), kind, cause)

    def _failure(self, position: int) -> StoredProblem:
        with open_store(self.path) as store:
            failure = next(islice(store.problems("failed"), position, None), None)
        if failure is None:
            raise JobError("this page is no longer among the failures")
        return failure

    def _fetcher(self, store: Store, session: Session) -> Fetcher:
        fetcher = self._wrapper.fetcher(session)
        try:
            fetcher.secrets.require_set()
        except RetrievalError as error:
            raise JobError(str(error)) from None
        for url in (*(address(each.partition(" ")[2]) for each in store.get("start")), *self._given):
            fetcher.secrets.trust(url)
        return fetcher

    @classmethod
    def _spider_elsewhere(cls, path: Place, given: list[str], session: dict[str, Any]) -> Spider:
        """The spider of a process that only extracts. It needs the secrets, to keep them out of what is stored."""
        job = cls(path)
        job._given = given
        with open_store(path) as store:
            return _lone_spider(job._fetcher(store, Session(**session)), settings_of(store))

    def _begin(self, session: Session | None, jobs: int, open_run: _Opener) -> Callable[[_Progress], Status]:
        """Begins a run or joins it, and gives what does the work."""
        name, outage = uuid4().hex, Outage()
        while True:
            try:
                first = self._attempt(session, jobs, open_run, name)
            except Disconnected as error:
                outage.wait(error)
            else:
                return partial(self._see_through, first, session=session, jobs=jobs, name=name)

    def _see_through(
        self, attempt: _Attempt | None, progress: _Progress, session: Session | None, jobs: int, name: str
    ) -> Status:
        """A worker that has lost its lease or its server drops what it holds, and joins again."""
        outage = Outage()
        while True:
            try:
                if attempt is None:
                    with open_store(self.path) as store, store.transaction():
                        if store.get("state") != "running":
                            return status_of(store)
                    attempt = self._attempt(session, jobs, require_run, name)
                    outage = Outage()
                state, reason = attempt(progress)
                if (status := self.status()).state == "running" and not isinstance(self.path, Path):
                    return replace(status, state=state, reason=reason or "other workers go on")
                return status
            except Disconnected as error:
                attempt = None
                outage.wait(error)

    def _attempt(self, given: Session | None, jobs: int, open_run: _Opener, name: str) -> _Attempt:
        """Takes all that a run needs. What it gives lets go of that again. `name` is this worker's, if others share."""
        from .scheduler import Scheduler

        if jobs < 1:
            raise JobError(f"jobs is a number from 1 up, and {jobs} is not")
        self._wrapper_of(self.spec.text)  # No other worker should wait while it is compiled.
        with ExitStack() as stack:
            store = stack.enter_context(open_store(self.path))
            stack.enter_context(locked(self.path))
            session, processes, worker = stack.enter_context(_own_session(given)), None, None
            with store.transaction():
                # Another process may have updated the spec since this object was made.
                self.spec, settings = Source(store.get("spec"), store.get("spec_name")), settings_of(store)
                fetcher = self._fetcher(store, session)
                open_run(store)
                store = store.in_pass(store.get("pass"))
                if store.is_remote:
                    from .shared.worker import Worker

                    worker = Worker(store, name, settings.lease)
            if worker:
                stack.enter_context(worker.renewing())
            if jobs > 1:
                from .processes import Processes

                make_spider = partial(self._spider_elsewhere, self.path, self._given, _secrets_of(session))
                processes = stack.enter_context(closing(Processes(jobs, make_spider)))
            reader = stack.enter_context(open_store(self.path))
            scheduler = Scheduler(store, reader, fetcher, settings, processes, worker)
            held = stack.pop_all()

        def attempt(progress: _Progress) -> Ending:
            with held:
                return scheduler.run(partial(status_of, store, running=True), progress)

        return attempt


def _opener(refresh: bool, older_than: timedelta | float | None) -> _Opener:
    return partial(begin_run, refresh=refresh or older_than is not None, older_than=_seconds(older_than))


def _secrets_of(session: Session) -> dict[str, Any]:
    """The arguments for a session with the same secrets in another process."""
    auth = dict(session.auth) if isinstance(session.auth, Mapping) else session.auth
    return {"auth": auth, "secrets": dict(session.secrets)}


def _own_session(given: Session | None) -> Session:
    """A job shares no cookies or connections with the session that it is given."""
    return Session(auth=given.auth, proxy=given.proxy, secrets=given.secrets) if given else Session()


def _lone_spider(fetcher: Fetcher, settings: Settings) -> Spider:
    """A spider that knows of no other pages."""
    from .spider import Spider

    return Spider(fetcher, settings, lambda *_: False)


def _compiled(source: Source, engine: str) -> Wrapper:
    from ..compiler import check, load_module, wrapper_of

    return wrapper_of(load_module(check(source, engine)))


def _listed(urls: Sequence[str]) -> Sequence[str]:
    return [urls] if isinstance(urls, str) else urls


def _require_files(wrapper: Wrapper, settings: Settings) -> None:
    if settings.files and not any(has_files(kind.schema) for kind in wrapper.kinds.values()):
        raise JobError("the spec has no File field, so there is nothing to download; give a field the type File")


def _migrate(store: Store) -> None:
    """Brings the job to the present format before it is written to."""
    store.migrate()
    write_passes(store, read_passes(store))


def _changed_spec(path: Place, before: str, after: str) -> JobError:
    line = os.path.commonprefix([before, after]).count("\n") + 1
    advice = "add --update-spec to extract its stored pages anew, or choose another job file"
    return JobError(f"the spec has changed since {path} was begun, first on line {line}; {advice}")


def _other_work(path: Place, has_other_spec: bool, theirs: Settings, ours: Settings) -> JobError:
    differing = [f"{name} {value}" for name, value in asdict(theirs).items() if value != getattr(ours, name)]
    what = "another spec" if has_other_spec else f"other settings ({', '.join(differing)})"
    return JobError(f"{path} is in use by workers with {what}; give the same command as theirs, or stop them")


def _seconds(age: timedelta | float | None) -> float | None:
    seconds = age.total_seconds() if isinstance(age, timedelta) else age
    if seconds is not None and not (isinstance(seconds, int | float) and seconds >= 0):
        raise JobError(f"older_than is a timedelta or a number of seconds from 0, and {age!r} is not")
    return seconds
