"""Searches for a field's rules: runs the candidates, checks them against the examples, and ranks them by cost."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from math import log2

from ..pages.page_index import Scope
from ..pages.substrings import Substring
from ..pages.texts import FREE_KINDS, is_truncated, value_kind
from ..weights.induction import CHEAPER_CHAIN_SHARE, COSTS, GOOD_COST
from .candidates import CandidateRule, Case, Goal, candidates
from .regexes import induce_regexes, list_operators
from .runner import RuleResult, RuleResults, RuleRunner

# The endings of list rules whose every item is a string.
_NEVER_MISSING = ("[*].txt", "-].txt", "[*].visible", "-].visible", ".lines")
_POSITION = re.compile(r"\[-?\d+\]|\.next\(")
_NAMED = re.compile(r"cell\(|after\(|json |prop |css\(.[^)]*[.#[]")
_SELECTED_TEXT = re.compile(r'css\("(.+?)"\)(?:\[\*\])?\.txt')

# How many candidates each round runs, and how many of them get operators.
_ROUNDS, _ROUNDS_ON_LARGE_PAGES, _MAX_EXTENDED = (40, 110, 80), (8, 12, 8), 20
# With one node on one page, nearly every candidate fits, and nothing changes their order.
_ROUND_FOR_ONE_NODE = 12
# How many records without an example judge a rule, and for how many it is worth tracing which nodes it reads.
MAX_UNLABELLED, _MAX_TRACED = 300, 120
# How much later a rule with operators is tried for each example in which it found no text.
_MISSED_DELAY = 2.0
# Operators are learned from the first texts and values, and only where a rule gives about as many as are wanted.
_MAX_TEXTS, _MAX_VALUES, _TEXTS_FOR_A_VALUE, _SPARE_TEXTS, _MAX_REGEXES = 20, 40, 3, 5, 3
_MAX_ALTERNATIVES, _MAX_BEHAVIOURS, _MAX_UNION_PARTS = 3, 16, 4
# The first of two equal alternatives should be the one that fewer pages get past.
_FIRST_SHARE = 0.01


@dataclass(frozen=True)
class LearnedRule:
    """A rule that fits the examples.

    `chains` are its alternatives, and `remark` says how it departs from the examples. `place` is the node or the keys
    whose text it gives, if there is only one example. `elsewhere` is its first text in each scope without an example.
    """

    chains: tuple[str, ...]
    cost: float
    remark: str = ""
    place: object = None
    elsewhere: tuple[str, ...] = ()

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
    place: object
    elsewhere: tuple[str, ...]


def rules_for(
    runner: RuleRunner, goal: Goal, cases: Sequence[Case], *, least: int = 1, brief: bool = False
) -> list[LearnedRule]:
    """The rules that agree with every case, best first.

    The search goes on while it has fewer than `least`; a `brief` one tries only the most promising candidates.
    """
    search, waiting = _Search(runner, goal, cases), candidates(goal, cases)
    found: list[LearnedRule] = []
    is_slow = goal.many and not runner.context and any(index.is_large for index in runner.indexes)
    *sizes, last_size = _ROUNDS_ON_LARGE_PAGES if is_slow else _ROUNDS
    if goal.accessor and not goal.many and len(runner.scopes) == 1:
        sizes.insert(0, _ROUND_FOR_ONE_NODE)
    for size in sizes:
        search.run(waiting[:size])
        waiting = waiting[size:]
        found = search.consistent()
        if brief:
            return found
        if found and found[0].text in search.missing_a_page:
            continue
        # A single example ranks its candidates by cost alone, so later ones are no better.
        if found and len(cases) == 1 and (goal.accessor or not goal.many) and not found[0].remark:
            return found
        if not waiting or (len(found) >= least and found[0].cost <= GOOD_COST):
            break
    if not found or found[0].cost > GOOD_COST or found[0].remark:
        # What holds on one layout alone has been put last for want of votes.
        search.run(sorted(waiting, key=lambda candidate: candidate.cost)[:last_size])
        found = [*search.consistent(), *search.alternatives(), *search.unions()]
    return sorted(found, key=lambda rule: (rule.cost, rule.text))


class _Search:
    """The candidates that have been run for one field, and the rules that can be made of them."""

    def __init__(self, runner: RuleRunner, goal: Goal, cases: Sequence[Case]) -> None:
        self.runner = runner
        self.goal = goal
        self.cases = cases
        self.trials: list[_Trial] = []
        self.missing_a_page: set[str] = set()
        labelled = {case.scope for case in cases if case.wanted is not None}
        self._unlabelled = [scope for scope in runner.scopes if scope not in labelled][:MAX_UNLABELLED]
        self._operator_cache: dict[object, list[tuple[str, float]]] = {}

    def run(self, batch: Sequence[CandidateRule]) -> None:
        may_slide = self.runner.context and self.runner.items is None and 0 < len(self._unlabelled) < _MAX_TRACED
        traced = bool(self.goal.accessor or may_slide)
        results = self.runner.run([each.rule for each in batch], traced=traced)
        longer: list[CandidateRule] = []
        for each in batch:
            if each.rule in results:
                self._record(each, results[each.rule])
                longer += [] if self.goal.accessor else self._with_operators(each, results[each.rule])
        longer = sorted(longer, key=lambda each: each.priority)[:_MAX_EXTENDED]
        results = self.runner.run([each.rule for each in longer], traced=traced)
        for each in longer:
            if each.rule in results:
                self._record(each, results[each.rule])

    def _keys(self, scope: Scope, result: RuleResult) -> tuple[object, ...]:
        if self.goal.accessor:
            return tuple(self.goal.node_key(scope, node) for node in result.nodes)
        return tuple(map(self.goal.normalizer.key, result.values))

    def _record(self, candidate: CandidateRule, results: RuleResults) -> None:
        chain, cost = candidate.rule, candidate.cost + self._unlabelled_cost(candidate.rule, results)
        if self.goal.positions_shift and _POSITION.search(chain):
            cost += COSTS["sliding_position"]
        if any(result.has_gaps for result in results.values()) and not self.goal.accessor:
            chain, cost = f"{chain}, flatten", cost + COSTS["gaps"]
        elif candidate.many and not self.goal.accessor:
            chain = flattened(chain)
        keys = tuple(self._keys(case.scope, results[case.scope]) for case in self.cases)
        if not self.runner.context and self._unlabelled:
            is_missing = not all(self._keys(scope, results[scope]) for scope in self._unlabelled)
            # A position finds something on any page, which shows nothing.
            if is_missing or _POSITION.search(chain):
                cost += COSTS["misses_a_page"]
            if is_missing:
                self.missing_a_page.add(chain)
        elsewhere = tuple(next(iter(results[scope].values), "") for scope in self._unlabelled)
        self.trials.append(_Trial(chain, candidate.many, cost, keys, candidate.place, elsewhere))

    def _unlabelled_cost(self, rule: str, results: RuleResults) -> float:
        """The cost of a rule's results where there is no example: no value, another kind, or a truncated one."""
        if not self._unlabelled:
            return 0.0
        texts = [text for case in self.cases if case.wanted for text in results[case.scope].values]
        kinds, are_excerpts = set(map(value_kind, texts)), any(map(is_truncated, texts))
        # A click has settled the place, and so whether texts are cut short. Their lengths may be any.
        if self.goal.accessor and kinds.intersection(FREE_KINDS):
            kinds.update(FREE_KINDS)
        own = {case.scope.index.signature(n) for case in self.cases if case.wanted for n in results[case.scope].nodes}
        penalty, slid = 0.0, False
        for scope in self._unlabelled:
            result = results[scope]
            if not (result.nodes if self.goal.accessor else result.values):
                penalty += COSTS["share_missed"]
            # A position that has slid to a neighbour, where an optional field is absent, is wrong without a sign.
            slid = slid or any(len(own) == 1 and scope.index.signature(node) not in own for node in result.nodes[:1])
            for text in result.values[:1]:
                odd = self.goal.normalizer.is_typed and isinstance(self.goal.normalizer.key(text), str)
                if odd or value_kind(text) not in kinds:
                    penalty += COSTS["share_of_other_kind"]
                if is_truncated(text) and not (self.goal.accessor or are_excerpts):
                    penalty += COSTS["share_truncated"]
        cost = penalty / len(self._unlabelled)
        return cost + COSTS["sliding_position"] if slid and self.runner.context and not _NAMED.search(rule) else cost

    def _with_operators(self, candidate: CandidateRule, results: RuleResults) -> Iterator[CandidateRule]:
        """The rule with each `match` or `split` that turns its texts into the wanted values."""
        texts = tuple(tuple(results[case.scope].values) for case in self.cases)
        key = (texts, candidate.many)
        if key not in self._operator_cache:
            self._operator_cache[key] = self._operators(texts, candidate.many)
        for operators, cost in self._operator_cache[key]:
            cost += candidate.cost
            missed = sum(bool(case.wanted) and not own for case, own in zip(self.cases, texts, strict=True))
            many = candidate.many or "split /" in operators or operators.startswith("match[*]")
            yield CandidateRule(f"{candidate.rule}, {operators}", many, cost, cost + _MISSED_DELAY * missed)

    def _operators(self, texts: Sequence[Sequence[str]], many: bool) -> list[tuple[str, float]]:
        normalizer = self.goal.normalizer
        parts: list[Substring] = []
        separators: list[str] = []
        lists: list[tuple[str, list[Substring]]] = []
        for case, own in zip(self.cases, texts, strict=True):
            wanted = case.wanted or ()
            for text in own[:_MAX_TEXTS] if len(own) <= _TEXTS_FOR_A_VALUE * len(wanted) + _SPARE_TEXTS else ():
                inside = [places for key in wanted[:_MAX_VALUES] if (places := normalizer.substrings(text, key))]
                items = _in_order(inside)
                # A text that holds several items has to be split, and a regex for one of them is of no use.
                if inside and len(items) <= len(own):
                    parts.append(max((places[0] for places in inside), key=lambda each: each.end - each.start))
                elif many and not any(map(str.isalnum, text)):
                    separators.append(text)
                if self.goal.many and len(own) == 1 and items and len(items) == len(wanted):
                    lists.append((text, items))
        found: list[tuple[str, float]] = []
        if parts and (separators or any(substring.before or substring.after for substring in parts)):
            refused = [text for case, own in zip(self.cases, texts, strict=True) if case.wanted == () for text in own]
            found += [
                (regex.operator, regex.cost)
                for regex in induce_regexes(
                    parts, refused + separators, _MAX_REGEXES if self._unlabelled else 1, normalizer.numbers
                )
            ]
        if lists and not many:
            found += list_operators(lists, normalizer.key)
        if many and any(_is_repeated(own, len(case.wanted or ())) for case, own in zip(self.cases, texts, strict=True)):
            found.append(("unique", COSTS["unique"]))
        return found

    def _mismatch(self, case: Case, keys: tuple[object, ...]) -> tuple[float, str] | None:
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
            cost = COSTS["longer_than_example" if lone else "longer_than_examples"]
            cost += COSTS["doubled_length"] * log2(len(set(keys)) / len(set(wanted)))
            return cost, longer_remark(len(keys), len(wanted))
        if Counter(keys) != Counter(wanted):
            return COSTS["repeating"], "gives an item as often as the page has it"
        return (
            (0.0, "") if self.goal.open else (COSTS["reordered"], "gives the items in another order than the example")
        )

    def _rule(self, chains: tuple[str, ...], cost: float, keys: Sequence[tuple[object, ...]]) -> Iterator[LearnedRule]:
        mismatches = list(map(self._mismatch, self.cases, keys))
        if all(mismatches):
            extra, remark = max(filter(None, mismatches))
            yield LearnedRule(chains, cost + extra, remark)

    def consistent(self) -> list[LearnedRule]:
        whole = (trial for trial in self.trials if trial.many == self.goal.many)
        rules = [
            replace(rule, place=trial.place, elsewhere=trial.elsewhere)
            for trial in whole
            for rule in self._rule((trial.chain,), trial.cost, trial.keys)
        ]
        return sorted(rules, key=lambda rule: rule.cost)

    def _distinct(self, trials: Sequence[_Trial], most: int) -> list[_Trial]:
        """The cheapest trial for each way of behaving."""
        best: dict[object, _Trial] = {}
        for trial in sorted(trials, key=lambda trial: trial.cost):
            best.setdefault(trial.keys, trial)
        return list(best.values())[:most]

    def alternatives(self) -> Iterator[LearnedRule]:
        """`a | b`, for pages of two or three layouts."""
        useful = [
            trial
            for trial in self.trials
            if trial.many == self.goal.many
            and any(
                case.wanted and self._mismatch(case, keys) for case, keys in zip(self.cases, trial.keys, strict=True)
            )
        ]
        useful = self._distinct(useful, _MAX_BEHAVIOURS)
        for count in range(2, _MAX_ALTERNATIVES + 1):
            for chosen in permutations(useful, count):
                keys = [next(filter(None, each), ()) for each in zip(*(trial.keys for trial in chosen), strict=True)]
                cost = _joint_cost(chosen) + COSTS["alternative"] * (count - 1) + _FIRST_SHARE * chosen[0].cost
                yield from self._rule(tuple(trial.chain for trial in chosen), cost, keys)

    def unions(self) -> Iterator[LearnedRule]:
        """One list of values that stand in several places."""
        if not self.goal.many or self.goal.accessor or not self.cases[0].scope.has_markup:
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

        while missing and len(chosen) < _MAX_UNION_PARTS and (helpful := list(filter(gain, inside))):
            chosen.append(min(helpful, key=lambda trial: (trial.cost + COSTS["union"]) / gain(trial)))
            missing -= {(at, key) for at, keys in enumerate(chosen[-1].keys) for key in keys}
        if missing or not chosen:
            return
        rules = list(self._joined_selectors(chosen))
        for order in permutations(chosen):
            keys = [sum(each, ()) for each in zip(*(trial.keys for trial in order), strict=True)]
            rules += self._rule((self._union(order),), _joint_cost(order) + COSTS["union"], keys)
        for rule in sorted(rules, key=lambda rule: rule.cost)[:1]:
            if self.runner.run([rule.text]):
                yield rule

    def _joined_selectors(self, parts: Sequence[_Trial]) -> Iterator[LearnedRule]:
        """One selector for all the places, which keeps the page's order, as of sub-headings between steps."""
        selectors = [found[1] for part in parts if (found := _SELECTED_TEXT.fullmatch(part.chain))]
        if len(selectors) == len(parts):
            for chain, results in self.runner.run([f'css("{", ".join(selectors)}")[*].txt']).items():
                keys = [self._keys(case.scope, results[case.scope]) for case in self.cases]
                yield from self._rule((chain,), _joint_cost(parts) + COSTS["union"], keys)

    def _union(self, parts: Sequence[_Trial]) -> str:
        chains = [part.chain.removesuffix(", flatten") for part in parts]
        if self.runner.context:
            return f".xpath('.') ( {' # '.join(chains)} ), flatten"
        return f"html ( {' # '.join(map(relative, chains))} ), flatten"


def flattened(chain: str) -> str:
    """A list's rule with `flatten`, if an item may lack what is read from it. That must not fail the page."""
    is_flat = any(operator in chain for operator in (" split ", " match[*] ", "json[*] ", " prop[*] "))
    return chain if is_flat or chain.removesuffix(", unique").endswith(_NEVER_MISSING) else f"{chain}, flatten"


def longer_remark(given: int, wanted: int) -> str:
    return f"gives {given} items where the example has {wanted}"


def _joint_cost(parts: Sequence[_Trial]) -> float:
    *cheaper, dearest = sorted(part.cost for part in parts)
    return dearest + CHEAPER_CHAIN_SHARE * sum(cheaper)


def _is_repeated(texts: Sequence[str], length: int) -> bool:
    """Whether these are copies of one list of that length, as a page has for narrow and for wide screens."""
    return 1 < length < len(texts) and list(texts) == list(texts[:length]) * (len(texts) // length)


def relative(chain: str) -> str:
    """A rule that starts at the page, as a branch of a fork on `html`."""
    if chain.startswith(("schema(", "html.")):
        return chain
    return ("." if chain.startswith(("css(", "after(")) else "..") + chain


def _in_order(places: Sequence[Sequence[Substring]]) -> list[Substring]:
    """One piece for each item, each after the last."""
    chosen: list[Substring] = []
    for each in places:
        chosen += [substring for substring in each if not chosen or substring.start >= chosen[-1].end][:1]
    return chosen
