"""The names that are offered for a clicked value, and for a list of records."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from ...runtime.engines import BLOCKS, Node
from ...runtime.extract import labels
from ...runtime.page import Page
from .. import naming
from ..pages.page_index import PageIndex
from ..pages.repeats import HEADINGS, similar_siblings
from ..pages.texts import FREE_KINDS, QUALIFIERS, value_kind, without_spaces, words
from .markup_names import FIELD_WORDS, RECORD_WORDS, identifiers, known_names, plain_name, plain_names
from .shown import STRUCK_TAGS, broad_kind, look_alikes
from .tables import TableCell, cell_around
from .value_labels import label_of, leading_label, unmarked_label

_ADDRESS_NAMES = {"mailto:": "email", "tel:": "phone"}
_TAG_NAMES = {"dt": "term", "dd": "description", "blockquote": "quote"}
# The forms that leave no doubt, and those that a class may know better.
_SURE_FORMS = {"phone": r"(?:\+\d+|\(\d+\))(?:[ -]?\d){6,}", "email": r"[^\s@]+@[^\s@]+\.\w+"}
_FORMS = {"url": r"(?:https?://|www\.)\S+", "date": r"(?:\d+|an?) \w+ ago", "time": r"\d\d?:\d\d ?(?i:[ap]m)"}
# What stands before an author's name. A thing that is "sold by" someone has no author.
_BYLINE = re.compile(r"(?:^|[^\w\s]|\d|\b(?:written|posted|created|submitted|started|words|story|recipe))\s*\bby ?:?$")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_TITLE_NAMES = ("title", "name", "headline")
# The names that are known to have a plural. Any other may be a word of another language.
_COUNTABLE = (FIELD_WORDS | RECORD_WORDS) - words("availability stock method") | words(
    "actor artist colour color director editor feature image keyword language link number option size skill star url "
    "value writer"
)
# A label or a heading of more words is a phrase.
_MAX_WORDS = 3
# A page may have one table twice, for narrow and for wide screens.
_MIN_CARDS = 3
# An element that has only so many characters more than a value is still about that value.
_LENGTH_OF_A_LABEL = 30
# No person's name is longer, and a record's text that is longer describes it.
_LONGEST_NAME = 60
# So many of the places that have the same words are looked at.
_MAX_COMPARED = 30
# How many levels out a label or a class names a value, and a known word the item of a list.
_NEAR_LEVELS, _LIST_LEVELS = 3, 6


def value_names(page: Page, node: Node, *, in_record: bool = False) -> Iterator[str]:
    """Names for a node's value, best first. In a record, a text names a value only if other records have it too."""
    index = PageIndex.of(page)
    cell = cell_around(page, node)
    if cell and cell.table.header:
        yield naming.column_name(cell.table.columns[cell.position], cell.position)
        # The classes of a cell say how its column looks.
        if cell.node is index.element(node) and cell.table.columns[cell.position]:
            return
    if page.format == "xml":
        yield from _xml_names(index, node)
    elif cell and in_record and _is_label_and_value(cell):
        yield ("label", "value")[cell.position]
    else:
        yield from filter(None, map(naming.field_name, _descriptions(index, node, in_record)))
    if cell and cell.table.header:
        return
    if cell and in_record:
        yield naming.column_name("", cell.position)
    yield naming.field_name(broad_kind(index.text(node)))


def list_name(page: Page, item: Node) -> str:
    """A name for the list of records that has this item: `products` for the class `product-card`."""
    index = PageIndex.of(page)
    if page.format == "xml":
        return naming.list_name(index, item)
    names = identifiers(index, list(islice(index.ancestors_or_self(index.element(item)), _NEAR_LEVELS)))
    # A class that the last item lacks, such as `pinned`, names only some of them.
    last = similar_siblings(index, index.element(item))[-1:]
    own, shared = identifiers(index, [index.element(item)]), identifiers(index, last)
    names = [parts for parts in names if parts in shared or parts not in own]
    known = next((word for parts in names for word in reversed(parts) if words(word) & RECORD_WORDS), "")
    if index.dom.tag(item) == "tr":
        return naming.plural(known or "row")
    # An element around the items names them only by a plural, as `teas` does.
    plain = (plain_name(parts) for parts in names if parts in own or parts[-1].endswith("s"))
    return naming.plural(known or next((name for name in plain if name.isalpha()), "item"))


def plural_name(name: str) -> str:
    """The name for a list of values that are each called `name`."""
    last = name.rpartition("_")[2]
    return naming.plural(name) if last in _COUNTABLE else name


def name_as_hint(page: Page, node: Node, name: str) -> str:
    """The words that a rule for a clicked node may go by: the field's name, and what qualifies the node, as `old` does.

    A name that was made of a label or a class is no evidence for that label or class.
    """
    index, parts = PageIndex.of(page), name.split("_")
    if not words(name) <= FIELD_WORDS and any(name in (each, plural_name(each)) for each in value_names(page, node)):
        parts = [word for word in parts if words(word) & FIELD_WORDS]
    names = identifiers(index, [each for group in _holders(index, node) for each in group])
    return "_".join([*parts, *(word for each in names for word in each if words(word) & QUALIFIERS)])


def _holders(index: PageIndex, node: Node) -> tuple[list[Node], list[Node]]:
    """The elements that show just a node's text, and those around them that hold little else. Innermost first."""
    own = [each for each in look_alikes(index.page, node) if not index.is_text(each)] or [index.element(node)]
    outer = islice(index.ancestors_or_self(own[-1]), 1, _NEAR_LEVELS)
    return own, [each for each in outer if index.length(each) <= index.length(node) + _LENGTH_OF_A_LABEL]


def _descriptions(index: PageIndex, node: Node, in_record: bool) -> Iterator[str]:
    """The texts that say what a node is, most reliable first."""
    own, near = _holders(index, node)
    text, label = index.text(node), _label(index, node, in_record)
    kind, unmarked = value_kind(text), unmarked_label(index, node, in_record=in_record)
    if in_record:
        yield _role_header(index, node)
    if _is_author(index, node, own):
        yield "author"
    if not in_record and _is_main_heading(index, text):
        yield "title"
    if len(label.split()) <= _MAX_WORDS:
        yield label
    yield from (name for name, form in _SURE_FORMS.items() if re.fullmatch(form, text))
    if words(unmarked) & FIELD_WORDS and not known_names(index, own):
        yield unmarked
    yield from _usual_names(index, node, own, near)
    yield from _link_names(index, own)
    if _is_breadcrumb(index, own):
        yield "category"
    if not in_record:
        yield from _section_names(index, own, near)
    yield from (name for name, form in _FORMS.items() if re.fullmatch(form, text))
    if kind in ("price", "date") or any(index.dom.tag(each) == "time" for each in own):
        yield "price" if kind == "price" else "date"
    yield unmarked
    if cell_around(index.page, node) is None and (in_record and _is_main_link(index, own) or _is_pictured(index, own)):
        yield "title"
    if kind != "long text":
        yield from plain_names(index, own)
    yield from known_names(index, near)
    yield label
    yield _unit(index, text)
    if kind not in (*FREE_KINDS, "number", "code"):
        yield kind
    yield from (_TAG_NAMES.get(index.dom.tag(each), "") for each in own)
    if len(text) <= _LONGEST_NAME:
        yield from plain_names(index, near[:1])
    elif in_record and ["text"] not in identifiers(index, own):
        yield "description"


def _label(index: PageIndex, node: Node, in_record: bool) -> str:
    """A node's label, without the number of a step. What stands before a colon in a title is none."""
    label = label_of(index, node, in_record=in_record)
    if label and index.text(node).startswith(label) and not leading_label(index, node):
        return ""
    return _without_number(label)


def _without_number(label: str) -> str:
    """`Step` for "Step 1". The 13 of "ISBN 13" stays."""
    return re.sub(r"^(\w+) \d\b[.:]?$", r"\1", label)


def _usual_names(index: PageIndex, node: Node, own: list[Node], near: list[Node]) -> Iterator[str]:
    """The usual names of fields that a node's tags and classes give it."""
    kind = value_kind(index.text(node))
    known, around = known_names(index, own), known_names(index, near)
    # A class of titles may give a paragraph its looks, and the `name` in an `author` is called after that.
    if kind == "long text":
        known = [name for name in known if name not in _TITLE_NAMES]
    elif kind != "text":
        known = [name for name in known if name != "description"]
    if known[:1] == ["name"]:
        yield from (name for name in known + around if name in ("author", "brand", "company", "publisher"))
    if any(index.dom.tag(each) in STRUCK_TAGS for each in own) or ["old"] in identifiers(index, own):
        struck = known or (["price"] if kind == "price" else [])
        yield from (f"old_{each}" for each in struck if not words(each) & QUALIFIERS)
    line = (*own, *islice(index.ancestors_or_self(own[-1]), _NEAR_LEVELS))
    if any(index.dom.tag(each) in HEADINGS for each in line):
        is_title = not known or not words(" ".join(known)).isdisjoint(_TITLE_NAMES)
        if is_title and kind != "price":
            yield "title"
    yield from (name for name in known + around if words(name) & QUALIFIERS)
    yield from known


def _section_names(index: PageIndex, own: list[Node], near: list[Node]) -> Iterator[str]:
    """What the heading and the classes of its part of the page call an item of a list, or a paragraph."""
    yield _heading_above(index, own[0])
    tags = {index.dom.tag(each) for each in (*own, *near)}
    outer = islice(index.ancestors_or_self(own[-1]), _LIST_LEVELS)
    # The classes of a whole article tell its categories and tags.
    section = takewhile(lambda each: index.dom.tag(each) not in ("article", "main", "body"), outer)
    for name in known_names(index, list(section)) if tags & {"li", "p", "tr"} else ():
        if "li" in tags or words(name) & words("ingredient instruction direction step method description"):
            yield name


def _is_author(index: PageIndex, node: Node, own: list[Node]) -> bool:
    if any("author" in (index.dom.attr(each, "rel") or "").split() for each in own):
        return True
    text, start = index.text(node), index.text_range(node).start
    is_name = 0 < len(text) <= _LONGEST_NAME and value_kind(text) == "text" and not any(map(str.isdigit, text))
    follows = start > 0 and _BYLINE.search(index.text(index.texts[start - 1]).lower())
    return is_name and bool(follows or re.match(r"[Bb]y:? [A-Z]", text)) and index.dom.tag(own[-1]) not in HEADINGS[:1]


def _is_breadcrumb(index: PageIndex, own: list[Node]) -> bool:
    around = identifiers(index, list(islice(index.ancestors_or_self(own[0]), _NEAR_LEVELS + 1)))
    return any(word.startswith("breadcrumb") for parts in around for word in parts)


def _is_main_heading(index: PageIndex, text: str) -> bool:
    """Whether a text is that of the page's only `h1`, wherever it stands."""
    headings = {index.text(each) for each in index.select(index.page.top, "h1")} - {""}
    return headings == {text}


def _is_main_link(index: PageIndex, own: list[Node]) -> bool:
    """Whether a text is the longest link of the repeated element that it stands in."""
    link = next((each for each in own if index.dom.tag(each) == "a"), None)
    if link is None or value_kind(index.text(link)) != "text":
        return False
    outer = islice(index.ancestors_or_self(own[-1]), 1, _LIST_LEVELS)
    item = next((each for each in outer if len(similar_siblings(index, each)) >= _MIN_CARDS), None)
    if item is None or len(index.labelled.get(labels.key(index.text(link)), ())) >= _MIN_CARDS:
        return False
    return max(index.select(item, "a"), key=index.length) is link


def _is_pictured(index: PageIndex, own: list[Node]) -> bool:
    """Whether a picture near a text is described by that text, as that of a card is by its title."""
    around = list(islice(index.ancestors_or_self(own[-1]), _NEAR_LEVELS + 1))[-1]
    return bool(text := index.text(own[0])) and any(
        index.dom.attr(each, "alt") == text for each in index.select(around, "img")
    )


def _unit(index: PageIndex, text: str) -> str:
    """The words after a number, as in "12 reviews", if they come again after another number."""
    first, *others = (part.split() for part in _NUMBER.split(text)[1:] or [""])
    if not first or not _NUMBER.match(text) or not first[0].isalpha() or re.match(r"(?:19|20)\d\d ", text):
        return ""
    if others:
        return first[0] if all(each[:1] == first[:1] for each in others) else ""
    unit = " ".join(first)
    places = index.find(without_spaces(unit), index.page.root) if len(first) <= _MAX_WORDS else ()
    texts = {index.text(each) for each in islice(places, _MAX_COMPARED)}
    return unit if any(each != text and _NUMBER.sub("", each).strip() == unit for each in texts) else ""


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
    text = "" if heading is None else _without_number(index.text(heading))
    # Any other heading may be the title of a card.
    return (
        text if len(text.split()) <= _MAX_WORDS and (words(text) & FIELD_WORDS or index.dom.tag(block) == "li") else ""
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
        yield from (each for each in folders[-1:] if each.isalpha() and words(each) & FIELD_WORDS)


def _xml_names(index: PageIndex, node: Node) -> Iterator[str]:
    """An element's tag. The `name` in an `author` is called after that."""
    own, *outer = (naming.field_name(index.dom.tag(each)) for each in index.ancestors_or_self(index.element(node)))
    if own == "name" and outer and outer[0] in FIELD_WORDS:
        yield outer[0]
    yield from filter(None, [own])
