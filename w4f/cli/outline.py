from __future__ import annotations

from typing import Annotated

import typer

from ..compiler import compile_expression
from ..learn.outline import outline
from ..nsl.errors import ExtractionError
from .colours import print_spec
from .common import Address, Cache, Failure, Input, read_input


def command(
    page: Input,
    lines: Annotated[int, typer.Option("--lines", metavar="N", min=20, help="The most lines to print.")] = 100,
    url: Address = None,
    cache: Cache = None,
) -> None:
    """Print what a page of HTML, JSON or XML holds, each thing with a rule and a sample value."""
    wrapper = compile_expression("h1.txt")
    document = read_input(wrapper, page, url, wrapper.default, cache)
    try:
        print_spec(outline(document, lines))
    except ExtractionError as error:
        raise Failure(str(error), 1) from None
