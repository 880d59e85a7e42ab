"""Bytes to typed result: compiled wrappers beside hand-written scrapers, interleaved in one run."""

import argparse
import dataclasses
import gc
import importlib
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, mean, median

from .formats import ITEMS, JOBS
from .workloads import LARGE_NAMES, NAMES, SITE_NAMES, SPECS, has_real_pages, workload

PEERS = {
    "turbohtml": "with_turbohtml",
    "frostwork": "with_frostwork",
    "selectolax": "with_selectolax",
    "Parsel": "with_parsel",
    "BeautifulSoup": "with_soup",
}
CONTENDERS = ("W4F", "bare parse", *PEERS)
MOST_DIFFERING = 0.15
PAGES_A_TURN = 17
SHORTEST_TURN = 0.02  # Seconds.
ROOT = Path(__file__).parents[1]


def contender(name, job):
    """A function of a page's bytes and address; `None` if this one cannot do the job."""
    if name == "W4F":
        parse = importlib.import_module(job).parse
        return lambda data, url: parse(data, url=url)
    module = importlib.import_module(f"benchmarks.peers.{PEERS.get(name, 'with_turbohtml')}")
    return getattr(module, job, None) if name in PEERS else lambda data, url: module.parse(data)


def verify(load):
    """Ends the run unless the peers give W4F's values.

    On pages of many sites, peers see other spaces in a text, and some build another tree than a browser. There, spaces
    do not count, and a peer may differ on a few pages.
    """
    from w4f.proof.compare import differences

    wrapper, is_large = importlib.import_module(load.name), load.name in LARGE_NAMES
    ours = [wrapper.to_dict(wrapper.parse(data, url=load.url)) for data in load.pages]
    for name in PEERS:
        if (peer := contender(name, load.name)) is None:
            continue
        pairs = zip(ours, (dataclasses.asdict(peer(data, load.url)) for data in load.pages), strict=True)
        differing = [pair for pair in pairs if not _are_alike(*pair, ignores_spaces=is_large)]
        if len(differing) > (len(ours) * MOST_DIFFERING if is_large else 0):
            found = list(differences(*differing[0]))[:5]
            sys.exit(f"{name} differs on {len(differing)} pages of {load.name}: {found}")
        if differing:
            print(f"{name} gives other values on {len(differing)} of the {len(ours)} pages of {load.name}")


def _are_alike(ours, theirs, *, ignores_spaces):
    return repr(ours).replace(" ", "") == repr(theirs).replace(" ", "") if ignores_spaces else ours == theirs


def timings(load, rounds):
    """The median CPU time of each contender for one page."""
    functions = {name: function for name in CONTENDERS if (function := contender(name, load.name))}
    if load.name not in LARGE_NAMES:
        return interleaved(functions, load.pages, load.url, rounds)
    # A round takes seconds here, so the turns change every few pages, and there are fewer rounds.
    groups = [load.pages[at : at + PAGES_A_TURN] for at in range(0, len(load.pages), PAGES_A_TURN)]
    times = [(len(group), interleaved(functions, group, load.url, max(rounds // 3, 1))) for group in groups]
    return {name: sum(size * each[name] for size, each in times) / len(load.pages) for name in functions}


def interleaved(functions, pages, url, rounds):
    """Each function's time for a page. The first runs before and after each of the others.

    The machine's speed changes within a second, so a turn is compared only with the two turns beside it.
    """
    (first, reference), *others = functions.items()
    own, ratios = [turn(reference, pages, url)], {name: [] for name, _ in others}
    for _ in range(rounds):
        for name, function in others:
            seconds = turn(function, pages, url)
            own.append(turn(reference, pages, url))
            ratios[name].append(seconds / mean(own[-2:]))
    return {first: median(own)} | {name: median(own) * median(each) for name, each in ratios.items()}


def turn(function, pages, url):
    gc.collect()  # None is to pay for another's garbage.
    passes, start = 0, time.process_time()
    while (spent := time.process_time() - start) < SHORTEST_TURN:
        passes += 1
        for data in pages:
            function(data, url)
    return spent / passes / len(pages)


def time_format_job(name, rounds):
    """A row of the table for JSON and XML."""
    job, wrapper = JOBS[name], importlib.import_module(name)
    data = job.page()
    (ours,) = wrapper.to_dict(wrapper.parse(data)).values()
    if ours != list(map(dataclasses.asdict, job.peer(data))):
        sys.exit(f"{job.peer_name} differs on {name}")
    times = interleaved({"W4F": contender("W4F", name), "peer": lambda data, url: job.peer(data)}, [data], None, rounds)
    return [name, f"{times['W4F'] * 1e3:.1f} ms", job.peer_name, f"{times['peer'] / times['W4F']:.2f}"]


def time_html(names, rounds):
    loads = list(map(workload, names))
    for load in loads:
        verify(load)
    times = {load.name: timings(load, rounds) for load in loads}

    print(f"CPU time as a multiple of W4F's, on {'saved' if has_real_pages() else 'generated'} pages\n")
    ratios = {job: {name: each / row["W4F"] for name, each in row.items()} for job, row in times.items()}
    if on_sites := [row for job, row in ratios.items() if job in SITE_NAMES]:
        complete = [name for name in CONTENDERS if all(name in row for row in on_sites)]
        means = {name: geometric_mean(row[name] for row in on_sites) for name in complete}
        ratios[f"geometric mean of the first {len(on_sites)}"] = means
    rows = [
        [job, f"{times[job]['W4F'] * 1e6:,.0f} µs" if job in times else ""]
        + [f"{row[name]:.2f}" if name in row else "–" for name in CONTENDERS[1:]]
        for job, row in ratios.items()
    ]
    table(["workload", "W4F, a page", *CONTENDERS[1:]], rows)


def peak_memory(name, job):
    """In a process of its own: the peak size in MB, with the library loaded and the job done."""
    load, function = workload(job), contender(name, job)
    for data in load.pages if function else ():
        function(data, load.url)
    status = Path("/proc/self/status")
    if function and status.exists():
        print(int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) / 1024)


def python(folder, *arguments):
    """What a new process prints."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)])}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    done = subprocess.run([sys.executable, *map(str, arguments)], env=environment, capture_output=True, check=True)
    return done.stdout.decode()


def table(heading, rows):
    for row in (heading, ["---"] * len(heading), *rows):
        print(f"| {' | '.join(row)} |")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--only", nargs="+", choices=[*NAMES, *JOBS], help="time these workloads, and nothing else")
    options = parser.parse_args()
    chosen = options.only or [*NAMES, *JOBS]
    names = [name for name in chosen if name in NAMES]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        python(folder, "-m", "w4f.cli", "compile", *(SPECS / f"{name}.w4f" for name in chosen), "-o", folder)
        sys.path.insert(0, temporary)
        if names:
            time_html(names, options.rounds)
        if rows := [time_format_job(name, options.rounds) for name in chosen if name in JOBS]:
            print(f"JSON and XML: CPU time for {ITEMS:,} items\n")
            table(["workload", "W4F", "peer", "its time as a multiple of W4F's"], rows)
        if options.only:
            return

        print("Peak memory of the process, in MB\n")
        probe = "from benchmarks.speed import peak_memory; peak_memory({!r}, {!r})"
        peaks = {job: [python(folder, "-c", probe.format(name, job)) for name in CONTENDERS] for job in SITE_NAMES}
        rows = [[job, *(f"{float(peak):.0f}" if peak else "–" for peak in row)] for job, row in peaks.items()]
        table(["workload", *CONTENDERS], rows)


if __name__ == "__main__":
    main()
