"""Warns where the JSON of an object or an array ends in a field of type str, since one of its members was meant."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from ...nsl.mapping import warn
from ...nsl.schema import ListOf, Record, Scalar, Type, members
from ...nsl.strings import JsonText
from .trace import Trace

# The members that most often stand for a whole object.
_LIKELY_KEYS = ("name", "text", "url", "value", "title")
_PLAIN_QUERY = re.compile(r'(json(?:\[[^\]]*\])?) "([\w.\[\]*]+)"')

# The items that a query gives in some JSON.
Search = Callable[[str, object], list[Any]]


def warn_of_json_texts(
    search: Search, schema: Record, strings: Any, trace: Callable[[], Trace], warned: set[str]
) -> None:
    """`warned` holds the fields that have had their warning, and gets those that have it now."""
    for name, position, text in _json_texts(schema, strings, schema.name, ()):
        if name in warned:
            continue
        warned.add(name)
        # The last query on the way to the value. After `flatten` it lies anywhere in the value's rule.
        queries = [event for event in trace().events if re.match(r"json[ \[]", event.site.written)]
        near = [event for event in queries if position[: len(event.position)] == event.position]
        for event in (near or [each for each in queries if each.position[0] == position[0]])[-1:]:
            meant = _meant(search, event.site.written, event.given, json.loads(text))
            warn(f"{name} is a str, and gets JSON text from {event.site.written}; did you mean {meant}?")


def _json_texts(type_: Type, value: Any, name: str, at: tuple[int, ...]) -> Iterator[tuple[str, tuple[int, ...], str]]:
    if isinstance(type_, Scalar):
        if type(value) is JsonText and type_.name == "str" and value[0] in "{[":
            yield name, at, value
        return
    for index, item in enumerate(value or ()):
        inner = type_.item if isinstance(type_, ListOf) else members(type_)[index]
        inner_name = f"{name}.{type_.fields[index].name}" if isinstance(type_, Record) else name
        yield from _json_texts(inner, item, inner_name, (*at, index))


def _meant(search: Search, written: str, source: object, value: Any) -> str:
    """The query that goes on to the likeliest member of `value`."""
    if not isinstance(value, dict):
        return f'{written}, json[*] "@"'
    texts = [key for key, member in value.items() if not isinstance(member, dict | list)]
    keys = [key for key in (*_LIKELY_KEYS, *texts) if key in value and re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII)]
    key = keys[0] if keys else "…"
    if not (plain := _PLAIN_QUERY.fullmatch(written)):
        return f'{written}, json "{key}"'
    operator, query = plain.groups()
    is_array = bool(keys) and not search(f"{query}.{key}", source)
    return f'{operator} "{query}[].{key}"' if is_array else f'{operator} "{query}.{key}"'
