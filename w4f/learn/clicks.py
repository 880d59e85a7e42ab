"""Rules for the very nodes that a user has pointed at. Pages must be tidy; results are HEL text, best first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from ..runtime.engines import Node
from ..runtime.extract.regexes import Regex
from ..runtime.page import Page
from .induce.candidates import Case, Goal
from .induce.lists import list_paths
from .induce.regexes import Cut, cuts
from .induce.runner import Bench
from .induce.search import Rule, rules_for
from .pages import repeats
from .pages.page_index import Scope, Sheet
from .pages.substrings import Piece
from .propose import pagination

Click: TypeAlias = tuple[Page, Node]
_MOST = 8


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
    bench = _bench(pages, [*wanted, *rejected], within)
    clicked, refused = _by_scope(bench, wanted), _by_scope(bench, rejected)
    if sum(map(len, clicked.values())) < len(set(wanted)) or not clicked:
        return []
    if many:
        rules = _list_rules(bench, name, value, clicked, refused)
    else:
        rules = _rules(bench, Goal(name, reading=value), {s: nodes[-1:] for s, nodes in clicked.items()}, refused)
    return [rule.text for rule in rules[:_MOST]]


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
    bench = _bench(pages, [*wanted, *rejected], within)
    clicked = _by_scope(bench, wanted)
    refused = [(scope, node) for scope, nodes in _by_scope(bench, rejected).items() for node in nodes]
    found: list[tuple[float, RecordList]] = []
    for rank, items in enumerate(repeats.levels(clicked)[:2]):
        paths = list_paths(bench, name, items, refused)
        for path in paths[:1]:
            for branch in field_rules(pages, wanted, value=value, name=name, within=[*within, path.text])[:1]:
                found += [(each.cost + 4 * rank, RecordList(each.text, branch)) for each in paths[: _MOST // 2]]
    return [each for _, each in sorted(found)]


def matches(text: str, start: int, end: int, others: Sequence[str] = ()) -> list[Cut]:
    """Patterns that give this part of a text. Those that find something in more of the `others` come first."""
    piece = Piece(text, start, end)
    found = cuts([piece], most=200) if piece.value else []
    found.sort(key=lambda cut: sum(not Regex(cut.pattern).first(other) for other in others[:50]))
    own = [cut for cut in found if not cut.by_context][:3]
    return [cut for at, cut in enumerate(found) if at < _MOST - 3 or cut in own]


def next_page_rules(page: Page, node: Node | None = None) -> list[str]:
    """Rules, ending in `.click()`, for the link at or around a node; without one, for the page's own next link."""
    sheet = Sheet.of(page)
    if node is None:
        link = pagination.next_link(sheet)
    else:
        link = next((each for each in sheet.lineage(node) if page.dom.tag(each) in ("a", "button", "input")), None)
    if link is None:
        return []
    lasting = [f"{path}.click()" for path in pagination.link_paths([sheet], {sheet: link})]
    return lasting[:_MOST] or field_rules([page], [(page, link)], value=".click()", name="next")


def exact_rules(bench: Bench, goal: Goal, wanted: Sequence[tuple[Sheet, Node]]) -> list[str]:
    """Rules that give these nodes, and no others in their pages or records."""
    clicked = _by_scope(bench, [(sheet.page, node) for sheet, node in wanted])
    return [rule.text for rule in _rules(bench, goal, clicked, {}) if not rule.remark] if clicked else []


def _bench(pages: Sequence[Page], clicks: Sequence[Click], within: Sequence[str]) -> Bench:
    return Bench(tuple(map(Sheet.of, dict.fromkeys([*pages, *(page for page, _ in clicks)]))), tuple(within))


def _by_scope(bench: Bench, clicks: Sequence[Click]) -> dict[Scope, list[Node]]:
    found = defaultdict(list)
    for page, node in dict.fromkeys(clicks):
        if scope := bench.scope_of(Sheet.of(page), node):
            found[scope].append(node)
    return dict(found)


def _rules(bench: Bench, goal: Goal, wanted: dict[Scope, list[Node]], rejected: dict[Scope, list[Node]]) -> list[Rule]:
    cases = [
        Case(
            scope,
            tuple(goal.node_key(scope, node) for node in wanted[scope]) if scope in wanted else None,
            frozenset(goal.node_key(scope, node) for node in rejected.get(scope, ())),
        )
        for scope in wanted | rejected
    ]
    return rules_for(bench, goal, cases, least=3)


def _list_rules(
    bench: Bench, name: str, value: str, wanted: dict[Scope, list[Node]], rejected: dict[Scope, list[Node]]
) -> list[Rule]:
    """The clicked nodes stand for their like, so these are wanted as well."""
    goal = Goal(name, many=True, reading=value, open=True)
    refused = [(scope, node) for scope, nodes in rejected.items() for node in nodes]
    found = [Rule((rule.text + value,), rule.cost) for rule in list_paths(bench, name, wanted, refused)]
    if refused:
        for level in repeats.levels(wanted)[:1]:
            for path in list_paths(bench, name, level, refused)[:1]:
                inner = bench.inside(path.text)
                clicks = [(scope.sheet.page, node) for scope, nodes in wanted.items() for node in nodes]
                for branch in _rules(inner, Goal(name, reading=value), _by_scope(inner, clicks), {})[:1]:
                    found.append(Rule((path.text + branch.text,), path.cost + branch.cost))
    return sorted(found, key=lambda rule: rule.cost) or _rules(bench, goal, wanted, rejected)
