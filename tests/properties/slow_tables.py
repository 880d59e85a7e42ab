"""Tables, as the language's manual reads."""

from itertools import dropwhile, takewhile

from tests.properties.slow_strings import compiled
from w4f.hel import nodes as n


def grid(table):
    """The cell at each row and column."""
    cells = {}
    for row in table.rows():
        column = 0
        for cell in row.named("td", "th"):
            while (row, column) in cells:
                column += 1
            height, width = (int(cell.attributes.get(name, 1)) for name in ("rowspan", "colspan"))
            for covered in [each for each in (row, *row.later()) if each.tag == "tr"][: height or None]:
                cells |= {(covered, column + step): cell for step in range(width)}
            column += width
    return cells


def is_of_th(row):
    cells = list(dropwhile(lambda cell: cell.tag == "td" and not cell.txt(), row.children))
    return {cell.tag for cell in cells} == {"th"}


def header_of(table):
    filled = [row for row in table.rows() if row.children]
    in_head = [row for head in table.named("thead") for row in head.named("tr")]
    return in_head or list(takewhile(is_of_th, filled)) or filled[:1]


def slots(table, row):
    cells = {column: cell for (each, column), cell in grid(table).items() if each is row}
    return [cells.get(column) for column in range(max(cells, default=-1) + 1)]


def is_grouped(table, row):
    return len(set(slots(table, row))) < len(slots(table, row))


def naming_rows(table):
    header = header_of(table)
    if len(header) != 1 or not is_grouped(table, header[0]):
        return header
    named = {cell for cell in slots(table, header[0]) if cell and cell.txt()}
    reached = [row for row in table.rows() if named & set(slots(table, row))]
    return reached if reached and reached != table.rows() else header


def names_of(table, column):
    cells = grid(table)
    above = dict.fromkeys(cells[row, column] for row in naming_rows(table) if (row, column) in cells)
    names = [cell.txt() for cell in above if cell.txt()]
    return [*names, " ".join(names)]


def columns(table, wanted):
    cells = grid(table)
    every = range(max((column + 1 for _, column in cells), default=0))
    if isinstance(wanted, n.Number):
        return [column for column in every if int(wanted.text) in (column, column - len(every))]
    if isinstance(wanted, n.Regex):
        return [column for column in every if any(map(compiled(wanted).search, names_of(table, column)))]
    return [column for column in every if wanted.value.casefold() in map(str.casefold, names_of(table, column))]


def texts(table, row):
    found = [cell.txt().casefold() if cell else "" for cell in slots(table, row)]
    return list(dropwhile(lambda text: not text, found[::-1]))[::-1]


def is_further_header(row, by_name):
    """Whether the node is a header row other than its table's first."""
    if row.tag != "tr":
        return False
    table = row.parent.parent
    rows, header = table.rows(), naming_rows(table)
    if not header or not (by_name or header[0].parent.tag == "thead" or is_of_th(header[0])):
        return False
    if header[-1] is rows[-1] and not (header[0].parent.tag == "thead" and is_of_th(header[-1])):
        header = header[:1]
    if row in header:
        return row is not header[0]
    has_own_cells = not any(cell and cell.parent in header for cell in slots(table, row))
    if has_own_cells and texts(table, row) and texts(table, row) in [texts(table, each) for each in header]:
        return True
    if not is_of_th(row):
        return False
    names = {pair for each in header for pair in enumerate(texts(table, each))}
    if any((column, text) in names and any(map(str.isalpha, text)) for column, text in enumerate(texts(table, row))):
        return True
    if len(slots(table, row)) > 1 and len(set(slots(table, row))) == 1:
        return by_name and row.parent.tag != "tfoot"
    body = [each for each in rows if each not in header]
    leading = list(takewhile(is_of_th, body))
    return row in leading and leading != body
