"""The values that pass between the crawler and a store."""

from __future__ import annotations

from enum import IntEnum
from typing import Literal, NamedTuple, TypeAlias

# A page is "deep" if it is beyond the depth, "moved" if it redirects to another, and a "repeat" of another of its
# series. It is "similar" or "empty" if the guard of that name has stopped its pagination there.
# A file is "unasked" while the job has no folder for files.
PageState: TypeAlias = Literal[
    "queued", "deep", "done", "failed", "skipped", "moved", "repeat", "similar", "empty", "unasked"
]
# Sitemaps and files are pages of these kinds, which no spec can have.
SITEMAP, FILE = "(sitemap)", "(file)"
BUILT_IN_KINDS = (SITEMAP, FILE)


class Role(IntEnum):
    """What a link is to its page."""

    DOWN = 0
    NEXT = 1  # Pagination: a link to the page's own kind that belongs to no record of a list.
    SAME = 2  # The page is the other, under a second address.


class Target(NamedTuple):
    """A page that a link leads to.

    `key` is the same for all spellings of its request. `place` is the keys and positions that lead to the link in its
    page's data, as JSON. `lastmod` is when a sitemap says that the page was last changed.
    """

    key: str
    kind: str
    request: str
    host: str
    role: Role = Role.DOWN
    place: str = "[]"
    lastmod: str | None = None


class Task(NamedTuple):
    """A page to fetch.

    A series is a page with all that its pagination leads to, and has that page's id. `via` is the place of the link by
    which this page joined its series. `referer` is the address of the page on which it was first found. It
    `is_retry` if an earlier run of this pass has fetched it.
    """

    id: int
    kind: str
    request: str
    host: str
    series: int
    via: str | None
    referer: str
    key: str = ""
    lastmod: str | None = None
    is_retry: bool = False


class StoredPage(NamedTuple):
    """A page of an old pass `is_unconfirmed` while failures have kept each later pass from telling if it is there."""

    id: int
    state: PageState
    depth: int
    series: int
    host: str
    key: str
    is_unconfirmed: bool


class StoredResult(NamedTuple):
    """`data` and `nsl` are JSON.

    The rest lets a later pass take the result over: the digest of the `body` that it was extracted from, the page's
    `fingerprints` as JSON, and its `note`.
    """

    kind: str
    url: str
    data: str
    nsl: str
    body: bytes | None = None
    fingerprints: str | None = None
    note: str | None = None


class StoredDocument(NamedTuple):
    """What a request gave in one pass. Its `key` does not hold the page's kind, so a changed spec finds it again.

    `body` is a digest, and is there even if the job keeps no bodies. `moved` is the stored request that it redirects
    to; if that page was known already, there is no `body`. `checked_at` is when the site last confirmed it, in seconds
    since 1970. A page from the browser `is_text`. `browser_steps` and `call` are JSON, and so is `secrets`, which tells
    where secrets were taken out of the body.
    """

    key: bytes
    url: str
    body: bytes | None
    moved: str | None
    fetched_at: float
    checked_at: float
    encoding: str | None = None
    media_type: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    lastmod: str | None = None
    is_text: bool = False
    browser_steps: str | None = None
    call: str | None = None
    secrets: str | None = None


class StoredBody(NamedTuple):
    """A page's bytes, packed with zstd. Its `dictionary` is another body, which has none."""

    digest: bytes
    packed: bytes
    dictionary: StoredBody | None = None


class StoredLink(NamedTuple):
    position: int
    target: int
    role: int


class StoredProblem(NamedTuple):
    request: str
    kind: str
    cause: str
    page: int


class LeafPage(NamedTuple):
    """All that is stored of a page that has no links."""

    page: int
    result: StoredResult
    document: StoredDocument
    body: StoredBody | None
