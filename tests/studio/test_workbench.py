"""The workbench's panes, in a browser."""

import json
import re
import subprocess
import sys
import zipfile

from playwright.sync_api import expect

from tests.batch.test_archives import MHTML
from tests.support import valid_xml, w4fc

CARDS = """// Cards.
EXTRACTION_RULES {
  cards = css("article.product")[*] ( name: str = .h2.txt );  // All of them.
}
"""
ITEM = "<h1>{}</h1><div class=box><p>Price: <span class={}>£{}</span></p><p>Maker: <b>Ashby</b></p></div>"


def test_pointing_shows_the_node_in_page_and_tree_with_its_paths(ui, site):
    ui.open(f"{site}/shop/tea/")
    ui.page.locator("h2 a").nth(1).hover()
    row = ui.tab.locator("#tree .hovered")
    expect(row).to_contain_text("Smoked Pine Souchong")
    expect(ui.tab.locator(".box.hovered")).to_have_attribute("data-node", row.get_attribute("data-node"))
    element = ui.tab.locator("#element")
    expect(element).to_contain_text("html.body.main.section.article[1].h2.a")
    expect(element.locator("pre")).to_have_text('<a href="/product/smoked-pine-souchong">Smoked Pine Souchong</a>')
    for label, path in (("XPath", "/html/body/main/section/article[2]/h2/a"), ("CSS", "article:nth-child(2) > h2 > a")):
        ui.press(f"Copy {label}")
        expect(ui.tab.locator(".toast")).to_have_text(f"{label} copied.")
        assert ui.tab.evaluate("navigator.clipboard.readText()").endswith(path)

    picture = ui.tab.locator("#tree .node", has_text="img")
    picture.hover()
    expect(ui.tab.locator(".box.hovered")).to_have_attribute("data-node", picture.get_attribute("data-node"))
    picture.click()
    ui.act("Add field")
    expect(ui.tab.locator("#results td")).to_have_text(f"{site}/pictures/smoked-pine-souchong.svg")


def test_typing_and_clicking_mix_with_one_history(ui, site):
    ui.open(f"{site}/shop/tea/")
    ui.paste_spec(CARDS.replace(".txt", ".text"))
    expect(ui.tab.locator("#painted .fault").last).to_have_text("text")
    expect(ui.tab.locator("#diagnostics")).to_contain_text("did you mean .txt?")
    ui.write(CARDS)
    ui.expect_found("cards.name", 7)
    expect(ui.tab.locator("#painted .t-comment")).to_have_text(["// Cards.", "// All of them."])
    ui.pick(".price", 0, "Add field")
    branches = '\n      name: str  = .h2.txt\n    # price: str = .css(".price").txt\n  '
    clicked = CARDS.replace(" name: str = .h2.txt ", branches)
    expect(ui.editor).to_have_value(clicked)

    ui.editor.press("Control+End")
    ui.editor.press("/")
    for key, text in (("z", clicked), ("z", CARDS), ("Shift+z", clicked)):
        ui.editor.press(f"Control+{key}")
        expect(ui.editor).to_have_value(text)
    ui.tab.on("dialog", lambda dialog: dialog.accept())
    ui.tab.reload()
    ui.expect_found("cards.price", 7)


def test_the_caret_stands_where_the_coloured_text_is_also_on_wrapped_lines(ui):
    text = "EXTRACTION_RULES {\n  title = " + " | ".join(f'css("#name-{at}").txt' for at in range(12)) + ";\n}"
    ui.paste_spec(text)
    for at in (3, 11):
        box = ui.tab.locator("#painted .t-string").nth(at).evaluate("(each) => each.getClientRects()[0].toJSON()")
        ui.tab.mouse.click(box["x"] + 1, box["y"] + 6)
        assert ui.editor.evaluate("(area) => area.selectionStart") == text.index(f'"#name-{at}"')


def test_results_in_every_view_and_a_row_lights_its_place(ui, site):
    ui.open(f"{site}/shop/tea/")
    ui.paste_spec(CARDS)
    ui.tab.get_by_label("Row 7").click()
    expect(ui.page.locator(".sponsored")).to_be_in_viewport()
    expect(ui.tab.locator(".box.chosen.record")).to_have_count(1)
    lit, own = ui.tab.locator(".box.chosen.record").bounding_box(), ui.page.locator(".sponsored").bounding_box()
    assert all(abs(lit[side] - own[side]) < 2 for side in lit)

    def shown(view):
        ui.press(view)
        return "\n".join(ui.tab.locator("#results pre > div").all_text_contents())

    assert json.loads(shown("JSON"))["cards"][0] == {"name": "Harbour Breakfast"}
    assert next(valid_xml(shown("XML")).itertext()) == "Harbour Breakfast"
    assert shown("DTD") in shown("XML")
    ui.press("Download")
    lines = ui.download(lambda: ui.choose("Comma-separated")).path().read_text(encoding="utf-8-sig").splitlines()
    assert lines[:2] == ["name", "Harbour Breakfast"]


def test_a_part_of_a_text_from_the_side_panel_with_a_live_preview(ui, folder):
    (folder / "a.html").write_text("<p>Harvest 2019 from the upper slopes</p>")
    ui.open_file("a.html")
    ui.pick("p", 0, "Add field")
    value = ui.tab.locator("#results td")
    ui.tab.locator(".sample").dblclick(position={"x": 75, "y": 12})
    expect(value).to_have_text("2019")
    itself = ui.tab.get_by_role("radio", name="by the text itself").first
    itself.click()
    expect(itself).to_be_checked()
    ui.type(ui.tab.get_by_label("Regex"), "the (")
    expect(ui.tab.locator(".settings .problem")).to_contain_text("would break the spec")
    ui.tab.keyboard.type(r"\w+)")
    expect(value).to_have_text("upper")


def test_the_pattern_builder(ui, site):
    ui.open(f"{site}/shop/tea/")
    ui.page.locator("h2 a").nth(1).click()
    ui.card.get_by_role("button", name="article").click()
    expect(ui.card.locator("[aria-current=true]")).to_have_text("article.product")
    ui.act("Pattern")
    ui.expect_found("products", 2)
    expect(ui.tab.locator(".gap")).to_contain_text("Misses 5 of 7 elements like article.product.")
    for label, role, count in (("del.was", "ignored", 5), ("p.rating", "optional", 6), ("img", "ignored", 7)):
        ui.tab.get_by_label(re.compile(f"Role of .*, {label}")).select_option(role)
        ui.expect_found("products", count)
    expect(ui.tab.locator("#results thead th")).to_have_text(["#", "title", "price"])
    expect(ui.tab.locator(".gap")).to_have_count(0)


def test_a_form_gives_a_retrieval_rule_that_opens_its_page(ui, site):
    ui.open(site)
    ui.pick("input[type=search]", 0, "Form")
    ui.press("Open a saved file or a retrieval rule")
    ui.choose("search(")
    ui.type(ui.tab.locator("dialog input[name=q]"), "twig")
    ui.confirm("Open")
    expect(ui.page.locator("h2")).to_have_text(["Roasted Twig", re.compile("Gift vouchers")])


def test_a_page_that_cannot_be_opened_says_why(ui, site, folder):
    ui.paste(ui.tab.get_by_label("Address of a page"), f"{site.removeprefix('http://')}/absent")
    ui.press("Open")
    expect(ui.tab.locator(".toast.error")).to_contain_text("404")
    (folder.parent / "a.html").write_bytes(b"%PDF-1.7")
    with ui.tab.expect_file_chooser() as chooser:
        ui.press("A file on this computer…")
    chooser.value.set_files(folder.parent / "a.html")
    expect(ui.tab.locator(".toast.error")).to_have_text("a.html: this is a PDF file, not an HTML page")


def test_a_saved_test_the_package_and_the_repair(ui, folder, tmp_path):
    (folder / "old.html").write_text(ITEM.format("Kettle", "price", "24.00"), encoding="utf-8")
    (folder / "new.html").write_text(ITEM.format("Teapot", "cost", "31.50"), encoding="utf-8")
    ui.open_file("old.html")
    spec = 'EXTRACTION_RULES {\n  name: str = h1.txt;\n  price: Decimal = css(".price").txt;  // With tax.\n}\n'
    ui.paste_spec(spec)
    ui.press("Save page as test")
    ui.confirm("Save")
    ui.confirm("Save test")
    expect(ui.tab.locator(".toast")).to_contain_text("my_site.pages/old-html.html")
    assert w4fc("test", folder / "my_site.w4f").returncode == 0

    ui.open_file("new.html")
    expect(ui.tab.locator("#drift")).to_contain_text("1 field drifted: price")
    ui.press("See the repair…")
    expect(ui.tab.locator("dialog .removed")).to_contain_text('css(".price")')
    ui.confirm("Apply the repair")
    expect(ui.tab.locator("#results td")).to_have_text(["Teapot", "31.50"])
    expect(ui.tab.locator("#drift")).to_be_hidden()
    assert "// With tax." in ui.editor.input_value()

    ui.tab.get_by_title("Specs").click()
    ui.choose("Save as…")
    ui.type(ui.tab.locator("dialog input"), "kettles")
    ui.confirm("Save")
    expect(ui.tab.locator("dialog")).to_have_count(0)
    zipfile.ZipFile(ui.download(lambda: ui.press("Python package")).path()).extractall(tmp_path)
    code = "import kettles, pathlib; print(kettles.parse(pathlib.Path('folder/new.html')).price)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "31.50\n"


def test_a_page_that_a_browser_saved_as_one_file(calls, folder):
    (folder / "teas.mhtml").write_text(MHTML, encoding="utf-8")
    assert calls("folder")["pages"] == ["teas.mhtml"]
    uploaded = calls.client.post("/api/upload?name=teas.mhtml", data=MHTML.encode(), headers=calls.headers).json
    assert calls.open(file="teas.mhtml")["url"] == uploaded["url"] == "http://shop.test/teas/"
