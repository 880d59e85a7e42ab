"""The paths that lead to a node, each with a cost: the lower, the likelier it is to hold on other pages."""

from .cells import column_names, has_heading
from .finder import PathFinder
from .icons import icon_of
from .node_paths import NodePath, PathStep, render

__all__ = ["NodePath", "PathFinder", "PathStep", "column_names", "has_heading", "icon_of", "render"]
