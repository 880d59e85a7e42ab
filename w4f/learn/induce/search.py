"""The rules that give one field: candidates are run, held against the examples, and ranked by what will last."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from ..pages.page_index import Scope
from ..pages.substrings import Piece
from ..pages.texts import is_cut_short, kind_of
from .candidates import Candidate, Case, Goal, candidates
from .regexes import cuts, list_cuts
from .runner import Bench, Outcome, Outcomes

_ROUNDS = (40, 110)
_ALTERNATIVE = 2.5
# A rule that costs more than this is not taken before the second round, `|` and unions have had their turn.
_GOOD = 6.0
_MOST_TRACED = 120
_SLIDING = 5.0
_REORDERED = 1.5
_REPEATING = 1.0
_LONGER = 3.0


@dataclass(frozen=True)
class Rule:
    """`chains` are the alternatives of a rule. `remark` says how it departs from the examples."""

    chains: tuple[str, ...]
    cost: float
    remark: str = ""

    @property
    def text(self) -> str:
        return " | ".join(self.chains)


@dataclass(frozen=True)
class _Trial:
    """A chain, and the keys that it gave in each case."""

    chain: str
    many: bool
    cost: float
    keys: tuple[tuple[object, ...], ...]


def rules_for(bench: Bench, goal: Goal, cases: Sequence[Case], *, least: int = 1, brief: bool = False) -> list[Rule]:
    """The rules that agree with every case, best first.

    The search goes on while it has fewer than `least`; a `brief` one tries only the most promising candidates.
    """
    search, waiting = _Search(bench, goal, cases), candidates(goal, cases)
    found: list[Rule] = []
    for size in _ROUNDS:
        search.run(waiting[:size])
        waiting = waiting[size:]
        found = search.fitting()
        # A single example ranks its candidates by cost alone, so later ones are no better.
        if brief or (found and len(cases) == 1 and (goal.reading or not goal.many) and not found[0].remark):
            return found
        if not waiting or (len(found) >= least and found[0].cost <= _GOOD):
            break
    if not found or found[0].cost > _GOOD:
        # What holds on one layout alone has been put last for want of votes.
        search.run(sorted(waiting, key=lambda candidate: candidate.cost)[: _ROUNDS[0] * 2])
        found = [*search.fitting(), *search.alternatives(), *search.unions()]
    return sorted(found, key=lambda rule: (rule.cost, rule.text))


class _Search:
    def __init__(self, bench: Bench, goal: Goal, cases: Sequence[Case]) -> None:
        self.bench = bench
        self.goal = goal
        self.cases = cases
        self.trials: list[_Trial] = []
        taught = {case.scope for case in cases if case.wanted is not None}
        self._untaught = [scope for scope in bench.scopes if scope not in taught][:300]
        self._cut: dict[object, list[tuple[str, float]]] = {}

    def run(self, batch: Sequence[Candidate]) -> None:
        traced = self.goal.reading is not None or bool(self.bench.context and 0 < len(self._untaught) < _MOST_TRACED)
        outcomes = self.bench.run([each.rule for each in batch], traced=traced)
        longer: list[Candidate] = []
        for each in batch:
            if each.rule in outcomes:
                self._note(each, outcomes[each.rule])
                longer += [] if self.goal.reading else self._with_operators(each, outcomes[each.rule])
        longer = sorted(longer, key=lambda each: each.priority)[: _ROUNDS[0] // 2]
        outcomes = self.bench.run([each.rule for each in longer], traced=traced)
        for each in longer:
            if each.rule in outcomes:
                self._note(each, outcomes[each.rule])

    def _keys(self, scope: Scope, outcome: Outcome) -> tuple[object, ...]:
        if self.goal.reading:
            return tuple(self.goal.node_key(scope, node) for node in outcome.nodes)
        return tuple(map(self.goal.reader.key, outcome.values))

    def _note(self, candidate: Candidate, outcomes: Outcomes) -> None:
        chain, cost = candidate.rule, candidate.cost + self._doubt(candidate.rule, outcomes)
        if self.goal.shifting and re.search(r"(?:\[-?\d+\]|\.next\()", chain):
            cost += _SLIDING
        if any(outcome.has_gaps for outcome in outcomes.values()) and not self.goal.reading:
            chain, cost = f"{chain}, flatten", cost + 0.5
        elif candidate.many and not self.goal.reading and not chain.endswith(("[*].txt", ".lines", "-].txt")):
            # On another page an item may lack what is read from it, which must not fail the page.
            is_flat = any(operator in chain for operator in (" split ", " match[*] ", " json[*] "))
            chain = chain if is_flat else f"{chain}, flatten"
        keys = tuple(self._keys(case.scope, outcomes[case.scope]) for case in self.cases)
        self.trials.append(_Trial(chain, candidate.many, cost, keys))

    def _doubt(self, rule: str, outcomes: Outcomes) -> float:
        """What speaks against a rule where there is no example: no value, one of another kind, or a shortened one."""
        if not self._untaught:
            return 0.0
        kinds = {kind_of(text) for case in self.cases if case.wanted for text in outcomes[case.scope].values}
        own = {case.scope.sheet.step(n) for case in self.cases if case.wanted for n in outcomes[case.scope].nodes}
        doubts, slid = 0.0, False
        for scope in self._untaught:
            outcome = outcomes[scope]
            if not (outcome.nodes if self.goal.reading else outcome.values):
                doubts += 2.0
            # A position that has slid to a neighbour, where an optional field is absent, is wrong without a sign.
            slid = slid or any(len(own) == 1 and scope.sheet.step(node) not in own for node in outcome.nodes[:1])
            for text in outcome.values[:1]:
                odd = isinstance(self.goal.reader.key(text), str) if self.goal.reader.numbers else False
                if odd or kind_of(text) not in kinds:
                    doubts += 8.0
                if is_cut_short(text):
                    doubts += 8.0
        positional = not re.search(r"cell\(|after\(|css\(.[^)]*[.#[]", rule)
        cost = doubts / len(self._untaught)
        return cost + _SLIDING if slid and self.bench.context and positional else cost

    def _with_operators(self, candidate: Candidate, outcomes: Outcomes) -> Iterator[Candidate]:
        """The rule with each `match` or `split` that turns its texts into the wanted values."""
        texts = tuple(tuple(outcomes[case.scope].values) for case in self.cases)
        key = (texts, candidate.many)
        if key not in self._cut:
            self._cut[key] = self._operators(texts, candidate.many)
        for operators, cost in self._cut[key]:
            cost += candidate.cost
            missed = sum(bool(case.wanted) and not own for case, own in zip(self.cases, texts, strict=True))
            many = candidate.many or "split /" in operators or operators.startswith("match[*]")
            yield Candidate(f"{candidate.rule}, {operators}", many, cost, cost + 2 * missed)

    def _operators(self, texts: Sequence[Sequence[str]], many: bool) -> list[tuple[str, float]]:
        reader = self.goal.reader
        parts: list[Piece] = []
        separators: list[str] = []
        lists: list[tuple[str, list[Piece]]] = []
        for case, own in zip(self.cases, texts, strict=True):
            wanted = case.wanted or ()
            for text in own[:20] if len(own) <= 3 * len(wanted) + 5 else ():
                inside = [places for key in wanted[:40] if (places := reader.pieces(text, key))]
                if inside:
                    parts.append(max((places[0] for places in inside), key=lambda piece: piece.end - piece.start))
                elif many and not any(map(str.isalnum, text)):
                    separators.append(text)
                if self.goal.many and len(own) == 1 and (items := _in_order(inside)) and len(items) == len(wanted):
                    lists.append((text, items))
        found: list[tuple[str, float]] = []
        if parts and (separators or any(piece.before or piece.after for piece in parts)):
            refused = [text for case, own in zip(self.cases, texts, strict=True) if case.wanted == () for text in own]
            found += [
                (cut.operator, cut.cost)
                for cut in cuts(parts, refused + separators, 3 if self._untaught else 1, reader.numbers)
            ]
        if lists and not many:
            found += list_cuts(lists, reader.key)
        return found

    def _misfit(self, case: Case, keys: tuple[object, ...]) -> tuple[float, str] | None:
        """How far these keys are from what the case wants, and in what; `None` if they contradict it."""
        wanted = case.wanted
        if case.rejected.intersection(keys):
            return None
        if wanted is None or keys == wanted:
            return 0.0, ""
        if not (self.goal.many and wanted and set(wanted) <= set(keys)):
            return None
        if set(keys) != set(wanted):
            if self.goal.open:
                return 0.0, ""
            lone = sum(bool(each.wanted) for each in self.cases) == 1
            return _LONGER * (1 if lone else 5), f"gives {len(keys)} items where the example has {len(wanted)}"
        if Counter(keys) != Counter(wanted):
            return _REPEATING, "gives an item as often as the page has it"
        return (0.0, "") if self.goal.open else (_REORDERED, "gives the items in another order than the example")

    def _rule(self, chains: tuple[str, ...], cost: float, keys: Sequence[tuple[object, ...]]) -> Iterator[Rule]:
        misfits = list(map(self._misfit, self.cases, keys))
        if all(misfits):
            extra, remark = max(filter(None, misfits))
            yield Rule(chains, cost + extra, remark)

    def fitting(self) -> list[Rule]:
        whole = (trial for trial in self.trials if trial.many == self.goal.many)
        rules = [rule for trial in whole for rule in self._rule((trial.chain,), trial.cost, trial.keys)]
        return sorted(rules, key=lambda rule: rule.cost)

    def _distinct(self, trials: Sequence[_Trial], most: int) -> list[_Trial]:
        """The cheapest trial for each way of behaving."""
        best: dict[object, _Trial] = {}
        for trial in sorted(trials, key=lambda trial: trial.cost):
            best.setdefault(trial.keys, trial)
        return list(best.values())[:most]

    def alternatives(self) -> Iterator[Rule]:
        """`a | b`, for pages of two or three layouts."""
        useful = [
            trial
            for trial in self.trials
            if trial.many == self.goal.many
            and any(case.wanted and self._misfit(case, keys) for case, keys in zip(self.cases, trial.keys, strict=True))
        ]
        useful = self._distinct(useful, 16)
        for count in (2, 3):
            for chosen in permutations(useful, count):
                keys = [next(filter(None, each), ()) for each in zip(*(trial.keys for trial in chosen), strict=True)]
                costs = [trial.cost for trial in chosen]
                # The first of equals should be the one that fewer pages get past.
                cost = max(costs) + 0.3 * (sum(costs) - max(costs)) + _ALTERNATIVE * (count - 1) + costs[0] / 100
                yield from self._rule(tuple(trial.chain for trial in chosen), cost, keys)

    def unions(self) -> Iterator[Rule]:
        """One list of values that stand in several places."""
        if not self.goal.many or self.goal.reading:
            return
        wanted = [set(case.wanted or ()) for case in self.cases]
        inside = [
            trial
            for trial in self.trials
            if all(case.wanted is None or set(keys) <= set(case.wanted) for case, keys in zip(self.cases, trial.keys))
        ]
        missing = {(at, key) for at, keys in enumerate(wanted) for key in keys}
        chosen: list[_Trial] = []

        def gain(trial: _Trial) -> int:
            return len({(at, key) for at, keys in enumerate(trial.keys) for key in keys} & missing)

        while missing and len(chosen) < 4 and (helpful := list(filter(gain, inside))):
            chosen.append(min(helpful, key=lambda trial: (trial.cost + (2.5 if trial.many else 2)) / gain(trial)))
            missing -= {(at, key) for at, keys in enumerate(chosen[-1].keys) for key in keys}
        if missing or not chosen:
            return
        rules: list[Rule] = []
        for order in permutations(chosen):
            keys = [sum(each, ()) for each in zip(*(trial.keys for trial in order), strict=True)]
            costs = [trial.cost for trial in order]
            cost = max(costs) + 0.3 * (sum(costs) - max(costs)) + _ALTERNATIVE
            rules += self._rule((self._union(order),), cost, keys)
        for rule in sorted(rules, key=lambda rule: rule.cost)[:1]:
            if self.bench.run([rule.text]):
                yield rule

    def _union(self, parts: Sequence[_Trial]) -> str:
        chains = [part.chain.removesuffix(", flatten") for part in parts]
        if self.bench.context:
            return f".xpath('.') ( {' # '.join(chains)} ), flatten"
        return f"html ( {' # '.join(map(relative, chains))} ), flatten"


def relative(chain: str) -> str:
    """A rule that starts at the page, as a branch of a fork on `html`."""
    if chain.startswith(("jsonld(", "html.")):
        return chain
    return ("." if chain.startswith(("css(", "after(")) else "..") + chain


def _in_order(places: Sequence[Sequence[Piece]]) -> list[Piece]:
    """One piece for each item, each after the last."""
    chosen: list[Piece] = []
    for each in places:
        chosen += [piece for piece in each if not chosen or piece.start >= chosen[-1].end][:1]
    return chosen
