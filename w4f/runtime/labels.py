"""`.after`: the value that stands after a label."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from . import flow
from .engines import HIDDEN, TEXT, Node
from .page import Page

_BOUNDS = frozenset({"tr", "li", "dl"})
_PASSED_OVER = HIDDEN | {"br"}
_COLONS = (":", "：")


def key(text: str) -> str:
    """What is left of a label without its case, spacing and final colon."""
    text = " ".join(text.split()).casefold()
    return text[:-1].rstrip() if text.endswith(_COLONS) else text


def after(page: Page, node: Node, label: str | Callable[[str], object], fence: flow.Fence | None) -> Iterator[Node]:
    """`label` is a `key`, or a test of the text. A value beyond the node must lie before the fence."""
    dom = page.dom
    for text in _named(page, node, label) if isinstance(label, str) else _matching(page, node, label):
        if dom.tag(dom.parent(text)) not in HIDDEN:
            value, outside = _value(page, text, node)
            if value is not None and not (outside and fence and not flow.is_before(page, value, fence)):
                yield value


def without_colon(page: Page, value: Node) -> Node:
    """The value as it is read: a colon that begins a text belongs to the label."""
    dom = page.dom
    if dom.tag(value) == TEXT and (text := dom.raw(value).lstrip()).startswith(_COLONS):
        return dom.new_text(text[1:])
    return value


def _matching(page: Page, node: Node, test: Callable[[str], object]) -> Iterator[Node]:
    raw = page.dom.raw
    return (text for text in page.dom.texts(node) if (words := raw(text).split()) and test(" ".join(words)))


def _named(page: Page, node: Node, label: str) -> list[Node]:
    # Rules ask one node for several labels in a row, so the last node's texts are kept.
    last = page.memo.get(_named)
    if last is None or last[0] is not node:
        texts = list(page.dom.texts(node))
        last = page.memo[_named] = (node, texts, list(map(page.dom.raw, texts)))
    return [text for text, raw in zip(last[1], last[2], strict=True) if key(raw) == label]


def _value(page: Page, label: Node, scope: Node) -> tuple[Node | None, bool]:
    """The label's value, and whether that lies outside `scope`."""
    dom = page.dom
    node, outside = label, False
    while node is not None and (tag := dom.tag(node)) not in _BOUNDS:
        outside = outside or node is scope
        value = dom.next_sibling(node)
        while value is not None and _is_filler(page, value):
            value = dom.next_sibling(value)
        if tag == "dt":
            return (value if value is not None and dom.tag(value) == "dd" else None), outside
        if value is not None:
            return value, outside
        node = dom.parent(node)
    return None, False


def _is_filler(page: Page, node: Node) -> bool:
    tag = page.dom.tag(node)
    return page.dom.raw(node).strip() in ("", *_COLONS) if tag == TEXT else tag in _PASSED_OVER or tag[0] == "#"
