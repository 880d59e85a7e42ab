"""Turns what a user hands over into a parsed page."""

from __future__ import annotations

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from datetime import datetime

from ..nsl.errors import ExtractionError
from .document import BrowserSteps, Document, Html, read, refuse_unfit
from .engines import Engine
from .formats import PageFormat, unzipped
from .options import Options
from .page import SPARE_NODES, LazyPage, Page

# Under this key in `Page.memo`, a page that is one text and no markup has its media type.
TEXT_TYPE = "text type"
_TEXT_TYPES = re.compile(r"text/(?!html$|xml$).*|application/(?:.*[+-])?(?:json|ndjson|jsonl|csv|javascript|yaml)")
NOT_A_PAGE = re.compile(r"(?:image|audio|video|font)/.*")
_TYPES_OF_FILES = {
    "json": "application/json",
    "har": "application/json",
    "jsonl": "application/jsonl",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "txt": "text/plain",
    "svg": "image/svg+xml",
}
_BEGINS_WITH_TAG = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<")
# On a shorter page, the search for a place to stop costs what the parser saves.
SHORTEST_LAZY_PAGE = 16_384
_LARGE = 2**21


class Opener:
    """Parses the pages of one spec.

    `reads_texts` tells that a rule could see a comment in a text, so that the tree must be tidied. `needs_markup`
    tells that some rule reads elements. `gather_comments` keeps a page's comments for the rules that ask for them.
    """

    def __init__(
        self,
        dom: Engine,
        options: Options,
        *,
        reads_texts: bool = False,
        needs_markup: bool = True,
        gather_comments: Callable[[Page, str | None], None] | None = None,
    ) -> None:
        self._needs_markup = needs_markup
        # Only with: gather_comments format lazy
        self._gather_comments = gather_comments
        self._dom = dom
        self._options = options
        self._limit = options.max_page_bytes
        # Only with: reads_texts drop ignore lazy wrapper.Wrapper
        self._tidies = reads_texts or bool(options.drop or options.ignore)

    def open(
        self,
        html: Html,
        url: str | None = None,
        *,
        tidy: bool = False,
        fetched: datetime | None = None,
        lazy: bool = False,
    ) -> Page:
        """Parses an HTML page, or lets a `lazy` one wait. Tools that look at its texts ask for it to be `tidy`."""
        document = Document(html) if type(html) is bytes else read(html, self._limit)
        data, own_url, encoding, name, media_type, fetched_at = document[:6]
        is_file = bool(name and not media_type)
        if name and is_file:
            media_type = _TYPES_OF_FILES.get(name.lower().removesuffix(".gz").rpartition(".")[2])
        options = self._options
        # Only with: wrapper.Wrapper
        tidy = tidy or document.browser_steps is not None
        url = str(url) if url else own_url
        if is_file and (not data or data.isspace() or data == BOM_UTF8):
            raise ExtractionError(f"{name}: it is empty, not an HTML page")
        name = name or url or "the page"
        encoding = options.encoding or encoding
        try:
            refuse_unfit(data, self._limit, encoding)
            text_type = self._text_type(data, media_type) if media_type and media_type != "text/html" else None
            if text_type:
                data, encoding = _as_one_text(data, encoding or ("utf-8" if "json" in text_type else None))
            # Only with: lazy
            elif lazy and len(data) >= SHORTEST_LAZY_PAGE and not (tidy or self._tidies or self._gather_comments):
                page: Page = LazyPage(self._dom, data, encoding, url, name)
                page.fetched_at = fetched or fetched_at
                # Only with: links.RuleCall
                page.call = document.call
                return page
            top, root, encoding = self._dom.parse(data, encoding)
        except ExtractionError as error:
            raise ExtractionError(f"{name}: {error}") from None
        page = Page(self._dom, top, root, encoding, url, name)
        # Only with: gather_comments
        if self._gather_comments:
            self._gather_comments(page, options.drop)
        # Only with: reads_texts drop ignore wrapper.Wrapper
        if tidy or self._tidies:
            self._dom.tidy(root, options.drop, options.ignore)
        page.markup, page.fetched_at = data, fetched or fetched_at
        # Only with: links.RuleCall
        page.call = document.call
        if text_type:
            page.memo[TEXT_TYPE] = text_type
        # Only with: wrapper.Wrapper
        if document.browser_steps:
            page.memo[BrowserSteps] = document.browser_steps
        # Only with: flow.Order
        if len(data) > _LARGE:
            # `flow.Order` lets them go. It cannot take them itself: by then a rule's nodes may fill all the room.
            page.memo[SPARE_NODES] = self._dom.spare_nodes(top)
        return page

    def open_as(self, page_format: PageFormat, html: Html, url: str | None, fetched: datetime | None) -> Page:
        """Parses a page of another format than HTML, whatever its server called it."""
        document = read(html, self._limit)
        url = str(url) if url else document.url
        name = document.name or url or "the page"
        encoding = self._options.encoding or document.encoding
        try:
            data = unzipped(document.data, self._limit)
            page = page_format.parse(document._replace(data=data, url=url, name=name, encoding=encoding), self._dom)
        except ExtractionError as error:
            raise ExtractionError(f"{name}: {error}") from None
        page.fetched_at = fetched or document.fetched_at
        # Only with: links.RuleCall
        page.call = document.call
        if page.format == "xml":
            if self._gather_comments:
                self._gather_comments(page, None)
            page.dom.tidy(page.root, None, ())
        return page

    def _text_type(self, data: str | bytes, media_type: str) -> str | None:
        """The media type, if it is one of text without markup. Raises for a picture, a sound or the like."""
        if NOT_A_PAGE.fullmatch(media_type):
            raise ExtractionError(f"this is {media_type}, not an HTML page")
        start = data[:1024].encode(errors="replace") if isinstance(data, str) else data
        is_mislabelled = self._needs_markup and _BEGINS_WITH_TAG.match(start)
        return media_type if _TEXT_TYPES.fullmatch(media_type) and not is_mislabelled else None


def _as_one_text(data: str | bytes, encoding: str | None) -> tuple[str | bytes, str | None]:
    """Markup whose only text is `data`, as in a browser, so that no `<` or `&` in it is taken for markup."""
    if isinstance(data, str):
        return f"<plaintext>{data}", encoding
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return _as_one_text(data.decode("utf-16", "replace"), None)
    if encoding and encoding.lower().startswith("utf-16"):
        return _as_one_text(data.decode("utf-16-be" if "be" in encoding.lower() else "utf-16-le", "replace"), None)
    return b"<plaintext>" + data.removeprefix(BOM_UTF8), "utf-8" if data.startswith(BOM_UTF8) else encoding
