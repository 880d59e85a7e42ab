"""A job's stored pages as the input of other commands, and as a WARC file."""

from datetime import UTC, datetime
from pathlib import Path

import pytest
from warcio.archiveiterator import ArchiveIterator

import w4f.batch
from w4f.crawl import Job

SPEC = """
EXTRACTION_RULES Home { items: list[Link[Item]] = a[*].getAttr(href); }
EXTRACTION_RULES Item { name: str = h1.txt; price: int = css(".price").txt; }
"""
NAMES = [{"name": "Thé"}, {"name": "Mug"}, {"name": "Pot"}]


@pytest.fixture
def job(site, crawl, write):
    """Its third item has failed. The site is gone."""
    latin = "text/html; charset=iso-8859-1"
    site.page("/1", '<h1>Thé</h1><p class="price">4'.encode("latin-1"), type=latin)
    site.page("/2", '<h1>Mug</h1><p class="price">7')
    site.page("/3", '<h1>Pot</h1><p class="cost">9')
    crawl(SPEC, site.page("/", '<a href="1">a</a><a href="2">b</a><a href="3">c</a>'))
    write("names.w4f", "EXTRACTION_RULES Item { name: str = h1.txt; }")
    site.requests.clear()
    yield Job("site.job")
    assert not site.requests


def test_run_reads_the_pages_of_its_kind(job, w4fc, site):
    assert w4fc("run", "names.w4f", "site.job").rows == NAMES
    result = w4fc("run", "site.w4f", "site.job", "--kind", "Item", "--with-source")
    assert [row["_source"] for row in result.rows] == [f"{site.url}/1", f"{site.url}/2"]
    assert (result.status, f"{site.url}/3" in result.err) == (1, True)
    assert [each.page.name for each in w4f.batch.run("names.w4f", "site.job", limit=2)] == ["Thé", "Mug"]


@pytest.mark.slow
def test_run_on_two_processes(job, w4fc):
    assert w4fc("run", "names.w4f", "site.job", "--jobs", 2).rows == NAMES


def test_a_spec_with_other_kinds_reads_every_page(job, w4fc, write):
    result = w4fc("run", write("any.w4f", "EXTRACTION_RULES { name: str | None = h1.txt; }"), "site.job")
    assert result.rows == [{"name": None}, *NAMES]
    assert "has no kind Page" in result.err


def test_a_job_is_known_by_its_content_and_is_not_overwritten(job, w4fc):
    Path("site.job").rename("crawl")
    assert w4fc("run", "names.w4f", "crawl").rows == NAMES
    assert "is an input" in w4fc("run", "names.w4f", "crawl", "-o", "crawl").err


def test_explain_takes_a_failed_page_or_the_one_named(job, w4fc, site):
    result = w4fc("explain", "site.w4f", "site.job")
    assert (result.status, "DRY" in result.out, f"{site.url}/3" in result.err) == (1, True, True)
    result = w4fc("explain", "site.w4f", "site.job", "--url", f"{site.url}/2")
    assert (result.status, "Mug" in result.out) == (0, True)
    assert "Thé" in w4fc("eval", "h1.txt", "site.job", "--url", f"{site.url}/1").out
    assert "holds no page" in w4fc("explain", "site.w4f", "site.job", "--url", f"{site.url}/4").err


def test_drift_and_repair(job, w4fc, write):
    write("item.w4f", 'EXTRACTION_RULES Item { name: str = css("h1.old").txt; }')
    write("item.pages/1.html", '<h1 class="old">Thé</h1><p class="price">4')
    write("item.pages/2.html", '<h1 class="old">Mug</h1><p class="price">7')
    assert w4fc("test", "item.w4f", "--update").status == 0
    assert "on 3 of 3 pages" in w4fc("drift", "item.w4f", "site.job").out
    assert w4fc("repair", "item.w4f", "site.job", "-o", "item.w4f").status == 0
    assert w4fc("run", "item.w4f", "site.job").rows == NAMES


def test_a_failed_page_is_looked_at_without_a_request(job):
    assert b"Pot" in job.stored_failure(0).data


@pytest.mark.parametrize("arguments", [["-o", "a.warc.gz"], ["-o", "a.warc", "--format", "warc"]])
def test_a_warc_file_has_every_page_as_it_came(job, w4fc, site, arguments):
    w4fc("export", "site.job", *arguments)
    with open(arguments[1], "rb") as file:
        records = [
            (each.rec_headers, each.content_stream().read())
            for each in ArchiveIterator(file, check_digests="raise")
            if each.rec_type == "response"
        ]
    assert [head["WARC-Target-URI"] for head, _ in records] == [f"{site.url}/{each}" for each in ("", 1, 2, 3)]
    assert records[1][1].startswith(b"<h1>Th\xe9")
    assert datetime.fromisoformat(records[0][0]["WARC-Date"]) < datetime.now(UTC)
    assert job.export("items.warc", kind="Item") == 3
    assert w4fc("run", "names.w4f", "items.warc").rows == NAMES


def test_a_warc_file_has_no_rows(job, w4fc):
    result = w4fc("export", "site.job", "--format", "warc", "--rows", "items")
    assert (result.status, "--rows" in result.err) == (2, True)


def test_a_job_without_pages_says_so(site, crawl, w4fc):
    crawl(SPEC, site.page("/", "<p>"), "--no-keep-pages")
    for command in (["run", "site.w4f"], ["explain", "site.w4f"], ["export", "-o", "a.warc"]):
        result = w4fc(*command, "site.job")
        assert (result.status != 0, "no stored pages" in result.err) == (True, True), result.err
    assert not Path("a.warc").exists()
