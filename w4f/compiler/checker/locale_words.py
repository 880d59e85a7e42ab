"""What a locale knows of currencies, durations, multiples and relative times. Wrappers get only what they use."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from typing import Any, TypeVar

from ...nsl import durations as _durations
from ...nsl import multiples as _multiples
from ...nsl.durations import Durations
from ...nsl.money import Prices
from ...nsl.multiples import Multiples
from ...nsl.relative_times import RelativeTimes, key
from ...nsl.words import fold
from .locales import find, numbers, own_currencies

_Meaning = TypeVar("_Meaning", bound=Hashable)

# Symbols that shops use for their own country's money, beside the one that CLDR gives.
_LOCAL_SYMBOLS = {
    "kr Kr": "DKK ISK NOK SEK", "¥ ￥": "CNY JPY", "元": "CNY HKD TWD", "lei": "MDL RON", "руб": "BYN RUB",
    "Rs ₨": "INR LKR MUR NPR PKR", "C$": "CAD NIO", "$": "HKD", "₡": "CRC",
}  # fmt: skip
_SYMBOLS_OF_TIME = {"h": "hour", "min": "minute", "s": "second", "ms": "millisecond"}
_RELATIVE_UNITS = ("year", "month", "week", "day", "hour", "minute", "second")
# What English pages write beside CLDR's forms.
_ENGLISH_UNITS = {
    "year": "year yr y", "month": "month mo", "week": "week wk w", "day": "day d", "hour": "hour hr h",
    "minute": "minute min m", "second": "second sec s",
}  # fmt: skip
_MORE_MULTIPLES = {"de": {"Tsd": 3, "Mill": 6}, "ru": {"к": 3, "К": 3}}


@cache
def prices(name: str | None) -> Prices:
    if name is None or name == "en":
        return Prices(numbers(name))
    locale = find(name)
    pairs = []
    for code in own_currencies(name):
        symbols = [re.sub(r"[\s\u200e\u200f\u061c]", "", locale.currency_symbols.get(code, code)).rstrip(".")]
        symbols += [each for local, codes in _LOCAL_SYMBOLS.items() if code in codes for each in local.split()]
        # The dollar of a language is nobody's: only a country settles it.
        pairs += [(each, code) for each in symbols if each != code and (locale.territory or each not in "$£")]
    return Prices(numbers(name), tuple(_unambiguous(pairs).items()))


@cache
def durations(name: str | None) -> Durations:
    if name is None or find(name).language == "en":
        return Durations(numbers(name))
    locale = find(name)
    pairs = []
    for unit in (*_durations.UNITS, "month", "year"):
        for forms in _data(name, "unit_patterns").get(f"duration-{unit}", {}).values():
            after_number = [form[3:] for plural, form in forms.items() if plural != "per" and form.startswith("{0}")]
            pairs += [(fold(form).strip().rstrip("."), unit) for form in after_number]
    units = _with_borrowed(pairs, _SYMBOLS_OF_TIME)
    connectors = fold(re.sub(r"\{\d\}|[,、،]", " ", locale.list_patterns["standard"]["2"])).split()
    names = tuple("|".join(each for each in units if units[each] == unit) for unit in _durations.UNITS)
    return Durations(numbers(name), names, "|".join(connectors))


@cache
def multiples(name: str | None) -> Multiples:
    if name is None or name == "en":
        return Multiples(numbers(name))
    locale = find(name)
    pairs = list(_MORE_MULTIPLES.get(locale.language, {}).items())
    for by_plural in locale.compact_decimal_formats.values():
        for size, form in (each for forms in by_plural.values() for each in forms.items()):
            if found := re.fullmatch(r"(0+)([^0]+)", form.pattern.partition(";")[0]):
                word = " ".join(found[2].replace("'", "").split()).rstrip(".")
                pairs.append((word if len(word) == 1 else word.casefold(), len(size) - len(found[1])))
    borrowed = {"K": 3, "k": 3, "M": 6}  # Sites in any language write these.
    if locale.language == "en":
        borrowed = {word: power for power, words in _multiples.ENGLISH for word in words.split("|")}
    elif any(word == "m" and power != 6 for word, power in pairs):
        del borrowed["M"]
    return Multiples(numbers(name), tuple(sorted(_grouped(_with_borrowed(pairs, borrowed)))))


@cache
def relative_times(name: str | None) -> RelativeTimes:
    locale = find(name or "en")
    meanings = _unambiguous((key(phrase), meaning) for phrase, meaning in _relative_phrases(str(locale)))
    if locale.language == "en":
        meanings |= {key(phrase): meaning for phrase, meaning in _english_phrases()}
    return RelativeTimes(str(locale), tuple((unit, factor, phrases) for (unit, factor), phrases in _grouped(meanings)))


def _relative_phrases(name: str) -> Iterator[tuple[str, tuple[str, int]]]:
    for unit in _RELATIVE_UNITS:
        for width in ("", "-short", "-narrow"):
            field = _data(name, "date_fields").get(unit + width, {})
            yield from ((phrase, (unit, count)) for count, phrase in field.get("relative", {}).items())
            for tense, sign in (("past", -1), ("future", 1)):
                for plural, form in field.get(tense, {}).items():
                    if "{0}" in form:
                        yield form.replace("{0}", "0"), (unit, sign)
                    elif plural in ("one", "two"):  # Arabic and Hebrew say these without a number.
                        yield form, (unit, sign * 2 if plural == "two" else sign)


def _english_phrases() -> Iterator[tuple[str, tuple[str, int]]]:
    yield "just now", ("second", 0)
    for unit, names in _ENGLISH_UNITS.items():
        article = "an" if unit == "hour" else "a"
        counts = [f"0 {each}" for each in names.split()] + [f"0 {each}s" for each in names.split() if len(each) > 1]
        for count in (*counts, f"{article} {unit}"):
            yield f"{count} ago", (unit, -1)
        for count in (f"0 {unit}", f"0 {unit}s", f"{article} {unit}"):
            yield f"about {count} ago", (unit, -1)


def _data(name: str, part: str) -> Any:
    """A part of CLDR that `Locale` has no property for."""
    from babel.localedata import LocaleDataDict, load

    data: Any = load(str(find(name)))
    return LocaleDataDict(data)[part]


def _unambiguous(pairs: Iterable[tuple[str, _Meaning]]) -> dict[str, _Meaning]:
    """Each word that has only one meaning."""
    meanings: dict[str, set[_Meaning]] = {}
    for word, meaning in pairs:
        meanings.setdefault(word, set()).add(meaning)
    return {word: found.pop() for word, found in meanings.items() if word and len(found) == 1}


def _with_borrowed(pairs: list[tuple[str, _Meaning]], borrowed: dict[str, _Meaning]) -> dict[str, _Meaning]:
    """The locale's words that have one meaning, and the borrowed ones that it has no use of its own for."""
    own = {word for word, _ in pairs}
    return _unambiguous([*pairs, *(pair for pair in borrowed.items() if pair[0] not in own)])


def _grouped(meanings: dict[str, _Meaning]) -> list[tuple[_Meaning, str]]:
    """Each meaning with its words, which have `|` between them."""
    words: dict[_Meaning, list[str]] = {}
    for word, meaning in meanings.items():
        words.setdefault(meaning, []).append(word)
    return [(meaning, "|".join(each)) for meaning, each in words.items()]
