"""How much of the memory for a huge page is the parser's tree, and how much the wrapper adds."""

import argparse
import resource
from concurrent.futures import ProcessPoolExecutor

import turbohtml

import w4f

from .speed import table

RECORD = b'<div class="r"><h3>Name</h3><b>Price:</b> 12 <a href="/x">More</a></div>\n'
# A rule, and the markup that its page repeats.
JOBS = {
    "p[*].txt": b"<p>x</p>",
    "html.txt": b"<p>x</p>",
    'after("Price").txt': RECORD,
    'css(".r")[*] ( .h3.txt # .after("Price").txt # ->a.getAttr(href) )': RECORD,
}


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def growth(rule, megabytes):
    """The MB by which the process has grown after a bare parse, and after the wrapper's."""
    wrapper = w4f.loads(f"EXTRACTION_RULES {{ value = {rule}; }}")
    data = b"<meta charset=utf-8>" + JOBS[rule] * (megabytes * 10**6 // len(JOBS[rule]))
    before = peak_mb()
    turbohtml.parse(data, positions=False)
    bare = peak_mb() - before
    wrapper.parse(data)
    return bare, peak_mb() - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=int, default=60)
    megabytes = parser.parse_args().mb
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rows = [[f"`{rule}`", *map("{:,}".format, pool.submit(growth, rule, megabytes).result())] for rule in JOBS]
    table(["rule", "MB for the bare parse", "MB for W4F"], rows)


if __name__ == "__main__":
    main()
