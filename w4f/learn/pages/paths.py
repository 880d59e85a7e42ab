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
from .page_index import Scope
from .selectors import PASSING, Mark, Topic, css, marks, tag_test
from .substrings import escaped, generalised
from .texts import QUALIFIERS, words

_LABEL_TAGS = frozenset({"dt", "th", "label", "legend"})
_STRESSING = frozenset({"b", "strong", "h2", "h3", "h4", "h5", "h6"})
_STRUCTURES = frozenset({"table", "tr", "dl", "dt", "blockquote"})
# These nest and may hold most of a page, so a filter on their text is slow, and finds the outermost.
_BOXES = frozenset({"div", "table", "tbody", "tr", "td", "form", "section", "center", "ul"})
_LONGEST_LABEL = 50


class Hop(NamedTuple):
    """A step without its index. The node on the way is `at` this position `among` so many."""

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


Route = tuple[Hop, ...]


def written(route: Route) -> list[tuple[str, float]]:
    """A route as paths to its one node. At most one step counts from the end."""
    picks = [hop.picks() for hop in route]
    plain = [each[0] for each in picks]
    variants = [plain] + [[*plain[:at], each[1], *plain[at + 1 :]] for at, each in enumerate(picks) if len(each) > 1]
    return [("".join(step for step, _ in each), sum(cost for _, cost in each)) for each in variants]


def _cost(route: Route) -> float:
    return sum(min(cost for _, cost in hop.picks()) for hop in route)


def _hop(step: str, cost: float, found: Sequence[Node], node: Node, risk: float = 1.0) -> list[Route]:
    """The route of one step, if the step finds the node at all."""
    try:
        return [(Hop(step, cost, found.index(node), len(found), risk),)]
    except ValueError:
        return []


class Router:
    """Proposes routes within one scope. Whether they hold is for the compiled rule to show."""

    def __init__(self, scope: Scope, topic: Topic) -> None:
        self.scope = scope
        self.sheet = scope.sheet
        self.page = scope.sheet.page
        self.dom = scope.sheet.dom
        self.topic = topic
        self._doubt = 1.0 if topic.corroborated else 2.2
        self._dot = "" if scope.is_page else "."
        self._descend = "" if scope.is_page else ".."
        self._marks: dict[Node, list[Mark]] = {}
        self._values: dict[Node, Node | None] = {}
        self._routes: dict[Node, list[Route]] = {}

    def routes(self, node: Node) -> list[Route]:
        if node not in self._routes:
            if node is self.scope.node:
                found: list[Route] = [()]
            elif self.sheet.holds(self.scope.node, node):
                found = [*self._by_marks(node), *self._by_labels(node), *self._by_header(node), *self._by_text(node)]
            else:
                found = list(self._beyond(node))
            self._routes[node] = sorted(dict.fromkeys(found), key=_cost)
        return self._routes[node]

    def marks(self, element: Node) -> list[Mark]:
        if element not in self._marks:
            every = marks(self.sheet, element, self.topic)
            self._marks[element] = [mark for at, mark in enumerate(every) if at < 5 or mark.selector.isalnum()]
        return self._marks[element]

    def _ancestors(self, node: Node) -> list[Node]:
        """The node and what lies around it inside the scope."""
        scope = self.scope.node
        return [each for each in self.sheet.lineage(node) if each is not scope and self.sheet.holds(scope, each)]

    def _selecting(self, selector: str, cost: float, node: Node) -> list[Route]:
        found = self.sheet.select(self.scope.node, selector)
        risk = 1.6 if self.scope.is_page else 1.0
        # On a whole page, it is luck if a tag that says nothing of its content is the only one.
        if self.scope.is_page and selector.isalnum() and cost > 2.5 and selector not in _STRUCTURES:
            cost += 1.5
        return _hop(self._dot + css(selector), cost, found, node, risk)

    def _by_marks(self, node: Node) -> Iterator[Route]:
        if self.sheet.is_text(node):
            parent = self.dom.parent(node)
            last = self._child(parent, node)
            yield from (route + last for route in self._best_and_plain(parent))
            return
        for mark in self.marks(node):
            yield from self._selecting(mark.selector, mark.cost, node)
        anchors = [
            (_cost(route) + 0.12 * depth, mark, ancestor, route)
            for depth, ancestor in enumerate(self._ancestors(node)[1:14])
            for mark in self.marks(ancestor)[:3]
            for route in self._selecting(mark.selector, mark.cost + 0.12 * depth, ancestor)
        ]
        near = [each for each in anchors if each[2] is self.dom.parent(node)]
        for _, mark, ancestor, route in dict.fromkeys(sorted(anchors, key=lambda each: each[0])[:7] + near):
            for own in self.marks(node)[:3] if mark.cost < PASSING - 1 else ():
                cost = route[0].cost + 0.2 + own.cost * 0.45
                yield from self._selecting(f"{mark.selector} {own.selector}", cost, node)
            yield from (route + rest for rest in self._descents(ancestor, node))
        if self.scope.is_page:
            yield (Hop("html", 3.0), *self._children(self.page.root, node))
        else:
            yield from self._descents(self.scope.node, node, 0.9)

    def _best_and_plain(self, element: Node) -> list[Route]:
        if element is self.scope.node:
            return [()]
        return sorted(self._by_marks(element), key=_cost)[:30]

    def _child(self, parent: Node, node: Node) -> Route:
        if self.sheet.is_text(node):
            return _hop(".pcdata", 0.5, steps.own_texts(self.page, parent), node)[0]
        tag = self.dom.tag(node)
        found = steps.rows(self.page, parent) if tag == "tr" else self.dom.children(parent, tag)
        return _hop("." + tag_test(tag), 0.7, found, node)[0]

    def _children(self, top: Node, node: Node) -> Route:
        """The way down, child by child."""
        route: Route = ()
        while node is not top:
            parent = self.dom.parent(node)
            if self.dom.tag(node) == "tr" and self.dom.tag(parent) == "tbody" and parent is not top:
                table = self.dom.parent(parent)
                if self.dom.tag(table) == "table" and len(self.dom.children(table, None)) == 1:
                    parent = table
            route, node = self._child(parent, node) + route, parent
        return route

    def _descents(self, top: Node, node: Node, toll: float = 0.0) -> list[Route]:
        """The ways from a node to one inside it. `toll` is for a way that no identifier vouches for."""
        if top is node:
            return [()]
        if self.sheet.is_text(node) and (parent := self.dom.parent(node)) is not top:
            return [route + self._child(parent, node) for route in self._descents(top, parent, toll)]
        first, *rest = self._children(top, node)
        found = [(first._replace(cost=first.cost + toll), *rest)]
        for mark in [] if self.sheet.is_text(node) else self.marks(node):
            if rest or not mark.selector.isalnum():
                below = self.sheet.select(top, mark.selector)
                found += _hop("." + css(mark.selector), 0.3 + mark.cost * 0.45 + toll, below, node, 1.2)
        return found

    def _by_labels(self, node: Node) -> Iterator[Route]:
        for depth, holder in enumerate(self._ancestors(node)[:6]):
            for distance, sibling in enumerate(islice(self._earlier(holder), 12 if depth < 2 else 3)):
                span = self.sheet.span(sibling)
                for text in dict.fromkeys([self.sheet.texts[span[-1]], self.sheet.texts[span[0]]]):
                    if (cost := self.label_cost(text)) is not None and (distance < 3 or cost < 2):
                        for start in self._from_label(text, cost + 0.35 * depth, sibling, holder):
                            yield from (start + rest for rest in self._descents(holder, node))

    def _earlier(self, node: Node) -> Iterator[Node]:
        while (node := self.dom.previous_sibling(node)) is not None:
            if self.sheet.span(node):
                yield node

    def label_cost(self, text: Node) -> float | None:
        """`None` for a text that cannot be a label."""
        label = " ".join(self.dom.raw(text).split())
        if len(label) > _LONGEST_LABEL or not any(map(str.isalpha, label)) or not label.isprintable():
            return None
        around = self.sheet.wrappers(text)[1:]
        tags = {self.dom.tag(each) for each in around} | {self.dom.tag(self.dom.parent(text))} & _STRESSING - {"b"}
        classes = " ".join(self.dom.attr(each, "class") or "" for each in around).lower()
        if (
            label.endswith(labels.COLONS)
            or self._precedes_colon(text)
            or tags & _LABEL_TAGS
            or re.search("label|key", classes)
        ):
            cost = 0.8
        elif self.topic.affinity(label):
            cost = 1.4
        else:
            cost = 0.5 + self._doubt * (0.9 if tags & _STRESSING or "td" in tags else 1.5)
            if "a" in tags:
                cost += 1
        cost += 0.15 * len(words(label) - self.topic.name) - 0.15
        if words(label) & QUALIFIERS - self.topic.name:
            cost += 0.8
        if re.search(r"\d\d\d|(?<![\w-])\d", label):
            cost += self._doubt
        if self.topic.holds_data(label):
            cost += PASSING
        return cost - 0.6 * self.topic.affinity(label)

    def _precedes_colon(self, text: Node) -> bool:
        after = steps.at(self.sheet.texts, self.sheet.span(text).stop)
        return after is not None and self.dom.raw(after).lstrip().startswith(labels.COLONS)

    def _from_label(self, text: Node, cost: float, sibling: Node, holder: Node) -> Iterator[Route]:
        """The ways from a label, which stands in `sibling`, to `holder`."""
        raw = self.dom.raw(text)
        key, label = labels.key(raw), " ".join(raw.split()).rstrip(":： ")
        same = self.sheet.between(self.sheet.labelled[key], self.scope.node)
        literal_cost = cost + 0.5 if re.search(r"(?<![\w-])\d", label) else cost
        afters = _hop(f"{self._dot}after({quote(label)})", literal_cost, same, text, 1.3)
        # A label may count its values, in its ending or in figures.
        plural = "s?" if label[-1].isascii() and label[-1].isalpha() else ""
        pattern = f"^{generalised(label.removesuffix('s'))}{plural} ?:?$"
        afters += _hop(f"{self._dot}after(/{pattern}/)", cost + 0.25, same, text, 1.3)
        value = self._value_of(text, key)
        if value is holder:
            yield from afters
        elif value is not None and self.dom.parent(value) is self.dom.parent(holder):
            yield from (after + step for after in afters for step in self._siblings(value, holder, 0.9))
        span = self.sheet.span(sibling)
        if not self.sheet.is_text(sibling) and self.sheet.texts[span[0]] is text:
            if len(span) > 1:
                # A label with markup in it is known by its start.
                if self.sheet.length(sibling) > _LONGEST_LABEL or self.dom.tag(sibling) not in _LABEL_TAGS | _STRESSING:
                    return
                pattern = f"^{generalised(label)}"
            tag = tag_test(self.dom.tag(sibling))
            boxed = self.dom.tag(sibling) in _BOXES
            step = f"{self._descend}{'pcdata' if boxed else tag}{{.txt =~ /{pattern}/}}"
            for start in _hop(step, cost + 0.4, same, text, 1.3):
                if boxed:
                    start += (Hop(f".parent({tag})", 0.3),)
                yield from (start + step for step in self._siblings(sibling, holder, 0.5))
                if not self.sheet.is_text(holder):
                    yield from (start + step for step in self._until(sibling, holder))

    def _value_of(self, text: Node, key: str) -> Node | None:
        if text not in self._values:
            self._values[text] = next(labels.after(self.page, self.dom.parent(text), key, None), None)
        return self._values[text]

    def _siblings(self, start: Node, node: Node, cost: float) -> list[Route]:
        test = self.dom.tag(node)
        found = list(islice(steps.siblings(self.page, start, test, forward=True), 200))
        return _hop(f".next({'pcdata' if self.sheet.is_text(node) else tag_test(test)})", cost, found, node, 1.3)

    def _until(self, label: Node, node: Node) -> list[Route]:
        """Among siblings, the next label ends a label's values."""
        tag, stop = self.dom.tag(node), self.dom.tag(label)
        found: list[Node] = []
        for each in islice(steps.siblings(self.page, label, "*", forward=True), 200):
            if self.dom.tag(each) == stop:
                return _hop(f".until({tag_test(stop)})->{tag_test(tag)}", 1.0, found, node)
            if self.dom.tag(each) == tag:
                found.append(each)
        return []

    def _by_header(self, node: Node) -> Iterator[Route]:
        cell = next((each for each in self._ancestors(node)[:6] if self.dom.tag(each) in ("td", "th")), None)
        if cell is None or self.dom.tag(row := self.dom.parent(cell)) != "tr":
            return
        for name in column_names(self.scope, cell):
            cost = 0.7 - 0.5 * self.topic.affinity(name)
            if self.topic.holds_data(name):
                cost += PASSING
            step = Hop(f".cell({quote(name)})", cost + (0 if has_heading(self.scope, row) else 1.5 * self._doubt))
            for start in self._rows(row, cell):
                yield from ((*start, step, *rest) for rest in self._descents(cell, node))

    def _rows(self, row: Node, cell: Node) -> Iterator[Route]:
        yield from self._best_and_plain(row)[:12]
        first = self.dom.children(row, None)[0]
        if (
            row is not self.scope.node
            and first is not cell
            and len(span := self.sheet.span(first)) == 1
            and ((cost := self.label_cost(self.sheet.texts[span[0]])) is not None)
        ):
            yield (Hop(f"{self._descend}tr{{.cell(0).txt == {quote(self.dom.text(first))}}}", cost),)

    def _by_text(self, node: Node) -> Iterator[Route]:
        """Ways that know the node by its own text: a label at its start, its form, or the words that follow it."""
        if not 0 < self.sheet.length(node) <= 300 or (
            self.scope.is_page and self.dom.tag(node) in _BOXES and len(self.sheet.span(node)) == 1
        ):
            return
        text, tests = self.dom.text(node), []
        if (label := re.match(r"[^\d:]{2,30}:(?=.)", text)) and not self.topic.holds_data(label[0]):
            tests.append((f"^{escaped(label[0])}", 1.2 - 0.6 * self.topic.affinity(label[0])))
        elif (word := re.match(r"[^\W\d]{2,}(?= )", text)) and not any(word[0] in each for each in self.topic.data):
            tests.append((rf"^{word[0]}\b", 1.0 + self._doubt))
        if len(text) <= 40 and re.search(r"\d", text) and re.search(r"[^\d.,\s]", text):
            literal = len(re.findall(r"[^\W\d]+", text))
            tests.append((f"^{generalised(text)}$", 2.3 if self.topic.corroborated else 2.6 + literal))
        test = "pcdata" if self.sheet.is_text(node) else tag_test(self.dom.tag(node))
        for pattern, cost in tests:
            for top, starts in self._regions(node):
                found = self._passing(top, node, pattern)
                for start in starts:
                    step = f"{'..' if start or self._dot else ''}{test}{{.txt =~ /{pattern}/}}"
                    yield from (start + hop for hop in _hop(step, cost - 0.9 if start else cost, found, node, 6.0))
        after = self.dom.next_sibling(node)
        if after is not None and self.sheet.is_text(after) and self.sheet.length(after) and self.label_cost(after):
            following = self.dom.text(after)
            if not following.endswith(":"):
                step = f"{self._descend}{test}{{.next(pcdata).txt == {quote(following)}}}"
                yield (Hop(step, 2.6 + self._doubt - self.topic.affinity(following)),)

    def _regions(self, node: Node) -> Iterator[tuple[Node, list[Route]]]:
        """The scope, and the nearest parts of it around the node that have a name of their own."""
        yield self.scope.node, [()]
        named = (
            (each, route)
            for each in self._ancestors(node)[1:6]
            for mark in self.marks(each)[:1]
            for route in self._selecting(mark.selector, mark.cost, each)
            if _cost(route) < 2
        )
        yield from ((each, [route]) for each, route in islice(named, 2))

    def _passing(self, top: Node, node: Node, pattern: str) -> list[Node]:
        sheet, test = self.sheet, re.compile(pattern).search
        if sheet.is_text(node):
            span = sheet.span(top)
            found = sheet.texts[span.start : span.stop]
        else:
            found = [each for each in self.dom.descendants(top, self.dom.tag(node)) if sheet.length(each) <= 300]
        return [each for each in found if test(sheet.text(each))]

    def _beyond(self, node: Node) -> Iterator[Route]:
        """Ways from a record to what follows it, as a `dd` follows its `dt`. They stop at the next record."""
        start, sheet = self.scope.node, self.sheet
        holder = next((each for each in sheet.lineage(node) if self.dom.parent(each) is self.dom.parent(start)), None)
        if holder is None or sheet.number[holder] < sheet.number[start]:
            return
        if sheet.is_text(holder):
            yield from self._siblings(start, holder, 2.0)
            return
        for depth, ancestor in enumerate(sheet.lineage(sheet.element(node))):
            for mark in self.marks(ancestor):
                every = sheet.select(self.dom.parent(start), mark.selector)
                found = [each for each in every if sheet.number[start] < sheet.number[each] < sheet.end(holder)]
                test = tag_test(mark.selector) if mark.selector.isalnum() else css(mark.selector)
                for first in _hop(f"->{test}", 0.5 + mark.cost, found, ancestor):
                    yield from (first + rest for rest in self._descents(ancestor, node))
            if ancestor is holder or depth > 3:
                break
        for first in self._siblings(start, holder, 3.5):
            yield from (first + rest for rest in self._descents(holder, node))


def _table(scope: Scope, row: Node) -> Node | None:
    return next(steps.ancestors(scope.sheet.page, row, "table"), None)


def has_heading(scope: Scope, row: Node) -> bool:
    """Whether the row's table says which of its rows is the header."""
    dom, table = scope.sheet.dom, _table(scope, row)
    first = None if table is None else steps.first_row(scope.sheet.page, table)
    return first is not None and (dom.tag(dom.parent(first)) == "thead" or dom.child(first, "td") is None)


def column_names(scope: Scope, cell: Node) -> list[str]:
    """The texts to which the cell's column, and no other, answers."""
    page, dom = scope.sheet.page, scope.sheet.dom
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
