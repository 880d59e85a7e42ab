"""A job is given a changed spec, refreshed and compared, by the keyboard."""

from playwright.sync_api import expect

from tests.crawl.shops import TEAS, TeaShop
from tests.studio.test_crawl_care import answer, dialog, expect_job, make_job, show_jobs
from w4f.crawl import Job


def test_update_the_spec(ui, serve, folder):
    teas = TeaShop(serve, 2)
    make_job(folder, TEAS, urls=[teas.url])
    teas.asked()
    (folder / "a.w4f").write_text(f"// A comment is no change.\n{TEAS}")
    show_jobs(ui)
    expect_job(ui, "done", 3)
    expect(ui.button("Update the spec")).to_have_count(0)
    (folder / "a.w4f").write_text(TEAS.replace("h1.txt;", "h1.txt; leaf: str = i.txt;"))
    ui.enter(ui.button("Update the spec"))
    ui.enter(dialog(ui).get_by_role("button", name="Update the spec"))
    expect(ui.tab.locator("#jobs tbody tr")).to_contain_text(["leaf of t0", "leaf of t1"])
    expect(ui.button("Update the spec")).to_have_count(0)
    assert teas.asked() == []


def test_refresh_and_the_changes(ui, serve, folder):
    teas = TeaShop(serve, 4)
    make_job(folder, TEAS, urls=[teas.url])
    teas.prices = {"t0": "0.50", "t1": "2.50", "t2": "2.50", "t9": "9.50"}
    show_jobs(ui)
    ui.enter(ui.button("Refresh"))
    ui.tab.keyboard.press("Enter")
    ui.press("Changes")
    rows = ui.tab.locator("#jobs .changes tbody tr")
    expect(rows).to_have_text(["1changedt11.50 2.50", "2addedt99.50", "3removedt33.50"])
    expect(rows.locator("del")).to_have_text(["1.50"])

    ui.tab.get_by_label("A row is known by").press("p")
    expect(ui.tab.locator("#jobs .rows")).to_contain_text("the key repeats in this pass")
    ui.tab.get_by_label("A row is known by").press("Home")
    expect(rows).to_have_count(3)

    teas.asked()
    ui.enter(ui.button("Refresh"))
    answer(ui, **{"Only pages older than": "6"})
    expect(ui.tab.locator("#jobs .rows")).to_contain_text("No row has changed")
    assert teas.asked() == []

    teas.price_class = "cost"
    ui.enter(ui.button("Refresh"))
    ui.tab.keyboard.press("Enter")
    expect(ui.tab.locator("#jobs .remarks")).to_contain_text("Tea.price is filled in 0 of 4, against 4 of 4")
    expect(ui.tab.locator("#jobs")).not_to_contain_text("--")


def test_the_changes_are_downloaded(calls, serve, folder):
    teas = TeaShop(serve, 2)
    make_job(folder, TEAS, urls=[teas.url])
    teas.prices["t1"] = "2.00"
    Job(folder / "a.job").run(refresh=True)
    view = {"name": "a.job", "tab": "changes", "kind": "Tea", "key": "name", "with_parents": True}
    data = calls.send("job/export", format="csv", **view).data
    assert data.decode("utf-8-sig").split() == ["_change,name,price,_old.name,_old.price", "changed,t1,2.00,t1,1.50"]
