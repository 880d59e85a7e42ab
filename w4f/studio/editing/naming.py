"""A name to offer for a new field, from what the page says of its node."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...runtime.engines import TEXT, Node
from ..samples import Tree

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_LAYOUT = re.compile(r"\d|^(col|row|text|btn|icon|clear|inner|wrap|container|content|left|right|odd|even)(-|$)")


def name_for(tree: Tree, node: Node, take: str = "text") -> str:
    if take in ("link", "image"):
        return take
    for hint in _hints(tree, node):
        words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", hint).lower())
        if 0 < len(words) <= 3 and (name := "_".join(words)).isidentifier() and len(name) <= 24:
            return name
    return "value"


def list_name_for(tree: Tree, item: Node) -> str:
    """`products` for items of the class `product`."""
    dom = tree.page.dom
    classes = [name for name in (dom.attr(item, "class") or "").split() if not _LAYOUT.search(name)]
    word = re.match("[a-z]{3,}", classes[0] if classes else "")
    one = word[0] if word else "row" if dom.tag(item) == "tr" else "item"
    return re.sub(
        "(?<=[^aeiou])ys$", "ies", one + ("es" if one.endswith(("ss", "x", "ch")) else "s" * (one[-1] != "s"))
    )


def _hints(tree: Tree, node: Node) -> Iterator[str]:
    dom = tree.page.dom
    for each in tree.around(node)[:3]:
        tag = dom.tag(each)
        if tag != TEXT:
            yield dom.attr(each, "itemprop") or ""
        siblings = tree.shown_children(dom.parent(each))
        at = next((at for at, other in enumerate(siblings) if other is each), 0)
        if at and (dom.tag(before := siblings[at - 1]) in ("th", "dt") or tree.text(before).endswith(":")):
            yield tree.text(before)
        if tag in _HEADINGS:
            yield "title"
        if tag == "td":
            yield from _column_heading(tree, each)
        if tag != TEXT:
            yield from (name for name in (dom.attr(each, "class") or "").split() if not _LAYOUT.search(name))


def _column_heading(tree: Tree, cell: Node) -> Iterator[str]:
    dom = tree.page.dom
    cells = dom.children(dom.parent(cell), None)
    table = next((each for each in tree.around(cell) if dom.tag(each) == "table"), None)
    headings = [] if table is None else dom.children(dom.descendant(table, "tr"), "th")
    if len(headings) == len(cells):
        yield from (tree.text(heading) for heading, each in zip(headings, cells, strict=True) if each is cell)
