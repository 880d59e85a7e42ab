"""A spec's errors and warnings for the editor, and their quick fixes."""

from __future__ import annotations

from collections.abc import Sequence

from lsprotocol import types

from ..hel.diagnostics import Diagnostic, printable
from ..hel.spans import Edit, Span
from .buffers import Buffer

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


def diagnostic(buffer: Buffer, fault: Diagnostic) -> types.Diagnostic:
    lines = [fault.message, f"hint: {fault.hint}"] if fault.hint else [fault.message]
    message = "\n".join(map(printable, lines))
    return types.Diagnostic(buffer.range(fault.span), message, _SEVERITIES[fault.severity], source="w4fc")


def quick_fixes(buffer: Buffer, faults: Sequence[Diagnostic], asked: Span) -> list[types.CodeAction]:
    """The fixes of the faults on the lines of a span, since many editors ask for the cursor's place alone."""
    first, last = (buffer.position(offset).line for offset in asked)
    actions = []
    for fault in faults:
        shown = diagnostic(buffer, fault)
        if fault.fix and shown.range.start.line <= last and first <= shown.range.end.line:
            edit = types.WorkspaceEdit({buffer.uri: [buffer.text_edit(fault.fix)]})
            title = _title(buffer, fault.fix)
            actions.append(types.CodeAction(title, types.CodeActionKind.QuickFix, [shown], True, edit=edit))
    return actions


def _title(buffer: Buffer, fix: Edit) -> str:
    old, new = buffer.source.text[fix.start : fix.end], fix.new.strip()
    return printable(f"Change {old} to {new}" if old else f"Insert {new}")
