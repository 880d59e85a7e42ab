"""How well each field is filled: in how many records and samples it has a value, and where it has none."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ..nsl import schema
from ..nsl.errors import ExtractionError
from ..proof.glimpses import shorten
from .draft import Names
from .editing.context import EditContext

_MAX_GAP_TEXT = 40


Position = tuple[int, ...]


class Slot(NamedTuple):
    """A field in one record: the record's position in the page's NSL, the field's strings, and its number of items."""

    record: Position
    texts: list[str]
    items: int


class Fills:
    """The slots of a page kind's fields in all its open pages."""

    def __init__(self, context: EditContext) -> None:
        self._context = context
        self._slots = {page: _slots_of(context, page) for page in context.trees}

    def slots(self, names: Names) -> list[Slot]:
        return [slot for own in self._slots.values() for slot in own[names]]

    def texts(self, names: Names) -> list[str]:
        return [text for slot in self.slots(names) for text in slot.texts]

    def of(self, names: Names) -> dict[str, Any]:
        """A field's figures, for the browser. A pair is a number, and the number that it is a part of.

        - `found`: its values or items in the page in view
        - `records`: the records in that page that it fills; `None` for a field of the page itself
        - `lacking`: the nodes of those that it does not fill
        - `samples`: the open pages in which it has a value
        - `gaps`: the records or pages that it does not fill, in all open pages
        - `gap`: the first of them, by choice in the page in view
        """
        in_view = self._context.page
        assert in_view is not None
        slots = {page: own[names] for page, own in self._slots.items()}
        empty = {page: [slot.record for slot in own if not slot.texts] for page, own in slots.items()}
        filled = {page: len(slots[page]) - len(empty[page]) for page in slots}
        first = next((page for page in (in_view, *slots) if empty[page]), None)
        return {
            "found": sum(slot.items for slot in slots[in_view]),
            "records": [filled[in_view], len(slots[in_view])] if len(names) > 1 else None,
            "lacking": self._nodes(names[:-1], in_view, empty[in_view]),
            "samples": [sum(map(bool, filled.values())), len(slots)],
            "gaps": [sum(map(len, empty.values())), sum(map(len, slots.values()))],
            "gap": first and self._gap(names, first, empty[first][0]),
        }

    def _gap(self, names: Names, page: str, record: Position) -> dict[str, Any]:
        """A record that lacks a field, with the first of its other values to know it by."""
        beside = (slot for other, own in self._slots[page].items() if other[:-1] == names[:-1] for slot in own)
        text = next((slot.texts[0] for slot in beside if slot.record == record and slot.texts), "")
        node = next(iter(self._nodes(names[:-1], page, [record])), None)
        return {"page": page, "position": record, "node": node, "text": shorten(text, _MAX_GAP_TEXT)}

    def _nodes(self, names: Names, page: str, positions: list[Position]) -> list[int]:
        numbers, wanted = self._context.trees[page].numbers, set(positions)
        return (
            [numbers[hit.node] for hit in self._context.hits(names, page) if hit.position in wanted] if wanted else []
        )


def _slots_of(context: EditContext, page: str) -> defaultdict[Names, list[Slot]]:
    """The slots of each field in a page; none if the rules cannot run there."""
    slots = defaultdict(list)
    kind = context.draft.wrapper.kind(context.draft.kind_name(context.title))
    with suppress(ExtractionError):
        for names, slot in _slots(kind.schema, context.run(page).strings, (), ()):
            slots[names].append(slot)
    return slots


def _slots(type_: schema.Type, value: Any, above: Names, position: Position) -> Iterator[tuple[Names, Slot]]:
    if not isinstance(value, list):
        return
    if isinstance(type_, schema.ListOf):
        for at, item in enumerate(value):
            yield from _slots(type_.item, item, above, (*position, at))
    elif isinstance(type_, schema.Record):
        for at, (field, own) in enumerate(zip(type_.fields, value, strict=False)):
            texts = _texts(own)
            is_list = isinstance(field.type, schema.ListOf) and isinstance(own, list)
            yield (*above, field.name), Slot(position, texts, len(own) if is_list else min(1, len(texts)))
            yield from _slots(field.type, own, (*above, field.name), (*position, at))


def _texts(value: Any) -> list[str]:
    if isinstance(value, list):
        return [text for item in value for text in _texts(item)]
    return [value] if value else []
