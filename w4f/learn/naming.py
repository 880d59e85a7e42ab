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
from .pages.paths import column_names, has_heading
from .pages.selectors import is_presentational, looks_generated

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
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


def value_name(scope: Scope, node: Node) -> str:
    """A name for a node's value: its column's header, its label, `title` for a heading, or its class. May be empty."""
    return next(filter(None, map(field_name, _descriptions(scope, node))), "")


def list_name(index: PageIndex, item: Node) -> str:
    """A name for the list that an element is an item of: `products` for the class `product`."""
    if index.dom.tag(item) == "tr":
        return "rows"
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
        if has_heading(scope, row) or dom.child(row, "th") is None:
            yield from reversed(column_names(scope, cell))
    before = steps.at(index.texts, index.text_range(node).start - 1) if index.text_range(node).start else None
    if before is not None and index.text(before).endswith(labels.COLONS):
        yield index.text(before)
    for each in around[:_MAX_LEVELS]:
        previous = next(steps.siblings(index.page, each, "*", forward=False), None)
        if previous is not None and (dom.tag(previous), dom.tag(each)) in (("th", "td"), ("dt", "dd")):
            yield index.text(previous)
    if any(dom.tag(each) in _HEADINGS for each in around):
        yield "title"
    yield from _identifiers(index, around[:_MAX_LEVELS])


def _identifiers(index: PageIndex, elements: list[Node]) -> Iterator[str]:
    """The names that the page's author gave these elements, other than generated and presentational ones."""
    for element in elements:
        names = " ".join(index.dom.attr(element, attribute) or "" for attribute in ("itemprop", "class", "id"))
        yield from (name for name in names.split() if not looks_generated(name) and not is_presentational(name))
