"""Renames a kind, a class, a field, a retrieval rule or a parameter, unless that would change what the spec means."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..compiler.names import python_name
from ..hel import edits
from ..hel import nodes as n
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
    if mention is None:
        raise RenameError("Only a kind, a class, a field, a retrieval rule or a parameter can be renamed.")
    return mention


def plan(buffer: Buffer, offset: int, new: str) -> Rename:
    """The rename, which the checker has yet to see."""
    symbol = target(buffer, offset).symbol
    if new == symbol.name:
        return Rename([], buffer.source)
    symbols = _shared_parameter(buffer.spec, symbol) if symbol.role == "parameter" else [symbol]
    changes = [edit for each in symbols for edit in renamed(buffer.mentions, each, new)]
    report = Report(Source(edits.apply(buffer.source.text, buffer.spec, changes)))
    spec = read_spec(report)
    if not new.replace("-", "_").isidentifier() or spec is None or report.errors:
        raise RenameError(f"{printable(new)} cannot be the name: a name is made of letters, digits and _.")
    namesakes = {each._replace(name=new) for each in symbols} & {each.symbol for each in buffer.mentions}
    if namesakes or _groups(mentions(report.source.text, spec)) != _groups(buffer.mentions):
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


def _shared_parameter(spec: n.Spec, parameter: Symbol) -> list[Symbol]:
    """The parameter in each rule that calls connect with its own, whether or not that rule has one of the name.

    A call takes what it leaves out or counts on from the rule that gave its page, and finds it there by its name.
    """
    rules = [each for each in spec.retrieval if isinstance(each, n.RetrievalRule)]
    connected = set(parameter.scope)
    neighbours = []
    for kind in spec.kinds:
        if called := {node.rule.text for node in n.walk(kind) if isinstance(node, n.CallExpression)}:
            giving = (each for each in rules if (each.kind.text if each.kind else spec.kinds[0].title) == kind.title)
            if names := {each.name.text for each in giving}:
                neighbours.append(called | names)
    while further := [each for each in neighbours if each & connected and each - connected]:
        connected.update(*further)
    return [parameter._replace(scope=(rule,)) for rule in sorted(connected)]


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
    if symbol.role in ("retrieval rule", "parameter"):
        sources = sorted(each for each in pages.rglob("*.source") if f'"{symbol.name}"'.encode() in each.read_bytes())
        if sources:
            names = ", ".join(each.name for each in sources)
            return (
                f"Saved pages in {pages.name} still name the {symbol.role} {symbol.name}. Write its new name in {names}"
            )
    return None
