import logging
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

import pytest

import w4f
from tests.support import rules
from w4f.nsl import ExtractionError, flatten, map_to


def read(type_, text, locale="en"):
    spec = f'OPTIONS {{ locale: "{locale}"; }} EXTRACTION_RULES {{ x: {type_} | None = p.txt; }}'
    return w4f.loads(spec).parse(f"<p>{text}").x


@pytest.mark.parametrize(
    ("locale", "text", "value"),
    [
        ("en", "US$ 1,000", "1000"),
        ("en", "$1,234.50", "1234.50"),
        ("en_IN", "₹12,34,567", "1234567"),
        ("fr", "1\u202f234,5 €", "1234.5"),
        ("de_CH", "CHF 1'234.50", "1234.50"),
        ("nb", "kr 1 299,00", "1299.00"),
        ("en", "١٢٣", "123"),
    ],
)
def test_numbers(locale, text, value):
    assert str(read("Decimal", text, locale)) == value


@pytest.mark.parametrize(
    ("locale", "text"),
    [
        ("de", "0.125"),
        ("de", "1.5"),
        ("de", "-,99"),
        ("en", "$5%"),
        *(("en", t) for t in ["50¢", "1,23", "0,125", "5-", "(5)", "1 2", "1e3", "5M$", "²"]),
    ],
)
def test_what_is_not_one_number_is_an_error(locale, text):
    with pytest.raises(ExtractionError, match="is not a valid float"):
        read("float", text, locale)


@pytest.mark.parametrize(
    ("locale", "type_", "text"),
    [
        ("en", "date", "the 4th of March, 2024 at 3 pm"),
        ("es", "date", "lunes, 4 de marzo de 2024"),
        ("fr", "date", "4 mars 2024 à 10h30"),
        ("ru", "date", "4 марта 2024 г."),
        ("ja", "date", "2024年3月4日"),
        ("de", 'date("%d. %B %y")', "4. März 24"),
    ],
)
def test_dates(locale, type_, text):
    assert read(type_, text, locale) == date(2024, 3, 4)


DOUBTFUL = ["4 May 2024 19:30-22:00", "2024-03-04 10:00-11:00", "2024-03-04 10.30", "March 2024, 5.10pm"]


def test_a_buddhist_year_is_not_taken_for_ours():
    with pytest.raises(ExtractionError, match="Buddhist"):
        read("date", "4 มีนาคม 2567", "th")


@pytest.mark.parametrize("layout", ["%d/%M/%Y", "%d/%m/%Y %H:%M %p", "%d/%m/%Y %I:%M", "%d/%m/%Y %M"])
def test_a_format_that_cannot_be_right(layout):
    with pytest.raises(w4f.SpecError, match="this format"):
        read(f'datetime("{layout}")', "")


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("x.html", "https://a.example/web/https://b.example/d/x.html"),
        ("../../x//y", "https://a.example/web/https://x//y"),
        ("/a/../../b/.", "https://a.example/b/"),
        ("?", "https://a.example/web/https://b.example/d/p?"),
        ("#top", "https://a.example/web/https://b.example/d/p?q=1#top"),
        ("///c.example/a", "https://c.example/a"),
        ("\\a\\b?c\\d", "https://a.example/a/b?c\\d"),
        ("mailto:shop@a.example", "mailto:shop@a.example"),
    ],
)
def test_addresses_as_a_browser_resolves_them(href, url):
    page = "https://a.example/web/https://b.example/d/p?q=1"
    assert rules("x: Url = a.getAttr(href);").parse(f'<a href="{href}">', url=page).x == url


def test_a_time_of_day():
    assert read("datetime", "4 March 2024, 5.10pm") == datetime.fromisoformat("2024-03-04T17:10")
    assert read("datetime", "2024-03-04T10:00-05:00") == datetime.fromisoformat("2024-03-04T15:00Z")
    assert read("datetime", "Mar 4, 2024, 12:05 am UTC") == datetime.fromisoformat("2024-03-04T00:05Z")


@pytest.mark.parametrize(
    "text", ["yesterday", "4 March", "4 March 24", "30 February 2024", "4 March 2024 10:00 CST", *DOUBTFUL]
)
def test_what_is_not_one_date_is_an_error(text):
    with pytest.raises(ExtractionError, match="is not a valid datetime"):
        read("datetime", text)


def test_skip_drops_only_the_nearest_item(caplog):
    wrapper = rules("x = ul[*] ( tag: int | None = .getAttr(id) # items = .li[*] ( n: int = .txt ) );")
    with caplog.at_level(logging.WARNING, "w4f"):
        page = wrapper.parse("<ul id=a><li>1<li>two<li>3</ul>", errors="skip")
    assert wrapper.to_dict(page) == {"x": [{"tag": None, "items": [{"n": 1}, {"n": 3}]}]}
    assert ["x[0].tag" in caplog.messages[0], "x[0].items[1] is left out" in caplog.messages[1]] == [True, True]
    with pytest.raises(ExtractionError, match="title"):
        rules("title: str = h1.txt;").parse("<p>", errors="skip")


class Offer(NamedTuple):
    price: Decimal
    until: date | None


@dataclass
class Product:
    name: str
    offers: list[Offer]


def test_mapping_onto_a_users_own_classes():
    nsl = ["Tea", [["$5.50", "2024-03-04"], ["6", None]]]
    assert map_to(nsl, Product) == Product("Tea", [Offer(Decimal("5.50"), date(2024, 3, 4)), Offer(Decimal(6), None)])
    assert flatten(nsl) == ["Tea", "$5.50", "2024-03-04", "6"]
    with pytest.raises(ExtractionError, match=r"offers\[0\].price is not a valid Decimal"):
        map_to(["Tea", [["Free", None]]], Product)
    with pytest.raises(ExtractionError, match="has 2 fields, but the NSL has 1"):
        map_to(["Tea"], Product)
    with pytest.raises(TypeError, match="cannot map"):
        map_to("1", complex)
