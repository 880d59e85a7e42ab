"""The fields of a product's page."""

from __future__ import annotations

from itertools import chain, islice

from ...pages.page_index import PageIndex
from ...pages.texts import alphanumeric
from ..suggestions import Suggestion
from ..survey import embedded, labelled, locators
from ..survey.landmarks import Landmarks
from . import common, price, sku, state, stock, wording

_BRAND = "[itemprop=brand], [class*=brand i]:not([class*=navbar], [class*=logo]), [id*=brand i]"
_DESCRIPTION = "[itemprop=description], [class*=description i], [id*=description i], [id*=description i] + p"
_PICTURE = (
    ":is([class*=product i], [id*=product i], [class*=gallery i], [id*=gallery i], [id*=image i]) img:not([src*=logo])"
)
_BRAND_LENGTHS, _DESCRIPTION_LENGTHS = range(2, 40), range(40, 10_000)
# The share of their words that a picture's description and the headline must have in common.
_MIN_ALT_LIKENESS = 0.4


def suggest(index: PageIndex) -> list[Suggestion]:
    marks = Landmarks.of(index)
    is_described = any(price.is_own_product(index, each) for each in embedded.schema_items(index, "Product")[:1])

    def given(path: str, *keys: str) -> list[str]:
        return (embedded.property_rules(index, "Product", path) if is_described else []) + state.rules(index, *keys)

    name = given("name", *state.NAME_KEYS) + common.name_rules(index)
    brand = given("brand", "brand", "brandname", "vendor") or _shown_brand(index)
    image = given("image", "image", "imageurl", "images") + marks.meta_rules("og:image") or _shown_image(index)
    description = given("description", "description") or [
        *common.named_rules(index, _DESCRIPTION, "description", _DESCRIPTION_LENGTHS),
        *marks.meta_rules("og:description", "description"),
    ]
    return [
        Suggestion("name", name),
        Suggestion("price", price.rules(index), ("Money",), may_agree=True),
        Suggestion("sku", sku.rules(index)),
        Suggestion("brand", brand, may_agree=True),
        Suggestion("in_stock", stock.rules(index), ("bool",), may_agree=True),
        Suggestion("image", image, ("Url",)),
        Suggestion("description", description),
    ]


def _shown_brand(index: PageIndex) -> list[str]:
    marks = Landmarks.of(index)
    by_label = [each.rule for each in labelled.labelled_values(index) if wording.BRAND_LABEL.match(each.label)]
    if found := marks.meta_rules("product:brand", "og:brand") + by_label:
        return found
    # Shops call their logo and their banners `brand` too. A product's brand is part of its name.
    name = alphanumeric(marks.title if marks.headline is None else index.text(marks.headline))
    for element in common.near_headline(index, _BRAND):
        if index.length(element) in _BRAND_LENGTHS and (alphanumeric(index.text(element)) or " ") in name:
            return locators.text_rules(index, element, "brand")
    return []


def _shown_image(index: PageIndex) -> list[str]:
    """The picture that is described as the page's item; failing that, the nearest in a gallery."""
    marks = Landmarks.of(index)
    own = (each for each in marks.select("img[alt]") if not marks.is_boilerplate(each) and not marks.is_related(each))
    described = (e for e in own if marks.likeness_to_headline(index.dom.attr(e, "alt") or "") >= _MIN_ALT_LIKENESS)
    for picture in chain(islice(described, 1), islice(common.near_headline(index, _PICTURE), 1)):
        if paths := locators.paths_to(index, picture, "image", any_position=False):
            return [f"{path}.getImage()" for path in paths]
    return []
