"""A path to one node, as steps that each know the node's position among their results."""

from __future__ import annotations

from collections.abc import Sequence
from math import log2
from typing import NamedTuple

from ....runtime.engines import Node
from ...weights.induction import COSTS

# A node further from the end than this is not counted from there.
_MAX_FROM_END = 3
# More nodes than this are as a rule a list, whose length differs from page to page.
_FEW = 4


class PathStep(NamedTuple):
    """One step of a path, without its index. The wanted node is `at` this position `among` the step's results."""

    step: str
    cost: float
    at: int = 0
    among: int = 1
    # How much a position among these nodes is to be feared: siblings keep their order better than a page does.
    risk: float = 1.0

    def picks(self) -> list[tuple[str, float]]:
        """The ways to pick the node, from the start and from the end."""
        if self.among == 1:
            return [(self.step, self.cost)]
        back = self.among - self.at
        crowd = COSTS["position_among_many"] * max(log2(self.among / _FEW), 0)
        if self.at == 0:
            index, cost = "", COSTS["first_of_several"] + COSTS["first_of_many"] * log2(self.among)
        else:
            index, cost = f"[{self.at}]", COSTS["position"] + COSTS["late_position"] * log2(self.at + 1) + crowd
        found = [(self.step + index, self.cost + self.risk * cost)]
        if back <= _MAX_FROM_END:
            cost = COSTS["position_from_end"] + COSTS["far_from_end"] * log2(back) + crowd
            found.append((f"{self.step}[-{back}]", self.cost + self.risk * cost))
        return found


NodePath = tuple[PathStep, ...]


def render(node_path: NodePath) -> list[tuple[str, float]]:
    """The texts of a path, with their costs. At most one step counts from the end."""
    picks = [path_step.picks() for path_step in node_path]
    plain = [each[0] for each in picks]
    variants = [plain] + [[*plain[:at], each[1], *plain[at + 1 :]] for at, each in enumerate(picks) if len(each) > 1]
    return [("".join(step for step, _ in each), sum(cost for _, cost in each)) for each in variants]


def path_cost(node_path: NodePath) -> float:
    return sum([each.cost if each.among == 1 else min([cost for _, cost in each.picks()]) for each in node_path])


def single_step(step: str, cost: float, found: Sequence[Node], node: Node, risk: float = 1.0) -> list[NodePath]:
    """The path of one step, if the step finds the node at all."""
    try:
        return [(PathStep(step, cost, found.index(node), len(found), risk),)]
    except ValueError:
        return []
