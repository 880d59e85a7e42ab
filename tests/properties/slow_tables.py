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


def columns(table, wanted):
    cells = grid(table)
    every = range(max((column + 1 for _, column in cells), default=0))
    if isinstance(wanted, n.Number):
        return [column for column in every if int(wanted.text) in (column, column - len(every))]
    header = naming_rows(table)

    def answers(column):
        above = dict.fromkeys(cells[row, column] for row in header if (row, column) in cells)
        names = [cell.txt() for cell in above if cell.txt()]
        if isinstance(wanted, n.Regex):
            return any(map(compiled(wanted).search, [*names, " ".join(names)]))
        return wanted.value.casefold() in map(str.casefold, [*names, " ".join(names)])

    return list(filter(answers, every))
