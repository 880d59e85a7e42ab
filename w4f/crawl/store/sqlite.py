"""The job as one SQLite file. `protocol` says what each method does."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

from ..model import JobError, damaged
from . import migrations
from .protocol import Store
from .records import PageState, Role, StoredLink, StoredPage, StoredProblem, StoredResult, Target, Task

# Many rows pass to and from SQLite as one JSON array, since the threads that fetch would take their turn at each row.
_KEY, _KIND, _REQUEST, _HOST, _ROLE, _PLACE = (f"json_extract(value, '$[{at}]')" for at in range(len(Target._fields)))
_SELECT_PAGE = "SELECT id, state, depth, coalesce(series, id), host FROM pages"
_IN_LIST = "IN (SELECT value FROM json_each(?))"
# How many seconds a statement waits for another process's transaction.
_PATIENCE = 30


class SqliteStore:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def transaction(self, *, writes: bool = True) -> AbstractContextManager[object]:
        self._connection.rollback()  # Ctrl-C may have come between an earlier BEGIN and its `with`.
        self._execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        return self._connection

    @property
    def is_blank(self) -> bool:
        return self._execute("SELECT 1 FROM sqlite_master").fetchone() is None

    def migrate(self) -> None:
        migrations.migrate(self._connection)

    def get(self, name: str) -> Any:
        row = self._execute("SELECT value FROM job WHERE name = ?", [name]).fetchone()
        with damaged(f"its {name}"):
            return row and json.loads(row[0])

    def set(self, **facts: object) -> None:
        rows = [(name, json.dumps(value)) for name, value in facts.items()]
        self._connection.executemany("INSERT OR REPLACE INTO job VALUES (?, ?)", rows)

    def counts(self) -> list[tuple[str, PageState, int]]:
        return self._execute("SELECT kind, state, pages FROM counts WHERE pages").fetchall()

    def add_note(self, page: int, text: str) -> None:
        self._execute("INSERT OR IGNORE INTO notes VALUES (?, ?)", [page, text])

    def notes(self, limit: int) -> list[str]:
        return [text for (text,) in self._execute("SELECT text FROM notes ORDER BY page LIMIT ?", [limit])]

    def problems(self, state: PageState) -> Iterator[StoredProblem]:
        select = "SELECT request, kind, cause FROM pages WHERE cause IS NOT NULL AND state = ? ORDER BY id"
        return map(StoredProblem._make, self._execute(select, [state]))

    def add_pages(
        self, targets: Sequence[Target], state: PageState, depth: int, series: int | None, source: int | None
    ) -> int:
        return self._execute(
            f"""INSERT INTO pages (key, kind, request, host, depth, state, source, series, via, linked)
            SELECT {_KEY}, {_KIND}, {_REQUEST}, {_HOST}, ?, ?, ?, CASE WHEN {_ROLE} != {Role.DOWN:d} THEN ? END,
                CASE WHEN {_ROLE} != {Role.DOWN:d} THEN nullif({_PLACE}, '') END, {_ROLE} != {Role.SAME:d}
            FROM json_each(?) WHERE true ON CONFLICT DO NOTHING""",
            [depth, state, source, series, json.dumps(targets)],
        ).rowcount

    def find(self, key: str) -> StoredPage | None:
        row = self._execute(f"{_SELECT_PAGE} WHERE key = ?", [key]).fetchone()
        return StoredPage(*row) if row else None

    def page(self, page: int) -> StoredPage:
        return StoredPage(*self._execute(f"{_SELECT_PAGE} WHERE id = ?", [page]).fetchone())

    def last_page(self) -> int:
        return int(self._execute("SELECT coalesce(max(id), 0) FROM pages").fetchone()[0])

    def has_other(self, key: str, page: int, *, linked: bool) -> bool:
        select = """SELECT 1 FROM pages
            WHERE key = ? AND id != ? AND linked >= ? AND state IN ('queued', 'done', 'repeat')"""
        return self._execute(select, [key, page, linked]).fetchone() is not None

    def queued(self, host: str, count: int, taken: Collection[int]) -> list[Task]:
        first = "SELECT id FROM pages WHERE state = 'queued' AND host = ? ORDER BY id LIMIT ?"
        (listed,) = self._execute(f"SELECT json_group_array(id) FROM ({first})", [host, count + len(taken)]).fetchone()
        wanted = [each for each in json.loads(listed) if each not in taken][:count]
        if not wanted:
            return []
        (rows,) = self._execute(
            f"""SELECT json_group_array(json_array(id, kind, request, host, coalesce(series, id), via, ifnull(url, '')))
            FROM pages LEFT JOIN results ON page = source WHERE id {_IN_LIST}""",
            [json.dumps(wanted)],
        ).fetchone()
        return sorted(Task(*row) for row in json.loads(rows))

    def queued_hosts(self) -> list[str]:
        return [host for (host,) in self._execute("SELECT DISTINCT host FROM pages WHERE state = 'queued'")]

    def change_state(
        self, page: int, before: Collection[PageState], after: PageState, cause: str | None = None
    ) -> bool:
        update = f"UPDATE pages SET state = ?, cause = ? WHERE id = ? AND state IN ({', '.join('?' for _ in before)})"
        return self._execute(update, [after, cause, page, *before]).rowcount > 0

    def set_depth(self, page: int, depth: int, state: PageState) -> None:
        self._execute("UPDATE pages SET depth = ?, state = ? WHERE id = ?", [depth, state, page])

    def requeue(self, states: Collection[PageState]) -> None:
        listed = [json.dumps([*states])]
        self._execute(f"DELETE FROM notes WHERE (SELECT state FROM pages WHERE id = page) {_IN_LIST}", listed)
        self._execute(f"UPDATE pages SET state = 'queued', cause = NULL WHERE state {_IN_LIST}", listed)

    def limit_depth(self, depth: int) -> None:
        self._execute("UPDATE pages SET state = 'deep' WHERE state = 'queued' AND depth > ?", [depth])
        self._execute("UPDATE pages SET state = 'queued' WHERE state = 'deep' AND depth <= ?", [depth])

    def skip_host(self, host: str, cause: str) -> None:
        self._execute(
            "UPDATE pages SET state = 'skipped', cause = ? WHERE state = 'queued' AND host = ?", [cause, host]
        )

    def add_result(self, page: int, url: str, data: str, nsl: str) -> None:
        self._execute("INSERT INTO results VALUES (?, ?, ?, ?)", [page, url, data, nsl])

    def result(self, page: int) -> StoredResult | None:
        select = "SELECT kind, url, data, nsl FROM pages JOIN results ON page = id WHERE id = ?"
        row = self._execute(select, [page]).fetchone()
        return StoredResult(*row) if row else None

    def has_other_result(self, key: str, data: str) -> bool:
        select = "SELECT 1 FROM pages JOIN results ON page = id WHERE key = ? AND NOT linked AND data != ?"
        return self._execute(select, [key, data]).fetchone() is not None

    def add_links(self, page: int, targets: Sequence[Target]) -> None:
        self._execute(
            f"""INSERT INTO links SELECT ?, link.key, pages.id, {_ROLE}, {_PLACE}
            FROM json_each(?) AS link CROSS JOIN pages ON pages.key = {_KEY}""",
            [page, json.dumps(targets)],
        )

    def add_alias(self, page: int, other: int) -> None:
        self._execute("INSERT OR REPLACE INTO links VALUES (?, 0, ?, ?, '[]')", [page, other, int(Role.SAME)])

    def links(self, page: int) -> list[StoredLink]:
        select = "SELECT position, target, role FROM links WHERE page = ? ORDER BY position"
        return [*map(StoredLink._make, self._execute(select, [page]))]

    def link_place(self, page: int, position: int) -> str:
        select = "SELECT place FROM links WHERE page = ? AND position = ?"
        return str(self._execute(select, [page, position]).fetchone()[0])

    def nearer_targets(self, page: int, depth: int) -> list[StoredPage]:
        select = """SELECT id, state, min(? + (role != ?)) AS new, coalesce(series, id), host
            FROM links JOIN pages ON id = target WHERE page = ? GROUP BY id HAVING new < depth"""
        return [*map(StoredPage._make, self._execute(select, [depth, int(Role.SAME), page]))]

    def fingerprint(self, series: int, digest: bytes) -> tuple[int, int] | None:
        select = "SELECT page, times FROM fingerprints WHERE series = ? AND digest = ?"
        row: tuple[int, int] | None = self._execute(select, [series, digest]).fetchone()
        return row

    def add_fingerprints(self, series: int, page: int, digests: Sequence[bytes]) -> None:
        self._connection.executemany(
            "INSERT INTO fingerprints VALUES (?, ?, ?, 1) ON CONFLICT (series, digest) DO UPDATE SET times = times + 1",
            [(series, digest, page) for digest in digests],
        )

    def forget_fingerprints(self, series: int, prefix: bytes) -> None:
        after = prefix[:-1] + bytes([prefix[-1] + 1])
        delete = "DELETE FROM fingerprints WHERE series = ? AND digest >= ? AND digest < ?"
        self._execute(delete, [series, prefix, after])


@contextmanager
def open_store(path: Path, *, create: bool = False) -> Iterator[Store]:
    """A file that is no job is left untouched. Whatever SQLite objects to becomes a `JobError`."""
    if path.is_dir():
        raise JobError(f"{path} is a folder, and a job is one file")
    if not (path.exists() or (create and path.parent.is_dir())):
        raise JobError(f"there is no folder {path.parent}" if create else f"there is no job {path}")
    try:
        with closing(_connect(path)) as connection:
            store = SqliteStore(connection)
            if create and store.is_blank:
                connection.execute("PRAGMA journal_mode = WAL")
            elif connection.execute("PRAGMA application_id").fetchone()[0] != migrations.APPLICATION_ID:
                raise JobError(f"{path} is not a crawl's job file")
            elif (version := migrations.version_of(connection)) > migrations.VERSION:
                newest = migrations.VERSION
                raise JobError(f"{path} has format {version}, and this release reads up to {newest}; upgrade w4fc")
            # A crash of the machine may undo the last transactions, but never half of one.
            connection.execute("PRAGMA synchronous = NORMAL")
            yield store
    except sqlite3.DatabaseError as error:
        if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
            raise
        is_foreign = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB
        raise JobError(f"{path} is not a crawl's job file" if is_foreign else f"{path}: {error}") from None


def remove_store(path: Path) -> None:
    for ending in ("", "-wal", "-shm"):
        Path(f"{path}{ending}").unlink(missing_ok=True)


def _connect(path: Path) -> sqlite3.Connection:
    """Even a reader makes -wal and -shm files, and only a writer removes them. A read-only job is spared them."""
    real = path.resolve()
    options = ""
    if real.exists() and not (os.access(real, os.W_OK) and os.access(real.parent, os.W_OK)):
        options = "?mode=ro" if Path(f"{real}-wal").exists() else "?immutable=1"
    return sqlite3.connect(real.as_uri() + options, _PATIENCE, isolation_level=None, check_same_thread=False, uri=True)
