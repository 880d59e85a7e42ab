"""Typed values as dictionaries, as text and as JSON."""

from __future__ import annotations

import re
from datetime import date, timedelta
from decimal import Decimal
from json.encoder import encode_basestring
from typing import Any

from .schema import DictOf, ListOf, Record, Scalar, Type, members

# JSON may hold these as they are, but a terminal obeys some, and some readers end a line at others.
_UNFIT = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def to_plain(type_: Type, value: Any) -> Any:
    """Records as dictionaries under the spec's own names, tuples as lists, and links and files as URLs."""
    if value is None:
        return None
    if type(type_) is Scalar:
        # Only with: Money
        if type_.name == "Money":
            return {"amount": value.amount, "currency": value.currency}
        return value.url if type_.name in ("Link", "File") else value
    if type(type_) is Record:
        return {field.name: to_plain(field.type, getattr(value, field.attribute)) for field in type_.fields}
    # Only with: schema.ListOf
    if type(type_) is ListOf:
        return [to_plain(type_.item, each) for each in value]
    # Only with: schema.DictOf
    if isinstance(type_, DictOf):
        return {key: to_plain(type_.item.items[1], each) for key, each in value.items()}
    return list(map(to_plain, members(type_), value))


def to_text(value: object) -> str:
    """One value as XML and JSON write it: numbers with their digits kept, dates and durations in ISO 8601."""
    if type(value) in (str, int, float):
        return str(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal):
        return format(value, "f")
    # Only with: timedelta wrapper.Wrapper
    if isinstance(value, timedelta):
        return _iso_duration(value)
    return value.isoformat() if isinstance(value, date) else str(value)


def _iso_duration(value: timedelta) -> str:
    if value < timedelta():
        return f"-{_iso_duration(-value)}"
    seconds = Decimal(value.seconds % 60) + Decimal(value.microseconds) / 1_000_000
    counts = {"H": value.seconds // 3600, "M": value.seconds // 60 % 60, "S": seconds}
    time = "".join(f"{count}{unit}" for unit, count in counts.items() if count)
    return f"P{value.days}DT{time}".removesuffix("T") if value.days else f"PT{time or '0S'}"


def to_json(value: object) -> str:
    """What `to_plain` gives, or an NSL, as one line of JSON."""
    if isinstance(value, str):
        return _quote(value)
    if type(value) in (int, float):
        return str(value)
    if isinstance(value, dict):
        return "{" + ", ".join([f"{_quote(to_text(key))}: {to_json(item)}" for key, item in value.items()]) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join([to_json(item) for item in value]) + "]"
    if value is None:
        return "null"
    return f'"{to_text(value)}"' if isinstance(value, date | timedelta) else to_text(value)


def _quote(text: str) -> str:
    quoted = encode_basestring(text)
    return quoted if quoted.isprintable() else _UNFIT.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)
