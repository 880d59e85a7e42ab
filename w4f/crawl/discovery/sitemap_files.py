"""Reads what sitemaps.org describes: a sitemap or an index in XML, a list in plain text, and a robots.txt."""

from __future__ import annotations

import gzip
import io
import json
import re
import zlib
from typing import NamedTuple
from xml.parsers import expat

from ...nsl.errors import ExtractionError, glimpse

# The protocol's limits for one file. The size is that of the unpacked file.
MAX_ADDRESSES = 50_000
MAX_BYTES = 50 * 2**20
TOO_LARGE = f"the sitemap is larger than the protocol's limit of {MAX_BYTES // 2**20} MB"
# The extensions for news and video go six elements deep.
_MAX_DEPTH = 32
_ENTRIES = {"urlset": "url", "sitemapindex": "sitemap"}
_LINE = re.compile(r"\S[^\r\n]*")
_SITEMAP_LINE = re.compile(r"(?:^|(?<=[\r\n]))[ \t]*sitemap[ \t]*:[ \t]*([^\s#]+)", re.IGNORECASE)
_HTML = re.compile(r"<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_ENCODING = re.compile(rb"""\s*<\?xml[^>]{0,200}?encoding=["']([\w-]+)""")


class SitemapEntry(NamedTuple):
    """An address as it is written, and when its page was last changed."""

    address: str
    lastmod: str | None = None


class Sitemap(NamedTuple):
    """The entries of an index are sitemaps, and those of any other are pages. `strays` are lines with no address."""

    entries: list[SitemapEntry]
    is_index: bool = False
    strays: int = 0


def read_sitemap(data: bytes, *, is_robots_txt: bool = False) -> Sitemap:
    """A file that is no sitemap, or is past a limit, raises `ExtractionError`."""
    text = _text(_unzipped(data) if data.startswith(b"\x1f\x8b") else data)
    start = text.lstrip()
    if not start:
        raise ExtractionError("the file is empty, so it names no pages")
    if _HTML.match(start):
        raise ExtractionError("this is an HTML page, not a sitemap")
    if is_robots_txt:
        return _robots_txt(text)
    if start.startswith("<"):
        # XML allows nothing before its declaration, but many a server sends an empty line there.
        return _XmlReader().read(start, first_line=text.count("\n", 0, len(text) - len(start)))
    return _plain_text(text)


def _unzipped(data: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(data)) as file:
            return file.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ExtractionError(f"this is not a whole gzip file: {error}") from None


def _text(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise ExtractionError(TOO_LARGE)
    declared = _ENCODING.match(data)
    encoding = declared[1].decode() if declared else json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except (UnicodeError, LookupError):
        raise ExtractionError(f"this is not {encoding.upper().removesuffix('-SIG')} text, as a sitemap is") from None


def _add(entries: list[SitemapEntry], entry: SitemapEntry) -> None:
    if len(entries) == MAX_ADDRESSES:
        raise ExtractionError(f"the sitemap has more than the protocol's limit of {MAX_ADDRESSES:,} addresses")
    entries.append(entry)


def _robots_txt(text: str) -> Sitemap:
    entries: list[SitemapEntry] = []
    for line in _SITEMAP_LINE.finditer(text):
        _add(entries, SitemapEntry(line[1]))
    if not entries:
        raise ExtractionError("this robots.txt names no sitemap; give the sitemap's own address, often /sitemap.xml")
    return Sitemap(entries, is_index=True)


def _plain_text(text: str) -> Sitemap:
    lines: list[SitemapEntry] = []
    for line in _LINE.finditer(text):
        _add(lines, SitemapEntry(line[0].strip()))
    entries = [each for each in lines if _ADDRESS.match(each.address)]
    if not entries:
        raise ExtractionError(f"this is no sitemap: it begins with {glimpse(lines[0].address)}, not XML or an address")
    return Sitemap(entries, strays=len(lines) - len(entries))


class _XmlReader:
    """Reads as a stream, since a tree of 50 MB of XML would take ten times that."""

    def __init__(self) -> None:
        self._open: list[str] = []  # The elements around the present place.
        self._root = ""
        self._prefix = ""
        self._fields: dict[str, list[str]] = {}
        self._entries: list[SitemapEntry] = []

    def read(self, text: str, first_line: int) -> Sitemap:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters
        parser.StartDoctypeDeclHandler = self._doctype
        try:
            parser.Parse(text, True)
        except expat.ExpatError as error:
            line, cause = first_line + error.lineno, expat.ErrorString(error.code)
            raise ExtractionError(f"the sitemap's XML is broken on line {line}: {cause}") from None
        return Sitemap(self._entries, is_index=self._root == "sitemapindex")

    def _doctype(self, name: str, system: str | None, public: str | None, has_declarations: int) -> None:
        """Entities can blow a small file up, or name a file of ours."""
        if has_declarations or system:
            raise ExtractionError("the sitemap has a DOCTYPE that may declare entities, which a sitemap has no use for")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self._open:
            self._root = name.rpartition(":")[2].lower()
            self._prefix = name[: -len(self._root)] if self._root else ""
            if self._root not in _ENTRIES:
                raise ExtractionError(f"this is no sitemap: its root is {glimpse(name)}, not urlset or sitemapindex")
        if len(self._open) == _MAX_DEPTH:
            raise ExtractionError(f"the sitemap's XML is nested more than {_MAX_DEPTH} levels deep")
        # An extension's elements, such as image:loc, keep their prefix and so are passed over.
        self._open.append(name.removeprefix(self._prefix).lower())

    def _characters(self, text: str) -> None:
        if len(self._open) == 3 and self._open[2] in ("loc", "lastmod"):
            self._fields.setdefault(self._open[2], []).append(text)

    def _end(self, name: str) -> None:
        closed = self._open.pop()
        if len(self._open) == 1:
            address, lastmod = ("".join(self._fields.pop(each, ())).strip() for each in ("loc", "lastmod"))
            if closed == _ENTRIES[self._root]:
                _add(self._entries, SitemapEntry(address, lastmod or None))
