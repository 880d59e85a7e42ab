"""How a job stands, as its store tells it."""

from __future__ import annotations

from collections import Counter

from .model import Alarm, Settings, Status, damaged
from .refresh.passes import read_passes
from .store import Store
from .store.records import BUILT_IN_KINDS, SITEMAP, PageState

# More notes than this would bury the counts.
_NOTES = 20
WIDENED = "the new settings may let in more pages"


def status_of(store: Store, *, running: bool = False) -> Status:
    # The lock is looked at before and after the state, so a run that just begins or ends is not taken for dead.
    running = running or store.is_in_use
    state, reason, rate, waiting = (store.get(name) for name in ("state", "reason", "rate", "waiting"))
    if state == "running" and not (running or store.is_in_use):
        # A run that has ended well since the first look has written its state by now.
        state, reason, rate, waiting = store.get("state"), store.get("reason"), 0, []
        if state == "running":
            state, reason = "paused", "its process ended without a word"
    last = read_passes(store)[-1]
    counts = store.in_pass(last.number).counts()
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
        pass_number=last.number,
        fetched_at=last.fetched_at,
        alarms=[Alarm(**each) for each in store.get("alarms") or ()],
    )


def settings_of(store: Store) -> Settings:
    with damaged("its settings"):
        return Settings(**store.get("settings"))


def spent(store: Store) -> int:
    """The number of pages that count for the limit."""
    counts = store.counts()
    return sum(pages for kind, state, pages in counts if state in ("done", "failed") and kind not in BUILT_IN_KINDS)


def may_let_in(store: Store, old: Settings, new: Settings) -> bool:
    """Whether a setting is wider than it was, and has kept pages out."""
    is_wider: dict[PageState, bool] = {
        "deep": old.depth is not None and (new.depth is None or new.depth > old.depth),
        "skipped": not set(new.allow_hosts) <= set(old.allow_hosts),
        "similar": new.max_similar > old.max_similar,
        "empty": new.max_empty > old.max_empty,
    }
    if new.files not in (None, old.files):
        return True
    return any(is_wider.get(state) for _, state, _ in store.counts())


def _notes(store: Store, pages: Counter[PageState]) -> list[str]:
    notes, settings = store.notes(_NOTES + 1), settings_of(store)
    if len(notes) > _NOTES:
        notes[_NOTES] = "pagination stops in more places than these"
    if pages["deep"] and settings.depth is not None and store.get("reason") != WIDENED:
        notes.append(f"the depth of {settings.depth:,} leaves out {pages['deep']:,} of the links found")
    if pages["queued"] and settings.limit is not None and spent(store) >= settings.limit:
        notes.append(f"the limit of {settings.limit:,} is reached; the rest stay queued for a run with a higher one")
    if store.get("state") == "done" and {kind for kind, _, _ in store.counts()} == {SITEMAP}:
        notes.append("none of the sitemaps' addresses was picked, so the job has no pages")
    return notes
