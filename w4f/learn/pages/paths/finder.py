"""Gathers the paths of every kind to a node."""

from __future__ import annotations

from ....runtime.engines import Node
from ..page_index import Scope
from ..selectors import FieldHints
from .cells import CellPaths
from .icons import IconPaths
from .labels import LabelPaths
from .node_paths import NodePath, path_cost
from .own_text import TextPaths
from .tree import TreePaths


class PathFinder:
    """Generates paths to the nodes of one scope. The caller checks them by running them."""

    def __init__(self, scope: Scope, hints: FieldHints) -> None:
        self.scope = scope
        self.hints = hints
        self._tree = tree = TreePaths(scope, hints)
        by_label = LabelPaths(tree)
        by_header, by_text = CellPaths(tree, by_label), TextPaths(tree, by_label)
        self._kinds = (tree.to, by_label.to, by_label.through_section, by_header.to, by_text.to, IconPaths(tree).to)
        self._node_paths: dict[Node, list[NodePath]] = {}

    def node_paths(self, node: Node) -> list[NodePath]:
        """The paths from the scope to a node, cheapest first."""
        if node not in self._node_paths:
            if node is self.scope.node:
                found: list[NodePath] = [()]
            elif self.scope.index.contains(self.scope.node, node):
                found = [node_path for paths_to in self._kinds for node_path in paths_to(node)]
            else:
                found = list(self._tree.beyond(node))
            self._node_paths[node] = sorted(dict.fromkeys(found), key=path_cost)
        return self._node_paths[node]
