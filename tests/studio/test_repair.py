"""Saved tests, the drift banner and the repair."""

import json

import pytest
from playwright.sync_api import expect

from tests.studio.drivers import Held, Refused

SPEC = 'EXTRACTION_RULES {\n  name: str = h1.txt;\n  price: Decimal = css(".price").txt;\n}\n'
ITEM = "<h1>{}</h1><div class=box><p>Price: <span class={}>£{}</span></p><p>Maker: <b>Ashby</b></p></div>"


@pytest.fixture
def file(calls, folder):
    """A spec with a test of the site as it was, and a page of the site as it is."""
    (folder / "shop.w4f").write_text(SPEC)
    calls.open(ITEM.format("Kettle", "price", "24.00"))
    calls("test", name="shop.w4f", text=SPEC, **{"as": "kettle"})
    (folder / "new.html").write_text(ITEM.format("Teapot", "cost", "31.50"), encoding="utf-8")
    return folder / "shop.w4f"


@pytest.fixture
def drifted(file, ui):
    ui.open_spec("shop.w4f")
    ui.open_file("new.html")
    expect(ui.tab.locator("#drift")).to_contain_text("1 field drifted: price")
    return ui


def test_a_line_that_another_editor_adds_outlives_the_repair(drifted, file):
    drifted.press("See the repair…")
    expect(drifted.tab.locator("dialog .removed")).to_be_visible()
    file.write_text(SPEC + "// theirs\n")
    drifted.confirm("Apply the repair")
    drifted.press("Save")
    drifted.expect_saved()
    assert file.read_text().endswith("// theirs\n")
    assert file.read_text() != SPEC + "// theirs\n"


def test_typing_before_and_after_the_repair_is_kept(drifted):
    held = Held(drifted, "repair")
    drifted.press("See the repair…")
    held.wait()
    drifted.append("// mine")
    held.release()
    drifted.confirm("Apply the repair")
    expect(drifted.tab.locator("#results td")).to_have_text(["Teapot", "31.50"])
    repaired = drifted.editor.input_value()
    assert repaired.endswith("// mine")
    drifted.tab.keyboard.type("  ")
    assert len(drifted.editor.input_value()) == len(repaired) + 2


def test_the_tests_that_a_repair_breaks_are_named_and_can_be_deleted(drifted, folder):
    drifted.press("Close new.html")
    page = "<h1>Kettle</h1><div class=offer><em class=cost>£24.00</em></div>"
    (folder / "new.html").write_text(page, encoding="utf-8")
    drifted.open_file("new.html")
    drifted.press("See the repair…")
    expect(drifted.tab.locator("dialog")).to_contain_text("Saved tests that fail after the repairkettle")
    drifted.confirm("Apply the repair")
    expect(drifted.button("Tests")).to_contain_text("1 failing")
    drifted.press("Tests")
    drifted.tab.get_by_role("button", name="Delete kettle").click()
    drifted.confirm("Delete")
    expect(drifted.tab.locator("dialog")).to_contain_text("No tests yet")
    assert [path.name for path in (folder / "shop.pages").iterdir()] == ["FORMAT"]


def test_tests_are_listed_run_and_updated(file, ui, folder):
    ui.open_spec("shop.w4f")
    ui.press("Tests")
    dialog, result = ui.tab.locator("dialog"), folder / "shop.pages/kettle.json"
    expect(dialog).to_contain_text("1 test: 1 passed, 0 failed")
    result.write_text('{"name": "Urn", "price": 24.00}')
    ui.confirm("Run again")
    expect(dialog).to_contain_text('name: saved "Urn", now "Kettle"')
    ui.confirm("Accept the new result")
    expect(dialog).to_contain_text("1 test: 1 passed, 0 failed")
    assert json.loads(result.read_text())["name"] == "Kettle"
    ui.confirm("Open kettle")
    expect(ui.page.locator("h1")).to_have_text("Kettle")


def test_the_banner_goes_when_the_test_is_replaced(calls, ui, folder):
    spec = SPEC.replace("price: Decimal", "price: Decimal | None")
    (folder / "shop.w4f").write_text(spec)
    calls.open(ITEM.format("Kettle", "price", "24.00"))
    calls("test", name="shop.w4f", text=spec, **{"as": "item"})
    (folder / "new.html").write_text(ITEM.format("Teapot", "cost", "31.50"), encoding="utf-8")
    ui.open_spec("shop.w4f")
    ui.open_file("new.html")
    expect(ui.tab.locator("#drift")).to_be_visible()
    ui.save_test("item")
    ui.tab.get_by_label("Replace the saved page of this name").click()
    ui.confirm("Save test")
    expect(ui.tab.locator("#drift")).to_be_hidden()


def test_the_repair_goes_by_all_open_samples(drifted, folder):
    (folder / "sale.html").write_text(ITEM.format("Urn", "sale", "12.00"), encoding="utf-8")
    drifted.open_file("sale.html")
    drifted.press("See the repair…")
    expect(drifted.tab.locator("dialog")).to_contain_text("The repair, from 2 open pages")
    drifted.confirm("Apply the repair")
    expect(drifted.tab.locator("#results td")).to_have_text(["Urn", "12.00"])
    drifted.tab.get_by_role("tab").first.click()
    expect(drifted.tab.locator("#results td")).to_have_text(["Teapot", "31.50"])


def test_only_a_saved_test_can_be_deleted(file, calls, folder):
    with pytest.raises(Refused, match="is not a saved test"):
        calls("test/delete", name="shop.w4f", text=SPEC, file="new.html")
    assert (folder / "new.html").exists()
