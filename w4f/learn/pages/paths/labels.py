"""Paths that begin at a label or a heading before the node."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice

from ....hel.printer import quote
from ....runtime.engines import Node
from ....runtime.extract import labels, steps
from ...weights.induction import (
    COSTS,
    RISK_BY_LABEL,
    STRONG_COST,
)
from ..repeats import HEADINGS
from ..selectors import tag_test
from ..substrings import generalised
from ..texts import QUALIFIERS, words
from .node_paths import NodePath, PathStep, single_step
from .tree import CONTAINER_TAGS, MAX_SIBLINGS, TreePaths

_LABEL_TAGS = frozenset({"dt", "th", "label", "legend"})
_EMPHASIS_TAGS = frozenset({"b", "strong", "h2", "h3", "h4", "h5", "h6"})
_SECTION_ITEMS = ("li", "p", "tr")
_LONGEST_LABEL, _LONGEST_HEADING = 50, 100
_ORNAMENTS = re.compile(r"^[\W\d]+|[\W\d]+$")
# A label of more words than this is a phrase, which a site rewords from page to page.
_USUAL_LABEL_WORDS = 3
# How many levels out a label is sought, and how many siblings back: far on the near levels, and else near.
_LABEL_LEVELS, _NEAR_LEVELS, _NEAR_SIBLINGS, _FAR_SIBLINGS = 6, 2, 3, 12


class LabelPaths:
    """The paths by labels to the nodes of one scope."""

    def __init__(self, tree: TreePaths) -> None:
        self.tree = tree
        self.scope = tree.scope
        self.index = tree.index
        self.page = tree.page
        self.dom = tree.dom
        self.hints = tree.hints
        self._values: dict[Node, Node | None] = {}

    def to(self, node: Node) -> Iterator[NodePath]:
        for depth, holder in enumerate(self.tree.ancestors(node)[:_LABEL_LEVELS]):
            reach = _FAR_SIBLINGS if depth < _NEAR_LEVELS else _NEAR_SIBLINGS
            for distance, sibling in enumerate(islice(self._earlier(holder), reach)):
                span = self.index.text_range(sibling)
                for text in dict.fromkeys([self.index.texts[span[-1]], self.index.texts[span[0]]]):
                    if (cost := self.label_cost(text)) is not None and (
                        distance < _NEAR_SIBLINGS or cost < STRONG_COST
                    ):
                        cost += COSTS["label_level"] * depth + self._group_cost(sibling, node)
                        for start in self._from_label(text, cost, sibling, holder):
                            yield from (start + rest for rest in self.tree.descents(holder, node))

    def through_section(self, node: Node) -> Iterator[NodePath]:
        """Paths through all that stands under a heading, whatever sub-headings split it into groups."""
        index, tag = self.index, self.dom.tag(node)
        if not self.hints.many or tag not in _SECTION_ITEMS:
            return
        for rank in HEADINGS[1:]:
            headings = index.select(self.scope.node, rank)
            at = bisect_left(headings, index.number[node], key=index.number.__getitem__)
            if not at or len(headings) == 1:
                continue
            end = index.number[headings[at]] if at < len(headings) else index.end(self.scope.node)
            # What stands between the element of this section and the next heading is taken too.
            is_open = end >= index.end(index.common_ancestor(headings[at - 1], node))
            items = index.select(self.scope.node, tag)
            first, stop = (
                bisect_left(items, each, key=index.number.__getitem__) for each in (index.end(headings[at - 1]), end)
            )
            for pattern, cost in self._heading_patterns(headings[at - 1]):
                cost += self._group_cost(headings[at - 1], node)
                cost += COSTS["label_filter"] + COSTS["section_of_heading"]
                if is_open:
                    cost += COSTS["open_section"]
                step = f"{self.tree.descend}{rank}{{.txt =~ /{pattern}/}}.until({rank})->{tag}"
                yield from single_step(step, cost, items[first:stop], node)

    def _group_cost(self, label: Node, item: Node) -> float:
        """The cost of a heading that names only one group of a list, of which the examples are some items.

        That is so if the heading is itself an item of the list; or if the items have classes, on themselves or on their
        parts, and those under the next heading too.
        """
        index, rank = self.index, self.dom.tag(label)
        if not self.hints.is_open or self.hints.affinity(index.text(label)):
            return 0.0
        if rank not in HEADINGS:
            return COSTS["one_group_of_several"] if rank in _SECTION_ITEMS and rank == self.dom.tag(item) else 0.0

        def first_after(node: Node, tag: str) -> list[Node]:
            found = index.select(self.scope.node, tag)
            at = bisect_right(found, index.number[node], key=index.number.__getitem__)
            return found[at : at + 1]

        def build(node: Node) -> list[str]:
            return [index.signature(each) for each in (node, *self.dom.children(node, None))]

        if self.dom.tag(item) not in _SECTION_ITEMS or not any("." in each for each in build(item)):
            return 0.0
        twins = (each for heading in first_after(label, rank) for each in first_after(heading, self.dom.tag(item)))
        return COSTS["one_group_of_several"] if build(item) in map(build, twins) else 0.0

    def _heading_patterns(self, heading: Node) -> Iterator[tuple[str, float]]:
        """Regexes for a heading, with their costs. They allow for an ornament, and for an end that varies."""
        index = self.index
        if not 0 < index.length(heading) <= _LONGEST_HEADING:
            return
        title, span = _ORNAMENTS.sub("", index.text(heading)), index.text_range(heading)
        if not title or not title.isprintable():
            return
        if len(span) == 1 and (cost := self.label_cost(index.texts[span[0]])) is not None:
            yield rf"^\PL*{_in_either_number(title)}\PL*$", cost
        if start := self._lasting_start(title):
            bonus = COSTS["field_in_label_bonus"] * self.hints.affinity(start)
            yield rf"^\PL*{_in_either_number(start)}\b", COSTS["start_of_heading"] - bonus

    def _lasting_start(self, title: str) -> str:
        """A heading up to the field's name, or before the page's own data, as in `Reviews of Lemon Thyme`."""
        parts = title.split()
        for count in range(1, min(len(parts), _USUAL_LABEL_WORDS + 1)):
            first, rest = words(parts[count]), words(" ".join(parts[count:]))
            # A heading that is data from its first word on has no start that lasts.
            data = (each for each in map(words, self.hints.data) if not words(" ".join(parts[:count])) <= each)
            begins_datum = any(first & each and 2 * len(rest & each) > len(rest) for each in data)
            if begins_datum or self.hints.affinity(parts[count - 1]):
                return _ORNAMENTS.sub("", " ".join(parts[:count]))
        return ""

    def _earlier(self, node: Node) -> Iterator[Node]:
        while (node := self.dom.previous_sibling(node)) is not None:
            if self.index.text_range(node):
                yield node

    def label_cost(self, text: Node) -> float | None:
        """The cost of using a text as a label, or `None` if it cannot be one."""
        label = self.dom.text(text)
        if len(label) > _LONGEST_LABEL or not any(map(str.isalpha, label)) or not label.isprintable():
            return None
        around = self.index.same_text_nodes(text)[1:]
        tags = {self.dom.tag(each) for each in around} | {self.dom.tag(self.dom.parent(text))} & _EMPHASIS_TAGS - {"b"}
        classes = " ".join(self.dom.attr(each, "class") or "" for each in around).lower()
        if (
            label.endswith(labels.COLONS)
            or self._precedes_colon(text)
            or tags & _LABEL_TAGS
            or re.search("label|key", classes)
        ):
            cost = COSTS["marked_label"]
        elif self.hints.affinity(label):
            cost = COSTS["label_like_field"]
        else:
            if self.hints.many and tags.intersection(HEADINGS[1:]):
                literal = "heading_literal"
            else:
                literal = "emphasised_literal" if tags & _EMPHASIS_TAGS or "td" in tags else "plain_literal"
            cost = COSTS["plain_label"] + self.tree.doubt * COSTS[literal]
            # A text that no other record has is this one's own.
            if not self.scope.is_page and len(self.index.labelled.get(labels.key(label), ())) == 1:
                cost += COSTS["holds_data"]
            if "a" in tags:
                cost += COSTS["linked_label"]
            if "h1" in tags:
                cost += COSTS["headline_label"]
        other_words = len(words(label) - self.hints.name)
        cost += COSTS["label_word"] * (other_words - 1)
        cost += COSTS["word_of_long_label"] * max(other_words - _USUAL_LABEL_WORDS, 0)
        if words(label) & QUALIFIERS - self.hints.name:
            cost += COSTS["qualifier"]
        if re.search(r"\d\d\d|(?<![\w-])\d", label):
            cost += COSTS["digit_in_label"] * self.tree.doubt
        if self.hints.contains_data(label):
            cost += COSTS["holds_data"]
        return cost - COSTS["field_in_label_bonus"] * self.hints.affinity(label)

    def _precedes_colon(self, text: Node) -> bool:
        after = steps.at(self.index.texts, self.index.text_range(text).stop)
        return after is not None and self.dom.text(after).startswith(labels.COLONS)

    def _from_label(self, text: Node, cost: float, sibling: Node, holder: Node) -> Iterator[NodePath]:
        """The ways from a label, which stands in `sibling`, to `holder`."""
        raw = self.dom.raw(text)
        key, label = labels.key(raw), self.dom.text(text).rstrip(":： ")
        same = self.index.below(self.index.labelled[key], self.scope.node)
        literal_cost = cost + COSTS["digit_in_literal_label"] if re.search(r"(?<![\w-])\d", label) else cost
        if self.hints.many and raw.rstrip().endswith(labels.COLONS):
            literal_cost += COSTS["literal_label_of_list"]
        elif self.dom.tag(holder) == "a" and raw.rstrip().endswith(labels.COLONS):
            # Links are as a rule to people or to topics. Where a page has several, their label is in the plural.
            literal_cost += COSTS["literal_label_of_link"]
        afters = single_step(f"{self.tree.dot}after({quote(label)})", literal_cost, same, text, RISK_BY_LABEL)
        pattern = _label_pattern(label)
        afters += single_step(
            f"{self.tree.dot}after(/{pattern}/)", cost + COSTS["label_pattern"], same, text, RISK_BY_LABEL
        )
        value = self._value_of(text, key)
        if value is holder:
            yield from afters
        elif value is not None and self.dom.parent(value) is self.dom.parent(holder):
            yield from (
                after + step
                for after in afters
                for step in self.tree.siblings(value, holder, COSTS["sibling_of_value"])
            )
        span = self.index.text_range(sibling)
        if not self.index.is_text(sibling) and self.index.texts[span[0]] is text:
            if len(span) > 1:
                # A label with markup in it is known by its start.
                if (
                    self.index.length(sibling) > _LONGEST_LABEL
                    or self.dom.tag(sibling) not in _LABEL_TAGS | _EMPHASIS_TAGS
                ):
                    return
                pattern = f"^{generalised(label)}"
            tag = tag_test(self.dom.tag(sibling))
            boxed = self.dom.tag(sibling) in CONTAINER_TAGS
            step = f"{self.tree.descend}{'pcdata' if boxed else tag}{{.txt =~ /{pattern}/}}"
            for start in single_step(step, cost + COSTS["label_filter"], same, text, RISK_BY_LABEL):
                if boxed:
                    start += (PathStep(f".parent({tag})", COSTS["label_parent"]),)
                yield from (start + step for step in self.tree.siblings(sibling, holder, COSTS["sibling_of_label"]))
                if not self.index.is_text(holder):
                    yield from (start + step for step in self._until(sibling, holder))

    def _value_of(self, text: Node, key: str) -> Node | None:
        if text not in self._values:
            self._values[text] = next(labels.after(self.page, self.dom.parent(text), key, None), None)
        return self._values[text]

    def _until(self, label: Node, node: Node) -> list[NodePath]:
        """Among siblings, the next label ends a label's values."""
        tag, stop = self.dom.tag(node), self.dom.tag(label)
        found: list[Node] = []
        for each in islice(steps.siblings(self.page, label, "*", forward=True), MAX_SIBLINGS):
            if self.dom.tag(each) == stop:
                return single_step(f".until({tag_test(stop)})->{tag_test(tag)}", COSTS["until_next_label"], found, node)
            if self.dom.tag(each) == tag:
                found.append(each)
        return []


def _label_pattern(label: str) -> str:
    return f"^{_in_either_number(label.rstrip(':： '))} ?:?$"


def _in_either_number(label: str) -> str:
    """A regex for a label, which may count its values in its ending or in figures."""
    if re.search("[A-Za-z]{3}$", label):
        return f"{generalised(label.removesuffix('s'))}s?"
    return generalised(label)
