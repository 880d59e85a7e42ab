"""A download is what the view shows, and no message names a flag of the command line."""

import ast
import re
from importlib.resources import files
from pathlib import Path

import pytest
from lxml import etree
from playwright.sync_api import expect

from tests.studio.drivers import Refused
from tests.support import valid_xml
from w4f.studio.errors import without_flags

PAGE = "<h1>Teas</h1><p><b>Assam</b><i>4</i><p><b>Sencha</b><i>6</i><ul><li>Leeds<li>York</ul>"
SPEC = """EXTRACTION_RULES {
  heading: str = h1.txt;
  teas_of_the_season_on_offer = css("p")[*] ( name: str = .b.txt # price: int = .i.txt );
  shops_that_have_them_in_stock = css("li")[*] ( town: str = .txt );
}"""
TEAS = "teas_of_the_season_on_offer · 2"
FLAG = re.compile(r"(?<![^\s(])--[a-z]")


@pytest.fixture
def lists(ui, folder):
    (folder / "a.html").write_text(PAGE)
    (folder / "shop.w4f").write_text(SPEC)
    ui.open_spec("shop.w4f")
    ui.open_file("a.html")
    return ui


def downloaded(ui, label, answer=lambda: None):
    ui.press("Download")
    return ui.download(lambda: (ui.choose(re.compile(label)), answer())).path().read_text(encoding="utf-8-sig")


def test_a_document_is_what_its_view_shows(lists):
    for view, label in (("JSON", "^JSON ?json$"), ("DTD", "^DTD"), ("XML", "^XML")):
        lists.press(view)
        shown = "\n".join(lists.tab.locator("#results pre > div").all_text_contents())
        assert downloaded(lists, label).strip() == shown.strip()
    valid_xml(shown)


def test_a_table_has_the_rows_and_columns_in_view(lists):
    lists.press("page")
    assert downloaded(lists, "Comma") == "heading\nTeas\n"
    lists.press(TEAS)
    assert downloaded(lists, "Comma") == "name,price\nAssam,4\nSencha,6\n"

    def choose_price():
        lists.tab.get_by_label("Column", exact=True).press("p")
        lists.confirm("Download")

    assert downloaded(lists, "one a line", choose_price) == "4\n6\n"
    feed = downloaded(lists, "RSS", lambda: lists.confirm("Download"))
    assert etree.fromstring(feed.encode()).xpath("//item/title/text()") == ["Assam", "Sencha"]


def test_every_list_can_be_chosen_on_a_small_screen(lists):
    lists.tab.set_viewport_size({"width": 1280, "height": 720})
    switch = lists.tab.get_by_role("group", name="Table").get_by_role("button")
    expect(switch).to_have_count(3)
    for button in [*switch.all(), lists.button("Download"), lists.tab.get_by_label("Row 1")]:
        expect(button).to_be_in_viewport(ratio=0.99)


def test_a_refusal_of_the_library_names_no_flag(calls):
    calls.open(PAGE)
    with pytest.raises(Refused, match="choose a format that has columns$"):
        calls.send("data", text=SPEC, format="list")
    with pytest.raises(Refused, match="make a row for each item of teas_of_the_season_on_offer$"):
        calls.send("data", text=SPEC, format="rss")


def test_no_message_of_the_library_keeps_its_flag():
    package = Path(str(files("w4f")))
    sources = [path for path in package.rglob("*.py") if path.relative_to(package).parts[0] not in ("cli", "studio")]
    nodes = [node for path in sources for node in ast.walk(ast.parse(path.read_bytes()))]
    texts = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    with_flags = [text for text in texts if FLAG.search(text)]
    assert with_flags
    assert [text for text in with_flags if FLAG.search(without_flags(text))] == []


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("it is too long; raise it with --max-size", "it is too long"),
        ("it isn't the start's (--other-flag lets it in), so no", "it isn't the start's, so no"),
        ("price is 'a; b --c', not a number", "price is 'a; b --c', not a number"),
        ("no node fits .price--sale", "no node fits .price--sale"),
    ],
)
def test_advice_goes_and_the_text_of_a_page_stays(message, shown):
    assert without_flags(message) == shown
