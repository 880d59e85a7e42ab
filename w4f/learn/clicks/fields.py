"""Rules for one clicked value of a page or of a record."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from ...runtime.engines import Node
from ...runtime.extract import steps
from ...runtime.extract.regexes import TimedRegex
from ...runtime.page import Page
from ..induce.candidates import Goal
from ..induce.regexes import ScoredRegex, induce_regexes
from ..induce.runner import RuleRunner
from ..induce.search import LearnedRule
from ..pages.page_index import PageIndex
from ..pages.selectors import looks_generated
from ..pages.substrings import Substring
from ..propose import pagination
from . import xml_paths
from .alignment import aligned_rules
from .copies import better_copy
from .marks import MAX_RULES, Click, ScopedNodes, by_scope, node_rules, runner_for
from .names import name_as_hint
from .shown import text_key
from .tables import cell_around

# A rule that fills more pages is taken before the best one, unless it costs this much more.
_FULLER_MARGIN = 3.0


def field_rules(
    pages: Sequence[Page],
    wanted: Sequence[Click],
    rejected: Sequence[Click] = (),
    *,
    value: str = ".txt",
    name: str = "",
    within: Sequence[str] = (),
    copies: bool = False,
) -> Iterator[str]:
    """Rules that read `value` from the wanted nodes and from no rejected one. Later ones are sought on demand.

    `within` is the path to the records of which this is a field, after those of any records around them. The last click
    in a page or a record counts. With `copies`, a far better rule may read a clicked text from another place.
    """
    runner = runner_for(pages, [*wanted, *rejected], within)
    clicked, refused = by_scope(runner, wanted), by_scope(runner, rejected)
    if sum(map(len, clicked.values())) < len(set(wanted)) or not clicked:
        return
    goal = Goal(name_as_hint(*wanted[0], name), accessor=value)
    clicked = {scope: nodes[-1:] for scope, nodes in clicked.items()}
    if runner.indexes[0].page.format == "xml":
        yield from dict.fromkeys(path + value for path in xml_paths.paths(clicked, many=False))
        return
    if not refused:
        yield from _column_rules(runner, goal, clicked)
    rules = _best_rules(runner, goal, clicked, refused)
    if copies and value == ".txt" and (copy := better_copy(runner, goal, clicked, refused, next(iter(rules), None))):
        yield copy.text
    yield from dict.fromkeys(rule.text for rule in rules)


def _best_rules(runner: RuleRunner, goal: Goal, clicked: ScopedNodes, refused: ScopedNodes) -> list[LearnedRule]:
    if runner.context:
        return aligned_rules(runner, goal, clicked, refused)[:MAX_RULES]
    twins = {scope: nodes for scope, nodes in _twins(runner, clicked).items() if scope not in refused}
    rules = node_rules(runner, goal, clicked | twins, refused) if twins else []
    return _fullest_first(runner, goal, (rules or node_rules(runner, goal, clicked, refused))[:MAX_RULES])


def _twins(runner: RuleRunner, clicked: ScopedNodes) -> ScopedNodes:
    """In the other samples, the one element with the generated classes that only the clicked one has in its page."""
    scope, (node,) = next(iter(clicked.items()))
    tag, classes = scope.index.dom.tag(node), steps.attr(scope.index.page, node, "class") or ""
    if not any(map(looks_generated, classes.split())):
        return {}
    found = {
        each: [
            own for own in each.index.dom.descendants(each.node, tag) if each.index.dom.attr(own, "class") == classes
        ]
        for each in runner.scopes
    }
    if any(found[each] != nodes for each, nodes in clicked.items()):
        return {}
    return {each: nodes for each, nodes in found.items() if len(nodes) == 1 and each not in clicked}


def _column_rules(runner: RuleRunner, goal: Goal, clicked: ScopedNodes) -> Iterator[str]:
    """Where the records are the rows of a table, the rules that go by the clicked column."""
    clicks = [(scope.index.page, node) for scope, (node,) in clicked.items()]
    cells = [cell for page, node in clicks if (cell := cell_around(page, node))]
    if [cell.row for cell in cells] != [scope.node for scope in clicked] or len({cell.step for cell in cells}) > 1:
        return
    step = cells[0].step
    pairs = zip(clicks, cells, strict=True)
    if goal.accessor == ".txt" and all(
        _fills(page, node, cell.node) and not cell.is_part(node) for (page, node), cell in pairs
    ):
        yield f"{step}.txt"
        return
    inner = runner.inside(step)
    if inside := by_scope(inner, clicks):
        rules = _best_rules(inner, goal, inside, {})
        yield from (" | ".join(step + chain for chain in rule.chains) for rule in rules[:1])


def _fills(page: Page, node: Node, cell: Node) -> bool:
    """Whether the node shows all that its cell does."""
    return text_key(page, node) is text_key(page, cell) or not PageIndex.of(page).length(cell)


def _fullest_first(runner: RuleRunner, goal: Goal, rules: list[LearnedRule]) -> list[LearnedRule]:
    """Puts first the rule that finds what the best one does, and the most besides in other pages."""
    # A position from the end fills a gap with the value's neighbour.
    rivals = rules[:1] + [
        rule for rule in rules[1:] if rule.cost <= rules[0].cost + _FULLER_MARGIN and "[-" not in rule.text
    ]
    if len(rivals) < 2 or len(runner.scopes) < 2:
        return rules
    found = {
        text: {scope: goal.node_key(scope, result.nodes[0]) for scope, result in results.items() if result.nodes}
        for text, results in runner.run([rule.text for rule in rivals], traced=True).items()
    }
    best = found.get(rules[0].text, {}).items()
    agreeing = [rule for rule in rivals if rule.text in found and found[rule.text].items() >= best]
    fullest = max(agreeing, key=lambda rule: len(found[rule.text]), default=rules[0])
    return [fullest, *(rule for rule in rules if rule is not fullest)]


def matches(text: str, start: int, end: int, others: Sequence[str] = ()) -> list[ScoredRegex]:
    """Patterns that give this part of a text. Those that find something in more of the `others` come first."""
    substring = Substring(text, start, end)
    found = induce_regexes([substring], most=200) if substring.value else []
    found.sort(key=lambda regex: sum(not TimedRegex(regex.pattern).first(other) for other in others[:50]))
    own = [regex for regex in found if not regex.by_context][:3]
    return [regex for at, regex in enumerate(found) if at < MAX_RULES - 3 or regex in own]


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
    return list(islice(lasting or field_rules([page], [(page, link)], value=".click()", name="next"), MAX_RULES))
