"""How well learned and mended rules do on labelled sites: `python -m benchmarks.learning [FOLDER] [--quick]`.

FOLDER has a folder for each site, with its pages (`*.htm`) and `truth.json`: each page's values for each attribute.
"""

from __future__ import annotations

import argparse
import html
import json
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean

import turbohtml

import w4f
from w4f.compiler import compile_wrapper
from w4f.hel.diagnostics import Source
from w4f.learn import Example, drift, learn, repair
from w4f.proof.saved import save_page
from w4f.runtime.document import Document

from .redesigns import CORPUS, scrambled

Labels = dict[Path, dict[str, list[str]]]


def tidy(value: object) -> list[str]:
    """The labels keep entities and the separators beside a value."""
    texts = (html.unescape(text) for text in (value if isinstance(value, list) else [value]) if text)
    return list(dict.fromkeys(filter(None, (" ".join(text.split()).strip(" :,;|-") for text in texts))))


def labels_of(site: Path) -> Labels:
    truth = json.loads((site / "truth.json").read_text(encoding="utf-8"))
    return {page: {name: tidy(v) for name, v in truth[page.stem].items()} for page in sorted(site.glob("*.htm"))}


def learned_spec(labels: Labels, pages: list[Path]) -> str:
    most = {name: max(len(labels[page][name]) for page in pages) for name in labels[pages[0]]}
    wants = [
        {name: own if most[name] > 1 else (own or [None])[0] for name, own in labels[page].items() if most[name]}
        for page in pages
    ]
    return learn(map(Example, pages, wants)).spec or "EXTRACTION_RULES { none = ''; }"


def given_by(spec: str, pages: list[Path] | list[Document]) -> list[dict[str, list[str]]]:
    wrapper = w4f.loads(spec)
    return [{name: tidy(value) for name, value in wrapper.to_dict(wrapper.parse(page)).items()} for page in pages]


def f1_scores(labels: Labels, spec: str, pages: list[Path]) -> list[float]:
    """The F1 over (page, value) pairs of each attribute that these pages have."""
    rows, scores = dict(zip(pages, given_by(spec, pages), strict=True)), []
    for name in labels[pages[0]]:
        true, found = ({(p, v) for p in pages for v in table[p].get(name, ())} for table in (labels, rows))
        scores += [2 * len(true & found) / (len(true) + len(found))] if true else []
    return scores


def _learning(sites: list[Labels], chosen: slice) -> str:
    scores: list[float] = []
    slowest = 0.0
    for labels in sites:
        taught = list(labels)[chosen]
        started = time.process_time()
        spec = learned_spec(labels, taught)
        slowest = max(slowest, time.process_time() - started)
        scores += f1_scores(labels, spec, [page for page in labels if page not in taught])
    pages = f"{chosen.start + 1}–{chosen.stop}" if chosen.stop > chosen.start + 1 else str(chosen.stop)
    return f"| {pages} | {mean(scores):.3f} | {scores.count(1)} of {len(scores)} | {slowest:.1f} s |"


def _without(page: Document, values: list[str], elements: bool) -> Document:
    """The page without its metadata and scripts, and without the texts that hold these values. Their labels stay.

    With `elements`, those that held nothing else go too.
    """
    tree = turbohtml.parse(page.data, detect_encoding=True)
    tree.remove("title, meta, script")
    for text in list(turbohtml.NodeIterator(tree, turbohtml.NodeFilter.SHOW_TEXT)):
        if any(value in " ".join(text.data.split()) for value in values):
            gone: turbohtml.Node = text
            while elements and gone.parent and gone.parent.text.strip() == text.data.strip():
                gone = gone.parent
            gone.extract()
    return Document(tree.html, name=page.name)


def _deleting(
    path: Path, spec: str, pages: list[Document], meant: list[dict[str, list[str]]], elements: bool
) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name in (name for name in meant[0] if any(row[name] for row in meant)):
        bare = [_without(page, row[name], elements) for page, row in zip(pages, meant, strict=True)]
        result = repair(path, bare)
        tables = (meant, given_by(spec, bare), given_by(result.spec, bare))
        right, before, after = ([row[name] for row in rows] for rows in tables)
        counts["deleted values"] += 1
        if any(true and new not in ([], true, old) for true, old, new in zip(right, before, after, strict=True)):
            counts["invented"] += 1
        elif all(mend.field != name for mend in result.mends):
            counts["slid unnoticed"] += any(old not in ([], true) for true, old in zip(right, before, strict=True))
    return counts


def _mending(labels: Labels, folder: Path) -> Counter[str]:
    saved, others = list(labels)[:3], list(labels)[3:10]
    path, spec = folder / "site.w4f", learned_spec(labels, saved)
    path.write_text(spec, encoding="utf-8")
    wrapper = compile_wrapper(Source(spec))
    for page in saved:
        save_page(path, wrapper, wrapper.default, page.stem, Document(page.read_bytes()))
    counts = Counter({"false alarms": len(drift(path, others))})
    new = [Document(scrambled(page.read_bytes()), name=page.name) for page in others[:3]]
    result = repair(path, new)
    meant, broken, mended = given_by(spec, others[:3]), given_by(spec, new), given_by(result.spec, new)
    for name in meant[0]:
        right, before, after = ([row[name] for row in rows] for rows in (meant, broken, mended))
        if before != right or after != right:
            noticed = any(mend.field == name for mend in result.mends)
            counts[
                "mended" if after == right else "wrong" if after != before else "refused" if noticed else "missed"
            ] += 1
    unchanged = [Document(page.read_bytes(), name=page.name) for page in others[:3]]
    return counts + _deleting(path, spec, unchanged, meant, False) + _deleting(path, spec, new, meant, True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=CORPUS / "swde")
    parser.add_argument("--quick", action="store_true", help="two sites only")
    arguments = parser.parse_args()
    sites = [labels_of(truth.parent) for truth in sorted(arguments.folder.glob("*/truth.json"))]
    if not sites:
        parser.error(f"{arguments.folder} has no site with a truth.json")
    sites = sites[:2] if arguments.quick else sites
    print("| example pages | F1 | attributes wholly right | slowest site, CPU |\n|---|---|---|---|")
    for chosen in (slice(0, 3), slice(3, 6), slice(6, 9), slice(0, 1)):
        print(_learning(sites, chosen), flush=True)
    counts: Counter[str] = Counter()
    for labels in sites:
        with tempfile.TemporaryDirectory() as folder:
            counts.update(_mending(labels, Path(folder)))
    columns = ("false alarms", "mended", "refused", "wrong", "missed", "deleted values", "invented", "slid unnoticed")
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|\n| {' | '.join(str(counts[c]) for c in columns)} |")


if __name__ == "__main__":
    main()
