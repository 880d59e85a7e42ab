"""A page as a tree whose nodes are numbered: the engine's for HTML and XML, and one of its values for JSON.

The browser gets that tree as data and builds it node by node. Markup would be parsed again, and a parser can make
another tree of a tree's own markup, so that a click would name another node than the one that the rules see.
"""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from ..runtime.document import Document
from ..runtime.engines import CODE_TAGS, TEXT, Node
from ..runtime.extract import jsons
from ..runtime.page import Page
from .errors import Refusal

MAX_NODES = 200_000
# A JSON or XML page with more nodes shows only the first children of each node, as many of these as then fit.
MAX_DATA_NODES = 50_000
_CHILDREN_SHOWN = (MAX_DATA_NODES, 1000, 100, 10)


class Tree:
    """An HTML page's elements and texts in document order; the root is number 0.

    `options` are those of the spec that shaped the tree, and with it the numbers of its nodes.
    """

    def __init__(self, page: Page, document: Document, options: str) -> None:
        self.page = page
        self.document = document
        self.options = options
        self.key = secrets.token_urlsafe(9)
        # For each node whose last children have no number, how many those are.
        self.left_out: dict[Node, int] = {}
        self.nodes = self._numbered()
        self.numbers = {node: number for number, node in enumerate(self.nodes)}

    @property
    def root(self) -> Node:
        return self.page.root

    def node(self, number: int) -> Node:
        if not 0 <= number < len(self.nodes):
            raise Refusal("the page has no such node")
        return self.nodes[number]

    def parent(self, node: Node) -> Node:
        return self.page.dom.parent(node)

    def around(self, node: Node) -> list[Node]:
        """The node and its ancestors, nearest first."""
        chain, root = [node], self.root
        while chain[-1] is not root:
            chain.append(self.parent(chain[-1]))
        return chain

    def shown_children(self, node: Node) -> list[Node]:
        """The elements below a node, and the texts that are more than whitespace."""
        return [each for each in self._children(node) if each in self.numbers]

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

    def _children(self, node: Node) -> list[Node]:
        dom = self.page.dom
        return [each for each in dom.contents(node) if dom.tag(each) != TEXT or dom.raw(each).strip()]

    def _numbered(self) -> list[Node]:
        tag = self.page.dom.tag
        below = (node for node in self.page.dom.walk(self.root) if tag(node) == TEXT or tag(node)[0] != "#")
        nodes = [self.root, *islice(below, MAX_NODES)]
        if len(nodes) > MAX_NODES:
            raise Refusal(f"{self.page.name} has more than the {MAX_NODES:,} nodes that the studio can show")
        return nodes


class DataTree(Tree):
    """An XML page. Since data repeats itself, the first items of its long lists can stand for the others."""

    def text(self, node: Node) -> str:
        return self.page.dom.text(node)

    def _numbered(self) -> list[Node]:
        for most in _CHILDREN_SHOWN:
            nodes: list[Node] = []
            pending, self.left_out = [self.root], {}
            while pending and len(nodes) < MAX_DATA_NODES:
                nodes.append(node := pending.pop())
                children = self._children(node)
                pending += reversed(children[:most])
                if len(children) > most:
                    self.left_out[node] = len(children) - most
            if not pending:
                return nodes
        raise Refusal(f"{self.page.name} has more than the {MAX_DATA_NODES:,} nodes that the studio can show")


@dataclass(eq=False)
class JsonNode:
    """A value of a JSON page. `key` is its name in an object or its index in an array."""

    value: Any
    key: str | int = ""
    parent: JsonNode | None = field(default=None, repr=False)

    @cached_property
    def children(self) -> list[JsonNode]:
        if isinstance(self.value, dict):
            return [JsonNode(member, key, self) for key, member in self.value.items()]
        return [JsonNode(item, at, self) for at, item in enumerate(self.value)] if isinstance(self.value, list) else []

    @property
    def type(self) -> str:
        """JSON's name for the type of the value."""
        names = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}
        return names.get(type(self.value), "number")


class JsonTree(DataTree):
    """A JSON page. Its nodes are `JsonNode`s, of which the page's engine knows nothing."""

    @cached_property
    def root(self) -> JsonNode:
        return JsonNode(self.page.data)

    def parent(self, node: Node) -> Node:
        return node.parent

    def json_path(self, node: JsonNode) -> tuple[str | int, ...]:
        """The keys and indexes that lead from the root to a node."""
        return tuple(each.key for each in reversed(self.around(node)[:-1]))

    def at(self, path: Sequence[str | int]) -> JsonNode | None:
        """The node at a `json_path`, which has no number if it is left out of a long list."""
        node: JsonNode | None = self.root
        for key in path:
            children = node.children if node else []
            if isinstance(key, int) and node and node.type == "array":
                node = children[key] if key < len(children) else None
            else:
                node = next((each for each in children if each.key == key), None)
        return node

    def as_data(self) -> list[list[Any]]:
        """`[parent, key, [], type, text]` for each value. An object or an array has its length in place of a text."""
        rows: list[list[Any]] = []
        for node in self.nodes:
            key = f"[{node.key}]" if isinstance(node.key, int) else node.key
            text = len(node.value) if isinstance(node.value, dict | list) else self.text(node)
            rows.append([self.numbers.get(node.parent, -1), key if node.parent else "json", [], node.type, text])
        return rows

    def text(self, node: Node) -> str:
        return "" if node.value is None else str(jsons.text(self.page, node.value))

    def _children(self, node: Node) -> list[Node]:
        children: list[Node] = node.children
        return children


def tree_of(page: Page, document: Document, options: str) -> Tree:
    return {"html": Tree, "xml": DataTree, "json": JsonTree}[page.format](page, document, options)
