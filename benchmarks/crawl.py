"""w4fc crawl beside Scrapy on one loopback site, in turns; and its peak memory with a long queue."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.commands import Cost
from benchmarks.crawling.crawlers import CONCURRENCY, FIELDS, run_scrapy, run_w4f, shop_spec
from benchmarks.crawling.shop import LINKS_PER_INDEX, PER_LIST, serving


class Workload(NamedTuple):
    items: int
    fields: list[str]
    is_secure: bool = False


WORKLOADS = {
    "shop": Workload(4000, ["title", "price"]),
    "fields": Workload(3000, [*FIELDS]),
    "tls": Workload(3000, [*FIELDS], is_secure=True),
}
# Our runs are so short that a moment's noise would show in one.
OUR_RUNS_A_ROUND = 3
INDEX = """
OPTIONS { delay: 0; }
EXTRACTION_RULES Home { indexes: list[Link[Index]] = css("a")[*].click(); }
EXTRACTION_RULES Index { items: list[Link[Item]] = css("a")[*].click(); }
EXTRACTION_RULES Item { title: str = css("h1").txt; }
"""


def speed(folder: Path, name: str, workload: Workload, rounds: int) -> None:
    items, fields, is_secure = workload
    pages = items + -(-items // PER_LIST)
    authority = folder / "authority.pem" if is_secure else None
    if authority:
        os.environ["SSL_CERT_FILE"] = str(authority)
    runs: dict[str, list[Cost]] = {"W4F": [], "Scrapy": []}
    with serving(authority) as site:
        start = f"{site}/list/0/{items}"
        for _ in range(rounds):
            for _ in range(OUR_RUNS_A_ROUND):
                job, cost = run_w4f(folder, shop_spec(fields), start, "--concurrency", CONCURRENCY)
                runs["W4F"].append(cost)
            feed, cost = run_scrapy(folder, fields, start)
            runs["Scrapy"].append(cost)
            ours = {row["title"]: row for row in job.rows("Item")}
            theirs = {row["title"]: row for row in map(json.loads, feed.read_text(encoding="utf-8").splitlines())}
            if ours != theirs or len(ours) != items:
                sys.exit("the two crawlers do not give the same records")
    costs = {crawler: Cost(*map(median, zip(*each, strict=True))) for crawler, each in runs.items()}
    scrapy = costs["Scrapy"]
    for crawler, (seconds, cpu, peak) in costs.items():
        cells = [name, f"{pages:,}", crawler, f"{pages / seconds:,.0f}", f"{1000 * cpu / pages:.2f}", f"{peak:.0f}"]
        cells += [f"{scrapy.seconds / seconds:.1f}", f"{scrapy.cpu_seconds / cpu:.1f}"]
        print(f"| {' | '.join(cells)} |", flush=True)


def memory(folder: Path, sizes: list[int]) -> None:
    print("\n| links queued | peak MB | against the first | seconds | job file MB |\n|--:|--:|--:|--:|--:|")
    least = 0.0
    with serving() as site:
        for links in sizes:
            indexes = links // LINKS_PER_INDEX
            # Some items are fetched too, so that the long queue is read as well as written.
            job, (seconds, _, peak) = run_w4f(folder, INDEX, f"{site}/home/{indexes + 1}", "--limit", indexes + 1002)
            least = least or peak
            cells = [f"{job.status().queued:,}", f"{peak:.0f}", f"{peak / least:.2f}", f"{seconds:.0f}"]
            print(f"| {' | '.join(cells)} | {job.path.stat().st_size / 2**20:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small size, to see that it runs")
    parser.add_argument("--only", choices=[*WORKLOADS, "memory"])
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.only != "memory":
            print(f"Whole commands, {CONCURRENCY} requests at once; medians.\n")
            columns = "pages a second | ms of CPU a page | peak MB | times Scrapy's speed | Scrapy's CPU, times this"
            print(f"| workload | pages | crawler | {columns} |\n|---|--:|---|--:|--:|--:|--:|--:|")
        for name, workload in WORKLOADS.items():
            if options.only in (None, name):
                speed(Path(folder), name, workload._replace(items=100) if options.quick else workload, options.rounds)
        if options.only in (None, "memory"):
            memory(Path(folder), [2_000, 20_000] if options.quick else [100_000, 1_000_000])


if __name__ == "__main__":
    main()
