"""Dates as pages write them. Nothing comes from today's clock or from the machine's locale."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cached_property

from .errors import BadValue, glimpse
from .strings import is_missing

_MONTHS = (
    "january|jan", "february|feb", "march|mar", "april|apr", "may", "june|jun", "july|jul", "august|aug",
    "september|sept|sep", "october|oct", "november|nov", "december|dec",
)  # fmt: skip
_WEEKDAYS = "monday|mon|tuesday|tues|tue|wednesday|wed|thursday|thurs|thur|thu|friday|fri|saturday|sat|sunday|sun"
_ISO = re.compile(
    r"\d{4}(?:-\d\d-\d\d|\d{4}|-?W\d\d-?\d)(?:[T ]\d\d(?::?\d\d(?::?\d\d(?:[.,]\d+)?)?)?(?: ?[Z+-][\d:]*)?)?", re.ASCII
)
# From one time to another, in which the second would pass for an offset from UTC.
_RANGE = re.compile(r"(?<![\d:T])\d\d?[:h]\d\d ?(?:[ap]\.?m\.? ?)?-\d\d?:\d\d", re.IGNORECASE)
_TIME = re.compile(
    r"(?<![\d:])(\d\d?)(?:(?:[:h]|\.(?=\d\d ?[ap]\.?m\b))(\d\d)(?::(\d\d)(?:[.,](\d{1,6}))?)?|(?= ?[ap]\.?m\b))"
    r"(?: ?([ap])\.?m\b\.?)?(?: ?(z\b|utc|gmt))?(?: ?([+-])(\d\d):?(\d\d)\b)?"
)
_DAY_OR_YEAR = re.compile(r"(\d+)(?:(?:st|nd|rd|th|er|e|o|º|ª|:e|:a)\b|\.º|°)?")
_NAME_DIRECTIVE = re.compile(r"%[aAbBh%]")
_MAX_LENGTH = 200
_LAST_THAI_YEAR = 2300


@dataclass(frozen=True)
class Dates:
    """How one locale writes dates. Names are in lower case, with `|` between those that mean the same."""

    locale: str = "en"
    months: tuple[str, ...] = _MONTHS
    weekdays: str = _WEEKDAYS
    connectors: str = "at|of|the"
    format: str | None = None

    def day(self, text: str | None) -> date | None:
        if text is None:
            return None
        words = text.lower().split()
        if len(words) == 3 and self.format is None:
            # The short path for "March 4, 2024" and "4 March 2024".
            name, day = (words[1], words[0]) if words[0].isdecimal() else (words[0], words[1].removesuffix(","))
            month, year = self._months.get(name), words[2]
            if month and len(year) == 4 and len(day) < 3 and (day + year).isdecimal() and self.locale[:2] != "th":
                try:
                    return date(int(year), month, int(day))
                except ValueError as error:
                    raise BadValue(text, f"is not a date: {error}") from None
        moment = self._read(text)
        return moment and moment.date()

    def moment(self, text: str | None) -> datetime | None:
        if text and self.format is None and _RANGE.search(text[:_MAX_LENGTH]):
            raise BadValue(text, "holds two times; take one out with match")
        return None if text is None else self._read(text)

    def _read(self, text: str) -> datetime | None:
        moment = None if is_missing(text) else self._parsed(text)
        if moment and moment.year > _LAST_THAI_YEAR and self.locale[:2] == "th":
            raise BadValue(text, "counts its year in the Buddhist era, which is not read")
        return moment

    def _parsed(self, text: str) -> datetime:
        clean = " ".join(text.split())
        if len(clean) > _MAX_LENGTH:
            raise BadValue(text, "is too long for a date")
        if self.format is not None:
            return self._formatted(clean, self.format)
        try:
            return datetime.fromisoformat(clean) if _ISO.fullmatch(clean) else self._written(clean)
        except BadValue:
            raise
        except ValueError as error:
            raise BadValue(text, f"is not a date: {error}") from None

    def _written(self, text: str) -> datetime:
        rest, clock = _fold(text), time()
        if found := _TIME.search(rest):
            rest, clock = f"{rest[: found.start()]} {rest[found.end() :]}", _clock(found)
        names = self._name.findall(rest)
        rest = self._name.sub(" ", rest)
        months = [name for name in names if name in self._months]
        if len(months) > 1:  # Spanish "mar" is Tuesday as well as March.
            months = [name for name in months if name not in self.weekdays.split("|")] or months[1:]
        numbers = sorted(_DAY_OR_YEAR.findall(rest), key=len)
        if other := _DAY_OR_YEAR.sub(" ", rest).translate(_PUNCTUATION).split():
            words = glimpse(" ".join(other))
            raise BadValue(text, f"is not a date in the locale {self.locale}: {words} is no part of one")
        if not months and len(numbers) == 3:
            raise BadValue(text, 'could be read in several ways; give its format, as in date("%d/%m/%Y")')
        if len(months) != 1 or len(numbers) != 2 or len(numbers[0]) > 2 or len(numbers[1]) != 4:
            raise BadValue(text, "is not one day, a month's name and a four-digit year; give its format")
        return datetime.combine(date(int(numbers[1]), self._months[months[0]], int(numbers[0])), clock)

    def _formatted(self, text: str, layout: str) -> datetime:
        # strptime knows only the machine's names, so ours are swapped for marks that it can read.
        rest, done = text, ""
        for directive in _NAME_DIRECTIVE.findall(layout):
            names = self._weekday if directive in ("%a", "%A") else self._month
            if directive != "%%" and (found := names.search(rest)):
                month = "" if names is self._weekday else self._months.get(_fold(found[1]), "")
                done, rest = f"{done}{rest[: found.start()]}<{month}>", rest[found.end() :]
                rest = rest if directive + "." in layout else rest.removeprefix(".")
        marks = {"%a": "<>", "%A": "<>", "%%": "%%"}
        try:
            return datetime.strptime(done + rest, _NAME_DIRECTIVE.sub(lambda d: marks.get(d[0], "<%m>"), layout))
        except ValueError:
            raise BadValue(text, f"is not a date of the format {glimpse(layout)}") from None

    @cached_property
    def _months(self) -> dict[str, int]:
        return {name: number for number, names in enumerate(self.months, 1) for name in names.split("|")}

    @cached_property
    def _month(self) -> re.Pattern[str]:
        return _any_of(self._months)

    @cached_property
    def _weekday(self) -> re.Pattern[str]:
        return _any_of(self.weekdays.split("|"))

    @cached_property
    def _name(self) -> re.Pattern[str]:
        return _any_of([*self._months, *self.weekdays.split("|"), *self.connectors.split("|")])


_PUNCTUATION = str.maketrans(dict.fromkeys(",.-/()–،、，\u200e\u200f", " "))


def _fold(text: str) -> str:
    return text.replace("İ", "i").lower()


def _any_of(names: Iterable[str]) -> re.Pattern[str]:
    """Finds whole names. Scripts that are written without spaces have no word edges to ask for."""

    def edge(character: str, look: str) -> str:
        return rf"(?{look}\d)" if character.isdigit() else rf"(?{look}[^\W\d])" if character < "\u0e00" else ""

    ordered = sorted(filter(None, names), key=len, reverse=True)
    choices = "|".join(edge(name[0], "<!") + re.escape(name) + edge(name[-1], "!") for name in ordered)
    return re.compile(f"({choices})", re.IGNORECASE)


def _clock(found: re.Match[str]) -> time:
    hour, minute, second, fraction, half, universal, sign, zone_hours, zone_minutes = found.groups("")
    if half and not 1 <= int(hour) <= 12:
        raise ValueError("with am or pm the hour must be in 1..12")
    zone: tzinfo | None = UTC if universal else None
    if sign:
        zone = timezone(int(sign + "1") * timedelta(hours=int(zone_hours), minutes=int(zone_minutes)))
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    return time(hours, int(minute or 0), int(second or 0), int(fraction.ljust(6, "0")), zone)
