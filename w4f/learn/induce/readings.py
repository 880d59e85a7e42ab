"""The ways in which a page may write an example's value, each with the type that reads it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from ...compiler.checker import locale_words, locales
from ...hel.printer import quote
from ...nsl.errors import BadValue
from ...nsl.money import Money
from ...runtime.page import Page
from ..pages.occurrences import Normalizer, attributes
from ..pages.page_index import PageIndex
from ..pages.substrings import NUMBER, Substring
from ..pages.texts import CURRENCY, value_kind, without_spaces

# The countries that settle a symbol of several currencies.
_COUNTRIES = ("en_US", "en_CA", "fr_CA", "en_AU", "en_NZ", "es_MX", "sv", "nb", "da", "ja", "zh")
_DAY_FORMATS = [
    separator.join(parts)
    for parts in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"), ("%Y", "%m", "%d"), ("%d", "%m", "%y"), ("%m", "%d", "%y"))
    for separator in "/.-"
]
_TIME_FORMATS = (" %H:%M", " %H:%M:%S", " %I:%M %p")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d\S*)?")
_WRITTEN_MONEY = re.compile(r"(-?\d+(?:\.\d+)?) ([A-Z]{3})")
_PRICE = re.compile(rf"{CURRENCY} ?{NUMBER.pattern}|{NUMBER.pattern} ?{CURRENCY}")
_DAY = (
    r"\b(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    r"|\d\d?\w{0,2}\.?[ -](?:de |of )?[^\W\d]+\.?,?[ -](?:de )?\d{4}"
    r"|[^\W\d]+\.? \d\d?\w{0,2},? \d{4}|\d{4}年\d\d?月\d\d?日)"
)
_MOMENT = rf"{_DAY}(?:T|,? (?:\w+ )?)\d\d?:\d\d(?::[\d.]+)?(?: ?[AaPp][Mm])?(?:Z|[-+]\d\d:?\d\d)?"
_ADDRESS_RULE = re.compile(r"\.getAttr\([^)]*\)$|\.getImage\(\)$|(?:json|prop)(?:\[\*\])? \S+$")


@dataclass(frozen=True, kw_only=True)
class _TypedNormalizer(Normalizer):
    """Its keys are the prices or the dates that `read` makes of texts. `shape` finds them in longer texts."""

    read: Callable[[str], object]
    shape: re.Pattern[str]

    @property
    def is_typed(self) -> bool:
        return True

    def anchor(self, key: object) -> str:
        if isinstance(key, date):
            return f"{key.year % 100:02}"
        return super().anchor(key.amount if isinstance(key, Money) else key)

    def key(self, text: str) -> object:
        try:
            return self.read(text) or without_spaces(text)
        except BadValue:
            return without_spaces(text)

    def substrings(self, text: str, key: object) -> list[Substring]:
        spans = [(0, len(text)), *(found.span() for found in self.shape.finditer(text))]
        return [Substring(text, start, end) for start, end in spans if self.key(text[start:end]) == key]


class Reading(NamedTuple):
    """One way to read a field. `type` is `str`, `number`, `Money`, `date` or `datetime`.

    `detail` is the locale of a number or a price, or the format of a date.
    """

    type: str
    normalizer: Normalizer
    detail: str = ""

    def key(self, example: Any) -> object:
        """The key of an example's value."""
        if self.type in ("Money", "date", "datetime") and (typed := typed_value(example)):
            return typed
        if isinstance(example, str) or self.type != "number":
            return self.normalizer.key(str(example))
        return Decimal(str(example))


def typed_value(example: Any) -> Money | date | None:
    """The price or the date that an example is, or that it spells as a wrapper's output does."""
    if isinstance(example, Money | date):
        return example
    with suppress(ValueError, ArithmeticError):
        if isinstance(example, Mapping) and example.keys() == {"amount", "currency"}:
            amount, currency = Decimal(str(example["amount"])), example["currency"]
            return Money(amount, currency) if amount.is_finite() and isinstance(currency, str | None) else None
        if isinstance(example, str) and (found := _ISO_DATE.fullmatch(example)):
            return datetime.fromisoformat(example) if found[1] else date.fromisoformat(example)
        if isinstance(example, str) and (found := _WRITTEN_MONEY.fullmatch(example)):
            return Money(Decimal(found[1]), found[2])
    return None


def shown_value(text: str, locale: str | None) -> Money | date | None:
    """The price or the date that a text shows, if it is one beyond doubt."""
    is_price = value_kind(text) == "price"
    # Where English cannot read a price, its comma is the decimal mark.
    for name in (None, "de", "fr") if is_price and "," in text and not locale else (locale,):
        with suppress(BadValue, LookupError):
            if is_price:
                return locale_words.prices(name).money(text)
            if re.search(_DAY, text):
                return locales.dates(name).moment(text) if ":" in text else locales.dates(name).day(text)
    return None


def readings(examples: Sequence[Any], locale: str, notations: Sequence[str]) -> list[Reading]:
    """The readings to try for a field's example values, in order. `locale` is the spec's."""
    typed = list(map(typed_value, examples))
    as_text = [Reading("str", Normalizer())] if any(isinstance(each, str) for each in examples) else []
    prices = [each for each in typed if isinstance(each, Money)]
    if len(prices) == len(typed):
        return [*as_text, *_prices({each.currency for each in prices}, notations)]
    if {type(each) for each in typed} in ({date}, {datetime}):
        return [*_dates(type(typed[0]).__name__, locale), *as_text]
    if as_text or any(typed):
        return [Reading("str", Normalizer())]
    return [Reading("number", Normalizer(locales.numbers(name)), name) for name in notations]


def _prices(currencies: set[str | None], notations: Sequence[str]) -> Iterator[Reading]:
    countries = (name for name in _COUNTRIES if currencies.intersection(locales.own_currencies(name)))
    for name in dict.fromkeys([*notations, *countries]):
        yield Reading("Money", _TypedNormalizer(read=locale_words.prices(name).money, shape=_PRICE), name)


def _dates(type_: str, locale: str) -> Iterator[Reading]:
    formats = _DAY_FORMATS if type_ == "date" else [day + time for day in _DAY_FORMATS for time in _TIME_FORMATS]
    shape = re.compile(_DAY if type_ == "date" else _MOMENT)
    for layout in (None, *formats):
        dates = replace(locales.dates(locale), format=layout)
        read = dates.day if type_ == "date" else dates.moment
        yield Reading(type_, _TypedNormalizer(read=read, shape=shape), layout or "")


def written_type(reading: Reading, examples: Sequence[Any], rule: str, texts: Sequence[str], locale: str) -> str:
    """The type of a learned field's values. `texts` are what its rule gives, and `locale` is the spec's."""
    if reading.type == "str":
        is_address = _ADDRESS_RULE.search(rule.removesuffix(", flatten")) and all(map(_is_address, examples))
        return "Url" if is_address else "str"
    if reading.type in ("date", "datetime"):
        return f"{reading.type}({quote(reading.detail)})" if reading.detail else reading.type
    name = reading.type
    if name == "number":
        # A price of 12 is followed by one of 12.50, so the page's own figures decide.
        numbers = [number for text in texts if isinstance(number := reading.normalizer.key(text), Decimal)]
        whole = all(isinstance(each, int) for each in examples) and all("." not in str(each) for each in numbers)
        name = "int" if whole and not any(re.search(r"[$£¥€₠-₿]", text) for text in texts) else "Decimal"
    if all(hasattr(text, "from_json") for text in texts):
        return name
    # Unless English is named, "1.299 €" is refused.
    named, unnamed = locales.numbers(reading.detail), locales.numbers(None if locale == "en" else locale)
    if reading.detail != locale or any(unnamed.or_none(text) != named.or_none(text) for text in texts):
        return f"{name}({quote(reading.detail)})"
    return name


def as_written(page: Page, example: Any) -> Any:
    """An absolute address as an attribute of the page writes it. Any other example stays as it is."""
    is_absolute = isinstance(example, str) and example.startswith(("http://", "https://"))
    if not is_absolute or page.format != "html":
        return example
    addresses = page.once(_addresses)
    # A saved page may not know its own address, so that its links stay relative.
    ends = (written for each, written in addresses.items() if each and _ends_in(example, each))
    return addresses.get(example) or max(ends, key=len, default=example)


def _ends_in(address: str, relative: str) -> bool:
    path = re.sub(r"^(?:\.{0,2}/)+", "", relative)
    return bool(path) and address.endswith(f"/{path}")


def _addresses(page: Page) -> dict[str | None, str]:
    found: dict[str | None, str] = {}
    for _, name, value in attributes(PageIndex.of(page), page.top):
        if name in ("href", "content") or "src" in name:
            with suppress(BadValue):
                found.setdefault(page.absolute(value), value)
    return found


def _is_address(example: Any) -> bool:
    return isinstance(example, str) and value_kind(example) == "address" and not example.startswith("www.")
