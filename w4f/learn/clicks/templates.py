"""What the other samples say of two nodes that look like items of a list: they may be two places of the template."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...runtime.engines import Node
from ...runtime.page import Page
from ..pages.page_index import PageIndex
from ..pages.texts import words
from .layout import sibling_holders
from .marks import Click

# A longer list is no set of facts.
_MAX_FACTS = 12


def are_facts(page: Page, first: Node, second: Node, others: Sequence[Click]) -> bool:
    """Whether two items are different facts, as a weight and a size are, with the same places in all samples.

    `others` are the nodes that stand for the first in the other samples.
    """
    index = PageIndex.of(page)
    if not others or (items := sibling_holders(index, first, second)) is None or index.is_text(items[0]):
        return False
    own = _like_siblings(index, items[0])
    if items[1] not in own or len(own) > _MAX_FACTS:
        return False
    lists = [list(map(index.text, own))]
    for other, node in ((PageIndex.of(each), node) for each, node in others):
        item = next(
            (each for each in other.ancestors_or_self(node) if other.dom.tag(each) == index.dom.tag(own[0])), None
        )
        lists.append([] if item is None else list(map(other.text, _like_siblings(other, item))))
    if any(len(each) != len(own) for each in lists):
        return False
    facts = [[each[own.index(item)] for each in lists] for item in items]
    # A list without figures that is the same in every sample is a menu.
    is_data = any(each != lists[0] for each in lists) or all(re.search(r"\d", texts[0]) for texts in facts)
    lasting = [frozenset.intersection(*map(words, texts)) for texts in facts]
    return is_data and all(lasting) and words(facts[0][0]).isdisjoint(words(facts[1][0]))


def are_sections(page: Page, first: Node, second: Node, others: Sequence[Page]) -> bool:
    """Whether two nodes stand in elements with names of their own, which the other samples have too."""
    index = PageIndex.of(page)
    items = sibling_holders(index, first, second) or ()
    names = [index.dom.attr(item, "id") or "" for item in items if not index.is_text(item)]
    if len(names) < 2 or not others or not all(re.fullmatch(r"[A-Za-z][A-Za-z_-]*", name) for name in names):
        return False
    return all(PageIndex.of(other).select(other.top, f"#{name}") for other in others for name in names)


def _like_siblings(index: PageIndex, item: Node) -> list[Node]:
    return list(index.dom.children(index.dom.parent(item), index.dom.tag(item)))
