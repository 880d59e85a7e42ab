from __future__ import annotations

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from ..batch import Failed, pages
from ..batch.progress import Progress
from ..batch.work import WorkerSetup
from ..compiler import DEFAULT_ENGINE, compile_expression, compile_wrapper
from ..export import Output
from ..files import write_file
from ..hel.diagnostics import Source, printable
from ..learn import ExamplesError
from ..learn.propose.survey.tables import DataTable
from ..learn.specs import TableSpecs
from ..nsl.errors import ExtractionError
from ..proof.glimpses import count, shorten
from ..runtime.document import Document
from .colours import print_spec
from .common import Address, Cache, Failure, Input, say
from .output import EscapeFormulas, FormatName, OutputFile, keep_from, output_of
from .run import write_pages

_LINE = 100


def command(
    page: Input,
    number: Annotated[
        int | None, typer.Argument(metavar="[N]", min=1, help="The table to write, by its number in the list.")
    ] = None,
    format_: FormatName = None,
    place: OutputFile = None,
    spec: Annotated[bool, typer.Option("--spec", help="Write the table's rule instead; without N, all rules.")] = False,
    locale: Annotated[str | None, typer.Option("--locale", help="How the page writes numbers, as in de.")] = None,
    url: Address = None,
    escape_formulas: EscapeFormulas = None,
    cache: Cache = None,
) -> None:
    """List the tables of a page, or write one of them with its types. No spec is needed."""
    if spec and format_:
        raise Failure("--spec writes a spec, which has no --format")
    output = output_of(place, format_, "rows", False, None, escape_formulas, None)
    if spec and output.table:
        raise Failure("--spec writes a spec, which goes into a file")
    keep_from(output.path, [page])
    document = _one_page(page, url, cache)
    try:
        found = TableSpecs(document, locale=locale)
    except (ExamplesError, ExtractionError) as error:
        raise Failure(str(error)) from None
    if not found.tables:
        raise Failure(f"{page} has no table of data; for records in other markup, try w4fc learn", 1)
    if number is None and not (spec or format_ or place):
        print("\n".join(_described(at, table) for at, table in enumerate(found.tables, 1)))
        return
    if (number or 1) > len(found.tables) or (number is None and not spec and len(found.tables) > 1):
        has = count(len(found.tables), "table")
        raise Failure(f"{page} has {has}; give the number that w4fc tables lists for the one you want")
    text = found.spec(found.tables if number is None else [found.tables[number - 1]])
    if text is None:
        raise Failure(f"no rule was found that reads this table of {page}", 1)
    if not spec:
        if lone := found.left_out(found.tables[(number or 1) - 1]):
            example = printable(shorten(lone[0], _LINE))
            say(f"note: left out {count(len(lone), 'row')} with a single cell, such as a group's title: {example}")
        _write_rows(Source(text), document, output)
    elif output.path is None:
        print_spec(text)
    else:
        write_file(output.path, text)


def _one_page(source: str, url: str | None, cache: Path | None) -> Document:
    found = list(islice(pages(compile_expression("h1.txt"), [source], url, cache=cache), 2))
    if len(found) != 1:
        raise Failure(f"{source} is not one page; for many, write a spec with --spec and give it to w4fc run")
    if isinstance(found[0], Failed):
        raise Failure(found[0].message, 1 if "://" in source else 2)
    return found[0]


def _described(number: int, table: DataTable) -> str:
    size = f"{count(len(table.body), 'row')}, {count(len(table.columns), 'column')}"
    title = f"{size}: {table.caption}" if table.caption else size
    headers = " | ".join(filter(None, table.columns.values())) or "(no header)"
    return f"{number}. {printable(shorten(title, _LINE))}\n   {printable(shorten(headers, _LINE))}"


def _write_rows(source: Source, document: Document, output: Output) -> None:
    wrapper = compile_wrapper(source)
    setup = WorkerSetup(source, DEFAULT_ENGINE, wrapper.default.schema.name, None, "raise", output, single=True)
    write_pages(setup, wrapper, [document], Progress([], None, "html"))
