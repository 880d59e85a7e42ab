"""Rules that take a clicked text from another place of the page.

A page often repeats its title or its author in a sentence, a comment or a menu. No rule finds such a mention on other
pages, so the click counts as an example of the value, wherever the page shows it.
"""

from __future__ import annotations

from itertools import islice
from math import inf
from typing import TypeAlias

from ...runtime.engines import BLOCKS, Node
from ...runtime.extract import steps
from ..induce.candidates import Case, Goal
from ..induce.runner import RuleRunner
from ..induce.search import LearnedRule, rules_for
from ..pages.page_index import PageIndex
from ..pages.surroundings import is_boilerplate
from ..pages.texts import value_kind, without_spaces
from .marks import MAX_RULES, ScopedNodes
from .shown import is_shown, look_alikes, text_key

_Place: TypeAlias = tuple[PageIndex, Node]
# How much cheaper than the best rule for the clicked node itself one for another place must be: as a rule, and if there
# is a reason to doubt the clicked place.
_MARGIN, _DOUBTED_MARGIN = 1.0, 0.3
# A shorter text, like a number, may stand in two places by chance.
_SHORTEST = 4
_MAX_PLACES = 50
# With this many words beside it in its element, a text is part of a sentence. Fewer may be its label.
_WORDS_OF_A_SENTENCE = 4


def better_copy(
    runner: RuleRunner, goal: Goal, wanted: ScopedNodes, rejected: ScopedNodes, own: LearnedRule | None
) -> LearnedRule | None:
    """A rule that reads each clicked text of a page from another node, if it beats the clicked nodes' `own`."""
    places = [(scope.index, nodes[-1]) for scope, nodes in wanted.items()]
    if runner.context or not all(map(_is_telling, places)) or not any(map(_has_copy, places)):
        return None
    is_mention = any(map(_is_mention, places))
    limit = own.cost if own else inf
    if limit <= (_DOUBTED_MARGIN if is_mention or (own and own.elsewhere) else _MARGIN):
        return None
    for rule in _copy_rules(runner, goal, wanted, rejected):
        is_doubted = is_mention or (own and _is_confirmed(rule, own))
        if rule.cost + (_DOUBTED_MARGIN if is_doubted else _MARGIN) < limit:
            return rule
    return None


def _copy_rules(runner: RuleRunner, goal: Goal, wanted: ScopedNodes, rejected: ScopedNodes) -> list[LearnedRule]:
    """Rules that read each clicked text from any node that shows it, and nothing where one is rejected."""
    cases = [Case(scope, (without_spaces(scope.index.text(nodes[-1])),)) for scope, nodes in wanted.items()]
    cases += [Case(scope, ()) for scope in rejected if scope not in wanted]
    found = rules_for(runner, Goal(goal.name), cases)
    plain = [rule for rule in found if len(rule.chains) == 1 and rule.text.endswith(".txt")][:MAX_RULES]
    results = runner.run([rule.text for rule in plain], traced=True)
    return [
        rule
        for rule in plain
        if rule.text in results
        and all(is_shown(scope.index.page, node) for scope in wanted for node in results[rule.text][scope].nodes)
    ]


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
    outer = look_alikes(index.page, node)[-1]
    beside = (index.text(each) for each in steps.own_texts(index.page, index.dom.parent(outer)) if each is not outer)
    is_in_sentence = index.dom.tag(outer) not in BLOCKS and len(" ".join(beside).split()) >= _WORDS_OF_A_SENTENCE
    return is_in_sentence or is_boilerplate(index, node)


def _has_copy(place: _Place) -> bool:
    index, node = place
    text, own = without_spaces(index.text(node)), text_key(index.page, node)
    places = islice(index.find(text, index.page.root), _MAX_PLACES)
    return any(each is not own and without_spaces(index.text(each)) == text for each in places)
