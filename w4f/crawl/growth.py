"""A next page that only grew, as after "Show more", keeps just the items that are new."""

from __future__ import annotations

import json
import re
from typing import Any

from ..nsl.pagination import content
from ..nsl.plain import to_json
from ..nsl.schema import ListOf, Record
from .store.records import StoredResult

_NUMBER = re.compile(r"\d+")


def only_new(schema: Record, before: StoredResult, page: StoredResult) -> StoredResult:
    """The page without the items of the page before it, if it has them all and more. Otherwise it stays as it is.

    At another address, a list that is one short of another may well be a trail of breadcrumbs or a coincidence. So the
    other values must then be the same but for numbers, and more than one item must have been kept.
    """
    old_singles, old_lists = _parts(schema, _exact(before.data))
    singles, lists = _parts(schema, _exact(page.data))
    if len(old_lists) != len(lists) or None in map(_kept, old_lists, lists):
        return page
    grown = max((len(old) for old, new in zip(old_lists, lists, strict=True) if len(new) > len(old)), default=0)
    is_alike = _NUMBER.sub("", to_json(old_singles)) == _NUMBER.sub("", to_json(singles))
    if not (grown > 1 and is_alike) and not (grown and page.url == before.url):
        return page
    return page._replace(data=_without(schema, before.data, page.data), nsl=_without(schema, before.nsl, page.nsl))


def _exact(text: str) -> Any:
    """Stored JSON, with its numbers left as text. The schema makes numbers of them again."""
    return json.loads(text, parse_int=str, parse_float=str)


def _parts(schema: Record, value: Any) -> tuple[list[Any], list[list[Any]]]:
    """The single values and the lists of a page's data or NSL, without its pagination."""
    lists: list[tuple[ListOf, Any]] = []
    singles = content(schema, value, schema.name, lists)
    return singles, [items for _, items in lists]


def _kept(old: list[Any], new: list[Any]) -> slice | None:
    """Where the old items stand in the new list: at its start, or at its end if it grows upward."""
    return next((part for part in (slice(len(old)), slice(-len(old), None)) if new[part] == old), None)


def _without(schema: Record, old_text: str, text: str) -> str:
    value = _exact(text)
    for old, new in zip(_parts(schema, _exact(old_text))[1], _parts(schema, value)[1], strict=False):
        if (part := _kept(old, new)) is not None:
            del new[part]
    return json.dumps(value)
