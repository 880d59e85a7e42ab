"""Which spot of a new page is the one that a saved page had, if any is.

Evidence is counted in points. No single sign reaches `SURE` but the saved value itself, the same label, or the word
of the page's own metadata; and a spot that is more like another spot of the saved page is that one.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log2
from typing import NamedTuple

from ...nsl.errors import glimpse
from ...runtime.extract import labels, steps
from ...runtime.page import Page
from ..pages.occurrences import data
from ..pages.page_index import Sheet
from ..pages.texts import FREE_KINDS, QUALIFIERS, loose, words
from .locations import Spot, attribute_of, name_counts

SURE = 4.0
MARGIN = 1.0
# The most that a spot gets when something speaks against it, whatever speaks for it.
_RULED_OUT = 1.0


class Match(NamedTuple):
    spot: Spot
    points: float


class Unsure(Exception):
    """No spot can be taken. The text says why."""


def statements(page: Page) -> dict[str, list[str]]:
    """What a page's metadata says, under keys that outlast its layout."""
    found: dict[str, list[str]] = {}
    for datum in page.once(data):
        found.setdefault(f"{datum.start} {datum.query.replace('[]', '')}", []).append(steps.plain(page, datum.text))
    for meta in page.dom.select(page.top, "meta[content]"):
        name = page.dom.attr(meta, "property") or page.dom.attr(meta, "name") or page.dom.attr(meta, "itemprop")
        found.setdefault(f"meta {name}", []).append(page.dom.attr(meta, "content") or "")
    for title in page.dom.select(page.top, "head > title")[:1]:
        parts = re.split(r" [-|–—·»] ", page.dom.text(title))
        found |= {"title's start": parts[:1], "title's end": parts[1:][-1:]}
    return found


def _headlines(page: Page) -> list[str]:
    found = [page.dom.text(each) for each in page.dom.select(page.top, "head > title, h1")]
    return [key for text in (*found, *page.once(statements).get("meta og:title", ())) if (key := loose(text))]


def _address(page: Page) -> str | None:
    link = page.dom.select_one(page.top, "link[rel=canonical i][href]")
    address = page.url if link is None else page.dom.attr(link, "href")
    path = (address or "").partition("//")[2].partition("/")[2].strip("/")
    # A page that moves keeps the words at the end of its address.
    last = path.rpartition("/")[2]
    return (last if last.count("-") > 1 else path) or None


def _letters(page: Page) -> str:
    return loose(page.dom.text(page.root))


def still_shown(new: Sheet, values: Sequence[str]) -> list[str]:
    """The keys of those values, of the first 200, that stand in a page's text."""
    return [key for key in map(loose, values[:200]) if key and key in new.page.once(_letters)]


def shows_same_item(old: Sheet, new: Sheet, singles: Sequence[str], every: Sequence[str]) -> bool:
    """Whether two pages are about one thing. `every` has the old page's values, and `singles` those in no list."""
    titles = _headlines(old.page)
    naming = [key for key in map(loose, singles) if any(key in each and len(each) < 2.5 * len(key) for each in titles)]
    name = max(naming, key=len, default=None)
    same = name is not None and any(name in each for each in (*_headlines(new.page), loose(_address(new.page) or "")))
    # Only a title that names something else shows that the old values, if they are there, are a teaser's.
    if not same and not (name and new.select(new.page.top, "head > title")):
        keys = list({key for key in map(loose, every[:200]) if len(key) > 2})
        same = 2 * len(still_shown(new, keys)) > len(keys) > 1
    return same or _address(old.page) == _address(new.page) is not None


def _nearness(one: str, other: str) -> float:
    """1 for equal keys, less where one holds the other and a little more, and else 0."""
    short, long = sorted((one, other), key=len)
    if not short or one == other:
        return 1.0 if short else 0.0
    if short in long and len(short) > 3 and len(long) <= len(short) * 2 + 12 and not short.isdecimal():
        return 0.55 + 0.35 * len(short) / len(long)
    return 0.0


def agreement(old: Sequence[str], new: Sequence[str]) -> float:
    """How far two lists of keys hold the same values, from 0 to 1."""
    old, new = old[:60], new[:60]
    if len(old) == len(new) == 1:
        return _nearness(old[0], new[0])
    shared = (Counter(old) & Counter(new)).total()
    rest = set(new).difference(old)
    near = sum(max((_nearness(key, other) for other in rest), default=0) for key in set(old).difference(new))
    return min(2 * (shared + near) / (len(old) + len(new)), 1.0)


def _weight(sheet: Sheet, word: str) -> float:
    """A word that names many different elements says little about one."""
    return 1 / max(log2(1 + sheet.page.once(name_counts)[word]) - 1, 1)


def _overlap(old: Spot, new: Spot, one: frozenset[str], other: frozenset[str]) -> float:
    if not (shared := one & other):
        return 0.0
    weights = {word: min(_weight(old.sheet, word), _weight(new.sheet, word)) for word in one | other}
    weight = sum(map(weights.__getitem__, shared))
    return min(weight, 1.0) * (0.4 + 0.6 * weight / sum(weights.values()))


def are_compatible(old: Iterable[str], new: str) -> bool:
    """Whether a value of the kind `new` may stand where those of the `old` kinds stood."""
    return any(new == kind or {new, kind} in ({*FREE_KINDS}, {"number", "code"}) for kind in old)


def _by_label(old: Spot, new: Spot, name: frozenset[str]) -> float:
    if not new.label and old.label:
        return 3.0 if new.before[0].text == old.label else -0.5
    if not new.label:
        # A caption may be the page's data, so another one counts only if the saved page had it elsewhere.
        if new.caption and new.caption == old.caption:
            return 2.0
        return -2.5 if new.caption in old.sheet.labelled and old.caption and not old.column else 0.0
    if new.label == (old.label or old.before[0].text):
        return 4.0
    own, known = words(new.label), words(old.label) | name | (old.names if not old.label else frozenset())
    if own & known:
        return 1.5 + 2.0 * len(own & known) / len(own)
    return -3.0 if old.label else -1.5


def _by_form(old: Spot, new: Spot) -> float:
    fitting = sum(count for kind, count in new.kinds.items() if are_compatible(old.kinds, kind)) / new.kinds.total()
    if old.kinds.most_common(1)[0][0] not in FREE_KINDS:
        return 1.2 * fitting - 4 * (1 - fitting)
    points = 0.3 * fitting - 4 * (1 - fitting)
    if old.outline == new.outline and old.outline not in (None, "a"):
        points += 0.9
    if "9" in (old.outline or "") and _wording(old.texts[0]) == _wording(new.texts[0]) != "":
        points += 2.5
    # A measure keeps its figures, and a name its letters.
    measure = old.figures == 1 or (old.outline or "").count("9") > 1
    if measure and not any(c.isnumeric() for key in new.keys[:5] for c in key):
        points -= 3
    if any(map(str.isalpha, old.keys[0])) and not any(c.isalpha() for key in new.keys[:5] for c in key):
        points -= 3
    if old.texts[0][:1].isalnum() and all(text[:1] in "([" for text in new.texts[:5]):
        points -= 1.5
    points -= max(abs(log2((old.length + 8) / (new.length + 8))) - 1, 0) * 1.5
    return points - abs(old.figures - new.figures) * (2 if len(old.nodes) > 2 else 0.5)


def _wording(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _by_surroundings(old: Spot, new: Spot) -> float:
    points = 0.0
    for olds, news in ((old.before, new.before), (old.after, new.after)):
        for weight, one, other in zip((1.0, 0.4), olds, news, strict=True):
            if one.text == other.text and any(map(str.isalpha, one.text)):
                points += weight
            elif one.form == other.form:
                points += weight * 0.5
            elif one.form[0] == other.form[0]:
                points += weight * 0.25
    if old.tags & new.tags:
        points += 0.5
    if old.path == new.path:
        points += 0.5
    if len(old.nodes) == 1 or old.column:
        if old.seat[:1] == new.seat[:1]:
            points += 1.5 if old.seat == new.seat else 1.1
        # Of two prices side by side one is left: its place does not tell which.
        if old.company != new.company and old.kinds.most_common(1)[0][0] not in FREE_KINDS:
            points /= 2
    if old.section and new.section:
        points += (2.0 if len(old.nodes) > 1 else 0.5) * len(old.section & new.section) / len(old.section | new.section)
    return points


def resemblance(old: Spot, new: Spot, name: frozenset[str] = frozenset()) -> float:
    """The evidence of everything but the values themselves."""
    points = _by_label(old, new, name) + _by_form(old, new) + _by_surroundings(old, new)
    points += 3.0 * _overlap(old, new, old.names, new.names)
    points += 1.0 * _overlap(old, new, old.names | old.outer_names, new.names | new.outer_names)
    if name & new.names or name & new.outer_names or (len(new.nodes) > 1 and name & new.section):
        points += 1.2 if name & new.names or len(new.nodes) > 1 else 0.6
    known = name | words(old.label or old.before[0].text) | old.names
    foreign = QUALIFIERS - known - old.outer_names
    if new.outer_names & foreign:
        points -= 3.0
    if old.target == new.target is not None:
        points += 1.5
    if old.is_heading or new.is_heading:
        points += 2.5 if old.is_heading == new.is_heading else -1.0
    if len(old.nodes) == 1 and not old.column and not new.label and new.is_in_list and not old.is_in_list:
        points -= 1.5
    if attribute_of(old.reading):
        texts = [loose(spot.sheet.text(spot.nodes[0])[:80]) for spot in (old, new)]
        if texts[0] == texts[1] != "":
            points += 2.5
    # What says that it is something else is not taken for its place and its form alone.
    renamed = words(new.label) and not (words(new.label) | new.names) & known
    if renamed or (words(new.label) | new.names) & foreign:
        return min(points - 1.5, _RULED_OUT)
    return points


def is_next_label(old: Spot, new: Spot) -> bool:
    """Whether `new` is, or begins with, another label: that is what follows a label whose value is left out."""
    if new.keys[0] == old.keys[0] or attribute_of(old.reading) or old.begins_with_label or old.inline_label:
        return False
    # A value may be put in a row's header, but then its old label does not stand before it.
    if not old.label or new.before[0].text != old.before[0].text:
        return False
    inline = labels.key(new.inline_label)
    known = inline in old.sheet.labelled or old.after[0].text.startswith(f"{inline}:")
    return new.begins_with_label or bool(inline and known)


def _has_moved_up(olds: Sequence[Spot], new: Spot) -> bool:
    """Whether `new` is what came after the value on a saved page."""
    if any(_nearness(new.keys[0], old.keys[0]) for old in olds) or attribute_of(new.reading):
        return False
    return any(is_next_label(old, new) or _is_next_text(old, new) for old in olds)


def _is_next_text(old: Spot, new: Spot) -> bool:
    """The same words, or like it an aside in brackets."""
    following, sign = old.after[0].text, new.texts[0][:1]
    if sign in ("(", "[") and following.startswith(sign) and not old.texts[0].startswith(sign):
        return True
    return new.keys[0] == loose(following) and any(map(str.isalpha, following))


def _is_sole(spot: Spot, others: Iterable[Spot]) -> bool:
    kind = spot.kinds.most_common(1)[0][0]
    if kind in (*FREE_KINDS, "number"):
        return False
    return all(kind not in other.kinds or other.keys == spot.keys or other.overlaps(spot) for other in others)


@dataclass
class Portrait:
    """A field on one saved page, held against one new page. `others` gives the saved page's other spots."""

    name: str
    spot: Spot
    values: Sequence[str]
    new: Sheet
    same_item: bool
    others: Callable[[], Iterable[Spot]]

    @cached_property
    def _foretold(self) -> list[list[str]]:
        """The new page's metadata under each key whose saved value was the field's, or was much of it."""
        own, now = list(map(loose, self.values)), self.new.page.once(statements)
        said = self.spot.sheet.page.once(statements)
        fits = {key: agreement(own, list(map(loose, values))) for key, values in said.items() if key in now}
        least = max(0.5, max(fits.values(), default=0) - 0.15)
        return [list(map(loose, now[key])) for key, fit in fits.items() if fit > least]

    @cached_property
    def is_sole(self) -> bool:
        """Whether the saved value is of a telling kind, such as a date, and the only one."""
        return _is_sole(self.spot, self.others())

    @cached_property
    def is_vacant(self) -> bool:
        return self.spot.is_vacant_on(self.new)

    def sameness(self, new: Spot) -> float:
        """How far the spot holds the saved value. A part of a single value is another value, but for a word like By."""
        if len(new.keys) == len(self.spot.keys) == 1:
            wholes = [key for key in (self.spot.keys[0], loose(self.values[0])) if len(key) <= len(new.keys[0]) + 3]
            return max((_nearness(key, new.keys[0]) for key in wholes), default=0.0)
        return max(agreement(self.spot.keys, new.keys), agreement(list(map(loose, self.values)), new.keys))

    def points(self, new: Spot) -> float:
        old = self.spot
        points, same = resemblance(old, new, words(self.name.rpartition(".")[2])), self.sameness(new)
        # A short number or word may well stand on a page by chance.
        rarity = min(sum(map(len, old.keys)) / 6, 1.0)
        told = max((agreement(values, new.keys) for values in self._foretold), default=0.0)
        if self._foretold:
            backers = sum(agreement(values, new.keys) > 0.5 for values in self._foretold) / len(self._foretold)
            if told > 0.3:
                points += 4.5 * rarity * told**2 * (0.5 + backers / 2)
            elif same <= 0.3:
                points -= 1.5
        if self.is_vacant and told <= 0.9 and not (self.same_item and same > 0.3):
            return min(points, _RULED_OUT)
        if not self.same_item:
            return points + 2.0 * same if old.column or len(old.nodes) > 1 else points
        if same > 0.3:
            return points + 7.0 * rarity * same**2
        # The same item may have a new price. It has a new name only if a label or the metadata say so.
        changeable = old.kinds.most_common(1)[0][0] not in FREE_KINDS or old.column
        return points if changeable or told > 0.9 or old.label == new.label != "" else min(points - 3.5, SURE - MARGIN)

    def owner(self, new: Spot) -> Spot | None:
        """The other spot of the saved page that `new` is more like, if there is one."""
        if agreement(self.spot.keys, new.keys) > 0.5 and (self.same_item or self.spot.label == new.label):
            return None
        if any(agreement(values, new.keys) > 0.8 for values in self._foretold) and not new.label:
            return None
        own = resemblance(self.spot, new)

        def claim(other: Spot) -> float:
            if other.overlaps(self.spot) or (
                agreement(other.keys, self.spot.keys) > 0.5 and other.label in ("", self.spot.label)
            ):
                return 0.0
            # A text that both pages have is the template's, or on the same item that other value.
            if agreement(other.keys, new.keys) > 0.8 and (self.same_item or len(new.keys[0]) > 3):
                return resemblance(other, new) + (4.0 if self.same_item else 2.0)
            return resemblance(other, new)

        near = [other for other in self.others() if are_compatible(other.kinds, new.kinds.most_common(1)[0][0])]
        best = max(near, key=claim, default=None)
        return best if best is not None and claim(best) > max(own - MARGIN / 2, 2.0) else None


def ranked(portraits: Sequence[Portrait], spots: Iterable[Spot]) -> list[Match]:
    """A saved page of the same item knows best."""
    portraits = [each for each in portraits if each.same_item] or portraits
    olds = [each.spot for each in portraits]
    weighed = (Match(spot, max(each.points(spot) for each in portraits)) for spot in spots if any(spot.keys))
    found = [Match(m.spot, _RULED_OUT) if m.points > _RULED_OUT and _has_moved_up(olds, m.spot) else m for m in weighed]
    return sorted(found, key=lambda match: -match.points - 0.05 * log2(len(match.spot.nodes)))


def locate(portraits: Sequence[Portrait], spots: Iterable[Spot]) -> Match:
    """Raises `Unsure`."""
    portraits = [each for each in portraits if each.same_item] or portraits
    every = ranked(portraits, spots)
    matches = every[:20]
    if matches and _is_sole(matches[0].spot, (each.spot for each in every)):
        first = matches[0]
        if any(each.is_sole and each.spot.kinds.keys() == first.spot.kinds.keys() for each in portraits):
            matches[0] = Match(first.spot, first.points + 1.5)
    if not matches or matches[0].points < SURE:
        if any(each.is_vacant for each in portraits):
            raise Unsure("its place is still there, with nothing in it")
        raise Unsure("nothing on the page is enough like the saved value")

    def owner(match: Match) -> Spot | None:
        return max(portraits, key=lambda each: each.points(match.spot)).owner(match.spot)

    best, *rest = matches
    if other := owner(best):
        raise Unsure(f"the likeliest value, {shown(best.spot)}, is more like {shown(other)} of the saved page")
    for match in rest:
        if best.points - match.points >= MARGIN:
            break
        if not match.spot.overlaps(best.spot) and agreement(match.spot.keys, best.spot.keys) < 0.5 and not owner(match):
            raise Unsure(f"it could be {shown(best.spot)} or {shown(match.spot)}")
    return best


def shown(spot: Spot) -> str:
    label = f" ({glimpse(spot.label, 30)})" if spot.label else ""
    more = ", …" if len(spot.nodes) > 1 else ""
    return glimpse(spot.texts[0], 40) + label + more
