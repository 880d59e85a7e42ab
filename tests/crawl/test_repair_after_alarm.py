"""The call that the alarm prints mends the spec, with nothing but the job to go by."""

import shlex
from pathlib import Path

from tests.crawl.shops import TEAS
from w4f.crawl import Job


def test_the_printed_call_mends_a_spec_that_has_no_saved_pages(teas, crawl, w4fc):
    crawl(TEAS, teas.url)
    assert "no saved pages of the kind Tea" in w4fc("repair", "site.w4f", "site.job", "--kind", "Tea").err
    teas.price_class = "cost"
    teas.prices["t1"] = "2.00"
    said = crawl(TEAS, teas.url, "--refresh").err
    arguments = shlex.split(said.partition("try: w4fc repair ")[2].splitlines()[0])

    assert w4fc("drift", *arguments).out.startswith("price: went empty")
    done = w4fc("repair", *arguments, "-o", "mended.w4f")
    assert done.status == 0, done.err
    assert "using 7 pages of the pass before in site.job" in done.err
    assert not Path("site.pages").exists()
    assert "warning" not in crawl(Path("mended.w4f").read_text(encoding="utf-8"), teas.url, "--update-spec").err
    assert {row["name"]: str(row["price"]) for row in Job("site.job").rows("Tea")} == teas.prices
