"""The formats beside HTML that a kind can read, one in each module, and what their readers share."""

from __future__ import annotations

import re
from typing import Protocol

from ...nsl.errors import ExtractionError, glimpse
from ..document import Document, too_large
from ..engines import Engine
from ..page import FormatName, Page

# The roots of a server's error pages, which can happen to be well-formed XML.
ERROR_PAGE_ROOTS = ("html", "body", "center", "h1", "h2")
_GZIP = b"\x1f\x8b"
_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html|head|body|title|h[1-3]|center)[\s>]", re.IGNORECASE
)
_HEADING = re.compile(r"<(?:title|h1)[^<>]*>([^<]+)", re.IGNORECASE)
# How much of a page is searched for what an error can say about it.
_START_LENGTH = 4096


class PageFormat(Protocol):
    """A reader of pages. `accept` is the header that asks a server for its format."""

    name: FormatName
    accept: str

    def parse(self, document: Document, html: Engine, /) -> Page:
        """Raises `ExtractionError` for a page of another format. `html` is the engine for HTML in its strings."""


def unzipped(data: str | bytes, limit: int) -> str | bytes:
    """The content of a gzip file, as sitemaps and dumps are served; anything else as it is."""
    if isinstance(data, bytes) and data.startswith(_GZIP) and len(data) <= limit:
        import gzip
        import io
        import zlib

        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise ExtractionError(f"this is not a whole gzip file: {error}") from None
    if len(data) > limit:
        raise ExtractionError(too_large(limit))
    return data


def wrong_format(wanted: str, text: str, fault: str) -> ExtractionError:
    """The error for a page that is not in the `wanted` format. `fault` is what its parser said."""
    start = text[:_START_LENGTH]
    if not text.strip():
        return ExtractionError(f"the page is empty, and so is not {wanted}")
    if _HTML_START.match(start):
        heading = _HEADING.search(start)
        return ExtractionError(
            f"this is an HTML page, not {wanted}: {glimpse((heading[1] if heading else start).strip())}"
        )
    return ExtractionError(f"this is not {wanted}: {fault}; it begins {glimpse(start.strip())}")
