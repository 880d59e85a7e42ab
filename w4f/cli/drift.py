from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import typer

from ..batch import Failed, Stopped, pages
from ..hel.diagnostics import printable
from ..learn import SavedPagesError, drift
from ..nsl.errors import ExtractionError
from ..proof.glimpses import count
from ..runtime.document import Document
from .common import Address, Failure, KindName, Spec, kind_of, load_spec, say
from .run import Inputs


class NewPages:
    """The pages that the inputs name. One that cannot be had is reported and counted."""

    def __init__(self, spec: Path, inputs: list[str], kind: str | None, url: str | None) -> None:
        wrapper = load_spec(spec)
        self._pages = pages(wrapper, inputs, url, kind_of(wrapper, kind))
        self.read = self.failed = 0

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
    try:
        findings = drift(spec, new, kind=kind)
    except (SavedPagesError, ExtractionError) as error:
        raise Failure(str(error)) from None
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
