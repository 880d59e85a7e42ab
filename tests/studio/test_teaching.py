"""What clicks make of a spec."""

import pytest

from tests.studio.drivers import Refused

SHELF = """<h1>Shelf</h1><ul>
<li class="book"><h3><a href="/a">Alder</a></h3><span class="price">£1.50</span><i>tree</i><i>wet</i></li>
<li class="book"><h3><a href="/b">Birch</a></h3><span class="price">£2.50</span><i>tree</i></li>
<li class="book ad"><h3><a href="/x">Buy now</a></h3><span class="price">£9.00</span></li>
<li class="book"><h3><a href="/c">Cedar</a></h3><img src="c.png"></li>
</ul><ol><li class="offer"><h3><a href="/d">Damson</a></h3></li></ol>"""


def column(calls, name):
    return [each[name] for each in calls.result["books"]]


@pytest.fixture
def shelf(calls):
    calls.open(SHELF)
    calls.add("title", "h3 a")
    calls.teach("title", "records", "h3 a", 1)
    return calls


def test_two_clicks_make_records(shelf):
    assert column(shelf, "title") == ["Alder", "Birch", "Buy now", "Cedar"]


def test_a_field_that_some_items_lack_is_optional_only_when_asked(shelf):
    shelf.add("price", ".price", 1)
    assert "books[3].price (spec line 4) is missing" in shelf.shown["problem"]
    shelf.edit("set", names=["books", "price"], required=False)
    assert column(shelf, "price") == ["£1.50", "£2.50", "£9.00", None]
    assert "price: str | None" in shelf.text


def test_a_rejected_item_stays_out_when_a_missed_one_is_added(shelf):
    shelf.teach("books", "reject", ".ad a")
    assert column(shelf, "title") == ["Alder", "Birch", "Cedar"]
    shelf.edit("set", names=["books"], to="trees")
    shelf.teach("trees.title", "add", ".offer a")
    assert [each["title"] for each in shelf.result["trees"]] == ["Alder", "Birch", "Cedar", "Damson"]


@pytest.mark.parametrize(("at", "left"), [(0, "Elm Ash Yew Total"), (4, "Oak Elm Ash Yew")])
def test_rejecting_the_first_or_last_of_like_rows_loses_no_other(calls, at, left):
    calls.open("<table><tr><td>Oak<td>1<tr><td>Elm<td>2<tr><td>Ash<td>3<tr><td>Yew<td>4<tr><td>Total<td>10</table>")
    calls.add("name", "td")
    calls.teach("name", "records", "td", 2)
    calls.teach("rows", "reject", "tr", at)
    assert [row["name"] for row in calls.result["rows"]] == left.split()


def test_a_list_inside_records(shelf):
    shelf.add("tags", "i")
    shelf.teach("books.tags", "list", "i", 1)
    assert column(shelf, "tags") == [["tree", "wet"], ["tree"], [], []]


def test_another_node_instead(shelf):
    shelf.add("tag", "i")
    shelf.teach("books.tag", "instead", "i", 1)
    shelf.edit("set", names=["books", "tag"], required=False)
    assert column(shelf, "tag")[0] == "wet"


def test_a_plain_list_without_the_rejected(calls):
    calls.open(SHELF)
    calls.add("titles", "h3 a")
    calls.teach("titles", "list", "h3 a", 1)
    calls.teach("titles", "reject", ".ad a")
    assert calls.result == {"titles": ["Alder", "Birch", "Cedar"]}


def test_text_link_image_and_source(shelf):
    shelf.add("thing", "h3", 3)
    shelf.edit("set", names=["books", "thing"], take="link")
    assert column(shelf, "thing") == ["/a", "/b", "/x", "/c"]
    shelf.edit("set", names=["books", "thing"], take="source")
    assert column(shelf, "thing")[0] == '<a href="/a">Alder</a>'
    with pytest.raises(Refused, match="no image"):
        shelf.edit("set", names=["books", "thing"], take="image")
    shelf.add("picture", "li", 3, take="image")
    shelf.edit("set", names=["books", "picture"], required=False)
    assert column(shelf, "picture") == [None, None, None, "c.png"]


def test_other_sample_pages_teach_the_same_field(calls):
    first = calls.open('<div class="cost">£3</div>')
    calls.add("price", ".cost")
    calls.open('<p>Sale</p><b id="now">£2</b>')
    assert "price (spec line 2) is missing" in calls.shown["problem"]
    calls.teach("price", "add", "#now")
    assert calls.result == {"price": "£2"}
    calls.show(page=first["id"])
    assert calls.result == {"price": "£3"}


def test_rejecting_on_another_page(calls):
    first = calls.open('<p class="price sale">£3</p>')
    calls.show(text="EXTRACTION_RULES { price = p.txt; }")
    calls.open("<p>Sold out</p>")
    calls.teach("price", "reject", "p")
    assert calls.result == {"price": None}
    calls.show(page=first["id"])
    assert calls.result == {"price": "£3"}


def test_a_rule_that_was_edited_by_hand_outranks_earlier_clicks(calls):
    calls.open(SHELF)
    calls.add("words", "h3 a")
    calls.show(text="EXTRACTION_RULES { words = i.txt; }")
    calls.teach("words", "list", "i", 2)
    assert calls.result == {"words": ["tree", "wet", "tree"]}


def test_the_other_candidates_can_be_chosen(shelf):
    shelf.add("price", ".price")
    shelf.edit("set", names=["books", "price"], required=False)
    offered = shelf("candidates", names=["books", "price"])["offered"]
    assert len({each["path"] for each in offered}) == len(offered) > 1
    assert offered[0]["path"] in shelf.text
    assert (offered[0]["found"], offered[0]["values"]) == (3, ["£1.50", "£2.50", "£9.00"])
    shelf.edit("choose", names=["books", "price"], path=offered[1]["path"])
    assert f"price: str | None = {offered[1]['path']}\n" in shelf.text
    assert column(shelf, "price")[0] == "£1.50"


def test_part_of_a_text_whatever_its_spacing(calls):
    calls.open("<p>\n  In&nbsp;stock 🌿 <b>(19</b>\n available) <script>no()</script></p>")
    answer = calls.add("stock", "p", part=[len("Instock🌿("), 2])
    assert calls.result == {"stock": "19"}
    assert {each["how"] for each in answer["parts"]} == {"by what is around it", "by the text itself"}
    assert {each["values"][0] for each in answer["parts"]} == {"19"}


def test_part_of_a_value_that_follows_a_colon(calls):
    calls.open("<p><b>Weight</b>: 12 kg net</p>")
    calls.show(text='EXTRACTION_RULES { unit = after("Weight").txt; }')
    (field,) = calls.shown["fields"]
    calls.edit("part", names=["unit"], node=field["hits"][0][0], part=[len(":12"), 2])
    assert calls.result == {"unit": "kg"}


def test_a_pattern_tells_a_captured_node_from_the_ignored_before_it(calls):
    calls.open("<table><tr><td>1<td>Oak<td>old<tr><td>2<td>Elm<tr><td>3</table>")
    row = calls.node("tr")
    _, first, _, third = calls.edit("pattern", node=row, roles={})["drawing"]["rows"]
    assert len(calls.result["rows"]) == 1
    roles = {first["node"]: {"role": "ignored"}, third["node"]: {"role": "captured", "name": "age", "optional": True}}
    calls.edit("pattern", names=["rows"], node=row, roles=roles)
    assert calls.result == {"rows": [{"text": "Oak", "age": "old"}, {"text": "Elm", "age": None}]}


def test_a_pattern_passes_over_an_ignored_label(calls):
    calls.open("<p>By: <br>Ann<p>By: <br>Bo")
    calls.edit("pattern", node=calls.node("p"), roles={})
    assert calls.result == {"items": [{"author": "Ann"}, {"author": "Bo"}]}


def test_a_postback_as_the_next_page(calls, site):
    calls.open(url=f"{site}/stockists")
    calls.add("shop", "td")
    first = calls.result["shop"]
    calls.edit("next", node=calls.node("a.next"))
    calls.open(link=calls.node("a.next"))
    assert calls.result["shop"] not in (None, first)


def test_a_page_that_needs_its_scripts(calls, site, chromium):
    calls.edit("browser")
    assert calls.text == "OPTIONS { browser: true; }\n"
    calls.open(url=f"{site}/news")
    calls.add("day", "time")
    calls.teach("day", "records", "time", 1)
    assert len(calls.result["stories"]) == 3


def test_a_login_form_gives_the_login(calls, site, monkeypatch):
    calls.open(url=f"{site}/login")
    calls.edit("form", node=calls.node("input[type=password]"))
    monkeypatch.setenv("SITE_USER", "guest")
    monkeypatch.setenv("SITE_PASSWORD", "teapot")
    assert calls.open(url=f"{site}/account")["title"].startswith("Your orders")


@pytest.mark.parametrize(
    ("name", "cause"), [("2nd", "cannot be a name"), ("a; b", "cannot be a name"), ("books", "already")]
)
def test_wrong_names(shelf, name, cause):
    with pytest.raises(Refused, match=cause):
        shelf.add(name, "h1")


def test_a_bad_value_is_shown_in_its_cell(shelf):
    shelf.add("price", ".price")
    shelf.edit("set", names=["books", "price"], type="int")
    cells = [row["cells"][1] for row in shelf.shown["tables"][0]["rows"]]
    assert [(cell["text"], "error" in cell) for cell in cells[:2]] == [("£1.50", True), ("£2.50", True)]
    assert "books[0].price" in shelf.shown["problem"]
    assert "json" not in shelf.shown
