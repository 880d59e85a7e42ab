"""Tells a product's page from an article's, and both from any other."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ....runtime.engines import Node
from ...pages.page_index import PageIndex
from ...weights import proposals as weights
from .. import pagination
from ..ranking import Alternative, best, log_count, score
from ..survey import embedded
from ..survey.landmarks import Landmarks
from ..survey.lists import RepeatedRegion
from . import body, price, sku, state, stock, wording

PageKind = Literal["product", "article"]
# A page with more buttons to buy than this is a catalogue.
_MAX_CART_BUTTONS = 4
# A product's page seldom shows this many others in one list.
_MIN_CATALOGUE = 10
# In characters: about two sentences.
_SHORTEST_BODY = 200
# More text than this makes an article no likelier.
_FULL_BODY = 2000
# A page with this score is a product's whatever text it has, which spares the search for an article's body.
_CERTAIN = 7.0


def page_kind(index: PageIndex, lists: Sequence[RepeatedRegion]) -> PageKind | None:
    product = Alternative[PageKind]("product", _product_features(index, lists))
    if score(product.features, weights.KIND) > _CERTAIN:
        return "product"
    article = Alternative[PageKind]("article", _article_features(index, lists))
    # Shops put a long text under their catalogues, for the sake of search engines.
    is_dated = article.features["article_item"] or article.features["article_date"]
    is_catalogue = product.features["product_beside_catalogue"] and not is_dated
    kind = best([product] if is_catalogue else [product, article], weights.KIND)
    # A page that a script draws has nothing but its head to tell its kind by.
    is_declared = product.features["product_by_open_graph"] and product.features["product_price_embedded"]
    return kind or ("product" if is_declared and not lists else None)


def candidates(index: PageIndex, lists: Sequence[RepeatedRegion]) -> list[Alternative[PageKind]]:
    """`lists` are the page's repeated regions and tables, weightiest first."""
    return [
        Alternative("product", _product_features(index, lists)),
        Alternative("article", _article_features(index, lists)),
    ]


def _product_features(index: PageIndex, lists: Sequence[RepeatedRegion]) -> dict[str, float]:
    marks = Landmarks.of(index)
    items, buttons = embedded.schema_items(index, "Product"), wording.cart_buttons(index)
    shown = price.best_shown(index)
    code = best(sku.candidates(index), weights.SKU)
    sources = [features for each, features in sku.candidates(index) if code is not None and each.text == code.text]
    listed = {item for region in lists for item in region.items}
    is_listed = shown is not None and _is_one_of_many(index, shown, listed)
    shows_stock = best(stock.candidates(index), weights.STOCK) is not None
    return {
        "product_item": any(price.is_own_product(index, each) for each in items[:1])
        or bool(state.members(index, *state.PRICE_KEYS)),
        "product_by_open_graph": "product" in marks.meta("og:type").lower(),
        "product_price_embedded": bool(price.embedded_prices(index)),
        "product_price_shown": shown is not None,
        "product_price_plain": price.is_plain(index) and not is_listed,
        "product_price_in_list": is_listed,
        "product_beside_catalogue": bool(lists) and _is_catalogue(index, lists[0].items),
        "product_beside_pager": pagination.has_numbered_pager(index),
        "product_code": code is not None,
        "product_code_labelled": any(each.get("sku_label") for each in sources),
        "product_stock_shown": shows_stock,
        "product_price_with_stock": shows_stock and shown is not None and not is_listed,
        "product_in_a_shop": bool(marks.select(wording.CART_LINK)),
        "product_quantity_field": 0 < len(marks.select(wording.QUANTITY_FIELD)) <= _MAX_CART_BUTTONS,
        "product_cart_button": 0 < len(buttons) <= _MAX_CART_BUTTONS,
    }


def _is_catalogue(index: PageIndex, items: list[Node]) -> bool:
    """Whether the items of a list are many and have prices, and are not called recommendations."""
    if len(items) < _MIN_CATALOGUE or Landmarks.of(index).is_related(items[0]):
        return False
    around = {outer for each, _ in price.candidates(index) for outer in index.ancestors_or_self(each.element)}
    return 2 * len(around.intersection(items)) > len(items)


def _is_one_of_many(index: PageIndex, shown: price.ShownPrice, listed: set[Node]) -> bool:
    """Whether a price stands in a record of a list, and other records have theirs at the same place."""
    marks = Landmarks.of(index)
    peers = [each for each, _ in price.candidates(index) if marks.shape(each.element) == marks.shape(shown.element)]
    return len(peers) > 2 and not listed.isdisjoint(index.ancestors_or_self(shown.element))


def _article_features(index: PageIndex, lists: Sequence[RepeatedRegion]) -> dict[str, float]:
    marks, length = Landmarks.of(index), body.expected_length(index)
    articles = [each for each in embedded.schema_items(index, "Article") if embedded.is_own(each)]
    headlines = {embedded.property_text(index, each, "headline") for each in articles}
    # However many the comments are, they do not make an article a list.
    lists = [each for each in lists if "comment" not in marks.regions(each.items[0])]
    listed = lists[0].items if lists else []
    in_list = body.expected_length(index, within=set(listed))
    return {
        "article_item": 0 < len(headlines) <= 2,
        "article_by_open_graph": marks.meta("og:type").lower() == "article",
        "article_beside_cart_button": bool(wording.cart_buttons(index)),
        "article_date": bool(marks.meta("article:published_time")),
        "article_body_length": max(log_count(min(length, _FULL_BODY)) - log_count(_SHORTEST_BODY), 0),
        "article_body_missing": length < _SHORTEST_BODY,
        "article_body_in_list": in_list / max(length, 1),
        "article_outweighed_by_list": bool(lists) and lists[0].weight > length,
    }
