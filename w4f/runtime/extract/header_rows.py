"""Keeps a table's header rows from becoming records that `.cell` fills with the header's texts."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from ...nsl.errors import glimpse
from ...nsl.mapping import warn
from ..engines import Node
from ..page import Page
from . import steps
from .tables import Table, cell_text, name_key, table_of

# Each header row costs one search of the table's text. With more of them, reading every row once is quicker.
_FEW_ROWS = 8


def data_rows(page: Page, rows: list[Node], *, by_name: bool) -> list[Node]:
    """The rows but for second and repeated header rows. `by_name` tells that a column is asked for by its header."""
    dom = page.dom
    present = dict.fromkeys(filter(None, rows))
    one_of_each_group = dict(zip(map(dom.parent, present), present, strict=True)).values()
    further: dict[Node, bool] = {}
    for table in dict.fromkeys(table_of(page, row) for row in one_of_each_group):
        further |= page.once(_further_headers, table, by_name)
        if by_name and any(row in present for row in table.header()[:1]):
            page.once(_warn, table.header()[0], "is its table's header, not a record; begin with .tr[1-]")
    if not further:
        return rows
    for row in present:
        if further.get(row) is False:
            page.once(_warn, row, "is left out as a header row; pass over it with an index or a filter")
    return [row for row in rows if row not in further]


def checked(page: Page, row: Node | None, *, by_name: bool) -> Node | None:
    """A row that was picked alone, with a warning if it is a second or repeated header row."""
    if row is not None and row in page.once(_further_headers, table_of(page, row), by_name):
        page.once(_warn, row, "is a header row, so .cell gives header texts; pick another row")
    return row


def _warn(page: Page, row: Node, message: str) -> None:
    warn(f"{page.name}: the row {glimpse(page.dom.text(row))} {message}")


def _further_headers(page: Page, table: Table, by_name: bool) -> dict[Node, bool]:
    """The header rows after the first, each with whether it surely holds no data."""
    dom, header, rows = page.dom, table.header(), table.rows()
    if not header:
        return {}
    is_in_head = dom.tag(dom.parent(header[0])) == "thead"
    if not (by_name or is_in_head or steps.has_only_headers(page, header[0])):
        return {}  # Nothing says that this table has a header at all.
    if header[-1] is rows[-1] and not (is_in_head and steps.has_only_headers(page, header[-1])):
        header, is_in_head = header[:1], False  # Every cell is a `th`, or all the data is in the `thead`.
    is_grouped = len(set(table.slots(header[0]))) < len(table.slots(header[0]))
    found = dict.fromkeys(header[1:], is_in_head or is_grouped)
    if len(dom.descendants(table.node, "th")) > sum(len(dom.descendants(row, "th")) for row in header):
        found |= _rows_of_th(page, table, header, by_name)
    if _may_repeat(page, table, header):
        found |= dict.fromkeys(_repeats(page, table, header), True)
    return found


def _rows_of_th(page: Page, table: Table, header: list[Node], by_name: bool) -> Iterator[tuple[Node, bool]]:
    """The header rows among the body's rows of `th` alone. Others, such as a total, are data."""
    in_header = set(header)
    body = [row for row in table.rows() if row not in in_header]
    leading = list(takewhile(lambda row: steps.has_only_headers(page, row), body))
    if len(leading) == len(body):
        leading = []
    texts = (pair for row in header for pair in enumerate(_texts(page, table, row)))
    names = {(column, text) for column, text in texts if any(map(str.isalpha, text))}
    for at, row in enumerate(body):
        if not steps.has_only_headers(page, row):
            continue
        cells = table.slots(row)
        is_section_title = len(cells) > 1 and len(set(cells)) == 1
        names_a_column = not names.isdisjoint(enumerate(_texts(page, table, row)))
        group = page.dom.tag(page.dom.parent(row))
        if names_a_column or group == "thead" or (is_section_title and by_name and group != "tfoot"):
            yield row, True
        elif at < len(leading) and not is_section_title:
            yield row, False


def _repeats(page: Page, table: Table, header: list[Node]) -> Iterator[Node]:
    """The rows that have the texts of a header row, in cells of their own."""
    repeated = {_texts(page, table, row) for row in header} - {()}
    beginnings = {texts[0] for texts in repeated}
    header_cells = {cell for row in header for cell in table.slots(row)} - {None}
    for row in table.rows():
        cells = table.slots(row)
        is_likely = cells and _text(page, cells[0]) in beginnings
        if is_likely and header_cells.isdisjoint(cells) and _texts(page, table, row) in repeated:
            yield row


def _may_repeat(page: Page, table: Table, header: list[Node]) -> bool:
    """Whether the longest word of a header row stands anywhere else in the table. This spares reading every row."""
    if len(header) > _FEW_ROWS:
        return True
    dom = page.dom
    whole = _ascii_letters(dom.raw(table.node))
    own = b" ".join(_ascii_letters(dom.raw(row)) for row in header)
    for row in header:
        words = [_ascii_letters(word) for text in steps.texts(page, row) for word in dom.raw(text).split()]
        if words and whole.count(longest := max(words, key=len)) > own.count(longest):
            return True
    return False


def _ascii_letters(text: str) -> bytes:
    """Much quicker than `casefold`. Of a word in another script nothing is left, and that stands everywhere."""
    return text.encode("ascii", "ignore").lower()


def _text(page: Page, cell: Node | None) -> str:
    return "" if cell is None else name_key(page.once(cell_text, cell))


def _texts(page: Page, table: Table, row: Node) -> tuple[str, ...]:
    """A row's text in each column, up to the last that has one."""
    texts = [_text(page, cell) for cell in table.slots(row)]
    while texts and not texts[-1]:
        texts.pop()
    return tuple(texts)
