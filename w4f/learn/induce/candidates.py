"""Generates candidate rules from the examples of one field."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ...runtime.engines import Node
from ...runtime.extract import steps
from ..pages.occurrences import Normalizer, Occurrence, find_occurrences, json_values
from ..pages.page_index import Scope
from ..pages.paths import NodePath, PathFinder, render
from ..pages.selectors import FieldHints
from ..pages.texts import words

# How much later a rule is tried for each example that did not propose it.
_UNSUPPORTED_DELAY = 2.5


@dataclass(frozen=True)
class Case:
    """One example of one field: the keys that it must give in a scope, in order, and those that it must not.

    Keys are the normalizer's, or for a goal of nodes what `Goal.node_key` gives. With `wanted` of `None` the case only
    rejects. `region` is where the values may be, if that is more than the scope. `data` has the values of the other
    fields, on which no rule should depend.
    """

    scope: Scope
    wanted: tuple[object, ...] | None
    rejected: frozenset[object] = frozenset()
    region: tuple[Node, ...] = ()
    data: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Goal:
    """The field to be learned.

    With an `accessor`, its cases name nodes to be read with it, not values. The cases of an `open` list name only some
    of its items.
    """

    name: str = ""
    many: bool = False
    normalizer: Normalizer = field(default_factory=Normalizer)
    accessor: str | None = None
    open: bool = False
    # Whether records are known to lack a field at times, which shifts the positions of the others.
    positions_shift: bool = False

    def node_key(self, scope: Scope, node: Node) -> Node:
        """Nodes that are read alike are one."""
        return scope.index.innermost(node) if self.accessor == ".txt" else node


@dataclass
class Candidate:
    """A rule without its operators. `many` tells whether it gives a list."""

    rule: str
    many: bool
    cost: float
    priority: float


def candidates(goal: Goal, cases: Sequence[Case]) -> list[Candidate]:
    """The candidate rules, in the order in which to try them."""
    positive = [case for case in cases if case.wanted]
    # Further examples are still held against every rule.
    positive = positive[:4] + positive[4:][-2:]
    votes: dict[tuple[str, bool], list[tuple[float, float]]] = defaultdict(list)
    for case in positive:
        best: dict[tuple[str, bool], tuple[float, float]] = {}
        for rule, many, cost, regex_cost in _Generator(goal, case, len({each.wanted for each in positive})).generate():
            if (rule, many) not in best or cost + regex_cost < sum(best[rule, many]):
                best[rule, many] = (cost, regex_cost)
        for key, costs in best.items():
            votes[key].append(costs)
    found = []
    for (rule, many), each in votes.items():
        cost = sum(cost for cost, _ in each) / len(each) + len(rule) / 500
        priority = cost + max(regex_cost for _, regex_cost in each) + _UNSUPPORTED_DELAY * (len(positive) - len(each))
        found.append(Candidate(rule, many, cost, priority))
    return sorted(found, key=lambda candidate: (candidate.priority, candidate.rule))


_Generated = tuple[str, bool, float, float]


class _Generator:
    """Generates the candidates of one case, each as its rule, whether it gives a list, its cost and its regex cost."""

    def __init__(self, goal: Goal, case: Case, distinct_examples: int) -> None:
        self.goal = goal
        self.case = case
        self.scope = scope = case.scope
        wanted = list(case.wanted or ())
        # The ends of a list say the most about it.
        self.sample = wanted[:3] + wanted[3:][-2:]
        values = map(scope.index.dom.text, self.sample) if goal.accessor else map(str, self.sample)
        own = frozenset(value for value in (*values, *case.data) if len(value) < 100)
        self.finder = PathFinder(scope, FieldHints(words(goal.name), own, distinct_examples > 1))

    def generate(self) -> Iterator[_Generated]:
        occurrences = [self._occurrences(key) for key in self.sample]
        if not self.goal.many:
            yield from self._singles(occurrences[0])
        else:
            if not self.goal.accessor:
                for each in occurrences:
                    yield from self._singles(each)
            yield from self._lists(occurrences)
        if self.scope.is_page and not self.goal.accessor:
            yield from self._embedded()

    def _occurrences(self, key: object) -> list[Occurrence]:
        if not self.goal.accessor:
            return find_occurrences(self.scope, key, self.goal.normalizer, list(self.case.region))
        equivalent = self.scope.index.same_text_nodes(key)[:5] if self.goal.accessor == ".txt" else [key]
        return [Occurrence(node, self.goal.accessor, 0.1 * at) for at, node in enumerate(equivalent)]

    def _node_paths(self, occurrences: Occurrence) -> list[NodePath]:
        index = self.scope.index
        node_paths = self.finder.node_paths(occurrences.node)
        if index.is_text(occurrences.node) and len(index.dom.contents(index.dom.parent(occurrences.node))) == 1:
            # Reading the element gives the same. Other pages may differ, so a few of these stay.
            return node_paths[:10]
        return node_paths

    def _singles(self, occurrences: list[Occurrence]) -> Iterator[_Generated]:
        # One text gives a list only after it is split.
        split_cost = 1.5 if self.goal.many else 0.0
        for each in occurrences:
            for node_path in self._node_paths(each)[:40]:
                for path, cost in render(node_path):
                    yield path + each.accessor, False, cost + each.cost, each.regex_cost + split_cost

    def _lists(self, occurrences: list[list[Occurrence]]) -> Iterator[_Generated]:
        """Rules for a list: a path that its items share, except for the index of one step."""
        shared: dict[tuple[str, str], dict[int, list[tuple[int, int, float, float]]]] = defaultdict(dict)
        for item, places in enumerate(occurrences):
            for each in places:
                if each.accessor.startswith(".lines["):
                    yield from self._lines(each)
                    continue
                for node_path in self._node_paths(each)[:80]:
                    for at, path_step in enumerate(node_path):
                        if path_step.step == "html" or (
                            path_step.among == 1 and len(occurrences) > 1 and at < len(node_path) - 1
                        ):
                            continue
                        (start, first), (end, last) = (
                            render(part)[0] for part in (node_path[:at], node_path[at + 1 :])
                        )
                        cost = first + path_step.cost + last + each.cost + (0.3 if end else 0.0)
                        found = shared[start + path_step.step, end + each.accessor].setdefault(item, [])
                        found.append((path_step.at, path_step.among, cost, each.regex_cost))
        for (start, end), items in shared.items():
            every = [place for places in items.values() for place in places]
            cost, regex_cost = min(place[2] for place in every), min(place[3] for place in every)
            regex_cost += 2.0 * (len(occurrences) - len(items))
            first, spare = min(place[0] for place in every), min(place[1] - place[0] for place in every)
            has_extra_items = not self.goal.open and (first > 0 or spare > 1)
            yield f"{start}[*]{end}", True, cost, regex_cost + 0.5 if has_extra_items else regex_cost
            if len(items) == len(occurrences) and first <= 4:
                if first:
                    yield f"{start}[{first}-]{end}", True, cost + 1.2 + 0.4 * first, regex_cost
                if 1 < spare <= 4:
                    yield f"{start}[{first}--{spare}]{end}", True, cost + 1.8 + 0.5 * (first + spare), regex_cost

    def _lines(self, occurrences: Occurrence) -> Iterator[_Generated]:
        lines = steps.lines(self.scope.index.page, occurrences.node)
        keys = set(self.case.wanted or ())
        places = [at for at, line in enumerate(lines) if self.goal.normalizer.key(line) in keys]
        for node_path in islice(self.finder.node_paths(occurrences.node), 20):
            for path, cost in render(node_path):
                yield f"{path}.lines", True, cost + 0.8, occurrences.regex_cost
                if places and 0 < places[0] <= 2:
                    yield f"{path}.lines[{places[0]}-]", True, cost + 2.4, occurrences.regex_cost

    def _embedded(self) -> Iterator[_Generated]:
        page, normalizer = self.scope.index.page, self.goal.normalizer
        for json_value in page.once(json_values):
            cost = json_value.cost - 0.6 * self.finder.hints.affinity(json_value.query)
            for ending, text in (("", json_value.text), (", plain", steps.plain(page, json_value.text))):
                if len(text) < 5000 and (found := normalizer.substrings(text, self.sample[0])):
                    regex_cost = 0.0 if found[0].is_bare else 2.5
                    yield json_value.rule() + ending, False, cost, regex_cost
                    if self.goal.many:
                        yield json_value.rule(many=True) + ending, True, cost, regex_cost
                    break
