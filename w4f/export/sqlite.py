"""A SQLite database. Rows gather in a database of their own, and go into an existing one in a single transaction."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from ..nsl.errors import ExtractionError
from ..nsl.plain import to_text
from .base import Format, Put
from .destination import Destination
from .layout import Column, OutputError, Results, Row, other_columns, well_formed
from .merging import Key, Merge, Spool
from .relations import SQL_TYPES, Nest, Relation, int64, quoted, relations, scalar
from .sql_names import SqliteNames

_MAGIC = b"SQLite format 3\0"
_BUSY_SECONDS = 60


class Database(Format):
    binary = True

    def __init__(self, results: Results, key: tuple[str, ...] = ()) -> None:
        super().__init__(results)
        self.main = relations(self.record, SqliteNames())
        self._key = Key(self.main, key)

    def encode(self, row: Row) -> Nest:
        return self._key.require(self.main.nest(row, _stored))

    def check(self, old: Path) -> None:
        with connected(old) as database:
            self._compare(database)

    def check_types(self, old: Path) -> None:
        """SQLite would turn the text 007 into a number for a column of numbers, and numbers into text."""
        query = "SELECT name FROM pragma_table_info(?) WHERE name = ? AND (type = 'TEXT') != ?"
        with connected(old) as database:
            for table in self.main.tables():
                for column in table.columns:
                    is_text = scalar(column).name not in SQL_TYPES
                    if database.execute(query, [table.name, column.name, is_text]).fetchone():
                        raise OutputError(f"its column {table.name}.{column.name} has another type than these results")

    def _compare(self, database: sqlite3.Connection) -> None:
        has = {name.lower(): _names(database, name) for name in _family(database, self.main.name)}
        wanted = {table.name.lower(): table.names for table in self.main.tables()}
        if has and has != wanted:
            raise other_columns(
                *([f"{table}.{name}" for table in side for name in side[table]] for side in (has, wanted))
            )

    @contextmanager
    def filling(self, database: sqlite3.Connection) -> Iterator[Put]:
        """Makes the tables in a new database that nobody else sees."""
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN")
        inserts = {}
        for table in self.main.tables():
            database.execute(table.create())
            inserts[table.name] = f"INSERT INTO {quoted(table.name)} VALUES ({', '.join('?' * len(table.names))})"

        def put(nests: list[Nest]) -> None:
            for name, rows in self.main.by_table(nests).items():
                database.executemany(inserts[name], rows)

        yield put
        for table in self.main.tables():
            _index(database, table)
        database.execute("COMMIT")

    @contextmanager
    def sink(self, destination: Destination) -> Iterator[Put]:
        assert destination.scratch is not None
        with connected(destination.scratch) as database, self.filling(database) as put:
            if self._key.names:
                with closing(Spool(self._key)) as spool:
                    yield spool.put
                    for nests in spool.batches():
                        put(nests)
            else:
                yield put
        if (path := destination.path) and _is_database(path):
            try:
                with connected(path) as database:
                    self._merge(database, destination.scratch, destination.appends)
                destination.done = True
            except OutputError as error:
                destination.refuse(f"{path} could not be changed: {error}")

    def _merge(self, database: sqlite3.Connection, scratch: Path, appends: bool) -> None:
        """Tables that are not these results' stay as they are."""
        database.execute("ATTACH ? AS fresh", [str(scratch)])
        database.execute("BEGIN IMMEDIATE")
        old = _family(database, self.main.name)
        if appends:
            self._compare(database)
        if not (appends and old):
            for name in reversed(old):
                database.execute(f"DROP TABLE main.{quoted(name)}")
            for table in self.main.tables():
                database.execute(table.create(schema="main."))
                _index(database, table)
        Merge(database.execute, self.main, self._key, partial(_named, "main"), partial(_named, "fresh")).run()
        database.execute("COMMIT")


@contextmanager
def connected(path: Path | str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)) as database:
            yield database
    except sqlite3.Error as error:
        raise OutputError(f"SQLite: {error}") from None


def _stored(column: Column, value: Any) -> Any:
    if isinstance(value, str):
        return well_formed(value)
    if isinstance(value, Decimal):
        if value == value.to_integral_value() and abs(value) < 2**63:
            return int(value)
        if Decimal(repr(number := float(value))) != value:
            raise ExtractionError(f"{column.name} is {value:f}, which SQLite would round; make it a float or a str")
        return number
    if isinstance(value, int):
        return int64(column.name, value)
    return to_text(value) if isinstance(value, date | timedelta) else value


def _named(schema: str, table: Relation) -> str:
    return f"{schema}.{quoted(table.name)}"


def _index(database: sqlite3.Connection, table: Relation) -> None:
    if table.parent:
        database.execute(f"CREATE INDEX main.{quoted(table.name + ' by parent')} ON {quoted(table.name)} (_parent)")


def _is_database(path: Path) -> bool:
    if not path.exists():
        return False
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def _names(database: sqlite3.Connection, table: str) -> list[str]:
    return [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?, 'main')", [table])]


def _family(database: sqlite3.Connection, main: str) -> list[str]:
    """The table of this name, if there is one, and the child tables that an earlier run gave it."""
    query = """
        WITH RECURSIVE tables AS (SELECT name FROM main.sqlite_master WHERE type = 'table'), family (name) AS (
            SELECT name FROM tables WHERE name = ? COLLATE NOCASE
            UNION
            SELECT tables.name FROM family, tables, pragma_foreign_key_list(tables.name, 'main') AS link
            WHERE link."table" = family.name AND link."from" = '_parent'
        ) SELECT name FROM family
    """
    return [name for (name,) in database.execute(query, [main])]
