"""Clicks in a table that has a header: its rows are the records, and its headers find and name their fields."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...runtime.engines import Node
from ...runtime.extract import tables
from ...runtime.page import Page
from .. import naming
from ..pages.page_index import PageIndex
from ..propose.survey.tables import DataTable, cell_step, data_tables, suggestions


class TableCell(NamedTuple):
    """A cell in the body of a table with a header. `position` is that of its column."""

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
    """The nearest cell around a node that stands under a header."""
    index = PageIndex.of(page)
    for cell in index.ancestors_or_self(node):
        row = index.dom.parent(cell)
        if index.dom.tag(cell) in ("td", "th") and (table := page.once(_tables_by_row).get(row)):
            position = list(tables.table_of(page, row).slots(row)).index(cell)
            return TableCell(index, table, cell, position)
    return None


def value_names(page: Page, node: Node) -> Iterator[str]:
    """Names for a node's value, best first."""
    if cell := cell_around(page, node):
        yield naming.column_name(cell.table.columns[cell.position], cell.position)
    yield from naming.value_names(PageIndex.of(page).scope, node)


def _tables_by_row(page: Page) -> dict[Node, DataTable]:
    found = {}
    for table in data_tables(PageIndex.of(page)) if page.format == "html" else ():
        grid = page.once(tables.Table, table.node)
        # One cell across all the columns is a title, and names none of them.
        if len({cell for row in table.header for cell in grid.slots(row)}) > 1:
            # Unlike a proposal, a person may want a column that has no text, for its pictures or links.
            width = max(len(grid.slots(row)) for row in table.body)
            names = [each[-1] for each in grid.names()]
            columns = {at: names[at] if at < len(names) else "" for at in range(width)}
            found |= dict.fromkeys(table.body, replace(table, columns=columns))
    return found
