"""The names that are offered for a clicked value, and for a list of records."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ...runtime.engines import BLOCKS, Node
from ...runtime.extract import labels
from ...runtime.page import Page
from .. import naming
from ..pages.page_index import PageIndex
from ..pages.repeats import HEADINGS, similar_siblings
from ..pages.selectors import STYLE_WORDS, looks_generated
from ..pages.texts import FREE_KINDS, QUALIFIERS, value_kind, words
from .shown import STRUCK_TAGS, broad_kind, look_alikes
from .tables import TableCell, cell_around
from .value_labels import label_of

# The usual names of fields and of records. One of these in a class says more than the rest of it.
_FIELD_WORDS = words(
    "title name headline subtitle author byline creator publisher brand company category genre tag price amount "
    "currency salary date time year duration description summary excerpt snippet caption rating score availability "
    "stock quantity unit sku isbn address location city country phone email website ingredient instruction direction "
    "step serving"
)
_RECORD_WORDS = words(
    "product article post story book film movie quote review comment job offer listing result event recipe step "
    "ingredient instruction thread topic member person course hotel store slide"
)
# What a class says of an element's place in the layout, or of its being part of something.
_FILLER_WORDS = STYLE_WORDS | words(
    "area base body breadcrumb card cell content data detail element entry field group holder info inside item js "
    "label link list main meta page pod primary secondary section tile txt unstyled value widget wp"
)
_ADDRESS_NAMES = {"mailto:": "email", "tel:": "phone"}
_TAG_NAMES = {"dt": "term", "dd": "description"}
_FORMS = {"url": r"(?:https?://|www\.)\S+", "phone": r"(?:\+\d+|\(\d+\))(?:[ -]?\d){6,}"}
# A label, a heading or a class of more words is a phrase, or a path through the page's components.
_MAX_WORDS = 3
_SHORTEST_WORD = 3
# A page may have one table twice, for narrow and for wide screens.
_MIN_CARDS = 3
# An element that has only so many characters more than a value is still about that value.
_LENGTH_OF_A_LABEL = 30
# How many levels out a label or a class names a value, and a known word the item of a list.
_NEAR_LEVELS, _LIST_LEVELS = 3, 6


def value_names(page: Page, node: Node, *, in_record: bool = False) -> Iterator[str]:
    """Names for a node's value, best first. In a record, a text names a value only if other records have it too."""
    index = PageIndex.of(page)
    cell = cell_around(page, node)
    if cell and cell.table.header:
        yield naming.column_name(cell.table.columns[cell.position], cell.position)
    if page.format == "xml":
        yield from _xml_names(index, node)
    elif cell and in_record and _is_label_and_value(cell):
        yield ("label", "value")[cell.position]
    else:
        yield from filter(None, map(naming.field_name, _descriptions(index, node, in_record)))
    if cell and in_record:
        yield naming.column_name("", cell.position)
    yield naming.field_name(broad_kind(index.text(node)))


def list_name(page: Page, item: Node) -> str:
    """A name for the list of records that has this item: `products` for the class `product-card`."""
    index = PageIndex.of(page)
    if page.format == "xml" or index.dom.tag(item) == "tr":
        return naming.list_name(index, item)
    names = _identifiers(index, list(islice(index.ancestors_or_self(index.element(item)), _NEAR_LEVELS)))
    # A class that the last item lacks, such as `pinned`, names only some of them.
    last = similar_siblings(index, index.element(item))[-1:]
    own, shared = _identifiers(index, [index.element(item)]), _identifiers(index, last)
    names = [parts for parts in names if parts in shared or parts not in own]
    known = (word for parts in names for word in reversed(parts) if words(word) & _RECORD_WORDS)
    return naming.plural(next(known, "") or next(filter(None, map(_plain_name, names)), "item"))


def name_as_hint(page: Page, node: Node, name: str) -> str:
    """The words that a rule for a clicked node may go by: the field's name, and what qualifies the node, as `old` does.

    A name that was made of a label or a class is no evidence for that label or class.
    """
    index, parts = PageIndex.of(page), name.split("_")
    if not words(name) <= _FIELD_WORDS and name in value_names(page, node):
        parts = [word for word in parts if words(word) & _FIELD_WORDS]
    names = _identifiers(index, [each for group in _holders(index, node) for each in group])
    return "_".join([*parts, *(word for each in names for word in each if words(word) & QUALIFIERS)])


def _holders(index: PageIndex, node: Node) -> tuple[list[Node], list[Node]]:
    """The elements that show just a node's text, and those around them that hold little else. Innermost first."""
    own = [each for each in look_alikes(index.page, node) if not index.is_text(each)] or [index.element(node)]
    outer = islice(index.ancestors_or_self(own[-1]), 1, _NEAR_LEVELS)
    return own, [each for each in outer if index.length(each) <= index.length(node) + _LENGTH_OF_A_LABEL]


def _descriptions(index: PageIndex, node: Node, in_record: bool) -> Iterator[str]:
    """The texts that say what a node is, most reliable first."""
    own, near = _holders(index, node)
    outer = list(islice(index.ancestors_or_self(own[-1]), _LIST_LEVELS))
    label, kind = label_of(index, node, in_record=in_record), value_kind(index.text(node))
    if in_record:
        yield _role_header(index, node)
    if len(label.split()) <= _MAX_WORDS:
        yield label
    if any(index.dom.tag(each) in HEADINGS for each in (*own, *outer[:_NEAR_LEVELS])):
        yield "title"
    known = list(filter(None, map(_known_name, _identifiers(index, own))))
    if any(index.dom.tag(each) in STRUCK_TAGS for each in own) or ["old"] in _identifiers(index, own):
        yield from (f"old_{each}" for each in known if not words(each) & QUALIFIERS)
    yield from (each for each in map(_known_name, _identifiers(index, own + near)) if words(each) & QUALIFIERS)
    yield from known
    yield from _link_names(index, own)
    if not in_record:
        yield _heading_above(index, own[0])
        if any(index.dom.tag(each) == "li" for each in (*own, *near)):
            yield from map(_known_name, _identifiers(index, outer))
    yield from (name for name, form in _FORMS.items() if re.fullmatch(form, index.text(node)))
    if kind == "price":
        yield kind
    yield from map(_plain_name, _identifiers(index, own))
    yield from map(_known_name, _identifiers(index, near))
    yield label
    if kind not in (*FREE_KINDS, "number", "code"):
        yield kind
    yield from map(_plain_name, _identifiers(index, near))
    yield from (_TAG_NAMES.get(index.dom.tag(each), "") for each in own)


def _is_label_and_value(cell: TableCell) -> bool:
    """Whether a cell's table has no header, and two columns of which the first is all words.

    If the page has the table many times over, its rows are the fields of records, and are known by their labels.
    """
    index, table = cell.index, cell.table
    firsts = [index.text(index.dom.children(row, None)[0]) for row in table.body]
    is_in_cards = len(index.labelled.get(labels.key(firsts[0]), ())) >= _MIN_CARDS
    return not (table.header or is_in_cards) and len(table.columns) == 2 and all(text[:1].isalpha() for text in firsts)


def _heading_above(index: PageIndex, element: Node) -> str:
    """The heading that stands just before an item's list or before a paragraph."""
    blocks = (each for each in index.ancestors_or_self(element) if index.dom.tag(each) in BLOCKS)
    block = next(blocks, element)
    if index.dom.tag(block) not in ("li", "p"):
        return ""
    start = index.text_range(index.dom.parent(block) if index.dom.tag(block) == "li" else block).start
    around = islice(index.ancestors_or_self(index.texts[start - 1]), _NEAR_LEVELS) if start else ()
    heading = next((each for each in around if index.dom.tag(each) in HEADINGS[1:]), None)
    text = "" if heading is None else index.text(heading)
    # Any other heading may be the title of a card.
    return (
        text if len(text.split()) <= _MAX_WORDS and (words(text) & _FIELD_WORDS or index.dom.tag(block) == "li") else ""
    )


def _role_header(index: PageIndex, node: Node) -> str:
    """The header of a node's column, in a table whose elements have roles instead of a table's tags."""
    line = list(islice(index.ancestors_or_self(index.element(node)), _LIST_LEVELS))
    roles = [index.dom.attr(each, "role") for each in line]
    if "row" not in roles[1:] or not (
        tables := [e for e, role in zip(line, roles, strict=True) if role in ("table", "grid")]
    ):
        return ""
    at = roles.index("row", 1)
    cells, headers = index.dom.children(line[at], None), index.select(tables[0], "[role=columnheader]")
    return index.text(headers[cells.index(line[at - 1])]) if len(cells) == len(headers) else ""


def _link_names(index: PageIndex, elements: Sequence[Node]) -> Iterator[str]:
    """What a link leads to, as `author` for `/author/ann`."""
    for address in filter(None, (index.dom.attr(each, "href") for each in elements)):
        yield from (name for start, name in _ADDRESS_NAMES.items() if address.startswith(start))
        folders = address.rstrip("/").split("/")[:-1]
        yield from (each for each in folders[-1:] if each.isalpha() and words(each) & _FIELD_WORDS)


def _identifiers(index: PageIndex, elements: Sequence[Node]) -> list[list[str]]:
    """The words of each name that the page's author gave these elements."""
    values = (index.dom.attr(each, attribute) or "" for each in elements for attribute in ("itemprop", "class", "id"))
    names = (name for value in values for name in value.split() if not looks_generated(name))
    return [naming.field_name(name).split("_") for name in names]


def _known_name(parts: list[str]) -> str:
    """The usual name of a field in an identifier, with what qualifies it: `old_price` for `tile-old-price-box`."""
    kept = [word for word in parts if words(word) & (_FIELD_WORDS | QUALIFIERS)]
    return "_".join(dict.fromkeys(kept)) if words(" ".join(kept)) & _FIELD_WORDS else ""


def _plain_name(parts: list[str]) -> str:
    """An identifier without its prefix and its words for the layout, unless it is long or about the looks."""
    kept = [
        word for word in parts if len(word) >= _SHORTEST_WORD and words(word).isdisjoint(_FILLER_WORDS | _RECORD_WORDS)
    ]
    is_style = any(words(word) & STYLE_WORDS for word in parts[:-1])
    return "_".join(kept) if len(parts) <= _MAX_WORDS and not is_style and all(map(str.isalpha, kept)) else ""


def _xml_names(index: PageIndex, node: Node) -> Iterator[str]:
    """An element's tag. The `name` in an `author` is called after that."""
    own, *outer = (naming.field_name(index.dom.tag(each)) for each in index.ancestors_or_self(index.element(node)))
    if own == "name" and outer and outer[0] in _FIELD_WORDS:
        yield outer[0]
    yield from filter(None, [own])
