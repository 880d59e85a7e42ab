"""The job as one SQLite file. `protocol` says what each method does."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from types import NoneType
from typing import Any

from ..model import JobError
from . import migrations
from .lock import is_locked
from .protocol import Store
from .records import (
    PageState,
    Role,
    Target,
    Task,
)
from .sql import Cursor, SqlStore

# SQLite takes 32,766 values in a statement.
_ROWS_A_STATEMENT = 256
_PLAIN_TYPES: dict[type, type] = {bytes: bytearray, bool: int}
# How many seconds a statement waits for another process's transaction.
_PATIENCE = 30
_PRIVATE = 0o600
_ENDINGS = ("", "-wal", "-shm")


class SqliteStore(SqlStore):
    is_remote = False
    _in_list = "IN (SELECT value FROM json_each(?))"

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self._path = path

    def transaction(self, *, writes: bool = True) -> AbstractContextManager[object]:
        self._connection.rollback()  # Ctrl-C may have come between an earlier BEGIN and its `with`.
        self._execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        return self._connection

    @property
    def is_blank(self) -> bool:
        return self._execute("SELECT 1 FROM sqlite_master").fetchone() is None

    def migrate(self) -> None:
        if migrations.version_of(self._connection) < migrations.VERSION:
            _keep_private(self._path)
        migrations.migrate(self._connection)

    def add_links(self, page: int, targets: Sequence[Target]) -> None:
        insert = """INSERT INTO links SELECT ?1, column1, id, column2, column3
            FROM (VALUES {}) CROSS JOIN pages ON pass = ?2 AND key = column4"""
        rows = [(position, int(each.role), each.place, each.key) for position, each in enumerate(targets)]
        self._execute_on(rows, insert, [page, self._pass])

    def queued(self, host: str, count: int, taken: Collection[int], kind: str | None = None) -> list[Task]:
        select = f"""SELECT id, kind, request, host, coalesce(series, id), via,
                coalesce((SELECT url FROM results WHERE page = source), ''), key, lastmod, document IS NOT NULL
            FROM pages WHERE pass = ? AND state = 'queued' AND host = ? AND kind = coalesce(?, kind)
                AND id NOT {self._in_list}
            ORDER BY id LIMIT ?"""
        return [*map(Task._make, self._execute(select, [self._pass, host, kind, self._listed([*taken]), count]))]

    @property
    def is_in_use(self) -> bool:
        return is_locked(self._path)

    def _execute(self, statement: str, values: Sequence[Any] = ()) -> Cursor:
        return self._connection.execute(statement, values)

    def _execute_many(self, statement: str, rows: Sequence[Sequence[Any]]) -> None:
        self._connection.executemany(statement, rows)

    def _stream(self, select: str, values: Sequence[Any]) -> Iterator[Any]:
        return self._connection.execute(select, values)

    def _insert(self, table: str, rows: Sequence[Sequence[Any]], on_conflict: str) -> None:
        if not rows:
            return
        if len(rows) == 1:
            marks = ", ".join("?" * len(rows[0]))
        else:
            marks, rows = _quickest_to_bind(rows)
        self._execute_many(f"INSERT INTO {table} VALUES ({marks}) ON CONFLICT {on_conflict}", rows)

    def _execute_on(self, rows: Sequence[Sequence[Any]], statement: str, values: Sequence[Any] = ()) -> list[Cursor]:
        """Runs a statement with the rows in place of its `{}`, as often as their number takes.

        Its own `values` come first. A statement for each row would open a journal for each, because of the triggers.
        """
        cursors = []
        for start in range(0, len(rows), _ROWS_A_STATEMENT):
            some = rows[start : start + _ROWS_A_STATEMENT]
            marks = _row_marks(len(some), len(some[0]), len(values) + 1)
            cursors.append(self._execute(statement.format(marks), [*values, *chain.from_iterable(some)]))
        return cursors

    def _listed(self, values: list[Any]) -> str:
        return json.dumps(values)

    def _mark_done(self, pages: Sequence[tuple[int, bytes]]) -> Collection[int]:
        update = """UPDATE pages SET state = 'done', cause = NULL, document = column2
            FROM (VALUES {}) WHERE id = column1 AND state = 'queued' RETURNING id"""
        return {page for cursor in self._execute_on(pages, update) for (page,) in cursor}

    def _add_new(
        self, targets: Sequence[Target], state: PageState, depth: int, series: int | None, source: int | None
    ) -> int:
        insert = f"""INSERT INTO pages (key, kind, request, host, pass, depth, state, source, series, via, linked)
            SELECT column1, column2, column3, column4, ?1, ?2, ?3, ?4, CASE WHEN column5 != {Role.DOWN:d} THEN ?5 END,
                CASE WHEN column5 != {Role.DOWN:d} THEN nullif(column6, '') END, column5 != {Role.SAME:d}
            FROM (VALUES {{}}) WHERE true ON CONFLICT DO NOTHING"""
        rows = [(each.key, each.kind, each.request, each.host, int(each.role), each.place) for each in targets]
        return sum(each.rowcount for each in self._execute_on(rows, insert, [self._pass, depth, state, source, series]))


@lru_cache(maxsize=128)
def _row_marks(rows: int, columns: int, first: int) -> str:
    """Only the first mark has its number, since SQLite is slow to look up many."""
    return ", ".join([f"({', '.join('?' * columns)})"] * rows).replace("?", f"?{first}", 1)


def _quickest_to_bind(rows: Sequence[Sequence[Any]]) -> tuple[str, list[tuple[Any, ...]]]:
    """The marks and the rows for a statement. sqlite3 takes long to seek an adapter for `None`, `bytes` or `bool`."""
    marks, columns = [], []
    for column in zip(*rows, strict=True):
        types = set(map(type, column))
        if types == {NoneType}:
            marks.append("NULL")
        else:
            marks.append("?")
            plain_type = _PLAIN_TYPES.get(types.pop()) if len(types) == 1 else None
            columns.append(tuple(map(plain_type, column)) if plain_type else column)
    return ", ".join(marks), [*zip(*columns, strict=True)]


@contextmanager
def open_store(path: Path, *, create: bool = False) -> Iterator[Store]:
    """A file that is no job is left untouched. Whatever SQLite objects to becomes a `JobError`."""
    if path.is_dir():
        raise JobError(f"{path} is a folder, and a job is one file")
    if not (path.exists() or (create and path.parent.is_dir())):
        raise JobError(f"there is no folder {path.parent}" if create else f"there is no job {path}")
    if not path.exists():
        with suppress(OSError):  # SQLite will say why.
            path.touch(_PRIVATE)
    try:
        with closing(_connect(path)) as connection:
            store = SqliteStore(connection, path)
            if create and store.is_blank:
                connection.execute("PRAGMA journal_mode = WAL")
            elif connection.execute("PRAGMA application_id").fetchone()[0] != migrations.APPLICATION_ID:
                raise JobError(f"{path} is not a crawl's job file")
            elif (version := migrations.version_of(connection)) > migrations.VERSION:
                newest = migrations.VERSION
                raise JobError(f"{path} has format {version}, and this release reads up to {newest}; upgrade w4fc")
            # A crash of the machine may undo the last transactions, but never half of one.
            connection.execute("PRAGMA synchronous = NORMAL")
            migrations.read_as_present(connection)
            yield store if store.is_blank else store.in_pass(store.get("pass") or 1)
    except sqlite3.DatabaseError as error:
        if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
            raise
        code = getattr(error, "sqlite_errorcode", None)
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE):
            raise JobError(f"{path} cannot be written ({error}); free some disk space, and the job resumes") from None
        is_foreign = code == sqlite3.SQLITE_NOTADB
        raise JobError(f"{path} is not a crawl's job file" if is_foreign else f"{path}: {error}") from None


def remove_store(path: Path) -> None:
    for ending in _ENDINGS:
        Path(f"{path}{ending}").unlink(missing_ok=True)


def _keep_private(path: Path) -> None:
    """A job holds pages from behind a login. SQLite gives the files that it makes later the same permissions."""
    for ending in _ENDINGS:
        with suppress(FileNotFoundError, PermissionError):  # Only its owner can change them.
            Path(f"{path.resolve()}{ending}").chmod(_PRIVATE)


def _connect(path: Path) -> sqlite3.Connection:
    """Even a reader makes -wal and -shm files, and only a writer removes them. A read-only job is spared them."""
    real = path.resolve()
    options = ""
    if real.exists() and not (os.access(real, os.W_OK) and os.access(real.parent, os.W_OK)):
        options = "?mode=ro" if Path(f"{real}-wal").exists() else "?immutable=1"
    return sqlite3.connect(real.as_uri() + options, _PATIENCE, isolation_level=None, check_same_thread=False, uri=True)
