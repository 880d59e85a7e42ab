"""Fits the costs of a learned rule's features: `python -m benchmarks.fit_induction [--cache FILE] [--write]`.

Rules are learned from one page of a site and run on others. The model is a conditional logit over the rules that fit
the example, and prints its score on sites that it was not fitted on. Only the weights are kept, and no text of a page.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from w4f.files import write_file
from w4f.learn import Example, learn
from w4f.learn.induce import induction, search
from w4f.learn.induce.runner import RuleRunner
from w4f.learn.pages.opening import open_pages
from w4f.learn.weights import induction as costs

from . import logit, one_example
from .induction_priors import PRIORS
from .logit import Choice, Weights
from .one_example import Task

# The pull towards the priors. The sites are of few kinds, so a weaker one fits their habits.
STRENGTH = 10.0
_MAX_RULES = 40
# A node has dozens of rules that behave alike, and their number says nothing.
_MAX_ALIKE = 2
# The logit may choose no candidate, which is never right here. This score for all of them rules it out.
_BIAS = {"bias": 40.0}


class _Sum(float):
    """A cost that remembers which weights it is a sum of. With these for weights, the learner reports its features."""

    __slots__ = ("terms",)
    terms: tuple[tuple[float, object], ...]

    @staticmethod
    def of(value: float, *terms: tuple[float, object]) -> _Sum:
        made = _Sum(value)
        made.terms = terms
        return made

    def __add__(self, other: float) -> _Sum:
        return _Sum.of(float(self) + float(other), (1, self), (1, other))

    def __sub__(self, other: float) -> _Sum:
        return _Sum.of(float(self) - float(other), (1, self), (-1, other))

    def __rsub__(self, other: float) -> _Sum:
        return _Sum.of(float(other) - float(self), (-1, self), (1, other))

    def __mul__(self, factor: float) -> _Sum:
        return _Sum.of(float(self) * factor, (factor, self))

    def __truediv__(self, divisor: float) -> _Sum:
        return _Sum.of(float(self) / divisor, (1 / divisor, self))

    __radd__ = __add__
    __rmul__ = __mul__


def features_of(cost: float) -> dict[str, float]:
    """How often each weight is in a cost that the learner made of `traced_weights`."""
    found: dict[str, float] = defaultdict(float)
    pending: list[tuple[float, object]] = [(1, cost)]
    while pending:
        factor, term = pending.pop()
        if isinstance(term, str):
            found[term] += factor
        elif isinstance(term, _Sum):
            pending += ((factor * inner_factor, inner) for inner_factor, inner in term.terms)
        elif term:
            raise ValueError(f"a cost has the part {term}, which is no named weight")
    return found


def traced_weights() -> dict[str, float]:
    return {name: _Sum.of(value, (1, name)) for name, value in PRIORS.items()}


class Ranking(NamedTuple):
    """The rules that fit one field's example: the features of each, and its outcome on the site's other pages."""

    corpus: str
    site: str
    field: str
    features: list[dict[str, float]]
    outcomes: list[str]

    def choice(self) -> Choice:
        scores = [{name: -count for name, count in each.items()} for each in self.features]
        return Choice(self.site, self.field, scores, [each == "right" for each in self.outcomes], False)

    def outcome(self, weights: Weights) -> str:
        """That of the cheapest rule."""
        totals = [sum(weights[name] * count for name, count in each.items()) for each in self.features]
        return self.outcomes[totals.index(min(totals))] if totals else "empty"


def rankings_of(task: Task) -> Iterator[Ranking]:
    fitting: dict[str, list[search.LearnedRule]] = {}

    def recording(_runner, rules, goal, *_):
        """Stands in for the remarks, which are given the rules that the first one is taken from."""
        fitting[goal.name] = rules
        return []

    # The priors pick the rules, so that a fit does not depend on the one before.
    with mock.patch.dict(costs.COSTS, traced_weights()), mock.patch.object(induction, "remarks_on", recording):
        learn([Example(task.page, task.want)])
    runner = RuleRunner(tuple(open_pages(list(task.others))))
    for name in task.fields:
        rules = fitting.get(name, [])[:_MAX_RULES]
        results = runner.run([rule.text for rule in rules])
        ranking, alike = Ranking(task.corpus, task.site, name, [], []), Counter[object]()
        for rule in (each for each in rules if each.text in results):
            given = tuple(tuple(result.values) for result in results[rule.text].values())
            alike[given] += 1
            if alike[given] <= _MAX_ALIKE:
                ranking.features.append(features_of(rule.cost))
                ranking.outcomes.append(task.outcome(name, given))
        yield ranking


def _rankings(cache: Path | None) -> list[Ranking]:
    """`cache` keeps the features, which take minutes to compute. Delete it when a feature changes."""
    if cache and cache.exists():
        return [Ranking(*each) for each in json.loads(cache.read_bytes())]
    found = [ranking for task in one_example.tasks() for ranking in rankings_of(task)]
    if cache:
        write_file(cache, json.dumps(found))
    return found


def _print_scores(title: str, rankings: Sequence[Ranking], by_fold: Sequence[Weights]) -> None:
    for corpus in dict.fromkeys(each.corpus for each in rankings):
        own = (each for each in rankings if each.corpus == corpus)
        counts = Counter(each.outcome(by_fold[logit.fold_of(each.site)]) for each in own)
        print(f"{title}, {corpus}: {one_example.summary(counts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a file to keep the rules' features in")
    parser.add_argument("--write", action="store_true", help="put the weights into w4f/learn/weights/induction.py")
    parser.add_argument("--compare", action="store_true", help="cross-validate several strengths of regularisation")
    arguments = parser.parse_args()
    rankings, priors = _rankings(arguments.cache), PRIORS | _BIAS
    choices = [each.choice() for each in rankings if "right" in each.outcomes]
    _print_scores("priors", rankings, [PRIORS] * logit.FOLDS)
    for strength in logit.STRENGTHS if arguments.compare else (STRENGTH,):
        loss = logit.cross_validated_loss(choices, priors, strength)
        title = f"strength {strength} (log loss {loss:.3f})"
        _print_scores(title, rankings, logit.fit_by_fold(choices, priors, strength))
    if arguments.write:
        fitted = logit.fit(choices, priors, STRENGTH)
        logit.write_weights(costs, "COSTS", {name: fitted[name] for name in PRIORS})


if __name__ == "__main__":
    main()
