"""JSON Lines, one JSON array, and Nested String Lists."""

from __future__ import annotations

import json
import re
from collections import deque
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property
from json.encoder import encode_basestring
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from ..nsl.plain import to_json, to_plain, to_text
from ..nsl.schema import DictOf, ListOf, Record, Scalar, Type
from .base import TextFormat, beginning, copy_to_tail, find_tail
from .layout import OutputError, Row, other_columns

_ARRAY_END = rb"(?<=[\[}])\s*\]"
_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?')
_Write: TypeAlias = Callable[[Any], str]


def _address(link: Any) -> str:
    return encode_basestring(link.url)


def _decimal(value: Decimal) -> str:
    """`str` is several times as quick as `to_text`, and gives the same unless it writes an exponent."""
    text = str(value)
    return to_text(value) if "E" in text or "e" in text else text


_SCALAR_WRITERS: dict[str, _Write] = {
    "str": encode_basestring,
    "Url": encode_basestring,
    "Link": _address,
    "File": _address,
    "int": str,
    "float": str,
    "Decimal": _decimal,
    "bool": {False: "false", True: "true"}.__getitem__,
}


class _Json(TextFormat):
    @cached_property
    def _write(self) -> _Write:
        return _plain_writer(self.record)

    @cached_property
    def _write_typed(self) -> _Write:
        return _typed_writer(self.results.schema)

    def encode(self, row: Row) -> str:
        text = self._write(row)
        return text if _is_fit(text) else to_json(row)

    def encode_directly(self, record: Any) -> str | None:
        text = self._write_typed(record)
        return text if _is_fit(text) else None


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


def _is_fit(text: str) -> bool:
    """Whether `to_json` would escape no more than the quick writers have, which is the controls below the space."""
    return "\x7f" not in text if text.isascii() else text.isprintable()


def _plain_writer(type_: Type) -> _Write:
    """`to_json` for printable values of one type, which is quicker for not asking each value what it is."""
    if isinstance(type_, Record):
        return _record_writer(type_, _plain_writer, [f"record[names[{at}]]" for at in range(len(type_.fields))])
    if type(type_) is ListOf:
        return _list_writer(_plain_writer(type_.item))
    if isinstance(type_, Scalar) and type_.name in ("str", "Url", "Link", "File"):
        return encode_basestring
    if isinstance(type_, Scalar) and type_.name in ("int", "float", "Decimal", "bool"):
        return to_text
    return to_json


def _typed_writer(type_: Type) -> _Write:
    """As `_plain_writer`, but for a wrapper's own values, whose attributes are names in Python."""
    if isinstance(type_, Record):
        return _record_writer(type_, _typed_writer, [f"record.{field.attribute}" for field in type_.fields])
    if type(type_) is ListOf:
        return _list_writer(_typed_writer(type_.item))
    if isinstance(type_, Scalar) and type_.name in _SCALAR_WRITERS:
        return _SCALAR_WRITERS[type_.name]
    return lambda value: to_json(to_plain(type_, value))


def _list_writer(write: _Write) -> _Write:
    return lambda items: f"[{', '.join(['null' if item is None else write(item) for item in items])}]"


def _record_writer(record: Record, writer_of: Callable[[Type], _Write], getters: list[str]) -> _Write:
    """Compiles one f-string for all fields, which takes half the time of a loop over them.

    `getters` have the code that gives each field's value. The fields' names stay data, outside of the code.
    """
    scope: dict[str, Any] = {"null": "null", "names": [field.name for field in record.fields]}
    parts = []
    for at, (field, getter) in enumerate(zip(record.fields, getters, strict=True)):
        scope[f"key{at}"] = f"{', ' if at else ''}{to_json(field.name)}: "
        scope[f"write{at}"] = writer_of(field.type)
        parts.append(f"{{key{at}}}{{null if (value := {getter}) is None else write{at}(value)}}")
    write: _Write = eval("lambda record: f'{{" + "".join(parts) + "}}'", scope)
    return write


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
