from __future__ import annotations

from collections import Counter
from typing import Annotated

import typer

from ..proof.compare import check_pages
from ..proof.saved import SavedPagesError
from .common import Engine, EngineName, Failure, Spec, load_spec


def command(
    spec: Spec,
    update: Annotated[bool, typer.Option("--update", help="Save the results that the spec gives now.")] = False,
    engine: Engine = EngineName.turbohtml,
) -> None:
    """Compare each page in the folder <spec name>.pages with its saved result."""
    counts: Counter[str] = Counter()
    try:
        for check in check_pages(spec, load_spec(spec, engine), update=update):
            counts[check.status] += 1
            print(check)
    except SavedPagesError as error:
        raise Failure(str(error)) from None
    print(", ".join(f"{count} {status}" for status, count in sorted(counts.items())))
    if counts["failed"]:
        raise typer.Exit(1)
