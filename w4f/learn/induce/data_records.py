"""Finds the array in a page's data whose items are the example records."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from ...hel.printer import quote
from ...runtime.extract import jsons
from ..pages.data_values import DataValue, find_in_data, queries
from ..pages.page_index import Scope
from ..pages.selectors import FieldHints
from ..pages.texts import words
from .records import Value
from .runner import RuleRunner
from .search import MAX_UNLABELLED

_MAX_PATHS = 8
# For each page or record, the values of each record that is wanted in it.
Wanted = Mapping[Scope, Sequence[Sequence[Value]]]


def data_lists(runner: RuleRunner, name: str, wanted: Wanted) -> Iterator[tuple[RuleRunner, dict[Scope, list[Scope]]]]:
    """Each list that has an item for every wanted record, best first: a runner in its items, and the wanted ones."""
    for path, results in (each for rule in _paths(name, wanted) for each in runner.run([rule]).items()):
        items = {scope: list(_items(runner, scope, result.result)) for scope, result in results.items()}
        matched = {scope: _matched(items[scope], records) for scope, records in wanted.items()}
        if all(len(matched[scope]) == len(records) for scope, records in wanted.items()):
            every = tuple(item for own in items.values() for item in own)
            counted = dict.fromkeys([*(item for own in matched.values() for item in own), *every[:MAX_UNLABELLED]])
            yield replace(runner.inside(path, tuple(counted)), whole=runner.inside(path, every)), matched


def _paths(name: str, wanted: Wanted) -> list[str]:
    scope, (record, *_) = next(iter(wanted.items()))
    hints = FieldHints(words(name), frozenset(str(key) for key, _ in record))
    costs = {
        path: cost
        for key, normalizer in record[:2]
        for match in find_in_data(scope, key, normalizer, in_programs=True)
        for path, cost in _paths_around(match.value, hints)
    }
    return sorted(costs, key=costs.__getitem__)[:_MAX_PATHS]


def _paths_around(value: DataValue, hints: FieldHints) -> Iterator[tuple[str, float]]:
    """The rules for the items of each array around a value. Of two arrays, the inner one is the better."""
    source, keys = value.source, value.keys
    if source.syntax != "json" and source.start.endswith(")"):
        yield f"{source.start}[*], json '@'", source.cost + len(keys)
    for depth in range(1, len(keys)):
        for query, many, cost in queries(source.data, keys[:depth], hints):
            if many:
                yield source.rule(f"json[*] {quote(query)}"), source.cost + cost + len(keys) - depth


def _items(runner: RuleRunner, scope: Scope, texts: Sequence[str | None]) -> Iterator[Scope]:
    outer = (*scope.position, 0) if runner.context else ()
    for at, text in enumerate(texts or ()):
        with suppress(ValueError):
            if isinstance(item := jsons.decode(text or ""), dict | list):
                yield Scope(scope.index, scope.index.page.top, (*outer, at), item)


def _matched(items: Sequence[Scope], records: Sequence[Sequence[Value]]) -> list[Scope]:
    """For each record, an item of its own: the first with all its values, or else with the most, if that is most."""
    found: list[Scope] = []
    for record in records:
        best, most = None, len(record) // 2
        for item in (each for each in items if each not in found):
            matches = (find_in_data(item, *value, in_programs=False) for value in record)
            count = sum(map(bool, matches))
            if count > most or (count and best is None and count == most):
                best, most = item, count
            if count == len(record):
                break
        if best is None:
            break
        found.append(best)
    return found
