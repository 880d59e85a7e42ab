"""Paths to a table's cell by the header of its column."""

from __future__ import annotations

from collections.abc import Iterator

from ....hel.printer import quote
from ....runtime.engines import Node
from ....runtime.extract import steps, tables
from ...weights.induction import (
    COSTS,
)
from ..page_index import Scope
from ..repeats import is_header
from .labels import LabelPaths
from .node_paths import NodePath, PathStep
from .tree import TreePaths

_LONGEST_HEADER, _MAX_HEADER_ROWS = 80, 4
# How many levels out a node's cell is sought, and how many paths to its row are used.
_CELL_LEVELS, _MAX_ROW_PATHS = 6, 12


class CellPaths:
    """The paths by headers to the nodes of one scope."""

    def __init__(self, tree: TreePaths, by_label: LabelPaths) -> None:
        self.tree = tree
        self.by_label = by_label
        self.scope = tree.scope
        self.index = tree.index
        self.page = tree.page
        self.dom = tree.dom
        self.hints = tree.hints

    def to(self, node: Node) -> Iterator[NodePath]:
        cell = next(
            (each for each in self.tree.ancestors(node)[:_CELL_LEVELS] if self.dom.tag(each) in ("td", "th")), None
        )
        if cell is None or self.dom.tag(row := self.dom.parent(cell)) != "tr":
            return
        for name in column_names(self.scope, cell):
            cost = COSTS["header"] - COSTS["field_in_header_bonus"] * self.hints.affinity(name)
            if self.hints.contains_data(name):
                cost += COSTS["holds_data"]
            if not self._has_header(row):
                cost += COSTS["unmarked_header"] * self.tree.doubt
            step = PathStep(f".cell({quote(name)})", cost)
            for start in self._rows(row, cell):
                yield from ((*start, step, *rest) for rest in self.tree.descents(cell, node))

    def _has_header(self, row: Node) -> bool:
        """Whether the row's table marks a header or, for a row that is a record, begins with one of plain cells."""
        if has_heading(self.scope, row):
            return True
        return row is self.scope.node and is_header(self.index, steps.first_row(self.page, _table(self.scope, row)))

    def _rows(self, row: Node, cell: Node) -> Iterator[NodePath]:
        yield from self.tree.best(row)[:_MAX_ROW_PATHS]
        first = self.dom.children(row, None)[0]
        if (
            row is not self.scope.node
            and first is not cell
            and len(span := self.index.text_range(first)) == 1
            and ((cost := self.by_label.label_cost(self.index.texts[span[0]])) is not None)
        ):
            yield (PathStep(f"{self.tree.descend}tr{{.cell(0).txt == {quote(self.dom.text(first))}}}", cost),)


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
