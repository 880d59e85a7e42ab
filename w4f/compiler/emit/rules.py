"""Code for a kind's rules, and for any operation in them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial, reduce
from typing import Any

from ...hel.diagnostics import Source
from ...hel.printer import show
from .. import names, shapes
from ..plan import KindPlan
from ..plan import operations as op
from . import conditions, paths, pipes, python, records, steps, words
from .block import NONE, PAGE, ROOT, TOP, Block, Operand, annotation, record
from .module import Module
from .python import Assign, Expression, If, code

_TEXT = shapes.String(optional=False)


def kind_function(module: Module, name: str, kind: KindPlan, source: Source, *, traced: bool) -> Expression:
    """Writes a function for each rule and one for them all, and gives the name of that."""
    title = names.local_name(name)
    is_xml = kind.format == "xml"
    shared: list[Operand] = []
    block = Block(module, write, title, traced=traced, is_xml=is_xml, shared=shared)
    if kind.first_matches:
        needed = [steps.first_match(module, each) for each in kind.first_matches]
        block.statements.append(Assign(PAGE, python.call(code("_early_stop.front_or_whole"), PAGE, *needed)))
    if kind.joins_texts:
        block.statements.append(code("_steps.join_texts(page)"))
    for operation in kind.shared:
        shared.append(block.bind(block.write(operation)))

    def call(rule: op.Branch) -> Operand:
        field = names.local_name(rule.name or "")
        inner = Block(module, write, field, traced=traced, is_xml=is_xml, shared=shared)
        inner.taken.update(each.code.text for each in shared)
        value = inner.write(rule.value)
        used = python.names_in(*inner.statements, value.code)
        given = {each.code: annotation(each.shape) for each in shared if each.code.text in used}
        parameters = [python.parameter(*pair) for pair in given.items()]
        doc = source.quote(rule.origin)
        function = inner.define(f"{title}_{field}", parameters, annotation(value.shape), value.code, doc)
        return Operand(python.call(function, PAGE, *given), value.shape, field)

    result = record([block.member(at, partial(call, rule)) for at, rule in enumerate(kind.rules)])
    return block.define(f"{title}_rules", [], annotation(result.shape), result.code)


def write(block: Block, operation: op.Operation) -> Operand:
    """Adds the statements for an operation to the block, and gives its value."""
    match operation:
        case op.Pipe(source, stages):
            return pipes.run(block, write(block, source), stages)
        case op.Walk():
            return paths.walk(block, operation)
        case op.Apply():
            subject = block.focus.value
            given = NONE if operation.word.starts_path else subject.code
            return block.note(operation, given, words.apply(block, operation, subject))
        case op.Current():
            return block.focus.value
        case op.Root():
            return ROOT
        case op.Top():
            return TOP
        case op.PageData():
            return Operand(code("page.data"), shapes.String(parsed=True, optional=False), "data")
        case op.ReadHtml():
            return _in_fragment(block, operation)
        case op.Shared(position):
            return block.shared[position]
        case op.Constant(text):
            return Operand(python.literal(text), _TEXT)
        case op.MakeRecord():
            return records.fork(block, operation)
        case op.MakeCall():
            return _call(block, operation)
        case op.MatchPattern():
            return records.matches(block, operation)
        case op.FirstOf():
            return _first_of(block, operation)
        case op.Once():
            return _once(block, operation)
        case op.Truth(condition):
            truth = code('"true" if holds else "false"', holds=conditions.holds(block, condition))
            return block.note(operation, NONE, block.bind(Operand(truth, _TEXT, block.field)))
    raise TypeError(f"{operation!r} has no value")


def _call(block: Block, operation: op.MakeCall) -> Operand:
    template, module = operation.template, block.module
    assert template is not None
    rules: dict[str, Any] = {
        "rule": module.constant(f"{template.rule.name}_rule", module.data(template.rule)),
        "own_rules": tuple(module.constant(f"{each.name}_rule", module.data(each)) for each in template.own_rules),
    }
    constant = module.constant(f"{block.field}_call", module.data(replace(template, **rules)))
    values = [block.bind(block.write(each.value), each.name).code for each in operation.arguments]
    request = python.call(python.attribute(constant, "request"), PAGE, *values)
    return block.note(operation, NONE, Operand(request, shapes.String(), block.field))


def _first_of(block: Block, operation: op.FirstOf) -> Operand:
    first = write(block, operation.alternatives[0])
    variable = block.variable(block.field)
    inners = [block.nested() for _ in operation.alternatives[1:]]
    others = list(map(write, inners, operation.alternatives[1:]))
    shape = reduce(shapes.either, [other.shape for other in others], first.shape)
    is_empty = "not value" if isinstance(shape, shapes.String) else "not any(_strings.leaves(value))"
    block.statements.append(Assign(variable, first.code, annotation(shape)))
    for inner, other in zip(inners, others, strict=True):
        block.statements.append(If(code(is_empty, value=variable), [*inner.statements, Assign(variable, other.code)]))
    return Operand(variable, shape, block.field)


def _once(block: Block, operation: op.Once) -> Operand:
    inner = replace(block.helper(), in_fragment=False)
    value = write(inner, operation.value)
    function = inner.define(f"{block.field}_of_page", [], annotation(value.shape), value.code, show(operation.origin))
    template = "page.whole.once(function)" if block.in_fragment else "page.once(function)"
    return block.note(operation, NONE, replace(value, code=code(template, function=function)))


def _in_fragment(block: Block, operation: op.ReadHtml) -> Operand:
    """A function of its own, whose `page` is the fragment."""
    root = Operand(code("_fragments.container(page)"), shapes.TreeNode("*", optional=False), "fragment")
    inner = replace(block.helper(), traced=block.traced, in_fragment=True)
    value = write(inner.at(inner.bind(root)), operation.value)
    function = inner.define(f"{block.field}_html", [], annotation(value.shape), value.code)
    fragment = code("function(_fragments.FragmentPage(page, text))", function=function, text=block.focus.value.code)
    return block.bind(replace(value, code=fragment))
