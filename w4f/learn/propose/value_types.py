"""Chooses the type of a field from its texts, with the readers that a wrapper will use."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ...compiler.checker import locale_words, locales
from ...hel.printer import quote
from ...nsl.errors import BadValue
from ...nsl.urls import resolve

TEXT = ("str",)
# For a value of which nothing is known, the narrowest first.
ANY = ("int", "Decimal", "Money", "date", "datetime", "str")
DATE = ("date", "datetime")
# A leading zero or plus, or ten digits in a row, make a code or a telephone number.
_CODE = re.compile(r"(?<![\d.,\s])0\d|^\+\d{5}|\d{10}")
_NO_CURRENCY = re.compile(r"[-+−\d.,'’%\s]*")
_TIME = re.compile(r"\d:\d\d")
_AMOUNT_AND_CODE = re.compile(r"\d+(?:\.\d\d?)? [A-Z]{3}")
_NUMBERS = ("int", "Decimal", "Money")
_ONE_DIGIT = str.maketrans("23456789", "11111111")
_DAY_FORMATS = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%Y/%m/%d")
_MAX_PRICE_DECIMALS = 2
# What programs write for a date that was never set.
_NO_DATE = ("0001-01-01", "1970-01-01T00:00")


class TypeChooser:
    """Chooses types for a spec in `locale`. Text that this locale cannot read is tried in each of `notations`."""

    def __init__(self, locale: str | None, notations: Sequence[str]) -> None:
        self.locale = locale
        self.notations = notations

    def choose(self, texts: Sequence[str], types: Sequence[str]) -> str | None:
        """The first of the types that reads every text, as a spec writes it."""
        distinct = list({(type(text), text): text for text in texts}.values())
        # Whether a number can be read does not depend on its digits, so one text of each form will do.
        forms = list({(type(text), text.translate(_ONE_DIGIT)): text for text in distinct}.values())
        for name in types:
            tried = forms if name in _NUMBERS else distinct
            if types is ANY and not _may_infer(name, tried):
                continue
            if written := next(self._written(name, tried), None):
                return written
        return None

    def _written(self, name: str, texts: list[str]) -> Iterator[str]:
        if name in _NUMBERS:
            yield from self._with_notation(name, texts)
        elif name in (*DATE, "timedelta"):
            if _read_all(_reader(name, self.locale), texts):
                if not all(text.startswith(_NO_DATE) for text in texts):
                    yield name
            elif name == "date":
                yield from self._with_day_format(texts)
        elif name != "Url" or all(map(_is_address, texts)):
            yield name

    def _with_notation(self, name: str, texts: list[str]) -> Iterator[str]:
        own = _read_all(_reader(name, self.locale), texts)
        # Data that is meant for programs has a decimal point, whatever the page's language.
        if own and all(hasattr(text, "from_json") for text in texts):
            yield name
        notations = ["en"] if all(map(_AMOUNT_AND_CODE.fullmatch, texts)) else self.notations
        readings = {each: found for each in notations if (found := _read_all(_reader(name, each), texts))}
        # A price of 1.299 is likelier to have a mark for thousands than three decimals.
        for notation in sorted(readings, key=lambda each: name == "Money" and _has_odd_decimals(readings[each])):
            marks = {(each.point, each.group) for each in map(locales.numbers, (self.locale, notation))}
            yield name if own and len(marks) == 1 else f"{name}({quote(notation)})"

    def _with_day_format(self, texts: list[str]) -> Iterator[str]:
        """The one format that reads all the dates. Days up to the twelfth could be months, and leave it open."""
        dates = locales.dates(self.locale)
        formats = [each for each in _DAY_FORMATS if _read_all(replace(dates, format=each).day, texts)]
        if len(formats) == 1:
            yield f"date({quote(formats[0])})"


def _is_address(text: str) -> bool:
    return not text.startswith(("{", "[")) and resolve(text, "https://site.example/") is not None


def _may_infer(name: str, texts: list[str]) -> bool:
    """Whether a type would keep all that the texts say."""
    if name in _NUMBERS and any(map(_CODE.search, texts)):
        return False
    numbers = [text for text in texts if any(map(str.isdigit, text))]
    if name in ("int", "Decimal"):
        return all(map(_NO_CURRENCY.fullmatch, numbers))
    if name == "Money":
        return not all(map(_NO_CURRENCY.fullmatch, numbers))
    return name != "date" or not any(map(_TIME.search, texts))


def _reader(name: str, locale: str | None) -> Callable[[str], Any]:
    if name == "Money":
        return locale_words.prices(locale).money
    if name == "timedelta":
        return locale_words.durations(locale).duration
    if name in DATE:
        return locales.dates(locale).day if name == "date" else locales.dates(locale).moment
    return locales.numbers(locale).integer if name == "int" else locales.numbers(locale).decimal


def _read_all(read: Callable[[str], Any], texts: list[str]) -> list[Any]:
    """The values of the texts; none at all if one cannot be read."""
    try:
        return [value for text in texts if (value := read(text)) is not None]
    except BadValue:
        return []


def _has_odd_decimals(prices: list[Any]) -> bool:
    return any(-price.amount.as_tuple().exponent > _MAX_PRICE_DECIMALS for price in prices)
