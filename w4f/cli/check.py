from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import typer

from ..hel.diagnostics import SpecError, printable
from .common import Engine, EngineName, Specs, checked_spec, reason, say

_T = TypeVar("_T")


def command(specs: Specs, engine: Engine = EngineName.turbohtml) -> None:
    """Report every error and warning of each spec."""
    for checked in for_each_spec(specs, lambda spec: checked_spec(spec, engine)):
        say(printable(f"{checked.source.name}: no errors"))


def for_each_spec(specs: list[Path], work: Callable[[Path], _T]) -> list[_T]:
    """What `work` gives for each spec. It reports the faults of all the specs before it gives up."""
    found = []
    for spec in specs:
        try:
            found.append(work(spec))
        except SpecError as error:
            say(str(error))
        except OSError as error:
            say(printable(f"error: {reason(error)}"))
    if len(found) < len(specs):
        raise typer.Exit(2)
    return found
