"""Takes the pages out of a file that a browser saved as MHTML or HAR. Any other file is a page as it is."""

from __future__ import annotations

import os
import re
from codecs import BOM_UTF8

from ..nsl.errors import ExtractionError
from ..nsl.mapping import warn
from ..runtime.document import MHTML_START, Document, Html, read
from ..runtime.extractor import Takes
from .entries import Entry, Failed

PAGE_ENDINGS = (".html", ".htm", ".xhtml", ".mhtml", ".mht", ".har")
DATA_ENDINGS = (".json", ".xml", ".rss", ".atom")
# Such a file holds pictures too, so it may be larger than a page. It is read into memory whole.
MAX_ARCHIVE_BYTES = 512 * 2**20
_MHTML_ENDINGS = (".mhtml", ".mht", ".mhtml.gz", ".mht.gz")
_HAR_ENDINGS = (".har", ".har.gz")
_HAR_START = re.compile(rb'\W{0,9}\{\s*"log"\s*:\s*\{\s*"version"')


def is_har(name: str) -> bool:
    return name.lower().endswith(_HAR_ENDINGS)


def largest_file(name: str, page_limit: int) -> int:
    """How many bytes a file of this name may have."""
    return MAX_ARCHIVE_BYTES if name.lower().endswith(_MHTML_ENDINGS + _HAR_ENDINGS) else page_limit


def unpacked(file: Document, *, takes: Takes = "html") -> list[Entry]:
    """The pages in a file's content. Its `url` is for a page that has none of its own."""
    name, data = file.name or "the page", file.data
    # What has a media type is a page already: it was fetched, or taken out of an archive.
    if file.media_type or not isinstance(data, bytes):
        return [file]
    if not (name.lower().endswith(_MHTML_ENDINGS + _HAR_ENDINGS) or MHTML_START.match(data)):
        if takes == "html" and _HAR_START.match(data):
            return [Failed(name, f"{name}: this is a HAR file, so its name must end in .har")]
        return [file]
    from . import har, mhtml

    try:
        if len(data) > MAX_ARCHIVE_BYTES:
            raise ExtractionError(f"the file is larger than the limit of {MAX_ARCHIVE_BYTES // 2**20} MB")
        if is_har(name):
            return har.pages_of(data, name, takes=takes)
        page = mhtml.page_of(data.removeprefix(BOM_UTF8).lstrip())
    except ExtractionError as error:
        return [Failed(name, f"{name}: {error}")]
    return [page._replace(url=page.url or file.url, name=file.name)]


def read_page(html: Html, limit: int, url: str | None = None, *, takes: Takes = "html") -> Document:
    """The one page that a tool looks at. Of several in a HAR file it is the one at `url`, else the first.

    `limit` is the size of the largest page. Raises `ExtractionError`.
    """
    file = read(html, largest_file(os.fspath(html), limit) if isinstance(html, os.PathLike) else limit)
    entries = unpacked(file, takes=takes)
    addresses = [each.source if isinstance(each, Failed) else each.url for each in entries]
    page = entries[addresses.index(url) if url in addresses else 0]
    if isinstance(page, Failed):
        raise ExtractionError(page.message)
    if len(entries) > 1 and url not in addresses:
        if url:
            raise ExtractionError(f"{file.name} holds {len(entries)} pages, and none is {url}; the first is {page.url}")
        warn(f"{file.name} holds {len(entries)} pages; this is the first, {page.url}")
    return page
