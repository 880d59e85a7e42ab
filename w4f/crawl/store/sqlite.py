"""The job as one SQLite file. `protocol` says what each method does."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..model import JobError, damaged
from . import migrations
from .protocol import Store
from .records import (
    FILE,
    Leaf,
    PageState,
    Role,
    StoredBody,
    StoredDocument,
    StoredLink,
    StoredPage,
    StoredProblem,
    StoredResult,
    Target,
    Task,
)

# Many rows pass to and from SQLite as one JSON array, which takes one statement.
_KEY, _KIND, _REQUEST, _HOST, _ROLE, _PLACE = (f"json_extract(value, '$[{at}]')" for at in range(6))
_SELECT_PAGE = "SELECT id, state, depth, coalesce(series, id), host, key, is_unconfirmed FROM pages"
_IN_LIST = "IN (SELECT value FROM json_each(?))"
_DOCUMENT = ", ".join(f"documents.{name}" for name in StoredDocument._fields)
_WITH_DOCUMENT = "pages JOIN documents ON documents.key = document AND documents.pass = pages.pass"
_PUT_DOCUMENT = f"""INSERT OR REPLACE INTO documents (pass, {", ".join(StoredDocument._fields)})
    VALUES (?, {", ".join("?" for _ in StoredDocument._fields)})"""
# How many seconds a statement waits for another process's transaction.
_PATIENCE = 30
_PRIVATE = 0o600
_ENDINGS = ("", "-wal", "-shm")


class SqliteStore:
    is_remote = False

    def __init__(self, connection: sqlite3.Connection, path: Path, number: int = 1) -> None:
        self._connection = connection
        self._execute = connection.execute
        self._path = path
        self._pass = number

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

    def get(self, name: str) -> Any:
        row = self._execute("SELECT value FROM job WHERE name = ?", [name]).fetchone()
        with damaged(f"its {name}"):
            return row and json.loads(row[0])

    def set(self, **facts: object) -> None:
        rows = [(name, json.dumps(value)) for name, value in facts.items()]
        self._connection.executemany("INSERT OR REPLACE INTO job VALUES (?, ?)", rows)

    def in_pass(self, number: int) -> Store:
        return SqliteStore(self._connection, self._path, number)

    def set_unconfirmed(self, pages: Collection[int]) -> None:
        self._execute("UPDATE pages SET is_unconfirmed = 0 WHERE pass = ? AND is_unconfirmed", [self._pass])
        self._execute(f"UPDATE pages SET is_unconfirmed = 1 WHERE id {_IN_LIST}", [json.dumps([*pages])])

    def drop_pages(self) -> None:
        number = [self._pass]
        dropped = "IN (SELECT id FROM pages WHERE pass = ?1 AND NOT is_unconfirmed)"
        whole = "IN (SELECT id FROM pages WHERE pass = ?1)"
        self._execute(f"DELETE FROM results WHERE page {dropped}", number)
        self._execute(f"DELETE FROM links WHERE page {whole} AND (page {dropped} OR target {dropped})", number)
        self._execute(f"DELETE FROM fingerprints WHERE series {whole}", number)
        self._execute(f"DELETE FROM notes WHERE page {whole}", number)
        self._execute("DELETE FROM counts WHERE pass = ?", number)
        self._execute("DELETE FROM pages WHERE pass = ? AND NOT is_unconfirmed", number)
        self._execute("UPDATE pages SET is_start = 1 WHERE pass = ?", number)

    def drop_documents(self) -> None:
        used = "SELECT document FROM pages WHERE pass = ?1 AND document IS NOT NULL"
        self._execute(f"DELETE FROM documents WHERE pass = ?1 AND key NOT IN ({used})", [self._pass])
        needed = "SELECT body FROM documents WHERE body IS NOT NULL"
        self._execute(f"""DELETE FROM bodies WHERE digest NOT IN ({needed})
            AND digest NOT IN (SELECT dictionary FROM bodies WHERE dictionary IS NOT NULL AND digest IN ({needed}))""")

    def counts(self) -> list[tuple[str, PageState, int]]:
        return self._execute("SELECT kind, state, pages FROM counts WHERE pass = ? AND pages", [self._pass]).fetchall()

    def add_note(self, page: int, text: str) -> None:
        self._execute("INSERT OR IGNORE INTO notes VALUES (?, ?)", [page, text])

    def notes(self, limit: int) -> list[str]:
        select = "SELECT text FROM notes CROSS JOIN pages ON id = page WHERE pass = ? ORDER BY page LIMIT ?"
        return [text for (text,) in self._execute(select, [self._pass, limit])]

    def problems(self, state: PageState) -> Iterator[StoredProblem]:
        select = "SELECT request, kind, cause, id FROM pages WHERE pass = ? AND cause IS NOT NULL AND state = ?"
        return map(StoredProblem._make, self._execute(f"{select} ORDER BY id", [self._pass, state]))

    def add_pages(
        self, targets: Sequence[Target], state: PageState, depth: int, series: int | None, source: int | None
    ) -> int:
        added = self._execute(
            f"""INSERT INTO pages (key, kind, request, host, pass, depth, state, source, series, via, linked)
            SELECT {_KEY}, {_KIND}, {_REQUEST}, {_HOST}, ?, ?, ?, ?, CASE WHEN {_ROLE} != {Role.DOWN:d} THEN ? END,
                CASE WHEN {_ROLE} != {Role.DOWN:d} THEN nullif({_PLACE}, '') END, {_ROLE} != {Role.SAME:d}
            FROM json_each(?) WHERE true ON CONFLICT DO NOTHING""",
            [self._pass, depth, state, source, series, json.dumps(targets)],
        ).rowcount
        if dated := [(each.lastmod, self._pass, each.key) for each in targets if each.lastmod]:
            self._connection.executemany("UPDATE pages SET lastmod = ? WHERE pass = ? AND key = ?", dated)
        return added

    def mark_starts(self, keys: Collection[str]) -> None:
        update = f"UPDATE pages SET is_start = 1 WHERE pass = ? AND key {_IN_LIST}"
        self._execute(update, [self._pass, json.dumps([*keys])])

    def starts(self) -> list[tuple[int, Target]]:
        select = "SELECT id, key, kind, request, host FROM pages WHERE pass = ? AND is_start ORDER BY id"
        return [(page, Target(*target)) for page, *target in self._execute(select, [self._pass])]

    def find(self, key: str) -> StoredPage | None:
        row = self._execute(f"{_SELECT_PAGE} WHERE pass = ? AND key = ?", [self._pass, key]).fetchone()
        return StoredPage(*row) if row else None

    def page(self, page: int) -> StoredPage:
        return StoredPage(*self._execute(f"{_SELECT_PAGE} WHERE id = ?", [page]).fetchone())

    def pages(self, states: Collection[PageState]) -> Iterator[StoredPage]:
        select = f"{_SELECT_PAGE} WHERE pass = ? AND state {_IN_LIST}"
        return map(StoredPage._make, self._execute(select, [self._pass, json.dumps([*states])]))

    def page_ids(self) -> range:
        select = "SELECT coalesce(min(id), 1), coalesce(max(id), 0) + 1 FROM pages WHERE pass = ?"
        return range(*self._execute(select, [self._pass]).fetchone())

    def has_other(self, key: str, page: int, *, linked: bool) -> bool:
        select = """SELECT 1 FROM pages
            WHERE pass = ? AND key = ? AND id != ? AND linked >= ? AND state IN ('queued', 'done', 'repeat')"""
        return self._execute(select, [self._pass, key, page, linked]).fetchone() is not None

    def queued(self, host: str, count: int, taken: Collection[int], kind: str | None = None) -> list[Task]:
        first = """SELECT id FROM pages
            WHERE pass = ? AND state = 'queued' AND host = ? AND kind = coalesce(?, kind) ORDER BY id LIMIT ?"""
        values = [self._pass, host, kind, count + len(taken)]
        (listed,) = self._execute(f"SELECT json_group_array(id) FROM ({first})", values).fetchone()
        wanted = [each for each in json.loads(listed) if each not in taken][:count]
        if not wanted:
            return []
        (rows,) = self._execute(
            f"""SELECT json_group_array(json_array(
                id, kind, request, host, coalesce(series, id), via, ifnull(url, ''),
                key, lastmod, document IS NOT NULL))
            FROM pages LEFT JOIN results ON page = source WHERE id {_IN_LIST}""",
            [json.dumps(wanted)],
        ).fetchone()
        return sorted(Task(*row) for row in json.loads(rows))

    def queued_hosts(self) -> list[str]:
        select = "SELECT DISTINCT host FROM pages WHERE pass = ? AND state = 'queued'"
        return [host for (host,) in self._execute(select, [self._pass])]

    def change_state(
        self,
        page: int,
        before: Collection[PageState],
        after: PageState,
        cause: str | None = None,
        document: bytes | None = None,
    ) -> bool:
        update = f"""UPDATE pages SET state = ?, cause = ?, document = coalesce(?, document)
            WHERE id = ? AND state IN ({", ".join("?" for _ in before)})"""
        return self._execute(update, [after, cause, document, page, *before]).rowcount > 0

    def set_depth(self, page: int, depth: int, state: PageState) -> None:
        self._execute("UPDATE pages SET depth = ?, state = ? WHERE id = ?", [depth, state, page])

    def requeue(self, states: Collection[PageState]) -> None:
        chosen, values = f"pass = ? AND state {_IN_LIST}", [self._pass, json.dumps([*states])]
        self._execute(f"DELETE FROM notes WHERE EXISTS (SELECT 1 FROM pages WHERE id = page AND {chosen})", values)
        self._execute(f"UPDATE pages SET state = 'queued', cause = NULL WHERE {chosen}", values)

    def limit_depth(self, depth: int) -> None:
        values = [self._pass, depth]
        self._execute("UPDATE pages SET state = 'deep' WHERE pass = ? AND state = 'queued' AND depth > ?", values)
        self._execute("UPDATE pages SET state = 'queued' WHERE pass = ? AND state = 'deep' AND depth <= ?", values)

    def set_aside_files(self) -> None:
        update = "UPDATE pages SET state = 'unasked' WHERE pass = ? AND state = 'queued' AND kind = ?"
        self._execute(update, [self._pass, FILE])

    def skip_host(self, host: str, cause: str) -> None:
        update = "UPDATE pages SET state = 'skipped', cause = ? WHERE pass = ? AND state = 'queued' AND host = ?"
        self._execute(update, [cause, self._pass, host])

    def add_result(self, page: int, result: StoredResult) -> None:
        self._execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?)", [page, *result[1:]])

    def add_leaves(self, leaves: Sequence[Leaf]) -> None:
        execute_many, queued = self._connection.executemany, "id = ?1 AND state = 'queued'"
        execute_many(_PUT_DOCUMENT, [(self._pass, *each.document) for each in leaves])
        bodies = [each.body for each in leaves if each.body]
        self._put_bodies([*{each.dictionary for each in bodies if each.dictionary}, *bodies])
        execute_many(
            f"INSERT OR REPLACE INTO results SELECT id, ?2, ?3, ?4, ?5, ?6, ?7 FROM pages WHERE {queued}",
            [(each.page, *each.result[1:]) for each in leaves],
        )
        execute_many(
            f"UPDATE pages SET state = 'done', cause = NULL, document = ?2 WHERE {queued}",
            [(each.page, each.document.key) for each in leaves],
        )

    def result(self, page: int) -> StoredResult | None:
        select = f"SELECT {', '.join(StoredResult._fields)} FROM pages JOIN results ON page = id WHERE id = ?"
        row = self._execute(select, [page]).fetchone()
        return StoredResult(*row) if row else None

    def saved_files(self) -> Iterator[tuple[int, str]]:
        select = "SELECT id, data FROM pages JOIN results ON page = id WHERE pass = ? AND kind = ? AND state = 'done'"
        return self._execute(select, [self._pass, FILE])

    def all_data(self, kind: str) -> Iterator[str]:
        select = "SELECT data FROM pages JOIN results ON page = id WHERE pass = ? AND kind = ?"
        return (data for (data,) in self._execute(select, [self._pass, kind]))

    def has_other_result(self, key: str, data: str) -> bool:
        select = "SELECT 1 FROM pages JOIN results ON page = id WHERE pass = ? AND key = ? AND NOT linked AND data != ?"
        return self._execute(select, [self._pass, key, data]).fetchone() is not None

    def add_links(self, page: int, targets: Sequence[Target]) -> None:
        self._execute(
            f"""INSERT INTO links SELECT ?, link.key, pages.id, {_ROLE}, {_PLACE}
            FROM json_each(?) AS link CROSS JOIN pages ON pass = ? AND pages.key = {_KEY}""",
            [page, json.dumps(targets), self._pass],
        )

    def add_alias(self, page: int, other: int) -> None:
        self._execute("INSERT OR REPLACE INTO links VALUES (?, 0, ?, ?, '[]')", [page, other, int(Role.SAME)])

    def links(self, page: int) -> list[StoredLink]:
        select = "SELECT position, target, role FROM links WHERE page = ? ORDER BY position"
        return [*map(StoredLink._make, self._execute(select, [page]))]

    def link_targets(self, page: int) -> list[Target]:
        select = """SELECT key, kind, request, host, role, place, lastmod FROM links JOIN pages ON id = target
            WHERE page = ? ORDER BY position"""
        return [Target(*row)._replace(role=Role(row[4])) for row in self._execute(select, [page])]

    def link_place(self, page: int, position: int) -> str:
        select = "SELECT place FROM links WHERE page = ? AND position = ?"
        return str(self._execute(select, [page, position]).fetchone()[0])

    def nearer_targets(self, page: int, depth: int) -> list[StoredPage]:
        select = """SELECT id, state, min(? + (role != ?)) AS new, coalesce(series, id), host, key, is_unconfirmed
            FROM links JOIN pages ON id = target WHERE page = ? GROUP BY id HAVING new < depth"""
        return [*map(StoredPage._make, self._execute(select, [depth, int(Role.SAME), page]))]

    def put_document(self, document: StoredDocument, body: StoredBody | None) -> None:
        self._execute(_PUT_DOCUMENT, [self._pass, *document])
        if body:
            self._put_bodies([body.dictionary, body] if body.dictionary else [body])

    def _put_bodies(self, bodies: Sequence[StoredBody]) -> None:
        rows = [(each.digest, each.dictionary and each.dictionary.digest, each.packed) for each in bodies]
        self._connection.executemany("INSERT OR IGNORE INTO bodies VALUES (?, ?, ?)", rows)

    def latest_document(self, key: bytes) -> tuple[int, StoredDocument] | None:
        select = f"SELECT pass, {_DOCUMENT} FROM documents WHERE key = ? ORDER BY pass DESC LIMIT 1"
        row = self._execute(select, [key]).fetchone()
        return (row[0], StoredDocument(*row[1:])) if row else None

    def document(self, page: int) -> StoredDocument | None:
        row = self._execute(f"SELECT {_DOCUMENT} FROM {_WITH_DOCUMENT} WHERE id = ?", [page]).fetchone()
        return StoredDocument(*row) if row else None

    def documents(self, kind: str | None) -> Iterator[tuple[PageState, str, StoredDocument]]:
        select = f"""SELECT state, kind, {_DOCUMENT} FROM {_WITH_DOCUMENT} JOIN bodies ON digest = body
            WHERE pages.pass = ? AND kind = coalesce(?, kind) AND state IN ('done', 'failed') ORDER BY id"""
        return ((state, own, StoredDocument(*row)) for state, own, *row in self._execute(select, [self._pass, kind]))

    def oldest_check(self) -> float | None:
        select = f"SELECT min(checked_at) FROM {_WITH_DOCUMENT} WHERE pages.pass = ? AND state = 'done'"
        oldest: float | None = self._execute(select, [self._pass]).fetchone()[0]
        return oldest

    def has_body(self, digest: bytes) -> bool:
        return self._execute("SELECT 1 FROM bodies WHERE digest = ?", [digest]).fetchone() is not None

    def body(self, digest: bytes) -> tuple[bytes, bytes | None] | None:
        select = "SELECT packed, dictionary FROM bodies WHERE digest = ?"
        row: tuple[bytes, bytes | None] | None = self._execute(select, [digest]).fetchone()
        return row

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
