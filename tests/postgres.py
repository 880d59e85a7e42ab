"""A real PostgreSQL server in a temporary folder. It listens only on a socket in that folder."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support import require

# PostgreSQL does not run as root.
_SYSTEM_USER = "nobody" if os.geteuid() == 0 else None


class Postgres:
    """`url` is the address of its database, for a client library."""

    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        self.url = f"postgresql://w4f@/postgres?host={folder}"

    def call(self, program, *arguments, text=""):
        done = subprocess.run(
            [self._programs / program, *arguments],
            input=text.encode(),
            capture_output=True,
            cwd=self._folder,
            user=_SYSTEM_USER,
            env={"PATH": os.defpath, "PGCLIENTENCODING": "UTF8"},
            timeout=120,
            check=False,
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    def psql(self, script):
        return self.call("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", self.url, text=script)

    def clear(self):
        self.psql("DROP SCHEMA public CASCADE; CREATE SCHEMA public;")

    def load(self, script):
        """Runs a script in an empty schema, and gives each table's rows as lists of values, in the tables' order."""
        self.clear()
        self.psql(script)
        listing = "SELECT oid::regclass FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'"
        tables = self.psql(f"{listing} ORDER BY oid").splitlines()
        found = [self.psql(f"SELECT row_to_json(_row.*) FROM {table} _row").splitlines() for table in tables]
        return [[list(json.loads(row).values()) for row in rows] for rows in found]


@contextmanager
def running_postgres(*, fsync=False):
    # Debian keeps the server's programs off the path.
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    require(initdb, "PostgreSQL")
    with tempfile.TemporaryDirectory() as folder:
        if _SYSTEM_USER:
            shutil.chown(folder, _SYSTEM_USER)
        server = Postgres(Path(initdb).resolve().parent, folder)
        server.call("initdb", "-D", "data", "-U", "w4f", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        options = f"-k {folder} -c listen_addresses='' -c fsync={fsync}"
        server.call("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)
        try:
            yield server
        finally:
            server.call("pg_ctl", "stop", "-D", "data", "-m", "immediate")
