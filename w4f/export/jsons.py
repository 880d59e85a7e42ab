"""JSON Lines, one JSON array, and Nested String Lists."""

from __future__ import annotations

import json
import re
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, BinaryIO

from ..nsl.plain import to_json, to_plain, to_text
from ..nsl.schema import DictOf, ListOf, Record, Scalar, Type
from .base import TextFormat, beginning, copy_to_tail, find_tail
from .layout import OutputError, Results, Row, other_columns

_ARRAY_END = rb"(?<=[\[}])\s*\]"
_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?')
_SCALAR_WRITERS: dict[str, Callable[[Any], str]] = {
    "str": json.encoder.encode_basestring,
    "Url": json.encoder.encode_basestring,
    "int": str,
    "float": str,
    "bool": ("false", "true").__getitem__,
}


class _Json(TextFormat):
    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self._write = _writer(self.record)
        self._write_typed = _column_writer(results.schema)

    def encode(self, row: Row) -> str:
        text = self._write(row)
        return text if text.isprintable() else to_json(row)

    def encode_directly(self, record: Any) -> str | None:
        (text,) = self._write_typed([record])
        is_fit = "\x7f" not in text if text.isascii() else text.isprintable()  # Other controls have been escaped.
        return text if is_fit else None


class JsonLines(_Json):
    def join(self, rows: list[str]) -> str:
        return "\n".join(rows) + "\n"

    def check(self, old: Path) -> None:
        with old.open(encoding="utf-8-sig") as file:
            lines = (line for line in file if line.strip())
            first, last = next(lines, None), deque(lines, maxlen=1)
        if first is not None:
            self.compare(_parsed(first, "its first line is not JSON"))
        if last:
            _parsed(last[0], "its last line is not JSON; it may have been cut short")

    def compare(self, first: Any) -> None:
        _compare(self.record, first, "")


class NslLines(JsonLines):
    """A row is the page's NSL under the key `nsl`, beside the caller's own fields if there are any."""

    def encode(self, row: Row) -> str:
        return to_json(row if len(row) > 1 else row["nsl"])

    def compare(self, first: Any) -> None:
        results = self.results
        if results.leading or results.trailing:
            names = [*(each.name for each in results.leading), "nsl", *(each.name for each in results.trailing)]
            if not isinstance(first, dict) or set(first) != set(names):
                raise other_columns(list(first) if isinstance(first, dict) else [], names)
            first = first["nsl"]
        if not isinstance(first, list) or len(first) != len(results.schema.fields):
            raise OutputError(f"its first line is not an NSL of {len(results.schema.fields)} rules")


class JsonArray(_Json):
    _separator = "\n"

    def head(self) -> str:
        return "["

    def join(self, rows: list[str]) -> str:
        separator, self._separator = self._separator, ",\n"
        return separator + ",\n".join(rows)

    def tail(self) -> str:
        return "\n]\n"

    def check(self, old: Path) -> None:
        size = 2**16
        while True:
            start = beginning(old, size)
            if not start.lstrip().startswith("["):
                raise OutputError("it is not a JSON array")
            items = start.lstrip()[1:].lstrip()
            try:
                if not items.startswith("]"):
                    _compare(self.record, json.JSONDecoder().raw_decode(items)[0], "")
                break
            except json.JSONDecodeError:
                if len(start) < size:
                    raise OutputError("it is not a JSON array") from None
                size *= 4
        with old.open("rb") as file:
            find_tail(file, _ARRAY_END)
            file.seek(0)
            outside_strings = (_STRING.sub(b"", line) for line in file)
            # A list inside a row ends as the whole array does.
            if sum(line.count(b"[") - line.count(b"]") for line in outside_strings):
                raise OutputError("its array is not closed; it may have been cut short")

    def resume(self, old: BinaryIO, new: BinaryIO) -> None:
        found = copy_to_tail(old, new, _ARRAY_END)
        if not found.string[: found.start()].endswith(b"["):
            self._separator = ",\n"


def _parsed(line: str, complaint: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        raise OutputError(complaint) from None


def _writer(type_: Type) -> Callable[[Any], str]:
    """`to_json` for printable values of one type, which is quicker for not asking each value what it is."""
    write: Callable[[Any], str] = to_json
    if isinstance(type_, Record):
        form = _form(type_)
        fields = [(field.name, _writer(field.type)) for field in type_.fields]
        return lambda row: "null" if row is None else form % tuple([each(row[name]) for name, each in fields])
    if type(type_) is ListOf:
        item = _writer(type_.item)
        return lambda items: "null" if items is None else f"[{', '.join(map(item, items))}]"
    if isinstance(type_, Scalar) and type_.name in ("str", "Url", "Link", "File"):
        write = json.encoder.encode_basestring
    elif isinstance(type_, Scalar) and type_.name in ("int", "float", "Decimal", "bool"):
        write = to_text
    return lambda value: "null" if value is None else write(value)


def _form(record: Record) -> str:
    """A record's JSON, with `%s` for each value."""
    return "{" + ", ".join(to_json(field.name).replace("%", "%%") + ": %s" for field in record.fields) + "}"


def _column_writer(type_: Type) -> Callable[[Iterable[Any]], Iterable[str]]:
    """As `_writer`, but for typed values and for many at once, which leaves the loops to `map` and `zip`."""
    if not isinstance(type_, ListOf) and type_.optional:
        present = _column_writer(replace(type_, optional=False))

        def with_nulls(values: Iterable[Any]) -> list[str]:
            values = list(values)
            texts = iter(present([value for value in values if value is not None]))
            return ["null" if value is None else next(texts) for value in values]

        return with_nulls
    if isinstance(type_, Record):
        fill = _form(type_).__mod__
        fields = [(attrgetter(field.attribute), _column_writer(field.type)) for field in type_.fields]

        def records(values: Iterable[Any]) -> Iterable[str]:
            values = list(values)
            return map(fill, zip(*[write(map(get, values)) for get, write in fields], strict=True))

        return records
    if type(type_) is ListOf:
        items = _column_writer(type_.item)
        return lambda lists: [f"[{', '.join(items(each))}]" for each in lists]
    if isinstance(type_, Scalar) and type_.name in ("Link", "File"):
        return lambda links: map(json.encoder.encode_basestring, map(attrgetter("url"), links))
    if isinstance(type_, Scalar) and type_.name == "Decimal":
        return _decimals
    if isinstance(type_, Scalar) and type_.name in _SCALAR_WRITERS:
        return partial(map, _SCALAR_WRITERS[type_.name])
    return lambda values: [to_json(to_plain(type_, value)) for value in values]


def _decimals(values: Iterable[Any]) -> Iterable[str]:
    """`str` is several times as quick as `to_text`, and gives the same unless it writes an exponent."""
    values = list(values)
    texts = list(map(str, values))
    return map(to_text, values) if "E" in "".join(texts).upper() else texts


def _compare(type_: Type, value: Any, prefix: str) -> None:
    """Holds a value of the old file against the type of the new ones."""
    if value is None and prefix:
        return
    if isinstance(type_, Record):
        names = [field.name for field in type_.fields]
        has = list(value) if isinstance(value, dict) else []
        if set(has) != set(names):
            raise other_columns([prefix + name for name in has], [prefix + name for name in names])
        for field in type_.fields:
            _compare(field.type, value[field.name], f"{prefix}{field.name}.")
    elif isinstance(type_, DictOf) and isinstance(value, dict):
        _compare(type_.item.items[1], next(iter(value.values()), None), prefix)
    elif isinstance(type_, DictOf) or isinstance(value, dict) or isinstance(value, list) == isinstance(type_, Scalar):
        raise OutputError(f"its column {prefix[:-1]} has another shape than in these results")
    elif isinstance(type_, ListOf) and value:
        _compare(type_.item, value[0], prefix)
