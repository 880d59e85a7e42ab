"""The outline of JSON: a page that is JSON, or the data that a page embeds."""

from __future__ import annotations

import json
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from ...hel.printer import quote
from ..naming import field_name
from .entries import OutlineEntry, Section

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# How many values of the data are looked at, outermost first, and how many of one record.
_MAX_VALUES, _MAX_VALUES_OF_A_RECORD = 20_000, 200
# The items that stand for a long array.
_SAMPLE = 5
# An object with this many members that are built alike is a list, whose keys are the records' ids.
_MIN_KEYED_RECORDS = 5
# A text counts as at most this long, so that one long text does not outweigh many records.
_FULL_LENGTH = 60


class _Value(NamedTuple):
    """A part of the data with the JMESPath query that leads to it. `names` are the keys on the way."""

    query: str
    names: tuple[str, ...]
    data: Any
    many: bool = False

    def member(self, key: str) -> _Value:
        step = key if _IDENTIFIER.fullmatch(key) else json.dumps(key, ensure_ascii=not key.isprintable())
        return _Value(f"{self.query}.{step}" if self.query else step, (*self.names, key), self.data[key], self.many)

    def item(self, at: int) -> _Value:
        return _Value(f"{self.query}[{at}]", self.names, self.data[at], self.many)

    def operator(self) -> str:
        index = "[*]" if self.many else ""
        return f"json{index} {quote(self.query or '@')}"


class Records(NamedTuple):
    """An array of records. `weight` is about how many characters they hold."""

    entry: OutlineEntry
    weight: float
    query: str


def json_sections(data: Any) -> list[Section]:
    lists = record_lists(data)
    return [Section("Lists", "list", [each.entry for each in lists]), Section("Values", "value", values(data, lists))]


def record_lists(data: Any, start: str = "") -> list[Records]:
    """The arrays of records in the data, weightiest first. `start` is a rule that gives the data."""
    found: list[Records] = []
    pending = deque([(_Value("", (), data), 0.0)])
    for _ in range(_MAX_VALUES):
        if not pending:
            break
        value, outer_weight = pending.popleft()
        if items := _records_in(value.data):
            weight = len(items) * sum(map(_weight, items[:_SAMPLE])) / len(items[:_SAMPLE])
            # A lighter array inside the records is one of their fields.
            if weight > outer_weight:
                found.append(Records(_list_entry(value, items, start), weight, value.query))
                outer_weight = weight
        if isinstance(value.data, list):
            inner = [value.item(at) for at in range(min(len(value.data), _SAMPLE))]
        else:
            keys = value.data if isinstance(value.data, dict) else ()
            inner = [value.member(key) for key in islice(keys, _SAMPLE if items else None)]
        pending += ((each, outer_weight) for each in inner if isinstance(each.data, dict | list))
    return sorted(found, key=lambda each: -each.weight)


def values(data: Any, lists: list[Records]) -> list[OutlineEntry]:
    """The texts and numbers of the data that lie in none of the `lists`, outermost first."""
    leaves = _leaves(_Value("", (), data), _MAX_VALUES, skipped={each.query for each in lists})
    return [OutlineEntry(_name(each.names, "value"), each.operator()) for each in leaves]


def _records_in(data: Any) -> list[Any]:
    """The items of an array, or the members of an object, if they are built alike."""
    if isinstance(data, list) and len(data) > 1 and all(isinstance(item, list) and item for item in data[:_SAMPLE]):
        return data
    is_keyed = isinstance(data, dict) and len(data) >= _MIN_KEYED_RECORDS
    items = list(data.values()) if is_keyed else data if isinstance(data, list) else []
    records = [item for item in items[:_SAMPLE] if isinstance(item, dict)]
    if len(records) < (_MIN_KEYED_RECORDS if is_keyed else 2):
        return []
    keys = Counter(key for record in records for key in record)
    shared = sum(count > 1 for count in keys.values())
    return items if shared and (not is_keyed or 2 * shared > len(keys)) else []


def _weight(record: Any) -> int:
    """The characters in a record's own values, and in those of the objects directly inside it."""
    own = list(record.values()) if isinstance(record, dict) else record if isinstance(record, list) else []
    inner = [item for each in own if isinstance(each, dict) for item in each.values()]
    return sum(min(len(str(each)), _FULL_LENGTH) for each in own + inner if _is_scalar(each))


def _list_entry(value: _Value, items: list[Any], start: str) -> OutlineEntry:
    fields: dict[str, OutlineEntry] = {}
    for item in items[:_SAMPLE]:
        record = _Value("", (), item)
        if isinstance(item, list):
            columns = (record.item(at)._replace(names=(f"column {at + 1}",)) for at in range(len(item)))
            tops = list(islice(columns, _MAX_VALUES_OF_A_RECORD))
        else:
            tops = [record] if isinstance(item, dict) else []
        for leaf in (leaf for top in tops for leaf in _leaves(top, _MAX_VALUES_OF_A_RECORD, set())):
            fields.setdefault(leaf.query, OutlineEntry(_name(leaf.names, "value"), leaf.operator()))
    query = f"{value.query}.*".removeprefix(".") if isinstance(value.data, dict) else value.query
    operator = value._replace(query=query, many=True).operator()
    name = _name(value.names[-1:], "items")
    return OutlineEntry(name, f"{start}, {operator}" if start else operator, list(fields.values()), many=True)


def _leaves(top: _Value, limit: int, skipped: set[str]) -> Iterator[_Value]:
    """The values below `top` that are no object or array, outermost first. One stands for all in the same array."""
    pending = deque([top])
    for _ in range(limit):
        if not pending:
            return
        value = pending.popleft()
        if value.query in skipped:
            continue
        if _is_scalar(value.data):
            yield value
        elif isinstance(value.data, dict):
            pending += map(value.member, value.data)
        elif isinstance(value.data, list) and _is_tuple(value.data):
            pending.extendleft(value.item(at) for at in reversed(range(min(len(value.data), _SAMPLE))))
        elif isinstance(value.data, list) and value.data:
            first = next((item for item in value.data[:_SAMPLE] if item), value.data[0])
            # `json[*]` takes the outermost array apart by itself.
            is_plain = _is_scalar(first) and not value.many
            query = value.query if is_plain else f"{value.query}[]"
            pending.appendleft(_Value(query, value.names, first, many=True))


def _is_tuple(items: list[Any]) -> bool:
    """Whether no item of an array stands for the others, as in `[{"page": 1}, [...]]`."""
    sorts = {type(item) if isinstance(item, dict | list) else str for item in items[:_SAMPLE] if item is not None}
    return len(items) == 1 or len(sorts) > 1 or (sorts == {dict} and not _records_in(items))


def _is_scalar(data: Any) -> bool:
    return not isinstance(data, dict | list) and data is not None and data != ""


def _name(keys: tuple[str, ...], fallback: str) -> str:
    return field_name(" ".join(keys[-2:])) or fallback
