"""Dates as pages write them. Nothing comes from today's clock or from the machine's locale."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from functools import cached_property

from .errors import BadValue, glimpse
from .strings import is_missing
from .times import ZONES, Times, is_offset
from .words import any_of, fold

_MONTHS = (
    "january|jan", "february|feb", "march|mar", "april|apr", "may", "june|jun", "july|jul", "august|aug",
    "september|sept|sep", "october|oct", "november|nov", "december|dec",
)  # fmt: skip
_WEEKDAYS = "monday|mon|tuesday|tues|tue|wednesday|wed|thursday|thurs|thur|thu|friday|fri|saturday|sat|sunday|sun"
_ISO = re.compile(
    r"\d{4}(?:-\d\d-\d\d|\d{4}|-?W\d\d-?\d)(?:[T ]\d\d(?::?\d\d(?::?\d\d(?:[.,]\d+)?)?)?"
    r"(?: ?(?:Z|[+-]\d\d(?::?\d\d){0,2}))?)?",
    re.ASCII,
)
_ISO_DAY = re.compile(r"(?<![\d-])(\d{4}-\d\d-\d\d)(?!\d)t?")
# RFC 5322, with its older forms: years of two digits, and zones by name.
_MAIL = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun), ?)?\d\d? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) (?:\d\d){1,2}"
    r" \d\d:\d\d(?::\d\d)? (?:[+-]\d{4}|utc?|gmt|z|[ecmp][sd]t)(?: \([^()]*\))?",
    re.IGNORECASE | re.ASCII,
)
# The forms that APIs and feeds nearly always have, in years and zones about which no locale has a doubt.
_USUAL_ISO = re.compile(
    r"(?:19|20)\d\d-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-](?:0\d|1[01]):[03]0)?)?", re.ASCII
)
_MAIL_MONTHS = {names[:3].title(): f"{number:02}" for number, names in enumerate(_MONTHS, 1)}
_USUAL_MAIL = re.compile(
    rf"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun), (\d\d) ({'|'.join(_MAIL_MONTHS)}) ((?:19|20)\d\d) (\d\d:\d\d:\d\d)"
    r" (?:GMT|([+-](?:0\d|1[01])[03]0))",
    re.ASCII,
)
# From one time to another, in which the second would pass for an offset from UTC, or is left open.
_RANGE = re.compile(r"(?<![\d:Tt])\d\d?[:h]\d\d(?: ?[ap]\.?m\.?)?-\d\d?:\d\d| \d\d-\d\d$|:.* -$", re.IGNORECASE)
_DAY_OR_YEAR = re.compile(r"(\d+)(?:(?:st|nd|rd|th|er|e|o|º|ª|:e|:a)\b|\.º|°)?")
_NAME_DIRECTIVE = re.compile(r"%[aAbBh%]")
_ZONE_NAME = re.compile(rf"(?<=[\d ])({'|'.join(ZONES)})(?![\w+-])")
_MAX_LENGTH = 200
# Looking these up is several times as quick as testing and converting their digits.
_DAYS = {written: day for day in range(1, 32) for written in (f"{day}", f"{day:02}", f"{day},", f"{day:02},")}
_YEARS = {str(year): year for year in range(1900, 2100)}
# The years that, in these languages, are far likelier to be another calendar's than ours.
_BUDDHIST, _HIJRI = range(2301, 10000), range(1300, 1500)
_PUNCTUATION = str.maketrans(dict.fromkeys(",.-/()'–—|·•@،、，־", " "))


@dataclass(frozen=True)
class Dates:
    """How one locale writes dates. Names are as `fold` gives them, with `|` between those that mean the same."""

    locale: str = "en"
    months: tuple[str, ...] = _MONTHS
    weekdays: str = _WEEKDAYS
    connectors: str = "at|of|on|the"
    times: Times = Times()  # noqa: RUF009 - it is frozen
    format: str | None = None

    def day(self, text: str | None) -> date | None:
        if text is None:
            return None
        if self.format is None and len(words := text.split()) == 3:
            # The short path for "March 4, 2024" and "4 March 2024".
            name, day, year = words
            if name in _DAYS:
                name, day = day, name
            try:
                return date(_YEARS[year], self._months[name.lower()], _DAYS[day])
            except KeyError:
                pass
            except ValueError as error:
                raise BadValue(text, f"is not a date: {error}") from None
        elif text[4:5] == "-" and self.format is None and (usual := _usual_moment(text)):
            return usual.date()
        moment = self._read(text)
        return moment and moment.date()

    def moment(self, text: str | None) -> datetime | None:
        if text is None:
            return None
        if self.format is None and (usual := _usual_moment(text)):
            return usual
        if self.format is not None or text[10:11] == "T":
            return self._read(text)
        if not _RANGE.search(text[:_MAX_LENGTH]):
            moment = self._read(text)
            if moment is None or is_offset(moment.utcoffset() or timedelta()):
                return moment
        raise BadValue(text, "holds two times; take one out with match")

    def _read(self, text: str) -> datetime | None:
        if is_missing(text):
            return None
        moment = self._parsed(text)
        language = self.locale.partition("_")[0]
        if language in ("th", "lo") and moment.year in _BUDDHIST:
            raise BadValue(text, "counts its year in the Buddhist era, which is not read")
        if language in ("ar", "fa", "ps") and moment.year in _HIJRI and not self._month.search(fold(text)):
            raise BadValue(text, "counts its year from the Hijra, which is not read")
        return moment

    def _parsed(self, text: str) -> datetime:
        clean = " ".join(text.split())
        if len(clean) > _MAX_LENGTH:
            raise BadValue(text, "is too long for a date")
        if self.format is not None:
            return self._formatted(clean, self.format)
        try:
            if _ISO.fullmatch(clean):
                return datetime.fromisoformat(clean)
            return _mail_date(clean) if _MAIL.fullmatch(clean) else self._written(clean)
        except BadValue:
            raise
        except ValueError as error:
            raise BadValue(text, f"is not a date: {error}") from None

    def _written(self, text: str) -> datetime:
        rest, clock = fold(text), time()
        if iso_day := _ISO_DAY.search(rest):
            rest = rest.replace(iso_day[0], " ", 1)
        if found := self.times.find(rest):
            if found["period"] in self.connectors.split("|") and found["hour"] == "12":
                raise BadValue(text, f"may be at noon or at midnight, since {found['period']!r} is also a word")
            rest, clock = f"{rest[: found.start()]} {rest[found.end() :]}", self.times.read(found)
        if self._count.search(rest):
            raise BadValue(text, "has a number that counts something, and is no day of the month")
        months = self._months_among(self._name.findall(rest))
        rest = self._name.sub(" ", rest)
        numbers = sorted(_DAY_OR_YEAR.findall(rest), key=len)
        if other := _DAY_OR_YEAR.sub(" ", rest).translate(_PUNCTUATION).split():
            raise BadValue(text, self._why_not(text, other, has_time=found is not None))
        if iso_day and not months and not numbers:
            return datetime.combine(date.fromisoformat(iso_day[1]), clock)
        if not months and len(numbers) == 3:
            raise BadValue(text, 'could be read in several ways; give its format, as in date("%d/%m/%Y")')
        if not months and len(numbers) == 1 and len(numbers[0]) in (10, 13):
            unit = "epoch" if len(numbers[0]) == 10 else "epoch_ms"
            raise BadValue(text, f'is no written date; if it counts from 1970, write datetime("{unit}")')
        if iso_day or len(months) != 1 or len(numbers) != 2 or len(numbers[0]) > 2 or len(numbers[1]) != 4:
            raise BadValue(text, "is not one day, a month's name and a four-digit year; give its format")
        return datetime.combine(date(int(numbers[1]), months[0], int(numbers[0])), clock)

    def _months_among(self, names: list[str]) -> list[int]:
        months = [name for name in names if name in self._months]
        if len(months) > 1:  # Spanish "mar" is Tuesday as well as March.
            months = [name for name in months if name not in self.weekdays.split("|")] or list(set(months))
        return [self._months[name] for name in months]

    def _why_not(self, text: str, words: list[str], has_time: bool) -> str:
        """The reason for a text that has these words besides those of a date."""
        if has_time and len(words) == 1 and re.fullmatch("[a-z]{1,4}t", words[0]) and words[0].upper() in text:
            name = words[0].upper()
            cure = f'replace /\\b{name}\\b/ "+05:30"'
            return f"has {name}, which is no zone's name with one meaning; put its offset there, as in {cure}"
        reason = f"is not a date in the locale {self.locale}: {glimpse(' '.join(words))} is no part of one"
        if {"ago", "today", "yesterday"} & set(words):
            return f"{reason}; the operator ago counts from when the page was fetched"
        return reason

    def _formatted(self, text: str, layout: str) -> datetime:
        # strptime knows only the machine's names, so ours are swapped for marks that it can read.
        rest, done = fold(text), ""
        for directive in _NAME_DIRECTIVE.findall(layout):
            names = self._weekday if directive in ("%a", "%A") else self._month
            if directive != "%%" and (found := names.search(rest)):
                month = "" if names is self._weekday else self._months.get(found[1], "")
                done, rest = f"{done}{rest[: found.start()]}<{month}>", rest[found.end() :]
                rest = rest if directive + "." in layout else rest.removeprefix(".")
        if "%z" in layout:
            rest = _ZONE_NAME.sub(lambda name: f"{time(tzinfo=timezone(timedelta(hours=ZONES[name[1]]))):%z}", rest)
        marks = {"%a": "<>", "%A": "<>", "%%": "%%"}
        marked = _NAME_DIRECTIVE.sub(lambda directive: marks.get(directive[0], "<%m>"), layout)
        try:
            return datetime.strptime(done + rest, re.sub("(%.)|[^%]+", lambda part: part[1] or fold(part[0]), marked))
        except ValueError:
            raise BadValue(text, f"is not a date of the format {glimpse(layout)}") from None

    @cached_property
    def _months(self) -> dict[str, int]:
        return {name: number for number, names in enumerate(self.months, 1) for name in names.split("|") if name}

    @cached_property
    def _month(self) -> re.Pattern[str]:
        return any_of(self._months)

    @cached_property
    def _weekday(self) -> re.Pattern[str]:
        return any_of(self.weekdays.split("|"))

    @cached_property
    def _count(self) -> re.Pattern[str]:
        """Finds a number that stands where no day does: "2nd Tuesday of May 2024", "May 2024 - 7" or "(7) May 2024"."""
        month = self._month.pattern
        weekday = any_of(set(self.weekdays.split("|")) - self._months.keys()).pattern
        return re.compile(
            rf"^\D*[1-5](?:[^\W\d]{{1,2}}|\.)? {weekday} \D*{month}|^\D*{month}\D*\d{{4}}\D+\d\d?\D*$|\(\d\d?\)"
        )

    @cached_property
    def _name(self) -> re.Pattern[str]:
        return any_of([*self._months, *self.weekdays.split("|"), *self.connectors.split("|")])


def _usual_moment(text: str) -> datetime | None:
    """A short cut for what machines write. `None` is always right."""
    if not _USUAL_ISO.fullmatch(text):
        if (found := _USUAL_MAIL.fullmatch(text)) is None:
            return None
        day, month, year, clock, offset = found.groups()
        text = f"{year}-{_MAIL_MONTHS[month]}-{day}T{clock}{offset or 'Z'}"
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _mail_date(text: str) -> datetime:
    from email.utils import parsedate_to_datetime

    # To the library, -0000 is no zone at all. In the RFC it is UTC from a sender who does not tell where it is.
    return parsedate_to_datetime(text.replace(",", ", ", 1).replace(" -0000", " +0000"))
