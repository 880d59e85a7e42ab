"""`--query`: results gather in SQLite tables, and what a SELECT finds in them goes on to a format."""

from __future__ import annotations

import math
import operator
import pickle
import re
import sqlite3
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

from ..nsl.errors import ExtractionError
from ..nsl.schema import Record, RecordField, Scalar, ScalarName
from .base import Format, Put
from .destination import Destination
from .layout import OutputError, Results, distinct
from .sqlite import Database, connected

_TOKEN = re.compile(r"""'[^']*'|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?(?:\*/|\Z)|"((?:[^"]|"")*)["]""", re.DOTALL)
_BATCH = 1000


def _boolean(value: Any) -> bool:
    return {0: False, 1: True}[value]


# For each type that a column may have: how its values are read back. A reader raises if one is not of that type.
_READERS: dict[ScalarName, Callable[[Any], Any]] = {
    "int": operator.index,
    "float": lambda value: float(value + 0),
    "Decimal": lambda value: Decimal(repr(value + 0)),
    "bool": _boolean,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "str": str,
}
_DECLARED: dict[str, list[ScalarName]] = {
    "TEXT": ["str"],
    "INTEGER": ["int", "float", "str"],
    "REAL": ["float", "str"],
    "DECIMAL": ["Decimal", "str"],
    "BOOLEAN": ["bool", "int", "float", "str"],
    "DATE": ["date", "str"],
    "DATETIME": ["datetime", "str"],
}


class SqlQuery(Database):
    """`outline` has the answer's columns. Those that are computed get their types from all of their values."""

    def __init__(self, results: Results, sql: str, format_of: Callable[[Results], Format]) -> None:
        super().__init__(results)
        self._sql = sql
        self._format_of = format_of
        with connected(":memory:") as database:
            for table in self.main.tables():
                database.execute(table.create())
            self._declared = self._inspect(database)
        self.outline = self._answer([_DECLARED.get(each, ["str"])[0] for each in self._declared.values()])

    def _inspect(self, database: sqlite3.Connection) -> dict[str, str]:
        """The answer's columns with their declared types. Only a SELECT can be made a view."""
        try:
            database.execute(f"CREATE TEMP VIEW _answer AS {_TOKEN.sub(_strict, self._sql)}")
            types = [row[2] for row in database.execute("PRAGMA table_info(_answer)")]
            names = [each[0] for each in database.execute(self._sql).description]
        except (sqlite3.Error, ValueError) as error:
            tables = "; ".join(f"{table.name} ({', '.join(table.names)})" for table in self.main.tables())
            hint = "it must be one SELECT, with text in single quotes"
            raise OutputError(f"the query is wrong: {error}; {hint}. The tables are: {tables}") from None
        return dict(zip(distinct(names), types, strict=True))

    def _answer(self, types: Sequence[ScalarName]) -> Results:
        pairs = zip(self._declared, types, strict=True)
        return Results(
            Record(self.main.name, tuple(RecordField(name, name, Scalar(type_, True)) for name, type_ in pairs))
        )

    def check(self, old: Path) -> None:
        self._format_of(self.outline).check(old)

    def check_types(self, old: Path) -> None:
        if all(self._declared.values()):
            self._format_of(self.outline).check_types(old)

    @contextmanager
    def sink(self, destination: Destination) -> Iterator[Put]:
        with connected("") as database, tempfile.TemporaryFile() as spool:
            with self.filling(database) as put:
                yield put
            types, batches = self._spool(database.execute(self._sql), spool)
            if destination.old and not batches:
                destination.done = True
                return
            format_ = self._format_of(self._answer(types))
            try:
                format_.check_old(destination)
            except OutputError as error:
                destination.refuse(str(error))
            readers = list(zip(self._declared, map(_READERS.__getitem__, types), strict=True))
            spool.seek(0)
            with format_.sink(destination) as put:
                for _ in range(batches):
                    put([_encoded(format_, readers, row) for row in pickle.load(spool)])
            self.notes |= format_.notes

    def _spool(self, cursor: sqlite3.Cursor, spool: IO[bytes]) -> tuple[list[ScalarName], int]:
        """Sets the answer aside, and finds for each column the first type that all of its values have."""
        candidates = [list(_DECLARED.get(each, _DECLARED["INTEGER"])) for each in self._declared.values()]
        filled = [bool(each) for each in self._declared.values()]
        batches = 0
        while rows := cursor.fetchmany(_BATCH):
            pickle.dump(rows, spool)
            batches += 1
            for at, (name, cells) in enumerate(zip(self._declared, zip(*rows, strict=True), strict=True)):
                values = [each for each in cells if each is not None]
                if any(isinstance(each, bytes) or each in (math.inf, -math.inf) for each in values):
                    raise OutputError(f"the query's column {name} has a BLOB or an infinite number; cast it to TEXT")
                filled[at] |= bool(values)
                while not _all_are(candidates[at][0], values):
                    del candidates[at][0]
        return [each[0] if known else "str" for each, known in zip(candidates, filled, strict=True)], batches


def _strict(token: re.Match[str]) -> str:
    """SQLite takes a misspelt "name" for a string, but never a `name`."""
    if token[1] is None:
        return token[0]
    return "`" + token[1].replace('""', '"').replace("`", "``") + "`"


def _all_are(type_: ScalarName, values: list[Any]) -> bool:
    try:
        for value in values:
            _READERS[type_](value)
    except (TypeError, ValueError, KeyError):
        return False
    return True


def _encoded(format_: Format, readers: list[tuple[str, Callable[[Any], Any]]], cells: tuple[Any, ...]) -> Any:
    row = {name: None if value is None else read(value) for (name, read), value in zip(readers, cells, strict=True)}
    try:
        return format_.encode(row)
    except ExtractionError as error:
        raise ExtractionError(f"in the query's answer, {error}") from None
