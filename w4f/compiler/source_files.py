"""A module of the runtime as units that can be kept or cut, and its text with only those that are kept."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.resources import files
from importlib.resources.abc import Traversable
from importlib.util import resolve_name
from typing import NamedTuple

from .cache import cached

ONLY_WITH = "# Only with: "
_WIDTH = 88  # Where ruff, by default, wraps an import.
_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Imported(NamedTuple):
    """What an import gives a name to: a member of one of our modules, or with no `module` something from outside."""

    module: str | None
    member: str


@dataclass(eq=False)
class Unit:
    """Lines that are kept or cut as a whole: a statement, a method, or an `optional` part of either.

    It has the names, attributes, keyword arguments and imports that those lines use. A name before a dot, as in
    `steps.rows`, is among `members` and not among `names`. An optional part is needed `only_with` one of its words.
    """

    lines: range
    only_with: tuple[str, ...] = ()
    is_protocol: bool = False
    names: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    members: set[tuple[str, str]] = field(default_factory=set)
    keywords: set[str] = field(default_factory=set)
    imports: list[Imported] = field(default_factory=list)
    methods: list[tuple[str, Unit]] = field(default_factory=list)
    optional: list[Unit] = field(default_factory=list)


class _Import(NamedTuple):
    """An import statement. `start` is its text before the `aliases`, which stand by the name that each binds."""

    start: str
    aliases: dict[str, str]
    comment: str


class _Statement(NamedTuple):
    """A statement of a module, with the comments above it. A docstring has neither a `unit` nor `imports`.

    `condition` is the test of an `if` around the imports.
    """

    lines: range
    follows_blank: bool
    is_definition: bool = False
    unit: Unit | None = None
    imports: tuple[_Import, ...] = ()
    condition: str = ""


class SourceFile:
    """A module, cut into units. `definitions` has them by the name that they bind; `effects` bind none.

    `conditions` has, for a name that is imported under `if TYPE_CHECKING`, the name that this test needs.
    """

    def __init__(self, name: str, text: str, *, is_package: bool) -> None:
        self.path = name.replace(".", "/") + ("/__init__.py" if is_package else ".py")
        self.stem = name.rpartition(".")[2]
        self.is_package = is_package
        self.definitions: dict[str, list[Unit]] = defaultdict(list)
        self.effects: list[Unit] = []
        self.imported: dict[str, Imported] = {}
        self.conditions: dict[str, str] = {}
        self._package = name if is_package else name.rpartition(".")[0]
        self._lines = text.split("\n")
        self._optional = {at: part for part in _optional_parts(self._lines) for at in part.lines}
        self._statements: list[_Statement] = []
        start = 0
        for statement in ast.parse(text).body:
            end = statement.end_lineno or start
            first = next((at for at in range(start, end) if self._lines[at].strip()), start)
            self._statements.append(self._read(statement, _Statement(range(first, end), first > start)))
            start = end

    def _read(self, statement: ast.stmt, place: _Statement) -> _Statement:
        if _is_import(statement):
            condition = ast.unparse(statement.test) if isinstance(statement, ast.If) else ""
            imports = [node for node in ast.walk(statement) if isinstance(node, ast.Import | ast.ImportFrom)]
            for each in imports:
                self.imported.update(self._imports(each))
                if condition:
                    self.conditions |= dict.fromkeys(map(_bound_by, each.names), condition)
            return place._replace(imports=tuple(map(self._import, imports)), condition=condition)
        if _is_docstring(statement):
            return place
        unit = self._unit(statement, place.lines)
        bound = _bound_names(statement)
        for name in bound:
            self.definitions[name].append(unit)
        if not bound:
            self.effects.append(unit)
        return place._replace(unit=unit, is_definition=isinstance(statement, _Function | ast.ClassDef))

    def _import(self, statement: ast.Import | ast.ImportFrom) -> _Import:
        start = "import "
        if isinstance(statement, ast.ImportFrom):
            start = f"from {'.' * statement.level}{statement.module or ''} import "
        _, mark, comment = self._lines[statement.lineno - 1].partition("  # ")
        return _Import(start, {_bound_by(alias): ast.unparse(alias) for alias in statement.names}, mark + comment)

    def _imports(self, statement: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Imported]]:
        module = None
        if isinstance(statement, ast.ImportFrom) and statement.level:
            module = resolve_name("." * statement.level + (statement.module or ""), self._package)
        for alias in statement.names:
            yield _bound_by(alias), Imported(module, alias.name)

    def _unit(self, statement: ast.stmt, lines: range) -> Unit:
        unit = Unit(lines)
        parts: list[ast.AST] = [statement]
        if isinstance(statement, ast.ClassDef):
            unit.is_protocol = "Protocol" in map(ast.unparse, statement.bases)
            parts = [part for part in ast.iter_child_nodes(statement) if not isinstance(part, _Function)]
            first = statement.body[0]
            start = min(each.lineno for each in (first, *getattr(first, "decorator_list", ()))) - 1
            for member in statement.body:
                end = member.end_lineno or start
                if isinstance(member, _Function):
                    unit.methods.append((member.name, self._unit(member, range(start, end))))
                start = end
        while parts:
            node = parts.pop()
            optional = self._optional.get(getattr(node, "lineno", 0) - 1) if self._optional else None
            if optional and optional not in unit.optional:
                unit.optional.append(optional)
            parts += self._note(node, optional or unit)
        return unit

    def _note(self, node: ast.AST, unit: Unit) -> Iterable[ast.AST]:
        """Adds to the unit what one node uses, and gives the nodes inside it that are still to be read."""
        # This runs for every node of the runtime, and `match` would take twice as long.
        if type(node) is ast.Name:
            unit.names.add(node.id)
            return ()
        if type(node) is ast.Constant:
            if isinstance(node.value, str) and node.value.isidentifier():
                unit.attributes.add(node.value)
            return ()
        if type(node) is ast.Attribute:
            unit.attributes.add(node.attr)
            if type(node.value) is not ast.Name:
                return (node.value,)
            unit.members.add((node.value.id, node.attr))
            return ()
        if type(node) is ast.Call:
            if getattr(node.func, "id", None) == "cast":
                unit.names |= _names_in_string(node.args[0])
            return (node.func, *node.args, *node.keywords)
        if type(node) is ast.keyword:
            unit.keywords.add(node.arg or "")
            if node.arg == "bound":
                unit.names |= _names_in_string(node.value)
        elif type(node) is ast.MatchClass:
            unit.attributes.update(node.kwd_attrs)
        elif type(node) is ast.ImportFrom:
            unit.imports += [each for _, each in self._imports(node)]
        elif type(node) is ast.AnnAssign and getattr(node.annotation, "id", None) == "TypeAlias":
            unit.names |= _names_in_string(node.value)
        return ast.iter_child_nodes(node)

    def cut(self, names: Container[str], kept: Container[Unit]) -> str:
        """The module with only the `kept` units, and the imports of `names`."""
        pieces = []
        previous: _Statement | None = None
        gap = 0
        for statement in self._statements:
            own = [self._lines[at] for at in statement.lines]
            if statement.imports:
                own = _cut_imports(statement, own, names)
            elif statement.unit:
                own = self._cut_unit(statement.unit, kept) if statement.unit in kept else []
            gap = max(gap, int(statement.follows_blank))
            if own:
                if previous and (statement.is_definition or previous.is_definition):
                    gap = 2
                pieces += [""] * gap + own
                previous, gap = statement, 0
        return "\n".join(pieces).strip("\n") + "\n"

    def _cut_unit(self, unit: Unit, kept: Container[Unit]) -> list[str]:
        methods = [method for _, method in unit.methods]
        parts = [*methods, *(part for each in (unit, *methods) for part in each.optional)]
        dropped = {at for part in parts if part not in kept for at in part.lines}
        lines = [self._lines[at] for at in unit.lines if at not in dropped and not _is_mark(self._lines[at])]
        if unit.optional and lines[0].endswith("TypeAlias = ("):  # A union had a line for each member, for the marks.
            return [lines[0].removesuffix("(") + " ".join(map(str.strip, lines[1:-1]))]
        if methods and len(lines) > 1 and not lines[1]:
            del lines[1]
        return [*lines, "    pass"] if methods and lines[-1].startswith("class ") else lines


@cache
def own_file(module: str) -> SourceFile | None:
    """A module of w4f by its full name, or `None` if there is no such module."""
    *folders, last = module.split(".")[1:]
    folder = files("w4f").joinpath(*folders) if folders else files("w4f")
    # Not every file system tells the class `Page` from the module `page`.
    if last.islower():
        for source, is_package in ((folder / last / "__init__.py", True), (folder / f"{last}.py", False)):
            if source.is_file():
                return cached(("runtime", module), partial(_read_file, module, source, is_package=is_package))
    return None


def _read_file(module: str, source: Traversable, *, is_package: bool) -> SourceFile:
    return SourceFile(module, source.read_text(encoding="utf-8"), is_package=is_package)


def _is_mark(line: str) -> bool:
    return line.startswith(" ") and line.lstrip().startswith(ONLY_WITH)


def _optional_parts(lines: list[str]) -> Iterator[Unit]:
    """What stands below each mark: one line with its comments and decorators, and the deeper lines that it opens."""
    for mark, line in enumerate(lines):
        if _is_mark(line):
            indent, _, words = line.partition(ONLY_WITH)
            last = next(at for at in range(mark, len(lines)) if not lines[at].lstrip().startswith(("#", "@")))
            for at in range(last + 1, len(lines)):
                if lines[at].startswith((f"{indent} ", f"{indent})", f"{indent}]", f"{indent}}}")):
                    last = at
                elif lines[at]:
                    break
            first = mark if lines[mark - 1] else mark - 1
            yield Unit(range(first, last + 1), tuple(words.split()))


def _cut_imports(statement: _Statement, own: list[str], names: Container[str]) -> list[str]:
    if statement.condition:
        inner = [line for each in statement.imports for line in _import_lines(each, names)]
        return [f"if {statement.condition}:", *(f"    {line}" for line in inner)] if inner else []
    (only,) = statement.imports
    if "__future__" in only.start or all(name in names for name in only.aliases):
        return own
    return _import_lines(only, names)


def _import_lines(statement: _Import, names: Container[str]) -> list[str]:
    start, aliases, comment = statement
    used = [alias for name, alias in aliases.items() if name in names]
    if not used or start == "import ":
        return [start + each for each in used]
    if len(start + ", ".join(used)) <= _WIDTH:
        return [start + ", ".join(used) + comment]
    return [f"{start}({comment}", *(f"    {each}," for each in used), ")"]


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _is_import(statement: ast.stmt) -> bool:
    """Whether the statement is an import, or a block of them under `if TYPE_CHECKING`."""
    if isinstance(statement, ast.If):
        return not statement.orelse and all(map(_is_import, statement.body))
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _bound_names(statement: ast.stmt) -> list[str]:
    """The names that a statement defines. One that sets an attribute or an item belongs to that name's definition."""
    if isinstance(statement, _Function | ast.ClassDef):
        return [statement.name]
    targets = getattr(statement, "targets", [])
    if isinstance(statement, ast.AnnAssign | ast.AugAssign):
        targets = [statement.target]
    return [node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]


def _names_in_string(annotation: ast.expr | None) -> set[str]:
    if not (isinstance(annotation, ast.Constant) and isinstance(annotation.value, str)):
        return set()
    return {node.id for node in ast.walk(ast.parse(annotation.value)) if isinstance(node, ast.Name)}
