"""The studio under real key presses."""

import re

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.studio.drivers import Held


def test_the_address_bar_a_card_and_a_dialog_take_typing(ui, site, folder):
    keyboard = ui.tab.keyboard
    ui.tab.get_by_label("Address of a page").click()
    keyboard.type(f"{site}/shop/tea/\n")
    ui.page.locator("h1").click()
    ui.card.get_by_role("textbox").click()
    keyboard.press("Control+a")
    keyboard.type("heading\n")
    ui.expect_found("heading", 1)
    keyboard.press("Control+s")
    ui.tab.locator("dialog").get_by_role("textbox").click()
    keyboard.press("Control+a")
    keyboard.type("teas\n")
    expect(ui.tab.locator("dialog")).to_have_count(0)
    assert "heading" in (folder / "teas.w4f").read_text()


@pytest.fixture
def kettle(ui, folder):
    """A page with one field, which is selected."""
    (folder / "a.html").write_text("<h1>Kettle</h1><p>Maker: <b>Ashby</b></p>")
    ui.open_file("a.html")
    ui.pick("h1", 0, "Add field")
    return ui


def test_from_an_address_to_a_workbook_by_keyboard_alone(ui, site):
    keyboard = ui.tab.keyboard
    ui.tab_to(ui.tab.get_by_label("Address of a page"))
    keyboard.type(f"{site}/shop/tea/\n")
    ui.page.locator("h2 a").first.click()
    expect(ui.card.get_by_role("textbox")).to_be_focused()
    keyboard.type("tea\n")
    ui.expect_found("tea", 1)
    ui.page.locator("h2 a").nth(1).click()
    expect(ui.card.get_by_role("button", name="make records")).to_be_focused()
    keyboard.press("Enter")
    ui.expect_found("products.tea", 7)
    ui.accept(ui.page.locator("a.next"))
    expect(ui.field("next")).to_contain_text("→ Page")
    expect(ui.button("products · 7")).to_have_attribute("aria-pressed", "true")

    ui.enter(ui.button("Crawl…"), "Shift+Tab")
    expect(ui.tab.locator("dialog input")).to_be_focused()
    keyboard.type("teas\n")
    ui.tab_to(ui.tab.get_by_label("Delay, seconds"))
    keyboard.type("0\n")
    expect(ui.tab.locator("#jobs article .state")).to_have_text("done")
    ui.enter(ui.button("Download"))
    expect(ui.tab.get_by_role("menuitem", name="Excel workbook")).to_be_focused()
    with ui.download(lambda: keyboard.press("Enter")).path().open("rb") as file:
        heading, *rows = openpyxl.load_workbook(file).active.values
    names = [row[heading.index("tea")] for row in rows]
    assert names[0] == "Harbour Breakfast"
    assert len(names) == ui.tab.locator("#jobs tbody tr").count() > 14


def test_a_field_is_added_from_the_tree_and_the_focus_comes_back(ui, folder):
    (folder / "a.html").write_text("<h1>Kettle</h1>")
    ui.open_file("a.html")
    tree = ui.tab.locator("#tree")
    ui.tab_to(tree)
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "Enter"):
        ui.tab.keyboard.press(key)
    expect(ui.card.get_by_role("textbox")).to_be_focused()
    ui.tab.keyboard.type("name\n")
    expect(ui.tab.locator("#results td")).to_have_text(["Kettle"])
    expect(tree).to_be_focused()


def test_typing_goes_on_through_the_first_save(ui, folder):
    spec = "EXTRACTION_RULES { title = h1.txt; }"
    ui.write(spec)
    held = Held(ui, "save")
    ui.tab.keyboard.press("Control+s")
    ui.tab.keyboard.type("\n // during")
    held.release()
    expect(ui.tab.locator("dialog")).to_have_count(0)
    ui.tab.keyboard.type(" and after")
    expect(ui.editor).to_have_value(f"{spec} // during and after")
    assert (folder / "my_site.w4f").read_text() == spec
    assert ui.download(lambda: ui.press("Python package")).suggested_filename == "my_site.zip"


def test_ctrl_s_enters_what_is_being_typed(kettle, folder):
    kettle.press("Save")
    kettle.confirm("Save")
    name, file = kettle.tab.get_by_label("Name", exact=True), folder / "my_site.w4f"

    def save(box, text):
        kettle.type(box, text)
        with kettle.tab.expect_response("**/api/save"):
            kettle.tab.keyboard.press("Control+s")
        return file.read_text()

    assert "ware: str" in save(name, "ware")
    assert "/K(.+)/" in save(kettle.tab.get_by_label("Regex"), "K(.+)")
    kettle.page.locator("b").click()
    assert "brand: str" in save(kettle.card.get_by_role("textbox"), "brand")
    kettle.type(name, "ware")
    kettle.tab.keyboard.press("Control+s")
    expect(kettle.tab.locator(".toast.error")).to_contain_text("Not saved.")


def test_ctrl_z_undoes_in_the_focused_box_and_else_in_the_spec(kettle):
    keyboard, spec = kettle.tab.keyboard, kettle.editor.input_value()
    address, name = kettle.tab.get_by_label("Address of a page"), kettle.tab.get_by_label("Name", exact=True)
    address.press("End")
    keyboard.type("x")
    kettle.append("\n")
    for key, text in (("z", "a.html"), ("z", "a.html"), ("Shift+z", "a.htmlx")):
        address.press(f"Control+{key}")
        expect(address).to_have_value(text)
    expect(kettle.editor).to_have_value(spec + "\n")
    kettle.editor.press("Control+z")
    expect(kettle.editor).to_have_value(spec)

    name.press("End")
    keyboard.type("s")
    keyboard.press("Control+z")
    expect(name).to_have_value("title")
    for step in (lambda: keyboard.type("s\n"), kettle.tab.get_by_label("Required").click):
        step()
        expect(kettle.editor).not_to_have_value(spec)
        keyboard.press("Control+z")
        expect(kettle.editor).to_have_value(spec)
        expect(name).to_have_value("title")


def test_tab_passes_the_editor_both_ways_and_indents_in_it(kettle):
    spec = kettle.editor.input_value()
    for key in ("Control+Home", "ArrowDown", "End", "Escape"):
        kettle.editor.press(key)
    kettle.tab_to(kettle.tab.get_by_label("Address of a page"), "Shift+Tab")
    kettle.tab_to(kettle.tab.get_by_label("Row 1"))
    kettle.tab_to(kettle.editor, "Shift+Tab")
    expect(kettle.editor).to_have_value(spec)
    kettle.append("  ")
    kettle.tab.keyboard.press("Tab")
    expect(kettle.editor).to_have_value(spec + "    ")
    for _ in range(3):
        kettle.tab.keyboard.press("Shift+Tab")
    expect(kettle.editor).to_have_value(spec)
    expect(kettle.button("Fit")).to_be_focused()


def test_a_control_that_is_drawn_anew_keeps_the_focus(kettle):
    for control in (kettle.button("JSON"), kettle.button("Table"), kettle.tab.get_by_label("Row 1")):
        control.press("Enter")
        expect(control).to_be_focused()
    for control, key in ((kettle.tab.get_by_role("tab"), "Enter"), (kettle.tab.get_by_label("Required"), "Space")):
        with kettle.tab.expect_response(re.compile("/api/(show|edit)")):
            control.press(key)
        expect(kettle.tab.locator("[aria-busy]")).to_have_count(0)
        expect(control).to_be_focused()
