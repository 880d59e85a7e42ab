"""Where a person sees a value in a page."""

from __future__ import annotations

import html
import unicodedata
from collections import defaultdict
from typing import Any, NamedTuple

from w4f.runtime.engines import TEXT
from w4f.runtime.extract import visibility

_NOT_CLICKABLE = frozenset({"head", "script", "style", "select", "textarea", "noscript", "svg"})
# What may stand beside a value, in a page or in a label.
SEPARATORS = " :,;|-"
_LONGEST_VALUE = 3000
# A person selects a value inside a longer text only if that is a line, and no passage.
_MOST_BESIDE = 100


class Target(NamedTuple):
    """A node to click and, if the value is not all of its text, how many characters to skip and to select."""

    node: int
    part: list[int] | None = None


def letters(text: str) -> str:
    """What is compared of a text. Labels were tidied by their authors, so punctuation and case are not."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", html.unescape(text)).casefold()))


def _spelling(text: str) -> str:
    return "".join(text.split()).strip(SEPARATORS)


class Sight:
    """The nodes of a studio's tree by the text that they show."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree
        page, dom = tree.page, tree.page.dom
        self.parents = [tree.numbers.get(dom.parent(node), -1) for node in tree.nodes]
        self.tags = [dom.tag(node) for node in tree.nodes]
        is_hidden, self.is_shown = visibility.hidden_from(page, page.root), []
        for node, parent, tag in zip(tree.nodes, self.parents, self.tags, strict=True):
            is_inside = parent < 0 or self.is_shown[parent]
            self.is_shown.append(is_inside and tag not in _NOT_CLICKABLE and not is_hidden(node))
        self.letters = [
            letters(dom.raw(node)) if tag == TEXT and is_shown else ""
            for node, tag, is_shown in zip(tree.nodes, self.tags, self.is_shown, strict=True)
        ]
        for at in reversed(range(1, len(self.tags))):
            parent = self.parents[at]
            self.letters[parent] = (self.letters[at] + self.letters[parent])[:_LONGEST_VALUE]
        self._by_letters = defaultdict(list)
        for at, text in enumerate(self.letters):
            # A click on a text that is all of its element names the element.
            if text and (self.tags[at] != TEXT or text != self.letters[self.parents[at]]):
                self._by_letters[text].append(at)

    def holders(self, value: str) -> list[int]:
        """The nodes that show just this value: as it is spelt or, if none does, with other punctuation or case."""
        found = self._by_letters.get(letters(value), [])
        spelt = [at for at in found if _spelling(self.tree.text(self.tree.nodes[at])) == _spelling(value)]
        return spelt or found

    def is_heading(self, value: str) -> bool:
        return any(self.tags[at] in ("h2", "h3", "h4", "h5", "h6") for at in self.holders(value))

    def targets(self, value: str) -> list[Target]:
        """The holders of a value or, if it has none, the shortest texts in which it can be selected."""
        if holders := self.holders(value):
            return list(map(Target, holders))
        wanted, bare = letters(value), "".join(value.split())
        around = [text for text in self._by_letters if wanted in text and len(text) <= len(wanted) + _MOST_BESIDE]
        nodes = self._by_letters[min(around, key=len)] if around and wanted else []
        starts = {at: "".join(self.tree.text(self.tree.nodes[at]).split()).find(bare) for at in nodes}
        return [Target(at, [start, len(bare)]) for at, start in starts.items() if start >= 0]

    def line(self, node: int) -> list[int]:
        """The node and its ancestors."""
        return [node, *self.line(self.parents[node])] if node >= 0 else []

    def place(self, node: int) -> tuple[str, ...]:
        """The tags above the outermost node with this one's text, which the items of a list share."""
        outer = [each for each in self.line(node) if self.letters[each] != self.letters[node]]
        return tuple(self.tags[each] for each in outer)
