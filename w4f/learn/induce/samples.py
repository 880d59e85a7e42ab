"""Learns the whole of a list whose example names only some items, or only the first of its groups."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...runtime.engines import Node
from ..pages.page_index import PageIndex
from ..pages.repeats import role_classes
from ..pages.selectors import FieldHints
from ..pages.texts import words
from .candidates import Case, Goal
from .lists import list_paths
from .runner import RuleResult, RuleRunner
from .search import LearnedRule, flattened, longer_remark

# How a rule reads its nodes, with its operators.
_ENDING = re.compile(r"\.(?:txt|visible|getAttr\([^)]*\)|getImage\(\))(?:, .*)?$")
# A rule that gathers its items one by one, and the last of its branches.
_UNION = re.compile(r"\S+ \( .+ # (.+) \), flatten")
_RANGE = re.compile(r"\[\d+-(?:-\d+)?\]")
# An example that has this share of a list's items has left the others out on purpose.
_NEARLY_ALL = 0.75


def whole_list(runner: RuleRunner, goal: Goal, cases: Sequence[Case], best: LearnedRule) -> LearnedRule | None:
    """A rule for all the items, if the one example is a sample of them. `best` is the best of the rules that fit it.

    That is so if it has one item, or if nothing but their positions sets its items apart from those beside them.
    """
    union = _UNION.fullmatch(best.text)
    case, ending = cases[0], _ENDING.search(union[1] if union else best.text)
    scope, wanted = case.scope, case.wanted or ()
    if not (goal.many and len(cases) == 1 and scope.has_markup and ending and len(best.chains) == 1):
        return None
    result = _traced(runner, case, best.text)
    if len(result.nodes) != len(result.values):
        return None
    nodes = dict(zip(map(goal.normalizer.key, reversed(result.values)), reversed(result.nodes), strict=True))
    items = [_as_clicked(scope.index, nodes[key]) for key in wanted if key in nodes]
    is_cut = bool(union or _RANGE.search(best.text)) or len(wanted) == 1
    is_longer = len(nodes) > len(set(wanted))
    if len(set(map(scope.index.dom.tag, items))) != 1:
        return None
    if not (is_cut or is_longer or _has_title(scope.index, items, goal)):
        return None
    chain, cost = _list_rule(runner, goal, case, items, [], ending[0])
    whole = _traced(runner, case, chain)
    titles = _skipped(scope.index, items, whole.nodes)
    if titles and (narrowed := _list_rule(runner, goal, case, items, titles, ending[0]))[0]:
        chain, cost = narrowed
        whole = _traced(runner, case, chain)
    keys = tuple(map(goal.normalizer.key, whole.values))
    if keys == wanted and (is_longer or (titles and is_cut and not _RANGE.search(chain))):
        return LearnedRule((chain,), cost)
    if not set(wanted) < set(keys) or case.rejected.intersection(keys):
        return None
    is_few = is_cut and len(wanted) < _NEARLY_ALL * len(keys)
    if is_longer or is_few or _is_first_group(scope.index, items, whole.nodes, goal, chain):
        return LearnedRule((chain,), cost, longer_remark(len(keys), len(wanted)))
    return None


def _as_clicked(index: PageIndex, node: Node) -> Node:
    """A text that is all of its element stands for that element."""
    parent = index.dom.parent(node)
    return parent if index.is_text(node) and index.text_range(parent) == index.text_range(node) else node


def _list_rule(
    runner: RuleRunner, goal: Goal, case: Case, items: list[Node], rejected: Sequence[Node], ending: str
) -> tuple[str, float]:
    """The rule that clicks on these items would give, and its cost. It is empty if there is none."""
    for path in list_paths(runner, goal.name, {case.scope: items}, [(case.scope, each) for each in rejected]):
        # The texts of this page's other items say nothing about those of the next page.
        if ".txt !~ /^" not in path.text:
            return flattened(path.text + ending.removesuffix(", flatten")), path.cost
    return "", 0.0


def _skipped(index: PageIndex, items: Sequence[Node], every: Sequence[Node]) -> list[Node]:
    """The nodes that the example passes over and that are built unlike its items, as the titles of groups are."""

    def build(node: Node) -> tuple[object, ...]:
        children = [] if index.is_text(node) else index.dom.children(node, None)
        return frozenset(role_classes(index, node)), *map(index.dom.tag, children[:1])

    builds, last = set(map(build, items)), max(map(index.number.__getitem__, items))
    unlike = (each for each in every if index.number[each] < last and build(each) not in builds)
    # A few items from the middle of a list say nothing against those before them.
    before = sum(index.number[each] <= last for each in every)
    return list(unlike) if 2 * len(items) >= before else []


def _traced(runner: RuleRunner, case: Case, rule: str) -> RuleResult:
    results = runner.run([rule], traced=True) if rule else {}
    return results[rule][case.scope] if results else RuleResult(None)


def _title(index: PageIndex, item: Node) -> Node | None:
    """The element of the text before the list that an item is in."""
    start = index.text_range(index.dom.parent(item)).start
    return index.dom.parent(index.texts[start - 1]) if start else None


def _has_title(index: PageIndex, items: Sequence[Node], goal: Goal) -> bool:
    """Whether these are `li` of one list, under a title that does not name the field."""
    if len(set(map(index.dom.parent, items))) > 1 or index.dom.tag(items[0]) != "li":
        return False
    title = _title(index, items[0])
    return title is not None and not FieldHints(words(goal.name)).affinity(index.text(title))


def _is_first_group(index: PageIndex, items: Sequence[Node], every: Sequence[Node], goal: Goal, rule: str) -> bool:
    """Whether the items are the first of several groups with titles alike, in a place that is named for the field."""
    if every[0] is not items[0] or not _has_title(index, items, goal):
        return False
    titles = {_title(index, each) for each in every}
    builds = {None if title is None else index.signature(title) for title in titles}
    return len(titles) > 1 and len(builds) == 1 and FieldHints(words(goal.name)).affinity(rule) > 0
