"""How long the studio's clicks take in a browser, and how often they give the rule that a simulated person meant."""

from __future__ import annotations

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path

from .clicking import sites, tables, times
from .redesigns import CORPUS

PARTS = ("times", "swde", "modern", "tables")
# A quick run takes one in so many sites or pages.
_QUICK_STEP = 6
_CORRECTIONS = (0, 1, 2)
# Each site is taught once from each of its first pages.
_MAX_STARTS = 10


def report_sites(name: str, folders: Sequence[Path], seed: int, *, verbose: bool) -> None:
    print("| set | names | fields | no correction | at most one | at most two |\n|---|---|--:|--:|--:|--:|")
    for label, types_names in (("typed", True), ("as offered", False)):
        starts = {folder: min(len(list(folder.glob("*.htm*"))), _MAX_STARTS) for folder in folders}
        lessons = ((folder, seed + at) for folder, count in starts.items() for at in range(count))
        results = [each for folder, own in lessons for each in sites.teach_site(folder, own, types_names=types_names)]
        judged = [each for each in results if each.pages]
        counts = [sum(each.is_right_after(most) for each in judged) for most in _CORRECTIONS]
        shares = " | ".join(f"{count} ({count / len(judged):.1%})" for count in counts)
        print(f"| `{name}` | {label} | {len(judged)} | {shares} |")
        for each in (each for each in judged if verbose and each.corrections != 0):
            print(f"{each.site}, {each.name}, {each.corrections} corrections:", *each.steps, sep="\n  ")
    unfound, with_headings = sum(each.unfound for each in results), sum(each.has_headings for each in judged)
    print(f"\nLabels on no element of their page: {unfound}. Fields left out for that: {len(results) - len(judged)}.")
    print(f"Lists whose labels count sub-headings as items: {with_headings}.\n")


def report_tables(pages: Sequence[Path], seed: int, *, verbose: bool) -> None:
    seen: set[str] = set()
    results = [result for page in pages for result in tables.teach_tables(page, seed, seen)]
    for each in (each for each in results if verbose and each.wrong):
        print(each.page.relative_to(CORPUS), *each.wrong, each.spec, sep="\n  ")
    print("| regular tables | tables | wholly right | columns | right |\n|---|--:|--:|--:|--:|")
    for label, has_header in (("with a header", True), ("without", False)):
        own = [each for each in results if each.has_header == has_header]
        columns, wrong = sum(each.columns for each in own), sum(len(each.wrong) for each in own)
        print(f"| {label} | {len(own)} | {sum(not each.wrong for each in own)} | {columns} | {columns - wrong} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--quick", action="store_true", help="a sample of the pages")
    parser.add_argument("--seed", type=int, default=0, help="for the pages and elements that the person clicks")
    parser.add_argument("--verbose", action="store_true", help="tell what the person did where a rule was wrong")
    parser.add_argument("--pages", type=Path, default=CORPUS / "swde/movie-imdb", help="the .htm files for the times")
    parser.add_argument("--clicks", type=int, default=10, help="timed clicks a page, each for a further field")
    given = parser.parse_args()
    if unknown := [part for part in given.parts if part not in PARTS]:
        parser.error(f"there is no part {unknown[0]}")
    # A wrapper's warnings about the pages are no concern here.
    logging.disable(logging.WARNING)
    step = _QUICK_STEP if given.quick else 1
    for part in given.parts or PARTS:
        folder = {"times": given.pages, "tables": CORPUS}.get(part, CORPUS / part)
        if not (pages := sorted(folder.rglob("*.htm*"))):
            parser.error(f"there are no pages in {folder}")
        if part == "times":
            times.report(pages[::step], given.clicks)
        elif part == "tables":
            report_tables(pages[::step], given.seed, verbose=given.verbose)
        else:
            report_sites(part, sorted({page.parent for page in pages})[::step], given.seed, verbose=given.verbose)


if __name__ == "__main__":
    main()
