"""Paths that go by the markup alone: selectors, children and siblings."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from ....runtime.engines import Node
from ....runtime.extract import steps
from ...weights.induction import (
    ANCHORED_SHARE,
    COSTS,
    RISK_AMONG_COPIES,
    RISK_BELOW,
    RISK_BY_LABEL,
    RISK_ON_PAGE,
    UNCORROBORATED,
    WEAK_ANCHOR_COST,
)
from ..page_index import Scope
from ..selectors import MEANINGFUL_TAGS, FieldHints, ScoredSelector, css, selectors_of, tag_test
from .node_paths import NodePath, PathStep, path_cost, single_step

_STRUCTURES = frozenset({"table", "tr", "dl", "dt", "blockquote"})
# These nest and may hold most of a page, so a filter on their text is slow, and finds the outermost.
CONTAINER_TAGS = frozenset({"div", "table", "tbody", "tr", "td", "form", "section", "center", "ul"})

# The bounds of the search. Wider ones add time, and paths that never come first.
_MAX_SELECTORS, _MAX_COMBINED_SELECTORS, _MAX_ANCHORS, _MAX_PARENT_PATHS = 5, 3, 7, 30
_ANCHOR_LEVELS, _LEVELS_BEYOND, MAX_SIBLINGS = 14, 3, 200
_LONGEST_COPY = 200


class TreePaths:
    """The paths by markup to the nodes of one scope. The other kinds of path begin or end with these.

    `dot` begins a step such as `css` in this scope, and `descend` one that names a tag. `doubt` multiplies the cost of
    a text that may be this page's own.
    """

    def __init__(self, scope: Scope, hints: FieldHints) -> None:
        self.scope = scope
        self.index = scope.index
        self.page = scope.index.page
        self.dom = scope.index.dom
        self.hints = hints
        self.doubt = 1.0 if hints.corroborated else UNCORROBORATED
        self.dot = "" if scope.is_page else "."
        self.descend = "" if scope.is_page else ".."
        self._selectors: dict[Node, list[ScoredSelector]] = {}
        self._best: dict[Node, list[NodePath]] = {}
        self._anchors: dict[Node, list[tuple[ScoredSelector, NodePath]]] = {}

    def selectors_of(self, element: Node) -> list[ScoredSelector]:
        if element not in self._selectors:
            every = selectors_of(self.index, element, self.hints)
            self._selectors[element] = [
                scored for at, scored in enumerate(every) if at < _MAX_SELECTORS or scored.selector.isalnum()
            ]
        return self._selectors[element]

    def ancestors(self, node: Node) -> list[Node]:
        """The node and what lies around it inside the scope."""
        scope = self.scope.node
        return [
            each
            for each in self.index.ancestors_or_self(node)
            if each is not scope and self.index.contains(scope, each)
        ]

    def selecting(self, selector: str, cost: float, node: Node) -> list[NodePath]:
        found = self.index.select(self.scope.node, selector)
        risk = RISK_ON_PAGE if self.scope.is_page else 1.0
        if self._are_copies(found):
            risk *= RISK_AMONG_COPIES
        # On a whole page, it is luck if a tag that says nothing of its content is the only one.
        if self.scope.is_page and selector.isalnum() and selector not in (*MEANINGFUL_TAGS, *_STRUCTURES):
            cost += COSTS["plain_tag_on_page"]
        # An address tells where a link leads. Other parts of a page may have links there too.
        if self.scope.is_page and selector.startswith("a[href*="):
            cost += COSTS["href_on_page"]
        return single_step(self.dot + css(selector), cost, found, node, risk)

    def _are_copies(self, nodes: list[Node]) -> bool:
        """Whether these are some nodes with one text, so that it hardly matters which of them is taken."""
        if self.hints.many or len(nodes) < 2 or not 0 < self.index.length(nodes[0]) <= _LONGEST_COPY:
            return False
        length = self.index.length(nodes[0])
        return all(self.index.length(each) == length for each in nodes) and len(set(map(self.index.text, nodes))) == 1

    def to(self, node: Node) -> Iterator[NodePath]:
        if self.index.is_text(node):
            parent = self.dom.parent(node)
            last = self._child(parent, node)
            yield from (node_path + last for node_path in self.best(parent))
            return
        for scored in self.selectors_of(node):
            yield from self.selecting(scored.selector, scored.cost, node)
        anchors = [
            (path_cost(node_path) + 2 * COSTS["anchor_level"] * depth, depth, ancestor, scored, node_path)
            for depth, ancestor in enumerate(self.ancestors(node)[1:_ANCHOR_LEVELS])
            for scored, node_path in self._as_anchor(ancestor)
        ]
        near = [each for each in anchors if each[2] is self.dom.parent(node)]
        best = sorted(anchors, key=lambda each: each[0])[:_MAX_ANCHORS]
        for _, depth, ancestor, scored, (step,) in dict.fromkeys(best + near):
            node_path = (step._replace(cost=step.cost + COSTS["anchor_level"] * depth),)
            for own in self.selectors_of(node)[:_MAX_COMBINED_SELECTORS] if scored.cost < WEAK_ANCHOR_COST else ():
                cost = node_path[0].cost + COSTS["descendant_selector"] + own.cost * ANCHORED_SHARE
                yield from self.selecting(f"{scored.selector} {own.selector}", cost, node)
            yield from (node_path + rest for rest in self.descents(ancestor, node))
        if self.scope.is_page:
            yield (PathStep("html", COSTS["from_root"]), *self._children(self.page.root, node))
        else:
            yield from self.descents(self.scope.node, node, COSTS["unanchored_in_record"])

    def _as_anchor(self, element: Node) -> list[tuple[ScoredSelector, NodePath]]:
        if element not in self._anchors:
            self._anchors[element] = [
                (scored, node_path)
                for scored in self.selectors_of(element)[:_MAX_COMBINED_SELECTORS]
                for node_path in self.selecting(scored.selector, scored.cost, element)
            ]
        return self._anchors[element]

    def best(self, element: Node) -> list[NodePath]:
        if element is self.scope.node:
            return [()]
        if element not in self._best:
            self._best[element] = sorted(self.to(element), key=path_cost)[:_MAX_PARENT_PATHS]
        return self._best[element]

    def _child(self, parent: Node, node: Node) -> NodePath:
        if self.index.is_text(node):
            return single_step(".pcdata", COSTS["text_child"], steps.own_texts(self.page, parent), node)[0]
        tag = self.dom.tag(node)
        found = steps.rows(self.page, parent) if tag == "tr" else self.dom.children(parent, tag)
        return single_step("." + tag_test(tag), COSTS["child"], found, node)[0]

    def _children(self, top: Node, node: Node) -> NodePath:
        """The way down, child by child."""
        node_path: NodePath = ()
        while node is not top:
            parent = self.dom.parent(node)
            if self.dom.tag(node) == "tr" and self.dom.tag(parent) == "tbody" and parent is not top:
                table = self.dom.parent(parent)
                if self.dom.tag(table) == "table" and len(self.dom.children(table, None)) == 1:
                    parent = table
            node_path, node = self._child(parent, node) + node_path, parent
        return node_path

    def descents(self, top: Node, node: Node, extra_cost: float = 0.0) -> list[NodePath]:
        """The paths from a node to a descendant. `extra_cost` is added where no identifier anchors them."""
        if top is node:
            return [()]
        if self.index.is_text(node) and (parent := self.dom.parent(node)) is not top:
            return [node_path + self._child(parent, node) for node_path in self.descents(top, parent, extra_cost)]
        first, *rest = self._children(top, node)
        found = [(first._replace(cost=first.cost + extra_cost), *rest)]
        for scored in [] if self.index.is_text(node) else self.selectors_of(node):
            if rest or not scored.selector.isalnum():
                below = self.index.select(top, scored.selector)
                cost = COSTS["css_step"] + scored.cost * ANCHORED_SHARE + extra_cost
                found += single_step("." + css(scored.selector), cost, below, node, RISK_BELOW)
        return found

    def siblings(self, start: Node, node: Node, cost: float) -> list[NodePath]:
        test = self.dom.tag(node)
        found = list(islice(steps.siblings(self.page, start, test, forward=True), MAX_SIBLINGS))
        return single_step(
            f".next({'pcdata' if self.index.is_text(node) else tag_test(test)})", cost, found, node, RISK_BY_LABEL
        )

    def beyond(self, node: Node) -> Iterator[NodePath]:
        """Ways from a record to what follows it, as a `dd` follows its `dt`. They stop at the next record."""
        start, index = self.scope.node, self.index
        holder = next(
            (each for each in index.ancestors_or_self(node) if self.dom.parent(each) is self.dom.parent(start)), None
        )
        if holder is None or index.number[holder] < index.number[start]:
            return
        if index.is_text(holder):
            yield from self.siblings(start, holder, COSTS["text_after_record"])
            return
        for depth, ancestor in enumerate(index.ancestors_or_self(index.element(node))):
            for scored in self.selectors_of(ancestor):
                every = index.select(self.dom.parent(start), scored.selector)
                found = [each for each in every if index.number[start] < index.number[each] < index.end(holder)]
                test = tag_test(scored.selector) if scored.selector.isalnum() else css(scored.selector)
                for first in single_step(f"->{test}", COSTS["selector_after_record"] + scored.cost, found, ancestor):
                    yield from (first + rest for rest in self.descents(ancestor, node))
            if ancestor is holder or depth > _LEVELS_BEYOND:
                break
        # A list of siblings would run on through the later records.
        for first in [] if self.hints.many else self.siblings(start, holder, COSTS["sibling_after_record"]):
            yield from (first + rest for rest in self.descents(holder, node))
