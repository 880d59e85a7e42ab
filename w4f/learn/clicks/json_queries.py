"""Queries for the clicked values of a JSON page. The caller checks them by what they find."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ..pages.data_values import Keys, queries
from ..pages.selectors import FieldHints
from ..pages.texts import words

_LONGEST_MARKER = 100


def value_queries(data: Any, keys: Keys, name: str) -> list[str]:
    """Queries for the one value that these keys lead to, best first. None takes just any item of an array."""
    if not keys:
        return ["@"]
    found = sorted(queries(data, keys, FieldHints(words(name))), key=lambda each: each[2])
    # A filter that names the item outlasts its position.
    filtered = [query for query, _, _ in found if "[?" in query and "*" not in query and "[]" not in query]
    return [*filtered, _query(keys, set())]


def list_query(paths: Sequence[Keys]) -> str | None:
    """The query for these values and those like them. It takes all the items or members where their keys differ."""
    depths = open_depths(paths)
    return _query(paths[-1], depths) if depths else None


def open_depths(paths: Sequence[Keys]) -> set[int]:
    """The depths at which the keys differ; if there is none, the last at which they are in an array."""
    if len({tuple(map(type, keys)) for keys in paths}) > 1:
        return set()
    differing = {depth for depth, keys in enumerate(zip(*paths, strict=True)) if len(set(keys)) > 1}
    return differing or set([depth for depth, key in enumerate(paths[0]) if isinstance(key, int)][-1:])


def narrower_queries(query: str, items: Sequence[Any], rejected: Any) -> Iterator[str]:
    """The query for some items with a filter that leaves one out. A member that sorts the items comes first."""
    if not isinstance(rejected, dict):
        yield f"{query} | [?@ != {_literal(rejected)}]"
        return
    objects = [item for item in items if isinstance(item, dict)]
    markers = {key: _literal(value) for key, value in rejected.items() if not isinstance(value, dict | list)}
    counts = {key: Counter(_literal(item.get(key)) for item in objects) for key in markers}
    usable = [key for key, marker in markers.items() if 2 * counts[key][marker] <= len(objects)]
    for key in sorted(usable, key=lambda key: len(counts[key])):
        if len(markers[key]) <= _LONGEST_MARKER:
            yield f"{query} | [?{_member(key)} != {markers[key]}]"


def _query(keys: Keys, depths: set[int]) -> str:
    steps = []
    for depth, key in enumerate(keys):
        if isinstance(key, int):
            steps.append("[*]" if depth in depths else f"[{key}]")
        else:
            steps.append(".*" if depth in depths else f".{_member(key)}")
    # Each further array has to be flattened, and a last one is taken apart by `json` itself.
    if len(depths) == 1 and steps[-1] == "[*]":
        steps.pop()
    query = "".join(steps).removeprefix(".") or "@"
    return " | ".join([query, *["[]"] * (len(depths) - 1)])


def _member(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else json.dumps(key, ensure_ascii=False)


def _literal(value: Any) -> str:
    return "`" + json.dumps(value, ensure_ascii=False).replace("`", "\\`") + "`"
