"""Rewrites a rule's WHERE as the filters that it stands for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from ...hel import nodes as n
from ...hel.diagnostics import Report, suggest
from ...hel.printer import show

_N = TypeVar("_N", bound=n.Node)
Steps = tuple[n.Step, ...]


def without_where(rule: n.Field, report: Report) -> n.Field:
    """Variables stay in their indices, since a condition on an inner one may have a path from an outer one."""
    prefixes: dict[str, Steps] = {}
    for steps in _declarations(rule.choice, ()):
        name = _variable(steps[-1]) or ""
        if name in prefixes:
            report.twice(steps[-1], prefixes[name][-1], f"the index variable {name}")
        prefixes.setdefault(name, steps)
    declared = {id(steps[-1].index) for steps in _declarations(rule.choice, ())}
    for node in n.walk(rule.choice):
        if isinstance(node, n.Index) and node.variable and id(node) not in declared:
            report.error(node, f"the index variable {node.variable} cannot stand here", "only a rule's steps take one")

    filters: dict[str, list[n.Condition]] = {}
    for condition in _conjuncts(rule.where):
        if placed := _place(condition, prefixes, report):
            filters.setdefault(placed[0], []).append(placed[1])
    named = {node.variable for node in n.walk(rule.where) if isinstance(node, n.Index)} if rule.where else set()
    for name, steps in prefixes.items():
        if name not in named:
            hint = f"end the rule with WHERE {show(n.Path(_as_repeated(steps), rooted=True))}…, or leave {name} out"
            report.error(steps[-1].index or steps[-1], f"the index variable {name} has no condition", hint)

    def add_filter(node: n.Node) -> n.Node:
        if isinstance(node, n.Step) and (added := filters.get(_variable(node) or "")):
            conditions = (node.filter, *added) if node.filter else tuple(added)
            return replace(node, filter=conditions[0] if len(conditions) == 1 else n.And(conditions, span=node.span))
        return node

    return replace(rule, choice=_rewritten(rule.choice, add_filter) if filters else rule.choice, where=None)


def _variable(step: n.Step) -> str | None:
    return step.index.variable if step.index else None


def _declarations(choice: n.Choice, before: Steps) -> Iterator[Steps]:
    """For each step that has a variable, the steps from the start of the rule up to it."""
    for chain in choice.chains:
        path = chain.head.context if isinstance(chain.head, n.Pattern) else chain.head
        steps = before
        if isinstance(path, n.Choice):
            yield from _declarations(path, before)
        elif isinstance(path, n.Path):
            steps = () if path.rooted else before
            for step in path.steps:
                steps += (step,)
                if _variable(step):
                    yield steps
        for part in chain.tail:
            for branch in part.branches if isinstance(part, n.Fork) else ():
                yield from _declarations(branch.choice, steps)


def _conjuncts(condition: n.Condition | None) -> list[n.Condition]:
    if isinstance(condition, n.And):
        return [each for operand in condition.operands for each in _conjuncts(operand)]
    return [condition] if condition else []


def _operands(condition: n.Condition) -> list[n.Chain]:
    match condition:
        case n.Not(operand):
            return _operands(operand)
        case n.And(operands) | n.Or(operands):
            return [chain for operand in operands for chain in _operands(operand)]
    return [condition.operand]


def _place(condition: n.Condition, prefixes: dict[str, Steps], report: Report) -> tuple[str, n.Condition] | None:
    """The variable that a condition belongs to, and the condition as its filter."""
    errors = report.errors
    anchors: dict[int, str] = {}
    for chain in _operands(condition):
        path = chain.head
        if path is None or (isinstance(path, n.Path) and not path.rooted):
            report.error(chain, "a path after WHERE starts where the rule does", "repeat the rule's path, or use {…}")
        elif isinstance(path, n.Path) and (anchor := _anchor(path, prefixes, report)):
            anchors[id(path)] = anchor
    if report.errors > errors:
        return None
    if not anchors:
        report.error(condition, "this condition names no index variable", "write [i] on the step that it is to filter")
        return None
    owner = max(anchors.values(), key=lambda name: len(prefixes[name]))
    if apart := [name for name in anchors.values() if name not in map(_variable, prefixes[owner])]:
        report.error(condition, f"{apart[0]} and {owner} lie in different branches", "give each its own condition")
        return None

    def shorten(node: n.Node) -> n.Node:
        if isinstance(node, n.Path) and (anchor := anchors.get(id(node))):
            rest = node.steps[len(prefixes[anchor]) :]
            return n.Path(rest, node.value, anchor=None if anchor == owner else anchor, span=node.span)
        return node

    return owner, _rewritten(condition, shorten)


def _anchor(path: n.Path, prefixes: dict[str, Steps], report: Report) -> str | None:
    """The last variable that the path names."""
    named = [(at, name) for at, step in enumerate(path.steps) if (name := _variable(step))]
    if not named:
        return None
    at, name = named[-1]
    if name not in prefixes:
        report.error(path.steps[at], f"the rule has no index variable {name}", suggest(name, prefixes))
        return None
    written, prefix = path.steps[: at + 1], prefixes[name]
    if len(written) != len(prefix) or not all(map(_repeats, written, prefix)):
        hint = f"write {show(n.Path(_as_repeated(prefix), rooted=True))}"
        report.error(path, f"this path does not repeat the rule's up to the index variable {name}", hint)
        return None
    return name


def _repeats(written: n.Step, step: n.Step) -> bool:
    mine, theirs = written.index or n.Index(), step.index or n.Index()
    same_index = mine == theirs or (mine.variable is not None and mine == n.Index(variable=theirs.variable))
    same_nodes = (written.axis, written.argument) == (step.axis, step.argument)
    return same_index and same_nodes and written.filter in (None, step.filter)


def _as_repeated(steps: Steps) -> Steps:
    return tuple(replace(step, index=n.Index(variable=name)) if (name := _variable(step)) else step for step in steps)


def _rewritten(node: _N, change: Callable[[n.Node], n.Node]) -> _N:
    """The tree with each node that `change` alters replaced; what lies below such a node stays."""
    changed: Any = change(node)
    if changed is node:
        members: dict[str, Any] = {}
        for name, member in vars(node).items():
            if isinstance(member, n.Node):
                members[name] = _rewritten(member, change)
            elif type(member) is tuple and member and isinstance(member[0], n.Node):
                members[name] = tuple(_rewritten(each, change) for each in member)
        changed = replace(node, **members)
    result: _N = changed
    return result
