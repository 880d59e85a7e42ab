"""The Nested String List itself."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

NSL: TypeAlias = "str | list[NSL] | None"


class JsonNumber(str):
    """Text that is a number in JSON's notation and came straight from JSON, so no locale applies to it."""

    __slots__ = ()
    from_json = True


def leaves(value: object) -> Iterator[Any]:
    """Whatever is not `None` in nested lists and records, in order."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item)
    elif value is not None:
        yield value


def flatten(value: object) -> list[Any]:
    """The strings of an NSL as one list, without `None` and empty strings."""
    return [text for text in leaves(value) if text]


def join(value: object, between: str) -> str | None:
    return between.join(flatten(value)) or None


def to_lists(value: Any) -> NSL:
    """Rules build records as tuples, which are quicker and have exact types; an NSL has only lists."""
    return [to_lists(item) for item in value] if isinstance(value, list | tuple) else value
