"""Names for new fields and their classes, from what the page calls a node. Proposals and the studio use them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container, Iterator
from itertools import islice, takewhile

from ..compiler.names import class_name, is_reserved, unused
from ..runtime.engines import Node
from ..runtime.extract import labels, steps
from .pages.page_index import PageIndex, Scope
from .pages.paths import column_names
from .pages.repeats import follows_label, is_header
from .pages.selectors import is_presentational, looks_generated
from .pages.texts import value_kind

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
# The tag of the label that stands before a value with each of these tags.
_LABEL_TAGS = {"td": "th", "dd": "dt"}
# A footnote's mark, or three words or more in parentheses.
_ASIDE = re.compile(r"\[[^\]]*\]|\((?:[^\s()]+ ){2,}[^()]*\)")
_MAX_WORDS = 5
# An ancestor further out than this names a part of the page, not the value.
_MAX_LEVELS = 3


def field_name(text: str) -> str:
    """A label or an identifier as the name of a field; empty if it has no letters."""
    parts = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text)))
    name = "_".join(parts[:_MAX_WORDS]).lower()
    if not any(map(str.isalpha, name)):
        return ""
    return next((each for each in (name, f"n{name}") if each.isidentifier()), "")


def column_name(header: str, position: int) -> str:
    """The name for a table's column, without the header's footnotes and explanations."""
    plain = _ASIDE.sub(" ", header).replace("%", " percent ").replace("#", " number ")
    return field_name(plain) or field_name(header) or field_name(f"column {plain.strip() or position + 1}")


def value_name(scope: Scope, node: Node) -> str:
    """A name for a node's value: its column's header, its label, `title` for a heading, or its class. May be empty."""
    return next(filter(None, map(field_name, _descriptions(scope, node))), "")


def value_names(scope: Scope, node: Node) -> Iterator[str]:
    """As `value_name`, with the names to take if that one is in use. The last tells the kind of value."""
    yield from filter(None, map(field_name, _descriptions(scope, node)))
    yield field_name(value_kind(scope.index.text(node)))


def label_of(index: PageIndex, node: Node) -> str:
    """The text that the markup makes the label of a node, or of the values among which it stands. May be empty."""
    dom, start = index.dom, index.text_range(node).start
    if start and (before := index.text(index.texts[start - 1])).endswith(labels.COLONS):
        # A colon may stand outside the element of its label.
        return before if len(before) > 1 or start == 1 else index.text(index.texts[start - 2])
    if index.text(node).startswith(labels.COLONS) and start:
        return index.text(index.texts[start - 1])
    for each in islice(index.ancestors_or_self(index.element(node)), _MAX_LEVELS):
        if dom.tag(each) in _LABEL_TAGS:
            previous = next(steps.siblings(index.page, each, _LABEL_TAGS[dom.tag(each)], forward=False), None)
            if previous is not None:
                return index.text(previous)
        if follows_label(index, each):
            return index.text(index.texts[index.text_range(dom.parent(each)).start])
    return ""


def list_name(index: PageIndex, item: Node) -> str:
    """A name for the list that an element is an item of: `products` for the class `product`."""
    if index.dom.tag(item) == "tr":
        return "rows"
    if index.page.format == "xml":
        return plural(field_name(index.dom.tag(item)) or "item")
    around = list(islice(index.ancestors_or_self(index.element(item)), _MAX_LEVELS))
    return plural(next(filter(None, map(field_name, _identifiers(index, around))), "item"))


def record_class(field: str, taken: Container[str]) -> str:
    """An unused name for the class of a record."""
    name = class_name(field)
    if is_reserved(name) or name.endswith("_"):
        name += "Record"
    return unused(name, taken).replace("_", "")


def plural(name: str) -> str:
    if name.endswith(("ss", "x", "ch", "sh")):
        return f"{name}es"
    return re.sub("(?<![aeiou])y$", "ie", name.removesuffix("s")) + "s"


def singular(name: str) -> str:
    """`book` for `books`. A name whose singular is in doubt, such as `series` or `status`, stays as it is."""
    if len(name) <= 3 or name.endswith(("ss", "us", "news", "series", "species", "ses", "hes", "xes")):
        return name
    return re.sub("(?<!v)ies$", "y", name).removesuffix("s")


def _descriptions(scope: Scope, node: Node) -> Iterator[str]:
    """The texts that say what a node is, most reliable first."""
    index, dom = scope.index, scope.index.dom
    around = list(takewhile(lambda each: each is not scope.node, index.ancestors_or_self(index.element(node))))
    for cell in (each for each in around if dom.tag(each) in ("td", "th")):
        row = dom.parent(cell)
        # In a table of labels and values, the cell above is another value and no header.
        first = steps.first_row(index.page, next(steps.ancestors(index.page, row, "table"), row))
        if first is not None and is_header(index, first) and len(dom.children(first, None)) > 1:
            yield from reversed(column_names(scope, cell))
    yield label_of(index, node)
    if any(dom.tag(each) in _HEADINGS for each in around):
        yield "title"
    yield from _identifiers(index, around[:_MAX_LEVELS])
    if index.page.format == "xml":
        yield from map(dom.tag, around[:1])


def _identifiers(index: PageIndex, elements: list[Node]) -> Iterator[str]:
    """The names that the page's author gave these elements, other than generated and presentational ones."""
    for element in elements:
        names = " ".join(index.dom.attr(element, attribute) or "" for attribute in ("itemprop", "class", "id"))
        yield from (name for name in names.split() if not looks_generated(name) and not is_presentational(name))
