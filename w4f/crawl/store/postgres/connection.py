"""A connection to the schema of one job. Whatever the server objects to becomes a `JobError`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from hashlib import blake2b
from itertools import count
from typing import Any

import psycopg
from psycopg import errors, sql
from psycopg.pq import TransactionStatus

from ....database import DatabaseAddress
from ...model import Disconnected, JobError, Settings
from ..sql import Cursor

_PREFIX = "w4f_"
_NAME_BYTES = 63
_ROWS_AT_ONCE = 200
# Tables grow faster than their statistics, and every statement that is run often has an index.
_SETTINGS = "SET search_path = {}; SET enable_seqscan = off; SET jit = off; SET statement_timeout = 0"
# The server's own time-out misses a process that froze in the middle of a message.
_END_FROZEN_HOLDER = """SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = ?
        AND datname = current_database() AND usename = session_user AND wait_event_type = 'Client'
        AND state_change < clock_timestamp() - make_interval(secs => ?)"""


class Connection:
    """`schema` is the name of the job's schema. A holder of the job's lock may be silent for `lease` seconds."""

    def __init__(self, address: DatabaseAddress) -> None:
        self.address = address
        self.schema = _PREFIX + address.name
        self.lease = Settings.lease
        if not address.name:
            raise JobError(f"the address names no job; add a name, as in '{address}#shop'")
        if len(self.schema.encode(errors="replace")) > _NAME_BYTES or not address.name.isprintable():
            raise JobError(f"{address}: a job's name is printable text of at most {_NAME_BYTES - len(_PREFIX)} bytes")
        self._lock = int.from_bytes(blake2b(self.schema.encode(), digest_size=7).digest())
        self._cursors = count()
        with self._translated():
            self._server = address.connect()
        self.on_schema(_SETTINGS)

    def close(self) -> None:
        self._server.close()

    def execute(self, statement: str, values: Sequence[Any] = ()) -> Cursor:
        with self._translated():
            return self._server.execute(_numbered(statement), values or None)

    def execute_many(self, statement: str, rows: Sequence[Sequence[Any]]) -> None:
        with self._translated():
            self._server.cursor().executemany(_numbered(statement), rows)

    def on_schema(self, statement: str) -> None:
        """Runs a statement with the schema's name in place of its `{}`."""
        with self._translated():
            self._server.execute(sql.SQL(statement).format(sql.Identifier(self.schema)))

    def stream(self, select: str, values: Sequence[Any]) -> Iterator[Any]:
        outlives = self._server.info.transaction_status == TransactionStatus.IDLE
        name = f"rows_{next(self._cursors)}"
        with self._translated(), psycopg.RawServerCursor(self._server, name, withhold=outlives) as cursor:
            cursor.itersize = _ROWS_AT_ONCE
            yield from cursor.execute(_numbered(select), values)

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[None]:
        """Those that write take turns, as in SQLite. Those that read see one moment of the job, and wait for none."""
        try:
            if writes:
                self._begin_writing()
            else:
                self.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
        except BaseException:
            with suppress(JobError):
                self.execute("ROLLBACK")
            raise
        self.execute("COMMIT")

    def _begin_writing(self) -> None:
        patience = round(1000 * self.lease)
        begin = f"""BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = {patience};
            SET LOCAL lock_timeout = {patience // 4}; SELECT pg_advisory_xact_lock({self._lock});
            SET LOCAL lock_timeout = 0"""
        while True:
            with self._translated(), suppress(errors.LockNotAvailable):
                self._server.execute(begin, prepare=False)
                return
            self.execute("ROLLBACK")
            self.execute(_END_FROZEN_HOLDER, [self._lock, self.lease])

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            is_unanswered = isinstance(error, psycopg.OperationalError) and error.sqlstate is None
            if is_unanswered or error.diag.severity_nonlocalized in ("FATAL", "PANIC"):
                raise Disconnected(self.address.explain(error)) from None
            raise JobError(self.address.explain(error)) from None


@lru_cache(maxsize=512)
def _numbered(statement: str) -> str:
    """The statement with PostgreSQL's marks for values."""
    numbers = count(1)
    return re.sub(r"\?(\d*)", lambda mark: f"${mark[1] or next(numbers)}", statement)
