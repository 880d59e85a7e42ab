"""What Babel writes in any of its locales is read back as the same value or refused, and never as another.

Run as a module, this prints the share that is read: `python -m tests.properties.test_locales`.
"""

import random
from collections import Counter
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

from babel import Locale, dates, localedata, numbers

from w4f.compiler.checker import locales
from w4f.nsl.errors import BadValue

LOCALES = sorted(set(localedata.locale_identifiers()) - {"root"})
PLACES = "America/Chicago America/Havana America/St_Johns Asia/Kolkata Asia/Manila Europe/Berlin Europe/London"
ZONES = [*(timezone(timedelta(minutes=each)) for each in (-210, 0, 345)), *map(ZoneInfo, PLACES.split())]


def number_samples(name, dice):
    """Triples of what is tried, its text and its value."""
    value = Decimal(dice.randrange(-(10 ** dice.randint(1, 9)), 10 ** dice.randint(1, 9))).scaleb(-dice.randint(0, 3))
    for system in ("latn", "default"):
        yield "number", numbers.format_decimal(value, locale=name, numbering_system=system), value
    currency = dice.choice([*locales.own_currencies(name), "EUR", "USD", "JPY", "KWD"])
    price = round(value, numbers.get_currency_precision(currency))
    yield "price", numbers.format_currency(price, currency, locale=name), price
    yield "percentage", numbers.format_percent(round(value) / Decimal(100), locale=name), round(value)


def date_samples(name, dice):
    moment = datetime.fromtimestamp(dice.randrange(10**8, 2**31), dice.choice(ZONES))
    locale = Locale.parse(name)
    for length in ("full", "long", "medium", "short"):
        day = dates.format_date(moment, length, locale)
        named = "MMM" in locale.date_formats[length].pattern or length in ("full", "long")
        yield "date in words" if named else "date in digits", day, moment.date()
    fixed = moment.astimezone(timezone(moment.utcoffset()))
    for length, value in (("long", fixed), ("medium", moment.replace(tzinfo=None))):
        layout = dates.get_datetime_format(length, locale).replace("'", "")
        clock = dates.format_time(moment, length, locale=locale)
        yield "date and time", layout.format(clock, dates.format_date(moment, "long", locale)), value
    yield "date of a feed", f"{moment:%a, %d %b %Y %H:%M:%S %z}", fixed


def read_back(rounds):
    """How many texts of each sort were tried and read, and those that gave another value."""
    tried, read, wrong = Counter(), Counter(), []
    for name in LOCALES:
        dice = random.Random(name)
        for _ in range(rounds):
            for sort, text, value in (*number_samples(name, dice), *date_samples(name, dice)):
                if isinstance(value, Decimal | int):
                    reader = locales.numbers(name).decimal
                else:
                    reader = locales.dates(name).moment if isinstance(value, datetime) else locales.dates(name).day
                tried[sort] += 1
                try:
                    found = reader(text)
                except BadValue:
                    continue
                read[sort] += 1
                if found != value:
                    wrong.append((name, text, value, found))
    return tried, read, wrong


def test_no_locale_is_read_as_another_value():
    tried, read, wrong = read_back(rounds=1)
    assert wrong == []
    # Refusing everything would also give no wrong value.
    assert read["date of a feed"] == tried["date of a feed"]
    assert all(read[sort] > 0.9 * tried[sort] for sort in tried if sort != "date in digits")


if __name__ == "__main__":
    tried, read, wrong = read_back(rounds=24)
    for sort, count in tried.items():
        print(f"{sort}: {read[sort] / count:.1%} of {count:,} read")
    print(f"{len(LOCALES)} locales, {len(wrong)} wrong", *wrong, sep="\n")
