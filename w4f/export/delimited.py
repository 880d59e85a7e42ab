"""CSV, TSV, and a list with one value a line."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

from ..nsl.errors import ExtractionError, glimpse
from ..nsl.plain import to_json, to_text
from ..nsl.schema import Scalar, walk
from ..nsl.strings import leaves
from .base import TextFormat
from .formulas import begins_as_formula, is_formula
from .layout import OutputError, Results, Row, cell, columns, other_columns


class _Echo:
    """Makes `writerow` give its line back."""

    write = staticmethod(str)


class Csv(TextFormat):
    delimiter = ","
    rows_show_their_end = False
    _newline = "\n"

    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self._columns = columns(self.record)
        # The module quotes a line break only if the line's end has it, so this one has both.
        self._writer = csv.writer(_Echo(), delimiter=self.delimiter, lineterminator="\r\n")

    def encode(self, row: Row) -> str:
        return self._line([self._text(column.name, cell(row, column.steps)) for column in self._columns])

    def _text(self, name: str, value: Any) -> str:
        if not isinstance(value, str):
            return "" if value is None else to_json(value) if isinstance(value, list | dict) else to_text(value)
        if self.escape_formulas is False or not begins_as_formula(value):
            return value
        if self.escape_formulas is None:
            if not is_formula(value):
                return value
            self.notes.add(
                f"the column {name} has text that a spreadsheet would run as a formula, so ' was put before it;"
                " --no-escape-formulas gives the exact text"
            )
        return "'" + value

    def _line(self, cells: Iterable[str]) -> str:
        line: str = self._writer.writerow(cells)
        return line[:-2]

    def head(self) -> str:
        return self.join([self._line(column.name for column in self._columns)])

    def join(self, rows: list[str]) -> str:
        return self._newline.join(rows) + self._newline

    def check(self, old: Path) -> None:
        with old.open(encoding="utf-8-sig", newline="") as file:
            try:
                header = next(filter(None, csv.reader(file, delimiter=self.delimiter)), [])
            except csv.Error as error:
                raise OutputError(f"its header cannot be read: {error}") from None
            # Reading on also refuses a file that a spreadsheet has saved in another encoding than UTF-8.
            cells = self._cells_in_last_row(file)
        if header != (names := [column.name for column in self._columns]):
            raise other_columns(header, names)
        if cells is not None and cells < len(names):
            raise OutputError(f"its last row has {cells} of {len(names)} cells; it may have been cut short")

    def _cells_in_last_row(self, lines: Iterable[str]) -> int | None:
        """Counted here, since the csv module refuses a long cell."""
        cells, in_quotes = None, False
        for line in lines:
            if not in_quotes and not line.strip("\r\n"):
                continue
            parts = line.split('"')
            outside = parts[1::2] if in_quotes else parts[::2]
            earlier = cells if in_quotes and cells else 1
            cells = earlier + "".join(outside).count(self.delimiter)
            if len(parts) % 2 == 0:
                in_quotes = not in_quotes
        if in_quotes:
            raise OutputError("it ends inside a quoted cell, which would swallow the new rows")
        return cells

    def resume(self, old: BinaryIO, new: BinaryIO) -> None:
        if old.readline().endswith(b"\r\n"):
            self._newline = "\r\n"
        old.seek(0)
        super().resume(old, new)


class Tsv(Csv):
    delimiter = "\t"


class Values(TextFormat):
    """What `@list.txt` reads."""

    rows_show_their_end = False

    def __init__(self, results: Results) -> None:
        super().__init__(results)
        if not self.fits(results):
            names = ", ".join(column.name for column in columns(self.record))
            raise OutputError(f"the format list takes one column of plain values, not {names}; pick one with --query")

    @staticmethod
    def fits(results: Results) -> bool:
        return sum(isinstance(each, Scalar) for each in walk(results.record)) == 1

    def encode(self, row: Row) -> str:
        return "".join(self._lines(row))

    def _lines(self, value: Any) -> Iterable[str]:
        for each in leaves(value):
            if isinstance(each, dict):
                yield from self._lines(list(each.values()))
            elif "\n" in (text := to_text(each)) or "\r" in text:
                raise ExtractionError(f"{glimpse(text)} has a line break, which a list cannot hold")
            else:
                yield text + "\n"

    def check(self, old: Path) -> None:
        """Any lines can be added to."""
