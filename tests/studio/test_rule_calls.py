"""Links that call a rule, in the studio."""

import time

from playwright.sync_api import expect

from tests.support import EXAMPLES
from w4f.crawl import Job

API = (EXAMPLES / "site" / "api.w4f").read_text(encoding="utf-8")
LISTING = """
RETRIEVAL_RULES { teas(site: Url, page: int = 1) { URL: "$site$/shop/tea/"; PARAM: "page" = page; } }
EXTRACTION_RULES {
  names: list[str] = css("article.product")[*].h2.txt;
  next: Link[Page] | None = call teas( page = page + 1 );
}
"""


def test_a_page_counts_on_from_its_arguments_and_can_be_edited(calls, site):
    calls.state["text"] = LISTING
    calls.open(rule="teas", arguments={"site": site, "page": "2"})
    assert calls.result["next"] == f"{site}/shop/tea/?page=3"
    calls.add("title", "h1")
    calls.edit("set", names=["next"], to="more")
    assert (calls.result["title"], calls.result["more"]) == ("Tea", f"{site}/shop/tea/?page=3")


def test_a_crawl_follows_the_cursor(calls, site, folder):
    (folder / "api.w4f").write_text(API)
    calls("job/create", name="a", spec="api.w4f", start={"rule": "products", "arguments": {"site": site}}, settings={})
    calls("job/start", name="a.job")
    while (status := Job(folder / "a.job").status()).state == "running":
        time.sleep(0.05)
    assert (status.state, status.kinds) == ("done", {"Products": 4, "Details": 40})


def test_the_editor_colours_and_runs_a_call(ui, site):
    ui.open(f"{site}/shop/tea/")
    ui.paste_spec(LISTING)
    expect(ui.tab.locator("#results")).to_contain_text("/shop/tea/?page=2")
    expect(ui.tab.locator(".t-keyword", has_text="call").first).to_be_visible()
