"""Lays statements and functions out as lines of Python."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable

from .python import Assign, Brackets, Definition, Expression, For, Guard, If, Return, Statement, joined

WIDTH = 120
_INDENT = "    "
# More items than this are easier to read on a line each, even where one line would hold them.
_ITEMS_ON_A_LINE = 3


def function_lines(function: Definition) -> list[str]:
    overloads = [line for each in function.overloads for line in ("@_overload", *_heading(each, ": ..."), "", "")]
    doc = [(_INDENT + line).rstrip() for line in docstring(function.doc)] if function.doc else []
    return [*overloads, *_heading(function, ":"), *doc, *statement_lines(function.body, _INDENT)]


def _heading(function: Definition, end: str) -> list[str]:
    parameters = Brackets("(", function.parameters, ")")
    return _broken(joined(f"def {function.name}", parameters, " -> ", function.returns, end), "")


def statement_lines(statements: Iterable[Statement], indent: str = "") -> list[str]:
    lines = []
    for statement in statements:
        lines += _broken(_first_line(statement), indent)
        if isinstance(statement, If | Guard | For):
            lines += statement_lines(statement.body, indent + _INDENT)
    return lines


def docstring(text: str) -> list[str]:
    """The lines of a docstring that holds `text`."""
    lines = [line.expandtabs(4).rstrip() for line in text.strip().split("\n")]
    if len(lines) > 1:
        lines[1:] = textwrap.dedent("\n".join(lines[1:])).split("\n")
    raw = all(line.isprintable() and '"""' not in line for line in lines)
    if not raw:
        lines = ["".join(repr(c)[1:-1] for c in line).replace('"', r"\"") for line in lines]
    opening = 'r"""' if raw and "\\" in text else '"""'
    if len(lines) == 1 and not lines[0].endswith(('"', "\\")):
        return [f'{opening}{lines[0]}"""']
    return [opening + lines[0], *lines[1:], '"""']


def _first_line(statement: Statement) -> Expression:
    match statement:
        case Assign(target, value, None):
            return joined(target, " = ", value)
        case Assign(target, value, Expression() as annotation):
            return joined(target, ": ", annotation, " = ", value)
        case Return(value):
            return joined("return ", value)
        case If(test):
            return joined("if ", test, ":")
        case Guard(value):
            return joined("if ", value, " is not None:")
        case For(target, items):
            return joined("for ", target, " in ", items, ":")
    assert isinstance(statement, Expression)
    return statement


def _broken(line: Expression, indent: str) -> list[str]:
    """The line, broken inside its widest brackets if it is too long."""
    if len(indent) + len(line.text) <= WIDTH or len(indent) > WIDTH // 2:
        return [indent + line.text]
    found = [(at, part) for at, part in enumerate(line.parts) if isinstance(part, Brackets) and part.items]
    if not found:
        return [indent + line.text]
    at, brackets = max(found, key=lambda pair: len(pair[1].inside))
    inner = indent + _INDENT
    if len(inner + brackets.inside) <= WIDTH and len(brackets.items) <= _ITEMS_ON_A_LINE:
        middle = [inner + brackets.inside]
    else:
        ending = brackets.separator.strip() if len(brackets.items) > 1 else brackets.last
        middle = [each for item in brackets.items for each in _broken(joined(item, ending), inner)]
    before, after = joined(*line.parts[:at]), joined(*line.parts[at + 1 :])
    return [indent + before.text + brackets.opening, *middle, indent + brackets.closing + after.text]
