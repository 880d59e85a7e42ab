"""Paths that test a node's own text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from ....runtime.engines import Node
from ...weights.induction import (
    COSTS,
    RISK_BY_TEXT,
    STRONG_COST,
)
from ..selectors import tag_test
from ..substrings import escaped, generalised
from .labels import LabelPaths
from .node_paths import NodePath, PathStep, path_cost, single_step
from .tree import CONTAINER_TAGS, TreePaths

_LONGEST_FORM, _LONGEST_TESTED = 40, 300
# How many named parts of the page around a node are used, and how many levels out they are sought.
_MAX_REGIONS, _REGION_LEVELS = 2, 6


def _form(text: str) -> str:
    """A regex for a text with any figures. What it counts may be in either number, as in `1 reply` and `2 replies`."""
    if not (count := re.fullmatch(r"(\d[\d.,]* [a-z]{2,}?)(?:([^aeiou])(?:y|ies)|s)?", text)):
        return generalised(text)
    return generalised(count[1]) + (f"{count[2]}(?:y|ies)" if count[2] else "s?")


class TextPaths:
    """The paths by their own texts to the nodes of one scope."""

    def __init__(self, tree: TreePaths, by_label: LabelPaths) -> None:
        self.tree = tree
        self.by_label = by_label
        self.scope = tree.scope
        self.index = tree.index
        self.dom = tree.dom
        self.hints = tree.hints

    def to(self, node: Node) -> Iterator[NodePath]:
        """Paths that test the node's own text: a label at its start, its form, or the words after it."""
        if not 0 < self.index.length(node) <= _LONGEST_TESTED or (
            self.scope.is_page and self.dom.tag(node) in CONTAINER_TAGS and len(self.index.text_range(node)) == 1
        ):
            return
        text, tests = self.dom.text(node), []
        if (label := re.match(r"[^\d:]{2,30}:(?=.)", text)) and not self.hints.contains_data(label[0]):
            cost = COSTS["leading_label"] - COSTS["field_in_label_bonus"] * self.hints.affinity(label[0])
            tests.append((f"^{escaped(label[0])}", cost))
        elif self.hints.is_date:
            return
        elif (word := re.match(r"[^\W\d]{2,}(?= )", text)) and not any(word[0] in each for each in self.hints.data):
            tests.append((rf"^{word[0]}\b", COSTS["leading_word"] + COSTS["literal_text"] * self.tree.doubt))
        if (
            not self.hints.is_date
            and len(text) <= _LONGEST_FORM
            and re.search(r"\d", text)
            and re.search(r"[^\d.,\s]", text)
        ):
            cost = COSTS["text_form"] + COSTS["word_in_text_form"] * len(re.findall(r"[^\W\d]+", text))
            tests.append((f"^{_form(text)}$", COSTS["shared_text_form"] if self.hints.corroborated else cost))
        test = "pcdata" if self.index.is_text(node) else tag_test(self.dom.tag(node))
        for pattern, cost in tests:
            for top, starts in self._regions(node):
                found = self._passing(top, node, pattern)
                for start in starts:
                    step = f"{'..' if start or self.tree.dot else ''}{test}{{.txt =~ /{pattern}/}}"
                    own_cost = cost - COSTS["named_region_bonus"] if start else cost
                    yield from (start + last for last in single_step(step, own_cost, found, node, RISK_BY_TEXT))
        after = self.dom.next_sibling(node)
        if (
            after is not None
            and self.index.is_text(after)
            and self.index.length(after)
            and self.by_label.label_cost(after)
        ):
            following = self.dom.text(after)
            if not following.endswith(":") and not re.search(r"\d", following):
                # A comma says only that this page has a further value.
                pattern = rf"^{escaped(following.rstrip(',; '))}[,;]?$"
                step = f"{self.tree.descend}{test}{{.next(pcdata).txt =~ /{pattern}/}}"
                bonus = COSTS["field_in_following_text_bonus"] * self.hints.affinity(following)
                yield (PathStep(step, COSTS["following_text"] + COSTS["literal_text"] * self.tree.doubt - bonus),)

    def _regions(self, node: Node) -> Iterator[tuple[Node, list[NodePath]]]:
        """The scope, and the nearest parts of it around the node that have a name of their own."""
        yield self.scope.node, [()]
        named = (
            (each, node_path)
            for each in self.tree.ancestors(node)[1:_REGION_LEVELS]
            for scored in self.tree.selectors_of(each)[:1]
            for node_path in self.tree.selecting(scored.selector, scored.cost, each)
            if path_cost(node_path) < STRONG_COST
        )
        yield from ((each, [node_path]) for each, node_path in islice(named, _MAX_REGIONS))

    def _passing(self, top: Node, node: Node, pattern: str) -> list[Node]:
        index, test = self.index, re.compile(pattern).search
        if index.is_text(node):
            span = index.text_range(top)
            found = index.texts[span.start : span.stop]
        else:
            found = [
                each for each in self.dom.descendants(top, self.dom.tag(node)) if index.length(each) <= _LONGEST_TESTED
            ]
        return [each for each in found if test(index.text(each))]
