"""Code for conditions, and for the filters that are made of them."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from ...hel import nodes as n
from ...hel.printer import show
from .. import shapes
from ..plan import operations as op
from . import python, steps
from .block import ANY, NONE, PAGE, Block, Operand
from .python import Assign, Expression, If, Precedence, code

_OPPOSITE = {"==": "!=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


class Filter:
    """A condition on `item`: one expression where that is enough, and otherwise a function of its own."""

    def __init__(self, outer: Block, condition: op.Operation, item: Operand) -> None:
        self._item = item.code
        self._condition = condition
        anchors = [each for focus in outer.anchors.values() for each in (focus.value.code, focus.fence) if each.is_name]
        self._block = replace(outer.helper(), anchors=outer.anchors)
        self._block.taken.update(each.text for each in (item.code, *anchors))
        self._fence = self._block.variable("fence")
        self._result = holds(self._block.at(item, self._fence), condition)
        self._anchors = [each for each in dict.fromkeys(anchors) if self._block.uses(each, self._result)]
        self.needs_fence = self._block.uses(self._fence, self._result)
        self.needs_only_the_node = not (self.needs_fence or self._anchors)

    def function(self, *, with_fence: bool = False) -> Expression:
        """The name of a function of the page, the node, its fence if need be, and the anchors that it uses."""
        parameters = [python.parameter(self._item, ANY)]
        if self.needs_fence or with_fence:
            parameters.append(python.parameter(self._fence, code("_flow.Fence")))
        parameters += [python.parameter(each, ANY) for each in self._anchors]
        doc = "{" + show(self._condition.origin) + "}"
        return self._block.define(f"{self._block.field}_filter", parameters, code("bool"), self._result, doc)

    def call(self, fence: Expression = NONE) -> Expression:
        """Whether the item passes."""
        if self.needs_fence:
            return python.call(self.function(), PAGE, self._item, fence, *self._anchors)
        if self._block.statements:
            return python.call(self.function(), PAGE, self._item, *self._anchors)
        return self._result


def holds(block: Block, condition: op.Operation) -> Expression:
    """An expression of type bool that tells whether the condition holds."""
    match condition:
        case op.Junction():
            return _junction(block, condition)
        case op.CompareCount(tag, relation, number, negated):
            count = code("len(children)", children=steps.children(block.focus.value, tag).listed)
            return python.comparison(count, _OPPOSITE[relation] if negated else relation, _number(number))
    assert isinstance(condition, op.Compare)
    block = replace(block, traced=False)
    value = block.write(condition.operand)
    if isinstance(value.shape, shapes.List | shapes.RecordShape):
        return _any_string(block, condition, value)
    return _one_string(block, condition, value)


def _junction(block: Block, junction: op.Junction) -> Expression:
    operator = junction.operator
    parts = [holds(block, junction.operands[0])]
    outcome = None
    for operand in junction.operands[1:]:
        inner = block.nested()
        part = holds(inner, operand)
        if not inner.statements:
            parts.append(part)
            continue
        # The operand needs statements, which must not run once the outcome is known.
        outcome = outcome or block.variable("passes")
        if parts != [outcome]:
            block.statements.append(Assign(outcome, python.junction(operator, parts)))
        is_open = outcome if operator == "and" else code("not outcome", outcome=outcome)
        block.statements.append(If(is_open, [*inner.statements, Assign(outcome, part)]))
        parts = [outcome]
    return python.junction(operator, list(dict.fromkeys(parts)))


def _any_string(block: Block, compare: op.Compare, value: Operand) -> Expression:
    item, strings = block.variable("item"), code("_strings.leaves(value)", value=value.code)
    positive = replace(compare, negated=False)
    if compare.relation == "exists":
        found = code("any(True for _ in strings)", strings=strings)
    elif compare.relation == "has text":
        found = code("any(strings)", strings=strings)
    else:
        if isinstance(compare.literal, n.Number):
            strings = code("map(read, strings)", read=_number_reader(block), strings=strings)
            test = _number_test(item, positive, compare.literal)
        else:
            test = _text_test(block, item, positive)
        found = code("any(test for item in strings)", test=test, item=item, strings=strings)
    return code("not found", found=found) if compare.negated else found


def _one_string(block: Block, compare: op.Compare, value: Operand) -> Expression:
    negated = compare.negated
    if compare.relation == "exists":
        if not value.shape.optional:
            return python.literal(not negated)
        return code("value is None" if negated else "value is not None", value=_simple(block, value))
    if compare.relation == "has text":
        return code("not value", value=_simple(block, value)) if negated else code("bool(value)", value=value.code)
    if isinstance(compare.literal, n.Number):
        number = block.store(python.call(_number_reader(block), value.code), "number")
        return _number_test(number, compare, compare.literal)
    if not value.shape.optional or compare.relation == "==":
        return _text_test(block, _simple(block, value), compare)
    text = block.bind(value).code
    return _unless_none(text, _text_test(block, text, compare), negated)


def _simple(block: Block, value: Operand) -> Expression:
    """The value as an operand that reads well."""
    return block.bind(value).code if value.code.precedence is Precedence.CONDITIONAL else value.code


def _text_test(block: Block, text: Expression, compare: op.Compare) -> Expression:
    sought = compare.literal
    if compare.relation == "==":
        template = "text != sought" if compare.negated else "text == sought"
    elif compare.relation == "contains":
        template = "sought not in text" if compare.negated else "sought in text"
    else:
        template = "sought.search(text) is None" if compare.negated else "sought.search(text) is not None"
        sought = n.Regex(sought.value) if isinstance(sought, n.Text) else sought
    return code(template, text=text, sought=steps.argument(block, sought))


def _number_test(number: Expression, compare: op.Compare, written: n.Number) -> Expression:
    relation = _OPPOSITE[compare.relation] if compare.negated else compare.relation
    return _unless_none(number, python.comparison(number, relation, _number(written)), compare.negated)


def _unless_none(value: Expression, test: Expression, negated: bool) -> Expression:
    """No comparison holds for a missing value, so its negation does."""
    return code("value is None or test" if negated else "value is not None and test", value=value, test=test)


def _number(written: n.Number) -> Expression:
    number = Decimal(written.text)
    return python.literal(int(number)) if number == int(number) else code("Decimal(digits)", digits=f"{number:f}")


def _number_reader(block: Block) -> Expression:
    return python.attribute(block.module.shared_data(block.module.numbers), "or_none")
