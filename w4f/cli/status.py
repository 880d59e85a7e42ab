from __future__ import annotations

import json
import shlex
import time
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from ..crawl import Job, JobError, Problem, Status
from ..hel.diagnostics import printable
from .common import Failure

_UNITS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}

JobFile = Annotated[str, typer.Argument(metavar="JOB", help="A crawl's job: its file or address.", show_default=False)]


def command(
    path: JobFile,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Print a crawl's state, and the pages that failed or were skipped, each with its cause."""
    try:
        job = Job(path)
        status = job.status()
        if as_json:
            problems = {"failures": job.failures(), "skips": job.skipped()}
            print(json.dumps(asdict(status) | {name: [p._asdict() for p in each] for name, each in problems.items()}))
        else:
            print(f"start: {printable(status.start)}")
            for line in report(job, status):
                print(line)
    except JobError as error:
        raise Failure(str(error)) from None


def counts(status: Status) -> str:
    skipped = f", {status.skipped:,} skipped" if status.skipped else ""
    rate = f", {status.rate:,.{0 if status.rate >= 10 else 1}f} pages a second" if status.rate else ""
    return f"{status.done:,} done, {status.queued:,} queued, {status.failed:,} failed{skipped}{rate}"


def age_of(status: Status) -> str:
    """How old the job's oldest page is, as in "3 hours old"."""
    if status.fetched_at is None:
        return "of an age that an earlier release did not note"
    seconds = max(time.time() - status.fetched_at, 0)
    unit = next((name for name, length in _UNITS.items() if seconds >= 2 * length), "second")
    number = int(seconds // _UNITS[unit])
    return f"{number:,} {unit} old" if number == 1 else f"{number:,} {unit}s old"


def report(job: Job, status: Status, most: int | None = None, spec: Path | None = None) -> Iterator[str]:
    """The lines that tell how a job stands, with at most `most` pages of each list."""
    yield from listed("skipped", job.skipped(), status.skipped, most)
    yield from listed("failed", job.failures(), status.failed, most)
    yield from (f"note: {printable(note)}" for note in status.notes)
    yield from (f"warning: {printable(str(alarm))}" for alarm in status.alarms)
    for kind in dict.fromkeys(alarm.kind for alarm in status.alarms):
        call = shlex.join(["w4fc", "repair", str(spec or job.spec.name), str(job.path), "--kind", kind])
        yield f"warning: the site may have been redesigned; try: {printable(call)}"
    if status.pass_number > 1:
        yield f"pass: {status.pass_number:,}"
    kinds = ", ".join(f"{pages:,} {kind}" for kind, pages in status.kinds.items())
    yield f"pages: {counts(status)}"
    if kinds:
        yield f"kinds: {printable(kinds)}"
    yield f"state: {status.state} ({printable(status.reason)})" if status.reason else f"state: {status.state}"


def listed(title: str, pages: Iterator[Problem], count: int, most: int | None) -> Iterator[str]:
    yield from (printable(f"{title}: {each.url}: {each.cause}") for each in islice(pages, most))
    if most is not None and count > most:
        yield f"{title}: {count - most:,} more, which w4fc status lists"
