"""A field holds its value without a label, and says so if it holds only one of several."""

import json

import pytest
from playwright.sync_api import expect

TEAS = """<h1>Teas</h1>
<div class=tea><h2>Mint</h2><p class=weight>Weight (net): 50</p><p><a class=tag href=/t/1>mild</a></p></div>
<div class=tea><h2>Sage</h2><p class=weight>Weight (net): 80</p>
  <p><a class=tag href=/t/2>dry</a> <i>|</i> <a class=tag href=/t/3>loose</a></p></div>
<div class=tea><h2>Rose</h2><p class=weight>Weight (net): 20</p><p></p></div>"""


def further(calls):
    return [field["further"] and field["further"]["text"] for field in calls.shown["fields"]]


def test_a_label_is_left_out_and_a_second_tag_is_pointed_at(ui, folder):
    (folder / "teas.html").write_text(TEAS)
    ui.open_file("teas.html")
    for target in (ui.page.locator("h2").nth(0), ui.page.locator("h2").nth(1)):
        ui.accept(target)
    ui.page.locator(".weight").first.click()
    expect(ui.card.get_by_label("Without “Weight (net):”")).to_be_checked()
    ui.card.get_by_role("button", name="Whole number").click()
    ui.act("Add field")
    ui.accept(ui.page.locator(".tag").first)
    expect(ui.tab.locator("#results .problem")).to_contain_text("tag in row 3 of teas")
    expect(ui.tab.get_by_role("status").filter(has_text="Takes one of several")).to_contain_text("loose")
    ui.press("Make it a list")
    expect(ui.field("teas.tags")).to_be_visible()
    teas = ui.result(folder / "teas.html")["teas"]
    assert [(tea["weight_net"], tea["tags"]) for tea in teas] == [(50, ["mild"]), (80, ["dry", "loose"]), (20, [])]


@pytest.mark.parametrize(
    ("html", "default"),
    [
        ("<p>Code: 4711</p>", True),
        ("<p><b>Grown in:</b> Kent</p>", True),
        ("<p>Tides: The Return</p>", False),
        ("<h2><p>Tides: The Return</p></h2>", None),
    ],
)
def test_only_a_sure_label_is_left_out_by_default(calls, html, default):
    calls.open(html)
    offer = calls("pick", node=calls.node("p"))["takes"]["text"]["unlabelled"]
    assert (offer and offer["default"]) is default


def test_a_list_of_texts_with_other_labels_keeps_them(calls):
    calls.open("<ul><li>Width: 30<li>Height: 20</ul>")
    calls.add("sizes", "li", label="Width:")
    assert calls.result == {"sizes": "30"}
    calls.teach("sizes", "list", "li", 1)
    assert calls.result == {"sizes": ["Width: 30", "Height: 20"]}


def test_a_further_value_in_another_sample_is_named(calls):
    calls.open("<h1>Tides</h1><p><b>Director:</b> <a href=/p/1>Ann</a></p>")
    calls.add("title", "h1")
    calls.add("director", "a")
    assert further(calls) == [None, None]
    calls.open("<h1>Dunes</h1><p><b>Directors:</b> <a href=/p/2>Bo</a> and <a href=/p/3>Cy</a></p>")
    assert further(calls) == [None, "Cy"]


def test_the_next_record_and_another_field_are_no_further_values(calls):
    calls.open("<ul><li><b>a</b> <b>b</b><li><b>c</b> <b>d</b></ul>")
    calls.show(text="EXTRACTION_RULES { rows = html..li[*] ( all = .txt # one = .b[0].txt # two = .b[1].txt ); }")
    assert further(calls) == [None] * 4


def test_one_item_of_an_array_becomes_a_list(calls, folder):
    (folder / "tea.json").write_text(json.dumps({"tags": ["dry", "loose"]}))
    calls.open(file="tea.json")
    calls.accept(("tags", 0))
    calls.edit("teach", names=["tags"], how="list", node=calls.shown["fields"][0]["further"]["node"])
    assert calls.result == {"tags": ["dry", "loose"]}


def test_rules_that_fit_has_no_rule_in_two_spellings(calls):
    calls.open("<main><div class=tea><p class=name>Mint</p><p>Mild</p></div></main>")
    calls.add("name", ".name")
    rules = [each["path"] for each in calls("candidates", names=["name"])["offered"]]
    assert 'css(".name").txt' in rules
    assert not {'css(".name").pcdata.txt', 'css("p.name").txt'} & set(rules)
