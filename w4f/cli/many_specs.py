"""For commands that take many specs: finding those in a folder, and going on past one that is wrong."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from ..hel.diagnostics import SpecError, printable
from .common import Failure, reason, say

_T = TypeVar("_T")
SpecsAndFolders = Annotated[
    list[Path], typer.Argument(metavar="SPEC...", help=".w4f files, or folders to search.", show_default=False)
]


def spec_files(places: list[Path]) -> list[Path]:
    """The files that are named, and the specs in the folders that are, each once."""
    found: dict[str, Path] = {}
    for place in places:
        specs = sorted(_specs_below(place)) if place.is_dir() else [place]
        if not specs:
            raise Failure(f"there is no .w4f file in {place}")
        for spec in specs:
            found.setdefault(os.path.abspath(spec), spec)
    return list(found.values())


def _specs_below(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    for folder, folders, files in os.walk(top, onerror=refuse):
        folders[:] = [name for name in folders if not _is_passed_over(Path(folder, name))]
        yield from (Path(folder, name) for name in files if name.lower().endswith(".w4f") and not name.startswith("."))


def _is_passed_over(folder: Path) -> bool:
    """Whether a folder is hidden or holds installed packages."""
    return folder.name.startswith(".") or folder.name == "node_modules" or os.path.exists(folder / "pyvenv.cfg")


def for_each_spec(specs: list[Path], work: Callable[[Path], _T]) -> list[_T]:
    """What `work` gives for each spec. It reports the faults of all the specs before it gives up."""
    found = []
    for spec in specs:
        try:
            found.append(work(spec))
        except SpecError as error:
            say(str(error))
        except Failure as error:
            say(printable(f"error: {error}"))
        except BrokenPipeError:
            raise
        except OSError as error:
            say(printable(f"error: {reason(error)}"))
    if len(found) < len(specs):
        raise typer.Exit(2)
    return found
