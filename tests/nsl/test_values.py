import logging
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

import pytest

import w4f
from tests.support import ENGINES, rules
from w4f.nsl import ExtractionError, flatten, map_to


def read(type_, text, locale="en"):
    options = f'OPTIONS {{ locale: "{locale}"; }}' if locale else ""
    spec = f"{options} EXTRACTION_RULES {{ x: {type_} | None = p.txt; }}"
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
        ("fa", "۱٬۲۳۴٫۵۶", "1234.56"),
        ("ar_DZ", "١٬٢٣٤٫٥", "1234.5"),
        ("ja", "￥１，２３４", "1234"),
    ],
)
def test_numbers(locale, text, value):
    assert str(read("Decimal", text, locale)) == value


@pytest.mark.parametrize(
    ("locale", "text"),
    [
        ("de", "0.125"),
        ("de", "1.5"),
        ("de", "١٬٢٣٤.٥٦٧"),
        ("en_ZM", "5K"),
        ("es_PE", "S/.50"),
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
        ("he", "date", "יום שני, 4 במרץ 2024 בשעה 14:30"),
        ("tr", "date", "4 MART 2024 PAZARTESİ"),
        ("fa", "date", "۴ مارس ۲۰۲۴، ساعت ۱۴:۳۰"),
        ("ar", "date", "الإثنين، ٤ مارس ٢٠٢٤"),
        ("fa", 'date("%Y/%m/%d")', "۲۰۲۴/۰۳/۰۴"),
        ("el", "date", "4 ΜΑΡΤΙΟΥ 2024"),
        ("en", "date", "4 March 2024 19:30-22:00"),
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


@pytest.mark.parametrize(
    ("locale", "type_", "text", "moment"),
    [
        ("en", "datetime", "4 Mar 2024 22:30 -03:30", "22:30-03:30"),
        ("en", "datetime", "2024-03-04 22:30 −03:30", "22:30-03:30"),
        ("en", "datetime", "4 March 2024, 2:30 PM, PST", "14:30-08:00"),
        ("en", "datetime", "4 March 2024 14:30 (UTC+5:30)", "14:30+05:30"),
        ("en", "datetime", "Mon Mar 04 2024 14:30:00 GMT+0100 (Central European Standard Time)", "14:30+01:00"),
        ("en", "datetime", "2024-03-04 14:30:00 +0100 CET", "14:30+01:00"),
        ("en", 'datetime("%d.%m.%Y %H:%M %z")', "04.03.2024 14:30 EST", "14:30-05:00"),
        ("en", 'datetime("%Y-%m-%dT%H:%M%z")', "2024-03-04T14:30Z", "14:30+00:00"),
        ("ru", "datetime", "Mon, 4 Mar 24 14:30 CST", "14:30-06:00"),
        ("ja", "datetime", "Mon,04 Mar 2024 14:30:00 -0000 (UTC)", "14:30+00:00"),
        ("de", "datetime", "4. März 2024, 14:30 Uhr MEZ", "14:30+01:00"),
        ("fi", "datetime", "4. maaliskuuta 2024 klo 14.30", "14:30"),
        ("ko", "datetime", "2024년 3월 4일 오후 2시 30분", "14:30"),
        ("ar", "datetime", "٤ مارس ٢٠٢٤ ٢:٣٠ م", "14:30"),
    ],
)
def test_times_and_zones(locale, type_, text, moment):
    assert read(type_, text, locale).isoformat(timespec="minutes") == f"2024-03-04T{moment}"


@pytest.mark.parametrize("month", ["Mayıs", "MAYIS", "mayıs"])
def test_turkish_has_two_letters_i(month):
    assert (
        read("date", f"4 {month} 2024", "tr") == read('date("%d %B %Y")', f"4 {month} 2024", "tr") == date(2024, 5, 4)
    )


@pytest.mark.parametrize(
    ("locale", "text", "cause"),
    [
        ("ru", "Март 2014 (5)", "counts something"),
        ("ja", "2014年3月 (5)", "counts something"),
        ("en", "March 2014 - 5", "counts something"),
        ("en", "the 2nd Tuesday of May 2024", "counts something"),
        ("fa", "1402-12-14", "Hijra"),
        ("de", "12:30 am 4. März 2024", "noon"),
        ("en", "2024-03-04 10-11", "two times"),
        ("en", "4 May 2024 19:30 -22:00", "two times"),
        ("en", "4 May 2024 19:30 EST+0100", "two zones"),
        ("en", "4 May 2024 19:30 BST", "BST, which is no zone's name"),
        ("en", "4 May 2024 19:30 ET", "ET, which is no zone's name"),
    ],
)
def test_what_only_looks_like_a_date(locale, text, cause):
    with pytest.raises(ExtractionError, match=cause):
        read("datetime", text, locale)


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


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("1.2K", "add the operator expand"),
        ("3 million views", "add the operator expand"),
        ("2万", "add the operator expand"),
        ("1½", "is a fraction"),
        ("50¢", "counts in cents"),
        ("(5)", "a negative number"),
        ("5-", "if the dash is a minus"),
        ("5 kg", "beside its number; take the number out with match$"),
        ("ab 1.299 €", "with match, and set the page's locale"),
        ("$12 99", r"stand apart: write \.visible .* \.pcdata .* drop .* replace"),
        ("$20 $15", r"take one out with match, or write \.visible"),
        ("12 990", r"if they are groups, set the page's locale.*\.visible"),
    ],
)
def test_a_hint_does_not_lead_to_a_wrong_number(text, hint):
    with pytest.raises(ExtractionError, match=hint):
        read("Decimal", text, None)


@pytest.mark.parametrize(
    "text",
    ["1.299€", "-12.500 EUR", "1.299 zł", "¥1.500", "Rp 15.000", "JPY 1.000", "R$ 1.299", "kr. 1.299", "€ 1.299"],
)
def test_a_dot_that_may_mark_thousands_needs_a_locale(text):
    with pytest.raises(ExtractionError, match="may mark thousands"):
        read("Decimal", text, None)
    assert abs(read("Decimal", text, "en")) < 20
    assert abs(read("Decimal", text, "de")) >= 1000


@pytest.mark.parametrize("text", ["1.299 KWD", "BHD 1.299", "£1.299", "€1.299", "1.299%"])
def test_a_dot_that_marks_a_fraction(text):
    assert read("Decimal", text, None) == Decimal("1.299")


def test_every_faulty_field_is_named():
    wrapper = rules("a: int = b.txt; b: str = i.txt; rows = ul.li[*] ( n: int = .txt # m: int = .u.txt ); c = b.txt;")
    with pytest.raises(ExtractionError) as raised:
        wrapper.parse("<b>x</b><ul>" + "<li>one" * 5 + "<li><u>1</u></ul>")
    assert str(raised.value) == (
        "the page: a (spec line 1) is not a valid int: 'x' is not one number."
        " Also, b (spec line 1) is missing: i found nothing."
        " Also, rows[0].n (spec line 1) is not a valid int: 'one' is not one number"
        " (likewise rows[1].n, rows[2].n and 2 more)."
        " Also, rows[0].m (spec line 1) is missing: .u found nothing (likewise rows[1].m, rows[2].m and 2 more)"
    )


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("body", "warnings"),
    [(b"<p>caf\xe9<p>th\xe9", 1), (b"<p>tea</p><i>caf\xe9", 0), ("<p>caf\ufffd é".encode(), 0)],
    ids=["in values", "outside the values", "written by the page"],
)
def test_bytes_that_do_not_fit_the_charset(caplog, engine, body, warnings):
    wrapper = rules("x = html..p[*] ( a = .txt # n: int | None = .txt );", engine)
    wrapper.parse(b"<meta charset=utf-8>" + body, url="https://a.example/menu", errors="skip")
    told = [each for each in caplog.messages if "U+FFFD" in each]
    assert len(told) == warnings
    assert all(each.startswith("https://a.example/menu: ") and "encoding:" in each for each in told)


@pytest.mark.parametrize(
    ("rule", "author", "meant"),
    [
        ('json "author"', '{"@type": "Person", "url": "/d", "name": "Desk"}', 'json "author.name"'),
        ('json[0] "author"', '[{"name": "Desk"}]', 'json[0] "author[].name"'),
        ('json[*] "author", flatten', '[{"@id": "#d", "alias": "Desk"}]', 'json[*] "author[].alias"'),
        ('json "author || creator"', '{"name": "Desk"}', 'json "author || creator", json "name"'),
    ],
)
def test_json_text_in_a_str_field_is_told_once_with_the_query_that_was_meant(caplog, rule, author, meant):
    page = f'<script>{{"author": {author}}}</script>'
    wrapper = rules(f"by = script.raw, {rule};")
    assert all("Desk" in str(wrapper.parse(page).by) for _ in range(2))
    (message,) = caplog.messages
    assert message.startswith("Page.by is a str") and message.endswith(f"did you mean {meant}?")
    assert flatten(rules(f"by = script.raw, {meant};").parse(page).by) == ["Desk"]
    assert len(caplog.messages) == 1


def test_json_text_that_is_asked_for_or_cut_up_has_no_warning(caplog):
    wrapper = rules(
        'a = script.raw, json "to_string(o)"; b = script.raw, json "o", match /N/; c = script.raw, json "t";'
    )
    page = wrapper.parse('<script>{"o": {"name": "N"}, "t": true}</script>')
    assert (page.a, page.b, page.c, type(page.c), caplog.messages) == ('{"name":"N"}', "N", "true", str, [])


def test_a_query_for_all_items_without_an_index_has_a_warning(caplog):
    rules('a = script.raw, json "items[*]"; b = script.raw, json[0] "items[*].name";')
    (message,) = caplog.messages
    assert 'write json[*] "items" for all' in message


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
