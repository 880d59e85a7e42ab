"""A job, as Python, the command line and the studio use it."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

from ..hel.diagnostics import Source, suggest
from ..nsl.errors import RetrievalError
from ..nsl.links import Request
from ..nsl.schema import Record
from ..nsl.urls import host, origin
from ..runtime.session import Session
from .frontier import Frontier
from .model import JobError, Problem, Settings, Status, damaged
from .store import Store, is_locked, locked, open_store, remove_store
from .store.records import PageState, StoredProblem, Target, Task
from .targets import RULE, address, call_target, stored_call, url_target

if TYPE_CHECKING:
    from ..runtime.document import Document
    from ..runtime.http.driver import BlockingDriver
    from ..runtime.wrapper import Wrapper
    from .pages import Pages
    from .scheduler import Scheduler

# More notes than this would bury the counts.
_NOTES = 20
_WIDENED = "the new settings may let in more pages"
_FACTS = ("spec", "spec_name", "engine", "state", "start", "title", "start_hosts", "start_pages", "settings")


class Job:
    """A crawl's file. It holds no connection, so any thread or process may use it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        with open_store(self.path) as store:
            if missing := [name for name in _FACTS if store.get(name) is None]:
                raise JobError(f"{self.path} is damaged: its {missing[0]} is missing; restore it or crawl anew")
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
        with open_store(path, create=True) as store, locked(path), store.transaction():
            if store.is_blank:
                store.migrate()
                store.set(spec=source.text, spec_name=Path(source.name).name, engine=engine, state="ready")
                store.set(start=start, title=title, start_hosts=_own_hosts(wrapper, starts))
                store.set(start_pages=Frontier(store, Settings()).begin(starts))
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
        with open_store(self.path) as store:
            return _settings(store)

    def configure(self, **settings: Any) -> None:
        """Changes settings for the next run. A job that has ended is paused again if they may let in more pages."""
        with open_store(self.path) as store, locked(self.path), store.transaction():
            old = _settings(store)
            new = replace(old, **settings)
            store.set(settings=asdict(new))
            if store.get("state") in ("done", "failed") and _may_let_in(store, old, new):
                store.set(state="paused", reason=_WIDENED)

    def run(self, progress: Callable[[Status], None] | None = None, *, session: Session | None = None) -> Status:
        """Crawls what is queued and what failed before. A `session` gives its `auth`, `proxy` and `secrets`."""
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
        with open_store(self.path) as store:
            store.set(wish="pause")

    def cancel(self) -> None:
        """As `pause`, but the state becomes failed. The results so far are kept."""
        with open_store(self.path) as store, store.transaction():
            if (state := self._status(store).state) == "running":
                store.set(wish="cancel")
            elif state in ("ready", "paused"):
                store.set(state="failed", reason="cancelled")

    def delete(self) -> None:
        with locked(self.path):
            remove_store(self.path)

    def status(self) -> Status:
        with open_store(self.path) as store:
            return self._status(store)

    def failures(self) -> Iterator[Problem]:
        return self._problems("failed")

    def failure_sends_form(self, position: int) -> bool:
        """Whether the page at this position among the `failures` is the answer to a POST or to a rule's SUBMIT."""
        request = self._failure(position).request
        if not request.startswith(RULE):
            return Request.decode(request).method == "POST"
        rule = self._wrapper.rules[stored_call(request)[0]]
        return rule.method == "POST" or any(step.action == "SUBMIT" for step in rule.steps)

    def fetch_failure(self, position: int, *, session: Session | None = None) -> Document:
        """Asks once more, as the crawl did, for the page at this position among the `failures`. Nothing is stored."""
        from .spider import Spider

        request, kind, _ = self._failure(position)
        with open_store(self.path) as store, ExitStack() as stack:
            driver = self._driver(store, stack, session)
            spider = Spider(driver.fetcher, "raise", lambda *_: False)
            return driver.run(spider.fetch(Task(0, kind, request, "", 0, None, ""))).document

    def start_arguments(self) -> dict[str, Any]:
        """The arguments of `create` that give another job this one's start."""
        with open_store(self.path) as store:
            starts = [each.split(" ", 1) for each in store.get("start")]
        kind, request = starts[0]
        if request.startswith(RULE):
            rule, arguments = stored_call(request)
            return {"rule": rule, "arguments": arguments}
        return {"urls": [address(request) for _, request in starts], "kind": kind}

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

    def _problems(self, state: PageState) -> Iterator[Problem]:
        with open_store(self.path) as store:
            for request, kind, cause in store.problems(state):
                yield Problem(address(request), kind, cause)

    def _failure(self, position: int) -> StoredProblem:
        with open_store(self.path) as store:
            failure = next(islice(store.problems("failed"), position, None), None)
        if failure is None:
            raise JobError("this page is no longer among the failures")
        return failure

    def _driver(self, store: Store, stack: ExitStack, given: Session | None) -> BlockingDriver:
        """What fetches the job's pages, in a session of its own that the stack closes."""
        given = given or Session()
        session = stack.enter_context(Session(auth=given.auth, proxy=given.proxy, secrets=given.secrets))
        driver = self._wrapper.driver(session)
        try:
            driver.fetcher.secrets.require_set()
        except RetrievalError as error:
            raise JobError(str(error)) from None
        for url in (*(address(each.partition(" ")[2]) for each in store.get("start")), *self._given):
            driver.fetcher.secrets.trust(url)
        return driver

    def _begin(self, stack: ExitStack, given: Session | None) -> tuple[Store, Scheduler]:
        from .scheduler import Scheduler

        store = stack.enter_context(open_store(self.path))
        stack.enter_context(locked(self.path))
        reader = stack.enter_context(open_store(self.path))
        driver = self._driver(store, stack, given)
        scheduler = Scheduler(store, reader, driver, _settings(store))
        scheduler.prepare()
        return store, scheduler

    def _status(self, store: Store, *, running: bool = False) -> Status:
        # The lock is looked at before and after the state, so a run that just begins or ends is not taken for dead.
        running = running or is_locked(self.path)
        state, reason, rate, waiting = (store.get(name) for name in ("state", "reason", "rate", "waiting"))
        if state == "running" and not (running or is_locked(self.path)):
            # A run that has ended well since the first look has written its state by now.
            state, reason, rate, waiting = store.get("state"), store.get("reason"), 0, []
            if state == "running":
                state, reason = "paused", "its process ended without a word"
        counts = store.counts()
        pages = Counter[PageState]()
        for _, page_state, number in counts:
            pages[page_state] += number
        return Status(
            state=state,
            done=pages["done"],
            queued=pages["queued"],
            failed=pages["failed"],
            skipped=pages["skipped"],
            rate=rate or 0,
            reason=reason or "",
            kinds={kind: number for kind, page_state, number in counts if page_state == "done"},
            notes=_notes(store, pages),
            start=store.get("title"),
            cut_short=pages["similar"],
            waiting=[(url, seconds) for url, seconds in waiting or ()],
        )


def _settings(store: Store) -> Settings:
    with damaged("its settings"):
        return Settings(**store.get("settings"))


def _may_let_in(store: Store, old: Settings, new: Settings) -> bool:
    """Whether a setting is wider than it was, and has kept pages out."""
    is_wider: dict[PageState, bool] = {
        "deep": old.depth is not None and (new.depth is None or new.depth > old.depth),
        "skipped": not set(new.allow_hosts) <= set(old.allow_hosts),
        "similar": new.max_similar > old.max_similar,
        "empty": new.max_empty > old.max_empty,
    }
    return any(is_wider.get(state) for _, state, _ in store.counts())


def _notes(store: Store, pages: Counter[PageState]) -> list[str]:
    notes, settings = store.notes(_NOTES + 1), _settings(store)
    if len(notes) > _NOTES:
        notes[_NOTES] = "pagination stops in more places than these"
    if pages["deep"] and settings.depth is not None and store.get("reason") != _WIDENED:
        notes.append(f"the depth of {settings.depth:,} leaves out {pages['deep']:,} of the links found")
    if pages["queued"] and settings.limit is not None and pages["done"] + pages["failed"] >= settings.limit:
        notes.append(f"the limit of {settings.limit:,} is reached; the rest stay queued for a run with a higher one")
    return notes


def _compiled(source: Source, engine: str) -> Wrapper:
    from ..compiler import check, load_module, wrapper_of

    return wrapper_of(load_module(check(source, engine)))


def _kind(wrapper: Wrapper, name: str | None) -> str:
    if name is not None and name not in wrapper.kinds:
        raise JobError(f"the spec has no page kind {name}; {suggest(name, wrapper.kinds)}")
    return wrapper.kind(name).schema.name


def _own_hosts(wrapper: Wrapper, starts: Sequence[Target]) -> list[str]:
    """The hosts of the start, and those that the spec names in the rules that its links call."""
    named = (host(rule.named_site) for rule in wrapper.rules.values() if rule.is_called and rule.named_site)
    return sorted({*(each.host for each in starts), *named})


def _starts(
    wrapper: Wrapper, rule: str | None, arguments: Mapping[str, object], urls: Sequence[str], kind: str | None
) -> tuple[str, list[Target], list[str]]:
    """What to call the start, its pages, and their addresses as they were given."""
    if urls and (rule or arguments):
        raise JobError("a crawl starts at a retrieval rule or at URLs, not at both")
    with Session() as session:
        fetcher = wrapper.fetcher(session)
        if urls:
            given = [url.strip() for url in urls]
            starts = [url_target(fetcher, _kind(wrapper, kind), url) for url in given]
            title = address(starts[0].request)
            if len(starts) > 1:
                title += f" and {len(starts) - 1:,} more"
        else:
            if (rule := rule or next(iter(wrapper.rules), None)) not in wrapper.rules or rule is None:
                hint = suggest(rule or "", wrapper.rules) or "give a URL to start at"
                raise JobError(f"the spec has no retrieval rule{f' {rule}' if rule else ''}; {hint}")
            if kind not in (None, wrapper.rules[rule].kind):
                raise JobError(f"the rule {rule} gives the kind {wrapper.rules[rule].kind}, not {kind}")
            try:
                texts = fetcher.accept(rule, arguments)
            except ValueError as error:
                raise JobError(str(error)) from None
            given = [wrapper.rules[rule].address(wrapper.rules[rule].texts(arguments))]
            starts = [call_target(fetcher, rule, texts)]
            title = " ".join([rule, *(f"{name}={text}" for name, text in texts.items())])
    if wrong := [url for url in given if not origin(url)]:
        raise JobError(f"a crawl starts at an http or https address, and {wrong[0]!r} is not one")
    return title, starts, given
