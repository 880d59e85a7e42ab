"""Finds the record that a WARC's revisit record stands for: a crawler stores a page that it has seen only once."""

from __future__ import annotations

import pickle
import sqlite3
from collections.abc import Iterable
from typing import Any, TypeAlias

from .entries import Entry

# Where a record begins; or its page, if the file cannot be read from there; or `None` for what is no page.
Original: TypeAlias = int | Entry | None


class Originals:
    """The responses of one file, by each name that a revisit can call them. It is on disk, so memory does not grow."""

    def __init__(self) -> None:
        self._database: sqlite3.Connection | None = None

    @property
    def is_filled(self) -> bool:
        return self._database is not None

    def fill(self, records: Iterable[tuple[Any, Original]]) -> None:
        """Takes the headers of each record, and what `find` should give for it."""
        self._database = database = sqlite3.connect("", check_same_thread=False)
        database.executescript("CREATE TABLE originals (value); CREATE TABLE names (name PRIMARY KEY, original)")
        for headers, original in records:
            number = database.execute("INSERT INTO originals VALUES (?)", [pickle.dumps(original)]).lastrowid
            # Of the records that share a digest, a page counts.
            on_conflict = "IGNORE" if original is None else "REPLACE"
            names = _names(headers, "WARC-Record-ID", "WARC-Target-URI", "WARC-Date")
            database.executemany(f"INSERT OR {on_conflict} INTO names VALUES (?, ?)", [(n, number) for n in names])

    def find(self, headers: Any) -> Original:
        """The original of the revisit with these headers. Raises `LookupError` if the file does not hold it."""
        assert self._database is not None
        query = "SELECT value FROM names JOIN originals ON originals.rowid = original WHERE name = ?"
        for name in _names(headers, "WARC-Refers-To", "WARC-Refers-To-Target-URI", "WARC-Refers-To-Date"):
            if row := self._database.execute(query, [name]).fetchone():
                original: Original = pickle.loads(row[0])
                return original
        raise LookupError

    def close(self) -> None:
        if self._database is not None:
            self._database.close()


def _names(headers: Any, id_field: str, url_field: str, date_field: str) -> list[str]:
    """A record's id, the digest of its body, and its address with its time, as far as it has them."""
    names = [headers.get_header(id_field), headers.get_header("WARC-Payload-Digest")]
    url, date = headers.get_header(url_field), headers.get_header(date_field)
    if url and date:
        names.append(f"{url.strip('<>')} {date}")
    return [name for name in names if name]
