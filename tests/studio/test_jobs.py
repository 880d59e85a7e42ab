"""The jobs page."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.studio.drivers import Refused
from w4f.crawl import Job

SPEC = """EXTRACTION_RULES {
  products = css("article.product:not(.sponsored)")[*] ( title: str = .h2.txt # link: Link[Item] = .h2.a.click() );
}
EXTRACTION_RULES Item { title: str = h1.txt; rating: str = after("Rating").txt; }
"""


@pytest.fixture
def spec(folder):
    (folder / "teas.w4f").write_text(SPEC)
    return folder / "teas.w4f"


def new_crawl(ui, site, name, delay, button):
    ui.press("New crawl")
    for label, text in (("Job name", name), ("Addresses", f"{site}/shop/tea/"), ("Delay, seconds", delay)):
        role = "spinbutton" if "Delay" in label else "textbox"
        ui.type(ui.tab.locator("dialog").get_by_role(role, name=label), text)
    ui.confirm(button)
    expect(ui.tab.locator("#jobs h1")).to_have_text(f"{name}.job")


def test_several_crawls_with_failures_cancelled_and_deleted(spec, ui, site, folder):
    ui.tab.get_by_role("link", name="Jobs").click()
    states = ui.tab.locator("#jobs aside .state")
    new_crawl(ui, site, "a", "1000", "Start")
    new_crawl(ui, site, "b", "0", "Create")
    expect(states).to_have_text(["running", "ready"])
    ui.press("Start")
    expect(ui.tab.locator("#jobs .tile b")).to_have_text(["6", "0", "1", "–"])
    expect(states.first).to_have_text("running")
    ui.press("Failures · 1")
    expect(ui.tab.locator("#jobs tbody tr")).to_contain_text(["/product/roasted-twig"])
    expect(ui.tab.locator("#jobs tbody tr")).to_contain_text(["rating (spec line 4) is missing"])

    ui.tab.locator("#jobs tbody tr").click()
    expect(ui.tab.locator("#results td")).to_have_text(["Roasted Twig", "missing"])
    ui.tab.get_by_role("link", name="Jobs").click()

    ui.tab.get_by_role("link", name="a.job").click()
    ui.press("Cancel")
    ui.confirm("Cancel the crawl")
    expect(states.first).to_have_text("cancelled")
    ui.press("Delete")
    ui.confirm("Delete")
    expect(states).to_have_count(1)
    assert not list(folder.glob("a.job*"))


def test_every_format_downloads_and_leaves_nothing_behind(spec, calls, site, folder):
    Job.create(folder / "teas.job", spec, urls=[f"{site}/shop/tea/"], delay=0).run()
    before = set(folder.iterdir())
    view = {"name": "teas.job", "kind": "Page", "list": "products", "with_parents": True}
    formats = [each["name"] for each in calls("folder")["formats"]]
    assert len(formats) >= 13
    for format_ in formats:
        if format_ == "list":
            with pytest.raises(Refused, match="one"):
                calls.send("job/export", format=format_, **view)
        else:
            data = calls.send("job/export", format=format_, **view).data
            assert b"Roasted Twig" in data or data[:4] in (b"PK\x03\x04", b"PAR1"), format_
    assert set(folder.iterdir()) == before


def test_a_job_is_not_made_over_another_file(spec, calls, site, folder):
    (folder / "a.job").write_text("notes")
    with closing(sqlite3.connect(folder / "other.sqlite")) as database:
        database.execute("CREATE TABLE t (a)")
    with pytest.raises(Refused, match="exists already"):
        calls("job/create", name="a", spec="teas.w4f", start={"urls": [site]}, settings={})
    with pytest.raises(Refused, match="not a crawl's job file"):
        calls("job/delete", name="other.sqlite")
    (listed,) = calls("job/list")["jobs"]
    assert (listed["name"], "not a crawl's job file" in listed["problem"]) == ("a.job", True)


def test_the_studio_leaves_running_what_it_did_not_start(spec, studio, calls, site, folder):
    calls("job/create", name="a", spec="teas.w4f", start={"urls": [f"{site}/shop/tea/"]}, settings={"delay": 1000})
    job = Job(folder / "a.job")
    job.start()
    studio.jobs.pause_all()
    assert calls("job/list")["jobs"][0]["state"] == "running"
    calls("job/pause", name="a.job")
    assert job.wait(60).state == "paused"
