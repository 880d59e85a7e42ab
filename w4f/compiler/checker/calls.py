"""Checks each `call` against the retrieval rule that it names, and works out how each kind pages."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...hel import nodes as n
from ...hel.diagnostics import Report, respell
from ...hel.immutable import immutable
from ...nsl.pagination import pagination_links
from ...nsl.schema import ListOf, Record, Type, walk
from ...runtime.calls import CallTemplate
from ...runtime.extract.paging import Paging
from ...runtime.retrieval import Parameter, Rule
from ..formats import format_of
from .rules import makes_list

# The keys with which a query begins.
_LEADING_KEYS = re.compile(r"[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)*+(?!\s*\()", re.ASCII)


class PlacedCall(NamedTuple):
    """A `call` with the kind that it stands in, and whether it stands in a list."""

    written: n.CallExpression
    kind: Record
    is_listed: bool


@immutable
class CheckedCalls:
    """`templates` go by the `id` of each call's syntax, and `paging` by the name of each kind that needs it."""

    templates: Mapping[int, CallTemplate]
    paging: Mapping[str, Paging]


def check_calls(
    report: Report, kinds: Sequence[Sequence[n.Field]], schemas: Sequence[Record], rules: Sequence[Rule]
) -> CheckedCalls:
    """A request is made of a rule without its steps, so the templates hold none."""
    by_name = {rule.name: replace(rule, steps=()) for rule in rules}
    calls = [
        PlacedCall(written, schema, is_listed)
        for fields, schema in zip(kinds, schemas, strict=True)
        for field in fields
        for written, is_listed in _calls_in(field, is_listed=False)
        if written.rule.text in by_name
    ]
    onward = [each for each in calls if not each.is_listed and by_name[each.written.rule.text].kind == each.kind.name]
    cursors = {(each.kind.name, argument.name.text) for each in onward for argument in each.written.arguments}
    templates = {id(each.written): _template(report, each, by_name, cursors) for each in calls}

    paging = {}
    for fields, schema in zip(kinds, schemas, strict=True):
        counts = any(templates[id(each.written)].counted for each in calls if each.kind is schema)
        own = [templates[id(each.written)] for each in onward if each.kind is schema]
        is_json, links = format_of(fields) == "json", pagination_links(schema, schema.name)
        if counts or own or (is_json and links):
            by_cursor = links == 1 and not any(each.counted for each in own) and bool(own or is_json)
            places = _places(fields, schema) if is_json and _has_list(schema) else ()
            paging[schema.name] = Paging(counts, by_cursor, places)
    return CheckedCalls(templates, paging)


def _calls_in(node: n.Node, is_listed: bool) -> Iterator[tuple[n.CallExpression, bool]]:
    if isinstance(node, n.CallExpression):
        yield node, is_listed
    is_listed = is_listed or isinstance(node, n.Pattern)
    for part in n.parts(node):
        yield from _calls_in(part, is_listed)
        if isinstance(node, n.Chain) and not isinstance(part, n.Fork):
            is_listed = is_listed or any(map(makes_list, n.walk(part)))


def _template(
    report: Report, call: PlacedCall, rules: Mapping[str, Rule], cursors: set[tuple[str, str]]
) -> CallTemplate:
    """`cursors` has each kind with each parameter by which it pages."""
    written, kind = call.written, call.kind.name
    rule = rules[written.rule.text]
    parameters = {each.name: each for each in rule.parameters}
    own_rules = tuple(each for each in rules.values() if each.kind == kind and each.parameters)
    own_names = {parameter.name for each in own_rules for parameter in each.parameters}
    read, fixed, counted = [], [], []
    first: dict[str, n.Name] = {}
    for argument in written.arguments:
        name, value = argument.name.text, argument.value
        if first.setdefault(name, argument.name) is not argument.name:
            report.twice(argument.name, first[name], f"the argument {name}")
        elif name not in parameters:
            report.error(
                argument.name, f"{rule.name} has no parameter {name}", respell(argument.name, name, parameters)
            )
        elif isinstance(value, n.Count):
            counted.append((name, *_count(report, argument.name, value, parameters)))
        elif isinstance(value, n.Choice):
            read.append(name)
        else:
            fixed.append((name, _constant(report, value, parameters[name])))

    left_out = [name for name in parameters if name not in first]
    # One list's cursor means nothing to another list.
    fresh = [name for name in left_out if kind != rule.kind and {(kind, name), (rule.kind, name)} & cursors]
    is_misspelt = not first.keys() <= parameters.keys()
    for name in left_out:
        if parameters[name].default is None and (name in fresh or name not in own_names) and not is_misspelt:
            hint = f"add {name} = …, or give the parameter a default"
            report.error(written, f"this call needs the argument {name}", hint)
        elif call.is_listed and kind == rule.kind and (kind, name) in cursors:
            hint = f"give {name} the value that a list begins with"
            report.warn(written, f"{name} keeps this page's value, so that list may begin in its middle", hint)
    if counted and not _has_list(call.kind):
        hint = "counting ends at the first page whose lists are empty"
        report.warn(written, f"{kind} has no list, so this counts on until a page fails", hint)
    if not (left_out or counted):
        own_rules = ()
    return CallTemplate(rule, tuple(read), tuple(fixed), tuple(counted), own_rules, tuple(fresh))


def _count(report: Report, name: n.Name, count: n.Count, parameters: Mapping[str, Parameter]) -> tuple[str, int | str]:
    """The parameter that an argument counts on from, and its step."""
    step = count.step
    for each in {each.text: each for each in (name, count.start, step) if isinstance(each, n.Name)}.values():
        if each.text not in parameters:
            report.error(each, f"the rule has no parameter {each.text}", respell(each, each.text, parameters))
        elif parameters[each.text].type != "int":
            report.error(each, f"only whole numbers count, and {each.text} is not one", f"declare {each.text}: int")
    if isinstance(step, n.Name):
        return count.start.text, step.text
    if not step.text.isdecimal() or int(step.text) == 0:
        report.error(step, "a count goes up by a whole number", f"write {count.start.text} + 1")
        return count.start.text, 1
    return count.start.text, int(step.text)


def _constant(report: Report, written: n.Text | n.Number, parameter: Parameter) -> str:
    try:
        return parameter.text(written.value if isinstance(written, n.Text) else written.text)
    except ValueError as error:
        report.error(written, str(error))
        return ""


def _has_list(type_: Type) -> bool:
    return any(isinstance(each, ListOf) for each in walk(type_))


def _places(fields: Sequence[n.Field], schema: Record) -> tuple[tuple[str, ...], ...]:
    """The keys that lead to the lists and to the pagination of a JSON page; none if a query does not tell them."""
    places = []
    for field, typed in zip(fields, schema.fields, strict=True):
        if pagination_links(typed.type, schema.name) or _has_list(typed.type):
            for query in _page_queries(field):
                if not (keys := _LEADING_KEYS.match(query.strip())):
                    return ()
                places.append(tuple(keys[0].split(".")))
    return tuple(dict.fromkeys(places))


def _page_queries(node: n.Node) -> Iterator[str]:
    match node:
        case n.Chain(None, (n.Operator("json", (n.Text(query),)), *_)):
            yield query
        case n.Field() | n.Choice() | n.Chain() | n.CallExpression() | n.CallArgument():
            for part in n.parts(node):
                yield from _page_queries(part)
