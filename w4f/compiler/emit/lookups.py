"""Code that builds the result of a JSON page straight from its data, for a kind whose rules only look up keys.

A value of just the field's type is taken as it is, and any other goes through its text as usual. The code raises
`BadValue` wherever it is not sure, and the wrapper then runs the rules themselves.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...hel import nodes as n
from ...nsl.schema import ListOf, Record, Scalar, Type
from ...runtime.extract.jsons import is_keys
from .. import names
from ..plan import KindPlan
from ..plan import operations as op
from . import python
from .block import ANY
from .classes import Builders
from .module import Module
from .python import Assign, Expression, If, Return, Statement, code

_DATA = python.name("data")
# For each type that JSON has too, the test that a value must go through its text after all.
_UNLIKE = {
    "str": "type(value) is not str or not value",
    "int": "type(value) is not int",
    "bool": "type(value) is not bool",
    "float": "type(value) is not float",
    "Decimal": "type(value) is not Decimal",
}
_FROM_NUMBER = {"float": "_jsons.as_float(value)", "Decimal": "_jsons.as_decimal(value)"}
# The types that read a string alike whether or not it is marked as a number.
_FROM_ANY_STRING = ("date", "datetime", "Url")


class Lookup(NamedTuple):
    """A rule or branch that is one chain of keys. It gives `every` item or the first, and may fork into `members`."""

    keys: tuple[str, ...]
    every: bool
    members: tuple[Lookup, ...] | None


def reader(module: Module, builders: Builders, record: Record, plan: KindPlan) -> Expression | None:
    """The name of a function of the page and its data; `None` if some rule does more than look up keys."""
    lookups = _lookups(plan.rules, record) if plan.format == "json" else None
    return None if lookups is None else _function(module, builders, record, lookups)


def _lookups(branches: Sequence[op.Branch], record: Type) -> tuple[Lookup, ...] | None:
    if not isinstance(record, Record):
        return None
    found = [_lookup(branch.value, field.type) for branch, field in zip(branches, record.fields, strict=True)]
    return tuple(filter(None, found)) if all(found) else None


def _lookup(operation: op.Operation, type_: Type) -> Lookup | None:
    match operation:
        case op.Pipe(op.PageData() | op.Current(), (op.Apply(word, (n.Text(query),), index), *rest)):
            picks = (index or n.Index()).picks
            if word.name != "json" or not is_keys(query) or picks not in ((0,), n.EVERY.picks):
                return None
        case _:
            return None
    keys, every = () if query == "@" else tuple(query.split(".")), picks != (0,)
    match rest, type_:
        case [], _:
            return Lookup(keys, every, None)
        case [op.MakeRecord(branches)], ListOf(item) if every:
            members = _lookups(branches, item)
        case [op.MakeRecord(branches)], _ if not every:
            members = _lookups(branches, type_)
        case _:
            return None
    return None if members is None else Lookup(keys, every, members)


def _function(module: Module, builders: Builders, record: Record, lookups: Sequence[Lookup]) -> Expression:
    taken = {"page", "data", "item", *names.BORROWED, *builders.classes}
    body: list[Statement] = []
    if any(lookup.keys for lookup in lookups):
        body.append(If(code("type(data) is not dict"), [code("_missing()")]))
    variables = []
    for field, lookup in zip(record.fields, lookups, strict=True):
        variables.append(variable := python.name(names.unused(names.local_name(field.name), taken)))
        taken.add(variable.text)
        first, *others = lookup.keys or (None,)
        body.append(Assign(variable, _DATA if first is None else code("data.get(key)", key=first), ANY))
        for key in others:
            body.append(
                Assign(variable, code("value.get(key) if type(value) is dict else None", value=variable, key=key))
            )
        if not lookup.keys:  # A query takes a string for JSON text.
            body.append(If(code("type(data) is str"), [code("_missing()")]))
        if lookup.members is None:
            body += _from_texts(builders, field.type, variable, lookup.every, taken)
        else:
            body += _from_records(module, builders, field.type, variable, lookup.members)
    returns = python.name(record.name)
    body.append(Return(python.call(builders.constructor(record), *variables)))
    return module.define(f"read_{names.local_name(record.name)}", [python.parameter(_DATA, ANY)], returns, body)


def _from_texts(builders: Builders, type_: Type, value: Expression, every: bool, taken: set[str]) -> list[Statement]:
    texts = code("_jsons.texts(page, value)" if every else "_jsons.first_text(page, value)", value=value)
    converted: list[Statement] = [Assign(value, texts), Assign(value, builders.value(type_, value, taken))]
    match type_:
        case Scalar(name, notation=notation) if name in _UNLIKE and (notation is None or notation.trusts_json):
            number = [Assign(value, code(_FROM_NUMBER[name], value=value))] if name in _FROM_NUMBER else []
            return [*number, If(code(_UNLIKE[name], value=value), converted)]
        case Scalar(name) if name in _FROM_ANY_STRING:
            return [If(code("type(value) is not str", value=value), converted[:1]), *converted[1:]]
        case ListOf(Scalar("str")):
            return [If(code("not _jsons.is_filled_with_text(value)", value=value), converted)]
    return converted


def _from_records(
    module: Module, builders: Builders, type_: Type, value: Expression, members: Sequence[Lookup]
) -> list[Statement]:
    record = type_.item if isinstance(type_, ListOf) else type_
    assert isinstance(record, Record)
    read = _function(module, builders, record, members)
    # A null among the items is left to the rules.
    if isinstance(type_, ListOf):
        template = "[read(page, _need(item)) for item in _jsons.as_items(value)]"
        return [
            Assign(value, code(f"{template} or _missing()" if type_.nonempty else template, read=read, value=value))
        ]
    template = "None if value is None else read(page, value)" if type_.optional else "read(page, _need(value))"
    first = code("_jsons.first_item(value)", value=value)
    return [Assign(value, first), Assign(value, code(template, read=read, value=value))]
