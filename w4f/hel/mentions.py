"""Where a spec defines and uses its own names: kinds, classes, fields, retrieval rules and their parameters."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from . import nodes as n
from .spans import Edit, Span
from .vocabulary import CONTAINERS, TYPES

Role: TypeAlias = Literal["kind", "class", "field", "retrieval rule", "parameter"]
_HOLE = re.compile(r"\$([^\W\d][\w-]*)?\$")


class Symbol(NamedTuple):
    """A thing with a name. The `scope` of a field is its class with the path below that; of a parameter, its rule."""

    role: Role
    name: str
    scope: tuple[str, ...] = ()


class Mention(NamedTuple):
    """A place that names a symbol. A kind without a name is `implied` by the keyword of its section."""

    symbol: Symbol
    span: Span
    defines: bool = False
    implied: bool = False


def mentions(text: str, spec: n.Spec) -> list[Mention]:
    """Every mention, in written order."""
    kinds = {kind.title for kind in spec.kinds}
    found = [each for kind in spec.kinds for each in _in_kind(kind, kinds)]
    found += [each for block in spec.retrieval for each in _in_retrieval(text, block)]
    found += [each for binding in spec.bindings for each in _in_binding(binding, spec)]
    return sorted(found, key=lambda mention: mention.span)


def renamed(found: list[Mention], symbol: Symbol, new: str) -> list[Edit]:
    """The edits that give a symbol another name."""
    return [
        Edit(each.span.end, each.span.end, f" {new}") if each.implied else Edit(*each.span, new)
        for each in found
        if each.symbol == symbol
    ]


def _mention(role: Role, name: n.Name, *scope: str, defines: bool = False) -> Mention:
    return Mention(Symbol(role, name.text, scope), name.span, defines)


def _in_kind(kind: n.KindBlock, kinds: set[str]) -> Iterator[Mention]:
    span = kind.name.span if kind.name else Span(kind.span.start, kind.span.start + len("EXTRACTION_RULES"))
    yield Mention(Symbol("kind", kind.title), span, defines=True, implied=kind.name is None)
    yield from _fields(kind, (kind.title,))
    for node in n.walk(kind):
        match node:
            case n.Type(name) if name in kinds:
                yield Mention(Symbol("kind", name), node.name_span)
            case n.Field(type=n.Type() as written):
                for each in _classes(written):
                    if each.name not in kinds:
                        yield Mention(Symbol("class", each.name), each.name_span, defines=True)
            case n.CallExpression(rule, arguments):
                yield _mention("retrieval rule", rule)
                counts = [each.value for each in arguments if isinstance(each.value, n.Count)]
                for part in (*(each.name for each in arguments), *(part for each in counts for part in n.parts(each))):
                    if isinstance(part, n.Name):
                        yield _mention("parameter", part, rule.text)


def _fields(node: n.Node, scope: tuple[str, ...]) -> Iterator[Mention]:
    """A field is one symbol in all the alternatives of its rule, and wherever its class is written."""
    for at, part in enumerate(n.parts(node)):
        inner = scope
        if isinstance(part, n.Field):
            if part.name:
                yield _mention("field", part.name, *scope, defines=True)
            classes = _classes(part.type) if part.type else []
            inner = (classes[0].name,) if len(classes) == 1 else (*scope, part.name.text if part.name else str(at))
        yield from _fields(part, inner)


def _classes(written: n.Type) -> list[n.Type]:
    if written.name in CONTAINERS:
        return [each for argument in written.arguments for each in _classes(argument)]
    return [] if written.name in TYPES else [written]


def _in_retrieval(text: str, block: n.RetrievalRule | n.Follow | n.Login) -> Iterator[Mention]:
    if not isinstance(block, n.Login) and block.kind:
        yield _mention("kind", block.kind)
    if not isinstance(block, n.RetrievalRule):
        return
    rule = block.name.text
    yield _mention("retrieval rule", block.name, defines=True)
    yield from (_mention("parameter", each.name, rule, defines=True) for each in block.parameters)
    for clause in block.clauses:
        for value in (clause.value, *(pair.value for pair in clause.pairs)):
            if isinstance(value, n.Name):
                yield _mention("parameter", value, rule)
            elif isinstance(value, n.Text):
                holes = (hole for hole in _HOLE.finditer(text, *value.span) if hole[1])
                yield from (Mention(Symbol("parameter", hole[1], (rule,)), Span(*hole.span(1))) for hole in holes)


def _in_binding(binding: n.Binding, spec: n.Spec) -> Iterator[Mention]:
    match binding.target:
        case (kind, rule):
            yield _mention("kind", kind)
            yield _mention("field", rule, kind.text)
        case (name,) if any(kind.title == name.text for kind in spec.kinds):
            yield _mention("kind", name)
        case (name,) if spec.kinds:
            yield _mention("field", name, spec.kinds[0].title)
