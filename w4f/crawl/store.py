"""The job file: its format, and the facts about the job as a whole."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

from .model import JobError

VERSION = 1
_APPLICATION = int.from_bytes(b"W4FJ")
# A page is queued, deep (beyond the depth), done, failed, skipped, moved (it redirects to another) or a repeat.
# A series is a page with all that its pagination leads to, and `via` the field by which a page joined its series.
# A page is not `linked` if a redirect made it known.
_TABLES = (
    "CREATE TABLE job (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE pages (
        id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, request TEXT NOT NULL, host TEXT NOT NULL,
        depth INTEGER NOT NULL, series INTEGER, via TEXT, linked INTEGER NOT NULL, state TEXT NOT NULL, cause TEXT)""",
    "CREATE INDEX queue ON pages (host, id) WHERE state = 'queued'",
    "CREATE INDEX problems ON pages (id) WHERE cause IS NOT NULL",
    "CREATE TABLE results (page INTEGER PRIMARY KEY, url TEXT NOT NULL, data TEXT NOT NULL, nsl TEXT NOT NULL)",
    """CREATE TABLE links (
        page INTEGER, position INTEGER, target INTEGER NOT NULL, role INTEGER NOT NULL, place TEXT NOT NULL,
        PRIMARY KEY (page, position)) WITHOUT ROWID""",
    """CREATE TABLE marks (
        series INTEGER, digest BLOB, page INTEGER NOT NULL, times INTEGER NOT NULL,
        PRIMARY KEY (series, digest)) WITHOUT ROWID""",
    "CREATE TABLE notes (page INTEGER PRIMARY KEY, text TEXT NOT NULL)",
    "CREATE TABLE counts (kind TEXT, state TEXT, pages INTEGER NOT NULL, PRIMARY KEY (kind, state)) WITHOUT ROWID",
    """CREATE TRIGGER added AFTER INSERT ON pages BEGIN
        INSERT INTO counts VALUES (new.kind, new.state, 1) ON CONFLICT (kind, state) DO UPDATE SET pages = pages + 1;
    END""",
    """CREATE TRIGGER changed AFTER UPDATE OF state ON pages BEGIN
        UPDATE counts SET pages = pages - 1 WHERE kind = old.kind AND state = old.state;
        INSERT INTO counts VALUES (new.kind, new.state, 1) ON CONFLICT (kind, state) DO UPDATE SET pages = pages + 1;
    END""",
)


class Store:
    """One connection to a job file."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.sql = connection

    @property
    def is_blank(self) -> bool:
        return self.sql.execute("SELECT 1 FROM sqlite_master").fetchone() is None

    def lay_out(self) -> None:
        for statement in (*_TABLES, f"PRAGMA application_id = {_APPLICATION}", f"PRAGMA user_version = {VERSION}"):
            self.sql.execute(statement)

    def transaction(self, *, writes: bool = True) -> AbstractContextManager[object]:
        self.sql.rollback()  # Ctrl-C may have come between an earlier BEGIN and its `with`.
        self.sql.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        return self.sql

    def get(self, name: str) -> Any:
        row = self.sql.execute("SELECT value FROM job WHERE name = ?", [name]).fetchone()
        return row and json.loads(row[0])

    def set(self, **facts: object) -> None:
        rows = [(name, json.dumps(value)) for name, value in facts.items()]
        self.sql.executemany("INSERT OR REPLACE INTO job VALUES (?, ?)", rows)

    def count(self, *states: str) -> int:
        rows = self.sql.execute("SELECT state, pages FROM counts")
        return sum(pages for state, pages in rows if state in states)


@contextmanager
def opened(path: Path, *, create: bool = False) -> Iterator[Store]:
    """A file that is no job is left untouched. Whatever SQLite objects to becomes a `JobError`."""
    if path.is_dir():
        raise JobError(f"{path} is a folder, and a job is one file")
    if not (path.exists() or (create and path.parent.is_dir())):
        raise JobError(f"there is no folder {path.parent}" if create else f"there is no job {path}")
    try:
        with closing(sqlite3.connect(path, 30, isolation_level=None, check_same_thread=False)) as connection:
            store = Store(connection)
            if create and store.is_blank:
                connection.execute("PRAGMA journal_mode = WAL")
            elif connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                raise JobError(f"{path} is not a crawl's job file")
            elif (version := connection.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
                raise JobError(f"{path} has format {version}, and this release reads up to {VERSION}; upgrade w4fc")
            # A crash of the machine may undo the last transactions, but never half of one.
            connection.execute("PRAGMA synchronous = NORMAL")
            yield store
    except sqlite3.DatabaseError as error:
        if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
            raise
        foreign = error.sqlite_errorcode == sqlite3.SQLITE_NOTADB
        raise JobError(f"{path} is not a crawl's job file" if foreign else f"{path}: {error}") from None
