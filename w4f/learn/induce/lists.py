"""Learns the path to all the items of a list from some of them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice, takewhile
from math import inf

from ...runtime.engines import Node
from ...runtime.extract import steps
from ..pages.page_index import PageIndex, Scope
from ..pages.repeats import (
    ancestry,
    are_similar,
    follows_label,
    grouped_items,
    is_header,
    role_classes,
    section_of,
    similar_siblings,
)
from ..pages.selectors import tag_test
from ..pages.surroundings import is_boilerplate
from ..pages.texts import FREE_KINDS, value_kind, words
from ..weights.induction import COSTS
from .boxes import boxed_paths
from .candidates import Case, Goal, candidates
from .conditions import MAX_ITEMS, conditions, link_folder, narrower_paths, negations, with_condition
from .runner import PROBE, RuleResults, RuleRunner
from .search import LearnedRule

# The bounds of the search: the paths that are run, and those that are narrowed.
_MAX_PATHS, _MAX_NARROWED = 30, 4
# How many levels out an item's peers are sought.
_REACH = 3
_WORDS_OF_A_HEADLINE = 3


def list_paths(
    runner: RuleRunner,
    name: str,
    items: dict[Scope, list[Node]],
    rejected: Sequence[tuple[Scope, Node]] = (),
    empty: Sequence[Scope] = (),
    *,
    narrowing: str = "",
) -> list[LearnedRule]:
    """Paths to these items and similar ones, but to none that holds a rejected node or is in an `empty` scope.

    With `narrowing`, which is the list's present path, they lead to nothing that it does not.
    """
    goal = Goal(name, many=True, accessor=PROBE, open=True)
    proposed = candidates(
        goal, [Case(scope, tuple(nodes), data=headline_data(scope)) for scope, nodes in items.items()]
    )
    # The examples may be the first items, so only a rejected one can show where a list ends.
    lists = (each for each in proposed if each.many and (rejected or not re.search(r"\[\d+--\d+\]", each.rule)))
    costs = {each.rule.removesuffix(PROBE): each.cost for each in islice(lists, _MAX_PATHS)}
    for scope, nodes in items.items():
        unwanted = [node for other, node in rejected if other == scope]
        costs = dict(boxed_paths(scope, nodes, unwanted, headline_data(scope))) | costs
    judge = _Judge(runner, items, rejected, empty, narrowing)
    found, too_broad = judge.evaluate(costs, inf)
    best = min((rule.cost for rule in found), default=inf)
    filters = list(conditions(items, rejected))
    narrowed = {
        f"{path[:-3]}{{{condition}}}[*]": costs[path] + cost
        for path in [path for path in too_broad if path.endswith("[*]") and not path.endswith("}[*]")][:_MAX_NARROWED]
        for condition, cost in filters
    }
    narrowed |= {
        f'{path[:-5]}{negation}")[*]': costs[path] + COSTS["negation"]
        for path in [path for path in too_broad if path.endswith('")[*]') and "after(" not in path][:_MAX_NARROWED]
        for negation in negations(items, rejected)
    }
    if narrowing:
        own_cost = min(costs.values(), default=0.0)
        narrowed |= {path: own_cost + cost for path, cost in narrower_paths(runner, narrowing, items, rejected)}
    found += judge.evaluate(narrowed, best)[0]
    enclosing = sorted((rule for rule in found if rule.text in judge.enclosing), key=lambda rule: rule.cost)
    for path in [rule.text for rule in enclosing if rule.text.endswith("[*]")][:1]:
        innermost = with_condition(path, f"NOT ..{tag_test(judge.enclosing[path])}")
        # An item of another page may hold such an element too, so a plain path is better.
        cost = (costs | narrowed)[path] + COSTS["lacks_part"] + COSTS["negation"]
        found += judge.evaluate({innermost: cost}, inf)[0]
    return sorted(found, key=lambda rule: (rule.cost, rule.text))


def headline_data(scope: Scope) -> frozenset[str]:
    """A page's headline, on which no rule should depend. A short one may be the site's own word for its lists."""
    texts = map(scope.index.text, scope.index.select(scope.index.page.top, "h1")[:1])
    return frozenset(text for text in texts if len(words(text)) >= _WORDS_OF_A_HEADLINE)


class _Judge:
    """Runs paths, and adds to their cost what they find beyond or short of the list that a person would see."""

    def __init__(
        self,
        runner: RuleRunner,
        items: dict[Scope, list[Node]],
        rejected: Sequence[tuple[Scope, Node]],
        empty: Sequence[Scope],
        narrowing: str,
    ) -> None:
        self.runner = runner
        self.items = items
        self.rejected = rejected
        self.empty = empty
        self.expected = {scope: _within(scope, peers(scope.index, nodes), nodes) for scope, nodes in items.items()}
        # The paths that also find elements around the whole list, as nested tables are, with the tag of those.
        self.enclosing: dict[str, str] = {}
        self.allowed: set[Node] | None = None
        if narrowing:
            present = runner.run([narrowing + PROBE], traced=True).get(narrowing + PROBE, {})
            self.allowed = {node for result in present.values() for node in result.nodes}
            self._expect_present(present)
        for scope, node in rejected:
            self.expected.get(scope, set()).difference_update(scope.index.ancestors_or_self(node))

    def _expect_present(self, present: RuleResults) -> None:
        """The list keeps its items, but for those of another list that a rejected one belongs to."""
        for scope, nodes in self.items.items():
            index, found = scope.index, present[scope].nodes if scope in present else ()
            unwanted = [each for each in found if any(s == scope and index.contains(each, n) for s, n in self.rejected)]
            others = peers(index, unwanted) - self.expected[scope]
            kept = {each for each in found if each not in others and _belongs(index, nodes[0], each)}
            self.expected[scope] = self.expected[scope].intersection(found) | kept

    def evaluate(self, costs: dict[str, float], to_beat: float) -> tuple[list[LearnedRule], list[str]]:
        """The paths that may be used, and those that find too much.

        On a large page they are run one by one, and only while one might cost less than `to_beat` and those before it.
        """
        found: list[LearnedRule] = []
        too_broad = []
        rules = [path + PROBE for path in sorted(costs, key=costs.__getitem__)]

        def is_promising(rule: str) -> bool:
            return costs[rule.removesuffix(PROBE)] < min([to_beat, *(each.cost for each in found)])

        is_large = any(index.is_large for index in self.runner.indexes)
        batches = ([rule] for rule in takewhile(is_promising, rules)) if is_large else [rules]
        for rule, results in (each for batch in batches for each in self.runner.run(batch, traced=True).items()):
            path = rule.removesuffix(PROBE)
            if not all(set(nodes) <= set(results[scope].nodes) for scope, nodes in self.items.items()):
                continue
            if self._finds_unwanted(results):
                too_broad.append(path)
                continue
            without = [scope for scope, result in results.items() if not result.nodes and scope not in self.empty]
            cost = costs[path] + COSTS["share_without_items"] * len(without) / len(results)
            if without and not self.runner.context:
                cost += COSTS["misses_a_page"]
            if self.runner.context and self._strays_elsewhere(results):
                cost += COSTS["unrelated_items"] + COSTS["share_of_wrong_items"]
            for scope in self.items:
                penalty, has_unrelated = self._penalty(scope, results[scope].nodes)
                cost += penalty / len(self.items)
                if has_unrelated:
                    too_broad.append(path)
                    self._note_enclosing(path, scope, results[scope].nodes)
            found.append(LearnedRule((path,), cost))
        return found, sorted(set(too_broad), key=costs.__getitem__)

    def _strays_elsewhere(self, results: RuleResults) -> bool:
        """Whether the examples share classes, and in some other record an item has only others, as a badge has."""
        examples = (set(scope.index.class_names(node)) for scope, nodes in self.items.items() for node in nodes)
        shared, unmarked = set.intersection(*examples), (scope for scope in results if scope not in self.items)
        others = (set(scope.index.class_names(node)) for scope in unmarked for node in results[scope].nodes)
        return bool(shared) and any(own and 2 * len(own & shared) < min(len(own), len(shared)) for own in others)

    def _note_enclosing(self, path: str, scope: Scope, given: Sequence[Node]) -> None:
        index = scope.index
        around = set(index.ancestors_or_self(index.dom.parent(self.items[scope][0])))
        for node in (each for each in given if each in around and each not in self.expected[scope]):
            self.enclosing[path] = index.dom.tag(node)

    def _finds_unwanted(self, results: RuleResults) -> bool:
        if self.allowed is not None and not all(self.allowed.issuperset(each.nodes) for each in results.values()):
            return True
        refused = (scope.index.contains(item, node) for scope, node in self.rejected for item in results[scope].nodes)
        return any(refused) or any(results[scope].nodes for scope in self.empty)

    def _penalty(self, scope: Scope, given: Sequence[Node]) -> tuple[float, bool]:
        """The cost of these items in a scope with examples, and whether some have nothing to do with the list."""
        index, nodes, expected = scope.index, self.items[scope][:MAX_ITEMS], self.expected[scope]
        unexpected = [each for each in given if each not in expected]
        unrelated = sum(not any(_belongs(index, node, each) for node in nodes) for each in unexpected)
        missed = len(expected.difference(given))
        penalty = COSTS["share_of_wrong_items"] * (unrelated + missed) / len(given)
        if unrelated:
            penalty += COSTS["unrelated_items"]
        if any(index.dom.tag(each) == "tr" and is_header(index, each) for each in unexpected):
            penalty += COSTS["header_items"]
        if missed:
            penalty += COSTS["missed_items"]
        if len(unexpected) > unrelated and not index.dom.attr(index.element(nodes[0]), "class"):
            penalty += COSTS["further_plain_items"]
        return penalty, bool(unrelated)


def peers(index: PageIndex, nodes: Sequence[Node]) -> set[Node]:
    """The items that a person takes for one list with these."""
    found: set[Node] = set()
    for node in nodes:
        if node not in found:
            found.update(similar_siblings(index, node, _REACH), grouped_items(index, node))
    own = {each for each in found if not all(_stands_apart(index, node, each) for node in nodes)}
    return own.union(_in_all_sections(index, nodes))


def _in_all_sections(index: PageIndex, nodes: Sequence[Node]) -> list[Node]:
    """If some `li` stand alike under different headings, all those that stand so: the list goes across them."""
    if {index.dom.tag(node) for node in nodes} != {"li"} or len({ancestry(index, node) for node in nodes}) > 1:
        return []
    if len({index.page.once(section_of, node) for node in nodes}) < 2:
        return []
    like = (each for each in index.select(index.page.top, "li") if ancestry(index, each) == ancestry(index, nodes[0]))
    return [each for each in like if are_similar(index, nodes[0], each)]


def _within(scope: Scope, found: set[Node], items: Sequence[Node]) -> set[Node]:
    """The nodes that are not in another record. A record without an element of its own has its items beside it."""
    index = scope.index
    if not all(index.contains(scope.node, item) for item in items):
        return found
    return {node for node in found if index.contains(scope.node, node)}


def _stands_apart(index: PageIndex, item: Node, other: Node) -> bool:
    """Whether the page sets a node apart from a list whose items and their parts have no class to know them by.

    It may stand under another heading or label, be a row of headers, be a last link that leads to another sort of page,
    such as "2 more", or be a loose text of another kind, as a street is among telephone numbers.
    """
    dom = index.dom
    if index.is_text(item) or index.is_text(other):
        kind = value_kind(index.text(item))
        return kind not in FREE_KINDS and value_kind(index.text(other)) != kind
    if dom.tag(item) == dom.tag(other) == "tr" and dom.child(other, "td") is None:
        return dom.child(item, "td") is not None
    if role_classes(index, item):
        return False
    if follows_label(index, item) and _label(index, item) != _label(index, other):
        return True
    if any(role_classes(index, part) for part in dom.children(item, None)):
        return False
    if dom.tag(item) == "a" and dom.parent(item) is dom.parent(other):
        *links, last = dom.children(dom.parent(item), "a")
        folders = {link_folder(index, link) for link in links}
        return other is last and len(links) > 1 and len(folders) == 1 and link_folder(index, last) not in folders
    return dom.tag(item) in ("li", "p") and index.number[other] not in index.page.once(section_of, item)


def _belongs(index: PageIndex, item: Node, other: Node) -> bool:
    """Whether an element is an item of the same list: similar, and with the same class or the same ancestors."""
    dom = index.dom
    if index.is_text(other) or not are_similar(index, item, other) or _stands_apart(index, item, other):
        return False
    if follows_label(index, item) and _label(index, item) != _label(index, other):
        return False
    if dom.tag(item) == "tr":
        return len({next(steps.ancestors(index.page, row, "table"), row) for row in (item, other)}) == 1
    if ancestry(index, item) == ancestry(index, other):
        return True
    if not dom.attr(item, "class") or dom.attr(item, "class") != dom.attr(other, "class"):
        return False
    # A site uses one class for its main list and for the one in the margin.
    if is_boilerplate(index, dom.parent(other)) and not is_boilerplate(index, dom.parent(item)):
        return False
    own, others = ([tag for tag, _ in ancestry(index, each)] for each in (item, other))
    return own == others or (own[0] == others[0] and index.number[other] in index.page.once(section_of, item))


def _label(index: PageIndex, item: Node) -> frozenset[str]:
    """The words of the first text of an item's parent."""
    span = index.text_range(index.dom.parent(item))
    return words(index.text(index.texts[span[0]]) if span else "")
