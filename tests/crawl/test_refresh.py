"""A job is run again: what is asked for, what has changed, and what is kept."""

import random
import time
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import pytest

from tests.crawl.shops import LINKS, TEAS, job_of, node
from tests.retrieval.servers import Reply, redirect
from w4f.crawl import Alarm, Job, JobError
from w4f.crawl.spider import Spider
from w4f.hel.diagnostics import Source

pytestmark = pytest.mark.usefixtures("either_store")


@pytest.fixture
def job(teas, tmp_path):
    job = job_of(tmp_path, TEAS, teas.url, retries=0)
    job.run()
    teas.asked()
    teas.statuses.clear()
    return job


def changed(job, **how):
    return [(row["_change"], row["name"]) for row in job.changes("Tea", **how)]


def cards_changed(job, **how):
    return [(row["_change"], row["code"]) for row in job.changes("Listing", rows="cards", **how)]


@pytest.mark.parametrize("keep_pages", [True, False])
def test_a_304_costs_no_extraction(teas, tmp_path, monkeypatch, keep_pages):
    job = job_of(tmp_path, TEAS, teas.url, keep_pages=keep_pages)
    job.run()
    teas.statuses.clear()
    teas.prices["t4"] = "9.00"
    parsed, parse = [], Spider.parse_all

    def noting(self, pages):
        parsed.extend(task.request for task, _ in pages)
        return parse(self, pages)

    monkeypatch.setattr(Spider, "parse_all", noting)
    for number in (2, 3, 4):
        assert job.run(refresh=True).pass_number == number
    assert (teas.statuses, parsed) == ({304: 29, 200: 1}, [f"{teas.server.url}/tea/t4"])
    rows = job.rows("Tea", with_parents=True)
    assert {row["Card.code"]: str(row["price"]) for row in rows} == teas.prices


def test_the_date_goes_to_the_end_of_a_redirect_only(serve, tmp_path):
    day = "Mon, 02 Mar 2026 10:00:00 GMT"

    def page(seen):
        return (
            Reply("", 304)
            if seen.headers.get("if-modified-since") == day
            else Reply(node("a"), 200, {"Last-Modified": day})
        )

    server = serve({"/": redirect("/a"), "/a": page})
    job = job_of(tmp_path, LINKS, server.url)
    job.run()
    assert job.run(refresh=True).done == 1
    assert [server.hits(path)[1].headers.get("if-modified-since") for path in ("/", "/a")] == [None, day]


def test_older_than_leaves_younger_pages_alone(teas, job, monkeypatch):
    assert (job.run(older_than=timedelta(hours=6)).done, teas.asked()) == (10, [])
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 7 * 3600)
    assert (job.run(older_than=timedelta(hours=6)).done, len(teas.asked())) == (10, 10)
    assert (job.run(older_than=timedelta(hours=6)).done, teas.asked()) == (10, [])


def test_a_finished_job_says_how_old_it_is(teas, crawl, monkeypatch):
    assert "--refresh" not in crawl(TEAS, teas.url).err
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 3 * 86_400)
    assert "its data is 3 days old; --refresh fetches it anew" in crawl(TEAS, teas.url).err
    assert "3 days" not in crawl(TEAS, teas.url, "--refresh", "--older-than", "6h").err
    assert crawl(TEAS, teas.url, "--older-than", "6").refused


def test_changes_are_added_changed_and_removed_rows(teas, job):
    with pytest.raises(JobError, match="no earlier pass"):
        changed(job)
    teas.prices |= {"t1": "2.00", "t2": "2.5", "t9": "9.50"}
    del teas.prices["t5"]
    job.run(refresh=True)
    assert [*job.changes("Tea")] == [
        {"_change": "changed", "name": "t1", "price": 2, "_old": {"name": "t1", "price": Decimal("1.50")}},
        {"_change": "added", "name": "t9", "price": Decimal("9.50"), "_old": None},
        {"_change": "removed", "name": "t5", "price": Decimal("5.50"), "_old": None},
    ]
    assert changed(job, key="price") == [("added", "t1"), ("added", "t9"), ("removed", "t1"), ("removed", "t5")]
    assert cards_changed(job, key="code") == [("added", "t9"), ("removed", "t5")]
    assert cards_changed(job) == [("added", "t6"), ("added", "t9"), ("removed", "t5"), ("removed", "t6")]
    job.run(refresh=True)
    assert changed(job) == []


def test_changes_on_the_command_line(teas, crawl, w4fc):
    crawl(TEAS, teas.url)
    teas.prices["t1"] = "2.00"
    crawl(TEAS, teas.url, "--refresh")
    export = ["export", "site.job", "--kind", "Tea", "--changes"]
    assert w4fc(*export, "--key", "name", "-o", "out.csv").status == 0
    header = "_change,name,price,_old.name,_old.price"
    assert Path("out.csv").read_text(encoding="utf-8-sig").split() == [header, "changed,t1,2.00,t1,1.50"]
    for format_ in ("json", "xml", "xlsx", "sqlite", "sql", "parquet", "table"):
        assert w4fc(*export[:2], "--changes", "--with-source", "-f", format_, "-o", f"{format_}.out").status == 0
        assert w4fc(*export, "--with-parents", "--with-source", "-f", format_, "-o", f"tea-{format_}.out").status == 0
    assert w4fc(*export[:-1], "--pass", 1).rows[1]["price"] == 1.5
    assert "did you mean name" in w4fc(*export, "--key", "nme").err
    assert w4fc(*export[:-1], "--key", "name").refused
    assert w4fc(*export, "--rows", "name").refused
    crawl(TEAS, teas.url, "--refresh")
    w4fc(*export, "-o", "out.csv")
    assert Path("out.csv").read_text(encoding="utf-8-sig").split() == [header]


def test_a_key_that_repeats_is_an_error(teas, job):
    teas.prices["t1"] = teas.prices["t2"]
    job.run(refresh=True)
    with pytest.raises(JobError, match=r"the key repeats in this pass: price = 2.50 is on \S+t1 and on \S+t2"):
        changed(job, key="price")


@pytest.mark.parametrize("broken", ["/list/0", "/list/1", "/tea/t4"])
def test_what_failed_is_neither_removed_nor_added_when_it_is_back(teas, job, broken):
    teas.broken = {broken}
    for _ in range(3):
        assert job.run(refresh=True).failed == 1
        assert changed(job) == changed(job, key="name") == cards_changed(job, key="code") == []
    teas.broken = set()
    teas.prices["t4"] = "9.00"
    del teas.prices["t6"]
    job.run(refresh=True)
    assert changed(job) == changed(job, key="name") == [("changed", "t4"), ("removed", "t6")]
    assert cards_changed(job, key="code") == [("removed", "t6")]
    job.run(refresh=True)
    assert changed(job) == []


def test_a_failure_elsewhere_does_not_hide_a_removal(teas, job):
    teas.broken = {"/tea/t1"}
    del teas.prices["t5"]
    job.run(refresh=True)
    assert changed(job) == [("removed", "t5")]


def test_an_item_that_may_have_moved_to_a_failed_page_is_not_removed(teas, job):
    teas.prices = {"new": "1.00"} | teas.prices
    del teas.prices["t0"]
    teas.prices = {"newer": "1.00"} | teas.prices
    teas.broken = {"/list/1"}
    job.run(refresh=True)
    assert changed(job) == [("added", "newer"), ("added", "new")]
    teas.broken = set()
    job.run(refresh=True)
    assert changed(job) == [("removed", "t0")]
    assert cards_changed(job, key="code") == [("removed", "t0")]


def test_a_change_of_the_spec_is_no_change_of_the_site(teas, job):
    teas.prices["t1"] = "2.00"
    job.update_spec(Source(TEAS.replace("h1.txt;", 'h1.txt, replace /t/ "T"; leaf: str = i.txt;')))
    job.run(refresh=True)
    assert teas.statuses == {304: 9, 200: 1}
    [row] = job.changes("Tea")
    assert row["_old"] == {"name": "T1", "leaf": "leaf of t1", "price": Decimal("1.50")}


@pytest.mark.parametrize("format_", ["csv", "xml", "xlsx", "sqlite", "parquet"])
def test_a_new_field_is_empty_in_old_rows_that_are_not_stored(teas, tmp_path, format_):
    job = job_of(tmp_path, TEAS, teas.url, keep_pages=False)
    job.run()
    del teas.prices["t6"]
    job.update_spec(Source(TEAS.replace("h1.txt;", "h1.txt; leaf: str = i.txt;")))
    job.run()
    rows = [*job.changes("Tea")]
    assert (rows[0]["_old"]["leaf"], rows[-1]["_change"], rows[-1]["leaf"]) == (None, "removed", None)
    assert job.export(tmp_path / "out", format=format_, kind="Tea", changes=True) == 7


def test_a_redesign_sounds_the_alarm_and_a_mended_spec_ends_it(teas, crawl):
    crawl(TEAS, teas.url)
    teas.price_class = "cost"
    teas.prices["t1"] = "2.00"
    said = crawl(TEAS, teas.url, "--refresh").err
    assert "warning: Tea.price is filled in 0 of 7, against 7 of 7 in the pass before" in said
    assert "w4fc repair site.w4f site.job --kind Tea" in said
    assert "warning" not in crawl(TEAS.replace(".price", ".cost"), teas.url, "--update-spec").err
    assert changed(Job("site.job")) == [("changed", "t1")]


def test_the_alarm_is_for_a_large_fall_only(teas, tmp_path):
    job = job_of(tmp_path, TEAS, teas.url)
    job.run()
    teas.prices |= {"t1": "", "t2": ""}
    assert job.run(refresh=True).alarms == []
    teas.prices = dict.fromkeys(teas.prices, "free")
    assert job.run(refresh=True).alarms == [Alarm("Tea", None, 0, 7, 7, 7)]


@pytest.mark.parametrize("either_store", ["sqlite"], indirect=True)
def test_a_daily_job_stops_growing_even_with_a_page_that_always_fails(serve, tmp_path):
    dice, gone = random.Random(1), {}
    server = serve(gone, otherwise=lambda seen: node(dice.randbytes(5000).hex(), *(f"/{at}" for at in range(12))))
    job, sizes = job_of(tmp_path, LINKS, server.url), []
    for _ in range(9):
        job.run(refresh=True)
        gone["/3"] = Reply("", 404)
        sizes.append(job.path.stat().st_size)
    assert sizes[-1] < 1.1 * sizes[3]
    with pytest.raises(JobError, match="no pass 7; it has 8, 9"):
        job.pages(pass_number=7)


def test_more_passes_can_be_kept(teas, job):
    job.configure(keep_passes=3)
    for price in ("2", "3", "4"):
        teas.prices["t0"] = price
        job.run(refresh=True)
    assert [next(iter(job.pages("Tea", pass_number=each))).data["price"] for each in (2, 3, 4)] == [2, 3, 4]
    assert [row["_old"]["price"] for row in job.changes("Tea")] == [3]
