"""A job, as Python, the command line and the studio use it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import timedelta
from itertools import islice
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

from ..database import Place
from ..hel.diagnostics import Source
from ..nsl.links import Request
from ..nsl.schema import Record
from ..runtime.session import Session
from .creation import Start, create_job, migrate, require_files
from .discovery.sitemaps import SitemapRequest
from .discovery.starts import kind_name
from .discovery.targets import RULE, address, stored_call
from .job_spec import JobSpec
from .model import JobError, Problem, Settings, Status
from .refresh.passes import read_passes
from .runner import Runner, opener
from .runs import require_idle
from .status import WIDENED, may_let_in, settings_of, status_of
from .store import job_place, locked, open_store, remove_store
from .store.records import BUILT_IN_KINDS, SITEMAP, PageState, StoredProblem, Task
from .stored_pages.bodies import Unpacker
from .stored_pages.documents import KeptPage, document_of

if TYPE_CHECKING:
    from ..runtime.document import Document
    from .pages import Pages
    from .refresh.changes import Changes

_FACTS = ("spec", "spec_name", "engine", "state", "start", "title", "start_hosts", "settings")


class Job:
    """A crawl's file, or its place in PostgreSQL. It holds no connection, so any thread or process may use it."""

    def __init__(self, path: str | os.PathLike[str] | Place) -> None:
        self.path = job_place(path)
        with open_store(self.path) as store:
            if missing := [name for name in _FACTS if store.get(name) is None]:
                raise JobError(f"{self.path} is damaged: its {missing[0]} is missing; restore it or crawl anew")
            self._spec = JobSpec.of(store)
        # The start's addresses as they were given. A password in one is kept nowhere else.
        self._given: list[str] = []
        self._thread: Thread | None = None

    @property
    def spec(self) -> Source:
        return self._spec.source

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
        job_spec = JobSpec(source, engine)
        start = Start(rule, arguments or {}, urls, sitemaps, match, kind)
        given = create_job(path, job_spec, start, chosen, update_spec=update_spec)
        job = cls(path)
        job_spec.source = job.spec  # It has only the name of its file, as in the job.
        job._given, job._spec = given, job_spec
        return job

    def __getstate__(self) -> dict[str, Any]:
        """A job may be sent to another process."""
        return vars(self) | {"_thread": None}

    def update_spec(self, spec: Source | str | os.PathLike[str]) -> None:
        """Gives the job a changed spec. The next run extracts the stored pages anew, and fetches what is new.

        Until that run begins, the rows are those of the old spec.
        """
        source = spec if isinstance(spec, Source) else Source.read(spec)
        start, engine = self.start_arguments(), self._spec.engine
        if "kind" in start and start["kind"] not in JobSpec(source, engine).wrapper.kinds:
            del start["kind"]  # It has been renamed.
        job = self.create(self.path, source, **start, engine=engine, update_spec=True, **asdict(self.settings))
        self._spec = job._spec

    @property
    def settings(self) -> Settings:
        with open_store(self.path) as store:
            return settings_of(store)

    def configure(self, **settings: Any) -> None:
        """Changes settings for the next run. A job that has ended is paused again if they may let in more pages."""
        with open_store(self.path) as store, locked(self.path), store.transaction():
            require_idle(store, self.path)
            migrate(store)
            old = settings_of(store)
            new = replace(old, **settings)
            if new.files != old.files:
                require_files(self._spec.wrapper, new)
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
        return self._runner(session, jobs).begin(opener(refresh, older_than))(progress)

    def prepare(self, *, refresh: bool = False, older_than: timedelta | float | None = None) -> None:
        """Begins a run of a job in PostgreSQL as `run` does, and leaves all of the work to those that `join` it."""
        if isinstance(self.path, Path):
            raise JobError(
                f"{self.path} is a file, which workers cannot share; give a postgresql:// address as the job"
            )
        with open_store(self.path) as store, store.transaction():
            opener(refresh, older_than)(store)

    def join(self, *, session: Session | None = None, jobs: int = 1) -> Status:
        """Works on the run that is under way, until it ends. It begins none."""
        return self._runner(session, jobs).join()

    def start(
        self,
        *,
        session: Session | None = None,
        refresh: bool = False,
        older_than: timedelta | float | None = None,
        jobs: int = 1,
    ) -> None:
        """As `run`, in a thread. The job is running when this returns."""
        run = self._runner(session, jobs).begin(opener(refresh, older_than))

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
        rule = self._spec.wrapper.rules[stored_call(request)[0]]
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
        return self._runner(session).fetch(Task(0, kind, request, "", 0, None, ""))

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
        return [*self._spec.wrapper.kinds]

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
        from .refresh.changes import Changes

        pages = self.pages(
            kind, with_parents=with_parents, with_source=with_source, pass_number=pass_number, with_paths=False
        )
        return Changes(self.path, pages, self._spec.wrapper_of, rows, [key] if isinstance(key, str) else key)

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
        from .stored_pages.warc import export_warc, is_warc

        names = (key,) if isinstance(key, str) else tuple(key)
        output = Output(format=format, rows=rows, escape_formulas=escape_formulas, key=names).to(path)
        if isinstance(self.path, Path) and output.path and output.path.exists() and self.path.samefile(path):
            raise JobError(f"{path} is the job itself; choose another file")
        if output.path and is_warc(output.path, format):
            if rows or with_parents or with_source or changes or key:
                raise JobError("a WARC file holds whole pages, so it has no rows, parents, sources or changes")
            return export_warc(self.documents(kind and kind_name(self._spec.wrapper, kind)), Path(path))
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
        wrapper = self._spec.wrapper_of(chosen.spec)
        return Pages(self.path, chosen, wrapper, kind_name(wrapper, kind), with_parents, with_source, files)

    def _runner(self, session: Session | None, jobs: int = 1) -> Runner:
        return Runner(self.path, self._spec, self._given, session, jobs)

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
