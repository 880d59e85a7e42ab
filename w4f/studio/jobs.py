"""The crawls of the studio's folder. All that is known of one is in its job file, as `w4fc crawl` keeps it."""

from __future__ import annotations

import glob
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from ..compiler.names import unused
from ..crawl import Job, JobError
from ..export import Results, flat_table, list_fields
from ..nsl.schema import ListOf, Record
from . import results
from .draft import draft_of
from .errors import Refusal
from .folder import Folder

Given = Mapping[str, Any]
ENDINGS = (".job", ".db", ".sqlite", ".sqlite3")
PREVIEW_ROWS = 100
_PAUSE_SECONDS = 10


class Jobs:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        # Those made or started here: only such an object knows the password of a start address, or its thread.
        self._own: dict[Path, Job] = {}

    def job(self, name: str) -> Job:
        return Job(self._path(name))

    def listed(self) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        for name in self.folder.listed(*ENDINGS):
            try:
                job = self.job(name)
                status = job.status()
            except (JobError, OSError, Refusal) as error:
                # A database need not be a job.
                found += [{"name": name, "problem": str(error)}] * name.lower().endswith(".job")
            else:
                facts = {"name": name, "cancelled": status.reason == "cancelled", "settings": asdict(job.settings)}
                found.append(asdict(status) | facts | {"spec": job.spec.name})
        return found

    def outline(self, spec: str) -> dict[str, Any]:
        """What a crawl of a saved spec could start from, and a free name for it."""
        draft = draft_of(self.folder.read_spec(spec)[0])
        draft.complete()
        used = {name.rpartition(".")[0] for name in self.folder.listed(*ENDINGS)}
        return results.outline(draft) | {"name": unused(spec.rpartition(".")[0], used)}

    def create(self, given: Given) -> str:
        path = self._path(given["name"] + ".job" * (not given["name"].lower().endswith(ENDINGS)))
        if path.exists():
            raise Refusal(f"{self.folder.name(path)} exists already; choose another name.", 409)
        self._own[path] = Job.create(
            path, self.folder.path(given["spec"], ".w4f"), **given["start"], **given["settings"]
        )
        name = self.folder.name(path)
        if given.get("run"):
            try:
                self.start(name)
            except JobError:
                self.delete(name)
                raise
        return name

    def start(self, name: str) -> None:
        job = self.job(name)
        if (own := self._own.get(job.path)) is None or own.spec != job.spec:
            own = self._own[job.path] = job
        own.start()

    def delete(self, name: str) -> None:
        job = self.job(name)
        job.delete()
        self._own.pop(job.path, None)

    def pause_all(self) -> None:
        """Pauses the crawls that run in this process, and none that `w4fc crawl` runs."""
        running = [job for job in self._own.values() if job.runs_here]
        for job in running:
            with suppress(JobError, OSError):
                job.pause()
        for job in running:
            with suppress(JobError, OSError):
                job.wait(_PAUSE_SECONDS)

    def details(self, given: Given) -> dict[str, Any]:
        """One table of a job. At first that is the rows of the kind that lies deepest, where the details are."""
        job = self.job(given["name"])
        spec = draft_of(job.spec.text).complete()
        kinds, done = [kind.schema.name for kind in spec.kinds], job.status().kinds
        kind = given.get("kind") or next((each for each in reversed(kinds) if done.get(each)), kinds[0])
        lists = list_fields(job.schema(kind))
        records = [name for name in lists if _holds_records(job.schema(kind), name)]
        chosen = given.get("list", next(iter(records), ""))
        rows: Iterable[Iterable[Any]]
        if given["tab"] == "rows":
            layout = Results(job.schema(kind, with_parents=given["with_parents"]))
            columns, rows = flat_table(layout, job.rows(kind, with_parents=given["with_parents"]), chosen or None)
        else:
            problems = job.failures() if given["tab"] == "failures" else job.skipped()
            columns, rows = ["Page", "Kind", "Cause"], ((each.url, each.kind, each.cause) for each in problems)
        limit = None if given["tab"] != "rows" else results.MAX_CELL
        first = [[results.cell(value, limit) for value in row] for row in islice(rows, PREVIEW_ROWS + 1)]
        table = {"columns": columns, "rows": first[:PREVIEW_ROWS], "more": len(first) > PREVIEW_ROWS}
        return {"kinds": kinds, "kind": kind, "lists": lists, "list": chosen, "table": table}

    def _path(self, name: str) -> Path:
        path = self.folder.path(name, *ENDINGS)
        for beside in path.parent.glob(f"{glob.escape(path.name)}?*"):  # SQLite's journal, and the lock.
            self.folder.path(self.folder.name(beside))
        return path


def _holds_records(record: Record, name: str) -> bool:
    types = [field.type for field in record.fields if field.name == name]
    return any(isinstance(each, ListOf) and isinstance(each.item, Record) for each in types)
