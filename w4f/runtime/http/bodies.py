"""A response's body, unpacked by httpx2, and refused if it is too large or not whole."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from importlib.util import find_spec

import httpx2  # type: ignore[import-not-found, unused-ignore]

from ...nsl.errors import RetrievalError
from ..document import too_large
from .errors import TransientError

# We ask for neither, but a spec's HEADER may. Each needs one of these packages.
_OPTIONAL = {"br": ("brotli",), "zstd": ("backports.zstd", "compression.zstd")}
# More codings than any server applies, each of which could unpack to the limit.
_MAX_CODINGS = 5


def unpack(pieces: Iterable[bytes], content_encodings: Sequence[str], limit: int, url: str) -> bytes:
    """The body, of at most `limit` bytes. A coding that nobody knows, such as "utf-8", is passed over."""
    body = _joined(pieces, limit, url)
    if not content_encodings:
        return body
    codings = [each.strip().lower().removeprefix("x-") for header in content_encodings for each in header.split(",")]
    if len(codings) > _MAX_CODINGS:
        raise RetrievalError(f"{url}: the answer is packed more than {_MAX_CODINGS} times", url)
    for coding in reversed(codings) if body else ():
        if coding in _OPTIONAL and not any(map(_is_installed, _OPTIONAL[coding])):
            raise RetrievalError(f"{url}: the answer is packed with {coding}: pip install {_OPTIONAL[coding][0]}", url)
        body = _joined(_unpacked(body, coding, url), limit, url)
    return body


def _joined(pieces: Iterable[bytes], limit: int, url: str) -> bytes:
    kept, size = [], 0
    for piece in pieces:
        kept.append(piece)
        size += len(piece)
        if size > limit:
            raise RetrievalError(f"{url}: {too_large(limit)}", url)
    return b"".join(kept)


def _unpacked(packed: bytes, coding: str, url: str) -> Iterator[bytes]:
    try:
        yield from httpx2.Response(200, headers={"content-encoding": coding}, content=iter([packed])).iter_bytes()
    except httpx2.DecodingError as error:
        raise TransientError(f"{url}: the answer broke off: {error}", url) from None
    if not _has_its_end(packed, coding):
        raise TransientError(f"{url}: the answer broke off: its {coding} data is incomplete", url)


def _has_its_end(packed: bytes, coding: str) -> bool:
    """httpx2 takes the beginning of these two for the whole. By now they are known to be within the limit."""
    if coding == "br":
        unpacker = import_module("brotli").Decompressor()
        unpacker.process(packed)
        return bool(unpacker.is_finished())
    if coding == "deflate":
        for window in (zlib.MAX_WBITS, -zlib.MAX_WBITS):  # With zlib's frame, and without.
            try:
                zlib.decompress(packed, window)
            except zlib.error:
                continue
            return True
        return False
    return True


def _is_installed(module: str) -> bool:
    return bool(find_spec(module.partition(".")[0]) and find_spec(module))
