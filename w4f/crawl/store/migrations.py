"""The formats of the job file. A new job goes through all of them, so it is laid out just as a migrated one is."""

from __future__ import annotations

import sqlite3

from ..discovery.parameters import without_ignored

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
# Each pass has pages of its own, so results, links, fingerprints and notes belong to a pass by their page. `records`
# explains the new columns. What the guard against endless pagination has cut off gets a state of its own, so that a
# later run can go on from there.
_START_PAGES_1 = "SELECT start.value FROM job, json_each(job.value) AS start WHERE name = 'start_pages'"
_DOCUMENTS = """documents (
    key BLOB NOT NULL, pass INTEGER NOT NULL, url TEXT NOT NULL, body BLOB, moved TEXT, fetched_at REAL NOT NULL,
    checked_at REAL NOT NULL, encoding TEXT, media_type TEXT, etag TEXT, last_modified TEXT, lastmod TEXT,
    is_text INTEGER NOT NULL, browser_steps TEXT, call TEXT, secrets TEXT, UNIQUE (key, pass))"""
_BODIES = "bodies (digest BLOB NOT NULL UNIQUE, dictionary BLOB, packed BLOB NOT NULL)"
_FORMAT_2 = (
    "ALTER TABLE marks RENAME TO fingerprints",
    "ALTER TABLE pages RENAME TO pages_1",
    """CREATE TABLE pages (
        id INTEGER PRIMARY KEY, key TEXT NOT NULL, kind TEXT NOT NULL, request TEXT NOT NULL, host TEXT NOT NULL,
        depth INTEGER NOT NULL, series INTEGER, via TEXT, linked INTEGER NOT NULL, state TEXT NOT NULL, cause TEXT,
        pass INTEGER NOT NULL, is_start INTEGER NOT NULL DEFAULT 0, source INTEGER, document BLOB, lastmod TEXT,
        is_unconfirmed INTEGER NOT NULL DEFAULT 0, UNIQUE (pass, key))""",
    f"INSERT INTO pages SELECT *, 1, id IN ({_START_PAGES_1}), NULL, NULL, NULL, 0 FROM pages_1",
    "DROP TABLE pages_1",
    "UPDATE OR IGNORE pages SET key = without_trackers(key) WHERE key GLOB '* GET *=* '",
    "DELETE FROM job WHERE name = 'start_pages'",
    """UPDATE pages SET source = first.page FROM (SELECT target, min(page) AS page FROM links GROUP BY target) AS first
        WHERE id = first.target AND state != 'done' AND depth > 0""",
    """UPDATE pages SET state = 'similar' WHERE state = 'repeat'
        AND id IN (SELECT page FROM notes WHERE text LIKE '%: 200 pages from % on have had nothing new')""",
    "DELETE FROM links WHERE page IN (SELECT id FROM pages WHERE state = 'similar')",
    "CREATE INDEX queue ON pages (pass, host, id) WHERE state = 'queued'",
    "CREATE INDEX problems ON pages (pass, id) WHERE cause IS NOT NULL",
    "CREATE INDEX starts ON pages (pass, id) WHERE is_start",
    "ALTER TABLE results ADD COLUMN body BLOB",
    "ALTER TABLE results ADD COLUMN fingerprints TEXT",
    "ALTER TABLE results ADD COLUMN note TEXT",
    f"CREATE TABLE {_DOCUMENTS}",
    f"CREATE TABLE {_BODIES}",
    "DROP TABLE counts",
    """CREATE TABLE counts (
        pass INTEGER, kind TEXT, state TEXT, pages INTEGER NOT NULL, PRIMARY KEY (pass, kind, state)) WITHOUT ROWID""",
    "INSERT INTO counts SELECT pass, kind, state, count(*) FROM pages GROUP BY pass, kind, state",
    """CREATE TRIGGER added AFTER INSERT ON pages BEGIN
        INSERT INTO counts VALUES (new.pass, new.kind, new.state, 1)
            ON CONFLICT (pass, kind, state) DO UPDATE SET pages = pages + 1;
    END""",
    """CREATE TRIGGER changed AFTER UPDATE OF state ON pages BEGIN
        UPDATE counts SET pages = pages - 1 WHERE pass = old.pass AND kind = old.kind AND state = old.state;
        INSERT INTO counts VALUES (new.pass, new.kind, new.state, 1)
            ON CONFLICT (pass, kind, state) DO UPDATE SET pages = pages + 1;
    END""",
)
# A job of format 1 is read through these, which hide the tables of their names and leave its file as it is.
_FORMAT_1_AS_2 = (
    f"""VIEW pages AS SELECT id, key, kind, request, host, depth, series, via, linked, state, cause,
        1 AS pass, id IN ({_START_PAGES_1}) AS is_start, NULL AS source, NULL AS document, NULL AS lastmod,
        0 AS is_unconfirmed FROM main.pages""",
    """VIEW results AS SELECT page, url, data, nsl, NULL AS body, NULL AS fingerprints, NULL AS note
        FROM main.results""",
    "VIEW counts AS SELECT 1 AS pass, kind, state, pages FROM main.counts",
    f"TABLE {_DOCUMENTS}",
    f"TABLE {_BODIES}",
)
# A released format never changes. The next one is added here.
_FORMATS = (_FORMAT_1, _FORMAT_2)
VERSION = len(_FORMATS)


def version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def read_as_present(connection: sqlite3.Connection) -> None:
    """Lets this connection read an older job as if it had been migrated."""
    if version_of(connection) == 1:
        connection.execute("PRAGMA temp_store = MEMORY")
        for definition in _FORMAT_1_AS_2:
            connection.execute(f"CREATE TEMP {definition}")


def migrate(connection: sqlite3.Connection) -> None:
    for type_, name in connection.execute("SELECT type, name FROM sqlite_temp_master WHERE sql NOT NULL").fetchall():
        connection.execute(f"DROP {type_} temp.{name}")
    connection.create_function("without_trackers", 1, _without_trackers)
    for statements in _FORMATS[version_of(connection) :]:
        for statement in statements:
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {VERSION}")


def _without_trackers(key: str) -> str:
    """Format 1 had tracking parameters in its keys. With them, a known page would be taken for a new one."""
    kind, method, url, body = key.split(" ", 3)
    return f"{kind} {method} {without_ignored(url, ())} {body}"
