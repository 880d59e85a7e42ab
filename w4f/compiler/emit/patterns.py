"""Code for `PATTERN`: the drawn shape as data, and a loop over its matches."""

from __future__ import annotations

from dataclasses import replace

from ...hel import nodes as n
from ...hel.printer import show
from .. import shapes
from . import conditions, paths, python, rules, steps
from .python import literal
from .scope import Scope, Value, record


def matches(scope: Scope, pattern: n.Pattern, context: Value, outer: str | None) -> Value:
    drawn = scope.module.constant(f"{scope.field}_pattern", _part(scope, pattern.root), late=True)
    call = f"_patterns.matches(page, {context.code}, {drawn}, {outer})"
    inner, fence = scope.nested(repeated=True), scope.name("fence")
    targets = [scope.name("match")]
    values: list[Value] = []
    required = _required(pattern.root)
    for node in n.captures(pattern.root):
        shape = shapes.node_of(node.test)
        item = Value(scope.name(steps.hint_for(node.test)), shape if id(node) in required else shapes.optional(shape))
        targets.append(item.code)
        for branch in node.fork.branches if node.fork else ():
            values.append(_capture(inner, len(values), branch, item, fence))
    result = record(values)

    needs_fence = fence in python.names_in(*inner.lines, result.code)
    if needs_fence or scope.traced:
        call = scope.bind(Value(call, shapes.FAULTY, "matches")).code
        elements = f"[each[0] for each in {call}]"
        if needs_fence:
            inner.lines.insert(0, f"{fence} = {paths.fences(scope, elements, outer)}.fence({targets[0]})")
        if scope.traced:
            site = scope.site(pattern.root, "PATTERN " + show(pattern.root.test))
            offered = f"_patterns.candidates(page, {context.code}, {drawn})"
            scope.lines.append(f"page.trace.step({site}, {context.code}, {offered}, {elements}, {drawn})")
    return scope.collect(inner, targets, call, result)


def _capture(scope: Scope, at: int, branch: n.Field, node: Value, fence: str) -> Value:
    def work(scope: Scope) -> Value:
        return scope.guard(node, lambda inner, sure: rules.choice(inner.at(sure, fence), branch.choice))

    return rules.branch(scope, at, branch, work)


def _required(item: n.PatternNode | n.PatternGroup) -> set[int]:
    """The identities of the parts that every match has."""
    return set() if item.optional else {id(item)}.union(*map(_required, item.children))


def _part(scope: Scope, item: n.PatternNode | n.PatternGroup) -> str:
    if isinstance(item, n.PatternGroup):
        arguments = [literal("( … )")]
    else:
        arguments = [literal(show(n.PatternNode(item.test, item.filter))), steps.node_test(scope, item.test)]
    if item.children:
        arguments.append("children=" + python.tuple_of([_part(scope, child) for child in item.children]))
    if isinstance(item, n.PatternNode) and item.filter:
        node = Value("node", shapes.node_of(item.test))
        arguments.append(
            "keep=" + conditions.Filter(replace(scope, anchors={}), item.filter, node).function(with_fence=True)
        )
    arguments += ["captures=True"] * bool(isinstance(item, n.PatternNode) and item.fork)
    arguments += ["optional=True"] * item.optional
    return f"_patterns.Part({', '.join(arguments)})"
