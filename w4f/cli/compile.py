from __future__ import annotations

import gc
from pathlib import Path
from typing import Annotated

import typer

from ..compiler.cache import cached
from ..compiler.package_folder import package_name, stale_files, write_package
from ..hel.diagnostics import Diagnostic, Source, printable
from .common import Engine, EngineName, Failure, Specs, say
from .many_specs import for_each_spec


def command(
    specs: Specs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the packages.")],
    engine: Engine = EngineName.turbohtml,
    project: Annotated[bool, typer.Option("--project", help="Add a pyproject.toml, for pip to install.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and fail if a package is stale.")] = False,
    models: Annotated[bool, typer.Option("--models", help="Let a small package fill into= without w4fc.")] = False,
) -> None:
    """Write each spec as a standalone Python package."""
    if project and len(specs) > 1:
        raise Failure("--project takes one spec, since a folder has one pyproject.toml")
    try:
        names = list(map(package_name, specs))
    except ValueError as error:
        raise Failure(str(error)) from None
    if twice := [name for name in names if names.count(name) > 1]:
        raise Failure(f"two specs would both become the package {twice[0]}; rename one")
    gc.disable()  # The compiler keeps nearly all that it makes.
    try:
        packages = for_each_spec(specs, lambda spec: _files(spec, str(engine), project=project, models=models))
    finally:
        gc.freeze()  # Else the first collection would walk all of it.
        gc.enable()
    stale = []
    for name, files in zip(names, packages, strict=True):
        if check:
            stale += stale_files(output, name, files)
        else:
            write_package(output, name, files)
            say(printable(f"wrote {output / name}"))
    for path in stale:
        say(printable(f"stale: {output / path}"))
    if stale:
        raise Failure("run the command without --check to write them", 1)


def _files(spec: Path, engine: str, *, project: bool, models: bool) -> dict[str, bytes]:
    """The files of a spec's package. Its warnings are printed, also where it comes from the cache."""
    source, name = Source.read(spec), package_name(spec)

    def compiled() -> tuple[dict[str, bytes], tuple[Diagnostic, ...]]:
        from ..compiler import check
        from ..compiler.package import package_files

        checked = check(source, engine)
        return package_files(checked, name, project=project, models=models), checked.warnings

    files, warnings = cached(("package", source.text, engine, name, project, models), compiled)
    for warning in warnings:
        say(warning.render(source))
    return files
