"""The engine for XML pages, on lxml. It meets `Engine` but for `parse`, and is an object that serves one page.

A tag is an element's name as the page writes it, with its prefix, in lower case. No tag has a meaning of its own.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any
from urllib.parse import urljoin
from xml.sax.saxutils import escape

from lxml import etree

from .. import TEXT, Node
from ..readable import DIGIT_BREAK, LINE_BREAK, NodeTest, fold, to_text
from .queries import compiled_selector, evaluate

_XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"
_XML_BASE = f"{{{_XML_NAMESPACE}}}base"
_ADDRESS_ATTRIBUTES = ("href", "src")
_ELEMENT: Any = etree.Element
_ELEMENT_TYPE = type(etree.Element("a"))


class XmlText:
    """A text, for which lxml has no object. It stands in `parent`, after the element `previous` or else first."""

    __slots__ = ("data", "parent", "previous")

    def __init__(self, data: str, parent: Node = None, previous: Node = None) -> None:
        self.data = data
        self.parent = parent
        self.previous = previous


class XmlEngine:
    """`top` is the document, and `root` its element."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self.top = root.getroottree()
        self.reader = self
        self._texts: dict[tuple[Node, Node], XmlText] = {}
        self._selected: dict[str, frozenset[Node]] = {}
        # lxml knows an element by its namespace and its name in true case, and here it goes by what is written.
        self._names = {(each.tag, each.prefix): "" for each in root.iter(_ELEMENT)}
        self._lxml_tags: dict[str | None, list[Any]] = defaultdict(list, {None: [_ELEMENT]})
        for lxml_tag, prefix in self._names:
            name = self._names[lxml_tag, prefix] = _written(lxml_tag, prefix).lower()
            self._lxml_tags[name].append(lxml_tag)
        spellings = Counter(lxml_tag for lxml_tag, _ in self._names)
        # Atom's `link` and `atom:link` can be the same to lxml.
        self._ambiguous = {name for (lxml_tag, _), name in self._names.items() if spellings[lxml_tag] > 1}
        self._one_tag = {
            name: tags[0] for name, tags in self._lxml_tags.items() if len(tags) == 1 and name not in self._ambiguous
        }
        # lxml looks past the first child that it finds. In the parent of many records, that is done only once.
        self._revisited: set[Node] = set()
        self._first_children: dict[tuple[Node, str], Node | None] = {}

    def tidy(self, root: Node, drop: str | None, ignore: tuple[str, ...], /) -> None:
        """Removes comments. The options `drop` and `ignore` are about HTML."""
        etree.strip_tags(self.top, etree.Comment)

    def comments(self, top: Node, /) -> Iterable[tuple[Node, str]]:
        for comment in self.top.xpath("//comment()"):
            parent = comment.getparent()
            yield top if parent is None else parent, comment.text or ""

    def splits_text(self, root: Node, /) -> bool:
        return False

    def tag(self, node: Node, /) -> str:
        if type(node) is XmlText:
            return TEXT
        return "#document" if node is self.top or node is None else self._names[node.tag, node.prefix]

    def attr(self, element: Node, name: str, /) -> str | None:
        if element is self.top:
            return None
        value: str | None = element.get(name) if name.isalnum() and name.isascii() else None
        if value is None:
            value = self.attributes(element).get(name.lower())
        if value and name in _ADDRESS_ATTRIBUTES and self._has_inner_bases:
            return self._against_inner_bases(element, value)
        return value

    def attributes(self, element: Node, /) -> dict[str, str]:
        found = {}
        for name, value in () if element is self.top else element.items():
            prefix = None
            if name[0] == "{":
                prefixes = {address: each for each, address in element.nsmap.items() if each} | {_XML_NAMESPACE: "xml"}
                prefix = prefixes.get(name[1:].rpartition("}")[0])
            found[_written(name, prefix).lower()] = value
        return found

    @cached_property
    def _has_inner_bases(self) -> bool:
        return bool(self.root.xpath("boolean(descendant::*/@xml:base)"))

    def _against_inner_bases(self, element: Node, address: str) -> str:
        """The address as seen from the root, since a page's `Url` values are all resolved with the root's base."""
        for each in (element, *element.iterancestors()):
            if each is not self.root and (base := each.get(_XML_BASE)):
                try:
                    address = urljoin(base, address)
                except ValueError:
                    break
        return address

    def parent(self, node: Node, /) -> Node | None:
        if type(node) is XmlText:
            return node.parent
        if node is self.top:
            return None
        parent = self.top if node is self.root else node.getparent()
        self._revisited.add(parent)
        return parent

    def next_sibling(self, node: Node, /) -> Node | None:
        if type(node) is not XmlText:
            if node is self.top or node is self.root:
                return None
            return self._text(node.getparent(), node) or node.getnext()
        if node.parent is None:
            return None
        return next(iter(node.parent), None) if node.previous is None else node.previous.getnext()

    def previous_sibling(self, node: Node, /) -> Node | None:
        if type(node) is XmlText:
            return node.previous
        if node is self.top or node is self.root:
            return None
        previous = node.getprevious()
        return self._text(node.getparent(), previous) or previous

    def _text(self, parent: Node, previous: Node) -> XmlText | None:
        """The text at this place, which is the same object each time."""
        data = parent.text if previous is None else previous.tail
        if not data:
            return None
        if (parent, previous) not in self._texts:
            self._texts[parent, previous] = XmlText(data, parent, previous)
        return self._texts[parent, previous]

    def contents(self, node: Node, /) -> list[Node]:
        if type(node) is XmlText:
            return []
        if node is self.top:
            return [self.root]
        found = [self._text(node, None)]
        for child in node:
            found += (child, self._text(node, child))
        return [each for each in found if each is not None]

    def child(self, node: Node, tag: str, /) -> Node | None:
        if node in self._revisited:
            if (node, tag) not in self._first_children:
                self._first_children[node, tag] = next(self._children(node, tag), None)
            return self._first_children[node, tag]
        if tag in self._one_tag and type(node) is _ELEMENT_TYPE:
            return next(node.iterchildren(self._one_tag[tag]), None)
        return next(self._children(node, tag), None)

    def children(self, node: Node, tag: str | None, /) -> list[Node]:
        return list(self._children(node, tag))

    def _children(self, node: Node, tag: str | None) -> Iterator[Node]:
        if node is self.top:
            return iter([self.root] if tag in (None, self.tag(self.root)) else [])
        if type(node) is XmlText or tag not in self._lxml_tags:
            return iter(())
        return self._named(node.iterchildren(*self._lxml_tags[tag]), tag)

    def descendant(self, node: Node, tag: str, /) -> Node | None:
        return next(self._descendants(node, tag), None)

    def descendants(self, node: Node, tag: str | None, /) -> list[Node]:
        return list(self._descendants(node, tag))

    def _descendants(self, node: Node, tag: str | None) -> Iterator[Node]:
        if type(node) is XmlText or tag not in self._lxml_tags:
            return iter(())
        search = self.root.iter if node is self.top else node.iterdescendants
        return self._named(search(*self._lxml_tags[tag]), tag)

    def _named(self, elements: Iterator[Node], tag: str | None) -> Iterator[Node]:
        return (each for each in elements if self.tag(each) == tag) if tag in self._ambiguous else elements

    def each(self, node: Node, tag: str, /) -> Iterable[Node]:
        return self.descendants(node, tag)

    def following(self, node: Node, tag: str | None, /) -> list[Node]:
        found: list[Node] = []
        while node is not None:
            if (sibling := self.next_sibling(node)) is None:
                node = self.parent(node)
                continue
            node = sibling
            if type(node) is not XmlText and tag in self._lxml_tags:
                found += self._named(node.iter(*self._lxml_tags[tag]), tag)
        return found

    def walk(self, node: Node, /) -> Iterable[Node]:
        return chain.from_iterable((child, *self.walk(child)) for child in self.contents(node))

    def texts(self, node: Node, /) -> Iterable[Node]:
        return [each for each in self.walk(node) if type(each) is XmlText]

    def with_text(self, node: Node, text: str, /) -> Node | None:
        return None

    def spare_nodes(self, top: Node, /) -> list[Node]:
        return []

    def select(self, node: Node, selector: str, /) -> list[Node]:
        return list(self._selecting(node, selector))

    def select_one(self, node: Node, selector: str, /) -> Node | None:
        return next(self._selecting(node, selector), None)

    def _selecting(self, node: Node, selector: str) -> Iterator[Node]:
        if selector not in self._selected:
            self._selected[selector] = frozenset(compiled_selector(selector)(self.root))
        return filter(self._selected[selector].__contains__, self._descendants(node, None))

    def xpath(self, node: Node, expression: str, /) -> list[Node | str] | str | float | bool:
        result = evaluate(self.root if node is self.top else node, expression, at_document=node is self.top)
        if isinstance(result, list):
            return [each for each in result if isinstance(each, str) or etree.iselement(each)]
        return result

    def new_text(self, text: str, /) -> Node:
        return XmlText(text)

    def text(self, node: Node, /) -> str:
        if type(node) is XmlText or node is self.top or len(node):
            return to_text(self.inside(node))
        return fold(node.text or "")

    def raw(self, node: Node, /) -> str:
        if type(node) is XmlText:
            return node.data
        if node is not self.top and not len(node):
            return node.text or ""
        return etree.tostring(self.root if node is self.top else node, method="text", encoding=str, with_tail=False)

    def source(self, node: Node, /) -> str:
        if type(node) is XmlText:
            return escape(node.data)
        return etree.tostring(self.root if node is self.top else node, encoding=str, with_tail=False)

    def inside(self, node: Node, omit: NodeTest | None = None) -> list[str]:
        """As `TextReader.inside`."""
        pieces: list[str] = []
        self.collect([node] if type(node) is XmlText else self.contents(node), pieces, omit)
        return pieces

    def collect(
        self, siblings: Iterable[Node], pieces: list[str], omit: NodeTest | None = None, stop: NodeTest | None = None
    ) -> bool:
        """As `TextReader.collect`. Lines end where the text's do, and digits are never joined across a tag."""
        for node in siblings:
            if omit is not None and omit(node):
                continue
            if type(node) is XmlText:
                pieces.append(node.data.replace("\n", LINE_BREAK))
                continue
            if stop is not None and stop(node):
                return True
            pieces.append(DIGIT_BREAK)
            if self.collect(self.contents(node), pieces, omit, stop):
                return True
            pieces.append(DIGIT_BREAK)
        return False


def _written(lxml_name: str, prefix: str | None) -> str:
    local = lxml_name.rpartition("}")[2]
    return f"{prefix}:{local}" if prefix else local
