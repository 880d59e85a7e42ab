"""Rules for lists, of values or of records, from a few clicked items."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice
from typing import NamedTuple

from ...runtime.engines import BLOCKS, Node
from ...runtime.page import Page
from ..induce.candidates import Goal
from ..induce.conditions import narrower_paths
from ..induce.lists import list_paths, peers
from ..induce.runner import PROBE, RuleResults, RuleRunner
from ..pages import repeats
from ..pages.page_index import PageIndex, Scope
from ..weights.induction import COSTS
from . import xml_paths
from .fields import field_rules
from .layout import header_items, record_levels
from .marks import MAX_RULES, Click, ScopedNodes, by_scope, node_rules, runner_for
from .names import name_as_hint
from .rejections import paths_without
from .shown import look_alikes, text_key
from .tables import cell_around

_SELECTED = re.compile(r'\.?css\("([^"]+)"\)\[\*\]')
# How many sorts of items one list may have, and how many levels around the clicks its other items may stand.
_MAX_SORTS, _UNION_LEVELS = 3, 3
_GROUP_TAGS = frozenset({"ul", "ol"})


class RecordList(NamedTuple):
    """The path to a list's items, and the branch that gives the clicked field in each."""

    items: str
    branch: str


def list_rules(
    pages: Sequence[Page],
    wanted: Sequence[Click],
    rejected: Sequence[Click] = (),
    *,
    value: str = ".txt",
    name: str = "",
    within: Sequence[str] = (),
    narrowing: str = "",
) -> Iterator[str]:
    """Rules that read `value` from the wanted nodes, from those like them, and from no rejected one.

    With `narrowing`, which is the list's present path, they find nothing that it does not.
    """
    runner = runner_for(pages, [*wanted, *rejected], within)
    clicked, refused = by_scope(runner, wanted), by_scope(runner, rejected)
    if sum(map(len, clicked.values())) < len(set(wanted)) or not clicked:
        return
    if _is_xml(runner):
        yield from (path + value for path in _xml_list_paths(runner, clicked, refused, narrowing))
        return
    name = name_as_hint(*wanted[0], name)
    if not refused:
        for path in _row_paths(runner, wanted)[:1]:
            for branch in islice(field_rules(pages, wanted, value=value, name=name, within=[path]), 1):
                yield path + branch
    unwanted = [(scope, text_key(scope.index.page, node)) for scope, nodes in refused.items() for node in nodes]
    if not narrowing:
        yield from (path + value for path in _unions(runner, name, clicked, unwanted))
        level = _levels(clicked)[0] if value == ".txt" else clicked
        yield from (path + value for path in _for_two_layouts(runner, name, level, unwanted))
    for level in _levels(clicked) if value == ".txt" and not narrowing else [clicked]:
        yield from (path + value for path in islice(paths_without(runner, name, level, unwanted, narrowing), MAX_RULES))
    # What is left are lists that stand in other places on other pages.
    rules = node_rules(runner, Goal(name, many=True, accessor=value, open=True), clicked, refused)
    yield from (rule.text for rule in rules[:MAX_RULES])


def item_paths(
    pages: Sequence[Page],
    wanted: Sequence[Click],
    rejected: Sequence[Click] = (),
    *,
    name: str = "",
    within: Sequence[str] = (),
    narrowing: str = "",
) -> Iterator[str]:
    """Paths to the wanted items of a list of records and to those like them, as for `list_rules`."""
    runner = runner_for(pages, [*wanted, *rejected], within)
    items = by_scope(runner, wanted)
    if _is_xml(runner):
        yield from _xml_list_paths(runner, items, by_scope(runner, rejected), narrowing)
        return
    cells = [(page, cell) for page, row in wanted if page.dom.tag(row) == "tr" for cell in page.dom.children(row, "td")]
    if not rejected and cells:
        yield from _row_paths(runner, cells)
    refused = [(scope, node) for scope, nodes in by_scope(runner, rejected).items() for node in nodes]
    if not narrowing:
        yield from _for_two_layouts(runner, name, items, refused)
    if items:
        yield from islice(paths_without(runner, name, items, refused, narrowing), MAX_RULES)


def record_lists(
    pages: Sequence[Page], wanted: Sequence[Click], *, value: str = ".txt", name: str = ""
) -> Iterator[RecordList]:
    """The lists in which the wanted nodes are one field of different items."""

    def with_branch(paths: Sequence[str]) -> list[RecordList]:
        branches = field_rules(pages, wanted, value=value, name=name, within=paths[:1]) if paths else iter(())
        return [RecordList(path, branch) for branch in islice(branches, 1) for path in paths]

    runner = runner_for(pages, wanted, ())
    if _is_xml(runner):
        yield from with_branch(_xml_list_paths(runner, xml_paths.items_around(by_scope(runner, wanted)), {}, ""))
        return
    yield from with_branch(_row_paths(runner, wanted))
    hint = name_as_hint(*wanted[0], name)
    choices = record_levels(by_scope(runner, wanted))[:2]
    levels = [
        list_paths(runner, hint, items, header_items(items)) or list_paths(runner, hint, items) for items in choices
    ]
    costs = {at: paths[0].cost + COSTS["further_list_level"] * at for at, paths in enumerate(levels) if paths}
    for at in sorted(costs, key=costs.__getitem__):
        yield from with_branch([path.text for path in levels[at][: MAX_RULES // 2]])


def _is_xml(runner: RuleRunner) -> bool:
    return runner.indexes[0].page.format == "xml"


def _xml_list_paths(runner: RuleRunner, wanted: ScopedNodes, rejected: ScopedNodes, narrowing: str) -> list[str]:
    if not narrowing:
        return list(dict.fromkeys(xml_paths.paths(wanted, many=True))) if wanted else []
    unwanted = [(scope, node) for scope, nodes in rejected.items() for node in nodes]
    return [path for path, _ in sorted(narrower_paths(runner, narrowing, wanted, unwanted), key=lambda each: each[1])]


def _row_paths(runner: RuleRunner, wanted: Sequence[Click]) -> list[str]:
    """If the clicks are in several rows of a table, the paths to all those rows that hold on the most pages."""
    cells = [cell for page, node in wanted if (cell := cell_around(page, node))]
    rows = {cell.row for cell in cells}
    if runner.context or len(cells) < len(wanted) or len(rows) == 1:
        return []
    filled = {}
    for rule, results in runner.run([path + PROBE for path in cells[0].row_paths()], traced=True).items():
        if rows <= {node for result in results.values() for node in result.nodes}:
            filled[rule.removesuffix(PROBE)] = sum(bool(result.nodes) for result in results.values())
    return [path for path, count in filled.items() if count == max(filled.values())]


def _unions(
    runner: RuleRunner, name: str, clicked: ScopedNodes, unwanted: Sequence[tuple[Scope, Node]]
) -> Iterator[str]:
    """One selector for items of several sorts, as steps are with the headings between them."""
    sorts: dict[str, ScopedNodes] = defaultdict(dict)
    signatures = []
    for scope, nodes in clicked.items():
        for node in map(scope.index.element, nodes):
            elements = [each for each in _by_tag(scope, node).values() if not scope.index.is_text(each)] or [node]
            sorts[scope.index.dom.tag(elements[0])].setdefault(scope, []).append(node)
            signatures.append(set(map(scope.index.signature, elements)))
    if not 1 < len(sorts) <= _MAX_SORTS or set.intersection(*signatures):
        return
    selectors = []
    for own in sorts.values():
        paths = [path.text for path in list_paths(runner, name, _levels(own)[0], unwanted)]
        results = runner.run([path + PROBE for path in paths if _SELECTED.fullmatch(path)][:MAX_RULES], traced=True)
        if not results:
            return
        narrowest = min(results, key=lambda rule: _strays(clicked, results[rule]))
        selectors.append(_SELECTED.sub(r"\1", narrowest.removesuffix(PROBE)))
    yield f'{"." if runner.context else ""}css("{", ".join(selectors)}")[*]'


def _for_two_layouts(
    runner: RuleRunner, name: str, items: ScopedNodes, unwanted: Sequence[tuple[Scope, Node]]
) -> Iterator[str]:
    """One selector for the lists of pages with unlike markup, if the best path for them all takes in other nodes."""
    if runner.context or len(items) < 2 or not (joint := list_paths(runner, name, items, unwanted)):
        return

    def nodes_of(paths: Sequence[str]) -> dict[str, dict[Scope, set[Node]]]:
        results = runner.run([path + PROBE for path in paths], traced=True)
        return {
            rule.removesuffix(PROBE): {scope: set(own[scope].nodes) for scope in items} for rule, own in results.items()
        }

    selectors, lists = [], {}
    for scope, nodes in items.items():
        paths = [path.text for path in list_paths(runner, name, {scope: nodes}, unwanted)]
        if not (found := nodes_of(paths[: 2 * MAX_RULES])):
            return
        lists[scope] = next(iter(found.values()))[scope]
        alone = {each: lists[scope] if each == scope else set() for each in items}
        selectors += [match[1] for path in found if found[path] == alone and (match := _SELECTED.fullmatch(path))][:1]
    if len(selectors) == len(items) and lists not in nodes_of([joint[0].text]).values():
        yield f'css("{", ".join(selectors)}")[*]'


def _strays(clicked: ScopedNodes, results: RuleResults) -> int:
    """How many of a path's nodes lie outside the part of the page, or of the record, that has the clicks."""
    count = 0
    for scope, nodes in clicked.items():
        index = scope.index
        top = reduce(index.common_ancestor, nodes)
        around = list(islice(index.ancestors_or_self(top), _UNION_LEVELS))[-1]
        count += sum(not index.contains(around, node) for node in results[scope].nodes)
    return count


def _levels(clicked: ScopedNodes) -> list[ScopedNodes]:
    """The nodes that may be the items of a list of texts, best first: the clicked ones, or others with their text.

    A whole item is safer than an inline part, since other items may divide their text differently. A block with a class
    of its own is the item's text, beside which others may have a note or a button.
    """
    choices = {node: _by_tag(scope, node) for scope, nodes in clicked.items() for node in nodes}
    first, *others = choices.values()
    shared = [way for way in first if all(way in each for each in others)]
    # A list that has a single item is still no item, and nor is what stands around it.
    shared = shared[max((at + 1 for at, (tag, _) in enumerate(shared[:-1]) if tag in _GROUP_TAGS), default=0) :]
    levels = [{scope: [choices[node][way] for node in nodes] for scope, nodes in clicked.items()} for way in shared]
    if not levels:
        return [clicked]
    whole = levels[0]
    if clicked in levels[1:] and _is_part_of_each(whole, clicked) and _have_more(whole, clicked):
        return [clicked, whole]
    named = (level for level in reversed(levels[1:]) if _is_named_block(level) and _is_part_of_each(whole, level))
    ordered = [*islice(named, 1), whole]
    return ordered if clicked in ordered else [*ordered, clicked]


def _by_tag(scope: Scope, node: Node) -> dict[tuple[str, int], Node]:
    """The nodes in a scope that show this one's text, outermost first, by their tag and a count of that tag."""
    found: dict[tuple[str, int], Node] = {}
    for each in reversed(look_alikes(scope.index.page, node)):
        if each is not scope.node:
            tag = scope.index.dom.tag(each)
            found[tag, sum(other == tag for other, _ in found)] = each
    return found


def _is_named_block(level: ScopedNodes) -> bool:
    scope, (node, *_) = next(iter(level.items()))
    return scope.index.dom.tag(node) in BLOCKS and bool(repeats.role_classes(scope.index, node))


def _like_parts(items: ScopedNodes, parts: ScopedNodes) -> Iterator[tuple[PageIndex, Node, list[Node]]]:
    """Each item of the list, with its nodes that are like the clicked ones."""
    for scope, nodes in items.items():
        index, part = scope.index, parts[scope][0]
        for item in peers(index, nodes):
            inside = [] if index.is_text(part) else index.dom.descendants(item, index.dom.tag(part))
            yield index, item, [each for each in inside if index.signature(each) == index.signature(part)]


def _is_part_of_each(items: ScopedNodes, parts: ScopedNodes) -> bool:
    return all(len(like) == 1 for *_, like in _like_parts(items, parts))


def _have_more(items: ScopedNodes, parts: ScopedNodes) -> bool:
    """Whether some item has text beside its part."""
    return any(index.length(like[0]) < index.length(item) for index, item, like in _like_parts(items, parts))
