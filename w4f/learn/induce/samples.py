"""Learns the whole of a list whose example names only some items, or only the first of its groups."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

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

    That is so if nothing but their positions sets the example's items apart from those beside them.
    """
    union = _UNION.fullmatch(best.text)
    case, ending = cases[0], _ENDING.search(union[1] if union else best.text)
    index, wanted = case.scope.index, case.wanted or ()
    if not (goal.many and len(cases) == 1 and case.scope.has_markup and ending and len(best.chains) == 1):
        return None
    nodes = _nodes_by_key(goal, _traced(runner, case, best.text))
    items = [_as_clicked(index, nodes[key]) for key in wanted if key in nodes]
    is_longer, is_cut = len(nodes) > len(set(wanted)), bool(_RANGE.search(best.text))
    is_labelled = "after(" in best.text and _names_field(best.text, goal)
    is_picked = (bool(union) or len(wanted) == 1) and not is_labelled
    if len(set(map(index.dom.tag, items))) != 1:
        return None
    if not (is_longer or is_cut or is_picked or _has_title(index, items, goal)):
        return None
    rule = _list_rule(runner, goal, case, items, [], ending[0])
    if rule is None:
        return None
    whole = _traced(runner, case, rule.text)
    titles = _skipped(index, items, whole.nodes)
    if titles and (narrowed := _list_rule(runner, goal, case, items, titles, ending[0])):
        rule, whole = narrowed, _traced(runner, case, narrowed.text)
    keys = tuple(map(goal.normalizer.key, whole.values))
    if keys == wanted:
        return rule if is_longer or (titles and not _RANGE.search(rule.text)) else None
    if not set(wanted) < set(keys) or case.rejected.intersection(keys):
        return None
    is_few = len(wanted) < _NEARLY_ALL * len(keys) and (is_cut or (is_picked and keys[: len(wanted)] == wanted))
    if is_longer or is_few or _is_first_group(index, items, whole.nodes, goal, rule.text):
        return replace(rule, remark=longer_remark(len(keys), len(wanted)))
    return None


def _nodes_by_key(goal: Goal, result: RuleResult) -> dict[object, Node]:
    """The first node that gave each value. There are none if the values are not one for each node."""
    if len(result.nodes) != len(result.values):
        return {}
    return dict(zip(map(goal.normalizer.key, reversed(result.values)), reversed(result.nodes), strict=True))


def _names_field(text: str, goal: Goal) -> bool:
    return FieldHints(words(goal.name)).affinity(text) > 0


def _as_clicked(index: PageIndex, node: Node) -> Node:
    """A text that is all of its element stands for that element."""
    parent = index.dom.parent(node)
    return parent if index.is_text(node) and index.text_range(parent) == index.text_range(node) else node


def _list_rule(
    runner: RuleRunner, goal: Goal, case: Case, items: list[Node], rejected: Sequence[Node], ending: str
) -> LearnedRule | None:
    """The rule that clicks on these items would give."""
    for path in list_paths(runner, goal.name, {case.scope: items}, [(case.scope, each) for each in rejected]):
        # The texts of this page's other items say nothing about those of the next page.
        if ".txt !~ /^" not in path.text:
            return LearnedRule((flattened(path.text + ending.removesuffix(", flatten")),), path.cost)
    return None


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
    results = runner.run([rule], traced=True)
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
    return title is not None and not _names_field(index.text(title), goal)


def _is_first_group(index: PageIndex, items: Sequence[Node], every: Sequence[Node], goal: Goal, rule: str) -> bool:
    """Whether the items are the first of several groups with titles alike, in a place that is named for the field."""
    if every[0] is not items[0] or not _has_title(index, items, goal):
        return False
    titles = {_title(index, each) for each in every}
    builds = {None if title is None else index.signature(title) for title in titles}
    return len(titles) > 1 and len(builds) == 1 and _names_field(rule, goal)
