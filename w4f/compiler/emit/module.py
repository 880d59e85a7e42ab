"""A generated module while it is being written: its names, constants, functions and imports."""

from __future__ import annotations

import dataclasses
import pkgutil
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple

from ...hel.vocabulary import TYPES, TypeWord
from ...nsl.numbers import Numbers
from ...nsl.schema import Scalar
from ...runtime.extract.regexes import TimedRegex
from .. import names
from . import python
from .python import Assign, Definition, Expression, Statement

# The names that generated code may use, by the module that has them. A module of ours begins with a dot. Whatever a
# wrapper imports for its own use begins with an underscore, so that no name of a spec's can hide it.
_MEMBERS = {
    "dataclasses": "_dataclass",
    "datetime": "_datetime",
    "operator": "_attrgetter",
    "typing": "Any _TypeVar _cast _overload",
    ".nsl.dates": "_Dates",
    ".nsl.errors": "ExtractionError RetrievalError _missing _need",
    ".nsl.links": "_Errors",
    ".nsl.numbers": "_Numbers",
    ".nsl.strings": "_NSL _boolean",
    ".runtime.async_session": "AsyncSession",
    ".runtime.document": "_Html",
    ".runtime.extract.regexes": "_TimedRegex",
    ".runtime.extract.steps": "_CssSelector _at",
    ".runtime.extract.trace": "_Site",
    ".runtime.extractor": "_Extractor _Kind",
    ".runtime.formats.json_pages": "_JsonFormat",
    ".runtime.formats.xml_pages": "_XmlFormat",
    ".runtime.options": "_Options",
    ".runtime.page": "_Page",
    ".runtime.session": "Session",
    ".runtime.wrapper": "_Wrapper",
}
# Generated code may also use any module of these packages, as `_steps` for `steps`.
_PACKAGES = (".nsl", ".runtime", ".runtime.forms", ".runtime.extract")
_OWN = ("_K", "_WRAPPER", "_dom", "_trace", "_w4f")


class Origin(NamedTuple):
    """Where an imported name comes from."""

    module: str
    name: str


@cache
def _origins() -> dict[str, Origin]:
    origins = {}
    for package in _PACKAGES:
        for each in pkgutil.iter_modules(import_module(package, "w4f").__path__):
            origins[f"_{each.name}"] = Origin(package, each.name)
    for module, aliases in _MEMBERS.items():
        origins |= {alias: Origin(module, alias.lstrip("_")) for alias in aliases.split()}
    always = (word for word in TYPES.values() if word.module and not word.gives_way)
    return origins | {word.name: Origin(word.module, word.name) for word in always}


class Module:
    """One generated file. `prefix` is the package that holds `nsl` and `runtime`, and `numbers` is for conditions.

    `constants` stand before the functions. `tables` are constants that stand after them, and may refer to them.
    `engine` is the HTML engine's module, if the file needs one.
    """

    def __init__(self, prefix: str, engine: str | None, numbers: Numbers) -> None:
        self.numbers = numbers
        self.functions: list[Definition] = []
        self.constants: dict[Expression, Expression] = {}
        self.tables: dict[Expression, Expression] = {}
        self._prefix = prefix
        self._origins = dict(_origins())
        if engine:
            self._origins["_dom"] = Origin(".runtime.engines", engine)
        self._uses: Counter[str] = Counter()
        self._taken = {*_OWN, *self._origins}

    def name(self, hint: str) -> Expression:
        """A private name that the module does not use yet."""
        hint = "_" + hint.lstrip("_")
        name = names.unused(hint, self._taken, self._uses[hint])
        self._uses[hint] += 1
        self._taken.add(name)
        return python.name(name)

    def use_type(self, word: TypeWord) -> None:
        """Makes a type's name the language's own. Until then, one that gives way is free for the spec."""
        self._origins[word.name] = Origin(word.module, word.name)

    def constant(self, hint: str, value: Expression, *, late: bool = False) -> Expression:
        """The name of a module-level constant; equal code has one name. A `late` one may refer to functions."""
        known = self.tables if late else self.constants
        if value not in known:
            hint = names.local_name(hint)
            known[value] = self.name(hint.upper() if hint.isascii() else hint)
        return known[value]

    def define(
        self, hint: str, parameters: Iterable[Expression], returns: Expression, body: Sequence[Statement], doc: str = ""
    ) -> Expression:
        """Adds a function of the page and the `parameters`, and gives its name."""
        name = self.name(hint)
        page = python.parameter(python.name("page"), python.name("_Page"))
        self.functions.append(Definition(name.text, [page, *parameters], returns, body, doc))
        return name

    def data(self, value: object) -> Expression:
        """Data of the runtime's own classes, as the code that builds it."""
        match value:
            case Expression() | str() | int() | float() | None:
                return python.literal(value)
            case tuple():
                return python.tuple_of(list(map(self.data, value)))
            case TimedRegex(pattern=pattern, flags=flags):
                return python.call(self.reference(TimedRegex), pattern, *filter(None, [flags]))
            case Scalar(notation=notation) if notation:
                value = dataclasses.replace(value, notation=self.shared_data(notation))
        if not dataclasses.is_dataclass(value):
            raise TypeError(f"cannot write {value!r} as code")
        arguments, keywords = [], {}
        for field in dataclasses.fields(value):
            member = getattr(value, field.name)
            if field.default is dataclasses.MISSING:
                arguments.append(self.data(member))
            elif member != field.default:
                keywords[field.name] = self.data(member)
        return python.call(self.reference(type(value)), *arguments, **keywords)

    def shared_data(self, value: object) -> Expression:
        """The name of a constant that holds the data."""
        return self.constant(type(value).__name__, self.data(value))

    def reference(self, member: type) -> Expression:
        """A class of the runtime, under a name that this module can import."""
        path, name = member.__module__.removeprefix("w4f"), member.__name__
        if self._origins.get(f"_{name}") == Origin(path, name):
            return python.name(f"_{name}")
        package, _, module = path.rpartition(".")
        alias = f"_{module}"
        if self._origins.get(alias) != Origin(package, module):
            known = [each for each, origin in self._origins.items() if origin == Origin(package, module)]
            alias = known[0] if known else self.name(module).text
            self._origins[alias] = Origin(package, module)
        return python.attribute(python.name(alias), name)

    def words(self) -> set[str]:
        """The `Expression.words` of all its constants, functions and tables."""
        found = python.expressions_in(*self.constants, *self.functions, *self.tables)
        return set().union(*[each.words for each in found])

    def imports(self, also_used: Iterable[str] = ()) -> list[list[str]]:
        """The import statements that the module needs, in sections and in the order that isort gives them."""
        used = {*also_used, *python.names_in(*self.constants, *self.tables), *names_of(self.functions)}
        by_module: dict[str, list[tuple[str, str]]] = {}
        for alias in used & self._origins.keys():
            module, name = self._origins[alias]
            by_module.setdefault(module, []).append((name, alias))
        standard: list[str] = []
        own: list[str] = []
        for module, members in sorted(by_module.items()):
            if module.startswith("."):
                own += _import_lines(self._prefix + module, members)
            else:
                standard += _import_lines(module, members)
        return [section for section in (standard, own) if section]


def names_of(functions: Iterable[Definition]) -> set[str]:
    return python.names_in(*(part for each in functions for part in (*each.parameters, each.returns, *each.body)))


def assignments(constants: dict[Expression, Expression]) -> list[Assign]:
    return [Assign(name, value) for value, name in constants.items()]


def sorting_group(name: str) -> int:
    """Linters want constants first, then classes, and then the rest."""
    if name.isupper() and len(name) > 1:
        return 0
    return 1 if name[0].isupper() else 2


def _import_lines(module: str, members: list[tuple[str, str]]) -> list[str]:
    """One line for each name that has an alias, and one for all the others."""
    members = sorted(members, key=lambda pair: (sorting_group(pair[0]), pair[0].lower(), pair[0] != pair[1]))
    plain = [name for name, alias in members if name == alias]
    lines = []
    for name, alias in members:
        if name != alias:
            lines.append(f"from {module} import {name} as {alias}")
        elif name == plain[0]:
            lines.append(f"from {module} import {', '.join(plain)}")
    return lines
