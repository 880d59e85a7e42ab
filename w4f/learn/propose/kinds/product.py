"""The fields of a product's page."""

from __future__ import annotations

from ...pages.page_index import PageIndex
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


def suggest(index: PageIndex) -> list[Suggestion]:
    marks = Landmarks.of(index)
    is_described = any(price.is_own_product(index, each) for each in embedded.schema_items(index, "Product")[:1])

    def given(path: str, *keys: str) -> list[str]:
        return (embedded.property_rules(index, "Product", path) if is_described else []) + state.rules(index, *keys)

    name = given("name", *state.NAME_KEYS) + common.headline_rules(index) + marks.meta_rules("og:title")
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
    by_label = [each.rule for each in labelled.labelled_values(index) if wording.BRAND_LABEL.match(each.label)]
    by_meta = Landmarks.of(index).meta_rules("product:brand", "og:brand")
    return by_meta + by_label or common.named_rules(index, _BRAND, "brand", _BRAND_LENGTHS)


def _shown_image(index: PageIndex) -> list[str]:
    """The picture that is described as the page's item; failing that, the nearest in a gallery."""
    marks = Landmarks.of(index)
    described = (each for each in marks.select("img[alt]") if marks.is_about(index.dom.attr(each, "alt") or ""))
    picture = next((each for each in described if not marks.is_boilerplate(each)), None)
    if picture is None:
        picture = next(common.near_headline(index, _PICTURE), None)
    return [] if picture is None else [f"{path}.getImage()" for path in locators.paths_to(index, picture, "image")]
