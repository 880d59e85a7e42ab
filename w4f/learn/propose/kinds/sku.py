"""Finds the shop's code for a product. A code that buyers are shown may differ from the one that programs get."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ....runtime.engines import Node
from ....runtime.page import Page
from ...pages.page_index import PageIndex
from ...pages.selectors import css
from ...pages.texts import alphanumeric
from ...weights import proposals as weights
from ..ranking import Alternative, best
from ..survey import embedded, labelled, locators
from ..survey.landmarks import Landmarks
from . import price, state, wording

_CODE_IN_A_RULE = r"\w[\w./-]*"
_CODE = re.compile(r"(?=[\w./-]*\d)[A-Za-z0-9][A-Za-z0-9_./-]{1,28}[A-Za-z0-9]")
_LABEL_AND_CODE = re.compile(
    rf"\W?(?P<label>[^\W\d][^\d:：#]{{0,28}}?(?:\s?[:：#.]|(?= )))\s*(?P<code>{_CODE.pattern})\W?"
)
_BETWEEN_FACTS = re.compile(r"\s[-–|/•·]\s|[,;]\s|\s?[()]\s?")
_NOT_A_CODE = re.compile(r"\d+[.,]\d\d?|\d\d?[./-]\d\d?[./-]\d{2,4}|\d{4}-\d\d-\d\d|\d+(?:[cm]m|[km]?g|m?l|[GM]B)")
_SKU_NAME = re.compile(
    r"sku|(?:product|prod|item|art|article)[-_ ]?(?:code|id\b|n[or]\b|num|ref)|\b(?:reference|articul|artikul)",
    re.IGNORECASE,
)
_CODE_IN_ADDRESS = r"\d{5,}\b(?=\D*$)"
_MAX_LENGTH = 60
# A line of several facts, as in `Brand: Leaf | SKU: 12`, may be this long.
_MAX_LINE = 150
# A code of so few characters may as well be a size or a count.
_SHORT_CODE = 3
_ATTRIBUTES = ("data-sku", "data-product-sku", "data-product-code", "data-product-id", "data-productid", "data-item-id")
_INPUTS = ("sku", "product_id", "productId", "product-id", "id_product", "products_id", "itemId", "pid", "product")
_NAMING, _FOR_TESTS = ("class", "id", "itemprop"), ("data-test", "data-qa")


class Code(NamedTuple):
    """A code, and what makes the rules for it, which is too costly to do for all."""

    text: str
    rules: Callable[[], list[str]]


def rules(index: PageIndex) -> list[str]:
    """Rules for the likeliest code. Those that read embedded data come first."""
    found = candidates(index)
    code = best(found, weights.SKU)
    if code is None:
        return []
    agreeing = [each.value for each in found if each.value.text == code.text and "embedded_sku" in each.features]
    return [rule for each in (*agreeing, code) for rule in each.rules()]


def candidates(index: PageIndex) -> list[Alternative[Code]]:
    return index.page.once(_candidates)


def _candidates(page: Page) -> list[Alternative[Code]]:
    index = PageIndex.of(page)
    embedded_codes, shown = list(_embedded_codes(index)), list(_shown_codes(index))
    given = {each.value.text for each in embedded_codes if "in_address" not in each.features}
    labels = {each.value.text for each in shown if each.features["sku_label"]}
    address = alphanumeric(Landmarks.of(index).own_address)
    found = []
    for code, features in embedded_codes:
        shown_otherwise = bool(labels) and code.text not in labels
        evidence = {"another_code_is_shown": shown_otherwise}
        if features.keys() & {"in_address", "in_attribute"}:
            evidence["used_in_markup"] = _is_used_in_markup(index, code.text)
        if "in_attribute" in features:
            evidence["agrees_with_address"] = alphanumeric(code.text) in address
        found.append(Alternative(code, {**features, **evidence}))
    for code, features in shown:
        agreement = {
            "agrees_with_embedded": code.text in given,
            "agrees_with_address": len(code.text) > _SHORT_CODE and alphanumeric(code.text) in address,
        }
        found.append(Alternative(code, {**features, **agreement}))
    return found


def _is_used_in_markup(index: PageIndex, code: str) -> bool:
    """Whether a picture's address or an element's id has the code too. Shops name those after the product."""
    return bool(Landmarks.of(index).select(f"img[src*='{code}'], [id*='{code}']"))


def _embedded_codes(index: PageIndex) -> Iterator[Alternative[Code]]:
    marks = Landmarks.of(index)

    def candidate(text: str, feature: str, found: list[str]) -> Alternative[Code]:
        return Alternative(Code(text.strip(), found.copy), {feature: 1})

    for item in embedded.schema_items(index, "Product")[:1]:
        # A group of variants is shown as its first, whose price is the one that is read.
        own = "sku" if embedded.property_text(index, item, "sku") else "hasVariant.sku"
        for path in (own, "offers.sku", "productID", "mpn") if price.is_own_product(index, item) else ():
            if text := embedded.property_text(index, item, path):
                feature = "embedded_sku" if path.endswith("sku") else "embedded_id"
                yield candidate(text, feature, embedded.property_rules(index, "Product", path))
    for rule, value in state.members(index, "sku", "productcode", "itemnumber", "articlenumber"):
        yield candidate(str(value), "embedded_sku", [rule])
    if text := marks.meta("sku"):
        yield candidate(text, "embedded_sku", marks.meta_rules("sku"))
    if text := marks.meta("product:retailer_item_id"):
        yield candidate(text, "embedded_id", marks.meta_rules("product:retailer_item_id"))
    holders = {f"[{name}]": name for name in _ATTRIBUTES} | {f"input[name='{name}']": "value" for name in _INPUTS}
    for selector, attribute in holders.items():
        values = {index.dom.attr(each, attribute) or "" for each in marks.select(selector)}
        if len(values) == 1 and _CODE.fullmatch(text := values.pop()):
            yield candidate(text, "in_attribute", [f"{css(selector)}.getAttr({attribute})"])
    if number := re.search(_CODE_IN_ADDRESS, marks.own_address):
        sources = ['css("link[rel=canonical]").getAttr(href)', *marks.meta_rules("og:url")]
        yield candidate(number[0], "in_address", [f"{source}, match /{_CODE_IN_ADDRESS}/" for source in sources])


def _shown_codes(index: PageIndex) -> Iterator[Alternative[Code]]:
    marks, dom = Landmarks.of(index), index.dom
    found: list[tuple[Node, str, str]] = []
    for text in index.texts:
        if not 2 < index.length(text) <= _MAX_LINE or not any(map(str.isdigit, dom.raw(text))):
            continue
        written = index.text(text).lstrip(":： ")
        if _CODE.fullmatch(written):
            label = marks.text_before(text)
            found.append((text, label if len(label) <= _MAX_LENGTH else "", written))
        elif inline := _LABEL_AND_CODE.fullmatch(written):
            found.append((text, inline["label"], inline["code"]))
        else:
            parts = filter(None, map(_LABEL_AND_CODE.fullmatch, _BETWEEN_FACTS.split(written)))
            found += [(text, each["label"], each["code"]) for each in parts if wording.SKU_LABEL.search(each["label"])]
    repeats = Counter((label, marks.shape(text)) for text, label, _ in found)
    for text, label, code in found:
        around = zip(range(2), index.ancestors_or_self(dom.parent(text)), strict=False)
        attributes = (pair for _, each in around for pair in dom.attributes(each).items())
        names = " ".join(value for name, value in attributes if name in _NAMING or name.startswith(_FOR_TESTS))
        is_other = wording.OTHER_CODE_LABEL.search(label) is not None
        features = {
            "sku_label": wording.SKU_LABEL.search(label) is not None and not is_other,
            "other_code_label": is_other,
            "named_sku": _SKU_NAME.search(names) is not None,
        }
        if (any(features.values()) or label.endswith((":", "："))) and not _NOT_A_CODE.fullmatch(code):
            evidence = {"one_of_many": repeats[label, marks.shape(text)] > 2, "is_short": len(code) <= _SHORT_CODE}
            make = partial(_shown_rules, index, text, label, code, is_named=features["named_sku"])
            yield Alternative(Code(code, make), {**features, **evidence, **marks.place_features(text)})


def _shown_rules(index: PageIndex, text: Node, label: str, code: str, *, is_named: bool) -> list[str]:
    element = index.dom.parent(text)
    is_inline = index.text(text).lstrip(":： ") != code
    by_label = []
    if is_inline:
        by_label = [labelled.inline_rule(label, _CODE_IN_A_RULE)]
    elif label and (after := labelled.value_after(index, index.texts[index.text_range(text).start - 1])):
        by_label = [after.rule] if after.text == code else []
    by_place = []
    if index.text(element) == code:
        by_place = locators.text_rules(index, element, "sku code")
    elif index.text(element).endswith(code) and (is_named or not by_label):
        by_place = [f"{rule}, match /{_CODE_IN_A_RULE}$/" for rule in locators.text_rules(index, element, "sku code")]
    return by_place + by_label if is_named and not wording.SKU_LABEL.search(label) else by_label + by_place
