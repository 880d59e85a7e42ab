"""`prop`: the values of a property, and the text that each stands for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ...page import Page
from ..jsons import parse
from .graph import PREFIX, Graph, Thing, is_reference, members, term, too_deep, types_of
from .items import Item

_PICTURE_TYPES = {"ImageObject", "ImageObjectSnapshot", "Barcode"}
_PICTURE_PROPERTIES = {"image", "logo", "photo", "primaryImageOfPage", "screenshot", "thumbnail"}
_STEP_TYPES = {"HowToStep", "HowToDirection", "HowToTip"}
_SECTION_TYPES = {"HowToSection", "ItemList"}
_ADDRESS = re.compile(r"(?:https?:)?/\S*")
_CONSTANT = re.compile(rf"(?:{PREFIX.pattern})\w+/?", re.IGNORECASE)


class PropertyValue(Item):
    """A thing that is the value of a property. A further `prop` or `json` reads it, and otherwise it is its text."""

    __slots__ = ("_property",)

    def __init__(self, graph: Graph, thing: Thing, property_: str) -> None:
        super().__init__(graph, thing)
        self._property = property_

    def shown(self) -> Any:
        types = types_of(self.thing)
        if self._property in _PICTURE_PROPERTIES or not _PICTURE_TYPES.isdisjoint(types):
            paths = ["contentUrl", "url"]
        elif not _STEP_TYPES.isdisjoint(types):
            paths = ["text", "description", "name"]
        else:
            paths = ["name", "text", "item.name"]
        found = (value for path in paths for value in _follow(self.graph, [self.thing], path))
        return next((value for value in found if not isinstance(value, dict)), "")


def values(page: Page, source: Any, path: str) -> list[Any]:
    """The values at a path of property names. `source` is an item, or any JSON as data or text."""
    graph = Graph()
    if isinstance(source, Item):
        graph, source = source.graph, source.thing
    elif isinstance(source, str) and source.lstrip().startswith(("{", "[")):
        source = page.once(parse, source)
    name = path.rpartition(".")[2]
    try:
        found = _without_sections(graph, _follow(graph, members(source), path))
        return [PropertyValue(graph, each, name) if isinstance(each, dict) else each for each in found]
    except RecursionError:
        raise too_deep() from None


def _follow(graph: Graph, found: list[Any], path: str) -> list[Any]:
    for name in path.split("."):
        # A thing that is reached in several ways is read once, or a few references could make a list of any length.
        distinct = {id(each) if isinstance(each, dict) else at: each for at, each in enumerate(found)}
        written = [value for each in distinct.values() for value in _written(each, name)]
        found = [value for each in written if (value := _meant(graph, each)) is not None]
    return found


def _written(owner: Any, name: str) -> list[Any]:
    if isinstance(owner, dict):
        return members(owner.get(name))
    # A page may give only the name or the address of a thing.
    is_address = isinstance(owner, str) and _ADDRESS.fullmatch(owner)
    return [owner] if name in (("url", "contentUrl") if is_address else ("name", "text")) else []


def _meant(graph: Graph, value: Any) -> Any:
    """A value with its reference followed, or `None` if it says nothing."""
    if isinstance(value, dict):
        value = graph.resolved(value)
        if not is_reference(value):
            return value
        # With a fragment, it is the name of a thing that the page leaves out. Without one it is an address.
        value = value.get("@id")
        if not isinstance(value, str) or "#" in value or not (_ADDRESS.fullmatch(value) or PREFIX.match(value)):
            return None
    if isinstance(value, str):
        value = value.strip()
        return term(value) if _CONSTANT.fullmatch(value) else value or None
    return value


def _without_sections(graph: Graph, found: list[Any]) -> Iterator[Any]:
    """The values, with the steps of each section in its place."""
    opened = set()
    pending = found[::-1]
    while pending:
        value = pending.pop()
        if not isinstance(value, dict) or not _is_section(value):
            yield value
        elif id(value) not in opened:
            opened.add(id(value))
            pending += reversed(_follow(graph, [value], "itemListElement"))


def _is_section(thing: Thing) -> bool:
    if not thing.get("itemListElement"):
        return False
    types = types_of(thing)
    return not _SECTION_TYPES.isdisjoint(types) or ("HowToStep" in types and not thing.get("text"))
