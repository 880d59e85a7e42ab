"""What a locale knows of numbers and dates. It is looked up here, so that wrappers need no locale data."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Literal

from ...nsl.dates import Dates
from ...nsl.numbers import Numbers
from ...nsl.times import Times
from ...nsl.words import fold
from ..cache import cached

if TYPE_CHECKING:
    from babel import Locale

_CONTEXTS: tuple[Literal["format", "stand-alone"], ...] = ("format", "stand-alone")


@cache
def find(name: str) -> Locale:
    """Raises `LookupError` for an unknown locale."""
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(name.replace("-", "_"))
    except (ValueError, TypeError, UnknownLocaleError):
        raise LookupError(name) from None


@cache
def numbers(name: str | None) -> Numbers:
    """`None` is for a spec that names no locale. An unknown one raises `LookupError`."""
    if name is None or name == "en":
        return Numbers(named=name is not None)
    return cached(("numbers", name), lambda: _numbers(name))  # Babel is slow to load a locale.


def _numbers(name: str) -> Numbers:
    from babel.numbers import get_decimal_symbol, get_group_symbol

    locale = find(name)
    lakhs = locale.decimal_formats[None].grouping == (3, 2)
    # A symbol made of letters, such as Norway's "kr", is a currency only where the locale says so.
    money = own_currencies(name)
    own = {symbol for code, symbol in locale.currency_symbols.items() if symbol != code and code in money}
    symbols = sorted("".join(re.split(r"[\s\u200e\u200f\u061c]+", each)) for each in own if re.search(r"[^\W\d]", each))
    point, group = get_decimal_symbol(locale), get_group_symbol(locale)
    return Numbers(str(locale), point, group, lakhs, tuple(symbols), named=True)


def own_currencies(name: str) -> list[str]:
    """The codes of the money that is used in the locale's country, or else in its language's likeliest country."""
    from babel.core import get_global, parse_locale

    locale = find(name)
    likely = get_global("likely_subtags").get(locale.language, locale.language)
    territory = locale.territory or parse_locale(likely)[1] or ""
    return [
        code for code, _, end, tender in get_global("territory_currencies").get(territory, ()) if tender and not end
    ]


@cache
def dates(name: str | None) -> Dates:
    if name is None or name == "en":
        return Dates()
    return cached(("dates", name), lambda: _dates(name))


def _dates(name: str) -> Dates:
    locale = find(name)
    if locale.language == "en":
        return Dates(str(locale), times=Times(dotted=_times(locale).dotted))
    widths = [(context, width) for context in _CONTEXTS for width in ("wide", "abbreviated")]
    layouts = [locale.date_formats[length].pattern for length in ("full", "long", "medium")]
    affixes = [("", ""), *(affix for layout in layouts for affix in _month_affixes(layout))]
    months = [
        _folded(prefix + locale.months[c][w][month] + suffix for prefix, suffix in affixes for c, w in widths)
        for month in range(1, 13)
    ]
    # A few locales shorten two months to the same name, which then stands for neither.
    shared = {each for at, names in enumerate(months) for others in months[:at] for each in names if each in others}
    weekdays = _folded(day for c, w in widths for day in locale.days[c][w].values())
    times = _times(locale)

    layouts += [str(layout) for layout in locale.datetime_formats.values()]
    layouts += [layout.pattern for layout in locale.time_formats.values()]
    words = [word for layout in layouts for word in _literal_words(layout)]
    if any("G" in re.sub("'[^']*'", "", layout) for layout in layouts):
        words += [locale.eras[width][1] for width in ("wide", "abbreviated")]
    connectors = [word for word in _folded(words) if word not in f"{times.am}|{times.pm}".split("|")]
    connectors += _folded(_BEFORE_A_TIME.get(locale.language, "").split())
    names = tuple("|".join(each for each in month if each not in shared) for month in months)
    return Dates(str(locale), names, "|".join(weekdays), "|".join(dict.fromkeys(connectors)), times)


def _times(locale: Locale) -> Times:
    periods = [locale.day_periods[context][width] for context in _CONTEXTS for width in ("wide", "abbreviated")]
    am, pm = (_folded(each[half] for each in periods if half in each) for half in ("am", "pm"))
    return Times(
        am="|".join(name for name in am if name not in (*pm, "am")),
        pm="|".join(name for name in pm if name not in (*am, "pm")),
        period_first=re.match(r"[aB]\W*[hK]", locale.datetime_skeletons["hm"].pattern) is not None,
        dotted=".mm" in locale.time_formats["medium"].pattern,
    )


def _folded(names: Iterable[str]) -> list[str]:
    folded = (fold(name).rstrip(".") for name in names)
    return [name for name in dict.fromkeys(folded) if name and not name.isdigit()]


def _month_affixes(layout: str) -> list[tuple[str, str]]:
    """The letters that a format joins to a month's name, as Hebrew puts "in" before it."""
    from babel.dates import tokenize_pattern

    text = "".join(
        str(token) if kind == "chars" else "{}" if token in (("M", 3), ("M", 4)) else " "
        for kind, token in tokenize_pattern(layout)
    )
    return re.findall(r"(\w*)\{\}(\w*)", text)


# CLDR keeps these in formats that Babel does not carry.
_BEFORE_A_TIME = {
    "ar": "في الساعة", "cs": "v", "da": "kl", "de": "am den um uhr", "el": "στις", "es": "a la las", "fa": "ساعت",
    "fi": "klo", "fr": "à le", "he": "בשעה ב", "id": "pukul", "it": "alle il ore", "nb": "kl", "nl": "om op uur",
    "no": "kl", "pl": "o", "pt": "às", "ro": "la", "ru": "в года", "sv": "den kl", "tr": "saat", "uk": "о року",
    "vi": "lúc ngày năm",
}  # fmt: skip


def _literal_words(layout: str) -> list[str]:
    text = re.sub(r"'([^']*)'|[A-Za-z]+|\{\d\}", lambda found: f" {found[1] or ''} ", layout)
    return re.findall(r"[^\s\d,.:\-/()،、，\u200e\u200f]+", text)
