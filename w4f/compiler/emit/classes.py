"""Code for a spec's dataclasses, and for the functions that build them from a page's strings.

A builder raises `BadValue` at the first value that does not fit, and leaves it to the mapper to say which it was.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from ...hel.vocabulary import TYPES
from ...nsl import schema
from ...nsl.schema import DictOf, ListOf, Record, Scalar, TupleOf, Type
from .. import names
from . import python
from .block import ANY, PAGE
from .module import Module
from .python import Assign, Expression, Return, code


class Class(NamedTuple):
    """A dataclass to declare, with the annotation of each field."""

    name: str
    fields: dict[str, Expression]


def declaration(module: Module, record: Record, aliases: dict[str, str]) -> Class:
    """A field that is called like a type would hide it in the class, so there the type goes by one of `aliases`."""
    attributes = {field.attribute for field in record.fields}

    def named(name: str) -> Expression:
        if name not in attributes:
            return python.name(name)
        while name not in aliases or aliases[name] in attributes:
            aliases[name] = module.name(f"{name}_type").text
        return python.name(aliases[name])

    def annotation(type_: Type) -> Expression:
        match type_:
            case DictOf(TupleOf(items)):
                written = python.subscript(named("dict"), *map(annotation, items))
            case ListOf(item):
                written = python.subscript(named("list"), annotation(item))
            case TupleOf(items):
                written = python.subscript(named("tuple"), *map(annotation, items))
            case Scalar(name, kind=str(kind)):
                written = python.subscript(named(name), named(kind))
            case _:
                written = named(type_.name)
        return code("written | None", written=written) if type_.optional else written

    return Class(record.name, {field.attribute: annotation(field.type) for field in record.fields})


class Builders:
    """Writes one builder for each record type.

    `kinds` are those of the `classes` that are pages. `from_json` tells whether a string may be a `JsonNumber`, which
    a field of type str must not keep.
    """

    def __init__(self, module: Module, classes: set[str], kinds: set[str], from_json: bool) -> None:
        self._module = module
        self.classes = classes
        self._kinds = kinds
        self._from_json = from_json
        self._built: dict[Type, Expression] = {}

    def function(self, type_: Record | TupleOf) -> Expression:
        """The name of the builder for this type."""
        key = _without_lines(replace(type_, optional=False))
        if key not in self._built:
            self._built[key] = self._define(type_)
        return self._built[key]

    def constructor(self, record: Record) -> Expression:
        """What makes an instance. A page has only one of its kind, which is not worth a quicker way."""
        cls = python.name(record.name)
        if record.name in self._kinds:
            return cls
        return self._module.constant(f"new_{record.name}", code("_records.constructor(cls)", cls=cls))

    def _define(self, type_: Record | TupleOf) -> Expression:
        taken = {"page", "strings", *names.BORROWED, *self.classes}
        members = schema.members(type_)
        variables = []
        for hint in [each.name for each in type_.fields] if isinstance(type_, Record) else ["item"] * len(members):
            variables.append(python.name(names.unused(names.local_name(hint), taken)))
            taken.add(variables[-1].text)
        values = [self.value(member, variable, taken) for member, variable in zip(members, variables, strict=True)]
        if isinstance(type_, Record):
            hint, returns = type_.name, python.name(type_.name)
            result = python.call(self.constructor(type_), *values)
        else:
            hint, returns, result = "tuple", code("tuple[Any, ...]"), python.tuple_of(values)
        strings = python.name("strings")
        body = (Assign(python.unpacking(variables), strings), Return(result))
        return self._module.define(f"build_{names.local_name(hint)}", [python.parameter(strings, ANY)], returns, body)

    def value(self, type_: Type, text: Expression, taken: set[str]) -> Expression:
        """The value of this type that the strings in `text` give. `taken` are the names in use."""
        if isinstance(type_, Scalar):
            return self._scalar(type_, text)
        if not isinstance(type_, ListOf):
            if not type_.optional:
                return python.call(self.function(type_), PAGE, _required(text))
            return code("None if text is None else build(page, text)", build=self.function(type_), text=text)
        item = python.name(names.unused("item", taken))
        if isinstance(type_, DictOf):
            entries = self._dictionary(type_, text, item, {*taken, item.text})
            return _required(entries) if type_.nonempty else entries
        if isinstance(type_.item, Scalar) and not type_.item.optional:
            template = '[value for item in text or () if item != ""]'
        else:
            template = "[value for item in text or ()]"
        items = code(template, value=self.value(type_.item, item, {*taken, item.text}), item=item, text=text)
        return _required(items) if type_.nonempty else items

    def _dictionary(self, type_: DictOf, text: Expression, item: Expression, taken: set[str]) -> Expression:
        key_type, value_type = type_.item.items
        assert isinstance(key_type, Scalar)
        label = python.name(names.unused("key", taken))
        pairs = "(key, value) for label, item in _dictionaries.entries(text)"
        if key_type.name != "str":
            pairs += " if present is not None"  # Text such as N/A is no key either.
        return code(
            f"_dictionaries.dictionary([{pairs}])",
            text=text,
            label=label,
            item=item,
            key=self._scalar(key_type, label),
            present=self._scalar(replace(key_type, optional=True), label),
            value=self.value(value_type, item, {*taken, label.text}),
        )

    def _scalar(self, type_: Scalar, text: Expression) -> Expression:
        if type_.name == "str":
            if self._from_json:
                return code("str(text) if text else None" if type_.optional else "str(text or _missing())", text=text)
            return code("text or None", text=text) if type_.optional else _required(text)
        word = TYPES[type_.name]
        kind = python.name(type_.kind) if type_.kind else None
        read = None
        if type_.notation:
            read = python.attribute(self._module.shared_data(type_.notation), schema.READERS[type_.name])
        value = code(word.code, text=text, read=read, kind=kind)
        if type_.optional:
            return value
        return code("_need(value)", value=value) if word.may_be_false else _required(value)


def _required(value: Expression) -> Expression:
    return code("value or _missing()", value=value)


def _without_lines(type_: Type) -> Type:
    match type_:
        case Record(_, fields):
            return replace(type_, fields=tuple(replace(f, type=_without_lines(f.type), line=0) for f in fields))
        case ListOf(item):
            return replace(type_, item=_without_lines(item))
        case TupleOf(items):
            return replace(type_, items=tuple(map(_without_lines, items)))
    return type_
