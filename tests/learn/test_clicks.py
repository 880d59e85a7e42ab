import pytest

from tests.learn import shop
from tests.learn.shop import BOOKS, NEW, OLD
from w4f.compiler import compile_expression
from w4f.learn import clicks
from w4f.runtime.extract.regexes import TimedRegex


def opened(html):
    return compile_expression("h1.txt").open(html, tidy=True)


def at(page, selector):
    return [(page, node) for node in page.dom.select(page.top, selector)]


def given(rule, html):
    return compile_expression(rule).extract(html, None, None)[0]


def test_every_rule_for_a_click_gives_its_value_and_the_best_lasts():
    page = opened(shop.detail(BOOKS[0]))
    rules = list(clicks.field_rules([page], at(page, "td")[1:2]))
    assert len(rules) > 2
    assert {given(rule, shop.detail(BOOKS[0])) for rule in rules} == {"Larkspur Press"}
    assert given(rules[0], shop.detail(BOOKS[1], facts=("Publisher",))) == "Tern & Gull"


def test_the_clicked_node_counts_and_not_its_text():
    page = opened("<p><b>same</b></p><p><i>same</i></p>")
    assert {given(rule, "<p><b>a</b></p><p><i>b</i></p>") for rule in clicks.field_rules([page], at(page, "i"))} == {
        "b"
    }


def test_one_click_stands_for_a_list_without_what_is_rejected():
    html = '<ul><li><a href="a">1</a></li><li class="ad"><a href="b">2</a></li><li><a href="c">3</a></li></ul>'
    page = opened(html)
    first, second, _ = at(page, "a")
    for rejected, expected in (([], ["a", "b", "c"]), ([second], ["a", "c"])):
        rules = clicks.list_rules([page], [first], rejected, value=".getAttr(href)")
        assert given(next(rules), html) == expected


@pytest.mark.parametrize("count", [1, 2])
def test_clicks_give_records_and_then_further_fields(count):
    page = opened(shop.cards(OLD))
    items, author = next(clicks.record_lists([page], at(page, ".author")[:count]))
    tags = next(clicks.list_rules([page], at(page, ".tag")[:1], within=[items]))
    assert given(f"{items} ( {author} # {tags} )", shop.cards(NEW)) == [[book.author, list(book.tags)] for book in NEW]


def test_a_part_of_a_text_by_its_form_and_by_its_context():
    found = clicks.matches("In stock (22 available)", 10, 12)
    assert {cut.by_context for cut in found} == {True, False}
    assert {TimedRegex(cut.pattern).first("In stock (7 available)") for cut in found} == {"7"}


def test_the_next_link_is_not_found_by_its_place():
    page = opened(shop.cards(OLD))
    for node in (None, at(page, ".next a")[0][1]):
        rule = clicks.next_page_rules(page, node)[0]
        assert [given(rule, shop.cards(NEW, following)) for following in ("/9", None)] == ["/9", None]


def test_the_first_two_links_of_some_cards_stand_for_all():
    page = opened(shop.cards(OLD))
    rule = next(clicks.list_rules([page], at(page, "h3 a")[:2]))
    assert given(rule, shop.cards(BOOKS)) == [book.title for book in BOOKS]


def first_rule_gives(records, selector, place=0):
    """What the best rule for one clicked node gives in each of these records."""
    html = "".join(f"<div class=card><h3>Tea {name}</h3>{record}</div>" for name, record in zip("ABCD", records))
    page, path = opened(html), 'css(".card")[*]'
    rule = next(clicks.field_rules([page], at(page, selector)[place : place + 1], within=[path]))
    return [text or None for text, _ in given(f"{path} ( a = {rule} # b = .txt )", html)]


SALES = [
    '<span class="price old">£9</span><span class=price>£{}</span>',
    "<p class=old-price><span class=price>£9</span></p><p class=now><span class=price>£{}</span></p>",
    "<del><span class=price>£9</span></del><ins><span class=price>£{}</span></ins>",
]


@pytest.mark.parametrize("sale", SALES)
def test_an_old_price_and_the_present_one_are_kept_apart(sale):
    plain = "<span class=price>£{}</span>"
    records = [each.format(price) for price, each in enumerate([plain, sale, plain, sale])]
    assert first_rule_gives(records, ".price") == ["£0", "£1", "£2", "£3"]
    assert first_rule_gives(records, ".price", place=1) == [None, "£9", None, "£9"]


@pytest.mark.parametrize(
    ("records", "selector", "expected"),
    [
        (
            ['<i class="text-xs">New</i><i class="text-lg">Oak</i>', '<i class="text-lg">Elm</i>'] * 2,
            "i",
            ["New", None] * 2,
        ),
        (["<a href=/shop/1>Ann</a><a href=/cart>Buy</a>", "<a href=/cart>Buy</a>"] * 2, "a", ["Ann", None] * 2),
        (["<i>Ann</i><i>2024-01-02</i>", "<i>2024-01-03</i>"] * 2, "i", ["Ann", None] * 2),
        (["<p class=teaser>Green and…</p>", "<p class=teaser>Black or…</p>"] * 2, "p", ["Green and…", "Black or…"] * 2),
        (
            ["<b>Pinned</b><i class=reviews>2 reviews</i>", *["<i class=reviews>1 review</i>"] * 3],
            "i",
            ["2 reviews", *["1 review"] * 3],
        ),
    ],
)
def test_a_field_is_the_same_part_of_every_record(records, selector, expected):
    assert first_rule_gives(records, selector) == expected


def test_a_record_without_its_part_does_not_take_that_of_the_next():
    html = "<dl><dt>Oak<dd>tall<dt>Elm<dt>Ash<dd>grey</dl>"
    page = opened(html)
    rule = next(clicks.field_rules([page], at(page, "dd")[:1], within=["dt[*]"]))
    assert [text or None for _, text in given(f"dt[*] ( a = .txt # b = {rule} )", html)] == ["tall", None, "grey"]


def repeated(item):
    return "".join(item.format(name) for name in ("Oak", "Elm", "Ash"))


@pytest.mark.parametrize(
    "html",
    [
        repeated("<div><h3>Tree</h3><table><tr><th>Name<td class=x>{}<tr><th>Size<td>tall</table></div>"),
        repeated("<div class=flex><span class=x>{}</span><span>tall</span><span>green</span></div>"),
        '<div class="line head"><p>Tree</p><p>Size</p></div>'
        + repeated("<div class=line><p class=x>{}</p><p>tall</p></div>"),
        "<table>" + repeated("<tr class=top><td>1.<td><a class=x>{}</a><tr><td><td><i>by</i> <b>Ann</b>") + "</table>",
        "<article class=post><h2 class=x>Oak</h2><p>tall</article>"
        + "".join(f"<article class=post><h3 class=x>{name}</h3><p>tall</article>" for name in ("Elm", "Ash")),
        "<table><tr><th>Tree<th>Age<tr><td class=x>Oak<td>1</table>"
        + "<table><tr><th>Tree<th>Age<tr><td class=x>Elm<td>2<tr><td class=x>Ash<td>3</table>",
        "<h2>New</h2><ul>" + repeated("<li class=item><b class=x>{}</b> tall") + "</ul>"
        "<aside><h2>Seen</h2><ul><li class=item><b class=x>Yew</b> old</ul></aside>",
    ],
    ids=["labelled", "values side by side", "header", "two rows each", "featured", "two tables", "list in the margin"],
)
def test_two_clicks_give_the_whole_repeated_unit(html):
    page = opened(html)
    (_, first), (_, second), *_ = marks = at(page, ".x")
    assert clicks.are_alike(page, first, second) and clicks.is_record(page, first, second)
    items, branch = next(clicks.record_lists([page], marks[:2]))
    records = given(f"{items} ( a = {branch} # b = .txt )", html)
    assert [name for name, _ in records] == ["Oak", "Elm", "Ash"]
    assert all(name != whole for name, whole in records)


@pytest.mark.parametrize(
    ("parts", "are_one_list"),
    [
        ("<i class=tag>red</i><i class='tag hot'>tall</i>", False),
        ("<a href=/t/1>red</a><a href=/t/2>tall</a>", True),
        ("<a href=/author/1>Ann</a><a href=/genre/2>tall</a>", False),
        ("<i>Ann</i><i>2024-01-02</i>", False),
        ("<p class='box views'><b>Views</b><i>1</i><p class='box votes'><b>Votes</b><i>2</i>", False),
        ("<i>Leeds</i><i>tall</i>", False),
        ("<i class=css-1x9k2z>Leeds</i><i class=css-9zz81q>tall</i>", False),
        ("<ul><li>Town: Leeds<li>Size: tall</ul>", False),
    ],
)
def test_the_parts_of_a_record_are_told_from_the_items_of_a_list(parts, are_one_list):
    page = opened(repeated(f"<div class=card><h3>{{}}</h3><div>{parts}</div></div>"))
    (_, first), (_, second), *_ = at(page, "i, a, li")
    assert clicks.are_alike(page, first, second, in_record=True) == are_one_list


def test_lines_with_other_labels_are_no_list():
    page = opened("<ul><li>Cuisine: Thai<li>Town: Leeds</ul>")
    assert not clicks.are_alike(page, *(node for _, node in at(page, "li")))


def test_a_list_does_not_depend_on_a_sub_heading_or_on_the_headline():
    recipe = """<h1>{0}</h1><div><p>Hello<h2>You need</h2>
      <div class=needs><ul><li><b>For the {1}:</b><li>Salt<li>Leek</ul></div>
      <h2>How to make {0}</h2><p>Chop<p>Boil<h2>Notes</h2><p>None</div>""".format
    page, other = opened(recipe("Green Leek Soup", "stock")), recipe("Old Rye Bread", "dough")
    assert given(next(clicks.list_rules([page], at(page, "li")[1:])), other)[-2:] == ["Salt", "Leek"]
    assert given(next(clicks.list_rules([page], at(page, "p")[1:3])), other) == ["Chop", "Boil"]


def test_a_lone_link_stands_for_those_after_its_own_label():
    film = "<main><p class=by><b>{}:</b> {}<p class=by><b>Stars:</b> <a>Cy</a>, <a>Di</a></main>".format
    one, two = opened(film("Director", "<a>Ann</a>")), opened(film("Directors", "<a>Bo</a>, <a>Ed</a>"))
    rule = next(clicks.list_rules([one, two], [at(one, "a")[0], at(two, "a")[1]]))
    assert given(rule, film("Directors", "<a>Flo</a>, <a>Gus</a>")) == ["Flo", "Gus"]


def test_another_open_page_confirms_that_two_places_have_one_value():
    """The clicked place is in doubt, since its class has a number."""

    def best(name, heading):
        pages = [
            opened(f"<h1>{one}</h1><p class=basket2>{other}</p>") for one, other in (("Leek",) * 2, (heading, name))
        ]
        return next(clicks.field_rules(pages, at(pages[0], "p"), copies=True))

    assert "h1" in best("Kale", heading="Kale")
    assert "basket" in best("Kale", heading="Greens")


@pytest.mark.parametrize(
    ("html", "alone", "in_record"),
    [
        ("<p class='price_color x'>£5</p>", "price", "price"),
        ("<p class=tile-old-price-box><span class='price x'>£5</span></p>", "old_price", "old_price"),
        ("<p class=x>Case size: 12</p><p>Case size: 6</p>", "case_size", "case_size"),
        ("<div class=kt-inside-inner-col><a class=x href=/author/ann>Ann</a></div>", "author", "author"),
        ("<h2>Method</h2><ol><li class=x>Chop</ol>", "method", "text"),
        ("<div id=address>Leeds<br><b class=x>(0113) 496-0000</b></div>", "phone", "phone"),
        ("<h3><i>Pinned:</i> <a class=x>Hello</a></h3>", "title", "title"),
        (
            "<div role=table><p role=row><b role=columnheader>Size</b><p role=row><i class=x>big</i></div>",
            "text",
            "size",
        ),
        ("<ul><li>For the dough:<li class=x>Flour</ul>", "text", "text"),
        ("<table><tr><th>Colour<td class=x>red<tr><th>Size<td>big</table>", "colour", "value"),
        ("<table><tr><td>1<td class=x>red<td>A<tr><td>2<td>big<td>B</table>", "text", "column_2"),
    ],
)
def test_names(html, alone, in_record):
    (click,) = at(opened(html), ".x")
    assert [next(clicks.value_names(*click, in_record=each)) for each in (False, True)] == [alone, in_record]


def test_a_list_is_named_after_its_items():
    page = opened("<div class=product_pod>a</div><div class='col-4 tea-card'>b</div><div class=row>c</div>")
    assert [clicks.list_name(*each) for each in at(page, "div")] == ["products", "teas", "items"]


@pytest.mark.parametrize(
    "top", ["<tr><th>Tree<th>Age<tr><th colspan=2>Old", "<tr><th colspan=2>Wood<tr><th>Tree<th>Age"]
)
def test_a_title_across_a_table_is_no_part_of_its_headers(top):
    html = f"<table>{top}<tr><td class=x>Oak<td>1<tr><td class=x>Elm<td>2<tr><th colspan=2>New<tr><td>Ash<td>3</table>"
    page = opened(html)
    items, branch = next(clicks.record_lists([page], at(page, ".x")))
    assert branch == '.cell("Tree").txt'
    assert given(items + branch, html) == ["Oak", "Elm", "Ash"]


@pytest.mark.parametrize("paid", ["<li class='job paid'><b>{}</b>", "<li class=job><b>{}</b> <em>Sponsored</em>"])
def test_a_rejection_leaves_out_the_items_with_the_same_mark(paid):
    html = "".join((paid if name in "CE" else "<li class=job><b>{}</b>").format(name) for name in "ABCDE")
    page = opened(html)
    *wanted, rejected = at(page, "li")[:3]
    path = next(clicks.item_paths([page], wanted, [rejected], narrowing="li[*]"))
    assert given(f"{path}.b.txt", html) == ["A", "B", "D"]
