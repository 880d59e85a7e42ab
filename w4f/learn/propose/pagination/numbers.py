"""Finds a pager's rows of page numbers, and in each the present page."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from ....runtime.engines import Node
from ...pages.page_index import PageIndex
from ...pages.texts import words
from ..survey.landmarks import Landmarks
from . import wording

# Such as `[2]`, `Page 2`, or the items `21-40`.
_NUMBER = re.compile(rf"(?i)\W*(?:{wording.PAGE_WORD}\W*|第)?(\d{{1,5}})(?: ?[-–] ?(\d{{1,5}}))?[页頁]?\W*")
_DIGITS = re.compile(r"\d+")
CURRENT_NAMES = words("current active selected cur")
_END_NAMES = words("first last")
# Between two numbers stand at most this many texts, such as `|` and `(current)`, and none that is longer than this.
_MAX_BETWEEN, _LONGEST_BETWEEN = 2, 10
_LONGEST_NUMBER = 14
# How many elements around a number may be its link, or may mark it.
_LEVELS = 3


class PageNumber(NamedTuple):
    """A number in a pager, with the text node that shows it, and its link if it has one.

    A pager may count items, so that a page goes from `value` to `last`. Otherwise the two are equal.
    """

    value: int
    last: int
    text: Node
    link: Node | None


class NumberRow(NamedTuple):
    """Rising page numbers that stand side by side. `current` is that of the present page, if the row shows it."""

    numbers: list[PageNumber]
    current: PageNumber | None

    @property
    def successor(self) -> Node | None:
        """The link to the page after the present one."""
        return next((each.link for each in self.numbers if self.current and each.value == self.current.last + 1), None)


def number_rows(index: PageIndex, links: Sequence[Node]) -> list[NumberRow]:
    """The rows in which some of these links stand."""
    starts = (index.text_range(link).start for link in links if _span(index, link) is not None)
    reach = _MAX_BETWEEN + 2
    near = {at for start in starts for at in range(max(start - reach, 0), min(start + reach + 1, len(index.texts)))}
    runs = _runs(index, sorted(near), set(links))
    counting = (run for run in runs if any(two.value == one.last + 1 for one, two in pairwise(run)))
    return [NumberRow(run, _current(index, run)) for run in counting if any(each.link is not None for each in run)]


def _span(index: PageIndex, node: Node) -> tuple[int, int] | None:
    found = _NUMBER.fullmatch(index.text(node)) if index.length(node) <= _LONGEST_NUMBER else None
    return (int(found[1]), int(found[2] or found[1])) if found else None


def _runs(index: PageIndex, places: Sequence[int], links: set[Node]) -> Iterator[list[PageNumber]]:
    run: list[PageNumber] = []
    last = 0
    for at in places:
        text = index.texts[at]
        if (span := _span(index, text)) is None:
            continue
        is_near = at - last <= _MAX_BETWEEN + 1
        is_beside = is_near and all(index.length(each) <= _LONGEST_BETWEEN for each in index.texts[last + 1 : at])
        if run and not (is_beside and span[0] > run[-1].last):
            yield run
            run = []
        around = islice(index.ancestors_or_self(text), 1, 1 + _LEVELS)
        run.append(PageNumber(*span, text, next((each for each in around if each in links), None)))
        last = at
    yield run


def _current(index: PageIndex, run: Sequence[PageNumber]) -> PageNumber | None:
    """The one number that is marked, is no link, or is built as no other is. A calendar has many such."""
    marks = Landmarks.of(index)

    def is_marked(element: Node) -> bool:
        return bool(marks.names(element) & CURRENT_NAMES) or index.dom.attr(element, "aria-current") == "page"

    marked = [each for each in run if any(map(is_marked, own_nodes(index, each)[1:]))]
    found = marked if len(marked) == 1 else [each for each in run if each.link is None] or _odd_ones(index, run)
    return found[0] if len(found) == 1 else None


def _odd_ones(index: PageIndex, run: Sequence[PageNumber]) -> list[PageNumber]:
    """The numbers whose tags or classes no other has, if the others are all alike."""

    def build(number: PageNumber) -> tuple[object, ...]:
        elements = own_nodes(index, number)[1:]
        return tuple((index.dom.tag(each), words(index.dom.attr(each, "class") or "")) for each in elements)

    inner = {each: build(each) for each in run if not _END_NAMES & _names(index, each)}
    counts = Counter(inner.values())
    return [each for each, own in inner.items() if counts[own] == 1] if len(counts) == 2 else []


def _names(index: PageIndex, number: PageNumber) -> frozenset[str]:
    return frozenset().union(*map(Landmarks.of(index).names, own_nodes(index, number)[1:]))


def own_nodes(index: PageIndex, number: PageNumber) -> list[Node]:
    """A number's text node, and the elements around it that hold no other number, innermost first."""
    digits = _DIGITS.findall(index.text(number.text))

    def is_own(node: Node) -> bool:
        return index.length(node) <= 2 * _LONGEST_BETWEEN and _DIGITS.findall(index.text(node)) == digits

    return list(takewhile(is_own, islice(index.ancestors_or_self(number.text), 1 + _LEVELS)))
