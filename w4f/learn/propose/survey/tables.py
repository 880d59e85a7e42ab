"""Finds the tables of a page that hold data, and suggests a rule for each."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ....hel.printer import quote
from ....runtime.engines import Node
from ....runtime.extract import steps
from ....runtime.extract.tables import Table
from ....runtime.page import Page
from ...naming import column_name, field_name
from ...pages import repeats
from ...pages.page_index import PageIndex
from ...pages.substrings import escaped
from ..suggestions import ListSuggestion, Suggestion
from ..value_types import ANY
from . import locators

# What style sheets commonly hide in a cell, and the marks of footnotes.
_NO_PART_OF_A_CELL = (".sortkey", ".sr-only", ".visually-hidden", ".screen-reader-text", "sup.reference")
_FOOTNOTE = r"\s*\[(?:\d+|[a-z]|note \d+)\]"
# A table with more tables in it than this share of its rows lays out the page, unless it has a header.
_MAX_NESTED = 0.2
_MAX_HEADER = 80
_MAX_COLUMNS = 200
# How many texts before a table its heading may stand.
_HEADING_REACH = 60


@dataclass(frozen=True)
class DataTable:
    """A table that holds data. `header` and `body` are its rows, and `columns` has the header text at each position."""

    node: Node
    caption: str
    header: list[Node]
    body: list[Node]
    columns: dict[int, str]


def dropped_selector(pages: Sequence[Page]) -> str:
    """A selector for the option `drop`: what stands in these pages' cells but is no part of their values."""
    found = (f"table {each}" for each in _NO_PART_OF_A_CELL)
    return ", ".join(each for each in found if any(page.dom.select(page.top, each) for page in pages))


def data_tables(index: PageIndex) -> list[DataTable]:
    """The tables with at least two columns and two rows, in the page's order, without those that only lay it out."""
    tables = (data_table(index, node) for node in index.select(index.page.top, "table:not([role=presentation])"))
    return [each for each in tables if each is not None]


def suggestions(index: PageIndex, tables: Sequence[DataTable]) -> list[ListSuggestion]:
    """For each table a list, with a record for each row and a field for each column."""
    names = ("rows" if len(tables) == 1 else field_name(each.caption) or "rows" for each in tables)
    return [_suggestion(index, table, name) for table, name in zip(tables, names, strict=True)]


def _suggestion(index: PageIndex, table: DataTable, name: str) -> ListSuggestion:
    grid = index.page.once(Table, table.node)
    slots = [grid.slots(row) for row in table.body]
    may_hide = index.dom.select_one(table.node, "[hidden], [style*=none i], [style*=hidden i]") is not None
    has_footnotes = re.search(_FOOTNOTE, index.dom.raw(table.node))
    fields = []
    for position, header in table.columns.items():
        cells = [cell for row in slots if (cell := steps.at(row, position)) is not None]
        rule = cell_step(index, table, position) + (locators.text_value(index, cells) if may_hide else ".txt")
        if has_footnotes and any(re.search(rf"\S{_FOOTNOTE}", index.text(cell)) for cell in cells):
            rule += f', replace /{_FOOTNOTE}/ ""'
        fields.append(Suggestion(column_name(header, position), [rule], ANY, may_agree=True))
    rows = _rows_step(index, table)
    return ListSuggestion(name, [path + rows for path in _paths(index, table)], fields)


def cell_step(index: PageIndex, table: DataTable, position: int) -> str:
    """The step from a row to a column: by its header, if that names no other."""
    header = table.columns[position]
    names = index.page.once(Table, table.node).names()
    answering = [own for own in names if header.casefold() in map(str.casefold, own)]
    is_name = 0 < len(header) <= _MAX_HEADER and header.isprintable() and len(answering) == 1
    return f".cell({quote(header) if is_name else position})"


def data_table(index: PageIndex, node: Node) -> DataTable | None:
    """A table with its header and columns, unless it has too few, or only lays out the page."""
    grid = index.page.once(Table, node)
    rows = [row for row in grid.rows() if index.length(row)]
    if len(rows) < 2:
        return None
    if len(index.select(node, "table")) > _MAX_NESTED * len(rows) and not _names_columns(index, rows[0]):
        return None
    header = _header(index, grid)
    start = grid.rows().index(header[-1]) + 1 if header else 0
    body = [row for row in grid.rows()[start:] if index.length(row) and len(set(grid.slots(row))) > 1]
    slots = [grid.slots(row) for row in body]
    names = header_texts(index, grid, header)
    columns = {
        position: names[position] if position < len(names) else ""
        for position in range(min(max(map(len, slots), default=0), _MAX_COLUMNS))
        if any(_begins_at(index, row, position) for row in slots)
    }
    if len(columns) < 2 or len(body) + bool(header) < 2:
        return None
    return DataTable(node, _caption(index, node), header, body, columns)


def lone_rows(index: PageIndex, table: DataTable) -> list[Node]:
    """The rows with text that stand below the header and are not in the body."""
    rows, body = index.page.once(Table, table.node).rows(), set(table.body)
    start = rows.index(table.header[-1]) + 1 if table.header else 0
    return [row for row in rows[start:] if row not in body and index.length(row)]


def _names_columns(index: PageIndex, row: Node) -> bool:
    """Whether a row has several `th` cells and nothing else, as the first row of a layout has not."""
    is_plain = steps.has_only_headers(index.page, row) and not index.select(row, "table")
    return is_plain and len(index.dom.children(row, "th")) > 1


def header_texts(index: PageIndex, grid: Table, header: Sequence[Node]) -> list[str]:
    """The text that names each column. The title of the table, or of its first group of rows, is no part of it."""
    if not header:
        return []
    naming = [slots for row in header if len(set(slots := grid.slots(row))) > 1]
    if len(naming) == 1:
        return ["" if cell is None else index.text(cell) for cell in naming[0]]
    return [each[-1] for each in grid.names()]


def _begins_at(index: PageIndex, slots: Sequence[Node | None], position: int) -> bool:
    """Whether a cell with text begins at this position of a row."""
    cell = steps.at(slots, position)
    return cell is not None and index.length(cell) > 0 and (position == 0 or slots[position - 1] is not cell)


def _header(index: PageIndex, grid: Table) -> list[Node]:
    """The rows that name the columns, if any do. One cell across all the columns is the table's title."""
    wide = (row for row in grid.rows() if index.length(row) and len(set(grid.slots(row))) > 1)
    header, rows = grid.header(), list(islice(wide, 2))
    if not rows:
        return []
    if rows[0] in header:
        return header if _stands_out(index, header[0]) or repeats.is_header(index, header[0]) else []
    # `.cell` takes the title for the header, so the columns of such a table are read by their positions.
    return rows[:1] if [_stands_out(index, row) for row in rows] == [True, False] else []


def _stands_out(index: PageIndex, row: Node) -> bool:
    """Whether a row has only `th` cells, or only bold text."""
    bold = index.select(row, "td > b, td > strong, td > * > b, td > * > strong")
    return steps.has_only_headers(index.page, row) or sum(map(index.length, bold)) == index.length(row)


def _caption(index: PageIndex, table: Node) -> str:
    """The table's caption, or else the heading that stands shortly before it."""
    caption = index.dom.child(table, "caption")
    if caption is not None:
        return index.text(caption)
    start = index.text_range(table).start
    headings = index.select(index.page.top, "h2, h3, h4")
    near = [each for each in headings if 0 <= start - index.text_range(each).stop < _HEADING_REACH]
    return re.sub(r"\s*\[.*\]$", "", index.text(near[-1])) if near else ""


def _rows_step(index: PageIndex, table: DataTable) -> str:
    """The step to the rows of the body. Rows without text, and titles across all columns, are filtered out."""
    dom, rows = index.dom, index.page.once(Table, table.node).rows()
    start = rows.index(table.header[-1]) + 1 if table.header else 0
    condition, passed = "", rows[:start]
    if len(rows) - start > len(table.body):
        condition, passed = "{.txt}", [row for row in passed if index.length(row)]
        has_titles = sum(index.length(row) > 0 for row in rows[start:]) > len(table.body)
        if has_titles and all(len(dom.children(row, None)) > 1 for row in table.body):
            condition, passed = "{.txt AND .*[1]}", [row for row in passed if len(dom.children(row, None)) > 1]
    return f".tr{condition}[{len(passed)}-]" if passed else f".tr{condition}[*]"


def _paths(index: PageIndex, table: DataTable) -> list[str]:
    by_header = list(_paths_by_header(index, table))[:1]
    by_selector = locators.first_match_paths(index, table.node)
    is_alone = len(index.select(index.page.top, "table")) == 1
    found = by_selector + by_header if is_alone else by_header + by_selector
    return found or locators.paths_to(index, table.node)


def _paths_by_header(index: PageIndex, table: DataTable) -> Iterator[str]:
    """Paths by a text that the first row of no other table has."""
    others = [
        steps.first_row(index.page, each) for each in index.select(index.page.top, "table") if each is not table.node
    ]
    first = steps.first_row(index.page, table.node)
    for cell in index.dom.children(first, None) if first in table.header else ():
        text = index.text(cell)
        is_lasting = 2 < len(text) <= _MAX_HEADER and text.isprintable() and not any(map(str.isdigit, text))
        if is_lasting and not any(text in index.text(row) for row in others if row is not None):
            yield f"table{{.tr.txt =~ /{escaped(text)}/}}"
