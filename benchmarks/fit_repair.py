"""Fits the weights of repair's features: `python -m benchmarks.fit_repair [--cache FILE] [--compare] [--write]`.

The model is the conditional logit of `w4f.learn.repairs.matching`. Only its weights are kept, and no text of a page.
"""

from __future__ import annotations

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from w4f.compiler import compile_wrapper
from w4f.files import write_file
from w4f.hel.diagnostics import Source
from w4f.learn.pages.page_index import PageIndex
from w4f.learn.repairs.baselines import Baseline
from w4f.learn.repairs.matching.matches import Match, rank
from w4f.learn.weights import repair as weights
from w4f.proof.saved import saved_pages
from w4f.runtime.document import Document

from . import redesigns
from .logit import STRENGTHS, Choice, cross_validated_loss, fit, write_weights
from .redesigns import Redesign, is_right
from .repair_priors import PRIORS

# The pull towards the priors. Weaker ones predict these sites hardly better, and most of them are of one kind.
STRENGTH = 3.0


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a file to keep the candidates' features in")
    parser.add_argument("--write", action="store_true", help="put the weights into w4f/learn/weights/repair.py")
    parser.add_argument("--compare", action="store_true", help="cross-validate several strengths of regularisation")
    arguments = parser.parse_args()
    choices = training_choices(arguments.cache)
    for strength in STRENGTHS if arguments.compare else ():
        print(f"strength {strength}: log loss {cross_validated_loss(choices, PRIORS, strength):.3f}", flush=True)
    fitted = fit(choices, PRIORS, STRENGTH)
    print(json.dumps(fitted, indent=2))
    if arguments.write:
        write_weights(weights, "REPAIR", fitted)


if __name__ == "__main__":
    main()
