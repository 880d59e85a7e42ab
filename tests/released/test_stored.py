"""What users stored with a release opens whole. The files beside this one were written by the release of that name."""

import shutil
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest

from tests.released.harbour import PAGES
from tests.retrieval import chromium
from tests.support import w4fc
from w4f.crawl import Job

RELEASE = Path(__file__).with_name("b095d00")


@pytest.fixture
def site(serve):
    return serve(PAGES)


def restore(name, site, folder):
    """The job of a dump, moved to the port that the site has now."""
    script = (RELEASE / f"{name}.sql").read_text(encoding="utf-8").replace("127.0.0.1:8000", site.host)
    with closing(sqlite3.connect(folder / "harbour.job")) as connection:
        connection.executescript(script)
    return Job(folder / "harbour.job")


def assert_whole(job, site):
    assert [*job.rows("Home")] == [{"title": "Harbour", "shops": f"{site.url}/shops", "news": f"{site.url}/news"}]
    assert [*job.rows("Shops")] == [
        {
            "title": "Shops 1",
            "shops": [{"name": "Quay", "fee": Decimal("4.50")}, {"name": "Café", "fee": Decimal("1200.00")}],
            "next": f"{site.url}/more",
        },
        {"title": "Shops after Café", "shops": [{"name": "Pier", "fee": Decimal("3.00")}], "next": None},
    ]
    assert [row["title"] for row in job.rows("News")] == ["News 1", "News 2"]


def test_a_finished_job_gives_its_rows_and_fetches_nothing(site, tmp_path):
    job = restore("done", site, tmp_path)
    assert_whole(job, site)
    assert job.run().state == "done"
    assert_whole(job, site)
    assert site.paths == []


def test_a_half_done_job_sends_its_queued_post_and_makes_its_queued_click(site, tmp_path):
    chromium.program()
    job = restore("half-done", site, tmp_path)
    assert job.status().queued == 2
    result = w4fc("crawl", RELEASE / "harbour.w4f", f"{site.url}/", "--job", job.path, "--delay", 0)
    assert result.returncode == 0, result.stderr
    assert_whole(job, site)
    posts = [(seen.path, seen.headers["referer"]) for seen in site.log if seen.method == "POST"]
    assert posts == [("/more", f"{site.url}/shops")]
    assert not {"/", "/shops"} & {*site.paths}


def test_saved_pages_give_their_saved_results(tmp_path):
    shutil.copytree(RELEASE, tmp_path, dirs_exist_ok=True)
    result = w4fc("test", tmp_path / "harbour.w4f")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "2 ok")
