"""The output flags that `run`, `fetch` and `export` share."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..batch.inputs import Item, can_be_read_twice, path_of, survey
from ..export import FORMATS, Output, OutputError, Results, Writer
from ..files import is_stream
from ..nsl.errors import ExtractionError
from ..runtime.extractor import Takes
from .common import Failure

_FORMAT = f"{', '.join(FORMATS)}. By default the file's ending, else table on a terminal and jsonl in a pipe."

FormatName = Annotated[str | None, typer.Option("--format", "-f", metavar="F", help=_FORMAT, parser=str.lower)]
OutputFile = Annotated[
    str | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write this file, or postgresql://USER@HOST/DB#TABLE, not standard output.",
    ),
]
Key = Annotated[
    list[str] | None,
    typer.Option("--key", metavar="FIELD", help="In a database, replace the row that has this value; may be repeated."),
]
Rows = Annotated[str | None, typer.Option("--rows", metavar="FIELD", help="One row for each item of this list.")]
Append = Annotated[bool, typer.Option("--append", help="Add to the file, which must have the same columns.")]
Query = Annotated[
    str | None, typer.Option("--query", metavar="SQL", help="Write what this SELECT finds in the results.")
]
WithSource = Annotated[bool, typer.Option("--with-source", help="Add _source, the page's address or path.")]
EscapeFormulas = Annotated[
    bool | None,
    typer.Option(
        "--escape-formulas/--no-escape-formulas",
        help="In csv and tsv, put ' before all text that begins as a formula, or before none."
        " By default, before what a spreadsheet would run.",
        show_default=False,
    ),
]


def output_of(
    place: str | None,
    format_: str | None,
    rows: str | None,
    append: bool,
    query: str | None,
    escape_formulas: bool | None,
    key: list[str] | None,
) -> Output:
    """What the flags ask for."""
    names = tuple(name.strip() for each in key or () for name in each.split(","))
    output = Output(None, format_, rows, append, query, escape_formulas, key=names)
    try:
        return output if place is None else output.to(place)
    except OutputError as error:
        raise Failure(str(error)) from None


def keep_from(output: Path | None, inputs: Iterable[str | Path], takes: Takes = "html") -> None:
    """Refuses an output file that is one of the inputs, also where a folder, a pattern or a list names it."""
    if output is None or not output.is_file():
        return
    refuse_same = _guard(output)
    for each in inputs:
        if each in ("-", "@-"):
            with suppress(OSError):
                refuse_same(sys.stdin.fileno())
        elif isinstance(each, Path) or can_be_read_twice(each):
            refuse_same(os.fspath(each).removeprefix("@"))
            for item in survey([each], 0, takes):
                refuse_same(path_of(item))


def kept_from(output: Path | None, items: Iterable[Item]) -> Iterator[Item]:
    """The same check as the items go by, for a list that comes through a pipe."""
    refuse_same = _guard(output)
    for item in items:
        refuse_same(path_of(item))
        yield item


def _guard(output: Path | None) -> Callable[[str | int | None], None]:
    """Gives what raises for a file that is the output. What does not exist cannot be overwritten."""
    try:
        status = None if output is None or is_stream(output) else output.stat()
    except OSError:
        status = None

    def refuse_same(file: str | int | None) -> None:
        try:
            is_same = status is not None and file is not None and os.path.samestat(status, os.stat(file))
        except OSError:
            return
        if is_same:
            raise Failure(f"{output} is an input, and would be overwritten; name another file with -o")

    return refuse_same


@contextmanager
def writing(results: Results, output: Output) -> Iterator[Writer]:
    """A `Writer` whose faults end the command, and which leaves nothing behind if the command is told to stop."""
    if output.path == Path("-"):
        output = replace(output, path=None)
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with Writer(results, output) as writer:
            yield writer
    except OutputError as error:
        raise Failure(str(error)) from None
    except ExtractionError as error:
        raise Failure(str(error), 1) from None
    finally:
        signal.signal(signal.SIGTERM, before)
