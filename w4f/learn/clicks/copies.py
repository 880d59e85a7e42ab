"""Rules that take a clicked text from another place of the page.

A page often repeats its title or its author in a sentence, a comment or a menu. No rule finds such a mention on other
pages, so the click counts as an example of the value, wherever the page shows it.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from math import inf
from statistics import fmean
from typing import TypeAlias

from ...runtime.engines import Node
from ..induce.candidates import Case, Goal
from ..induce.runner import RuleRunner
from ..induce.search import LearnedRule, rules_for
from ..pages.page_index import PageIndex
from ..pages.surroundings import is_boilerplate
from ..pages.texts import value_kind, without_spaces
from .layout import sentence_around
from .marks import MAX_RULES, ScopedNodes
from .shown import is_shown, text_key

_Place: TypeAlias = tuple[PageIndex, Node]
# How much cheaper than the best rule for the clicked node itself one for another place must be: as a rule, if there is
# a reason to doubt the clicked place, and if the two give different texts in another sample.
_MARGIN, _DOUBTED_MARGIN, _DIFFERING_MARGIN = 1.0, 0.3, 2.0
# What a place costs more at a page's end than at its start, and less if in the other samples a second one has its text.
_LATE_COST, _AGREEMENT_BONUS = 1.0, 1.0
# A shorter text, like a number, may stand in two places by chance.
_SHORTEST = 4
_MAX_PLACES = 50


def better_copy(
    runner: RuleRunner, goal: Goal, wanted: ScopedNodes, rejected: ScopedNodes, own: LearnedRule | None
) -> LearnedRule | None:
    """A rule that reads each clicked text of a page from another node, if it beats the clicked nodes' `own`."""
    places = [(scope.index, nodes[-1]) for scope, nodes in wanted.items()]
    if runner.context or not all(map(_is_telling, places)) or not any(map(_has_copy, places)):
        return None
    is_mention = any(map(_is_mention, places))
    if own and own.cost <= (_DOUBTED_MARGIN if is_mention or own.elsewhere else _MARGIN):
        return None
    copies = {
        rule: found for rule, found in _copy_rules(runner, goal, wanted, rejected) if _keys(found) != _keys(places)
    }
    rivals = [*copies, *filter(None, [own])]
    costs = {rule: _cost(rule, found, rivals) for rule, found in copies.items()}
    limit = _cost(own, places, rivals) if own else inf
    better = (rule for rule in copies if not own or costs[rule] + _margin(rule, own, is_mention) < limit)
    return min(better, key=costs.__getitem__, default=None)


def _copy_rules(
    runner: RuleRunner, goal: Goal, wanted: ScopedNodes, rejected: ScopedNodes
) -> list[tuple[LearnedRule, list[_Place]]]:
    """For each place that shows the clicked texts, its best rule that reads nothing where a text is rejected."""
    cases = [Case(scope, (without_spaces(scope.index.text(nodes[-1])),)) for scope, nodes in wanted.items()]
    cases += [Case(scope, ()) for scope in rejected if scope not in wanted]
    plain: dict[object, LearnedRule] = {}
    for rule in rules_for(runner, Goal(goal.name), cases):
        if len(rule.chains) == 1 and rule.text.endswith(".txt"):
            plain.setdefault(rule.text if rule.place is None else rule.place, rule)
    rules = {rule.text: rule for rule in islice(plain.values(), MAX_RULES)}
    best: dict[tuple[Node, ...], tuple[LearnedRule, list[_Place]]] = {}
    for text, results in runner.run(list(rules), traced=True).items():
        found = [(scope.index, node) for scope in wanted for node in results[scope].nodes[:1]]
        if len(found) == len(wanted) and all(is_shown(index.page, node) for index, node in found):
            best.setdefault(_keys(found), (rules[text], found))
    return list(best.values())


def _keys(places: Sequence[_Place]) -> tuple[Node, ...]:
    return tuple(text_key(index.page, node) for index, node in places)


def _cost(rule: LearnedRule, places: Sequence[_Place], rivals: Sequence[LearnedRule]) -> float:
    """A page gives its own facts early, and a text that two places have in every sample is no coincidence."""
    lateness = fmean(index.number[node] / len(index.nodes) for index, node in places)
    others = [each.elsewhere for each in rivals if each is not rule and len(each.elsewhere) == len(rule.elsewhere)]
    agreed = [bool(text) and any(texts[at] == text for texts in others) for at, text in enumerate(rule.elsewhere)]
    return rule.cost + _LATE_COST * lateness - _AGREEMENT_BONUS * fmean(agreed or [0])


def _margin(copy: LearnedRule, own: LearnedRule, is_mention: bool) -> float:
    if is_mention or _is_confirmed(copy, own):
        return _DOUBTED_MARGIN
    differs = any(clicked and text != clicked for text, clicked in zip(copy.elsewhere, own.elsewhere, strict=False))
    if not differs:
        return _MARGIN
    # A label that the other samples have too shows that the clicked text is a fact of its own.
    return inf if own.text.startswith("after(") else _DIFFERING_MARGIN


def _is_confirmed(copy: LearnedRule, own: LearnedRule) -> bool:
    """Whether other pages are open, and in each the copy gives a text: that of the clicked place, if it has one."""
    if not own.elsewhere or len(own.elsewhere) != len(copy.elsewhere):
        return False
    return all(text and clicked in (text, "") for text, clicked in zip(copy.elsewhere, own.elsewhere, strict=True))


def _is_telling(place: _Place) -> bool:
    """Whether a text that stands in two places is likely to be one value. A price is, but a count is not."""
    index, node = place
    return len(index.text(node)) >= _SHORTEST and value_kind(index.text(node)) not in ("number", "percentage")


def _is_mention(place: _Place) -> bool:
    """Whether a node is in a sentence, or in a menu, a comment or another side part of the page."""
    index, node = place
    return sentence_around(index.page, node) is not None or is_boilerplate(index, node)


def _has_copy(place: _Place) -> bool:
    index, node = place
    text, own = without_spaces(index.text(node)), text_key(index.page, node)
    places = islice(index.find(text, index.page.root), _MAX_PLACES)
    return any(each is not own and without_spaces(index.text(each)) == text for each in places)
