"""Code for records: those of forks, and those of tree patterns."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...hel import nodes as n
from ...hel.printer import show
from .. import names, shapes
from ..plan import operations as op
from . import paths, python, steps
from .block import Block, Operand, record
from .conditions import Filter
from .python import Argument, Assign, Expression, code


def fork(block: Block, operation: op.MakeRecord) -> Operand:
    return record([block.member(at, partial(_branch, block, each)) for at, each in enumerate(operation.branches)])


def _branch(block: Block, branch: op.Branch) -> Operand:
    """One member of a record, which is `None` if the focus is. A named one gets a variable of its name."""
    if branch.name is not None:
        block = replace(block, field=names.local_name(branch.name))
    focus, fence = block.focus
    value = block.guard(focus, lambda inner, sure: inner.at(sure, fence).write(branch.value))
    return value if branch.name is None else block.bind(value, block.field)


def matches(block: Block, operation: op.MatchPattern) -> Operand:
    """The pattern as data, and a loop over its matches."""
    root, (context, outer) = operation.root, block.focus
    pattern = block.module.constant(f"{block.field}_pattern", _part(block, root), late=True)
    found = code("_patterns.matches(page, node, pattern, fence)", node=context.code, pattern=pattern, fence=outer)
    inner, fence = block.nested(), block.variable("fence")
    targets = [block.variable("match")]
    values: list[Operand] = []
    for test, taken, optional in _captures(root):
        node = Operand(block.variable(steps.hint_for(test)), replace(shapes.node_of(test), optional=optional))
        targets.append(node.code)
        for branch in taken.branches:
            values.append(inner.member(len(values), partial(_branch, inner.at(node, fence), branch)))
    result = record(values)

    needs_fence = inner.uses(fence, result.code)
    if needs_fence or block.traced:
        found = block.store(found, "matches")
        elements = code("[each[0] for each in found]", found=found)
        if needs_fence:
            inner.statements.insert(0, Assign(fence, paths.fence_of(targets[0], paths.fences(block, elements, outer))))
        if block.traced:
            assert root.test is not None
            site = block.site(root.origin, "PATTERN " + show(root.test))
            offered = code("_patterns.candidates(page, node, pattern)", node=context.code, pattern=pattern)
            block.statements.append(
                python.call(code("page.trace.step"), site, context.code, offered, elements, pattern)
            )
    return block.collect(inner, targets, found, result)


def _captures(part: op.PatternPart, optional: bool = False) -> Iterator[tuple[n.NodeTest, op.MakeRecord, bool]]:
    """For each node that has a fork, in written order: its test, its record, and whether a match may lack it."""
    optional = optional or part.optional
    if part.test and part.record:
        yield part.test, part.record, optional
    for child in part.children:
        yield from _captures(child, optional)


def _part(block: Block, part: op.PatternPart) -> Expression:
    arguments: list[Argument] = ["( … )"]
    if isinstance(part.origin, n.PatternNode):
        arguments = [show(n.PatternNode(part.origin.test, part.origin.filter)), steps.argument(block, part.test)]
    keywords: dict[str, Argument] = {}
    if part.children:
        keywords["children"] = python.tuple_of([_part(block, child) for child in part.children])
    if part.test and part.filter:
        node = Operand(python.name("node"), shapes.node_of(part.test))
        keywords["keep"] = Filter(replace(block, anchors={}), part.filter, node).function(with_fence=True)
    if part.record:
        keywords["captures"] = True
    if part.optional:
        keywords["optional"] = True
    return python.call(code("_patterns.Part"), *arguments, **keywords)
