"""A job in PostgreSQL: 1, 2 and 4 workers on a slow site, a worker that is killed, and the store's own ceiling."""

import argparse
import asyncio
import json
import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener
from uuid import uuid4

import w4f
from benchmarks.crawling.shop import Connection, page, response
from tests.postgres import running_postgres
from w4f.compiler import wrapper_of
from w4f.crawl import Job, Settings
from w4f.crawl.discovery.targets import digest
from w4f.crawl.shared.worker import JobWorker
from w4f.crawl.spider import PageResult
from w4f.crawl.store import open_store
from w4f.crawl.store.postgres.leases import HostWish, Lease
from w4f.crawl.store.records import StoredBody, StoredDocument, Target, Task
from w4f.crawl.stored_pages.documents import Copy, Documents
from w4f.hel.diagnostics import Source
from w4f.runtime.session import Session

WORKERS = (1, 2, 4)
LATENCY = 0.1
SPEC = """
EXTRACTION_RULES Index { items: list[Link[Item]] = css("a")[*].click(); }
EXTRACTION_RULES Item { title: str = css("h1").txt; reviews: list[str] = css(".review b")[*].txt; }
"""
# For the store alone: a list links to so many new pages, and a stored body has so many bytes.
LINKS_A_LIST = 20
BODY_BYTES = 1000
HOSTS_A_STATEMENT = 100


class Site(NamedTuple):
    title: str
    concurrency: int
    reviews: int
    pages: int


SITES = (Site("3 kB", 16, 0, 1000), Site("500 kB", 64, 10_000, 400))


class SlowShop(Connection):
    """Answers late. `/report` tells the most requests that it has had at once, and when each item was asked for."""

    reviews, under_way, most, arrivals = "", 0, 0, ()

    def answer(self, path: str, request: str) -> None:
        if path == "/report":
            self.transport.write(response("200 OK", json.dumps([SlowShop.most, SlowShop.arrivals]).encode()))
            return
        SlowShop.under_way += 1
        SlowShop.most = max(SlowShop.most, SlowShop.under_way)
        asyncio.get_running_loop().call_later(LATENCY, self.finish, path)

    def finish(self, path: str) -> None:
        SlowShop.under_way -= 1
        html = page(path) or ""
        if path.startswith("/item"):
            SlowShop.arrivals.append(time.monotonic())
            html += SlowShop.reviews
        self.transport.write(response("200 OK", html.encode()))


def serve(listener: socket.socket, reviews: int) -> None:
    SlowShop.reviews = '<div class="review"><i>Five</i> stars, and more</div>' * reviews
    SlowShop.arrivals = []

    async def forever():
        await (await asyncio.get_running_loop().create_server(SlowShop, sock=listener, backlog=256)).serve_forever()

    asyncio.run(forever())


@contextmanager
def serving(site: Site) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        shop = multiprocessing.Process(target=serve, args=[listener, site.reviews], daemon=True)
        shop.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            shop.terminate()


def report_of(url: str) -> tuple[int, list[float]]:
    return json.load(build_opener(ProxyHandler({})).open(f"{url}/report"))


def start_workers(count: int, spec: Path, url: str, site: Site, address: str, *flags: str) -> list[subprocess.Popen]:
    command = [sys.executable, "-m", "w4f.cli", "crawl", spec, f"{url}/index/0", "--job", address, *flags]
    command += ["--delay", "0", "--concurrency", str(site.concurrency), "--limit", str(site.pages + 1)]
    return [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(count)]


def await_success(workers: list[subprocess.Popen]) -> None:
    for worker in workers:
        said = worker.communicate()[1]
        if worker.returncode:
            sys.exit(said)


def check_and_delete(job: Job, pages: int) -> None:
    titles = [row["title"] for row in job.rows("Item")]
    if not len(titles) == len(set(titles)) == pages:
        sys.exit("a row was lost or doubled")
    job.delete()


def crawl(server: str, spec: Path, site: Site, workers: int) -> None:
    """Whole commands, started together. The rate is taken at the site, from its first item to its last."""
    address = f"{server}#{uuid4().hex}"
    with serving(site) as url:
        await_success(start_workers(workers, spec, url, site, address))
        most, arrivals = report_of(url)
    check_and_delete(Job(address), site.pages)
    if len(arrivals) != site.pages:
        sys.exit("a page was fetched twice")
    rate = site.pages / (arrivals[-1] - arrivals[0] + LATENCY)
    print(f"| {site.title} | {site.concurrency} | {workers} | {rate:,.0f} | {most} |", flush=True)


def takeover(server: str, spec: Path, site: Site, lease: float) -> None:
    """One of three workers is killed when half of the pages have been asked for."""
    address = f"{server}#{uuid4().hex}"
    with serving(site) as url:
        victim, *others = start_workers(3, spec, url, site, address, "--lease", str(lease))
        while victim.poll() is None and len(report_of(url)[1]) < site.pages // 2:
            time.sleep(LATENCY)
        victim.kill()
        killed_at = time.monotonic()
        victim.communicate()
        await_success(others)
        seconds, repeats = time.monotonic() - killed_at, len(report_of(url)[1]) - site.pages
    check_and_delete(Job(address), site.pages)
    print(f"\nThe others ended with status 0, {seconds:.1f} s after a worker was killed; {repeats} pages came twice.")


def made_up(task: Task) -> PageResult:
    """What a page might give. Each list leads to two more, so the queue never runs dry."""
    links = []
    if task.kind == "Index":
        for at, kind in enumerate(["Index"] * 2 + ["Item"] * (LINKS_A_LIST - 2)):
            url = f"http://{task.host}/{task.id}/{at}"
            links.append(Target(f"{kind} GET {url} ", kind, url, task.host))
    body = StoredBody(os.urandom(24), os.urandom(BODY_BYTES))
    document = StoredDocument(digest(task.key), task.request, body.digest, None, time.time(), time.time())
    data = json.dumps({"title": f"Item {task.id}", "reviews": ["Five stars, and more"] * 4})
    return PageResult(task.request, data, data, links, [], None, copy=Copy(document, body))


def settle(address: str, seconds: float, start) -> None:
    """A worker's own ledger, with pages that take no time to fetch or to extract."""
    job, fetcher = Job(address), wrapper_of(w4f.loads(SPEC)).fetcher(Session())
    with open_store(job.path) as store:
        with store.transaction():
            worker = JobWorker(store, uuid4().hex, job.settings.lease)
        throttle = worker.throttle(fetcher, job.settings, store.get("start_hosts"))
        ledger = worker.ledger(store, job.settings, throttle, fetcher, Documents(fetcher, keep_pages=True), 1)
        with worker.renewing():
            start.wait()
            deadline, claimed = time.monotonic() + seconds, []
            while time.monotonic() < deadline:
                claimed = ledger.settle([(task, made_up(task)) for task, _ in claimed])
            ledger.end("paused", "", 0)


def ceiling(server: str, workers: int, seconds: float) -> None:
    address = f"{server}#{uuid4().hex}"
    job = Job.create(address, Source(SPEC), urls=["http://127.0.0.1/"], concurrency=64)
    job.prepare()
    start = multiprocessing.Barrier(workers)
    processes = [multiprocessing.Process(target=settle, args=[address, seconds, start]) for _ in range(workers)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
        if process.exitcode:
            sys.exit("a worker has failed")
    done = job.status().done
    with open_store(job.path) as store:
        select = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables WHERE schemaname = ?"
        size = store.connection.execute(select, [store.connection.schema]).fetchone()[0]
        turns = f"{turns_a_second(store, seconds / 4):,.0f}" if workers == 1 else ""
    job.delete()
    print(f"| {workers} | {done / seconds:,.0f} | {size / done:,.0f} | {turns} |", flush=True)


def turns_a_second(store, seconds: float) -> float:
    """On one connection. A request to a host with a delay is told of three times: when it is due, sent and over."""
    lease = Lease(store.connection, "turns", 60)
    lease.begin()
    store.connection.execute("SET synchronous_commit = off")
    hosts = sorted(f"{at}.example" for at in range(HOSTS_A_STATEMENT))
    deadline, turns = time.monotonic() + seconds, 0
    while time.monotonic() < deadline:
        for requests, wanted in ((0, 1), (1, 0), (0, 0)):
            answers = lease.take_turns(4, [HostWish(host, requests, wanted, False, 1e-6, -1) for host in hosts])
            turns += sum(granted for granted, _ in answers)
    lease.end()
    return turns / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small size, to see that it runs")
    parser.add_argument("--server", metavar="ADDRESS", help="a PostgreSQL of your own, not a temporary one")
    parser.add_argument("--only", choices=["site", "takeover", "store"])
    options = parser.parse_args()
    sites = [site._replace(pages=50) for site in SITES] if options.quick else SITES
    lease, seconds = (2, 0.5) if options.quick else (Settings.lease, 4)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        server = options.server or stack.enter_context(running_postgres(fsync=True)).url
        spec = Path(folder, "shop.w4f")
        spec.write_text(SPEC, encoding="utf-8")
        if options.only in (None, "site"):
            print(f"One host that answers after {LATENCY} s.\n")
            print("| page | concurrency | workers | pages a second | most requests at once |\n|---|--:|--:|--:|--:|")
            for site in sites:
                for workers in WORKERS:
                    crawl(server, spec, site, workers)
        if options.only in (None, "takeover"):
            takeover(server, spec, sites[0], lease)
        if options.only in (None, "store"):
            print(
                "\nThe store alone.\n\n| workers | pages a second | bytes a page | turns a second |\n|--:|--:|--:|--:|"
            )
            for workers in WORKERS:
                ceiling(server, workers, seconds)


if __name__ == "__main__":
    main()
