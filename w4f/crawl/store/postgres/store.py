"""The job as a schema in PostgreSQL. `protocol` says what each method does."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any

from ....database import DatabaseAddress
from ...model import JobError
from ..records import PageState, Role, Target, Task
from ..sql import Cursor, SqlStore
from .connection import Connection
from .formats import FORMATS, VERSION

_ROWS_A_STATEMENT = 256
# No real host has so long a name, and an index could not hold one of any length.
HOST_LENGTH = 400
_TARGETS = """(SELECT value ->> 0 AS key, value ->> 1 AS kind, value ->> 2 AS request, value ->> 3 AS host,
        (value ->> 4)::integer AS role, value ->> 5 AS place, ordinality - 1 AS position
    FROM jsonb_array_elements(?1::jsonb) WITH ORDINALITY) AS link"""
# The subqueries make it look each key up, where a join might read the whole pass.
_PAGE_OF_LINK = "(SELECT id FROM pages WHERE pass = ?2 AND pages.key = link.key)"


class PostgresStore(SqlStore):
    is_remote = True
    _in_list = "= ANY (?)"

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def transaction(self, *, writes: bool = True) -> AbstractContextManager[object]:
        return self.connection.transaction(writes=writes)

    @property
    def is_blank(self) -> bool:
        return not self._tables()

    @property
    def is_in_use(self) -> bool:
        return self._execute("SELECT 1 FROM workers WHERE until > clock_timestamp() LIMIT 1").fetchone() is not None

    def version(self) -> int:
        """The job's format, or 0 if there is no job yet."""
        if not (tables := self._tables()):
            return 0
        if not {"format", "job", "pages"} <= tables:
            raise JobError(f"{self.connection.address}: the schema {self.connection.schema} is not a crawl's job")
        if not self._execute("SELECT has_schema_privilege(?, 'USAGE')", [self.connection.schema]).fetchone()[0]:
            raise JobError(f"{self.connection.address}: this user may not use the schema {self.connection.schema}")
        return int(self._execute("SELECT version FROM format").fetchone()[0])

    def migrate(self) -> None:
        version = self.version()
        # An administrator may have made it, for a user who may make none.
        if not self._execute("SELECT 1 FROM pg_namespace WHERE nspname = ?", [self.connection.schema]).fetchone():
            self.connection.on_schema("CREATE SCHEMA {}")
        for script in FORMATS[version:]:
            self._execute(script)
            self._execute("UPDATE format SET version = ?", [VERSION])

    def add_links(self, page: int, targets: Sequence[Target]) -> None:
        insert = f"INSERT INTO links SELECT ?3, position, {_PAGE_OF_LINK}, role, place FROM {_TARGETS}"
        self._execute(insert, [json.dumps(targets), self._pass, page])

    def queued(self, host: str, count: int, taken: Collection[int], kind: str | None = None) -> list[Task]:
        select = """SELECT id, kind, request, ?2, coalesce(series, id), via,
                coalesce((SELECT url FROM results WHERE page = source), ''), key, lastmod, document IS NOT NULL
            FROM pages WHERE pass = ?1 AND state = 'queued' AND host BETWEEN ?3 AND ?3 AND kind = coalesce(?4, kind)
                AND id != ALL (?5::bigint[])
            ORDER BY host, id LIMIT ?6"""
        # With `host = ?3`, the planner could walk through all pages by their ids instead of through the queue.
        values = [self._pass, host, host[:HOST_LENGTH], kind, [*taken], count]
        return [*map(Task._make, self._execute(select, values))]

    def skip_host(self, host: str, cause: str) -> None:
        super().skip_host(host[:HOST_LENGTH], cause)

    def _tables(self) -> set[str]:
        select = "SELECT tablename FROM pg_tables WHERE schemaname = ?"
        return {name for (name,) in self._execute(select, [self.connection.schema])}

    def _execute(self, statement: str, values: Sequence[Any] = ()) -> Cursor:
        return self.connection.execute(statement, values)

    def _execute_many(self, statement: str, rows: Sequence[Sequence[Any]]) -> None:
        self.connection.execute_many(statement, rows)

    def _stream(self, select: str, values: Sequence[Any]) -> Iterator[Any]:
        return self.connection.stream(select, values)

    def _insert(self, table: str, rows: Sequence[Sequence[Any]], on_conflict: str) -> None:
        for start in range(0, len(rows), _ROWS_A_STATEMENT):
            some = rows[start : start + _ROWS_A_STATEMENT]
            marks = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
            values = [value for row in some for value in row]
            self._execute(f"INSERT INTO {table} VALUES {marks} ON CONFLICT {on_conflict}", values)

    def _listed(self, values: list[Any]) -> object:
        return values

    def _add_new(
        self, targets: Sequence[Target], state: PageState, depth: int, series: int | None, source: int | None
    ) -> int:
        firsts: dict[str, Target] = {}
        for each in targets:
            firsts.setdefault(each.key, each)
        return self._execute(
            f"""INSERT INTO pages (key, kind, request, host, pass, depth, state, source, series, via, linked)
            SELECT key, kind, request, left(host, {HOST_LENGTH}), ?2::integer, ?3, ?4, ?5,
                CASE WHEN role != {Role.DOWN:d} THEN ?6::bigint END,
                CASE WHEN role != {Role.DOWN:d} THEN nullif(place, '') END, role != {Role.SAME:d}
            FROM {_TARGETS} WHERE {_PAGE_OF_LINK} IS NULL ORDER BY position""",
            [json.dumps([*firsts.values()]), self._pass, depth, state, source, series],
        ).rowcount

    def _mark_done(self, pages: Sequence[tuple[int, bytes]]) -> Collection[int]:
        update = """UPDATE pages
            SET state = 'done', cause = NULL, document = (?2::bytea[])[array_position(?1::bigint[], id)]
            WHERE id = ANY (?1::bigint[]) AND state = 'queued' RETURNING id"""
        return {page for (page,) in self._execute(update, [[page for page, _ in pages], [key for _, key in pages]])}


@contextmanager
def open_store(address: DatabaseAddress, *, create: bool = False) -> Iterator[PostgresStore]:
    with closing(Connection(address)) as connection:
        store = PostgresStore(connection)
        if (version := store.version()) > VERSION:
            raise JobError(f"{address} has format {version}, and this release reads up to {VERSION}; upgrade w4fc")
        if version:
            connection.lease = (store.get("settings") or {}).get("lease", connection.lease)
            store = store.in_pass(store.get("pass") or 1)
        elif not create:
            raise JobError(f"there is no job {address}")
        yield store


def remove_store(address: DatabaseAddress) -> None:
    with open_store(address) as store, store.transaction():
        if store.is_in_use:
            raise JobError(f"{address} is in use by another crawl; wait for it, or stop it")
        store.connection.on_schema("DROP SCHEMA {} CASCADE")
