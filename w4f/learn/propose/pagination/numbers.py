"""Finds a pager's rows of page numbers, and in each the present page."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from ....runtime.engines import Node
from ...pages.page_index import PageIndex
from ...pages.texts import words
from ..survey.landmarks import Landmarks

_NUMBER = re.compile(r"\W*(\d{1,5})\W*")
_DIGITS = re.compile(r"\d+")
_CURRENT_NAMES = words("current active selected cur")
# Between two numbers stand at most this many texts, such as `|` and `(current)`, and none that is longer than this.
_MAX_BETWEEN, _LONGEST_BETWEEN = 2, 10
# How many elements around a number may be its link, or may mark it.
_LEVELS = 3


class PageNumber(NamedTuple):
    """A number in a pager, with the text node that shows it, and its link if it has one."""

    value: int
    text: Node
    link: Node | None


class NumberRow(NamedTuple):
    """Rising page numbers that stand side by side. `current` is that of the present page, if the row shows it."""

    numbers: list[PageNumber]
    current: PageNumber | None

    @property
    def successor(self) -> Node | None:
        """The link to the page after the present one."""
        return next((each.link for each in self.numbers if self.current and each.value == self.current.value + 1), None)


def number_rows(index: PageIndex, links: Sequence[Node]) -> list[NumberRow]:
    """The rows in which some of these links stand."""
    starts = (index.text_range(link).start for link in links if _value(index, link) is not None)
    reach = _MAX_BETWEEN + 1
    near = {at for start in starts for at in range(max(start - reach, 0), min(start + reach + 1, len(index.texts)))}
    runs = _runs(index, sorted(near), set(links))
    counting = (run for run in runs if any(two.value == one.value + 1 for one, two in pairwise(run)))
    return [NumberRow(run, _current(index, run)) for run in counting if any(each.link is not None for each in run)]


def _value(index: PageIndex, node: Node) -> int | None:
    found = _NUMBER.fullmatch(index.text(node)) if index.length(node) <= _LONGEST_BETWEEN else None
    return int(found[1]) if found else None


def _runs(index: PageIndex, places: Sequence[int], links: set[Node]) -> Iterator[list[PageNumber]]:
    run: list[PageNumber] = []
    last = 0
    for at in places:
        text = index.texts[at]
        if (value := _value(index, text)) is None:
            continue
        is_near = at - last <= _MAX_BETWEEN + 1
        is_beside = is_near and all(index.length(each) <= _LONGEST_BETWEEN for each in index.texts[last + 1 : at])
        if run and not (is_beside and value > run[-1].value):
            yield run
            run = []
        around = islice(index.ancestors_or_self(text), 1, 1 + _LEVELS)
        run.append(PageNumber(value, text, next((each for each in around if each in links), None)))
        last = at
    yield run


def _current(index: PageIndex, run: Sequence[PageNumber]) -> PageNumber | None:
    """The one number that is marked, or else the one that is no link. A calendar has many such."""
    marks = Landmarks.of(index)

    def is_marked(element: Node) -> bool:
        return bool(marks.names(element) & _CURRENT_NAMES) or index.dom.attr(element, "aria-current") == "page"

    marked = [each for each in run if any(map(is_marked, own_nodes(index, each)[1:]))]
    found = marked if len(marked) == 1 else [each for each in run if each.link is None]
    return found[0] if len(found) == 1 else None


def own_nodes(index: PageIndex, number: PageNumber) -> list[Node]:
    """A number's text node, and the elements around it that hold no other number, innermost first."""
    digits = _DIGITS.findall(index.text(number.text))

    def is_own(node: Node) -> bool:
        return index.length(node) <= 2 * _LONGEST_BETWEEN and _DIGITS.findall(index.text(node)) == digits

    return list(takewhile(is_own, islice(index.ancestors_or_self(number.text), 1 + _LEVELS)))
