"""Code for paths: steps with their filters, indices and fences, and the value at the end."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

from ...hel import nodes as n
from ...hel.printer import show, show_step
from .. import names, shapes
from ..shapes import List, String, TreeNode
from . import conditions, python, steps
from .python import literal
from .scope import Place, Scope, Value, pick

# Writes the code for what follows a path, given a scope whose place is the path's node.
Then: TypeAlias = Callable[[Scope, Value], Value]
ROOT = Value("page.root", TreeNode("html", optional=False), "html")
TOP = Value("page.top", TreeNode("*", optional=False), "document")
_EVERY = n.Index((n.Range(0, None),))


def follow(scope: Scope, path: n.Path, then: Then) -> Value:
    if not path.rooted:
        place = scope.anchors[path.anchor] if path.anchor else scope.place
        assert place is not None
        return _steps(scope, path.steps, place, then)
    for length in range(len(path.steps), 0, -1):
        if known := scope.shared.get(path.steps[:length]):
            return _steps(scope, path.steps[length:], Place(known), then)
    first = path.steps[0]
    # A selector can find html itself, and a tag cannot: `table` is `html..table`.
    return _steps(scope, path.steps, Place(ROOT if isinstance(first.argument, n.Tag) else TOP), then, first)


def _steps(scope: Scope, todo: Sequence[n.Step], place: Place, then: Then, first: n.Step | None = None) -> Value:
    node, fence = place
    for at, step in enumerate(todo):
        if step.axis == "until":
            return _until(scope, step, Place(scope.bind(node), fence), todo[at + 1 :], then)
        if step.many:
            rest = todo[at + 1 :]
            return scope.guard(node, lambda inner, sure: _many(inner, step, sure, fence, rest, then, step is first))  # noqa: B023
        else:
            node = scope.guard(node, lambda inner, sure: _one(inner, step, sure, fence, step is first))  # noqa: B023
            node = scope.bind(node) if node.shape.optional else node
            if step.index and step.index.variable:
                scope = replace(scope, anchors={**scope.anchors, step.index.variable: Place(node.certain, fence)})
    return scope.guard(node, lambda inner, sure: then(inner.at(sure, fence), sure))


def _until(scope: Scope, step: n.Step, place: Place, rest: Sequence[n.Step], then: Then) -> Value:
    """The fence is moved only if what follows turns out to need it."""
    assert isinstance(step.argument, n.Tag | n.Css)
    node, moved, start = place.value, scope.name("fence"), len(scope.lines)
    result = _steps(scope, rest, Place(node, moved), then)
    if moved in python.names_in(*scope.lines[start:], result.code):
        call = f"_flow.until(page, {node.code}, {steps.node_test(scope, step.argument)}, {place.fence})"
        scope.lines.insert(start, f"{moved} = " + f"None if {node.code} is None else " * node.shape.optional + call)
    return result


def _one(scope: Scope, step: n.Step, node: Value, fence: str | None, first: bool) -> Value:
    if step.axis == "html" and not step.filter and (step.index or n.Index()).picks in ((0,), (-1,)):
        return ROOT
    shape, hint = shapes.found_by(step), steps.hint_for(step.argument)
    position = (step.index or n.Index()).picks[0]
    found = _kept(scope, step, node, fence)
    if step.axis == "cell" and step.index is None and not found.first:
        code = f"_tables.only({found.listed}, {steps.column(scope, step.argument)})"
    elif position == 0 and (found.first or found.lazy):
        code = found.first or f"next({found.every}, None)"
    elif found.lazy and isinstance(position, int) and position > 0:
        code = f"_at(_steps.take({found.every}, {position + 1}), {position})"
    else:
        code = f"_at({found.listed}, {position})"
    return _noted(scope, step, node, fence, Value(code, shapes.optional(shape), hint), first)


def _kept(scope: Scope, step: n.Step, node: Value, fence: str | None, name: str = "") -> steps.Candidates:
    """The candidates that pass the step's filter, in which each is called `name`."""
    if step.filter is None:
        return steps.candidates(scope, step, node, fence)
    item = Value(
        name or names.unused(names.local_name(steps.hint_for(step.argument)), scope.taken), shapes.found_by(step)
    )
    test = conditions.Filter(scope, step.filter, item)
    if step.axis in ("next", "prev") and test.needs_only_the_node:
        return steps.candidates(scope, step, node, fence, keep=test.function())
    found = steps.candidates(scope, step, node, fence)
    items = ""
    if not test.needs_fence:
        found = steps.narrowed(step, node) or found
    else:
        found = steps.Candidates(scope.bind(Value(found.listed, shapes.FAULTY, "candidates")).code)
        items = fences(scope, found.every, fence)
    loop = f"{item.code} for {item.code} in {found.every} if {test.call(f'{items}.fence({item.code})')}"
    return steps.Candidates(f"[{loop}]") if step.many else steps.Candidates(f"({loop})", lazy=True)


def fences(scope: Scope, candidates: str, outer: str | None) -> str:
    return scope.bind(Value(f"_flow.Items(page, {candidates}, {outer})", shapes.FAULTY, "fences")).code


def _many(
    scope: Scope, step: n.Step, node: Value, fence: str | None, rest: Sequence[n.Step], then: Then, first: bool
) -> Value:
    assert step.index is not None
    inner = scope.nested(repeated=True)
    shape = shapes.picked(step.index, shapes.found_by(step))
    assert isinstance(shape, List)
    # A cell's table is looked up before the loop's own code is written, which may then use it.
    found = steps.candidates(scope, step, node, fence)
    item = Value(scope.name(steps.hint_for(step.argument)), shape.item)
    place = Place(item, scope.name("fence"))
    if step.index.variable:
        inner = replace(inner, anchors={**scope.anchors, step.index.variable: place._replace(value=item.certain)})
    result = _steps(inner, rest, place, then)
    if place.fence in python.names_in(*inner.lines, result.code):
        listed = scope.bind(Value(found.listed, shapes.FAULTY, "candidates")).code
        inner.lines.insert(0, f"{place.fence} = {fences(scope, listed, fence)}.fence({item.code})")
    else:
        scope.taken.discard(place.fence or "")
    passing = _kept(scope, step, node, fence, item.code)
    is_only_looped_over = step.index.picks == _EVERY.picks and not scope.traced and result.code != item.code
    kept = passing.every if is_only_looped_over and passing.listed not in scope.known else passing.listed
    picked = pick(scope, scope.known.get(kept, kept), step.index, shapes.found_by(step), "nodes")
    return scope.collect(inner, [item.code], _noted(scope, step, node, fence, picked, first).code, result)


def _noted(scope: Scope, step: n.Step, node: Value, fence: str | None, picked: Value, first: bool) -> Value:
    if scope.traced:
        picked = scope.bind(picked)
        site = scope.site(step, show_step(step, first))
        offered = steps.candidates(scope, step, node, fence).every
        scope.lines.append(f"page.trace.step({site}, {node.code}, {offered}, {picked.code})")
    return picked


def value_of(scope: Scope, value: n.Value, node: Value) -> Value:
    """The value that ends a path, of a node that is there."""
    code = read = node.code
    if isinstance(node.shape, TreeNode) and node.shape.labelled:
        read = f"_labels.without_colon(page, {code})"
    text, maybe = String(optional=False), String()
    match value.name, value.argument:
        case "txt" | "raw" | "src", _:
            function = {"txt": "text", "raw": "raw", "src": "source"}[value.name]
            result = Value(f"_dom.{function}({read})", text)
        case "lines", _:
            result = pick(scope, f"_steps.lines(page, {read})", value.index or _EVERY, text, "lines")
        case "getAttr", n.Text(name):
            function = "_steps.attr(page, " if steps.tag_of(node) in (None, "pcdata") else "_dom.attr("
            result = Value(f"{function}{code}, {literal(name)})", maybe, name)
        case "numberOf", n.Tag() as tag:
            result = Value(f"str({count_of(node, tag)})", text, "count")
        case "getUrl", _:
            result = Value("page.url", maybe, "url")
        case _:
            result = Value(f"_clicks.click(page, {code})", maybe, "request")
    return scope.note(value, show(value), code, result)


def count_of(node: Value, tag: n.Tag) -> str:
    return f"len({steps.children(node, tag).every})"
