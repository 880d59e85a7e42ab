"""Opens the pages of examples, which are HTML or JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from ...archives.unpacking import read_page
from ...compiler import compile_expression
from ...runtime.document import Document, Html
from .page_index import PageIndex

_BEGINS_AS_JSON = re.compile(r'\ufeff?\s*(?:\{\s*["}]|\[\s*(?:[\[\]{"]|-?\d[\d.]*\s*,))')
_LONGEST_BEGINNING = 1024


def open_pages(pages: Sequence[Html]) -> list[PageIndex]:
    """Raises `OSError`, or `ExtractionError` for what is neither HTML nor JSON."""
    as_html = compile_expression("h1.txt")
    documents = [read_page(page, as_html.options.max_page_bytes) for page in pages]
    # One kind reads one format, so the first page decides, and one in the other format gets the wrapper's message.
    opener = compile_expression('json "@"') if is_json(documents[0]) else as_html
    return [PageIndex.of(opener.open(document, tidy=True)) for document in documents]


def is_json(document: Document) -> bool:
    start = document.data[:_LONGEST_BEGINNING]
    text = start if isinstance(start, str) else start.decode(json.detect_encoding(start), "ignore")
    return _BEGINS_AS_JSON.match(text) is not None
