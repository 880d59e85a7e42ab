"""Learns rules for the exact nodes that a user has clicked. Pages must be tidy; results are HEL text, best first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from ..runtime.engines import Node
from ..runtime.extract.regexes import TimedRegex
from ..runtime.page import Page
from .induce.candidates import Case, Goal
from .induce.lists import list_paths
from .induce.regexes import ScoredRegex, induce_regexes
from .induce.runner import RuleRunner
from .induce.search import LearnedRule, rules_for
from .pages import repeats
from .pages.page_index import PageIndex, Scope
from .pages.substrings import Substring
from .propose import pagination
from .weights.induction import COSTS

Click: TypeAlias = tuple[Page, Node]
_MAX_RULES = 8


class RecordList(NamedTuple):
    """The path to a list's items, and the branch that gives the clicked field in each."""

    items: str
    branch: str


def field_rules(
    pages: Sequence[Page],
    wanted: Sequence[Click],
    rejected: Sequence[Click] = (),
    *,
    value: str = ".txt",
    many: bool = False,
    name: str = "",
    within: Sequence[str] = (),
) -> list[str]:
    """Rules that read `value` from the wanted nodes and from no rejected one.

    `within` is the path to the records of which this is a field, after those of any records around them. Without
    `many`, the last click in a page or a record counts.
    """
    runner = _runner(pages, [*wanted, *rejected], within)
    clicked, refused = _by_scope(runner, wanted), _by_scope(runner, rejected)
    if sum(map(len, clicked.values())) < len(set(wanted)) or not clicked:
        return []
    if many:
        rules = _list_rules(runner, name, value, clicked, refused)
    else:
        rules = _rules(runner, Goal(name, accessor=value), {s: nodes[-1:] for s, nodes in clicked.items()}, refused)
    return [rule.text for rule in rules[:_MAX_RULES]]


def record_lists(
    pages: Sequence[Page],
    wanted: Sequence[Click],
    rejected: Sequence[Click] = (),
    *,
    value: str = ".txt",
    name: str = "",
    within: Sequence[str] = (),
) -> list[RecordList]:
    """The lists in which the wanted nodes are one field of different items. No item holds a rejected node."""
    runner = _runner(pages, [*wanted, *rejected], within)
    clicked = _by_scope(runner, wanted)
    refused = [(scope, node) for scope, nodes in _by_scope(runner, rejected).items() for node in nodes]
    found: list[tuple[float, RecordList]] = []
    for rank, items in enumerate(repeats.item_levels(clicked)[:2]):
        paths = list_paths(runner, name, items, refused)
        for path in paths[:1]:
            for branch in field_rules(pages, wanted, value=value, name=name, within=[*within, path.text])[:1]:
                found += [
                    (each.cost + COSTS["further_list_level"] * rank, RecordList(each.text, branch))
                    for each in paths[: _MAX_RULES // 2]
                ]
    return [each for _, each in sorted(found)]


def matches(text: str, start: int, end: int, others: Sequence[str] = ()) -> list[ScoredRegex]:
    """Patterns that give this part of a text. Those that find something in more of the `others` come first."""
    substring = Substring(text, start, end)
    found = induce_regexes([substring], most=200) if substring.value else []
    found.sort(key=lambda regex: sum(not TimedRegex(regex.pattern).first(other) for other in others[:50]))
    own = [regex for regex in found if not regex.by_context][:3]
    return [regex for at, regex in enumerate(found) if at < _MAX_RULES - 3 or regex in own]


def next_page_rules(page: Page, node: Node | None = None) -> list[str]:
    """Rules, ending in `.click()`, for the link at or around a node; without one, for the page's own next link."""
    index = PageIndex.of(page)
    if node is None:
        link = pagination.next_link(index)
    else:
        link = next(
            (each for each in index.ancestors_or_self(node) if page.dom.tag(each) in ("a", "button", "input")), None
        )
    if link is None:
        return []
    lasting = [f"{path}.click()" for path in pagination.link_paths([index], {index: link})]
    return lasting[:_MAX_RULES] or field_rules([page], [(page, link)], value=".click()", name="next")


def exact_rules(runner: RuleRunner, goal: Goal, wanted: Sequence[tuple[PageIndex, Node]]) -> list[str]:
    """Rules that give these nodes, and no others in their pages or records."""
    clicked = _by_scope(runner, [(index.page, node) for index, node in wanted])
    return [rule.text for rule in _rules(runner, goal, clicked, {}) if not rule.remark] if clicked else []


def _runner(pages: Sequence[Page], clicks: Sequence[Click], within: Sequence[str]) -> RuleRunner:
    return RuleRunner(tuple(map(PageIndex.of, dict.fromkeys([*pages, *(page for page, _ in clicks)]))), tuple(within))


def _by_scope(runner: RuleRunner, clicks: Sequence[Click]) -> dict[Scope, list[Node]]:
    found = defaultdict(list)
    for page, node in dict.fromkeys(clicks):
        if scope := runner.scope_of(PageIndex.of(page), node):
            found[scope].append(node)
    return dict(found)


def _rules(
    runner: RuleRunner, goal: Goal, wanted: dict[Scope, list[Node]], rejected: dict[Scope, list[Node]]
) -> list[LearnedRule]:
    cases = [
        Case(
            scope,
            tuple(goal.node_key(scope, node) for node in wanted[scope]) if scope in wanted else None,
            frozenset(goal.node_key(scope, node) for node in rejected.get(scope, ())),
        )
        for scope in wanted | rejected
    ]
    return rules_for(runner, goal, cases, least=3)


def _list_rules(
    runner: RuleRunner, name: str, value: str, wanted: dict[Scope, list[Node]], rejected: dict[Scope, list[Node]]
) -> list[LearnedRule]:
    """Rules for a list. The clicked nodes are examples, so similar nodes are wanted too."""
    goal = Goal(name, many=True, accessor=value, open=True)
    refused = [(scope, node) for scope, nodes in rejected.items() for node in nodes]
    found = [LearnedRule((rule.text + value,), rule.cost) for rule in list_paths(runner, name, wanted, refused)]
    if refused:
        for level in repeats.item_levels(wanted)[:1]:
            for path in list_paths(runner, name, level, refused)[:1]:
                inner = runner.inside(path.text)
                clicks = [(scope.index.page, node) for scope, nodes in wanted.items() for node in nodes]
                for branch in _rules(inner, Goal(name, accessor=value), _by_scope(inner, clicks), {})[:1]:
                    found.append(LearnedRule((path.text + branch.text,), path.cost + branch.cost))
    return sorted(found, key=lambda rule: rule.cost) or _rules(runner, goal, wanted, rejected)
