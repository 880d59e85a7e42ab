from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ..compiler import compile_expression, load_module, wrapper_of
from ..hel.diagnostics import printable
from ..nsl.errors import ExtractionError
from ..nsl.plain import to_json
from ..nsl.strings import flatten
from .common import Address, Cache, Engine, EngineName, Failure, Input, KindName, checked_spec, kind_of, open_page, say


def command(
    expression: Annotated[str, typer.Argument(metavar="HEL", help="What stands after a rule's =.")],
    page: Input,
    url: Address = None,
    engine: Engine = EngineName.turbohtml,
    spec: Annotated[
        Path | None, typer.Option("--spec", metavar="SPEC", help="Use this spec's options and retrieval rules.")
    ] = None,
    kind: KindName = None,
    cache: Cache = None,
) -> None:
    """Try one expression on a page, and print its NSL as JSON."""
    within = checked_spec(spec, engine) if spec else None
    if within:
        kind_of(wrapper_of(load_module(within)), kind)
    elif kind:
        raise Failure("--kind names a kind of the spec that --spec gives")
    wrapper = compile_expression(expression, str(engine), within, kind)
    chosen = wrapper.kind(kind)
    try:
        nsl, trace = wrapper.trace(open_page(wrapper, page, url, cache=cache, kind=chosen), chosen)
    except ExtractionError as error:
        raise Failure(str(error), 1) from None
    print(to_json(nsl[0]))
    if not flatten(nsl) and (cause := trace.why_missing((0,))):
        say(printable(f"note: {cause}"))
