"""Times of day and their zones, as pages write them beside a date."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import time, timedelta, timezone
from functools import cached_property

# Hours from UTC, for the North American and European names that have one meaning.
ZONES = {
    "z": 0, "ut": 0, "utc": 0, "gmt": 0,
    "nst": -3.5, "ndt": -2.5, "adt": -3, "est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
    "akst": -9, "akdt": -8, "hst": -10, "hdt": -9,
    "wet": 0, "west": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3, "msk": 3,
}  # fmt: skip
# The offsets that exist. Any other after a time is the end of a range, as in 19:30 -22:00.
_OFFSETS = range(-12 * 60, 14 * 60 + 1, 15)
_ZONE = (
    rf"(?:,? ?\(?(?P<zone>{'|'.join(sorted(ZONES, key=len, reverse=True))})(?![^\W\d]))?"
    r"(?: ?\(?(?P<sign>[+-])(?P<offset>\d\d:?\d\d|(?(zone)\d\d?(?::\d\d)?|(?<=\+)\d\d))(?![\d:])"
    r"(?: \([^\d()]*\)| [a-z]{3,4}$(?<=t))?)?"  # An offset may be followed by its name, as JavaScript and Go write it.
)


@dataclass(frozen=True)
class Times:
    """How one locale writes a time of day.

    `am` and `pm` are its own words for those, with `|` between them, and `period_first` tells that they stand before
    the time. `dotted` tells that 14.30 is a time.
    """

    am: str = ""
    pm: str = ""
    period_first: bool = False
    dotted: bool = False

    def find(self, text: str) -> re.Match[str] | None:
        """The first time of day in text that is in lower case, with its zone."""
        return self._pattern.search(text)

    def read(self, found: re.Match[str]) -> time:
        """Raises `ValueError` for a time that cannot be."""
        hour = int(found["hour"])
        if period := found["period"] or found["leading"]:
            if not 1 <= hour <= 12:
                raise ValueError("with am or pm the hour must be in 1..12")
            hour %= 12
            if period in self.pm.split("|") or re.fullmatch(r"p\.?m", period):
                hour += 12
        microsecond = int((found["fraction"] or "")[:6].ljust(6, "0"))
        return time(hour, int(found["minute"] or 0), int(found["second"] or 0), microsecond, _zone(found))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        names = sorted(filter(None, f"{self.am}|{self.pm}".split("|")), key=len, reverse=True)
        own = "|".join(map(re.escape, names)) or "(?!)"
        period = rf"(?:{own}|[ap]\.?m)(?![^\W\d])"
        leading = f"{own}|[ap]m" if self.period_first else "(?!)"
        colon = "[:.]" if self.dotted else ":"
        return re.compile(
            rf"(?:(?P<leading>{leading})\.? ?)?(?<![\d:])(?P<hour>\d\d?)"
            rf"(?:(?:{colon}|h| h |[時时시] ?|\.(?=\d\d ?{period}))(?P<minute>\d\d|\d(?=[分분]))[分분]?"
            rf"(?:(?:{colon}|(?<=[分분]) ?)(?P<second>\d\d|\d(?=[秒초]))(?:[.,](?P<fraction>\d{{1,9}}))?[秒초]?)?(?!\d)"
            rf"|(?= ?{period}))"
            rf"(?: ?(?P<period>{period})\.?)?(?: uhr| uur)?{_ZONE}"
        )


def is_offset(offset: timedelta) -> bool:
    """Whether any place is this far from UTC."""
    return offset / timedelta(minutes=1) in _OFFSETS


def _zone(found: re.Match[str]) -> timezone | None:
    named = ZONES.get(found["zone"])
    if not found["sign"]:
        return None if named is None else timezone(timedelta(hours=named))
    if named:
        raise ValueError(f"{found['zone'].upper()} and an offset after it are two zones")
    digits = found["offset"].replace(":", "")
    hours, minutes = (digits, "0") if len(digits) <= 2 else (digits[:-2], digits[-2:])
    offset = timedelta(hours=int(hours), minutes=int(minutes))
    return timezone(-offset if found["sign"] == "-" else offset)
