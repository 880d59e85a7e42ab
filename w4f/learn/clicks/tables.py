"""Clicks in a table of data: its rows are the records, and its headers, if it has any, find and name their fields."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...runtime.engines import Node
from ...runtime.extract import tables
from ...runtime.page import Page
from .. import naming
from ..pages import repeats
from ..pages.page_index import PageIndex
from ..propose.survey.tables import DataTable, cell_step, data_tables, suggestions


@dataclass(frozen=True)
class TableCell:
    """A cell in the body of a table of data. `position` is that of its column."""

    index: PageIndex
    table: DataTable
    node: Node
    position: int

    @property
    def row(self) -> Node:
        return self.index.dom.parent(self.node)

    @property
    def step(self) -> str:
        """The step from a row to this column."""
        return cell_step(self.index, self.table, self.position)

    def row_paths(self) -> list[str]:
        """The paths from the page to the rows of the table's body."""
        return list(suggestions(self.index, [self.table])[0].paths)


def cell_around(page: Page, node: Node) -> TableCell | None:
    """The nearest cell around a node that is in the body of a table of data."""
    index = PageIndex.of(page)
    for cell in index.ancestors_or_self(node):
        row = index.dom.parent(cell)
        if index.dom.tag(cell) in ("td", "th") and (table := page.once(_tables_by_row).get(row)):
            position = list(tables.table_of(page, row).slots(row)).index(cell)
            return TableCell(index, table, cell, position)
    return None


def value_names(page: Page, node: Node) -> Iterator[str]:
    """Names for a node's value, best first."""
    cell = cell_around(page, node)
    if cell and cell.table.header:
        yield naming.column_name(cell.table.columns[cell.position], cell.position)
    yield from naming.value_names(PageIndex.of(page).scope, node)


def _tables_by_row(page: Page) -> dict[Node, DataTable]:
    index = PageIndex.of(page)
    found: dict[Node, DataTable] = {}
    for table in data_tables(index) if page.format == "html" else ():
        grid = page.once(tables.Table, table.node)
        # One cell across all the columns is a title, and names none of them.
        header = table.header if len({cell for row in table.header for cell in grid.slots(row)}) > 1 else []
        if header or _is_regular(index, [grid.slots(row) for row in table.body]):
            # Unlike a proposal, a person may want a column that has no text, for its pictures or links.
            width = max(len(grid.slots(row)) for row in table.body)
            names = [each[-1] for each in grid.names()] if header else []
            columns = {at: names[at] if at < len(names) else "" for at in range(width)}
            found |= dict.fromkeys(table.body, replace(table, header=header, columns=columns))
    return found


def _is_regular(index: PageIndex, rows: list[Sequence[Node | None]]) -> bool:
    """Whether rows without a header are records: all have the same columns, and those are no grid of like cards."""
    if len({len(set(row)) for row in rows}) > 1 or any(None in row for row in rows):
        return False
    first, *others = (cell for cell in rows[0] if index.length(cell))
    is_card = len(index.text_range(first)) > repeats.MAX_TEXTS_OF_A_CELL
    return not (is_card and all(repeats.are_similar(index, first, cell) for cell in others))
