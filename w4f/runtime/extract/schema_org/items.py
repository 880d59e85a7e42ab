"""`schema`: finds the items of some types."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...page import Page
from ..jsons import Deferred
from .graph import Graph, Thing, is_reference, types_of
from .json_ld import json_ld
from .markup import microdata, rdfa


class Item(Deferred):
    """A thing in its graph. References are followed only as far as a rule asks."""

    __slots__ = ("_data", "graph", "thing")

    def __init__(self, graph: Graph, thing: Thing) -> None:
        self.graph = graph
        self.thing = thing
        self._data: Any = None

    def data(self) -> Any:
        if self._data is None:
            self._data = self.graph.written_out(self.thing)
        return self._data


def items(page: Page, types: frozenset[str]) -> Iterator[Item]:
    """The page's own items of these types, which are in lower case, and then those that lie in others."""
    nested = []
    for graph in _graphs(page):
        for thing in graph.things:
            if not types.isdisjoint(map(str.lower, types_of(thing))) and not is_reference(thing):
                if id(thing) in graph.own:
                    yield Item(graph, thing)
                else:
                    nested.append(Item(graph, thing))
    yield from nested


def type_names(page: Page) -> list[str]:
    """Each type that the page has an item of."""
    things = (thing for graph in _graphs(page) for thing in graph.things if not is_reference(thing))
    return list(dict.fromkeys(name for thing in things for name in types_of(thing)))


def _graphs(page: Page) -> Iterator[Graph]:
    for read in (json_ld, microdata, rdfa):
        yield page.once(read)
