"""Reads the items that a page marks with attributes, as microdata or RDFa, into a graph.

The libraries for this each need their own tree, and give `textContent`, in which lines run together and scripts count.
turbohtml's also passes over `content` on any element but `meta`, which is where most shops put a price.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from ....nsl.errors import ExtractionError
from ...engines import Engine, Node
from ...page import Page
from ..images import largest
from .graph import PREFIX, Graph, Thing, term

# Nested properties and `itemref` repeat a page's text. Each value also counts for the room that it takes itself.
_MAX_CHARACTERS = 50_000_000
_CHARACTERS_PER_VALUE = 25
_VALUE_ATTRIBUTES = {
    **dict.fromkeys(("a", "area", "link"), "href"),
    **dict.fromkeys(("audio", "embed", "iframe", "source", "track", "video"), "src"),
    **dict.fromkeys(("data", "input", "meter"), "value"),
    "object": "data",
    "time": "datetime",
}
_TEXT_NAMES = """
    actor articleSection author brand category creator description director genre headline keywords manufacturer name
    price publisher recipeCategory recipeCuisine recipeIngredient sku telephone
"""
# On a link, these properties mean its text and not its address.
_TEXT_PROPERTIES = frozenset(_TEXT_NAMES.split())
_DECLARED_PREFIX = re.compile(r"(?<!\S)(\w+:)\s+https?://schema\.org/")


class _Syntax(NamedTuple):
    """The attributes that begin an item, identify it, and name a property."""

    scope: str
    identifier: str
    name: str


def microdata(page: Page) -> Graph:
    def terms(element: Node, attribute: str) -> list[str]:
        written = (page.dom.attr(element, attribute) or "").split()
        return [term(name) for name in written]

    reader = _Reader(page, _Syntax("itemscope", "itemid", "itemprop"))
    return reader.read(lambda element: terms(element, "itemtype"), lambda element: terms(element, "itemprop"))


def rdfa(page: Page) -> Graph:
    dom = page.dom
    declarations = " ".join(dom.attr(each, "prefix") or "" for each in dom.select(page.top, "[prefix]"))
    prefixes = set(_DECLARED_PREFIX.findall(declarations))

    def vocabulary_at(element: Node, outer: str) -> str:
        declared = dom.attr(element, "vocab")
        return outer if declared is None else declared.strip().rstrip("/") + "/"

    vocabulary = _inherited(dom, vocabulary_at, "")

    def terms(element: Node, attribute: str) -> list[str]:
        found = []
        for name in (dom.attr(element, attribute) or "").split():
            prefix, colon, rest = name.partition(":")
            if prefix + colon in prefixes:
                found.append(rest)
            elif PREFIX.match(name if colon else vocabulary(element)):
                found.append(term(name))
        return found

    reader = _Reader(page, _Syntax("typeof", "resource", "property"))
    return reader.read(lambda element: terms(element, "typeof"), lambda element: terms(element, "property"))


def _inherited(dom: Engine, value_at: Callable[[Node, Any], Any], outermost: Any) -> Callable[[Node], Any]:
    """A function that gives an element's value, where `value_at` makes that of the element and its parent's value."""
    known: dict[Node, Any] = {}

    def value_of(node: Node) -> Any:
        unknown = []
        while node is not None and node not in known and dom.tag(node)[0] != "#":
            unknown.append(node)
            node = dom.parent(node)
        value = known.get(node, outermost)
        for element in reversed(unknown):
            value = known[element] = value_at(element, value)
        return value

    return value_of


class _Reader:
    """Reads the items of one syntax."""

    def __init__(self, page: Page, syntax: _Syntax) -> None:
        self._page = page
        self._syntax = syntax
        self._things: dict[Node, Thing] = {}
        # The things whose `itemref` names each id.
        self._referrers: dict[str | None, list[Thing]] = {}
        self._owners_below = _inherited(page.dom, self._owners_inside, [])
        self._characters = 0

    def read(self, types: Callable[[Node], list[str]], names: Callable[[Node], list[str]]) -> Graph:
        page, dom, syntax = self._page, self._page.dom, self._syntax
        graph = Graph(page.url)
        for element in dom.select(page.top, f"[{syntax.scope}]"):
            graph.things.append(self._begin(element, types(element)))
        if not graph.things:
            return graph
        graph.own = set(map(id, graph.things))
        for element in dom.select(page.top, f"[{syntax.name}]"):
            owners = self._owners(element, self._owners_below(dom.parent(element)))
            for name in names(element) if owners else ():
                value = self._things[element] if element in self._things else self._value(element, name)
                self._count(len(owners) * (_CHARACTERS_PER_VALUE + len(value)))
                for owner in owners:
                    _add(owner, name, value)
                if name != "mainEntity" or id(owners[0]) not in graph.own:
                    graph.own.discard(id(value))
        graph.link()
        return graph

    def _begin(self, element: Node, types: list[str]) -> Thing:
        dom = self._page.dom
        thing = self._things[element] = {}
        for name in types:
            _add(thing, "@type", name)
        if identifier := dom.attr(element, self._syntax.identifier) or dom.attr(element, "about"):
            thing["@id"] = identifier
        for target in set((dom.attr(element, "itemref") or "").split()):
            self._referrers.setdefault(target, []).append(thing)
        return thing

    def _owners(self, element: Node, outer: list[Thing]) -> list[Thing]:
        """The things that a property on this element belongs to."""
        if referrers := self._referrers.get(self._page.dom.attr(element, "id")):
            self._count((len(outer) + len(referrers)) * _CHARACTERS_PER_VALUE)
            return list({id(thing): thing for thing in (*outer, *referrers)}.values())
        return outer

    def _owners_inside(self, element: Node, outer: list[Thing]) -> list[Thing]:
        return [self._things[element]] if element in self._things else self._owners(element, outer)

    def _value(self, element: Node, name: str) -> Any:
        dom = self._page.dom
        tag = dom.tag(element)
        if content := dom.attr(element, "content"):
            return content
        if tag == "a" and name in _TEXT_PROPERTIES and (text := dom.text(element)):
            return text
        if resource := dom.attr(element, "resource"):
            return {"@id": resource}
        if tag == "img":
            return largest(self._page, element) or ""
        return dom.attr(element, _VALUE_ATTRIBUTES.get(tag, "href")) or dom.text(element)

    def _count(self, characters: int) -> None:
        self._characters += characters
        if self._characters > _MAX_CHARACTERS:
            raise ExtractionError(f"the page's items hold more than the limit of {_MAX_CHARACTERS:,} characters")


def _add(thing: Thing, name: str, value: object) -> None:
    if name not in thing:
        thing[name] = value
    elif isinstance(thing[name], list):
        thing[name].append(value)
    else:
        thing[name] = [thing[name], value]
