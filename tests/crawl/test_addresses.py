"""The commands take a job's address, and its password goes nowhere but to the server."""

import sys
from pathlib import Path

import pytest

from tests.batch.test_cluster import dask
from tests.crawl.shops import LINKS, TEAS, node
from w4f.crawl import Job, JobError
from w4f.database import DatabaseError, place_of

__all__ = ["dask"]


@pytest.mark.parametrize(
    ("given", "shown", "password"),
    [
        ("postgresql://ada@db/shop#teas", "postgresql://ada@db/shop#teas", None),
        ("postgres://ada:s3%2Fcret@db:5433/shop#teas", "postgresql://ada@db:5433/shop#teas", "s3/cret"),
        ("PostgreSQL+psycopg://ada:s3/c#r@e?t@db/shop#teas", "postgresql://ada@db/shop#teas", "s3/c#r@e?t"),
        ("postgresql://ada:s3#cret@db/shop", "postgresql://ada@db/shop", "s3#cret"),
        ("postgresql://db:1/shop?password=s3@cret&user=a@b#t", "postgresql://db:1/shop?user=a@b#t", "s3@cret"),
        ("postgresql://[::1]:1/shop?user=a@b#t%20x", "postgresql://[::1]:1/shop?user=a@b#t%20x", None),
    ],
)
def test_a_password_is_kept_apart(given, shown, password):
    address = place_of(given)
    assert (str(address), dict(address.passwords).get("password")) == (shown, password)
    assert "cret" not in repr(address)


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ("postgresql:/ada:s3cret@db/shop#teas", "two slashes"),
        (Path("postgres://ada:s3cret@db/shop#teas"), "two slashes"),
        ("host=db user=ada password=s3cret", "be written as postgresql://"),
        ("jdbc:postgresql://db/shop?password=s3cret", "be written as postgresql://"),
    ],
)
def test_a_miswritten_address_is_not_taken_for_a_file_and_its_password_is_not_shown(given, advice):
    with pytest.raises(DatabaseError, match=advice) as refusal:
        place_of(given)
    assert "cret" not in str(refusal.value)


def test_the_password_of_a_web_address_is_not_repeated(w4fc, serve):
    url = serve(otherwise="<h1>No table</h1>").url.replace("//", "//ada:s3cret@")
    for command in ("tables", "check"):
        said = w4fc(command, url).err
        assert "ada@" in said and "cret" not in said


def test_a_file_may_be_named_for_a_host():
    assert place_of("host=db/day=1.job") == Path("host=db/day=1.job")


def test_a_missing_extra_says_how_to_install_it(w4fc, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert 'pip install ".[postgres]"' in w4fc("status", "postgresql://ada@/shop?host=/nowhere#teas").err


@pytest.mark.slow
def test_no_message_has_the_password(w4fc, write, postgres, tmp_path, closed_port):
    spec, secret = write("teas.w4f", TEAS), postgres.url.replace("w4f@", "w4f:s3cret@")
    wrong = [f"{secret}&nonsense=1#a", f"postgresql://ada:s3cret@/db?host={tmp_path}#a", secret.replace("ql:", "q:")]
    write("page.html", "<li><a href='http://127.0.0.1/'>a</a>")
    calls = [["status", secret], ["status", "a", secret], ["status", f"{secret}#absent"], ["status", f"{secret}#\n"]]
    for address in wrong:
        calls += [["export", address], ["crawl", spec, closed_port, "--job", address], ["run", spec, address]]
        calls.append(["run", spec, "page.html", "-o", address])
    for call in calls:
        result = w4fc(*call)
        assert result.refused and "cret" not in result.err + result.out, call


@pytest.mark.slow
def test_the_commands_take_an_address(w4fc, write, teas, address, postgres):
    spec, address = write("teas.w4f", TEAS), address.replace("w4f@", "w4f:s3cret@")
    crawl = ["crawl", spec, teas.url, "--job", address, "--delay", 0]
    assert w4fc(*crawl).status == 0
    teas.price_class = "cost"
    said = w4fc(*crawl, "--refresh").err + w4fc("status", address).out
    assert "pass: 2" in said and "w4fc repair" in said and "cret" not in said
    write("teas.w4f", TEAS.replace(".price", ".cost"))
    assert "--update-spec" in w4fc(*crawl).err
    assert w4fc(*crawl, "--update-spec").status == 0
    rows = w4fc("export", address, "--kind", "Tea").rows
    assert [row["price"] for row in rows] == [*map(float, teas.prices.values())]
    assert sorted(w4fc("run", spec, address, "--kind", "Tea").rows, key=str) == rows
    dump = postgres.call("pg_dump", "-n", f"w4f_{place_of(address).name}", postgres.url)
    assert "t6" in dump and "s3cret" not in dump
    with place_of(address).connect() as connection:
        assert connection.info.password == "s3cret"


@pytest.mark.slow
def test_sitemaps_and_files(serve, address, write, tmp_path):
    server = serve({"/tea": node("tea", "/tea.pdf"), "/tea.pdf": "leaves"})
    entry = f"<url><loc>{server.url}/tea</loc><lastmod>2024-03-04</lastmod></url>"
    server.pages["/map.xml"] = f"<urlset>{entry}</urlset>"
    spec = write("papers.w4f", "EXTRACTION_RULES { paper: File = a.getAttr(href); }")
    job = Job.create(address, spec, sitemaps=[f"{server.url}/map.xml"], delay=0, files=tmp_path / "papers")
    assert [job.run().state, job.run(refresh=True).state, len(server.hits("/tea"))] == ["done", "done", 1]
    assert [Path(row["paper_path"]).read_text() for row in job.rows()] == ["leaves"]


@pytest.mark.slow
def test_odd_names_and_links_stay_text(serve, postgres, write):
    long, name = "".join(map(str, range(3000))), 'a"; DROP ? $1 %s {}'
    links = [f"/{long}", f"http://{long}.example/", "/a%00?b=\\'"]
    server = serve(otherwise=lambda seen: node("x", *links))
    job = Job.create(f"{postgres.url}#{name}", write("nodes.w4f", LINKS), urls=[server.url], delay=0)
    status = job.run()
    assert (status.state, status.done, status.skipped) == ("done", 3, 1)


@pytest.mark.slow
def test_a_later_format_and_a_foreign_schema_are_left_alone(postgres, address, write, closed_port):
    spec, schema = write("nodes.w4f", LINKS), f"w4f_{place_of(address).name}"
    Job.create(address, spec, urls=[closed_port])
    postgres.psql("DROP ROLE IF EXISTS guest; CREATE ROLE guest LOGIN")
    with pytest.raises(JobError, match=f"this user may not use the schema {schema}"):
        Job(address.replace("w4f@", "guest@"))
    postgres.psql(f"UPDATE {schema}.format SET version = 2")
    with pytest.raises(JobError, match="has format 2, and this release reads up to 1"):
        Job(address)
    postgres.psql(f"DROP TABLE {schema}.format")
    with pytest.raises(JobError, match="is not a crawl's job"):
        Job.create(address, spec, urls=[closed_port])


@pytest.mark.slow
def test_a_cluster_runs_the_workers(w4fc, write, teas, address, dask):
    dask.workers(2)
    crawl = ["crawl", write("teas.w4f", TEAS), teas.url, "--scheduler", dask.address, "--delay", 0]
    assert "cannot share a job file" in w4fc(*crawl, "--job", "teas.job").err
    assert (w4fc(*crawl, "--job", address).status, len(teas.asked())) == (0, 10)
    assert (w4fc(*crawl, "--job", address, "--refresh").status, len(teas.asked())) == (0, 10)
    assert (Job(address).status().pass_number, len([*Job(address).rows("Tea")])) == (2, 7)
