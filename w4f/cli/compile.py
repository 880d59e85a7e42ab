from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ..compiler.package import package_files, package_name, stale_files, write_package
from ..hel.diagnostics import printable
from .check import all_checked
from .common import Engine, EngineName, Failure, Specs, say


def command(
    specs: Specs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the packages.")],
    engine: Engine = EngineName.turbohtml,
    project: Annotated[bool, typer.Option("--project", help="Add a pyproject.toml, for pip to install.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and fail if a package is stale.")] = False,
) -> None:
    """Write each spec as a standalone Python package."""
    if project and len(specs) > 1:
        raise Failure("--project takes one spec, since a folder has one pyproject.toml")
    checked = all_checked(specs, engine)
    try:
        names = list(map(package_name, specs))
    except ValueError as error:
        raise Failure(str(error)) from None
    if twice := [name for name in names if names.count(name) > 1]:
        raise Failure(f"two specs would both become the package {twice[0]}; rename one")
    stale = []
    for name, spec in zip(names, checked, strict=True):
        files = package_files(spec, name, project=project)
        if check:
            stale += stale_files(output, name, files)
        else:
            write_package(output, name, files)
            say(printable(f"wrote {output / name}"))
    for path in stale:
        say(printable(f"stale: {output / path}"))
    if stale:
        raise Failure("run the command without --check to write them", 1)
