"""The values that pass between the crawler and a store."""

from __future__ import annotations

from enum import IntEnum
from typing import Literal, NamedTuple, TypeAlias

# A page is "deep" if it is beyond the depth, "moved" if it redirects to another, and a "repeat" of another of its
# series. It is "similar" or "empty" if the guard of that name has stopped its pagination there.
PageState: TypeAlias = Literal["queued", "deep", "done", "failed", "skipped", "moved", "repeat", "similar", "empty"]


class Role(IntEnum):
    """What a link is to its page."""

    DOWN = 0
    NEXT = 1  # Pagination: a link to the page's own kind that belongs to no record of a list.
    SAME = 2  # The page is the other, under a second address.


class Target(NamedTuple):
    """A page that a link leads to.

    `key` is the same for all spellings of its request. `place` is the keys and positions that lead to the link in its
    page's data, as JSON.
    """

    key: str
    kind: str
    request: str
    host: str
    role: Role = Role.DOWN
    place: str = "[]"


class Task(NamedTuple):
    """A page to fetch.

    A series is a page with all that its pagination leads to, and has that page's id. `via` is the place of the link by
    which this page joined its series. `referer` is the address of the page on which it was first found.
    """

    id: int
    kind: str
    request: str
    host: str
    series: int
    via: str | None
    referer: str


class StoredPage(NamedTuple):
    id: int
    state: PageState
    depth: int
    series: int
    host: str


class StoredResult(NamedTuple):
    """`data` and `nsl` are JSON."""

    kind: str
    url: str
    data: str
    nsl: str


class StoredLink(NamedTuple):
    position: int
    target: int
    role: int


class StoredProblem(NamedTuple):
    request: str
    kind: str
    cause: str
