"""Pages of JSON and XML in the studio."""

import json

import pytest
from playwright.sync_api import expect

from tests.retrieval.servers import Reply
from tests.studio.drivers import Refused

FEED = 'EXTRACTION_RULES { links = xml..item[0-1].description.raw, html..a.txt; by = xml..tag("dc:creator").txt; }'


@pytest.mark.parametrize(
    ("file", "page", "rule"),
    [
        ("api.json", '{"a": "<b>Tea</b>"}', 'json "a", html..b.txt'),
        ("feed.xml", "<rss><link>Tea</link></rss>", "xml.rss.link.txt"),
    ],
)
def test_a_page_is_opened_run_and_saved_in_its_kinds_format(calls, file, page, rule):
    (calls.studio.folder.root / file).write_text(page)
    calls.open(file=file)
    calls.show(text=f"EXTRACTION_RULES {{ name = {rule}; }}")
    assert calls.result == {"name": "Tea"}
    assert calls("pick", node=0)["refusal"] is None
    saved = calls("test", name="s.w4f", **{"as": "first"})["file"]
    assert [(each["name"], each["problems"]) for each in calls("test/list", name="s.w4f")["tests"]] == [("first", [])]
    assert sorted(calls("folder")["pages"]) == sorted([file, saved])


@pytest.mark.parametrize(
    ("file", "page", "shown_as", "fault"),
    [
        ("a.json", b"\xef\xbb\xbf\r\n[true]\r\n", "json", ""),
        ("a.html", '{"a": "<html>"}'.encode("utf-16"), "json", ""),
        ("A.XML", b"\r\n<feed><a>1</a></feed>", "xml", ""),
        ("a.html", b"\xef\xbb\xbf<?xml version='1.0'?><feed/>", "xml", ""),
        ("a.xml", b"<?xml version='1.0'?><!DOCTYPE html><html><p>Tea</p></html>", "html", ""),
        ("a.json", b'{"a": [1, ', "html", "this JSON is cut short"),
        ("a.xml", b"<feed><a>1</a>", "html", "this XML is cut short"),
    ],
)
def test_without_a_spec_a_page_opens_in_its_own_format(calls, folder, file, page, shown_as, fault):
    (folder / file).write_bytes(page)
    opened = calls.open(file=file)
    assert calls.show(tree=None)["tree"]["format"] == shown_as
    assert fault in opened["fault"] if fault else opened["fault"] is None


@pytest.mark.parametrize(
    ("values", "type_"),
    [("1, 2", "int"), ("1, 2.5", "Decimal"), ("null, true", "bool"), ('1, "x"', "str"), ("[1], [2, 3]", "int")],
)
def test_a_json_value_has_the_type_that_holds_in_all_items(calls, folder, values, type_):
    (folder / "a.json").write_text(json.dumps([{"it": each, "no": "x"} for each in json.loads(f"[{values}]")]))
    calls.open(file="a.json")
    assert calls("pick", node=calls.node((0, "it")))["type"] == type_


@pytest.mark.parametrize(
    ("attributes", "take"), [('scheme="s" term="tea"', "@term"), ('code="7"', "@code"), ("", "text")]
)
def test_an_empty_element_of_xml_gives_its_attribute(calls, folder, attributes, take):
    (folder / "a.xml").write_text(f"<feed><category {attributes}/></feed>")
    calls.open(file="a.xml")
    card = calls("pick", node=calls.node("category"))
    assert (card["take"], card["takes"][take]["name"]) == (take, "category")


@pytest.mark.parametrize(
    ("page", "next_page", "detail"),
    [
        ('{"tea": "/tea", "more": "?page=2", "id": "7"}', ("more",), ("tea",)),
        ('<feed><tea>/tea</tea><more href="?page=2"/></feed>', "more", "tea"),
    ],
)
def test_an_address_in_a_page_of_data_is_a_link(calls, serve, page, next_page, detail):
    def reply(body):
        return Reply(body, headers={"Content-Type": "application/json" if body[0] == "{" else "application/xml"})

    server = serve({"/": reply(page), "/tea": reply('{"name": "Assam"}')})
    calls.open(url=f"{server.url}/")
    assert not calls("pick", node=0)["clickable"]
    for _ in range(2):
        calls.edit("next", node=calls.node(next_page))
    calls.edit("follow", node=calls.node(detail))
    assert calls.result == {"next": f"{server.url}/?page=2", "detail": f"{server.url}/tea"}
    calls.state["pages"].clear()
    calls.open(link=calls.node(detail))
    calls.accept(("name",))
    assert calls.result == {"url": f"{server.url}/tea", "name": "Assam"}


def test_a_sample_of_another_format_is_a_gap_and_hinders_no_click(calls, folder):
    other = calls.open("<title>Not found</title>")
    (folder / "a.json").write_text('[{"name": "Assam"}, {"name": "Mate"}]')
    calls.open(file="a.json")
    for at in range(2):
        calls.accept((at, "name"))
    assert calls.shown["fields"][0]["fill"]["samples"] == [1, 2]
    calls.show(page=other["id"])
    with pytest.raises(Refused, match=r"not JSON.*give it another kind"):
        calls("pick", node=0)


def test_the_editor_runs_rules_on_a_feed(ui, site):
    ui.open(f"{site}/news.xml")
    ui.paste_spec(FEED)
    expect(ui.tab.locator("#results")).to_contain_text("Fernhill Supply")
    expect(ui.tab.locator("#results")).to_contain_text("the shop")
