"""A job keeps its pages, and takes a changed spec without asking the site again."""

import random
import sqlite3
import stat
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.crawl.shops import LINKS, TEAS, job_of, names, node
from tests.retrieval.servers import Reply, redirect
from w4f.crawl import Job, JobError
from w4f.hel.diagnostics import Source

WITH_LEAF = TEAS.replace("name: str = h1.txt;", "name: str = h1.txt; leaf: str = i.txt;")
WITH_MAKER = (
    TEAS.replace("name: str = h1.txt;", 'name: str = h1.txt; maker: Link[Maker] = css(".maker").click();')
    + "EXTRACTION_RULES Maker { name: str = h1.txt; }"
)


def test_a_page_is_kept_as_it_was_fetched_in_a_private_file(serve, tmp_path):
    body = "<h1>Caf\xe9</h1>".encode("latin-1")
    server = serve({"/": Reply(body, headers={"Content-Type": "text/html; charset=latin1"})})
    began, job = datetime.now(UTC), job_of(tmp_path, LINKS, server.url)
    modes = set()
    job.run(lambda _: modes.update(stat.S_IMODE(each.stat().st_mode) for each in tmp_path.glob("job-[ws]*")))
    [(kind, has_failed, page)] = job.documents()
    assert (kind, has_failed, page.data, page.url, page.encoding) == ("Node", False, body, f"{server.url}/", "latin1")
    assert began <= page.fetched_at <= datetime.now(UTC)
    assert modes | {stat.S_IMODE(job.path.stat().st_mode)} == {0o600}


def test_identical_bodies_take_their_room_once_and_alike_ones_little(serve, tmp_path):
    noise = random.Random(1).randbytes(50_000).hex()
    pages = {f"/{at}": f"<h1>{at % 20}</h1>{noise}" for at in range(60)}
    job = job_of(tmp_path, LINKS, serve(pages | {"/": node("top", *pages)}).url)
    job.run()
    assert [each.document.data.decode() for each in job.documents()][1:] == [*pages.values()]
    assert job.path.stat().st_size < 10 * 50_000


def test_a_changed_spec_is_refused_with_the_flag_and_taken_with_it(teas, crawl, w4fc):
    crawl(TEAS, teas.url)
    teas.asked()
    refusal = crawl(WITH_LEAF, teas.url)
    assert refusal.refused
    assert "--update-spec" in refusal.err
    assert crawl(WITH_LEAF, teas.url, "--update-spec").status == 0
    assert teas.server.log == []
    assert [row["leaf"] for row in w4fc("export", "site.job", "--kind", "Tea").rows] == [
        f"leaf of t{at}" for at in range(7)
    ]


def test_comments_and_layout_need_no_flag(teas, crawl):
    crawl(TEAS, teas.url)
    teas.asked()
    respaced = "// Teas\n" + TEAS.replace(" = ", "\n  =  ")
    assert (crawl(respaced, teas.url).status, teas.asked()) == (0, [])
    assert Job("site.job").spec.text == respaced


def test_only_new_links_are_fetched_and_rows_out_of_reach_go(teas, tmp_path, either_store):
    job = job_of(tmp_path, TEAS, teas.url)
    job.run()
    teas.asked()
    job.update_spec(Source(WITH_MAKER))
    assert [*next(job.rows("Tea"))] == ["name", "price"]
    assert (job.run().kinds, teas.asked()) == ({"Listing": 3, "Tea": 7, "Maker": 1}, ["/maker"])
    job.update_spec(Source(TEAS.replace(".next", ".none").replace("Tea", "Leaf").replace("Listing", "Shelf")))
    assert (job.run().kinds, len([*job.documents()])) == ({"Shelf": 1, "Leaf": 3}, 4)
    job.update_spec(Source(TEAS))
    assert (job.run().kinds, teas.asked()) == ({"Listing": 3, "Tea": 7}, [])


def test_a_page_that_is_fetched_in_another_way_is_fetched_again(teas, tmp_path, either_store):
    job = job_of(tmp_path, TEAS, teas.url)
    job.run()
    teas.asked()
    job.update_spec(Source('RETRIEVAL_RULES { FOLLOW Tea { HEADER: "Accept-Language" = "de"; } }' + TEAS))
    job.run()
    assert teas.asked() == [f"/tea/t{at}" for at in range(7)]


def test_a_failed_page_is_kept_and_mended_by_a_new_spec(teas, tmp_path, either_store):
    job = job_of(tmp_path, WITH_LEAF.replace("i.txt", "u.txt"), teas.url)
    assert job.run().failed == 7
    assert b"leaf of t0" in job.stored_failure(0).data
    teas.asked()
    job.run()
    assert len(teas.asked()) == 7
    job.update_spec(Source(WITH_LEAF))
    assert (job.run().state, teas.asked()) == ("done", [])


def test_a_page_that_a_step_rejects_is_kept_and_stays_rejected(serve, tmp_path, either_store):
    server, expects = serve({"/": node("Blocked")}), "RETRIEVAL_RULES { FOLLOW Node { EXPECT: main; } }"
    job = job_of(tmp_path, expects + LINKS, server.url)
    job.run()
    assert job.stored_failure(0).data == b"<h1>Blocked</h1>"
    job.update_spec(Source(expects + LINKS.replace("name", "title")))
    assert job.run().failed == 1


def test_redirects_are_replayed(serve, tmp_path, either_store):
    pages = {"/": node("top", "/a", "/b", "/c", "/d"), "/a": redirect("/c"), "/b": redirect("/e", 301)}
    server = serve(pages | {"/c": node("c"), "/d": redirect("/e", 301), "/e": node("e", "/")})
    job = job_of(tmp_path, LINKS, server.url, concurrency=1)
    job.run()
    server.log.clear()
    job.update_spec(Source(LINKS.replace("h1.txt", 'h1.txt, replace /c/ "C"')))
    job.run()
    assert (names(job), server.paths) == (["top", "e", "C"], [])


def test_an_export_that_was_laid_out_for_the_old_spec_does_not_read_the_new(teas, tmp_path, either_store):
    job = job_of(tmp_path, TEAS, teas.url)
    job.run()
    pages = job.pages("Tea")
    job.update_spec(Source(WITH_LEAF))
    job.run()
    with pytest.raises(JobError, match="another spec"):
        list(pages)


def test_without_stored_pages_an_update_says_so_and_fetches_them(teas, crawl):
    crawl(TEAS, teas.url, "--no-keep-pages")
    assert [*Job("site.job").documents()] == []
    teas.asked()
    result = crawl(WITH_LEAF, teas.url, "--update-spec")
    assert "no stored copy of 10 of its pages" in result.err
    assert (result.status, len(teas.asked()), len([*Job("site.job").documents()])) == (0, 10, 10)


def test_secrets_stay_out_of_stored_pages_and_still_work_in_their_links(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("TEST_KEY", "key/of the&api")
    monkeypatch.setenv("TEST_PIN", "4711")
    echo = '<input value="key/of the&amp;api"> 4711 teas {env:TEST_KEY}'
    link = "/next?key=key%2Fof+the%26api&pin=4711"
    server = serve({"/": node("top", link) + echo, "/next": node("next")})
    sent = 'PARAM: "key" = env("TEST_KEY"), "pin" = env("TEST_PIN");'
    rule = f'RETRIEVAL_RULES {{ start() {{ URL: "{server.url}/"; {sent} }} }}'
    job = Job.create(tmp_path / "job", Source(rule + "EXTRACTION_RULES Node { name: str = h1.txt; }"), delay=0)
    job.run()
    hidden = node("top", "/next?key={env:TEST_KEY}&pin={env:TEST_PIN}")
    assert next(job.documents()).document.data.decode() == hidden + echo.replace("key/of the&amp;api", "{env:TEST_KEY}")
    job.update_spec(Source(rule + LINKS))
    job.run()
    assert (names(job), len(server.hits("/"))) == (["top", "next"], 1)
    assert server.hits("/next")[0].query == {"key": "key/of the&api", "pin": "4711"}


def test_a_damaged_stored_page_is_a_clear_error(teas, crawl):
    crawl(TEAS, teas.url)
    with closing(sqlite3.connect("site.job", isolation_level=None)) as connection:
        connection.execute("UPDATE bodies SET packed = substr(packed, 1, 20)")
    result = crawl(WITH_LEAF, teas.url, "--update-spec")
    assert result.refused
    assert "a stored page cannot be read" in result.err
    assert Path("site.job").exists()
