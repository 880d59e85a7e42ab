from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ..hel.diagnostics import printable
from ..proof.compare import check_pages
from ..proof.saved import SavedPagesError, folder_of
from .common import Engine, EngineName, Failure, load_spec, say
from .many_specs import SpecsAndFolders, for_each_spec, spec_files


def command(
    specs: SpecsAndFolders,
    update: Annotated[bool, typer.Option("--update", help="Save the results that the spec gives now.")] = False,
    engine: Engine = EngineName.turbohtml,
) -> None:
    """Compare each page in the folder <spec name>.pages with its saved result."""
    counts: Counter[str] = Counter()

    def test(spec: Path) -> None:
        if spec not in specs and not folder_of(spec).is_dir():
            say(printable(f"{spec}: skipped, since it has no saved pages"))
            return
        try:
            for check in check_pages(spec, load_spec(spec, engine), update=update):
                counts[check.status] += 1
                print(check)
        except SavedPagesError as error:
            raise Failure(str(error)) from None

    try:
        for_each_spec(spec_files(specs), test)
    finally:
        if counts:
            print(", ".join(f"{count} {status}" for status, count in sorted(counts.items())))
    if not counts:
        raise Failure("no spec has saved pages; put some in a folder <spec name>.pages and run w4fc test --update")
    if counts["failed"]:
        raise typer.Exit(1)
