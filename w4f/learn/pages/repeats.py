"""Elements that repeat: which are alike, and the paths that find all of them."""

from __future__ import annotations

from collections import defaultdict
from itertools import islice

from ...runtime.engines import Node
from ...runtime.extract import steps
from ...runtime.page import Page
from .page_index import Scope, Sheet
from .selectors import Topic, looks_generated, marks
from .texts import FREE_KINDS, kind_of

_ALIKE = 0.4


def _build(page: Page, node: Node) -> frozenset[str]:
    """What an element is made of: the tags and classes in its first levels."""
    dom = page.dom
    found, level = {dom.tag(node)}, [("", node)]
    for _ in range(3):
        level = [(f"{way}/{dom.tag(each)}", each) for way, top in level for each in dom.children(top, None)[:30]][:90]
        for way, each in level:
            names = [name for name in (dom.attr(each, "class") or "").split()[:1] if not looks_generated(name)]
            found |= {way, *(f"{way}.{name}" for name in names)}
    return frozenset(found)


def alike(sheet: Sheet, first: Node, second: Node) -> bool:
    """Whether two elements could be items of one list."""
    dom = sheet.dom
    if dom.tag(first) != dom.tag(second) or bool(sheet.span(first)) != bool(sheet.span(second)):
        return False
    if sheet.is_text(first):
        return True
    if dom.tag(first) == "tr":
        cells = [len(dom.children(row, None)) for row in (first, second)]
        if is_header(sheet, first) != is_header(sheet, second) or 2 * min(cells) <= max(cells):
            return False
    one, other = (sheet.page.once(_build, node) for node in (first, second))
    shared = len(one & other)
    classes = [set((dom.attr(node, "class") or "").split()) for node in (first, second)]
    if classes[0] & classes[1] or (not any(classes) and dom.tag(first) in ("li", "tr", "dt", "dd", "option")):
        return shared / min(len(one), len(other)) >= _ALIKE
    if not any(classes):
        return shared / len(one | other) >= _ALIKE
    return len(one) > 1 and shared / len(one | other) >= 0.7


def is_header(sheet: Sheet, row: Node) -> bool:
    """A row of `th`, or a first row that has words where the next has figures."""
    dom = sheet.dom
    if dom.child(row, "td") is None or dom.tag(dom.parent(row)) in ("thead", "tfoot"):
        return True
    table = next(steps.ancestors(sheet.page, row, "table"), None)
    rows = [] if table is None else sheet.page.once(steps.rows, table)
    if len(rows) < 2 or rows[0] is not row:
        return False
    own, below = ([kind_of(dom.text(cell)) in FREE_KINDS for cell in dom.children(each, None)] for each in rows[:2])
    return all(own) and not all(below)


def peers(sheet: Sheet, node: Node, reach: int = 0) -> list[Node]:
    """The node and its like: siblings, and in a grid the children of its parent's like.

    For a node that has none, they are looked for in the like of what is around it, up to `reach` levels out.
    """
    dom, parent = sheet.dom, sheet.dom.parent(node)
    if sheet.is_text(node) or parent is sheet.page.top:
        return [node]
    tag, classes = dom.tag(parent), dom.attr(parent, "class")
    rows = [parent]
    if classes or tag in ("tr", "tbody"):
        rows = [each for each in dom.children(dom.parent(parent), tag) if dom.attr(each, "class") == classes]
    if tag == "tr" and len(rows) > 1 and len(sheet.span(node)) <= 2:
        # A cell of a data table is like those above and below it, not those beside it.
        column = dom.children(parent, None).index(node)
        cells = (steps.at(dom.children(row, None), column) for row in rows if alike(sheet, parent, row))
        return [cell for cell in cells if cell is not None]
    found = [each for row in rows for each in dom.children(row, dom.tag(node)) if alike(sheet, node, each)]
    wrapped = sheet.span(parent) == sheet.span(node) and len(dom.children(parent, None)) == 1
    if len(found) == 1 and (reach or wrapped):
        boxes = peers(sheet, parent, reach if wrapped else reach - 1)
        inside = (each for box in boxes for each in dom.children(box, dom.tag(node)))
        found = [each for each in inside if each is node or sheet.step(each) == sheet.step(node)]
    return found


def levels(nodes: dict[Scope, list[Node]]) -> list[dict[Scope, list[Node]]]:
    """The ways to give each node an item of its own, all at one depth: the longest list first, and the outermost."""
    lines = {
        scope: [list(scope.sheet.lineage(scope.sheet.element(node)))[::-1] for node in own]
        for scope, own in nodes.items()
    }
    found = []
    for depth in range(min((len(line) for own in lines.values() for line in own), default=0)):
        level = {scope: [line[depth] for line in own] for scope, own in lines.items()}
        tags = {scope.sheet.dom.tag(item) for scope, items in level.items() for item in items}
        apart = all(len(set(items)) == len(items) and items[0] is not scope.node for scope, items in level.items())
        if len(tags) == 1 and apart and all(scope.sheet.holds(scope.node, items[0]) for scope, items in level.items()):
            found.append((max(len(peers(scope.sheet, items[0])) for scope, items in level.items()), level))
    if all(len(own) == 1 for own in nodes.values()):
        # One node does not say how far out its list lies, so the nearest list is taken.
        nearest = next((count for count, _ in reversed(found) if count > 1), 0)
        found = [(count, level) for count, level in found if count == nearest]
    return [best_named(level) for _, level in sorted(found, key=lambda each: -each[0])]


def best_named(items: dict[Scope, list[Node]]) -> dict[Scope, list[Node]]:
    """The items, or what each holds and nothing else if that has a better name, as a card in a grid's cell has."""

    def cost(level: dict[Scope, list[Node]]) -> float:
        scope, (first, *_) = next(iter(level.items()))
        return marks(scope.sheet, first, Topic())[0].cost

    def only_child(sheet: Sheet, item: Node) -> Node | None:
        children = sheet.dom.children(item, None)
        return children[0] if len(children) == 1 and sheet.span(children[0]) == sheet.span(item) else None

    inner = {scope: [only_child(scope.sheet, item) for item in own] for scope, own in items.items()}
    if any(child is None for own in inner.values() for child in own):
        return items
    return min(items, best_named(inner), key=cost)


def groups(scope: Scope, least: int = 2) -> list[list[Node]]:
    """Every set of like elements with text in the scope."""
    sheet, found = scope.sheet, []
    seen: set[Node] = set()
    for parent in [scope.node, *sheet.elements(scope.node)]:
        by_tag = defaultdict(list)
        for child in sheet.dom.children(parent, None):
            by_tag[sheet.dom.tag(child)].append(child)
        for children in by_tag.values():
            # Where few are alike, comparing each with all would take quadratic time.
            starts = (child for child in children if child not in seen and sheet.span(child))
            for child in islice(starts, 6 if len(children) > 1 else 0):
                members = peers(sheet, child)
                seen.update(members)
                if len(members) >= least:
                    found.append(members)
    return found
