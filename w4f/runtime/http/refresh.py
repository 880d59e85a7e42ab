"""`<meta http-equiv="refresh">`, where it stands for a redirect."""

from __future__ import annotations

import re

from ...nsl import urls
from ...nsl.errors import BadValue, ExtractionError
from ...nsl.strings import flatten
from ..document import Document
from ..extractor import Extractor

# A delay of 0 or 1 and an address, in the HTML standard's syntax. With a longer delay the page is meant to be read.
_CONTENT = re.compile(
    r"""\s*(?:0*[01](?![0-9])|(?=\.))[0-9.]*+(?=[\s;,])\s*+[;,]?+\s*+(?:url\s*=\s*)?+(?:"([^"]*)|'([^']*)|(.*))""",
    re.IGNORECASE | re.DOTALL,
)
# It begins with a character that has no other case, which makes the search quick.
_META = re.compile(r"""-(?i:equiv\s*=\s*["']?refresh)""")
_META_BYTES = re.compile(_META.pattern.encode())


def refresh_target(extractor: Extractor, document: Document) -> str | None:
    """The other web page that this one sends a browser on to at once."""
    if not may_refresh(document.data):
        return None
    try:
        page = extractor.open_html(document)
        meta = page.dom.select_one(page.top, 'meta[http-equiv="refresh" i][content]:not(noscript *)')
        found = None if meta is None else _CONTENT.match(page.dom.attr(meta, "content") or "")
        url = found and page.base.web_url(found[1] or found[2] or found[3])
    except (ExtractionError, BadValue):
        return None
    return urls.bare(url) if url and url.partition("#")[0] != (page.url or "").partition("#")[0] else None


def gives_values(extractor: Extractor, document: Document, kind_name: str) -> bool:
    """Whether the page is one of its kind. Its own address and a count of 0 are what any page gives."""
    kind = extractor.kind(kind_name or None)
    try:
        page = extractor.open(document, kind=kind)
        strings = extractor.strings(page, kind)
        if all(text in (page.url, "0") for text in flatten(strings)):
            return False
        kind.build(page, strings)
    except (ExtractionError, BadValue):
        return False
    return True


def may_refresh(data: str | bytes) -> bool:
    """The attribute is quick to find, and its absence spares most pages a parse."""
    return bool(_META.search(data) if isinstance(data, str) else _META_BYTES.search(data))
