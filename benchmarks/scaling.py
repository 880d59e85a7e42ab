"""How time and memory grow from 10,000 to 100,000 records, for each step that could turn quadratic."""

import argparse
import multiprocessing
import time
import tracemalloc
from statistics import fmean, median

import w4f

from .speed import table

# A rule, what comes before the records, a record that has the sought node, and one that lacks it.
CASES = {
    "the parse alone": ("title.txt", "<dl>", "<dt>a<dd class=score><b>5</b>", "<dt>a<dd>5"),
    "`->` under a fence": (
        'css("dt")[*] ( .txt # ->css(".score").txt # ->b.txt )',
        "<dl>",
        "<dt>a<dd class=score><b>5</b>",
        "<dt>a<dd>5",
    ),
    "`.cell`": (
        'table.tr[1-] ( .cell("Name")[1].txt # .cell("Price").txt # .cell(-1).txt )',
        "<table><tr><th colspan=2>Name<th>Price",
        "<tr><td>a<td>b<td>5",
        "<tr><td>a",
    ),
    "`.after`": (
        'css("p")[*] ( .after("Price").txt # .after(/^Size/).txt )',
        "",
        "<p><b>Price:</b> 5 <b>Size</b></p><i>L</i>",
        "<p><b>Weight:</b> 5</p><i>L</i>",
    ),
    "`.next`": (
        'css("dt")[*] ( .next(dd).txt # .next(css(".x")){.b}.txt )',
        "<dl>",
        "<dt>a<dd class=x><b>5</b>",
        "<dt>a",
    ),
    "`.prev`": (
        'css("dd")[*] ( .prev(dt).txt # .prev(css(".x")){.b}.txt )',
        "<dl>",
        "<dt class=x><b>a</b><dd>5",
        "<dd>5",
    ),
    "`WHERE`": (
        'dl.dt[i:*].txt WHERE dl.dt[i]->dd.txt > 1 AND dl.dt[i].next(dd).txt != "x"',
        "<dl>",
        "<dt>a<dd>5",
        "<dt>a",
    ),
    "`PATTERN`": (
        "PATTERN li < b ( .txt # ->u.txt ), ( span, a ( .txt ) )?, i ( .txt ) >",
        "<ul>",
        "<li><b>a</b><span>by</span><a>c</a><i>5</i><u>x</u>",
        "<li><b>a</b><span>by</span><i>5</i>",
    ),
}


def seconds(wrapper, html):
    start = time.process_time()
    wrapper.parse(html)
    return time.process_time() - start


def peak(wrapper, html):
    tracemalloc.start()
    wrapper.parse(html)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def load(rule, engine):
    return w4f.loads(f"EXTRACTION_RULES {{ x = {rule}; }}", engine=engine)


def cost(measure, rule, engine, start, record, records):
    wrapper = load(rule, engine)
    wrapper.parse((start + record * 100).encode())  # Keeps what is done only once out of the figure.
    return measure(wrapper, (start + record * records).encode())


def growth(case, records, rounds):
    """The median ratio of the rounds, in each of which the small page is done as often as makes up the large.

    Each page has a process of its own. In a shared one, the small page would reuse memory that the process already
    has, and only the large one would pay the system for more.
    """
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:

        def alone(measure, times):
            return pool.apply(cost, (measure, *case, records * times))

        timings = [(alone(seconds, 10), fmean(alone(seconds, 1) for _ in range(10))) for _ in range(rounds)]
        ratio = median(slow / quick for slow, quick in timings)
        return [f"{ratio:.1f} ({min(timings)[0]:.2f} s)", f"{alone(peak, 10) / alone(peak, 1):.1f}"]


def optional_nodes(engine, records, ending):
    """How many times as long a pattern takes with 30 optional nodes as with 3, on records of 30 such children."""
    html = ("<ul>" + ("<li>" + "<b>x</b>" * 30 + ending) * records).encode()
    few, many = (load(f"PATTERN li < {'b?, ' * count} i ( .txt ) >", engine) for count in (3, 30))
    return median(seconds(many, html) / seconds(few, html) for _ in range(5))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=10_000, help="the smaller size; the larger is ten times it")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--engine", default="turbohtml")
    options = parser.parse_args()
    load("title.txt", options.engine)  # The processes inherit the compiler, ready for use.
    rows = []
    for name, (rule, start, *records) in CASES.items():
        rows.append([name])
        for record in records:
            rows[-1] += growth((rule, options.engine, start, record), options.records, options.rounds)
    print(f"From {options.records:,} to {options.records * 10:,} records, on {options.engine}\n")
    table(["step", "time, node in every record", "memory", "time, node in none", "memory"], rows)
    missing, matching = (optional_nodes(options.engine, options.records // 5, end) for end in ("", "<i>y</i>"))
    print(f"30 optional nodes against 3: {missing:.2f} where the pattern fails, {matching:.2f} where it matches.")


if __name__ == "__main__":
    main()
