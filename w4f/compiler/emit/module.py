"""A generated module while it is being written: its names, constants, functions and imports."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...nsl.numbers import Numbers
from .. import names
from . import python

# Whatever a wrapper imports for its own use begins with an underscore, so that no name of a spec's can hide it.
_NSL = {
    "errors": "ExtractionError RetrievalError _missing _need",
    "links": "Link Url _Errors",
    "dates": "_Dates",
    "numbers": "_Numbers _boolean",
}
_RUNTIME = {
    "document": "_Html",
    "extract.regexes": "_Regex",
    "extract.steps": "_Css _at",
    "extract.trace": "_Site",
    "options": "_Options",
    "page": "_Page",
    "session": "Session",
    "wrapper": "_Kind _Wrapper",
}
_STANDARD = {"dataclasses": "_dataclass", "datetime": "date datetime", "decimal": "Decimal"}
_STANDARD |= {"typing": "Any _TypeVar _cast _overload"}
_NSL_MODULES = ("schema", "strings", "xml")
_EXTRACT_MODULES = ("flow", "jsons", "labels", "patterns", "steps", "tables")
_OWN = ("_dom", "_K", "_NSL", "_WRAPPER", "_trace", "_w4f")


class Code(str):
    """Text that `Module.expression` writes as it is."""

    __slots__ = ()


@dataclass
class Function:
    name: str
    parameters: list[str]
    returns: str
    body: list[str]
    doc: list[str] = field(default_factory=list)

    @property
    def lines(self) -> list[str]:
        heading = f"def {self.name}({', '.join(self.parameters)}) -> {self.returns}:"
        code = [line for statement in self.body for line in python.wrapped("    " + statement)]
        return [*python.wrapped(heading), *(f"    {line}".rstrip() for line in self.doc), *code]


class Module:
    """`prefix` is the package that holds `nsl` and `runtime`. `tables` are constants that refer to functions."""

    def __init__(self, prefix: str, engine: str, numbers: Numbers, *, traced: bool = False) -> None:
        self.traced = traced
        self.numbers = numbers
        self.functions: list[Function] = []
        self.constants: dict[str, str] = {}
        self.tables: dict[str, str] = {}
        self._prefix = prefix
        self._origins = {"_dom": (f"{prefix}.runtime.engines", engine), "_NSL": (f"{prefix}.nsl.strings", "NSL")}
        for package, modules in (("", _STANDARD), (f"{prefix}.nsl.", _NSL), (f"{prefix}.runtime.", _RUNTIME)):
            for module, aliases in modules.items():
                self._origins |= {alias: (package + module, alias.lstrip("_")) for alias in aliases.split()}
        self._origins |= {f"_{name}": (f"{prefix}.nsl", name) for name in _NSL_MODULES}
        self._origins |= {f"_{name}": (f"{prefix}.runtime.extract", name) for name in _EXTRACT_MODULES}
        self._origins["_clicks"] = (f"{prefix}.runtime.forms", "clicks")
        self._origins["_retrieval"] = (f"{prefix}.runtime", "retrieval")
        self._taken = {*_OWN, *self._origins}

    def name(self, hint: str) -> str:
        self._taken.add(name := names.unused("_" + hint.lstrip("_"), self._taken))
        return name

    def constant(self, hint: str, code: str, *, late: bool = False) -> str:
        """The name of a module-level constant; equal code has one name."""
        known = self.tables if late else self.constants
        if code not in known:
            hint = names.local_name(hint)
            known[code] = self.name(hint.upper() if hint.isascii() else hint)
        return known[code]

    def expression(self, value: object) -> str:
        """Data of the runtime's own classes, as the code that builds it."""
        kind = type(value)
        if isinstance(value, str):
            return value if isinstance(value, Code) else python.literal(value)
        if value is None or isinstance(value, int | float):
            return repr(value)
        if isinstance(value, tuple):
            return python.tuple_of(list(map(self.expression, value)))
        if kind.__name__ == "Regex":
            pattern, flags = vars(value)["pattern"], vars(value)["flags"]
            return f"_Regex({', '.join(map(python.literal, [pattern, flags] if flags else [pattern]))})"
        if not dataclasses.is_dataclass(value):
            raise TypeError(f"cannot write {value!r} as code")
        arguments = []
        for each in dataclasses.fields(value):
            if (member := getattr(value, each.name)) != each.default:
                keyword = "" if each.default is dataclasses.MISSING else f"{each.name}="
                arguments.append(keyword + self.expression(member))
        package, _, module = kind.__module__.removeprefix("w4f.").rpartition(".")
        if f"_{kind.__name__}" in self._origins:
            call = f"_{kind.__name__}({', '.join(arguments)})"
            return self.constant(f"{kind.__name__}", call) if package == "nsl" else call
        self._origins.setdefault(f"_{module}", (f"{self._prefix}.{package}", module))
        return f"_{module}.{kind.__name__}({', '.join(arguments)})"

    def imports(self, code: Iterable[str]) -> list[list[str]]:
        """The import statements that the code needs, in sections and in the order that isort gives them."""
        used = python.names_in(*code, *self.constants, *self.tables)
        for function in self.functions:
            used |= python.names_in(*function.parameters, function.returns, *function.body)
        by_module: dict[str, list[tuple[str, str]]] = {}
        for alias in used & self._origins.keys():
            module, name = self._origins[alias]
            by_module.setdefault(module, []).append((name, alias))
        standard: list[str] = []
        own: list[str] = []
        for module, members in sorted(by_module.items()):
            lines: list[str] = []
            for name, alias in sorted(members, key=lambda pair: _member_order(pair[0])):
                if name == alias and (plain := [at for at, line in enumerate(lines) if " as " not in line]):
                    lines[plain[0]] += f", {name}"
                else:
                    lines.append(f"from {module} import {name}" + f" as {alias}" * (name != alias))
            (standard if module in _STANDARD else own).extend(lines)
        return [section for section in (standard, own) if section]


def assignments(constants: dict[str, str]) -> list[str]:
    return [line for code, name in constants.items() for line in python.wrapped(f"{name} = {code}")]


def _member_order(name: str) -> tuple[int, str]:
    return (0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2), name.lower()
