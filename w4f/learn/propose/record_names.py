"""Names for a proposed list and its fields. The usual ones are the same on every site, whatever its classes are."""

from __future__ import annotations

import re
from collections.abc import Collection
from statistics import median

from ...runtime.engines import Node
from .. import naming
from ..pages.columns import ItemColumn
from ..pages.page_index import PageIndex, Scope
from ..pages.repeats import HEADINGS
from ..pages.texts import QUALIFIERS, value_kind, words
from .kinds import price
from .survey.landmarks import Landmarks

# What a list may be of, most telling first.
_THINGS = ("product", "book", "recipe", "job", "event", "review", "comment", "quote", "article", "story", "post")
_LAYOUT_WORDS = words("boxes text media content spacer entry element block card cell tile list view panel node teaser")
# The words by which sites call each usual field.
_USUAL = {
    "title": words("title headline"),
    "date": words("date updated published posted timestamp"),
    "author": words("author byline fn vcard"),
    "description": words("description desc excerpt summary teaser intro"),
}
# A text of this many characters describes its record.
_DESCRIPTION_LENGTH = 80


def list_name(index: PageIndex, item: Node, fields: Collection[str]) -> str:
    """`fields` are the names of the records' fields."""
    own = naming.list_name(index, item)
    said = words(own) | words(naming.singular(own))
    if thing := next((each for each in _THINGS if each in said), None):
        return naming.plural(thing)
    if "price" in fields and own != "rows":
        return "products"
    # A class of several words tells how the items look more often than what they are.
    return own if own.isalpha() and _is_word(own) and not said & _LAYOUT_WORDS else "items"


def column_name(index: PageIndex, column: ItemColumn, count: int) -> str:
    """`count` is the number of records, of which some may lack the column."""
    item, (node, *_) = next(iter(column.nodes.items()))
    marks, kind = Landmarks.of(index), value_kind(index.text(node))
    name = naming.value_name(Scope(index, item), node)
    said, element = words(name), index.element(node)
    # A label, a column's header and a property of schema.org say more than a class does.
    is_stated = naming.label_of(index, node) or index.dom.tag(item) == "tr" or index.dom.attr(element, "itemprop")
    if not is_stated and (marked := _marked_name(index, element)) and (marked in _USUAL or not _is_word(name)):
        name, said, is_stated = marked, words(marked), True
    if "price" in said or (kind == "price" and ("price" in marks.names(element) or not is_stated)):
        if all(price.is_former(index, index.element(each)) for each in column.every):
            return "old_price"
        if len(column.nodes) < count and marks.names_around(element, 2) & {"sale", "special"}:
            return "sale_price"
        return name if said & QUALIFIERS else "price"
    if usual := next((each for each, own in _USUAL.items() if said & own and not said & QUALIFIERS), None):
        return usual
    if not is_stated and median(len(index.text(each)) for each in column.every) >= _DESCRIPTION_LENGTH:
        return "title" if "<a>" in marks.regions(index.innermost(node)) else "description"
    if (is_stated and name) or (_is_word(name) and kind != "date"):
        return name
    is_link = kind == "text" and "<a>" in marks.regions(index.innermost(node)) and not column.many
    if is_link and index.dom.tag(item) in HEADINGS:
        return "title"
    return "name" if is_link else naming.field_name(kind)


def _marked_name(index: PageIndex, element: Node) -> str:
    """What an element's `datetime`, its `rel` or its name for tests says that it is. May be empty."""
    attributes = index.dom.attributes(element)
    if attributes.get("datetime") and not attributes.get("class"):
        return "date"
    if "author" in attributes.get("rel", "").split():
        return "author"
    names = (attributes.get(each, "") for each in ("data-testid", "data-test", "data-qa"))
    return next((naming.field_name(each) for each in names if each and not re.search(r"\d", each)), "")


def _is_word(name: str) -> bool:
    """Whether a reader could tell what a name means, as nobody can of `bfc` or `l_pa`."""
    return any(not word.isascii() or (len(word) > 2 and re.search("[aeiouy]", word)) for word in name.split("_"))
