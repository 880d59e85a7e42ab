"""Reads a page's JSON-LD scripts into a graph."""

from __future__ import annotations

import html
import re
from html.entities import html5
from typing import Any

from ...page import Page
from ..jsons import OWN_KEYS, SCRIPTS, parse_script
from .graph import MAX_DEPTH, Graph, Thing, term, too_deep

# Only with its semicolon, so that the `&copy=2` of an address stays.
_ENTITY = re.compile(r"&(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{1,32};)")
_WRAPPER_KEYS = ("@value", "@list", "@set")


def json_ld(page: Page) -> Graph:
    graph = Graph(page.url)
    for script in page.dom.select(page.top, SCRIPTS):
        _read(graph, page.once(parse_script, page.dom.raw(script)), is_own=True, depth=0)
    graph.link()
    return graph


def _read(graph: Graph, value: Any, is_own: bool, depth: int) -> Any:
    """A copy of `value` with plain property names and decoded texts. Its things are added to the graph."""
    if isinstance(value, str):
        return _ENTITY.sub(_decoded, value) if "&" in value else value
    if not isinstance(value, dict | list):
        return value
    if depth > MAX_DEPTH:
        raise too_deep()
    if isinstance(value, list):
        return [_read(graph, item, is_own, depth + 1) for item in value]
    for key in _WRAPPER_KEYS:
        if key in value:
            return _read(graph, value[key], is_own, depth + 1)
    thing: Thing = {}
    graph.things.append(thing)
    if is_own:
        graph.own.add(id(thing))
    for key, member in value.items():
        name = term(key)
        thing[name] = member if name == "@context" else _read(graph, member, is_own and name in OWN_KEYS, depth + 1)
    return thing


def _decoded(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if entity[1][0] == "#" else html5.get(entity[1], entity[0])
