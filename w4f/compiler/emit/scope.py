"""The block of a generated function that is being written, and the values that it works with."""

from __future__ import annotations

import dataclasses
import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...hel import nodes as n
from .. import names, shapes
from ..shapes import Shape
from . import python
from .module import Function, Module


@dataclass(frozen=True)
class Value:
    """An expression. `hint` is what to call it if it gets a variable."""

    code: str
    shape: Shape
    hint: str = "text"

    @property
    def certain(self) -> Value:
        return replace(self, shape=shapes.certain(self.shape))


class Place(NamedTuple):
    """What a relative path or an operator starts from, and the variable that holds its fence."""

    value: Value
    fence: str | None = None


def annotation(shape: Shape) -> str:
    if isinstance(shape, shapes.TreeNode) or (isinstance(shape, shapes.String) and shape.parsed):
        return "Any"
    text = {shapes.List: "list[Any]", shapes.Record: "tuple[Any, ...]"}.get(type(shape), "str")
    return text + " | None" * shape.optional


@dataclass(frozen=True)
class Scope:
    """Variables are assigned once, so an expression that already has one is not worked out again.

    `field` is the name of the rule or branch, `anchors` are the nodes of index variables, and `shared` is what the
    kind works out for several rules. A `repeated` block may run many times for one page.
    """

    module: Module
    field: str
    traced: bool = False
    repeated: bool = False
    place: Place | None = None
    anchors: Mapping[str, Place] = dataclasses.field(default_factory=dict)
    shared: Mapping[object, Value] = dataclasses.field(default_factory=dict)
    taken: set[str] = dataclasses.field(default_factory=lambda: {"page", *names.BORROWED})
    known: ChainMap[str, str] = dataclasses.field(default_factory=ChainMap)
    lines: list[str] = dataclasses.field(default_factory=list)

    def name(self, hint: str) -> str:
        self.taken.add(name := names.unused(names.local_name(hint), self.taken))
        return name

    def nested(self, *, repeated: bool = False) -> Scope:
        return replace(self, known=self.known.new_child(), lines=[], repeated=self.repeated or repeated)

    def at(self, value: Value, fence: str | None = None) -> Scope:
        return replace(self, place=Place(value, fence))

    def helper(self, outer: Iterable[str] = ()) -> Scope:
        """The scope of a function of its own, which can be handed the `outer` variables under the same names."""
        scope = Scope(self.module, self.field, repeated=True, anchors=self.anchors)
        scope.taken.update(outer)
        return scope

    def define(self, hint: str, parameters: Iterable[str], returns: str, result: str, doc: str = "") -> str:
        """Makes this scope's lines a function, and gives its name."""
        name = self.module.name(hint)
        doc_lines = python.docstring(doc) if doc else []
        parameters = ["page: _Page", *parameters]
        self.module.functions.append(Function(name, parameters, returns, _returning(self.lines, result), doc_lines))
        return name

    def block(self, heading: str, inner: Scope, *last: str) -> None:
        self.lines.extend([heading, *("    " + line for line in (*inner.lines, *last))])

    def bind(self, value: Value, hint: str | None = None) -> Value:
        """The value, in a variable."""
        if value.code.isidentifier() or value.code in ("page.root", "page.top"):
            return value
        if value.code not in self.known:
            self.known[value.code] = self.name(hint or value.hint)
            self.lines.append(f"{self.known[value.code]} = {value.code}")
        return replace(value, code=self.known[value.code])

    def guard(self, value: Value, then: Callable[[Scope, Value], Value]) -> Value:
        """What `then` makes of a value, or `None` if there is none."""
        if not value.shape.optional:
            return then(self, value)
        value = self.bind(value)
        inner = self.nested()
        result = then(inner, value.certain)
        shape = shapes.optional(result.shape)
        if result.code == value.code and not inner.lines:
            return replace(result, shape=shape)
        if not inner.lines:
            return Value(f"None if {value.code} is None else {result.code}", shape, result.hint)
        name = self.name(result.hint)
        self.lines.append(f"{name}: {annotation(shape)} = None")
        self.block(f"if {value.code} is not None:", inner, f"{name} = {result.code}")
        return Value(name, shape, result.hint)

    def collect(self, inner: Scope, targets: list[str], items: str, result: Value) -> Value:
        """The list of `result`, which `inner` works out from the `targets`, for each of the items."""
        shape = shapes.List(result.shape, optional=False)
        used = python.names_in(*inner.lines, result.code)
        target = ", ".join(name if name in used else "_" for name in targets)
        if not inner.lines:
            code = items if result.code == target else f"[{result.code} for {target} in {items}]"
            return Value(code, shape, self.field)
        name = self.name(self.field)
        self.lines.append(f"{name}: list[Any] = []")
        items = f"page.trace.each({items})" if self.traced else items
        self.block(f"for {target} in {items}:", inner, f"{name}.append({result.code})")
        return Value(name, shape, self.field)

    def site(self, node: n.Node, written: str) -> str:
        arguments = [str(node.span.start), str(node.span.end), python.literal(written)]
        if isinstance(node, n.Step):
            arguments += ["filtered=True"] * bool(node.filter)
            arguments += ["indexed=True"] * bool(node.index and node.index.picks not in ((0,), (n.Range(0, None),)))
        return self.module.constant("site", f"_Site({', '.join(arguments)})")

    def note(self, node: n.Node, written: str, given: str, result: Value) -> Value:
        """Tells the trace hook, if there is one, of a value or an operator."""
        if self.traced:
            result = self.bind(result)
            self.lines.append(f"page.trace.value({self.site(node, written)}, {given}, {result.code})")
        return result

    def member(self, at: int, work: Callable[[], Value]) -> Value:
        """Does the work for one position of a record."""
        if not self.traced:
            return work()
        self.lines.append(f"page.trace.enter({at})")
        result = self.bind(work())
        self.lines.append("page.trace.leave()")
        return result


def _returning(lines: list[str], result: str) -> list[str]:
    """A function's body. A last guard becomes an early return, and a last variable is done without."""
    start = max((at for at, line in enumerate(lines) if not line.startswith(" ")), default=0)
    guarded = re.fullmatch(r"if (\S+) is not None:", lines[start]) if start else None
    if guarded and re.fullmatch(rf"{re.escape(result)}: [^=]+ = None", lines[start - 1]):
        *inner, last = (line.removeprefix("    ") for line in lines[start + 1 :])
        rest = _returning(inner, last.removeprefix(f"{result} = "))
        return [*lines[: start - 1], f"if {guarded[1]} is None:", "    return None", *rest]
    if lines and lines[-1].startswith(f"{result} = "):
        return [*lines[:-1], "return " + lines[-1].removeprefix(f"{result} = ")]
    return [*lines, f"return {result}"]


def record(values: list[Value]) -> Value:
    shape = shapes.Record(tuple(shapes.Member(value.shape) for value in values), optional=False)
    return Value(python.tuple_of([value.code for value in values]), shape, "record")


def pick(scope: Scope, items: str, index: n.Index | None, item: Shape, hint: str) -> Value:
    """An index, applied to a list."""
    index = index or n.Index()
    if len(index.picks) > 1:
        items = scope.bind(Value(items, shapes.FAULTY, "found")).code
    parts = [f"_at({items}, {each})" if isinstance(each, int) else items + _slice(each) for each in index.picks]
    if len(parts) > 1:
        stars = ["" if isinstance(each, int) else "*" for each in index.picks]
        parts = ["[" + ", ".join(map(str.__add__, stars, parts)) + "]"]
    return Value(parts[0], shapes.picked(index, item), hint)


def _slice(span: n.Range) -> str:
    end = "" if span.last in (None, -1) else str((span.last or 0) + 1)
    return f"[{span.first or ''}:{end}]" if span.first or end else ""
