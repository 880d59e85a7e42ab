from __future__ import annotations

from typing import Annotated

import typer

from ..compiler import compile_expression
from ..hel.diagnostics import printable
from ..nsl.errors import ExtractionError
from ..nsl.plain import to_json
from ..nsl.strings import flatten
from .common import Address, Engine, EngineName, Failure, Input, open_page, say


def command(
    expression: Annotated[str, typer.Argument(metavar="HEL", help="What stands after a rule's =.")],
    page: Input,
    url: Address = None,
    engine: Engine = EngineName.turbohtml,
) -> None:
    """Try one expression on a page, and print its NSL as JSON."""
    wrapper = compile_expression(expression, str(engine))
    try:
        nsl, trace = wrapper.trace(open_page(wrapper, page, url), wrapper.default)
    except ExtractionError as error:
        raise Failure(str(error), 1) from None
    print(to_json(nsl[0]))
    if not flatten(nsl) and (cause := trace.why_missing((0,))):
        say(printable(f"note: {cause}"))
