from __future__ import annotations

import gc
import os
import signal
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from ..hel.diagnostics import printable
from .common import Failure, say


def command(
    folder: Annotated[Path, typer.Argument(metavar="[FOLDER]", help="The folder of specs and jobs.")] = Path(),
    port: Annotated[
        int,
        typer.Option("--port", metavar="N", min=0, max=65535, help="By default, any free port.", show_default=False),
    ] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
) -> None:
    """Build a wrapper by pointing and clicking, and run its crawls."""
    from ..studio.server import Studio

    if not folder.is_dir():
        raise Failure(f"{folder} is not a folder")
    try:
        studio = Studio(folder, port)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise Failure(f"cannot listen on port {port}: {cause}; choose another with --port") from None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(studio.address, flush=True)
    say(printable(f"The studio is open on {studio.folder.root}. Ctrl-C stops it and pauses its crawls."))
    if not no_open:
        # A browser that runs in the terminal would keep the server from answering it.
        threading.Thread(target=webbrowser.open, args=[studio.address], daemon=True).start()
    gc.freeze()  # Otherwise a full collection goes over all that was imported, in the middle of some click.
    studio.serve()
