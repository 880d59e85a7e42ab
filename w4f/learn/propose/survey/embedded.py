"""Finds the data that a page carries for programs: schema.org items, and the state that its scripts start from."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from ....compiler.schema_org import type_tree, with_subtypes
from ....hel.printer import quote
from ....nsl.errors import ExtractionError
from ....runtime.engines import Node
from ....runtime.extract import jsons, scripts
from ....runtime.extract.schema_org import properties
from ....runtime.extract.schema_org.items import Item, items, type_names
from ....runtime.page import Page
from ...pages.page_index import PageIndex
from ...pages.selectors import css
from ...pages.substrings import escaped
from . import locators

# A name that is given an object with at least one member. The programs of a page assign many more.
_ASSIGNMENT = re.compile(r"""(?:window\.|\b(?:var|let|const) )([A-Za-z_$][\w$]{2,60})\s*=\s*(?=\[?\s*\{\s*["'\w])""")
_MAX_ASSIGNMENTS = 3
_MAX_OBJECTS = 20_000
# A key with a number in it is as a rule the id of one item.
_LASTING_KEY = re.compile(r"(?!.*\d\d)[A-Za-z_][A-Za-z0-9_]*")


class ScriptState(NamedTuple):
    """The data in a script. `rule` gives it as JSON, for the operator `json`."""

    rule: str
    data: Any


class StateValue(NamedTuple):
    """An object or an array in a script's state. `query` leads to it, and is empty for the whole."""

    rule: str
    query: str
    data: Any

    def below(self, key: str) -> str:
        return f"{self.query}.{key}" if self.query else key


def schema_types(index: PageIndex) -> list[str]:
    """The types of schema.org that the page has items of."""
    with suppress(ExtractionError):
        return [name for name in type_names(index.page) if name.lower() in _known_types()]
    return []


def schema_items(index: PageIndex, type_name: str) -> list[Item]:
    """The items that `schema` finds for a type, in its order."""
    with suppress(ExtractionError):
        return list(items(index.page, subtypes(type_name)))
    return []


def is_own(item: Item) -> bool:
    """Whether an item is the page's own, and no part of another."""
    return id(item.thing) in item.graph.own


def property_values(index: PageIndex, item: Item, path: str) -> list[Any]:
    """What `prop` finds: a text or a number for a plain value, and an `Item` for a thing."""
    with suppress(ExtractionError):
        return properties.values(index.page, item, path)
    return []


def property_text(index: PageIndex, item: Item, path: str) -> str:
    found = property_values(index, item, path)
    return str(found[0].shown() if isinstance(found[0], properties.Value) else found[0]) if found else ""


def property_rules(index: PageIndex, type_name: str, *paths: str) -> list[str]:
    """A rule for each of these properties that the first item of a type has."""
    rules = []
    for item in schema_items(index, type_name)[:1]:
        for path in paths:
            if text := property_text(index, item, path):
                rule = f"schema({quote(type_name)}), prop {quote(path)}"
                rules.append(f"{rule}, plain" if has_markup(text) else rule)
    return rules


def has_markup(text: str) -> bool:
    return re.search(r"</\w+>|<br\b|&#?\w{2,8};", text) is not None


def script_states(index: PageIndex) -> list[ScriptState]:
    """The scripts that are JSON, and the objects that other scripts assign to a name."""
    return index.page.once(_script_states)


def state_values(index: PageIndex) -> Iterator[StateValue]:
    """The objects and arrays of each state, outermost first. Of an array, only the first item is entered."""
    for state in script_states(index):
        yield from islice(_containers(state), _MAX_OBJECTS)


def is_lasting_key(key: str) -> bool:
    return _LASTING_KEY.fullmatch(key) is not None


@cache
def subtypes(type_name: str) -> frozenset[str]:
    """A type and all that lie below it, in lower case."""
    return frozenset(with_subtypes(type_name))


@cache
def _known_types() -> frozenset[str]:
    return frozenset(name.lower() for below in type_tree().values() for name in below)


def _containers(state: ScriptState) -> Iterator[StateValue]:
    pending = deque([StateValue(state.rule, "", state.data)])
    while pending:
        yield (value := pending.popleft())
        if isinstance(value.data, list):
            inner = [(f"{value.query}[0]", item) for item in value.data[:1]]
        else:
            inner = [(value.below(key), item) for key, item in value.data.items() if is_lasting_key(key)]
        pending += (StateValue(state.rule, query, item) for query, item in inner if isinstance(item, dict | list))


def _script_states(page: Page) -> list[ScriptState]:
    index = PageIndex.of(page)
    found = (state for script in index.select(page.top, "script:not([src])") for state in _states_in(index, script))
    return [state for state in found if isinstance(state.data, dict | list)]


def _states_in(index: PageIndex, script: Node) -> Iterator[ScriptState]:
    text, media_type = index.dom.raw(script), (index.dom.attr(script, "type") or "").lower()
    if "json" not in media_type:
        for name in islice(dict.fromkeys(_ASSIGNMENT.findall(text)), _MAX_ASSIGNMENTS):
            with suppress(ExtractionError):
                rule = f'script{{.raw =~ /\\b{escaped(name)}\\s*=/}}.raw, js "{name}"'
                yield ScriptState(rule.replace("\\b\\$", "\\$"), scripts.first(index.page, text, name))
    elif "ld+json" not in media_type:
        with suppress(ValueError, RecursionError):
            yield ScriptState(f"{_json_script_path(index, script)}.raw", jsons.DECODER.decode(text))


def _json_script_path(index: PageIndex, script: Node) -> str:
    name = index.dom.attr(script, "id") or ""
    if re.fullmatch(r"[A-Za-z_-]+", name):
        return css(f"script#{name}")
    marks = (each for each in index.dom.attributes(script) if re.fullmatch(r"data-[a-z-]+", each))
    for selector in (*(f"script[{mark}]" for mark in marks), "script[type='application/json']"):
        if index.dom.select_one(index.page.top, selector) is script:
            return css(selector)
    return locators.paths_to(index, script)[0]
