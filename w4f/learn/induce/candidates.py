"""From the examples of one field to the rules that might give it, most promising first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ...runtime.engines import Node
from ...runtime.extract import steps
from ..pages.occurrences import Reader, Sighting, data, sightings
from ..pages.page_index import Scope
from ..pages.paths import Route, Router, written
from ..pages.selectors import Topic
from ..pages.texts import words

# How much later a rule is tried for each example that did not propose it.
_UNSECONDED = 2.5


@dataclass(frozen=True)
class Case:
    """What a field must give in one scope: these keys in order, or nothing if there are none.

    Keys are the reader's, or for a goal of nodes what `Goal.node_key` gives. With `wanted` of `None` the case only
    rejects. `region` is where the values may stand, if that is more than the scope. `data` has the
    values of the other fields, on which no rule should depend.
    """

    scope: Scope
    wanted: tuple[object, ...] | None
    rejected: frozenset[object] = frozenset()
    region: tuple[Node, ...] = ()
    data: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Goal:
    """With a `reading` the cases name nodes, to be read in that way. An `open` list's cases name only some items."""

    name: str = ""
    many: bool = False
    reader: Reader = field(default_factory=Reader)
    reading: str | None = None
    open: bool = False
    # Whether records are known to lack a field at times, which shifts the positions of the others.
    shifting: bool = False

    def node_key(self, scope: Scope, node: Node) -> Node:
        """Nodes that are read alike are one."""
        return scope.sheet.core(node) if self.reading == ".txt" else node


@dataclass
class Candidate:
    """A rule without its operators. `many` tells whether it gives a list."""

    rule: str
    many: bool
    cost: float
    priority: float


def candidates(goal: Goal, cases: Sequence[Case]) -> list[Candidate]:
    teaching = [case for case in cases if case.wanted]
    # Further examples are still held against every rule.
    teaching = teaching[:4] + teaching[4:][-2:]
    votes: dict[tuple[str, bool], list[tuple[float, float]]] = defaultdict(list)
    for case in teaching:
        best: dict[tuple[str, bool], tuple[float, float]] = {}
        for rule, many, cost, rest in _Proposer(goal, case, len({each.wanted for each in teaching})).proposals():
            if (rule, many) not in best or cost + rest < sum(best[rule, many]):
                best[rule, many] = (cost, rest)
        for key, costs in best.items():
            votes[key].append(costs)
    found = []
    for (rule, many), each in votes.items():
        cost = sum(cost for cost, _ in each) / len(each) + len(rule) / 500
        priority = cost + max(rest for _, rest in each) + _UNSECONDED * (len(teaching) - len(each))
        found.append(Candidate(rule, many, cost, priority))
    return sorted(found, key=lambda candidate: (candidate.priority, candidate.rule))


Proposal = tuple[str, bool, float, float]


class _Proposer:
    def __init__(self, goal: Goal, case: Case, witnesses: int) -> None:
        self.goal = goal
        self.case = case
        self.scope = scope = case.scope
        wanted = list(case.wanted or ())
        # The ends of a list say the most about it.
        self.sample = wanted[:3] + wanted[3:][-2:]
        values = map(scope.sheet.dom.text, self.sample) if goal.reading else map(str, self.sample)
        own = frozenset(value for value in (*values, *case.data) if len(value) < 100)
        self.router = Router(scope, Topic(words(goal.name), own, witnesses > 1))

    def proposals(self) -> Iterator[Proposal]:
        seen = [self._sightings(key) for key in self.sample]
        if not self.goal.many:
            yield from self._singles(seen[0])
        else:
            if not self.goal.reading:
                for each in seen:
                    yield from self._singles(each)
            yield from self._lists(seen)
        if self.scope.is_page and not self.goal.reading:
            yield from self._embedded()

    def _sightings(self, key: object) -> list[Sighting]:
        if not self.goal.reading:
            return sightings(self.scope, key, self.goal.reader, list(self.case.region))
        alike = self.scope.sheet.wrappers(key)[:5] if self.goal.reading == ".txt" else [key]
        return [Sighting(node, self.goal.reading, 0.1 * at) for at, node in enumerate(alike)]

    def _routes(self, seen: Sighting) -> list[Route]:
        sheet = self.scope.sheet
        routes = self.router.routes(seen.node)
        if sheet.is_text(seen.node) and len(sheet.dom.contents(sheet.dom.parent(seen.node))) == 1:
            # Reading the element gives the same. Other pages may differ, so a few of these stay.
            return routes[:10]
        return routes

    def _singles(self, seen: list[Sighting]) -> Iterator[Proposal]:
        # One text gives a list only after it is split.
        split_cost = 1.5 if self.goal.many else 0.0
        for each in seen:
            for route in self._routes(each)[:40]:
                for path, cost in written(route):
                    yield path + each.reading, False, cost + each.cost, each.rest + split_cost

    def _lists(self, seen: list[list[Sighting]]) -> Iterator[Proposal]:
        """A list is a route that the items share, but for the position that one step picks."""
        shared: dict[tuple[str, str], dict[int, list[tuple[int, int, float, float]]]] = defaultdict(dict)
        for item, places in enumerate(seen):
            for each in places:
                if each.reading.startswith(".lines["):
                    yield from self._lines(each)
                    continue
                for route in self._routes(each)[:80]:
                    for at, hop in enumerate(route):
                        if hop.step == "html" or (hop.among == 1 and len(seen) > 1 and at < len(route) - 1):
                            continue
                        (start, first), (end, last) = (written(part)[0] for part in (route[:at], route[at + 1 :]))
                        cost = first + hop.cost + last + each.cost + (0.3 if end else 0.0)
                        found = shared[start + hop.step, end + each.reading].setdefault(item, [])
                        found.append((hop.at, hop.among, cost, each.rest))
        for (start, end), items in shared.items():
            every = [place for places in items.values() for place in places]
            cost, rest = min(place[2] for place in every), min(place[3] for place in every)
            rest += 2.0 * (len(seen) - len(items))
            first, spare = min(place[0] for place in every), min(place[1] - place[0] for place in every)
            has_extra_items = not self.goal.open and (first > 0 or spare > 1)
            yield f"{start}[*]{end}", True, cost, rest + 0.5 if has_extra_items else rest
            if len(items) == len(seen) and first <= 4:
                if first:
                    yield f"{start}[{first}-]{end}", True, cost + 1.2 + 0.4 * first, rest
                if 1 < spare <= 4:
                    yield f"{start}[{first}--{spare}]{end}", True, cost + 1.8 + 0.5 * (first + spare), rest

    def _lines(self, seen: Sighting) -> Iterator[Proposal]:
        lines = steps.lines(self.scope.sheet.page, seen.node)
        keys = set(self.case.wanted or ())
        places = [at for at, line in enumerate(lines) if self.goal.reader.key(line) in keys]
        for route in islice(self.router.routes(seen.node), 20):
            for path, cost in written(route):
                yield f"{path}.lines", True, cost + 0.8, seen.rest
                if places and 0 < places[0] <= 2:
                    yield f"{path}.lines[{places[0]}-]", True, cost + 2.4, seen.rest

    def _embedded(self) -> Iterator[Proposal]:
        page, reader = self.scope.sheet.page, self.goal.reader
        for datum in page.once(data):
            cost = datum.cost - 0.6 * self.router.topic.affinity(datum.query)
            for ending, text in (("", datum.text), (", plain", steps.plain(page, datum.text))):
                if len(text) < 5000 and (found := reader.pieces(text, self.sample[0])):
                    rest = 0.0 if found[0].is_bare else 2.5
                    yield datum.rule() + ending, False, cost, rest
                    if self.goal.many:
                        yield datum.rule(many=True) + ending, True, cost, rest
                    break
