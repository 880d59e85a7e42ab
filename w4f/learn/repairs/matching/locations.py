"""Describes a value's location on a page by properties that may survive a redesign."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise, takewhile

from ....nsl import urls
from ....runtime.engines import Node
from ....runtime.extract import labels, steps
from ....runtime.page import Page
from ...pages.page_index import PageIndex
from ...pages.texts import value_kind, words
from ...propose.survey.landmarks import Landmarks
from .contents import INLINE_LEVELS, MAX_VALUES, SAMPLE, Content, attribute_of, majority
from .labelling import MAX_LABEL_LENGTH, begins_with_label, is_pair, label_of
from .markup import classes_of, elements_by_class, elements_by_signature, item_signature, words_of

_HEADINGS = "h1, h2, h3, h4, h5, h6, caption, legend"
_BOILERPLATE = frozenset({"nav", "footer", "aside", "button", "select"})
_LOGO_NAMES = words("logo site masthead copyright")
# Elements this far above a value still belong to its part of the page, and the nearer ones may name it.
_OUTER_LEVELS, _NAMING_LEVELS = 8, 4
# How far above its value a list's item may be, and above a group of items the list of all groups.
_ITEM_LEVELS, _GROUP_LEVELS = 6, 3
# A page may repeat one value this often, say for small and large screens.
_FEW = 4
# This many items are the end of a list, and this many texts on each side are a value's neighbours.
_END, _NEIGHBOURS = 4, 4
_MAX_CAPTION_LENGTH = 30
# These bound the time: the elements that are one value, the values whose classes count, and the siblings looked at.
_MAX_OWN_ELEMENTS, _MAX_NAMED_VALUES, _MAX_SIBLINGS = 5, 3, 60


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


class Location(Content):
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
        super().__init__(index, nodes, accessor)
        self.column = column
        # What stands around a list stands around all of it, but around each value of a column.
        self._firsts = self._sample if column else nodes[:1]
        self._lasts = self._sample if column else nodes[-1:]
        if column and many:
            pairs = [
                (a, b)
                for a, b in pairwise(nodes[:MAX_VALUES])
                if index.text_range(b).start - index.text_range(a).stop > 1
            ]
            self._firsts, self._lasts = [nodes[0], *(b for _, b in pairs)], [*(a for a, _ in pairs), nodes[-1]]

    @property
    def is_list(self) -> bool:
        return len(self.nodes) > 1 and not self.column

    def _elements(self, node: Node) -> list[Node]:
        """The elements that are the value: the node, and those that hold nothing else."""
        own = [each for each in self.index.same_text_nodes(node) if not self.index.is_text(each)]
        return own[:_MAX_OWN_ELEMENTS] or [self.index.element(node)]

    @cached_property
    def tags(self) -> frozenset[str]:
        return frozenset(map(self.index.dom.tag, self._elements(self.nodes[0])))

    @cached_property
    def is_subheading(self) -> bool:
        return not self.tags.isdisjoint(("h2", "h3", "h4", "h5", "h6"))

    @cached_property
    def is_one_of_many(self) -> bool:
        """Whether the value has classes, and each is on many elements, as that of a comment's author is."""
        elements = self.index.page.once(elements_by_class)
        return bool(self.classes) and all(len(elements.get(name, ())) > _FEW for name in self.classes)

    def alike(self) -> list[Location]:
        """The page's places that have this single value's rarest class, itself among them, in the page's order."""
        elements = self.index.page.once(elements_by_class)
        rarest = min((elements.get(name, []) for name in sorted(self.classes)), key=len, default=[])
        return [Location(self.index, [each], self.accessor) for each in rarest[:MAX_VALUES]]

    def first_alike(self) -> Location:
        """The first of the places like this one that shows the same single value."""
        return next((each for each in self.alike() if each.keys == self.keys and not self.column), self)

    @cached_property
    def is_paired(self) -> bool:
        """Whether some element holds just the value and the text before it."""
        start = self.index.text_range(self.nodes[0]).start
        return start > 0 and not self.column and is_pair(self.index, self.index.texts[start - 1], self.nodes[0])

    @cached_property
    def names(self) -> frozenset[str]:
        """The words in the classes and ids of the value's own elements."""
        return self._shared(words_of)

    @cached_property
    def classes(self) -> frozenset[str]:
        """The classes and ids of the value's own elements."""
        return self._shared(classes_of)

    @cached_property
    def innermost_classes(self) -> frozenset[str]:
        """Those of the innermost own element that has any. An outer one may be a box that holds nothing else here."""
        found = (self.index.page.once(classes_of, each) for each in self._elements(self.nodes[0]))
        return next(filter(None, found), frozenset())

    def _shared(self, names_of: Callable[[Page, Node], frozenset[str]]) -> frozenset[str]:
        once, values = self.index.page.once, map(self._elements, self.nodes[:_MAX_NAMED_VALUES])
        return frozenset.intersection(*(frozenset().union(*(once(names_of, e) for e in own)) for own in values))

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
    def is_in_teaser(self) -> bool:
        marks = Landmarks.of(self.index)
        return marks.is_related(self.nodes[0]) or marks.is_in_teaser(self.nodes[0])

    @cached_property
    def is_headline(self) -> bool:
        """Whether the value is the element that names the page's item, whatever its tag."""
        headline = Landmarks.of(self.index).headline
        return headline is not None and self.index.text_range(headline) == self.index.text_range(self.nodes[0])

    @cached_property
    def is_logo(self) -> bool:
        return not _LOGO_NAMES.isdisjoint(self.names)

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
        *_, around = islice(index.ancestors_or_self(whole), _GROUP_LEVELS)
        return len(index.below(similar, around)) > max(len(index.below(similar, whole)), 1)

    @cached_property
    def share_of_items(self) -> float:
        """How much of the text of the `li` elements around them the values are, as amounts are a part of theirs."""
        index, own, whole = self.index, 0, 0
        for node in self._sample:
            around = islice(index.ancestors_or_self(node), INLINE_LEVELS)
            own += index.length(node)
            whole += index.length(next((each for each in around if index.dom.tag(each) == "li"), node))
        return own / whole if whole else 1.0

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
        return frozenset().union(*(self.index.page.once(words_of, each) for each in self._outer[:_NAMING_LEVELS]))

    @cached_property
    def target(self) -> str | None:
        """The first folder of the address that the value links to."""
        around = (
            steps.attr(self.index.page, each, "href")
            for each in islice(self.index.ancestors_or_self(self._innermost), INLINE_LEVELS)
        )
        found = re.match(r"[./]*([A-Za-z][\w-]+)/.", urls.split(next(filter(None, around), ""))[2])
        return found[1] if found else None

    @cached_property
    def label(self) -> str:
        """The text that plainly names the value: its column's header, or a label before it."""
        found = [label_of(self.index, node, in_column=self.column) for node in self._firsts]
        return labels.key(majority(found) or self.inline_label)

    @property
    def begins_with_label(self) -> bool:
        return begins_with_label(self.index, self.nodes[0])

    @cached_property
    def caption(self) -> str:
        """A short text that stands before the value with nothing else around them, and so may be its label."""
        text = self.before[0].text
        return text if self.is_paired and len(text) <= _MAX_CAPTION_LENGTH and any(map(str.isalpha, text)) else ""

    def _neighbour(self, at: int) -> Neighbour:
        return self.index.page.once(_neighbour, at)

    def _neighbours(self, places: list[int]) -> Neighbour:
        found = list(map(self._neighbour, places))
        return Neighbour(majority([e.text for e in found]) or "", majority([e.form for e in found]) or ("?", "?"))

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
        sides = (range(span.start - 1, span.start - 1 - _NEIGHBOURS, -1), range(span.stop, span.stop + _NEIGHBOURS))
        before, after = (sum(self._neighbour(at).form[0] == kind for at in side) for side in sides)
        return before, after

    @cached_property
    def headings(self) -> list[frozenset[str]]:
        """The words of the last two headings before the value, nearest first: a list's own may follow its section's."""
        index = self.index
        start = index.number[self._elements(self.nodes[0])[-1]]
        every = index.select(index.page.top, _HEADINGS)
        earlier = [] if self.column else every[: bisect_right(every, start, key=index.end)]
        return [words(index.text(each)[:MAX_LABEL_LENGTH]) for each in reversed(earlier[-2:])]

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
            siblings = [
                node for node in index.dom.contents(index.dom.parent(each))[:_MAX_SIBLINGS] if index.text_range(node)
            ]
            if len(siblings) > 1 and each in siblings:
                found.append((siblings.index(each), len(siblings)))
            if len(found) == (1 if self.column else 2):
                break
        return tuple(found)

    @cached_property
    def is_in_list(self) -> bool:
        """Whether the value is in one of several like items, such as the teasers of other pages."""
        dom = self.index.dom
        for each in islice(self.index.ancestors_or_self(self.index.element(self._innermost)), _ITEM_LEVELS):
            step = self.index.signature(each)
            if step in ("li", "article") or "." in step:
                like = [
                    e for e in dom.children(dom.parent(each), dom.tag(each))[:SAMPLE] if self.index.signature(e) == step
                ]
                if len(like) > 2:
                    return True
        return False

    def is_emptied_on(self, new: PageIndex) -> bool:
        """Whether another page has the text that stands before this value, and then its element with nothing in it."""
        if self.column or attribute_of(self.accessor) or not any(map(str.isalpha, self.before[0].text)):
            return False
        known = self.names | self.outer_names
        for text in new.labelled.get(labels.key(self.before[0].text), ())[:SAMPLE]:
            following = new.texts[new.text_range(text).stop :][:1]
            for each in new.nodes[new.number[text] + 1 : new.number[following[0]] if following else None]:
                place = tuple(map(new.dom.tag, islice(new.ancestors_or_self(each), 2)))
                if place == self.path[:2] and not new.text_range(each) and new.page.once(words_of, each) <= known:
                    return True
        return False
