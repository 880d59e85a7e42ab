"""Lets one process at a time run a job.

The lock is SQLite's, on an empty file beside the job: it works on every system, between threads too, and ends with
the process however that ends.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..model import JobError


@contextmanager
def locked(job: Path) -> Iterator[None]:
    path = _beside(job)
    while True:
        with closing(_connect(path, "rwc", patience=1)) as connection:
            opened = _number(path)
            try:
                connection.execute("PRAGMA journal_mode = OFF")
                connection.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                raise JobError(f"{job} is in use by another crawl; wait for it, or stop it") from None
            if opened is None or opened != _number(path):  # The last holder removed it while this one waited.
                continue
            try:
                yield
            finally:
                with suppress(OSError):
                    path.unlink()
            return


def is_locked(job: Path) -> bool:
    try:
        with closing(_connect(_beside(job), "ro", patience=0)) as connection:
            connection.execute("PRAGMA user_version")
    except sqlite3.OperationalError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def _number(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return None


def _beside(job: Path) -> Path:
    return Path(f"{job.resolve()}-lock")


def _connect(path: Path, mode: str, patience: float) -> sqlite3.Connection:
    address = f"{path.as_uri()}?mode={mode}"
    return sqlite3.connect(address, patience, isolation_level=None, check_same_thread=False, uri=True)
