"""Learns the path to all the items of a list from some of them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ...runtime.engines import Node
from ...runtime.extract import steps
from ...runtime.page import Page
from ..pages.page_index import Scope, Sheet
from ..pages.repeats import alike, is_header, peers
from ..pages.selectors import Topic, css, marks, tag_test
from .candidates import Case, Goal, candidates
from .runner import PROBE, Bench
from .search import Rule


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
            penalty = 6 * (odd + missed) / len(given)
            if odd:
                penalty += 3
                impure.append(path)
            if headers:
                penalty += 3
            if missed:
                penalty += 2
            if len(strangers) > odd and not sheet.dom.attr(sheet.element(nodes[0]), "class"):
                penalty += 1.5
            cost += penalty / len(items)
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


