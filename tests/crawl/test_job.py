import csv
import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path
from threading import Event

import pytest

from tests.crawl.shops import KINDS, LINKS, job_of, names, node
from tests.retrieval.servers import Accounts, Reply
from tests.support import EXAMPLES, valid_xml, w4fc
from w4f.crawl import Job, JobError
from w4f.hel.diagnostics import Source

SITE = EXAMPLES / "site" / "site.w4f"


def test_the_states_of_a_job(serve, tmp_path):
    arrived, released = Event(), Event()
    server = serve(
        {"/": node("top", "/slow"), "/slow": lambda seen: arrived.set() or (released.wait(60) and node("slow", "/1"))}
    )
    server.otherwise = lambda seen: node(seen.path, f"/{int(seen.path[1:]) + 1}") if seen.path[1:].isdecimal() else None
    job = job_of(tmp_path, LINKS, server.url, delay=0.01)
    assert (job.status().state, job.status().queued) == ("ready", 1)
    job.start()
    assert arrived.wait(60)
    other = Job(job.path)
    assert (other.status().state, names(other), job.runs_here, other.runs_here) == ("running", ["top"], True, False)
    with pytest.raises(JobError, match="in use by another crawl"):
        other.run()
    (tmp_path / "spec.w4f").write_text(LINKS)
    second = w4fc("crawl", tmp_path / "spec.w4f", server.url, "--job", job.path)
    assert (second.returncode, "in use by another crawl" in second.stderr) == (2, True)
    assert "state: running" in w4fc("status", job.path).stdout
    other.pause()
    released.set()
    assert job.wait().state == "paused"
    job.start()
    other.cancel()
    assert (job.wait().state, job.status().reason, names(job)[0]) == ("failed", "cancelled", "top")
    server.otherwise = node("last")
    assert job.run().state == "done"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["job", "spec.w4f"]
    job.delete()
    assert not job.path.exists()


def test_another_spec_or_start_is_refused_but_windows_line_ends_are_not(closed_port, tmp_path):
    job_of(tmp_path, KINDS, closed_port)
    job_of(tmp_path, "\ufeff" + KINDS.replace("\n", "\r\n"), closed_port)
    with pytest.raises(JobError, match=r"the spec has changed since .* first on line 6"):
        job_of(tmp_path, KINDS.replace("Decimal", "float"), closed_port)
    with pytest.raises(JobError, match=f"another start: {closed_port}"):
        job_of(tmp_path, KINDS, f"{closed_port}/other")


def test_a_file_that_is_not_a_job_is_left_alone(closed_port, tmp_path):
    (tmp_path / "text").write_text("Notes that must not be lost.\n" * 20)
    with closing(sqlite3.connect(tmp_path / "database")) as connection:
        connection.execute("CREATE TABLE mine (a)")
    job_of(tmp_path, LINKS, closed_port, name="later")
    (tmp_path / "cut").write_bytes((tmp_path / "later").read_bytes()[:6000])
    with closing(sqlite3.connect(tmp_path / "later")) as connection:
        connection.execute("PRAGMA user_version = 9")
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    faults = {"text": "not a crawl's job", "database": "not a crawl's job", "later": "has format 9", "cut": "malformed"}
    for name, message in (faults | {"": "is a folder", "no/such": "no folder"}).items():
        with pytest.raises(JobError, match=message):
            job_of(tmp_path, LINKS, closed_port, name=name)
    with pytest.raises(JobError, match="there is no job"):
        Job(tmp_path / "absent")
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


def test_a_job_of_format_1_still_opens_and_resumes(serve, tmp_path, monkeypatch):
    """The job was paused on a site that is gone, so a proxy answers for that."""
    with closing(sqlite3.connect(tmp_path / "job")) as connection:
        connection.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
    proxy = serve({"/b": node("b", "/", "/a")})
    monkeypatch.setenv("http_proxy", proxy.url)
    job = Job(tmp_path / "job")
    assert names(job) == ["top", "a"]
    job.configure(limit=None)
    assert (job.run().state, names(job), len(proxy.paths)) == ("done", ["top", "a", "b"], 1)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ({"rule": "shops"}, "did you mean shop"),
        ({"rule": "search"}, "term is missing"),
        ({"arguments": {"site": "localhost"}}, "http or https address"),
        ({"urls": ["data:,x"]}, "http or https address"),
        ({"urls": ["http://127.0.0.1/"], "kind": "product"}, "did you mean Product"),
        ({"limit": 0}, "limit is a number from 1"),
        ({"delay": float("nan")}, "delay is a number"),
    ],
)
def test_a_wrong_start_makes_no_file(tmp_path, start, message):
    with pytest.raises(JobError, match=message):
        Job.create(tmp_path / "job", SITE, **start)
    assert not [*tmp_path.iterdir()]


@pytest.mark.usefixtures("credentials")
def test_no_secret_is_in_the_job_file(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("TEST_KEY", "key-of-the-api")

    def page(seen):
        links = [f"{each}?key={seen.query['key']}" for each in ("/next", "/missing")]
        return None if seen.path == "/missing" else node(seen.path, *links)

    server = serve(otherwise=Accounts(page))
    rule = 'start(site: Url) { URL: "$site$/"; PARAM: "key" = env("TEST_KEY"); }'
    spec = Source(f"RETRIEVAL_RULES {{ {rule} {Accounts.SPEC} }} {LINKS}")
    job = Job.create(tmp_path / "job", spec, arguments={"site": f"http://me:open-sesame@{server.host}"}, delay=0)
    assert (job.run().failed, names(job)) == (1, ["/", "/next"])
    assert server.hits("/next")[0].query == {"key": "key-of-the-api"}
    assert all("authorization" in each.headers for each in server.log)
    stored = b"".join(each.read_bytes() for each in tmp_path.iterdir())
    assert [each for each in (b"key-of", b"sesame", b"s3cret") if each in stored] == []
    monkeypatch.delenv("TEST_KEY")
    with pytest.raises(JobError, match="TEST_KEY, which is not set"):
        job.run()


@pytest.mark.usefixtures("credentials")
def test_a_crawl_stops_when_it_cannot_log_in_again(serve, tmp_path):
    def page(seen):
        if seen.path == "/":
            accounts.valid.clear()
            accounts.PASSWORD = "changed"
        return node(seen.path, "/1", "/2")

    accounts = Accounts(page, node("guest"))
    job = job_of(tmp_path, f"RETRIEVAL_RULES {{ {Accounts.SPEC} }} {LINKS}", serve(otherwise=accounts).url)
    status = job.run()
    assert (status.state, status.queued, names(job)) == ("failed", 2, ["/"])
    assert status.reason.startswith("the login failed")
    accounts.PASSWORD = Accounts.PASSWORD
    assert (job.run().state, names(job)) == ("done", ["/", "/1", "/2"])


def test_the_example_shop_from_the_command_line(shop, tmp_path):
    path = tmp_path / "shop.job"
    result = w4fc("crawl", SITE, f"site={shop}", "--job", path)
    assert (result.returncode, result.stdout) == (0, "")
    assert "50 done, 0 queued, 0 failed" in result.stderr
    result = w4fc("export", path, "--kind", "Product", "--with-parents", "--with-source", "--format", "csv")
    rows = [*csv.DictReader(io.StringIO(result.stdout))]
    assert (len(rows), result.returncode, result.stderr) == (40, 0, "")
    wanted = {"_source": f"{shop}/product/night-ferry-decaf", "Category.name": "Tea", "Card.price": "6.80"}
    assert rows[13].items() >= wanted.items()
    job = Job(path)
    assert job.export(tmp_path / "cards.xml", kind="Listing", rows="products", with_parents=True) == 40
    assert len(valid_xml((tmp_path / "cards.xml").read_text(encoding="utf-8"))) == 40
    job.export(tmp_path / "strings", format="nsl", kind="Product")
    assert json.loads((tmp_path / "strings").read_text(encoding="utf-8").splitlines()[0])[2] == "£6.50"
    with pytest.raises(JobError, match="the job itself"):
        job.export(path, format="sqlite")


@pytest.mark.parametrize(
    ("start", "kinds"),
    [({"rule": "stockists"}, {"Stockists": 3}), ({"rule": "search", "term": "pot"}, {"Listing": 1, "Product": 2})],
)
def test_the_example_shops_postbacks_and_search(shop, tmp_path, start, kinds):
    arguments = {"site": shop} | {name: value for name, value in start.items() if name != "rule"}
    assert Job.create(tmp_path / "job", SITE, rule=start["rule"], arguments=arguments).run().kinds == kinds


def test_failed_pages_are_listed_and_the_others_are_written(serve, tmp_path):
    url = serve({"/": node("top", "/gone\x9b", "/bare"), "/bare": "<p>"}, Reply("", 410)).url
    job = job_of(tmp_path, LINKS, url)
    job.run()
    result = w4fc("export", job.path)
    assert (result.returncode, json.loads(result.stdout)["name"]) == (1, "top")
    gone, bare = result.stderr.splitlines()
    assert gone == f"failed: {url}/gone%C2%9B: the server answered 410 Gone"
    assert bare.startswith(f"failed: {url}/bare: name (spec line 1) is missing")
    status = json.loads(w4fc("status", job.path, "--json").stdout)
    assert (status["state"], status["done"], len(status["failures"])) == ("failed", 1, 2)
