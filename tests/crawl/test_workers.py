"""Several workers share a job in PostgreSQL, and it ends with exactly the rows of an undisturbed crawl."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise
from threading import Barrier, Event, Lock

import pytest

from tests.crawl.shops import KINDS, LINKS, TEAS, everything, job_of, node, shop_of
from tests.retrieval.servers import Reply
from w4f.crawl import Job, JobError
from w4f.crawl.store import open_store
from w4f.database import place_of
from w4f.hel.diagnostics import Source

pytestmark = pytest.mark.slow
LEASE = 3


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def together(count, address, spec, url, refresh=False, **settings):
    """Workers that begin at the same moment, each with its number as its secret password for the site."""
    barrier = Barrier(count)

    def work(number):
        barrier.wait()
        own = url.replace("://", f"://worker:{number}@")
        return Job.create(address, Source(spec), urls=[own], **{"delay": 0} | settings).run(refresh=refresh)

    with ThreadPoolExecutor(count) as pool:
        return [*pool.map(work, range(count))]


class Busy:
    """A site that takes its time, and notes the most requests that it has had at once."""

    def __init__(self, pages, seconds):
        self.pages, self.seconds = pages, seconds
        self.now = self.most = 0
        self.lock = Lock()

    def __call__(self, seen):
        with self.lock:
            self.now += 1
            self.most = max(self.most, self.now)
        time.sleep(self.seconds)
        with self.lock:
            self.now -= 1
        return self.pages(seen)


def wide(count):
    return lambda seen: node(seen.path, *(f"/{at}" for at in range(count if seen.path == "/" else 0)))


def workers_seen(server):
    return {each.headers["authorization"] for each in server.log if each.path != "/robots.txt"}


@pytest.fixture
def expected(serve, tmp_path):
    """expected(server) gives the rows of one worker with a file."""

    def expected(server):
        job = job_of(tmp_path, KINDS, server.url)
        job.run()
        server.log.clear()
        return everything(job)

    return expected


def test_workers_that_begin_together_fetch_each_page_once_within_the_concurrency(serve, address, expected):
    server = serve(otherwise=shop_of(3, 3, 10))
    rows = expected(server)
    server.otherwise = site = Busy(server.otherwise, 0.1)
    statuses = together(3, address, KINDS, server.url, concurrency=3)
    assert [(each.state, each.done) for each in statuses] == [("done", 100)] * 3
    assert len(server.paths) == len(set(server.paths)) == 100
    assert (everything(Job(address)), site.most) == (rows, 3)
    assert len(workers_seen(server)) > 1


def test_the_delay_and_the_limit_hold_across_workers(serve, address):
    server = serve(otherwise=wide(60))
    statuses = together(3, address, LINKS, server.url, delay=0.1, limit=30, concurrency=3)
    assert ({each.done for each in statuses}, len(server.paths)) == ({30}, 30)
    times = [each.time for each in server.log]
    # The server may note a request late, so it is the span of many that counts.
    assert all(later - earlier > 0.7 for earlier, later in pairwise(times[::10]))
    assert len(workers_seen(server)) > 1


def test_a_retry_after_holds_back_every_worker(serve, address):
    refused = []

    def page(seen):
        if not refused and len(workers_seen(server)) > 1:
            refused.append(seen.time)
            return Reply("", 429, {"Retry-After": "3"})
        return wide(30)(seen)

    server = serve({"/robots.txt": ""}, otherwise=page)
    together(2, address, LINKS, server.url, delay=0.1)
    assert [each.path for each in server.log if 1.5 < each.time - refused[0] < 3] == []


def test_workers_that_refresh_or_update_together_do_it_once(teas, address):
    together(1, address, TEAS, teas.url)
    teas.server.otherwise, teas.prices["t1"] = Busy(teas.answer, 0.3), "9.00"
    assert {each.pass_number for each in together(2, address, TEAS, teas.url, refresh=True)} == {2}
    assert [row["name"] for row in Job(address).changes("Tea")] == ["t1"]
    teas.asked()
    together(2, address, TEAS.replace("price:", "cost:"), teas.url, update_spec=True)
    assert ([str(row["cost"]) for row in Job(address).rows("Tea")], teas.asked()) == ([*teas.prices.values()], [])


def test_a_running_job_refuses_other_work_and_pauses_on_all_workers(serve, address):
    server = serve(otherwise=wide(500))
    jobs = [Job.create(address, Source(LINKS), urls=[server.url], delay=0.1) for _ in range(2)]
    for job in jobs:
        job.start()
    with pytest.raises(JobError, match=r"other settings \(delay 0.1\)"):
        Job.create(address, Source(LINKS), urls=[server.url], delay=0)
    with pytest.raises(JobError, match="in use by workers with another spec"):
        Job.create(address, Source(LINKS.replace("name", "title")), urls=[server.url], delay=0.1, update_spec=True)
    for refused in (jobs[0].delete, jobs[0].configure):
        with pytest.raises(JobError, match="in use"):
            refused()
    Job(address).pause()
    assert ([job.wait(30) for job in jobs][-1].state, [job.runs_here for job in jobs]) == ("paused", [False, False])
    jobs[0].delete()
    with pytest.raises(JobError, match="there is no job"):
        Job(address)


class Faults:
    """A shop that holds back its items until it is `open`, and the commands that crawl it."""

    def __init__(self, serve, expected, address, spec, stack):
        self.address, self.spec, self.stack, self.open = address, spec, stack, Event()
        self.shop = shop_of(2, 2, 15)
        self.server = serve(otherwise=self.shop)
        self.rows = expected(self.server)
        self.server.otherwise = self.page

    def page(self, seen):
        if seen.path.startswith("/i/") and not self.open.is_set():
            self.open.wait(60)
            return self.stale(seen)
        return self.shop(seen)

    def stale(self, seen):
        return self.shop(seen)

    def worker(self):
        call = ["crawl", self.spec, self.server.url, "--job", self.address, "--delay", "0", "--lease", str(LEASE)]
        process = subprocess.Popen([sys.executable, "-m", "w4f.cli", *call], stderr=subprocess.PIPE, text=True)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def holding_worker(self):
        """One that has pages under way."""
        process = self.worker()
        until(lambda: any(path.startswith("/i/") for path in self.server.paths))
        return process

    def end_well(self, *processes):
        for process in processes:
            said = process.communicate(timeout=90)[1]
            assert (process.returncode, said.splitlines()[-1]) == (0, "state: done"), said
        assert everything(Job(self.address)) == self.rows


@pytest.fixture
def faults(serve, expected, address, write):
    with ExitStack() as stack:
        faults = Faults(serve, expected, address, write("shop.w4f", KINDS), stack)
        stack.callback(faults.open.set)
        yield faults


def test_the_others_take_over_from_a_killed_worker(faults):
    victim, other = faults.holding_worker(), faults.worker()
    victim.kill()
    faults.open.set()
    faults.end_well(other)


@pytest.mark.parametrize("is_taken_over", [True, False])
def test_a_frozen_worker_that_comes_back_writes_nothing_of_what_it_held(faults, is_taken_over):
    faults.stale = lambda seen: "<h1>Stale</h1>"
    frozen = faults.holding_worker()
    frozen.send_signal(signal.SIGSTOP)
    faults.open.set()
    if is_taken_over:
        assert Job(faults.address).run().state == "done"
    else:
        until(lambda: Job(faults.address).status().state == "paused")
    frozen.send_signal(signal.SIGCONT)
    faults.end_well(frozen)


def test_a_worker_that_freezes_inside_a_transaction_holds_up_the_others_only_for_its_lease(serve, address):
    job = Job.create(address, Source(LINKS), urls=[serve(otherwise=wide(3)).url], delay=0, lease=LEASE)
    with open_store(job.path) as frozen, pytest.raises(JobError), frozen.transaction():
        # As in the middle of a message, where the server's own time-out does not count.
        frozen.connection.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        frozen.set(title="never")
        assert job.run().done == 4
    assert job.status().start != "never"


def test_workers_outlast_a_crash_of_the_server(faults, postgres):
    workers = [faults.holding_worker(), faults.worker()]
    until(lambda: postgres.psql(f'SELECT count(*) FROM "w4f_{place_of(faults.address).name}".workers').strip() == "2")
    postgres.call("pg_ctl", "restart", "-D", "data", "-l", "log", "-m", "immediate")
    faults.open.set()
    faults.end_well(*workers)


def test_ctrl_c_stops_only_its_own_worker(faults):
    leaving = faults.holding_worker()
    staying = Job(faults.address)
    staying.start()
    leaving.send_signal(signal.SIGINT)
    assert leaving.wait(60) == 130
    faults.open.set()
    assert (staying.wait(60).state, everything(staying)) == ("done", faults.rows)


def test_workers_share_many_hosts_and_agree_on_one_that_is_down(serve, address, closed_port):
    sites = [Busy(wide(8), 0.05) for _ in range(6)]
    servers = [serve(otherwise=site) for site in sites]
    links = [*(each.url for each in servers), *(f"{closed_port}/{at}" for at in range(3)), "http://other.example/"]
    home = serve({"/": node("home", *links)})
    statuses = together(3, address, LINKS, home.url, concurrency=1, retries=0, allow_hosts=["127.0.0.1"])
    assert {(each.state, each.done, each.failed, each.skipped) for each in statuses} == {("failed", 55, 3, 1)}
    assert ({len(each.paths) for each in servers}, {site.most for site in sites}) == ({9}, {1})
