"""Clicks in pages of JSON and XML."""

import json

import pytest

from tests.studio.drivers import Refused, rows

SHOP = {
    "facts": [{"name": "Open", "value": "daily"}, {"name": "Town", "value": "Leeds"}],
    "shelves": [
        {"teas": [{"id": 1, "kind": "tea", "tags": ["a"]}, {"id": 2, "kind": "ad", "tags": []}]},
        {"teas": [{"id": 3, "kind": "tea", "tags": ["b", "c"], "sale price": 1.50}]},
    ],
    "staff": {"ann": {"age": 30}, "bo": {"age": 41}},
}


@pytest.fixture
def shop(calls, folder):
    (folder / "shop.json").write_text(json.dumps(SHOP))
    calls.open(file="shop.json")
    return calls


def test_values_of_a_json_page_make_records(shop):
    for path in (("shelves", 0, "teas", 0, "id"), ("shelves", 0, "teas", 1, "id")):
        shop.accept(path)
    assert shop.result == {"teas": [{"id": "1"}, {"id": "2"}]}
    shop.accept(("shelves", 1, "teas", 0, "id"), how="add", names=["teas"])
    shop.accept(("shelves", 0, "teas", 0, "tags"))
    shop.accept(("shelves", 0, "teas", 1, "kind"), how="reject", names=["teas"])
    assert rows(shop) == [["1", ["a"]], ["3", ["b", "c"]]]
    shop.accept(("shelves", 1, "teas", 0, "sale price"))
    assert "teas[0].sale_price" in shop.shown["problem"]


@pytest.mark.parametrize(
    ("paths", "result"),
    [
        ([("facts", 1, "value")], {"value": "Leeds"}),
        ([("staff", "ann", "age"), ("staff", "bo", "age")], {"staff": [{"age": "30"}, {"age": "41"}]}),
        ([("shelves", 1, "teas", 0, "tags", at) for at in (0, 1)], {"tags": ["b", "c"]}),
    ],
)
def test_other_shapes_of_json(shop, paths, result):
    for path in paths:
        shop.accept(path)
    assert shop.result == result
    assert ("name=='Town'" in shop.text) == ("value" in result)


def test_a_json_object_is_no_value(shop):
    with pytest.raises(Refused, match="holds further values"):
        shop.accept(("staff",))


def test_elements_of_an_xml_page_make_records(calls, folder):
    entry = """<entry><title>{0}</title><dc:creator>{1}</dc:creator><link rel="self" href="/x"/>
      <link rel="alternate" href="/{0}"/><tag>a</tag><tag>{0}</tag></entry>""".format
    entries = entry("Rain", "Ann") + entry("Offer", "Shop") + entry("Sun", "Bo")
    (folder / "feed.xml").write_text(f'<feed xmlns:dc="urn:dc"><title>News</title>{entries}</feed>')
    calls.open(file="feed.xml")
    for selector, at in (("title", 1), ("title", 2), ("dc|creator", 0), ("link", 1), ("tag", 0), ("tag", 1)):
        calls.accept(selector, at)
    calls.accept("title", 2, how="reject", names=["entries"])
    calls.accept("title", 0)
    assert calls.result["title"] == "News"
    assert [list(each.values()) for each in calls.result["entries"]] == [
        ["Rain", "Ann", "/Rain", ["a", "Rain"]],
        ["Sun", "Bo", "/Sun", ["a", "Sun"]],
    ]
    assert '== "alternate"' in calls.text


def test_a_second_member_of_one_name_is_called_after_its_object(calls, folder):
    (folder / "a.json").write_text('{"name": "Assam", "shop": {"name": "Fernhill"}}')
    calls.open(file="a.json")
    calls.accept(("name",))
    calls.accept(("shop", "name"))
    assert calls.result == {"name": "Assam", "shop_name": "Fernhill"}
