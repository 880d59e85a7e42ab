"""What the commands cost beyond the extraction: their start, a compile, and a run over many pages."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.bulk import folder_of
from benchmarks.commands import measured
from benchmarks.speed import table
from benchmarks.workloads import SPECS, workload

_RULE = 'f{0}: list[R{0}] = css(".c{0}")[*] ( a: str = .h3.a.txt # b: int = .after("N{0}").txt, match /(\\d+) x{0}/ );'
# The machine's speed drifts within seconds. So the command is stopped every 50 ms, and `parse` has as long on its core.
_IN_TURNS = """
import itertools, os, pathlib, signal, sys, time
import books
folder, url, *arguments = sys.argv[1:]
pages = itertools.cycle([path.read_bytes() for path in sorted(pathlib.Path(folder).iterdir())[:1000]])
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
command = os.posix_spawn(sys.executable, [sys.executable, *arguments], os.environ)
count = seconds = 0
while True:
    time.sleep(0.05)
    os.kill(command, signal.SIGSTOP)
    _, status, usage = os.wait4(command, os.WUNTRACED)
    if not os.WIFSTOPPED(status):
        break
    try:
        start, end = time.process_time(), time.perf_counter() + 0.05
        while time.perf_counter() < end:
            books.parse(next(pages), url=url)
            count += 1
        seconds += time.process_time() - start
    finally:
        os.kill(command, signal.SIGCONT)
print(seconds / count, usage.ru_utime + usage.ru_stime)
sys.exit(os.waitstatus_to_exitcode(status))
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
    run = ("-m", "w4f.cli", "run", folder / "books.w4f", pages, "--url", load.url, "-o", folder / "many.jsonl")
    for _ in range(rounds):
        printed = subprocess.check_output([sys.executable, "-c", _IN_TURNS, pages, load.url, *run])
        a_page, whole = map(float, printed.split())
        times.append((a_page * count, whole))
    alone, whole = map(statistics.median, zip(*times, strict=True))
    ratios = [run / parse for parse, run in times]
    rows = [
        ["`parse` alone", f"{alone:.2f} s", "1.00"],
        ["`w4fc run`", f"{whole:.2f} s", f"{statistics.median(ratios):.2f}"],
    ]
    table([f"{count:,} pages", "CPU time", "ratio"], rows)
    print(f"The rounds' ratios: {', '.join(f'{ratio:.3f}' for ratio in ratios)}")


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
