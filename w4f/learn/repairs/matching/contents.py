"""Describes what some nodes of a page say: their texts, and the kind and form of those."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import islice
from statistics import median
from typing import TypeVar

from ....runtime.engines import Node
from ....runtime.extract import labels, steps, visibility
from ...pages.page_index import PageIndex
from ...pages.texts import alphanumeric, text_shape, value_kind, words

_T = TypeVar("_T")
_INLINE_LABEL = re.compile(r"([^\W\d][^\d:：]{1,28}(?:(?<=\S)\d{1,2})?)[:：]\s+(?=\S)")
# A list or a column is described by its first values, and a value by its first text nodes.
SAMPLE = 12
# The words of a list, and whether it overlaps another, show only in more of its values.
_LARGE_SAMPLE = 48
# No more values of a list are read, which bounds the time.
MAX_VALUES = 200
# A text is in a heading, a link or a cell if that element is one of this many around it.
INLINE_LEVELS = 4


def text_of(index: PageIndex, node: Node, accessor: str) -> str:
    """What a value, such as `.txt` or `.getAttr(href)`, makes of a node; any other is taken for its text."""
    if attribute := attribute_of(accessor):
        return steps.attr(index.page, node, attribute) or ""
    if accessor == ".visible":
        return visibility.text(index.page, node).lstrip(":： ")
    if accessor == ".restOfLine":
        return labels.rest_of_line(index.page, node, is_value=True)
    return index.text(node).lstrip(":： ")


@cache
def attribute_of(accessor: str) -> str | None:
    """The attribute that a value such as `.getAttr(href)` reads, if any."""
    found = re.fullmatch(r"""\.getAttr\(["']?(.+?)["']?\)""", accessor)
    return found[1] if found else "href" if accessor == ".click()" else None


def majority(values: Sequence[_T]) -> _T | None:
    """What more than half of the values are."""
    if len(values) == 1:
        return values[0]
    value, count = Counter(values).most_common(1)[0]
    return value if 2 * count > len(values) else None


class Content:
    """What the `accessor` reads from one node, or from each of several."""

    def __init__(self, index: PageIndex, nodes: Sequence[Node], accessor: str = ".txt") -> None:
        self.index = index
        self.nodes = nodes
        self.accessor = accessor
        self._sample = nodes[:SAMPLE]

    @cached_property
    def _whole_texts(self) -> list[str]:
        return [text_of(self.index, node, self.accessor) for node in self.nodes[:MAX_VALUES]]

    @cached_property
    def inline_label(self) -> str:
        """The label that begins the value's own text, as in `Price: £9`."""
        found = [_INLINE_LABEL.match(text) for text in self._whole_texts[:SAMPLE]]
        label = majority([each and each[1].strip() for each in found]) or ""
        # In a single text, a colon may as well be part of a title.
        rest = self._whole_texts[0][len(label) + 1 :].strip()
        is_one_word = len(label.split()) == 1 and not self.is_heading
        return label if len(found) > 2 or value_kind(rest) != "text" or is_one_word else ""

    @cached_property
    def texts(self) -> list[str]:
        label = self.inline_label
        return [
            text[len(label) :].lstrip(":： ") if label and text.startswith(label) else text
            for text in self._whole_texts
        ]

    @cached_property
    def keys(self) -> list[str]:
        return list(map(alphanumeric, self.texts))

    @cached_property
    def kinds(self) -> Counter[str]:
        return Counter(map(value_kind, self.texts[:SAMPLE]))

    @cached_property
    def kind(self) -> str:
        return self.kinds.most_common(1)[0][0]

    @cached_property
    def wording(self) -> str:
        """The letters of the first value that has any."""
        return next(filter(None, ("".join(filter(str.isalpha, text)) for text in self.texts[:SAMPLE])), "")

    @cached_property
    def has_digits(self) -> bool:
        return any(c.isnumeric() for key in self.keys[:SAMPLE] for c in key)

    @cached_property
    def capital_share(self) -> float:
        """The share of the words that begin with a capital letter."""
        initials = [word[0] for text in self.texts[:SAMPLE] for word in text.split() if word[0].isalpha()]
        return sum(map(str.isupper, initials)) / max(len(initials), 1)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset().union(*map(words, self.texts[:_LARGE_SAMPLE]))

    @cached_property
    def text_nodes(self) -> list[Node]:
        """The first text nodes of the first values. An attribute has none."""
        if attribute_of(self.accessor):
            return []
        return [self.index.texts[at] for node in self._sample for at in self.index.text_range(node)[:SAMPLE]]

    @cached_property
    def text_count(self) -> float:
        """The mean number of text nodes in a value, and at least 1."""
        return max(len(self.text_nodes) / len(self._sample), 1)

    @cached_property
    def text_shape(self) -> str | None:
        return majority(list(map(text_shape, self.texts[:SAMPLE])))

    @cached_property
    def length(self) -> float:
        return median(map(len, self.texts[:SAMPLE]))

    @cached_property
    def digit_share(self) -> float:
        """The share of the values that begin with a figure."""
        return sum(key[:1].isnumeric() for key in self.keys[:SAMPLE]) / len(self.keys[:SAMPLE])

    @cached_property
    def label_share(self) -> float:
        """The share of the values that end in a colon, as the sub-headings of a list do."""
        return sum(text.endswith(labels.COLONS) for text in self.texts[:SAMPLE]) / len(self.texts[:SAMPLE])

    @cached_property
    def is_heading(self) -> bool:
        return any(
            self.index.dom.tag(each) == "h1"
            for each in islice(self.index.ancestors_or_self(self._innermost), INLINE_LEVELS)
        )

    @property
    def _innermost(self) -> Node:
        return self.index.innermost(self.nodes[0])

    def overlaps(self, other: Content) -> bool:
        if self.index is not other.index:
            return False
        holds = self.index.contains
        return any(holds(a, b) or holds(b, a) for a in self.nodes[:SAMPLE] for b in other.nodes[:_LARGE_SAMPLE])
