"""The crawls of the studio's folder. All that is known of one is in its job file, as `w4fc crawl` keeps it."""

from __future__ import annotations

import glob
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from ..compiler.names import unused
from ..crawl import Job, JobError, Status
from ..crawl.refresh.passes import same_spec
from ..database import Place
from ..export import Results, flat_table, list_fields
from ..hel.diagnostics import Source, SpecError
from ..nsl.schema import ListOf, Record
from ..runtime.document import Document
from ..runtime.session import Session
from . import results
from .credentials import Credentials
from .draft import draft_of
from .errors import Refusal, without_flags
from .folder import Folder
from .job_changes import changes_table
from .workbench import Payload

ENDINGS = (".job", ".db", ".sqlite", ".sqlite3")
PREVIEW_ROWS = 100
_PAUSE_SECONDS = 10
# How many failures are read for a cause that the user can do something about.
_FAILURES_READ = 20
_EMPTY_LIST = re.compile(r"(\S+) (?:\(spec line \d+\) )?needs at least one item")


class Jobs:
    def __init__(self, folder: Folder, credentials: Credentials) -> None:
        self.folder = folder
        self._credentials = credentials
        # Those started here: only such an object knows its thread.
        self._own: dict[Place, Job] = {}
        # The page asks again and again, and a comparison reads two whole passes. So the last one is kept.
        self._compared: tuple[object, dict[str, Any]] = (None, {})

    def job(self, name: str) -> Job:
        return Job(self._path(name))

    def listed(self) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        specs = self.folder.listed(".w4f")
        for name in self.folder.listed(*ENDINGS):
            try:
                found.append(self._summary(name, specs))
            except (JobError, OSError, Refusal) as error:
                if name.lower().endswith(".job"):  # A database need not be a job.
                    found.append({"name": name, "problem": str(error)})
        return found

    def outline(self, spec: str, like: str | None = None) -> dict[str, Any]:
        """What a crawl of a saved spec could start from, a free name for it, and the start of the job `like`."""
        draft = draft_of(self.folder.read_spec(spec)[0])
        draft.complete()
        used = {name.rpartition(".")[0] for name in self.folder.listed(*ENDINGS)}
        start = self.job(like).start_arguments() if like else None
        return results.outline(draft) | {"name": unused(spec.rpartition(".")[0], used), "start": start}

    def create(self, payload: Payload) -> str:
        name, start = payload["name"], payload["start"]
        path = self._path(name if name.lower().endswith(ENDINGS) else f"{name}.job")
        if path.exists():
            raise Refusal(f"{self.folder.name(path)} exists already; choose another name.", 409)
        Job.create(path, self.folder.path(payload["spec"], ".w4f"), **start, **self._settings(payload))
        for text in (*start.get("urls", ()), *start.get("sitemaps", ()), *start.get("arguments", {}).values()):
            self._credentials.remember(str(text))
        name = self.folder.name(path)
        if payload.get("run"):
            try:
                self.start(name)
            except JobError:
                self.delete(name)
                raise
        return name

    def change(self, payload: Payload) -> None:
        self.job(payload["name"]).configure(**self._settings(payload))

    def start(self, name: str, *, refresh: bool = False, older_than: float | None = None) -> None:
        job = self.job(name)
        if files := job.settings.files:  # The command line may have chosen a folder that the studio must not write to.
            self.folder.path(files)
        job.start(session=self._session(job), refresh=refresh, older_than=older_than)
        self._own[job.path] = job

    def update_spec(self, name: str, spec: str) -> None:
        self.job(name).update_spec(self.folder.path(spec, ".w4f"))

    def unauthorized(self, name: str) -> str | None:
        """The address of a failed page that asked for a user and a password, if there is one."""
        job = self.job(name)
        if draft_of(job.spec.text).wrapper.login:
            return None
        return next((each.url for each in islice(job.failures(), _FAILURES_READ) if "answered 401" in each.cause), None)

    def fetch_failure(self, name: str, position: int) -> Document:
        """The page as the job has stored it, or else as the site gives it now."""
        job = self.job(name)
        return job.stored_failure(position) or job.fetch_failure(position, session=self._session(job))

    def failure_sends_form(self, name: str, position: int) -> bool:
        job = self.job(name)
        return job.stored_failure(position) is None and job.failure_sends_form(position)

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

    def details(self, payload: Payload) -> dict[str, Any]:
        """One table of a job. At first that is the rows of the kind that lies deepest, where the details are."""
        job = self.job(payload["name"])
        kinds, status = [*job.pages().wrapper.kinds], job.status()
        # What the page has chosen may be gone from an updated spec.
        deepest = next((each for each in reversed(kinds) if status.kinds.get(each)), kinds[0])
        kind = payload["kind"] if payload.get("kind") in kinds else deepest
        lists = list_fields(job.schema(kind))
        records = [name for name in lists if _holds_records(job.schema(kind), name)]
        chosen = payload["list"] if payload.get("list") in ("", *lists) else next(iter(records), "")
        choices = {"kinds": kinds, "kind": kind, "lists": lists, "list": chosen}
        if payload["tab"] == "changes":
            return choices | {"table": self._changes(job, status, kind, chosen or None, payload.get("key"))}
        rows: Iterable[Iterable[Any]]
        if payload["tab"] == "rows":
            layout = Results(job.schema(kind, with_parents=payload["with_parents"]))
            columns, rows = flat_table(layout, job.rows(kind, with_parents=payload["with_parents"]), chosen or None)
        else:
            problems = job.failures() if payload["tab"] == "failures" else job.skipped()
            columns = ["Page", "Kind", "Cause"]
            rows = ((each.url, each.kind, without_flags(each.cause)) for each in problems)
        limit = None if payload["tab"] != "rows" else results.MAX_CELL
        first = [[results.cell(value, limit) for value in row] for row in islice(rows, PREVIEW_ROWS + 1)]
        table = {"columns": columns, "rows": first[:PREVIEW_ROWS], "more": len(first) > PREVIEW_ROWS}
        return choices | {"table": table}

    def _changes(self, job: Job, status: Status, kind: str, rows: str | None, key: str | None) -> dict[str, Any]:
        if status.state == "running":
            return {"keys": [], "is_pending": True}
        asked = (job.path, job.spec.text, status, kind, rows, key)
        compared = self._compared
        if compared[0] != asked:
            compared = self._compared = (asked, changes_table(job, kind, rows, key, PREVIEW_ROWS))
        return compared[1]

    def _summary(self, name: str, specs: list[str]) -> dict[str, Any]:
        job = self.job(name)
        status = job.status()
        return asdict(status) | {
            "name": name,
            "reason": without_flags(status.reason),
            "notes": [without_flags(note) for note in status.notes],
            "alarms": [str(alarm) for alarm in status.alarms],
            "hint": _hint(job, status),
            "cancelled": status.reason == "cancelled",
            "settings": self._shown_settings(job),
            "spec": job.spec.name,
            "changed_spec": self._changed_spec(job, specs),
        }

    def _settings(self, payload: Payload) -> dict[str, Any]:
        settings: dict[str, Any] = payload["settings"]
        return settings | {"files": self.folder.path(settings["files"])} if settings.get("files") else settings

    def _shown_settings(self, job: Job) -> dict[str, Any]:
        settings = asdict(job.settings)
        if settings["files"] and Path(settings["files"]).is_relative_to(self.folder.root):
            settings["files"] = self.folder.name(Path(settings["files"]))
        return settings

    def _changed_spec(self, job: Job, specs: list[str]) -> str | None:
        """The job's spec file, if it has changed since the job was made. A job knows it by its name alone."""
        texts = {}
        for name in specs:
            if Path(name).name == job.spec.name:
                with suppress(OSError, Refusal, SpecError):
                    texts[name] = Source(self.folder.read_spec(name)[0]).text
        return None if any(same_spec(job.spec.text, text) for text in texts.values()) else next(iter(texts), None)

    def _session(self, job: Job) -> Session:
        return self._credentials.session(draft_of(job.spec.text).wrapper)

    def _path(self, name: str) -> Path:
        path = self.folder.path(name, *ENDINGS)
        for beside in path.parent.glob(f"{glob.escape(path.name)}?*"):  # SQLite's journal, and the lock.
            self.folder.path(self.folder.name(beside))
        return path


def _hint(job: Job, status: Status) -> str | None:
    """What the user can do about a crawl that has stopped short."""
    if status.cut_short and status.state == "failed":
        return "If these pages are all wanted, raise “Similar pages allowed” under Edit, and resume."
    for failure in islice(job.failures(), _FAILURES_READ):
        if found := _EMPTY_LIST.search(failure.cause):
            return (
                f"If a page may have no items, as a search without hits has none, make “{found[1]}” optional: "
                "turn off its Required on the workbench, save the spec, and press “Update the spec”."
            )
    return None


def _holds_records(record: Record, name: str) -> bool:
    types = [field.type for field in record.fields if field.name == name]
    return any(isinstance(each, ListOf) and isinstance(each.item, Record) for each in types)
