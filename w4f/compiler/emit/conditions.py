"""Code for conditions, and for the filters that are made of them."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from ...hel import nodes as n
from ...hel.printer import show
from .. import plan, shapes
from . import paths, python, rules, steps
from .python import literal
from .scope import Scope, Value

_OPPOSITE = {"==": "!=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


class Filter:
    """A condition on `item`: one expression where that is enough, and otherwise a function of its own."""

    def __init__(self, outer: Scope, condition: n.Condition, item: Value) -> None:
        self._item, self._condition = item.code, condition
        anchors = [(place.value.code, place.fence) for place in outer.anchors.values()]
        self._scope = outer.helper([item.code, *(name for pair in anchors for name in pair if name)])
        self._fence = self._scope.name("fence")
        self._code = holds(self._scope.at(item, self._fence), condition)
        used = python.names_in(*self._scope.lines, self._code)
        self._anchors = {name: "Any" for pair in anchors for name in pair if name in used and name.isidentifier()}
        self.needs_fence = self._fence in used
        self.needs_only_the_node = not (self.needs_fence or self._anchors)

    def function(self, *, with_fence: bool = False) -> str:
        """The name of a function of the page, the node, its fence if need be, and the anchors that it uses."""
        parameters = [f"{self._item}: Any", *[f"{self._fence}: _flow.Fence"] * (self.needs_fence or with_fence)]
        parameters += [f"{name}: Any" for name in self._anchors]
        hint = f"{self._scope.field}_filter"
        return self._scope.define(hint, parameters, "bool", self._code, f"{{{show(self._condition)}}}")

    def call(self, fence: str) -> str:
        if not self._scope.lines and not self.needs_fence:
            return self._code
        return f"{self.function()}({', '.join(['page', self._item, *[fence] * self.needs_fence, *self._anchors])})"


def holds(scope: Scope, condition: n.Condition, want: bool = True) -> str:
    """An expression of type bool that tells whether the condition comes out as `want`."""
    if isinstance(condition, n.Not):
        return holds(scope, condition.operand, not want)
    if isinstance(condition, n.Comparison):
        return _comparison(scope, condition, want)
    word = "and" if isinstance(condition, n.And) == want else "or"
    parts = [_bracketed(holds(scope, condition.operands[0], want), word)]
    outcome = None
    for operand in condition.operands[1:]:
        inner = scope.nested()
        code = holds(inner, operand, want)
        if not inner.lines:
            parts.append(_bracketed(code, word))
            continue
        # The operand needs statements, which must not run once the outcome is known.
        outcome = outcome or scope.name("passes")
        if parts != [outcome]:
            scope.lines.append(f"{outcome} = {f' {word} '.join(parts)}")
        scope.block(f"if {'not ' * (word == 'or')}{outcome}:", inner, f"{outcome} = {code}")
        parts = [outcome]
    return f" {word} ".join(dict.fromkeys(parts))


def _bracketed(code: str, word: str) -> str:
    return f"({code})" if {"and": "or", "or": "and"}[word] in python.names_in(code) else code


def _comparison(scope: Scope, comparison: n.Comparison, want: bool) -> str:
    operand, relation, written = comparison.operand, comparison.relation, comparison.literal
    if relation in ("!=", "!~"):
        relation, want = "=" + relation[1], not want
    path = operand.head if isinstance(operand.head, n.Path) and not operand.tail else None
    ending = path.value if path else None
    scope = replace(scope, traced=False)
    counted = ending.argument if path and ending and not path.steps and not path.anchor else None
    if isinstance(counted, n.Tag) and isinstance(written, n.Number) and scope.place and relation:
        count = paths.count_of(scope.place.value, counted)
        return f"{count} {relation if want else _OPPOSITE[relation]} {_number(written)}"
    value = rules.chain(scope, operand)
    is_there = path is not None and (ending is None or ending.name == "getAttr")

    if isinstance(value.shape, shapes.List | shapes.Record):
        item, found = scope.name("item"), f"_strings.leaves({value.code})"
        if written is None:
            test = "True" if is_there else item
        elif isinstance(written, n.Number):
            found, test = f"map({_numbers(scope)}.or_none, {found})", _compares(item, relation, written, True)
        else:
            test = _matches(scope, item, relation, written, True)
        every = found if test == item else f"{test} for {'_' if test == 'True' else item} in {found}"
        return f"{'not ' * (not want)}any({every})"
    if written is None and is_there:
        if not value.shape.optional:
            return str(want)
        return f"{_operand(scope, value)} is {'not ' * want}None"
    if written is None:
        return f"bool({value.code})" if want else f"not {_operand(scope, value)}"
    if isinstance(written, n.Number):
        number = scope.bind(Value(f"{_numbers(scope)}.or_none({value.code})", shapes.FAULTY, "number")).code
        return _compares(number, relation, written, want)
    if not value.shape.optional or relation == "==":
        return _matches(scope, _operand(scope, value), relation, written, want)
    text = scope.bind(value).code
    there = f"{text} is not None and" if want else f"{text} is None or"
    return f"{there} {_matches(scope, text, relation, written, want)}"


def _operand(scope: Scope, value: Value) -> str:
    return scope.bind(value).code if "if" in python.names_in(value.code) else value.code


def _matches(scope: Scope, text: str, relation: str | None, written: n.Text | n.Regex, want: bool) -> str:
    if relation == "==" and isinstance(written, n.Text):
        return f"{text} {'==' if want else '!='} {literal(written.value)}"
    if sought := plan.plain_text(written):
        return f"{literal(sought)} {'not ' * (not want)}in {text}"
    return f"{steps.regex(scope, written)}.search({text}) is {'not ' * want}None"


def _compares(number: str, relation: str | None, written: n.Number, want: bool) -> str:
    test = f"{number} {relation if want else _OPPOSITE[relation or '']} {_number(written)}"
    return f"{number} is not None and {test}" if want else f"{number} is None or {test}"


def _number(written: n.Number) -> str:
    number = Decimal(written.text)
    return str(int(number)) if number == int(number) else f'Decimal("{number:f}")'


def _numbers(scope: Scope) -> str:
    return scope.module.expression(scope.module.numbers)
