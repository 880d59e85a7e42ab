"""Finds repeated elements, such as the items of a list or the rows of a table."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from ...runtime.engines import BLOCKS, Node
from ...runtime.extract import labels, steps
from ...runtime.page import Page
from .page_index import PageIndex, Scope
from .selectors import FieldHints, is_presentational, looks_generated, selectors_of
from .texts import FREE_KINDS, value_kind

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# The share of their structure that two items have in common: if their classes agree, and if they do not.
_MIN_SHARED_STRUCTURE, _MIN_SHARED_BY_OTHER_CLASSES = 0.4, 0.7
# How much of an element makes its structure.
_LEVELS, _MAX_CHILDREN, _MAX_IN_LEVEL = 3, 30, 90
# Where few siblings are alike, comparing each with all would take quadratic time.
_MAX_GROUPS_OF_SIBLINGS = 6
# In a longer list, only one of the elements that have the same classes and size is compared.
_MAX_COMPARED = 200
# A cell with more texts is a card in a grid, and like those beside it.
MAX_TEXTS_OF_A_CELL = 2
# The parts of some items are the list, and not the items, if there are this many times as many of them.
_MORE_PARTS = 1.5
# How many siblings a record without an element of its own may spread over.
_MAX_NEIGHBOURS = 12


def _structure(page: Page, node: Node) -> frozenset[str]:
    """What an element is made of: the tags and classes in its first levels."""
    dom = page.dom
    found, level = {dom.tag(node)}, [("", node)]
    for _ in range(_LEVELS):
        below = ((way, each) for way, top in level for each in dom.children(top, None)[:_MAX_CHILDREN])
        level = [(f"{way}/{dom.tag(each)}", each) for way, each in islice(below, _MAX_IN_LEVEL)]
        for way, each in level:
            names = [name for name in (dom.attr(each, "class") or "").split()[:1] if not looks_generated(name)]
            found |= {way, *(f"{way}.{name}" for name in names)}
    return frozenset(found)


def are_similar(index: PageIndex, first: Node, second: Node) -> bool:
    """Whether two elements could be items of one list."""
    dom = index.dom
    if dom.tag(first) != dom.tag(second) or bool(index.text_range(first)) != bool(index.text_range(second)):
        return False
    if index.is_text(first):
        return True
    if dom.tag(first) == "tr":
        cells = [len(dom.children(row, None)) for row in (first, second)]
        if is_header(index, first) != is_header(index, second) or 2 * min(cells) <= max(cells):
            return False
    one, other = (index.page.once(_structure, node) for node in (first, second))
    shared = len(one & other)
    classes = [set((dom.attr(node, "class") or "").split()) for node in (first, second)]
    if classes[0] & classes[1] or (not any(classes) and dom.tag(first) in ("li", "tr", "dt", "dd", "option")):
        return shared / min(len(one), len(other)) >= _MIN_SHARED_STRUCTURE
    if not any(classes):
        return shared / len(one | other) >= _MIN_SHARED_STRUCTURE
    return len(one) > 1 and shared / len(one | other) >= _MIN_SHARED_BY_OTHER_CLASSES


def is_header(index: PageIndex, row: Node) -> bool:
    """A row of `th`, or a first row that has words where the next has figures, or that is styled as no other is."""
    dom = index.dom
    if dom.child(row, "td") is None or dom.tag(dom.parent(row)) in ("thead", "tfoot"):
        return True
    table = next(steps.ancestors(index.page, row, "table"), None)
    rows = [] if table is None else index.page.once(steps.rows, table)
    if len(rows) < 2 or rows[0] is not row:
        return False
    # A `th` beside a `td` is the label of that value.
    if any(dom.text(cell) for cell in dom.children(row, "th")):
        return False
    texts = [[dom.text(cell) for cell in dom.children(each, None)] for each in rows[:2]]
    if any(text.endswith(labels.COLONS) for text in texts[1]):
        return False
    own, below = ([value_kind(text) in FREE_KINDS for text in each] for each in texts)
    if len(rows) > 3 and all(_looks(index, row).isdisjoint(_looks(index, each)) for each in rows[1:4]):
        return all(own) and all(dom.attr(cell, "class") or dom.attr(row, "class") for cell in dom.children(row, None))
    # Two plain columns are as often labels and their values.
    return all(own) and not all(below) and (len(own) > 2 or all(_is_figures(index, each) for each in rows[1:4]))


def _looks(index: PageIndex, row: Node) -> set[tuple[str | None, ...]]:
    """The class of a row together with that of each of its cells."""
    attr = index.dom.attr
    return {(attr(row, "class"), attr(cell, "class")) for cell in index.dom.children(row, None)}


def _is_figures(index: PageIndex, row: Node) -> bool:
    return any(value_kind(index.text(cell)) not in FREE_KINDS for cell in index.dom.children(row, None))


def role_classes(index: PageIndex, node: Node) -> set[str]:
    """The classes that say what a node is, and not how it looks or which one it is."""
    names = index.class_names(node)
    return {name for name in names if not is_presentational(name) and not looks_generated(name)}


def neighbours(index: PageIndex, items: Sequence[Node], like: Node, *, forward: bool) -> list[Node]:
    """For each item that has one before the next item, its nearest sibling with the tag and class of `like`."""
    step, stops, found = index.dom.next_sibling if forward else index.dom.previous_sibling, set(items), []
    for node in items:
        for _ in range(_MAX_NEIGHBOURS):
            if (node := step(node)) is None or node in stops:
                break
            if index.signature(node) == index.signature(like) and (index.length(node) or not index.is_text(node)):
                found.append(node)
                break
    return found


def has_followers(index: PageIndex, items: Sequence[Node]) -> bool:
    """Whether each of two neighbouring items has a further element after it, as a `dt` has its `dd`."""
    after = next(steps.siblings(index.page, items[0], "*", forward=True), None)
    if after is None or not index.length(after) or index.dom.tag(items[0]) in (index.dom.tag(after), "p", "li"):
        return False
    return len(neighbours(index, items, after, forward=True)) == len(items)


def follows_label(index: PageIndex, node: Node) -> bool:
    """Whether an inline node's parent begins with a label, which sets its values apart from those of other labels."""
    if index.dom.tag(node) in BLOCKS:
        return False
    first = index.text_range(index.dom.parent(node)).start
    return first < index.text_range(node).start and index.text(index.texts[first]).endswith(labels.COLONS)


def grouped_items(index: PageIndex, item: Node) -> list[Node]:
    """The items of all the groups into which sub-headings split the list of this `li`.

    Those are the lists like its own under one heading below `h1`. Without such a heading there are none.
    """
    section = index.page.once(section_of, item) if index.dom.tag(item) == "li" else range(0)
    if not section.start:
        return []
    own = ancestry(index, item)
    return [
        each
        for each in index.select(index.page.top, "li")
        if index.number[each] in section and ancestry(index, each) == own and are_similar(index, item, each)
    ]


def section_of(page: Page, item: Node) -> range:
    """The numbers of the nodes under the heading that an item's list has, with its sub-headings; else of all nodes."""
    index = PageIndex.of(page)
    dom, place = index.dom, index.number.__getitem__
    headings = page.once(_section_headings)
    at = bisect_left(headings, place(item), key=place)
    if not at or dom.tag(headings[at - 1]) == "h1":
        return range(len(index.nodes))
    start = next((i for i in reversed(range(at)) if dom.tag(headings[i]) < dom.tag(headings[at - 1])), at - 1)
    if dom.tag(headings[start]) == "h1":
        start = at - 1
    end = next((place(each) for each in headings[at:] if dom.tag(each) <= dom.tag(headings[start])), len(index.nodes))
    return range(place(headings[start]), end)


def _section_headings(page: Page) -> list[Node]:
    """The page's headings, but for those inside the items of a list."""
    index = PageIndex.of(page)
    inner = set(index.select(page.top, ", ".join(f"li {tag}" for tag in HEADINGS)))
    return [each for each in index.select(page.top, ", ".join(HEADINGS)) if each not in inner]


def ancestry(index: PageIndex, node: Node) -> tuple[tuple[str, str | None], ...]:
    """The tag and the classes of each of a node's ancestors."""
    return index.page.once(_lineage, index.dom.parent(node))


def _lineage(page: Page, element: Node) -> tuple[tuple[str, str | None], ...]:
    line = PageIndex.of(page).ancestors_or_self(element)
    return tuple((page.dom.tag(each), page.dom.attr(each, "class")) for each in line)


def similar_siblings(index: PageIndex, node: Node, reach: int = 0) -> list[Node]:
    """The node and the similar ones beside it: its siblings, and in a grid the children of similar parents.

    If it has none, they are looked for under similar ancestors, up to `reach` levels out.
    """
    return index.page.once(_similar_siblings, node, reach)


def _similar_among(index: PageIndex, node: Node, others: list[Node]) -> list[Node]:
    found = [each for each in others[:_MAX_COMPARED] if are_similar(index, node, each)]
    verdicts: dict[object, bool] = {}
    for each in others[_MAX_COMPARED:]:
        outline = (index.dom.attr(each, "class"), index.end(each) - index.number[each])
        if outline not in verdicts:
            verdicts[outline] = are_similar(index, node, each)
        if verdicts[outline]:
            found.append(each)
    return found


def _similar_siblings(page: Page, node: Node, reach: int) -> list[Node]:
    index = PageIndex.of(page)
    dom, parent = index.dom, index.dom.parent(node)
    if index.is_text(node):
        return steps.own_texts(page, parent)
    if parent is index.page.top:
        return [node]
    tag, classes = dom.tag(parent), dom.attr(parent, "class")
    rows = [parent]
    if (classes and not follows_label(index, node)) or tag in ("tr", "tbody"):
        rows = [each for each in dom.children(dom.parent(parent), tag) if dom.attr(each, "class") == classes]
    if tag == "tr" and len(rows) > 1 and len(index.text_range(node)) <= MAX_TEXTS_OF_A_CELL:
        # A cell of a data table is like those above and below it, not those beside it.
        column = dom.children(parent, None).index(node)
        cells = (steps.at(dom.children(row, None), column) for row in _similar_among(index, parent, rows))
        return [cell for cell in cells if cell is not None]
    found = _similar_among(index, node, [each for row in rows for each in dom.children(row, dom.tag(node))])
    wrapped = index.text_range(parent) == index.text_range(node) and len(dom.children(parent, None)) == 1
    if len(found) == 1 and (reach or wrapped):
        boxes = similar_siblings(index, parent, reach if wrapped else reach - 1)
        inside = (each for box in boxes for each in dom.children(box, dom.tag(node)))
        found = [each for each in inside if each is node or index.signature(each) == index.signature(node)]
    return found


def item_levels(nodes: dict[Scope, list[Node]]) -> list[dict[Scope, list[Node]]]:
    """The ways to give each node its own list item, all at one depth. The outermost of the long lists comes first."""
    lines = {
        scope: [list(scope.index.ancestors_or_self(scope.index.element(node)))[::-1] for node in own]
        for scope, own in nodes.items()
    }
    found = []
    for depth in range(min((len(line) for own in lines.values() for line in own), default=0)):
        level = {scope: [line[depth] for line in own] for scope, own in lines.items()}
        tags = {scope.index.dom.tag(item) for scope, items in level.items() for item in items}
        apart = all(len(set(items)) == len(items) and items[0] is not scope.node for scope, items in level.items())
        if (
            len(tags) == 1
            and apart
            and all(scope.index.contains(scope.node, items[0]) for scope, items in level.items())
        ):
            found.append((max(len(similar_siblings(scope.index, items[0])) for scope, items in level.items()), level))
    if all(len(own) == 1 for own in nodes.values()):
        # One node does not say how far out its list lies, so the nearest list is taken.
        nearest = next((count for count, _ in reversed(found) if count > 1), 0)
        found = [(count, level) for count, level in found if count == nearest]
    most = max((count for count, _ in found), default=0)
    ranked = sorted(found, key=lambda each: -min(each[0] * _MORE_PARTS, most))
    return [best_named(level) for _, level in ranked]


def best_named(items: dict[Scope, list[Node]]) -> dict[Scope, list[Node]]:
    """The items, or their only children if those have a better selector, as a card in a grid's cell has."""

    def cost(level: dict[Scope, list[Node]]) -> float:
        scope, (first, *_) = next(iter(level.items()))
        return selectors_of(scope.index, first, FieldHints())[0].cost

    def only_child(index: PageIndex, item: Node) -> Node | None:
        children = index.dom.children(item, None)
        return children[0] if len(children) == 1 and index.text_range(children[0]) == index.text_range(item) else None

    inner = {scope: [only_child(scope.index, item) for item in own] for scope, own in items.items()}
    if any(child is None for own in inner.values() for child in own):
        return items
    return min(items, best_named(inner), key=cost)


def repeated_groups(scope: Scope, least: int = 2) -> list[list[Node]]:
    """Every group of at least `least` similar elements with text in the scope."""
    index, found = scope.index, []
    seen: set[Node] = set()
    for parent in [scope.node, *index.elements(scope.node)]:
        by_tag = defaultdict(list)
        for child in index.dom.children(parent, None):
            by_tag[index.dom.tag(child)].append(child)
        for children in by_tag.values():
            starts = (child for child in children if child not in seen and index.text_range(child))
            for child in islice(starts, _MAX_GROUPS_OF_SIBLINGS if len(children) > 1 else 0):
                members = similar_siblings(index, child)
                seen.update(members)
                if len(members) >= least:
                    found.append(members)
    return found
