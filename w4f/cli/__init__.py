"""The command line: one thin module for each command, with a function `command` in it."""

from __future__ import annotations

import gc
import io
import logging
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from ..database import password_hider
from ..hel.diagnostics import SpecError, printable
from ..terminal import HarmlessStream

__all__ = ["main"]

COMMANDS = (
    "compile", "check", "run", "fetch", "dtd", "schema", "eval", "explain", "form", "test", "fmt",
    "crawl", "status", "export", "learn", "outline", "tables", "drift", "repair", "studio", "lsp",
)  # fmt: skip


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(f"warning: {printable(record.getMessage())}", file=sys.stderr)


def _app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_about)
    # Only the command that is asked for is imported, so that none pays for the libraries of another.
    for name in arguments[:1] if arguments[:1] and arguments[0] in COMMANDS else COMMANDS:
        app.command(name)(import_module(f".{name}", __name__).command)
    return app


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"w4fc {version('w4fc')}")
        raise typer.Exit


def _about(
    _: Annotated[bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")] = False,
) -> None:
    """Compile a .w4f spec into a web scraper, and run it.

    Exit status: 0 done, 1 some pages or checks failed, 2 a wrong call or a wrong spec.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.stdout.isatty():
        sys.stdout = HarmlessStream(sys.stdout)
    if hide_passwords := password_hider(sys.argv[1:]):
        sys.stderr = HarmlessStream(sys.stderr, hide_passwords)
    # Start-up makes many objects and hardly any garbage, so most of it is imported only after this.
    gc.set_threshold(50_000)
    from .common import Failure, reason, say

    logging.getLogger("w4f").addHandler(_Warnings())
    try:
        _app(sys.argv[1:])(prog_name="w4fc")
    except SpecError as error:
        say(str(error))
        sys.exit(2)
    except Failure as error:
        say(f"error: {printable(str(error))}")
        sys.exit(error.status)
    except BrokenPipeError:
        # The reader has had enough. Python would complain again when it flushes the stream at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        say(f"error: {printable(reason(error))}")
        sys.exit(2)
    finally:
        gc.freeze()  # Spares the interpreter its last collections.
