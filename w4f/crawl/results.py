"""A job's results in the site's order, each with the records that led to it.

Order and parents are worked out from the links alone, so they do not depend on when a page was fetched.
"""

from __future__ import annotations

import json
from array import array
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from ..nsl.durations import Durations
from ..nsl.schema import DictOf, ListOf, Record, RecordField, Scalar, TupleOf, Type, as_written, members, walk
from ..runtime.extractor import Kind
from .growth import only_new
from .model import damaged
from .store import Store
from .store.records import SITEMAP, Role

_READERS: dict[str, Callable[[Any], Any]] = {
    "int": int,
    "float": float,
    "Decimal": Decimal,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "timedelta": Durations().duration,
    "bool": lambda value: value in (True, "true"),  # A key is text in JSON.
}


class CrawledPage(NamedTuple):
    """A page's values. `page`, `key` and `is_unconfirmed` are as in its `StoredPage`."""

    url: str
    data: dict[str, Any]
    nsl: str
    parents: dict[str, Any]
    page: int
    key: str
    is_unconfirmed: bool


class _ByPage:
    """A number for each page of a pass, in a tenth of the memory that a dictionary would take."""

    def __init__(self, ids: range) -> None:
        self._ids = ids
        self._numbers = array("q", [0]) * len(ids)

    def __getitem__(self, page: int) -> int:
        return self._numbers[self._ids.index(page)]

    def __setitem__(self, page: int, number: int) -> None:
        self._numbers[self._ids.index(page)] = number


def parent_fields(schemas: Mapping[str, Record], kind: str) -> tuple[RecordField, ...]:
    """A column `Record.field` for each single value of each record that can lead to the kind, the farthest first."""
    found: dict[str, RecordField] = {}
    seen = {kind}

    def collect(type_: Type, own: str, target: str, around: tuple[Record, ...], listed: bool) -> None:
        if isinstance(type_, Scalar) and type_.kind == target and (own != target or listed):
            if own not in seen:
                seen.add(own)
                lead_to(own)
            for record in around:
                found.update((field.name, field) for field, _ in _singles(record))
        listed = listed or (isinstance(type_, ListOf) and isinstance(type_.item, Record | TupleOf))
        for inner in members(type_):
            collect(inner, own, target, (*around, type_) if isinstance(type_, Record) else around, listed)

    def lead_to(target: str) -> None:
        for name, schema in schemas.items():
            collect(schema, name, target, (), False)

    lead_to(kind)
    return tuple(found.values())


def _singles(record: Record) -> list[tuple[RecordField, str]]:
    """The record's fields that hold no list and no link, as columns, each with its own name."""
    return [
        (replace(field, name=f"{record.name}.{field.name}", type=replace(field.type, optional=True)), field.name)
        for field in record.fields
        if not isinstance(field.type, ListOf)
        and not any(isinstance(each, ListOf) or (isinstance(each, Scalar) and each.kind) for each in walk(field.type))
    ]


def results(store: Store, kinds: Mapping[str, Kind], kind: str, *, with_parents: bool) -> Iterator[CrawledPage]:
    """The caller holds a transaction, so that a crawl that is running does not change the job underneath."""
    with damaged("a page's result"):
        yield from _in_order(store, kinds, kind, with_parents)


def _in_order(store: Store, kinds: Mapping[str, Kind], kind: str, with_parents: bool) -> Iterator[CrawledPage]:
    schemas, paging = {name: each.schema for name, each in kinds.items()}, kinds[kind].paging
    # The pages behind a cursor may share one address, and items that are equal there are real ones.
    may_grow = not (paging and paging.by_cursor)
    ids = store.page_ids()
    # For each page that has been reached: the page and the link that lead down to its series; -1 for a start.
    parent, position = _ByPage(ids), _ByPage(ids)
    blank = dict.fromkeys(field.name for field in parent_fields(schemas, kind))
    singles = {id(each): _singles(each) for one in schemas.values() for each in walk(one) if isinstance(each, Record)}

    @lru_cache(maxsize=64)
    def data_of(page: int) -> tuple[Type, Any]:
        if (stored := store.result(page)) is None:
            raise LookupError(page)
        return schemas[stored.kind], _typed(schemas[stored.kind], stored.data)

    @lru_cache(maxsize=64)
    def is_sitemap(page: int) -> bool:
        stored = store.result(page)
        return stored is not None and stored.kind == SITEMAP

    def parents(page: int) -> dict[str, Any]:
        values: dict[str, Any] = {}
        while parent[page] > 0 and len(values) < len(blank):
            page, link = parent[page], position[page]
            if is_sitemap(page):
                break
            type_, value = data_of(page)
            for step in json.loads(store.link_place(page, link)):
                if isinstance(type_, Record):
                    # Where a record is met twice on the way, the nearer one counts.
                    values = {field.name: value[name] for field, name in singles[id(type_)]} | values
                    type_ = {field.name: field.type for field in type_.fields}[step]
                else:
                    type_ = type_.item if isinstance(type_, ListOf) else members(type_)[step]
                value = list(value.items())[step] if isinstance(value, dict) and isinstance(step, int) else value[step]
        return {name: values.get(name) for name in blank}

    level = array("q", [page for page, _ in store.starts()])
    if not level:
        raise LookupError("a pass has starts")
    for page in level:
        parent[page] = -1
    while level:
        below = array("q")
        for first in level:
            series, before = [first], None
            while series:
                page = series.pop()
                if (stored := store.result(page)) and stored.kind == kind:
                    own = only_new(schemas[kind], before, stored) if before and may_grow else stored
                    before, data = stored, _typed(schemas[kind], own.data)
                    facts, above = store.page(page), parents(page) if with_parents else {}
                    yield CrawledPage(own.url, data, own.nsl, above, page, facts.key, facts.is_unconfirmed)
                further: list[int] = []
                for at, target, role in store.links(page):
                    if not parent[target]:
                        down = role == Role.DOWN
                        parent[target], position[target] = (page, at) if down else (parent[page], position[page])
                        (below.append if down else further.append)(target)
                series += reversed(further)
        level = below


def _typed(schema: Record, text: str) -> Any:
    return _restored(schema, json.loads(text, parse_int=str, parse_float=str))


def _restored(type_: Type, value: Any) -> Any:
    if value is None:
        return None
    if isinstance(type_, Scalar) and type_.name == "Money":
        return _restored(as_written(type_), value)
    if isinstance(type_, DictOf):
        return dict(_restored(type_.item, entry) for entry in value.items())
    if isinstance(type_, Scalar):
        return _READERS[type_.name](value) if type_.name in _READERS else value
    if isinstance(type_, Record):
        return {field.name: _restored(field.type, value[field.name]) for field in type_.fields}
    if isinstance(type_, ListOf):
        return [_restored(type_.item, each) for each in value]
    return list(map(_restored, type_.items, value))
