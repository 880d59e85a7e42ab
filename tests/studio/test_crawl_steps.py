"""The card's steps in a browser, and lists that grow."""

import pytest
from playwright.sync_api import expect

from tests.retrieval.test_browser_loading import ITEMS, growing
from w4f.crawl import Job
from w4f.studio.draft import draft_of

RULES = 'EXTRACTION_RULES { items: list[str] = css("li")[*].txt; }'
BUTTON = "<ul></ul><div class=more role=button><b>Show more</b></div>"
SHOW_MORE = growing(BUTTON, "more.onclick = () => { load(); if (count == 15) more.remove() }")
ENDLESS = growing("<h1>Feed</h1><ul></ul>", "onscroll = () => scrollY + innerHeight > list.offsetHeight && load()")


def crawl(ui, folder):
    """Saves the spec, crawls from the open page, and gives the job's items."""
    ui.press("Crawl…")
    ui.type(ui.tab.locator("dialog input").first, "feed")
    ui.tab.keyboard.press("Enter")
    ui.type(ui.tab.get_by_label("Delay, seconds"), "0")
    ui.tab.keyboard.press("Enter")
    expect(ui.tab.locator("#jobs header .state")).to_have_text("done")
    return [item for row in Job(folder / "feed.job").rows() for item in row["items"]]


@pytest.mark.parametrize(
    ("page", "target", "offer", "shown"),
    [
        (SHOW_MORE, ".more b", "Click for more", 15),
        (ENDLESS, "h1", "Scroll for more", 15),
        (SHOW_MORE, ".more b", "Next page", 5),
    ],
    ids=["click", "scroll", "next page"],
)
def test_a_list_that_grows_gives_each_item_once(ui, serve, folder, page, target, offer, shown):
    ui.paste_spec(RULES)
    ui.open(serve({"/": page}).url)
    ui.pick(target, 0, offer)
    expect(ui.page.locator("li")).to_have_count(shown)
    expect(ui.tab.locator("#tabs").get_by_role("tab")).to_have_count(1)
    assert crawl(ui, folder) == ITEMS


def test_a_step_goes_into_every_way_to_its_kind_once(calls):
    rules = (
        'RETRIEVAL_RULES {\n  a() {\n    URL: "http://h/";  // the start\n  }\n  b() -> B { URL: "http://h/"; }\n}\n'
    )
    calls.state["text"] = f"{rules}{RULES} EXTRACTION_RULES B {{ title = h1.txt; }}"
    calls.open("<h1>Teas</h1><ul id=teas><li>Sencha</ul>")
    for _ in range(2):
        calls.edit("step", step="WAIT", node=calls.node("ul"))
    steps = {rule.name: [step.action for step in rule.steps] for rule in _wrapper(calls).retrieval.everything}
    assert steps == {"a": ["WAIT"], "b": [], "FOLLOW": ["WAIT"]}
    assert '"http://h/";  // the start\n    WAIT: ' in calls.text


def test_a_step_before_the_first_field_reaches_the_start_rule(calls, serve):
    calls.open(url=serve({"/": "<h1>Teas</h1>"}).url)
    calls.edit("step", step="SCROLL", node=calls.node("h1"))
    calls.add("title", "h1")
    assert [str(step) for step in _wrapper(calls).rules["start"].steps] == ["SCROLL: UNTIL END"]


def _wrapper(calls):
    return draft_of(calls.text).wrapper
