"""A page at a glance: a short spec that has a rule and a sample value for each thing that the page holds."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from ...compiler import compile_expression
from ...hel.vocabulary import is_known_tag
from ...nsl.errors import ExtractionError
from ...runtime.document import Document
from ...runtime.formats import unzipped
from ...runtime.opening import TEXT_TYPE
from ...runtime.page import FormatName
from ..pages.opening import is_json
from ..pages.page_index import PageIndex
from .json_data import json_sections
from .markup import MarkupSurvey
from .samples import sampled
from .text import outline_text
from .xml_data import xml_sections

__all__ = ["outline"]

_EXPRESSIONS = {"html": "h1.txt", "json": 'json "@"', "xml": "xml.txt"}
_ROOT_TAG = re.compile(r"\s*(?=<)(<\?xml\b)?(?:<!--.*?-->|[^<]|<[?!])*+<([\w:.-]+)", re.DOTALL)
_LONGEST_BEGINNING = 4096
# There is hardly ever room for more entries of one sort than one in so many lines.
_LINES_PER_ENTRY = 12


def outline(document: Document, most_lines: int = 100) -> str:
    """Raises `ExtractionError` for what is no page, or has no value in it."""
    limit = compile_expression("h1.txt").options.max_page_bytes
    document = document._replace(data=unzipped(document.data, limit))
    page = compile_expression(_EXPRESSIONS[_format_of(document)]).open(document, tidy=True)
    if TEXT_TYPE in page.memo:
        raise ExtractionError(f"{page.name}: this is {page.memo[TEXT_TYPE]}, not a page of HTML, JSON or XML")
    index = PageIndex.of(page)
    heading = f"{page.name}: {page.format.upper()}, {max(len(document.data) / 1000, 0.1):,.1f} kB"
    with _without_warnings():
        if page.format == "json":
            sections = json_sections(page.data)
        elif page.format == "xml":
            sections = xml_sections(page)
        else:
            sections = MarkupSurvey(index, most_lines // _LINES_PER_ENTRY + 1).sections()
            heading += ". Hidden parts and most menus are passed over."
        sections = sampled(index, sections, most_lines)
    if not any(section.entries for section in sections):
        hint = "; perhaps a script fills it in" if page.format == "html" else ""
        raise ExtractionError(f"{page.name}: no value was found on it{hint}")
    return outline_text(heading, sections, most_lines)


@contextmanager
def _without_warnings() -> Iterator[None]:
    """Many rules are tried that are never shown, and a warning about one of those would only puzzle."""

    def drop(record: logging.LogRecord) -> bool:
        return False

    logging.getLogger("w4f").addFilter(drop)
    try:
        yield
    finally:
        logging.getLogger("w4f").removeFilter(drop)


def _format_of(document: Document) -> FormatName:
    """What a page is, by how it begins, and else by what it is called."""
    called = document.media_type or (document.name or "").lower().removesuffix(".gz")
    start = document.data[:_LONGEST_BEGINNING]
    # Without its zero bytes, UTF-16 spells its tags as any other encoding does.
    text = start if isinstance(start, str) else start.replace(b"\0", b"").decode("ascii", "ignore")
    root = _ROOT_TAG.match(text)
    if is_json(document) or (called.endswith("json") and not text.lstrip().startswith("<")):
        return "json"
    if root is None or root[2].lower() == "html":
        return "html"
    is_html = "html" in called.rpartition(".")[2] or called.endswith(".htm") or is_known_tag(root[2].lower())
    return "xml" if root[1] or called.endswith("xml") or not is_html else "html"
