"""The `lxml` engine: html5lib builds the tree, and lxml holds it for XPath and for cssselect's selectors.

Nodes are numbered in document order, so a search below a node is a slice of a search of the whole page.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from operator import attrgetter

from .. import Node
from ..readable import TextReader, to_text
from .css import selected
from .nodes import TRUE_CASE, BaseNode, Comment, Doctype, Element, TextNode
from .parser import build
from .xpath import held

_NUMBER = attrgetter("number")
_VOID_TAGS = "area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr"
_VOID = frozenset(_VOID_TAGS.split())
_UNESCAPED = frozenset({"iframe", "noembed", "noframes", "plaintext", "script", "style", "xmp"})
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\xa0": "&nbsp;"})
_IN_ATTRIBUTE = _IN_TEXT | {ord('"'): "&quot;"}

reader = TextReader(TextNode, Element)


def parse(markup: str | bytes, encoding: str | None, /) -> tuple[Node, Node, str]:
    document, encoding = build(markup, encoding)
    return document, document.elements[0], encoding


def tidy(root: Node, drop: str | None, ignore: tuple[str, ...], /) -> None:
    dropped = set(select(root, drop)) if drop else set()
    for element in reversed(root.document.elements):  # Children are done before their parent takes them over.
        kept: list[BaseNode] = []
        for node in element.contents:
            if not isinstance(node, Comment) and node not in dropped:
                kept += node.contents if node.tag in ignore else [node]
        element.adopt(kept)
    root.document.settle()


def comments(top: Node, /) -> Iterable[tuple[Node, str]]:
    return [(node.parent, node.data) for node in top.below() if isinstance(node, Comment)]


def splits_text(root: Node, /) -> bool:
    """Tidying costs little beside html5lib's parsing, so it is never spared."""
    return True


def tag(node: Node, /) -> str:
    name: str = (node or BaseNode).tag
    return name


def attr(element: Node, name: str, /) -> str | None:
    found: dict[str, str] = element.attributes
    return found[name] if name in found else found.get(name.lower(), found.get(TRUE_CASE.get(name.lower(), name)))


def attributes(element: Node, /) -> dict[str, str]:
    return dict(element.attributes)


def parent(node: Node, /) -> Node | None:
    return node.parent


def next_sibling(node: Node, /) -> Node | None:
    return node.document.nodes[node.end] if node.parent and node.end < node.parent.end else None


def previous_sibling(node: Node, /) -> Node | None:
    return node.parent.contents[node.place - 1] if node.parent and node.place else None


def contents(node: Node, /) -> list[Node]:
    return list(node.contents)


def child(node: Node, tag: str, /) -> Node | None:
    return next((each for each in node.contents if each.tag == tag), None)


def children(node: Node, tag: str | None, /) -> list[Node]:
    return [each for each in node.contents if isinstance(each, Element) and tag in (None, each.tag)]


def descendant(node: Node, tag: str, /) -> Node | None:
    return _first_inside(node, _tagged(node, tag))


def descendants(node: Node, tag: str | None, /) -> list[Node]:
    return _inside(node, _tagged(node, tag))


def each(node: Node, tag: str, /) -> Iterable[Node]:
    return descendants(node, tag)


def following(node: Node, tag: str | None, /) -> list[Node]:
    found = _tagged(node, tag)
    return found[bisect_left(found, node.end, key=_NUMBER) :]


def walk(node: Node, /) -> Iterable[Node]:
    found: list[Node] = node.below()
    return found


def texts(node: Node, /) -> Iterable[Node]:
    return [each for each in node.below() if isinstance(each, TextNode)]


def with_text(node: Node, text: str, /) -> Node | None:
    """Here nothing is quicker than listing the texts, so there is no short cut."""
    return None


def spare_nodes(top: Node, /) -> list[Node]:
    return []


def select(node: Node, selector: str, /) -> list[Node]:
    return _inside(node, [] if isinstance(node, TextNode) else selected(node.document, selector))


def select_one(node: Node, selector: str, /) -> Node | None:
    return _first_inside(node, [] if isinstance(node, TextNode) else selected(node.document, selector))


def xpath(node: Node, expression: str, /) -> list[Node | str] | str | float | bool:
    result: list[Node | str] | str | float | bool = held(node.document).xpath(node, expression)
    return result


def new_text(text: str, /) -> Node:
    return TextNode(text)


def text(node: Node, /) -> str:
    return to_text(reader.inside(node))


def raw(node: Node, /) -> str:
    return node.data if isinstance(node, TextNode) else "".join(each.data for each in texts(node))


def source(node: Node, /) -> str:
    return "".join(_serialised(node))


def _tagged(node: BaseNode, tag: str | None) -> list[Element]:
    """The elements with that tag on the node's page. A text from `new_text` is on none."""
    if isinstance(node, TextNode) and node.parent is None:
        return []
    return node.document.elements if tag is None else node.document.by_tag.get(tag, [])


def _inside(node: BaseNode, found: list[Element]) -> list[Element]:
    return found[bisect_left(found, node.number + 1, key=_NUMBER) : bisect_left(found, node.end, key=_NUMBER)]


def _first_inside(node: BaseNode, found: list[Element]) -> Element | None:
    at = bisect_left(found, node.number + 1, key=_NUMBER)
    return found[at] if at < len(found) and found[at].number < node.end else None


def _serialised(top: BaseNode) -> Iterator[str]:
    pending: list[BaseNode | str] = [top]
    while pending:
        match node := pending.pop():
            case str():
                yield node
            case TextNode(data=data, parent=around):
                is_raw = node is not top and isinstance(around, Element) and around.name in _UNESCAPED
                yield data if is_raw else data.translate(_IN_TEXT)
            case Comment(data=data):
                yield f"<!--{data}-->"
            case Doctype(name=name):
                yield f"<!DOCTYPE {name}>"
            case Element():
                yield _start_tag(node)
                if node.name not in _VOID:
                    pending += [f"</{node.local}>", *reversed(node.contents)]
            case _:
                pending += reversed(node.contents)


def _start_tag(element: Element) -> str:
    written = "".join(f' {name}="{value.translate(_IN_ATTRIBUTE)}"' for name, value in element.attributes.items())
    first = element.contents[0] if element.name in ("pre", "listing", "textarea") and element.contents else None
    if isinstance(first, TextNode) and first.data.startswith("\n"):
        return f"<{element.local}{written}>\n"  # A parser drops the first line break in these.
    return f"<{element.local}{written}>"
