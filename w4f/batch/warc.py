"""The pages in a WARC file, or in a range of its bytes.

warcio reads each record. The framing around records is done here, since a worker has to find its way in from any
byte, and since warcio's own iterator passes a record that was cut short, and ends without a word at damaged gzip.
"""

from __future__ import annotations

import io
import os
import re
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from warcio.bufferedreaders import BufferedReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

from ..runtime.document import Document, served
from .inputs import Failed

_GZIP = b"\x1f\x8b\x08"
_MEMBER = re.compile(re.escape(_GZIP))
_VERSION = re.compile(rb"WARC/[01]\.[0-9]+\r?\n")
_UNREAD = ("br", "zstd", "compress")
_FIRST_CHUNK = re.compile(rb"[0-9a-fA-F]+(?:;[^\r\n]*)?\r\n")
_LAST_CHUNK = re.compile(rb"(?:^|\r\n)0+(?:;[^\r\n]*)?\r\n\r\n\Z")
_CHUNK = 2**16
_STEP = 2**13
_DAMAGE = (ArchiveLoadFailed, EOFError, zlib.error)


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
    """`position` is where the next record begins. `name` is what errors call the file."""

    def __init__(self, file: IO[bytes], name: str, limit: int) -> None:
        self._file = file
        self._name = name
        self._limit = limit
        self._loader = ArcWarcRecordLoader(verify_http=False, arc2warc=False)
        self._zipped = file.read(len(_GZIP)) == _GZIP
        self.size = file.seek(0, os.SEEK_END)
        self.position = 0

    def can_be_split(self) -> bool:
        """Not if it was compressed as a whole, rather than a record at a time."""
        try:
            return not self._zipped or len(list(islice(self._block(0), 2))) < 2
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

    def pages(self, start: int, end: int) -> Iterator[Document | Failed]:
        """The pages of the records that begin from `start`, where one does, and before `end`."""
        self.position = start
        while (at := self.position) < end:
            try:
                yield from filter(None, self._block(at))
            except _DAMAGE as error:
                cause = "it is not WARC" if isinstance(error, ArchiveLoadFailed) else error
                yield Failed(self._name, f"{self._name}: the record at byte {at:,} is damaged: {cause}")
                self.position = self.find(at + 1, self.size)

    def _block(self, at: int) -> Iterator[Document | Failed | None]:
        """The records of one gzip member, or one record of a plain file."""
        self._file.seek(at)
        stream = io.BufferedReader(_Member(self._file), _CHUNK) if self._zipped else self._file
        line = _next_line(stream)
        while line:
            if not _VERSION.fullmatch(line):
                raise ArchiveLoadFailed(line)
            page = self._record(stream, line)
            if stream.read(1) not in b"\r\n":
                raise EOFError("it is longer than its Content-Length says")
            # Reading on to a member's end is what checks its checksum.
            line = _next_line(stream)
            yield page
            if not self._zipped:
                break
        self.position = self._file.tell() - len(line)

    def _record(self, stream: IO[bytes], line: bytes) -> Document | Failed | None:
        record = self._loader.parse_record_stream(stream, line, "warc")
        if record.length is None:
            raise EOFError("it has no Content-Length")
        page = self._page(record)
        while record.raw_stream.read(_CHUNK):
            pass
        if record.raw_stream.limit:
            raise EOFError("the file ends in the middle of it")
        return page

    def _page(self, record: Any) -> Document | Failed | None:
        http = record.http_headers
        if record.rec_type == "response" and http and http.get_statuscode() in ("200", "203"):
            content_type = http.get_header("Content-Type") or "text/html"
        elif record.rec_type == "resource":
            content_type = record.content_type or ""
        else:
            return None
        if "html" not in content_type.partition(";")[0].lower():
            return None
        url = record.rec_headers.get_header("WARC-Target-URI")
        name = url or self._name
        packing = (http.get_header("Content-Encoding", "") if http else "").lower().removeprefix("x-")
        if packing in _UNREAD and packing not in BufferedReader.get_supported_decompressors():
            return Failed(name, f"{name}: {self._name} holds this page compressed as {packing}, which cannot be read")
        data, is_whole = _body(record, self._limit)
        if not is_whole and len(data) <= self._limit:
            return Failed(name, f"{name}: {self._name} holds only a part of this page")
        return served(data, url, content_type)._replace(name=name)


def _body(record: Any, limit: int) -> tuple[bytes, bool]:
    """The page, and whether all that says how long it is agrees that it is whole."""
    http, stream = record.http_headers, record.raw_stream
    promised = http.get_header("Content-Length", "").strip() if http else ""
    is_cut = promised.isdecimal() and stream.limit < float(promised)
    if http and http.get_header("Transfer-Encoding", "").lower() == "chunked":
        http.replace_header("Transfer-Encoding", "chunked")
        record.raw_stream = io.BytesIO(stored := stream.read(2 * limit))
        # Some archivers undo the chunks and keep the header.
        is_cut = bool(_FIRST_CHUNK.match(stored)) and not _LAST_CHUNK.search(stored[-1024:])
    body = record.content_stream()
    data, record.raw_stream = body.read(limit + 1), stream
    is_marked = any(map(record.rec_headers.get_header, ("WARC-Truncated", "WARC-Segment-Number")))
    return data, getattr(getattr(body, "decompressor", None), "eof", True) and not (is_cut or is_marked)


def _next_line(stream: IO[bytes]) -> bytes:
    while (line := stream.readline(100)).isspace():
        pass
    return line


def _opens_a_record(packed: bytes) -> bool:
    try:
        return zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(packed, 5) == b"WARC/"
    except zlib.error:
        return False
