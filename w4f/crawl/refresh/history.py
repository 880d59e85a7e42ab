"""What a job knows of a page from before, which may save the request, the extraction or both."""

from __future__ import annotations

import json
import time
from typing import NamedTuple

from ...runtime.http.validators import Validators
from ..discovery.fingerprints import Fingerprint
from ..model import Settings, damaged
from ..spider import Fetched, Moved, PageResult
from ..store import Store
from ..store.records import Role, StoredDocument, StoredResult, Target, Task
from ..stored_pages.bodies import Unpacker
from ..stored_pages.documents import Copy, Documents
from .passes import read_passes, same_spec


class Revisit(NamedTuple):
    """A page that has been fetched before. If it `is_fresh`, the site need not be asked."""

    document: StoredDocument
    is_fresh: bool

    @property
    def validators(self) -> Validators:
        return Validators(self.document.url, self.document.etag, self.document.last_modified)


class History:
    """The stored pages, and the results of the pass before, as one run may use them."""

    def __init__(self, store: Store, documents: Documents, settings: Settings) -> None:
        *earlier, self._pass = read_passes(store)
        self._store = store
        self._documents = documents
        self._unpacker = Unpacker(store)
        self._before = store.in_pass(earlier[-1].number) if earlier else None
        self._takes_results = bool(
            earlier
            and same_spec(earlier[-1].spec, self._pass.spec)
            and (settings.errors == "skip" or not earlier[-1].skips_errors)
        )

    def recall(self, task: Task) -> Revisit | None:
        """`None` if the page must be fetched as if for the first time."""
        if task.is_retry or not (self._before or self._pass.is_redone):
            return None
        if (found := self._store.latest_document(self._documents.key(task))) is None:
            return None
        number, document = found
        is_fresh = number == self._pass.number or self._is_unchanged(task, document)
        if number != self._pass.number and self._before:
            page = self._before.find(task.key)
            if page and page.state == "failed":
                return None
        if document.body is None:
            is_usable = is_fresh
        else:
            is_usable = self._store.has_body(document.body) or self._earlier_result(task, document) is not None
        return Revisit(document, is_fresh) if is_usable else None

    def replay(self, task: Task, revisit: Revisit) -> PageResult | Fetched | Moved:
        """The outcome of a page that is fresh, or that the site has just confirmed."""
        document = revisit.document._replace(lastmod=task.lastmod)
        if not revisit.is_fresh:
            document = document._replace(checked_at=time.time())
        moved = self._documents.moved(task, document)
        if document.body is None:
            assert moved is not None
            return Moved(moved, Copy(document))
        copy = Copy(document, None, moved and self._documents.key(moved))
        if self._before and (earlier := self._earlier_result(task, document)):
            page, result = earlier
            return _taken_over(result, self._before.link_targets(page), moved, copy)
        return Fetched(self._documents.original(document, self._unpacker.unpack(document.body)), moved, copy=copy)

    def _is_unchanged(self, task: Task, document: StoredDocument) -> bool:
        since = self._pass.fresh_since
        is_young = since is not None and document.checked_at >= since
        return is_young or (task.lastmod is not None and task.lastmod == document.lastmod)

    def _earlier_result(self, task: Task, document: StoredDocument) -> tuple[int, StoredResult] | None:
        """The page and the result that the pass before made of this very document, if they still hold."""
        if not (self._before and self._takes_results):
            return None
        page = self._before.find((self._documents.moved(task, document) or task).key)
        result = page and self._before.result(page.id)
        if page and result and (result.body, result.url) == (document.body, document.url):
            return page.id, result
        return None


def _taken_over(result: StoredResult, links: list[Target], moved: Target | None, copy: Copy) -> PageResult:
    """Undoes `PageResult.stored`."""
    with damaged("a page's result"):
        digests, cursor, has_items = json.loads(result.fingerprints) if result.fingerprints else ([], None, False)
        found = [Fingerprint(bytes.fromhex(digest), state) for digest, state in digests]
        if cursor:
            cursor = Target(*cursor)._replace(role=Role.NEXT)
            links = [cursor if each.place == cursor.place else each for each in links]
    return PageResult(
        result.url, result.data, result.nsl, links, found, moved, result.note, cursor, has_items, copy=copy
    )
