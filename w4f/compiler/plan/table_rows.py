"""Finds the steps that pick the rows of which `.cell` makes records, since header rows must not be among those."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...hel import nodes as n
from . import operations as op


def mark_row_steps(operation: op.Operation) -> op.Operation:
    """Sets `Find.cells_by`. A condition, and a path that goes through `thead`, see every row."""
    if isinstance(operation, op.Find | op.Compare):
        return operation
    if not isinstance(operation, op.Walk):
        return op.map_children(operation, mark_row_steps)
    steps = list(operation.steps)
    for at, step in enumerate(steps):
        if _names_the_header(step):
            return replace(operation, steps=tuple(steps))
        columns = list(_columns(steps[at + 1 :], operation.then))
        if columns and (step.many or (step.index and not step.filter)):
            by_position = all(isinstance(column, n.Number) for column in columns)
            steps[at] = replace(step, cells_by="position" if by_position else "name")
    return replace(operation, steps=tuple(steps), then=mark_row_steps(operation.then))


def _names_the_header(step: op.Find) -> bool:
    if isinstance(step.argument, n.Css):
        return "thead" in step.argument.selector.lower()
    return step.argument == n.Tag("thead")


def _columns(steps: Sequence[op.Find], then: op.Operation) -> Iterator[n.Node | None]:
    """The argument of each `.cell` that starts from the node before these steps."""
    if steps:
        if steps[0].axis == "cell":
            yield steps[0].argument
    elif isinstance(then, op.Walk):
        if then.start == op.Current():
            yield from _columns(then.steps, then.then)
    elif not isinstance(then, op.MatchPattern | op.Compare):
        for child in op.children(then):
            yield from _columns((), child)
