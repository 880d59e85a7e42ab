"""Dictionaries, made of a list of keys and values."""

from __future__ import annotations

from typing import Any

from .errors import BadValue


def entries(strings: list[Any] | None) -> list[Any]:
    """The records of an NSL's list that have a key."""
    return [entry for entry in strings or () if entry and entry[0]]


def dictionary(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """A key with two values raises `BadValue`."""
    result = dict(pairs)
    if len(result) < len(pairs) and any(result[key] != value for key, value in pairs):
        raise BadValue("", "has two values for one key")
    return result
