"""Which parts of a kind are its pagination, and which its content."""

from __future__ import annotations

from typing import Any

from .schema import ListOf, Record, Scalar, TupleOf, Type, members, walk


def holds_records(type_: Type) -> bool:
    return isinstance(type_, ListOf) and any(isinstance(each, Record | TupleOf) for each in walk(type_))


def pagination_links(type_: Type, own: str) -> int:
    """How many fields or lists link to the kind `own`, outside every list of records."""
    if isinstance(type_, Scalar):
        return 1 if type_.kind == own else 0
    return 0 if holds_records(type_) else sum(pagination_links(member, own) for member in members(type_))


def content(type_: Type, value: Any, own: str, lists: list[tuple[ListOf, Any]]) -> list[Any]:
    """The single values of a page's data or NSL, without its pagination. Its lists are added to `lists`."""
    if value is None:
        return []
    if isinstance(type_, Record | TupleOf):
        parts = zip(members(type_), value.values() if isinstance(value, dict) else value, strict=True)
        return [each for member, part in parts for each in content(member, part, own, lists)]
    if pagination_links(type_, own):
        return []
    if isinstance(type_, ListOf):
        lists.append((type_, value))
        return []
    return [value]
