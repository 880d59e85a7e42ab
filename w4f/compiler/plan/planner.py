"""Turns the syntax tree of a checked rule into operations, just as it is written."""

from __future__ import annotations

from dataclasses import replace
from enum import Enum, auto

from ...hel import nodes as n
from ...hel.vocabulary import OPERATORS, SOURCES, VALUES
from ..formats import is_page_address
from ..selectors import as_in_a_browser
from . import operations as op

_POSITIVE = {"!=": "==", "!~": "=~"}


class FocusKind(Enum):
    """What the focus is where a part of a rule stands."""

    PAGE = auto()
    NODE = auto()
    STRING = auto()


def branch(field: n.Field, focus: FocusKind = FocusKind.PAGE) -> op.Branch:
    """A rule, or a branch of a fork."""
    return op.Branch(field.name.text if field.name else None, _choice(field.choice, focus), origin=field)


def path(written: n.Path) -> op.Walk:
    """The steps of a path, without its value."""
    start: op.Operation = op.Anchor(written.anchor) if written.anchor else op.Current()
    if written.rooted:
        # A selector can find html itself, and a tag cannot: `table` is `html..table`.
        start = op.Root() if isinstance(written.steps[0].argument, n.Tag) else op.Top()
    steps = (_step(step, leads=written.rooted and at == 0) for at, step in enumerate(written.steps))
    return op.Walk(start, tuple(steps))


def _step(step: n.Step, leads: bool) -> op.Find:
    argument = _css(step.argument) if isinstance(step.argument, n.Css) else step.argument
    return op.Find(step.axis, argument, _filter(step.filter), step.index, leads=leads, origin=step)


def _css(test: n.Css) -> n.Css:
    return replace(test, selector=as_in_a_browser(test.selector))


def _choice(choice: n.Choice, focus: FocusKind) -> op.Operation:
    alternatives = tuple(_chain(chain, focus) for chain in choice.chains)
    return alternatives[0] if len(alternatives) == 1 else op.FirstOf(alternatives)


def _chain(chain: n.Chain, focus: FocusKind) -> op.Pipe:
    head, tail = chain.head, chain.tail
    if isinstance(head, n.Path) and is_page_address(head):
        return op.Pipe(op.Apply(VALUES["getUrl"], origin=head.value or head), tuple(map(_stage, tail)), origin=chain)
    if isinstance(head, n.Path) and (head.rooted or focus is not FocusKind.STRING):
        walk = path(head)
        if head.value:
            arguments = (head.value.argument,) if head.value.argument else ()
            walk = replace(walk, then=op.Apply(VALUES[head.value.name], arguments, head.value.index, origin=head.value))
        elif tail and isinstance(tail[0], n.Fork):
            walk, tail = replace(walk, then=_record(tail[0], FocusKind.NODE)), tail[1:]
        # What is done to each string is done where the string is found, which saves a second loop.
        each, rest = op.split_stages(tuple(map(_stage, tail)))
        if walk.then != op.Current():
            walk = replace(walk, then=op.Pipe(walk.then, each))
        return op.Pipe(walk, rest, origin=chain)
    return op.Pipe(_head(head, focus), tuple(map(_stage, tail)), origin=chain)


def _head(head: n.Node | None, focus: FocusKind) -> op.Operation:
    match head:
        case n.JsonLd(type_, index, word):
            return op.Apply(SOURCES[word], (n.Text(type_),), index, origin=head)
        case n.Text(text):
            return op.Constant(text)
        case n.Test(condition):
            return op.Truth(_condition(condition, focus), origin=head)
        case n.Choice():
            return _choice(head, focus)
        case n.CallExpression(_, arguments):
            read = ((each.name.text, each.value) for each in arguments if isinstance(each.value, n.Choice))
            return op.MakeCall(tuple(op.Branch(name, _choice(value, focus)) for name, value in read), origin=head)
        case n.Pattern(context, root):
            matches = op.MatchPattern(_pattern_part(root))
            if context:
                return replace(path(context), then=matches)
            return op.Walk(op.Top(), then=matches) if focus is FocusKind.PAGE else matches
        case None if focus is FocusKind.PAGE:
            return op.PageData()
    return op.Current()


def _stage(part: n.Stage) -> op.Stage:
    if isinstance(part, n.Fragment):
        return op.ReadHtml(_chain(part.chain, FocusKind.NODE))
    if isinstance(part, n.Fork):
        return _record(part, FocusKind.STRING)
    return op.Apply(OPERATORS[part.name], part.arguments, part.index, origin=part)


def _record(fork: n.Fork, focus: FocusKind) -> op.MakeRecord:
    return op.MakeRecord(tuple(branch(each, focus) for each in fork.branches))


def _pattern_part(item: n.PatternNode | n.PatternGroup) -> op.PatternPart:
    children = tuple(map(_pattern_part, item.children))
    if isinstance(item, n.PatternGroup):
        return op.PatternPart(None, None, None, children, item.optional, origin=item)
    record = _record(item.fork, FocusKind.NODE) if item.fork else None
    test = _css(item.test) if isinstance(item.test, n.Css) else item.test
    return op.PatternPart(test, _filter(item.filter), record, children, item.optional, origin=item)


def _filter(condition: n.Condition | None) -> op.Operation | None:
    return replace(_condition(condition, FocusKind.NODE), origin=condition) if condition else None


def _condition(condition: n.Condition, focus: FocusKind, negated: bool = False) -> op.Operation:
    """Each NOT is moved down to the comparisons."""
    if isinstance(condition, n.Not):
        return _condition(condition.operand, focus, not negated)
    if isinstance(condition, n.And | n.Or):
        operands = tuple(_condition(each, focus, negated) for each in condition.operands)
        return op.Junction("and" if isinstance(condition, n.And) != negated else "or", operands)

    operand, relation, literal = condition.operand, condition.relation, condition.literal
    if relation in _POSITIVE:
        relation, negated = _POSITIVE[relation], not negated
    match operand, relation, literal:
        case n.Chain(n.Path(_, None | n.Value("getAttr")), ()), None, _:
            relation = "exists"
        case n.Chain(n.Path((), n.Value("numberOf", n.Tag() as tag), anchor=None), ()), str(
            counted
        ), n.Number() as number:
            return op.CompareCount(tag, counted, number, negated)
    return op.Compare(_chain(operand, focus), relation or "has text", literal, negated)
