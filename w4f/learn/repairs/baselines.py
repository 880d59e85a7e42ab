"""A spec's saved pages, as what its fields should look like on new ones."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from statistics import mean

from ...nsl import schema
from ...proof.saved import SavedPage, SavedPagesError
from ...runtime.engines import Node
from ...runtime.page import Page
from ...runtime.wrapper import Kind, Wrapper
from ..induce import records
from ..pages import repeats
from ..pages.columns import columns
from ..pages.page_index import Scope, Sheet
from .locations import Spot, bearers, lists
from .observations import Observation, Seen, field_types, innermost, observe_saved
from .similarity import Portrait, shows_same_item, still_shown

_MOST_PORTRAITS = 3
_SAMPLE = 30
_MOST_COLUMNS = 80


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

    def seen(self, name: str) -> list[Seen]:
        return [page.fields[name] for page in self.pages]

    def filled(self, name: str) -> float:
        """The share of pages, or of records, in which the field has a value."""
        return mean([seen.filled for seen in self.seen(name) if seen.values] or [0.0])

    def is_record(self, name: str) -> bool:
        return isinstance(innermost(self.types[name]), schema.Record)

    def is_list(self, name: str) -> bool:
        return isinstance(self.types[name], schema.ListOf)

    def list_around(self, name: str) -> str | None:
        """The nearest list of records that has the field."""
        while name := name.rpartition(".")[0]:
            if self.is_list(name):
                return name
        return None

    def spot(self, name: str, seen: Seen) -> Spot | None:
        nodes = list(dict.fromkeys(seen.nodes))
        column = self.list_around(name) is not None
        return Spot(seen.sheet, nodes, seen.reading, column=column, many=self.is_list(name)) if nodes else None

    def _same_item(self, new: Page, at: int) -> bool:
        leaves = {name: seen for name, seen in self.pages[at].fields.items() if not self.is_record(name)}
        # What all saved pages have in common belongs to the site.
        if len(self.pages) > 1:
            leaves = {n: seen for n, seen in leaves.items() if any(o.strings != seen.strings for o in self.seen(n))}
        singles = [s for name, seen in leaves.items() if not self.list_around(name) for s in seen.strings[:1]]
        every = [text for seen in leaves.values() for text in seen.strings]
        return shows_same_item(self.pages[at].sheet, Sheet.of(new), singles, every)

    def portraits(self, name: str, new: Sheet) -> list[Portrait]:
        return new.page.once(self._portraits, name)

    def _portraits(self, new: Page, name: str) -> list[Portrait]:
        found = []
        for at, page in enumerate(self.pages):
            if spot := self.spot(name, seen := page.fields[name]):
                # A list may have all new items while its page keeps its name and its address.
                kept = len(spot.nodes) < 2 or 2 * len(still_shown(Sheet.of(new), spot.texts)) > len(spot.texts[:200])
                same, others = (
                    new.once(self._same_item, at) and kept,
                    partial(page.sheet.page.once, self._others, name, at),
                )
                found.append(Portrait(name, spot, seen.strings, Sheet.of(new), same, others))
        return sorted(found, key=lambda portrait: not portrait.same_item)[:_MOST_PORTRAITS]

    def items(self, name: str, page: Observation) -> list[Node]:
        """The elements of a saved page that are the records of a list."""
        own = [
            seen.nodes
            for inner, seen in page.fields.items()
            if inner.rpartition(".")[0] == name and not self.is_list(inner) and not self.is_record(inner)
        ]
        nodes = list(dict.fromkeys(max(own, key=lambda each: len(set(each)), default=[])))
        levels = repeats.levels({page.sheet.scope: nodes}) if nodes else []
        return levels[0][page.sheet.scope] if levels else []

    def _others(self, _: Page, name: str, at: int) -> list[Spot]:
        page, around = self.pages[at], self.list_around(name)
        if around is None:
            return self.rivals(name, page.sheet, [])
        fields = (inner for inner in page.fields if self.list_around(inner) == around and not self.is_record(inner))
        own = filter(None, (self.spot(inner, page.fields[inner]) for inner in fields))
        reading = page.fields[name].reading
        return [
            *(spot for spot in own if spot.reading == reading),
            *self.rivals(name, page.sheet, self.items(around, page)),
        ]

    def rivals(self, name: str, sheet: Sheet, items: Sequence[Node]) -> list[Spot]:
        """Every spot of a page that could be the field. `items` are the records, for a field of records."""
        seen = [each for each in self.seen(name) if each.nodes]
        reading = seen[0].reading if seen else ".txt"
        longest = 200 + 4 * max((each.sheet.length(node) for each in seen for node in each.nodes[:50]), default=0)
        many = any(len(each.nodes) > len(each.values) for each in seen) or (
            self.is_list(name) and not any(len(each.nodes) < len(each.strings) for each in seen)
        )
        # Fields of about one length share their spots.
        longest = 2 ** longest.bit_length()
        if self.list_around(name):
            return sheet.page.once(_column_spots, tuple(items[: _SAMPLE + 1]), reading, longest, many)
        return sheet.page.once(_page_spots, reading, longest, many)


def _page_spots(page: Page, reading: str, longest: int, many: bool) -> list[Spot]:
    sheet = Sheet.of(page)
    if many:
        return [Spot(sheet, nodes, reading) for nodes in lists(sheet, reading, longest)]
    return [Spot(sheet, [node], reading) for node in bearers(sheet, page.top, reading, longest)]


def _column_spots(page: Page, items: Sequence[Node], reading: str, longest: int, many: bool) -> list[Spot]:
    sheet = Sheet.of(page)
    regions = records.regions([Scope(sheet, item) for item in items[:_SAMPLE]], items)
    found = {
        item: [node for top in tops for node in bearers(sheet, top, reading, longest)[:200]]
        for item, tops in regions.items()
    }
    lined = sorted(columns(sheet, dict(found), many=many), key=lambda each: -len(each.nodes))
    fitting = [each for each in lined if many or not each.many]
    return [Spot(sheet, each.every, reading, column=True, many=many) for each in fitting[:_MOST_COLUMNS]]
