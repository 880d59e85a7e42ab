"""Tells the different parts of a record from further values of one part, by what the other records have.

Classes that a program made, or that say how a text looks, name no part. Within one page they still differ where the
parts do, and so do icons, kinds of value and units.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from ...runtime.engines import Node
from ...runtime.page import Page
from ..induce.conditions import link_folder
from ..pages.page_index import PageIndex
from ..pages.paths import icon_of
from ..pages.repeats import role_classes
from ..pages.texts import words
from .shown import broad_kind, has_shape, look_alikes, plain_classes, text_form, text_key

_MAX_RECORDS, _MAX_TEXTS = 20, 60
# A part is in at least so many records.
_MIN_RECORDS = 3


class _Sort(NamedTuple):
    """How a text is marked up, and its form. `units` are the words beside its figures."""

    tag: str
    classes: frozenset[str]
    roles: frozenset[str]
    signs: tuple[str, ...]
    units: frozenset[str]

    def is_like(self, other: _Sort) -> bool:
        shared = 2 * len(self.classes & other.classes) >= len(self.classes | other.classes)
        has_markup = (shared and self.tag == other.tag) or bool(self.roles & other.roles)
        has_units = self.units == other.units or bool(self.units & other.units)
        return has_markup and self.signs == other.signs and has_units


def are_two_parts(page: Page, records: Sequence[Node], first: Node, second: Node) -> bool:
    """Whether two texts of a record are of unlike sorts, one of which other records have too, but none twice."""
    index = PageIndex.of(page)
    one, other = _sort(index, first), _sort(index, second)
    items = [look_alikes(page, node)[-1] for node in (first, second)]
    are_listed = {index.dom.tag(each) for each in items} == {"li"} and one.roles == other.roles != frozenset()
    if one.is_like(other) or are_listed:
        return False
    sorts = [[_sort(index, node) for node in _texts(index, record)] for record in records[:_MAX_RECORDS]]
    counts = ([sum(map(sort.is_like, own)) for own in sorts] for sort in (one, other))
    return any(max(each, default=0) == 1 and sum(each) >= max(_MIN_RECORDS, len(each) // 4) for each in counts)


def is_other_part(page: Page, records: Sequence[Node], found: Sequence[Node], node: Node) -> bool:
    """Whether a text is of a sort that the records have beside a field's `found` values, and not as one of them."""
    index = PageIndex.of(page)
    sort, keys = _sort(index, node), {text_key(page, each) for each in found}
    if any(sort.is_like(_sort(index, each)) for each in found[:_MAX_TEXTS]):
        return False
    filled = (record for record in records if any(index.contains(record, each) for each in keys))
    beside = (each for record in islice(filled, _MAX_RECORDS) for each in _texts(index, record))
    return any(sort.is_like(_sort(index, each)) for each in beside if not any(index.contains(k, each) for k in keys))


def _texts(index: PageIndex, record: Node) -> list[Node]:
    span = index.text_range(record)[:_MAX_TEXTS]
    return index.texts[span.start : span.stop]


def _sort(index: PageIndex, node: Node) -> _Sort:
    return index.page.once(_sort_of, text_key(index.page, node))


def _sort_of(page: Page, node: Node) -> _Sort:
    index, dom = PageIndex.of(page), page.dom
    elements = [each for each in look_alikes(page, node) if not index.is_text(each)] or [dom.parent(node)]
    element = next((each for each in elements if dom.attr(each, "class")), elements[0])
    icon, text = icon_of(index, elements[0]), index.text(node)
    signs = (
        "" if icon is None else dom.attr(icon, "class") or "",
        link_folder(index, elements[0]),
        text_form(text),
    )
    classes = frozenset(plain_classes(index, element))
    units = words(text) if broad_kind(text) == "text" and has_shape(text) else frozenset()
    return _Sort(dom.tag(element), classes, frozenset(role_classes(index, element)), signs, units)
