"""Typed values as dictionaries, as text and as JSON."""

from __future__ import annotations

import json
import re
from datetime import date
from decimal import Decimal
from typing import Any

from .links import Link
from .schema import ListOf, Record, Scalar, Type, members

_encode = json.JSONEncoder(ensure_ascii=False).encode
# JSON may hold these as they are, but a terminal obeys some, and some readers end a line at others.
_UNFIT = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def to_plain(type_: Type, value: Any) -> Any:
    """Records as dictionaries under the spec's own names, tuples as lists, and links as URLs."""
    if type(type_) is Scalar or value is None:
        return value.url if type(value) is Link else value
    if type(type_) is Record:
        return {field.name: to_plain(field.type, getattr(value, field.attribute)) for field in type_.fields}
    if type(type_) is ListOf:
        return [to_plain(type_.item, each) for each in value]
    return list(map(to_plain, members(type_), value))


def to_text(value: object) -> str:
    """One value as XML and JSON write it: numbers with their digits kept, dates in ISO 8601."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal):
        return format(value, "f")
    return value.isoformat() if isinstance(value, date) else str(value)


def to_json(value: object) -> str:
    """What `to_plain` gives, or an NSL, as one line of JSON."""
    if isinstance(value, str):
        return _quote(value)
    if isinstance(value, dict):
        return "{" + ", ".join([f"{_quote(name)}: {to_json(item)}" for name, item in value.items()]) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join([to_json(item) for item in value]) + "]"
    if value is None:
        return "null"
    return f'"{value.isoformat()}"' if isinstance(value, date) else to_text(value)


def _quote(text: str) -> str:
    quoted = _encode(text)
    return quoted if quoted.isprintable() else _UNFIT.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)
