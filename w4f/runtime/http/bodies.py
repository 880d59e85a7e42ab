"""A response's body: collected, unpacked, and refused if it is too large or not whole."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator
from importlib import import_module
from importlib.util import find_spec

from ...nsl.errors import RetrievalError
from ..document import too_large
from .actions import Response, Send
from .errors import TransientError

# We ask for neither, but a spec's HEADER may. Each needs one of these packages.
_OPTIONAL = {"br": ("brotli",), "zstd": ("backports.zstd", "compression.zstd")}
# More codings than any server applies, each of which could unpack to the limit.
_MAX_CODINGS = 5
# A download has its whole timeout again after this many bytes.
_PROGRESS = 65_536
_USUAL_PAGE = 2**20
_GZIP_WINDOW = 16 + zlib.MAX_WBITS


class Body:
    """The body of a response, as it arrives. It goes to the request's sink if that takes it."""

    def __init__(self, action: Send, head: Response) -> None:
        self._action = action
        self._head = head
        self._sink = action.sink if action.sink and 200 <= head.status < 300 and action.sink.begin(head) else None
        self._pieces: list[bytes] = []
        self._size = 0

    def add(self, piece: bytes) -> bool:
        """Gives whether the timeout begins anew."""
        self._size += len(piece)
        if self._sink:
            self._sink.write(piece)
            has_progressed, self._size = self._size >= _PROGRESS, self._size % _PROGRESS
            return has_progressed
        _require_within(self._size, self._action.max_bytes, self._action.request.url)
        self._pieces.append(piece)
        return False

    def response(self) -> Response:
        head, body = self._head, b"".join(self._pieces)
        if codings := head.headers.get("content-encoding"):
            body = _unpack(body, codings, self._action.max_bytes, self._action.request.url)
        return Response(head.status, head.headers, body)


def _unpack(body: bytes, content_encodings: list[str], limit: int, url: str) -> bytes:
    """A coding that nobody knows, such as "utf-8", is passed over."""
    codings = [each.strip().lower().removeprefix("x-") for header in content_encodings for each in header.split(",")]
    if len(codings) > _MAX_CODINGS:
        raise RetrievalError(f"{url}: the answer is packed more than {_MAX_CODINGS} times", url)
    for coding in reversed(codings) if body else ():
        if coding in _OPTIONAL and not any(map(_is_installed, _OPTIONAL[coding])):
            raise RetrievalError(f"{url}: the answer is packed with {coding}: pip install {_OPTIONAL[coding][0]}", url)
        whole = _plain_gzip(body, limit) if coding == "gzip" else None
        body = whole or _joined(_unpacked(body, coding, url), limit, url)
    return body


def _plain_gzip(packed: bytes, limit: int) -> bytes | None:
    """The usual case, in a fraction of httpx2's time: one whole member, within the limit."""
    unpacker = zlib.decompressobj(_GZIP_WINDOW)
    try:
        body = unpacker.decompress(packed, min(limit, _USUAL_PAGE))
    except zlib.error:
        return None
    return body if unpacker.eof and not unpacker.unused_data else None


def _require_within(size: int, limit: int, url: str) -> None:
    if size > limit:
        raise RetrievalError(f"{url}: {too_large(limit)}", url)


def _joined(pieces: Iterable[bytes], limit: int, url: str) -> bytes:
    kept, size = [], 0
    for piece in pieces:
        kept.append(piece)
        size += len(piece)
        _require_within(size, limit, url)
    return b"".join(kept)


def _unpacked(packed: bytes, coding: str, url: str) -> Iterator[bytes]:
    import httpx2  # type: ignore[import-not-found, unused-ignore]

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
