from __future__ import annotations

from typing import Annotated

import typer

from ..batch.inputs import RetrievalCall
from ..batch.progress import Progress
from ..batch.work import WorkerSetup
from ..compiler import load_module, wrapper_of
from ..hel.diagnostics import suggest
from .common import Cache, Engine, EngineName, ErrorsFlag, Failure, OnError, Spec, checked_spec, named_arguments
from .output import Append, EscapeFormulas, FormatName, Key, OutputFile, Query, Rows, WithSource, keep_from, output_of
from .run import ShowStats, write_pages


def command(
    spec: Spec,
    rule: Annotated[str, typer.Argument(metavar="RULE", help="A retrieval rule of the spec.", show_default=False)],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="The rule's arguments.", show_default=False)
    ] = None,
    format_: FormatName = None,
    place: OutputFile = None,
    rows: Rows = None,
    append: Append = False,
    key: Key = None,
    query: Query = None,
    with_source: WithSource = False,
    escape_formulas: EscapeFormulas = None,
    errors: ErrorsFlag = OnError.fail,
    engine: Engine = EngineName.turbohtml,
    stats: ShowStats = False,
    cache: Cache = None,
) -> None:
    """Call a retrieval rule, and write what its page gives."""
    output = output_of(place, format_, rows, append, query, escape_formulas, key)
    keep_from(output.path, [spec])
    checked = checked_spec(spec, engine)
    wrapper = wrapper_of(load_module(checked))
    if rule not in wrapper.rules:
        hint = suggest(rule, wrapper.rules) or "it has none, and w4fc run takes a URL"
        raise Failure(f"the spec has no retrieval rule {rule}; {hint}")
    call = RetrievalCall(rule, named_arguments(arguments or []))
    try:
        wrapper.rules[rule].texts(call.arguments)
    except ValueError as error:
        raise Failure(str(error)) from None
    task = WorkerSetup(
        checked.source,
        str(engine),
        wrapper.rules[rule].kind,
        errors=errors.errors(),
        output=output,
        with_source=with_source,
        single=True,
        counts_fields=stats,
        cache=cache,
    )
    write_pages(task, wrapper, [call], Progress())
