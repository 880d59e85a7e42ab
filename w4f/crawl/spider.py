"""Fetches one page of a crawl, and makes of it all that the job keeps."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from ..nsl import urls
from ..nsl.errors import BadValue, ExtractionError, glimpse
from ..nsl.links import BadArgument, Request
from ..nsl.pagination import holds_records, pagination_links
from ..nsl.plain import to_json, to_plain
from ..nsl.schema import ListOf, Record, Scalar, TupleOf, Type, items_of, walk
from ..runtime.document import Document
from ..runtime.forms.anchors import SCRIPTED
from ..runtime.http.actions import Steps, Try
from ..runtime.http.errors import NodeNotFound
from ..runtime.http.fetcher import Fetcher
from ..runtime.http.validators import Revalidation, Validators
from ..runtime.page import Page
from .discovery.fingerprints import Fingerprint, cursor_fingerprints, fingerprints, has_links
from .discovery.sitemaps import fetch_sitemap, sitemap_links
from .discovery.targets import RULE, file_target, link_target, storable
from .files.downloads import fetch_file, file_data, has_files
from .model import Settings
from .store.records import BUILT_IN_KINDS, FILE, SITEMAP, Role, StoredResult, Target, Task
from .stored_pages.documents import Copy, Documents

_PERMANENT_REDIRECTS = (301, 308)
_compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
# Page after page has its links in the same places.
_place_text = lru_cache(maxsize=1024)(json.dumps)


class Fetched(NamedTuple):
    """A page as it came. `moved` is where its redirects ended, if that is another address for the same page.

    One that comes from the job has its `copy` already. `rejection` tells that a step of its rule found nothing in it.
    """

    document: Document
    moved: Target | None
    validators: Validators | None = None
    copy: Copy | None = None
    rejection: NodeNotFound | None = None


class PageResult(NamedTuple):
    """What the job keeps of a page. `data` and `nsl` are JSON.

    If its kind pages by a cursor, `cursor` is that one of its `links`, and `has_items` tells that it is not empty.
    """

    url: str
    data: str
    nsl: str
    links: list[Target]
    fingerprints: list[Fingerprint]
    moved: Target | None
    note: str | None = None
    cursor: Target | None = None
    has_items: bool = False
    copy: Copy | None = None

    def stored(self, kind: str) -> StoredResult:
        paging = None
        if self.fingerprints:
            found = [(each.digest.hex(), each.state) for each in self.fingerprints]
            paging = json.dumps([found, self.cursor, self.has_items])
        return StoredResult(
            kind, self.url, self.data, self.nsl, self.copy and self.copy.document.body, paging, self.note
        )


class PageFailure(NamedTuple):
    """A page that came, and gave no result."""

    error: Exception
    copy: Copy


class _Extracted(NamedTuple):
    """A page's strings and the dataclass made of them. Its tree is kept only if its pagination may need it."""

    url: str
    strings: Any
    record: Any
    page: Page | None


class Moved(Exception):
    """The page redirects to one that the job has already."""

    def __init__(self, target: Target, copy: Copy) -> None:
        self.target = target
        self.copy = copy


class Spider:
    """What a crawl does with each page.

    `is_known` tells whether another page than the one given has a key, and if asked so, one that a link led to.
    """

    def __init__(self, fetcher: Fetcher, settings: Settings, is_known: Callable[[str, int, bool], bool]) -> None:
        self._fetcher = fetcher
        self._extractor = fetcher.extractor
        self._errors = settings.errors
        self.documents = Documents(fetcher, keep_pages=settings.keep_pages)
        self._is_known = is_known
        self._files = settings.files
        kinds = fetcher.extractor.kinds
        self._linking = {
            id(each) for kind in kinds.values() for each in walk(kind.schema) if has_links(each) or has_files(each)
        }
        self._paginated = {name for name, kind in kinds.items() if pagination_links(kind.schema, name)}

    def fetch(self, task: Task, known: Validators | None = None, first_try: Try | None = None) -> Steps[Fetched]:
        """Raises `NotModified` if the page is still the one that came with the `known` validators."""
        fetcher, revalidation = self._fetcher, Revalidation(known)
        try:
            if task.kind == SITEMAP:
                steps, url = fetch_sitemap(fetcher, task.request, revalidation), None
            elif task.kind == FILE:
                steps, url = fetch_file(fetcher, task, self._files, revalidation), None
            elif task.request.startswith(RULE):
                steps, url = self._call(task, revalidation)
            else:
                steps, url = self._follow(task, revalidation, first_try)
            document = yield from steps
        except NodeNotFound as error:
            if error.document is None:
                raise
            return Fetched(error.document, None, rejection=error)
        final, moved = document.url or "", None
        if url is not None and final != url and final != fetcher.secrets.page_address(urls.normalize(url)):
            moved = link_target(fetcher, task.kind, Request(fetcher.secrets.restore_own(final, final)), Role.SAME)
        return Fetched(document, moved, revalidation.received)

    def _call(self, task: Task, revalidation: Revalidation) -> tuple[Steps[Document], str | None]:
        """The steps to the page of a retrieval rule, and its address if they do no more than get that."""
        fetcher = self._fetcher
        url, name, texts, *is_linked = json.loads(task.request.removeprefix(RULE))
        rule = fetcher.retrieval.rules[name]
        sends_more = rule.steps or rule.params or rule.has_header_arguments
        is_plain = rule.method == "GET" and not (sends_more or is_linked)
        if is_linked:
            texts = {parameter: fetcher.secrets.from_stored(text, url) for parameter, text in texts.items()}
        return fetcher.call(name, texts, revalidation), url if is_plain else None

    def _follow(
        self, task: Task, revalidation: Revalidation, first_try: Try | None
    ) -> tuple[Steps[Document], str | None]:
        """As `_call`, for the page of a link."""
        fetcher = self._fetcher
        request = Request.decode(task.request, task.referer)
        if (text := fetcher.secrets.from_stored(task.request, request.url)) != task.request:
            request = Request.decode(text, task.referer)
        follow = fetcher.retrieval.follows.get(task.kind)
        if request.method != "GET" or (follow and follow.steps):
            return fetcher.follow(request, task.kind, None, revalidation), None
        on_redirect = partial(self._stop_at_known, task)
        return fetcher.follow(request, task.kind, on_redirect, revalidation, first_try), request.url

    def _stop_at_known(self, task: Task, url: str, status: int) -> None:
        """Hears of a redirect. An address that only passing redirects lead to may show something else each time."""
        target = link_target(self._fetcher, task.kind, Request(url), Role.SAME)
        if self._is_known(target.key, task.id, status not in _PERMANENT_REDIRECTS):
            raise Moved(target, self.documents.redirect(task, target))

    def parse_all(self, pages: Sequence[tuple[Task, Fetched]]) -> list[PageResult | PageFailure]:
        """Takes all the pages through one stage before the next.

        A stage's code then stays in the processor's caches, which saves about a quarter of the time for small pages.
        """
        copies = [self._copy(task, fetched) for task, fetched in pages]
        extracted = [self._extract(task, fetched) for task, fetched in pages]
        return [self._outcome(*page, each, copy) for page, each, copy in zip(pages, extracted, copies, strict=True)]

    def _copy(self, task: Task, fetched: Fetched) -> Copy:
        if fetched.rejection:
            return self.documents.rejected(task, fetched.document)
        return fetched.copy or self.documents.copy(task, fetched.document, fetched.moved, fetched.validators)

    def _extract(self, task: Task, fetched: Fetched) -> _Extracted | Exception | None:
        """`None` for a sitemap or a file, which have no rules."""
        if fetched.rejection or task.kind in BUILT_IN_KINDS:
            return fetched.rejection
        extractor = self._extractor
        try:
            kind = extractor.kinds[task.kind]
            page = extractor.open(fetched.document, kind=kind)
            strings = extractor.strings(page, kind)
            record = extractor.build(page, kind, strings, self._errors)
        except Exception as error:  # noqa: BLE001 - it is one page's failure
            return error
        return _Extracted(storable(page.url or ""), strings, record, page if task.kind in self._paginated else None)

    def _outcome(
        self, task: Task, fetched: Fetched, extracted: _Extracted | Exception | None, copy: Copy
    ) -> PageResult | PageFailure:
        if isinstance(extracted, Exception):
            return PageFailure(extracted, copy)
        try:
            if extracted is None:
                return self._built_in_result(task, fetched.document, copy)
            return self._page_result(task, extracted, fetched.moved, copy)
        except Exception as error:  # noqa: BLE001 - it is one page's failure
            return PageFailure(error, copy)

    def _built_in_result(self, task: Task, document: Document, copy: Copy) -> PageResult:
        url = storable(document.url or "")
        if task.kind == FILE:
            return PageResult(url, file_data(document), "[]", [], [], None, copy=copy)
        links, note = sitemap_links(self._fetcher, task.request, document)
        return PageResult(url, "{}", "[]", links, [], None, note, copy=copy)

    def _page_result(self, task: Task, extracted: _Extracted, moved: Target | None, copy: Copy) -> PageResult:
        url, strings, record, page = extracted
        kind, hide = self._extractor.kinds[task.kind], self._fetcher.secrets.hide
        data = to_plain(kind.schema, record)
        links: list[Target] = []
        self._add_links(links, task.kind, kind.schema, record, (), Role.NEXT)
        note, cursor, has_items = None, None, False
        found: list[Fingerprint] = []
        if kind.paging:
            _require_pagination(kind.schema, strings)
        if kind.paging and kind.paging.by_cursor:
            cursor = next((each for each in links if each.role is Role.NEXT), None)
            found, has_items = cursor_fingerprints(kind.schema, data, cursor)
        elif page is not None:
            found = fingerprints(page, kind.schema, data, task, links)
            if SCRIPTED in page.memo and all(each.role is Role.DOWN for each in links):
                note = hide(f"pagination may stop early at {url}: {glimpse(page.memo[SCRIPTED])} needs a browser")
        nsl = _compact_json(strings)
        return PageResult(url, hide(to_json(data)), hide(nsl), links, found, moved, note, cursor, has_items, copy)

    def _add_links(
        self, links: list[Target], own: str, type_: Type, value: Any, place: tuple[str | int, ...], role: Role
    ) -> None:
        if value is None or id(type_) not in self._linking:
            return
        match type_:
            case Scalar() if type_.name == "File":
                links.append(file_target(self._fetcher, value.request, _place_text(place)))
            case Scalar():
                role = role if type_.kind == own else Role.DOWN
                request = value.request
                if "{env:" in request.url and not request.call:
                    request = request._replace(url=self._fetcher.secrets.restore_own(request.url, request.referer))
                links.append(link_target(self._fetcher, type_.kind or "", request, role, _place_text(place)))
            case Record(_, fields):
                for field in fields:
                    self._add_links(links, own, field.type, getattr(value, field.attribute), (*place, field.name), role)
            case TupleOf(items):
                for at, item in enumerate(items):
                    self._add_links(links, own, item, value[at], (*place, at), role)
            case ListOf(item):
                role = Role.DOWN if holds_records(type_) else role
                for at, each in enumerate(items_of(value)):
                    self._add_links(links, own, item, each, (*place, at), role)


def _require_pagination(schema: Record, strings: Any) -> None:
    """A bad value may be skipped, but not if the rest of the list would go with it."""
    for field, text in zip(schema.fields, strings, strict=True):
        if type(text) is BadArgument and pagination_links(field.type, schema.name):
            raise ExtractionError(f"{field.name} leads nowhere: {BadValue(text, text.reason)}")
