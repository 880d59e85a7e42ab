"""Learning from JSON, scripts and schema.org items, and learning typed values."""

import json
from datetime import date, datetime
from decimal import Decimal

import pytest

import w4f
from w4f.learn import Example, learn
from w4f.nsl.money import Money

MORNING = datetime.fromisoformat("2025-05-01T08:00")


def taught(page, want, **options):
    learned = learn([Example(page, want)], **options)
    assert learned.failures == ()
    return w4f.loads(learned.spec)


def teas(*names):
    items = [
        {"id": at, "name": name, "cost": {"net": at + 0.5}, "tags": [f"{name} leaf", "loose"]}
        for at, name in enumerate(names)
    ]
    return json.dumps({"shop": {"title": f"All about {names[0]}"}, "teas": items})


def record(at, name):
    return {"name": name, "price": at + Decimal("0.5"), "tags": [f"{name} leaf", "loose"]}


@pytest.mark.parametrize(
    "layout",
    [
        "{}",
        '<script id="state" type="application/json">{}</script>',
        '<script type="application/json">[]</script><script type="application/json">{}</script>',
        "<script>var other = {{a: 1}}; window.__STATE__ = {};</script>",
        "<script>App.start({});</script>",
    ],
)
def test_values_and_records_in_json(layout):
    want = {"title": "All about Assam", "teas": [record(0, "Assam"), record(2, "Sencha")]}
    wrapper = taught(layout.format(teas("Assam", "Oolong", "Sencha")), want)
    given = wrapper.to_dict(wrapper.parse(layout.format(teas("Mint", "Rooibos"))))
    assert given == {"title": "All about Mint", "teas": [record(0, "Mint"), record(1, "Rooibos")]}


@pytest.mark.parametrize(
    ("data", "want", "other", "expected"),
    [
        ([["Ely", 3], ["Rye", 4]], [{"town": "Ely", "n": 3}], [["Wem", 7]], [{"town": "Wem", "n": 7}]),
        ({"p-4711": {"name": "Ely"}}, "Ely", {"p-9034": {"name": "Rye"}}, "Rye"),
        (
            {"facts": [{"name": "Size", "value": "S"}, {"name": "Colour", "value": "Red"}]},
            "Red",
            {"facts": [{"name": "Colour", "value": "Blue"}, {"name": "Size", "value": "M"}]},
            "Blue",
        ),
        ({"a": [{"b": ["x", "y"]}, {"b": ["z"]}]}, ["x", "y", "z"], {"a": [{"b": ["v"]}, {"b": ["w"]}]}, ["v", "w"]),
        ({"a": "<p>Fish &amp; chips</p>"}, "Fish & chips", {"a": "<b>Jam</b>"}, "Jam"),
        ({"a": "Ely", "b": 2}, {"town": "Ely", "n": 2}, {"a": "Rye", "b": 3}, {"town": "Rye", "n": 3}),
    ],
    ids=["tuples", "generated keys", "named properties", "nested arrays", "markup", "one record"],
)
def test_shapes_of_json(data, want, other, expected):
    wrapper = taught(json.dumps(data), {"value": want})
    assert wrapper.to_dict(wrapper.parse(json.dumps(other))) == {"value": expected}


def test_a_value_that_the_json_lacks_is_named():
    (problem,) = learn([Example(teas("Assam"), {"title": "All about Asam"})]).failures
    assert problem.nearest == "All about Assam"


def test_microdata_tells_the_item_from_its_parts():
    part = (
        '<p itemprop="review" itemscope itemtype="https://schema.org/Review"><meta itemprop="name" content="Good"></p>'
    )
    layout = '<div itemscope itemtype="https://schema.org/Product">{}<meta itemprop="name" content="{}"></div>'
    assert taught(layout.format(part, "Pot"), {"name": "Pot"}).parse(layout.format(part * 2, "Cup")).name == "Cup"


@pytest.mark.parametrize(
    ("layout", "text", "want", "other", "expected"),
    [
        ("<p>{}</p>", "March 5, 2024", "2024-03-05", "1 May 2025", date(2025, 5, 1)),
        ("<p>Posted on {} by Ann</p>", "5 March 2024", date(2024, 3, 5), "11 May 2025", date(2025, 5, 11)),
        ("<p>{}</p>", "03/05/2024", "2024-03-05", "05/01/2025", date(2025, 5, 1)),
        ("<p>{}</p>", "05.03.2024", "2024-03-05", "01.05.2025", date(2025, 5, 1)),
        ('<html lang="de"><p>{}</p>', "5. März 2024", "2024-03-05", "1. Mai 2025", date(2025, 5, 1)),
        ('<time datetime="{}">now</time>', "2024-03-05T10:30", "2024-03-05T10:30:00", "2025-05-01T08:00", MORNING),
        ("<p>{}</p>", "£4.50", {"amount": 4.5, "currency": "GBP"}, "£1,200", Money(Decimal(1200), "GBP")),
        ("<p>Now {} only</p>", "1.299,00 €", "1299 EUR", "7,50 €", Money(Decimal("7.5"), "EUR")),
        ("<p>{}</p>", "$4.50", Money(Decimal("4.5"), "USD"), "$8", Money(Decimal(8), "USD")),
        ("<p>{}</p>", "£4.50", "£4.50", "£8", "£8"),
        ('<html lang="de"><script type="application/json">{{"n": {}}}</script>', "1.5", 1.5, "2.25", Decimal("2.25")),
    ],
)  # fmt: skip
def test_types(layout, text, want, other, expected):
    assert taught(layout.format(text), {"value": want}).parse(layout.format(other)).value == expected


@pytest.mark.parametrize("layout", ['<a href="{}">Map</a>', '<img src="data:," data-src="{}">'])
@pytest.mark.parametrize("want", ["/a.png", "https://shop.example/a.png"])
def test_addresses_become_absolute(layout, want):
    wrapper = taught('<base href="https://shop.example/">' + layout.format("/a.png"), {"map": want})
    assert wrapper.parse(layout.format("b.png"), url="https://shop.example/x/").map == "https://shop.example/x/b.png"


def test_a_full_address_is_found_in_a_page_that_does_not_know_its_own():
    wrapper = taught('<a class="map" href="../maps/1">Map</a>', {"map": "https://shop.example/maps/1"})
    assert (
        wrapper.parse('<a class="map" href="/2">Map</a>', url="https://shop.example/").map == "https://shop.example/2"
    )


@pytest.mark.parametrize(
    ("layout", "want", "other"),
    [
        ('<script>var page = 1; var code = "{}";</script>', "AB-123", "Lamp"),
        ("<script>const stock = {};</script>", 42, 7),
        ("""<div data-props='{{"item": {{"code": "{}"}}}}'></div>""", "AB-123", "Lamp"),
    ],
    ids=["string", "number", "attribute"],
)
def test_a_value_that_only_a_program_has(layout, want, other):
    assert (
        taught("<p>Shop" + layout.format(want), {"value": want}).parse("<p>Shop" + layout.format(other)).value == other
    )


@pytest.mark.parametrize(
    "layout",
    [
        '{{"cost": "{}", "currency": "{}"}}',
        '<p>Pot<meta itemprop="price" content="{}"><meta itemprop="priceCurrency" content="{}">',
    ],
)
def test_a_price_whose_currency_stands_apart(layout):
    wrapper = taught(layout.format("4.50", "GBP"), {"price": {"amount": 4.5, "currency": "GBP"}})
    assert wrapper.parse(layout.format("7.25", "EUR")).price == Money(Decimal("7.25"), "EUR")
    assert wrapper.parse(layout.format("", "EUR")).price is None


def test_a_date_that_reads_both_ways_is_remarked_on():
    (remark,) = learn([Example("<h1>05/05/2024</h1>", {"day": "2024-05-05"})]).remarks
    assert "add one whose day and month differ" in remark.reason


def test_prices_and_dates_on_the_command_line(w4fc, tmp_path):
    (page := tmp_path / "a.html").write_text('<p class="a">€4.50</p><p class="b">5 March 2024</p>', encoding="utf-8")
    spec = w4fc("learn", page, "price=€4.50", "day=5 March 2024", 'text="€4.50"').out
    assert "price: Money | None" in spec and "day: date | None" in spec and "text = " in " ".join(spec.split())


def test_a_json_page_on_the_command_line(w4fc, tmp_path):
    (page := tmp_path / "a.json").write_text(teas("Assam", "Mint"))
    assert 'names: list[str] = json[*] "teas[*].name";' in w4fc("learn", page, "names=Assam", "names=Mint").out
