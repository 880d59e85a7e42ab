"""Lays a spec out in the one style. Only spaces, line breaks and the case of keywords change."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from ..diagnostics import Diagnostic, Report, Source, SpecError, display_width
from ..parser import parse, read_spec
from ..spans import Span
from . import tokens
from .layout import Group, render
from .style import laid_out

__all__ = ["format_changes", "format_spec"]


def format_spec(text: str, name: str = "<spec>") -> str:
    """The text in the style, with its own byte-order mark and line ends. A syntax error raises `SpecError`."""
    report = Report(Source(text, name))
    spec = read_spec(report)
    report.raise_errors()
    formatted = render(Group(laid_out(tokens.read(report.source.text))))
    # The spaces may take a spec past the limit of its size, or make a keyword of a tag that is called like one.
    if formatted != report.source.text and read_spec(Report(Source(formatted))) != spec:
        fault = Diagnostic("this spec would not read the same if it were laid out, so it is left as it is", Span(0, 0))
        raise SpecError(report.source, [fault])
    if line_end := re.search(r"\r\n?|\n", text):
        formatted = formatted.replace("\n", line_end[0])
    return "\ufeff" + formatted if text.startswith("\ufeff") else formatted


def format_changes(before: str, after: str) -> str:
    """An edited `Source.text`, laid out. A spec in the style stays so; in another only the changed statements take it.

    Text with a syntax error is given back as it is.
    """
    with suppress(SpecError):
        if format_spec(before).strip() == before.strip():
            return format_spec(after)
        spec, text = parse(after), after
        kept = {before[each.first.start : each.end] for each in _statements(before)}
        for statement in reversed(list(_statements(after))):
            if after[statement.first.start : statement.end] not in kept:
                text = _with_statement_laid_out(text, statement)
        if parse(text) == spec:
            return text
    return after


def _statements(text: str) -> Iterator[tokens.Phrase]:
    for section in tokens.read(text).parts:
        if isinstance(section, tokens.Phrase):
            yield from (part for part in section.parts if isinstance(part, tokens.Phrase))


def _with_statement_laid_out(text: str, statement: tokens.Phrase) -> str:
    """What stands before a rule's `=` is left, since its author may have aligned it, and so is its semicolon."""
    start = next((part.first.start for part in statement.parts if part.kind == "EQUAL"), statement.first.start)
    end = statement.parts[-2].end if statement.parts[-1].kind == "SEMICOLON" else statement.end
    line = text[text.rfind("\n", 0, start) + 1 : start]
    indent = display_width(line[: len(line) - len(line.lstrip())])
    new = render(Group(laid_out(statement)[-1:]), indent, display_width(line))
    return text[:start] + new.removesuffix(";") + text[end:]
