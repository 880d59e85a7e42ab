import json
from decimal import Decimal

import pytest

import w4f
from tests.learn import shop
from tests.learn.shop import BOOKS, NEW, OLD
from tests.support import shared
from w4f.learn import Example, ExamplesError, learn, read_examples


def run(spec, html):
    wrapper = w4f.loads(spec)
    return wrapper.to_dict(wrapper.parse(html))


def taught(*examples, **options):
    learned = learn([Example(*each) for each in examples], **options)
    assert learned.failures == ()
    return learned.spec


def wanted(book):
    return {
        "title": book.title,
        "author": book.author,
        "price": Decimal(book.price),
        "stock": book.stock,
        "isbn": book.isbn,
        "tags": list(book.tags),
    }


@pytest.mark.parametrize("design", [str, shop.renamed], ids=["named", "generated"])
def test_three_pages_teach_the_rest(design):
    spec = taught(*((design(shop.detail(book)), wanted(book)) for book in OLD[:3]))
    for book in NEW:
        assert run(spec, design(shop.detail(book))) == wanted(book)


def test_a_label_is_preferred_to_a_position():
    spec = taught((shop.detail(BOOKS[0]), {"who": "Jane Austen"}))
    assert run(spec, shop.detail(BOOKS[1], facts=("ISBN", "Publisher", "Author"))) == {"who": "Herman Melville"}


# Each case has a layout with a place for the page's number and its value. The first pages teach, the last one tests.
LAYOUTS = {
    "generated id": '<div id="item-{n}4711"><b class="css-1x{n}9zq">x</b><span class="maker">{v}</span></div>',
    "class that holds the data": '<p>x</p><div class="maker"><span class="{v}">{v}</span></div>',
    "stable end of an id": '<span>x</span><span id="ctl0{n}_Main_lblMaker">{v}</span><span>y</span>',
    "text node": "<p><b>x{n}</b> {v} <i>y{n}</i></p>",
    "line": "<address>Street {n}<br>{v}<br>Town {n}</address>",
    "attribute": '<meta itemprop="maker" content="{v}">',
    "label in the text": "<p>Size: {n}</p><p>Maker:\n&nbsp;{v}</p>",
    "between words": "<p>Made by {v} in 19{n}0, and sold since.</p>",
    "JSON-LD": '<script type="application/ld+json">{{"@type": "Product", "brand": [{{"name": "{v}"}}]}}</script>',
    "JSON script": '<script id="state" type="application/json">{{"item": {{"made-by": "{v}"}}}}</script>',
    "header and row label": "<table><tr><th></th><th>Sold by</th><th>Made by</th></tr>{rows}"
    "<tr><td>Lid</td><td>Shop {n}</td><td>{v}</td></tr>{rows}</table>",
    "last of a varying number": "<ol>{items}<li>{v}</li></ol>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_sources_of_rules(layout):
    makers = ["Alder", "Birchwood", "Cedar Works", "Damson"]
    rows = "<tr><td>Part</td><td>Shop</td><td>Other</td></tr>"
    pages = [
        LAYOUTS[layout].format(n=at, v=maker, rows=rows * (at + 1), items="<li>x</li>" * (at + 1))
        for at, maker in enumerate(makers)
    ]
    spec = taught(*((page, {"maker": maker}) for page, maker in zip(pages[:3], makers, strict=False)))
    assert run(spec, pages[3]) == {"maker": "Damson"}, spec


def test_one_page_is_enough_to_avoid_generated_names_and_data():
    layout = '<div class="sc-{0}a9Xk2"><h2 class="{1}" id="p{0}8812">{1}</h2></div><p>other</p>'
    assert run(taught((layout.format(1, "Alder"), {"name": "Alder"})), layout.format(2, "Birch")) == {"name": "Birch"}


def test_a_page_that_has_none_subtracts():
    both, none = '<p class="a">Alder</p><p class="b">Alder</p>', '<p class="a">Other</p>'
    spec = taught((both, {"maker": "Alder"}), (none, {"maker": None}))
    assert run(spec, '<p class="a">Wrong</p><p class="b">Right</p>') == {"maker": "Right"}


def test_a_rejected_value_subtracts():
    layout = '<h1>{}</h1><p class="b">{}</p>'
    spec = taught(
        (layout.format("Emma", "Emma"), {"title": "Emma"}), (layout.format("Home", "X"), {}, {"title": ["Home"]})
    )
    assert run(spec, layout.format("Home", "Walden")) == {"title": "Walden"}


def test_two_layouts_give_alternatives():
    one, two = '<b class="maker">{}</b><p>x</p>', "<dl><dt>Brand</dt><dd>{}</dd></dl><p>y</p>"
    spec = taught((one.format("Alder"), {"maker": "Alder"}), (two.format("Birch"), {"maker": "Birch"}))
    assert " | " in spec
    assert [run(spec, layout.format("Cedar"))["maker"] for layout in (one, two)] == ["Cedar", "Cedar"]


@pytest.mark.parametrize(
    ("html", "want", "other", "expected"),
    [
        ("<p>Tags: oak, ash, elm</p>", ["oak", "ash", "elm"], "<p>Tags: fir ,yew</p>", ["fir", "yew"]),
        ("<p>oak | ash</p>", ["oak", "ash"], "<p>fir|yew | box</p>", ["fir", "yew", "box"]),
        ("<p>Oak, Ash and Elm</p>", ["Oak", "Ash", "Elm"], "<p>Sandal and Yew</p>", ["Sandal", "Yew"]),
        ("<p>oak<br>ash</p>", ["oak", "ash"], "<p>fir<br>yew<br>box</p>", ["fir", "yew", "box"]),
        ("<p>oak,<br>ash<br>|<br>elm</p>", ["oak", "ash", "elm"], "<p>fir,<br>|<br>yew</p>", ["fir", "yew"]),
        ("<p>Sizes: 8, 10</p>", [8, 10], "<p>Sizes: 6, 12, 14</p>", [6, 12, 14]),
        ("<p>Weight 5 kg (boxed)</p>", 5, "<p>Weight\n1,250&nbsp;kg (boxed)</p>", 1250),
        ("<p>Preis: 1.234,50 €</p>", 1234.5, "<p>Preis: 7,25 €</p>", Decimal("7.25")),
        ("<p>£12</p>", 12, "<p>£12.50</p>", Decimal("12.50")),
        ("<p>Low -3.5 °C</p>", -3.5, "<p>Low 2.5 °C</p>", Decimal("2.5")),
        ("<p>Low 3.5 °C</p>", 3.5, "<p>Low -2.5 °C</p>", Decimal("-2.5")),
        ("<p>$9<sup>.99</sup></p>", 9.99, "<p>$15<sup>.25</sup></p>", Decimal("15.25")),
        ("<p>6&nbsp;ft\n 5&nbsp;in</p>", " 6 ft  5in", "<p>7 ft</p>", "7 ft"),
        ("<p>It’s a tree&shy;house</p>", "It's a treehouse", "<p>Hut</p>", "Hut"),
        ("<p>価格は980円です</p>", 980, "<p>価格は1,200円です</p>", 1200),
        ('<p>a/b "c" [Oak] \\ end</p>', "Oak", '<p>a/b "c" [Ash] \\ end</p>', "Ash"),
    ],
)
def test_parts_of_texts(html, want, other, expected):
    spec = taught((html, {"value": want}))
    assert run(spec, other) == {"value": expected}, spec


def test_a_list_from_several_places():
    layout = "<p><b>Phone:</b> {}</p><p><b>Town:</b> Ely</p><dl><dt>Fax</dt><dd>{}</dd></dl>"
    spec = taught(*((layout.format(*pair), {"numbers": list(pair)}) for pair in (("one", "two"), ("three", "four"))))
    assert run(spec, layout.format("five", "six")) == {"numbers": ["five", "six"]}


def record(book):
    return {"title": book.title, "price": Decimal(book.price), "isbn": book.isbn, "tags": list(book.tags)}


@pytest.mark.parametrize("design", [str, shop.wrapped, shop.renamed])
def test_two_records_give_the_list_with_optional_fields_and_the_next_page(design):
    spec = taught((design(shop.cards(OLD)), {"books": [record(OLD[0]), record(OLD[1])]}))
    assert run(spec, design(shop.cards(BOOKS))) == {"books": list(map(record, BOOKS)), "next": "/3"}, spec
    assert run(spec, design(shop.cards(BOOKS, None)))["next"] is None


def test_table_rows_are_read_by_their_headers():
    rows = [{"title": book.title, "author": book.author} for book in BOOKS]
    spec = taught((shop.table(OLD), {"books": rows[1:3]}))
    assert run(spec, shop.table(BOOKS, ("Price", "Author", "Shipping", "Publisher", "Title"))) == {"books": rows}


@pytest.mark.parametrize(
    ("around", "item", "note"),
    [
        ("<dl>{}</dl>", "<dt>{}</dt>{}", "<dd>{}</dd>"),
        ("<div>{}</div><p>The end</p>", "<h3>{}</h3>{}", "<p>{}</p>"),
        ("<table>{}</table>", '<tr class="story"><td>{}</td></tr><tr><td>{}</td></tr>', '<i class="note">{}</i>'),
    ],
)
def test_records_without_an_element_of_their_own(around, item, note):
    rows = [{"title": book.title, "note": book.isbn} for book in BOOKS]
    html = around.format("".join(item.format(r["title"], note.format(r["note"]) if r["note"] else "") for r in rows))
    assert run(taught((html, {"books": rows[:2]})), html) == {"books": rows}


def test_a_rejected_record_is_left_out():
    html = shop.cards(BOOKS).replace('<article class="book">', '<article class="book sponsored">', 1)
    spec = taught((html, {"books": [{"title": "Dracula"}, {"title": "Walden"}]}, {"books": [{"title": "Emma"}]}))
    assert [each["title"] for each in run(spec, html)["books"]] == [book.title for book in BOOKS[1:]]


def test_nested_records():
    def shelf(name, books):
        items = "".join(f"<li><b>{book.title}</b> <i>{book.author}</i></li>" for book in books)
        want = {"name": name, "books": [{"title": book.title, "author": book.author} for book in books]}
        return f"<section><h2>{name}</h2><ul>{items}</ul></section>", want

    htmls, wants = zip(shelf("Upper", BOOKS[:3]), shelf("Middle", BOOKS[3:5]), shelf("Lower", BOOKS[5:]), strict=True)
    assert run(taught(("".join(htmls), {"shelves": wants[:2]})), "".join(htmls)) == {"shelves": list(wants)}


def test_a_single_record():
    spec = taught(
        (shop.detail(BOOKS[0]), {"book": {"author": "Jane Austen", "price": 7.99}}), ("<p>Gone</p>", {"book": None})
    )
    assert run(spec, shop.detail(BOOKS[1])) == {"book": {"author": "Herman Melville", "price": Decimal("12.50")}}
    assert run(spec, "<p>Gone</p>") == {"book": None}


@pytest.mark.parametrize(
    "pager",
    [
        '<a href="/1" rel="prev">1</a><a href="/3" rel="next nofollow">3</a>',
        '<a href="/1">« Zurück</a><a href="/3">Weiter »</a><a href="/9">Ende</a>',
        '<div class="pagination"><a href="/1">‹</a><a href="/3">›</a><a href="/9">»</a></div>',
        '<div class="pages"><a href="/1">1</a><span class="current">2</span><a href="/3">3</a></div>',
        '<a href="/1" aria-label="Previous page">-</a><a href="/3" aria-label="Next page">+</a>',
    ],
)
def test_next_page_links(pager):
    items = "<ul><li>oak</li><li>ash</li></ul>"
    spec = taught((items + pager, {"trees": ["oak", "ash"]}))
    assert run(spec, items + pager)["next"] == "/3"
    last = pager[: pager.index('<a href="/3"')]
    assert run(spec, items + last)["next"] is None


def test_a_field_that_cannot_be_learned_is_named_and_the_others_are_written():
    learned = learn([Example(shop.detail(BOOKS[0]), {"title": "Emma", "author": "Jane Austin", "my field": "Emma"})])
    assert list(map(str, learned.failures)) == [
        "author: 'Jane Austin' is not in the page; the nearest text is 'Jane Austen'",
        "my field: this cannot be a field's name; call it my_field",
    ]
    assert run(learned.spec, shop.detail(BOOKS[1])) == {"title": "Moby-Dick"}


def test_contradicting_examples_name_the_page():
    html = "<h1>Emma</h1>"
    (problem,) = learn([Example(html, {"title": "Emma"}), Example(html, {"title": None})]).failures
    assert problem.reason == "no rule fits all examples: css(\"h1\").txt fits the rest, but gives 'Emma' in page 2"


def test_a_rule_that_hangs_on_a_page_s_data_is_remarked_on():
    examples = [Example(shop.detail(BOOKS[0]), {"price": None}), Example(shop.detail(BOOKS[1]), {"price": 12.5})]
    learned = learn(
        [Example(e.page, {"title": book.title, **e.want}) for e, book in zip(examples, BOOKS, strict=False)]
    )
    assert [problem.field for problem in learned.remarks + learned.failures] == ["price"]


def test_a_page_cannot_write_into_the_spec():
    html = '<p><b>x"); evil = "1" // \\/:</b> Oak</p><p>\x1b[2J\u2028; evil = "1";</p>'
    learned = learn([Example(html, {"tree": "Oak", "other": '\n; evil = "2";'})])
    assert run(learned.spec, html) == {"tree": "Oak"}
    assert "\x1b" not in learned.spec


def test_proposals_for_labelled_values():
    values = run(learn([Example(shop.detail(BOOKS[0]))]).spec, shop.detail(BOOKS[1]))
    assert values == {
        "name": "Moby-Dick",
        "in_stock": True,
        "price": {"amount": Decimal("12.50"), "currency": "GBP"},
        "author": "Herman Melville",
        "publisher": "Tern & Gull",
        "isbn": BOOKS[1].isbn,
    }


def test_proposals_for_a_table():
    row = run(learn([Example(shop.table(OLD))]).spec, shop.table(NEW))["rows"][2]
    assert list(row.items())[:2] == [("title", "Walden"), ("author", "Henry David Thoreau")]
    assert list(row)[2:] == ["publisher", "price", "shipping"]


def test_proposals_for_repeated_records():
    values = run(learn([Example(shop.cards(OLD))]).spec, shop.cards(BOOKS))
    assert (len(values["books"]), values["next"]) == (len(BOOKS), "/3")
    assert values["books"][2] == {
        "title": "Middlemarch",
        "author": "George Eliot",
        "isbn": None,
        "price": {"amount": Decimal("9.25"), "currency": "GBP"},
        "shipping": {"amount": Decimal("2.75"), "currency": "GBP"},
        "tags": ["society"],
        "link": "/book/130.html",
    }


LINE = '{"page": "a.html", "want": {"title": "Brontë"}}'


@pytest.mark.parametrize(
    "data",
    [
        f'{{"format": 1}}\n{LINE}'.encode(),
        f"\ufeff{LINE}\r\n\r\n".encode(),
        f"{LINE}\r\n".encode("utf-16"),
    ],
)
def test_example_files_as_they_are_saved(tmp_path, data):
    (tmp_path / "a.html").write_text("")
    (tmp_path / "e.jsonl").write_bytes(data)
    assert read_examples(tmp_path / "e.jsonl") == [Example(tmp_path / "a.html", {"title": "Brontë"})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 2}', "e.jsonl:1: this w4fc reads examples of format 1, not 2"),
        ('\n{"page": "a.html", "wants": {}}', 'e.jsonl:2: "wants" is not a key of an example; did you mean want'),
        ('{"page": "b.html"}', "there is no file"),
        ('{"page": "a.html", "want": ["x"]}', '"want" must be an object'),
        ('{"page": "a.html", "want": {"new": true}}', "want.new is true; give the text"),
        ('{"page": "a.html", "want": {"n": NaN}}', "not a number that a page could show"),
        ('{"page": "a.html",', "e.jsonl:1:19: this is not JSON"),
        ("[" * 100_000, "too deep"),
        ("\n", "holds no examples"),
    ],
    ids=range(9),
)
def test_faults_in_example_files(tmp_path, text, message):
    (tmp_path / "a.html").write_text("")
    (tmp_path / "e.jsonl").write_text(text)
    with pytest.raises(ExamplesError, match=message):
        read_examples(tmp_path / "e.jsonl")


def test_two_quotes_teach_all_hundred():
    folder = shared("corpus/quotes")
    truth = json.loads((folder / "truth.json").read_text(encoding="utf-8"))
    spec = taught((folder / "quotes-1.html", {"quotes": truth["quotes-1.html"][:2]}))
    assert {name: run(spec, folder / name)["quotes"] for name in truth} == truth
    assert sum(map(len, truth.values())) == 100


def test_two_books_teach_the_list():
    folder, hand = shared("corpus/books"), "title = .h3.a.getAttr(title) # price: Decimal = .css('.price_color').txt"
    by_hand = f"EXTRACTION_RULES {{ books = article[*] ( {hand} ); }}"
    spec = taught((folder / "list-2024.html", {"books": run(by_hand, folder / "list-2024.html")["books"][1:3]}))
    for page in folder.glob("list-*.html"):
        assert run(spec, page)["books"] == run(by_hand, page)["books"] != []


def test_two_banks_teach_the_table():
    page = shared("corpus/tables/banklist.html")
    by_hand = "EXTRACTION_RULES { banks = css('#table tbody tr')[*] ( name = .td.txt # cert: int = .td[3].txt ); }"
    banks = run(by_hand, page)["banks"]
    assert run(taught((page, {"banks": banks[:2]})), page)["banks"] == banks
    assert len(banks) == 506
