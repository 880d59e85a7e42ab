"""Finds the text that names a value: a column's header, or a label before the value."""

from __future__ import annotations

from itertools import islice

from ....runtime.engines import Node
from ....runtime.extract import labels
from ...pages.page_index import PageIndex
from ...pages.paths import column_names, has_heading
from .contents import INLINE_LEVELS

_LABEL_TAGS = frozenset({"dt", "th", "label"})
# A longer text is a sentence.
MAX_LABEL_LENGTH = 40


def label_of(index: PageIndex, node: Node, *, in_column: bool) -> str:
    """The text that plainly names a node's value; empty if there is none."""
    around = islice(index.ancestors_or_self(node), INLINE_LEVELS + 1)
    cell = next((each for each in around if index.dom.tag(each) == "td"), None)
    return _column_header(index, cell) or _label_before(index, node, cell, in_column)


def _column_header(index: PageIndex, cell: Node | None) -> str:
    dom = index.dom
    if cell is None or dom.tag(row := dom.parent(cell)) != "tr" or dom.child(row, "th") is not None:
        return ""
    names = column_names(index.scope, cell) if has_heading(index.scope, row) else []
    return names[-1] if names else ""


def _label_before(index: PageIndex, node: Node, cell: Node | None, in_column: bool) -> str:
    dom, start = index.dom, index.text_range(node).start
    earlier = (text for text in reversed(index.texts[max(start - 2, 0) : start]) if dom.text(text) != ":")
    text = next(earlier, None)
    if text is None or len(label := dom.text(text)) > MAX_LABEL_LENGTH or not any(map(str.isalpha, label)):
        return ""
    outer = index.same_text_nodes(text)[1:]
    tags = set(map(dom.tag, outer))
    is_named = any("label" in (dom.attr(each, "class") or "").lower() for each in outer)
    if is_named or label.endswith(labels.COLONS) or dom.raw(index.texts[start - 1]).strip() == ":":
        return label if _value_after(index, text) is not None else ""
    is_in_row = cell is not None and "td" in tags and dom.children(dom.parent(cell), None)[1:] == [cell]
    is_bold = bool(tags & {"b", "strong"}) and is_pair(index, text, node)
    if tags & _LABEL_TAGS or (not in_column and (is_in_row or is_bold)):
        value = _value_after(index, text)
        if value is not None and (index.contains(value, node) or index.contains(node, value)):
            return label
    return ""


def _value_after(index: PageIndex, text: Node) -> Node | None:
    return next(labels.after(index.page, index.dom.parent(text), labels.key(index.dom.text(text)), None), None)


def is_pair(index: PageIndex, text: Node, node: Node) -> bool:
    """Whether some element holds just a text and the node after it."""
    return len(index.text_range(index.common_ancestor(text, node))) <= 1 + len(index.text_range(node))


def begins_with_label(index: PageIndex, node: Node) -> bool:
    """Whether a node's first text is written as a label is."""
    if not (span := index.text_range(node)):
        return False
    text = index.texts[span.start]
    tags = map(index.dom.tag, index.same_text_nodes(text))
    return index.text(text).endswith(labels.COLONS) or not _LABEL_TAGS.isdisjoint(tags)
