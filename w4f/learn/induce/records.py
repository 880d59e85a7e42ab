"""Finds the elements that hold example records."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...runtime.engines import Node
from ..pages import repeats
from ..pages.occurrences import Reader, sightings
from ..pages.page_index import Scope, Sheet

Value = tuple[object, Reader]
# How many siblings a record without an element of its own may spread over.
_SPREAD = 12


class Place(NamedTuple):
    """The smallest element that holds a record's values, and the first of its children that holds any."""

    whole: Node
    head: Node


def place_of(scope: Scope, values: Sequence[Value], taken: Sequence[Place] = ()) -> Place | None:
    """Where the values stand closest together. Those that the scope lacks are passed over."""
    sheet = scope.sheet
    seen = {value: found for value in values[:12] if (found := sightings(scope, *value))}
    if not seen:
        return None
    pivot = min(seen, key=lambda value: (all(each.rest for each in seen[value]), len(seen[value])))
    others = [value for value in seen if value != pivot]
    best: tuple[tuple[float, ...], Place] | None = None
    for sighting in seen[pivot]:
        start = sheet.element(sighting.node)
        holders = (each for each in sheet.lineage(start) if all(_holds(sheet, [each], value) for value in others))
        whole = next(holders, sheet.page.root)
        run = _run(sheet, whole, start, others)
        place, size = Place(whole, run[0]), sheet.end(run[-1]) - sheet.number[run[0]]
        rank = (place in taken, bool(sighting.rest), len(repeats.peers(sheet, whole)) < 2, size, sighting.cost)
        if best is None or rank < best[0]:
            best = (rank, place)
    return best and best[1]


def _holds(sheet: Sheet, nodes: Sequence[Node], value: Value) -> bool:
    return bool(sightings(Scope(sheet, nodes[0]), *value, list(nodes)))


def _run(sheet: Sheet, whole: Node, start: Node, others: Sequence[Value]) -> list[Node]:
    """The shortest run of the children of `whole` around `start` that holds the other values."""
    children = sheet.dom.contents(whole)
    at = next((at for at, child in enumerate(children) if sheet.holds(child, start)), None)
    if at is None:
        return [whole]
    places = [at]
    for value in others:
        # A record's values more often follow its first than stand before it.
        near = sorted(range(max(at - _SPREAD, 0), min(at + _SPREAD, len(children))), key=lambda i: abs(i - at - 0.4))
        places += next(([i] for i in near if _holds(sheet, [children[i]], value)), [])
    run = children[min(places) : max(places) + 1]
    return run[next(at for at, node in enumerate(run) if not sheet.is_text(node)) :]


def item_choices(places: dict[Scope, list[Place]]) -> list[dict[Scope, list[Node]]]:
    """The elements that might be the records' items: their own if they have any, else the first of each."""
    wholes = {scope: [place.whole for place in own] for scope, own in places.items()}
    heads = {scope: [place.head for place in own] for scope, own in places.items()}
    scope, (first, *rest) = next(iter(places.items()))
    flat = not rest and len(repeats.peers(scope.sheet, first.whole)) < 2 <= len(repeats.peers(scope.sheet, first.head))
    choices = [] if flat else repeats.levels(wholes)[:2]
    return choices or [heads if flat or any(len(set(own)) < len(own) for own in wholes.values()) else wholes]


def regions(scopes: Sequence[Scope], items: Sequence[Node]) -> dict[Node, tuple[Node, ...]]:
    """Each record's item, with the siblings that follow it before the next of the `items`."""
    stops, found = set(items), {}
    for scope in scopes:
        sheet, nodes, node = scope.sheet, [scope.node], scope.node
        while len(nodes) < _SPREAD and (node := sheet.dom.next_sibling(node)) is not None and node not in stops:
            if not sheet.is_text(node) or sheet.span(node):
                nodes.append(node)
        found[scope.node] = (nodes, node in stops)
    # What follows the last record is part of it only as far as the other records reach.
    reach = max((len(nodes) for nodes, ended in found.values() if ended), default=1 if len(stops) > 1 else _SPREAD)
    return {item: tuple(nodes[:reach]) for item, (nodes, _) in found.items()}
