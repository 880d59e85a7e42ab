"""`PATTERN`: finds the elements that have a drawn shape.

Each child of an element is tried against each part of the pattern at most once. Nothing is searched for by
backtracking: the required parts are first placed from the right, which tells how much room the optional ones have.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from ..engines import TEXT, Node
from ..page import Page
from . import flow, steps

Captured: TypeAlias = tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Part:
    """A pattern node, or without a `test` a group. `keep` is its filter, and `written` its text in the spec."""

    written: str
    test: str | None = None
    children: tuple[Part, ...] = ()
    keep: Callable[[Page, Node, flow.Fence], bool] | None = None
    captures: bool = False
    optional: bool = False

    @cached_property
    def absent(self) -> Captured:
        return (None,) * (self.captures + sum(len(child.absent) for child in self.children))

    @cached_property
    def dispensable(self) -> bool:
        return self.optional or (self.test is None and all(child.dispensable for child in self.children))

    @cached_property
    def is_plain(self) -> bool:
        """Whether a node's tag alone settles that it matches."""
        return type(self.test) is str and not self.children and self.keep is None

    @cached_property
    def tests(self) -> tuple[str, ...]:
        """The tests of the children, through groups."""
        return tuple(test for child in self.children for test in (child.tests if child.test is None else [child.test]))


class Miss(NamedTuple):
    """Why an element is no match: `part` failed at or below `node`, after `passed` other parts had matched."""

    part: Part
    node: Node
    passed: int
    filtered: bool = False


def candidates(page: Page, context: Node, root: Part) -> list[Node]:
    return steps.below(page, context, root.test or "*")


def matches(page: Page, context: Node, root: Part, fence: flow.Fence | None) -> list[Captured]:
    """For each match below `context`, the element and then the node of each part that captures."""
    nodes = candidates(page, context, root)
    items = flow.Items(page, nodes, fence)
    return [(node, *found) for node in nodes if (found := _match(page, root, node, items, fence)) is not None]


def miss(page: Page, part: Part, node: Node) -> Miss | None:
    """The first required part that fails on a node which passes the test of `part`, by its nearest miss."""
    items = flow.Items(page, [node], None)
    if _match(page, part, node, items, None) is not None:
        return None
    if part.keep and not part.keep(page, node, items.fence(node)):
        return Miss(part, node, 0, filtered=True)
    row, position, passed = _Row(page, part, node, None), 0, 1
    for child in part.children:
        if child.dispensable:
            continue
        if (found := row.first(child, position, row.size)) is not None:
            position, passed = found[0], passed + 1
            continue
        tried = [row.nodes[at] for at in row.starts(child) if at >= position] if child.test else []
        inner = max(filter(None, (miss(page, child, each) for each in tried)), key=lambda m: m.passed, default=None)
        return inner._replace(passed=inner.passed + passed) if inner else Miss(child, node, passed)
    return Miss(part, node, passed)


def _match(page: Page, part: Part, node: Node, items: flow.Items, fence: flow.Fence | None) -> Captured | None:
    if part.keep and not part.keep(page, node, items.fence(node)):
        return None
    own = (node,) if part.captures else ()
    if not part.children:
        return own
    below = _Row(page, part, node, fence).place(part.children)
    return None if below is None else own + below


class _Row:
    """The children of one element, as the children of one part see them."""

    def __init__(self, page: Page, part: Part, node: Node, fence: flow.Fence | None) -> None:
        dom = page.dom
        self._page, self._fence = page, fence
        self.nodes = _with_texts(page, node) if TEXT in part.tests else dom.children(node, None)
        if dom.tag(node) == "table" and any(test == "tr" or isinstance(test, steps.CssSelector) for test in part.tests):
            self.nodes = self._through_row_groups(part)
        self.size = len(self.nodes)
        self._tags = list(map(dom.tag, self.nodes))
        self._passing: dict[tuple[type, str], tuple[list[int], flow.Items]] = {}
        self._ends: dict[tuple[Part, int], dict[int, Captured]] = {}

    def _through_row_groups(self, part: Part) -> list[Node]:
        dom = self._page.dom
        named = [steps.matcher(self._page, test) for test in part.tests if test != "*"]
        nodes = []
        for node in self.nodes:
            is_open = dom.tag(node) in steps.ROW_GROUPS and not any(passes(node) for passes in named)
            nodes += dom.children(node, "tr") if is_open else [node]
        return nodes

    def place(self, parts: tuple[Part, ...]) -> Captured | None:
        limits = [self.size]
        for part in reversed(parts):
            limit: int | None = limits[-1] if part.dispensable else self._last_start(part, limits[-1])
            if limit is None:
                return None
            limits.append(limit)
        limits.pop()
        position = 0
        captured: Captured = ()
        for part in parts:
            limit = limits.pop()
            position, own = (position < limit and self.first(part, position, limit)) or (position, part.absent)
            captured += own
        return captured

    def first(self, part: Part, position: int, limit: int) -> tuple[int, Captured] | None:
        """The first occurrence from `position` on that ends by `limit`."""
        if part.is_plain and part.test in self._tags[position : position + 1] and position < limit:
            return position + 1, (self.nodes[position],) if part.captures else ()
        starts = self.starts(part)
        for at in range(bisect_left(starts, position), bisect_left(starts, limit)):
            for end, captured in self._occurrences(part, starts[at]).items():
                if starts[at] < end <= limit:
                    return end, captured
        return None

    def _last_start(self, part: Part, limit: int) -> int | None:
        for start in reversed(self.starts(part)):
            if start < limit and (part.is_plain or any(end <= limit for end in self._occurrences(part, start))):
                return start
        return None

    def starts(self, part: Part) -> Sequence[int]:
        return range(self.size) if part.test is None else self._candidates(part.test)[0]

    def _candidates(self, test: str) -> tuple[list[int], flow.Items]:
        key = (type(test), test)
        if key not in self._passing:
            if test == "*" or isinstance(test, steps.CssSelector):
                passes = steps.matcher(self._page, test)
                positions = [at for at, node in enumerate(self.nodes) if passes(node)]
            else:
                positions = [at for at, tag in enumerate(self._tags) if tag == test]
            items = flow.Items(self._page, [self.nodes[at] for at in positions], self._fence)
            self._passing[key] = (positions, items)
        return self._passing[key]

    def _occurrences(self, part: Part, start: int) -> dict[int, Captured]:
        """Where `part` can end if it begins at `start`, the preferred end first."""
        key = (part, start)
        if key not in self._ends:
            self._ends[key] = self._group(part, start) if part.test is None else self._node(part, part.test, start)
        return self._ends[key]

    def _node(self, part: Part, test: str, start: int) -> dict[int, Captured]:
        positions, items = self._candidates(test)
        if steps.at(positions, bisect_left(positions, start)) != start:
            return {}
        found = _match(self._page, part, self.nodes[start], items, self._fence)
        return {} if found is None else {start + 1: found}

    def _group(self, group: Part, start: int) -> dict[int, Captured]:
        reached: dict[int, Captured] = {start: ()}
        for part in group.children:
            before, reached = reached, {}
            for position, captured in before.items():
                for at in range(position, self.size):
                    for end, own in self._occurrences(part, at).items():
                        if end > at:
                            reached.setdefault(end, captured + own)
                    if self._tags[at] != TEXT:
                        break
                if part.dispensable:
                    reached.setdefault(position, captured + part.absent)
        return reached


def _with_texts(page: Page, node: Node) -> list[Node]:
    dom = page.dom
    return [each for each in dom.contents(node) if dom.tag(each) != TEXT or dom.raw(each).strip()]
