"""`.after`: the value that stands after a label."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate

from ..engines import HIDDEN, TEXT, Node
from ..page import Page
from . import flow

_BOUNDS = frozenset({"tr", "li", "dl"})
_PASSED_OVER = HIDDEN | {"br"}
COLONS = (":", "：")


def key(text: str) -> str:
    """What is left of a label without its case, spacing and final colon."""
    text = " ".join(text.split()).casefold()
    return text[:-1].rstrip() if text.endswith(COLONS) else text


def after(page: Page, node: Node, label: str | Callable[[str], object], fence: flow.Fence | None) -> Iterator[Node]:
    """`label` is a `key`, or a test of the text. A value beyond the node must lie before the fence."""
    dom = page.dom
    for text in _named(page, node, label) if isinstance(label, str) else _matching(page, node, label):
        if dom.tag(dom.parent(text)) not in HIDDEN:
            value, outside = _value(page, text, node)
            if value is not None and not (outside and fence and not flow.is_before(page, value, fence)):
                yield value


def without_colon(page: Page, value: Node) -> Node:
    """The value as it is read: a colon that begins a text belongs to the label."""
    dom = page.dom
    if dom.tag(value) == TEXT and (text := dom.raw(value).lstrip()).startswith(COLONS):
        return dom.new_text(text[1:])
    return value


def _matching(page: Page, node: Node, test: Callable[[str], object]) -> Iterator[Node]:
    raw = page.dom.raw
    return (text for text in page.dom.texts(node) if (words := raw(text).split()) and test(" ".join(words)))


class _Texts:
    """The texts below one node. They are listed only if the short cut does not settle a search."""

    def __init__(self, page: Page, node: Node) -> None:
        self._dom = page.dom
        self.node = node
        self._whole = page.dom.raw(node)
        # Folding is slow where a text is not ASCII; this leaves a ? for each such character, and all in its place.
        self._folded = self._whole.encode("ascii", "replace").lower()

    def named(self, label: str) -> Iterator[Node]:
        first = None
        if label.isascii() and label and not any(map(self._whole.__contains__, _other_spellings(label))):
            start, end = _first_place(label, self._folded)
            if start < 0:
                return
            if (first := self._at(start, end, label)) is not None:
                yield first
        nodes, folded, ends = self._listed
        word, position = max(label.split(), key=len, default=""), 0
        while position < len(folded) and (position := folded.find(word, position)) >= 0:
            at = bisect_right(ends, position)
            if nodes[at] is not first and (text := self._dom.raw(nodes[at])).strip() and key(text) == label:
                yield nodes[at]
            position = ends[at]

    def _at(self, start: int, end: int, label: str) -> Node | None:
        """The label that is spelt at this place, if it is all of an element and is spelt nowhere else."""
        dom = self._dom
        spelt = self._whole[start : end + self._whole.startswith(":", end)]
        if key(spelt) != label or self._whole.find(spelt, start + 1) >= 0:
            return None
        element = dom.with_text(self.node, spelt)
        texts = [] if element is None else list(dom.texts(element))
        return texts[0] if len(texts) == 1 else None

    @cached_property
    def _listed(self) -> tuple[list[Node], str, list[int]]:
        """The texts, all of them folded and joined, and where each ends in that."""
        nodes = list(self._dom.texts(self.node))
        folded = list(map(str.casefold, map(self._dom.raw, nodes)))
        return nodes, "".join(folded), list(accumulate(map(len, folded)))


@lru_cache(maxsize=1024)
def _other_spellings(label: str) -> str:
    """The characters outside ASCII that fold to a part of this label."""
    return "".join(character for character in "ßẞſ\u212aﬀﬁﬂﬃﬄﬅﬆ" if character.casefold() in label)


def _first_place(label: str, folded: bytes) -> tuple[int, int]:
    words = label.encode().split()
    start = folded.find(words[0])
    if start < 0 or folded.startswith(label.encode(), start):
        return start, start + len(label)
    found = re.compile(rb"[\s?\x1c-\x1f]+".join(map(re.escape, words))).search(folded, start)
    return found.span() if found else (-1, -1)


def _named(page: Page, node: Node, label: str) -> Iterator[Node]:
    # Rules ask one node for several labels in a row, so the last node's texts are kept.
    texts: _Texts | None = page.memo.get(_Texts)
    if texts is None or texts.node is not node:
        texts = page.memo[_Texts] = _Texts(page, node)
    return texts.named(label)


def _value(page: Page, label: Node, scope: Node) -> tuple[Node | None, bool]:
    """The label's value, and whether that lies outside `scope`."""
    dom = page.dom
    node, outside = label, False
    while node is not None and (tag := dom.tag(node)) not in _BOUNDS:
        outside = outside or node is scope
        value = dom.next_sibling(node)
        while value is not None and _is_filler(page, value):
            value = dom.next_sibling(value)
        if tag == "dt":
            return (value if value is not None and dom.tag(value) == "dd" else None), outside
        if value is not None:
            return value, outside
        node = dom.parent(node)
    return None, False


def _is_filler(page: Page, node: Node) -> bool:
    tag = page.dom.tag(node)
    return page.dom.raw(node).strip() in ("", *COLONS) if tag == TEXT else tag in _PASSED_OVER or tag[0] == "#"
