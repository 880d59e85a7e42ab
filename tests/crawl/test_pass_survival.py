"""An update, a refresh or a migration that is killed, or meets a full disk, ends as an undisturbed one does."""

import json
import random
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from tests.crawl.format_1 import to_format_1
from tests.crawl.shops import LINKS, TEAS, TeaShop, job_of, names, node
from w4f.crawl import Job

pytestmark = pytest.mark.slow
WITH_LEAF = TEAS.replace("h1.txt;", "h1.txt; leaf: str = i.txt;")
# Each run is a fork, which spares it the imports. It kills itself as the job's file is given its nth statement.
RUNS = """
import functools, itertools, json, os, sqlite3, sys, w4f.compiler, w4f.crawl.scheduler
from w4f.crawl import Job
from w4f.hel.diagnostics import Source
connect = sqlite3.connect
compiled = functools.cache(lambda spec: w4f.compiler.load_module(w4f.compiler.check(Source(spec))))

def doomed(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda sql: word in sql and next(counted) == last and os.kill(os.getpid(), 9))
    return connection

for line in sys.stdin:
    path, spec, url, refresh, word, last = json.loads(line)
    compiled(spec)
    if not (child := os.fork()):
        sqlite3.connect, counted = doomed, itertools.count()
        Job.create(path, Source(spec), urls=[url], update_spec=True, delay=0).run(refresh=refresh)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.fixture(scope="module")
def is_killed():
    """Runs a job, and kills it at the statement number `last` of those that hold `word`, if it comes that far."""
    with subprocess.Popen(
        [sys.executable, "-c", RUNS], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as runs:

        def is_killed(job, spec, url, last, *, refresh=False, word=""):
            print(json.dumps([str(job.path), spec, url, refresh, word, last]), file=runs.stdin, flush=True)
            status = int(runs.stdout.readline())
            assert status in (0, -signal.SIGKILL)
            return status != 0

        yield is_killed


def prices(job):
    return {row["name"]: str(row["price"]) for row in job.rows("Tea")}


def version(job):
    with closing(sqlite3.connect(job.path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def test_an_update_that_is_killed_never_mixes_two_specs(serve, tmp_path, is_killed):
    teas = TeaShop(serve, 15)
    job = job_of(tmp_path, TEAS, teas.url)
    job.run()
    teas.asked()
    seen = set()
    for last in count(10, 25):
        if not is_killed(job, WITH_LEAF, teas.url, last):
            break
        rows = [*job.rows("Tea")]
        assert len({tuple(row) for row in rows}) <= 1
        seen.add((len(rows) == 15, any("leaf" in row for row in rows)))
    assert {(True, False), (False, True)} <= seen  # All the old rows, and some of the new.
    assert [row["leaf"] for row in job.rows("Tea")] == [f"leaf of {code}" for code in teas.prices]
    assert (job.status().state, teas.asked()) == ("done", [])


def test_a_refresh_that_is_killed_is_resumed_by_the_same_call(serve, tmp_path, is_killed):
    teas = TeaShop(serve, 15)
    job = job_of(tmp_path, TEAS, teas.url)
    job.run()
    job.run(refresh=True)
    teas.prices["t13"] = "1.00"
    del teas.prices["t14"]
    done = []
    for last in count(10, 25):
        is_killed(job, TEAS, teas.url, last, refresh=True)
        if (status := job.status()).pass_number == 3:
            if status.state == "done":
                break
            done.append(status.done)
            assert {row["name"] for row in job.changes("Tea")} <= {"t13", "t14"}
    assert done == sorted(done)
    assert len(set(done)) > 2
    assert prices(job) == teas.prices
    assert [(row["_change"], row["name"]) for row in job.changes("Tea")] == [("changed", "t13"), ("removed", "t14")]


def test_a_migration_that_is_killed_leaves_format_1_whole(teas, tmp_path, is_killed):
    job = job_of(tmp_path, TEAS, teas.url, limit=6)
    job.run()
    rows = prices(job)
    to_format_1(job.path)
    job.path.chmod(0o644)
    before = shutil.copy(job.path, tmp_path / "before")
    assert (prices(job), [*job.documents()], job.path.read_bytes()) == (rows, [], before.read_bytes())
    for word in ("ALTER TABLE pages", "DROP TABLE pages_1", "ADD COLUMN note", "TRIGGER changed", "'settings', "):
        assert is_killed(job, TEAS, teas.url, 0, word=word)
        assert (version(job), prices(job), job.status().done) == (1, rows, 6)
    teas.asked()
    assert not is_killed(job, TEAS, teas.url, -1)
    assert (version(job), prices(job), len(teas.asked())) == (2, teas.prices, 4)
    assert stat.S_IMODE(job.path.stat().st_mode) == 0o600


def test_a_job_of_format_1_is_updated_by_fetching_and_is_refreshed(teas, crawl):
    for flag, said in (("--update-spec", "no stored copy of 10 of its pages"), ("--refresh", "pass: 2")):
        Path("site.job").unlink(missing_ok=True)
        teas.prices["t1"] = "1.50"
        crawl(TEAS, teas.url)
        to_format_1(Path("site.job"))
        teas.prices["t1"] = "2.00"
        result = crawl(WITH_LEAF if flag == "--update-spec" else TEAS, teas.url, flag)
        assert (result.status, prices(Job("site.job"))) == (0, teas.prices)
        assert said in result.err
    assert [row["name"] for row in Job("site.job").changes("Tea")] == ["t1"]


@pytest.mark.parametrize("flag", [None, "--refresh", "--update-spec"])
def test_a_full_disk_is_a_clear_error_and_loses_nothing(serve, w4fc, write, flag):
    dice = random.Random(1)

    def page(seen):
        return node(dice.randbytes(10_000).hex(), f"/{min(int(seen.path[1:]) + 1, 19)}")

    server = serve({f"/{at}": page for at in range(20)})
    command = ["crawl", write("a.w4f", LINKS), f"{server.url}/0", "--job", "a.job", "--delay", 0]
    if flag:
        assert w4fc(*command).status == 0
        command.append(flag)
    if flag == "--update-spec":
        write("a.w4f", LINKS.replace("name:", "copy: str = h1.txt; name:"))
    full = w4fc(*command, largest_file=400_000)
    assert full.status != 0
    assert "a.job cannot be written" in full.err
    assert Job("a.job").status().state == "paused"
    assert names(Job("a.job"))
    assert w4fc(*command).status == 0
    job = Job("a.job")
    assert [f"<h1>{name}</h1>".encode() for name in names(job)] == [
        each.document.data[:20_009] for each in job.documents()
    ]
    assert (job.status().done, job.status().pass_number) == (20, 2 if flag == "--refresh" else 1)
