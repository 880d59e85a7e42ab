"""A job's passes. Each is a whole crawl from the start, with pages, results and links of its own.

A refresh adds a pass. A changed spec redoes the last one: its results go, and its documents stay to be extracted anew.
Every function here works in the caller's transaction.
"""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import lru_cache

from ...hel.diagnostics import SpecError
from ...nsl.mapping import warn
from ...runtime.extractor import Kind
from ..model import JobError, Settings, damaged
from ..store import Store
from ..store.records import Target
from .fills import alarms
from .unconfirmed import unconfirmed_pages


@dataclass(frozen=True)
class Pass:
    """The facts of one pass. Times are in seconds since 1970.

    Pages that were checked after `fresh_since` need no request. A pass `has_ended` once a run has found no more to do
    in it. It `is_redone` if its spec has changed, and it `is_trimmed` if only its unconfirmed pages are left.
    `fetched_at` is when its oldest page was last checked.
    """

    number: int
    spec: str
    fresh_since: float | None = None
    fetched_at: float | None = None
    has_ended: bool = False
    is_redone: bool = False
    is_trimmed: bool = False
    skips_errors: bool = False


def read_passes(store: Store) -> list[Pass]:
    """The oldest first. A job that has never been run in this format has one, with no facts of its own."""
    if (passes := store.get("passes")) is None:
        return [Pass(1, store.get("spec"), has_ended=store.get("state") in ("done", "failed"))]
    with damaged("its list of passes"):
        return [Pass(**each) for each in passes]


def write_passes(store: Store, passes: list[Pass]) -> None:
    store.set(**{"passes": [asdict(each) for each in passes], "pass": passes[-1].number})


@lru_cache(maxsize=16)
def same_spec(one: str, other: str) -> bool:
    """Whether two specs differ in no more than comments and layout."""
    if one == other:
        return True
    from ...hel.parser import parse

    try:
        return parse(one) == parse(other)
    except SpecError:
        return False


def prepare_pass(store: Store, settings: Settings, *, refresh: bool, older_than: float | None) -> list[Target]:
    """Makes the last pass the one that a run should work on. Gives its starts, if it begins with no pages."""
    passes, spec = read_passes(store), store.get("spec")
    last = passes[-1]
    view, is_changed = store.in_pass(last.number), not same_spec(last.spec, spec)
    starts: list[Target] = []
    if is_changed:
        starts = [Target(*each) for each in store.get("new_starts")]
    if refresh and last.has_ended:
        if store.get("is_updating"):
            raise JobError("the update of the spec is not finished; resume it first, without --refresh")
        starts = starts or [target for _, target in view.starts()]
        passes = _with_new_pass(store, passes, settings, None if older_than is None else time.time() - older_than)
    elif is_changed:
        store.set(is_updating=last.has_ended)
        if missing := _unstored(view):
            warn(f"the job has no stored copy of {missing:,} of its pages, so they are fetched again")
            # The rows that it has are kept as a pass of their own, in case the site no longer gives them.
            passes = _with_new_pass(store, passes, settings, fresh_since=0)
        else:
            view.drop_pages()
            passes[-1] = replace(last, is_redone=True, skips_errors=False)
    if starts:
        store.set(new_starts=None, alarms=[])
    passes[-1] = replace(passes[-1], spec=spec, skips_errors=passes[-1].skips_errors or settings.errors == "skip")
    write_passes(store, passes)
    return starts


def end_pass(store: Store, kinds: Mapping[str, Kind]) -> None:
    """Notes that the last pass, of which `store` is the view, has no more to do, and sounds its alarms."""
    *earlier, last = read_passes(store)
    oldest = min(filter(None, [last.fetched_at, store.oldest_check()]), default=None)
    write_passes(store, [*earlier, replace(last, has_ended=True, fetched_at=oldest)])
    schemas = {name: kind.schema for name, kind in kinds.items()}
    found = alarms(store.in_pass(earlier[-1].number), store, schemas) if earlier else []
    store.set(is_updating=False, alarms=[asdict(each) for each in found])


def _unstored(view: Store) -> int:
    """The number of pages that are done, and that the job does not have as they were fetched."""
    documents = (view.document(page.id) for page in view.pages(["done"]))
    return sum(each is None or (each.body is not None and not view.has_body(each.body)) for each in documents)


def _with_new_pass(store: Store, passes: list[Pass], settings: Settings, fresh_since: float | None) -> list[Pass]:
    """Adds a pass, and drops the old ones but for the pages that failures have kept unconfirmed."""
    *older, last = passes
    kept = []
    for each in older:
        view = store.in_pass(each.number)
        pages = unconfirmed_pages(view, store.in_pass(last.number))
        if each.number != last.number - 1:
            before = store.in_pass(last.number - 1)
            pages = {page for page in pages if _stays_unconfirmed(view, page, before)}
        if not any(view.page(page).state == "done" for page in pages):
            pages = set()
        view.set_unconfirmed(pages)
        is_trimmed = each.is_trimmed or each.number <= last.number + 1 - settings.keep_passes
        if is_trimmed:
            view.drop_pages()
            view.drop_documents()
        if pages or not is_trimmed:
            kept.append(replace(each, is_trimmed=is_trimmed))
    return [*kept, last, Pass(last.number + 1, last.spec, fresh_since)]


def _stays_unconfirmed(view: Store, page: int, later: Store) -> bool:
    """Whether the page has been unconfirmed so far, and the later pass has no newer result for it."""
    own = view.page(page)
    newer = later.find(own.key)
    return own.is_unconfirmed and not (newer and newer.state == "done")
