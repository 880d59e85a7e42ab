"""The `turbohtml` engine. Where its library has the very function, that is bound here, to save a call."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain, islice
from operator import attrgetter

import turbohtml
from turbohtml import Axis, Element, NodeFilter, NodeIterator, Text, XPath

from .. import MAX_DEPTH, TEXT, Node, is_shadow_root, too_deep, xml_encoding
from ..readable import LEFT_OUT, LEFT_OUT_OF_SVG, TextReader, fold, to_text

_CHILDREN = Axis.CHILDREN
_DECLARES_CHARSET = "meta[charset], meta[http-equiv=content-type i][content*=charset i]"
_MAY_BE_LEFT_OUT = ",".join(sorted(LEFT_OUT | LEFT_OUT_OF_SVG))
_ASIDES = NodeFilter.SHOW_COMMENT | NodeFilter.SHOW_PROCESSING_INSTRUCTION
# turbohtml flattens what lies deeper than it keeps, without a word.
_TOO_DEEP = XPath("/*" * (MAX_DEPTH + 1))
_SUSPECT_DEPTH = 100
# Up to this length, most pages have too few elements to be too deep, which is quicker to tell.
_TINY_PAGE = 16_384
_ENOUGH_ELEMENTS = XPath(f"/descendant::*[{MAX_DEPTH}]")
# A node that is held takes over 100 bytes. Up to this length, a list is worth that for its speed.
_LONG_LIST = 16_384
bytes(2**22)  # Once glibc has freed so large a block, it keeps a tree's memory for the next page, which saves time.


def _one_by_one(node: Node) -> Iterable[Node]:
    """The node's children. A loop over the node itself would hold them all at once."""
    return iter(node) if len(node) < _LONG_LIST else chain([node[0]], node[0].next_siblings)


reader = TextReader(Text, Element, _one_by_one)
attr: Callable[[Node, str], str | None] = Element.attr
parent: Callable[[Node], Node | None] = attrgetter("parent")
next_sibling: Callable[[Node], Node | None] = attrgetter("next_sibling")
previous_sibling: Callable[[Node], Node | None] = attrgetter("previous_sibling")
contents: Callable[[Node], list[Node]] = list
descendant: Callable[[Node, str], Node | None] = turbohtml.Node.find
descendants: Callable[[Node, str | None], list[Node]] = turbohtml.Node.find_all
walk: Callable[[Node], Iterable[Node]] = attrgetter("descendants")
select: Callable[[Node, str], list[Node]] = turbohtml.Node.select
select_one: Callable[[Node, str], Node | None] = turbohtml.Node.select_one
new_text: Callable[[str], Node] = Text
raw: Callable[[Node], str] = attrgetter("text")
source: Callable[[Node], str] = attrgetter("html")


def parse(markup: str | bytes, encoding: str | None, /) -> tuple[Node, Node, str]:
    document: Node = _parse_as(markup, encoding) if encoding else None
    if document is None:
        document = _parse_as(markup, None)
        declared = xml_encoding(markup) if isinstance(markup, bytes) else None
        if declared and declared.lower() != document.encoding.lower() and not document.select_one(_DECLARES_CHARSET):
            document = _parse_as(markup, declared) or document
    if (len(markup) >= _TINY_PAGE or _ENOUGH_ELEMENTS(document)) and _is_too_deep(document):
        raise too_deep()
    has_shadow_roots = False
    for template in document.find_all("template"):
        if template.namespace is not turbohtml.Namespace.HTML:
            continue
        if is_shadow_root(template.attr("shadowrootmode")) and type(host := template.parent) is Element:
            host.extend([node for content in template for node in content])
            template.extract()
            has_shadow_roots = True
        else:
            template.clear()
    if has_shadow_roots:
        document.root.normalize()
    return document, document.root, document.encoding or "utf-8"


def _is_too_deep(document: Node) -> bool:
    """On a page that is, a long run of elements lies below the suspect depth. So samples can clear most pages."""
    stride = MAX_DEPTH - _SUSPECT_DEPTH
    for element in islice(document.iter_elements(), stride, None, stride):
        if len(list(element.ancestors)) >= _SUSPECT_DEPTH:
            return bool(_TOO_DEEP(document))
    return False


def _parse_as(markup: str | bytes, encoding: str | None) -> Node | None:
    """The document, or `None` if the encoding is unknown."""
    try:
        return turbohtml.parse(
            markup, encoding=encoding, detect_encoding=True, positions=False, allow_declarative_shadow_roots=False
        )
    except LookupError:
        return None


def tidy(root: Node, drop: str | None, ignore: tuple[str, ...], /) -> None:
    if drop:
        root.remove(drop)
    for name in ignore:
        for element in root.find_all(name):
            element.unwrap()
    asides = list(NodeIterator(root, _ASIDES))
    for aside in asides:
        aside.extract()
    if asides or drop or ignore:
        root.normalize()


def comments(top: Node, /) -> Iterable[tuple[Node, str]]:
    found: Iterable[Node] = NodeIterator(top, NodeFilter.SHOW_COMMENT)
    return [(comment.parent, comment.data) for comment in found]


def splits_text(root: Node, /) -> bool:
    for aside in NodeIterator(root, _ASIDES):
        if type(before := aside.previous_sibling) is Text and not before.data.isspace():
            for after in aside.next_siblings:
                if type(after) is Element:
                    break
                if type(after) is Text and not after.data.isspace():
                    return True
    return False


def tag(node: Node, /) -> str:
    kind = type(node)
    name: str = node.tag.lower() if kind is Element else TEXT if kind is Text else "#other"
    return name


def attributes(element: Node, /) -> dict[str, str]:
    return {name: element.attr(name) or "" for name in element.attrs}


def child(node: Node, tag: str, /) -> Node | None:
    return node.find(tag, axis=_CHILDREN)


def children(node: Node, tag: str | None, /) -> list[Node]:
    found: list[Node] = node.find_all(tag, axis=_CHILDREN)
    return found


def each(node: Node, tag: str, /) -> Iterable[Node]:
    found: list[Node] = node.find_all(tag, limit=_LONG_LIST)
    return found if len(found) < _LONG_LIST else node.iter_elements(tag)


def following(node: Node, tag: str | None, /) -> list[Node]:
    found: list[Node] = node.find_all(tag, axis=Axis.FOLLOWING)
    return found


def texts(node: Node, /) -> Iterable[Node]:
    return () if type(node) is Text else NodeIterator(node, NodeFilter.SHOW_TEXT)


def with_text(node: Node, text: str, /) -> Node | None:
    return node.find(text=text)


def spare_nodes(top: Node, /) -> list[Node]:
    """turbohtml has 65,535 slots for the nodes in use, and reuses all but the first 16,384. While none is free, every
    node that is looked at takes room in a second table for good."""
    return list(islice(texts(top), 16_384, 16_384 + 256))


def xpath(node: Node, expression: str, /) -> list[Node | str] | str | float | bool:
    try:
        result: list[Node | str] | str | float | bool = node.xpath(expression)
    except TypeError as error:
        raise ValueError(error) from None
    return result


def text(node: Node, /) -> str:
    if node.find() is None:
        whole: str = node.text.strip()
    else:
        # No edge matters if all the text is in one piece that counts, as in `<td><a>Tea</a></td>`.
        whole = next(pieces := node.stripped_strings, "")
        if next(pieces, None) is not None or node.select_one(_MAY_BE_LEFT_OUT) is not None:
            return to_text(reader.inside(node))
    # The space is the only whitespace that counts as printable, and no invisible character does.
    return whole if whole.isprintable() and "  " not in whole else fold(whole)
