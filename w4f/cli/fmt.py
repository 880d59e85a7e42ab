from __future__ import annotations

import difflib
import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from ..files import write_file
from ..hel.diagnostics import printable, read_text
from ..hel.formatter import format_spec
from .colours import print_spec
from .common import say
from .many_specs import SpecsAndFolders, for_each_spec, spec_files

_STANDARD_INPUT = Path("-")


def command(
    specs: SpecsAndFolders,
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and fail if a spec would change.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="As --check, and print the changes.")] = False,
) -> None:
    """Lay specs out in the one style. With - as SPEC, from standard input to standard output."""
    changed = for_each_spec(spec_files(specs), lambda spec: _format(spec, write=not (check or diff), diff=diff))
    if (check or diff) and any(changed):
        raise typer.Exit(1)


def _format(spec: Path, *, write: bool, diff: bool) -> bool:
    """Tells whether the spec was out of the style."""
    if spec == _STANDARD_INPUT:
        name = "standard input"
        old = read_text(sys.stdin.buffer, name)
    else:
        name = str(spec)
        with spec.open("rb") as file:
            old = read_text(file, name)
    new = format_spec(old, name)
    if write and spec == _STANDARD_INPUT:
        _print(new, on_terminal=print_spec)
    elif new == old:
        return False
    elif write:
        write_file(spec, new)
        say(printable(f"{name}: formatted"))
    elif diff:
        _print(_diff(old, new, printable(name)), on_terminal=sys.stdout.write)
    else:
        say(printable(f"{name}: would be formatted"))
    return new != old


def _diff(old: str, new: str, name: str) -> str:
    before, after = (io.StringIO(text, newline="").readlines() for text in (old, new))
    lines = difflib.unified_diff(before, after, name, name)
    return "".join(line if line[-1] in "\r\n" else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _print(text: str, on_terminal: Callable[[str], object]) -> None:
    """A pipe gets the line ends just as they are."""
    if sys.stdout.isatty():
        on_terminal(text.replace("\r\n", "\n"))
    else:
        sys.stdout.buffer.write(text.encode())
