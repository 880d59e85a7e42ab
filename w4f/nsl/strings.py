"""The Nested String List itself, and what its strings mean in every locale."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from .errors import BadValue

NSL: TypeAlias = "str | list[NSL] | None"

_MISSING = re.compile(r"[-‐-―−\s]*|\s*n/a\s*", re.IGNORECASE)
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")


class JsonNumber(str):
    """Text that is a number in JSON's notation and was written for machines, so no locale applies to it."""

    __slots__ = ()
    from_json = True


class JsonText(str):
    """The JSON of an object, an array or a boolean that a query gave."""

    __slots__ = ()


def machine_text(text: str | None) -> str | None:
    """Text that was written for machines, such as a `content` attribute: a `JsonNumber` if it is one."""
    return JsonNumber(text) if text and _JSON_NUMBER.fullmatch(text) else text


def is_missing(text: str) -> bool:
    """Whether `text` is one of the ways in which pages say that there is no value."""
    return _MISSING.fullmatch(text) is not None


def boolean(text: str | None) -> bool | None:
    if text is None:
        return None
    value = _BOOLEANS.get(text)
    if value is None:
        value = _BOOLEANS.get(text.strip().lower())
        if value is None and not is_missing(text):
            raise BadValue(text, "is not true, false, yes, no, 1 or 0")
    return value


def leaves(value: object) -> Iterator[Any]:
    """Whatever is not `None` in nested lists and records, in order."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item)
    elif value is not None:
        yield value


def has_lost_characters(strings: Any) -> bool:
    """Whether a list or a record holds U+FFFD, which stands for bytes that could not be decoded."""
    values = list(strings)
    for value in values:  # The list grows meanwhile, which is several times as quick as recursion.
        if isinstance(value, str):
            if "\ufffd" in value:
                return True
        elif value:
            values += value
    return False


def flatten(value: object) -> list[Any]:
    """The strings of an NSL as one list, without `None` and empty strings."""
    return [text for text in leaves(value) if text]


def join(value: object, between: str) -> str | None:
    return between.join(flatten(value)) or None


def to_lists(value: Any) -> NSL:
    """Rules build records as tuples, which are quicker and have exact types; an NSL has only lists."""
    return [to_lists(item) for item in value] if isinstance(value, list | tuple) else value
