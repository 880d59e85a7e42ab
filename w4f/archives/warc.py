"""The pages in a WARC file, or in a range of its bytes.

warcio reads each record. The framing around records is done here, since a worker has to find its way in from any
byte, and since warcio's own iterator passes a record that was cut short, and ends without a word at damaged gzip.
"""

from __future__ import annotations

import io
import os
import re
import zlib
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import islice
from typing import IO, Any, TypeVar

from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

from ..runtime.document import Document, recorded_time, served
from ..runtime.extractor import Takes
from .bodies import CutBody, UnreadableBody, decompressed, unchunked
from .entries import PAGE_STATUSES, Entry, Failed, is_page
from .revisits import Original, Originals

_GZIP = b"\x1f\x8b\x08"
_MEMBER = re.compile(re.escape(_GZIP))
_VERSION = re.compile(rb"WARC/[01]\.[0-9]+\r?\n")
_NOT_MODIFIED = "304"
_CHUNK = 2**16
_STEP = 2**13
_DAMAGE = (ArchiveLoadFailed, EOFError, zlib.error)
T = TypeVar("T")


class _Member(io.RawIOBase):
    """The content of the gzip member at which a file stands. At its end the file stands at the next."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._inflater = zlib.decompressobj(16 + zlib.MAX_WBITS)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        inflater, data = self._inflater, b""
        while not data and not inflater.eof:
            packed = inflater.unconsumed_tail or self._file.read(_STEP)
            data = inflater.decompress(packed, len(buffer))
            if inflater.eof:
                self._file.seek(-len(inflater.unused_data), os.SEEK_CUR)
            elif not packed and not data:
                raise EOFError("the file ends in the middle of it")
        buffer[: len(data)] = data
        return len(data)


class Warc:
    """An open WARC file. `position` is where the next record begins.

    `name` is what errors call the file, and `limit` the size of the largest page. `originals` is filled when the first
    revisit record is met, and serves again when the same file is opened for another range.
    """

    def __init__(self, file: IO[bytes], name: str, limit: int, originals: Originals, *, takes: Takes) -> None:
        self._file = file
        self._name = name
        self._limit = limit
        self._originals = originals
        self._takes = takes
        self._loader = ArcWarcRecordLoader(verify_http=False, arc2warc=False)
        self._zipped = file.read(len(_GZIP)) == _GZIP
        self.size = file.seek(0, os.SEEK_END)
        self.position = 0

    def can_be_split(self) -> bool:
        """Not if it was compressed as a whole, rather than a record at a time."""
        try:
            return not self._zipped or len(list(islice(self._block(0, lambda record: None), 2))) < 2
        except _DAMAGE:
            return True

    def find(self, start: int, end: int) -> int:
        """The first place in a range that looks like a record's beginning, else `end`."""
        for at in range(start, end, _CHUNK):
            self._file.seek(at)
            data = self._file.read(_CHUNK + 1024)
            for found in (_MEMBER if self._zipped else _VERSION).finditer(data):
                if at + found.start() >= min(end, at + _CHUNK):
                    break
                if not self._zipped or _opens_a_record(data[found.start() : found.start() + 1024]):
                    return at + found.start()
        return end

    def pages(self, start: int, end: int) -> Iterator[Entry]:
        """The pages of the records that begin from `start`, where one does, and before `end`."""
        self.position = start
        while (at := self.position) < end:
            try:
                yield from filter(None, self._block(at, self._page))
            except _DAMAGE as error:
                cause = "it is not WARC" if isinstance(error, ArchiveLoadFailed) else error
                yield Failed(self._name, f"{self._name}: the record at byte {at:,} is damaged: {cause}")
                self.position = self.find(at + 1, self.size)

    def _block(self, at: int, read: Callable[[Any], T]) -> Iterator[T]:
        """What `read` makes of each record of one gzip member, or of one record of a plain file."""
        self._file.seek(at)
        stream = io.BufferedReader(_Member(self._file), _CHUNK) if self._zipped else self._file
        line = _next_line(stream)
        while line:
            if not _VERSION.fullmatch(line):
                raise ArchiveLoadFailed(line)
            value = self._record(stream, line, read)
            if stream.read(1) not in b"\r\n":
                raise EOFError("it is longer than its Content-Length says")
            # Reading on to a member's end is what checks its checksum.
            line = _next_line(stream)
            yield value
            if not self._zipped:
                break
        self.position = self._file.tell() - len(line)

    def _record(self, stream: IO[bytes], line: bytes, read: Callable[[Any], T]) -> T:
        record = self._loader.parse_record_stream(stream, line, "warc")
        if record.length is None:
            raise EOFError("it has no Content-Length")
        value = read(record)
        while record.raw_stream.read(_CHUNK):
            pass
        if record.raw_stream.limit:
            raise EOFError("the file ends in the middle of it")
        return value

    def _page(self, record: Any) -> Entry | None:
        if record.rec_type == "revisit":
            return self._revisited(record)
        if (page := self._described(record)) is None:
            return None
        try:
            return page._replace(data=_body(record, self._limit))
        except UnreadableBody as error:
            return self._failed(record, str(error))

    def _described(self, record: Any) -> Document | None:
        """The record's page without its content, if the record is that of a page."""
        http = record.http_headers
        if record.rec_type in ("response", "revisit") and http and http.get_statuscode() in map(str, PAGE_STATUSES):
            content_type = ", ".join(_header_values(http, "content-type")) or "text/html"
        elif record.rec_type == "resource":
            content_type = record.content_type
        else:
            return None
        page = served(b"", _url(record), content_type, _date(record))._replace(name=_url(record) or self._name)
        return page if is_page(page, takes=self._takes) else None

    def _failed(self, record: Any, what: str) -> Failed:
        name = _url(record) or self._name
        return Failed(name, f"{name}: {self._name} holds {what}")

    def _revisited(self, record: Any) -> Entry | None:
        """The original's content at the revisit's address."""
        http, described = record.http_headers, self._described(record)
        if http and http.get_statuscode() != _NOT_MODIFIED and described is None:
            return None
        resume_at, position = self._file.tell(), self.position
        try:
            if not self._originals.is_filled:
                self._originals.fill(self._responses())
            original = self._originals.find(record.rec_headers)
            if isinstance(original, int):
                original = next(self._block(original, self._page))
        except LookupError:
            return self._failed(record, "this page as a revisit of a record that is not in the same file")
        finally:
            self._file.seek(resume_at)
            self.position = position
        if isinstance(original, Document):
            encoding = (described and described.encoding) or original.encoding
            return original._replace(url=_url(record), name=_url(record), encoding=encoding, fetched_at=_date(record))
        if original is None and described is None:
            return None
        return self._failed(record, "this page as a revisit of a record that is no whole page")

    def _responses(self) -> Iterator[tuple[Any, Original]]:
        """The headers of each record that a revisit can refer to, and where or what its page is."""
        start: int | None = None

        def describe(record: Any) -> tuple[Any, Original] | None:
            nonlocal start
            at, start = start, None
            if record.rec_type not in ("response", "resource"):
                return None
            # Only the first record of a gzip member can be read again by itself.
            if at is None:
                return record.rec_headers, self._page(record)
            return record.rec_headers, at if self._described(record) else None

        self.position = 0
        while (at := self.position) < self.size:
            start = at
            try:
                yield from filter(None, self._block(at, describe))
            except _DAMAGE:  # `pages` reports it.
                self.position = self.find(at + 1, self.size)


def _date(record: Any) -> datetime | None:
    return recorded_time(record.rec_headers.get_header("WARC-Date"))


def _url(record: Any) -> str | None:
    url: str | None = record.rec_headers.get_header("WARC-Target-URI")
    return url


def _header_values(http: Any, name: str) -> list[str]:
    return [value for field, value in http.headers if field.lower() == name] if http else []


def _codings(http: Any, name: str) -> list[str]:
    return ",".join(_header_values(http, name)).lower().replace(",", " ").split()


def _body(record: Any, limit: int) -> bytes:
    """The page, or so much of it that it is past `limit`. All that says how long it is must agree that it is whole."""
    http, stream = record.http_headers, record.raw_stream
    transfer = _codings(http, "transfer-encoding")
    is_chunked = "chunked" in transfer
    # The framing of chunks takes room of its own.
    stored: bytes = stream.read(2 * limit if is_chunked else limit + 1)
    if stream.limit and len(stored) > limit:
        return stored
    promised = "".join(_header_values(http, "content-length")[:1]).strip()
    is_short = not is_chunked and promised.isdecimal() and len(stored) < float(promised)
    if is_short or any(map(record.rec_headers.get_header, ("WARC-Truncated", "WARC-Segment-Number"))):
        raise CutBody
    codings = [each for each in _codings(http, "content-encoding") + transfer if each != "chunked"]
    return decompressed(unchunked(stored) if is_chunked else stored, codings, limit)


def _next_line(stream: IO[bytes]) -> bytes:
    while (line := stream.readline(100)).isspace():
        pass
    return line


def _opens_a_record(packed: bytes) -> bool:
    try:
        return zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(packed, 5) == b"WARC/"
    except zlib.error:
        return False
