"""What the commands share: their usual arguments, and how they speak."""

from __future__ import annotations

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..compiler import load_source, wrapper_of
from ..hel.diagnostics import Source, suggest
from ..nsl.errors import ExtractionError, RetrievalError
from ..nsl.links import Errors, Request
from ..runtime.document import Document, Html
from ..runtime.page import Page
from ..runtime.session import Session
from ..runtime.wrapper import Kind, Wrapper
from ..terminal import harmless

if TYPE_CHECKING:
    from ..compiler import Checked
    from ..crawl.stored_pages.documents import KeptPage


class EngineName(StrEnum):
    turbohtml = "turbohtml"
    lxml = "lxml"


class OnError(StrEnum):
    fail = "raise"
    skip = "skip"

    def errors(self) -> Errors:
        return "skip" if self is OnError.skip else "raise"


Spec = Annotated[Path, typer.Argument(metavar="SPEC", help="A .w4f file.", show_default=False)]
Specs = Annotated[list[Path], typer.Argument(metavar="SPEC...", help=".w4f files.", show_default=False)]
Input = Annotated[str, typer.Argument(metavar="INPUT", help="A file, a URL, or - for standard input.")]
Engine = Annotated[EngineName, typer.Option("--engine", help="The HTML engine.")]
KindName = Annotated[str | None, typer.Option("--kind", metavar="K", help="The page kind; by default the first.")]
Address = Annotated[str | None, typer.Option("--url", metavar="U", help="The address that a saved page came from.")]
Cache = Annotated[
    Path | None,
    typer.Option("--cache", metavar="DIR", file_okay=False, help="Keep fetched pages here, and fetch none twice."),
]
ErrorsFlag = Annotated[
    OnError,
    typer.Option("--errors", help="With skip, a bad value costs only itself or its list item, not the page."),
]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster of this scheduler.")
]


class Failure(Exception):
    """Ends a command with one line on standard error. The status is 2 for a wrong call, and 1 for failed work."""

    def __init__(self, message: str, status: int = 2) -> None:
        super().__init__(message)
        self.status = status


def say(message: str) -> None:
    """Writes a message to standard error. `printable` keeps text from a page or a spec on one line."""
    print(harmless(message), file=sys.stderr)


def reason(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}" if error.filename and error.strerror else str(error)


def checked_spec(path: Path, engine: str = "turbohtml") -> Checked:
    """A spec without errors, whose warnings have been printed."""
    from ..compiler import check

    checked = check(Source.read(path), str(engine))
    for warning in checked.warnings:
        say(warning.render(checked.source))
    return checked


def load_spec(spec: Path | Source, engine: str = "turbohtml") -> Wrapper:
    """The wrapper of a spec, whose warnings have been printed."""
    source = spec if isinstance(spec, Source) else Source.read(spec)
    return wrapper_of(load_source(source, str(engine), warn=say))


def kind_of(wrapper: Wrapper, name: str | None) -> Kind:
    if name is not None and name not in wrapper.kinds:
        raise Failure(f"the spec has no page kind {name}; {suggest(name, wrapper.kinds)}")
    return wrapper.kind(name)


def open_page(
    wrapper: Wrapper,
    place: str | Document,
    url: str | None = None,
    *,
    kind: Kind | None = None,
    tidy: bool = False,
    cache: Path | None = None,
) -> Page:
    """The one page that an `Input` names, or one that has been read."""
    kind = kind or wrapper.default
    document = read_input(wrapper, place, url, kind, cache)
    try:
        return wrapper.open(document, kind=kind, tidy=tidy)
    except ExtractionError as error:
        raise Failure(str(error), 1) from None


def read_input(wrapper: Wrapper, place: str | Document, url: str | None, kind: Kind, cache: Path | None) -> Document:
    """The page that an `Input` names, with its address, not yet parsed."""
    from ..archives.unpacking import read_page
    from ..batch.inputs import is_job

    html: Html
    try:
        if isinstance(place, Document):
            html = place
        elif is_job(place):
            html, url = stored_page(place, url, None).document, None
        elif place == "-":
            html = Document(sys.stdin.buffer.read(wrapper.options.max_page_bytes + 1), name="standard input")
        elif place.lower().startswith(("http://", "https://")):
            with Session(cache=cache) as session:
                html = wrapper.get(Request(place), session, kind.schema.name)
        else:
            html = Path(place)
        page = read_page(html, wrapper.options.max_page_bytes, url, takes=kind.takes)
        return page._replace(url=url or page.url)
    except (ExtractionError, RetrievalError) as error:
        raise Failure(str(error), 1) from None


def stored_page(job: str, url: str | None, kind: str | None) -> KeptPage:
    from ..batch.jobs import one_page

    try:
        return one_page(job, url, kind)
    except ExtractionError as error:
        raise Failure(str(error), 1) from None


def refuse_both(jobs: int, scheduler: str | None) -> None:
    if scheduler is not None and jobs > 1:
        raise Failure("give --jobs or --scheduler, not both: a cluster has its own workers")


def named_arguments(arguments: list[str]) -> dict[str, str]:
    named: dict[str, str] = {}
    for argument in arguments:
        name, equals, value = argument.partition("=")
        if not (name and equals):
            raise Failure(f"write each argument as name=value, not as {argument}")
        if name in named:
            raise Failure(f"the argument {name} is given twice")
        named[name] = value
    return named
