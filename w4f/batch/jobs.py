"""The pages that a crawl's job has stored, as an input."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from ..archives.entries import Entry, Failed
from ..crawl import Job, JobError
from ..crawl.stored_pages.documents import KeptPage
from ..crawl.stored_pages.warc import no_pages
from ..database import without_passwords
from ..nsl import urls
from ..nsl.errors import ExtractionError
from ..nsl.mapping import warn


def job_pages(path: str, kind: str) -> Iterator[Entry]:
    """Its pages of this kind, also those that have failed. A job whose spec has no such kind gives all its pages."""
    try:
        job = Job(path)
        if kind not in job.kinds and len(job.kinds) > 1:
            warn(f"{job.path} has no kind {kind}, so all its pages are read: those of {', '.join(job.kinds)}")
        for page in _pages(job, kind):
            yield page.document
    except JobError as error:
        yield Failed(without_passwords(path), str(error))


def one_page(path: str, url: str | None, kind: str | None) -> KeptPage:
    """The page that a tool looks at: the one at `url`, else the first that has failed, else the first.

    Raises `ExtractionError`.
    """
    try:
        job = Job(path)
        pages = _pages(job, kind)
        if url is not None:
            wanted = (url, urls.normalize(url).partition("#")[0])
            if found := next((page for page in pages if page.document.url in wanted), None):
                return found
            raise ExtractionError(
                f"{job.path} holds no page at {url}; a page that was redirected has its final address"
            )
        found = first = next(pages)
        if not first.has_failed and job.status().failed:
            found = next((page for page in pages if page.has_failed), first)
    except JobError as error:
        raise ExtractionError(str(error)) from None
    which = "the first that has failed" if found.has_failed else "the first"
    warn(f"of the pages in {job.path} this is {which}, {found.document.url}; --url picks another")
    return found


def _pages(job: Job, kind: str | None) -> Iterator[KeptPage]:
    """At least one."""
    kind = kind if kind in job.kinds else None
    pages = job.documents(kind)
    if (first := next(pages, None)) is None:
        raise no_pages(str(job.path), kind)
    return chain([first], pages)
