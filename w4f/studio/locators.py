"""The way to one node, in HEL, XPath and CSS."""

from __future__ import annotations

import json
import re
from itertools import islice
from typing import Any

from ..hel import nodes as n
from ..hel.printer import quote, show
from ..hel.vocabulary import HTML_TAGS, VALUES, is_known_tag
from ..proof.glimpses import shorten
from ..runtime.engines import TEXT, Node
from .trees import JsonTree, Tree

PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
_BARE_XML_NAME = re.compile(r"[a-z]+")
_MAX_SOURCE = 4000


def describe(tree: Tree, node: Node) -> dict[str, Any]:
    if isinstance(tree, JsonTree):
        query = "".join(_json_step(key) for key in tree.json_path(node)).removeprefix(".")
        # An object or an array may be the whole of a large page.
        pieces = islice(json.JSONEncoder(ensure_ascii=False, indent=2).iterencode(node.value), _MAX_SOURCE)
        return {"hel": f"json {quote(query or '@')}", "source": shorten("".join(pieces), _MAX_SOURCE)}
    if tree.page.format == "xml":
        path = n.Path((n.Step("xml"), *_child_steps(tree, tree.around(node))), rooted=True)
        return {"hel": show(path), "source": shorten(tree.page.dom.source(node), _MAX_SOURCE)}
    return {
        "hel": show(hel_path(tree, node)),
        "xpath": xpath(tree, node),
        "css": css(tree, node),
        "source": shorten(tree.page.dom.source(node), _MAX_SOURCE),
    }


def tag_test(tag: str) -> n.Tag:
    if tag == TEXT:
        return n.Tag("pcdata")
    return n.Tag(tag, quoted=not (is_known_tag(tag) and PLAIN_NAME.fullmatch(tag)))


def hel_path(tree: Tree, node: Node) -> n.Path:
    return n.Path((n.Step("html"), *_child_steps(tree, tree.around(node)[:-1])), rooted=True)


def _json_step(key: str | int) -> str:
    if isinstance(key, int):
        return f"[{key}]"
    return f".{key if key.isidentifier() and key.isascii() else json.dumps(key, ensure_ascii=False)}"


def _child_steps(tree: Tree, lineage: list[Node]) -> list[n.Step]:
    """The steps down to the first of these nodes, through the others."""
    dom = tree.page.dom
    steps = []
    for each in reversed(lineage):
        tag = dom.tag(each)
        alike = [other for other in tree.shown_children(dom.parent(each)) if dom.tag(other) == tag or other is each]
        at = _position(each, alike)
        # In XML, any name may stand bare that is no word of the language.
        is_bare = tree.page.format == "xml" and _BARE_XML_NAME.fullmatch(tag) and tag not in (*VALUES, "pcdata")
        steps.append(n.Step("child", n.Tag(tag) if is_bare else tag_test(tag), index=n.Index((at,)) if at else None))
    return steps


def xpath(tree: Tree, node: Node) -> str:
    dom = tree.page.dom
    steps, foreign = ["/html"], False
    for each in reversed(tree.around(node)[:-1]):
        tag, parent = dom.tag(each), dom.parent(each)
        foreign = foreign or tag in ("svg", "math")
        if tag == TEXT:
            name, alike = "text()", [other for other in dom.contents(parent) if dom.tag(other) == TEXT]
        elif foreign or tag not in HTML_TAGS:  # A bare name finds no element of another namespace.
            name, alike = "*", dom.children(parent, None)
        else:
            name, alike = tag, dom.children(parent, tag)
        steps.append(f"{name}[{_position(each, alike) + 1}]" if len(alike) > 1 else name)
    return "/".join(steps)


def css(tree: Tree, node: Node) -> str:
    """For a text, the selector of its element."""
    dom = tree.page.dom
    steps = []
    for each in tree.around(node)[dom.tag(node) == TEXT :]:
        tag, key = dom.tag(each), dom.attr(each, "id") or ""
        if PLAIN_NAME.fullmatch(key) and len(dom.select(tree.page.top, f"#{key}")) == 1:
            steps.append(f"#{key}")
            break
        siblings = dom.children(dom.parent(each), None)
        name = tag if tag in HTML_TAGS else ""
        alone = name and sum(dom.tag(other) == tag for other in siblings) == 1
        steps.append(name if alone else f"{name}:nth-child({_position(each, siblings) + 1})")
    return " > ".join(reversed(steps))


def _position(node: Node, nodes: list[Node]) -> int:
    return next(at for at, each in enumerate(nodes) if each is node)
