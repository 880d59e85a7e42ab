"""Paths that go by the icon before a value, where that is all that tells the parts of a record apart."""

from __future__ import annotations

from collections.abc import Iterator

from ....runtime.engines import Node
from ....runtime.extract import steps
from ...weights.induction import COSTS
from ..page_index import PageIndex
from ..repeats import role_classes
from ..selectors import selectors_of, tag_test
from .node_paths import NodePath, PathStep
from .tree import TreePaths

_ICON_TAGS = ("svg", "i", "span")


def icon_of(index: PageIndex, node: Node) -> Node | None:
    """The empty element with which a text's element begins, or which stands just before it in a common one."""
    if index.is_text(node) or not index.length(node):
        return None
    dom = index.dom
    holder = dom.parent(node) if index.length(dom.parent(node)) == index.length(node) else node
    text = index.texts[index.text_range(node).start]
    firsts = (steps.at(dom.children(each, None), 0) for each in (node, holder))
    empty = (each for each in firsts if each is not None and dom.tag(each) in _ICON_TAGS and not index.length(each))
    return next((each for each in empty if index.number.get(each, len(index.nodes)) < index.number[text]), None)


class IconPaths:
    """The paths by icons to the nodes of one record."""

    def __init__(self, tree: TreePaths) -> None:
        self.tree = tree

    def to(self, node: Node) -> Iterator[NodePath]:
        index, scope = self.tree.index, self.tree.scope
        if scope.is_page or (icon := icon_of(index, node)) is None or role_classes(index, node):
            return
        way = "parent" if index.contains(node, icon) else "next"
        last = PathStep(f".{way}({tag_test(index.dom.tag(node))})", COSTS["label_parent"] + COSTS["sibling_of_label"])
        for selector, cost in selectors_of(index, icon, self.tree.hints):
            if not selector.isalnum() and index.select(scope.node, selector) == [icon]:
                yield from ((*start, last) for start in self.tree.selecting(selector, cost, icon))
