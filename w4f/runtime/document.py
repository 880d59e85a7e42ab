"""Whatever a user hands over as a page, as markup with its address and charset."""

from __future__ import annotations

import os
import re
from codecs import BOM_UTF8
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias

from ..nsl.errors import ExtractionError

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
_JSON = re.compile(r"\s*application/(?:[\w.-]+\+)?json\b", re.IGNORECASE)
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
_CONTROLS = bytes([*range(9), 11, *range(14, 27), *range(28, 32)])


class Response(Protocol):
    """A response from httpx, requests or Scrapy."""

    @property
    def url(self) -> Any: ...

    @property
    def headers(self) -> Any: ...


class Markup(NamedTuple):
    """`encoding` is what the transport said, and `name` is what errors call the page."""

    data: str | bytes
    url: str | None = None
    encoding: str | None = None
    name: str | None = None


Html: TypeAlias = str | bytes | os.PathLike[str] | Response | Markup


def served(body: bytes, url: str | None, content_type: str | None) -> Markup:
    """A server's answer. JSON is one text, as in a browser, so that no `<` or `&` in it is taken for markup."""
    found = _CHARSET.search(content_type or "")
    if _JSON.match(content_type or "") and body.removeprefix(BOM_UTF8).lstrip()[:1] in (b"{", b"["):
        return Markup(b"<plaintext>" + body.removeprefix(BOM_UTF8), url, found[1] if found else "utf-8")
    return Markup(body, url, found[1] if found else None)


def read(html: Html, limit: int) -> Markup:
    """Reads no more of a file than it takes to know that it is past `limit` bytes."""
    if isinstance(html, str | bytes | Markup):
        markup = html if isinstance(html, Markup) else Markup(html)
        # A file that was read as text still begins with its byte-order mark.
        return markup._replace(data=markup.data[1:]) if markup.data[:1] == "\ufeff" else markup
    if isinstance(html, bytearray | memoryview):
        return Markup(bytes(html))
    if isinstance(html, os.PathLike):
        with Path(html).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            return Markup(file.read(size if 0 < size <= limit else limit + 1), name=os.fspath(html))
    response: Any = html
    if hasattr(response, "content") and hasattr(response, "headers"):
        try:
            url = str(response.url) if response.url else None
        except RuntimeError:  # An httpx response that was built by hand has no address.
            url = None
        return served(response.content, url, response.headers.get("content-type"))
    if hasattr(response, "body") and hasattr(response, "url"):
        return Markup(getattr(response, "text", response.body), response.url)
    raise TypeError(f"a page is str, bytes, a Path or an HTTP response, not {type(html).__name__}")


def refuse_unfit(data: str | bytes, limit: int, encoding: str | None) -> None:
    if len(data) > limit:
        raise ExtractionError(too_large(limit))
    if isinstance(data, str) and _NO_MARKUP.fullmatch(data):
        raise ExtractionError(f"{data!r} is no markup; give a Path for a file, or a response for an address")
    if isinstance(data, str) or data.startswith((b"\xff\xfe", b"\xfe\xff")) or "16" in (encoding or ""):
        return
    if data.startswith(b"<\0"):
        raise ExtractionError('this is UTF-16 without a byte-order mark; set the option encoding: "utf-16le"')
    if data.startswith(b"<"):
        return
    start = data[:1024]
    what = next((name for signature, name in _SIGNATURES.items() if start.startswith(signature)), None)
    if what or len(start) - len(start.translate(None, _CONTROLS)) > len(start) / 20:
        raise ExtractionError(f"this is {what or 'binary data'}, not an HTML page")


def too_large(limit: int) -> str:
    return f"the page is larger than the limit of {limit / 2**20:g} MB (the option max_page_mb sets it)"
