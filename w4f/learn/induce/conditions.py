"""Conditions that keep the wanted items of a list and leave out others."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ...hel import nodes as n
from ...hel.diagnostics import Source
from ...hel.parser import parse_query
from ...hel.printer import show
from ...runtime.engines import Node
from ...runtime.extract import steps
from ..pages.page_index import PageIndex, Scope
from ..pages.repeats import role_classes
from ..pages.selectors import FieldHints, css, selectors_of, tag_test
from ..pages.substrings import escaped
from ..weights.induction import COSTS
from .runner import PROBE, RuleRunner

# How many of the given items, and of the elements in each, are looked at.
MAX_ITEMS, _MAX_PARTS = 3, 40
# How many conditions ask for a part, and how many that it be absent.
_MAX_CONDITIONS, _MAX_NEGATED = 6, 30
# The share of a selector's cost that it has in a condition.
_CONDITION_SHARE = 0.5
# This many characters tell an item from the others.
_LONGEST_START = 40


def narrower_paths(
    runner: RuleRunner, path: str, wanted: dict[Scope, list[Node]], rejected: Sequence[tuple[Scope, Node]]
) -> Iterator[tuple[str, float]]:
    """A list's path with a further condition or a shorter range, each with what that adds to its cost."""
    head = _path_of(path)
    for at, step in ((at, step) for at, step in enumerate(head.steps) if step.many):
        rule = show(replace(head, steps=head.steps[: at + 1])) + PROBE
        results = runner.run([rule], traced=True).get(rule, {})
        items = {
            scope: [item for item in results[scope].nodes if any(scope.index.contains(item, each) for each in nodes)]
            for scope, nodes in wanted.items()
            if scope in results
        }
        if not items or not all(items.values()):
            continue
        left = [(s, node) for s, node in rejected if any(s.index.contains(item, node) for item in results[s].nodes)]
        changes = [(_filtered(step, condition), cost) for condition, cost in conditions(items, left)]
        for changed, cost in [*changes, *_shortened(step)]:
            yield show(replace(head, steps=(*head.steps[:at], changed, *head.steps[at + 1 :]))), cost


def with_condition(path: str, condition: str) -> str:
    """A list's path with a further condition on its last step."""
    head = _path_of(path)
    return show(replace(head, steps=(*head.steps[:-1], _filtered(head.steps[-1], condition))))


def _path_of(text: str) -> n.Path:
    head = parse_query(Source(text + PROBE)).choice.chains[0].head
    assert isinstance(head, n.Path)
    return replace(head, value=None)


def _filtered(step: n.Step, condition: str) -> n.Step:
    """The step with a further condition."""
    new = _path_of(f"p{{{condition}}}").steps[-1].filter
    assert new is not None
    if step.filter is None:
        return replace(step, filter=new)
    old = step.filter.operands if isinstance(step.filter, n.And) else (step.filter,)
    return replace(step, filter=n.And((*old, new)))


def _shortened(step: n.Step) -> Iterator[tuple[n.Step, float]]:
    """The step without its first item, and without its last."""
    match step.index:
        case n.Index((n.Range(first, last),)):
            yield replace(step, index=n.Index((n.Range(first + 1, last),))), COSTS["skips_first"]
            shorter = n.Range(first, -2 if last is None else last - 1)
            yield replace(step, index=n.Index((shorter,))), COSTS["skips_both_ends"]


def link_folder(index: PageIndex, node: Node) -> str:
    """The first folder in the path of a link's address, which tells what sort of page it leads to. May be empty."""
    address = steps.attr(index.page, node, "href") or ""
    return "".join(re.findall(r"^(?:[^/]*//[^/]*)?(/[^/?#]+/)", address))


def _selectors(index: PageIndex, nodes: Sequence[Node]) -> dict[str, float]:
    elements = (node for node in nodes if not index.is_text(node))
    return {scored.selector: scored.cost for node in elements for scored in selectors_of(index, node, FieldHints())}


def _parts(index: PageIndex, item: Node) -> dict[str, float]:
    """The selectors of what an item holds."""
    return {} if index.is_text(item) else _selectors(index, index.elements(item)[:_MAX_PARTS])


def _start(index: PageIndex, item: Node) -> str:
    """A regex for how an item's text begins, or for all of it if it is short."""
    span = index.text_range(item)
    first = index.text(index.texts[span[0]]) if span else ""
    if len(span) <= 1 and len(first) <= _LONGEST_START:
        return f"^{escaped(first)}$"
    return f"^{escaped(first[:_LONGEST_START].rstrip())}"


def conditions(items: dict[Scope, list[Node]], rejected: Sequence[tuple[Scope, Node]]) -> Iterator[tuple[str, float]]:
    """Conditions on what an item holds."""
    inside = [_parts(scope.index, item) for scope, own in items.items() for item in own[:MAX_ITEMS]]
    shared = {selector: cost for selector, cost in inside[0].items() if all(selector in each for each in inside)}
    if "td" in shared:
        scope, (row, *_) = next(iter(items.items()))
        yield ".td", COSTS["has_cell"]
        yield f".numberOf(td) == {len(scope.index.dom.children(row, 'td'))}", COSTS["cell_count"]
    if all(scope.index.length(item) for scope, own in items.items() for item in own):
        yield ".txt", COSTS["has_part"]
    folders = {link_folder(scope.index, item) for scope, own in items.items() for item in own}
    if len(folders) == 1 and (folder := folders.pop()):
        yield f".getAttr(href) =~ /{escaped(folder)}/", COSTS["has_part"]
    for selector in sorted(shared, key=shared.__getitem__)[:_MAX_CONDITIONS]:
        condition = f"..{tag_test(selector)}" if selector.isalnum() else f".{css(selector)}"
        yield condition, COSTS["has_part"] + _CONDITION_SHARE * shared[selector]
    for scope, node in rejected[:MAX_ITEMS]:
        item = _item_of(scope.index, node, items)
        for selector, cost in islice(_parts(scope.index, item).items(), _MAX_NEGATED):
            if not any(selector in each for each in inside):
                yield f"NOT .{css(selector)}", COSTS["lacks_part"] + _CONDITION_SHARE * cost
    unwanted = [(scope.index, _item_of(scope.index, node, items)) for scope, node in rejected]
    own_classes = (role_classes(scope.index, item) for scope, own in items.items() for item in own)
    marks = set.intersection(*(role_classes(index, item) for index, item in unwanted)) if unwanted else set()
    for name in sorted(marks.difference(*own_classes))[:1]:
        yield rf".getAttr(class) !~ /\b{escaped(name)}\b/", COSTS["negation"] + COSTS["has_part"]
    if all(index.text(item).endswith(":") for index, item in unwanted):
        yield ".txt !~ /:$/", COSTS["lacks_part"]
    if starts := dict.fromkeys(_start(index, item) for index, item in unwanted):
        yield f".txt !~ /{'|'.join(starts)}/", COSTS["lacks_text"]


def negations(items: dict[Scope, list[Node]], rejected: Sequence[tuple[Scope, Node]]) -> list[str]:
    """`:not(…)` for what marks the rejected items and no wanted one."""
    wanted = {selector for scope, nodes in items.items() for selector in _selectors(scope.index, nodes)}
    found = []
    for scope, node in rejected:
        own = _selectors(scope.index, [_item_of(scope.index, node, items)])
        found += [f":not({selector})" for selector in own if selector not in wanted][:1]
    return ["".join(dict.fromkeys(found))] if found else []


def _item_of(index: PageIndex, node: Node, items: dict[Scope, list[Node]]) -> Node:
    """The node's ancestor at the depth of the items."""
    scope, (first, *_) = next(iter(items.items()))
    line = list(index.ancestors_or_self(node))[::-1]
    return line[min(len(list(scope.index.ancestors_or_self(first))), len(line)) - 1]
