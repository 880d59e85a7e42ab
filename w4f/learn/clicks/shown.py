"""The text that a person sees in a node, and so means by a click on it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...runtime.engines import Node
from ...runtime.extract import visibility
from ...runtime.page import Page
from ..pages.page_index import PageIndex
from ..pages.texts import FREE_KINDS, text_shape, value_kind

# What sortable tables put before a cell's value. A style sheet hides it, which `.visible` cannot know.
SORT_KEYS = ".sortkey"
STRUCK_TAGS = frozenset({"del", "s", "strike"})
# The end of a utility class such as `bg-red-100`.
_COLOUR = re.compile(r"-[a-z]+-\d+0$")
_LONGEST_SHAPE = 30
_MAY_BE_HIDDEN = "[hidden], [style*=none i], [style*=hidden i]"


def text_key(page: Page, node: Node) -> Node:
    """The innermost node that shows all of this one's text. Nodes with the same key look alike to a person."""
    index = PageIndex.of(page)
    span = index.text_range(node)
    first = next((at for at in span if _is_text_shown(page, at)), None)
    if first is None:
        return index.innermost(node)
    last = next(at for at in reversed(span) if _is_text_shown(page, at))
    return index.common_ancestor(index.texts[first], index.texts[last])


def look_alikes(page: Page, node: Node) -> list[Node]:
    """The nodes that show the same text as this one, innermost first."""
    index, key = PageIndex.of(page), text_key(page, node)
    found = [key]
    for each in index.ancestors_or_self(index.dom.parent(key)) if index.text_range(key) else ():
        if text_key(page, each) is not key:
            break
        found.append(each)
    return found


def broad_kind(text: str) -> str:
    """A text's kind of value, whatever its length."""
    return "text" if value_kind(text) in FREE_KINDS else value_kind(text)


def has_shape(text: str) -> bool:
    """Whether a text is short and has figures."""
    return len(text) <= _LONGEST_SHAPE and bool(re.search(r"\d", text))


def text_form(text: str) -> str:
    """A text's kind of value or, if it is of no special kind and has a shape, that shape."""
    kind = broad_kind(text)
    return text_shape(text) if kind == "text" and has_shape(text) else kind


def plain_classes(index: PageIndex, node: Node) -> set[str]:
    """A node's classes. If it has a background, they are without colours: tags of one list may each have their own."""
    names = index.class_names(node)
    has_background = any(name.startswith("bg-") for name in names)
    return {_COLOUR.sub("", name) if has_background else name for name in names}


def is_shown(page: Page, node: Node) -> bool:
    """Whether a node is in the page's body, and has a text that is not hidden."""
    index = PageIndex.of(page)
    return index.is_in_body(node) and any(_is_text_shown(page, at) for at in index.text_range(node))


def hides_text(page: Page, nodes: Iterable[Node]) -> bool:
    """Whether the markup hides a part of the text of any of these nodes, so that `.visible` reads them better."""
    index, hidden = PageIndex.of(page), page.once(_hidden_texts)
    return any(
        not hidden.isdisjoint(span) and not hidden.issuperset(span)
        for span in (map(index.text_range, nodes) if hidden else ())
    )


def shows_sort_key(page: Page, nodes: Iterable[Node]) -> bool:
    """Whether any of these nodes has a sort key that even `.visible` would read."""
    index, keys = PageIndex.of(page), page.once(_sort_key_texts) - page.once(_hidden_texts)
    return any(
        not keys.isdisjoint(span) and not keys.issuperset(span)
        for span in (map(index.text_range, nodes) if keys else ())
    )


def _is_text_shown(page: Page, at: int) -> bool:
    return at not in page.once(_hidden_texts) and at not in page.once(_sort_key_texts)


def _hidden_texts(page: Page) -> frozenset[int]:
    """The positions, among the page's texts, of those that the markup hides."""
    index = PageIndex.of(page)
    suspects = index.select(page.top, _MAY_BE_HIDDEN) if page.format == "html" else []
    hidden = (each for each in suspects if visibility.hidden_from(page, each)(each))
    return frozenset(at for each in hidden for at in index.text_range(each))


def _sort_key_texts(page: Page) -> frozenset[int]:
    index = PageIndex.of(page)
    keys = index.select(page.top, SORT_KEYS) if page.format == "html" else []
    return frozenset(at for each in keys for at in index.text_range(each))
