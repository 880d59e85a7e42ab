"""The pages that are open in the studio, and the engine's tree of each with its nodes numbered.

The browser gets that tree as data and builds it node by node. Markup would be parsed again, and a parser can make
another tree of a tree's own markup, so that a click would name another node than the one that the rules see.
"""

from __future__ import annotations

import secrets
from dataclasses import dataclass, replace
from typing import Any

from ..nsl.errors import ExtractionError
from ..runtime.document import Document
from ..runtime.engines import CODE_TAGS, TEXT, Node
from ..runtime.wrapper import Kind, Wrapper
from .errors import Refusal

MAX_NODES = 200_000
MAX_OPEN = 100


class Tree:
    """A page's elements and texts in document order; the root is number 0."""

    def __init__(self, wrapper: Wrapper, document: Document, kind: Kind) -> None:
        try:
            page = wrapper.open(document, kind=kind, tidy=True)
        except ExtractionError:  # It may be a page of another kind.
            page = wrapper.open_html(document, tidy=True)
        self.page = page
        self.key = secrets.token_urlsafe(9)
        self.options = _tree_options(wrapper, kind)
        tag = page.dom.tag
        self.nodes = [page.root]
        for node in page.dom.walk(page.root):
            if tag(node) == TEXT or tag(node)[0] != "#":
                self.nodes.append(node)
                if len(self.nodes) > MAX_NODES:
                    raise Refusal(f"{page.name} has more than the {MAX_NODES:,} nodes that the studio can show")
        self.numbers = {node: number for number, node in enumerate(self.nodes)}

    def node(self, number: int) -> Node:
        if not 0 <= number < len(self.nodes):
            raise Refusal("the page has no such node")
        return self.nodes[number]

    def around(self, node: Node) -> list[Node]:
        """The node and its ancestors, nearest first."""
        chain = [node]
        while chain[-1] is not self.page.root:
            chain.append(self.page.dom.parent(chain[-1]))
        return chain

    def shown_children(self, node: Node) -> list[Node]:
        """The elements below a node, and the texts that are more than whitespace."""
        dom = self.page.dom
        below = (each for each in dom.contents(node) if each in self.numbers)
        return [each for each in below if dom.tag(each) != TEXT or dom.raw(each).strip()]

    def as_data(self) -> list[list[Any]]:
        """`[parent, text]` for a text, and `[parent, tag, attributes]` for an element."""
        dom = self.page.dom
        rows = []
        for node in self.nodes:
            parent = self.numbers.get(dom.parent(node), -1)
            tag = dom.tag(node)
            rows.append([parent, dom.raw(node)] if tag == TEXT else [parent, tag, list(dom.attributes(node).items())])
        return rows

    def text(self, node: Node) -> str:
        dom = self.page.dom
        return "" if dom.tag(node) in CODE_TAGS else dom.text(node)


@dataclass
class Sample:
    """`file` is its name in the folder, if it was opened from there."""

    document: Document
    file: str | None = None
    last: Tree | None = None

    def tree(self, wrapper: Wrapper, kind_name: str | None = None) -> Tree:
        """The page's tree, in the format that this kind reads."""
        kind = wrapper.kinds.get(kind_name or "", wrapper.default)
        if self.last is None or self.last.options != _tree_options(wrapper, kind):
            self.last = Tree(wrapper, self.document, kind)
        return self.last


class Samples:
    def __init__(self) -> None:
        self._open: dict[str, Sample] = {}

    def add(self, sample: Sample) -> str:
        key = secrets.token_urlsafe(12)
        self._open[key] = sample
        for old in list(self._open)[:-MAX_OPEN]:
            self.close(old)
        return key

    def copy(self, key: str) -> str:
        """Opens the same page again, under a key of its own."""
        return self.add(replace(self[key]))

    def close(self, key: str) -> None:
        self._open.pop(key, None)

    def __contains__(self, key: str) -> bool:
        return key in self._open

    def __getitem__(self, key: str) -> Sample:
        if key not in self._open:
            raise Refusal("this page is no longer open; open it again", 404)
        return self._open[key]


def _tree_options(wrapper: Wrapper, kind: Kind) -> str:
    """The options of a spec that change the tree, and with it the numbers of the nodes."""
    options = wrapper.options
    return repr((options.encoding, options.drop, options.ignore, kind.format and kind.format.name))
