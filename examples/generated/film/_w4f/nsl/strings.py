"""The Nested String List itself, and what its strings mean in every locale."""

from __future__ import annotations

import re
from typing import Any, TypeAlias

NSL: TypeAlias = "str | list[NSL] | None"

_MISSING = re.compile(r"[-‐-―−\s]*|\s*n/a\s*", re.IGNORECASE)


def is_missing(text: str) -> bool:
    """Whether `text` is one of the ways in which pages say that there is no value."""
    return _MISSING.fullmatch(text) is not None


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


def to_lists(value: Any) -> NSL:
    """Rules build records as tuples, which are quicker and have exact types; an NSL has only lists."""
    return [to_lists(item) for item in value] if isinstance(value, list | tuple) else value
