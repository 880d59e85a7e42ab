"""Compares the values of a saved page with those of a new one. Values are compared by their `alphanumeric` keys."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from ....nsl import urls
from ....runtime.extract import steps
from ....runtime.page import Page
from ...pages.data_values import metadata_values
from ...pages.page_index import PageIndex
from ...pages.texts import FREE_KINDS, alphanumeric, words

# Longer lists are compared by their first items, which bounds the time.
_MAX_COMPARED = 60
_MAX_SOUGHT = 200
# A key of fewer letters is inside many others by chance.
MIN_KEY = 4
# Above this overlap, two values are equal, or two long lists differ in an item or so.
NEARLY_EQUAL = 0.9
# A text that contains another is more than half the same value.
_LEAST_CONTAINED = 0.55
# A text may add this many letters to twice a value's own, as `Written by` does, and still show that value.
_MAX_ADDED = 12
# A page's title adds the site's name to the item's, so it may be this many times as long.
_MAX_TITLE_RATIO = 2.5
# A label in another language has at most this length, this share of a word's letters, and this many more.
_MAX_LABEL, _COGNATE_LIKENESS, _MAX_ENDING = 20, 0.8, 2
# A stray element in the head moves the title into the body.
_TITLE = "title:not(svg *)"


def key_similarity(one: str, other: str) -> float:
    """1 for equal keys, between 0.55 and 0.9 where one contains the other and a little more, and else 0."""
    short, long = sorted((one, other), key=len)
    if not short or one == other:
        return 1.0 if short else 0.0
    if short in long and len(short) >= MIN_KEY and len(long) <= 2 * len(short) + _MAX_ADDED and not short.isdecimal():
        return _LEAST_CONTAINED + (NEARLY_EQUAL - _LEAST_CONTAINED) * len(short) / len(long)
    return 0.0


def is_mostly(one: str, other: str) -> bool:
    """Whether two keys are similar, and the shorter is at least half of the longer."""
    short, long = sorted(map(len, (one, other)))
    return key_similarity(one, other) > 0 and 2 * short >= long


def value_overlap(old: Sequence[str], new: Sequence[str]) -> float:
    """How far two lists of keys hold the same values, from 0 to 1."""
    old, new = old[:_MAX_COMPARED], new[:_MAX_COMPARED]
    if len(old) == len(new) == 1:
        return key_similarity(old[0], new[0])
    shared = (Counter(old) & Counter(new)).total()
    rest = set(new).difference(old)
    near = sum(max((key_similarity(key, other) for other in rest), default=0) for key in set(old).difference(new))
    return min(2 * (shared + near) / (len(old) + len(new)), 1.0)


def are_same_value(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether two lists of keys mostly hold the same values."""
    return value_overlap(old, new) > 1 / 2


def are_compatible(old: Iterable[str], new: str) -> bool:
    """Whether a value of the kind `new` may stand where those of the `old` kinds stood."""
    return any(new == kind or {new, kind} in ({*FREE_KINDS}, {"number", "code"}) for kind in old)


def cognates(page: Page, name: frozenset[str]) -> frozenset[str]:
    """The words of a page's labels that are spelt much as a field's are, as `Autor` is in several languages."""
    said = frozenset().union(*(words(label) for label in PageIndex.of(page).labelled if len(label) <= _MAX_LABEL))
    known = [word for word in name if len(word) > MIN_KEY]
    return frozenset(
        each
        for word in known
        for each in get_close_matches(word, [e for e in said if e[:2] == word[:2]], cutoff=_COGNATE_LIKENESS)
        # Another ending makes another word of the same language: `authority` is no `author`.
        if len(each) <= len(word) + _MAX_ENDING
    )


def metadata(page: Page) -> dict[str, list[str]]:
    """The keys of a page's JSON values, `meta` elements and title, under names that outlast its layout."""
    found: dict[str, list[str]] = defaultdict(list)
    for place, text in metadata_values(page):
        found[place].append(steps.plain(page, text))
    for meta in page.dom.select(page.top, "meta[content]"):
        name = page.dom.attr(meta, "property") or page.dom.attr(meta, "name") or page.dom.attr(meta, "itemprop")
        found[f"meta {name}"].append(page.dom.attr(meta, "content") or "")
    if parts := _title_parts(page):
        found |= {"title's start": parts[:1], "title's end": parts[1:][-1:]}
    return {name: list(map(alphanumeric, texts)) for name, texts in found.items()}


def _title_parts(page: Page) -> list[str]:
    titles = page.dom.select(page.top, _TITLE)[:1]
    return [part for title in titles for part in re.split(r" [-|–—·»] ", page.dom.text(title))]


def title_words(page: Page) -> frozenset[str]:
    """The words of the longest part of a page's title, which as a rule names the item and not the site."""
    return words(max(_title_parts(page), key=len, default=""))


def headlines(page: Page) -> list[str]:
    """The keys of the texts that name a page's item: its title and its `h1`."""
    shown = [alphanumeric(page.dom.text(each)) for each in page.dom.select(page.top, f"{_TITLE}, h1")]
    return list(filter(None, [*shown, *page.once(metadata).get("meta og:title", ())]))


def is_headline(page: Page, key: str) -> bool:
    """Whether a value is the name of the page's item."""
    return any(key in each and len(each) < _MAX_TITLE_RATIO * len(key) for each in page.once(headlines))


def body_key(page: Page) -> str:
    """All the text of a page's body, as one key."""
    return alphanumeric("".join(map(page.dom.text, page.dom.select(page.top, "body") or [page.root])))


def still_shown(new: PageIndex, values: Sequence[str]) -> list[str]:
    """The keys of those values that are in a page's text."""
    return [key for key in map(alphanumeric, values[:_MAX_SOUGHT]) if key and key in new.page.once(body_key)]


def are_mostly_shown(new: PageIndex, values: Sequence[str]) -> bool:
    return 2 * len(still_shown(new, values)) > len(values[:_MAX_SOUGHT])


def shows_same_item(old: PageIndex, new: PageIndex, singles: Sequence[str], every: Sequence[str]) -> bool:
    """Whether two pages are about one thing. `every` has the old page's values, and `singles` those in no list."""
    address = _address(new.page)
    if address and address == _address(old.page):
        return True
    # The title holds the site's name too, which may be an author's. So a value in the `h1` comes first.
    headings = alphanumeric("".join(map(old.text, old.select(old.page.top, "h1"))))
    names = (key for key in map(alphanumeric, singles) if is_headline(old.page, key))
    name = max(names, key=lambda key: (key in headings, len(key)), default=None)
    if name and any(name in each for each in (*new.page.once(headlines), alphanumeric(address))):
        return True
    # A title that names something else shows that the old values, if they are there, belong to a teaser.
    if name and new.select(new.page.top, _TITLE):
        return False
    keys = [key for key in dict.fromkeys(map(alphanumeric, every[:_MAX_SOUGHT])) if len(key) > 2]
    return len(keys) > 1 and are_mostly_shown(new, keys)


def _address(page: Page) -> str:
    link = page.dom.select_one(page.top, "link[rel=canonical i][href]")
    address = page.url if link is None else page.dom.attr(link, "href")
    path = urls.split(address or "")[2].strip("/")
    # A page that moves keeps the words at the end of its address.
    last = path.rpartition("/")[2]
    return last if last.count("-") > 1 else path
