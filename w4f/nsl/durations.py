"""Lengths of time as pages write them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from functools import cached_property

from .errors import BadValue, glimpse
from .numbers import Numbers
from .strings import is_missing
from .words import any_of, fold

# The units that have one length, longest first, each in seconds.
UNITS = {"week": 604800, "day": 86400, "hour": 3600, "minute": 60, "second": 1, "millisecond": Decimal("0.001")}
_ENGLISH = (
    "weeks|week|wks|wk|w", "days|day|d", "hours|hour|hrs|hr|h", "minutes|minute|mins|min|m",
    "seconds|second|secs|sec|s", "milliseconds|millisecond|ms",
)  # fmt: skip
_COUNT = r"(\d+(?:[.,]\d+)?)"
_ISO = re.compile(
    rf"([-+]?)p(?=.*\d)(?:{_COUNT}y)?(?:{_COUNT}m)?(?:{_COUNT}w)?(?:{_COUNT}d)?"
    rf"(?:t(?:{_COUNT}h)?(?:{_COUNT}m)?(?:{_COUNT}s)?)?"
)
_DIRECTIVES = {"%d": "day", "%H": "hour", "%M": "minute", "%S": "second"}
_MAX_LENGTH = 200


@dataclass(frozen=True)
class Durations:
    """How one locale writes a length of time. `units` has the names of each of `UNITS`, with `|` between them."""

    numbers: Numbers = Numbers()  # noqa: RUF009 - it is frozen
    units: tuple[str, ...] = _ENGLISH
    connectors: str = "and"
    format: str | None = None

    def duration(self, text: str | None) -> timedelta | None:
        if text is None or is_missing(text):
            return None
        clean = " ".join(fold(text).split())
        if len(clean) > _MAX_LENGTH:
            raise BadValue(text, "is too long for a duration")
        if self.format:
            seconds = _formatted(text, clean, self.format)
        elif found := _ISO.fullmatch(clean):
            seconds = _iso(text, found)
        elif re.fullmatch(r"\d+:\d\d", clean):
            raise BadValue(text, 'may be hours or minutes; write timedelta("%H:%M") or timedelta("%M:%S")')
        elif ":" in clean:
            seconds = _formatted(text, clean, "%H:%M:%S")
        else:
            seconds = self._in_words(text, clean)
        try:
            return timedelta(microseconds=round(seconds * 1_000_000))
        except OverflowError:
            raise BadValue(text, "is out of range") from None

    def _in_words(self, text: str, clean: str) -> Decimal:
        parts = self._part.findall(clean)
        rest = self._connector.sub(" ", self._part.sub(" ", clean)).translate(_PUNCTUATION).strip()
        if clean.isdecimal():
            raise BadValue(text, 'has no unit; give it as a format, as in timedelta("%M") for minutes')
        if rest or not parts:
            locale = self.numbers.locale
            raise BadValue(text, f"is not a duration in the locale {locale}: {glimpse(rest)} is no part of one")
        lengths = [self._lengths[name] for _, name in parts]
        if lengths != sorted(set(lengths), reverse=True):
            raise BadValue(text, "holds several durations; take one out with match")
        counts = [self.numbers.decimal(count) or Decimal() for count, _ in parts]
        return sum((count * length for count, length in zip(counts, lengths, strict=True)), Decimal())

    @cached_property
    def _lengths(self) -> dict[str, Decimal]:
        pairs = zip(self.units, UNITS.values(), strict=True)
        return {name: Decimal(str(length)) for names, length in pairs for name in names.split("|")}

    @cached_property
    def _part(self) -> re.Pattern[str]:
        return re.compile(rf"((?:(?<!\S)\.)?\d+(?:[.,]\d+)*) ?{any_of(self._lengths).pattern}\.?(?!(?<=\.)\d)")

    @cached_property
    def _connector(self) -> re.Pattern[str]:
        return any_of(self.connectors.split("|"))


_PUNCTUATION = str.maketrans(",、،", "   ")


def is_format(layout: str) -> bool:
    """Whether `layout` has days, hours, minutes and seconds, or some of them, each once and in that order."""
    used = re.findall("%.?", layout)
    return bool(used) and used == [each for each in _DIRECTIVES if each in used]


def _iso(text: str, found: re.Match[str]) -> Decimal:
    years, months, *counts = (Decimal(count.replace(",", ".")) for count in found.groups("0")[1:])
    if years or months:
        raise BadValue(text, "counts months or years, which have no one length (minutes stand after a T)")
    seconds = sum((count * Decimal(str(length)) for count, length in zip(counts, UNITS.values())), Decimal())
    return -seconds if found[1] == "-" else seconds


def _formatted(text: str, clean: str, layout: str) -> Decimal:
    """The first count may be of any size, as in 90:00, and each further one must be below the unit before it."""
    lengths = [Decimal(str(UNITS[_DIRECTIVES[each]])) for each in re.findall("%.", layout)]
    *literals, end = (re.escape(fold(part)) for part in re.split("%.", layout))
    pattern = literals[0] + r"(\d+" + "".join(rf"){literal}(\d\d?" for literal in literals[1:])
    fraction = r"(?:[.,]\d+)?" if lengths[-1] == 1 else ""
    found = re.fullmatch(f"{pattern}{fraction}){end}", clean)
    if found:
        counts = [Decimal(count.replace(",", ".")) for count in found.groups()]
        parts = [count * length for count, length in zip(counts, lengths, strict=True)]
        if all(part < larger for part, larger in zip(parts[1:], lengths, strict=False)):
            return sum(parts, Decimal())
    raise BadValue(text, f"is not a duration of the format {glimpse(layout)}")
