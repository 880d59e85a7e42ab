"""Learns the path to all the items of a list from some of them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from math import inf

from ...runtime.engines import Node
from ...runtime.extract import steps
from ...runtime.page import Page
from ..pages.page_index import PageIndex, Scope
from ..pages.repeats import ancestry, are_similar, follows_label, grouped_items, is_header, similar_siblings
from ..pages.selectors import FieldHints, css, selectors_of, tag_test
from ..pages.texts import words
from ..weights.induction import COSTS
from .candidates import Case, Goal, candidates
from .runner import PROBE, RuleRunner
from .search import LearnedRule

# The bounds of the search: the paths that are run, those that are narrowed, and the conditions that may narrow them.
_MAX_PATHS, _MAX_NARROWED, _MAX_CONDITIONS, _MAX_NEGATED = 30, 4, 6, 30
# How many of the given items, and of the elements in each, are looked at.
_MAX_ITEMS, _MAX_PARTS = 3, 40
# How many levels out an item's peers are sought.
_REACH = 3
# The share of a selector's cost that it has in a condition.
_CONDITION_SHARE = 0.5


def list_paths(
    runner: RuleRunner,
    name: str,
    items: dict[Scope, list[Node]],
    rejected: Sequence[tuple[Scope, Node]] = (),
    empty: Sequence[Scope] = (),
) -> list[LearnedRule]:
    """Paths to these items and similar ones, but to none that holds a rejected node or is in an `empty` scope."""
    goal = Goal(name, many=True, accessor=PROBE, open=True)
    proposed = candidates(goal, [Case(scope, tuple(nodes)) for scope, nodes in items.items()])
    # The examples may be the first items, so only a rejected one can show where a list ends.
    lists = (each for each in proposed if each.many and (rejected or not re.search(r"\[\d+--\d+\]", each.rule)))
    costs = {each.rule.removesuffix(PROBE): each.cost for each in islice(lists, _MAX_PATHS)}
    found, too_broad = _evaluate(runner, costs, items, rejected, empty, inf)
    best = min((rule.cost for rule in found), default=inf)
    filters = list(_filters(items, rejected))
    narrowed = {
        f"{path[:-3]}{{{condition}}}[*]": costs[path] + cost
        for path in [path for path in too_broad if path.endswith("[*]") and not path.endswith("}[*]")][:_MAX_NARROWED]
        for condition, cost in filters
    }
    narrowed |= {
        f'{path[:-5]}{negation}")[*]': costs[path] + COSTS["negation"]
        for path in [path for path in too_broad if path.endswith('")[*]') and "after(" not in path][:_MAX_NARROWED]
        for negation in _negations(items, rejected)
    }
    found += _evaluate(runner, narrowed, items, rejected, empty, best)[0]
    return sorted(found, key=lambda rule: (rule.cost, rule.text))


def _evaluate(
    runner: RuleRunner,
    costs: dict[str, float],
    items: dict[Scope, list[Node]],
    rejected: Sequence[tuple[Scope, Node]],
    empty: Sequence[Scope],
    to_beat: float,
) -> tuple[list[LearnedRule], list[str]]:
    """The paths that may be used, and those that find too much.

    On a large page they are run one by one, and only while one might cost less than `to_beat` and those before it.
    """
    expected = {scope: _peers(scope.index, nodes[:_MAX_ITEMS]) for scope, nodes in items.items()}
    for scope, node in rejected:
        expected.get(scope, set()).difference_update(scope.index.ancestors_or_self(node))
    found: list[LearnedRule] = []
    too_broad = []
    rules = [path + PROBE for path in sorted(costs, key=costs.__getitem__)]

    def is_promising(rule: str) -> bool:
        return costs[rule.removesuffix(PROBE)] < min([to_beat, *(each.cost for each in found)])

    is_large = any(index.is_large for index in runner.indexes)
    batches = ([rule] for rule in takewhile(is_promising, rules)) if is_large else [rules]
    for rule, results in (each for batch in batches for each in runner.run(batch, traced=True).items()):
        path = rule.removesuffix(PROBE)
        if not all(set(nodes) <= set(results[scope].nodes) for scope, nodes in items.items()):
            continue
        refused = any(scope.index.contains(item, node) for scope, node in rejected for item in results[scope].nodes)
        if refused or any(results[scope].nodes for scope in empty):
            too_broad.append(path)
            continue
        without = [scope for scope, result in results.items() if not result.nodes and scope not in empty]
        cost = costs[path] + COSTS["share_without_items"] * len(without) / len(results)
        if without and not runner.context:
            cost += COSTS["misses_a_page"]
        for scope, nodes in items.items():
            given = results[scope].nodes
            index, unexpected = scope.index, [each for each in given if each not in expected[scope]]
            unrelated = sum(not any(_belongs(index, node, each) for node in nodes[:_MAX_ITEMS]) for each in unexpected)
            missed = len(expected[scope].difference(given))
            headers = any(index.dom.tag(each) == "tr" and is_header(index, each) for each in unexpected)
            penalty = COSTS["share_of_wrong_items"] * (unrelated + missed) / len(given)
            if unrelated:
                penalty += COSTS["unrelated_items"]
                too_broad.append(path)
            if headers:
                penalty += COSTS["header_items"]
            if missed:
                penalty += COSTS["missed_items"]
            if len(unexpected) > unrelated and not index.dom.attr(index.element(nodes[0]), "class"):
                penalty += COSTS["further_plain_items"]
            cost += penalty / len(items)
        found.append(LearnedRule((path,), cost))
    return found, sorted(set(too_broad), key=costs.__getitem__)


def _peers(index: PageIndex, nodes: Sequence[Node]) -> set[Node]:
    """The items that a person takes for one list with these."""
    found: set[Node] = set()
    for node in nodes:
        if node not in found:
            found.update(similar_siblings(index, node, _REACH), grouped_items(index, node))
    return found


def _belongs(index: PageIndex, item: Node, other: Node) -> bool:
    """Whether an element is an item of the same list: similar, and with the same class or the same ancestors."""
    dom = index.dom
    if index.is_text(other) or not are_similar(index, item, other):
        return False
    if follows_label(index, item) and _label(index, item) != _label(index, other):
        return False
    if dom.tag(item) == "tr":
        tables = (next(steps.ancestors(index.page, row, "table"), row) for row in (item, other))
        if len({index.page.once(_heading, table) for table in tables}) > 1:
            return False
    if dom.attr(item, "class") and dom.attr(item, "class") == dom.attr(other, "class"):
        return True
    return ancestry(index, item) == ancestry(index, other)


def _label(index: PageIndex, item: Node) -> frozenset[str]:
    """The words of the first text of an item's parent."""
    span = index.text_range(index.dom.parent(item))
    return words(index.text(index.texts[span[0]]) if span else "")


def _heading(page: Page, table: Node) -> str:
    row = steps.first_row(page, table)
    return "" if row is None else page.dom.text(row)


def _selectors(index: PageIndex, nodes: Sequence[Node]) -> dict[str, float]:
    return {scored.selector: scored.cost for node in nodes for scored in selectors_of(index, node, FieldHints())}


def _parts(index: PageIndex, item: Node) -> dict[str, float]:
    """The selectors of what an item holds."""
    return _selectors(index, index.elements(item)[:_MAX_PARTS])


def _filters(items: dict[Scope, list[Node]], rejected: Sequence[tuple[Scope, Node]]) -> Iterator[tuple[str, float]]:
    """Conditions on what an item holds."""
    inside = [_parts(scope.index, item) for scope, own in items.items() for item in own[:_MAX_ITEMS]]
    shared = {selector: cost for selector, cost in inside[0].items() if all(selector in each for each in inside)}
    if "td" in shared:
        scope, (row, *_) = next(iter(items.items()))
        yield ".td", COSTS["has_cell"]
        yield f".numberOf(td) == {len(scope.index.dom.children(row, 'td'))}", COSTS["cell_count"]
    for selector in sorted(shared, key=shared.__getitem__)[:_MAX_CONDITIONS]:
        condition = f"..{tag_test(selector)}" if selector.isalnum() else f".{css(selector)}"
        yield condition, COSTS["has_part"] + _CONDITION_SHARE * shared[selector]
    for scope, node in rejected[:_MAX_ITEMS]:
        item = _item_of(scope.index, node, items)
        for selector, cost in islice(_parts(scope.index, item).items(), _MAX_NEGATED):
            if not any(selector in each for each in inside):
                yield f"NOT .{css(selector)}", COSTS["lacks_part"] + _CONDITION_SHARE * cost


def _negations(items: dict[Scope, list[Node]], rejected: Sequence[tuple[Scope, Node]]) -> list[str]:
    """`:not(…)` for what marks the rejected items and no wanted one."""
    wanted = {selector for scope, nodes in items.items() for selector in _selectors(scope.index, nodes)}
    found = []
    for scope, node in rejected:
        own = _selectors(scope.index, [_item_of(scope.index, node, items)])
        found += [f":not({selector})" for selector in own if selector not in wanted][:1]
    return ["".join(dict.fromkeys(found))] if found else []


def _item_of(index: PageIndex, node: Node, items: dict[Scope, list[Node]]) -> Node:
    """The node's ancestor at the depth of the items."""
    scope, (first, *_) = next(iter(items.items()))
    line = list(index.ancestors_or_self(index.element(node)))[::-1]
    return line[min(len(list(scope.index.ancestors_or_self(first))), len(line)) - 1]
