"""Fits the weights of repair's features: `python -m benchmarks.fit_repair [--cache FILE] [--compare] [--write]`.

The model is the conditional logit of `w4f.learn.repairs.matching`. Only its weights are kept, and no text of a page.
"""

from __future__ import annotations

import argparse
import json
import re
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

from w4f.compiler import compile_wrapper
from w4f.files import write_file
from w4f.hel.diagnostics import Source
from w4f.learn import weights
from w4f.learn.pages.page_index import PageIndex
from w4f.learn.repairs.baselines import Baseline
from w4f.learn.repairs.matching import Match, rank
from w4f.proof.saved import saved_pages
from w4f.runtime.document import Document

from . import redesigns
from .redesigns import Redesign, is_right
from .repair_priors import PRIORS

FOLDS = 5
# The pull towards the priors. Weaker ones predict these sites hardly better, and most of them are of one kind.
STRENGTH = 3.0
_STRENGTHS = (0.3, 1.0, 3.0, 10.0)
# Some labels differ from what the rule read, as a recipe card's title may from the page's. This share is taken to be
# such, so that a few of them cannot pull the weights far.
_LABEL_NOISE = 0.05
_STEPS = 300
_STEP_SIZE = 0.1


class Choice(NamedTuple):
    """One field on one new page: the features of its candidates, and which of them are right.

    `is_absent` tells whether it is right to choose none.
    """

    site: str
    field: str
    candidates: list[dict[str, float]]
    right: list[bool]
    is_absent: bool


def fold_of(site: str) -> int:
    """All pages of a site are in one fold, whichever set they come from."""
    return zlib.crc32(site.encode()) % FOLDS


def training_choices(cache: Path | None) -> list[Choice]:
    """`cache` keeps the features, which take minutes to compute. Delete it when a feature changes."""
    if cache and cache.exists():
        return [Choice(*each) for each in json.loads(cache.read_bytes())]
    # Only the best candidates are kept. The priors pick them, so that a fit does not depend on the one before.
    with mock.patch.dict(weights.REPAIR, PRIORS):
        choices = [choice for redesign in _training_redesigns() for choice in _choices(redesign)]
    if cache:
        write_file(cache, json.dumps(choices))
    return choices


def fit(choices: Sequence[Choice], strength: float) -> dict[str, float]:
    """Minimises the log loss plus `strength` times half the squared distance from the priors, by Adam."""
    data, priors = _Matrix(choices), np.array(list(PRIORS.values()))
    fitted, mean, variance = priors.copy(), np.zeros_like(priors), np.zeros_like(priors)
    for step in range(1, _STEPS + 1):
        gradient = data.loss_and_gradient(fitted)[1] + strength * (fitted - priors)
        mean = 0.9 * mean + 0.1 * gradient
        variance = 0.99 * variance + 0.01 * gradient**2
        direction = mean / (1 - 0.9**step) / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8)
        fitted -= _STEP_SIZE * (1 - step / _STEPS) * direction
        fitted[fitted * priors < 0] = 0
    return {name: round(float(value), 2) for name, value in zip(PRIORS, fitted, strict=True)}


def fit_by_fold(choices: Sequence[Choice], strength: float) -> list[dict[str, float]]:
    """For each fold, the weights that are fitted without its sites."""
    return [fit([each for each in choices if fold_of(each.site) != fold], strength) for fold in range(FOLDS)]


def cross_validated_loss(choices: Sequence[Choice], strength: float) -> float:
    total = 0.0
    for fold, fitted in enumerate(fit_by_fold(choices, strength)):
        held_out = _Matrix([each for each in choices if fold_of(each.site) == fold])
        total += held_out.loss_and_gradient(np.array(list(fitted.values())))[0]
    return total / len(choices)


class _Matrix:
    """Choices as arrays. Each has a row for each candidate, after a row of zeros for choosing none."""

    def __init__(self, choices: Sequence[Choice]) -> None:
        column = {name: at for at, name in enumerate(PRIORS)}
        rows = [row for each in choices for row in ({}, *({"bias": 1, **own} for own in each.candidates))]
        self.features = np.zeros((len(rows), len(column)))
        for at, row in enumerate(rows):
            self.features[at, [column[name] for name in row]] = list(row.values())
        self.right = np.array([right for each in choices for right in (each.is_absent, *each.right)])
        self.choice = np.repeat(np.arange(len(choices)), [len(each.right) + 1 for each in choices])

    def loss_and_gradient(self, fitted: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(self.features @ fitted)
        right_odds = np.where(self.right, odds, 0)
        total, right_total = np.bincount(self.choice, odds), np.bincount(self.choice, right_odds)
        chance = right_total / total
        error = odds / total[self.choice] - right_odds / right_total[self.choice]
        trust = chance / (chance + _LABEL_NOISE)
        loss = -np.log((chance + _LABEL_NOISE) / (1 + _LABEL_NOISE)).sum()
        return float(loss), (error * trust[self.choice]) @ self.features


def _training_redesigns() -> Iterator[Redesign]:
    for name in ("drift", "drift-other"):
        yield from redesigns.real(name)
        yield from redesigns.real(name, backwards=True)
    yield from redesigns.made()


def _choices(redesign: Redesign) -> Iterator[Choice]:
    """Each field on the new page, and again after the fields have been deleted from it."""
    if not redesign.rules:
        return
    wrapper = compile_wrapper(Source(redesign.spec))
    with tempfile.TemporaryDirectory() as folder:
        baseline = Baseline(wrapper, wrapper.default, saved_pages(redesign.save(Path(folder)), wrapper))
    for version in (redesign, redesign.without(*redesign.rules)):
        index = PageIndex.of(wrapper.open(Document(version.new), tidy=True))
        for name, label in redesign.truth.items():
            if references := baseline.references(name, index):
                matches = rank(references, baseline.candidates(name, index, []))
                right = [is_right(label, _value(each, label)) for each in matches]
                features = [{key: float(value) for key, value in each.features.items() if value} for each in matches]
                yield Choice(redesign.site, name, features, right, bool(version.deleted) or not any(right))


def _value(match: Match, label: redesigns.Value) -> redesigns.Value:
    return match.location.texts[0] if isinstance(label, str) else match.location.texts


def _write(fitted: dict[str, float]) -> None:
    path = Path(weights.__file__)
    table = "".join(f'    "{name}": {value},\n' for name, value in fitted.items())
    write_file(path, re.sub(r"(?ms)(?<=^REPAIR = \{\n).*?(?=^\})", table, path.read_text(encoding="utf-8")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a file to keep the candidates' features in")
    parser.add_argument("--write", action="store_true", help="put the weights into w4f/learn/weights.py")
    parser.add_argument("--compare", action="store_true", help="cross-validate several strengths of regularisation")
    arguments = parser.parse_args()
    choices = training_choices(arguments.cache)
    for strength in _STRENGTHS if arguments.compare else ():
        print(f"strength {strength}: log loss {cross_validated_loss(choices, strength):.3f}", flush=True)
    fitted = fit(choices, STRENGTH)
    print(json.dumps(fitted, indent=2))
    if arguments.write:
        _write(fitted)


if __name__ == "__main__":
    main()
