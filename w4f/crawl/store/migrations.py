"""The formats of the job file. A new job goes through all of them, so it is laid out just as a migrated one is."""

from __future__ import annotations

import sqlite3

APPLICATION_ID = int.from_bytes(b"W4FJ")
# `records` explains the states, `series` and `via`. A page is not `linked` if a redirect made it known.
_FORMAT_1 = (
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
    f"PRAGMA application_id = {APPLICATION_ID}",
)
# `source` is the page on which a page was first found, for its Referer. What the guard against endless pagination has
# cut off gets a state of its own, so that a later run can go on from there.
_FORMAT_2 = (
    "ALTER TABLE marks RENAME TO fingerprints",
    "ALTER TABLE pages ADD COLUMN source INTEGER",
    """UPDATE pages SET source = first.page FROM (SELECT target, min(page) AS page FROM links GROUP BY target) AS first
        WHERE id = first.target AND state != 'done' AND depth > 0""",
    """UPDATE pages SET state = 'similar' WHERE state = 'repeat'
        AND id IN (SELECT page FROM notes WHERE text LIKE '%: 200 pages from % on have had nothing new')""",
    "DELETE FROM links WHERE page IN (SELECT id FROM pages WHERE state = 'similar')",
)
# A released format never changes. The next one is added here.
_FORMATS = (_FORMAT_1, _FORMAT_2)
VERSION = len(_FORMATS)


def version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    for statements in _FORMATS[version_of(connection) :]:
        for statement in statements:
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {VERSION}")
