"""A script of standard SQL, which SQLite and PostgreSQL load as it is."""

from __future__ import annotations

import re
from datetime import date, timedelta
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from ..nsl.plain import to_text
from .base import TextFormat, beginning, copy_to_tail, find_tail
from .layout import Column, OutputError, Results, Row
from .relations import SQL_TYPES, Nest, int64, quoted, relations
from .sql_names import PortableNames

# A TIMESTAMP column would drop a time's offset, and one WITH TIME ZONE would make one up.
PORTABLE_TYPES = SQL_TYPES | {"int": "BIGINT", "float": "DOUBLE PRECISION", "datetime": "TEXT"}
_ROWS = "-- Rows\n"
_NAME = re.compile('"[^"]*"')
_END = rb"COMMIT;\r?\n-- w4f script 1; last ids: ([0-9 ]+)"


class Script(TextFormat):
    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self._main = relations(self.record, PortableNames())
        self._inserts = {table.name: f"INSERT INTO {quoted(table.name)} VALUES" for table in self._main.tables()}

    def encode(self, row: Row) -> Nest:
        return self._main.nest(row, self._cell)

    def _cell(self, column: Column, value: Any) -> str:
        return _literal(column, without_nul(column, value, self.notes) if isinstance(value, str) else value)

    def head(self) -> str:
        return "BEGIN;\n" + "".join(table.create(PORTABLE_TYPES) + ";\n" for table in self._main.tables()) + _ROWS

    def join(self, rows: list[Nest]) -> str:
        numbered = self._main.numbered(rows)
        return "".join(f"{self._inserts[name]} ({', '.join(map(str, cells))});\n" for name, cells in numbered)

    def tail(self) -> str:
        return f"COMMIT;\n-- w4f script 1; last ids: {' '.join(str(each.last_id) for each in self._main.tables())}\n"

    def check(self, old: Path) -> None:
        if _NAME.findall(beginning(old, 2 * len(self.head())).partition(_ROWS)[0]) != _NAME.findall(self.head()):
            raise OutputError("it makes other tables or other columns than these results have")
        with old.open("rb") as file:
            if len(find_tail(file, _END)[1].split()) != len(self._inserts):
                raise OutputError("its last line has been changed")

    def check_types(self, old: Path) -> None:
        if beginning(old, len(self.head())) != self.head():
            raise OutputError("its columns have other types than these results")

    def resume(self, old: BinaryIO, new: BinaryIO) -> None:
        for table, last in zip(self._main.tables(), copy_to_tail(old, new, _END)[1].split(), strict=True):
            table.last_id = int(last)


def without_nul(column: Column, text: str, notes: set[str]) -> str:
    if "\0" in text:
        notes.add(f"the column {column.name} has a NUL, which PostgreSQL cannot hold; it became U+FFFD")
    return text.replace("\0", "\ufffd")


def _literal(column: Column, value: Any) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, str | date | timedelta):
        return _string(to_text(value))
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    return to_text(int64(column.name, value) if isinstance(value, int) else value)


def _string(text: str) -> str:
    literal = "'" + text.replace("'", "''") + "'"
    if "\r\n" not in literal:
        return literal
    # The sqlite3 shell drops a CR before a line's end, so a mark keeps the two apart until the value is computed.
    mark = next(mark for number in count() if (mark := f"<{number}>") not in literal)
    marked = literal.replace("\r\n", f"\r{mark}\n")
    return f"replace({marked}, '{mark}', '')"
