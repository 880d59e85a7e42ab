"""Lays a spec out in the one style. Only spaces, line breaks and the case of keywords change."""

from __future__ import annotations

import re
from contextlib import suppress

from ..diagnostics import Diagnostic, Report, Source, SpecError, display_width
from ..parser import parse, read_spec
from ..spans import Span
from . import tokens
from .layout import LineGroup, render
from .style import laid_out

__all__ = ["format_changes", "format_spec"]


def format_spec(text: str, name: str = "<spec>") -> str:
    """The text in the style, with its own byte-order mark and line ends. A syntax error raises `SpecError`."""
    report = Report(Source(text, name))
    spec = read_spec(report)
    report.raise_errors()
    formatted = render(LineGroup(laid_out(tokens.read(report.source.text))))
    # The spaces may take a spec past the limit of its size, or make a keyword of a tag that is called like one.
    if formatted != report.source.text and read_spec(Report(Source(formatted))) != spec:
        fault = Diagnostic("this spec would not read the same if it were laid out, so it is left as it is", Span(0, 0))
        raise SpecError(report.source, [fault])
    if line_end := re.search(r"\r\n?|\n", text):
        formatted = formatted.replace("\n", line_end[0])
    return "\ufeff" + formatted if text.startswith("\ufeff") else formatted


def format_changes(before: str, after: str) -> str:
    """An edited `Source.text`, laid out. Text with a syntax error is given back as it is.

    A spec that was in the style stays so. Another keeps its author's layout, but for the statements that are new or
    have other lines or branches than before.
    """
    with suppress(SpecError):
        if format_spec(before).strip() == before.strip():
            return format_spec(after)
        spec, text = parse(after), after
        for statement in reversed(_reshaped(before, after)):
            text = _with_statement_laid_out(text, statement)
        if parse(text) == spec:
            return text
    return after


def _reshaped(before: str, after: str) -> list[tokens.Phrase]:
    old, new = _statements(before), _statements(after)
    if len(old) == len(new):
        return [now for was, now in zip(old, new, strict=True) if _shape(before, was) != _shape(after, now)]
    kept = {before[each.first.start : each.end] for each in old}
    return [each for each in new if after[each.first.start : each.end] not in kept]


def _statements(text: str) -> list[tokens.Phrase]:
    return [statement for section in tokens.read(text).phrases for statement in section.phrases]


def _shape(text: str, statement: tokens.Phrase) -> tuple[int, int]:
    return text.count("\n", statement.first.start, statement.end), _branches(statement)


def _branches(phrase: tokens.Phrase) -> int:
    return (phrase.kind == "branch") + sum(map(_branches, phrase.phrases))


def _with_statement_laid_out(text: str, statement: tokens.Phrase) -> str:
    """What stands before a rule's `=` is left, since its author may have aligned it, and so is its semicolon."""
    start = next((part.first.start for part in statement.parts if part.kind == "EQUAL"), statement.first.start)
    end = statement.parts[-2].end if statement.parts[-1].kind == "SEMICOLON" else statement.end
    line = text[text.rfind("\n", 0, start) + 1 : start]
    indent = display_width(line[: len(line) - len(line.lstrip())])
    new = render(LineGroup(laid_out(statement)[-1:]), indent, display_width(line))
    return text[:start] + new.removesuffix(";") + text[end:]
