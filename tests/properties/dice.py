"""Random choices, and the settings of every property.

`W4F_EXAMPLES=20 pytest tests/properties` tries twenty times as many examples, and `--hypothesis-seed=N` other ones.
"""

import os
import random

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

TIMES = float(os.environ.get("W4F_EXAMPLES", "1"))


def examples(count):
    return settings(
        max_examples=max(1, round(count * TIMES)),
        derandomize="W4F_EXAMPLES" not in os.environ,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )


class Dice:
    def __init__(self, seed):
        self.roll = random.Random(seed).randint

    def pick(self, choices):
        choices = list(choices)
        return choices[self.roll(0, len(choices) - 1)]

    def chance(self, percent):
        return self.roll(0, 99) >= 100 - percent

    def several(self, least, most, make):
        return [make() for _ in range(self.roll(least, most))]


def rolled(make):
    """A strategy for whatever `make(dice)` gives.

    Hypothesis draws only the seed. When it drew each choice, most examples were copies of an earlier spec.
    """
    return st.integers(0, 2**64).map(lambda seed: make(Dice(seed)))
