"""The operator `ago`: times such as "3 days ago", counted from when the page was fetched."""

from __future__ import annotations

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from functools import cached_property

from .errors import ExtractionError, glimpse
from .strings import is_missing
from .words import fold

_MAX_LENGTH = 200


@dataclass(frozen=True)
class RelativeTimes:
    """How one locale tells a time by its distance from now.

    `phrases` holds a unit, a factor, and the phrases that mean so many of it, as `key` gives them and with `|` between
    them. "#daysago" has the unit "day" and the factor -1, by which its number is multiplied.
    """

    locale: str
    phrases: tuple[tuple[str, int, str], ...]

    def ago(self, text: str, fetched_at: datetime | None) -> str:
        """The time in ISO 8601. Lists often give older times as dates, so a text with a year in it stays as it is."""
        meaning = self._meanings.get(key(text)) if len(text) <= _MAX_LENGTH else None
        if meaning is None:
            if is_missing(text) or re.search(r"(?<!\d)\d{4}(?!\d)", text):
                return text
            raise ExtractionError(f"ago cannot read {glimpse(text)} in the locale {self.locale}; cut it out with match")
        if fetched_at is None:
            raise ExtractionError(
                f"{glimpse(text)} counts from when the page was fetched, and that is not known;"
                " give it as parse(…, fetched=), or give an address, a response with a Date header or a WARC record"
            )
        unit, factor = meaning
        number = re.search(r"\d+", text)
        try:
            return _moved(fetched_at, unit, factor * int(number[0]) if number else factor).isoformat()
        except (OverflowError, ValueError):
            raise ExtractionError(f"ago cannot read {glimpse(text)}: it is out of range") from None

    @cached_property
    def _meanings(self) -> dict[str, tuple[str, int]]:
        return {phrase: (unit, factor) for unit, factor, phrases in self.phrases for phrase in phrases.split("|")}


def key(phrase: str) -> str:
    """The phrase as it is looked up: with # for its number, and without spaces and the dots of abbreviations."""
    return re.sub(r"\s|(?<=[^\W\d])\.|\.$", "", re.sub(r"\d+", "#", fold(phrase).replace("#", "?")))


def _moved(start: datetime, unit: str, count: int) -> datetime:
    if (offset := start.utcoffset()) is not None:
        start = start.replace(tzinfo=timezone(offset))  # An hour stays an hour when the clocks change.
    if unit not in ("month", "year"):
        return start + timedelta(**{f"{unit}s": count})
    year, month = divmod(start.year * 12 + start.month - 1 + count * (12 if unit == "year" else 1), 12)
    return start.replace(year=year, month=month + 1, day=min(start.day, monthrange(year, month + 1)[1]))
