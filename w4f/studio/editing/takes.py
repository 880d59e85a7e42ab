"""What a field takes of its node: its text, its link, its picture, its source, or an attribute such as `@title`."""

from __future__ import annotations

import re
import unicodedata

from ...hel import nodes as n
from ...learn.pages.texts import is_truncated
from ...runtime.engines import TEXT, Node
from ...runtime.engines.readable import fold
from ...runtime.extract import images, markdown, visibility
from ..errors import Refusal
from ..trees import Tree

_VALUES = {
    "text": n.Value("txt"),
    "visible": n.Value("visible"),
    "link": n.Value("getAttr", n.Text("href")),
    "image": n.Value("getImage"),
    "markdown": n.Value("markdown"),
    "source": n.Value("src"),
}
TEXTS = ("text", "visible")
_ADDRESSES = ("link", "image", "@href", "@src")
_ADDRESS = re.compile(r"(?:https?://|[/?])\S+")
# The attribute that holds the value of an element without text: by its tag in HTML, and best first in XML.
_HTML_VALUE_ATTRIBUTES = {"meta": "content", "input": "value", "time": "datetime"}
_XML_VALUE_ATTRIBUTES = ("url", "src", "value", "content", "term")
_LABELS = ("aria-label", "title")
# Unicode's categories of pictographs, of the characters of icon fonts, and of the spaces between them.
_ICONS = ("So", "Co", "Zs")


def value_for(take: str) -> n.Value:
    if take.startswith("@"):
        return n.Value("getAttr", n.Text(take[1:]))
    if take not in _VALUES:
        raise Refusal(f"A field cannot take “{take}”.")
    return _VALUES[take]


def take_for(value: n.Value | None) -> str | None:
    """The take that a value stands for, if the studio has one."""
    for take in (each for each, own in _VALUES.items() if own == value):
        return take
    match value:
        case n.Value("getAttr", n.Text(name)):
            return f"@{name}"
    return None


def type_for(take: str) -> n.Type:
    return n.Type("Url" if take in _ADDRESSES else "str")


def source_node(tree: Tree, node: Node, take: str) -> Node | None:
    """The node that has what is to be taken: the link around or within a node, or the picture within it.

    An attribute may be that of an element which has the same text, as a link has that fills a heading.
    """
    if tree.page.format == "json":
        return node if take == "text" else None
    dom = tree.page.dom
    if take == "image":
        pictures = [node] if dom.tag(node) == "img" else dom.descendants(node, "img")
        return next((each for each in pictures if images.largest(tree.page, each)), None)
    if take == "link":
        near = [each for each in tree.around(node) if dom.tag(each) == "a"] + dom.descendants(node, "a")
        if tree.page.format == "xml":
            near.insert(0, node)
        return _first_with(tree, near, "href")
    return _first_with(tree, _with_same_text(tree, node), take[1:]) if take.startswith("@") else node


def read(tree: Tree, node: Node, take: str) -> str:
    """The value that a field would take from its `source_node`."""
    page = tree.page
    match take:
        case "text":
            return tree.text(node)
        case "visible":
            return visibility.text(page, node)
        case "image":
            return images.largest(page, node) or ""
        case "markdown":
            return markdown.markdown(page, node)
        case "source":
            return page.dom.source(node)
    return page.dom.attr(node, "href" if take == "link" else take[1:]) or ""


def offered(tree: Tree, node: Node) -> list[str]:
    """The takes that are of use at a node: those that find something, and differ from its text."""
    if tree.page.format == "json":
        return ["text"]
    dom, takes = tree.page.dom, ["text"]
    if tree.page.format == "html":
        if _hides_a_part(tree, node):
            takes.append("visible")
        takes += [take for take in ("link", "image") if source_node(tree, node, take) is not None]
        if tree.text(node) and dom.children(node, None):
            takes.append("markdown")
    elif source_node(tree, node, "link") is node:
        takes.append("link")
    elements = [each for each in _with_same_text(tree, node) if dom.tag(each) != TEXT]
    names = [f"@{name}" for each in elements[:1] for name in dom.attributes(each)]
    if "link" in takes and "@href" in names:
        names.remove("@href")
    return list(dict.fromkeys([*takes, "source", *names, *filter(None, [default_take(tree, node)])]))


def default_take(tree: Tree, node: Node) -> str:
    """What a click on a node most likely means. For an empty cell, that is the text which its column has."""
    if tree.page.format == "json":
        return "text"
    dom = tree.page.dom
    if tree.text(node):
        return (
            _label_take(tree, node)
            or full_text_take(tree, node)
            or ("visible" if _hides_a_part(tree, node) else "text")
        )
    if source_node(tree, node, "image") is not None:
        return "image"
    if source_node(tree, node, "link") is node:
        return "link"
    if dom.tag(node) == TEXT:
        return "text"
    if tree.page.format == "xml":
        names = [*_XML_VALUE_ATTRIBUTES, *dom.attributes(node)]
    else:
        names = [name for tag, name in _HTML_VALUE_ATTRIBUTES.items() if tag == dom.tag(node)]
    return next((f"@{name}" for name in names if dom.attr(node, name)), _label_take(tree, node) or "text")


def address_at(tree: Tree, node: Node) -> str | None:
    """The value of a node of JSON or XML, if it is an address that a crawl can follow."""
    if tree.page.format == "html" or len(tree.shown_children(node)) > 1:
        return None
    take = default_take(tree, node)
    value = read(tree, source_node(tree, node, take), take)
    return value if take == "link" or _ADDRESS.fullmatch(value) else None


def full_text_take(tree: Tree, node: Node) -> str | None:
    """The attribute that has the whole of a text that is cut short."""
    text = tree.text(node)
    start = text.rstrip(".… ")
    if tree.page.format == "json" or not start or not is_truncated(text):
        return None
    dom = tree.page.dom
    for element in (each for each in _with_same_text(tree, node) if dom.tag(each) != TEXT):
        for name, value in dom.attributes(element).items():
            if (whole := fold(value)).startswith(start) and whole not in (start, text):
                return f"@{name}"
    return None


def _label_take(tree: Tree, node: Node) -> str | None:
    """The attribute that says in words what an icon or a row of stars shows. An empty cell is no icon."""
    dom = tree.page.dom
    if tree.page.format != "html" or any(unicodedata.category(each) not in _ICONS for each in tree.text(node)):
        return None
    elements = [each for each in _with_same_text(tree, node) if dom.tag(each) not in (TEXT, "td", "th")]
    return next((f"@{name}" for name in _LABELS for each in elements if dom.attr(each, name)), None)


def _hides_a_part(tree: Tree, node: Node) -> bool:
    return tree.page.format == "html" and visibility.text(tree.page, node) not in ("", tree.text(node))


def _with_same_text(tree: Tree, node: Node) -> list[Node]:
    """A node, the elements that fill it, and those that it fills. An empty one is alone."""
    found = [node]
    if not tree.text(node):
        return found
    while len(children := tree.shown_children(found[-1])) == 1:
        found += children
    for outer in tree.around(node)[1:]:
        if len(tree.shown_children(outer)) > 1:
            break
        found.append(outer)
    return found


def _first_with(tree: Tree, nodes: list[Node], attribute: str) -> Node | None:
    dom = tree.page.dom
    return next((each for each in nodes if dom.tag(each) != TEXT and dom.attr(each, attribute) is not None), None)
