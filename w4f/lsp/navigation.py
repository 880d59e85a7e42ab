"""Definitions, references and the outline."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types
from lsprotocol.types import SymbolKind

from ..hel import nodes as n
from ..hel.printer import show
from ..hel.spans import Span
from .buffers import Buffer


def definitions(buffer: Buffer, offset: int) -> list[types.Location]:
    return _locations(buffer, offset, definitions=True, uses=False)


def references(buffer: Buffer, offset: int, *, with_definitions: bool) -> list[types.Location]:
    return _locations(buffer, offset, definitions=with_definitions, uses=True)


def _locations(buffer: Buffer, offset: int, *, definitions: bool, uses: bool) -> list[types.Location]:
    here = buffer.mention_at(offset)
    same = [each for each in buffer.mentions if here and each.symbol == here.symbol]
    wanted = [each for each in same if (definitions if each.defines else uses)]
    return [types.Location(buffer.uri, buffer.range(each.span)) for each in wanted]


def outline(buffer: Buffer) -> list[types.DocumentSymbol]:
    """The options, retrieval rules, kinds with their fields, and templates, in written order."""
    return sorted(_symbols(buffer, buffer.spec), key=lambda symbol: symbol.range.start)


def _symbols(buffer: Buffer, node: n.Node) -> Iterator[types.DocumentSymbol]:
    for part in n.parts(node):
        children = list(_symbols(buffer, part))
        if heading := _heading(part):
            name, kind, named, detail = heading
            place = buffer.range(named.span if named else Span(part.span.start, part.span.start))
            yield types.DocumentSymbol(name, kind, buffer.range(part.span), place, detail, children=children or None)
        else:
            yield from children


def _heading(node: n.Node) -> tuple[str, SymbolKind, n.Name | None, str | None] | None:
    """The title of a node that the outline shows, its icon, its written name, and what is shown beside it."""
    match node:
        case n.KindBlock(name):
            return node.title, SymbolKind.Class, name, None
        case n.Field(n.Name() as name, written):
            return name.text, SymbolKind.Field, name, show(written) if written else None
        case n.RetrievalRule(name, parameters):
            return name.text, SymbolKind.Function, name, f"({', '.join(each.name.text for each in parameters)})"
        case n.Follow(kind):
            return f"FOLLOW {kind.text}", SymbolKind.Event, kind, None
        case n.Login():
            return "LOGIN", SymbolKind.Key, None, None
        case n.Option(name, values):
            return name.text, SymbolKind.Property, name, ", ".join(map(show, values))
        case n.Binding(target):
            return ".".join(name.text for name in target), SymbolKind.Struct, target[-1], "XML"
    return None
