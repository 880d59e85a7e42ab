"""A page before it is parsed: whatever a user hands over or a server sends."""

from __future__ import annotations

import os
import re
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias

from ..nsl.errors import ExtractionError

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
_CONTENT_TYPE = re.compile(r"""(?:^|,)\s*([\w*.+-]+/[\w*.+-]+)((?:[^,"]|"[^"]*")*+)""")
_NO_MARKUP = re.compile(r"https?://[^\s<]{1,2000}|[^<\n]{1,300}\.html?")
_SIGNATURES = {
    b"%PDF-": "a PDF file",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF8": "a GIF image",
    b"PK\x03\x04": "a ZIP archive",
    b"\x1f\x8b": "a gzip file",
    b"WARC/": "a WARC archive",
}
MHTML_START = re.compile(rb"(?i)(?:(?:[\w-]+:|[ \t]).{0,999}\n){0,40}Content-Type:\s*multipart/related")
_CONTROLS = bytes([*range(9), 11, *range(14, 27), *range(28, 32)])


class LibraryResponse(Protocol):
    """A response from httpx, requests or Scrapy."""

    @property
    def url(self) -> Any: ...

    @property
    def headers(self) -> Any: ...


class Document(NamedTuple):
    """A page as it came, not yet parsed.

    `encoding` and `media_type` are what the server said. `name` is what errors call the page, such as its file's path.
    """

    data: str | bytes
    url: str | None = None
    encoding: str | None = None
    name: str | None = None
    media_type: str | None = None
    fetched_at: datetime | None = None


Html: TypeAlias = str | bytes | os.PathLike[str] | LibraryResponse | Document


def served(body: bytes, url: str | None, content_type: str | None, fetched_at: datetime | None = None) -> Document:
    """A server's answer."""
    media_type, charset = _type_and_charset(content_type or "")
    return Document(body, url, charset, None, media_type, fetched_at)


@lru_cache(maxsize=32)  # A site sends the same few again and again.
def _type_and_charset(content_type: str) -> tuple[str | None, str | None]:
    """Of several content types, joined by commas, the last counts, as in the Fetch standard."""
    media_type: str | None = None
    charset: str | None = None
    for found in _CONTENT_TYPE.finditer(content_type):
        if found[1] != "*/*":
            named = _CHARSET.search(found[2])
            inherited = charset if found[1].lower() == media_type else None
            media_type, charset = found[1].lower(), named[1] if named else inherited
    return media_type, charset


def read(html: Html, limit: int) -> Document:
    """Reads no more of a file than it takes to know that it is past `limit` bytes."""
    if isinstance(html, Document):
        # A file that was read as text still begins with its byte-order mark.
        return html._replace(data=html.data[1:]) if html.data[:1] == "\ufeff" else html
    if isinstance(html, str | bytes):
        return read(Document(html), limit)
    if isinstance(html, bytearray | memoryview):
        return Document(bytes(html))
    if isinstance(html, os.PathLike):
        with Path(html).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            return Document(file.read(size if 0 < size <= limit else limit + 1), name=os.fspath(html))
    document = _of_response(html)
    return document


def _of_response(response: Any) -> Document:
    if hasattr(response, "content") and hasattr(response, "headers"):
        try:
            url = str(response.url) if response.url else None
        except RuntimeError:  # An httpx response that was built by hand has no address.
            url = None
        return served(response.content, url, response.headers.get("content-type"))
    if hasattr(response, "body") and hasattr(response, "url"):
        content_type = getattr(response, "headers", {}).get("content-type") or b""
        described = served(b"", response.url, content_type.decode("latin-1") if type(content_type) is bytes else None)
        return Document(getattr(response, "text", response.body), response.url, media_type=described.media_type)
    raise TypeError(f"a page is str, bytes, a Path or an HTTP response, not {type(response).__name__}")


def refuse_unfit(data: str | bytes, limit: int, encoding: str | None) -> None:
    if len(data) > limit:
        raise ExtractionError(too_large(limit))
    if isinstance(data, str) and _NO_MARKUP.fullmatch(data):
        raise ExtractionError(f"{data!r} is no markup; give a Path for a file, or a response for an address")
    if isinstance(data, str) or data.startswith((b"\xff\xfe", b"\xfe\xff")) or "16" in (encoding or ""):
        return
    if data.startswith(b"<\0"):
        raise ExtractionError('this is UTF-16 without a byte-order mark; set the option encoding: "utf-16le"')
    if data.startswith((b"<", b"\xef\xbb\xbf<")):
        return
    if MHTML_START.match(data):
        raise ExtractionError("this is an MHTML archive, which the command w4fc reads, and not an HTML page")
    start = data[:1024]
    what = next((name for signature, name in _SIGNATURES.items() if start.startswith(signature)), None)
    if what or len(start) - len(start.translate(None, _CONTROLS)) > len(start) / 20:
        raise ExtractionError(f"this is {what or 'binary data'}, not an HTML page")


def too_large(limit: int) -> str:
    return f"the page is larger than the limit of {limit / 2**20:g} MB (the option max_page_mb sets it)"
