"""The output flags that `run`, `fetch` and `export` share."""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..export import FORMATS, Output, OutputError, Results, Writer
from ..nsl.errors import ExtractionError
from .common import Failure

_FORMAT = f"{', '.join(FORMATS)}. By default the file's ending, else table on a terminal and jsonl in a pipe."

FormatName = Annotated[str | None, typer.Option("--format", "-f", metavar="F", help=_FORMAT, parser=str.lower)]
OutputFile = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write this file, not standard output.")
]
Rows = Annotated[str | None, typer.Option("--rows", metavar="FIELD", help="One row for each item of this list.")]
Append = Annotated[bool, typer.Option("--append", help="Add to the file, which must have the same columns.")]
Query = Annotated[
    str | None, typer.Option("--query", metavar="SQL", help="Write what this SELECT finds in the results.")
]
WithSource = Annotated[bool, typer.Option("--with-source", help="Add _source, the page's address or path.")]
EscapeFormulas = Annotated[
    bool, typer.Option("--escape-formulas", help="In csv and tsv, put ' before text that a spreadsheet would run.")
]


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
