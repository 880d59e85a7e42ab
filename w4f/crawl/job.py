"""A job, as Python, the command line and the studio use it."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

from ..hel.diagnostics import Source, suggest
from ..nsl.errors import RetrievalError
from ..nsl.schema import Record
from ..runtime import sites
from ..runtime.session import Session
from .frontier import Frontier
from .harvest import Harvester, Target, address
from .lock import is_locked, locked
from .model import JobError, Problem, Settings, Status
from .store import Store, opened

if TYPE_CHECKING:
    from ..runtime.wrapper import Wrapper
    from .pages import Pages
    from .scheduler import Scheduler

_NOTES = 20


class Job:
    """A crawl's file. It holds no connection, so any thread or process may use it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        with opened(self.path) as store:
            self.spec = Source(store.get("spec"), store.get("spec_name"))
            self._engine: str = store.get("engine")
        # The start's addresses as they were given. A password in one is kept nowhere else.
        self._given: list[str] = []
        self._thread: Thread | None = None

    @classmethod
    def create(
        cls,
        path: str | os.PathLike[str],
        spec: Source | str | os.PathLike[str],
        *,
        rule: str | None = None,
        arguments: Mapping[str, object] | None = None,
        urls: Sequence[str] = (),
        kind: str | None = None,
        engine: str = "turbohtml",
        **settings: Any,
    ) -> Job:
        """Makes a job, or opens the one that has the same spec and start. `settings` are those of `Settings`.

        It starts at `urls`, which are pages of `kind`, or else at a retrieval rule: by default the spec's first.
        """
        chosen, path = Settings(**settings), Path(path)
        source = spec if isinstance(spec, Source) else Source.read(spec)
        wrapper = _compiled(source, engine)
        title, starts, given = _starts(wrapper, rule, arguments or {}, [urls] if isinstance(urls, str) else urls, kind)
        start = sorted({f"{each.kind} {each.request}" for each in starts})
        with opened(path, create=True) as store, locked(path), store.transaction():
            if store.is_blank:
                store.lay_out()
                store.set(spec=source.text, spec_name=Path(source.name).name, engine=engine, state="ready")
                store.set(start=start, title=title, start_hosts=sorted({each.host for each in starts}))
                store.set(start_pages=Frontier(store, None).begin(starts))
            elif (before := store.get("spec")) != source.text:
                line = os.path.commonprefix([before, source.text]).count("\n") + 1
                advice = "so that one job never mixes two specs, undo the change or choose another job file"
                raise JobError(f"the spec has changed since {path} was begun, first on line {line}; {advice}")
            elif store.get("start") != start or store.get("engine") != engine:
                was = f"{store.get('title')}, on the engine {store.get('engine')}"
                raise JobError(f"{path} has another start: {was}; repeat that, or choose another job file")
            store.set(settings=asdict(chosen))
        job = cls(path)
        job._given, job._wrapper = given, wrapper
        return job

    @property
    def settings(self) -> Settings:
        with opened(self.path) as store:
            return Settings(**store.get("settings"))

    def configure(self, **settings: Any) -> None:
        """Changes settings for the next run."""
        with opened(self.path) as store, locked(self.path):
            store.set(settings=asdict(replace(self.settings, **settings)))

    def run(self, progress: Callable[[Status], None] | None = None, *, session: Session | None = None) -> Status:
        """Crawls what is queued and what failed before. A `session` gives its `auth` and `proxy`."""
        with ExitStack() as stack:
            store, scheduler = self._begin(stack, session)
            scheduler.run(lambda: progress(self._status(store, running=True)) if progress else None)
        return self.status()

    def start(self, *, session: Session | None = None) -> None:
        """As `run`, in a thread. The job is running when this returns."""
        with ExitStack() as stack:
            store, scheduler = self._begin(stack, session)
            held = stack.pop_all()

        def work() -> None:
            with held:
                try:
                    scheduler.run(lambda: None)
                except Exception as error:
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
        with opened(self.path) as store:
            store.set(wish="pause")

    def cancel(self) -> None:
        """As `pause`, but the state becomes failed. The results so far are kept."""
        with opened(self.path) as store, store.transaction():
            if (state := self._status(store).state) == "running":
                store.set(wish="cancel")
            elif state in ("ready", "paused"):
                store.set(state="failed", reason="cancelled")

    def delete(self) -> None:
        with locked(self.path):
            for ending in ("", "-wal", "-shm"):
                Path(f"{self.path}{ending}").unlink(missing_ok=True)

    def status(self) -> Status:
        with opened(self.path) as store:
            return self._status(store)

    def failures(self) -> Iterator[Problem]:
        return self._problems("failed")

    def skipped(self) -> Iterator[Problem]:
        """The pages on other hosts, and those that robots.txt forbids."""
        return self._problems("skipped")

    def schema(self, kind: str | None = None, *, with_parents: bool = False) -> Record:
        """The fields of `rows`."""
        return self.pages(kind, with_parents=with_parents).layout.record

    def rows(self, kind: str | None = None, *, with_parents: bool = False) -> Iterator[dict[str, Any]]:
        """A dictionary for each page of a kind, in the site's order."""
        return (each.data | each.parents for each in self.pages(kind, with_parents=with_parents))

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
    ) -> int:
        """Writes a kind's pages to a file, and gives the number of rows. A wrong call raises `ValueError`."""
        from ..export import Output, Writer

        if Path(path).exists() and self.path.samefile(path):
            raise JobError(f"{path} is the job itself; choose another file")
        pages = self.pages(kind, with_parents=with_parents, with_source=with_source)
        with Writer(pages.layout, Output(Path(path), format, rows, escape_formulas=escape_formulas)) as writer:
            pages.write(writer)
        return writer.count

    @cached_property
    def _wrapper(self) -> Wrapper:
        return _compiled(self.spec, self._engine)

    def pages(self, kind: str | None = None, *, with_parents: bool = False, with_source: bool = False) -> Pages:
        """A kind's pages, ready for a writer."""
        from .pages import Pages

        return Pages(self.path, self._wrapper, _kind(self._wrapper, kind), with_parents, with_source)

    def _problems(self, state: str) -> Iterator[Problem]:
        with opened(self.path) as store:
            select = "SELECT request, kind, cause FROM pages WHERE cause IS NOT NULL AND state = ? ORDER BY id"
            for request, kind, cause in store.sql.execute(select, [state]):
                yield Problem(address(request), kind, cause)

    def _begin(self, stack: ExitStack, given: Session | None) -> tuple[Store, Scheduler]:
        from .politeness import PoliteGate
        from .scheduler import Scheduler

        store = stack.enter_context(opened(self.path))
        stack.enter_context(locked(self.path))
        reader = stack.enter_context(opened(self.path))
        session = stack.enter_context(Session(auth=given.auth, proxy=given.proxy) if given else Session())
        visitor, settings = self._wrapper.visitor(session), Settings(**store.get("settings"))
        try:
            visitor.secrets.require_set()
        except RetrievalError as error:
            raise JobError(str(error)) from None
        for url in (*(address(each.partition(" ")[2]) for each in store.get("start")), *self._given):
            visitor.secrets.trust(url)
        visitor.gate = gate = PoliteGate(visitor, settings, store.get("start_hosts"))
        scheduler = Scheduler(store, reader, visitor, settings, gate)
        scheduler.prepare()
        return store, scheduler

    def _status(self, store: Store, *, running: bool = False) -> Status:
        # The lock is looked at before and after the state, so a run that just begins or ends is not taken for dead.
        running = running or is_locked(self.path)
        select = "SELECT name, value FROM job WHERE name IN ('state', 'reason', 'rate', 'title', 'settings')"
        facts = {name: json.loads(value) for name, value in store.sql.execute(select)}
        if facts["state"] == "running" and not (running or is_locked(self.path)):
            facts |= {"state": "paused", "reason": "its process ended without a word", "rate": 0}
        counts = store.sql.execute("SELECT kind, state, pages FROM counts WHERE pages").fetchall()

        def count(state: str) -> int:
            return sum(pages for _, each, pages in counts if each == state)

        notes = [text for (text,) in store.sql.execute("SELECT text FROM notes ORDER BY page LIMIT ?", [_NOTES + 1])]
        notes[_NOTES:] = ["pagination stops in more places than these"] * (len(notes) > _NOTES)
        depth, limit = facts["settings"]["depth"], facts["settings"]["limit"]
        if count("deep") and depth is not None:
            notes.append(f"the depth of {depth:,} leaves out {count('deep'):,} of the links found")
        if count("queued") and limit is not None and count("done") + count("failed") >= limit:
            notes.append(f"the limit of {limit:,} is reached; the rest stay queued for a run with a higher one")
        return Status(
            state=facts["state"],
            done=count("done"),
            queued=count("queued"),
            failed=count("failed"),
            skipped=count("skipped"),
            rate=facts.get("rate", 0),
            reason=facts.get("reason", ""),
            kinds={kind: pages for kind, state, pages in counts if state == "done"},
            notes=notes,
            start=facts["title"],
        )


def _compiled(source: Source, engine: str) -> Wrapper:
    from ..compiler import check, load_module, wrapper_of

    return wrapper_of(load_module(check(source, engine)))


def _kind(wrapper: Wrapper, name: str | None) -> str:
    if name is not None and name not in wrapper.kinds:
        raise JobError(f"the spec has no page kind {name}; {suggest(name, wrapper.kinds)}")
    return wrapper.kind(name).schema.name


def _starts(
    wrapper: Wrapper, rule: str | None, arguments: Mapping[str, object], urls: Sequence[str], kind: str | None
) -> tuple[str, list[Target], list[str]]:
    """What to call the start, its pages, and their addresses as they were given."""
    if urls and (rule or arguments):
        raise JobError("a crawl starts at a retrieval rule or at URLs, not at both")
    with Session() as session:
        visitor = wrapper.visitor(session)
        harvester = Harvester(visitor, "raise", lambda *_: False)
        if urls:
            given = [url.strip() for url in urls]
            starts = [harvester.target(_kind(wrapper, kind), url) for url in given]
            title = address(starts[0].request) + f" and {len(starts) - 1:,} more" * (len(starts) > 1)
        else:
            if (rule := rule or next(iter(wrapper.rules), None)) not in wrapper.rules or rule is None:
                hint = suggest(rule or "", wrapper.rules) or "give a URL to start at"
                raise JobError(f"the spec has no retrieval rule{f' {rule}' if rule else ''}; {hint}")
            if kind not in (None, wrapper.rules[rule].kind):
                raise JobError(f"the rule {rule} gives the kind {wrapper.rules[rule].kind}, not {kind}")
            try:
                texts = visitor.accept(rule, arguments)
            except ValueError as error:
                raise JobError(str(error)) from None
            given = [wrapper.rules[rule].address(wrapper.rules[rule].texts(arguments))]
            starts = [harvester.start(rule, texts)]
            title = " ".join([rule, *(f"{name}={text}" for name, text in texts.items())])
    if wrong := [url for url in given if not sites.origin(url)]:
        raise JobError(f"a crawl starts at an http or https address, and {wrong[0]!r} is not one")
    return title, starts, given
