"""A sample of the real redesigns, so that the scores of repair cannot slip unnoticed."""

from collections import Counter

import pytest

import w4f
from benchmarks import redesigns
from benchmarks.repair import outcomes
from benchmarks.repair_priors import PRIORS
from tests.support import shared
from w4f.learn import repair
from w4f.learn.weights import repair as weights


def test_each_weight_has_a_prior_and_keeps_its_sign():
    assert list(weights.REPAIR) == list(PRIORS)
    assert [name for name, prior in PRIORS.items() if prior * weights.REPAIR[name] < 0] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "step", "repaired", "wrong", "invented"), [("drift", 8, 4, 0, 0), ("drift-other", 11, 5, 0, 0)]
)
def test_scores_on_a_sample(name, step, repaired, wrong, invented):
    shared(f"corpus/{name}")
    counts = sum(map(outcomes, redesigns.real(name, step=step)), Counter())
    assert counts["repaired"] >= repaired, counts
    assert counts["wrong"] <= wrong, counts
    assert counts["invented"] <= invented, counts


@pytest.mark.slow
def test_a_real_repair_holds_no_name_and_adds_no_bullet(tmp_path):
    shared("corpus/drift")
    redesign = redesigns.of_site(redesigns.CORPUS / "drift" / "reciperunner.com")
    spec = repair(redesign.save(tmp_path), [redesign.new]).spec
    found = w4f.loads(spec).parse(redesign.new)
    assert redesigns.is_right(redesign.truth["author"], found.author)
    assert not any(word in spec for word in found.author.split())
    assert redesigns.is_right(redesign.truth["ingredients"], found.ingredients)
    assert "▢" not in "".join(found.ingredients)
