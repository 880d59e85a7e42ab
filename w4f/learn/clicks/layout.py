"""How a clicked node stands to others: whether it is another of them, or a further part of their items."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from ...runtime.engines import BLOCKS, Node
from ...runtime.page import Page
from .. import naming
from ..pages import repeats
from ..pages.page_index import PageIndex
from ..pages.texts import FREE_KINDS, value_kind
from .shown import look_alikes
from .tables import cell_around


def are_alike(page: Page, first: Node, second: Node) -> bool:
    """Whether two nodes stand in the same place of two items of one list."""
    index, dom = PageIndex.of(page), page.dom
    cells = cell_around(page, first), cell_around(page, second)
    labels = [naming.label_of(index, node) for node in (first, second)]
    if all(labels) and labels[0] != labels[1] and not (cells[0] and cells[0].table.header):
        return False
    if cells[0] and cells[1] and cells[0].node is not cells[1].node:
        one, other = cells[0].table, cells[1].table
        is_one_table = one is other or (bool(one.header) and one.columns == other.columns)
        return is_one_table and cells[0].position == cells[1].position
    if (items := _items(index, first, second)) is None:
        return False
    if dom.tag(items[0]) in ("td", "th") and len(index.text_range(items[0])) <= repeats.MAX_TEXTS_OF_A_CELL:
        return False
    ways = [_ways(index, item, node) for item, node in zip(items, (first, second), strict=True)]
    return dom.tag(items[0]) == dom.tag(items[1]) and any(
        _have_one_role(index, node, ways[1][way]) for way, node in ways[0].items() if way in ways[1]
    )


def is_record(page: Page, first: Node, second: Node) -> bool:
    """Whether the items in which two like nodes stand have more to take than their text."""
    index, dom = PageIndex.of(page), page.dom
    cells = cell_around(page, first), cell_around(page, second)
    if cells[0] and cells[1] and cells[0].row is not cells[1].row:
        return True
    levels = repeats.item_levels({index.scope: [first, second]})
    if not levels:
        return False
    for item, node in zip(levels[0][index.scope], (first, second), strict=True):
        if item not in look_alikes(page, node) or repeats.has_followers(index, levels[0][index.scope]):
            return True
        has_address = dom.select_one(item, "a[href], img") is not None
        if has_address and dom.tag(item) in BLOCKS:
            return True
    return False


def wider_items(page: Page, items: Sequence[Node], node: Node) -> list[Node] | None:
    """If a node lies beside one of a list's items, the items of the records that it is a part of.

    Those are elements around the items; or, for records without an element of their own, the first node of each.
    """
    index, dom = PageIndex.of(page), page.dom
    level = list(items)
    while len(set(level)) == len(level) > 1 and page.root not in level:
        if any(index.contains(item, node) for item in level):
            return level
        if heads := _heads(index, level, node):
            return heads
        level = [dom.parent(item) for item in level]
    return None


def _heads(index: PageIndex, items: list[Node], node: Node) -> list[Node] | None:
    """The first nodes of the records, if each item has a sibling like the one that holds the node."""
    dom, parents = index.dom, {index.dom.parent(item) for item in items}
    holder = next((each for each in index.ancestors_or_self(node) if dom.parent(each) in parents), None)
    if holder is None or len(parents) == len(items) or repeats.are_similar(index, items[0], holder):
        return None
    before, after = (repeats.neighbours(index, items, holder, forward=forward) for forward in (False, True))
    if len(before) == len(items) > len(after) and not index.is_text(holder):
        return before
    follows = index.number[items[0]] < index.number[holder]
    return items if follows and len(after) > max(1, len(items) // 2) else None


def _items(index: PageIndex, first: Node, second: Node) -> tuple[Node, Node] | None:
    """The two siblings that hold two nodes."""
    top = index.common_ancestor(first, second)
    lines = [list(takewhile(lambda each: each is not top, index.ancestors_or_self(node))) for node in (first, second)]
    return (lines[0][-1], lines[1][-1]) if all(lines) else None


def _ways(index: PageIndex, item: Node, node: Node) -> dict[tuple[int | str, ...], Node]:
    """The nodes in an item that show this one's text, each by the tags and the columns that lead to it."""
    dom, found = index.dom, {}
    same = look_alikes(index.page, node) if index.length(node) else [node]
    for each in (each for each in same if index.contains(item, each)):
        line = takewhile(lambda outer: outer is not item, index.ancestors_or_self(each))
        way = tuple(
            dom.children(dom.parent(step), None).index(step) if dom.tag(step) in ("td", "th") else dom.tag(step)
            for step in line
        )
        if not index.is_text(each) or not index.contains(item, dom.parent(each)) or dom.parent(each) not in same:
            found[way] = each
    return found


def _have_one_role(index: PageIndex, first: Node, second: Node) -> bool:
    """Whether the classes of two nodes, and of the elements around them, could be those of one field."""
    for one, other in zip(index.ancestors_or_self(first), index.ancestors_or_self(second), strict=False):
        if one is other:
            break
        classes = [repeats.role_classes(index, each) for each in (one, other)]
        is_cell = index.dom.tag(one) in ("td", "th", "tr")
        if all(classes) and classes[0].isdisjoint(classes[1]) and not is_cell:
            return False
        if one is first and bool(classes[0]) != bool(classes[1]) and not is_cell:
            return repeats.are_similar(index, one, other)
    # Without a class to go by, a telephone number is no further web address.
    kinds = {value_kind(index.text(node)) for node in (first, second)}
    return len(kinds) == 1 or not kinds.isdisjoint(FREE_KINDS) or bool(repeats.role_classes(index, first))
