"""Finds values that hidden text interrupts, or that run on over several nodes of a line."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from ...runtime.engines import Node
from ...runtime.extract import labels, visibility
from ...runtime.page import Page
from .page_index import PageIndex

# Elements whose text `.txt` or `.visible` may leave out.
_LEFT_OUT = "[hidden], [style*=none i], [style*=hidden i], rt, rp, svg title, svg desc"
# How far above such an element a value's own element is sought, and how long its text may be.
_LEVELS = 3
_LONGEST = 2000
_MAX_RUNS = 14


class _Reading(NamedTuple):
    text: str
    visible: str


class _Interrupted:
    """The elements of a page that have text that is hidden or left out, in document order."""

    def __init__(self, page: Page) -> None:
        index = PageIndex.of(page)
        around = {
            each
            for element in index.select(page.top, _LEFT_OUT)
            if index.length(element)
            for each in islice(index.ancestors_or_self(element), 1, 1 + _LEVELS)
            if index.length(element) < index.length(each) <= _LONGEST
        }
        self.elements = sorted(around, key=index.number.__getitem__)
        self.readings = {each: _Reading(index.text(each), visibility.text(page, each)) for each in self.elements}
        self.hiding = {index.signature(each) for each, (text, visible) in self.readings.items() if text != visible}


def interrupted(index: PageIndex, top: Node, is_wanted: Callable[[str], bool]) -> Iterator[tuple[Node, str]]:
    """The elements that give the value once a part of their text is left out, each with its accessor."""
    found = index.page.once(_Interrupted)
    for element in (top, *index.below(found.elements, top)):
        if reading := found.readings.get(element):
            if is_wanted(reading.text):
                yield element, ".txt"
            elif is_wanted(reading.visible):
                yield element, ".visible"


def may_hide_text(index: PageIndex, node: Node) -> bool:
    """Whether elements like this one have hidden text elsewhere on the page, as a table's sort keys are."""
    return index.signature(node) in index.page.once(_Interrupted).hiding


def runs(index: PageIndex, top: Node, key: str, is_wanted: Callable[[str], bool]) -> Iterator[tuple[Node, str]]:
    """The nodes with which a value of several texts begins, each with the accessor that reads on from there."""
    several = (first for first, last in index.find_texts(key, top) if first is not last)
    for first in islice(several, _MAX_RUNS):
        for node in index.same_text_nodes(first):
            if is_wanted(labels.text(index.page, node)):
                yield node, ".txt"
            elif is_wanted(labels.rest_of_line(index.page, node, is_value=True)):
                yield node, ".restOfLine"
