"""`.after`: the value that stands after a label. `.restOfLine`: the text up to the line's end or the next label."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

from ..engines import BLOCKS, CODE_TAGS, TEXT, Engine, Node, readable
from ..engines.readable import INVISIBLE, NodeTest, fold, to_text
from ..page import Page
from . import label_search, steps
from .label_search import COLONS, key

_BOUNDS = frozenset({"tr", "li", "dl"})
_PASSED_OVER = CODE_TAGS | {"br"}
_FORMATTING = frozenset({"b", "i", "em", "strong", "u", "sub", "sup", "mark", "abbr", "code", "font", "wbr"})
_BOLD_WEIGHTS = ("bold", "bolder", "600", "700", "800", "900")
# A longer text that ends in a colon is a sentence, which may well be a value.
_LONGEST_LABEL = 80
_RAISED_FOOTNOTE = re.compile(r"(?:(?:\[[^][]*\]|\([^()]*\)|[*†‡]) ?)+")
_FOOTNOTE = re.compile(r"(?:\[(?:\d+|[a-z]|(?i:note) \d+)\] ?)+")


def after(page: Page, node: Node, label: str | Callable[[str], object], fence: Any) -> Iterator[Node]:
    """`label` is a `key`, or a test of the text. A value beyond the node must lie before the `flow.Fence`, if any."""
    dom = page.dom
    found = (
        label_search.named(page, node, label) if isinstance(label, str) else label_search.matching(page, node, label)
    )
    for each in found:
        if dom.tag(dom.parent(each)) not in CODE_TAGS:
            value, outside = _value(page, each, node)
            is_fenced = bool(outside and fence)
            if value is not None and not is_fenced:
                yield value


def text(page: Page, value: Node, omit: NodeTest | None = None) -> str:
    """`.txt` of a label's value. One that begins as bare text goes on through formatting."""
    dom = page.dom
    if dom.tag(value) != TEXT:
        whole = dom.text(value) if omit is None else to_text(dom.reader.inside(value, omit))
        return _after_colon(whole, is_bare=False)

    def ends_value(element: Node) -> bool:
        if dom.tag(element) not in _FORMATTING or _is_footnote(dom, element):
            return True
        return _has_colon(dom, element) and _is_like_a_label(dom, element, _label_before(dom, value))

    pieces: list[str] = []
    dom.reader.collect(_from(dom, value), pieces, omit, ends_value)
    return _after_colon(to_text(pieces), is_bare=True)


def _from(dom: Engine, node: Node | None) -> Iterator[Node]:
    """The node and its later siblings."""
    while node is not None:
        yield node
        node = dom.next_sibling(node)


def _after_colon(value: str, *, is_bare: bool) -> str:
    """A colon that begins a value belongs to the label. In an element of its own, only one that stands apart does."""
    if value.startswith(COLONS) and (is_bare or value[:2] == ": " or value[0] != ":"):
        return value[1:].lstrip()
    return value


def _value(page: Page, label: Node, scope: Node) -> tuple[Node | None, bool]:
    """The label's value, and whether that lies outside `scope`."""
    dom = page.dom
    node, outside = label, False
    while node is not None and (tag := dom.tag(node)) not in _BOUNDS:
        outside = outside or node is scope
        value = _past_fillers(dom, dom.next_sibling(node), dom.next_sibling)
        if tag == "dt":
            return (value if value is not None and dom.tag(value) == "dd" else None), outside
        if value is not None:
            return (None if _is_no_value(page, value, node) else value), outside
        node = dom.parent(node)
    return None, False


def _past_fillers(dom: Engine, node: Node | None, move: Callable[[Node], Node | None]) -> Node | None:
    while node is not None and _is_filler(dom, node):
        node = move(node)
    return node


def _is_filler(dom: Engine, node: Node) -> bool:
    """Whether the node can stand between a label and its value."""
    tag = dom.tag(node)
    if tag == TEXT:
        return fold(dom.raw(node)) in ("", *COLONS)
    if tag in _PASSED_OVER or tag[0] == "#":
        return True
    return dom.raw(node).strip().strip(INVISIBLE).strip() in COLONS or (tag == "sup" and _is_footnote(dom, node))


def _is_footnote(dom: Engine, element: Node) -> bool:
    pattern = _RAISED_FOOTNOTE if dom.tag(element) == "sup" else _FOOTNOTE
    return pattern.fullmatch(dom.text(element)) is not None


def _is_no_value(page: Page, node: Node, holder: Node) -> bool:
    """Whether what follows a label is another label. `holder` is the sibling before it, which is or holds the label."""
    dom = page.dom
    tag = dom.tag(node)
    if tag == TEXT:
        return dom.tag(holder) == TEXT and _has_colon(dom, holder) and _has_colon(dom, node)
    if tag in ("th", "td") and _is_column_header(page, node):
        return True
    inner = dom.raw(node)
    if not any(colon in inner for colon in COLONS) and not _precedes_colon(dom, node):
        return False
    label = _label_before(dom, node)
    if _is_next_label(dom, node, label):
        return True
    # <p><b>ISBN:</b></p><p><b>Pages:</b> 200</p>: the next line has a label of its own. A cell is a value all the same.
    is_next_line = tag not in BLOCKS or (_kind(dom, node) == _kind(dom, holder) and tag != "td")
    kinds = {_kind(dom, each) for each in label}
    opening = _first_elements(dom, node)[1:]
    has_label = any(_kind(dom, each) in kinds and _has_colon(dom, each) for each in opening)
    return is_next_line and has_label and _has_colon(dom, holder)


def _is_column_header(page: Page, cell: Node) -> bool:
    """Whether the cell is in the header of a table that has further rows."""
    dom = page.dom
    row = dom.parent(cell)
    group = dom.parent(row)
    if dom.tag(group) != "thead" and dom.tag(cell) != "th":
        return False
    header = page.once(_header_texts, dom.parent(group) if dom.tag(group) in steps.ROW_GROUPS else group)
    return bool(header) and dom.text(row) in header


def _header_texts(page: Page, table: Node) -> frozenset[str]:
    """The text of each header row, by which a repeat of it is known too."""
    rows = steps.rows(page, table)
    header = steps.header_rows(page, table, rows)
    if len(header) == len(rows) > 1 and len(page.dom.children(rows[0], None)) > 2:
        header = rows[:1]  # All cells are `th`. With two columns, they are labels and values.
    return frozenset(map(page.dom.text, header) if len(header) < len(rows) else ())


def _is_next_label(dom: Engine, element: Node, label: list[Node]) -> bool:
    """Whether the element, or one inside it that has all its text, is a label like the one in the `label` elements."""
    if not _has_colon(dom, element):
        return False
    whole = key(dom.raw(element))
    wrappers = [each for each in _first_elements(dom, element) if key(dom.raw(each)) == whole]
    return any(_is_like_a_label(dom, each, label) for each in wrappers)


def _is_like_a_label(dom: Engine, element: Node, label: list[Node]) -> bool:
    weight = readable.declarations(dom.attr(element, "style") or "").get("font-weight")
    is_bold = dom.tag(element) in ("b", "strong", "th") or weight in _BOLD_WEIGHTS
    return is_bold or any(_kind(dom, element) == _kind(dom, each) for each in label)


def _has_colon(dom: Engine, node: Node) -> bool:
    """Whether the node is as short as a label, and ends in a colon or is followed by one."""
    own = fold(dom.raw(node))
    return 0 < len(own) <= _LONGEST_LABEL and (own.endswith(COLONS) or _precedes_colon(dom, node))


def _precedes_colon(dom: Engine, node: Node) -> bool:
    for each in _from(dom, dom.next_sibling(node)):
        tag = dom.tag(each)
        if tag in BLOCKS and tag != "td":
            return False
        if (tag == TEXT or tag[0] != "#") and (following := fold(dom.raw(each))):
            # <b>12</b>:30 is a time.
            is_in_a_number = following[1:2].isdecimal() and dom.raw(node)[-1:].isdecimal()
            return following.startswith(COLONS) and not is_in_a_number
        if tag[0] != "#":
            return False
    return False


def _kind(dom: Engine, node: Node) -> tuple[str, frozenset[str]]:
    """A node's tag and classes."""
    tag = dom.tag(node)
    return tag, frozenset(() if tag == TEXT else (dom.attr(node, "class") or "").split())


def _label_before(dom: Engine, value: Node) -> list[Node]:
    """The elements that end with the text before this value, outermost first."""
    found = []
    node = _past_fillers(dom, dom.previous_sibling(value), dom.previous_sibling)
    while node is not None and dom.tag(node) != TEXT:
        found.append(node)
        node = _past_fillers(dom, steps.at(dom.contents(node), -1), dom.previous_sibling)
    return found


def _first_elements(dom: Engine, element: Node) -> list[Node]:
    """The element and those that it begins with, outermost first."""
    found = []
    while element is not None and dom.tag(element) != TEXT:
        found.append(element)
        element = _past_fillers(dom, steps.at(dom.contents(element), 0), dom.next_sibling)
    return found
