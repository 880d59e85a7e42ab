"""The body of a response as an archive holds it: perhaps in chunks, and perhaps compressed."""

from __future__ import annotations

import gzip
import io
import re
import sys
import zlib
from collections.abc import Callable
from typing import Any

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(?:;[^\r\n]*)?\r?\n")
_LINE_END = re.compile(rb"\r?\n")
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z][-\w]*[\s>]")
_GZIP_MAGIC = b"\x1f\x8b"
_STEP = 2**16


class UnreadableBody(Exception):
    """Its text completes the sentence "The archive holds …"."""


class CutBody(UnreadableBody):
    def __init__(self) -> None:
        super().__init__("only a part of this page")


def unchunked(stored: bytes) -> bytes:
    """The chunks joined, without the trailer fields that may follow the last."""
    if not _CHUNK_SIZE.match(stored):  # Some archivers undo the chunks and keep the header.
        return stored
    body, at = bytearray(), 0
    while header := _CHUNK_SIZE.match(stored, at):
        size = int(header[1], 16)
        if size == 0:
            return bytes(body)
        end = min(header.end() + size, len(stored))
        body += stored[header.end() : end]
        if not (line_end := _LINE_END.match(stored, end)):
            break
        at = line_end.end()
    raise CutBody


def decompressed(body: bytes, codings: list[str], limit: int) -> bytes:
    """Undoes the codings, which are in the order of their header. It stops once the page is past `limit` bytes."""
    for coding in reversed(codings):
        # Some archivers store the page decompressed and keep the header. Some servers name a charset in it.
        if coding in ("identity", "none") or _MARKUP.match(body):
            continue
        if (decompress := _DECOMPRESSORS.get(coding.removeprefix("x-"))) is None:
            raise UnreadableBody(f"this page compressed as {coding}, which cannot be read")
        try:
            body = decompress(body, limit + 1)
        except EOFError:
            raise CutBody from None
        except (gzip.BadGzipFile, zlib.error, brotli.error, zstd.ZstdError):
            raise UnreadableBody(f"this page as {coding} that is damaged") from None
        if len(body) > limit:
            break
    return body


def _gzip(packed: bytes, most: int) -> bytes:
    """Reads every member. Like a browser, it passes over other bytes after the last."""
    if not packed.startswith(_GZIP_MAGIC):
        return packed
    body = bytearray()
    with gzip.GzipFile(fileobj=io.BytesIO(packed)) as file:
        try:
            while len(body) < most and (piece := file.read1(_STEP)):
                body += piece
        except gzip.BadGzipFile as error:
            if not str(error).startswith("Not a gzipped file"):
                raise
    return bytes(body[:most])


def _deflate(packed: bytes, most: int) -> bytes:
    """Servers send it with zlib's header, as the standard asks, or without."""
    has_header = int.from_bytes(packed[:1]) & 0x0F == zlib.DEFLATED and int.from_bytes(packed[:2]) % 31 == 0
    inflater = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    body = inflater.decompress(packed, most)
    if len(body) < most and not inflater.eof:
        raise EOFError
    return body


def _brotli(packed: bytes, most: int) -> bytes:
    decompressor: Any = brotli.Decompressor()
    body = bytearray(decompressor.process(packed, output_buffer_limit=_STEP))
    while len(body) < most and not decompressor.is_finished():
        if not (piece := decompressor.process(b"", output_buffer_limit=_STEP)):
            raise EOFError
        body += piece
    return bytes(body[:most])


def _zstd(packed: bytes, most: int) -> bytes:
    with zstd.ZstdFile(io.BytesIO(packed)) as file:
        return file.read(most)


_DECOMPRESSORS: dict[str, Callable[[bytes, int], bytes]] = {
    "gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
