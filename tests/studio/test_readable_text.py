"""The studio selects in the text that a wrapper reads."""

from playwright.sync_api import expect


def test_a_selection_after_characters_that_nobody_sees(ui, folder):
    (folder / "tea.html").write_text("<p>Tea&shy;pots&lrm; in stock 42 today</p>", encoding="utf-8")
    ui.open_file("tea.html")
    ui.double_click_word("p", "42")
    expect(ui.card.locator("mark")).to_have_text("42")


def test_part_of_a_value_that_goes_on_through_formatting(calls):
    calls.open("<p><b>Weight</b>: 12 kg <i>net of the box</i></p>")
    calls.show(text='EXTRACTION_RULES { unit = after("Weight").txt; }')
    assert calls.result == {"unit": "12 kg net of the box"}
    (field,) = calls.shown["fields"]
    calls.edit("part", names=["unit"], node=field["hits"][0][0], part=[len(":12"), 2])
    assert calls.result == {"unit": "kg"}
