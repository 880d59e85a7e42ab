"""What a user should know about a learned rule: where it departs from the examples, and what they leave open."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from ...nsl.errors import glimpse
from ..pages.page_index import Scope
from ..pages.texts import is_truncated
from ..weights.induction import COSTS, FRAGILE_COST, RIVAL_MARGIN
from .candidates import Case, Goal
from .lists import peers
from .readings import Reading
from .runner import RuleRunner
from .search import LearnedRule

# How many rules that give more than the example are looked at.
_MAX_LONGER = 5


def remarks_on(
    runner: RuleRunner, rules: Sequence[LearnedRule], goal: Goal, cases: Sequence[Case], reading: Reading
) -> Iterator[str]:
    """Remarks on the first of the rules that fit."""
    best, *others = rules
    wanted = [key for case in cases for key in case.wanted or ()]
    if best.remark:
        yield f"the rule {best.remark}"
    elif best.cost > FRAGILE_COST:
        yield "the rule found nothing lasting to go by, and may fail on other pages; check the examples, or add one"
    elif goal.many:
        longest = best.cost + COSTS["longer_than_example"] + RIVAL_MARGIN
        rivals = [each for each in others if "items where" in each.remark and each.cost < longest]
        if longer := _with_further_peers(runner, cases[0].scope, best, rivals[:_MAX_LONGER]):
            yield f"the page has more such items: {longer.text} {longer.remark}; add one of them if they belong"
    elif not goal.accessor:
        rivals = [each for each in others if each.cost < best.cost + RIVAL_MARGIN]
        yield from islice(_ambiguities(best, rivals, goal, cases[0].scope), 1)
    is_day_first = reading.detail.startswith("%d")
    if is_day_first and all(getattr(key, "day", None) == getattr(key, "month", None) for key in wanted):
        yield "the examples do not show that the day comes first; add one whose day and month differ"


def _with_further_peers(
    runner: RuleRunner, scope: Scope, best: LearnedRule, longer: Sequence[LearnedRule]
) -> LearnedRule | None:
    """The first of the longer rules whose further items a person would take for the same list."""
    results = runner.run([each.text for each in (best, *longer)], traced=True) if longer else {}

    def adds_peers(rule: LearnedRule) -> bool:
        own, given = (results[each.text][scope].nodes for each in (best, rule))
        # The items of JSON have no markup to tell by.
        return not (own or given) or set(own) < set(given) <= peers(scope.index, own)

    ran = (each for each in longer if each.text in results and best.text in results)
    return next(filter(adds_peers, ran), None)


def _ambiguities(best: LearnedRule, rivals: Sequence[LearnedRule], goal: Goal, scope: Scope) -> Iterator[str]:
    """The rivals that give another value where there is no example, and then those that read another place."""
    where = "page" if scope.is_page else "record"
    for rival in rivals:
        for own, other in zip(best.elsewhere, rival.elsewhere):
            # A text that holds the other is the same value, read with more or less around it.
            is_other = own not in other and other not in own and not is_truncated(other)
            if is_other and goal.normalizer.key(own) != goal.normalizer.key(other):
                differs = f"gives {glimpse(other)} in another {where}, where the rule gives {glimpse(own)}"
                yield f"{rival.text} fits too, but {differs}; add that {where} as an example"
    for rival in rivals if best.place is not None and scope.is_page else ():
        if rival.place not in (None, best.place):
            yield f"{rival.text} gives the same here, and may differ on other pages; add an example in which it does"
