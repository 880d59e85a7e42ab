"""The names that the studio offers."""

import json

import pytest

FILMS = "<h1>Tides</h1><p>By the sea.</p><div><b>Director:</b> <a href=/p/1>Ann Lee</a>, <a href=/p/2>Bo Yu</a></div>"


def records(item):
    return (
        "<ul>" + "".join(f"<li><i>{'ABC'[at]}</i> {item.format(at + 2, 'abc'[at])}</li>" for at in range(3)) + "</ul>"
    )


def offered(calls, selector):
    card = calls("pick", node=calls.node(selector))
    return card["takes"][card["take"]]["name"]


@pytest.mark.parametrize(
    ("html", "name"),
    [
        ("<p>3 May 2024 | By <a id=x>Ann Lee</a></p>", "author"),
        ("<h3>Written by <a id=x>Ann Lee</a></h3>", "author"),
        ("<p class=author><span class=name id=x>Ann Lee</span></p>", "author"),
        ("<p><b>Sold by:</b> <a id=x>Hill Teas</a></p>", "sold_by"),
        ("<nav><span class=last-bit id=x>Mint tea</span></nav><h1>Mint tea</h1>", "title"),
        ("<ol class=breadcrumb><li><a id=x href=/herbs>Herbs</a></ol>", "category"),
        ("<h3>Today <span id=x>£5.00</span></h3>", "price"),
        ("<table><tr><td>Brand<td class=a-size-base id=x>Hill</table>", "brand"),
        ("<p id=address>Mill Lane<br><span id=x>(0113) 496-0000</span></p>", "phone"),
        ("<p id=x>18 mpg City / 25 mpg Hwy</p>", "mpg"),
        ("<p id=x>2 ripe pears</p>", "text"),
        ("<h4>Step 1</h4><p id=x>Chop the pears.</p>", "step"),
        ("<div class=recipe-method><p id=x>Chop the pears.</p></div>", "method"),
        ("<h2 class=lime>Teas</h2><div>Try <b class=lime id=x>Mint</b></div>", "text"),
        ("<p><b class=flavour id=x>Mint</b></p>", "flavour"),
    ],
)
def test_a_value_of_a_page(calls, html, name):
    calls.open(html)
    assert offered(calls, "#x") == name


@pytest.mark.parametrize(
    ("item", "name"),
    [
        ("<a class='x product-image-link' href=/{1}>Green tea {1}</a> <a href=/{1}/buy>Buy</a>", "title"),
        ("<a class=x href=/{1}>Read more</a>", "text"),
        ("<p><small>Views</small> <b class=x>{0}</b></p>", "views"),
        ("<p class='x text'>A word {1} that was said once, and has been said again by many since then.</p>", "text"),
        ("<p class=x>{0} reviews</p>", "reviews"),
        ("<p class='x updated'>{0} days ago</p>", "date"),
        ("<p class=x>A tea {1} from the hills, which is picked by hand and dried in the open air.</p>", "description"),
    ],
)
def test_a_value_of_a_record(calls, item, name):
    calls.open(records(item))
    calls.show(text='EXTRACTION_RULES { items = css("li")[*] ( letter = .i.txt ); }')
    assert offered(calls, ".x") == name


@pytest.mark.parametrize(("typed", "name"), [({}, "directors"), ({"name": "writer"}, "writer")])
def test_a_list_gets_the_plural_of_an_offered_name(calls, typed, name):
    calls.open(FILMS)
    calls.accept("a", **typed)
    calls.accept("a", 1, how="list")
    assert calls.result == {name: ["Ann Lee", "Bo Yu"]}
    assert calls.selected == [name]


def test_a_bare_key_is_called_after_its_object(calls, folder):
    (folder / "tea.json").write_text(json.dumps({"price": {"amount": 4}, "sizes": [{"value": 1}]}))
    calls.open(file="tea.json")
    assert [offered(calls, keys) for keys in (("price", "amount"), ("sizes", 0, "value"))] == ["price_amount", "value"]
