"""Keeps a locale that groups digits with spaces from reading two numbers as one.

Readable text has a space where digits meet at an element's edge, so `<del>120</del><ins>100</ins>` is `120 100`.
That is also how French writes one number. The page's own characters tell the two apart.
"""

from __future__ import annotations

import re
from typing import Any

from ...nsl.numbers import Numbers
from ...nsl.schema import ListOf, Scalar, Type, members
from ..engines.readable import fold
from ..page import Page

_SPACED_DIGITS = re.compile(r"\d++(?: \d++)++")


class PartedDigits(str):
    """Text with a space between digits that the page does not have there. No `Numbers` reads it."""

    __slots__ = ()
    is_parted = True


def groups_with_spaces(type_: Type) -> bool:
    """Whether this is a number or a price in a locale that writes `1 000`."""
    if not isinstance(type_, Scalar):
        return False
    numbers = getattr(type_.notation, "numbers", type_.notation)
    return isinstance(numbers, Numbers) and numbers.group.isspace()


def mark_parted_digits(page: Page, type_: Type, value: Any) -> Any:
    """The strings of this type, with `PartedDigits` for each number whose space comes from the edge of an element."""
    if value is None:
        return None
    if isinstance(value, str):
        found = groups_with_spaces(type_) and _SPACED_DIGITS.search(value)
        if found and found[0] not in page.once(_as_written) and found[0] in page.once(_as_read):
            return PartedDigits(value)
        return value
    if isinstance(type_, ListOf):
        return [mark_parted_digits(page, type_.item, item) for item in value]
    return tuple(mark_parted_digits(page, *pair) for pair in zip(members(type_), value, strict=True))


def _as_written(page: Page) -> str:
    return _spaced_digits(fold(page.dom.raw(page.root)))


def _as_read(page: Page) -> str:
    return _spaced_digits(page.dom.text(page.root))


def _spaced_digits(text: str) -> str:
    """Each run of digits with spaces in the text, one on a line."""
    return "\n".join(set(_SPACED_DIGITS.findall(text)))
