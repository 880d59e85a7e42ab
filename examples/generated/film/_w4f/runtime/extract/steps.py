"""Steps that need more than one call of the engine, and indices."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import dropwhile, takewhile
from typing import TypeVar

from ..engines import CODE_TAGS, Node
from ..page import Page

_T = TypeVar("_T")
ROW_GROUPS = frozenset({"thead", "tbody", "tfoot"})


def rows(page: Page, node: Node) -> list[Node]:
    """`.tr`, which in a table looks through the row groups."""
    dom = page.dom
    if dom.tag(node) != "table" or page.format == "xml":
        return dom.children(node, "tr")
    found = []
    for child in dom.children(node, None):
        if (tag := dom.tag(child)) == "tr":
            found.append(child)
        elif tag in ROW_GROUPS:
            found += dom.children(child, "tr")
    return found


def header_rows(page: Page, table: Node, every_row: list[Node]) -> list[Node]:
    """A table's `thead`, or else its leading rows of `th` alone, or else its first row that has a cell."""
    dom = page.dom
    head = dom.child(table, "thead")
    if head is not None and (header := dom.children(head, "tr")):
        return header
    filled = (row for row in every_row if dom.children(row, None))
    if (first := next(filled, None)) is None or not has_only_headers(page, first):
        return [] if first is None else [first]
    return [first, *takewhile(partial(has_only_headers, page), filled)]


def has_only_headers(page: Page, row: Node) -> bool:
    """Whether a row's cells are all `th`, but for empty ones in the corner before them."""
    dom = page.dom
    cells = dropwhile(lambda cell: dom.tag(cell) == "td" and not dom.text(cell), dom.children(row, None))
    return {dom.tag(cell) for cell in cells} & {"td", "th"} == {"th"}


def join_texts(page: Page) -> None:
    """Makes one pcdata of texts that a comment splits."""
    if page.dom.splits_text(page.root):
        page.dom.tidy(page.root, None, ())


def texts(page: Page, node: Node) -> list[Node]:
    """`..pcdata`"""
    dom = page.dom
    code_tags = () if page.format == "xml" else CODE_TAGS
    return [text for text in dom.texts(node) if dom.raw(text).strip() and dom.tag(dom.parent(text)) not in code_tags]


def at(items: Sequence[_T], position: int) -> _T | None:
    return items[position] if -len(items) <= position < len(items) else None
