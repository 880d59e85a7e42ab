"""What every kind of archive gives, and which of its responses are pages."""

from __future__ import annotations

import re
from typing import NamedTuple, TypeAlias

from ..runtime.document import Document
from ..runtime.extractor import Takes

# The statuses of a response that holds a whole page.
PAGE_STATUSES = (200, 203)
_DATA = re.compile(r"text/(?:plain|csv|tab-separated-values)|\w+/(?:.*[+-])?(?:json|ndjson|jsonl|csv)")
_FORMATS = {
    "json": re.compile(r"\w+/(?:.*[+-])?json"),
    "xml": re.compile(r"(?:text|application)/(?!xhtml)(?:.*\+)?xml"),
}
_VAGUE = re.compile(r"text/plain|\w+/(?:octet-stream|(?:x-)?gzip)")
# The names of files and addresses of each format. wget keeps an address's query in the file's name.
FILE_ENDINGS = {
    "json": re.compile(r"\.(?:geo)?json(?:\.gz)?(?:[?@][^/]*)?\Z", re.IGNORECASE),
    "xml": re.compile(r"\.(?:xml|rss|atom|rdf)(?:\.gz)?(?:[?@][^/]*)?\Z", re.IGNORECASE),
}


class Failed(NamedTuple):
    """An input that gives no page. The message names it."""

    source: str
    message: str


Entry: TypeAlias = Document | Failed


def is_page(response: Document, *, takes: Takes) -> bool:
    """An archive also holds each page's styles, scripts and pictures, which are passed over."""
    media_type, url = response.media_type or "", response.url or ""
    if takes in _FORMATS:
        # Servers often call a feed or a dump plain text, or just bytes.
        is_vague = _VAGUE.fullmatch(media_type) and FILE_ENDINGS[takes].search(url)
        return bool(_FORMATS[takes].fullmatch(media_type) or is_vague)
    if "html" in media_type:
        return True
    # Crawlers store their own logs, and each site's rules, as plain text.
    is_content = url.startswith("http") and not url.endswith("/robots.txt")
    return takes == "text" and is_content and _DATA.fullmatch(media_type) is not None
