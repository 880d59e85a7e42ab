"""Code for what follows a value: operators, and forks on strings."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import takewhile

from ...hel import nodes as n
from ...hel.printer import show
from ...hel.vocabulary import WHOLE_OPERATORS
from .. import shapes
from ..checker import embedded
from ..checker.rules import match_shape
from ..shapes import List, Record, String
from . import rules, steps
from .python import literal
from .scope import Scope, Value, pick, record

Part = n.Operator | n.Fork
_LONG = 60


def for_each_string(parts: Sequence[Part]) -> tuple[Sequence[Part], Sequence[Part]]:
    """The leading parts, which can be applied to each string as it is found, and the rest."""
    count = len(list(takewhile(lambda part: isinstance(part, n.Fork) or part.name not in WHOLE_OPERATORS, parts)))
    return parts[:count], parts[count:]


def cascade(scope: Scope, value: Value, parts: Sequence[Part]) -> Value:
    """The value after these parts, with all of its strings as text."""
    while True:
        run, rest = for_each_string(parts)
        if run or any(isinstance(leaf, String) and leaf.parsed for leaf in shapes.leaves(value.shape)):
            if not isinstance(value.shape, String):
                value, parts = _each_member(scope, value, lambda inner, item: cascade(inner, item, run)), rest  # noqa: B023
            elif run:
                value, parts = _apply(scope, value, parts[0]), parts[1:]
            else:
                value = _as_text(scope, value)
        elif rest and isinstance(whole := rest[0], n.Operator):
            value, parts = _whole(scope, value, whole), rest[1:]
        else:
            return value


def _as_text(scope: Scope, value: Value) -> Value:
    if not (isinstance(value.shape, String) and value.shape.parsed):
        return value
    return scope.guard(value, lambda _, item: Value(f"_jsons.text({item.code})", String(optional=False)))


def _each_member(scope: Scope, value: Value, change: Callable[[Scope, Value], Value]) -> Value:
    def members(scope: Scope, whole: Value) -> Value:
        if isinstance(whole.shape, List):
            inner, item = scope.nested(repeated=True), scope.name("item")
            return scope.collect(inner, [item], whole.code, change(inner, Value(item, whole.shape.item)))
        assert isinstance(whole.shape, Record)
        name = scope.bind(whole).code
        parts = [Value(f"{name}[{at}]", member.shape) for at, member in enumerate(whole.shape.members)]
        return record([scope.member(at, lambda: change(scope, part)) for at, part in enumerate(parts)])  # noqa: B023

    return scope.guard(value, members)


def _whole(scope: Scope, value: Value, operator: n.Operator) -> Value:
    if operator.arguments and isinstance(between := operator.arguments[0], n.Text):
        result = Value(f"_strings.join({value.code}, {literal(between.value)})", String())
    else:
        result = Value(f"_strings.flatten({value.code})", List(String(optional=False), optional=False), "texts")
    return scope.note(operator, show(operator), "None", result)


def _apply(scope: Scope, value: Value, part: Part) -> Value:
    if isinstance(part, n.Fork):
        return scope.guard(value, lambda inner, text: rules.fork(inner.at(inner.bind(text)), part.branches))
    if part.name != "json":
        value = _as_text(scope, value)
    if scope.traced or len(value.code) > _LONG or value.code.startswith("_dom.text("):
        value = scope.bind(value)
    return scope.guard(value, lambda inner, text: inner.note(part, show(part), text.code, _operator(inner, text, part)))


def _operator(scope: Scope, text: Value, operator: n.Operator) -> Value:
    sure = String(optional=False)
    first = (operator.index or n.Index()).picks == (0,)
    match operator.name, operator.arguments:
        case "json", (n.Text(expression),):
            query = scope.module.constant(f"{scope.field}_query", f"_jsons.Query({literal(expression)})")
            return pick(scope, f"{query}.items(page, {text.code})", operator.index, String(parsed=True), "data")
        case "split", (n.Regex() as written,):
            index = operator.index or n.Index((n.Range(0, None),))
            return pick(scope, f"{steps.regex(scope, written)}.split({text.code})", index, sure, "pieces")
        case "match", (n.Regex() as written,):
            name, shape = steps.regex(scope, written), match_shape(written, embedded.group_names(written))
            if first:
                method = "groups" if isinstance(shape, Record) else "first"
                return Value(f"{name}.{method}({text.code})", shapes.optional(shape), "found")
            return pick(scope, f"{name}.every({text.code})", operator.index, shape, "found")
        case "replace", (n.Regex() as written, n.Text(new)):
            template = embedded.replacement(new, embedded.group_names(written))
            return Value(f"{steps.regex(scope, written)}.replace({text.code}, {literal(template)})", sure)
    return Value(f"_steps.plain(page, {text.code})", sure)
