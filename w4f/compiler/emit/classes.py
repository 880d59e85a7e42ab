"""Code for a spec's dataclasses, and for the functions that build them from a page's strings.

A builder raises `BadValue` at the first value that does not fit, and leaves it to the mapper to say which it was.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from ...nsl import schema
from ...nsl.schema import ListOf, Record, Scalar, TupleOf, Type
from .. import names
from . import python
from .module import Module
from .scope import Scope

_READERS = {"int": "integer", "float": "real", "Decimal": "decimal", "date": "day", "datetime": "moment"}


class Class(NamedTuple):
    name: str
    fields: list[str]


def declaration(module: Module, record: Record, aliases: dict[str, str]) -> Class:
    """A field that is called like a type would hide it in the class, so there the type goes by one of `aliases`."""
    attributes = {field.attribute for field in record.fields}

    def named(name: str) -> str:
        if name in attributes and name not in aliases:
            aliases[name] = module.name(f"{name}_type")
            while aliases[name] in attributes:
                aliases[name] = module.name(f"{name}_type")
        return aliases[name] if name in attributes else name

    def annotation(type_: Type) -> str:
        match type_:
            case ListOf(item):
                text = f"{named('list')}[{annotation(item)}]"
            case TupleOf(items):
                text = f"{named('tuple')}[{', '.join(map(annotation, items))}]"
            case Scalar("Link", _, _, kind):
                text = f"{named('Link')}[{named(kind or '')}]"
            case _:
                text = named(type_.name)
        return text + " | None" * type_.optional

    return Class(record.name, [f"{field.attribute}: {annotation(field.type)}" for field in record.fields])


class Builders:
    """`from_json` tells whether a string may be a `JsonNumber`, which a field of type str must not keep."""

    def __init__(self, module: Module, classes: set[str], from_json: bool) -> None:
        self._module = module
        self._classes = classes
        self._from_json = from_json
        self._built: dict[Type, str] = {}

    def function(self, type_: Record | TupleOf) -> str:
        key = _without_lines(replace(type_, optional=False))
        if key not in self._built:
            scope = Scope(self._module, "record")
            scope.taken.update(self._classes, ["strings"])
            members = schema.members(type_)
            hints = [each.name for each in type_.fields] if isinstance(type_, Record) else ["item"] * len(members)
            variables = list(map(scope.name, hints))
            scope.lines.append(f"{python.tuple_of(variables) if len(members) == 1 else ', '.join(variables)} = strings")
            values = [self._value(scope, member, name) for member, name in zip(members, variables, strict=True)]
            if isinstance(type_, Record):
                hint, returns, result = type_.name, type_.name, f"{type_.name}({', '.join(values)})"
            else:
                hint, returns, result = "tuple", "tuple[Any, ...]", python.tuple_of(values)
            self._built[key] = scope.define(f"build_{names.local_name(hint)}", ["strings: Any"], returns, result)
        return self._built[key]

    def _value(self, scope: Scope, type_: Type, text: str) -> str:
        if isinstance(type_, Scalar):
            return self._scalar(type_, text)
        if not isinstance(type_, ListOf):
            call = f"{self.function(type_)}(page, {text if type_.optional else f'{text} or _missing()'})"
            return f"None if {text} is None else {call}" if type_.optional else call
        item = scope.name("item")
        skips_empty = isinstance(type_.item, Scalar) and not type_.item.optional
        loop = f"for {item} in {text} or ()" + f' if {item} != ""' * skips_empty
        code = f"[{self._value(scope, type_.item, item)} {loop}]"
        scope.taken.discard(item)
        return code + " or _missing()" * type_.nonempty

    def _scalar(self, type_: Scalar, text: str) -> str:
        if type_.name == "str":
            if not self._from_json:
                return f"{text} or {'None' if type_.optional else '_missing()'}"
            return f"str({text}) if {text} else None" if type_.optional else f"str({text} or _missing())"
        if type_.name == "Link":
            code = f"page.base.link({text}, {type_.kind})"
        elif type_.name in ("Url", "bool"):
            code = f"page.absolute({text})" if type_.name == "Url" else f"_boolean({text})"
        else:
            code = f"{self._module.expression(type_.notation)}.{_READERS[type_.name]}({text})"
        if type_.optional:
            return code
        # Zero and false are values.
        return f"{code} or _missing()" if type_.name in ("Link", "Url", "date", "datetime") else f"_need({code})"


def _without_lines(type_: Type) -> Type:
    match type_:
        case Record(_, fields):
            return replace(type_, fields=tuple(replace(f, type=_without_lines(f.type), line=0) for f in fields))
        case ListOf(item):
            return replace(type_, item=_without_lines(item))
        case TupleOf(items):
            return replace(type_, items=tuple(map(_without_lines, items)))
    return type_
