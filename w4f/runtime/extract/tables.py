"""`.cell`: a table's columns, with `rowspan` and `colspan` resolved."""

from __future__ import annotations

import re
import weakref
from collections.abc import Callable, Sequence
from typing import TypeAlias

from ...nsl.errors import ExtractionError
from ..engines import Node
from ..engines.readable import fold
from ..page import Page
from . import steps

MAX_CELLS = 10_000_000
# A position, a header's text, or a test of that text.
Column: TypeAlias = int | str | Callable[[str], object]
_LEADING_DIGITS = re.compile(r"\s*\+?0*([0-9]{1,9})")


def name_key(text: str) -> str:
    return fold(text).casefold()


class Table:
    """One table, in which each column is looked up once."""

    def __init__(self, page: Page, table: Node | None) -> None:
        # The page keeps its tables; a plain reference back would leave its tree to the garbage collector.
        self._page: Page = weakref.proxy(page)
        self.node = table
        self._columns: dict[Column, list[int]] = {}
        self._only: dict[Column, int] = {}
        self._grid: dict[Node, list[Node | None]] | None = None
        # Besides cells, a row can hold scripts, templates, forms and hidden inputs.
        self._is_plain = table is None or page.dom.select_one(table, "[rowspan],[colspan],tr > :not(td,th)") is None
        if not self._is_plain and page.dom.select_one(table, "[rowspan],[colspan]") is not None:
            self._grid = self._resolve_spans(table)

    def slots(self, row: Node) -> Sequence[Node | None]:
        """The row's cell in each column. A table's other children, such as `tbody`, have none."""
        if self._grid is not None:
            return self._grid.get(row, ())
        return () if self.node is None or self._page.dom.tag(row) != "tr" else self._cells(row)

    def cell(self, slots: Sequence[Node | None], column: Column) -> Node | None:
        """The cell of the one column that answers."""
        try:
            return slots[self._only[column]]
        except IndexError:
            return None
        except KeyError:
            positions = self._positions(column)
        if len(positions) > 1:
            raise ambiguous(column, len(positions))
        self._only[column] = positions[0] if positions else MAX_CELLS
        return self.cell(slots, column)

    def cells(self, slots: Sequence[Node | None], column: Column) -> list[Node]:
        return [cell for at in self._positions(column) if (cell := steps.at(slots, at)) is not None]

    def names(self) -> list[list[str]]:
        """For each column, the texts that it answers to; the last is all of them joined."""
        return [] if self.node is None else self._page.once(_column_names, self)

    def rows(self) -> list[Node]:
        return [] if self.node is None else self._page.once(steps.rows, self.node)

    def header(self) -> list[Node]:
        """The rows that name the columns."""
        return [] if self.node is None else self._page.once(_header, self)

    def _cells(self, row: Node) -> list[Node]:
        dom = self._page.dom
        cells = dom.children(row, None)
        if self._is_plain:
            return cells
        return [cell for cell in cells if dom.tag(cell) in ("td", "th")]

    def _positions(self, column: Column) -> list[int]:
        if column not in self._columns:
            if self.node is None:
                found = []
            elif isinstance(column, int):
                rows = self.rows() if column < 0 else ()
                position = column + max((len(self.slots(row)) for row in rows), default=0)
                found = [position] if position >= 0 else []
            else:
                wanted = isinstance(column, str) and name_key(column)
                answers = (lambda name: name_key(name) == wanted) if isinstance(column, str) else column
                found = [at for at, each in enumerate(self.names()) if any(map(answers, each))]
            self._columns[column] = found
        return self._columns[column]

    def _resolve_spans(self, table: Node) -> dict[Node, list[Node | None]]:
        dom = self._page.dom
        groups: dict[Node, list[Node]] = {}
        for row in steps.rows(self._page, table):
            groups.setdefault(dom.parent(row), []).append(row)
        grid: dict[Node, list[Node | None]] = {row: [] for rows in groups.values() for row in rows}
        room = MAX_CELLS
        for rows in groups.values():
            for at, row in enumerate(rows):
                slots, column = grid[row], 0
                for cell in self._cells(row):
                    while column < len(slots) and slots[column] is not None:
                        column += 1
                    end = column + min(_span(dom.attr(cell, "colspan")) or 1, 1000)
                    for covered in rows[at : at + (_span(dom.attr(cell, "rowspan")) or len(rows))]:
                        line = grid[covered]
                        room -= end - min(column, len(line))
                        if room < 0:
                            raise ExtractionError(f"a table's spans take it past the limit of {MAX_CELLS:,} cells")
                        line += [None] * (column - len(line))
                        line[column:end] = [cell] * (end - column)
                    column = end
        return grid


def table_of(page: Page, row: Node) -> Table:
    """The table that `row` is a row of; one without columns if it is none."""
    parent = page.dom.parent(row)
    table: Table | None = page.memo.get(parent)
    if table is None:
        tag = page.dom.tag
        owner = page.dom.parent(parent) if tag(parent) in steps.ROW_GROUPS else parent
        table = page.memo[parent] = page.once(Table, owner if tag(owner) == "table" else None)
    return table


def only(cells: Sequence[Node], column: Column) -> Node | None:
    if len(cells) > 1:
        raise ambiguous(column, len(cells))
    return steps.at(cells, 0)


def ambiguous(column: Column, count: int) -> ExtractionError:
    name = repr(column) if isinstance(column, str) else str(getattr(column, "__self__", column))
    return ExtractionError(f"{count} columns answer to {name}; write an index after .cell(…) to pick one")


def _span(attribute: str | None) -> int:
    found = attribute and _LEADING_DIGITS.match(attribute)
    return int(found[1]) if found else 1


def _header(page: Page, table: Table) -> list[Node]:
    """Where a lone header row groups columns, the rows that its other cells reach down into name them."""
    rows = table.rows()
    header = steps.header_rows(page, table.node, rows)
    slots = table.slots(header[0]) if len(header) == 1 else ()
    if len(set(slots)) == len(slots):
        return header
    named = {cell for cell in slots if cell is not None and page.once(cell_text, cell)}
    reached = [row for row in rows if not named.isdisjoint(table.slots(row))]
    return reached if 0 < len(reached) < len(rows) else header


def _column_names(page: Page, table: Table) -> list[list[str]]:
    columns: list[dict[Node, str]] = []
    for row in table.header():
        slots = table.slots(row)
        columns += [{} for _ in range(len(slots) - len(columns))]
        for column, cell in zip(columns, slots, strict=False):
            if cell is not None and cell not in column:
                column[cell] = page.once(cell_text, cell)
    names = [list(filter(None, column.values())) for column in columns]
    return [[*each, " ".join(each)] for each in names]


def cell_text(page: Page, cell: Node) -> str:
    """For `Page.once`: a cell that spans many rows or columns is read only once."""
    return page.dom.text(cell)
