"""Fits the conditional logits of the learner, and cross-validates them by site."""

from __future__ import annotations

import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, TypeAlias

import numpy as np

from w4f.files import write_file

Weights: TypeAlias = dict[str, float]

FOLDS = 5
# The pulls towards the priors that are compared.
STRENGTHS = (0.3, 1.0, 3.0, 10.0)
# Some labels differ from what the rule read, as a recipe card's title may from the page's. This share is taken to be
# such, so that a few of them cannot pull the weights far.
_LABEL_NOISE = 0.05
_STEPS = 300
_STEP_SIZE = 0.1


class Choice(NamedTuple):
    """One field on one page: the features of its candidates, and which of them are right.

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


def fit(choices: Sequence[Choice], priors: Weights, strength: float) -> Weights:
    """Minimises the log loss plus `strength` times half the squared distance from the priors, by Adam."""
    data, start = _Matrix(choices, priors), np.array(list(priors.values()))
    fitted, mean, variance = start.copy(), np.zeros_like(start), np.zeros_like(start)
    for step in range(1, _STEPS + 1):
        gradient = data.loss_and_gradient(fitted)[1] + strength * (fitted - start)
        mean = 0.9 * mean + 0.1 * gradient
        variance = 0.99 * variance + 0.01 * gradient**2
        direction = mean / (1 - 0.9**step) / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8)
        fitted -= _STEP_SIZE * (1 - step / _STEPS) * direction
        fitted[fitted * start < 0] = 0
    return {name: round(float(value), 2) for name, value in zip(priors, fitted, strict=True)}


def fit_by_fold(choices: Sequence[Choice], priors: Weights, strength: float) -> list[Weights]:
    """For each fold, the weights that are fitted without its sites."""
    return [fit([each for each in choices if fold_of(each.site) != fold], priors, strength) for fold in range(FOLDS)]


def cross_validated_loss(choices: Sequence[Choice], priors: Weights, strength: float) -> float:
    total = 0.0
    for fold, fitted in enumerate(fit_by_fold(choices, priors, strength)):
        held_out = _Matrix([each for each in choices if fold_of(each.site) == fold], priors)
        total += held_out.loss_and_gradient(np.array(list(fitted.values())))[0]
    return total / len(choices)


class _Matrix:
    """Choices as arrays. Each has a row for each candidate, after a row of zeros for choosing none."""

    def __init__(self, choices: Sequence[Choice], priors: Weights) -> None:
        column = {name: at for at, name in enumerate(priors)}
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


def write_weights(module: ModuleType, name: str, fitted: Weights) -> None:
    """Rewrites the table of this name in a module of `w4f.learn.weights`."""
    path = Path(str(module.__file__))
    table = "".join(f'    "{feature}": {value},\n' for feature, value in fitted.items())
    write_file(path, re.sub(rf"(?ms)(?<=^{name} = \{{\n).*?(?=^\}})", table, path.read_text(encoding="utf-8")))
