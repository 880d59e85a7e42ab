"""Random choices that hypothesis can shrink, and the settings of every property.

`W4F_EXAMPLES=20 pytest tests/properties` tries twenty times as many examples, and `--hypothesis-seed=N` other ones.
"""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

TIMES = float(os.environ.get("W4F_EXAMPLES", "1"))


def examples(count):
    return settings(
        max_examples=max(1, round(count * TIMES)),
        derandomize="W4F_EXAMPLES" not in os.environ,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )


class Dice:
    """`roll(a, b)` gives a number from `a` to `b`. Shrinking leads to the first choice, and to what does not happen."""

    def __init__(self, roll):
        self.roll = roll

    def pick(self, choices):
        choices = list(choices)
        return choices[self.roll(0, len(choices) - 1)]

    def chance(self, percent):
        return self.roll(0, 99) >= 100 - percent

    def several(self, least, most, make):
        return [make() for _ in range(self.roll(least, most))]


def rolled(make):
    """A strategy for whatever `make(dice)` gives."""
    return st.composite(lambda draw: make(Dice(lambda least, most: draw(st.integers(least, most)))))()
