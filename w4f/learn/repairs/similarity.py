"""Finds the location on a new page that corresponds to a field's location on a saved page.

Evidence adds up to a score. Only the saved value, the same label or the page's metadata reach `MIN_SCORE` alone.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log2
from typing import NamedTuple

from ...nsl import urls
from ...nsl.errors import glimpse
from ...runtime.extract import labels, steps
from ...runtime.page import Page
from ..pages.occurrences import json_values
from ..pages.page_index import PageIndex
from ..pages.texts import FREE_KINDS, QUALIFIERS, alphanumeric, words
from .locations import Location, attribute_of, name_counts

MIN_SCORE = 4.0
MIN_MARGIN = 1.0
# The most that a location gets when something speaks against it, whatever speaks for it.
_RULED_OUT = 1.0


class ScoredLocation(NamedTuple):
    location: Location
    score: float


class RepairRefused(Exception):
    """A field cannot be repaired with confidence. The message says why."""


def metadata(page: Page) -> dict[str, list[str]]:
    """What a page's metadata says, under keys that outlast its layout."""
    found: dict[str, list[str]] = {}
    for json_value in page.once(json_values):
        found.setdefault(f"{json_value.start} {json_value.query.replace('[]', '')}", []).append(
            steps.plain(page, json_value.text)
        )
    for meta in page.dom.select(page.top, "meta[content]"):
        name = page.dom.attr(meta, "property") or page.dom.attr(meta, "name") or page.dom.attr(meta, "itemprop")
        found.setdefault(f"meta {name}", []).append(page.dom.attr(meta, "content") or "")
    for title in page.dom.select(page.top, "head > title")[:1]:
        parts = re.split(r" [-|–—·»] ", page.dom.text(title))
        found |= {"title's start": parts[:1], "title's end": parts[1:][-1:]}
    return found


def _headlines(page: Page) -> list[str]:
    found = [page.dom.text(each) for each in page.dom.select(page.top, "head > title, h1")]
    return [key for text in (*found, *page.once(metadata).get("meta og:title", ())) if (key := alphanumeric(text))]


def _address(page: Page) -> str | None:
    link = page.dom.select_one(page.top, "link[rel=canonical i][href]")
    address = page.url if link is None else page.dom.attr(link, "href")
    path = urls.split(address or "")[2].strip("/")
    # A page that moves keeps the words at the end of its address.
    last = path.rpartition("/")[2]
    return (last if last.count("-") > 1 else path) or None


def _letters(page: Page) -> str:
    return alphanumeric(page.dom.text(page.root))


def still_shown(new: PageIndex, values: Sequence[str]) -> list[str]:
    """The keys of those values, of the first 200, that stand in a page's text."""
    return [key for key in map(alphanumeric, values[:200]) if key and key in new.page.once(_letters)]


def shows_same_item(old: PageIndex, new: PageIndex, singles: Sequence[str], every: Sequence[str]) -> bool:
    """Whether two pages are about one thing. `every` has the old page's values, and `singles` those in no list."""
    titles = _headlines(old.page)
    naming = [
        key for key in map(alphanumeric, singles) if any(key in each and len(each) < 2.5 * len(key) for each in titles)
    ]
    name = max(naming, key=len, default=None)
    same = name is not None and any(
        name in each for each in (*_headlines(new.page), alphanumeric(_address(new.page) or ""))
    )
    # Only a title that names something else shows that the old values, if they are there, are a teaser's.
    if not same and not (name and new.select(new.page.top, "head > title")):
        keys = list({key for key in map(alphanumeric, every[:200]) if len(key) > 2})
        same = 2 * len(still_shown(new, keys)) > len(keys) > 1
    return same or _address(old.page) == _address(new.page) is not None


def _key_similarity(one: str, other: str) -> float:
    """1 for equal keys, less where one holds the other and a little more, and else 0."""
    short, long = sorted((one, other), key=len)
    if not short or one == other:
        return 1.0 if short else 0.0
    if short in long and len(short) > 3 and len(long) <= len(short) * 2 + 12 and not short.isdecimal():
        return 0.55 + 0.35 * len(short) / len(long)
    return 0.0


def value_overlap(old: Sequence[str], new: Sequence[str]) -> float:
    """How far two lists of keys hold the same values, from 0 to 1."""
    old, new = old[:60], new[:60]
    if len(old) == len(new) == 1:
        return _key_similarity(old[0], new[0])
    shared = (Counter(old) & Counter(new)).total()
    rest = set(new).difference(old)
    near = sum(max((_key_similarity(key, other) for other in rest), default=0) for key in set(old).difference(new))
    return min(2 * (shared + near) / (len(old) + len(new)), 1.0)


def _weight(index: PageIndex, word: str) -> float:
    """A word that names many different elements says little about one."""
    return 1 / max(log2(1 + index.page.once(name_counts)[word]) - 1, 1)


def _overlap(old: Location, new: Location, one: frozenset[str], other: frozenset[str]) -> float:
    if not (shared := one & other):
        return 0.0
    weights = {word: min(_weight(old.index, word), _weight(new.index, word)) for word in one | other}
    weight = sum(map(weights.__getitem__, shared))
    return min(weight, 1.0) * (0.4 + 0.6 * weight / sum(weights.values()))


def are_compatible(old: Iterable[str], new: str) -> bool:
    """Whether a value of the kind `new` may stand where those of the `old` kinds stood."""
    return any(new == kind or {new, kind} in ({*FREE_KINDS}, {"number", "code"}) for kind in old)


def _by_label(old: Location, new: Location, name: frozenset[str]) -> float:
    if not new.label and old.label:
        return 3.0 if new.before[0].text == old.label else -0.5
    if not new.label:
        # A caption may be the page's data, so another one counts only if the saved page had it elsewhere.
        if new.caption and new.caption == old.caption:
            return 2.0
        return -2.5 if new.caption in old.index.labelled and old.caption and not old.column else 0.0
    if new.label == (old.label or old.before[0].text):
        return 4.0
    own, known = words(new.label), words(old.label) | name | (old.names if not old.label else frozenset())
    if own & known:
        return 1.5 + 2.0 * len(own & known) / len(own)
    return -3.0 if old.label else -1.5


def _by_form(old: Location, new: Location) -> float:
    fitting = sum(count for kind, count in new.kinds.items() if are_compatible(old.kinds, kind)) / new.kinds.total()
    if old.kinds.most_common(1)[0][0] not in FREE_KINDS:
        return 1.2 * fitting - 4 * (1 - fitting)
    score = 0.3 * fitting - 4 * (1 - fitting)
    if old.text_shape == new.text_shape and old.text_shape not in (None, "a"):
        score += 0.9
    if "9" in (old.text_shape or "") and _wording(old.texts[0]) == _wording(new.texts[0]) != "":
        score += 2.5
    # A measure keeps its figures, and a name its letters.
    measure = old.digit_share == 1 or (old.text_shape or "").count("9") > 1
    if measure and not any(c.isnumeric() for key in new.keys[:5] for c in key):
        score -= 3
    if any(map(str.isalpha, old.keys[0])) and not any(c.isalpha() for key in new.keys[:5] for c in key):
        score -= 3
    if old.texts[0][:1].isalnum() and all(text[:1] in "([" for text in new.texts[:5]):
        score -= 1.5
    score -= max(abs(log2((old.length + 8) / (new.length + 8))) - 1, 0) * 1.5
    return score - abs(old.digit_share - new.digit_share) * (2 if len(old.nodes) > 2 else 0.5)


def _wording(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _by_surroundings(old: Location, new: Location) -> float:
    score = 0.0
    for olds, news in ((old.before, new.before), (old.after, new.after)):
        for weight, one, other in zip((1.0, 0.4), olds, news, strict=True):
            if one.text == other.text and any(map(str.isalpha, one.text)):
                score += weight
            elif one.form == other.form:
                score += weight * 0.5
            elif one.form[0] == other.form[0]:
                score += weight * 0.25
    if old.tags & new.tags:
        score += 0.5
    if old.path == new.path:
        score += 0.5
    if len(old.nodes) == 1 or old.column:
        if old.sibling_position[:1] == new.sibling_position[:1]:
            score += 1.5 if old.sibling_position == new.sibling_position else 1.1
        # Of two prices side by side one is left: its place does not tell which.
        if old.same_kind_neighbours != new.same_kind_neighbours and old.kinds.most_common(1)[0][0] not in FREE_KINDS:
            score /= 2
    if old.section and new.section:
        score += (2.0 if len(old.nodes) > 1 else 0.5) * len(old.section & new.section) / len(old.section | new.section)
    return score


def similarity(old: Location, new: Location, name: frozenset[str] = frozenset()) -> float:
    """The evidence of everything but the values themselves."""
    score = _by_label(old, new, name) + _by_form(old, new) + _by_surroundings(old, new)
    score += 3.0 * _overlap(old, new, old.names, new.names)
    score += 1.0 * _overlap(old, new, old.names | old.outer_names, new.names | new.outer_names)
    if name & new.names or name & new.outer_names or (len(new.nodes) > 1 and name & new.section):
        score += 1.2 if name & new.names or len(new.nodes) > 1 else 0.6
    known = name | words(old.label or old.before[0].text) | old.names
    foreign = QUALIFIERS - known - old.outer_names
    if new.outer_names & foreign:
        score -= 3.0
    if old.target == new.target is not None:
        score += 1.5
    if old.is_heading or new.is_heading:
        score += 2.5 if old.is_heading == new.is_heading else -1.0
    if len(old.nodes) == 1 and not old.column and not new.label and new.is_in_list and not old.is_in_list:
        score -= 1.5
    if attribute_of(old.accessor):
        texts = [alphanumeric(location.index.text(location.nodes[0])[:80]) for location in (old, new)]
        if texts[0] == texts[1] != "":
            score += 2.5
    # What says that it is something else is not taken for its place and its form alone.
    renamed = words(new.label) and not (words(new.label) | new.names) & known
    if renamed or (words(new.label) | new.names) & foreign:
        return min(score - 1.5, _RULED_OUT)
    return score


def is_next_label(old: Location, new: Location) -> bool:
    """Whether `new` is, or begins with, another label: that is what follows a label whose value is left out."""
    if new.keys[0] == old.keys[0] or attribute_of(old.accessor) or old.begins_with_label or old.inline_label:
        return False
    # A value may be put in a row's header, but then its old label does not stand before it.
    if not old.label or new.before[0].text != old.before[0].text:
        return False
    inline = labels.key(new.inline_label)
    known = inline in old.index.labelled or old.after[0].text.startswith(f"{inline}:")
    return new.begins_with_label or bool(inline and known)


def _has_moved_up(olds: Sequence[Location], new: Location) -> bool:
    """Whether `new` is what came after the value on a saved page."""
    if any(_key_similarity(new.keys[0], old.keys[0]) for old in olds) or attribute_of(new.accessor):
        return False
    return any(is_next_label(old, new) or _is_next_text(old, new) for old in olds)


def _is_next_text(old: Location, new: Location) -> bool:
    """The same words, or like it an aside in brackets."""
    following, sign = old.after[0].text, new.texts[0][:1]
    if sign in ("(", "[") and following.startswith(sign) and not old.texts[0].startswith(sign):
        return True
    return new.keys[0] == alphanumeric(following) and any(map(str.isalpha, following))


def _is_sole(location: Location, others: Iterable[Location]) -> bool:
    kind = location.kinds.most_common(1)[0][0]
    if kind in (*FREE_KINDS, "number"):
        return False
    return all(kind not in other.kinds or other.keys == location.keys or other.overlaps(location) for other in others)


@dataclass
class Reference:
    """A field on one saved page, to be compared with one new page. `others` gives the saved page's other locations."""

    name: str
    location: Location
    values: Sequence[str]
    new: PageIndex
    same_item: bool
    others: Callable[[], Iterable[Location]]

    @cached_property
    def _predicted(self) -> list[list[str]]:
        """The new page's metadata under each key whose saved value was the field's, or was much of it."""
        own, now = list(map(alphanumeric, self.values)), self.new.page.once(metadata)
        said = self.location.index.page.once(metadata)
        fits = {key: value_overlap(own, list(map(alphanumeric, values))) for key, values in said.items() if key in now}
        least = max(0.5, max(fits.values(), default=0) - 0.15)
        return [list(map(alphanumeric, now[key])) for key, fit in fits.items() if fit > least]

    @cached_property
    def is_sole(self) -> bool:
        """Whether the saved value is of a telling kind, such as a date, and the only one."""
        return _is_sole(self.location, self.others())

    @cached_property
    def is_emptied(self) -> bool:
        return self.location.is_emptied_on(self.new)

    def value_similarity(self, new: Location) -> float:
        """How far the location holds the saved value, from 0 to 1. A part of it counts only if little is missing."""
        if len(new.keys) == len(self.location.keys) == 1:
            wholes = [
                key for key in (self.location.keys[0], alphanumeric(self.values[0])) if len(key) <= len(new.keys[0]) + 3
            ]
            return max((_key_similarity(key, new.keys[0]) for key in wholes), default=0.0)
        return max(
            value_overlap(self.location.keys, new.keys), value_overlap(list(map(alphanumeric, self.values)), new.keys)
        )

    def score(self, new: Location) -> float:
        old = self.location
        score, same = similarity(old, new, words(self.name.rpartition(".")[2])), self.value_similarity(new)
        # A short number or word may well stand on a page by chance.
        rarity = min(sum(map(len, old.keys)) / 6, 1.0)
        predicted = max((value_overlap(values, new.keys) for values in self._predicted), default=0.0)
        if self._predicted:
            backers = sum(value_overlap(values, new.keys) > 0.5 for values in self._predicted) / len(self._predicted)
            if predicted > 0.3:
                score += 4.5 * rarity * predicted**2 * (0.5 + backers / 2)
            elif same <= 0.3:
                score -= 1.5
        if self.is_emptied and predicted <= 0.9 and not (self.same_item and same > 0.3):
            return min(score, _RULED_OUT)
        if not self.same_item:
            return score + 2.0 * same if old.column or len(old.nodes) > 1 else score
        if same > 0.3:
            return score + 7.0 * rarity * same**2
        # The same item may have a new price. It has a new name only if a label or the metadata say so.
        changeable = old.kinds.most_common(1)[0][0] not in FREE_KINDS or old.column
        return (
            score
            if changeable or predicted > 0.9 or old.label == new.label != ""
            else min(score - 3.5, MIN_SCORE - MIN_MARGIN)
        )

    def better_match(self, new: Location) -> Location | None:
        """The other location of the saved page that `new` is more like, if there is one."""
        if value_overlap(self.location.keys, new.keys) > 0.5 and (self.same_item or self.location.label == new.label):
            return None
        if any(value_overlap(values, new.keys) > 0.8 for values in self._predicted) and not new.label:
            return None
        own = similarity(self.location, new)

        def claim(other: Location) -> float:
            if other.overlaps(self.location) or (
                value_overlap(other.keys, self.location.keys) > 0.5 and other.label in ("", self.location.label)
            ):
                return 0.0
            # A text that both pages have is the template's, or on the same item that other value.
            if value_overlap(other.keys, new.keys) > 0.8 and (self.same_item or len(new.keys[0]) > 3):
                return similarity(other, new) + (4.0 if self.same_item else 2.0)
            return similarity(other, new)

        near = [other for other in self.others() if are_compatible(other.kinds, new.kinds.most_common(1)[0][0])]
        best = max(near, key=claim, default=None)
        return best if best is not None and claim(best) > max(own - MIN_MARGIN / 2, 2.0) else None


def ranked(references: Sequence[Reference], locations: Iterable[Location]) -> list[ScoredLocation]:
    """A saved page of the same item knows best."""
    references = [each for each in references if each.same_item] or references
    olds = [each.location for each in references]
    weighed = (
        ScoredLocation(location, max(each.score(location) for each in references))
        for location in locations
        if any(location.keys)
    )
    found = [
        ScoredLocation(m.location, _RULED_OUT) if m.score > _RULED_OUT and _has_moved_up(olds, m.location) else m
        for m in weighed
    ]
    return sorted(found, key=lambda match: -match.score - 0.05 * log2(len(match.location.nodes)))


def locate(references: Sequence[Reference], locations: Iterable[Location]) -> ScoredLocation:
    """Raises `RepairRefused`."""
    references = [each for each in references if each.same_item] or references
    every = ranked(references, locations)
    matches = every[:20]
    if matches and _is_sole(matches[0].location, (each.location for each in every)):
        first = matches[0]
        if any(each.is_sole and each.location.kinds.keys() == first.location.kinds.keys() for each in references):
            matches[0] = ScoredLocation(first.location, first.score + 1.5)
    if not matches or matches[0].score < MIN_SCORE:
        if any(each.is_emptied for each in references):
            raise RepairRefused("its place is still there, with nothing in it")
        raise RepairRefused("nothing on the page is enough like the saved value")

    def better_match(match: ScoredLocation) -> Location | None:
        return max(references, key=lambda each: each.score(match.location)).better_match(match.location)

    best, *rest = matches
    if other := better_match(best):
        raise RepairRefused(
            f"the likeliest value, {describe(best.location)}, is more like {describe(other)} of the saved page"
        )
    for match in rest:
        if best.score - match.score >= MIN_MARGIN:
            break
        if (
            not match.location.overlaps(best.location)
            and value_overlap(match.location.keys, best.location.keys) < 0.5
            and not better_match(match)
        ):
            raise RepairRefused(f"it could be {describe(best.location)} or {describe(match.location)}")
    return best


def describe(location: Location) -> str:
    label = f" ({glimpse(location.label, 30)})" if location.label else ""
    more = ", …" if len(location.nodes) > 1 else ""
    return glimpse(location.texts[0], 40) + label + more
