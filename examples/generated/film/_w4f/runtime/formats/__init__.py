"""The formats beside HTML that a kind can read, one in each module, and what their readers share."""

from __future__ import annotations

from typing import Protocol

from ...nsl.errors import ExtractionError
from ..document import Document, too_large
from ..engines import Engine
from ..page import FormatName, Page

_GZIP = b"\x1f\x8b"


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
