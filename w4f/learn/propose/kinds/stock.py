"""Finds whether a product is in stock."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from ....hel.printer import quote
from ....runtime.engines import Node
from ....runtime.page import Page
from ...pages.page_index import PageIndex
from ...pages.texts import words
from ...weights import proposals as weights
from ..ranking import Alternative, best, log_count
from ..survey import embedded, locators
from ..survey.landmarks import Landmarks
from . import price, state, wording

# What can be ordered counts as in stock.
_AVAILABILITY = (
    'map { "InStock": true, "LimitedAvailability": true, "OnlineOnly": true, "InStoreOnly": true, "PreOrder": true,'
    ' "OutOfStock": false, "SoldOut": false, "Discontinued": false, *: null }'
)
_OPEN_GRAPH = (
    'map { "instock": true, "in stock": true, "oos": false, "outofstock": false, "out of stock": false, *: null }'
)
_STOCK_NAMES = words("stock instock outofstock availability available avail unavailable soldout sold inventory")
_PHRASES = [(each, re.compile("|".join(each[::-1]), re.IGNORECASE)) for each in wording.STOCK_PHRASES]
_ANY_PHRASE = re.compile("|".join(pattern.pattern for _, pattern in _PHRASES), re.IGNORECASE)
_MAX_LENGTH = 80


class StockNote(NamedTuple):
    """An element that says whether an item can be had, and the phrases of its language."""

    element: Node
    in_stock: bool
    phrases: wording.StockPhrases


def rules(index: PageIndex) -> list[str]:
    """Rules that give `true` or `false`, and nothing for a wording that they do not know."""
    found = embedded_rules(index)
    if note := best(candidates(index), weights.STOCK):
        available = "".join(f"{quote(each)}: true, " for each in note.phrases.available.split("|"))
        reading = f"match /{note.phrases.unavailable}|{note.phrases.available}/i, map {{ {available}*: false }}"
        found += [
            f"{rule}, {reading}" for rule in locators.text_rules(index, _holder(index, note), "stock availability")
        ]
    return found


def embedded_rules(index: PageIndex) -> list[str]:
    found = []
    for type_name, path in (("Product", "offers.availability"), ("Offer", "availability")):
        items = embedded.schema_items(index, type_name)
        for item in items[:1]:
            count = len(embedded.property_values(index, item, path)) if price.is_own_product(index, item) else 0
            names = {embedded.property_text(index, each, "name") for each in items}
            are_variants = len(items) > 1 and len(names) == 1 and type_name == "Product"
            if count > 1 or (count and are_variants):
                # A product is in stock if any of its variants is.
                start = f'schema("{type_name}")[*]' if are_variants else f'schema("{type_name}")'
                every = f'{start}, prop[*] "{path}", join " ", replace /.*InStock.*/ "InStock"'
                found.append(f"{every}, match /\\w+/, {_AVAILABILITY}")
            elif count:
                found.append(f'schema("{type_name}"), prop "{path}", {_AVAILABILITY}')
    metas = Landmarks.of(index).meta_rules("product:availability", "og:availability")
    flags = state.members(index, "instock", "isinstock", "available", "isavailable")
    return [
        *found,
        *(f"{rule}, {_OPEN_GRAPH}" for rule in metas),
        *(rule for rule, value in flags if type(value) is bool),
    ]


def candidates(index: PageIndex) -> list[Alternative[StockNote]]:
    return index.page.once(_candidates)


def _holder(index: PageIndex, note: StockNote) -> Node:
    """The nearest small element that is called after the stock. The one inside it often changes with the state."""
    marks = Landmarks.of(index)
    for element in index.ancestors_or_self(note.element):
        if index.length(element) > 2 * _MAX_LENGTH or _note(index.text(element), element) != note._replace(
            element=element
        ):
            break
        if marks.names(element) & _STOCK_NAMES and len(locators.own_selectors(index, element)) > 1:
            return element
    return note.element


def _note(text: str, element: Node) -> StockNote | None:
    matches = [(found, phrases) for phrases, pattern in _PHRASES if (found := pattern.search(text))]
    if not matches:
        return None
    found, phrases = min(matches, key=lambda each: (each[0].start(), -each[0].end()))
    return StockNote(element, found[0].lower() in phrases.available.split("|"), phrases)


def _candidates(page: Page) -> list[Alternative[StockNote]]:
    index = PageIndex.of(page)
    marks = Landmarks.of(index)
    texts = (
        each for each in index.texts if index.length(each) <= _MAX_LENGTH and _ANY_PHRASE.search(page.dom.raw(each))
    )
    notes = [(text, note) for text in texts if (note := _note(index.text(text), page.dom.parent(text)))]
    shapes = Counter(marks.shape(text) for text, _ in notes)
    can_be_bought = any(
        not marks.is_hidden(each) and not marks.is_related(each) for each in wording.cart_buttons(index)
    )
    return [
        Alternative(
            note,
            {
                **marks.place_features(text),
                "named_stock": bool(marks.names_around(text) & _STOCK_NAMES),
                "further_words": log_count(sum(map(str.isalpha, _ANY_PHRASE.sub("", index.text(text))))),
                "one_of_many": shapes[marks.shape(text)] > 1,
                "of_one_variant": not marks.regions(text).isdisjoint(("<option>", "<label>", "size", "swatch")),
                "sold_out_beside_cart_button": can_be_bought and not note.in_stock,
            },
        )
        for text, note in notes
    ]
