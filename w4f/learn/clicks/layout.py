"""How a clicked node stands to others: whether it is another of them, or a further part of their items."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice, takewhile

from ...runtime.engines import BLOCKS, Node
from ...runtime.extract import steps
from ...runtime.page import Page
from ..induce.conditions import link_folder
from ..pages import repeats
from ..pages.page_index import PageIndex, Scope
from ..pages.selectors import is_presentational, looks_generated
from ..pages.texts import FREE_KINDS, QUALIFIERS, value_kind, words
from ..propose.survey.tables import DataTable
from .marks import ScopedNodes
from .shown import broad_kind, look_alikes, plain_classes
from .tables import cell_around
from .value_labels import label_before, label_of, label_of_line

# Elements have the same place in two records if they agree in this many levels of tags and classes.
_PLACE_LEVELS = 3
# How many records show that a number of parts is fixed, and how many are looked at.
_MIN_RECORDS, _MAX_RECORDS = 3, 30
# The kinds of value that one list may mix, as titles do with "1984".
_LOOSE_KINDS = (*FREE_KINDS, "number", "code")
# With this many words beside it in its element, a text is part of a sentence. Fewer may be its label.
_WORDS_OF_A_SENTENCE = 4
_HEADER_WORDS = words("head header heading thead")


def are_alike(page: Page, first: Node, second: Node, *, in_record: bool = False) -> bool:
    """Whether two nodes stand in the same place of two items of one list. They may be `in_record`, both in one."""
    index, dom = PageIndex.of(page), page.dom
    cells = cell_around(page, first), cell_around(page, second)
    labels = [
        label_of(index, node, in_record=True) if in_record else label_before(index, node) for node in (first, second)
    ]
    if all(labels) and labels[0] != labels[1] and not (cells[0] and cells[0].table.header):
        return False
    if cells[0] and cells[1] and cells[0].node is not cells[1].node:
        one, other = cells[0].table, cells[1].table
        # Two tables with the same label are those of two cards.
        if one is other or one.header or not all(labels):
            return _are_one_table(one, other) and cells[0].position == cells[1].position
    if in_record and len({_link_folder(page, node) for node in (first, second)} - {""}) > 1:
        return False
    if (items := sibling_holders(index, first, second)) is None:
        return False
    if dom.tag(items[0]) in ("td", "th") and (
        in_record or len(index.text_range(items[0])) <= repeats.MAX_TEXTS_OF_A_CELL
    ):
        return False
    if _have_other_hashes(index, *items) and _have_other_hashes(index, index.element(first), index.element(second)):
        return False
    ways = [_ways(index, item, node) for item, node in zip(items, (first, second), strict=True)]
    roles = [_have_one_role(index, node, ways[1][way]) for way, node in ways[0].items() if way in ways[1]]
    if dom.tag(items[0]) != dom.tag(items[1]) or not any(roles):
        return False
    # Values that stand side by side may as well be the different parts of one record.
    are_bare = all(item in look_alikes(page, node) for item, node in zip(items, (first, second), strict=True))
    if not are_bare:
        return not (in_record and _have_other_classes(index, *items) and _has_fixed_count(index, items[0]))
    lines = {label_of_line(index, node) for node in (first, second)}
    if len(lines) > 1 and all(lines):
        return False
    kinds = {value_kind(index.text(node)) for node in (first, second)}
    differences = _differences(index, *items)
    if index.is_text(items[0]) and differences:
        return False
    if not all(roles) or differences > 1 or (len(kinds) > 1 and not kinds.issubset(_LOOSE_KINDS)):
        return False
    if in_record and _have_other_classes(index, *items) and not _share_a_role(index, *items):
        return False
    is_doubtful = differences or (in_record and page.format == "html" and dom.tag(items[0]) not in ("a", "li"))
    return not (is_doubtful and _has_fixed_count(index, items[0]))


def sentence_around(page: Page, node: Node) -> Node | None:
    """The element in whose running text a node stands, as a link does in a paragraph."""
    index, outer = PageIndex.of(page), look_alikes(page, node)[-1]
    parent = index.dom.parent(outer)
    beside = " ".join(index.text(each) for each in steps.own_texts(page, parent) if each is not outer)
    return parent if index.dom.tag(outer) not in BLOCKS and len(beside.split()) >= _WORDS_OF_A_SENTENCE else None


def meant_item(page: Page, items: Sequence[Node], node: Node) -> Node:
    """The clicked node or, if that is only some words of a further item, that item."""
    if any(are_alike(page, item, node) for item in items) or (outer := sentence_around(page, node)) is None:
        return node
    return outer if any(item is not outer and are_alike(page, item, outer) for item in items) else node


def is_record(page: Page, first: Node, second: Node) -> bool:
    """Whether the items in which two like nodes stand have more to take than their text."""
    index, dom = PageIndex.of(page), page.dom
    cells = cell_around(page, first), cell_around(page, second)
    if cells[0] and cells[1] and cells[0].row is not cells[1].row:
        return True
    levels = record_levels({index.scope: [first, second]})
    if not levels:
        return False
    for item, node in zip(levels[0][index.scope], (first, second), strict=True):
        same = look_alikes(page, node)
        if item not in same or _have_followers(index, levels[0][index.scope]):
            return True
        # A link on some words of a sentence is not the item's own.
        addresses = (each for each in index.select(item, "a[href], img") if each in same or not index.length(each))
        if dom.tag(item) in BLOCKS and next(addresses, None) is not None:
            return True
    return False


def record_levels(nodes: ScopedNodes) -> list[ScopedNodes]:
    """The ways to give each node a record of its own, best first. A record is the whole repeated unit."""
    cells = {scope: [cell_around(scope.index.page, node) for node in own] for scope, own in nodes.items()}
    rows = {scope: list(dict.fromkeys(cell.row for cell in own if cell)) for scope, own in cells.items()}
    levels = repeats.item_levels(nodes)
    wholes = [level for level in levels if not any(_are_parts(level, other, nodes) for other in levels)]
    wholes = [level for level in wholes if not any(_are_groups(level, other, nodes) for other in wholes)]
    are_rows = all(len(rows[scope]) == len(own) for scope, own in nodes.items())
    tables = [cell.table for own in cells.values() for cell in own if cell]
    return [rows, *wholes] if are_rows and all(_are_one_table(tables[0], each) for each in tables) else wholes


def header_items(items: ScopedNodes) -> list[tuple[Scope, Node]]:
    """The first item of each list, if it is the header of a table that is made of other elements than `tr`."""

    def is_header(index: PageIndex, node: Node) -> bool:
        is_named = bool(words(" ".join(index.class_names(node))) & _HEADER_WORDS)
        return is_named or bool(index.select(node, "[role=columnheader]"))

    firsts = {
        scope: scope.index.dom.child(scope.index.dom.parent(own[0]), scope.index.dom.tag(own[0]))
        for scope, own in items.items()
    }
    return [
        (scope, first)
        for scope, first in firsts.items()
        if is_header(scope.index, first) and not is_header(scope.index, items[scope][0])
    ]


def _are_parts(inner: ScopedNodes, outer: ScopedNodes, clicked: ScopedNodes) -> bool:
    """Whether some items are single values, or a small share, of other repeated ones. Cards in a grid's row are not."""
    scope, (item, *_) = next(iter(outer.items()))
    index, part = scope.index, inner[scope][0]
    if not index.contains(item, part) or index.length(item) == index.length(part):
        return False
    if len(items := repeats.similar_siblings(index, item)) < _MIN_RECORDS:
        return False
    value = index.element(clicked[scope][0])
    like = (index.dom.descendants(each, index.dom.tag(value)) for each in items[:_MAX_RECORDS])
    if {list(map(index.signature, each)).count(index.signature(value)) for each in like} == {1}:
        return True
    parts = [each for each in repeats.similar_siblings(index, part) if index.contains(item, each)]
    are_values = all(len(index.text_range(each)) == 1 and not index.select(each, "img") for each in parts)
    return (are_values and index.dom.tag(part) not in ("li", "p")) or 2 * sum(map(index.length, parts)) < index.length(
        item
    )


def _are_groups(outer: ScopedNodes, inner: ScopedNodes, clicked: ScopedNodes) -> bool:
    """Whether each of some items is a list of records itself, as the sections of a menu are."""
    return all(
        _is_group(scope.index, item, part, scope.index.element(node))
        for scope in outer
        for item, part, node in zip(outer[scope], inner[scope], clicked[scope], strict=True)
    )


def _is_group(index: PageIndex, item: Node, part: Node, value: Node) -> bool:
    """Whether most of an item is parts like this one, each with such a value and more. Boxes of a layout are none."""
    classes = index.class_names(part)
    if index.dom.tag(part) not in ("li", "article") and all(map(is_presentational, classes)):
        return False
    parts = [each for each in repeats.similar_siblings(index, part) if index.contains(item, each)]
    return (
        len(parts) > 1
        and 2 * sum(map(index.length, parts)) > index.length(item)
        and all(len(index.text_range(each)) > 1 for each in parts)
        and all(index.signature(value) in map(index.signature, index.elements(each)) for each in parts)
    )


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


def _have_followers(index: PageIndex, items: list[Node]) -> bool:
    """Whether each item has a further element after it that is more than a separator."""
    after = next(steps.siblings(index.page, items[0], "*", forward=True), None)
    return after is not None and any(map(str.isalnum, index.text(after))) and repeats.has_followers(index, items)


def _differences(index: PageIndex, first: Node, second: Node) -> int:
    """In how many of their classes, their kinds of value and their markup two nodes differ. Any may be a link."""

    def traits(node: Node) -> tuple[object, ...]:
        inside = set() if index.is_text(node) else {index.dom.tag(each) for each in index.elements(node)} - {"a"}
        return broad_kind(index.text(node)), inside

    fewer, more = sorted((repeats.role_classes(index, node) for node in (first, second)), key=len)
    # An item of a list may have a further class for its place, such as that of a separator.
    are_like_items = index.dom.tag(first) == "li" and bool(fewer) and fewer <= more
    differing = sum(one != other for one, other in zip(traits(first), traits(second), strict=True))
    return differing + (fewer != more and not are_like_items)


def _has_fixed_count(index: PageIndex, node: Node) -> bool:
    """Whether other records have just as many elements in this one's place. A list's length would vary."""
    dom, parent = index.dom, index.dom.parent(node)
    if index.is_text(node):
        return False

    def place(element: Node) -> list[str]:
        return list(map(index.signature, islice(index.ancestors_or_self(element), _PLACE_LEVELS)))

    own = place(parent)
    like = (each for each in dom.descendants(index.page.top, dom.tag(parent)) if index.signature(each) == own[0])
    others = list(islice((each for each in like if place(each) == own), _MAX_RECORDS))
    return len(others) >= _MIN_RECORDS and len({len(dom.children(each, dom.tag(node))) for each in others}) == 1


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
    return items if follows and len(after) > max(1, (len(items) - 1) // 2) else None


def sibling_holders(index: PageIndex, first: Node, second: Node) -> tuple[Node, Node] | None:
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
        way = tuple(_step(index, step) for step in line)
        if not index.is_text(each) or not index.contains(item, dom.parent(each)) or dom.parent(each) not in same:
            found[way] = each
    return found


def _are_one_table(one: DataTable, other: DataTable) -> bool:
    return one is other or (bool(one.header) and one.columns == other.columns)


def _link_folder(page: Page, node: Node) -> str:
    """The sort of page that a text links to. May be empty."""
    return next(filter(None, (link_folder(PageIndex.of(page), each) for each in look_alikes(page, node))), "")


def _step(index: PageIndex, node: Node) -> int | str:
    """A cell's column, or else a node's tag. A featured item may have a heading of another rank."""
    tag = index.dom.tag(node)
    if tag in ("td", "th"):
        return index.dom.children(index.dom.parent(node), None).index(node)
    return "heading" if tag in repeats.HEADINGS else tag


def _have_other_classes(index: PageIndex, first: Node, second: Node) -> bool:
    return plain_classes(index, first) != plain_classes(index, second)


def _have_other_hashes(index: PageIndex, first: Node, second: Node) -> bool:
    """Whether a program has given two nodes classes, and none in common. A serial number is no difference."""
    own, other = ({re.sub(r"\d+$", "", name) for name in index.class_names(node)} for node in (first, second))
    return own.isdisjoint(other) and all(any(map(looks_generated, index.class_names(each))) for each in (first, second))


def _share_a_role(index: PageIndex, first: Node, second: Node) -> bool:
    """Whether two nodes have a class of their role in common, and neither is qualified, as an old price is."""
    own, other = (repeats.role_classes(index, node) for node in (first, second))
    return bool(own & other) and not words(" ".join(own ^ other)) & QUALIFIERS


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
