"""The nodes of the `lxml` engine, with the methods by which html5lib builds a tree of them.

lxml's own objects cannot serve as nodes: a text is none there, and most control characters are refused.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from html5lib.constants import adjustMathMLAttributes, adjustSVGAttributes, namespaces

from .. import MAX_DEPTH, TEXT, too_deep

HTML, MATHML, SVG = namespaces["html"], namespaces["mathml"], namespaces["svg"]
# The attributes of SVG and MathML that have capitals, by their names in lower case.
TRUE_CASE = adjustSVGAttributes | adjustMathMLAttributes


class BaseNode:
    """Any node. It is `document.nodes[number]`, its subtree ends before `end`, and it is its parent's child `place`."""

    __slots__ = ("document", "end", "number", "parent", "place")
    tag = "#other"
    contents: Sequence[BaseNode] = ()
    document: DocumentNode
    place: int

    def __init__(self) -> None:
        self.parent: Parent | None = None
        self.number, self.end = 0, 1

    def __iter__(self) -> Iterator[BaseNode]:
        return iter(self.contents)

    def below(self) -> list[BaseNode]:
        return self.document.nodes[self.number + 1 : self.end] if self.contents else []


class TextNode(BaseNode):
    """While the tree is built each piece of a text is a node; `Document.settle` joins them."""

    __slots__ = ("data",)
    tag = TEXT

    def __init__(self, data: str) -> None:
        super().__init__()
        self.data = data


class Comment(BaseNode):
    __slots__ = ("data",)

    def __init__(self, data: str) -> None:
        super().__init__()
        self.data = data


class Doctype(BaseNode):
    __slots__ = ("name",)

    def __init__(self, name: str, *_identifiers: str | None) -> None:
        super().__init__()
        self.name = name


class Parent(BaseNode):
    __slots__ = ("contents",)
    contents: list[BaseNode]

    def __init__(self) -> None:
        super().__init__()
        self.contents = []

    def appendChild(self, node: BaseNode) -> None:
        node.parent = self
        self.contents.append(node)

    def insertBefore(self, node: BaseNode, before: BaseNode | None) -> None:
        node.parent = self
        self.contents.insert(len(self.contents) if before is None else self._find(before), node)

    def insertText(self, data: str, before: BaseNode | None = None) -> None:
        self.insertBefore(TextNode(data), before)

    def removeChild(self, node: BaseNode) -> None:
        del self.contents[self._find(node)]
        node.parent = None

    def adopt(self, nodes: list[BaseNode]) -> None:
        self.contents = nodes
        for node in nodes:
            node.parent = self

    def _find(self, child: BaseNode) -> int:
        # The parser works at the end of what may be a very long list.
        return next(at for at in range(len(self.contents) - 1, -1, -1) if self.contents[at] is child)


class Element(Parent):
    """`local` is the name in its true case.

    html5lib often tests `name` with no regard to the namespace, and would take SVG's `title` or a `td` in MathML for
    HTML's. So a foreign element's `name` is one that no HTML element can have.
    """

    __slots__ = ("attributes", "local", "name", "nameTuple", "namespace", "tag")

    def __init__(self, local: str, namespace: str) -> None:
        super().__init__()
        self.local = local
        self.tag = local if local.islower() else local.lower()
        self.name = local if namespace == HTML else f" {local}"
        self.namespace = namespace
        self.nameTuple = (namespace, local)
        self.attributes: dict[str, str] = {}

    def attr(self, name: str) -> str | None:
        return self.attributes.get(name)

    def cloneNode(self) -> Element:
        clone = Element(self.local, self.namespace)
        clone.attributes = dict(self.attributes)
        return clone


class DocumentNode(Parent):
    """`memo` holds what searches have worked out, until the tree changes."""

    __slots__ = ("by_tag", "elements", "memo", "nodes", "quirks")

    def __init__(self) -> None:
        super().__init__()
        self.quirks = False

    def settle(self) -> None:
        """Joins neighbouring texts and numbers the nodes. It follows every change to the tree."""
        self.document = self
        self.memo: dict[object, Any] = {}
        self.nodes: list[BaseNode] = [self]
        self.elements: list[Element] = []
        self.by_tag: dict[str, list[Element]] = {}
        open_: list[tuple[Parent, Iterator[tuple[int, BaseNode]]]] = [(self, enumerate(self.contents))]
        while open_:
            for place, node in open_[-1][1]:
                node.document, node.place, node.number = self, place, len(self.nodes)
                self.nodes.append(node)
                node.end = len(self.nodes)
                if isinstance(node, Element):
                    if len(open_) > MAX_DEPTH:
                        raise too_deep()
                    self.elements.append(node)
                    self.by_tag.setdefault(node.tag, []).append(node)
                    if len(node.contents) > 1:
                        node.contents = _joined(node.contents)
                    open_.append((node, enumerate(node.contents)))
                    break
            else:
                open_.pop()[0].end = len(self.nodes)


def _joined(nodes: list[BaseNode]) -> list[BaseNode]:
    joined: list[BaseNode] = []
    runs: dict[TextNode, list[str]] = {}
    for node in nodes:
        if isinstance(node, TextNode) and joined and isinstance(first := joined[-1], TextNode):
            runs.setdefault(first, [first.data]).append(node.data)
        else:
            joined.append(node)
    for text, pieces in runs.items():
        text.data = "".join(pieces)
    return joined
