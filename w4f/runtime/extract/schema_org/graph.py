"""The things that a page describes in one syntax, each as a JSON object, and the references between them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ....nsl.errors import ExtractionError
from ..jsons import REFERENCE_KEYS

Thing: TypeAlias = dict[str, Any]

# What stands before a term of schema.org that is written in full.
PREFIX = re.compile(r"(?:(?:https?:)?//)?(?:www\.)?schema\.org/+|schema:", re.IGNORECASE)
MAX_DEPTH = 100
# References let a small page stand for JSON of any size. All that is written out may have this many values, and some
# more for each thing of the page. A long text counts as several values.
_MAX_VALUES = 500_000
_VALUES_PER_THING = 100
_CHARACTERS_PER_VALUE = 50


def term(name: str) -> str:
    """A type, property or constant without schema.org's address before it."""
    prefix = PREFIX.match(name)
    return name[prefix.end() :].rstrip("/") if prefix else name


def members(value: Any) -> list[Any]:
    """The values of a property, which may have none, one or a list of them."""
    if type(value) is not list:
        return [] if value is None else [value]
    return [member for item in value for member in members(item)]


def types_of(thing: Thing) -> list[str]:
    return [term(name.strip()) for name in members(thing.get("@type")) if isinstance(name, str)]


def is_reference(thing: Thing) -> bool:
    return thing.keys() <= REFERENCE_KEYS


def too_deep() -> ExtractionError:
    return ExtractionError(f"a schema.org item is nested beyond the limit of {MAX_DEPTH} levels")


@dataclass
class Graph:
    """`things` are in the page's order, and `own` has the `id()` of those that are the page's own."""

    url: str | None = None
    things: list[Thing] = field(default_factory=list)
    own: set[int] = field(default_factory=set)
    _by_id: dict[str, Thing] = field(default_factory=dict)
    _written: int = 0

    def link(self) -> None:
        """Notes what each `@id` stands for. Descriptions with one `@id` become one thing, unless they disagree."""
        for thing in self.things:
            if not (key := self._key(thing)) or is_reference(thing):
                continue
            known = self._by_id.setdefault(key, thing)
            if known is not thing and _agree(known, thing):
                known |= {name: value for name, value in thing.items() if name not in known}
                thing.clear()
                thing["@id"] = key
        self.own |= {id(self.resolved(thing)) for thing in self.things if id(thing) in self.own}

    def _key(self, thing: Thing) -> str:
        key = thing.get("@id")
        if not isinstance(key, str):
            return ""
        return self.url.partition("#")[0] + key if self.url and key.startswith("#") else key

    def resolved(self, thing: Thing) -> Thing:
        """What a reference stands for, if the page says so. Any other thing stands for itself."""
        return self._by_id.get(self._key(thing), thing) if is_reference(thing) else thing

    def written_out(self, value: Any, around: tuple[int, ...] = ()) -> Any:
        """JSON data with things in place of their references. One that lies `around` the value stays a reference."""
        self._written += 1 + (len(value) // _CHARACTERS_PER_VALUE if isinstance(value, str) else 0)
        if self._written > _MAX_VALUES + _VALUES_PER_THING * len(self.things):
            raise ExtractionError("the schema.org items refer to each other too often to be written as JSON; use prop")
        if not isinstance(value, dict | list):
            return value
        if len(around) > MAX_DEPTH:
            raise too_deep()
        if isinstance(value, list):
            return [self.written_out(item, (*around, id(value))) for item in value]
        thing = self.resolved(value)
        if id(thing) in around:
            return {"@id": self._key(thing) or None}
        return {name: self.written_out(member, (*around, id(thing))) for name, member in thing.items()}


def _agree(first: Thing, second: Thing) -> bool:
    """Whether no type or plain value tells two things apart. Some sites give one `@id` to all of their products."""
    if "@type" in first and "@type" in second and not set(types_of(first)) & set(types_of(second)):
        return False
    shared = (name for name in second if name in first and name not in REFERENCE_KEYS)
    return all(not isinstance(second[name], dict | list) and first[name] == second[name] for name in shared)
