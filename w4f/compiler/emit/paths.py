"""Code for a walk: its steps with their filters, indices and fences."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...hel import nodes as n
from ...hel.printer import show_step
from ...hel.vocabulary import STEPS
from .. import names, shapes
from ..plan import operations as op
from . import python, steps
from .block import Block, Focus, Operand, pick
from .conditions import Filter
from .python import Assign, Expression, code
from .steps import Candidates


def walk(block: Block, operation: op.Walk) -> Operand:
    match operation.start:
        case op.Current():
            start = block.focus
        case op.Anchor(variable):
            start = block.anchors[variable]
        case other:
            start = Focus(block.write(other))
    return _steps(block, operation.steps, start, operation.then)


def fences(block: Block, candidates: Expression, outer: Expression) -> Expression:
    """The variable that gives each of the candidates its fence."""
    return block.store(code("_flow.Items(page, candidates, outer)", candidates=candidates, outer=outer), "fences")


def fence_of(item: Expression, among: Expression) -> Expression:
    return code("fences.fence(item)", fences=among, item=item)


def _steps(block: Block, todo: Sequence[op.Find], start: Focus, then: op.Operation) -> Operand:
    node, fence = start
    for at, step in enumerate(todo):
        if step.axis == "until":
            return _until(block, step, Focus(block.bind(node), fence), todo[at + 1 :], then)
        if step.many:
            return block.guard(node, partial(_many, step=step, fence=fence, rest=todo[at + 1 :], then=then))
        node = block.bind(block.guard(node, partial(_one, step=step, fence=fence)))
        if step.variable:
            block = replace(block, anchors={**block.anchors, step.variable: Focus(node.certain, fence)})
    return block.guard(node, lambda inner, sure: inner.at(sure, fence).write(then))


def _until(block: Block, step: op.Find, start: Focus, rest: Sequence[op.Find], then: op.Operation) -> Operand:
    """The fence is moved only if what follows turns out to need it."""
    node, moved, position = start.value, block.variable("fence"), len(block.statements)
    result = _steps(block, rest, Focus(node, moved), then)
    if block.uses(moved, result.code):
        fence = code(STEPS["until"].code, node=node.code, test=steps.step_argument(block, step), fence=start.fence)
        if node.shape.optional:
            fence = code("None if node is None else fence", node=node.code, fence=fence)
        block.statements.insert(position, Assign(moved, fence))
    return result


def _one(block: Block, node: Operand, step: op.Find, fence: Expression) -> Operand:
    """A step that picks one node."""
    position = (step.index or n.Index()).picks[0]
    assert isinstance(position, int)
    found = _kept(block, step, node, fence)
    if step.axis == "cell" and step.index is None and not found.first:
        picked = code("_tables.only(cells, column)", cells=found.listed, column=steps.step_argument(block, step))
    elif position == 0 and found.first:
        picked = found.first
    elif position == 0 and found.lazy:
        picked = code("next(found, None)", found=found.lazy)
    elif position > 0 and found.lazy:
        picked = code(
            "_at(_steps.take(found, count), position)", found=found.lazy, count=position + 1, position=position
        )
    else:
        picked = code("_at(found, position)", found=found.listed, position=position)
    if step.cells_by:
        picked = code("_header_rows.checked(page, row, by_name=by_name)", row=picked, by_name=step.cells_by == "name")
    shape = shapes.optional(shapes.found_by(step.axis, step.argument))
    return _noted(block, step, node, fence, Operand(picked, shape, steps.hint_for(step.argument)))


def _many(
    block: Block, node: Operand, step: op.Find, fence: Expression, rest: Sequence[op.Find], then: op.Operation
) -> Operand:
    """A step that picks a list, with the loop over it."""
    assert step.index is not None
    inner = block.nested()
    candidate = shapes.found_by(step.axis, step.argument)
    shape = shapes.picked(step.index, candidate)
    assert isinstance(shape, shapes.List)
    # A cell's table is looked up before the loop's own code is written, which may then use it.
    found = steps.candidates(block, step, node, fence)
    item = Operand(block.variable(steps.hint_for(step.argument)), shape.item)
    own_fence = block.variable("fence")
    if step.variable:
        inner = replace(inner, anchors={**block.anchors, step.variable: Focus(item.certain, own_fence)})
    result = _steps(inner, rest, Focus(item, own_fence), then)
    if inner.uses(own_fence, result.code):
        among = fences(block, block.store(found.listed, "candidates"), fence)
        inner.statements.insert(0, Assign(own_fence, fence_of(item.code, among)))
    else:
        block.taken.discard(own_fence.text)

    passing = _kept(block, step, node, fence, item.code)
    is_only_looped_over = step.index.picks == n.EVERY.picks and not block.traced and result.code != item.code
    is_only_looped_over = is_only_looped_over and not step.cells_by
    kept = passing.every if is_only_looped_over and passing.listed not in block.known else passing.listed
    picked = pick(block, block.known.get(kept, kept), step.index, candidate, "nodes")
    if step.cells_by:
        template = "_header_rows.data_rows(page, rows, by_name=by_name)"
        picked = replace(picked, code=code(template, rows=picked.code, by_name=step.cells_by == "name"))
    return block.collect(inner, [item.code], _noted(block, step, node, fence, picked).code, result)


def _kept(block: Block, step: op.Find, node: Operand, fence: Expression, item: Expression | None = None) -> Candidates:
    """The candidates that pass the step's filter, in which each is called `item`."""
    if step.filter is None:
        return steps.candidates(block, step, node, fence)
    item = item or python.name(names.unused(names.local_name(steps.hint_for(step.argument)), block.taken))
    test = Filter(block, step.filter, Operand(item, shapes.found_by(step.axis, step.argument)))
    if step.axis in STEPS and STEPS[step.axis].filtering_code and test.needs_only_the_node:
        return steps.candidates(block, step, node, fence, keep=test.function())
    found = steps.candidates(block, step, node, fence)
    if test.needs_fence:
        every = block.store(found.listed, "candidates")
        passes = test.call(fence_of(item, fences(block, every, fence)))
    else:
        every = (steps.selected(step, node) or found).every
        passes = test.call()
    placeholders = {"item": item, "every": every, "passes": passes}
    lazy = None if step.many else code("(item for item in every if passes)", **placeholders)
    return Candidates(code("[item for item in every if passes]", **placeholders), lazy=lazy)


def _noted(block: Block, step: op.Find, node: Operand, fence: Expression, picked: Operand) -> Operand:
    """Tells the trace hook, if there is one, what the step was offered and what it picked."""
    if block.traced:
        assert isinstance(step.origin, n.Step)
        picked = block.bind(picked)
        site = block.site(step.origin, show_step(step.origin, step.leads))
        offered = steps.candidates(block, step, node, fence).every
        block.statements.append(python.call(code("page.trace.step"), site, node.code, offered, picked.code))
    return picked
