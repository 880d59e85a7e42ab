from __future__ import annotations

from pathlib import Path

import typer

from ..compiler import Checked
from ..hel.diagnostics import SpecError, printable
from .common import Engine, EngineName, Specs, checked_spec, reason, say


def command(specs: Specs, engine: Engine = EngineName.turbohtml) -> None:
    """Report every error and warning of each spec."""
    for checked in all_checked(specs, engine):
        say(printable(f"{checked.source.name}: no errors"))


def all_checked(specs: list[Path], engine: str) -> list[Checked]:
    """Reports the faults of all the specs before it gives up."""
    found = []
    for spec in specs:
        try:
            found.append(checked_spec(spec, engine))
        except SpecError as error:
            say(str(error))
        except OSError as error:
            say(printable(f"error: {reason(error)}"))
    if len(found) < len(specs):
        raise typer.Exit(2)
    return found
