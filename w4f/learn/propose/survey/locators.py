"""Paths to elements, by selectors that hold none of the page's own values. No rule is compiled to find them."""

from __future__ import annotations

import re
from itertools import islice

from ....runtime.engines import Node
from ....runtime.extract import visibility
from ...pages.page_index import PageIndex
from ...pages.selectors import FieldHints, ScoredSelector, css, selectors_of
from ...pages.texts import words
from ...weights.induction import UNSTABLE_COST
from . import labelled
from .landmarks import Landmarks

_LASTING = re.compile(r"[^\[]+|[\w-]*\[(?:class\*|id[$^]|itemprop|property|rel|role|name|data-(?:test|qa|cy)[\w-]*)=.*")
# Names that tell of this one item or of its state, as shops and blogs put them into classes.
_OF_THE_ITEM = re.compile(
    r"[.#](?:category|tag|product_cat|product_tag|brand|author)-(?!name|link|title|list|item|page|product)"
    r"|\d{3}|(?:in|out|of|no)[-_]?stock|sold[-_]?out|unavailable|success|danger|\.(?:odd|even|first|last|active)$",
    re.IGNORECASE,
)
_OWN_SELECTORS, _OUTER_SELECTORS, _OUTER_LEVELS = 4, 2, 8
# Naming an ancestor costs this share of its selector's cost, and a little for each level out.
_OUTER_SHARE, _LEVEL_COST = 0.6, 0.05
# A selector that also matches later elements gives one of those on a page that lacks the value.
_AMBIGUITY_COST = 1.5
_MAX_TRIED, _MAX_PATHS = 24, 3
# A later position counts things whose number differs from page to page.
_MAX_POSITION = 2


def own_selectors(index: PageIndex, element: Node, name: str = "") -> list[ScoredSelector]:
    """The lasting selectors that match an element, best first. `name` has words that the field is known by."""
    headline = Landmarks.of(index).headline
    hints = FieldHints(words(name), frozenset() if headline is None else frozenset({index.text(headline)}))
    return [
        each
        for each in selectors_of(index, element, hints)
        if _LASTING.fullmatch(each.selector) and not _OF_THE_ITEM.search(each.selector) and each.cost < UNSTABLE_COST
    ]


def selectors(index: PageIndex, element: Node, name: str = "", within: Node | None = None) -> list[ScoredSelector]:
    """The element's own selectors, alone and after those of an ancestor that lies inside `within`; best first."""
    own = own_selectors(index, element, name)[:_OWN_SELECTORS]
    found = list(own)
    for level, ancestor in enumerate(islice(index.ancestors_or_self(element), 1, _OUTER_LEVELS + 1)):
        if ancestor is within or ancestor is index.page.root:
            break
        for outer in own_selectors(index, ancestor, name)[:_OUTER_SELECTORS]:
            cost = _OUTER_SHARE * outer.cost + _LEVEL_COST * level
            found += [ScoredSelector(f"{outer.selector} {each.selector}", each.cost + cost) for each in own]
            if level == 0:
                cost += _LEVEL_COST
                found += [ScoredSelector(f"{outer.selector} > {each.selector}", each.cost + cost) for each in own]
    return sorted(found, key=lambda each: each.cost)


def paths_to(index: PageIndex, element: Node, name: str = "", *, any_position: bool = True) -> list[str]:
    """Paths from the page to an element, best first. Only if no selector finds it first does one have an index.

    Without `any_position`, an index that other pages are unlikely to share gives no path.
    """
    if found := first_match_paths(index, element, name):
        return found
    matches = {each.selector: index.select(index.page.top, each.selector) for each in selectors(index, element, name)}
    places = {selector: found.index(element) for selector, found in matches.items() if element in found}
    best = sorted(places, key=places.__getitem__)[:1]
    return [f"{css(each)}[{places[each]}]" for each in best if any_position or places[each] <= _MAX_POSITION]


def first_match_paths(index: PageIndex, element: Node, name: str = "") -> list[str]:
    costs: dict[str, float] = {}
    for tried, (selector, cost) in enumerate(selectors(index, element, name)):
        if tried >= _MAX_TRIED and costs:
            break
        if index.dom.select_one(index.page.top, selector) is element:
            is_ambiguous = len(index.select(index.page.top, selector)) > 1
            costs.setdefault(selector, cost + _AMBIGUITY_COST if is_ambiguous else cost)
    return [css(selector) for selector in sorted(costs, key=costs.__getitem__)[:_MAX_PATHS]]


def text_rules(index: PageIndex, element: Node, name: str = "", *, any_position: bool = False) -> list[str]:
    """Rules for the text that an element shows. Its label comes before a selector, unless that says what it finds."""
    value = text_value(index, [element])
    found = [path + value for path in paths_to(index, element, name, any_position=any_position)]
    pair = labelled.pair_of(index, element)
    if pair is None:
        return found
    named = [rule for rule in found if FieldHints(words(name)).affinity(rule) and not re.search(r"\)\[\d", rule)]
    return list(dict.fromkeys([*named, pair.rule, *found]))


def text_value(index: PageIndex, nodes: list[Node]) -> str:
    """`.visible` if some of the nodes hide a part of their text, and else `.txt`."""
    mixed = (
        each
        for each in nodes
        if not index.is_text(each) and index.dom.select_one(each, "[hidden], [style]") is not None
    )
    hides = any(visibility.text(index.page, each) not in ("", index.text(each)) for each in mixed)
    return ".visible" if hides else ".txt"
