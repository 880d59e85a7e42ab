"""The tree as lxml holds it, for XPath and for selectors. It is made when a page is first searched."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from lxml import etree

from .nodes import BaseNode, Comment, DocumentNode, Element, TextNode

_REFUSED = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_REFUSED_IN_NAMES = "\"&'<{"
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_XPATH_PART = re.compile(r""""[^"]*"|'[^']*'|(?<![\w.:-])(?:local-)?name\s*\(|[()]""")


class Held:
    """Each character that lxml refuses has a stand-in, one that the page does not use, so lengths stay true."""

    def __init__(self, document: DocumentNode) -> None:
        self._document = document
        used = set("".join(_strings(document)))
        names = {name for element in document.elements for name in (element.local, *element.attributes)}
        self._in_names = [each for each in _REFUSED_IN_NAMES if any(each in name for name in names)]
        spare = (chr(code) for code in range(0x10FFFD, 0xFFFF, -1) if chr(code) not in used)
        self._stand_ins = dict(zip([*filter(_REFUSED.match, used), *self._in_names], spare, strict=False))
        self._absent = next(spare, "\ufffd")
        self._originals = {ord(stand_in): original for original, stand_in in self._stand_ins.items()}
        self._names = {name: self.name(name) for name in names}
        self._nodes: dict[Any, BaseNode] = {}
        self._root = self._copy()

    def text(self, text: str) -> str:
        return _REFUSED.sub(lambda found: self._stand_ins.get(found[0], self._absent), text)

    def name(self, name: str) -> str:
        return self.text(name).translate({ord(each): self._stand_ins[each] for each in self._in_names})

    def _copy(self) -> Any:
        # In an HTML document lxml takes names such as `@click` and `xlink:href` as they are.
        document, names = self._document, self._names | {"xml:lang": _XML_LANG}
        text = self.text if self._stand_ins else str
        root = etree.HTMLParser().makeelement("html")
        held: dict[BaseNode | None, Any] = {}
        last = root
        for node in document.nodes:
            if isinstance(node, Element):
                own = root if node.parent is document else etree.SubElement(held[node.parent], self._names[node.local])
                for name, value in node.attributes.items():
                    own.set(names[name], text(value))
            elif isinstance(node, Comment):
                own = etree.Comment("")
                own.text = text(node.data)
                if node.parent is not document:
                    held[node.parent].append(own)
                elif node.number > document.elements[0].number:
                    last.addnext(own)
                    last = own
                else:
                    root.addprevious(own)
            else:
                if isinstance(node, TextNode) and node.parent:
                    if node.place:
                        held[node.parent.contents[node.place - 1]].tail = text(node.data)
                    else:
                        held[node.parent].text = text(node.data)
                continue
            held[node] = own
            self._nodes[own] = node
        return root

    @cached_property
    def _held(self) -> dict[BaseNode, Any]:
        return {node: own for own, node in self._nodes.items()}

    def elements(self, condition: str) -> set[Any]:
        """The elements of which an XPath condition holds."""
        return {self._nodes[own] for own in self._root.xpath(f"descendant-or-self::*[{self.text(condition)}]")}

    def xpath(self, node: BaseNode, expression: str) -> Any:
        key = (Held.xpath, expression, node is self._document)
        try:
            if key not in self._document.memo:
                self._document.memo[key] = self._compile(expression, "/" if node is self._document else "")
            run, results = self._document.memo[key]
            run(self._held.get(node, self._root))
        except etree.XPathError as error:
            raise ValueError(error) from None
        result = results.pop()
        if isinstance(result, list):
            return [found for item in result if (found := self._node(item)) is not None]
        return result.translate(self._originals) if isinstance(result, str) else result

    def _compile(self, expression: str, start: str) -> tuple[Any, list[Any]]:
        """lxml cannot start at the document, so the expression runs in a predicate there and hands its result out."""
        expression = self.text(expression)
        etree.XPath(expression)
        if self._in_names:
            expression = self._with_true_names(expression)
        results: list[Any] = []
        extensions: Any = {(None, "w4f-result"): lambda _, result: results.append(result)}
        wrapped = f"{start}self::node()[w4f-result(({expression}))]"
        return etree.XPath(wrapped, extensions=extensions, smart_strings=False), results

    def _with_true_names(self, expression: str) -> str:
        stand_ins = "".join(map(self._stand_ins.__getitem__, self._in_names))
        originals = "".join(f", {each!r}" for each in self._in_names)
        closers: list[str] = []

        def rewrite(found: re.Match[str]) -> str:
            if found[0] == ")":
                return closers.pop() if closers else ")"
            if found[0][0] in "ln":
                closers.append(f"), '{stand_ins}', concat(''{originals}))")
                return f"translate({found[0]}"
            if found[0] == "(":
                closers.append(")")
            return found[0]

        return _XPATH_PART.sub(rewrite, expression)

    def _node(self, item: Any) -> BaseNode | str | None:
        if isinstance(item, tuple):  # A namespace.
            return str(item[1])
        return item.translate(self._originals) if isinstance(item, str) else self._nodes.get(item)


def _strings(document: DocumentNode) -> Iterator[str]:
    for node in document.nodes:
        if isinstance(node, Element):
            yield from (node.local, *node.attributes, *node.attributes.values())
        elif isinstance(node, TextNode | Comment):
            yield node.data


def held(document: DocumentNode) -> Held:
    if Held not in document.memo:
        document.memo[Held] = Held(document)
    result: Held = document.memo[Held]
    return result
