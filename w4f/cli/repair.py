from __future__ import annotations

import codecs
from pathlib import Path
from typing import Annotated

import typer

from ..files import write_file
from ..hel.diagnostics import printable
from ..learn import Mend, repair
from ..learn.repairs.repair import MAX_REPAIR_PAGES
from ..nsl.errors import glimpse
from ..proof.saved import folder_of
from .common import Address, KindName, Spec, say
from .drift import NewPages
from .output import keep_from
from .run import Inputs

_SHOWN = 3


def command(
    spec: Spec,
    inputs: Inputs,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="SPEC", help="Where to write the mended spec.")
    ] = None,
    kind: KindName = None,
    url: Address = None,
) -> None:
    """Learn anew the rules that new pages have broken, and show the change as a diff.

    A rule that cannot be mended for sure stays as it is, and the exit status is 1.
    """
    keep_from(output, [*inputs, *folder_of(spec).rglob("*.*")])
    new = NewPages(spec, inputs, kind, url)
    with new.baseline() as saved:
        result = repair(spec, new, kind=kind, saved=saved)
    for line in result.diff.split("\n")[:-1]:
        print("\t".join(map(printable, line.split("\t"))), flush=True)
    for mend in result.mends:
        _tell(mend, result.mends)
    if new.read == MAX_REPAIR_PAGES:
        say(f"note: no more than the first {MAX_REPAIR_PAGES} pages were read")
    if not result.mends:
        say("no rule is broken")
    if output:
        _write(output, result.spec, spec.read_bytes())
    elif result.diff:
        say(printable(f"nothing was written; add -o {spec} to take the change"))
    if new.failed or any(mend.refusal for mend in result.mends):
        raise typer.Exit(1)


def _tell(mend: Mend, every: tuple[Mend, ...]) -> None:
    if mend.refusal:
        reason = f"{mend.field}: {mend.refusal}" if mend.field else mend.refusal
        say(printable(f"not mended: {reason}"))
        return
    say(printable(f"mended: {mend.field}"))
    if not any(other.field.startswith(f"{mend.field}.") for other in every):
        for page, values in mend.values[:_SHOWN]:
            more = f" and {len(values) - _SHOWN} more" if len(values) > _SHOWN else ""
            say(printable(f"  {page}: {', '.join(glimpse(each, 40) for each in values[:_SHOWN]) or 'nothing'}{more}"))


def _write(path: Path, text: str, original: bytes) -> None:
    """Keeps the spec's line ends and byte-order mark, so that only mended lines differ."""
    encoding = "utf-8-sig" if original.startswith(codecs.BOM_UTF8) else "utf-8"
    newline = "\r\n" if b"\r\n" in original else "\n"
    write_file(path, text.replace("\n", newline).encode(encoding))
