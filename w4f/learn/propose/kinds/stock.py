"""Finds whether a product is in stock."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ....hel.printer import quote
from ....runtime.engines import Node
from ....runtime.extract import labels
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
_AVAILABILITY_PATHS = (
    ("Product", "offers.availability"),
    ("Product", "hasVariant.offers.availability"),
    ("Offer", "availability"),
)
_OPEN_GRAPH = (
    'map { "instock": true, "in stock": true, "oos": false, "outofstock": false, "out of stock": false, *: null }'
)
_STOCK_NAMES = words("stock instock outofstock availability available avail unavailable soldout sold inventory")
_PHRASES = [(each, re.compile("|".join(each[::-1]), re.IGNORECASE)) for each in wording.STOCK_PHRASES]
_ANY_PHRASE = re.compile("|".join(pattern.pattern for _, pattern in _PHRASES), re.IGNORECASE)
_MAX_LENGTH = 80
_NAME = "stock availability"
# A note in such an element is about one way to get the item.
_DELIVERY_NAMES = words("delivery shipping store pickup collect collection gift notify alert")
# Words for `available`, which pages also say of much else.
_LOOSE_PHRASE = re.compile(r"(?i)(?<!un)available|(?<!in)dispon|verfügbar|dostępny|متوفر")
_LABEL_OR_ASIDE = re.compile(r"^[^:]*:|\(.*\)")
# How many letters a note may have beside its phrase, if its element is not called after the stock.
_MAX_BESIDE_PHRASE, _MAX_BESIDE_LOOSE_PHRASE = 35, 6


class StockNote(NamedTuple):
    """An element that says whether an item can be had, and the phrases of its language."""

    element: Node
    in_stock: bool
    phrases: wording.StockPhrases


def rules(index: PageIndex) -> list[str]:
    """Rules that give `true` or `false`, and nothing for a wording that they do not know."""
    note, given = best(candidates(index), weights.STOCK), embedded_rules(index)
    if note is None:
        return [] if _is_sold_out_in_schema(index) and _can_be_bought(index) else given
    shown = [f"{rule}, {reading(note.phrases)}" for rule in locators.text_rules(index, _holder(index, note), _NAME)]
    # Many shops write one constant into all their items. Where the cart button bears the note out, it wins.
    if given and note.in_stock == _can_be_bought(index) == _is_sold_out_in_schema(index):
        return shown
    return given + shown


def reading(phrases: wording.StockPhrases) -> str:
    """The operators that turn a note on stock into `true` or `false`."""
    available = "".join(f"{quote(each)}: true, " for each in phrases.available.split("|"))
    return f"match /{phrases.unavailable}|{phrases.available}/i, map {{ {available}*: false }}"


def _is_sold_out_in_schema(index: PageIndex) -> bool:
    items = embedded.schema_items(index, "Product")
    states = [embedded.property_values(index, item, "offers.availability") for item in items]
    return any(states) and all(re.search("OutOfStock|SoldOut", str(each)) for own in states for each in own)


def _can_be_bought(index: PageIndex) -> bool:
    marks = Landmarks.of(index)
    buttons = wording.cart_buttons(index)
    return any(not (marks.is_hidden(each) or marks.is_related(each) or marks.is_in_teaser(each)) for each in buttons)


def embedded_rules(index: PageIndex) -> list[str]:
    found = []
    for type_name, path in _AVAILABILITY_PATHS:
        items = embedded.schema_items(index, type_name)
        for item in items[:1]:
            count = len(embedded.property_values(index, item, path)) if price.is_own_product(index, item) else 0
            names = {embedded.property_text(index, each, "name") for each in items}
            are_variants = len(items) > 1 and len(names) == 1 and type_name == "Product"
            if count > 1 or (count and (are_variants or path.startswith("hasVariant"))):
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
        if index.length(element) > 2 * _MAX_LENGTH or note_of(index, element) != note._replace(element=element):
            break
        if marks.names(element) & _STOCK_NAMES and len(locators.own_selectors(index, element)) > 1:
            return element
    return note.element


def note_of(index: PageIndex, element: Node) -> StockNote | None:
    """What an element's text says about stock, if anything."""
    text = index.text(element)
    matches = [(found, phrases) for phrases, pattern in _PHRASES if (found := pattern.search(text))]
    if not matches:
        return None
    # French and Spanish say alike that an item can be had, and the page's language tells which it is.
    is_spanish = (index.dom.attr(index.page.root, "lang") or "").lower().startswith("es")
    found, phrases = min(matches[::-1] if is_spanish else matches, key=lambda each: (each[0].start(), -each[0].end()))
    return StockNote(element, found[0].lower() in phrases.available.split("|"), phrases)


def phrases_of(index: PageIndex, nodes: Sequence[Node]) -> wording.StockPhrases | None:
    """The phrases that all these nodes use, if each is nothing but a note on stock."""
    texts = (_LABEL_OR_ASIDE.sub("", index.text(each)).strip(" .!") for each in nodes)
    note = note_of(index, nodes[0]) if all(map(_ANY_PHRASE.fullmatch, texts)) else None
    return note and note.phrases


def _is_about_stock(index: PageIndex, text: Node) -> bool:
    """Whether a text with a phrase on stock is a note. `Date first available` and `Also available in red` are none."""
    if index.length(index.dom.parent(text)) > _MAX_LENGTH or index.text(text).endswith(labels.COLONS):
        return False
    if Landmarks.of(index).names_around(text) & _STOCK_NAMES:
        return True
    rest = _ANY_PHRASE.sub("", _LABEL_OR_ASIDE.sub("", index.text(text)))
    most = _MAX_BESIDE_LOOSE_PHRASE if _LOOSE_PHRASE.search(index.text(text)) else _MAX_BESIDE_PHRASE
    return sum(map(str.isalpha, rest)) <= most


def _candidates(page: Page) -> list[Alternative[StockNote]]:
    index = PageIndex.of(page)
    marks = Landmarks.of(index)
    texts = (
        each for each in index.texts if index.length(each) <= _MAX_LENGTH and _ANY_PHRASE.search(page.dom.raw(each))
    )
    notes = [
        (text, note)
        for text in texts
        if _is_about_stock(index, text) and (note := note_of(index, page.dom.parent(text)))
    ]
    shapes = Counter(marks.shape(text) for text, _ in notes)
    can_be_bought = _can_be_bought(index)
    return [
        Alternative(
            note,
            {
                **marks.place_features(text),
                "named_stock": bool(marks.names_around(text) & _STOCK_NAMES),
                "named_delivery": bool(marks.names_around(text) & _DELIVERY_NAMES),
                "further_words": log_count(sum(map(str.isalpha, _ANY_PHRASE.sub("", index.text(text))))),
                "one_of_many": shapes[marks.shape(text)] > 1,
                "of_one_variant": not marks.regions(text).isdisjoint(("<option>", "<label>", "size", "swatch")),
                "in_teaser": marks.is_in_teaser(text),
                "sold_out_beside_cart_button": can_be_bought and not note.in_stock,
            },
        )
        for text, note in notes
    ]
