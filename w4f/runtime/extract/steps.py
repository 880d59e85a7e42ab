"""Steps that need more than one call of the engine, and indices."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import dropwhile, islice, takewhile
from typing import Any, TypeAlias, TypeVar

from ...nsl.errors import ExtractionError
from ..engines import CODE_TAGS, MIXED_CASE, TEXT, Engine, Node
from ..engines.readable import fold, to_lines
from ..page import Page

_T = TypeVar("_T")
Keep: TypeAlias = Callable[[Page, Node], bool]
ROW_GROUPS = frozenset({"thead", "tbody", "tfoot"})


class CssSelector(str):
    """A node test that is a selector. Any other is a tag, `*` or `TEXT`."""

    __slots__ = ()


def matcher(page: Page, test: str) -> Callable[[Node], bool]:
    """Tells whether a node passes the test."""
    tag, raw = page.dom.tag, page.dom.raw
    if isinstance(test, CssSelector):
        return page.once(_selected, test).__contains__
    if test == TEXT:
        return lambda node: tag(node) == TEXT and bool(raw(node).strip())
    if test == "*":
        return lambda node: tag(node)[0] != "#"
    return lambda node: tag(node) == test


def _selected(page: Page, selector: str) -> frozenset[Node]:
    return frozenset(page.dom.select(page.top, str(selector)))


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


def first_row(page: Page, node: Node) -> Node | None:
    dom = page.dom
    if dom.tag(node) != "table" or page.format == "xml":
        return dom.child(node, "tr")
    for child in dom.children(node, None):
        if (tag := dom.tag(child)) == "tr":
            return child
        if tag in ROW_GROUPS and (row := dom.child(child, "tr")) is not None:
            return row
    return None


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


def svg_children(page: Page, node: Node, tag: str) -> list[Node]:
    return [child for child in page.dom.children(node, None) if page.dom.tag(child) == tag]


def own_texts(page: Page, node: Node) -> list[Node]:
    """`.pcdata`"""
    dom = page.dom
    return [child for child in dom.contents(node) if dom.tag(child) == TEXT and dom.raw(child).strip()]


def texts(page: Page, node: Node) -> list[Node]:
    """`..pcdata`"""
    dom = page.dom
    code_tags = () if page.format == "xml" else CODE_TAGS
    return [text for text in dom.texts(node) if dom.raw(text).strip() and dom.tag(dom.parent(text)) not in code_tags]


def below(page: Page, node: Node, test: str) -> list[Node]:
    """The descendants that pass any node test."""
    if isinstance(test, CssSelector) or test in MIXED_CASE:
        return page.dom.select(node, str(test))
    return texts(page, node) if test == TEXT else page.dom.descendants(node, None if test == "*" else test)


def beyond(dom: Engine, node: Node) -> Node | None:
    """The first node after the subtree of `node`."""
    while node is not None:
        if (after := dom.next_sibling(node)) is not None:
            return after
        node = dom.parent(node)
    return None


def ancestors(page: Page, node: Node, test: str) -> Iterator[Node]:
    passes, parent = matcher(page, test), page.dom.parent
    while (node := parent(node)) is not None:
        if passes(node):
            yield node


def siblings(page: Page, node: Node, test: str, *, forward: bool, keep: Keep | None = None) -> Iterator[Node]:
    """The siblings on one side that pass `test` and `keep`, nearest first.

    Where a walk ended is remembered for every node that it passed over. Otherwise each record of a long list
    would walk all the others in search of a node that none has.
    """
    key = (siblings, type(test), test, forward, keep)
    if key not in page.memo:
        page.memo[key] = (matcher(page, test), {})
    passes, leads_to = page.memo[key]
    move = page.dom.next_sibling if forward else page.dom.previous_sibling
    while True:
        passed = []
        while (node := move(node)) is not None:
            if node in leads_to:
                node = leads_to[node]
                break
            if passes(node) and (keep is None or keep(page, node)):
                break
            passed.append(node)
        if len(passed) > 2:
            leads_to.update(dict.fromkeys(passed, node))
        if node is None:
            return
        yield node


def xpath(page: Page, node: Node, expression: str) -> list[Node]:
    dom = page.dom
    if dom.tag(node) == TEXT:
        return []
    try:
        result = dom.xpath(node, expression)
    except ValueError as error:
        raise ExtractionError(f"the XPath {expression!r} failed: {error}") from None
    if isinstance(result, bool):
        result = "true" if result else "false"
    elif isinstance(result, float):
        result = format(Decimal(repr(result + 0.0)), "f").removesuffix(".0")
    items = result if isinstance(result, list) else [result]
    found = [dom.new_text(item) if isinstance(item, str) else item for item in items]
    return [each for each in found if (tag := dom.tag(each)) == TEXT or tag[0] != "#"]


def attr(page: Page, node: Node, name: str) -> str | None:
    """`.getAttr` on what may be a text."""
    return None if page.dom.tag(node) == TEXT else page.dom.attr(node, name)


def lines(page: Page, node: Node) -> list[Any]:
    return to_lines(page.dom.reader.inside(node))


def plain(page: Page, text: str) -> str:
    if "<" not in text and "&" not in text and "\0" not in text:
        return fold(text)
    return page.html.text(page.html.parse("<body>" + text, None)[1])


def at(items: Sequence[_T], position: int) -> _T | None:
    return items[position] if -len(items) <= position < len(items) else None


def take(items: Iterable[_T], count: int) -> list[_T]:
    return list(islice(items, count))
