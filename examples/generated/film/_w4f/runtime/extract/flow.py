"""`->` and the fence.

A search under a fence runs once a page and is then cut by node number, so that it takes the same time however far
the next hit lies. The page is numbered only when a search has to leave its node's subtree, and has a hit somewhere.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import count

from ..engines import Node
from ..page import SPARE_NODES, Page
from . import steps

_ROOM = 2**32


class Order(dict[Node, int]):
    """Numbers that rise in document order. Texts and comments get theirs, between the elements', when asked for."""

    def __init__(self, page: Page) -> None:
        super().__init__(zip(page.dom.descendants(page.top, None), count(_ROOM, _ROOM)))
        page.memo.pop(SPARE_NODES, None)
        self._dom = page.dom
        self.size = (len(self) + 1) * _ROOM

    def __missing__(self, node: Node) -> int:
        leaves = [node]
        while (after := steps.beyond(self._dom, leaves[-1])) is not None and after not in self:
            leaves.append(after)
        self.update(zip(leaves, count((self.size if after is None else self[after]) - len(leaves))))
        return self[node]

    def end(self, node: Node) -> int:
        """The number of the first node after the subtree of `node`."""
        return self.size if (after := steps.beyond(self._dom, node)) is None else self[after]


class Fence:
    """Where `->` stops. It is worked out when it is first asked for."""

    __slots__ = ("_item", "_items", "_stop", "outer")

    def __init__(self, outer: Fence | None, items: Items | None, item: Node, stop: int | None = None) -> None:
        self.outer = outer
        self._items = items
        self._item = item
        self._stop = stop

    def stop(self, order: Order) -> int:
        if self._stop is None:
            assert self._items is not None
            own = self._items.stop(order, self._item)
            self._stop = own if self.outer is None else min(own, self.outer.stop(order))
        return self._stop


class Items:
    """The candidates of one step, each of which fences the one before it."""

    __slots__ = ("_candidates", "_numbers", "_outer", "_page")

    def __init__(self, page: Page, candidates: Sequence[Node], outer: Fence | None) -> None:
        self._page = page
        self._candidates = candidates
        self._outer = outer
        self._numbers: list[int] | None = None

    def fence(self, item: Node) -> Fence:
        return Fence(self._outer, self, item)

    def stop(self, order: Order, item: Node) -> int:
        parent = self._page.dom.parent
        if self._numbers is None:
            self._numbers = sorted(order[node] for node in self._candidates if parent(node) is not None)
        later = bisect_left(self._numbers, order.end(item))
        return min(order.end(parent(item)), self._numbers[later] if later < len(self._numbers) else order.size)


def flow(page: Page, node: Node, test: str, fence: Fence | None) -> Iterator[Node]:
    """The nodes that pass `test` below `node`, and then after it up to the fence."""
    nodes, numbers = page.once(_hits, type(test), test)
    if not nodes or page.dom.parent(node) is None:  # A string from XPath stands nowhere.
        return iter(())
    order = page.once(Order)
    stop = order.size if fence is None else max(order.end(node), fence.stop(order))
    return map(nodes.__getitem__, range(bisect_left(numbers, order[node] + 1), bisect_left(numbers, stop)))


def first(page: Page, node: Node, test: str, fence: Fence | None) -> Node | None:
    """The first of `flow`. Most often it lies inside the node, and then the page need not be numbered."""
    if isinstance(test, steps.CssSelector):
        inside = page.dom.select_one(node, str(test))
    else:
        inside = steps.at(steps.below(page, node, test), 0)
    return next(flow(page, node, test, fence), None) if inside is None else inside


def is_before(page: Page, node: Node, fence: Fence) -> bool:
    order = page.once(Order)
    return order[node] < fence.stop(order)


def _hits(page: Page, kind: type, test: str) -> tuple[list[Node], list[int]]:
    """`kind` keeps a tag and a selector of the same spelling apart."""
    nodes = steps.below(page, page.top, test)
    return nodes, list(map(page.once(Order).__getitem__, nodes)) if nodes else []
