"""A spec's saved pages, as the reference that new pages are compared with."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from statistics import mean

from ...nsl import schema
from ...proof.saved import SavedPage, SavedPagesError
from ...runtime.engines import Node
from ...runtime.page import Page
from ...runtime.wrapper import Kind, Wrapper
from ..pages import repeats
from ..pages.page_index import PageIndex
from .matching.candidates import MAX_RECORDS, column_locations, page_locations
from .matching.contents import MAX_VALUES
from .matching.locations import Location
from .matching.references import Reference
from .matching.values import are_mostly_shown, shows_same_item
from .observations import FieldObservation, PageObservation, field_types, item_type, observe_saved

_MAX_REFERENCES = 3
# A candidate may be this many times as long as the longest saved value, and this many characters more.
_MAX_GROWTH, _SPARE_LENGTH = 4, 200


class Baseline:
    """The saved pages of one kind."""

    def __init__(self, wrapper: Wrapper, kind: Kind, saved: Sequence[SavedPage]) -> None:
        self.kind = kind
        self.types = field_types(kind.schema)
        self.pages = [observe_saved(wrapper, page) for page in saved if page.kind.schema.name == kind.schema.name]
        if not self.pages:
            of_kind = f" of the kind {kind.schema.name}" if len(wrapper.kinds) > 1 else ""
            hint = "put some in the folder <spec name>.pages and run w4fc test --update"
            raise SavedPagesError(f"the spec has no saved pages{of_kind} to hold new ones against; {hint}")

    def seen(self, name: str) -> list[FieldObservation]:
        return [page.fields[name] for page in self.pages]

    def filled(self, name: str) -> float:
        """The share of pages, or of records, in which the field has a value."""
        return mean([seen.filled for seen in self.seen(name) if seen.values] or [0.0])

    def is_record(self, name: str) -> bool:
        return isinstance(item_type(self.types[name]), schema.Record)

    def is_list(self, name: str) -> bool:
        return isinstance(self.types[name], schema.ListOf)

    def list_around(self, name: str) -> str | None:
        """The nearest list of records that has the field."""
        while name := name.rpartition(".")[0]:
            if self.is_list(name):
                return name
        return None

    def location(self, name: str, seen: FieldObservation) -> Location | None:
        nodes = list(dict.fromkeys(seen.nodes))
        column = self.list_around(name) is not None
        return Location(seen.index, nodes, seen.accessor, column=column, many=self.is_list(name)) if nodes else None

    def _same_item(self, new: Page, at: int) -> bool:
        leaves = {name: seen for name, seen in self.pages[at].fields.items() if not self.is_record(name)}
        # What all saved pages have in common belongs to the site.
        if len(self.pages) > 1:
            leaves = {n: seen for n, seen in leaves.items() if any(o.strings != seen.strings for o in self.seen(n))}
        singles = [s for name, seen in leaves.items() if not self.list_around(name) for s in seen.strings[:1]]
        every = [text for seen in leaves.values() for text in seen.strings]
        return shows_same_item(self.pages[at].index, PageIndex.of(new), singles, every)

    def references(self, name: str, new: PageIndex) -> list[Reference]:
        return new.page.once(self._references, name)

    def _references(self, new: Page, name: str) -> list[Reference]:
        found = []
        for at, page in enumerate(self.pages):
            if location := self.location(name, seen := page.fields[name]):
                # A list may have all new items while its page keeps its name and its address.
                kept = len(location.nodes) < 2 or are_mostly_shown(PageIndex.of(new), location.texts)
                same = new.once(self._same_item, at) and kept
                others = partial(page.index.page.once, self._others, name, at)
                found.append(Reference(name, location, seen.strings, PageIndex.of(new), same, others))
        return sorted(found, key=lambda reference: not reference.same_item)[:_MAX_REFERENCES]

    def items(self, name: str, page: PageObservation) -> list[Node]:
        """The elements of a saved page that are the records of a list."""
        own = [
            seen.nodes
            for inner, seen in page.fields.items()
            if inner.rpartition(".")[0] == name and not self.is_list(inner) and not self.is_record(inner)
        ]
        nodes = list(dict.fromkeys(max(own, key=lambda each: len(set(each)), default=[])))
        levels = repeats.item_levels({page.index.scope: nodes}) if nodes else []
        return levels[0][page.index.scope] if levels else []

    def _others(self, _: Page, name: str, at: int) -> list[Location]:
        page, around = self.pages[at], self.list_around(name)
        if around is None:
            return self.candidates(name, page.index, [])
        fields = (inner for inner in page.fields if self.list_around(inner) == around and not self.is_record(inner))
        own = filter(None, (self.location(inner, page.fields[inner]) for inner in fields))
        accessor = page.fields[name].accessor
        return [
            *(location for location in own if location.accessor == accessor),
            *self.candidates(name, page.index, self.items(around, page)),
        ]

    def candidates(self, name: str, index: PageIndex, items: Sequence[Node]) -> list[Location]:
        """Every location of a page that could be the field. `items` are the records, for a field of records."""
        seen = [each for each in self.seen(name) if each.nodes]
        accessor = seen[0].accessor if seen else ".txt"
        lengths = (each.index.length(node) for each in seen for node in each.nodes[:MAX_VALUES])
        longest = _SPARE_LENGTH + _MAX_GROWTH * max(lengths, default=0)
        many = any(len(each.nodes) > len(each.values) for each in seen) or (
            self.is_list(name) and not any(len(each.nodes) < len(each.strings) for each in seen)
        )
        # Fields of about one length share their locations.
        longest = 2 ** longest.bit_length()
        if self.list_around(name):
            return index.page.once(column_locations, tuple(items[: MAX_RECORDS + 1]), accessor, longest, many)
        return index.page.once(page_locations, accessor, longest, many)
