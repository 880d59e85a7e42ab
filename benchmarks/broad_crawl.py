"""A crawl of many slow hosts, some of which hang: its speed, its memory, and whether each host is spared."""

import argparse
import asyncio
import multiprocessing
import socket
import struct
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

from benchmarks.commands import Cost, measured
from benchmarks.crawling.crawlers import run_w4f
from benchmarks.crawling.shop import page, response
from tests.postgres import running_postgres
from w4f.crawl import Job
from w4f.crawl.fetching.event_loop import connection_limit, new_loop

LATENCY = 0.2
DELAY = 1
# The hosts that hang begin to answer only when the others are done, so that the crawl ends.
SPEC = f"""
OPTIONS {{ delay: {DELAY}; timeout: 600; }}
EXTRACTION_RULES Directory {{ hosts: list[Link[Listing]] = css("a")[*].click(); }}
EXTRACTION_RULES Listing {{ items: list[Link[Item]] = css("li.item a")[*].click(); }}
EXTRACTION_RULES Item {{ title: str = css("h1").txt; price: float = css(".price").txt; }}
"""
# Linux's option that has the kernel tell when data arrived, however late a busy server reads it.
SO_TIMESTAMPNS = 35
TIMESPEC = struct.Struct("ll")


class Hosts:
    """Shops of `items` pages on addresses of 127.0.0.0/8, and a directory of them. The first `hanging` hang."""

    def __init__(self, hosts: int, hanging: int, items: int) -> None:
        self.listeners = [listener(f"127.1.{at // 250}.{at % 250 + 1}") for at in range(hosts + hanging)]
        self.directory = listener("127.0.0.1")
        self._hanging = set(self.listeners[:hanging])
        self._items = items
        self._unanswered = hosts * (items + 2)  # With the listing and robots.txt.
        self._held = []
        self._arrivals = defaultdict(list)

    async def serve(self, report) -> None:
        self._loop, self._report = asyncio.get_running_loop(), report
        for each in (self.directory, *self.listeners):
            self._loop.add_reader(each, self._accept, each)
        await asyncio.Event().wait()

    def _accept(self, host: socket.socket) -> None:
        connection = host.accept()[0]
        self._loop.add_reader(connection, self._read, host, connection)

    def _read(self, host: socket.socket, connection: socket.socket) -> None:
        try:
            request, stamps, *_ = connection.recvmsg(65_536, socket.CMSG_SPACE(TIMESPEC.size))
        except ConnectionError:
            request = b""
        if not request:
            self._loop.remove_reader(connection)
            connection.close()
            return
        path = request.split()[1].decode()
        if host is self.directory:
            links = "".join(f'<a href="{url_of(each)}/list/0/{self._items}">shop</a>' for each in self.listeners)
            connection.sendall(response("200 OK", links.encode() if path == "/" else b""))
        elif host not in self._hanging:
            seconds, nanoseconds = TIMESPEC.unpack(stamps[0][2]) if stamps else (time.time(), 0)
            self._arrivals[host].append(seconds + nanoseconds / 1e9)
            self._loop.call_later(LATENCY, self._answer, connection, page(path) or "")
        elif self._unanswered:
            self._held.append(connection)
        else:
            connection.sendall(response("200 OK", b"<p>Closed"))

    def _answer(self, connection: socket.socket, html: str) -> None:
        connection.sendall(response("200 OK", html.encode()))
        self._unanswered -= 1
        if not self._unanswered:
            gaps = (later - earlier for times in self._arrivals.values() for earlier, later in pairwise(times))
            self._report.send((time.time(), min(gaps)))
            for each in self._held:
                each.sendall(response("200 OK", b""))


def listener(address: str) -> socket.socket:
    made = socket.create_server((address, 0))
    made.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
    return made


def url_of(host: socket.socket) -> str:
    return "http://{}:{}".format(*host.getsockname())


def run_workers(folder: Path, address: str, count: int, *arguments: str) -> tuple[Job, Cost]:
    """The cost has the CPU time of all the workers, and the memory of the largest."""
    (folder / "spec.w4f").write_text(SPEC, encoding="utf-8")
    command = ["-m", "w4f.cli", "crawl", folder / "spec.w4f", *arguments, "--job", address]
    with ThreadPoolExecutor(count) as pool:
        seconds, cpu_seconds, megabytes = zip(*pool.map(lambda _: measured(*command), range(count)), strict=True)
    return Job(address), Cost(max(seconds), sum(cpu_seconds), max(megabytes))


def measure(folder: Path, hosts: int, hanging: int, items: int, address: str | None, workers: int) -> None:
    site, (reports, report) = Hosts(hosts, hanging, items), multiprocessing.Pipe()
    server = multiprocessing.get_context("fork").Process(
        target=lambda: new_loop().run_until_complete(site.serve(report)), daemon=True
    )
    server.start()
    try:
        began = time.time()
        start = f"{url_of(site.directory)}/", "--allow-host", "127.1.*"
        job, cost = run_workers(folder, address, workers, *start) if address else run_w4f(folder, SPEC, *start)
        if job.status().kinds["Item"] != hosts * items:
            sys.exit("the crawl has missed pages")
        ended, least_gap = reports.recv()
    finally:
        server.terminate()
    pages = hosts * (items + 1)
    cells = [f"{hosts:,}", f"{hanging:,}", f"{pages:,}", f"{pages / (ended - began):,.0f}"]
    cells += [f"{1000 * cost.cpu_seconds / pages:.2f}", f"{cost.megabytes:.0f}", f"{least_gap:.4f}"]
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small size, to see that it runs")
    parser.add_argument("--hanging", type=int, nargs="+", default=[0, 500], help="a run with each number of such hosts")
    parser.add_argument("--workers", type=int, help="so many share a job in a temporary PostgreSQL")
    options = parser.parse_args()
    if sys.platform != "linux":
        sys.exit("this benchmark needs Linux, where all of 127.0.0.0/8 is this machine")
    connection_limit()
    print(f"Hosts answer after {LATENCY} s, and the delay is {DELAY} s. Time runs from the command's start.\n")
    columns = "pages a second | ms of CPU a page | peak MB | least seconds between two requests to a host"
    print(f"| hosts | more that hang | pages | {columns} |\n|--:|--:|--:|--:|--:|--:|--:|")
    for hanging in options.hanging:
        size = (50, hanging // 50, 1) if options.quick else (2000, hanging, 10)
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            address = options.workers and f"{stack.enter_context(running_postgres(fsync=True)).url}#broad"
            measure(Path(folder), *size, address, options.workers)


if __name__ == "__main__":
    main()
