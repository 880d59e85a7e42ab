"""The paths that lead to a node, each with a cost: the lower, the likelier it is to hold on other pages."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from ...hel.printer import quote
from ...runtime.engines import Node
from ...runtime.extract import labels, steps, tables
from ..weights.induction import COSTS
from .node_paths import NodePath, PathStep, path_cost, single_step
from .page_index import Scope
from .repeats import HEADINGS, is_header
from .selectors import MEANINGFUL_TAGS, FieldHints, ScoredSelector, css, selectors_of, tag_test
from .substrings import escaped, generalised
from .texts import QUALIFIERS, words

_LABEL_TAGS = frozenset({"dt", "th", "label", "legend"})
_EMPHASIS_TAGS = frozenset({"b", "strong", "h2", "h3", "h4", "h5", "h6"})
_STRUCTURES = frozenset({"table", "tr", "dl", "dt", "blockquote"})
# These nest and may hold most of a page, so a filter on their text is slow, and finds the outermost.
_CONTAINER_TAGS = frozenset({"div", "table", "tbody", "tr", "td", "form", "section", "center", "ul"})
_LONGEST_LABEL, _LONGEST_HEADER, _LONGEST_FORM, _LONGEST_TESTED = 50, 80, 40, 300
# A label of more words than this is a phrase, which a site rewords from page to page.
_USUAL_LABEL_WORDS = 3

# How much a position among a step's nodes is to be feared, if that among an element's children is 1.
_RISK_BELOW, _RISK_BY_LABEL, _RISK_ON_PAGE, _RISK_BY_TEXT = 1.2, 1.3, 1.6, 6.0
# The share of a selector's cost that is left when it need only hold below an anchor.
_ANCHORED_SHARE = 0.45
# How much more a text is likely to be data when only one example has it.
_UNCORROBORATED = 2.2
# A selector that costs this much is no anchor, and a path or a label that costs less is worth going far for.
_WEAK_ANCHOR, _STRONG = 5.0, 2.0

# The bounds of the search. Wider ones add time, and paths that never come first.
_MAX_SELECTORS, _MAX_COMBINED_SELECTORS, _MAX_ANCHORS, _MAX_PARENT_PATHS, _MAX_ROW_PATHS = 5, 3, 7, 30, 12
_ANCHOR_LEVELS, _LABEL_LEVELS, _LEVELS_BEYOND = 14, 6, 3
_NEAR_LEVELS, _NEAR_SIBLINGS, _FAR_SIBLINGS, _MAX_SIBLINGS = 2, 3, 12, 200
_MAX_REGIONS, _MAX_HEADER_ROWS = 2, 4


class PathFinder:
    """Generates paths to the nodes of one scope. The caller checks them by running them."""

    def __init__(self, scope: Scope, hints: FieldHints) -> None:
        self.scope = scope
        self.index = scope.index
        self.page = scope.index.page
        self.dom = scope.index.dom
        self.hints = hints
        self._doubt = 1.0 if hints.corroborated else _UNCORROBORATED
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
                    *self._by_section(node),
                    *self._by_header(node),
                    *self._by_text(node),
                ]
            else:
                found = list(self._beyond(node))
            self._node_paths[node] = sorted(dict.fromkeys(found), key=path_cost)
        return self._node_paths[node]

    def selectors_of(self, element: Node) -> list[ScoredSelector]:
        if element not in self._selectors:
            every = selectors_of(self.index, element, self.hints)
            self._selectors[element] = [
                scored for at, scored in enumerate(every) if at < _MAX_SELECTORS or scored.selector.isalnum()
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
        risk = _RISK_ON_PAGE if self.scope.is_page else 1.0
        # On a whole page, it is luck if a tag that says nothing of its content is the only one.
        if self.scope.is_page and selector.isalnum() and selector not in (*MEANINGFUL_TAGS, *_STRUCTURES):
            cost += COSTS["plain_tag_on_page"]
        return single_step(self._dot + css(selector), cost, found, node, risk)

    def _by_selectors(self, node: Node) -> Iterator[NodePath]:
        if self.index.is_text(node):
            parent = self.dom.parent(node)
            last = self._child(parent, node)
            yield from (node_path + last for node_path in self._best_and_plain(parent))
            return
        for scored in self.selectors_of(node):
            yield from self._selecting(scored.selector, scored.cost, node)
        anchors = [
            (path_cost(node_path) + COSTS["anchor_level"] * depth, scored, ancestor, node_path)
            for depth, ancestor in enumerate(self._ancestors(node)[1:_ANCHOR_LEVELS])
            for scored in self.selectors_of(ancestor)[:_MAX_COMBINED_SELECTORS]
            for node_path in self._selecting(scored.selector, scored.cost + COSTS["anchor_level"] * depth, ancestor)
        ]
        near = [each for each in anchors if each[2] is self.dom.parent(node)]
        best = sorted(anchors, key=lambda each: each[0])[:_MAX_ANCHORS]
        for _, scored, ancestor, node_path in dict.fromkeys(best + near):
            for own in self.selectors_of(node)[:_MAX_COMBINED_SELECTORS] if scored.cost < _WEAK_ANCHOR else ():
                cost = node_path[0].cost + COSTS["descendant_selector"] + own.cost * _ANCHORED_SHARE
                yield from self._selecting(f"{scored.selector} {own.selector}", cost, node)
            yield from (node_path + rest for rest in self._descents(ancestor, node))
        if self.scope.is_page:
            yield (PathStep("html", COSTS["from_root"]), *self._children(self.page.root, node))
        else:
            yield from self._descents(self.scope.node, node, COSTS["unanchored_in_record"])

    def _best_and_plain(self, element: Node) -> list[NodePath]:
        if element is self.scope.node:
            return [()]
        return sorted(self._by_selectors(element), key=path_cost)[:_MAX_PARENT_PATHS]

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
                cost = COSTS["css_step"] + scored.cost * _ANCHORED_SHARE + extra_cost
                found += single_step("." + css(scored.selector), cost, below, node, _RISK_BELOW)
        return found

    def _by_labels(self, node: Node) -> Iterator[NodePath]:
        for depth, holder in enumerate(self._ancestors(node)[:_LABEL_LEVELS]):
            reach = _FAR_SIBLINGS if depth < _NEAR_LEVELS else _NEAR_SIBLINGS
            for distance, sibling in enumerate(islice(self._earlier(holder), reach)):
                span = self.index.text_range(sibling)
                for text in dict.fromkeys([self.index.texts[span[-1]], self.index.texts[span[0]]]):
                    if (cost := self.label_cost(text)) is not None and (distance < _NEAR_SIBLINGS or cost < _STRONG):
                        for start in self._from_label(text, cost + COSTS["label_level"] * depth, sibling, holder):
                            yield from (start + rest for rest in self._descents(holder, node))

    def _by_section(self, node: Node) -> Iterator[NodePath]:
        """Paths through all that stands under a heading, whatever sub-headings split it into groups."""
        index, tag = self.index, self.dom.tag(node)
        if not self.hints.many or tag not in ("li", "p", "tr"):
            return
        for rank in HEADINGS[1:]:
            headings = index.select(self.scope.node, rank)
            at = bisect_left(headings, index.number[node], key=index.number.__getitem__)
            if not 0 < at < len(headings) or len(span := index.text_range(headings[at - 1])) != 1:
                continue
            if (cost := self.label_cost(text := index.texts[span[0]])) is not None:
                section = range(index.number[text], index.number[headings[at]])
                found = [each for each in index.select(self.scope.node, tag) if index.number[each] in section]
                start = f"{self._descend}{rank}{{.txt =~ /{_label_pattern(index.text(text))}/}}.until({rank})"
                yield from single_step(
                    f"{start}->{tag}", cost + COSTS["label_filter"] + COSTS["section_of_heading"], found, node
                )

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
            cost = COSTS["marked_label"]
        elif self.hints.affinity(label):
            cost = COSTS["label_like_field"]
        else:
            is_emphasised = tags & _EMPHASIS_TAGS or "td" in tags
            cost = (
                COSTS["plain_label"] + self._doubt * COSTS["emphasised_literal" if is_emphasised else "plain_literal"]
            )
            if "a" in tags:
                cost += COSTS["linked_label"]
        other_words = len(words(label) - self.hints.name)
        cost += COSTS["label_word"] * (other_words - 1)
        cost += COSTS["word_of_long_label"] * max(other_words - _USUAL_LABEL_WORDS, 0)
        if words(label) & QUALIFIERS - self.hints.name:
            cost += COSTS["qualifier"]
        if re.search(r"\d\d\d|(?<![\w-])\d", label):
            cost += COSTS["digit_in_label"] * self._doubt
        if self.hints.contains_data(label):
            cost += COSTS["holds_data"]
        return cost - COSTS["field_in_label_bonus"] * self.hints.affinity(label)

    def _precedes_colon(self, text: Node) -> bool:
        after = steps.at(self.index.texts, self.index.text_range(text).stop)
        return after is not None and self.dom.text(after).startswith(labels.COLONS)

    def _from_label(self, text: Node, cost: float, sibling: Node, holder: Node) -> Iterator[NodePath]:
        """The ways from a label, which stands in `sibling`, to `holder`."""
        raw = self.dom.raw(text)
        key, label = labels.key(raw), self.dom.text(text).rstrip(":： ")
        same = self.index.below(self.index.labelled[key], self.scope.node)
        literal_cost = cost + COSTS["digit_in_literal_label"] if re.search(r"(?<![\w-])\d", label) else cost
        if self.hints.many and raw.rstrip().endswith(labels.COLONS):
            literal_cost += COSTS["literal_label_of_list"]
        afters = single_step(f"{self._dot}after({quote(label)})", literal_cost, same, text, _RISK_BY_LABEL)
        pattern = _label_pattern(label)
        afters += single_step(
            f"{self._dot}after(/{pattern}/)", cost + COSTS["label_pattern"], same, text, _RISK_BY_LABEL
        )
        value = self._value_of(text, key)
        if value is holder:
            yield from afters
        elif value is not None and self.dom.parent(value) is self.dom.parent(holder):
            yield from (
                after + step for after in afters for step in self._siblings(value, holder, COSTS["sibling_of_value"])
            )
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
            for start in single_step(step, cost + COSTS["label_filter"], same, text, _RISK_BY_LABEL):
                if boxed:
                    start += (PathStep(f".parent({tag})", COSTS["label_parent"]),)
                yield from (start + step for step in self._siblings(sibling, holder, COSTS["sibling_of_label"]))
                if not self.index.is_text(holder):
                    yield from (start + step for step in self._until(sibling, holder))

    def _value_of(self, text: Node, key: str) -> Node | None:
        if text not in self._values:
            self._values[text] = next(labels.after(self.page, self.dom.parent(text), key, None), None)
        return self._values[text]

    def _siblings(self, start: Node, node: Node, cost: float) -> list[NodePath]:
        test = self.dom.tag(node)
        found = list(islice(steps.siblings(self.page, start, test, forward=True), _MAX_SIBLINGS))
        return single_step(
            f".next({'pcdata' if self.index.is_text(node) else tag_test(test)})", cost, found, node, _RISK_BY_LABEL
        )

    def _until(self, label: Node, node: Node) -> list[NodePath]:
        """Among siblings, the next label ends a label's values."""
        tag, stop = self.dom.tag(node), self.dom.tag(label)
        found: list[Node] = []
        for each in islice(steps.siblings(self.page, label, "*", forward=True), _MAX_SIBLINGS):
            if self.dom.tag(each) == stop:
                return single_step(f".until({tag_test(stop)})->{tag_test(tag)}", COSTS["until_next_label"], found, node)
            if self.dom.tag(each) == tag:
                found.append(each)
        return []

    def _by_header(self, node: Node) -> Iterator[NodePath]:
        cell = next(
            (each for each in self._ancestors(node)[:_LABEL_LEVELS] if self.dom.tag(each) in ("td", "th")), None
        )
        if cell is None or self.dom.tag(row := self.dom.parent(cell)) != "tr":
            return
        for name in column_names(self.scope, cell):
            cost = COSTS["header"] - COSTS["field_in_header_bonus"] * self.hints.affinity(name)
            if self.hints.contains_data(name):
                cost += COSTS["holds_data"]
            if not self._has_header(row):
                cost += COSTS["unmarked_header"] * self._doubt
            step = PathStep(f".cell({quote(name)})", cost)
            for start in self._rows(row, cell):
                yield from ((*start, step, *rest) for rest in self._descents(cell, node))

    def _has_header(self, row: Node) -> bool:
        """Whether the row's table marks a header or, for a row that is a record, begins with one of plain cells."""
        if has_heading(self.scope, row):
            return True
        return row is self.scope.node and is_header(self.index, steps.first_row(self.page, _table(self.scope, row)))

    def _rows(self, row: Node, cell: Node) -> Iterator[NodePath]:
        yield from self._best_and_plain(row)[:_MAX_ROW_PATHS]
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
        if not 0 < self.index.length(node) <= _LONGEST_TESTED or (
            self.scope.is_page and self.dom.tag(node) in _CONTAINER_TAGS and len(self.index.text_range(node)) == 1
        ):
            return
        text, tests = self.dom.text(node), []
        if (label := re.match(r"[^\d:]{2,30}:(?=.)", text)) and not self.hints.contains_data(label[0]):
            cost = COSTS["leading_label"] - COSTS["field_in_label_bonus"] * self.hints.affinity(label[0])
            tests.append((f"^{escaped(label[0])}", cost))
        elif self.hints.is_date:
            return
        elif (word := re.match(r"[^\W\d]{2,}(?= )", text)) and not any(word[0] in each for each in self.hints.data):
            tests.append((rf"^{word[0]}\b", COSTS["leading_word"] + COSTS["literal_text"] * self._doubt))
        if (
            not self.hints.is_date
            and len(text) <= _LONGEST_FORM
            and re.search(r"\d", text)
            and re.search(r"[^\d.,\s]", text)
        ):
            cost = COSTS["text_form"] + COSTS["word_in_text_form"] * len(re.findall(r"[^\W\d]+", text))
            tests.append((f"^{generalised(text)}$", COSTS["shared_text_form"] if self.hints.corroborated else cost))
        test = "pcdata" if self.index.is_text(node) else tag_test(self.dom.tag(node))
        for pattern, cost in tests:
            for top, starts in self._regions(node):
                found = self._passing(top, node, pattern)
                for start in starts:
                    step = f"{'..' if start or self._dot else ''}{test}{{.txt =~ /{pattern}/}}"
                    own_cost = cost - COSTS["named_region_bonus"] if start else cost
                    yield from (start + last for last in single_step(step, own_cost, found, node, _RISK_BY_TEXT))
        after = self.dom.next_sibling(node)
        if after is not None and self.index.is_text(after) and self.index.length(after) and self.label_cost(after):
            following = self.dom.text(after)
            if not following.endswith(":"):
                step = f"{self._descend}{test}{{.next(pcdata).txt == {quote(following)}}}"
                bonus = COSTS["field_in_following_text_bonus"] * self.hints.affinity(following)
                yield (PathStep(step, COSTS["following_text"] + COSTS["literal_text"] * self._doubt - bonus),)

    def _regions(self, node: Node) -> Iterator[tuple[Node, list[NodePath]]]:
        """The scope, and the nearest parts of it around the node that have a name of their own."""
        yield self.scope.node, [()]
        named = (
            (each, node_path)
            for each in self._ancestors(node)[1:_LABEL_LEVELS]
            for scored in self.selectors_of(each)[:1]
            for node_path in self._selecting(scored.selector, scored.cost, each)
            if path_cost(node_path) < _STRONG
        )
        yield from ((each, [node_path]) for each, node_path in islice(named, _MAX_REGIONS))

    def _passing(self, top: Node, node: Node, pattern: str) -> list[Node]:
        index, test = self.index, re.compile(pattern).search
        if index.is_text(node):
            span = index.text_range(top)
            found = index.texts[span.start : span.stop]
        else:
            found = [
                each for each in self.dom.descendants(top, self.dom.tag(node)) if index.length(each) <= _LONGEST_TESTED
            ]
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
            yield from self._siblings(start, holder, COSTS["text_after_record"])
            return
        for depth, ancestor in enumerate(index.ancestors_or_self(index.element(node))):
            for scored in self.selectors_of(ancestor):
                every = index.select(self.dom.parent(start), scored.selector)
                found = [each for each in every if index.number[start] < index.number[each] < index.end(holder)]
                test = tag_test(scored.selector) if scored.selector.isalnum() else css(scored.selector)
                for first in single_step(f"->{test}", COSTS["selector_after_record"] + scored.cost, found, ancestor):
                    yield from (first + rest for rest in self._descents(ancestor, node))
            if ancestor is holder or depth > _LEVELS_BEYOND:
                break
        for first in self._siblings(start, holder, COSTS["sibling_after_record"]):
            yield from (first + rest for rest in self._descents(holder, node))


def _label_pattern(label: str) -> str:
    """A regex for a label, which may count its values in its ending or in figures."""
    label = label.rstrip(":： ")
    plural = "s?" if label[-1].isascii() and label[-1].isalpha() else ""
    return f"^{generalised(label.removesuffix('s'))}{plural} ?:?$"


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
    rows = page.once(steps.rows, owner)[:_MAX_HEADER_ROWS]
    earlier = rows[: rows.index(row)] if row in rows else rows
    above = [steps.at(table.slots(each), slots.index(cell)) for each in earlier]
    texts = list(dict.fromkeys(text for each in above if each is not None and (text := dom.text(each))))
    names = dict.fromkeys([*texts, *(" ".join(texts[:count]) for count in range(2, len(texts) + 1))])
    usable = (name for name in names if len(name) <= _LONGEST_HEADER and name.isprintable())
    return [name for name in usable if table.cells(slots, name) == [cell]]
