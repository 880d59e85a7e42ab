"""Typed values as dictionaries, as text and as JSON."""

from __future__ import annotations

from datetime import date
from decimal import Decimal
from typing import Any

from .schema import ListOf, Record, Scalar, Type, members


def to_plain(type_: Type, value: Any) -> Any:
    """Records as dictionaries under the spec's own names, tuples as lists, and links and files as URLs."""
    if value is None:
        return None
    if type(type_) is Scalar:
        return value.url if type_.name in ("Link", "File") else value
    if type(type_) is Record:
        return {field.name: to_plain(field.type, getattr(value, field.attribute)) for field in type_.fields}
    if type(type_) is ListOf:
        return [to_plain(type_.item, each) for each in value]
    return list(map(to_plain, members(type_), value))


def to_text(value: object) -> str:
    """One value as XML and JSON write it: numbers with their digits kept, dates and durations in ISO 8601."""
    if type(value) in (str, int, float):
        return str(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal):
        return format(value, "f")
    return value.isoformat() if isinstance(value, date) else str(value)
