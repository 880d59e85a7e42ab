"""A module of the runtime as units that can be kept or cut, and its text with only those that are kept."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from importlib.util import resolve_name
from typing import NamedTuple

_WIDTH = 120


class Imported(NamedTuple):
    """What an import gives a name to: a member of one of our modules, or with no `module` something from outside."""

    module: str | None
    member: str


@dataclass(eq=False)
class Unit:
    """A statement or method that is kept or cut as a whole, with the names, attributes and imports that it uses."""

    node: ast.stmt
    names: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    imports: list[Imported] = field(default_factory=list)
    methods: list[tuple[str, Unit]] = field(default_factory=list)


class SourceFile:
    """A module, cut into units. `definitions` has them by the name that they bind; `effects` bind none.

    `conditions` has, for a name that is imported under `if TYPE_CHECKING`, the name that this test needs.
    """

    def __init__(self, name: str, text: str, *, is_package: bool) -> None:
        self.path = name.replace(".", "/") + ("/__init__.py" if is_package else ".py")
        self.is_package = is_package
        self.text = text
        self.tree = ast.parse(text)
        self.definitions: dict[str, list[Unit]] = defaultdict(list)
        self.effects: list[Unit] = []
        self.imported: dict[str, Imported] = {}
        self.conditions: dict[str, str] = {}
        self._package = name if is_package else name.rpartition(".")[0]
        for statement in self.tree.body:
            if _is_import(statement):
                for each in _import_statements(statement):
                    self.imported.update(self._imports(each))
                    if isinstance(statement, ast.If):
                        self.conditions |= dict.fromkeys(map(_bound_by, each.names), ast.unparse(statement.test))
            elif bound := _bound_names(statement):
                unit = self._unit(statement)
                for each_name in bound:
                    self.definitions[each_name].append(unit)
            elif not _is_docstring(statement):
                self.effects.append(self._unit(statement))

    def _imports(self, statement: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Imported]]:
        module = None
        if isinstance(statement, ast.ImportFrom) and statement.level:
            module = resolve_name("." * statement.level + (statement.module or ""), self._package)
        for alias in statement.names:
            yield _bound_by(alias), Imported(module, alias.name)

    def _unit(self, statement: ast.stmt) -> Unit:
        unit = Unit(statement)
        parts: list[ast.AST] = [statement]
        if isinstance(statement, ast.ClassDef):
            parts = []
            for part in ast.iter_child_nodes(statement):
                if isinstance(part, ast.FunctionDef | ast.AsyncFunctionDef):
                    unit.methods.append((part.name, self._unit(part)))
                else:
                    parts.append(part)
        for node in (node for part in parts for node in ast.walk(part)):
            if isinstance(node, ast.Name):
                unit.names.add(node.id)
            elif isinstance(node, ast.Attribute):
                unit.attributes.add(node.attr)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.isidentifier():
                unit.attributes.add(node.value)
            elif isinstance(node, ast.MatchClass):
                unit.attributes.update(node.kwd_attrs)
            elif isinstance(node, ast.ImportFrom):
                unit.imports += [each for _, each in self._imports(node)]
            elif isinstance(node, ast.Call) and getattr(node.func, "id", None) == "cast":
                unit.names |= _names_in_string(node.args[0])
            elif (
                isinstance(node, ast.keyword)
                and node.arg == "bound"
                or isinstance(node, ast.AnnAssign)
                and getattr(node.annotation, "id", None) == "TypeAlias"
            ):
                unit.names |= _names_in_string(node.value)
        return unit

    def cut(self, names: Container[str], kept: Container[ast.stmt]) -> str:
        """The module with only the `kept` statements and methods, and the imports of `names`."""
        lines = self.text.split("\n")
        pieces = []
        previous: ast.stmt | None = None
        gap = 0
        for statement, blank, own in _with_lines(self.tree.body, lines, 0):
            if _is_import(statement):
                own = _cut_import(statement, own, names)
            elif statement in kept and isinstance(statement, ast.ClassDef):
                own = _cut_class(statement, own, lines, kept)
            elif statement not in kept and not _is_docstring(statement):
                own = []
            gap = max(gap, min(blank, 1))
            if own:
                if previous and (_is_definition(statement) or _is_definition(previous)):
                    gap = 2
                pieces += [""] * gap + own
                previous, gap = statement, 0
        return "\n".join(pieces).strip("\n") + "\n"


@cache
def own_file(module: str) -> SourceFile | None:
    """A module of w4f by its full name, or `None` if there is no such module."""
    *folders, last = module.split(".")[1:]
    folder = files("w4f").joinpath(*folders) if folders else files("w4f")
    # Not every file system tells the class `Page` from the module `page`.
    if last.islower():
        for source, is_package in ((folder / last / "__init__.py", True), (folder / f"{last}.py", False)):
            if source.is_file():
                return SourceFile(module, source.read_text(encoding="utf-8"), is_package=is_package)
    return None


def _with_lines(
    statements: Sequence[ast.stmt], lines: list[str], start: int
) -> Iterator[tuple[ast.stmt, int, list[str]]]:
    """Each statement with the number of blank lines before it, and its own lines with the comments above them."""
    for statement in statements:
        own = lines[start : statement.end_lineno]
        blank = next((at for at, line in enumerate(own) if line.strip()), 0)
        yield statement, blank, own[blank:]
        start += len(own)


def _cut_class(definition: ast.ClassDef, own: list[str], lines: list[str], kept: Container[ast.stmt]) -> list[str]:
    first = definition.body[0]
    start = min(each.lineno for each in (first, *getattr(first, "decorator_list", ()))) - 1
    heading = own[: start - (definition.end_lineno or 0)]
    body: list[str] = []
    for statement, blank, member in _with_lines(definition.body, lines, start):
        if statement in kept or not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            if body:
                body += [""] * blank
            body += member
    return heading + (body or ["    pass"])


def _cut_import(statement: ast.stmt, own: list[str], names: Container[str]) -> list[str]:
    if isinstance(statement, ast.If):
        inner = [line for each in statement.body for line in _cut_import(each, [ast.unparse(each)], names)]
        return [f"if {ast.unparse(statement.test)}:", *(f"    {line}" for line in inner)] if inner else []
    assert isinstance(statement, ast.Import | ast.ImportFrom)
    used = [ast.unparse(alias) for alias in statement.names if _bound_by(alias) in names]
    if len(used) == len(statement.names) or getattr(statement, "module", None) == "__future__":
        return own
    if not used or isinstance(statement, ast.Import):
        return [f"import {each}" for each in used]
    start = f"from {'.' * statement.level}{statement.module or ''} import "
    _, mark, comment = own[statement.lineno - (statement.end_lineno or 0) - 1].partition("  # ")
    if len(start + ", ".join(used)) <= _WIDTH:
        return [start + ", ".join(used) + mark + comment]
    return [f"{start}({mark}{comment}", *(f"    {each}," for each in used), ")"]


def _is_definition(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _is_import(statement: ast.stmt) -> bool:
    """Whether the statement is an import, or a block of them under `if TYPE_CHECKING`."""
    if isinstance(statement, ast.If):
        return not statement.orelse and all(map(_is_import, statement.body))
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _import_statements(statement: ast.stmt) -> list[ast.Import | ast.ImportFrom]:
    return [node for node in ast.walk(statement) if isinstance(node, ast.Import | ast.ImportFrom)]


def _bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _bound_names(statement: ast.stmt) -> list[str]:
    """The names that a statement defines. One that sets an attribute or an item belongs to that name's definition."""
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return [statement.name]
    targets = getattr(statement, "targets", [])
    if isinstance(statement, ast.AnnAssign | ast.AugAssign):
        targets = [statement.target]
    return [node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]


def _names_in_string(annotation: ast.expr | None) -> set[str]:
    if not (isinstance(annotation, ast.Constant) and isinstance(annotation.value, str)):
        return set()
    return {node.id for node in ast.walk(ast.parse(annotation.value)) if isinstance(node, ast.Name)}
