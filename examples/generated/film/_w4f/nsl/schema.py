"""Field types as data. The checker makes them, wrappers carry them, and mappings and writers read them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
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


Type: TypeAlias = Scalar | ListOf | Record


def members(type_: Type) -> tuple[Type, ...]:
    """The types directly inside `type_`."""
    match type_:
        case ListOf(item):
            return (item,)
        case Record(_, fields):
            return tuple(field.type for field in fields)
    return ()


def walk(type_: Type) -> list[Type]:
    """Every type inside `type_`, inner ones first, and then `type_`."""
    return [*(inner for member in members(type_) for inner in walk(member)), type_]


def items_of(value: Any) -> Iterable[Any]:
    """The items of a list, or those of a dictionary as pairs."""
    return value.items() if isinstance(value, dict) else value or ()
