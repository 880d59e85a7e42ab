"""What the card and the side panel offer, how full each field is, and the proposal."""

import re

import pytest

from tests.studio.drivers import Refused

BOOK = '<li class=book><h3><a href="/{0}" title="{1}">{2}</a></h3><b>{3}</b></li>'.format
BOOKS = "<ul>" + BOOK("a", "Salt", "Salt", "£3.50") + BOOK("b", "Fish &amp; Chips at Home", "Fish ...", "£4") + "</ul>"


def card(calls, html, selector, **given):
    calls.open(html)
    return calls("pick", node=calls.node(selector), **given)


@pytest.mark.parametrize(
    ("html", "selector", "default", "value", "takes"),
    [
        ("<p id=a data-n=7>Oak</p>", "p", "text", "Oak", "text source @id @data-n"),
        ("<table><tr><td class=x></table>", "td", "text", "", "text source @class"),
        ("<p><i hidden>07</i>7%</p>", "p", "visible", "7%", "text visible markdown source"),
        ("<p><img src=s.png srcset='l.png 2x'></p>", "p", "image", "l.png", "text image source"),
        ('<p><a href=/ title="Oak tree">Oak…</a></p>', "p", "@title", "Oak tree", "text link markdown source @title"),
        ('<p title="Read on">Oak…</p>', "p", "text", "Oak…", "text source @title"),
        ("<p aria-label='3 of 5'>&starf;&starf;</p>", "p", "@aria-label", "3 of 5", "text source @aria-label"),
        ("<p><i title=Vegan></i> Soup</p>", "i", "@title", "Vegan", "text source @title"),
        ("<table><tr><td title=None></table>", "td", "text", "", "text source @title"),
    ],
)
def test_the_takes_of_a_node(calls, html, selector, default, value, takes):
    facts = card(calls, html, selector)
    assert (facts["take"], facts["takes"][default]["value"], list(facts["takes"])) == (default, value, takes.split())
    if value:
        calls.add("it", selector, take=default)
        assert calls.result == {"it": value}


@pytest.mark.parametrize(
    ("text", "types", "value"),
    [
        ("250,697,455", ["int"], 250697455),
        ("1.250", ["Decimal"], 1.25),
        ("£1,299.50", ["Money", "Decimal"], {"amount": 1299.5, "currency": "GBP"}),
        ("1.299,50 €", ["Money", "Decimal"], {"amount": 1299.5, "currency": "EUR"}),
        ("May 31, 2013", ["date"], "2013-05-31"),
        ("31/05/2013", ["date"], "2013-05-31"),
        ("03/05/2013", [], None),
        ("00731", [], None),
        ("Room 12", [], None),
    ],
)
def test_the_types_that_read_a_text(calls, text, types, value):
    offered = card(calls, f"<meta charset=utf-8><p>{text}</p>", "p")["takes"]["text"]["types"]
    assert [each["type"] for each in offered] == types
    calls.add("plain", "p")
    assert calls.shown["fields"][0]["types"] == offered
    if offered:
        calls.add("typed", "p", **offered[0])
        assert calls.result["typed"] == value


@pytest.mark.parametrize(
    ("language", "text", "number"),
    [
        ("de-DE", "1.250", 1250),
        ("de", "1,250", 1.25),
        ("de", "1.299 €", 1299),
        ("en-US", "$3.459", 3.459),
        ("", "$6.699", 6699),
        ("no such", "$6.99", 6.99),
        ("de", "$6.99", 6.99),
    ],
)
def test_a_number_is_read_as_its_page_writes_it(calls, language, text, number):
    html = f"<html lang='{language}'><meta charset=utf-8><p>{text}</p>"
    calls.add("number", "p", **card(calls, html, "p")["takes"]["text"]["types"][-1])
    assert calls.result["number"] == number


def test_the_full_text_is_suggested_when_a_later_record_is_cut_short(calls):
    calls.open(BOOKS)
    calls.add("title", "a")
    calls.teach("title", "records", "a", 1)
    assert calls.shown["fields"][1]["fullText"] == "@title"
    calls.edit("set", names=["books", "title"], take="@title")
    assert calls.result["books"][1] == {"title": "Fish & Chips at Home"}
    assert calls.shown["fields"][1]["fullText"] is None


def test_a_part_of_the_source_is_text_unless_it_has_tags(calls):
    calls.open(BOOKS)
    calls.add("title", "h3", 1, take="source")
    for pattern, expected in (
        ('title="(.*?)"', "Fish & Chips at Home"),
        ("<a.*?>", '<a href="/b" title="Fish &amp; Chips at Home">'),
        ("Fish &\\S+ Chips", "Fish & Chips"),
    ):
        calls.edit("set", names=["title"], match=pattern)
        assert calls.result == {"title": expected}
    calls.edit("set", names=["title"], match="")
    source = calls.result["title"]
    assert source.startswith("<h3>")
    part = [len(re.sub(r"\s", "", text)) for text in (source[: source.index("Fish")], "Fish &amp; Chips at Home")]
    calls.edit("part", names=["title"], node=calls.node("h3", 1), part=part)
    assert calls.result == {"title": "Fish & Chips at Home"}


def test_a_field_of_the_page_counts_its_samples(calls):
    lacking = calls.open("<h1>Teapot</h1>")
    calls.open("<h1>Kettle</h1><b>Ashby</b>")
    calls.show(text="EXTRACTION_RULES { name: str = h1.txt; maker: str = b.txt; }")
    name, maker = (field["fill"] for field in calls.shown["fields"])
    assert (name["samples"], name["gap"], name["records"]) == ([2, 2], None, None)
    assert (maker["samples"], maker["gap"]["page"]) == ([1, 2], lacking["id"])


def test_a_pattern_keeps_its_names_when_another_node_is_ignored(calls):
    calls.open("<p><i>1</i><i>a</i><i>x</i><i>Buy</i><p><i>2</i><i>b</i><i>y</i><i>Buy</i>")
    _, first, *_ = calls.edit("pattern", node=calls.node("p"), roles={})["drawing"]["rows"]
    (name,) = calls.result
    before = calls.result[name][0]
    assert list(before.values()) == ["1", "a", "x"]
    calls.edit("pattern", names=[name], node=calls.node("p"), roles={first["node"]: {"role": "ignored"}})
    assert list(calls.result[name][0].items()) == list(before.items())[1:]


def test_a_pattern_requires_no_constant_text_and_no_class_that_varies_in_a_column(calls):
    row = "<tr><td class=tea>{}<td class={}>{}{}".format
    calls.open(f"<table>{row('Assam', 'down', -1, '<td>Buy')}{row('Mate', 'up', 2, '<td>Buy')}</table>")
    calls.edit("pattern", node=calls.node("tr"), roles={})
    calls.open(f"<table>{row('Puer', 'level', 0, '')}</table>")
    assert [list(each.values()) for each in calls.result["rows"]] == [["Puer", "0"]]


def test_an_empty_column_does_not_draw_the_next_click_to_itself(calls):
    calls.open("<table><tr><th>Tea<th>Note<th>Price<tr><td>Assam<td><td>4<tr><td>Mate<td><td>5</table>")
    for at in (0, 3, 1, 2):
        calls.accept("td", at)
    assert calls.shown["tables"][0]["columns"] == ["tea", "note", "price"]


def test_a_field_of_links_is_offered_only_for_a_link(calls):
    calls.open("<p><a href=/a>Assam</a></p><p><a href=/b>Mate</a></p><b>Tea</b>")
    calls.add("link", "a", take="link")
    cards = [calls("pick", node=calls.node(selector, -1), selected=["link"]) for selector in ("a", "b")]
    assert [len(each["teachings"]) for each in cards] == [3, 0]


def test_a_value_that_is_joined_from_branches_is_no_record(calls):
    calls.open("<p><b>4.20</b><i>GBP</i></p>")
    calls.show(text='EXTRACTION_RULES { price: Money = p ( .b.txt # .i.txt ), join " "; }')
    assert calls.shown["fields"][0]["shape"] == "value"
    assert calls.shown["tables"][0]["rows"][0]["cells"][0]["text"] == "4.20 GBP"


def test_the_proposal_for_a_list_and_then_for_its_details(calls, site):
    calls.open(url=f"{site}/shop/tea/")
    assert calls.shown["proposable"]
    calls.edit("propose")
    assert not calls.shown["proposable"]
    assert f'URL: "{site}/shop/tea/"' in calls.text
    assert calls.result["next"] == f"{site}/shop/tea/?page=2"
    with pytest.raises(Refused, match="has none yet"):
        calls.edit("propose")
    calls.state["pages"].clear()
    calls.open(link=calls.node("h2 a"))
    calls.edit("propose")
    assert calls.shown["kind"] == "Detail"
    assert "Harbour Breakfast" in calls.result.values()


def test_a_proposal_takes_no_name_that_the_spec_has(calls, site):
    other = "EXTRACTION_RULES Detail { products: list[Product] = css('li')[*] ( name = .txt ); }"
    calls.state |= {"text": f"{other} EXTRACTION_RULES Shelf {{ url = html.getUrl(); }}", "kind": "Shelf"}
    calls.open(url=f"{site}/shop/tea/")
    calls.edit("propose")
    assert calls.text.startswith(other)
    assert "Link[Shelf]" in calls.text
    assert "Link[Detail2]" in calls.text
    assert len(calls.result["products"]) >= 6


def test_a_proposal_that_drops_hidden_text_is_shown_on_the_new_tree(calls):
    rows = "".join(f"<tr><td>Tea {at}<td><span class=sortkey>00{at}</span>{at}.5" for at in range(1, 6))
    calls.open(f"<table><tr><th>Name<th>Share{rows}</table>")
    calls.edit("propose")
    assert calls.result["rows"][0] == {"name": "Tea 1", "share": 1.5}
    assert calls("pick", node=calls.node("td", 1))["takes"]["text"]["value"] == "1.5"


def test_nothing_to_propose(calls):
    calls.open("<p></p>")
    with pytest.raises(Refused, match="Nothing here looks like data"):
        calls.edit("propose")


def test_the_card_leaves_out_the_colon_of_a_label_as_the_field_does(calls):
    calls.open("<p><b>Pages</b>: 1,200</p>")
    node = calls.node("b") + 2
    offer = calls("pick", node=node)["takes"]["text"]
    assert offer["value"] == "1,200"
    calls.edit("add", node=node, take="text", name=offer["name"], **offer["types"][0])
    assert calls.result == {"pages": 1200}


@pytest.mark.parametrize(
    ("name", "page", "following", "other"),
    [
        ("a.html", "<h1><a href=/>Teas</a></h1><p><a href=?page=2><b>Next</b></a>", "b", "h1 a"),
        ("a.json", '{"self": "/1", "nextPage": "/2"}', ("nextPage",), ("self",)),
        ("a.xml", "<feed><a rel='self' href='/1'/><b rel='next' href='/2'/></feed>", "b", "a"),
    ],
)
def test_the_card_knows_the_link_to_the_next_page(calls, folder, name, page, following, other):
    (folder / name).write_text(page)
    calls.open(file=name)
    assert [calls("pick", node=calls.node(each))["isNextLink"] for each in (following, other)] == [True, False]
