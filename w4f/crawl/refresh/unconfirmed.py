"""The pages of an earlier pass about which a later one can say nothing, because of what it failed to fetch."""

from __future__ import annotations

from collections.abc import Iterator

from ..store import Store
from ..store.records import PageState, Role, StoredPage

_UNREAD: tuple[PageState, ...] = ("failed", "queued", "deep", "skipped", "similar")


def unconfirmed_pages(earlier: Store, later: Store) -> set[int]:
    """The pages that the later pass has not read, and those that it has not found and that lay behind them.

    Items move from page to page of a list. So where one page of a series is unread, all of the series counts, and
    with it whatever the series led to and no longer does.
    """
    waiting: list[int] = []
    for page in _unread(later):
        for key in {page.key, later.page(page.series).key}:
            if old := earlier.find(key):
                waiting.append(old.id)
    found = set(waiting)
    while waiting:
        for _, target, role in earlier.links(waiting.pop()):
            if target not in found and (role != Role.DOWN or later.find(earlier.page(target).key) is None):
                found.add(target)
                waiting.append(target)
    return found


def _unread(view: Store) -> Iterator[StoredPage]:
    yield from view.pages(_UNREAD)
    for page in view.pages(["moved"]):
        last = page
        while last.state == "moved":
            last = view.page(view.links(last.id)[0].target)
        if last.state in _UNREAD:
            yield page
