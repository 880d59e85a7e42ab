"""The paths that lead to a node, each with a cost: the lower, the likelier it is to hold on other pages.

Costs are on one scale throughout. A label or a meaningful identifier is about 1, a further step about 1, a position
2 or more, and anything generated 6 or more.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from math import log2
from typing import NamedTuple

from ...hel.printer import quote
from ...runtime.engines import Node
from ...runtime.extract import labels, steps, tables
from ..weights import UNSTABLE_COST
from .page_index import Scope
from .selectors import FieldHints, ScoredSelector, css, selectors_of, tag_test
from .substrings import escaped, generalised
from .texts import QUALIFIERS, words

_LABEL_TAGS = frozenset({"dt", "th", "label", "legend"})
_EMPHASIS_TAGS = frozenset({"b", "strong", "h2", "h3", "h4", "h5", "h6"})
_STRUCTURES = frozenset({"table", "tr", "dl", "dt", "blockquote"})
# These nest and may hold most of a page, so a filter on their text is slow, and finds the outermost.
_CONTAINER_TAGS = frozenset({"div", "table", "tbody", "tr", "td", "form", "section", "center", "ul"})
_LONGEST_LABEL = 50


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
        if self.at == 0:
            found = [(self.step, self.cost + self.risk * (0.3 + 0.15 * log2(self.among)))]
        else:
            found = [(f"{self.step}[{self.at}]", self.cost + self.risk * (1.2 + 0.6 * log2(self.at + 1)))]
        if back <= 3:
            found.append((f"{self.step}[-{back}]", self.cost + self.risk * (1.5 + 0.9 * log2(back))))
        return found


NodePath = tuple[PathStep, ...]


def render(node_path: NodePath) -> list[tuple[str, float]]:
    """The texts of a path, with their costs. At most one step counts from the end."""
    picks = [path_step.picks() for path_step in node_path]
    plain = [each[0] for each in picks]
    variants = [plain] + [[*plain[:at], each[1], *plain[at + 1 :]] for at, each in enumerate(picks) if len(each) > 1]
    return [("".join(step for step, _ in each), sum(cost for _, cost in each)) for each in variants]


def _cost(node_path: NodePath) -> float:
    return sum(min(cost for _, cost in path_step.picks()) for path_step in node_path)


def _single_step(step: str, cost: float, found: Sequence[Node], node: Node, risk: float = 1.0) -> list[NodePath]:
    """The path of one step, if the step finds the node at all."""
    try:
        return [(PathStep(step, cost, found.index(node), len(found), risk),)]
    except ValueError:
        return []


class PathFinder:
    """Generates paths to the nodes of one scope. The caller checks them by running them."""

    def __init__(self, scope: Scope, hints: FieldHints) -> None:
        self.scope = scope
        self.index = scope.index
        self.page = scope.index.page
        self.dom = scope.index.dom
        self.hints = hints
        self._literal_text_cost = 1.0 if hints.corroborated else 2.2
        self._dot = "" if scope.is_page else "."
        self._descend = "" if scope.is_page else ".."
        self._selectors: dict[Node, list[ScoredSelector]] = {}
        self._values: dict[Node, Node | None] = {}
        self._node_paths: dict[Node, list[NodePath]] = {}

    def node_paths(self, node: Node) -> list[NodePath]:
        """The paths from the scope to a node, cheapest first."""
        if node not in self._node_paths:
            if node is self.scope.node:
                found: list[NodePath] = [()]
            elif self.index.contains(self.scope.node, node):
                found = [
                    *self._by_selectors(node),
                    *self._by_labels(node),
                    *self._by_header(node),
                    *self._by_text(node),
                ]
            else:
                found = list(self._beyond(node))
            self._node_paths[node] = sorted(dict.fromkeys(found), key=_cost)
        return self._node_paths[node]

    def selectors_of(self, element: Node) -> list[ScoredSelector]:
        if element not in self._selectors:
            every = selectors_of(self.index, element, self.hints)
            self._selectors[element] = [
                scored for at, scored in enumerate(every) if at < 5 or scored.selector.isalnum()
            ]
        return self._selectors[element]

    def _ancestors(self, node: Node) -> list[Node]:
        """The node and what lies around it inside the scope."""
        scope = self.scope.node
        return [
            each
            for each in self.index.ancestors_or_self(node)
            if each is not scope and self.index.contains(scope, each)
        ]

    def _selecting(self, selector: str, cost: float, node: Node) -> list[NodePath]:
        found = self.index.select(self.scope.node, selector)
        risk = 1.6 if self.scope.is_page else 1.0
        # On a whole page, it is luck if a tag that says nothing of its content is the only one.
        if self.scope.is_page and selector.isalnum() and cost > 2.5 and selector not in _STRUCTURES:
            cost += 1.5
        return _single_step(self._dot + css(selector), cost, found, node, risk)

    def _by_selectors(self, node: Node) -> Iterator[NodePath]:
        if self.index.is_text(node):
            parent = self.dom.parent(node)
            last = self._child(parent, node)
            yield from (node_path + last for node_path in self._best_and_plain(parent))
            return
        for scored in self.selectors_of(node):
            yield from self._selecting(scored.selector, scored.cost, node)
        anchors = [
            (_cost(node_path) + 0.12 * depth, scored, ancestor, node_path)
            for depth, ancestor in enumerate(self._ancestors(node)[1:14])
            for scored in self.selectors_of(ancestor)[:3]
            for node_path in self._selecting(scored.selector, scored.cost + 0.12 * depth, ancestor)
        ]
        near = [each for each in anchors if each[2] is self.dom.parent(node)]
        for _, scored, ancestor, node_path in dict.fromkeys(sorted(anchors, key=lambda each: each[0])[:7] + near):
            for own in self.selectors_of(node)[:3] if scored.cost < UNSTABLE_COST - 1 else ():
                cost = node_path[0].cost + 0.2 + own.cost * 0.45
                yield from self._selecting(f"{scored.selector} {own.selector}", cost, node)
            yield from (node_path + rest for rest in self._descents(ancestor, node))
        if self.scope.is_page:
            yield (PathStep("html", 3.0), *self._children(self.page.root, node))
        else:
            yield from self._descents(self.scope.node, node, 0.9)

    def _best_and_plain(self, element: Node) -> list[NodePath]:
        if element is self.scope.node:
            return [()]
        return sorted(self._by_selectors(element), key=_cost)[:30]

    def _child(self, parent: Node, node: Node) -> NodePath:
        if self.index.is_text(node):
            return _single_step(".pcdata", 0.5, steps.own_texts(self.page, parent), node)[0]
        tag = self.dom.tag(node)
        found = steps.rows(self.page, parent) if tag == "tr" else self.dom.children(parent, tag)
        return _single_step("." + tag_test(tag), 0.7, found, node)[0]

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

    def _descents(self, top: Node, node: Node, extra_cost: float = 0.0) -> list[NodePath]:
        """The paths from a node to a descendant. `extra_cost` is added where no identifier anchors them."""
        if top is node:
            return [()]
        if self.index.is_text(node) and (parent := self.dom.parent(node)) is not top:
            return [node_path + self._child(parent, node) for node_path in self._descents(top, parent, extra_cost)]
        first, *rest = self._children(top, node)
        found = [(first._replace(cost=first.cost + extra_cost), *rest)]
        for scored in [] if self.index.is_text(node) else self.selectors_of(node):
            if rest or not scored.selector.isalnum():
                below = self.index.select(top, scored.selector)
                found += _single_step(
                    "." + css(scored.selector), 0.3 + scored.cost * 0.45 + extra_cost, below, node, 1.2
                )
        return found

    def _by_labels(self, node: Node) -> Iterator[NodePath]:
        for depth, holder in enumerate(self._ancestors(node)[:6]):
            for distance, sibling in enumerate(islice(self._earlier(holder), 12 if depth < 2 else 3)):
                span = self.index.text_range(sibling)
                for text in dict.fromkeys([self.index.texts[span[-1]], self.index.texts[span[0]]]):
                    if (cost := self.label_cost(text)) is not None and (distance < 3 or cost < 2):
                        for start in self._from_label(text, cost + 0.35 * depth, sibling, holder):
                            yield from (start + rest for rest in self._descents(holder, node))

    def _earlier(self, node: Node) -> Iterator[Node]:
        while (node := self.dom.previous_sibling(node)) is not None:
            if self.index.text_range(node):
                yield node

    def label_cost(self, text: Node) -> float | None:
        """The cost of using a text as a label, or `None` if it cannot be one."""
        label = self.dom.text(text)
        if len(label) > _LONGEST_LABEL or not any(map(str.isalpha, label)) or not label.isprintable():
            return None
        around = self.index.same_text_nodes(text)[1:]
        tags = {self.dom.tag(each) for each in around} | {self.dom.tag(self.dom.parent(text))} & _EMPHASIS_TAGS - {"b"}
        classes = " ".join(self.dom.attr(each, "class") or "" for each in around).lower()
        if (
            label.endswith(labels.COLONS)
            or self._precedes_colon(text)
            or tags & _LABEL_TAGS
            or re.search("label|key", classes)
        ):
            cost = 0.8
        elif self.hints.affinity(label):
            cost = 1.4
        else:
            cost = 0.5 + self._literal_text_cost * (0.9 if tags & _EMPHASIS_TAGS or "td" in tags else 1.5)
            if "a" in tags:
                cost += 1
        cost += 0.15 * len(words(label) - self.hints.name) - 0.15
        if words(label) & QUALIFIERS - self.hints.name:
            cost += 0.8
        if re.search(r"\d\d\d|(?<![\w-])\d", label):
            cost += self._literal_text_cost
        if self.hints.contains_data(label):
            cost += UNSTABLE_COST
        return cost - 0.6 * self.hints.affinity(label)

    def _precedes_colon(self, text: Node) -> bool:
        after = steps.at(self.index.texts, self.index.text_range(text).stop)
        return after is not None and self.dom.text(after).startswith(labels.COLONS)

    def _from_label(self, text: Node, cost: float, sibling: Node, holder: Node) -> Iterator[NodePath]:
        """The ways from a label, which stands in `sibling`, to `holder`."""
        raw = self.dom.raw(text)
        key, label = labels.key(raw), self.dom.text(text).rstrip(":： ")
        same = self.index.below(self.index.labelled[key], self.scope.node)
        literal_cost = cost + 0.5 if re.search(r"(?<![\w-])\d", label) else cost
        afters = _single_step(f"{self._dot}after({quote(label)})", literal_cost, same, text, 1.3)
        # A label may count its values, in its ending or in figures.
        plural = "s?" if label[-1].isascii() and label[-1].isalpha() else ""
        pattern = f"^{generalised(label.removesuffix('s'))}{plural} ?:?$"
        afters += _single_step(f"{self._dot}after(/{pattern}/)", cost + 0.25, same, text, 1.3)
        value = self._value_of(text, key)
        if value is holder:
            yield from afters
        elif value is not None and self.dom.parent(value) is self.dom.parent(holder):
            yield from (after + step for after in afters for step in self._siblings(value, holder, 0.9))
        span = self.index.text_range(sibling)
        if not self.index.is_text(sibling) and self.index.texts[span[0]] is text:
            if len(span) > 1:
                # A label with markup in it is known by its start.
                if (
                    self.index.length(sibling) > _LONGEST_LABEL
                    or self.dom.tag(sibling) not in _LABEL_TAGS | _EMPHASIS_TAGS
                ):
                    return
                pattern = f"^{generalised(label)}"
            tag = tag_test(self.dom.tag(sibling))
            boxed = self.dom.tag(sibling) in _CONTAINER_TAGS
            step = f"{self._descend}{'pcdata' if boxed else tag}{{.txt =~ /{pattern}/}}"
            for start in _single_step(step, cost + 0.4, same, text, 1.3):
                if boxed:
                    start += (PathStep(f".parent({tag})", 0.3),)
                yield from (start + step for step in self._siblings(sibling, holder, 0.5))
                if not self.index.is_text(holder):
                    yield from (start + step for step in self._until(sibling, holder))

    def _value_of(self, text: Node, key: str) -> Node | None:
        if text not in self._values:
            self._values[text] = next(labels.after(self.page, self.dom.parent(text), key, None), None)
        return self._values[text]

    def _siblings(self, start: Node, node: Node, cost: float) -> list[NodePath]:
        test = self.dom.tag(node)
        found = list(islice(steps.siblings(self.page, start, test, forward=True), 200))
        return _single_step(
            f".next({'pcdata' if self.index.is_text(node) else tag_test(test)})", cost, found, node, 1.3
        )

    def _until(self, label: Node, node: Node) -> list[NodePath]:
        """Among siblings, the next label ends a label's values."""
        tag, stop = self.dom.tag(node), self.dom.tag(label)
        found: list[Node] = []
        for each in islice(steps.siblings(self.page, label, "*", forward=True), 200):
            if self.dom.tag(each) == stop:
                return _single_step(f".until({tag_test(stop)})->{tag_test(tag)}", 1.0, found, node)
            if self.dom.tag(each) == tag:
                found.append(each)
        return []

    def _by_header(self, node: Node) -> Iterator[NodePath]:
        cell = next((each for each in self._ancestors(node)[:6] if self.dom.tag(each) in ("td", "th")), None)
        if cell is None or self.dom.tag(row := self.dom.parent(cell)) != "tr":
            return
        for name in column_names(self.scope, cell):
            cost = 0.7 - 0.5 * self.hints.affinity(name)
            if self.hints.contains_data(name):
                cost += UNSTABLE_COST
            step = PathStep(
                f".cell({quote(name)})", cost + (0 if has_heading(self.scope, row) else 1.5 * self._literal_text_cost)
            )
            for start in self._rows(row, cell):
                yield from ((*start, step, *rest) for rest in self._descents(cell, node))

    def _rows(self, row: Node, cell: Node) -> Iterator[NodePath]:
        yield from self._best_and_plain(row)[:12]
        first = self.dom.children(row, None)[0]
        if (
            row is not self.scope.node
            and first is not cell
            and len(span := self.index.text_range(first)) == 1
            and ((cost := self.label_cost(self.index.texts[span[0]])) is not None)
        ):
            yield (PathStep(f"{self._descend}tr{{.cell(0).txt == {quote(self.dom.text(first))}}}", cost),)

    def _by_text(self, node: Node) -> Iterator[NodePath]:
        """Paths that test the node's own text: a label at its start, its form, or the words after it."""
        if not 0 < self.index.length(node) <= 300 or (
            self.scope.is_page and self.dom.tag(node) in _CONTAINER_TAGS and len(self.index.text_range(node)) == 1
        ):
            return
        text, tests = self.dom.text(node), []
        if (label := re.match(r"[^\d:]{2,30}:(?=.)", text)) and not self.hints.contains_data(label[0]):
            tests.append((f"^{escaped(label[0])}", 1.2 - 0.6 * self.hints.affinity(label[0])))
        elif (word := re.match(r"[^\W\d]{2,}(?= )", text)) and not any(word[0] in each for each in self.hints.data):
            tests.append((rf"^{word[0]}\b", 1.0 + self._literal_text_cost))
        if len(text) <= 40 and re.search(r"\d", text) and re.search(r"[^\d.,\s]", text):
            literal = len(re.findall(r"[^\W\d]+", text))
            tests.append((f"^{generalised(text)}$", 2.3 if self.hints.corroborated else 2.6 + literal))
        test = "pcdata" if self.index.is_text(node) else tag_test(self.dom.tag(node))
        for pattern, cost in tests:
            for top, starts in self._regions(node):
                found = self._passing(top, node, pattern)
                for start in starts:
                    step = f"{'..' if start or self._dot else ''}{test}{{.txt =~ /{pattern}/}}"
                    yield from (
                        start + path_step
                        for path_step in _single_step(step, cost - 0.9 if start else cost, found, node, 6.0)
                    )
        after = self.dom.next_sibling(node)
        if after is not None and self.index.is_text(after) and self.index.length(after) and self.label_cost(after):
            following = self.dom.text(after)
            if not following.endswith(":"):
                step = f"{self._descend}{test}{{.next(pcdata).txt == {quote(following)}}}"
                yield (PathStep(step, 2.6 + self._literal_text_cost - self.hints.affinity(following)),)

    def _regions(self, node: Node) -> Iterator[tuple[Node, list[NodePath]]]:
        """The scope, and the nearest parts of it around the node that have a name of their own."""
        yield self.scope.node, [()]
        named = (
            (each, node_path)
            for each in self._ancestors(node)[1:6]
            for scored in self.selectors_of(each)[:1]
            for node_path in self._selecting(scored.selector, scored.cost, each)
            if _cost(node_path) < 2
        )
        yield from ((each, [node_path]) for each, node_path in islice(named, 2))

    def _passing(self, top: Node, node: Node, pattern: str) -> list[Node]:
        index, test = self.index, re.compile(pattern).search
        if index.is_text(node):
            span = index.text_range(top)
            found = index.texts[span.start : span.stop]
        else:
            found = [each for each in self.dom.descendants(top, self.dom.tag(node)) if index.length(each) <= 300]
        return [each for each in found if test(index.text(each))]

    def _beyond(self, node: Node) -> Iterator[NodePath]:
        """Ways from a record to what follows it, as a `dd` follows its `dt`. They stop at the next record."""
        start, index = self.scope.node, self.index
        holder = next(
            (each for each in index.ancestors_or_self(node) if self.dom.parent(each) is self.dom.parent(start)), None
        )
        if holder is None or index.number[holder] < index.number[start]:
            return
        if index.is_text(holder):
            yield from self._siblings(start, holder, 2.0)
            return
        for depth, ancestor in enumerate(index.ancestors_or_self(index.element(node))):
            for scored in self.selectors_of(ancestor):
                every = index.select(self.dom.parent(start), scored.selector)
                found = [each for each in every if index.number[start] < index.number[each] < index.end(holder)]
                test = tag_test(scored.selector) if scored.selector.isalnum() else css(scored.selector)
                for first in _single_step(f"->{test}", 0.5 + scored.cost, found, ancestor):
                    yield from (first + rest for rest in self._descents(ancestor, node))
            if ancestor is holder or depth > 3:
                break
        for first in self._siblings(start, holder, 3.5):
            yield from (first + rest for rest in self._descents(holder, node))


def _table(scope: Scope, row: Node) -> Node | None:
    return next(steps.ancestors(scope.index.page, row, "table"), None)


def has_heading(scope: Scope, row: Node) -> bool:
    """Whether the row's table says which of its rows is the header."""
    dom, table = scope.index.dom, _table(scope, row)
    first = None if table is None else steps.first_row(scope.index.page, table)
    return first is not None and (dom.tag(dom.parent(first)) == "thead" or dom.child(first, "td") is None)


def column_names(scope: Scope, cell: Node) -> list[str]:
    """The header texts that select the cell's column and no other."""
    page, dom = scope.index.page, scope.index.dom
    row = dom.parent(cell)
    owner, table = _table(scope, row), tables.table_of(page, row)
    slots = list(table.slots(row))
    if owner is None or cell not in slots:
        return []
    rows = page.once(steps.rows, owner)[:4]
    above = [steps.at(table.slots(each), slots.index(cell)) for each in rows[: rows.index(row) if row in rows else 4]]
    texts = list(dict.fromkeys(text for each in above if each is not None and (text := dom.text(each))))
    names = dict.fromkeys([*texts, *(" ".join(texts[:count]) for count in range(2, len(texts) + 1))])
    return [name for name in names if len(name) <= 80 and name.isprintable() and table.cells(slots, name) == [cell]]
