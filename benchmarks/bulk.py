"""How `w4fc run` scales: two processes against one, memory against the number of pages, and each format's cost."""

import argparse
import hashlib
import os
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.commands import Cost, measured
from benchmarks.speed import table
from benchmarks.workloads import NAMES, SPECS, has_real_pages, workload

FORMATS = ("jsonl", "csv", "xml", "sqlite", "parquet", "xlsx")
ROWS = {"quotes": "quotes", "books": "books", "banks": "banks"}


def folder_of(load, count, parent):
    """Hard links to the workload's pages, so that 100,000 files need no more disk than a few."""
    folder = parent / str(count)
    folder.mkdir()
    for number in range(count):
        path = folder / f"{number:07}.html"
        if number % 1000 < len(load.pages):
            path.write_bytes(load.pages[number % 1000])
        else:
            os.link(folder / f"{number - number % 1000 + number % len(load.pages):07}.html", path)
    return folder


def measure(load, pages, output, *flags):
    output.unlink(missing_ok=True)
    url = ["--url", load.url] if load.url else []
    return measured("-m", "w4f.cli", "run", SPECS / f"{load.name}.w4f", pages, "-o", output, *flags, *url)


def fingerprint(path, count):
    with path.open("rb") as file:
        if sum(1 for _ in file) != count:
            sys.exit(f"{path.name} does not have {count} lines")
        file.seek(0)
        return hashlib.file_digest(file, "sha256").digest()


def scaling(load, folder, count, rounds):
    small, large = folder_of(load, count, folder), folder_of(load, 10 * count, folder)
    output, costs, prints = folder / "out.jsonl", {}, {}
    # The rounds take turns, so that a slow spell of the machine falls on both.
    for pages, jobs in [(small, 1), (small, 2)] * rounds + [(large, 1), (large, 2)]:
        costs.setdefault((pages, jobs), []).append(measure(load, pages, output, "--jobs", jobs))
        if prints.setdefault(pages, found := fingerprint(output, int(pages.name))) != found:
            sys.exit("two runs over the same pages wrote different files")
    typical = {key: Cost(*map(statistics.median, zip(*each, strict=True))) for key, each in costs.items()}
    start = statistics.median(measure(load, small / f"{0:07}.html", output).seconds for _ in range(rounds))
    rows = [
        [
            f"{int(pages.name):,}",
            str(jobs),
            f"{cost.seconds:.2f}",
            f"{cost.cpu_seconds:.2f}",
            f"{int(pages.name) / cost.seconds:,.0f}",
            f"{typical[pages, 1].seconds / cost.seconds:.2f}",
            f"{(typical[pages, 1].seconds - start) / (cost.seconds - start):.2f}",
            f"{cost.megabytes:.1f}",
            f"{cost.megabytes / typical[small, jobs].megabytes:.2f}",
        ]
        for (pages, jobs), cost in typical.items()
    ]
    header = ["pages", "jobs", "seconds", "CPU seconds", "pages a second", "speed-up", "after the start"]
    table([*header, "peak MB", "against the fewer pages"], rows)
    print(f"The start, which is a run over one page, takes {start:.2f} seconds.")
    hours = typical[large, 2].cpu_seconds / (10 * count) * 1e9 / 3600
    print(f"A billion such pages, at the last row's CPU time: {hours:,.0f} core-hours\n")
    return small


def formats(load, pages, folder):
    flags = ["--jobs", 2, *(["--rows", ROWS[load.name]] if load.name in ROWS else [])]
    costs = {name: measure(load, pages, folder / f"out.{name}", *flags) for name in FORMATS}
    rows = [
        [name, f"{cost.seconds:.2f}", f"{cost.seconds / costs['jsonl'].seconds:.2f}", f"{cost.megabytes:.0f}"]
        for name, cost in costs.items()
    ]
    print(f"{int(pages.name):,} pages with {' '.join(map(str, flags))}\n")
    table(["format", "seconds", "against jsonl", "peak MB"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000, help="the fewer pages; the more are ten times as many")
    parser.add_argument("--rounds", type=int, default=3, help="runs over the fewer pages, of which the median counts")
    parser.add_argument("--workload", choices=NAMES, default="books")
    options = parser.parse_args()
    load = workload(options.workload)
    size = statistics.mean(map(len, load.pages)) / 1000
    print(f"{'Saved' if has_real_pages() else 'Generated'} {load.name} pages of {size:.0f} kB, in one folder\n")
    with tempfile.TemporaryDirectory() as name:
        pages = scaling(load, Path(name), options.pages, options.rounds)
        formats(load, pages, Path(name))


if __name__ == "__main__":
    main()
