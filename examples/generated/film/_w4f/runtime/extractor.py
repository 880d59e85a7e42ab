"""The half of a wrapper that makes values of a page. It never fetches."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, cast

from ..nsl.errors import BadValue, ExtractionError
from ..nsl.links import Errors
from ..nsl.mapping import Mapper, warn
from ..nsl.plain import to_plain
from ..nsl.schema import Record, walk
from ..nsl.strings import NSL, has_lost_characters, to_lists
from ..nsl.xml import XmlLayout
from .document import Html
from .engines import Engine
from .extract.trace import Trace, run_traced
from .opening import TEXT_TYPE, Opener
from .options import Options
from .page import Page

_FEED_START = re.compile(r"\W{0,9}(?:<[?!][^<>]*>\s*)*+<(rss|feed|rdf:RDF|urlset|sitemapindex)[\s>]")
_FEED_START_LENGTH = 512
# Most pages begin so, and are no feed.
_DOCTYPES = (b"<!DOCTYPE html", b"<!doctype html")
_DOCTYPE_LENGTH = len(_DOCTYPES[0])
_FEED_RULES = {
    "rss": "xml.rss.channel.item[*] ( .title.txt # .link.txt )",
    "feed": "xml.feed.entry[*] ( .title.txt # .link.getAttr(href) )",
    "rdf:RDF": "xml..item[*] ( .title.txt # .link.txt )",
    "urlset": "xml.urlset.url[*].loc.txt",
    "sitemapindex": "xml.sitemapindex.sitemap[*].loc.txt",
}


def _no_addresses(page: Page) -> None:
    return None


def _fill_with_w4fc(*arguments: object) -> Any:
    if not find_spec("w4f"):
        raise ImportError("into= needs w4fc installed, or this package compiled with --models")
    return import_module("w4f.lent_models").fill_page(*arguments)


@dataclass(frozen=True)
class Kind:
    """A kind of page, as it is compiled.

    `rules` gives a page's strings, and `build` makes the dataclass of them or raises `BadValue`. A kind that
    `needs_markup` reads elements, so it refuses CSV, JSON and plain text. `addresses` gives what a page's `Url` and
    `Link` values are resolved with; a kind that has none does not refer to that code.
    """

    cls: type
    schema: Record
    rules: Callable[[Page], Any]
    build: Callable[[Page, Any], Any]
    xml: XmlLayout
    needs_markup: bool = False
    addresses: Callable[[Page], Any] = _no_addresses


class Extractor:
    """What stands behind `parse`, `extract` and `to_xml`. `opening` is for the `Opener`.

    A wrapper that never parses HTML has no `dom`. `fill` makes the user's model of a result.
    """

    def __init__(
        self,
        module: str,
        dom: Engine | None,
        kinds: Sequence[Kind],
        *,
        records: Sequence[type] = (),
        options: Options | None = None,
        fill: Callable[..., Any] = _fill_with_w4fc,
        **opening: Any,
    ) -> None:
        self._fill = fill
        self.dom = cast("Engine", dom)
        self.kinds = {kind.schema.name: kind for kind in kinds}
        self.default = kinds[0]
        self.options = options or Options()
        # Gives each kind's rules as they are compiled with the trace hook.
        self.traced: Callable[[], Mapping[str, Callable[[Page], Any]]] = lambda: import_module(f"{module}._trace").KINDS
        self.classes = {cls.__name__: cls for cls in (*records, *(kind.cls for kind in kinds))}
        self._warned: set[str] = set()
        self._by_class = {kind.cls: kind for kind in kinds}
        needs_markup = any(kind.needs_markup for kind in kinds)
        self._opener = Opener(self.dom, self.options, needs_markup=needs_markup, **opening)
        # For the pages on the way to another, such as a form's, whatever the kinds read.
        self.open_html = self._opener.open

    def open(
        self,
        html: Html,
        url: str | None = None,
        *,
        kind: Kind | None = None,
        tidy: bool = False,
        fetched: datetime | None = None,
    ) -> Page:
        """Parses a page in the format of the kind, which is by default the first."""
        if fetched is not None and not isinstance(fetched, datetime):
            raise TypeError(f"fetched is a datetime, not {type(fetched).__name__}")
        return self.open_html(html, url, tidy=tidy, fetched=fetched)

    def kind(self, which: type | str | None = None) -> Kind:
        """A kind by its class or its name; the default kind for `None`."""
        if which is None:
            return self.default
        kind = self.kinds.get(which) if isinstance(which, str) else self._by_class.get(which)
        if kind is None:
            name = getattr(which, "__name__", which)
            raise TypeError(f"{name} is not a page kind of this wrapper; it has {', '.join(self.kinds)}")
        return kind

    def strings(self, page: Page, kind: Kind) -> Any:
        if page.format == "html" and page.markup[:_FEED_START_LENGTH].lstrip()[:_DOCTYPE_LENGTH] not in _DOCTYPES:
            self._warn_of_feed(page, kind)
        if kind.needs_markup and TEXT_TYPE in page.memo:
            raise ExtractionError(f"{page.name}: this is {page.memo[TEXT_TYPE]}, not an HTML page")
        try:
            strings = kind.rules(page)
        except ExtractionError as error:
            raise ExtractionError(f"{page.name}: {error}") from None
        if isinstance(page.markup, bytes) and not page.markup.isascii() and has_lost_characters(strings):
            _warn_of_charset(page, page.markup)
        return strings

    def _warn_of_feed(self, page: Page, kind: Kind) -> None:
        start = page.markup[:_FEED_START_LENGTH]
        found = _FEED_START.match(start if isinstance(start, str) else start.decode("ascii", "ignore"))
        if found and kind.schema.name not in self._warned:
            self._warned.add(kind.schema.name)
            message = f"{kind.schema.name} reads this XML as HTML, which loses each link and CDATA"
            warn(f"{page.name}: {message}; start each rule at xml, as in {_FEED_RULES[found[1]]}")

    def typed(self, page: Page, kind: Kind, errors: Errors = "raise") -> Any:
        if errors not in ("raise", "skip"):
            raise ValueError(f'errors is "raise" or "skip", not {errors!r}')
        return self.build(page, kind, self.strings(page, kind), errors)

    def build(self, page: Page, kind: Kind, strings: Any, errors: Errors) -> Any:
        """The kind's dataclass, made of the page's `strings`."""
        try:
            return kind.build(page, strings)
        except BadValue:
            pass
        # Only now is it worth finding out which value failed, and at which step.
        trace = cache(lambda: self.trace(page, kind)[1])
        mapper = Mapper(self.classes, kind.addresses(page), errors, page.name, lambda at: trace().why_missing(at))
        return mapper.map(kind.schema, strings)

    def trace(self, page: Page, kind: Kind) -> tuple[list[NSL], Trace]:
        traced = replace(kind, rules=self.traced()[kind.schema.name])
        return run_traced(lambda page: self.strings(page, traced), page)

    def parse(
        self,
        html: Html,
        kind: type | str | None,
        url: str | None,
        errors: Errors,
        fetched: datetime | None = None,
        into: type | None = None,
    ) -> Any:
        chosen = self.kind(kind)
        page = self.open(html, url, kind=chosen, fetched=fetched)
        result = self.typed(page, chosen, errors)
        try:
            return result if into is None else self._fill(into, chosen.schema, result, errors)
        except ValueError as error:  # The installed w4fc has an `ExtractionError` of its own.
            raise ExtractionError(f"{page.name}: {error}") from None

    def extract(
        self, html: Html, kind: type | str | None, url: str | None, fetched: datetime | None = None
    ) -> list[NSL]:
        chosen = self.kind(kind)
        page = self.open(html, url, kind=chosen, fetched=fetched)
        return [to_lists(value) for value in self.strings(page, chosen)]

    def to_dict(self, record: object) -> dict[str, Any]:
        name = type(record).__name__
        if self.classes.get(name) is not type(record):
            raise TypeError(f"to_dict takes a page or a record of this wrapper, not {name}")
        schemas = (each for kind in self.kinds.values() for each in walk(kind.schema) if isinstance(each, Record))
        schema = self.kinds[name].schema if name in self.kinds else next(each for each in schemas if each.name == name)
        plain: dict[str, Any] = to_plain(schema, record)
        return plain

    def to_xml(self, page: object) -> str:
        return self.kind(type(page)).xml.write(page)


def _warn_of_charset(page: Page, data: bytes) -> None:
    try:
        data.decode(page.encoding)  # If this works, the page's author wrote the U+FFFD.
    except (UnicodeError, LookupError):
        if _warn_of_charset in page.memo:
            return
        page.memo[_warn_of_charset] = True
        cure = 'name the right charset, as in OPTIONS { encoding: "windows-1252"; }'
        warn(f"{page.name}: some bytes are not {page.encoding}, so a value has U+FFFD in their place; {cure}")
