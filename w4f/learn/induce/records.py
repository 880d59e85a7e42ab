"""Finds the elements that hold example records."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...runtime.engines import Node
from ..pages import repeats
from ..pages.occurrences import Normalizer, find_occurrences
from ..pages.page_index import PageIndex, Scope
from .runner import RuleRunner
from .search import MAX_UNLABELLED

Value = tuple[object, Normalizer]
# How many siblings a record without an element of its own may spread over.
_SPREAD = 12
_MAX_VALUES = 12


class RecordExtent(NamedTuple):
    """The smallest element that holds a record's values, and the first of its children that holds any."""

    whole: Node
    head: Node


def extent_of(scope: Scope, values: Sequence[Value], taken: Sequence[RecordExtent] = ()) -> RecordExtent | None:
    """Where a record's values are closest together. Values that the scope lacks are ignored."""
    index = scope.index
    occurrences = {value: found for value in values[:_MAX_VALUES] if (found := find_occurrences(scope, *value))}
    if not occurrences:
        return None
    pivot = min(
        occurrences, key=lambda value: (all(each.regex_cost for each in occurrences[value]), len(occurrences[value]))
    )
    others = [value for value in occurrences if value != pivot]
    best: tuple[tuple[float, ...], RecordExtent] | None = None
    for occurrence in occurrences[pivot]:
        start = index.element(occurrence.node)
        holders = (
            each for each in index.ancestors_or_self(start) if all(_holds(index, [each], value) for value in others)
        )
        whole = next(holders, index.page.root)
        run = _run(index, whole, start, others)
        place, size = RecordExtent(whole, run[0]), index.end(run[-1]) - index.number[run[0]]
        rank = (
            place in taken,
            bool(occurrence.regex_cost),
            len(repeats.similar_siblings(index, whole)) < 2,
            size,
            occurrence.cost,
        )
        if best is None or rank < best[0]:
            best = (rank, place)
    return best and best[1]


def _holds(index: PageIndex, nodes: Sequence[Node], value: Value) -> bool:
    return bool(find_occurrences(Scope(index, nodes[0]), *value, list(nodes)))


def _run(index: PageIndex, whole: Node, start: Node, others: Sequence[Value]) -> list[Node]:
    """The shortest run of the children of `whole` around `start` that holds the other values."""
    children = index.dom.contents(whole)
    at = next((at for at, child in enumerate(children) if index.contains(child, start)), None)
    if at is None:
        return [whole]
    places = [at]
    for value in others:
        # A record's values more often follow its first than stand before it.
        near = sorted(
            range(max(at - _SPREAD, 0), min(at + _SPREAD, len(children))), key=lambda i: (abs(i - at), i < at)
        )
        places += next(([i] for i in near if _holds(index, [children[i]], value)), [])
    run = children[min(places) : max(places) + 1]
    return run[next(at for at, node in enumerate(run) if not index.is_text(node)) :]


def item_choices(places: dict[Scope, list[RecordExtent]]) -> list[dict[Scope, list[Node]]]:
    """The elements that might be the records' items: their own if they have any, else the first of each."""
    wholes = {scope: [place.whole for place in own] for scope, own in places.items()}
    heads = {scope: [place.head for place in own] for scope, own in places.items()}
    scope, (first, *rest) = next(iter(places.items()))
    flat = not rest and len(repeats.similar_siblings(scope.index, first.whole)) < 2 <= len(
        repeats.similar_siblings(scope.index, first.head)
    )
    choices = [] if flat else repeats.item_levels(wholes)[:2]
    return choices or [heads if flat or any(len(set(own)) < len(own) for own in wholes.values()) else wholes]


def sample(runner: RuleRunner, path: str, wanted: Sequence[Node]) -> tuple[RuleRunner, dict[Node, tuple[Node, ...]]]:
    """A runner in the first items of a list and in the wanted ones, and the region of each. Thousands show no more."""
    whole = inner = runner.inside(path)
    if len(whole.scopes) > MAX_UNLABELLED and (found := re.fullmatch(r"(.*)\[(?:\*|(\d+)-)\]", path)):
        first = int(found[2] or 0)
        places = {first + scope.position[-1] for scope in whole.scopes if scope.node in wanted}
        ranges = [
            f"{first}-{first + MAX_UNLABELLED}",
            *(f"{at}-{at}" for at in sorted(places) if at > first + MAX_UNLABELLED),
        ]
        sampled = replace(runner.inside(f"{found[1]}[{','.join(ranges)}]"), whole=whole)
        if set(wanted) <= {scope.node for scope in sampled.scopes}:
            inner = sampled
    return inner, regions(inner.scopes, [scope.node for scope in whole.scopes])


def regions(scopes: Sequence[Scope], items: Sequence[Node]) -> dict[Node, tuple[Node, ...]]:
    """Each record's item, with the siblings that follow it before the next of the `items`."""
    stops, found = set(items), {}
    for scope in scopes:
        index, nodes, node = scope.index, [scope.node], scope.node
        while len(nodes) < _SPREAD and (node := index.dom.next_sibling(node)) is not None and node not in stops:
            if not index.is_text(node) or index.text_range(node):
                nodes.append(node)
        found[scope.node] = (nodes, node in stops)
    # What follows the last record is part of it only as far as the other records reach.
    reach = max((len(nodes) for nodes, ended in found.values() if ended), default=1 if len(stops) > 1 else _SPREAD)
    return {item: tuple(nodes[:reach]) for item, (nodes, _) in found.items()}
