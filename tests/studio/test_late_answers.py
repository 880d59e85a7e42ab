"""What the user does while the server's answer is still on its way."""

import pytest
from playwright.sync_api import expect

from tests.studio.drivers import Held

TITLE = "EXTRACTION_RULES {\n  title = h1.txt;\n}\n"
BOTH = TITLE.replace("}", "  maker = b.txt;\n}")


@pytest.fixture
def bench(ui, folder):
    (folder / "a.html").write_text("<h1>Kettle</h1><p>Maker: <b>Ashby</b></p>")
    (folder / "b.html").write_text("<h2>Teapot</h2><p>Maker: <b>Ashby</b></p>")
    ui.tab.on("dialog", lambda dialog: dialog.accept())
    ui.open_file("a.html")
    ui.paste_spec(TITLE)
    ui.expect_found("title", 1)
    return ui


def test_a_reload_keeps_an_undo(bench):
    bench.pick("b", 0, "Add field")
    Held(bench, "show")
    bench.press("Undo")
    bench.tab.reload()
    expect(bench.editor).to_have_value(TITLE)


def test_a_reload_keeps_a_page_that_was_just_opened(bench):
    held = Held(bench, "show")
    bench.press("Open a saved file or a retrieval rule")
    bench.choose("b.html")
    held.wait()
    bench.tab.reload()
    expect(bench.page.locator("h2")).to_have_text("Teapot")


def test_an_answer_between_press_and_release_does_not_swallow_the_click(bench):
    held = Held(bench, "show")
    bench.paste_spec(BOTH)
    held.wait()
    bench.button("JSON").hover()
    bench.tab.mouse.down()
    held.release()
    bench.expect_found("maker", 1)
    bench.tab.mouse.up()
    expect(bench.tab.locator("#results pre")).to_contain_text('"maker": "Ashby"')


def test_a_pane_that_was_held_down_catches_up(bench):
    bench.tab.locator("#results h2").hover()
    bench.tab.mouse.down()
    bench.paste_spec(BOTH)
    bench.expect_found("maker", 1)
    bench.tab.mouse.up()
    expect(bench.tab.locator("#results td")).to_have_text(["Kettle", "Ashby"])


def test_drift_that_is_found_before_the_page_is_drawn_stays_in_sight(bench, folder):
    bench.press("Save page as test")
    bench.confirm("Save")
    bench.confirm("Save test")
    held = Held(bench, "show")
    bench.press("Open a saved file or a retrieval rule")
    bench.choose("b.html")
    held.wait()
    bench.press("Open a saved file or a retrieval rule")  # Reads the folder, which starts the check.
    expect(bench.tab.locator("#drift")).to_be_visible()
    held.release()
    expect(bench.page.locator("h2")).to_have_text("Teapot")
    expect(bench.tab.locator("#drift")).to_be_visible()


def test_saving_twice_at_once_is_no_conflict(bench, folder):
    bench.press("Save")
    bench.confirm("Save")
    bench.paste_spec(BOTH)
    held = Held(bench, "save")
    bench.editor.press("Control+s")
    held.wait()
    bench.append("// Last.\n")
    bench.editor.press("Control+s")
    held.release()
    expect(bench.button("Save")).to_be_disabled()
    expect(bench.tab.locator("dialog")).to_have_count(0)
    assert (folder / "my_site.w4f").read_text() == BOTH + "// Last.\n"


def test_a_save_takes_in_the_edit_before_it(bench, folder):
    bench.press("Save")
    bench.confirm("Save")
    held = Held(bench, "edit")
    bench.page.locator("b").click()
    bench.card.get_by_role("button", name="Add field").click()
    held.wait()
    bench.tab.keyboard.press("Control+s")
    held.release()
    bench.expect_found("maker", 1)
    expect(bench.button("Save")).to_be_disabled()
    assert "maker" in (folder / "my_site.w4f").read_text()


def test_a_click_that_ends_the_typing_of_a_name_reaches_the_renamed_field(bench):
    bench.tab.get_by_label("Field title").click()
    held = Held(bench, "edit")
    bench.type(bench.tab.get_by_label("Name", exact=True), "name")
    bench.tab.get_by_label("Required").click()
    held.release()
    expect(bench.editor).to_have_value(TITLE.replace("title", "name: str"))
