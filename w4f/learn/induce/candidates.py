"""Generates candidate rules from the examples of one field."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import NamedTuple

from ...runtime.engines import Node
from ...runtime.extract import steps
from ..pages.data_values import find_in_data, rules_to
from ..pages.occurrences import DATA_REGEX_ESTIMATE, Normalizer, Occurrence, find_occurrences
from ..pages.page_index import Scope
from ..pages.paths import NodePath, PathFinder, PathStep, render
from ..pages.selectors import FieldHints
from ..pages.surroundings import ShownValue, surrounding_costs
from ..pages.texts import words
from ..weights.induction import COSTS, LENGTH_UNIT

# How much later a rule is tried: for each example, or item of a list, that did not propose it; if its text has yet
# to be split; and if it gives more items than the example has.
_UNSUPPORTED_DELAY, _UNSUPPORTED_ITEM_DELAY, _SPLIT_DELAY, _EXTRA_ITEMS_DELAY = 2.5, 2.0, 1.5, 0.5
# Candidates come from the first and the last examples, and from the ends of a list, which say the most about it.
_FIRST_EXAMPLES, _FIRST_ITEMS, _LAST = 4, 3, 2
# How many paths to a node are used: for one value, for an item, for its lines, and for a text that is all its element.
_MAX_PATHS, _MAX_ITEM_PATHS, _MAX_LINES_PATHS, _MAX_TEXT_PATHS = 40, 80, 20, 10
_MAX_EQUIVALENT_NODES, _MAX_PLACES = 5, 8
_MAX_SKIPPED_ITEMS, _MAX_SKIPPED_LINES = 4, 2
# A longer value is in no label or class.
_LONGEST_DATUM = 100
# The items of lists that pages split into groups.
_GROUPED_TAGS = frozenset({"li", "p", "div", "dd"})


@dataclass(frozen=True)
class Case:
    """One example of one field: the keys that it must give in a scope, in order, and those that it must not.

    Keys are the normalizer's, or for a goal of nodes what `Goal.node_key` gives. With `wanted` of `None` the case only
    rejects. `region` is where the values may be, if that is more than the scope. `data` has the values of the other
    fields, on which no rule should depend, and `other_fields` says where they stand.
    """

    scope: Scope
    wanted: tuple[object, ...] | None
    rejected: frozenset[object] = frozenset()
    region: tuple[Node, ...] = ()
    data: frozenset[str] = frozenset()
    other_fields: tuple[ShownValue, ...] = ()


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
class CandidateRule:
    """A rule without its operators. `many` tells whether it gives a list, and `place` which node or key it reads."""

    rule: str
    many: bool
    cost: float
    priority: float
    place: object = None


def candidates(goal: Goal, cases: Sequence[Case]) -> list[CandidateRule]:
    """The candidate rules, in the order in which to try them."""
    positive = [case for case in cases if case.wanted]
    # Further examples are still held against every rule.
    positive = positive[:_FIRST_EXAMPLES] + positive[_FIRST_EXAMPLES:][-_LAST:]
    votes: dict[tuple[str, bool], list[_Generated]] = defaultdict(list)
    for case in positive:
        best: dict[tuple[str, bool], _Generated] = {}
        for each in _Generator(goal, case, len({other.wanted for other in positive})).generate():
            key = (each.rule, each.many)
            if key not in best or each.cost + each.delay < best[key].cost + best[key].delay:
                best[key] = each
        for key, each in best.items():
            votes[key].append(each)
    found = []
    for (rule, many), own in votes.items():
        cost = sum(each.cost for each in own) / len(own) + COSTS["rule_length"] * len(rule) / LENGTH_UNIT
        priority = cost + max(each.delay for each in own) + _UNSUPPORTED_DELAY * (len(positive) - len(own))
        found.append(CandidateRule(rule, many, cost, priority, own[0].place if len(positive) == 1 else None))
    return _each_place_first(sorted(found, key=lambda candidate: (candidate.priority, candidate.rule)))


def _each_place_first(ordered: list[CandidateRule]) -> list[CandidateRule]:
    """The best rule for each place of the value, and then the rest. One place's many rules would hide the others."""
    firsts: dict[object, CandidateRule] = {}
    for each in ordered:
        if each.place is not None and len(firsts) < _MAX_PLACES:
            firsts.setdefault(each.place, each)
    return sorted(ordered, key=lambda each: firsts.get(each.place) is not each)


class _Generated(NamedTuple):
    """A candidate of one case. Its `delay` is what it is expected to cost in addition, once it fits."""

    rule: str
    many: bool
    cost: float
    delay: float
    place: object = None


class _ItemPlace(NamedTuple):
    """An item of a list at the step of a path that takes them all."""

    step: PathStep
    cost: float
    delay: float


class _Generator:
    """Generates the candidates of one case."""

    def __init__(self, goal: Goal, case: Case, distinct_examples: int) -> None:
        self.goal = goal
        self.case = case
        self.scope = scope = case.scope
        wanted = list(case.wanted or ())
        self.sample = wanted[:_FIRST_ITEMS] + wanted[_FIRST_ITEMS:][-_LAST:]
        values = map(scope.index.dom.text, self.sample) if goal.accessor else map(str, self.sample)
        own = frozenset(value for value in (*values, *case.data) if len(value) < _LONGEST_DATUM)
        is_date = isinstance(wanted[0], date)
        hints = FieldHints(words(goal.name), own, distinct_examples > 1, goal.many, is_date, goal.open)
        self.finder = PathFinder(scope, hints)

    def generate(self) -> Iterator[_Generated]:
        occurrences = [self._occurrences(key) for key in self.sample]
        if not self.goal.many:
            yield from self._singles(occurrences[0])
        else:
            if not self.goal.accessor:
                for each in occurrences:
                    yield from self._singles(each)
            yield from self._lists(occurrences)
        if not self.goal.accessor:
            is_shown = all(any(not each.regex_cost for each in own) for own in occurrences)
            yield from self._from_data(in_programs=not is_shown)

    def _occurrences(self, key: object) -> list[Occurrence]:
        index, accessor = self.scope.index, self.goal.accessor
        if accessor:
            equivalent = index.same_text_nodes(key)[:_MAX_EQUIVALENT_NODES] if accessor == ".txt" else [key]
            return [Occurrence(node, accessor, COSTS["outer_element"] * at) for at, node in enumerate(equivalent)]
        found = find_occurrences(self.scope, key, self.goal.normalizer, list(self.case.region))
        if self.goal.many or not self.scope.is_page:
            return found
        costs = surrounding_costs(index, [each.node for each in found], self.case.other_fields)
        return [each._replace(cost=each.cost + cost) for each, cost in zip(found, costs, strict=True)]

    def _node_paths(self, occurrence: Occurrence) -> list[NodePath]:
        index = self.scope.index
        node_paths = self.finder.node_paths(occurrence.node)
        if index.is_text(occurrence.node) and len(index.dom.contents(index.dom.parent(occurrence.node))) == 1:
            # Reading the element gives the same. Other pages may differ, so a few of these stay.
            return node_paths[:_MAX_TEXT_PATHS]
        return node_paths

    def _singles(self, occurrences: list[Occurrence]) -> Iterator[_Generated]:
        index = self.scope.index
        for each in occurrences:
            delay = each.regex_cost + _SPLIT_DELAY if self.goal.many else each.regex_cost
            is_shown = not delay and each.accessor in (".txt", ".visible") and index.is_in_body(each.node)
            place = index.innermost(each.node) if is_shown else None
            for node_path in self._node_paths(each)[:_MAX_PATHS]:
                for path, cost in render(node_path):
                    yield _Generated(path + each.accessor, False, cost + each.cost, delay, place)

    def _lists(self, occurrences: list[list[Occurrence]]) -> Iterator[_Generated]:
        """Rules for a list: a path that its items share, except for the index of one step."""
        shared: dict[tuple[str, str], dict[int, list[_ItemPlace]]] = defaultdict(dict)
        for item, own in enumerate(occurrences):
            for each in own:
                if each.accessor.startswith(".lines["):
                    yield from self._lines(each)
                    continue
                for ends, place in self._item_places(each, is_alone=len(occurrences) == 1):
                    shared[ends].setdefault(item, []).append(place)
        for (start, end), items in shared.items():
            every = [place for places in items.values() for place in places]
            cost, delay = min(place.cost for place in every), min(place.delay for place in every)
            delay += _UNSUPPORTED_ITEM_DELAY * (len(occurrences) - len(items))
            first, spare = min(each.step.at for each in every), min(each.step.among - each.step.at for each in every)
            has_extra_items = not self.goal.open and (first > 0 or spare > 1)
            # A row that gives a cell by its header is not the table's first.
            header = COSTS["header_items"] if first and end.startswith(".cell(") else 0.0
            yield _Generated(f"{start}[*]{end}", True, cost + header, delay + _EXTRA_ITEMS_DELAY * has_extra_items)
            if len(items) == len(occurrences) and first <= _MAX_SKIPPED_ITEMS:
                if first:
                    skipping = COSTS["skips_first"] + COSTS["skipped_first_item"] * first
                    yield _Generated(f"{start}[{first}-]{end}", True, cost + skipping, delay)
                if 1 < spare <= _MAX_SKIPPED_ITEMS:
                    skipping = COSTS["skips_both_ends"] + COSTS["skipped_end_item"] * (first + spare)
                    yield _Generated(f"{start}[{first}--{spare}]{end}", True, cost + skipping, delay)

    def _item_places(self, occurrence: Occurrence, is_alone: bool) -> Iterator[tuple[tuple[str, str], _ItemPlace]]:
        """Each step that might take all the items, after the parts of the rule before and behind its index."""
        for node_path in self._node_paths(occurrence)[:_MAX_ITEM_PATHS]:
            for at, step in enumerate(node_path):
                if step.step == "html" or (step.among == 1 and not is_alone and at < len(node_path) - 1):
                    continue
                (start, first), (end, last) = (render(part)[0] for part in (node_path[:at], node_path[at + 1 :]))
                cost = first + step.cost + last + occurrence.cost
                if end:
                    cost += COSTS["step_after_item"]
                if occurrence.accessor == ".restOfLine":
                    cost += COSTS["item_by_its_first_part"]
                if start and (step.step[1:] in _GROUPED_TAGS or node_path[at - 1].among > 1):
                    cost += COSTS["first_group_only"]
                if step.step == ".li" and any(each.among > 1 for each in node_path[:at]):
                    cost += COSTS["one_of_several_lists"]
                yield (start + step.step, end + occurrence.accessor), _ItemPlace(step, cost, occurrence.regex_cost)

    def _lines(self, occurrence: Occurrence) -> Iterator[_Generated]:
        lines = steps.lines(self.scope.index.page, occurrence.node)
        keys, delay = set(self.case.wanted or ()), occurrence.regex_cost
        first = next((at for at, line in enumerate(lines) if self.goal.normalizer.key(line) in keys), 0)
        for node_path in islice(self.finder.node_paths(occurrence.node), _MAX_LINES_PATHS):
            for path, cost in render(node_path):
                yield _Generated(f"{path}.lines", True, cost + COSTS["lines"], delay)
                if 0 < first <= _MAX_SKIPPED_LINES:
                    yield _Generated(f"{path}.lines[{first}-]", True, cost + COSTS["later_lines"], delay)

    def _from_data(self, *, in_programs: bool) -> Iterator[_Generated]:
        for match in find_in_data(self.scope, self.sample[0], self.goal.normalizer, in_programs=in_programs):
            delay = 0.0 if match.is_bare else DATA_REGEX_ESTIMATE
            # The data in an HTML page is a copy of what the page shows, and no other place.
            place = match.value.keys if match.is_bare and not self.scope.has_markup else None
            for rule, many, cost in rules_to(match.value, self.finder.hints):
                if self.goal.many or not many:
                    yield _Generated(rule + match.ending, many, cost, delay, place)
