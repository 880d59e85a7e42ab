"""What a spec's fields give on a page, and which nodes they read for it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...nsl import schema
from ...nsl.errors import ExtractionError
from ...nsl.mapping import Mapper
from ...nsl.plain import to_text
from ...nsl.strings import flatten
from ...proof.saved import SavedPage
from ...runtime.engines import Node
from ...runtime.extract.trace import Event, Site
from ...runtime.page import Page
from ...runtime.wrapper import Kind, Wrapper
from ..pages.occurrences import Normalizer, find_occurrences
from ..pages.page_index import PageIndex
from ..pages.texts import without_spaces

# So many of a list's values show where it stands.
_MAX_SOUGHT = 40


@dataclass
class FieldObservation:
    """What one field gave on one page. `values` has the strings of each record, or of the page.

    `site` is the value, such as `.txt`, that read the `nodes`. `invalid` are the strings that do not fit the field's
    type. `empty_records` counts records, or lists of them, that exist but hold no string. `parts` counts the branches
    that gave a value, for a field that joins several. `converted` tells that the values come from a saved result, and
    so are not as the page wrote them.
    """

    index: PageIndex
    values: list[list[str]] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    site: Site | None = None
    invalid: list[str] = field(default_factory=list)
    converted: bool = False
    empty_records: int = 0
    parts: int = 1

    @property
    def strings(self) -> list[str]:
        return [text for each in self.values for text in each]

    @property
    def filled(self) -> float:
        return (sum(map(bool, self.values)) + self.empty_records) / max(len(self.values), 1)

    @property
    def accessor(self) -> str:
        return self.site.written if self.site else ".txt"


@dataclass
class PageObservation:
    """What a spec gave on one page.

    `fields` are named as in `books.title`, a record before its fields. `error` is why the page fails, if it does.
    """

    index: PageIndex
    fields: dict[str, FieldObservation]
    error: str | None = None


def field_types(record: schema.Record, prefix: str = "") -> dict[str, schema.Type]:
    found: dict[str, schema.Type] = {}
    for each in record.fields:
        found[prefix + each.name] = each.type
        if isinstance(inner := item_type(each.type), schema.Record):
            found |= field_types(inner, f"{prefix}{each.name}.")
    return found


def item_type(type_: schema.Type) -> schema.Type:
    return item_type(type_.item) if isinstance(type_, schema.ListOf) else type_


def observe(wrapper: Wrapper, kind: Kind, page: Page) -> PageObservation:
    index = PageIndex.of(page)
    fields = {name: FieldObservation(index) for name in field_types(kind.schema)}
    try:
        nsl, trace = wrapper.trace(page, kind)
    except ExtractionError as error:
        return PageObservation(index, fields, str(error))
    events: dict[tuple[int, ...], list[Event]] = defaultdict(list)
    for event in trace.events:
        if event.offered is None and event.site.written[:1] == "." and not event.dry and event.given in index.number:
            for length in range(1, len(event.position) + 1):
                events[event.position[:length]].append(event)
    mapper = Mapper(wrapper.classes, page.base)
    for name, type_, value, position in _members(kind.schema, nsl, "", ()):
        seen, strings = fields[name], flatten(value)
        seen.values.append(strings)
        if value and not strings and isinstance(item_type(type_), schema.Record):
            seen.empty_records += 1
        if strings and (own := events.get(position)):
            branches = {event.position[len(position) : len(position) + 1]: event.site for event in own}
            seen.parts = max(seen.parts, len(set(branches.values())))
            # Alternatives that came before the last gave nothing.
            own = own if isinstance(item_type(type_), schema.Record) else [e for e in own if e.site == own[-1].site]
            seen.nodes += [event.given for event in own]
            seen.site = own[-1].site
        if isinstance(scalar := item_type(type_), schema.Scalar) and scalar.name != "str":
            seen.invalid += [text for text in strings if not _fits(mapper, scalar, text)]
    try:
        wrapper.typed(page, kind)
    except ExtractionError as error:
        return PageObservation(index, fields, str(error))
    return PageObservation(index, fields)


def _fits(mapper: Mapper, type_: schema.Scalar, text: str) -> bool:
    try:
        mapper.map(type_, text)
    except ExtractionError:
        return False
    return True


def _members(
    type_: schema.Type, value: Any, prefix: str, position: tuple[int, ...]
) -> Iterator[tuple[str, schema.Type, Any, tuple[int, ...]]]:
    """Each field inside an NSL, or inside a saved result, with its type, its value and its position."""
    if isinstance(type_, schema.ListOf) and isinstance(value, list):
        for at, item in enumerate(value):
            yield from _members(type_.item, item, prefix, (*position, at))
    elif isinstance(type_, schema.Record) and isinstance(value, list | dict):
        for at, each in enumerate(type_.fields):
            member = value.get(each.name) if isinstance(value, dict) else value[at] if at < len(value) else None
            yield prefix + each.name, each.type, member, (*position, at)
            yield from _members(each.type, member, f"{prefix}{each.name}.", (*position, at))


def observe_saved(wrapper: Wrapper, saved: SavedPage) -> PageObservation:
    """Observes a saved page. For a rule that has been changed since, the saved result is used instead."""
    page = wrapper.open_html(saved.markup(wrapper), tidy=True)
    observation, expected = observe(wrapper, saved.kind, page), saved.expected()
    if expected is not None:
        try:
            actual = saved.actual(wrapper)
        except ExtractionError:
            actual = {}
        stale = {name for name, value in expected.items() if name not in actual or actual[name] != value}
        _restore(observation, saved.kind.schema, expected, stale)
    for seen in observation.fields.values():
        if not seen.nodes:
            seen.nodes = _visible_nodes(seen.index, seen.strings)
    return observation


def _restore(observation: PageObservation, record: schema.Record, expected: Mapping[str, Any], stale: set[str]) -> None:
    restored = {
        name: FieldObservation(observation.index) for name in observation.fields if name.partition(".")[0] in stale
    }
    for name, type_, value, _ in _members(record, expected, "", ()):
        if name in restored:
            restored[name].values.append([text for leaf in _leaves(value) if (text := to_text(leaf))])
            restored[name].converted = getattr(item_type(type_), "name", None) != "str"
    for name, seen in restored.items():
        now = observation.fields[name]
        holds = now.strings == seen.strings or (seen.converted and not now.invalid and now.filled == seen.filled)
        observation.fields[name] = now if holds else seen


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _leaves(member)
    elif value is not None:
        yield value


def _visible_nodes(index: PageIndex, values: list[str]) -> list[Node]:
    """Where the page shows values that no node was read for, such as those of JSON-LD."""
    found: list[Node] = []
    for value in values[:_MAX_SOUGHT]:
        places = [
            each
            for each in find_occurrences(index.scope, without_spaces(value), Normalizer())
            if each.accessor == ".txt"
        ]
        nodes = [each.node for each in places if not each.regex_cost and index.is_in_body(each.node)]
        found += [node for node in nodes if not found or index.number[node] >= index.end(found[-1])][:1]
    return found if 2 * len(found) >= len(values[:_MAX_SOUGHT]) else []
