"""Maps any NSL onto a user's own classes."""

from __future__ import annotations

import dataclasses
import types
import typing
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any, TypeVar

from .dates import Dates
from .dictionaries import dict_of
from .durations import Durations
from .files import File
from .links import Errors
from .mapping import Mapper
from .money import Money, Prices
from .numbers import Numbers
from .schema import ListOf, Record, RecordField, Scalar, TupleOf, Type
from .urls import Base

_T = TypeVar("_T")
_SCALARS: dict[object, Scalar] = {
    str: Scalar("str"),
    bool: Scalar("bool"),
    int: Scalar("int", notation=Numbers()),
    float: Scalar("float", notation=Numbers()),
    Decimal: Scalar("Decimal", notation=Numbers()),
    date: Scalar("date", notation=Dates()),
    datetime: Scalar("datetime", notation=Dates()),
    timedelta: Scalar("timedelta", notation=Durations()),
    Money: Scalar("Money", notation=Prices()),
    File: Scalar("File"),
}


def map_to(nsl: object, cls: type[_T], *, errors: Errors = "raise") -> _T:
    """Builds `cls` from an NSL, by position and by type hints, reading numbers and dates as English.

    `cls` is a dataclass, a NamedTuple, or a type such as `list[Book]`. An NSL that does not fit raises
    `ExtractionError`, and a hint that cannot be read from text raises `TypeError`.
    """
    classes: dict[str, Any] = {}
    result: _T = Mapper(classes, Base(None), errors).map(_schema(cls, classes, ()), nsl)
    return result


def _schema(hint: Any, classes: dict[str, Any], around: tuple[object, ...]) -> Type:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType) and len(arguments) == 2 and types.NoneType in arguments:
        inner = _schema(next(each for each in arguments if each is not types.NoneType), classes, around)
        return inner if isinstance(inner, ListOf) else replace(inner, optional=True)
    if origin is list and arguments:
        return ListOf(_schema(arguments[0], classes, around))
    if origin is dict and len(arguments) == 2:
        if arguments[0] not in _SCALARS or arguments[0] in (Money, File):
            raise TypeError(f"{arguments[0]!r} cannot be a dictionary's key: use str, a number, a date or bool")
        return dict_of(_SCALARS[arguments[0]], _schema(arguments[1], classes, around))
    if origin is tuple and arguments and ... not in arguments:
        return TupleOf(tuple(_schema(each, classes, around) for each in arguments))
    if getattr(hint, "__module__", "").endswith(("._w4f.nsl.money", "._w4f.nsl.files")):
        raise TypeError(f"map_to takes the {hint.__name__} of w4f.nsl, and not a compiled wrapper's own")
    if hint in _SCALARS:
        return _SCALARS[hint]
    if hint in around:
        raise TypeError(f"{hint.__name__} contains itself, and an NSL has a fixed depth")
    if dataclasses.is_dataclass(hint):
        names = [field.name for field in dataclasses.fields(hint) if field.init]
    elif hasattr(hint, "_fields"):
        names = list(hint._fields)
    else:
        known = ", ".join(scalar.name for scalar in _SCALARS.values())
        raise TypeError(f"cannot map text onto {hint!r}: use {known}, list, tuple, dict, a dataclass or a NamedTuple")
    hints = typing.get_type_hints(hint)
    fields = tuple(RecordField(name, name, _schema(hints.get(name, str), classes, (*around, hint))) for name in names)
    classes[key := str(len(classes))] = hint
    return Record(key, fields)
