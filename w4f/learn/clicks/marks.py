"""Clicked nodes as examples for the search."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

from ...runtime.engines import Node
from ...runtime.page import Page
from ..induce.candidates import Case, Goal
from ..induce.lists import headline_data
from ..induce.runner import RuleRunner
from ..induce.search import LearnedRule, rules_for
from ..pages.page_index import PageIndex, Scope

Click: TypeAlias = tuple[Page, Node]
ScopedNodes: TypeAlias = dict[Scope, list[Node]]
MAX_RULES = 8


def runner_for(pages: Sequence[Page], clicks: Sequence[Click], within: Sequence[str]) -> RuleRunner:
    """A runner in these pages and in those of the clicks."""
    every = dict.fromkeys([*pages, *(page for page, _ in clicks)])
    return RuleRunner(tuple(map(PageIndex.of, every)), tuple(within))


def by_scope(runner: RuleRunner, clicks: Sequence[Click]) -> ScopedNodes:
    """The clicked nodes of each page or record, without those that are in none."""
    found = defaultdict(list)
    for page, node in dict.fromkeys(clicks):
        if scope := runner.scope_of(PageIndex.of(page), node):
            found[scope].append(node)
    return dict(found)


def node_rules(runner: RuleRunner, goal: Goal, wanted: ScopedNodes, rejected: ScopedNodes) -> list[LearnedRule]:
    """The rules that read the wanted nodes of each scope, and no rejected one."""
    cases = [
        Case(
            scope,
            tuple(goal.node_key(scope, node) for node in wanted[scope]) if scope in wanted else None,
            frozenset(goal.node_key(scope, node) for node in rejected.get(scope, ())),
            data=headline_data(scope),
        )
        for scope in wanted | rejected
    ]
    rules = rules_for(runner, goal, cases, least=3)
    # A last step to an element's only text adds nothing.
    found = {(rule.text, rule.elsewhere) for rule in rules}
    twins = {(text.removesuffix(".txt") + ".pcdata.txt", elsewhere) for text, elsewhere in found}
    return [rule for rule in rules if (rule.text, rule.elsewhere) not in twins]
