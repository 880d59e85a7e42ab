"""What a user should know about a learned rule: where it departs from the examples, and what they leave open."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..weights.induction import COSTS, FRAGILE_COST, RIVAL_MARGIN
from .candidates import Case, Goal
from .readings import Reading
from .search import LearnedRule


def remarks_on(rules: Sequence[LearnedRule], goal: Goal, cases: Sequence[Case], reading: Reading) -> Iterator[str]:
    """Remarks on the first of the rules that fit."""
    best, *others = rules
    wanted = [key for case in cases for key in case.wanted or ()]
    if best.remark:
        yield f"the rule {best.remark}"
    elif best.cost > FRAGILE_COST:
        yield "the rule found nothing lasting to go by, and may fail on other pages; check the examples, or add one"
    elif goal.many:
        longest = best.cost + COSTS["longer_than_example"]
        if longer := next((each for each in others if "items where" in each.remark and each.cost < longest), None):
            yield f"the page has more such items: {longer.text} {longer.remark}; add one of them if they belong"
    elif best.place is not None and cases[0].scope.is_page:
        rivals = (each for each in others if each.place not in (None, best.place))
        if (rival := next(rivals, None)) and rival.cost < best.cost + RIVAL_MARGIN:
            yield f"{rival.text} gives the same here, and may differ on other pages; add an example in which it does"
    is_day_first = reading.detail.startswith("%d")
    if is_day_first and all(getattr(key, "day", None) == getattr(key, "month", None) for key in wanted):
        yield "the examples do not show that the day comes first; add one whose day and month differ"
