"""Code for a rule: its alternatives, the heads of its chains, and its forks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce

from ...hel import nodes as n
from ...hel.printer import show
from .. import names, shapes
from ..shapes import String
from . import conditions, operators, paths, patterns
from .python import literal
from .scope import Scope, Value, annotation, pick, record


def choice(scope: Scope, written: n.Choice) -> Value:
    first = chain(scope, written.chains[0])
    if len(written.chains) == 1:
        return first
    name = scope.name(scope.field)
    inners = [scope.nested() for _ in written.chains[1:]]
    others = list(map(chain, inners, written.chains[1:]))
    shape = reduce(shapes.either, [other.shape for other in others], first.shape)
    scope.lines.append(f"{name}: {annotation(shape)} = {first.code}")
    for inner, other in zip(inners, others, strict=True):
        holds_text = name if isinstance(shape, String) else f"any(_strings.leaves({name}))"
        scope.block(f"if not {holds_text}:", inner, f"{name} = {other.code}")
    return Value(name, shape, scope.field)


def chain(scope: Scope, written: n.Chain) -> Value:
    head = written.head
    tail: Sequence[operators.Part] = written.tail
    if scope.repeated and _is_rooted(head) and not _has_anchor(written):
        return _once(scope, written)
    current = scope.place.value if scope.place else None
    match head:
        case n.Path() as path if path.rooted or (current and not isinstance(current.shape, String)):
            run, tail = operators.for_each_string(tail)
            value = paths.follow(scope, path, partial(_ending, path.value, run))
        case n.JsonLd():
            value = scope.shared.get(head) or jsonld(scope, head)
        case n.Text(text):
            value = Value(literal(text), String(optional=False))
        case n.Test(condition):
            code = f'"true" if {conditions.holds(scope, condition)} else "false"'
            value = scope.note(head, show(head), "None", scope.bind(Value(code, String(optional=False), scope.field)))
        case n.Choice():
            value = choice(scope, head)
        case n.Pattern(context, _) if context:
            value = paths.follow(scope, context, lambda inner, node: patterns.matches(inner, head, node, _fence(inner)))
        case n.Pattern():
            value = patterns.matches(scope, head, current or paths.TOP, _fence(scope))
        case _:
            assert current is not None
            value = current
    return operators.cascade(scope, value, tail)


def jsonld(scope: Scope, head: n.JsonLd) -> Value:
    objects, shape = f"_jsons.jsonld(page, {literal(head.type)})", String(parsed=True, optional=False)
    if (head.index or n.Index()).picks == (0,):
        value = Value(f"_jsons.first_jsonld(page, {literal(head.type)})", shapes.optional(shape), head.type)
    else:
        value = pick(scope, f"list({objects})", head.index, shape, head.type)
    return scope.note(head, show(head), "None", value)


def fork(scope: Scope, branches: Sequence[n.Field]) -> Value:
    work = (partial(choice, written=each.choice) for each in branches)
    return record(list(map(partial(branch, scope), range(len(branches)), branches, work)))


def branch(scope: Scope, at: int, written: n.Field, work: Callable[[Scope], Value]) -> Value:
    """One item of a record; a named one gets a variable of its name."""
    if written.name is None:
        return scope.member(at, partial(work, scope))
    inner = replace(scope, field=names.local_name(written.name.text))
    return scope.member(at, lambda: scope.bind(work(inner), inner.field))


def _ending(value: n.Value | None, run: Sequence[operators.Part], scope: Scope, node: Value) -> Value:
    if value:
        return operators.cascade(scope, paths.value_of(scope, value, node), run)
    if run and isinstance(run[0], n.Fork):
        return operators.cascade(scope, fork(scope, run[0].branches), run[1:])
    return node


def _fence(scope: Scope) -> str | None:
    return scope.place.fence if scope.place else None


def _is_rooted(head: n.Node | None) -> bool:
    path = head.context if isinstance(head, n.Pattern) else head
    return isinstance(path, n.JsonLd) or (isinstance(path, n.Path) and path.rooted)


def _has_anchor(written: n.Chain) -> bool:
    """Whether a WHERE condition inside the chain looks at a node outside it."""
    inside = {node.variable for node in n.walk(written) if isinstance(node, n.Index)}
    return any(isinstance(node, n.Path) and node.anchor and node.anchor not in inside for node in n.walk(written))


def _once(scope: Scope, written: n.Chain) -> Value:
    """What starts at the page is the same for every record, so it is worked out for the first only."""
    inner = Scope(scope.module, scope.field)
    value = chain(inner, written)
    name = inner.define(f"{scope.field}_of_page", [], annotation(value.shape), value.code, show(written))
    return scope.note(written, show(written), "None", replace(value, code=f"page.once({name})"))
