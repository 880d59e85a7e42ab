"""A job's stored pages as a WARC file."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from ...files import PendingFile, is_stream
from ..model import JobError
from .documents import KeptPage


def is_warc(path: Path | None, format: str | None) -> bool:
    if format is not None:
        return format == "warc"
    return path is not None and path.name.lower().endswith((".warc", ".warc.gz"))


def export_warc(pages: Iterator[KeptPage], path: Path | None) -> int:
    """Writes to the file or to standard output, and gives the number of pages."""
    from ...archives.warc_writer import write_warc

    if (first := next(pages, None)) is None:
        raise no_pages("the job")
    documents = (page.document for page in chain([first], pages))
    if path is None:
        return write_warc(documents, sys.stdout.buffer, zipped=False)
    zipped = path.suffix.lower() == ".gz"
    if is_stream(path):
        with path.open("ab") as stream:
            return write_warc(documents, stream, zipped=zipped)
    with closing(PendingFile(path)) as pending:
        count = write_warc(documents, pending.file, zipped=zipped)
        pending.commit()
    return count


def no_pages(job: str, kind: str | None = None) -> JobError:
    which = f" of the kind {kind}" if kind else ""
    causes = "none were fetched, or the crawl did not keep them, as earlier releases never did"
    return JobError(f"{job} has no stored pages{which}: {causes}")
