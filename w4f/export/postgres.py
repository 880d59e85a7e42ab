"""Tables in PostgreSQL. Rows gather on disk, and go in at the end in a single transaction."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import psycopg

from ..database import DatabaseAddress
from ..nsl.plain import to_text
from .base import Format, Put
from .destination import Destination
from .layout import Column, OutputError, Results, Row, well_formed
from .merging import Key, Merge, Spool
from .relations import SQL_TYPES, Nest, Relation, int64, quoted, relations, scalar
from .sql import PORTABLE_TYPES, without_nul
from .sql_names import PortableNames, as_stored

_COLUMNS = """SELECT attname, typcategory FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
    WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped"""
# The categories of PostgreSQL's types for numbers and booleans, which would turn the text 007 or "no" into a value.
_NOT_FOR_TEXT = ("N", "B")


class Tables(Format):
    """The address names the main table, perhaps after a schema and a dot. The old rows stay if it `appends`."""

    def __init__(self, results: Results, address: DatabaseAddress, key: tuple[str, ...], *, appends: bool) -> None:
        super().__init__(results)
        self._address = address
        self._appends = appends
        self._schema, _, name = address.name.rpartition(".")
        self._main = relations(replace(self.record, name=name or self.record.name), PortableNames())
        self._key = Key(self._main, key)
        self._fresh = {table.name: f"pg_temp.w4f_rows_{at}" for at, table in enumerate(self._main.tables())}

    def encode(self, row: Row) -> Nest:
        return self._key.require(self._main.nest(row, self._cell))

    def check(self, old: Path) -> None:
        """There is no file. `sink` looks at the tables."""

    @contextmanager
    def sink(self, destination: Destination) -> Iterator[Put]:
        # What would fail at the end fails before the first page. No connection is held while the pages are read.
        with self._connected() as database, database.transaction(force_rollback=True):
            self._prepare(database)
        with closing(Spool(self._key)) as spool:
            yield spool.put
            with self._connected() as database, database.transaction():
                self._prepare(database)
                self._load(database, spool)

    def _cell(self, column: Column, value: Any) -> Any:
        if isinstance(value, str):
            return well_formed(without_nul(column, value, self.notes))
        if isinstance(value, int):
            return int64(column.name, value)
        return to_text(value) if isinstance(value, date | timedelta) else value

    @contextmanager
    def _connected(self) -> Iterator[psycopg.Connection[Any]]:
        try:
            with self._address.connect() as database:
                database.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
                if self._schema:
                    database.execute(f"SET search_path = {quoted(self._schema)}")
                yield database
        except psycopg.errors.InvalidSchemaName:
            missing = f"there is no schema {self._schema}" if self._schema else "the user has no schema for tables"
            raise OutputError(f"{self._address}: {missing}; name one that exists, as in #public.table") from None
        except psycopg.Error as error:
            raise OutputError(self._address.explain(error)) from None
        except OutputError as error:
            raise OutputError(f"{self._address}: {error}") from None

    def _prepare(self, database: psycopg.Connection[Any]) -> None:
        """Makes the tables that are missing, and checks the others. Runs that write the same table take turns."""
        database.execute("SELECT pg_advisory_xact_lock(hashtext('w4f'), hashtext($1))", [self._main.name])
        for table in self._main.tables():
            name = quoted(table.name)
            if has := dict(database.execute(_COLUMNS, [name]).fetchall()):
                _compare(table, has)
                continue
            database.execute(table.create(PORTABLE_TYPES))
            if indexed := ["_parent"] if table.parent else self._key.names:
                database.execute(f"CREATE INDEX ON {name} ({', '.join(map(quoted, indexed))})")

    def _load(self, database: psycopg.Connection[Any], spool: Spool) -> None:
        tables = self._main.tables()
        for table in tables:
            like = f"SELECT {', '.join(map(quoted, table.names))} FROM {quoted(table.name)} WITH NO DATA"
            database.execute(f"CREATE TEMP TABLE {self._fresh[table.name]} ON COMMIT DROP AS {like}")
        for nests in spool.batches():
            for name, rows in self._main.by_table(nests).items():
                with database.cursor().copy(f"COPY {self._fresh[name]} FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)
        database.execute(f"ANALYZE {', '.join(self._fresh.values())}")
        if not self._appends:  # Dropping a table would take its grants, indexes and views with it.
            for table in reversed(tables):
                database.execute(f"DELETE FROM {quoted(table.name)}")
        Merge(
            database.execute, self._main, self._key, lambda it: quoted(it.name), lambda it: self._fresh[it.name]
        ).run()


def _compare(table: Relation, has: dict[str, str]) -> None:
    """A table may have further columns of its own."""
    if missing := [name for name in table.names if as_stored(name) not in has]:
        raise OutputError(f"its table {table.name} has no column {missing[0]}; add that, or name another table")
    for column in table.columns:
        if scalar(column).name not in SQL_TYPES and has[as_stored(column.name)] in _NOT_FOR_TEXT:
            raise OutputError(f"its column {table.name}.{column.name} has another type than these results")
