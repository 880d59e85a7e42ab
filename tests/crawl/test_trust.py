"""A crawl's result is never wrong or short in silence."""

import itertools
import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.crawl.format_1 import to_format_1
from tests.retrieval.test_standards import FORM, LINKS, TITLE
from w4f.crawl import Job

DAYS = "EXTRACTION_RULES { day = h1.txt; stations = li[*].txt; next: Link[Page] | None = a.click(); }"


NO_PAGES = {
    "204": {"body": "", "status": "204 No Content"},
    "svg": {"body": '<svg xmlns="http://www.w3.org/2000/svg"><circle r="4"/></svg>', "type": "image/svg+xml"},
    "csv": {"body": "name,price\nSencha,8.50\n", "type": "text/csv"},
}


@pytest.mark.parametrize("answer", NO_PAGES)
def test_an_answer_that_is_no_page_gives_no_row(answer, site, crawl, w4fc):
    """A link to something else than a page is listed as failed or skipped, and gives no row of nulls."""
    site.page("/thing", **NO_PAGES[answer])
    crawl(LINKS, site.page("/", '<h1>Home</h1><a href="/thing">next</a>'))
    assert [row["title"] for row in w4fc("export", "site.job").rows] == ["Home"]
    assert "/thing" in w4fc("status", "site.job").out


@pytest.mark.parametrize("name", ["PHPSESSID", "s"])
def test_a_changing_session_id_does_not_hide_a_repeat(name, site, crawl, w4fc):
    """Past its end a list shows its last page again, and only the session id in its links is new."""
    ids = (f"{name}={number:032x}" for number in itertools.count(0xABCDEF))

    def listing(request):
        number, id = int(request.target[1:].partition("?")[0]), next(ids)
        tea = "Assam" if number == 1 else "Sencha"
        return site.reply(f'<li><a href="/{tea}?{id}">{tea}</a></li><p><a href="/{number + 1}?{id}">next</a></p>')

    site.routes["*"] = listing
    spec = """EXTRACTION_RULES {
        teas: list[Tea] = li[*] ( name = .txt # page: Url = .a.getAttr(href) );
        next: Link[Page] | None = p.a.click();
    }"""
    crawl(spec, site.url + "/1", "--limit", 30)
    assert [row["name"] for row in w4fc("export", "site.job", "--rows", "teas").rows] == ["Assam", "Sencha"]


def serve_days(site, last, content):
    for day in range(1, last + 1):
        onward = f'<a href="/{day + 1}">next</a>' if day < last else ""
        site.page(f"/{day}", content(day) + onward)
    return f"{site.url}/1"


def test_a_crawl_that_the_guard_cut_short_is_not_done_until_it_is_lifted(site, crawl, w4fc):
    start = serve_days(site, 8, lambda day: f"<h1>Day {day}</h1><li>Harbour</li>")
    for _ in range(2):
        result = crawl(DAYS, start, "--max-similar", 5)
        status = json.loads(w4fc("status", "site.job", "--json").out)
        assert (result.status, status["state"], status["done"], status["cut_short"]) == (1, "failed", 5, 1)
        assert "--max-similar" in status["reason"]
    assert crawl(DAYS, start).status == 0
    assert [row["day"] for row in w4fc("export", "site.job").rows] == [f"Day {day}" for day in range(1, 9)]
    assert (Job("site.job").status().notes, site.targets.count("/1")) == ([], 1)


def test_empty_pages_end_pagination_only_in_a_row(site, crawl):
    start = serve_days(site, 12, lambda day: f"<li>{day}</li>" if day in (1, 4, 7, 12) else "")
    crawl(DAYS, start, "--max-empty", 2)
    assert Job("site.job").status().done == 9
    crawl(DAYS, start)
    assert Job("site.job").status().done == 12


def test_a_failed_post_can_be_sent_again(site, crawl):
    crawl(FORM, site.page("/", '<form method="post" action="/gone"><input name="q" value="tea"></form>'))
    job = Job("site.job")
    assert job.failure_sends_form(0)
    with pytest.raises(OSError, match="/gone: the server answered 404"):
        job.fetch_failure(0)


def test_a_job_of_format_1_goes_on_where_its_guard_stopped(site, crawl):
    start = serve_days(site, 4, lambda day: f"<h1>Day {day}</h1><li>Harbour</li>")
    crawl(DAYS, start, "--max-similar", 2)
    to_format_1(Path("site.job"))
    with closing(sqlite3.connect("site.job")) as connection:
        connection.executescript("""
            UPDATE pages SET state = 'repeat' WHERE id = 3; INSERT INTO links VALUES (3, 0, 1, 2, '[]');
            UPDATE notes SET text = 'pagination stops at /3: 200 pages from /1 on have had nothing new';""")
    assert crawl(DAYS, start).status == 0
    assert [row["day"][-1] for row in Job("site.job").rows()] == [*"1234"]


def test_a_read_only_job_is_exported_and_nothing_is_made_beside_it(site, crawl, w4fc, monkeypatch):
    assert crawl(TITLE, site.page("/", "<h1>Teapot</h1>")).status == 0
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # Permissions do not hold for root.
    rows = Job("site.job").rows()
    assert next(rows) == {"title": "Teapot"}
    assert [*map(str, Path().glob("site.job*"))] == ["site.job"]
    assert "readonly" in crawl(TITLE, site.url + "/").err


@pytest.mark.parametrize(
    "damage",
    [
        'UPDATE results SET data = \'{"title": "Teapot?}\'',
        "UPDATE results SET data = '{\"tixle\": 1}'",
        "UPDATE results SET data = CAST(x'ff' AS TEXT)",
        "INSERT INTO links VALUES (1, 0, 99, 0, '[]')",
        "UPDATE job SET value = '{' WHERE name = 'spec'",
        "UPDATE job SET value = '{\"dxpth\": 1}' WHERE name = 'settings'",
        "UPDATE pages SET is_start = 0",
    ],
)
def test_a_damaged_job_is_a_clear_error(damage, site, crawl, w4fc):
    crawl(TITLE, site.page("/", "<h1>Teapot</h1>"))
    with closing(sqlite3.connect("site.job", isolation_level=None)) as connection:
        connection.execute(damage)
    assert w4fc("export", "site.job").refused
