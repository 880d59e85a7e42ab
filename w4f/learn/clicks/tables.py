"""Clicks in a table of data: its rows are the records, and its headers, if it has any, find and name their fields."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...runtime.engines import BLOCKS, Node
from ...runtime.extract import steps, tables
from ...runtime.page import Page
from ..pages import repeats
from ..pages.page_index import PageIndex
from ..pages.selectors import css
from ..propose.survey.tables import DataTable, cell_step, data_table, header_texts, suggestions

# So many elements tell one sort of row or cell from another.
_BUILD_SIZE = 3
_MAX_ROWS = 50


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
        """The step from a row to this column: by its header, by a class that just its cells have, or by its place."""
        names = () if self.table.header else sorted(filter(str.isalpha, repeats.role_classes(self.index, self.node)))
        for selector in (f".{name}" for name in names):
            slots = (self.index.page.once(tables.Table, self.table.node).slots(row) for row in self.table.body)
            if self.index.select(self.table.node, selector) == [steps.at(each, self.position) for each in slots]:
                return f".{css(selector)}"
        return cell_step(self.index, self.table, self.position)

    def is_part(self, node: Node) -> bool:
        """Whether a node is a block with a class, which another cell of the column has beside a further block."""
        index, block = self.index, self.index.element(node)
        if block is self.node or index.dom.tag(block) not in BLOCKS or not index.dom.attr(block, "class"):
            return False
        grid = index.page.once(tables.Table, self.table.node)
        cells = (steps.at(grid.slots(row), self.position) for row in self.table.body[:_MAX_ROWS])
        inside = (index.elements(cell) for cell in cells if cell is not None)
        blocks = ([each for each in own if index.dom.tag(each) in BLOCKS and index.length(each)] for own in inside)
        sorts = ({index.signature(each) for each in own if len(index.text_range(each)) == 1} for own in blocks)
        own = {index.signature(each) for each in index.elements(self.node)}
        return any(index.signature(block) in each and not each <= own for each in sorts)

    def row_paths(self) -> list[str]:
        """The paths from the page to the rows of the table's body."""
        return list(suggestions(self.index, [self.table])[0].paths)


def cell_around(page: Page, node: Node) -> TableCell | None:
    """The nearest cell around a node that is in the body of a table of data."""
    index = PageIndex.of(page)
    around = index.ancestors_or_self(node) if page.format == "html" else ()
    for cell in (each for each in around if index.dom.tag(each) in ("td", "th")):
        grid = tables.table_of(page, row := index.dom.parent(cell))
        if grid.node is not None and (found := page.once(_table, grid.node)) and row in found[1]:
            return TableCell(index, found[0], cell, list(grid.slots(row)).index(cell))
    return None


def _table(page: Page, node: Node) -> tuple[DataTable, set[Node]] | None:
    """A table whose rows are records, with the rows of its body."""
    index, grid = PageIndex.of(page), page.once(tables.Table, node)
    if (table := data_table(index, node)) is None:
        return None
    if not table.header and not _is_regular(index, [grid.slots(row) for row in table.body]):
        return None
    # Unlike a proposal, a person may want a column that has no text, for its pictures or links.
    width = max(len(grid.slots(row)) for row in table.body)
    names = header_texts(index, grid, table.header)
    columns = {at: names[at] if at < len(names) else "" for at in range(width)}
    return replace(table, columns=columns), set(table.body)


def _is_regular(index: PageIndex, rows: list[Sequence[Node | None]]) -> bool:
    """Whether rows without a header are records: all have the same columns, and those are no grid of like cards."""
    if len({len(set(row)) for row in rows}) > 1 or any(None in row for row in rows):
        return False
    if _alternate(index, [index.dom.parent(row[-1]) for row in rows[:4]]):
        return False
    filled = [[bool(index.length(cell)) for cell in row] for row in rows]
    if len(rows) > 4 and filled[0] != filled[1] and filled[2:] == filled[:-2]:
        return False
    first, *others = (cell for cell in rows[0] if index.length(cell))
    is_card = len(index.text_range(first)) > repeats.MAX_TEXTS_OF_A_CELL
    return not (is_card and all(_build(index, first) == _build(index, cell) for cell in others))


def _alternate(index: PageIndex, rows: list[Node]) -> bool:
    """Whether four rows are of two sorts by turns, as where a record has a title's row and one for its details."""
    builds = [_build(index, row) for row in rows]
    return (
        len(rows) == 4
        and builds[:2] == builds[2:]
        and not repeats.are_similar(index, *rows[:2])
        and builds[0] != builds[1]
    )


def _build(index: PageIndex, node: Node) -> list[str]:
    """The first elements in a node."""
    return list(map(index.signature, index.elements(node)[:_BUILD_SIZE]))
