"""Aligns the values of similar items, so that each column holds one field."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...runtime.engines import BLOCKS, Node
from ...runtime.extract import steps
from .page_index import PageIndex

_PROSE = 40


@dataclass
class ItemColumn:
    """One field of a list's items: the nodes that each item has for it."""

    nodes: dict[Node, list[Node]]

    @property
    def many(self) -> bool:
        return any(len(own) > 1 for own in self.nodes.values())

    @property
    def every(self) -> list[Node]:
        return [node for own in self.nodes.values() for node in own]


def value_nodes(index: PageIndex, top: Node) -> Iterator[Node]:
    """The values in a node: each text, or the element that is all one text or one passage of prose."""
    dom, span, last = index.dom, index.text_range(top), None
    for text in index.texts[span.start : span.stop]:
        if last is not None and index.contains(last, text):
            continue
        last = text
        for each in index.ancestors_or_self(text):
            if each is not text and (len(index.text_range(each)) == 1 and last is text or _is_prose(index, each)):
                last = each
            if each is top or dom.tag(each) in BLOCKS:
                break
        yield last


def _is_prose(index: PageIndex, element: Node) -> bool:
    dom = index.dom
    if index.length(element) < _PROSE or len(index.text_range(element)) > 60:
        return False
    own = sum(map(index.length, steps.own_texts(index.page, element)))
    return own >= _PROSE and not any(dom.tag(child) in BLOCKS for child in dom.children(element, None))


def columns(index: PageIndex, found: dict[Node, Sequence[Node]], *, many: bool | None = None) -> list[ItemColumn]:
    """Aligns the nodes that were `found` in each item.

    Similar siblings form one list-valued column if `many` says so, or by default if their number varies.
    """
    ways = {(item, node): _steps_to(index, item, node) for item, nodes in found.items() for node in nodes}
    counts: dict[tuple[str, ...], Counter[int]] = defaultdict(Counter)
    for way in ways.values():
        for depth, (_, _, count) in enumerate(way):
            counts[tuple(step for step, _, _ in way[: depth + 1])][count] += 1
    lined: dict[object, dict[Node, list[Node]]] = defaultdict(dict)
    for (item, node), way in ways.items():
        names = tuple(step for step, _, _ in way)
        varies = [len(counts[names[: depth + 1]]) > 1 if many is None else many for depth in range(len(names))]
        fixed = [not varied or name[:2] in ("td", "#t") for name, varied in zip(names, varies, strict=True)]
        key = (names, tuple(at for (_, at, _), is_fixed in zip(way, fixed, strict=True) if is_fixed))
        lined[key].setdefault(item, []).append(node)
    return list(map(ItemColumn, lined.values()))


def _steps_to(index: PageIndex, item: Node, node: Node) -> list[tuple[str, int, int]]:
    """Each step from an item, or from beside it, down to a node, with its place among the like and their number."""
    way = []
    for each in index.ancestors_or_self(node):
        if each is item:
            break
        step = index.signature(each)
        if (parent := index.dom.parent(each)) is index.dom.parent(item):
            way.append((f"+{step}", 0, 1))
            break
        siblings = steps.own_texts(index.page, parent) if step == "#text" else index.dom.children(parent, None)
        like = [other for other in siblings[:200] if index.signature(other) == step]
        way.append((step, like.index(each) if each in like else len(like), len(like)))
    return way[::-1]
