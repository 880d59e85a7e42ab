"""Chooses among candidates by named features, whose weights are fitted by `benchmarks.fit_proposals`.

The model is a conditional logit. A candidate's score is the weighted sum of its features, and choosing none scores 0.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Generic, NamedTuple, TypeAlias, TypeVar

Features: TypeAlias = Mapping[str, float]
_T = TypeVar("_T")


class Alternative(NamedTuple, Generic[_T]):
    """Something that may be chosen, with the evidence for and against it."""

    value: _T
    features: Features


def score(features: Features, weights: Features) -> float:
    return weights["bias"] + sum(weights[name] * value for name, value in features.items())


def probability(features: Features, weights: Features) -> float:
    """How likely a candidate is to be right, if it is the only one."""
    return (1 + math.tanh(score(features, weights) / 2)) / 2


def best(candidates: Sequence[Alternative[_T]], weights: Features) -> _T | None:
    """The first of the candidates with the highest score, unless choosing none scores more."""
    top = max(candidates, key=lambda each: score(each.features, weights), default=None)
    return top.value if top is not None and score(top.features, weights) > 0 else None


def log_count(count: float) -> float:
    """A count as a feature: 0 for none, 1 for about twenty, and 2 for about four hundred."""
    return math.log1p(count) / 3
