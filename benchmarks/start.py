"""What the commands cost beyond the extraction: their start, a compile, and a run over many pages."""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from benchmarks.bulk import folder_of
from benchmarks.commands import measured
from benchmarks.speed import table
from benchmarks.workloads import SPECS, workload

_RULE = 'f{0}: list[R{0}] = css(".c{0}")[*] ( a: str = .h3.a.txt # b: int = .after("N{0}").txt, match /(\\d+) x{0}/ );'
_PARSE_ALONE = """
import pathlib, sys, time
import books
folder, count, url = pathlib.Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
pages = [path.read_bytes() for path in sorted(folder.iterdir())[:1000]]
start = time.process_time()
for number in range(count):
    books.parse(pages[number % len(pages)], url=url)
(folder.parent / "seconds").write_text(str(time.process_time() - start))
"""


def w4fc(*arguments):
    return measured("-m", "w4f.cli", *arguments).cpu_seconds


def start_up(folder, load, rounds):
    page, fifty, books = folder / "page.html", folder / "fifty.w4f", folder / "books.w4f"
    page.write_bytes(load.pages[0])
    run = ("run", books, page, "--url", load.url, "-o", folder / "one.jsonl")
    commands = {
        "`import parsel`": lambda: measured("-c", "import parsel").cpu_seconds,
        "`import books`, a wrapper": lambda: measured("-c", "import books").cpu_seconds,
        "`w4fc run`, one page, a new spec": lambda: w4fc(*run),
        "`w4fc run`, one page, again": lambda: w4fc(*run),
        "`w4fc compile`, 50 rules, a new spec": lambda: w4fc("compile", fifty, "-o", folder),
        "`w4fc compile`, 50 rules, again": lambda: w4fc("compile", fifty, "-o", folder),
    }
    times = []
    for number in range(rounds + 1):
        # A comment makes each round's specs new to the cache.
        fifty.write_text(f"EXTRACTION_RULES {{ {' '.join(map(_RULE.format, range(50)))} }} // {number}\n")
        books.write_text(f"{(SPECS / 'books.w4f').read_text()}// {number}\n")
        times.append([command() for command in commands.values()])
    del times[0]  # That round fills the cache with what all specs share.
    rows = []
    for at, name in enumerate(commands):
        seconds = statistics.median(row[at] for row in times)
        rows.append([name, f"{seconds * 1000:,.0f} ms", f"{statistics.median(row[at] / row[0] for row in times):.2f}"])
    table(["a new process", "CPU time", "ratio"], rows)


def many_pages(folder, load, count, rounds):
    pages, times = folder_of(load, count, folder), []
    for _ in range(rounds):
        measured("-c", _PARSE_ALONE, pages, count, load.url)
        whole = w4fc("run", folder / "books.w4f", pages, "--url", load.url, "-o", folder / "many.jsonl")
        times.append((float((folder / "seconds").read_text()), whole))
    alone, whole = map(statistics.median, zip(*times, strict=True))
    ratio = statistics.median(run / parse for parse, run in times)
    rows = [["`parse` alone", f"{alone:.2f} s", "1.00"], ["`w4fc run`", f"{whole:.2f} s", f"{ratio:.2f}"]]
    table([f"{count:,} pages", "CPU time", "ratio"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="turns of the short commands")
    parser.add_argument("--long-rounds", type=int, default=3, help="turns of the run over many pages")
    parser.add_argument("--pages", type=int, default=10_000)
    options = parser.parse_args()
    load = workload("books")
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(W4F_CACHE_DIR=os.path.join(name, "cache"), PYTHONPATH=name)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        w4fc("compile", SPECS / "books.w4f", "-o", name)
        start_up(Path(name), load, options.rounds)
        if options.long_rounds:
            many_pages(Path(name), load, options.pages, options.long_rounds)


if __name__ == "__main__":
    main()
