"""An RSS 2.0 feed, from the fields that are named as an item's parts."""

from __future__ import annotations

import html
import re
from contextlib import suppress
from datetime import datetime
from email.utils import format_datetime, parsedate_to_datetime
from pathlib import Path
from typing import BinaryIO

from ..nsl.errors import ExtractionError, glimpse
from ..nsl.schema import ListOf, Scalar
from ..nsl.strings import leaves
from ..nsl.xml import xml_text
from .base import TextFormat, beginning, copy_to_tail, find_tail
from .layout import OutputError, Results, Row, cell, columns, list_fields, other_columns

_PARTS = ("title", "link", "description", "author", "date")
_START = """<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/">
<!-- w4f feed 1; fields: {} -->
<channel>
"""
_FIELDS = re.compile(r"<!-- w4f feed 1; fields: ([a-z ]*) -->")
_END = rb"</channel>\s*</rss>"
_SITE = re.compile(r"https?://[^/?#]+", re.IGNORECASE)
_EMAIL = re.compile(r"[^\s@]+@[^\s@]+(?: \(.*\))?")
# The two parsers below pass over what they do not understand, such as PM or CET, so they get only these forms.
_ISO_8601 = re.compile(r"\d{4}-?\d\d-?\d\d(?:[T ].+)?")
_RFC_822 = re.compile(
    r"(?:[a-z]+, *)?\d\d? [a-z]+ (?:\d\d|[1-9]\d{3}) \d\d?:\d\d(?::\d\d)?(?: (?:[-+]\d{4}|UTC?|GMT|Z|[ECMP][SD]T))?",
    re.IGNORECASE,
)


class Feed(TextFormat):
    _begun = False

    def __init__(self, results: Results) -> None:
        super().__init__(results)
        usable = {
            each.name.lower(): each.steps
            for each in reversed(columns(self.record))
            if isinstance(each.type.item if isinstance(each.type, ListOf) else each.type, Scalar)
        }
        self._parts = {name: usable[name] for name in _PARTS if name in usable}
        if "title" not in self._parts and "description" not in self._parts:
            lists = list_fields(self.record)
            hint = (
                f"--rows {lists[0]} makes an item of each of those" if lists else "rename one, or use --query with AS"
            )
            raise OutputError(f"rss needs a field named title or description, and {self.record.name} has none; {hint}")

    def encode(self, row: Row) -> tuple[str, str]:
        """The item, and its site."""
        values = {name: cell(row, steps) for name, steps in self._parts.items()}
        texts = {name: [text for text in map(xml_text, leaves(value)) if text] for name, value in values.items()}
        if not texts.get("title") and not texts.get("description"):
            raise ExtractionError("an RSS item needs a title or a description, and this one has neither")
        link, when = (texts.get(name, [])[:1] for name in ("link", "date"))
        elements = [
            ("title", " ".join(texts.get("title", ()))),
            *(("link", each) for each in link),
            # Readers take a description for HTML.
            ("description", html.escape(" ".join(texts.get("description", ())), quote=False)),
            # The author of RSS is an e-mail address.
            *(("author" if _EMAIL.fullmatch(each) else "dc:creator", each) for each in texts.get("author", ())),
            *(("pubDate", _rfc822(each)) for each in when),
        ]
        site = _SITE.match("".join(link))
        return f"  <item>\n{_elements(elements, '    ')}  </item>\n", site[0] + "/" if site else ""

    def _channel(self, site: str) -> str:
        if self._begun:
            return ""
        self._begun = True
        about = f"{self.record.name} from {site}" if site else self.record.name
        parts = [("title", about), ("link", site or "about:blank"), ("description", about)]
        return _START.format(" ".join(self._parts)) + _elements(parts, "  ")

    def join(self, rows: list[tuple[str, str]]) -> str:
        return self._channel(rows[0][1]) + "".join(item for item, _ in rows)

    def tail(self) -> str:
        return self._channel("") + "</channel>\n</rss>\n"

    def check(self, old: Path) -> None:
        found = _FIELDS.search(beginning(old, 1000))
        if not found:
            raise OutputError("it is not a feed that w4fc wrote")
        if found[1].split() != list(self._parts):
            raise other_columns(found[1].split(), list(self._parts))
        with old.open("rb") as file:
            find_tail(file, _END)

    def resume(self, old: BinaryIO, new: BinaryIO) -> None:
        copy_to_tail(old, new, _END)
        self._begun = True


def _elements(elements: list[tuple[str, str]], indent: str) -> str:
    escaped = ((name, html.escape(text, quote=False).replace("\r", "&#13;")) for name, text in elements if text)
    return "".join(f"{indent}<{name}>{text}</{name}>\n" for name, text in escaped)


def _rfc822(text: str) -> str:
    """A time without an offset is written with -0000, which says that its zone is not known."""
    with suppress(ValueError):
        if _ISO_8601.fullmatch(text):
            return format_datetime(datetime.fromisoformat(text))
        if _RFC_822.fullmatch(text):
            return format_datetime(parsedate_to_datetime(text))
    raise ExtractionError(f"date is {glimpse(text)}; for RSS, give it the type date or datetime")
