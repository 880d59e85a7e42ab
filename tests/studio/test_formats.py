"""Pages of JSON and XML in the studio."""

import pytest
from playwright.sync_api import expect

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


def test_the_editor_runs_rules_on_a_feed(ui, site):
    ui.open(f"{site}/news.xml")
    ui.paste_spec(FEED)
    expect(ui.tab.locator("#results")).to_contain_text("Fernhill Supply")
    expect(ui.tab.locator("#results")).to_contain_text("the shop")
