from __future__ import annotations

import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from ..crawl import Job, JobError
from ..crawl.pages import Pages
from ..crawl.refresh.changes import Changes
from ..crawl.stored_pages.warc import export_warc, is_warc
from ..hel.diagnostics import printable, suggest
from .common import Failure, KindName, say
from .output import (
    Append,
    EscapeFormulas,
    FormatName,
    OutputFile,
    Query,
    Rows,
    WithSource,
    keep_from,
    output_of,
    writing,
)
from .status import JobFile, listed

_LISTED = 20


def command(
    path: JobFile,
    kind: KindName = None,
    with_parents: Annotated[
        bool, typer.Option("--with-parents", help="Add the fields of the records that led to each page.")
    ] = False,
    changes: Annotated[
        bool, typer.Option("--changes", help="Write only the rows that differ from the pass before.")
    ] = False,
    key: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD", help="The field that a row is known by, in a database or for --changes; may be repeated."
        ),
    ] = None,
    pass_number: Annotated[
        int | None, typer.Option("--pass", metavar="N", help="Write this pass, not the last.")
    ] = None,
    format_: FormatName = None,
    place: OutputFile = None,
    rows: Rows = None,
    append: Append = False,
    query: Query = None,
    limit: Annotated[int | None, typer.Option(metavar="N", min=1, help="Write only the first N pages.")] = None,
    with_source: WithSource = False,
    escape_formulas: EscapeFormulas = None,
) -> None:
    """Write a crawl's pages of one kind, in the site's order."""
    output = output_of(place, format_, rows, append, query, escape_formulas, key)
    try:
        job = Job(path)
        keep_from(output.path, [job.path] if isinstance(job.path, Path) else [])
        status = job.status()
        if output.table is None and is_warc(output.path, format_):
            flags = {"--rows": rows, "--append": append, "--query": query, "--with-source": with_source}
            flags |= {"--with-parents": with_parents, "--changes": changes or bool(key), "--pass": bool(pass_number)}
            if given := [flag for flag, value in flags.items() if value]:
                raise Failure(f"a WARC file holds the last pass's whole pages, so {given[0]} does not go with it")
            return _write_warc(job, kind, output.path, limit)
        pages: Pages | Changes
        if changes:
            pages = job.changes(
                kind,
                key=output.key,
                rows=rows,
                with_parents=with_parents,
                with_source=with_source,
                pass_number=pass_number,
            )
            output = replace(output, rows=None, key=())
        else:
            pages = job.pages(kind, with_parents=with_parents, with_source=with_source, pass_number=pass_number)
        with writing(pages.layout, output) as writer:
            unfit = pages.write(writer, limit)
            if not (writer.pages or changes) and (status.failed or unfit):
                writer.discard()
        if isinstance(pages, Changes) and pages.unconfirmed:
            cause = "they may be on or behind pages that were not fetched"
            say(f"note: {pages.unconfirmed:,} of the missing rows do not count as removed: {cause}")
        for line in listed("failed", job.failures(), status.failed, _LISTED):
            say(line)
    except JobError as error:
        raise Failure(str(error)) from None
    name = pages.layout.schema.name
    if kind is None and (others := [each for each in status.kinds if each != name and each in job.kinds]):
        say(printable(f"note: these are the pages of the kind {name}; --kind chooses {' or '.join(others)}"))
    if status.state != "done" and (status.queued or status.state != "failed"):
        say(f"warning: the crawl is not finished: its state is {status.state}, with {status.queued:,} queued")
    if status.failed or unfit or writer.discarded:
        raise typer.Exit(1)


def _write_warc(job: Job, kind: str | None, output: Path | None, limit: int | None) -> None:
    if kind is not None and kind not in job.kinds:
        raise Failure(f"the spec has no page kind {kind}; {suggest(kind, job.kinds)}")
    path = None if output == Path("-") else output
    if path is None and sys.stdout.isatty():
        raise Failure("a WARC file is not for a terminal; name a file with -o")
    export_warc(islice(job.documents(kind), limit), path)
    if (status := job.status()).state != "done":
        say(f"warning: the crawl's state is {status.state}, so pages may be missing")
