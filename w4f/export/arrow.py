"""Results as an Arrow table, whose column types come from their class and not from the first rows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from types import NoneType
from typing import Any, get_args, get_origin

import pyarrow

from ..nsl.models import SEQUENCES, choices, fields_of, is_for_pydantic, is_model
from ..nsl.validation import is_named

_DIGITS = 38  # The most that Arrow's decimal128 and polars hold.
_TYPES = {
    str: pyarrow.string(),
    int: pyarrow.int64(),
    float: pyarrow.float64(),
    bool: pyarrow.bool_(),
    date: pyarrow.date32(),
    timedelta: pyarrow.duration("us"),
}


def table(rows: Iterable[object], cls: type | None) -> Any:
    rows = list(rows)
    if cls is None and not rows:
        raise ValueError("there are no rows to tell the columns by; give their class too")
    cls = cls or type(rows[0])
    if not is_model(cls):
        raise TypeError(f"to_arrow takes pages, records or models, not {cls.__name__}")
    if others := [row for row in rows if not isinstance(row, cls)]:
        raise TypeError(f"the rows are of two classes: {cls.__name__} and {type(others[0]).__name__}")
    return pyarrow.table(_fields(cls, rows, ""))


def _fields(cls: type, rows: list[Any], prefix: str) -> dict[str, Any]:
    hints = {field.names[-1]: field.hint for field in fields_of(cls)}
    return {
        name: _column(hint, [None if row is None else getattr(row, name) for row in rows], prefix + name)
        for name, hint in hints.items()
    }


def _column(hint: Any, values: list[Any], name: str) -> Any:
    wanted = [each for each in choices(hint) if each is not NoneType]
    hint = wanted[0] if len(wanted) == 1 else Any
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    present = [each for each in values if each is not None]
    mask = pyarrow.array([each is None for each in values], pyarrow.bool_())
    if is_model(hint):
        fields = _fields(hint, values, f"{name}.")
    elif origin is tuple and arguments and ... not in arguments:
        parts = ([None if each is None else each[at] for each in values] for at in range(len(arguments)))
        fields = {str(at): _column(arguments[at], part, f"{name}.{at}") for at, part in enumerate(parts)}
    elif origin in (dict, Mapping) and arguments:
        keys = _column(arguments[0], [key for each in present for key in each], name)
        items = _column(arguments[1], [item for each in present for item in each.values()], name)
        return pyarrow.MapArray.from_arrays(_offsets(values), keys, items, mask=mask)
    elif origin in SEQUENCES and arguments:
        items = _column(arguments[0], [item for each in present for item in each], name)
        return pyarrow.ListArray.from_arrays(_offsets(values), items, mask=mask)
    elif is_named(origin, "Link"):
        return pyarrow.array([None if each is None else each.url for each in values], _TYPES[str])
    else:
        try:
            return pyarrow.array(list(map(_plain, values)), _scalar_type(origin, present))
        except (ValueError, OverflowError) as error:
            raise ValueError(f"{name} does not fit one column: {error}") from None
    return pyarrow.StructArray.from_arrays(list(fields.values()), list(fields), mask=mask)


def _plain(value: Any) -> Any:
    """A value of a model's own type, such as an `Enum` or an `HttpUrl`, as one that Arrow knows."""
    if isinstance(value, Enum):
        return value.value
    return str(value) if not isinstance(value, str | int | float) and is_for_pydantic(type(value)) else value


def _offsets(values: list[Any]) -> Any:
    offsets = [0]
    for each in values:
        offsets.append(offsets[-1] + len(each or ()))
    return pyarrow.array(offsets, pyarrow.int32())


def _scalar_type(cls: Any, present: list[Any]) -> Any:
    """`None` leaves a type of the user's own for Arrow to infer."""
    if cls is Decimal:
        return pyarrow.decimal128(_DIGITS, max([0, *(-each.as_tuple().exponent for each in present)]))
    if cls is datetime:
        has_zone = {each.tzinfo is not None for each in present}
        if len(has_zone) > 1:
            raise ValueError("some of its times have a zone, and some have none")
        return pyarrow.timestamp("us", UTC if any(has_zone) else None)
    return _TYPES[str] if isinstance(cls, type) and issubclass(cls, str) else _TYPES.get(cls)
