"""A page with the indexes that learning needs."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, islice
from typing import Any

from ...runtime.engines import CODE_TAGS, TEXT, Node
from ...runtime.extract import labels, steps
from ...runtime.page import Page
from .texts import without_spaces

# On a page of more nodes, running a rule for a list takes longer than compiling it, so fewer rules are tried.
_LARGE = 20_000


class PageIndex:
    """A parsed page with cached look-ups of its nodes and texts. The page must be tidy.

    `nodes` are in document order, and `number` gives each one's position. `texts` are the text nodes (`pcdata`).
    """

    def __init__(self, page: Page) -> None:
        self.page = page
        self.dom = dom = page.dom
        self.nodes: list[Node] = [page.top, *dom.walk(page.top)]
        self.number = {node: at for at, node in enumerate(self.nodes)}
        self.texts = steps.texts(page, page.top)
        self._text_numbers = [self.number[text] for text in self.texts]
        self._compact_texts = [without_spaces(dom.raw(text)) for text in self.texts]
        self._offsets = [0, *accumulate(map(len, self._compact_texts))]
        self._whole = "".join(self._compact_texts)
        self._read: dict[Node, str] = {}
        self._text_ranges: dict[Node, range] = {}
        self._signatures: dict[Node, str] = {}
        self._ends: dict[Node, int] = {}
        self._selected: dict[tuple[Node, str], list[Node]] = {}

    @staticmethod
    def of(page: Page) -> PageIndex:
        return page.once(PageIndex)

    @property
    def scope(self) -> Scope:
        return Scope(self, self.page.top)

    @property
    def is_large(self) -> bool:
        return len(self.nodes) > _LARGE

    def is_text(self, node: Node) -> bool:
        return self.dom.tag(node) == TEXT

    def is_in_body(self, node: Node) -> bool:
        """Whether the node lies in the page's body."""
        body = self.select(self.page.top, "body")[:1]
        return not body or self.contains(body[0], node)

    def element(self, node: Node) -> Node:
        return self.dom.parent(node) if self.is_text(node) else node

    def end(self, node: Node) -> int:
        """The number of the first node after the subtree of `node`."""
        if node not in self._ends:
            after = steps.beyond(self.dom, node)
            self._ends[node] = len(self.nodes) if after is None else self.number[after]
        return self._ends[node]

    def contains(self, outer: Node, inner: Node) -> bool:
        return self.number[outer] <= self.number[inner] < self.end(outer)

    def ancestors_or_self(self, node: Node) -> Iterator[Node]:
        """The node and its ancestors below the document, nearest first."""
        while node is not None and node is not self.page.top:
            yield node
            node = self.dom.parent(node)

    def common_ancestor(self, first: Node, second: Node) -> Node:
        return next((node for node in self.ancestors_or_self(first) if self.contains(node, second)), self.page.root)

    def text_range(self, node: Node) -> range:
        """The positions in `texts` of the text nodes inside a node."""
        if node not in self._text_ranges:
            numbers = self._text_numbers
            self._text_ranges[node] = range(
                bisect_left(numbers, self.number[node]), bisect_left(numbers, self.end(node))
            )
        return self._text_ranges[node]

    def text(self, node: Node) -> str:
        if node not in self._read:
            self._read[node] = self.dom.text(node)
        return self._read[node]

    def length(self, node: Node) -> int:
        """How many characters of text the node holds, spaces aside."""
        span = self.text_range(node)
        return self._offsets[span.stop] - self._offsets[span.start]

    def innermost(self, node: Node) -> Node:
        """The innermost node that holds all of this one's text."""
        span = self.text_range(node)
        return self.common_ancestor(self.texts[span[0]], self.texts[span[-1]]) if span else node

    def same_text_nodes(self, node: Node) -> list[Node]:
        """The nodes that hold the same text as this one, innermost first."""
        span = self.text_range(node)
        found: list[Node] = []
        for each in self.ancestors_or_self(self.innermost(node)):
            if self.text_range(each) != span or (found and not span):
                break
            found.append(each)
        return found

    def find(self, value: str, within: Node) -> Iterator[Node]:
        """For each occurrence of a value, given without spaces, the innermost node that contains it."""
        return (self.common_ancestor(first, last) for first, last in self.find_texts(value, within))

    def find_texts(self, value: str, within: Node) -> Iterator[tuple[Node, Node]]:
        """For each occurrence of a value, given without spaces, the texts in which it begins and ends."""
        span = self.text_range(within)
        at, stop = self._offsets[span.start], self._offsets[span.stop]
        while value and (at := self._whole.find(value, at, stop)) >= 0:
            first, last = (bisect_right(self._offsets, offset) - 1 for offset in (at, at + len(value) - 1))
            yield self.texts[first], self.texts[last]
            at = max(at + 1, self._offsets[last + 1] if first == last else 0)

    def select(self, node: Node, selector: str) -> list[Node]:
        key = (node, selector)
        if key not in self._selected:
            self._selected[key] = self.dom.select(node, selector)
        return self._selected[key]

    def below(self, ordered: list[Node], node: Node) -> list[Node]:
        """The descendants of `node` among some nodes in document order."""
        place = self.number.__getitem__
        start = bisect_right(ordered, self.number[node], key=place)
        return ordered[start : bisect_left(ordered, self.end(node), key=place)]

    @cached_property
    def labelled(self) -> dict[str, list[Node]]:
        """The text nodes by their label key, as `after` looks them up."""
        found = defaultdict(list)
        for text in self.texts:
            found[labels.key(self.dom.raw(text))].append(text)
        return dict(found)

    @cached_property
    def _classes(self) -> Counter[str]:
        classed = self.select(self.page.top, "[class]")
        return Counter(name for each in classed for name in (self.dom.attr(each, "class") or "").split())

    def class_names(self, node: Node) -> list[str]:
        """A node's classes. A text has none."""
        return (steps.attr(self.page, node, "class") or "").split()

    def signature(self, node: Node) -> str:
        """A node's tag with its first class that other elements share, as in `li.product`."""
        if node not in self._signatures:
            names = self.class_names(node)
            shared = (name for name in names if self._classes[name] > 1)
            self._signatures[node] = ".".join([self.dom.tag(node), *islice(shared, 1)])
        return self._signatures[node]

    def elements(self, node: Node) -> list[Node]:
        return [each for each in self.dom.descendants(node, None) if self.dom.tag(each) not in CODE_TAGS]


@dataclass(frozen=True, slots=True)
class Scope:
    """Where a rule starts: a page, or one record of it.

    `position` is the record's place in its rule's result. A record that is JSON has its data as `item`.
    """

    index: PageIndex
    node: Node
    position: tuple[int, ...] = ()
    item: Any = field(default=None, compare=False)

    @property
    def is_page(self) -> bool:
        return self.node is self.index.page.top and self.item is None

    @property
    def has_markup(self) -> bool:
        return self.item is None and self.index.page.format != "json"
