"""Prices, durations, compact numbers and relative times that Babel writes are read as the same value, or refused."""

import random
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from babel import dates, localedata, numbers, units

from w4f.compiler.checker import locale_words, locales
from w4f.nsl.errors import BadValue, ExtractionError

NOW = datetime(2024, 3, 4, tzinfo=UTC)
LANGUAGES = sorted(name for name in localedata.locale_identifiers() if len(name) == 2)
WIDTHS = ("long", "short", "narrow")


def price(name, dice):
    code = dice.choice([*locales.own_currencies(name), "EUR", "GBP", "USD", "CAD", "JPY"])
    money = locale_words.prices(name).money(numbers.format_currency(1234, code, locale=name))
    is_code = money.currency.isascii() and money.currency.isalpha() and len(money.currency) == 3
    return (money.amount, money.currency if is_code else code), (1234, code)


def duration(name, dice):
    unit, count = dice.choice(["week", "day", "hour", "minute", "second"]), dice.randint(1, 59)
    text = units.format_unit(count, f"duration-{unit}", dice.choice(WIDTHS), locale=name)
    return locale_words.durations(name).duration(text), timedelta(**{f"{unit}s": count})


def compact_number(name, dice):
    value = Decimal(dice.randrange(1, 1000)).scaleb(dice.randint(2, 10))
    text = numbers.format_compact_decimal(value, format_type=dice.choice(WIDTHS[:2]), locale=name, fraction_digits=4)
    return locales.numbers(name).decimal(locale_words.multiples(name).expand(text)), value


def relative_time(name, dice):
    unit, count = dice.choice(["day", "hour", "minute", "second"]), dice.randint(1, 6) * dice.choice([1, -1])
    delta = timedelta(**{f"{unit}s": count})
    text = dates.format_timedelta(delta, unit, 1, add_direction=True, format=dice.choice(WIDTHS), locale=name)
    return locale_words.relative_times(name).ago(text, NOW), (NOW + delta).isoformat()


@pytest.mark.parametrize("read_back", [price, duration, compact_number, relative_time])
def test_no_language_is_read_as_another_value(read_back):
    results = {}
    for name in LANGUAGES:
        for seed in range(6):
            try:
                results[name, seed] = read_back(name, random.Random(f"{name} {seed}"))
            except (BadValue, ExtractionError):
                continue
    assert {key: pair for key, pair in results.items() if pair[0] != pair[1]} == {}
    # Refusing everything would also give no wrong value.
    assert len(results) > 0.9 * 6 * len(LANGUAGES)
