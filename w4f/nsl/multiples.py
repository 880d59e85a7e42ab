"""The operator `expand`: compact numbers such as 1.2K, written out."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from .errors import BadValue, ExtractionError, glimpse
from .numbers import Numbers

# Each name of a multiple stands with its power of ten.
ENGLISH = (
    (3, "K|k|thousand"), (5, "lakh|lakhs"), (6, "M|m|mn|million|millions"), (7, "crore|crores"),
    (9, "B|b|bn|billion|billions"), (12, "T|tn|trillion|trillions"),
)  # fmt: skip
# These mean the same in every locale, and several in a row multiply: 千万 is a thousand times ten thousand.
_EAST_ASIAN = {
    "百": 2, "백": 2, "千": 3, "천": 3, "万": 4, "萬": 4, "만": 4, "亿": 8, "億": 8, "억": 8, "兆": 12, "조": 12,
}  # fmt: skip
# A space is within a number only before a group of three digits.
_NUMBER = r"(?<!\d)(?:(?<![\w.])[.,٫])?\d++(?:[.,'’٫٬]\d++|(?<!\d{4})\s\d{3}(?!\d))*+"


@dataclass(frozen=True)
class Multiples:
    """How one locale shortens large numbers. `names` has `|` between those of one power of ten."""

    numbers: Numbers = Numbers()  # noqa: RUF009 - it is frozen
    names: tuple[tuple[int, str], ...] = ENGLISH

    def expand(self, text: str) -> str:
        """`text` with each compact number in plain digits. What stands around them, such as a currency, stays."""
        if hasattr(text, "from_json"):
            return text
        try:
            if re.fullmatch(_NUMBER, text):
                return self._plain(self.numbers.decimal(text) or Decimal())
            return self._compact.sub(self._in_full, text)
        except BadValue as error:
            raise ExtractionError(f"expand cannot read {glimpse(text)}: {error}") from None

    def _in_full(self, found: re.Match[str]) -> str:
        if re.search(r"\d\s*(?:[-–—~/]|to)\s*\W?$", found.string[max(found.start() - 8, 0) : found.start()]):
            raise BadValue(found[0], "ends a range whose start has no multiple; cut it in two with split")
        total, limit = Decimal(), None
        for number, name in self._part.findall(found[0]):
            power = self._power(name)
            value = (self.numbers.decimal(number) or Decimal()).scaleb(power)
            # In 1万2000 the parts add up. But 1万2 and 1K2 may be short for 12000 and 1200.
            if limit is not None and (value >= 10**limit or (not name and len(number) != limit)):
                raise BadValue(found[0], "has parts that do not make one number")
            total, limit = total + value, power
        return self._plain(total.normalize())

    def _plain(self, value: Decimal) -> str:
        return f"{value:f}".replace(".", self.numbers.point)

    def _power(self, name: str) -> int:
        if all(each in _EAST_ASIAN for each in name):
            return sum(_EAST_ASIAN[each] for each in name)
        return self._powers[_key(name)]

    @cached_property
    def _powers(self) -> dict[str, int]:
        return {_key(name): power for power, names in self.names for name in names.split("|")}

    @cached_property
    def _name(self) -> str:
        names = sorted((name for _, names in self.names for name in names.split("|")), key=len, reverse=True)
        patterns = [re.escape(name).replace(r"\ ", r"\s") for name in names]
        words = "|".join(each if len(name) == 1 else f"(?i:{each})" for name, each in zip(names, patterns, strict=True))
        return rf"[{''.join(_EAST_ASIAN)}]++|(?:{words})(?![^\W\d]|['’-][^\W\d])"

    @cached_property
    def _part(self) -> re.Pattern[str]:
        return re.compile(rf"({_NUMBER})\s?({self._name})?")

    @cached_property
    def _compact(self) -> re.Pattern[str]:
        return re.compile(rf"(?:{_NUMBER}\s?(?:{self._name}))++(?:{_NUMBER}|(?<=[^\W\d]{{2}})\.)?")


def _key(name: str) -> str:
    """A single letter keeps its case, since Catalan has m for a thousand and M for a million."""
    return name if len(name) == 1 else " ".join(name.casefold().split())
