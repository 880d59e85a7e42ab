"""Paths to the clicked nodes of an XML page. Its tags say what its nodes are, so a path simply names them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from ...hel.printer import quote
from ...hel.vocabulary import VALUES
from ...runtime.engines import Node
from ...runtime.extract import steps
from ..pages.occurrences import get_attr
from ..pages.page_index import PageIndex, Scope
from .marks import ScopedNodes

_BARE_NAME = re.compile(r"[a-z_]\w*(-\w+)*", re.ASCII)
# The attributes by which elements of one name say what they are, as a feed's links do.
_NAMING_ATTRIBUTES = ("rel", "name", "key", "type", "role", "lang", "xml:lang")


def paths(clicked: ScopedNodes, *, many: bool) -> Iterator[str]:
    """Paths from each scope to its nodes, best first. A list takes all the elements where the nodes' ways part."""
    lines = [(scope, _line(scope, node)) for scope, nodes in clicked.items() for node in nodes]
    scope, line = lines[-1]
    index, start = scope.index, "xml" if scope.is_page else ""
    if len({tuple(map(each.index.dom.tag, own)) for each, own in lines}) > 1:
        return
    depths = _repeated_depths(lines) if many else set()
    if many and not depths:
        return
    for picks in (_pick_by_attribute, _pick_by_position):
        yield start + "".join(
            _step(index, node) + ("[*]" if depth in depths else picks(index, node)) for depth, node in enumerate(line)
        )


def items_around(clicked: ScopedNodes) -> ScopedNodes:
    """For nodes in several elements of one name, the innermost of those that differ."""
    lines = [(scope, _line(scope, node)) for scope, nodes in clicked.items() for node in nodes]
    items: ScopedNodes = {}
    for depth in sorted(_repeated_depths(lines))[-1:] if len({len(line) for _, line in lines}) == 1 else ():
        for scope, line in lines:
            items.setdefault(scope, []).append(line[depth])
    return items


def _line(scope: Scope, node: Node) -> list[Node]:
    """The nodes from below the scope down to this one. A text that is all its element is read from that."""
    index = scope.index
    if index.is_text(node) and not index.dom.children(index.dom.parent(node), None):
        node = index.dom.parent(node)
    return list(takewhile(lambda each: each is not scope.node, index.ancestors_or_self(node)))[::-1]


def _repeated_depths(lines: Sequence[tuple[Scope, list[Node]]]) -> set[int]:
    """The depths at which the nodes have different positions; if there is none, the last at which a name repeats."""
    columns = list(zip(*([(scope.index, node) for node in line] for scope, line in lines), strict=False))
    positions = [{_namesakes(index, node).index(node) for index, node in column} for column in columns]
    repeated = [depth for depth, column in enumerate(columns) if any(len(_namesakes(*each)) > 1 for each in column)]
    return {depth for depth, own in enumerate(positions) if len(own) > 1} or set(repeated[-1:])


def _namesakes(index: PageIndex, node: Node) -> list[Node]:
    dom, parent = index.dom, index.dom.parent(node)
    if index.is_text(node):
        return steps.own_texts(index.page, parent)
    return [each for each in dom.children(parent, None) if dom.tag(each) == dom.tag(node)]


def _step(index: PageIndex, node: Node) -> str:
    if index.is_text(node):
        return ".pcdata"
    tag = index.dom.tag(node)
    return f".{tag}" if _BARE_NAME.fullmatch(tag) and tag not in (*VALUES, "pcdata") else f".tag({quote(tag)})"


def _pick_by_position(index: PageIndex, node: Node) -> str:
    at = _namesakes(index, node).index(node)
    return f"[{at}]" if at else ""


def _pick_by_attribute(index: PageIndex, node: Node) -> str:
    """A filter on an attribute that tells the element from the others of its name, or else its position."""
    others = [each for each in _namesakes(index, node) if each is not node and not index.is_text(each)]
    for name in _NAMING_ATTRIBUTES if others else ():
        value = index.dom.attr(node, name)
        if value and all(index.dom.attr(each, name) != value for each in others):
            return f"{{{get_attr(name)} == {quote(value)}}}"
    return _pick_by_position(index, node)
