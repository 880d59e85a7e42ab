"""The card, the gaps and the trees of data, in a browser."""

import json

from playwright.sync_api import expect

from tests.studio.drivers import Held
from w4f.studio import trees

CARD = """<li class=card><img src="{0}.png" alt=""><h2>{0}</h2><p><span class=price>£{1}</span></p>
  <a class=cover href="/tea/{0}"></a></li>"""
STYLED = f"""<!doctype html><style>
  body {{ overflow: hidden; font: 18px sans-serif }}
  ul {{ display: flex; gap: 20px; padding: 0; list-style: none }}
  .card {{ position: relative; width: 240px; padding: 12px; background: #eee }}
  .card img {{ width: 80px; height: 60px }}
  .card :is(h2, p) {{ width: fit-content; pointer-events: none }}
  .cover {{ position: absolute; inset: 0 }}
  .offer {{ position: relative; padding: 10px }}
  .offer a::after {{ content: ""; position: absolute; inset: 0 }}
  .backdrop {{ position: fixed; inset: 0; z-index: 8; background: #0006 }}
  .consent {{ position: fixed; inset: 380px 0 0; z-index: 9; padding: 20px; background: white }}
  footer {{ position: absolute; top: 600px; height: 2000px }}
</style>
<ul>{CARD.format("Assam", "4.20")}{CARD.format("Sencha", "6.80")}{CARD.format("Oolong", "7.10")}</ul>
<div class=offer><a href=/offer>Gift box</a> <em>ends in 12 days</em></div>
<footer><b>Fernhill Supply</b></footer>
<div class=backdrop></div><div class=consent>We use cookies.</div>"""


def test_what_lies_beneath_an_overlay_and_a_link_that_covers_a_card(ui, folder):
    (page := folder / "teas.html").write_text(STYLED, encoding="utf-8")
    ui.open_file("teas.html")
    for target, value, action in (
        (ui.page.locator("h2").nth(0), "Assam", "Add field"),
        (ui.page.locator("h2").nth(1), "Sencha", "make records"),
        (ui.page.locator(".price").nth(0), "£4.20", "Add field"),
        (ui.page.locator("img").nth(0), "Assam.png", "Add field"),
    ):
        ui.click_at(target)
        expect(ui.card.locator(".value")).to_have_text(value)
        ui.act(action)
    ui.click_at(ui.page.locator("h2").nth(2))
    ui.card.get_by_role("button", name="a.cover").click()
    expect(ui.card.locator(".value")).to_have_text("/tea/Oolong")
    ui.act("Add field")
    (cards,) = ui.result(page).values()
    assert [list(card.values()) for card in cards] == [
        [name, price, f"{name}.png", f"/tea/{name}"]
        for name, price in (("Assam", "£4.20"), ("Sencha", "£6.80"), ("Oolong", "£7.10"))
    ]

    ui.double_click_word("em", "12")
    expect(ui.card.locator("mark")).to_have_text("12")
    ui.tab.keyboard.press("Escape")

    ui.click_at(ui.page.locator("footer b"))
    expect(ui.card.locator(".value")).to_have_text("We use cookies.")
    expect(ui.card.get_by_role("button", name="Fernhill Supply")).to_be_visible()
    ui.act("Hide overlay")
    ui.page.locator("footer b").click()
    expect(ui.card.locator(".value")).to_have_text("Fernhill Supply")
    ui.tab.mouse.wheel(0, 900)
    expect(ui.page.locator("footer b")).not_to_be_in_viewport()


def test_a_gap_is_pointed_at_before_the_field_becomes_optional(ui, folder):
    item = "<li class=tea><h2>{}</h2>{}</li>".format
    price = "<span class=price>£4</span>"
    (folder / "b.html").write_text(f"<ul>{item('Puer', price)}{item('Mate', '')}</ul>", encoding="utf-8")
    (folder / "a.html").write_text(f"<ul>{item('Assam', price)}{item('Sencha', price)}</ul>", encoding="utf-8")
    for name in ("b.html", "a.html"):
        ui.open_file(name)
    for selector, at in (("h2", 0), ("h2", 1), (".price", 0)):
        ui.accept(ui.page.locator(selector).nth(at))
    expect(ui.field("teas.price").locator(".pill")).to_have_text(["2/2", "2/2"])
    expect(ui.tab.locator(".gap")).to_contain_text("Missing in 1 of 4 records, such as Mate in b.html.")
    assert "None" not in ui.editor.input_value()
    ui.press("Crawl…")
    expect(ui.tab.locator("dialog")).to_contain_text("price is missing in 1 of 4 records, such as Mate in b.html.")
    ui.confirm("Show the gap")
    expect(ui.tab.locator(".box.lacking")).to_have_text("no price")
    expect(ui.tab.locator("#results tr[aria-selected=true]")).to_contain_text("Mate")
    expect(ui.field("teas.price").locator(".pill.gaps")).to_have_text("1/2")
    ui.press("Make it optional")
    expect(ui.field("teas.price").locator(".pill.gaps")).to_have_count(0)
    ui.press("Undo")
    expect(ui.field("teas.price").locator(".pill.gaps")).to_have_count(1)
    ui.press("Download")
    ui.confirm("Make it optional")
    table = ui.download(lambda: ui.choose("Comma")).path().read_text(encoding="utf-8-sig")
    assert table == "title,price\nPuer,£4\nMate,\n"
    expect(ui.tab.locator("#results td")).to_have_text(["1", "Puer", "£4", "2", "Mate", "none"])


def test_a_pattern_stays_editable_after_renames_and_a_type(ui, folder):
    item = "<div class=tea><h2>{}</h2><i>{}</i><i>{}</i><button>Buy</button></div>".format
    (page := folder / "a.html").write_text(item("Assam", "black", "1,200") + item("Sencha", "green", "80"))
    ui.open_file("a.html")
    ui.page.locator("h2").first.click()
    ui.card.get_by_role("button", name="div").click()
    expect(ui.card.locator("[aria-current=true]")).to_have_text("div.tea")
    ui.act("Pattern")
    expect(ui.tab.locator("#results td")).to_have_text(["1", "Assam", "black", "1,200", "2", "Sencha", "green", "80"])
    ui.tab.locator("#fields .field").last.click()
    ui.type(ui.tab.get_by_label("Name", exact=True), "stock\n")
    expect(ui.field("teas.stock")).to_be_visible()
    held = Held(ui, "edit")
    ui.press("Read as whole numbers")
    ui.field("teas").click()
    held.release()
    expect(ui.field("teas.stock")).to_contain_text("int")
    expect(ui.tab.get_by_label("Name", exact=True)).to_have_value("teas")
    ui.type(ui.tab.get_by_label("Name", exact=True), "leaves\n")
    expect(ui.field("leaves")).to_be_visible()
    ui.tab.get_by_label("Role of node 3").select_option("ignored")
    expect(ui.tab.locator("#results th")).to_have_text(["#", "title", "stock"])
    assert ui.result(page) == {"leaves": [{"title": "Assam", "stock": 1200}, {"title": "Sencha", "stock": 80}]}


def row(ui, text):
    return ui.tab.locator("#stage #tree .node", has_text=text)


def test_a_large_json_page_is_clicked_as_a_tree_by_mouse_and_keyboard(ui, folder, monkeypatch):
    monkeypatch.setattr(trees, "MAX_DATA_NODES", 1000)
    teas = [{"name": f"Tea {at}", "stock": {"in store": at}, "tags": ["a", "b"]} for at in range(300)]
    (page := folder / "teas.json").write_text(json.dumps({"teas": teas, "shop": "Fernhill"}))
    ui.open_file("teas.json")
    expect(row(ui, "300 items")).to_contain_text("the last 200 are not shown")
    assert row(ui, "").count() < 60
    for name in ('"Tea 0"', '"Tea 1"'):
        ui.accept(row(ui, name))
    ui.expect_found("teas.name", 300)
    for keys in (["ArrowDown", "ArrowDown"], ["End"]):
        for key in (*keys, "Enter"):
            ui.tab.keyboard.press(key)
        expect(ui.card.get_by_role("textbox")).to_be_focused()
        ui.tab.keyboard.press("Enter")
        expect(ui.tab.locator("#tree")).to_be_focused()
        expect(ui.tab.locator("#tree [aria-selected=true] .owner")).to_be_visible()
    result = ui.result(page)
    assert (result["teas"][-1], result["shop"]) == ({"name": "Tea 299", "in_store": 299}, "Fernhill")


def test_a_feed_is_clicked_as_a_tree(ui, folder):
    item = '<item><title>{0}</title><pubDate>2026-03-0{1}</pubDate><enclosure url="/{0}.mp3"/></item>'.format
    (page := folder / "news.xml").write_text(f"<rss><channel>{item('Rain', 1)}{item('Harvest', 2)}</channel></rss>")
    ui.open_file("news.xml")
    for text in ("titleRain", "titleHarvest", "Rain.mp3", "2026-03-01"):
        ui.accept(row(ui, text))
    expect(ui.tab.locator("#element")).to_contain_text("xml.rss.channel.item")
    ui.press("Read as dates")
    expect(ui.tab.get_by_label("Type", exact=True)).to_have_value("date")
    (items,) = ui.result(page).values()
    assert [list(map(str, each.values())) for each in items] == [
        ["Rain", "/Rain.mp3", "2026-03-01"],
        ["Harvest", "/Harvest.mp3", "2026-03-02"],
    ]
