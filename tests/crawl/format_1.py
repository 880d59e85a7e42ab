"""Jobs of format 1 of any size, made of today's. Those in `tests/released` are the real ones."""

import sqlite3
from contextlib import closing

from w4f.crawl.store import migrations

_COPY = """
INSERT INTO job SELECT * FROM new.job WHERE name NOT IN ('pass', 'passes');
INSERT INTO job SELECT 'start_pages', json_group_array(id) FROM new.pages WHERE is_start;
INSERT INTO pages SELECT id, key, kind, request, host, depth, series, via, linked, state, cause FROM new.pages;
INSERT INTO results SELECT page, url, data, nsl FROM new.results;
INSERT INTO links SELECT * FROM new.links;
INSERT INTO marks SELECT * FROM new.fingerprints;
INSERT INTO notes SELECT * FROM new.notes;
UPDATE job SET value = json_remove(value, '$.keep_pages', '$.keep_passes') WHERE name = 'settings';
PRAGMA user_version = 1;
DETACH new;
PRAGMA journal_mode = WAL;
"""


def to_format_1(path):
    old = path.with_name("format-1")
    with closing(sqlite3.connect(old, isolation_level=None)) as connection:
        for statement in migrations._FORMAT_1:
            connection.execute(statement)
        connection.execute("ATTACH ? AS new", [str(path)])
        connection.executescript(_COPY)
    old.replace(path)
