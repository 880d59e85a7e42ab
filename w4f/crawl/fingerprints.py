"""Fingerprints, by which a crawl tells that pagination has begun to repeat itself."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from ..nsl.plain import to_json
from ..nsl.schema import ListOf, Record, Scalar, TupleOf, Type, members, walk
from ..runtime.page import Page
from .store.records import Role, Target, Task
from .targets import SESSION_ID, digest

EMPTY_PREFIX = b"empty:"
_NUMBER = re.compile(r"\d+")
# A field of an address that is long enough to be a session's id.
_TOKEN_FIELD = re.compile(r"(?<=[;?&])[\w-]+=[\w-]{16,}", re.ASCII)


class Fingerprint(NamedTuple):
    """A digest of a page, and the `state` that a page gets when too many of its series have had it.

    A repeat ends pagination at once. But a filter may leave pages empty, and pages that differ only in a number may
    be different things, so several of those are allowed.
    """

    digest: bytes
    state: Literal["repeat", "empty", "similar"]


def fingerprints(
    page: Page, schema: Record, data: dict[str, Any], task: Task, links: Sequence[Target]
) -> list[Fingerprint]:
    lists: list[tuple[ListOf, Any]] = []
    singles = _without_session(to_json(content(schema, data, schema.name, lists)), links)
    items = _without_session(to_json([value for _, value in lists]), links)
    is_empty = not any(value for _, value in lists) if lists else singles == "[]"
    text = _NUMBER.sub("", page.dom.text(page.root)) if is_empty else ""
    whole = digest(f"={singles}{items}{text}")
    found = [Fingerprint(EMPTY_PREFIX + whole, "empty") if is_empty else Fingerprint(whole, "repeat")]
    if lists:
        has_records = any(value and (holds_records(type_) or has_links(type_)) for type_, value in lists)
        if has_records and task.via is not None and isinstance(json.loads(task.via)[-1], str):
            # The same records behind a single "next" are the same page, if it adds only the number asked for.
            asked = set(_NUMBER.findall(unquote(task.request).replace(task.host, "", 1)))
            unnumbered = _NUMBER.sub(lambda number: "" if number[0] in asked else number[0], singles)
            found.append(Fingerprint(digest(f"#{unnumbered}{items}"), "repeat"))
        found.append(Fingerprint(digest("~" + _NUMBER.sub("", singles) + items + text), "similar"))
    return found


def _without_session(text: str, links: Sequence[Target]) -> str:
    """A session's id has a well-known name, or is a long field that the pagination carries too."""
    fields = {field for each in links if each.role is Role.NEXT for field in _TOKEN_FIELD.findall(each.request)}
    text = SESSION_ID.sub("", text)
    return _TOKEN_FIELD.sub(lambda field: "" if field[0] in fields else field[0], text) if fields else text


def has_links(type_: Type) -> bool:
    return any(isinstance(each, Scalar) and each.name == "Link" for each in walk(type_))


def holds_records(type_: Type) -> bool:
    return isinstance(type_, ListOf) and any(isinstance(each, Record | TupleOf) for each in walk(type_))


def _is_pagination(type_: Type, own: str) -> bool:
    return not holds_records(type_) and any(isinstance(each, Scalar) and each.kind == own for each in walk(type_))


def paginates(schema: Record) -> bool:
    return any(_is_pagination(field.type, schema.name) for field in schema.fields)


def content(type_: Type, value: Any, own: str, lists: list[tuple[ListOf, Any]]) -> list[Any]:
    """The single values of a page's data or NSL, without its pagination. Its lists are added to `lists`."""
    if value is None:
        return []
    if isinstance(type_, Record | TupleOf):
        parts = zip(members(type_), value.values() if isinstance(value, dict) else value, strict=True)
        return [each for member, part in parts for each in content(member, part, own, lists)]
    if _is_pagination(type_, own):
        return []
    if type(type_) is ListOf:  # A dictionary counts as one value.
        lists.append((type_, value))
        return []
    return [value]
