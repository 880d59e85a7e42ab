"""What `check --json` and `explain --json` print. Programs read these keys, so none may go or change its meaning."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer

from ..hel.diagnostics import Diagnostic, Source
from ..hel.spans import Span

if TYPE_CHECKING:
    from ..proof.explain import ExplainedRule, ExplainedStep

Json: TypeAlias = dict[str, Any]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object, for a program to read.")]
_PLACE = ("line", "column", "end_line", "end_column")


def fault_json(file: str, severity: str, message: str) -> Json:
    """A fault that has no place, hint or fix."""
    return {"file": file, **dict.fromkeys(_PLACE), "severity": severity, "message": message, "hint": None, "fix": None}


def diagnostics_json(source: Source, diagnostics: Iterable[Diagnostic]) -> list[Json]:
    found = []
    for each in diagnostics:
        fault = fault_json(source.name, each.severity, each.message) | _place(source, each.span) | {"hint": each.hint}
        if each.fix:
            fault["fix"] = _place(source, Span(each.fix.start, each.fix.end)) | {"text": each.fix.new}
        found.append(fault)
    return found


def rule_json(source: Source, rule: ExplainedRule) -> Json:
    steps = [_step_json(source, step) for step in rule.steps]
    return {"name": rule.name, "line": rule.line, "value": rule.value, "error": rule.error, "steps": steps}


def _step_json(source: Source, step: ExplainedStep) -> Json:
    outcome = None
    if own := step.outcome:
        counts = {"found": own.found, "tries": own.tries, "dry": own.dry}
        outcome = _place(source, own.span) | counts | {"summary": own.summary, "notes": own.notes}
    return {"text": step.text, "depth": step.depth, "outcome": outcome}


def _place(source: Source, span: Span) -> Json:
    return dict(zip(_PLACE, (*source.position(span.start), *source.position(span.end)), strict=True))
