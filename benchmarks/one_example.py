"""How often a rule that is learned from one page holds on the site's others: `python -m benchmarks.one_example`.

This runs the weights as they are, which were fitted on these sites. `fit_induction` gives the cross-validated figures.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from w4f.learn import Example, learn

from .learning import given_by, labels_of, tidy
from .redesigns import CORPUS, Value, is_right

_SWDE_EXAMPLES, _SWDE_OTHERS = 2, 5


class Task(NamedTuple):
    """An example page with what is wanted of it, and the labels of other pages of its site."""

    corpus: str
    site: str
    page: Path
    want: dict[str, Value]
    others: dict[Path, dict[str, Value]]

    @property
    def fields(self) -> list[str]:
        return [name for name in self.want if any(labels.get(name) for labels in self.others.values())]

    def outcome(self, name: str, given: Sequence[Sequence[str]]) -> str:
        """`right` if the texts that a rule gives on each other page are, else `wrong` if any is, else `empty`."""
        pairs = zip((labels.get(name) for labels in self.others.values()), given, strict=True)
        failed = [texts for label, texts in pairs if not self._agrees(label, list(texts))]
        return "wrong" if any(failed) else "empty" if failed else "right"

    def _agrees(self, label: Value | None, texts: list[str]) -> bool:
        if self.corpus == "swde" or not (label and texts):
            return set(tidy(label)) == set(tidy(texts))
        return is_right(label, texts[0] if isinstance(label, str) else texts)


def tasks() -> Iterator[Task]:
    """Each of the two pages of a recipe site teaches the other, and the first pages of a site of SWDE the next."""
    for path in sorted(CORPUS.glob("modern/*/truth.json")):
        site, truth = path.parent, json.loads(path.read_bytes())
        for one, other in ("ab", "ba"):
            yield Task("modern", site.name, site / f"{one}.html", truth[one], {site / f"{other}.html": truth[other]})
    for path in sorted(CORPUS.glob("swde/*/truth.json")):
        labels = list(labels_of(path.parent).items())
        for page, own in labels[:_SWDE_EXAMPLES]:
            want = {name: texts if len(texts) > 1 else texts[0] for name, texts in own.items() if texts}
            yield Task("swde", path.parent.name, page, want, dict(labels[_SWDE_EXAMPLES:][:_SWDE_OTHERS]))


def outcomes(task: Task) -> list[str]:
    spec = learn([Example(task.page, task.want)]).spec
    rows = given_by(spec, list(task.others)) if spec else [{} for _ in task.others]
    return [task.outcome(name, [row.get(name, []) for row in rows]) for name in task.fields]


def summary(counts: Counter[str]) -> str:
    shares = (f"{counts[outcome] / counts.total():.1%} {outcome}" for outcome in ("right", "wrong", "empty"))
    return f"of {counts.total()} fields, {', '.join(shares)}"


def main() -> None:
    counts: dict[str, Counter[str]] = {}
    for task in tasks():
        counts.setdefault(task.corpus, Counter()).update(outcomes(task))
    for corpus, own in counts.items():
        print(f"{corpus}: {summary(own)}")


if __name__ == "__main__":
    main()
