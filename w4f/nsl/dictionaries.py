"""Dictionaries, made of a list of keys and values."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from .errors import BadValue, glimpse
from .mapping import Fault, Mapper, Place, warn
from .plain import to_text
from .schema import DictOf, TupleOf, Type


def dict_of(key: Type, value: Type, nonempty: bool = False) -> DictOf:
    return DictOf(TupleOf((key, value), titles=("key", "value")), nonempty, Entries())


def entries(strings: list[Any] | None) -> list[Any]:
    """The records of an NSL's list that have a key."""
    return [entry for entry in strings or () if entry and entry[0]]


def dictionary(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """A key with two values raises `BadValue`."""
    result = dict(pairs)
    if len(result) < len(pairs) and any(result[key] != value for key, value in pairs):
        raise BadValue("", "has two values for one key")
    return result


@dataclass(frozen=True)
class Entries:
    """The part of the mapper that does what `dictionary` does, and says where the strings do not fit."""

    def map(self, mapper: Mapper, type_: DictOf, strings: Any, place: Place, faults: list[Fault]) -> dict[Any, Any]:
        result: dict[Any, Any] = {}
        clashes: dict[Any, Fault] = {}
        for at, entry in enumerate(strings or ()):
            own: list[Fault] = []
            key, value = _entry(mapper, type_.item, entry, place.item(at), own)
            if own:
                _report(mapper, own, faults)
            elif key is not None and result.setdefault(key, value) != value:
                name, *values = (glimpse(to_text(each)) for each in (key, result[key], value))
                clashes.setdefault(key, Fault(place, f"has two values for the key {name}", " and ".join(values)))
        for key, fault in clashes.items():
            _report(mapper, [fault], faults)
            del result[key]
        return result


def _entry(mapper: Mapper, type_: TupleOf, entry: Any, place: Place, faults: list[Fault]) -> tuple[Any, Any]:
    """The key and the value. Without a key the value is not read."""
    if entry is None:
        return None, None
    if isinstance(entry, str) or len(entry) != len(type_.items):
        mapper.value(type_, entry, place, faults)  # It tells how the shapes differ.
        return None, None
    key_type: Any = type_.items[0]
    strict = replace(mapper, errors="raise")
    key = strict.value(replace(key_type, optional=True), entry[0], place.item(0)._replace(path=place.path), faults)
    if key is None:
        return None, None
    path = f"{place.path.rpartition('[')[0]}[{glimpse(entry[0])}]"
    return key, mapper.value(type_.items[1], entry[1], place.item(1)._replace(path=path), faults)


def _report(mapper: Mapper, own: list[Fault], faults: list[Fault]) -> None:
    if mapper.errors == "skip":
        warn(f"{mapper.report(own)}; that key is left out")
    else:
        faults += own
