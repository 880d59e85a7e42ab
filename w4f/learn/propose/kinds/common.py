"""Rules for what most kinds of page have: a headline, a picture, and values in elements that are named after them."""

from __future__ import annotations

from collections.abc import Iterator

from ....runtime.engines import Node
from ...pages.page_index import PageIndex
from ..survey import locators
from ..survey.landmarks import Landmarks

# How many texts from the headline a value of the page's own item may stand: before it, and after it.
_REACH = range(-40, 400)


def headline_rules(index: PageIndex) -> list[str]:
    marks = Landmarks.of(index)
    return [] if marks.headline is None else locators.text_rules(index, marks.headline, "title name")


def name_rules(index: PageIndex) -> list[str]:
    """Rules for the name of the page's item: its headline, or else what the page's head calls it."""
    marks = Landmarks.of(index)
    return headline_rules(index) + marks.meta_rules("og:title") or ["title.txt"]


def near_headline(index: PageIndex, selector: str) -> Iterator[Node]:
    """The matching elements that may belong to the page's own item, nearest to the headline first."""
    marks = Landmarks.of(index)
    start = index.page.root if marks.headline is None else marks.headline
    distances = {each: marks.distance(start, each) for each in marks.select(selector) if index.is_in_body(each)}
    for element in sorted(distances, key=lambda each: abs(distances[each])):
        regions = marks.regions(element)
        # An article's byline often stands in a `header`, together with its headline.
        is_aside = marks.is_boilerplate(element) and not marks.is_boilerplate(start)
        if distances[element] in _REACH and not (
            is_aside or marks.is_related(element) or regions & {"comment", "<hidden>"}
        ):
            yield element


def named_rules(index: PageIndex, selector: str, name: str, lengths: range) -> list[str]:
    """Rules for the text of the nearest matching element of a fitting length, or of a matching one inside it."""
    fitting = [each for each in near_headline(index, selector) if index.length(each) in lengths]
    inner = (each for each in fitting if index.contains(fitting[0], each))
    innermost = next(
        (each for each in inner if not any(other in fitting for other in index.select(each, selector))), None
    )
    return [] if innermost is None else locators.text_rules(index, innermost, name)
