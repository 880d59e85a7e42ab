"""Finds the regions of a page that repeat one kind of record, such as the cards of a catalogue."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from statistics import median_low
from typing import NamedTuple

from ....runtime.engines import Node
from ...pages import repeats
from ...pages.page_index import PageIndex
from .labelled import is_label
from .landmarks import Landmarks

SAMPLE = 30
_MIN_ITEMS = 3
_NEVER_RECORDS = frozenset({"p", "dd", "td", "th", "option", "span", "b", "strong", "em", "i", "label", "h2", "h3"})
# A record has more than one text. With more than this it is a section of the page.
_MAX_TEXTS = 120
# A long record counts as one of this many characters, so that a few long sections do not outweigh many cards.
_FULL_LENGTH = 300
# The share of the items that must be built like the middle one.
_MIN_SIMILAR = 0.7
# What a region keeps of its weight if it is all links as a menu is, holds teasers, or has no link at all.
_MENU_SHARE, _RELATED_SHARE, _UNLINKED_SHARE = 0.1, 0.4, 0.7
_MENU_TEXT_LENGTH = 35
# A list of plain links has at least so many, and this share of the text outside the page's menus.
_MIN_LINKS, _MIN_LINKS_SHARE = 5, 0.4


class RepeatedRegion(NamedTuple):
    """Similar elements that look like records. `weight` is about how many characters of content they hold."""

    items: list[Node]
    weight: float


def repeated_regions(
    index: PageIndex, skipped: Container[Node] = (), min_items: int = _MIN_ITEMS
) -> list[RepeatedRegion]:
    """The page's lists of records, weightiest first. Menus are passed over, and so are the `skipped` elements."""
    marks, found = Landmarks.of(index), []
    for items in _groups(index, skipped):
        if len(items) < min_items or marks.is_boilerplate(items[0]) or marks.is_hidden(items[len(items) // 2]):
            continue
        if weight := _weight(index, items):
            found.append(RepeatedRegion(items, weight))
    return sorted(found, key=lambda each: -each.weight)


def linked_regions(index: PageIndex) -> list[RepeatedRegion]:
    """The lists that `repeated_regions` passes over, weightiest first: of plain links, and of headings that are links.

    A menu looks the same, so a list of plain links must be much of the page's own text.
    """
    marks, found = Landmarks.of(index), []
    own_length = sum(index.length(text) for text in index.texts if not marks.is_boilerplate(index.element(text)))
    for items in _groups(index, (), never=("td", "th", "option")):
        first, sample = items[0], items[:SAMPLE]
        if len(items) < _MIN_ITEMS or marks.is_boilerplate(first) or marks.is_hidden(first) or marks.is_related(first):
            continue
        is_linked = all(index.dom.tag(each) == "a" or index.select(each, "a[href]") for each in sample)
        if not is_linked or any(len(index.text_range(each)) > 1 for each in sample):
            continue
        length = sum(map(index.length, items))
        if index.dom.tag(first) in repeats.HEADINGS and repeats.has_followers(index, sample[:_MIN_ITEMS]):
            found.append(RepeatedRegion(items, index.length(index.dom.parent(first))))
        elif len(items) >= _MIN_LINKS and length >= _MIN_LINKS_SHARE * own_length:
            found.append(RepeatedRegion(items, length))
    return sorted(found, key=lambda each: -each.weight)


def _groups(index: PageIndex, skipped: Container[Node], never: Container[str] = _NEVER_RECORDS) -> Iterator[list[Node]]:
    """Siblings of one tag and class. Those in the similar rows of a grid are one group."""
    dom = index.dom
    groups: dict[object, list[Node]] = defaultdict(list)
    pending = [index.page.root]
    while pending:
        parent = pending.pop()
        children = [each for each in dom.children(parent, None) if each not in skipped and index.text_range(each)]
        by_tag = defaultdict(list)
        for child in children:
            by_tag[dom.tag(child)].append(child)
        for tag, siblings in by_tag.items():
            if len(siblings) > 1 and tag not in never:
                name, members = _of_commonest_class(index, siblings)
                row = index.signature(parent) if name else parent
                groups[dom.parent(parent), row, tag, name] += members
        # The records of a long list are small, and what repeats inside them belongs to them.
        pending += (each for each in reversed(children[: SAMPLE * 4]) if len(index.text_range(each)) > 1)
    yield from groups.values()


def _of_commonest_class(index: PageIndex, siblings: list[Node]) -> tuple[str, list[Node]]:
    classes = [(index.dom.attr(each, "class") or "").split() for each in siblings]
    counts = Counter(name for own in classes for name in own if name not in ("odd", "even", "alt"))
    name, count = counts.most_common(1)[0] if counts else ("", 0)
    # Rows often take turns between two classes.
    take_turns = len(counts) == 2 and len(siblings) == counts.total() and 2 * count - len(siblings) <= 1
    if take_turns and count > 1 and repeats.are_similar(index, siblings[0], siblings[1]):
        return "", siblings
    if count < 2 or 4 * count < len(siblings):
        return "", siblings
    return name, [each for each, own in zip(siblings, classes, strict=True) if name in own]


def _weight(index: PageIndex, items: list[Node]) -> float:
    marks, sample = Landmarks.of(index), items[:SAMPLE]
    sizes = [len(index.text_range(item)) for item in sample]
    usual = median_low(sizes)
    if index.dom.tag(items[0]) == "dt" or not 2 <= usual <= _MAX_TEXTS or _are_labelled_values(index, sample):
        return 0
    typical = sample[sizes.index(usual)]
    if sum(repeats.are_similar(index, typical, each) for each in sample) < _MIN_SIMILAR * len(sample):
        return 0
    regular = sum(usual / 2 <= size <= usual * 2 for size in sizes) / len(sizes)
    weight = regular**2 * len(items) * sum(min(index.length(item), _FULL_LENGTH) for item in sample) / len(sample)
    if is_menu(index, sample):
        weight *= _MENU_SHARE
    if index.dom.tag(typical) != "a" and not index.select(typical, "a[href]"):
        weight *= _UNLINKED_SHARE
    return weight * _RELATED_SHARE if marks.is_related(typical) else weight


def is_menu(index: PageIndex, items: list[Node]) -> bool:
    return 2 * sum(_is_menu_entry(index, item) for item in items[:SAMPLE]) > len(items[:SAMPLE])


def _is_menu_entry(index: PageIndex, item: Node) -> bool:
    """Whether an item is nothing but links with short texts."""
    links = [item] if index.dom.tag(item) == "a" else index.select(item, "a[href]")
    is_short = all(index.length(each) < _MENU_TEXT_LENGTH for each in links)
    return is_short and sum(map(index.length, links)) >= index.length(item) and not index.select(item, "img")


def _are_labelled_values(index: PageIndex, items: list[Node]) -> bool:
    """Whether the items are each another label with its value."""
    firsts = [index.texts[index.text_range(item).start] for item in items]
    labels = {index.text(text) for text in firsts if is_label(index, text)}
    return 2 * len(labels) > len(items) and all(len(index.dom.children(item, "td")) <= 2 for item in items)
