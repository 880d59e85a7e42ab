"""Faults in a spec, as data and as text."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal, NamedTuple

from .spans import Edit, Span

if TYPE_CHECKING:
    from .nodes import Node

MAX_SPEC_BYTES = 1_000_000
_EXCERPT = 100


@dataclass(frozen=True)
class Source:
    """A spec's text, without a byte-order mark and with `\\n` line ends: what spans point into."""

    text: str
    name: str = "<spec>"

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", self.text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Source:
        with Path(path).open("rb") as file:
            return cls(read_text(file, os.fspath(path)), os.fspath(path))

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both counted from 1."""
        return self.text.count("\n", 0, offset) + 1, offset - self.text.rfind("\n", 0, offset)

    def quote(self, node: Node) -> str:
        return self.text[node.span.start : node.span.end]


class Hint(NamedTuple):
    """Advice on a fault. It has a `fix` if it is exact, so that an editor can follow it. The text may be empty."""

    text: str
    fix: Edit | None = None


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning. `fix` is the edit that mends it, where only one can be meant."""

    message: str
    span: Span
    hint: str | None = None
    severity: Literal["error", "warning"] = "error"
    fix: Edit | None = None

    def render(self, source: Source) -> str:
        line, column = source.position(self.span.start)
        begin = self.span.start - column + 1
        end = source.text.find("\n", begin)
        text = source.text[begin : None if end < 0 else end]
        before, rest = text[: column - 1], text[column - 1 :]
        before = printable(before if len(before) <= _EXCERPT else "…" + before[-_EXCERPT:])
        rest = rest if len(rest) <= _EXCERPT else rest[:_EXCERPT] + "…"
        marked = printable(rest[: self.span.end - self.span.start])
        lines = [
            f"{printable(source.name)}:{line}:{column}: {self.severity}: {printable(self.message)}",
            f"  {line} | {before}{printable(rest)}".rstrip(),
            f"  {' ' * len(str(line))} | {' ' * display_width(before)}{'^' * max(1, display_width(marked))}",
        ]
        if self.hint:
            lines.append(f"  hint: {printable(self.hint)}")
        return "\n".join(lines)


class SpecError(ValueError):
    """A spec is wrong. The text is every diagnostic with its hint."""

    def __init__(self, source: Source, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(source, tuple(diagnostics))
        self.source = source
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        return "\n".join(diagnostic.render(self.source) for diagnostic in self.diagnostics)


class Report:
    """Collects the diagnostics of one spec."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._found: dict[Diagnostic, None] = {}
        self.errors = 0

    def error(self, at: Node | Span, message: str, hint: str | Hint | None = None) -> None:
        self.errors += 1
        self._add(_span_of(at), message, hint, "error")

    def warn(self, at: Node, message: str, hint: str | Hint | None = None) -> None:
        self._add(at.span, message, hint, "warning")

    def _add(self, span: Span, message: str, hint: str | Hint | None, severity: Literal["error", "warning"]) -> None:
        text, fix = hint if isinstance(hint, Hint) else (hint, None)
        self._found[Diagnostic(message, span, text or None, severity, fix)] = None

    def twice(self, second: Node, first: Node, what: str) -> None:
        self.error(second, f"{what} is given twice", f"the first is on line {self.line(first)}")

    def line(self, node: Node) -> int:
        return self.source.position(node.span.start)[0]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return sorted(self._found, key=lambda diagnostic: diagnostic.span.start)

    def raise_errors(self) -> None:
        if self.errors:
            raise SpecError(self.source, self.diagnostics)


def read_text(file: BinaryIO, name: str) -> str:
    """A spec as it was saved, with its byte-order mark and line ends. Of one that is too large, enough to tell so."""
    data = file.read(MAX_SPEC_BYTES + 1)
    try:
        return data.decode("utf-8", "replace" if len(data) > MAX_SPEC_BYTES else "strict")
    except UnicodeDecodeError as error:
        readable = Source(data[: error.start].decode("utf-8"), name)
        place = Span(len(readable.text), len(readable.text))
        fault = Diagnostic("this file is not UTF-8 text", place, "a spec is a text file; save it as UTF-8")
        raise SpecError(readable, [fault]) from None


def nearest(name: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The known name that `name` is most likely a slip for, if any is near."""
    import difflib

    by_fold = {each.casefold(): each for each in known}
    close = difflib.get_close_matches(name.casefold(), by_fold, n=1, cutoff=cutoff)
    return by_fold[close[0]] if close else None


def suggest(name: str, known: Iterable[str]) -> str | None:
    """A hint with the nearest known name, or else with all of them."""
    names = list(known)
    if near := nearest(name, names):
        return f"did you mean {near}?"
    return f"choose from {', '.join(names)}" if names else None


def respell(at: Node | Span, name: str, known: Iterable[str]) -> Hint | None:
    """`suggest` for a name that is written `at` this place, with the nearest one as the fix."""
    names = list(known)
    text, near = suggest(name, names), nearest(name, names)
    if text is None:
        return None
    return rewrite(at, near, text) if near else Hint(text)


def rewrite(at: Node | Span, new: str, text: str | None = None) -> Hint:
    """The exact hint to write `new` in this place. `text` says so in other words."""
    return Hint(text or f"write {new}", Edit(*_span_of(at), new))


def _span_of(at: Node | Span) -> Span:
    return at if isinstance(at, Span) else at.span


def printable(text: str) -> str:
    """`text` with whatever could steer a terminal written as an escape."""
    text = text.replace("\t", "    ")
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or unicodedata.category(c) == "Zs" else ascii(c)[1:-1] for c in text)


def display_width(text: str) -> int:
    """How many columns of a terminal or an editor the text takes."""
    if text.isascii():
        return len(text)
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)
