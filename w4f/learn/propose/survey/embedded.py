"""Reads a page's schema.org items by their properties, and walks the objects of its scripts' state."""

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
from ....runtime.extract.schema_org import properties
from ....runtime.extract.schema_org.items import Item, items, type_names
from ...pages.data_sources import script_sources
from ...pages.page_index import PageIndex

_MAX_OBJECTS = 20_000
# A key with a number in it is as a rule the id of one item.
_LASTING_KEY = re.compile(r"(?!.*\d\d)[A-Za-z_][A-Za-z0-9_]*")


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
    return str(found[0].shown() if isinstance(found[0], properties.PropertyValue) else found[0]) if found else ""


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


def script_states(index: PageIndex) -> list[StateValue]:
    """The whole object or array of each script that has one."""
    sources = index.page.once(script_sources)
    return [StateValue(each.start, "", each.data) for each in sources if isinstance(each.data, dict | list)]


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


def _containers(state: StateValue) -> Iterator[StateValue]:
    pending = deque([state])
    while pending:
        yield (value := pending.popleft())
        if isinstance(value.data, list):
            inner = [(f"{value.query}[0]", item) for item in value.data[:1]]
        else:
            inner = [(value.below(key), item) for key, item in value.data.items() if is_lasting_key(key)]
        pending += (StateValue(state.rule, query, item) for query, item in inner if isinstance(item, dict | list))
