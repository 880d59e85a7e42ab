"""What is written: a kind's fields as rows, and a row's fields as columns."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

from ..nsl.schema import DictOf, ListOf, Record, RecordField, Scalar, TupleOf, Type, as_written, items_of, walk
from ..nsl.xml import XmlLayout

Row: TypeAlias = dict[str, Any]
Steps: TypeAlias = tuple[str | int, ...]
# The field with a page's address or path.
SOURCE = RecordField("_source", "_source", Scalar("str"))
_SURROGATE = re.compile("[\ud800-\udfff]")


class OutputError(ValueError):
    """The results cannot be written as was asked."""


@dataclass(frozen=True)
class Results:
    """What each page gives: its kind's fields, and `leading` and `trailing` ones that the caller adds.

    `single` says that the call can give only one page, whose XML then needs no root around it.
    """

    schema: Record
    xml: XmlLayout | None = None
    leading: tuple[RecordField, ...] = ()
    trailing: tuple[RecordField, ...] = ()
    single: bool = False

    @property
    def record(self) -> Record:
        fields = (*self.leading, *self.schema.fields, *self.trailing)
        return Record(self.schema.name, tuple(replace(field, type=as_written(field.type)) for field in fields))


class Column(NamedTuple):
    """`steps` are the keys and positions that lead from a row to the cell."""

    name: str
    type: Scalar | ListOf
    steps: Steps


def columns(type_: Type, name: str = "") -> list[Column]:
    """Records and tuples taken apart into dotted columns. A list stays one column."""
    found = _columns(type_, name, ())
    return [each._replace(name=name) for each, name in zip(found, distinct(each.name for each in found), strict=True)]


def _columns(type_: Type, name: str, steps: Steps) -> list[Column]:
    parts: list[tuple[str, str | int, Type]]
    if isinstance(type_, Record):
        parts = [(field.name, field.name, field.type) for field in type_.fields]
    elif isinstance(type_, TupleOf):
        parts = [(type_.titles[at] if type_.titles else str(at + 1), at, item) for at, item in enumerate(type_.items)]
    else:
        return [Column(name, type_, steps)]
    prefix = f"{name}." if name else ""
    return [each for title, step, inner in parts for each in _columns(inner, prefix + title, (*steps, step))]


def cell(value: Any, steps: Steps) -> Any:
    for step in steps:
        if value is None:
            return None
        value = value[step]
    return value


def distinct(names: Iterable[str], fold: Callable[[str], str] = str) -> list[str]:
    """The names, with a number after each that repeats an earlier one."""
    taken: dict[str, str] = {}
    for name in names:
        candidate, number = name, 1
        while fold(candidate) in taken:
            number += 1
            candidate = f"{name}_{number}"
        taken[fold(candidate)] = candidate
    return list(taken.values())


def well_formed(text: str) -> str:
    """UTF-8 cannot hold half a surrogate pair, which an escape in a page's JSON can make."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def other_columns(has: Sequence[str], wanted: Sequence[str]) -> OutputError:
    def listed(names: Sequence[str]) -> str:
        return ", ".join(names)[:500] or "none"

    return OutputError(f"it has other columns ({listed(has)}) than these results ({listed(wanted)})")


def list_fields(type_: Type, prefix: str = "") -> list[str]:
    """What `--rows` can name."""
    found = []
    for field in type_.fields if isinstance(type_, Record) else ():
        name, inner = prefix + field.name, field.type
        if isinstance(inner, ListOf):
            found.append(name)
            inner = inner.item
        found += list_fields(inner, f"{name}.")
    return found


def rows_of(record: Record, field: str) -> tuple[Record, Callable[[Row], list[Row]]]:
    """The type of the rows that the list `field` gives, and what makes them of a page."""
    lists = list_fields(record)
    if field not in lists:
        hint = f"choose from {', '.join(lists)}" if lists else "it has none, so each page is one row"
        raise OutputError(f"--rows takes a list of {record.name}, and {field} is not one; {hint}")
    openings = []
    for name in field.split("."):
        record, opening = _opened(record, name)
        openings.append(opening)

    def rows(page: Row) -> list[Row]:
        found = [page]
        for opening in openings:
            found = [row for outer in found for row in opening(outer)]
        return found

    return record, rows


def _opened(record: Record, name: str) -> tuple[Record, Callable[[Row], list[Row]]]:
    """Puts what the field `name` holds in its place. An outer field gives way to an inner one of its name."""
    at, field = next((at, each) for at, each in enumerate(record.fields) if each.name == name)
    is_list = isinstance(field.type, ListOf)
    item = field.type.item if isinstance(field.type, ListOf) else field.type
    inner: tuple[RecordField, ...] = (replace(field, type=item),)
    if isinstance(item, Record):
        inner = tuple(_optional(each) if item.optional else each for each in item.fields)
    taken = {each.name for each in inner}

    def kept(fields: Sequence[RecordField]) -> dict[str, RecordField]:
        singles = [each for each in fields if not any(isinstance(part, ListOf) for part in walk(each.type))]
        return {
            each.name: replace(each, name=f"{record.name}.{each.name}") if each.name in taken else each
            for each in singles
        }

    before, after = kept(record.fields[:at]), kept(record.fields[at + 1 :])
    absent: Row = {each.name: _nothing(each.type) for each in inner}

    def opening(row: Row) -> list[Row]:
        first, last = ({new.name: row[old] for old, new in side.items()} for side in (before, after))
        items = items_of(row[name]) if is_list else [row[name]]
        if isinstance(item, Record):
            return [{**first, **(each or absent), **last} for each in items]
        return [{**first, name: each, **last} for each in items]

    return Record(name, (*before.values(), *inner, *after.values())), opening


def _nothing(type_: Type) -> Any:
    if isinstance(type_, ListOf):
        return {} if isinstance(type_, DictOf) else []
    return None


def _optional(field: RecordField) -> RecordField:
    type_ = field.type
    if isinstance(type_, ListOf):
        return replace(field, type=replace(type_, nonempty=False))
    return replace(field, type=replace(type_, optional=True))
