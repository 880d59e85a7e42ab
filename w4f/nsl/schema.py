"""Field types as data. The checker makes them, wrappers carry them, and mappings and writers read them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

ScalarName: TypeAlias = Literal[
    "str", "int", "float", "Decimal", "Money", "date", "datetime", "timedelta", "bool", "Url", "Link", "File"
]
# For each type that has a notation, the notation's method that reads it.
READERS = {"int": "integer", "float": "real", "Decimal": "decimal", "date": "day", "datetime": "moment"}
READERS |= {"Money": "money", "timedelta": "duration"}


@dataclass(frozen=True)
class Scalar:
    """A type that is read from one string. `notation`, such as a `Numbers`, reads it; `kind` is a link's target."""

    name: ScalarName
    optional: bool = False
    notation: Any = None
    kind: str | None = None


@dataclass(frozen=True)
class ListOf:
    item: Type
    nonempty: bool = False
    notation: Any = None  # What maps the items, if they do not stay a list.

    @property
    def optional(self) -> bool:
        return False


@dataclass(frozen=True)
class DictOf(ListOf):
    """A dictionary. In the NSL it is a list, whose `item` is a tuple of a key and a value."""

    item: TupleOf


@dataclass(frozen=True)
class TupleOf:
    """`titles` are what columns and XML call the items, in place of their numbers."""

    items: tuple[Type, ...]
    optional: bool = False
    titles: tuple[str, ...] = ()


@dataclass(frozen=True)
class RecordField:
    """`name` is the spec's, `attribute` is Python's, and `line` is where the spec has it."""

    name: str
    attribute: str
    type: Type
    line: int = 0


@dataclass(frozen=True)
class Record:
    name: str
    fields: tuple[RecordField, ...]
    optional: bool = False


Type: TypeAlias = (
    Scalar
    # Only with: schema.ListOf
    | ListOf
    # Only with: schema.TupleOf
    | TupleOf
    | Record
)


def members(type_: Type) -> tuple[Type, ...]:
    """The types directly inside `type_`."""
    match type_:
        # Only with: schema.ListOf
        case ListOf(item):
            return (item,)
        # Only with: schema.TupleOf
        case TupleOf(items):
            return items
        case Record(_, fields):
            return tuple(field.type for field in fields)
    return ()


def walk(type_: Type) -> list[Type]:
    """Every type inside `type_`, inner ones first, and then `type_`."""
    return [*(inner for member in members(type_) for inner in walk(member)), type_]


def items_of(value: Any) -> Iterable[Any]:
    """The items of a list, or those of a dictionary as pairs."""
    return value.items() if isinstance(value, dict) else value or ()


def money_parts(optional: bool) -> Record:
    """`Money` as the record that it is written as."""
    parts = {"amount": Scalar("Decimal"), "currency": Scalar("str", optional=True)}
    return Record("Money", tuple(RecordField(name, name, type_) for name, type_ in parts.items()), optional)


def as_written(type_: Type) -> Type:
    """The type of what `to_plain` gives, in which each `Money` is a record."""
    match type_:
        case Scalar("Money", optional):
            return money_parts(optional)
        case ListOf(item):
            return replace(type_, item=as_written(item))
        case TupleOf(items):
            return replace(type_, items=tuple(map(as_written, items)))
        case Record(_, fields):
            return replace(type_, fields=tuple(replace(each, type=as_written(each.type)) for each in fields))
    return type_
