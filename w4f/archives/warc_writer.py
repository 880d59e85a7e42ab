"""Writes pages as a WARC file, for other tools."""

from __future__ import annotations

import io
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import BinaryIO

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from ..runtime.document import Document


def write_warc(pages: Iterable[Document], file: BinaryIO, *, zipped: bool) -> int:
    """Writes a response record for each page, and gives their number. `zipped` packs each record on its own."""
    writer = WARCWriter(file, gzip=zipped, warc_version="1.1")
    writer.write_record(writer.create_warcinfo_record("", {"software": "w4f", "format": "WARC File Format 1.1"}))
    count = 0
    for page in pages:
        # A browser gives a page as text.
        body, encoding = (
            (page.data.encode(errors="replace"), "utf-8") if isinstance(page.data, str) else (page.data, page.encoding)
        )
        content_type = (page.media_type or "text/html") + (f"; charset={encoding}" if encoding else "")
        headers = [("Content-Type", content_type), ("Content-Length", str(len(body)))]
        moment = (page.fetched_at or datetime.now(UTC)).astimezone(UTC)
        record = writer.create_warc_record(
            page.url or "",
            "response",
            payload=io.BytesIO(body),
            length=len(body),
            warc_headers_dict={"WARC-Date": f"{moment:%Y-%m-%dT%H:%M:%S.%fZ}"},
            http_headers=StatusAndHeaders("200 OK", headers, protocol="HTTP/1.1"),
        )
        writer.write_record(record)
        count += 1
    return count
