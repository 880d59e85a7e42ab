"""No edit is lost or misreported, whatever happens to the spec's file and to the tab."""

import pytest
from playwright.sync_api import expect

from tests.studio.drivers import Refused, Ui
from w4f.studio.draft import renamed_kinds

SPEC = "EXTRACTION_RULES { title = h1.txt; }\n"
TWO_KINDS = SPEC + "EXTRACTION_RULES Item { maker = b.txt; }"


@pytest.fixture
def file(ui, folder):
    """A spec that is open in the studio, beside a page."""
    (folder / "a.html").write_text("<h1>Kettle</h1><p>Maker: <b>Ashby</b></p>")
    (folder / "shop.w4f").write_text(SPEC)
    ui.tab.on("dialog", lambda dialog: dialog.accept())
    ui.open_spec("shop.w4f")
    ui.open_file("a.html")
    return folder / "shop.w4f"


def test_undoing_a_load_from_disk_asks_before_saving(ui, file):
    ui.append("// mine")
    file.write_text(SPEC + "// theirs")
    expect(ui.tab.locator("#disk")).to_contain_text("Another program has changed shop.w4f")
    ui.press("Save")
    ui.confirm("Load from disk")
    expect(ui.editor).to_have_value(SPEC + "// theirs")
    ui.press("Undo")
    ui.press("Save")
    expect(ui.tab.locator("dialog")).to_contain_text("shop.w4f changed on disk")
    assert file.read_text() == SPEC + "// theirs"
    mine = ui.editor.input_value()
    ui.confirm("Overwrite")
    assert file.read_text() == mine != SPEC + "// theirs"


def test_undoing_past_ones_own_save_is_no_conflict(ui, file):
    ui.append("\n")
    ui.press("Save")
    ui.expect_saved()
    ui.press("Undo")
    expect(ui.editor).to_have_value(SPEC)
    ui.press("Save")
    ui.expect_saved()
    assert file.read_text() == SPEC


def test_a_file_that_is_changed_or_deleted_shows_as_that(ui, file):
    file.write_text(SPEC + "// theirs")
    ui.tab.reload()
    expect(ui.editor).to_have_value(SPEC + "// theirs")
    ui.expect_saved()
    file.unlink()
    expect(ui.tab.locator("#disk")).to_contain_text("shop.w4f was deleted")
    ui.tab.reload()
    expect(ui.tab.locator("#disk")).to_contain_text("shop.w4f was deleted")
    ui.press("Save")
    expect(ui.tab.locator("#disk")).to_be_hidden()
    assert file.read_text() == SPEC + "// theirs"


def test_a_duplicated_tab_has_pages_of_its_own(ui, file, studio):
    with ui.tab.expect_popup() as popup:
        ui.tab.evaluate("void open('about:blank')")  # It gets a copy of the session's storage, as a duplicate does.
    copy = Ui(popup.value, studio.address)
    copy.expect_found("title", 1)
    copy.tab.get_by_title("Specs").click()
    with copy.tab.expect_response("**/api/close"):
        copy.choose("New spec")
    ui.pick("b", 0, "Add field")
    ui.expect_found("maker", 1)
    ui.append("}")
    expect(ui.tab.locator("#verdict")).to_contain_text("error")


def test_the_verdict_is_never_that_of_an_earlier_text(ui, file, studio):
    (key,) = studio.bench.samples._open
    studio.bench.samples.close(key)
    ui.append("}")
    expect(ui.tab.locator("#verdict")).to_contain_text("error")
    expect(ui.tab.get_by_role("tab")).to_have_count(0)
    ui.tab.route("**/api/show", lambda route: route.abort())
    ui.editor.press("Backspace")
    expect(ui.tab.locator("#verdict")).to_have_text("Not checked")


def test_pages_and_tests_follow_a_kind_that_is_renamed_by_typing(ui, file, folder):
    ui.paste_spec(TWO_KINDS)
    kind = ui.tab.get_by_label("The kind of this page")
    kind.select_option("Item")
    ui.save_test("kettle")
    ui.editor.press("Control+End")
    for key in ["Home", *["ArrowRight"] * len("EXTRACTION_RULES Item"), *["Backspace"] * len("Item")]:
        ui.tab.keyboard.press(key)
    expect(ui.tab.locator("#verdict")).to_contain_text("error")
    ui.tab.keyboard.type("Ware")
    expect(kind).to_have_value("Ware")
    ui.expect_found("maker", 1)
    ui.press("Save")
    ui.expect_saved()
    assert (folder / "shop.pages/Ware/kettle.json").exists()

    for key in ("Control+End", "Shift+Home", "Delete"):
        ui.editor.press(key)
    expect(ui.tab.locator(".toast")).to_contain_text("no kind Ware any more")
    ui.press("Undo")
    expect(kind).to_have_value("Ware")


@pytest.mark.parametrize(
    ("old", "new", "renamed"),
    [
        ("ABC", "AXC", {"B": "X"}),
        ("AB", "XY", {"A": "X", "B": "Y"}),
        ("ABC", "ACB", {}),
        ("ABC", "AC", {}),
        ("ABC", "AX", {}),
        ("AB", "XAY", {"B": "Y"}),
    ],
)
def test_which_kinds_count_as_renamed(old, new, renamed):
    assert renamed_kinds(list(old), list(new)) == renamed


def test_rename_moves_the_tests_and_save_as_copies_them(ui, file, folder):
    ui.save_test("kettle")
    for choice, name, button in (("Rename…", "site", "Rename"), ("Save as…", "json", "Save")):
        ui.tab.get_by_title("Specs").click()
        ui.choose(choice)
        ui.type(ui.tab.locator("dialog input"), name)
        ui.confirm(button)
    assert {path.name for path in folder.iterdir()} == {"a.html", "site.w4f", "site.pages", "json.w4f", "json.pages"}
    for name in ("FORMAT", "kettle.html", "kettle.json", "kettle.source"):
        assert (folder / "json.pages" / name).read_bytes() == (folder / "site.pages" / name).read_bytes()

    ui.press("Python package")
    expect(ui.tab.locator("dialog")).to_contain_text("would hide Python's module")
    ui.type(ui.tab.locator("dialog input"), "kettles")
    assert ui.download(lambda: ui.confirm("Rename")).suggested_filename == "kettles.zip"


@pytest.mark.parametrize("taken", ["b.w4f", "b.pages"])
def test_no_other_spec_or_its_tests_are_replaced(calls, folder, taken):
    calls.open("<h1>Kettle</h1>")
    calls("save", name="a.w4f", text=SPEC)
    calls("test", name="a.w4f", text=SPEC, **{"as": "kettle"})
    (folder / taken).write_text("theirs")
    before = set(folder.rglob("*"))
    with pytest.raises(Refused, match=f"{taken} exists already"):
        calls("rename", name="a.w4f", to="b.w4f")
    with pytest.raises(Refused, match=f"{taken} exists already"):
        calls("save", name="b.w4f", text=SPEC, **{"from": "a.w4f"})
    assert (set(folder.rglob("*")), (folder / taken).read_text()) == (before, "theirs")


@pytest.mark.parametrize(
    ("host", "name"), [("www.tea-shop.test", "tea_shop"), ("html.test", None), ("127.0.0.1", None), ("localhost", None)]
)
def test_the_name_that_is_offered_for_a_spec_can_be_packaged(calls, folder, host, name):
    (folder / "a.pages").mkdir()
    (folder / "a.pages/a.html").write_text("<h1>Kettle</h1>")
    (folder / "a.pages/a.source").write_text(f'{{"url": "http://{host}/"}}')
    assert calls.open(file="a.pages/a.html")["specName"] == name
