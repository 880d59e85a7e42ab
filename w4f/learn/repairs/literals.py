"""Keeps a repair from writing a rule that fits one item only."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence

from ...hel import nodes as n
from ...hel.diagnostics import Source
from ...hel.parser import parse_query
from ..pages.page_index import PageIndex
from ..pages.substrings import escaped
from ..pages.texts import alphanumeric, words
from ..propose.survey.landmarks import Landmarks
from .matching.locations import Location
from .matching.references import Reference
from .matching.values import MIN_KEY

# Beyond this, a position among a page's elements counts comments or teasers, whose number differs on each page.
_MAX_PAGE_POSITION = 2
# A number of this many digits in a selector is an item's id, as in `#post-1234`.
_ITEM_ID = re.compile(r"[-_/=#][A-Za-z]?\d{3,}(?![A-Za-z\d])")
_REGEX_SYNTAX = re.compile(r"\\p\{?\w+\}?|\\\w|\[[^]]*\]|s\?")
_MAX_LABEL_WORDS = 4
_BULLETS = "•·‣◦▪-–*"


def fits_one_item(rule: str, found: Sequence[Location], references: Sequence[Reference]) -> bool:
    """Whether a rule for the `found` locations relies on something that other items' pages will not have.

    That is an item's id or value in a selector, a far position on the page, or words that are not known to be the
    site's own.
    """
    value = words(found[0].texts[0]) - references[0].name_words
    # One page cannot show that the value is always the second, or the last, of many like it.
    is_one_of_many = found[0].is_one_of_many or found[0].is_in_teaser
    farthest = 0 if len(found) == 1 and is_one_of_many and not found[0].label else _MAX_PAGE_POSITION
    query = parse_query(Source(rule))
    for node in n.walk(query):
        match node:
            case n.Css(selector) if _ITEM_ID.search(selector) or _holds_words(selector, value):
                return True
            case n.Css(selector) if farthest == 0 and _is_first_by_chance(selector, found[0], references[0].location):
                return True
            case n.Step(axis, index=n.Index(picks)) if not found[0].column:
                is_unbounded = axis in ("descendant", "flow") or found[0].is_in_list
                if is_unbounded and any(isinstance(pick, int) and abs(pick) > farthest for pick in picks):
                    return True
    sought = frozenset().union(*map(words, _sought_texts(query)))
    return bool(sought) and not sought <= _template_words(sought, found, references)


def _holds_words(selector: str, value: frozenset[str]) -> bool:
    """Whether a selector has all the words of a value, perhaps run together with others as in `.byausten`."""
    own, flat = words(selector), alphanumeric(selector)
    return bool(value) and all(word in own or (len(word) > MIN_KEY and word in flat) for word in value)


def _is_first_by_chance(selector: str, new: Location, old: Location) -> bool:
    """Whether a selector also finds like places with other values, though the saved rule did not take the first."""
    if not old.is_one_of_many or old.column or old.is_list or any(each.overlaps(old) for each in old.alike()[:1]):
        return False
    index = new.index
    matched = set(index.select(index.page.top, selector))
    others = (each for each in new.alike() if each.keys != new.keys)
    return any(not matched.isdisjoint(index.ancestors_or_self(each.nodes[0])) for each in others)


def _sought_texts(query: n.Node) -> Iterator[str]:
    """The texts of the page that a rule looks for."""
    attributes = {id(node.argument) for node in n.walk(query) if isinstance(node, n.Value)}
    for node in n.walk(query):
        if isinstance(node, n.Regex):
            yield _REGEX_SYNTAX.sub(" ", node.pattern)
        elif isinstance(node, n.Text) and id(node) not in attributes:
            yield node.value
        elif isinstance(node, n.Css):
            yield from re.findall(r"\[(?:title|alt|aria-label)=([^]]*)\]", node.selector)


def _template_words(
    sought: frozenset[str], found: Sequence[Location], references: Sequence[Reference]
) -> frozenset[str]:
    """The words around the found values that belong to the site, and not to the item, as far as they are `sought`."""
    saved = [each.location for each in references]
    # What stands before a list may be this item's sub-heading, such as `For the sauce:`.
    labelled = [*saved, *(each for each in found if each.column or len(each.nodes) == 1)]
    allowed = references[0].name_words.union(*(words(each.label) for each in labelled))
    pages = [each.index for each in found] + [each.location.index for each in references if not each.same_item]
    if len(set(pages)) > 1:
        return allowed | frozenset.intersection(*(_short_text_words(index, sought) for index in set(pages)))
    # With pages of one item only, the words beside the saved value are the best guess at a label.
    beside = frozenset().union(*(words(each.before[0].text) | each.section for each in saved))
    return allowed | beside.difference(*map(words, item_names(found[0].index)))


def _short_text_words(index: PageIndex, sought: frozenset[str]) -> frozenset[str]:
    """The sought words in the texts that could be labels. A menu or a teaser may show another item's own words."""
    marks = Landmarks.of(index)
    return frozenset(
        word
        for label, texts in index.labelled.items()
        if len(label.split()) <= _MAX_LABEL_WORDS
        for word in words(label) & sought
        if not all("<nav>" in marks.regions(each) or marks.is_in_teaser(each) for each in texts)
    )


def item_names(index: PageIndex) -> frozenset[str]:
    """The texts that name a page's own item."""
    return frozenset(map(index.text, index.select(index.page.top, "h1")))


def prefix_regex(new: Location, reference: Reference) -> str | None:
    """A regex that takes off what the new design puts before each value: a label, a word such as `By`, or a bullet.

    It holds only text that is known to be the site's, never a part of the item's own data.
    """
    old = reference.location
    if new.inline_label and new.inline_label != old.inline_label:
        return rf"^{escaped(new.inline_label)}\s*[:：](.+)"
    for prefix in _prefixes(new, old):
        starts = re.compile(
            re.escape(prefix) + (r"\s" if prefix.isalpha() or prefix in _BULLETS else ""), re.IGNORECASE
        )
        if all(map(starts.match, new.texts)) and not any(map(starts.match, old.texts)):
            gap = r"\s+" if prefix.isalpha() else r"\s*"
            return rf"^(?:{escaped(new.texts[0][: len(prefix)])}{gap})?(.+)"
    return None


def _prefixes(new: Location, old: Location) -> Iterator[str]:
    first = new.texts[0][:1]
    # One text cannot tell a bullet from a symbol that is part of the value, unless it is a node of its own.
    is_apart = len(new.nodes) > 1 or [new.index.text(each) for each in new.text_nodes[:1]] == [first]
    if first and is_apart and (first in _BULLETS or unicodedata.category(first) == "So"):
        yield first
    if old.before[0].text.isalpha() and old.before[0].text in (old.caption, old.label, "by"):
        yield old.before[0].text
