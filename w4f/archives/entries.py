"""What every kind of archive gives, and which of its responses are pages."""

from __future__ import annotations

import re
from typing import NamedTuple, TypeAlias

from ..runtime.document import Document

# The statuses of a response that holds a whole page.
PAGE_STATUSES = (200, 203)
_DATA = re.compile(r"text/(?:plain|csv|tab-separated-values)|\w+/(?:.*[+-])?(?:json|ndjson|jsonl|csv)")


class Failed(NamedTuple):
    """An input that gives no page. The message names it."""

    source: str
    message: str


Entry: TypeAlias = Document | Failed


def is_page(response: Document, *, takes_text: bool) -> bool:
    """An archive also holds each page's styles, scripts and pictures, which are passed over.

    `takes_text` is for a kind that reads only the root's text, to which JSON, CSV and plain text are pages too.
    """
    media_type, url = response.media_type or "", response.url or ""
    if "html" in media_type:
        return True
    # Crawlers store their own logs, and each site's rules, as plain text.
    is_content = url.startswith("http") and not url.endswith("/robots.txt")
    return takes_text and is_content and _DATA.fullmatch(media_type) is not None
