"""What the crawler asks of the place where a job is kept."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from .records import (
    LeafPage,
    PageState,
    StoredBody,
    StoredDocument,
    StoredLink,
    StoredPage,
    StoredProblem,
    StoredResult,
    Target,
    Task,
)


class Store(Protocol):
    """One connection to a job, and a view of one of its passes: at first, of the one that the fact `pass` names.

    It holds no rules of crawling: those are the frontier's. A page's id is unique across the passes.
    """

    # Whether it is on a server. Several workers may then share it, and its calls must stay off an event loop.
    is_remote: bool

    def transaction(self, *, writes: bool = True) -> AbstractContextManager[object]: ...

    # The job as a whole

    @property
    def is_blank(self) -> bool:
        """Whether no job has been made here yet."""

    @property
    def is_in_use(self) -> bool:
        """Whether a process is at work on the job."""

    def migrate(self) -> None:
        """Brings a blank or older job to the present format, in the caller's transaction. Reading needs none."""

    def get(self, name: str) -> Any:
        """A fact about the job, such as its spec; `None` if it was never set."""

    def set(self, **facts: object) -> None: ...

    # Passes

    def in_pass(self, number: int) -> Store:
        """The same connection, as a view of another pass."""

    def set_unconfirmed(self, pages: Collection[int]) -> None:
        """Makes just these the unconfirmed pages of the pass."""

    def drop_pages(self) -> None:
        """Deletes the pages of the pass with all that belongs to them, but not its documents.

        Unconfirmed pages stay, and become its starts.
        """

    def drop_documents(self) -> None:
        """Deletes the documents that no page of the pass has, and the bodies that no pass needs any more."""

    def counts(self) -> list[tuple[str, PageState, int]]:
        """The number of pages of each kind in each state."""

    def add_note(self, page: int, text: str) -> None:
        """A page has at most one note, and keeps its first."""

    def notes(self, limit: int) -> list[str]: ...

    def problems(self, state: PageState) -> Iterator[StoredProblem]: ...

    # Pages

    def add_pages(
        self, targets: Sequence[Target], state: PageState, depth: int, series: int | None, source: int | None
    ) -> int:
        """Adds those whose keys are new, and gives their number. `source` is the page that links to them."""

    def mark_starts(self, keys: Collection[str]) -> None: ...

    def starts(self) -> list[tuple[int, Target]]:
        """The pages that the pass begins with, in the order of their ids."""

    def find(self, key: str) -> StoredPage | None: ...

    def page(self, page: int) -> StoredPage: ...

    def pages(self, states: Collection[PageState]) -> Iterator[StoredPage]: ...

    def page_ids(self) -> range:
        """From the lowest id of the pass to its highest."""

    def has_other(self, key: str, page: int, *, linked: bool) -> bool:
        """Whether another page than this has the key, and is queued or fetched. If `linked`, a link must lead to it."""

    def queued(self, host: str, count: int, taken: Collection[int], kind: str | None = None) -> list[Task]:
        """The host's next pages, but for those that are taken; with a `kind`, only of that."""

    def queued_hosts(self) -> list[str]: ...

    def change_state(
        self,
        page: int,
        before: Collection[PageState],
        after: PageState,
        cause: str | None = None,
        document: bytes | None = None,
    ) -> bool:
        """Whether the page was in one of the states `before`, and so has changed. `document` is a document's key."""

    def set_depth(self, page: int, depth: int, state: PageState) -> None: ...

    def requeue(self, states: Collection[PageState]) -> None:
        """Queues the pages in these states, and drops their causes and notes."""

    def limit_depth(self, depth: int) -> None:
        """Makes the pages to do "queued" within this depth, and "deep" beyond it."""

    def set_aside_files(self) -> None:
        """Makes the queued files "unasked"."""

    def skip_host(self, host: str, cause: str) -> None: ...

    # Results and links

    def add_result(self, page: int, result: StoredResult) -> None:
        """Replaces the result of a file that is downloaded again, as `add_leaves` does."""

    def add_leaves(self, leaves: Sequence[LeafPage]) -> None:
        """Stores their documents. Each page that is still queued gets its result, and is done."""

    def result(self, page: int) -> StoredResult | None: ...

    def saved_files(self) -> Iterator[tuple[int, str]]:
        """The id and the `data` of each file that is done."""

    def all_data(self, kind: str) -> Iterator[str]:
        """The `data` of each result of a kind, in any order."""

    def has_other_result(self, key: str, data: str) -> bool:
        """Whether only redirects have led to this key, and it gave other data then."""

    def add_links(self, page: int, targets: Sequence[Target]) -> None:
        """The targets' pages have been added."""

    def add_alias(self, page: int, other: int) -> None:
        """Makes a link of the role SAME the page's only one."""

    def links(self, page: int) -> list[StoredLink]: ...

    def link_targets(self, page: int) -> list[Target]:
        """What `add_links` was given."""

    def link_place(self, page: int, position: int) -> str: ...

    def nearer_targets(self, page: int, depth: int) -> list[StoredPage]:
        """The pages that are nearer the start by way of this one at `depth`, each with its new depth."""

    # Stored pages

    def put_document(self, document: StoredDocument, body: StoredBody | None) -> None:
        """Replaces the pass's document of this key. A body that the job has already is not added again."""

    def latest_document(self, key: bytes) -> tuple[int, StoredDocument] | None:
        """The document of this key in the latest pass that has one, with the number of that pass."""

    def document(self, page: int) -> StoredDocument | None: ...

    def documents(self, kind: str | None) -> Iterator[tuple[PageState, str, StoredDocument]]:
        """Those of the pages that are done or failed and whose bodies are kept, each with its page's state and kind."""

    def oldest_check(self) -> float | None:
        """The lowest `checked_at` of the pages that are done."""

    def has_body(self, digest: bytes) -> bool: ...

    def body(self, digest: bytes) -> tuple[bytes, bytes | None] | None:
        """A packed body, and the digest of its dictionary."""

    # Fingerprints of the pages of a series

    def fingerprint(self, series: int, digest: bytes) -> tuple[int, int] | None:
        """The first page that had it, and the number of pages that have had it."""

    def add_fingerprints(self, series: int, page: int, digests: Sequence[bytes]) -> None: ...

    def forget_fingerprints(self, series: int, prefix: bytes) -> None: ...
