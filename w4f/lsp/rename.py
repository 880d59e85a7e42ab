"""Renames a kind, a class, a field or a retrieval rule, unless that would change what the spec means."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..compiler.names import python_name
from ..hel import edits
from ..hel.diagnostics import Diagnostic, Report, Source, printable
from ..hel.mentions import Mention, Symbol, mentions, renamed
from ..hel.parser import read_spec
from ..hel.spans import Edit
from ..proof.saved import folder_of
from .buffers import Buffer


class RenameError(Exception):
    """Why a rename is refused."""


class Rename(NamedTuple):
    """The edits of a rename, and the text that they make.

    `folders` are the old and the new place of the kind's saved pages, and `warning` says what else is left to do.
    """

    edits: list[Edit]
    source: Source
    folders: tuple[Path, Path] | None = None
    warning: str | None = None


def target(buffer: Buffer, offset: int) -> Mention:
    """What would be renamed from this place."""
    report = Report(buffer.source)
    read_spec(report)
    if report.errors:
        line = buffer.position(report.diagnostics[0].span.start).line + 1
        raise RenameError(f"Mend the error on line {line} first, since it may hide a use of the name.")
    mention = buffer.mention_at(offset)
    if mention is None or mention.symbol.role == "parameter":
        raise RenameError("Only a kind, a class, a field or a retrieval rule can be renamed.")
    return mention


def plan(buffer: Buffer, offset: int, new: str) -> Rename:
    """The rename, which the checker has yet to see."""
    symbol = target(buffer, offset).symbol
    if new == symbol.name:
        return Rename([], buffer.source)
    changes = renamed(buffer.mentions, symbol, new)
    report = Report(Source(edits.apply(buffer.source.text, buffer.spec, changes)))
    spec = read_spec(report)
    if not new.replace("-", "_").isidentifier() or spec is None or report.errors:
        raise RenameError(f"{printable(new)} cannot be the name: a name is made of letters, digits and _.")
    if _groups(mentions(report.source.text, spec)) != _groups(buffer.mentions):
        raise RenameError(f"The name {new} is taken, so the spec would mean something else.")
    if buffer.path is None or not folder_of(buffer.path).is_dir():
        return Rename(changes, report.source)
    folders = _kind_folders(folder_of(buffer.path), symbol.name, new) if symbol.role == "kind" else None
    return Rename(changes, report.source, folders, _warning(buffer.path, symbol))


def refuse_new_errors(before: Sequence[Diagnostic], after: Sequence[Diagnostic]) -> None:
    """Holds the faults of the spec against those of the renamed one."""
    old, new = ([each.message for each in faults if each.severity == "error"] for faults in (before, after))
    if len(new) > len(old):
        first = next((message for message in new if message not in old), new[0])
        raise RenameError(f"The rename would give an error: {printable(first)}.")


def _groups(found: list[Mention]) -> list[int]:
    """Which mentions are of one symbol, whatever it is called."""
    numbers: dict[Symbol, int] = {}
    return [numbers.setdefault(each.symbol, len(numbers)) for each in found]


def _kind_folders(pages: Path, old: str, new: str) -> tuple[Path, Path] | None:
    folders = {each.name.casefold(): each for each in pages.iterdir() if each.is_dir()}
    before, after = (folders.get(python_name(name).casefold()) for name in (old, new))
    if before is None or before == after:
        return None
    if after:
        raise RenameError(f"The kind's saved pages cannot move to {pages.name}/{after.name}, which exists.")
    return before, pages / python_name(new)


def _warning(spec: Path, symbol: Symbol) -> str | None:
    pages = folder_of(spec)
    if symbol.role == "field" and any(pages.rglob("*.json")):
        update = f"w4fc test --update {spec.name}"
        return f"The saved results in {pages.name} still have {symbol.name}. Save the spec, and run {update}"
    if symbol.role == "retrieval rule":
        sources = sorted(each for each in pages.rglob("*.source") if f'"{symbol.name}"'.encode() in each.read_bytes())
        if sources:
            names = ", ".join(each.name for each in sources)
            return f"Saved pages in {pages.name} came from the rule {symbol.name}. Write its new name in {names}"
    return None
