"""What the part of the page around a value says about whether it is the wanted one."""

from __future__ import annotations

from collections.abc import Sequence
from math import log2
from statistics import fmean
from typing import NamedTuple

from ...runtime.engines import Node
from ..weights.induction import COSTS
from .page_index import PageIndex
from .texts import words

_BOILERPLATE_TAGS = frozenset({"nav", "footer", "aside"})
_BOILERPLATE_NAMES = words("breadcrumb breadcrumbs menu sidebar footer comment related share")
# A part of the page with four times the text, or more, is simply another part.
_MAX_DOUBLINGS = 2.0


class ShownValue(NamedTuple):
    """The nodes at which a value of a field stands, and the length of all that the field wants."""

    nodes: tuple[Node, ...]
    weight: int


def surrounding_costs(index: PageIndex, nodes: Sequence[Node], other_fields: Sequence[ShownValue]) -> list[float]:
    """A cost for each node at which a value stands.

    The fields of one item stand together, so a copy of the value costs more the further it is from their text.
    """
    distances = [_distance(index, node, other_fields) for node in nodes]
    excesses = [distance - min(distances) for distance in distances]
    return [
        COSTS["apart_from_other_fields"] * min(excess / _MAX_DOUBLINGS, 1)
        + COSTS["nearer_copy"] * (excess > 0)
        + COSTS["in_boilerplate"] * is_boilerplate(index, node)
        for node, excess in zip(nodes, excesses, strict=True)
    ]


def _distance(index: PageIndex, node: Node, other_fields: Sequence[ShownValue]) -> float:
    """The logarithm of the length of the text around the node and another field, on average."""
    shown = [each for each in other_fields if each.nodes]
    lengths = [min(index.length(index.common_ancestor(node, each)) for each in value.nodes) for value in shown]
    return fmean([log2(1 + each) for each in lengths], [value.weight for value in shown]) if shown else 0.0


def is_boilerplate(index: PageIndex, node: Node) -> bool:
    dom = index.dom
    for each in index.ancestors_or_self(index.element(node)):
        # What holds most of the page is no menu, whatever it is called.
        if 2 * index.length(each) > index.length(index.page.root):
            break
        if dom.tag(each) in _BOILERPLATE_TAGS or words(dom.attr(each, "class") or "") & _BOILERPLATE_NAMES:
            return True
    return False
