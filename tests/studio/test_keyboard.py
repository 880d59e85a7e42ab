"""The studio under real key presses."""

from playwright.sync_api import expect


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
