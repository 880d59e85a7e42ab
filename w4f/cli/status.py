from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from ..crawl import Job, JobError, Problem, Status
from ..hel.diagnostics import printable
from .common import Failure

JobFile = Annotated[Path, typer.Argument(metavar="JOB", help="A crawl's job file.", show_default=False)]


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


def report(job: Job, status: Status, most: int | None = None) -> Iterator[str]:
    """The lines that tell how a job stands, with at most `most` pages of each list."""
    yield from listed("skipped", job.skipped(), status.skipped, most)
    yield from listed("failed", job.failures(), status.failed, most)
    yield from (f"note: {printable(note)}" for note in status.notes)
    kinds = ", ".join(f"{pages:,} {kind}" for kind, pages in status.kinds.items())
    yield f"pages: {counts(status)}"
    if kinds:
        yield f"kinds: {printable(kinds)}"
    yield f"state: {status.state} ({printable(status.reason)})" if status.reason else f"state: {status.state}"


def listed(title: str, pages: Iterator[Problem], count: int, most: int | None) -> Iterator[str]:
    yield from (printable(f"{title}: {each.url}: {each.cause}") for each in islice(pages, most))
    if most is not None and count > most:
        yield f"{title}: {count - most:,} more, which w4fc status lists"
