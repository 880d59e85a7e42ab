"""The fields of any other schema.org item that a page is about, such as a recipe, an event or a job."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ....hel.printer import quote
from ....runtime.extract.schema_org.items import Item
from ...naming import field_name, plural
from ...pages.page_index import PageIndex
from ..suggestions import ListSuggestion, Suggestion
from ..survey import embedded
from ..survey.landmarks import Landmarks
from ..value_types import DATE, TEXT
from . import price

# Types that have their own fields, or that describe the site, the page or a part of it.
_OTHER_TYPES = (
    "Product Article WebPage WebSite WebPageElement ItemList ListItem ImageObject Offer Rating Action ClaimReview"
)
# Types that stand beside an article without being its subject.
_BESIDE_AN_ARTICLE = "Organization Person MediaObject Review Blog Comment"
# Properties that describe the page and not its item, or that are the same on all of a site's pages.
_SKIPPED = frozenset({
    "mainEntityOfPage", "isPartOf", "hasPart", "potentialAction", "publisher", "sameAs", "review", "comment", "video",
    "isAccessibleForFree", "isBasedOn", "bestRating", "worstRating", "thumbnailUrl", "speakable",
})  # fmt: skip
# Properties that are lists even on a page that has only one value for them.
_LISTS = frozenset({
    "recipeIngredient", "recipeInstructions", "recipeCategory", "recipeCuisine", "step", "actor", "performer",
    "openingHours", "genre",
})  # fmt: skip
_SINGLE = frozenset({"image", "logo", "name", "url", "recipeYield"})
_CODE_NAME = re.compile(r"name|title|code|isbn|gtin|sku|identifier|phone|number$|version|description", re.IGNORECASE)
_MAX_FIELDS, _MAX_DEPTH = 30, 3
# An item with fewer only mentions a thing and does not describe it.
_MIN_PROPERTIES = 3
# What pages describe several of, and the name, the property and the types of each field of such a list.
_LISTED_TYPES, _MIN_LISTED = ("Product", "Event", "JobPosting", "Recipe", "Question"), 3
_LISTED_FIELDS = (
    ("title", "name", TEXT),
    ("answer", "acceptedAnswer.text", TEXT),
    ("description", "description", TEXT),
    ("date", "startDate", (*DATE, *TEXT)),
    ("price", "offers.price", ("Money",)),
    ("currency", "offers.priceCurrency", TEXT),
    ("url", "url", ("Url",)),
    ("image", "image", ("Url",)),
)


def main_type(index: PageIndex, *, beside_article: bool) -> str | None:
    """The type of the item whose name is the page's headline; failing that, of the page's only own item."""
    excluded = f"{_OTHER_TYPES} {_BESIDE_AN_ARTICLE}" if beside_article else _OTHER_TYPES
    others = {subtype for name in excluded.split() for subtype in embedded.subtypes(name)}
    marks = Landmarks.of(index)
    for type_name in embedded.schema_types(index):
        items = [] if type_name.lower() in others else embedded.schema_items(index, type_name)
        if not items or not embedded.is_own(items[0]) or len(_described(items[0])) < _MIN_PROPERTIES:
            continue
        name = embedded.property_text(index, items[0], "name") or embedded.property_text(index, items[0], "title")
        # A site's owner is named in the title of every page.
        if type_name.lower() in embedded.subtypes("Organization") | embedded.subtypes("Person"):
            is_subject = marks.headline is not None and name.casefold() in index.text(marks.headline).casefold()
        else:
            is_subject = marks.is_about(name) or (len(items) == 1 and not beside_article)
        if name and is_subject:
            return type_name
    return None


def listed_items(index: PageIndex) -> ListSuggestion | None:
    """The list of a page that describes several items of one type, such as its questions or its products."""
    for type_name in _LISTED_TYPES:
        items = embedded.schema_items(index, type_name)
        if len({embedded.property_text(index, each, "name") for each in items} - {""}) >= _MIN_LISTED:
            fields = []
            for name, path, types in _LISTED_FIELDS:
                if text := embedded.property_text(index, items[0], path):
                    rule = f"prop {quote(path)}" + (", plain" if embedded.has_markup(text) else "")
                    fields.append(Suggestion(name, [rule], types, may_agree=True))
            return ListSuggestion(plural(field_name(type_name)), [f"schema({quote(type_name)})[*]"], fields)
    return None


def _described(item: Item) -> list[str]:
    return [key for key in item.thing if embedded.is_lasting_key(key) and key not in _SKIPPED]


def suggest(index: PageIndex, type_name: str) -> list[Suggestion]:
    """A field for each property, called as schema.org calls it."""
    items = embedded.schema_items(index, type_name)[:1]
    fields = [field for item in items for field in _fields(index, type_name, item, item, "")]
    return sorted(fields, key=lambda each: each.name not in ("name", "title"))[:_MAX_FIELDS]


def _fields(index: PageIndex, type_name: str, top: Item, item: Item, prefix: str) -> Iterator[Suggestion]:
    for key in _described(item):
        path = prefix + key
        values = embedded.property_values(index, top, path)
        if not values:
            continue
        text = embedded.property_text(index, top, path)
        is_thing = isinstance(values[0], Item)
        if key in ("price", "lowPrice"):
            yield Suggestion("price", price.offer_rules(index, type_name, top, path), ("Money",), may_agree=True)
        elif text and key != "priceCurrency":
            many = key in _LISTS or (len(values) > 1 and key not in _SINGLE and not prefix)
            rule = f"schema({quote(type_name)}), {'prop[*]' if many else 'prop'} {quote(path)}"
            named_by = [*(each for each in prefix.split(".") if each not in ("", "value")), key][-2:]
            name = field_name(key if _is_plain_inside(prefix) else ".".join(named_by))
            yield Suggestion(name, [f"{rule}, plain" if embedded.has_markup(text) else rule], _types(key, text), many)
        if is_thing and (not text or "address" in values[0].thing) and path.count(".") + 1 < _MAX_DEPTH:
            inner = _fields(index, type_name, top, values[0], f"{path}.")
            yield from (each for each in inner if not each.name.endswith("_name") or not text)


def _is_plain_inside(prefix: str) -> bool:
    """Whether the properties of this part need no prefix to be understood, as `ratingValue` does not."""
    return prefix in ("aggregateRating.", "address.", "nutrition.", "geo.")


def _types(key: str, text: str) -> tuple[str, ...]:
    if re.match(r"https?://\S+$", text) or key in ("image", "url", "logo"):
        return ("Url", *TEXT)
    if re.fullmatch(r"P(?:\d+D)?T?(?:\d+H)?(?:\d+M)?(?:\d+S)?", text) and any(map(str.isdigit, text)):
        return ("timedelta",)
    if re.match(r"\d{4}-\d\d-\d\d", text):
        return (*(DATE[::-1] if ":" in text else DATE), *TEXT)
    if _CODE_NAME.search(key) or key.startswith("date") or not re.fullmatch(r"-?(?:0|[1-9]\d*)(?:\.\d+)?", text):
        return TEXT
    # Only a count is sure to be whole on other pages too.
    return ("int" if key.endswith(("Count", "Pages")) else "Decimal", *TEXT)
