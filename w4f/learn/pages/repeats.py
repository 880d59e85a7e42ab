"""Elements that repeat: which are alike, and the paths that find all of them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from ...runtime.engines import Node
from ...runtime.extract import steps
from ...runtime.page import Page
from ..induce.candidates import Case, Goal, candidates
from ..induce.fields import Rule
from ..induce.trials import PROBE, Bench
from .page_index import Scope, Sheet
from .selectors import Topic, css, looks_generated, marks, tag_test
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
    return shared / len(one | other) >= (_ALIKE if not any(classes) else 0.7 if len(one) > 1 else 2)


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
        inside = (
            each for box in peers(sheet, parent, reach - (not wrapped)) for each in dom.children(box, dom.tag(node))
        )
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


def list_paths(
    bench: Bench,
    name: str,
    items: dict[Scope, list[Node]],
    rejected: Sequence[tuple[Scope, Node]] = (),
    empty: Sequence[Scope] = (),
) -> list[Rule]:
    """Paths to these items and their like, but to nothing that holds a rejected node or is in an `empty` scope."""
    goal = Goal(name, many=True, reading=PROBE, open=True)
    proposed = candidates(goal, [Case(scope, tuple(nodes)) for scope, nodes in items.items()])
    # The examples may be the first items, so only a rejected one can show where a list ends.
    lists = (each for each in proposed if each.many and (rejected or not re.search(r"\[\d+--\d+\]", each.rule)))
    costs = {each.rule.removesuffix(PROBE): each.cost for each in islice(lists, 30)}
    found, impure = _judge(bench, costs, items, rejected, empty)
    filters = list(_filters(items, rejected))
    narrowed = {
        f"{path[:-3]}{{{condition}}}[*]": costs[path] + cost
        for path in [path for path in impure if path.endswith("[*]") and not path.endswith("}[*]")][:4]
        for condition, cost in filters
    }
    narrowed |= {
        f'{path[:-5]}{negation}")[*]': costs[path] + 0.8
        for path in [path for path in impure if path.endswith('")[*]') and "after(" not in path][:4]
        for negation in _negations(items, rejected)
    }
    return sorted(found + _judge(bench, narrowed, items, rejected, empty)[0], key=lambda rule: (rule.cost, rule.text))


def _judge(
    bench: Bench,
    costs: dict[str, float],
    items: dict[Scope, list[Node]],
    rejected: Sequence[tuple[Scope, Node]],
    empty: Sequence[Scope],
) -> tuple[list[Rule], list[str]]:
    """The paths that may be used, and those that find too much."""
    expected = {
        scope: {peer for node in nodes[:3] for peer in peers(scope.sheet, node, 3)} for scope, nodes in items.items()
    }
    for scope, node in rejected:
        expected.get(scope, set()).difference_update(scope.sheet.lineage(node))
    found, impure = [], []
    for rule, outcomes in bench.run([path + PROBE for path in costs], traced=True).items():
        path = rule.removesuffix(PROBE)
        if not all(set(nodes) <= set(outcomes[scope].nodes) for scope, nodes in items.items()):
            continue
        refused = any(scope.sheet.holds(item, node) for scope, node in rejected for item in outcomes[scope].nodes)
        if refused or any(outcomes[scope].nodes for scope in empty):
            impure.append(path)
            continue
        cost = costs[path] + 1.5 * sum(not outcome.nodes for outcome in outcomes.values()) / len(outcomes)
        for scope, nodes in items.items():
            given = outcomes[scope].nodes
            sheet, strangers = scope.sheet, [each for each in given if each not in expected[scope]]
            odd = sum(not any(_belongs(sheet, node, each) for node in nodes[:3]) for each in strangers)
            missed = len(expected[scope].difference(given))
            headers = any(sheet.dom.tag(each) == "tr" and is_header(sheet, each) for each in strangers)
            cost += (3 * bool(odd) + 3 * headers + 2 * bool(missed) + 6 * (odd + missed) / len(given)) / len(items)
            cost += 1.5 * (len(strangers) > odd and not sheet.dom.attr(sheet.element(nodes[0]), "class")) / len(items)
            impure += [path] * bool(odd)
        found.append(Rule((path,), cost))
    return found, sorted(set(impure), key=costs.__getitem__)


def _belongs(sheet: Sheet, item: Node, other: Node) -> bool:
    """An element that is no sibling must also stand in a like place, or share the item's class."""
    dom = sheet.dom
    if sheet.is_text(other) or not alike(sheet, item, other):
        return False
    if dom.tag(item) == "tr":
        tables = (next(steps.ancestors(sheet.page, row, "table"), row) for row in (item, other))
        if len({sheet.page.once(_heading, table) for table in tables}) > 1:
            return False
    if dom.attr(item, "class") and dom.attr(item, "class") == dom.attr(other, "class"):
        return True
    places = ([(dom.tag(each), dom.attr(each, "class")) for each in sheet.lineage(node)][1:] for node in (item, other))
    return next(places) == next(places)


def _heading(page: Page, table: Node) -> str:
    row = steps.first_row(page, table)
    return "" if row is None else page.dom.text(row)


def _selectors(sheet: Sheet, nodes: Sequence[Node]) -> dict[str, float]:
    return {mark.selector: mark.cost for node in nodes for mark in marks(sheet, node, Topic())}


def _filters(items: dict[Scope, list[Node]], rejected: Sequence[tuple[Scope, Node]]) -> Iterator[tuple[str, float]]:
    """Conditions on what an item holds."""
    inside = [_selectors(scope.sheet, scope.sheet.elements(n)[:40]) for scope, own in items.items() for n in own[:4]]
    shared = {selector: cost for selector, cost in inside[0].items() if all(selector in each for each in inside)}
    if "td" in shared:
        scope, (row, *_) = next(iter(items.items()))
        yield ".td", 0.4
        yield f".numberOf(td) == {len(scope.sheet.dom.children(row, 'td'))}", 1.0
    for selector in sorted(shared, key=shared.__getitem__)[:6]:
        yield (f"..{tag_test(selector)}" if selector.isalnum() else f".{css(selector)}"), 0.3 + shared[selector] / 2
    for scope, node in rejected[:3]:
        item = _item_of(scope.sheet, node, items)
        for selector, cost in islice(_selectors(scope.sheet, scope.sheet.elements(item)[:40]).items(), 30):
            if not any(selector in each for each in inside):
                yield f"NOT .{css(selector)}", 0.6 + cost / 2


def _negations(items: dict[Scope, list[Node]], rejected: Sequence[tuple[Scope, Node]]) -> list[str]:
    """`:not(…)` for what marks the rejected items and no wanted one."""
    wanted = {selector for scope, nodes in items.items() for selector in _selectors(scope.sheet, nodes)}
    found = []
    for scope, node in rejected:
        own = _selectors(scope.sheet, [_item_of(scope.sheet, node, items)])
        found += [f":not({selector})" for selector in own if selector not in wanted][:1]
    return ["".join(dict.fromkeys(found))] if found else []


def _item_of(sheet: Sheet, node: Node, items: dict[Scope, list[Node]]) -> Node:
    """The node's ancestor at the depth of the items."""
    scope, (first, *_) = next(iter(items.items()))
    line = list(sheet.lineage(sheet.element(node)))[::-1]
    return line[min(len(list(scope.sheet.lineage(first))), len(line)) - 1]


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
                found += [members] * (len(members) >= least)
    return found
