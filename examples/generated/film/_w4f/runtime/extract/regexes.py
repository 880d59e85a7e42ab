"""`match`, `split`, `replace` and `=~`, each under a time limit."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from ...nsl.errors import ExtractionError, glimpse

TIME_LIMIT = 2.0
_T = TypeVar("_T")
_HARMLESS_STEPS = 5_000_000


class TimedRegex:
    """It is compiled at its first use, so that a wrapper is quick to import."""

    def __init__(self, pattern: str, flags: str = "") -> None:
        self.pattern = pattern
        self.flags = flags

    @cached_property
    def _compiled(self) -> Any:
        import regex  # type: ignore[import-untyped, unused-ignore]

        return regex.compile(self.pattern, sum(getattr(regex, flag.upper()) for flag in self.flags))

    @cached_property
    def _harmless(self) -> int:
        return -1 if "x" in self.flags else _harmless_length(self.pattern)

    @cached_property
    def _group(self) -> int:
        return min(len(self.names), 1)

    def __str__(self) -> str:
        return f"/{self.pattern}/{self.flags}"

    @property
    def names(self) -> list[str | None]:
        """Each group's name, if it has one."""
        named = {number: name for name, number in self._compiled.groupindex.items()}
        return [named.get(number + 1) for number in range(self._compiled.groups)]

    def search(self, text: str) -> Any:
        if len(text) <= self._harmless:
            return self._compiled.search(text)
        return self._limited(lambda: self._compiled.search(text, timeout=TIME_LIMIT), text)

    def first(self, text: str) -> str | None:
        """The first match, for a regex with one group or none."""
        found = self.search(text)
        piece: str | None = found and found[self._group]
        return piece and piece.strip()

    def groups(self, text: str) -> tuple[Any, ...] | None:
        """The first match, for a regex with several groups."""
        found = self.search(text)
        return None if found is None else _trimmed(found)

    def split(self, text: str) -> list[Any]:
        if not text:
            return []
        pieces, start = [], 0
        for found in self._all(text):
            pieces.append(text[start : found.start()].strip())
            start = found.end()
        return [*pieces, text[start:].strip()]

    def replace(self, text: str, replacement: str) -> str:
        """`replacement` is a template as `sub` reads it."""
        timeout = None if len(text) <= self._harmless else TIME_LIMIT
        return str(self._limited(lambda: self._compiled.sub(replacement, text, timeout=timeout), text))

    def _all(self, text: str) -> list[Any]:
        timeout = None if len(text) <= self._harmless else TIME_LIMIT
        return self._limited(lambda: list(self._compiled.finditer(text, timeout=timeout)), text)

    def _limited(self, work: Callable[[], _T], text: str) -> _T:
        try:
            return work()
        except (TimeoutError, MemoryError):
            limit = f"the limit of {TIME_LIMIT:g} seconds"
            raise ExtractionError(f"the regex {self} ran past {limit} on {glimpse(text)}") from None


def _trimmed(found: Any) -> tuple[Any, ...]:
    return tuple([piece and piece.strip() for piece in found.groups()])


def _harmless_length(pattern: str) -> int:
    """The length of text up to which the pattern cannot take long, so that the clock need not be read.

    Reading it costs several times as much as a short search. Each open repeat multiplies the worst case by the
    length, and each other choice by two. Repeated groups and all rarer syntax have no harmless length.
    """
    bare = re.sub(r"\\[^1-9gLNX]", "a", pattern)
    bare = re.sub(r"(?<=[\w.\]])\{\d\}", "a" * 9, bare)  # A few of one character, as in \d{4}, leave no choice.
    if re.search(r"[\\{]|\)[*+]|\(\?(?![:=!]|<[=!]|P<)", bare):
        return -1
    choices = len(re.findall(r"\||(?<![(*+])\?", bare))
    repeats = bare.count("*") + bare.count("+")
    return -1 if choices > 20 else int((_HARMLESS_STEPS / 2**choices / (len(bare) + 1)) ** (1 / (repeats + 1)))
