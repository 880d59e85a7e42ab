"""Rules that take a clicked text from another place of the page.

A page often repeats its title or its author in a sentence, a comment or a menu. No rule finds such a mention on other
pages, so the click counts as an example of the value, wherever the page shows it.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from ...runtime.engines import Node
from ..induce.candidates import Case, Goal
from ..induce.runner import RuleRunner
from ..induce.search import LearnedRule, rules_for
from ..pages.page_index import PageIndex
from ..pages.texts import FREE_KINDS, value_kind, without_spaces
from .marks import MAX_RULES, ScopedNodes
from .shown import is_shown, text_key

# How much better than the best rule for the clicked node itself one for another place must be.
COPY_COST = 2.0
# A shorter text, like a number, may stand in two places by chance.
_SHORTEST = 4
_MAX_PLACES = 50


def copy_rules(runner: RuleRunner, goal: Goal, wanted: ScopedNodes, rejected: ScopedNodes) -> list[LearnedRule]:
    """Rules that read each clicked text of a page from any node that shows it, and nothing where one is rejected."""
    texts = {scope: scope.index.text(nodes[-1]) for scope, nodes in wanted.items()}
    if runner.context or not all(len(text) >= _SHORTEST and value_kind(text) in FREE_KINDS for text in texts.values()):
        return []
    if not any(_has_copy(scope.index, nodes[-1]) for scope, nodes in wanted.items()):
        return []
    cases = [Case(scope, (without_spaces(text),)) for scope, text in texts.items()]
    cases += [Case(scope, ()) for scope in rejected if scope not in wanted]
    found = rules_for(runner, Goal(goal.name), cases)
    plain = [rule for rule in found if len(rule.chains) == 1 and rule.text.endswith(".txt")][:MAX_RULES]
    results = runner.run([rule.text for rule in plain], traced=True)
    return [
        replace(rule, cost=rule.cost + COPY_COST)
        for rule in plain
        if rule.text in results
        and all(is_shown(scope.index.page, node) for scope in wanted for node in results[rule.text][scope].nodes)
    ]


def _has_copy(index: PageIndex, node: Node) -> bool:
    text, own = without_spaces(index.text(node)), text_key(index.page, node)
    places = islice(index.find(text, index.page.root), _MAX_PLACES)
    return any(each is not own and without_spaces(index.text(each)) == text for each in places)
