"""What a locale knows of numbers and dates. It is looked up here, so that wrappers need no locale data."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING, Literal

from ...nsl.dates import Dates
from ...nsl.numbers import Numbers

if TYPE_CHECKING:
    from babel import Locale

_CONTEXTS: tuple[Literal["format", "stand-alone"], ...] = ("format", "stand-alone")


@cache
def _locale(name: str) -> Locale:
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(name.replace("-", "_"))
    except (ValueError, TypeError, UnknownLocaleError):
        raise LookupError(name) from None


@cache
def numbers(name: str) -> Numbers:
    """Raises `LookupError` for an unknown locale."""
    if name == "en":
        return Numbers()
    from babel.numbers import get_decimal_symbol, get_group_symbol

    locale = _locale(name)
    lakhs = locale.decimal_formats[None].grouping == (3, 2)
    # A symbol made of letters, such as Norway's "kr", is a currency only where the locale says so.
    own = {symbol for code, symbol in locale.currency_symbols.items() if symbol != code and code in _money(locale)}
    symbols = sorted("".join(re.split(r"[\s\u200e\u200f]+", each)) for each in own if re.search(r"[^\W\d]", each))
    return Numbers(str(locale), get_decimal_symbol(locale), get_group_symbol(locale), lakhs, tuple(symbols))


def _money(locale: Locale) -> list[str]:
    from babel.core import get_global, parse_locale

    likely = get_global("likely_subtags").get(locale.language, locale.language)
    territory = locale.territory or parse_locale(likely)[1] or ""
    return [
        code for code, _, end, tender in get_global("territory_currencies").get(territory, ()) if tender and not end
    ]


@cache
def dates(name: str) -> Dates:
    if name == "en":
        return Dates()
    locale = _locale(name)
    if locale.language == "en":
        return Dates(str(locale))

    def spellings(names: list[str]) -> str:
        folded = (each.replace("İ", "i").lower().rstrip(".") for each in names)
        return "|".join(dict.fromkeys(each for each in folded if not each.isdigit()))

    widths = [(context, width) for context in _CONTEXTS for width in ("wide", "abbreviated")]
    months = tuple(spellings([locale.months[c][w][month] for c, w in widths]) for month in range(1, 13))
    weekdays = spellings([day for c, w in widths for day in locale.days[c][w].values()])
    layouts = [locale.date_formats[length].pattern for length in ("full", "long", "medium")]
    layouts += [str(layout) for layout in locale.datetime_formats.values()]
    words = [word for layout in layouts for word in _literal_words(layout)]
    return Dates(str(locale), months, weekdays, spellings([*words, *_BEFORE_A_TIME.get(locale.language, "").split()]))


# CLDR keeps these in formats that babel does not carry.
_BEFORE_A_TIME = {
    "da": "kl", "de": "am den um uhr", "es": "a la las", "fi": "klo", "fr": "à le", "it": "alle il ore", "nb": "kl",
    "nl": "om op uur", "no": "kl", "pl": "o", "pt": "às", "ru": "в года", "sv": "den kl",
}  # fmt: skip


def _literal_words(layout: str) -> list[str]:
    text = re.sub(r"'([^']*)'|[A-Za-z]+|\{\d\}", lambda found: f" {found[1] or ''} ", layout)
    return re.findall(r"[^\s\d,.\-/()،、，\u200e\u200f]+", text)
