"""How well repair does on real redesigns: `python -m benchmarks.repair [--cache FILE]`.

The figures are cross-validated: each site is repaired with weights that were fitted without it.
"""

from __future__ import annotations

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any
from unittest import mock

import w4f
from w4f.learn import repair
from w4f.learn.weights import repair as weights

from . import redesigns
from .fit_repair import STRENGTH, training_choices
from .logit import fit_by_fold, fold_of
from .redesigns import Redesign, is_right
from .repair_priors import PRIORS

_SETS = {"drift": "the same item", "drift-other": "another item"}


def outcomes(redesign: Redesign) -> Counter[str]:
    """What becomes of each rule on the new page, and of each single value after it is deleted from that page."""
    counts: Counter[str] = Counter()
    if not redesign.rules:
        return counts
    singles = [name for name, label in redesign.truth.items() if isinstance(label, str)]
    with tempfile.TemporaryDirectory() as folder:
        spec = redesign.save(Path(folder))
        for version in (redesign, redesign.without(*singles)):
            repaired = repair(spec, [version.new]).spec
            before, after = (_result(text, version.new) for text in (redesign.spec, repaired))
            for name in version.deleted if version is not redesign else redesign.rules:
                counts[_outcome(redesign.truth[name], before[name], after[name], bool(version.deleted))] += 1
    return counts


def _result(spec: str, page: bytes) -> dict[str, Any]:
    wrapper = w4f.loads(spec)
    return wrapper.to_dict(wrapper.parse(page))


def _outcome(label: redesigns.Value, before: object, after: object, is_deleted: bool) -> str:
    is_changed = bool(after) and after != before
    if is_deleted:
        return "invented" if is_changed and not is_right(label, after) else "left alone"
    if is_right(label, after):
        return "intact" if is_right(label, before) else "repaired"
    return "wrong" if is_changed or is_right(label, before) else "refused"


def _share(count: int, total: int) -> str:
    return f"{count / total:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a file to keep the candidates' features in")
    by_fold = fit_by_fold(training_choices(parser.parse_args().cache), PRIORS, STRENGTH)
    print("| the new page shows | broken rules | repaired | wrong | refused | deleted values | invented |")
    print("|---|---|---|---|---|---|---|")
    for name, title in _SETS.items():
        counts: Counter[str] = Counter()
        for redesign in redesigns.real(name):
            with mock.patch.dict(weights.REPAIR, by_fold[fold_of(redesign.site)]):
                counts += outcomes(redesign)
        broken = [counts[outcome] for outcome in ("repaired", "wrong", "refused")]
        deleted = counts["invented"] + counts["left alone"]
        shares = [_share(each, sum(broken)) for each in broken]
        cells = [title, sum(broken), *shares, deleted, _share(counts["invented"], deleted)]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
