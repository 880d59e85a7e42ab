from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from ..batch import Failed, Stopped, pages
from ..batch.inputs import is_job
from ..crawl import Job, JobError
from ..crawl.refresh.earlier_documents import earlier_documents
from ..hel.diagnostics import printable
from ..learn import SavedPagesError, drift
from ..learn.repairs.repair import NotHtmlError, require_html
from ..nsl.errors import ExtractionError
from ..proof.glimpses import count
from ..proof.saved import SavedPage, save_page, saved_pages
from ..runtime.document import Document
from .common import Address, Failure, KindName, Spec, kind_of, load_spec, say
from .run import Inputs

# Enough to show most optional fields, and few enough to read quickly.
_EARLIER_PAGES = 10


class NewPages:
    """The pages that the inputs name. One that cannot be had is reported and counted."""

    def __init__(self, spec: Path, inputs: list[str], kind: str | None, url: str | None) -> None:
        self._spec, self._inputs = spec, inputs
        self._wrapper = load_spec(spec)
        self._kind = kind_of(self._wrapper, kind)
        self._pages = pages(self._wrapper, inputs, url, self._kind)
        self.read = self.failed = 0

    @contextmanager
    def baseline(self) -> Iterator[list[SavedPage]]:
        """The pages to hold these against: the spec's saved ones, or else those of a job's pass before the last.

        What goes wrong in the comparison becomes a `Failure`.
        """
        try:
            require_html(self._kind)
            saved = [page for page in saved_pages(self._spec, self._wrapper) if page.kind is self._kind]
            job = next(filter(is_job, self._inputs), None)
            with TemporaryDirectory() as folder:
                yield saved if saved or job is None else self._earlier_pages(job, Path(folder))
        except (SavedPagesError, NotHtmlError, ExtractionError, JobError) as error:
            raise Failure(str(error)) from None

    def _earlier_pages(self, job: str, folder: Path) -> list[SavedPage]:
        """Saves some pages of the job's pass before the last in this folder."""
        saved = []
        with closing(earlier_documents(Job(job), self._kind.schema.name)) as documents:
            for at, document in enumerate(islice(documents, _EARLIER_PAGES)):
                # The spec may have changed since, and a page that it fails on shows nothing.
                with suppress(ExtractionError):
                    saved.append(save_page(folder / self._spec.name, self._wrapper, self._kind, str(at), document))
        if saved:
            used = f"{count(len(saved), 'page')} of the pass before in {job}"
            say(printable(f"note: the spec has no saved pages of this kind; using {used}"))
        return saved

    def __iter__(self) -> Iterator[Document]:
        try:
            for page in self._pages:
                if isinstance(page, Failed):
                    self.failed += 1
                    say(printable(f"error: {page.message}"))
                else:
                    self.read += 1
                    yield page
        except Stopped as error:
            raise Failure(str(error), 1) from None
        if not self.read:
            raise Failure("there is no new page to look at", 1)


def command(spec: Spec, inputs: Inputs, kind: KindName = None, url: Address = None) -> None:
    """Hold new pages against the spec's saved pages, and exit with 1 if the site has changed."""
    new = NewPages(spec, inputs, kind, url)
    with new.baseline() as saved:
        findings = drift(spec, new, kind=kind, saved=saved)
    for finding in findings:
        print(printable(str(finding)))
        if finding.field:
            names = ", ".join(finding.pages[:3])
            if len(finding.pages) > 3:
                names += ", …"
            print(printable(f"  on {len(finding.pages)} of {count(new.read, 'page')}: {names}"), flush=True)
    if findings or new.failed:
        raise typer.Exit(1)
    say(f"no drift on {count(new.read, 'page')}")
