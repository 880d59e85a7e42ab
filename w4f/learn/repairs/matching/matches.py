"""Finds the location on a new page that corresponds to a field's location on the saved pages.

The model is a conditional logit. Each candidate's score is a weighted sum of its features, and the possibility that
the page has no such value scores 0. The softmax of the scores gives each a probability.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from heapq import nlargest
from math import exp
from typing import NamedTuple

from ....nsl.errors import glimpse
from ...pages.texts import FREE_KINDS, alphanumeric, words
from ...weights import repair as weights
from .contents import attribute_of
from .features import Features, compare
from .locations import Location
from .references import Reference, is_next_label, weighted
from .values import NEARLY_EQUAL, are_compatible, are_same_value, key_similarity, value_overlap

# Only this many candidates get all their features, which saves most of the time on a large page.
_SHORTLIST = 50
# A free text that is this many times as long as the saved ones is not worth scoring.
_MAX_LENGTH_RATIO = 8
# A message quotes several values, so each is kept short.
QUOTED_LENGTH = 40


class Match(NamedTuple):
    """A candidate location, with the saved page's field that it is most like."""

    location: Location
    score: float
    features: Features
    reference: Reference


class RepairRefused(Exception):
    """A field cannot be repaired with confidence. The message says why."""


def rank(references: Sequence[Reference], candidates: Iterable[Location]) -> list[Match]:
    """The best candidates that are not ruled out, best first. Saved pages of the same item overrule the others."""
    references = [each for each in references if each.same_item] or references
    candidates = [each for each in candidates if any(each.keys)]
    sole = _sole_of_kind(references, candidates)
    plausible = [each for each in candidates if any(_is_plausible(reference, each) for reference in references)]
    matches = []
    for location in nlargest(_SHORTLIST, plausible, key=lambda new: max(each.rough_score(new) for each in references)):
        options = [_match(each, location, location in sole) for each in references if not each.rules_out(location)]
        if options and not _has_moved_up(references, location):
            matches.append(max(options, key=lambda match: match.score))
    # Of two lists that score alike, the longer comes first.
    return sorted(matches, key=lambda match: (-match.score, -len(match.location.nodes)))


def locate(references: Sequence[Reference], candidates: Iterable[Location]) -> list[Match]:
    """The locations that show the field's value, best first. Raises `RepairRefused`."""
    matches = rank(references, candidates)
    if not matches or _probability(matches, matches) < weights.REPAIR_MIN_PROBABILITY:
        if any(each.is_emptied for each in references):
            raise RepairRefused("its place is still there, with nothing in it")
        raise RepairRefused("nothing on the page is enough like the saved value")
    best = matches[0]
    agreeing = [each for each in matches if give_same_value(each.location, best.location)]
    if _probability(agreeing, matches) < weights.REPAIR_MIN_PROBABILITY:
        second = next(each for each in matches if not give_same_value(each.location, best.location))
        raise RepairRefused(f"it could be {describe(best.location)} or {describe(second.location)}")
    if rival := best.reference.contradiction(best.location):
        both = f"{describe(best.location)} and {describe(rival)}"
        raise RepairRefused(f"two places that showed the saved value now show {both}")
    if best.reference.is_unconfirmed(best.location):
        raise RepairRefused(f"the saved value stood in two places, but no second one shows {describe(best.location)}")
    if other := better_match(best.reference, best.location):
        raise RepairRefused(
            f"the likeliest value, {describe(best.location)}, is more like {describe(other)} of the saved page"
        )
    return [each for each in agreeing if each is best or (each.score > 0 and each.location.keys == best.location.keys)]


def give_same_value(one: Location, other: Location) -> bool:
    """Whether two candidates are the same answer: equal texts, or each value of one inside the other's."""
    # A single item or one group of a list is a part of that list, and no rival to it.
    if (len(one.nodes) in (1, len(other.nodes)) and one.overlaps(other)) or set(one.nodes) < set(other.nodes):
        return True
    if len(one.nodes) == len(other.nodes) == 1:
        return are_same_value(one.keys, other.keys)
    return value_overlap(one.keys, other.keys) > NEARLY_EQUAL


def better_match(reference: Reference, new: Location) -> Location | None:
    """The other location of the saved page that `new` is more like than it is like the field, if any."""
    old = reference.location
    if reference.value_similarity(new) and (reference.same_item or old.kind in FREE_KINDS or old.label == new.label):
        return None
    if reference.is_kept(new):
        return None
    is_named_otherwise = new.label and not words(new.label) & reference.name_words
    if reference.predicts(new) > weights.REPAIR_CONFIRMING_OVERLAP and not is_named_otherwise:
        return None

    def likeness(other: Location) -> float:
        features = compare(other, new, frozenset())
        # A text that both pages have is the template's, or on the same item that other value.
        if other.keys == new.keys:
            features["saved_value" if reference.same_item else "saved_text_on_other_item"] = 1
        return weighted(features)

    def is_other(other: Location) -> bool:
        is_copy = are_same_value(other.keys, old.keys) and (old.kind in FREE_KINDS or other.label in ("", old.label))
        return are_compatible(other.kinds, new.kind) and not is_copy and not other.overlaps(old)

    own = max(map(likeness, (old, *(each for each in reference.copies if not each.is_in_teaser))))
    # Seen from the new page, the saved page's other locations are candidates like any others.
    backwards = Reference("", new, new.texts, old.index, reference.same_item, tuple)
    rivals = nlargest(_SHORTLIST, filter(is_other, reference.others()), key=backwards.rough_score)
    best = max(rivals, key=likeness, default=None)
    return best if best is not None and likeness(best) > own else None


def describe(location: Location) -> str:
    """A location's value and label, for a message."""
    label = f" ({glimpse(location.label, QUOTED_LENGTH)})" if location.label else ""
    more = f" and {len(location.nodes) - 1} more" if len(location.nodes) > 1 else ""
    return glimpse(location.texts[0], QUOTED_LENGTH) + label + more


def _match(reference: Reference, location: Location, is_sole: bool) -> Match:
    features = {**reference.features(location), "only_of_its_kind": is_sole}
    return Match(location, weighted(features), features, reference)


def _probability(chosen: Sequence[Match], every: Sequence[Match]) -> float:
    return sum(exp(each.score) for each in chosen) / (1 + sum(exp(each.score) for each in every))


def _is_plausible(reference: Reference, new: Location) -> bool:
    """A quick test that spares most of a page's texts the scoring."""
    old = reference.location
    if (new.length + 1) / (old.length + 1) < _MAX_LENGTH_RATIO and any(
        are_compatible(old.kinds, kind) for kind in new.kinds
    ):
        return True
    if old.before[0].has_same_words(new.before[0]):
        return True
    return bool(reference.value_similarity(new) or reference.predicts(new))


def _sole_of_kind(references: Sequence[Reference], candidates: Sequence[Location]) -> list[Location]:
    """The candidates of a specific kind, such as a date, if it has one value on the new page and on a saved page."""

    def of_kind(kind: str, locations: Iterable[Location]) -> list[Location]:
        found = [each for each in locations if kind in each.kinds]
        return found if all(each.keys == found[0].keys or each.overlaps(found[0]) for each in found) else []

    for reference in references:
        kind = reference.location.kind
        if kind not in (*FREE_KINDS, "number") and of_kind(kind, [reference.location, *reference.others()]):
            return of_kind(kind, candidates)
    return []


def _has_moved_up(references: Sequence[Reference], new: Location) -> bool:
    """Whether `new` is what came after the value on a saved page."""
    olds = [each.location for each in references]
    if any(key_similarity(new.keys[0], old.keys[0]) for old in olds) or attribute_of(new.accessor):
        return False
    return any(is_next_label(old, new) or _is_next_text(old, new) for old in olds)


def _is_next_text(old: Location, new: Location) -> bool:
    """Whether `new` has the words that followed the saved value, or is an aside in brackets as they were."""
    following, sign = old.after[0].text, new.texts[0][:1]
    if sign in ("(", "[") and following.startswith(sign) and not old.texts[0].startswith(sign):
        return True
    return new.keys[0] == alphanumeric(following) and any(map(str.isalpha, following))
