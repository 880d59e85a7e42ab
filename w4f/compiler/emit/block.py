"""The block of a generated function that is being written, and the values that it works with."""

from __future__ import annotations

import dataclasses
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...hel import nodes as n
from ...hel.immutable import changed, immutable
from ...hel.printer import show
from .. import names, shapes
from ..plan.operations import Operation
from ..shapes import Shape
from . import python
from .module import Module
from .python import Assign, Expression, For, Guard, If, Return, Statement, code

PAGE = python.name("page")
_DOM = python.name("_dom")
NONE = python.literal(None)
ANY = python.name("Any")


@immutable
class Operand:
    """An expression with the shape of its value. `hint` is what to call it if it gets a variable."""

    code: Expression
    shape: Shape
    hint: str = "text"

    @property
    def certain(self) -> Operand:
        return Operand(self.code, shapes.certain(self.shape), self.hint)


ROOT = Operand(code("page.root"), shapes.TreeNode("html", optional=False), "html")
TOP = Operand(code("page.top"), shapes.TreeNode("*", optional=False), "document")


class Focus(NamedTuple):
    """The node or string that operations work at, and the fence of that node."""

    value: Operand
    fence: Expression = NONE


@immutable
class Block:
    """Statements as they are written. A variable is assigned once, so no expression is worked out twice.

    `writer` adds the statements for any operation. It is handed in, since every kind of operation can hold every
    other. `field` is the name of the rule or branch, `anchors` are the nodes of index variables, and `shared` is what
    the kind works out for several rules. `is_xml` tells that the page is XML, and `in_fragment` that `page` is HTML
    from one of its strings.
    """

    module: Module
    writer: Callable[[Block, Operation], Operand]
    field: str
    traced: bool = False
    is_xml: bool = False
    in_fragment: bool = False
    focus: Focus = Focus(TOP)
    anchors: Mapping[str, Focus] = dataclasses.field(default_factory=dict)
    shared: Sequence[Operand] = ()
    taken: set[str] = dataclasses.field(default_factory=lambda: {"page", *names.BORROWED})
    known: ChainMap[Expression, Expression] = dataclasses.field(default_factory=ChainMap)
    statements: list[Statement] = dataclasses.field(default_factory=list)

    def write(self, operation: Operation) -> Operand:
        """Adds the statements for an operation, and gives its value."""
        return self.writer(self, operation)

    def variable(self, hint: str) -> Expression:
        """A name that the function does not use yet."""
        name = names.unused(names.local_name(hint), self.taken)
        self.taken.add(name)
        return python.name(name)

    def nested(self) -> Block:
        """The body of an `if` or a loop in this block."""
        return changed(self, known=self.known.new_child(), statements=[])

    def at(self, value: Operand, fence: Expression = NONE) -> Block:
        return changed(self, focus=Focus(value, fence))

    def helper(self) -> Block:
        """The body of a function of its own, which is not traced."""
        return Block(self.module, self.writer, self.field, is_xml=self.is_xml, in_fragment=self.in_fragment)

    def uses(self, variable: Expression, result: Expression) -> bool:
        """Whether the block's statements or its `result` use the variable."""
        return variable.text in python.names_in(*self.statements, result)

    def define(
        self, hint: str, parameters: Iterable[Expression], returns: Expression, result: Expression, doc: str = ""
    ) -> Expression:
        """Makes this block a function of the page and the `parameters`, and gives its name."""
        body = _returning(self.statements, result)
        if self.is_xml and not self.in_fragment and self.uses(_DOM, result):
            body.insert(0, Assign(_DOM, code("page.dom")))  # Each page of XML has an engine of its own.
        return self.module.define(hint, parameters, returns, body, doc)

    def store(self, value: Expression, hint: str) -> Expression:
        """The variable that holds the expression."""
        if value.is_name or value in (ROOT.code, TOP.code):
            return value
        if value not in self.known:
            self.known[value] = self.variable(hint)
            self.statements.append(Assign(self.known[value], value))
        return self.known[value]

    def bind(self, value: Operand, hint: str | None = None) -> Operand:
        """The value, in a variable."""
        return Operand(self.store(value.code, hint or value.hint), value.shape, value.hint)

    def guard(self, value: Operand, then: Callable[[Block, Operand], Operand]) -> Operand:
        """What `then` makes of a value, or `None` if there is none."""
        if not value.shape.optional:
            return then(self, value)
        value = self.bind(value)
        inner = self.nested()
        result = then(inner, value.certain)
        shape = shapes.optional(result.shape)
        if inner.statements:
            variable = self.variable(result.hint)
            self.statements.append(Assign(variable, NONE, annotation(shape)))
            body = [*inner.statements, Assign(variable, result.code)]
            self.statements.append(Guard(value.code, body))
            return Operand(variable, shape, result.hint)
        if result.code == value.code:
            return replace(result, shape=shape)
        return Operand(
            code("None if value is None else result", value=value.code, result=result.code), shape, result.hint
        )

    def collect(self, inner: Block, targets: Sequence[Expression], items: Expression, result: Operand) -> Operand:
        """The list of `result`, which `inner` works out from the `targets`, for each of the items."""
        shape = shapes.List(result.shape, optional=False)
        used = python.names_in(*inner.statements, result.code)
        targets = [each if each.text in used else python.name("_") for each in targets]
        target = targets[0] if len(targets) == 1 else python.unpacking(targets)
        if inner.statements:
            variable = self.variable(self.field)
            self.statements.append(Assign(variable, code("[]"), code("list[Any]")))
            if self.traced:
                items = code("page.trace.numbered(items)", items=items)
            append = code("results.append(result)", results=variable, result=result.code)
            self.statements.append(For(target, items, [*inner.statements, append]))
            return Operand(variable, shape, self.field)
        if result.code != target:
            items = code("[result for target in items]", result=result.code, target=target, items=items)
        return Operand(items, shape, self.field)

    def site(self, origin: n.Node, written: str) -> Expression:
        """The constant by which a trace knows a part of the spec."""
        flags = {}
        if isinstance(origin, n.Step):
            if origin.filter:
                flags["filtered"] = True
            if origin.index and origin.index.picks not in ((0,), n.EVERY.picks):
                flags["indexed"] = True
        return self.module.constant("site", python.call(python.name("_Site"), *origin.span, written, **flags))

    def note(self, operation: Operation, given: Expression, result: Operand) -> Operand:
        """Tells the trace hook, if there is one, what a value or an operator gave."""
        if self.traced and operation.origin != n.Node():  # What the spec does not write has no place in a trace.
            result = self.bind(result)
            site = self.site(operation.origin, show(operation.origin))
            self.statements.append(python.call(code("page.trace.value"), site, given, result.code))
        return result

    def member(self, position: int, work: Callable[[], Operand]) -> Operand:
        """Does the work for one position of a record."""
        if not self.traced:
            return work()
        self.statements.append(code("page.trace.enter(position)", position=position))
        result = self.bind(work())
        self.statements.append(code("page.trace.leave()"))
        return result


def annotation(shape: Shape) -> Expression:
    match shape:
        case shapes.TreeNode() | shapes.String(parsed=True):
            return ANY
        case shapes.List():
            written = code("list[Any]")
        case shapes.RecordShape():
            written = code("tuple[Any, ...]")
        case _:
            written = code("str")
    return code("written | None", written=written) if shape.optional else written


def record(values: Sequence[Operand]) -> Operand:
    shape = shapes.RecordShape(tuple(shapes.Member(value.shape) for value in values), optional=False)
    return Operand(python.tuple_of([value.code for value in values]), shape, "record")


def pick(block: Block, items: Expression, index: n.Index, item: Shape, hint: str) -> Operand:
    """An index, applied to a list."""
    shape = shapes.picked(index, item)
    if len(index.picks) == 1:
        return Operand(_picked(items, index.picks[0]), shape, hint)
    items = block.store(items, "found")
    parts = [python.joined("*" if isinstance(each, n.Range) else "", _picked(items, each)) for each in index.picks]
    return Operand(python.list_of(parts), shape, hint)


def _picked(items: Expression, which: int | n.Range) -> Expression:
    if isinstance(which, int):
        return code("_at(items, position)", items=items, position=which)
    end = "" if which.last is None or which.last == -1 else which.last + 1
    if not which.first and not end:
        return items
    return python.subscript(items, python.joined(f"{which.first or ''}:{end}"))


def _returning(statements: Sequence[Statement], result: Expression) -> list[Statement]:
    """A function's body. A last guard becomes an early return, and a last variable is done without."""
    match statements:
        case [*before, Assign(variable, start), Guard(value, [*body, Assign(_, last)])] if variable == result:
            return [*before, If(code("value is None", value=value), [Return(start)]), *_returning(body, last)]
        case [*before, Assign(variable, value, None)] if variable == result:
            return [*before, Return(value)]
    return [*statements, Return(result)]
