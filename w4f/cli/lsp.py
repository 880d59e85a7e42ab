from __future__ import annotations

from importlib.util import find_spec
from typing import Annotated

import typer

from .common import Failure

# Some editors pass it to every server.
Stdio = Annotated[bool, typer.Option("--stdio", hidden=True)]


def command(stdio: Stdio = False) -> None:
    """Serve an editor: faults, values and completion as you type. It talks over standard input and output."""
    if not find_spec("pygls"):
        raise Failure('the language server needs the extra lsp: in the checkout, run pip install ".[lsp]"')
    from ..lsp.server import Server

    Server().start_io()
