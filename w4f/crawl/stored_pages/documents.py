"""Fetched pages as a job stores them, and back."""

from __future__ import annotations

import json
import time
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from ...nsl import urls
from ...nsl.links import Request, RuleCall
from ...runtime.document import BrowserSteps, Document
from ...runtime.http.fetcher import Fetcher
from ...runtime.http.validators import Validators
from ...runtime.retrieval import Rule
from ..discovery.targets import RULE, address, digest, link_target, storable, stored_call
from ..model import damaged
from ..store.records import Role, StoredBody, StoredDocument, Target, Task
from .bodies import Packer, body_digest
from .redaction import Redactor

# A spec has few manners of fetching, so these tell them apart.
_MANNER_BYTES = 8


class Copy(NamedTuple):
    """What a request gave, ready to be stored. `moved_key` is the key of the document at the end of its redirects.

    There is no `body` if the job has it already, or keeps none.
    """

    document: StoredDocument
    body: StoredBody | None = None
    moved_key: bytes | None = None


class KeptPage(NamedTuple):
    """A stored page, with placeholders for its secrets. It `has_failed` if it gave no result."""

    kind: str
    has_failed: bool
    document: Document


class Documents:
    """Makes the stored form of a session's documents, and documents of that form."""

    def __init__(self, fetcher: Fetcher, *, keep_pages: bool) -> None:
        self._fetcher = fetcher
        self._redactor = Redactor(fetcher)
        self._packer = Packer() if keep_pages else None
        self._manner = cache(self._manner_of)

    def key(self, page: Task | Target) -> bytes:
        """The key of a page's document: what is asked for and how, whichever kind it is read as.

        Like the page's own key, it is left as text. So a batch's keys lie together, and change little of the index.
        """
        rule = stored_call(page.request)[0] if page.request.startswith(RULE) else None
        return self._manner(page.kind, rule) + page.key.removeprefix(f"{page.kind} ").encode()

    def copy(self, task: Task, document: Document, moved: Target | None, validators: Validators | None) -> Copy:
        data, url, hide = document.data, storable(document.url or ""), self._fetcher.secrets.to_stored
        encoded = data.encode(errors="surrogatepass") if isinstance(data, str) else data
        body, secrets = self._redactor.redact(encoded, url)
        host = task.host if url == task.request else urls.host(url)
        body_key, now = body_digest(body, host), time.time()
        stored = StoredDocument(
            key=self.key(task),
            url=url,
            body=body_key,
            moved=moved and moved.request,
            fetched_at=document.fetched_at.timestamp() if document.fetched_at else now,
            checked_at=now,
            encoding=document.encoding,
            media_type=document.media_type,
            etag=validators and validators.etag,
            last_modified=validators and validators.last_modified,
            lastmod=task.lastmod,
            is_text=isinstance(data, str),
            browser_steps=document.browser_steps and hide(json.dumps(document.browser_steps)),
            call=document.call and hide(json.dumps(document.call)),
            secrets=secrets,
        )
        packed = self._packer.pack(body, body_key, task.host, task.kind) if self._packer else None
        return Copy(stored, packed, moved and self.key(moved))

    def rejected(self, task: Task, document: Document) -> Copy:
        """A page in which a rule's step found nothing. It can be looked at, but no pass takes it for the page."""
        stored, body, _ = self.copy(task, document, None, None)
        return Copy(stored._replace(key=b"rejected" + stored.key), body)

    def redirect(self, task: Task, moved: Target) -> Copy:
        """A redirect to a page that the job has under that address."""
        now = time.time()
        url = address(moved.request)
        return Copy(StoredDocument(self.key(task), url, None, moved.request, now, now, lastmod=task.lastmod))

    def moved(self, task: Task, stored: StoredDocument) -> Target | None:
        if stored.moved is None:
            return None
        url = self._fetcher.secrets.from_stored(stored.moved, stored.moved)
        return link_target(self._fetcher, task.kind, Request(url), Role.SAME)

    def original(self, stored: StoredDocument, body: bytes) -> Document:
        """The page as it was fetched, with its secrets."""
        secrets, url = self._fetcher.secrets, stored.url
        with damaged("a stored page"):
            body = self._redactor.restore(body, url, stored.secrets)
        steps, call = (each and secrets.from_stored(each, url) for each in (stored.browser_steps, stored.call))
        return document_of(stored._replace(browser_steps=steps, call=call), body)

    def _manner_of(self, kind: str, rule_name: str | None) -> bytes:
        """A digest of all that a spec says about fetching a page, and that could make it another."""
        retrieval = self._fetcher.retrieval
        rule = (retrieval.rules[rule_name] if rule_name else retrieval.follows.get(kind)) or Rule("")
        steps = [(each.action, each.written, each.values, each.times, each.limit) for each in rule.steps]
        uses_browser, logs_in = self._fetcher.uses_browser(rule), retrieval.login is not None
        # A part of a template that is no text is an argument or a secret, which has a name.
        parts = [rule.method, rule.params, rule.headers, steps, uses_browser, logs_in]
        return digest(json.dumps(parts, default=lambda part: [part.name]))[:_MANNER_BYTES]


def document_of(stored: StoredDocument, body: bytes) -> Document:
    """A stored page, with placeholders for its secrets."""
    with damaged("a stored page"):
        call = None
        if stored.call:
            rule, arguments = json.loads(stored.call)
            call = RuleCall(rule, tuple((name, text) for name, text in arguments))
        return Document(
            body.decode(errors="surrogatepass") if stored.is_text else body,
            stored.url,
            stored.encoding,
            media_type=stored.media_type,
            fetched_at=datetime.fromtimestamp(stored.fetched_at, UTC),
            browser_steps=BrowserSteps(*json.loads(stored.browser_steps)) if stored.browser_steps else None,
            call=call,
        )
