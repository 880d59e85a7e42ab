"""The alarm for a silent redesign: fields that are filled much less often than in the pass before."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...nsl.schema import DictOf, ListOf, Record, Type
from ..model import Alarm, damaged
from ..store import Store

# A field is named if its share has fallen to half or less, and that cannot be put down to one or two odd pages: at
# least three values are missing, or a field that was mostly filled is now never filled.
_FALL = 0.5
_FEWEST_MISSING = 3
_MOSTLY = 0.5


def alarms(before: Store, now: Store, schemas: Mapping[str, Record]) -> list[Alarm]:
    with damaged("a page's result"):
        return [each for kind, schema in schemas.items() for each in _kind_alarms(before, now, kind, schema)]


def _kind_alarms(before: Store, now: Store, kind: str, schema: Record) -> Iterator[Alarm]:
    was_filled, was_seen = _counts(schema, before.all_data(kind))
    filled, seen = _counts(schema, now.all_data(kind))
    was, rows = _row_counts(before, kind), _row_counts(now, kind)
    if was[1] and rows[1] and _has_fallen(was[0] / was[1], *rows):
        yield Alarm(kind, None, *rows, *was)
    for field in seen:
        if was_seen[field] and _has_fallen(was_filled[field] / was_seen[field], filled[field], seen[field]):
            yield Alarm(kind, field, filled[field], seen[field], was_filled[field], was_seen[field])


def _row_counts(view: Store, kind: str) -> tuple[int, int]:
    """How many of the kind's pages gave a row, and how many were fetched."""
    done = sum(pages for own, state, pages in view.counts() if (own, state) == (kind, "done"))
    return done, done + sum(each.kind == kind and bool(view.document(each.page)) for each in view.problems("failed"))


def _has_fallen(old_share: float, filled: int, seen: int) -> bool:
    expected = old_share * seen
    is_clear = expected - filled >= _FEWEST_MISSING or (filled == 0 and old_share >= _MOSTLY)
    return is_clear and filled <= expected * _FALL


def _counts(schema: Record, results: Iterable[str]) -> tuple[Counter[str], Counter[str]]:
    """For each field, how many of its pages or records have a value in it, and how many there are."""
    filled, seen = Counter[str](), Counter[str]()

    def count(type_: Type, value: Any, prefix: str) -> None:
        # The pass before may have had another spec, with other fields and types.
        if isinstance(type_, Record) and isinstance(value, dict):
            for field in type_.fields:
                if field.name in value:
                    name = prefix + field.name
                    seen[name] += 1
                    filled[name] += value[field.name] not in (None, "", [], {})
                    count(field.type, value[field.name], f"{name}.")
        elif isinstance(type_, ListOf) and not isinstance(type_, DictOf) and isinstance(value, list):
            for item in value:
                count(type_.item, item, prefix)

    for data in results:
        count(schema, json.loads(data), "")
    return filled, seen
