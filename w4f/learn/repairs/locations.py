"""Describes a value's location on a page by properties that may survive a redesign."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise, takewhile
from statistics import median
from typing import TypeVar

from ...nsl import urls
from ...runtime.engines import Node
from ...runtime.extract import labels, steps, visibility
from ...runtime.page import Page
from ..pages.page_index import PageIndex
from ..pages.paths import column_names, has_heading
from ..pages.texts import alphanumeric, text_shape, value_kind, words
from .markup import classes_of, elements_by_class, elements_by_signature, item_signature, words_of

_T = TypeVar("_T")
_HEADINGS = "h1, h2, h3, h4, h5, h6, caption, legend"
_INLINE_LABEL = re.compile(r"([^\W\d][^\d:：]{1,28}(?:(?<=\S)\d{1,2})?)[:：]\s+(?=\S)")
_LABEL_TAGS = frozenset({"dt", "th", "label"})
_BOILERPLATE = frozenset({"nav", "footer", "aside", "button", "select"})
# A list or a column is described by its first values, and a value by its first text nodes.
_SAMPLE = 12
# Elements this far above a value still belong to its part of the page.
_OUTER_LEVELS = 8
# A page may repeat one value this often, say for small and large screens.
_FEW = 4
# This many items are the end of a list.
_END = 4


def text_of(index: PageIndex, node: Node, accessor: str) -> str:
    """What a value, such as `.txt` or `.getAttr(href)`, makes of a node; any other is taken for its text."""
    if attribute := attribute_of(accessor):
        return steps.attr(index.page, node, attribute) or ""
    if accessor == ".visible":
        return visibility.text(index.page, node).lstrip(":： ")
    if accessor == ".restOfLine":
        return labels.rest_of_line(index.page, node, is_value=True)
    return index.text(node).lstrip(":： ")


def attribute_of(accessor: str) -> str | None:
    found = re.fullmatch(r"""\.getAttr\(["']?(.+?)["']?\)""", accessor)
    return found[1] if found else "href" if accessor == ".click()" else None


def _majority(values: Sequence[_T]) -> _T | None:
    """What more than half of the values are."""
    if len(values) == 1:
        return values[0]
    value, count = Counter(values).most_common(1)[0]
    return value if 2 * count > len(values) else None


@dataclass(frozen=True)
class Neighbour:
    """A text beside a value. `form` is its kind of value and its element's tag."""

    text: str
    form: tuple[str, str]

    def has_same_words(self, other: Neighbour) -> bool:
        return self.text == other.text and any(map(str.isalpha, self.text))


def _neighbour(page: Page, at: int) -> Neighbour:
    index = PageIndex.of(page)
    if not 0 <= at < len(index.texts):
        return Neighbour("", ("", ""))
    text = index.text(index.texts[at])
    return Neighbour(text.casefold().rstrip(": "), (value_kind(text), page.dom.tag(page.dom.parent(index.texts[at]))))


class Location:
    """Where a value is: one node, the items of a list, or a `column`, which is one field in each record.

    `many` tells whether a column has several values in each record.
    """

    def __init__(
        self,
        index: PageIndex,
        nodes: Sequence[Node],
        accessor: str = ".txt",
        *,
        column: bool = False,
        many: bool = False,
    ) -> None:
        self.index = index
        self.nodes = nodes
        self.accessor = accessor
        self.column = column
        self._sample = nodes[:_SAMPLE]
        # What stands around a list stands around all of it, but around each value of a column.
        self._firsts = self._sample if column else nodes[:1]
        self._lasts = self._sample if column else nodes[-1:]
        if column and many:
            pairs = [
                (a, b) for a, b in pairwise(nodes[:60]) if index.text_range(b).start - index.text_range(a).stop > 1
            ]
            self._firsts, self._lasts = [nodes[0], *(b for _, b in pairs)], [*(a for a, _ in pairs), nodes[-1]]

    @cached_property
    def _whole_texts(self) -> list[str]:
        return [text_of(self.index, node, self.accessor) for node in self.nodes[:200]]

    @cached_property
    def inline_label(self) -> str:
        """The label that begins the value's own text, as in `Price: £9`."""
        found = [_INLINE_LABEL.match(text) for text in self._whole_texts[:_SAMPLE]]
        label = _majority([each and each[1].strip() for each in found]) or ""
        # In a single text, a colon may as well be part of a title.
        rest = self._whole_texts[0][len(label) + 1 :].strip()
        return (
            label
            if len(found) > 2 or value_kind(rest) != "text" or len(label.split()) == 1 and not self.is_heading
            else ""
        )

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
        return Counter(map(value_kind, self.texts[:_SAMPLE]))

    @cached_property
    def kind(self) -> str:
        return self.kinds.most_common(1)[0][0]

    @cached_property
    def wording(self) -> str:
        """The letters of the first value that has any."""
        return next(filter(None, ("".join(filter(str.isalpha, text)) for text in self.texts[:_SAMPLE])), "")

    @cached_property
    def has_digits(self) -> bool:
        return any(c.isnumeric() for key in self.keys[:_SAMPLE] for c in key)

    @cached_property
    def capital_share(self) -> float:
        """The share of the words that begin with a capital letter."""
        initials = [word[0] for text in self.texts[:_SAMPLE] for word in text.split() if word[0].isalpha()]
        return sum(map(str.isupper, initials)) / max(len(initials), 1)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset().union(*map(words, self.texts[: 3 * _SAMPLE]))

    @cached_property
    def text_nodes(self) -> list[Node]:
        """The first text nodes of the first values. An attribute has none."""
        if attribute_of(self.accessor):
            return []
        return [self.index.texts[at] for node in self._sample for at in self.index.text_range(node)[:_SAMPLE]]

    @cached_property
    def text_count(self) -> float:
        """The mean number of text nodes in a value, and at least 1."""
        return max(len(self.text_nodes) / len(self._sample), 1)

    @cached_property
    def text_shape(self) -> str | None:
        return _majority(list(map(text_shape, self.texts[:_SAMPLE])))

    @cached_property
    def length(self) -> float:
        return median(map(len, self.texts[:_SAMPLE]))

    @cached_property
    def digit_share(self) -> float:
        """The share of the values that begin with a figure."""
        return sum(key[:1].isnumeric() for key in self.keys[:_SAMPLE]) / len(self.keys[:_SAMPLE])

    def _elements(self, node: Node) -> list[Node]:
        """The elements that are the value: the node, and those that hold nothing else."""
        own = [each for each in self.index.same_text_nodes(node) if not self.index.is_text(each)]
        return own[:5] or [self.index.element(node)]

    @cached_property
    def tags(self) -> frozenset[str]:
        return frozenset(map(self.index.dom.tag, self._elements(self.nodes[0])))

    @cached_property
    def is_heading(self) -> bool:
        return any(
            self.index.dom.tag(each) == "h1" for each in islice(self.index.ancestors_or_self(self._innermost), 4)
        )

    @cached_property
    def is_subheading(self) -> bool:
        return not self.tags.isdisjoint(("h2", "h3", "h4", "h5", "h6"))

    @cached_property
    def is_one_of_many(self) -> bool:
        """Whether the value has classes, and each is on many elements, as that of a comment's author is."""
        elements = self.index.page.once(elements_by_class)
        return bool(self.classes) and all(len(elements.get(name, ())) > _FEW for name in self.classes)

    @cached_property
    def is_paired(self) -> bool:
        """Whether some element holds just the value and the text before it."""
        start = self.index.text_range(self.nodes[0]).start
        return start > 0 and self._is_pair(self.index.texts[start - 1], self.nodes[0])

    @property
    def _innermost(self) -> Node:
        return self.index.innermost(self.nodes[0])

    @cached_property
    def names(self) -> frozenset[str]:
        """The words in the classes and ids of the value's own elements."""
        once = self.index.page.once
        each = [frozenset().union(*(once(words_of, e) for e in self._elements(node))) for node in self._sample[:3]]
        return frozenset.intersection(*each)

    @cached_property
    def classes(self) -> frozenset[str]:
        """The classes and ids of the value's own elements."""
        once = self.index.page.once
        each = [frozenset().union(*(once(classes_of, e) for e in self._elements(node))) for node in self._sample[:3]]
        return frozenset.intersection(*each)

    @cached_property
    def outer_classes(self) -> frozenset[str]:
        return frozenset().union(*(self.index.page.once(classes_of, each) for each in self._outer[:_OUTER_LEVELS]))

    @cached_property
    def _outer(self) -> list[Node]:
        """The elements around the value's own, inside the body, nearest first."""
        above = islice(self.index.ancestors_or_self(self._elements(self.nodes[0])[-1]), 1, None)
        return list(takewhile(lambda each: self.index.dom.tag(each) != "body", above))

    @cached_property
    def is_in_boilerplate(self) -> bool:
        return not _BOILERPLATE.isdisjoint([*self.tags, *map(self.index.dom.tag, self._outer)])

    @cached_property
    def distance_from_h1(self) -> int | None:
        """How many text nodes lie between the value and the page's first `h1`."""
        index = self.index
        for heading in index.select(index.page.top, "h1")[:1]:
            return abs(index.text_range(self.nodes[0]).start - index.text_range(heading).start)
        return None

    @cached_property
    def is_partial(self) -> bool:
        """Whether the list is one of several groups of like items, as ingredients under sub-headings are."""
        index, first = self.index, self.index.element(self.nodes[0])
        similar = index.page.once(elements_by_signature).get(item_signature(index.page, first), [])
        whole = index.common_ancestor(first, self.nodes[-1])
        *_, around = islice(index.ancestors_or_self(whole), 3)
        return len(index.below(similar, around)) > max(len(index.below(similar, whole)), 1)

    @cached_property
    def end(self) -> Location:
        """The last items of a list, which show whether it runs on into another one."""
        return Location(self.index, self.nodes[-_END:], self.accessor)

    @cached_property
    def has_mixed_containers(self) -> bool:
        """Whether the items of a list are in unlike elements, such as a `ul` and an `ol`."""
        containers = {self.index.dom.parent(node) for node in self.nodes}
        return len(set(map(self.index.signature, containers))) > 1

    @cached_property
    def outer_names(self) -> frozenset[str]:
        return frozenset().union(*(self.index.page.once(words_of, each) for each in self._outer[:4]))

    @cached_property
    def target(self) -> str | None:
        """The first folder of the address that the value links to."""
        around = (
            steps.attr(self.index.page, each, "href")
            for each in islice(self.index.ancestors_or_self(self._innermost), 4)
        )
        found = re.match(r"[./]*([A-Za-z][\w-]+)/.", urls.split(next(filter(None, around), ""))[2])
        return found[1] if found else None

    @cached_property
    def label(self) -> str:
        """The text that plainly names the value: its column's header, or a label before it."""
        return labels.key(_majority(list(map(self._label, self._firsts))) or self.inline_label)

    def _label(self, node: Node) -> str:
        index, dom = self.index, self.index.dom
        cell = next((each for each in islice(index.ancestors_or_self(node), 5) if dom.tag(each) == "td"), None)
        if (
            cell is not None
            and dom.tag(row := dom.parent(cell)) == "tr"
            and dom.child(row, "th") is None
            and (has_heading(index.scope, row) and (names := column_names(index.scope, cell)))
        ):
            return names[-1]
        start = index.text_range(node).start
        earlier = (text for text in reversed(index.texts[max(start - 2, 0) : start]) if dom.text(text) != ":")
        text = next(earlier, None)
        if text is None or not 0 < len(label := dom.text(text)) <= 40 or not any(map(str.isalpha, label)):
            return ""
        outer = index.same_text_nodes(text)[1:]
        tags = set(map(dom.tag, outer))
        named = any("label" in (dom.attr(each, "class") or "").lower() for each in outer)
        plain = label.endswith(labels.COLONS) or dom.raw(index.texts[start - 1]).strip() == ":" or named
        row = (
            cell is not None and "td" in tags and not self.column and dom.children(dom.parent(cell), None)[1:] == [cell]
        )
        if plain or row or tags & _LABEL_TAGS or (tags & {"b", "strong"} and self._is_pair(text, node)):
            value = next(labels.after(index.page, dom.parent(text), labels.key(label), None), None)
            if value is not None and (index.contains(value, node) or index.contains(node, value) or plain):
                return label
        return ""

    @cached_property
    def begins_with_label(self) -> bool:
        """Whether its first text is written as a label is."""
        index = self.index
        if not (span := index.text_range(self.nodes[0])):
            return False
        text = index.texts[span.start]
        tags = map(index.dom.tag, index.same_text_nodes(text))
        return index.text(text).endswith(labels.COLONS) or not _LABEL_TAGS.isdisjoint(tags)

    @cached_property
    def caption(self) -> str:
        """A short text that stands before the value with nothing else around them, and so may be its label."""
        text = self.before[0].text
        return text if self.is_paired and len(text) <= 30 and any(map(str.isalpha, text)) else ""

    def _is_pair(self, text: Node, node: Node) -> bool:
        return (
            len(self.index.text_range(self.index.common_ancestor(text, node))) <= 1 + len(self.index.text_range(node))
            and not self.column
        )

    def _neighbour(self, at: int) -> Neighbour:
        return self.index.page.once(_neighbour, at)

    def _neighbours(self, places: list[int]) -> Neighbour:
        found = list(map(self._neighbour, places))
        return Neighbour(_majority([e.text for e in found]) or "", _majority([e.form for e in found]) or ("?", "?"))

    @cached_property
    def before(self) -> tuple[Neighbour, ...]:
        starts = [self.index.text_range(node).start for node in self._firsts]
        return tuple(self._neighbours([start - step for start in starts]) for step in (1, 2))

    @cached_property
    def after(self) -> tuple[Neighbour, ...]:
        stops = [self.index.text_range(node).stop for node in self._lasts]
        return tuple(self._neighbours([stop + step for stop in stops]) for step in (0, 1))

    @cached_property
    def same_kind_neighbours(self) -> tuple[int, int]:
        """How many values of the same kind stand directly before this one, and after it."""
        span, kind = self.index.text_range(self.nodes[0]), value_kind(self.texts[0])
        sides = (range(span.start - 1, span.start - 5, -1), range(span.stop, span.stop + 4))
        before, after = (sum(self._neighbour(at).form[0] == kind for at in side) for side in sides)
        return before, after

    @cached_property
    def headings(self) -> list[frozenset[str]]:
        """The words of the last two headings before the value, nearest first: a list's own may follow its section's."""
        index = self.index
        start = index.number[self._elements(self.nodes[0])[-1]]
        every = index.select(index.page.top, _HEADINGS)
        earlier = [] if self.column else every[: bisect_right(every, start, key=index.end)]
        return [words(index.text(each)[:60]) for each in reversed(earlier[-2:])]

    @property
    def section(self) -> frozenset[str]:
        return self.headings[0] if self.headings else frozenset()

    @cached_property
    def path(self) -> tuple[str, ...]:
        return tuple(map(self.index.dom.tag, self.index.ancestors_or_self(self.index.element(self._innermost))))

    @cached_property
    def sibling_position(self) -> tuple[tuple[int, int], ...]:
        """The value's place among its siblings, and their number, at the nearest two levels that have any."""
        index, found = self.index, []
        for each in index.ancestors_or_self(self.nodes[0]):
            siblings = [node for node in index.dom.contents(index.dom.parent(each))[:60] if index.text_range(node)]
            if len(siblings) > 1 and each in siblings:
                found.append((siblings.index(each), len(siblings)))
            if len(found) == (1 if self.column else 2):
                break
        return tuple(found)

    @cached_property
    def is_in_list(self) -> bool:
        """Whether the value is in one of several like items, such as the teasers of other pages."""
        dom = self.index.dom
        for each in islice(self.index.ancestors_or_self(self.index.element(self._innermost)), 6):
            step = self.index.signature(each)
            if step in ("li", "article") or "." in step:
                like = [e for e in dom.children(dom.parent(each), dom.tag(each))[:9] if self.index.signature(e) == step]
                if len(like) > 2:
                    return True
        return False

    def is_emptied_on(self, new: PageIndex) -> bool:
        """Whether another page has the text that stands before this value, and then its element with nothing in it."""
        if self.column or attribute_of(self.accessor) or not any(map(str.isalpha, self.before[0].text)):
            return False
        known = self.names | self.outer_names
        for text in new.labelled.get(labels.key(self.before[0].text), ())[:_SAMPLE]:
            following = new.texts[new.text_range(text).stop :][:1]
            for each in new.nodes[new.number[text] + 1 : new.number[following[0]] if following else None]:
                place = tuple(map(new.dom.tag, islice(new.ancestors_or_self(each), 2)))
                if place == self.path[:2] and not new.text_range(each) and new.page.once(words_of, each) <= known:
                    return True
        return False

    def overlaps(self, other: Location) -> bool:
        if self.index is not other.index:
            return False
        holds = self.index.contains
        return any(holds(a, b) or holds(b, a) for a in self.nodes[:_SAMPLE] for b in other.nodes[: 4 * _SAMPLE])
