"""Fingerprints, by which a crawl tells that pagination has begun to repeat itself."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from ...nsl.pagination import content, holds_records
from ...nsl.plain import to_json
from ...nsl.schema import ListOf, Record, Scalar, Type, walk
from ...runtime.page import Page
from ..store.records import Role, Target, Task
from .parameters import SESSION_ID
from .targets import digest

EMPTY_PREFIX = b"empty:"
_NUMBER = re.compile(r"\d+")
# A field of an address that is long enough to be a session's id.
_TOKEN_FIELD = re.compile(r"(?<=[;?&])[\w-]+=[\w-]{16,}", re.ASCII)


class Fingerprint(NamedTuple):
    """A digest of a page, and the `state` that a page gets when too many of its series have had it.

    A repeat ends pagination at once. But a filter may leave pages empty, and pages that differ only in a number may
    be different things, so several of those are allowed. A cursor that is stuck has failed.
    """

    digest: bytes
    state: Literal["repeat", "empty", "similar", "failed"]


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


def cursor_fingerprints(schema: Record, data: dict[str, Any], cursor: Target | None) -> tuple[list[Fingerprint], bool]:
    """The fingerprints of a page of a cursor's series, and whether it has items.

    Only the server knows where such a series ends, so neither equal nor empty pages are taken for its end.
    """
    if cursor is None:
        return [], False
    lists: list[tuple[ListOf, Any]] = []
    singles = content(schema, data, schema.name, lists)
    values = [value for _, value in lists] if lists else singles
    items = to_json(values)
    found = [Fingerprint(digest(f"~{items}"), "similar"), Fingerprint(digest(f">{cursor.key}"), "similar")]
    if any(values):
        found.insert(0, Fingerprint(digest(f"={cursor.key} {items}"), "failed"))
    return found, any(values)


def _without_session(text: str, links: Sequence[Target]) -> str:
    """A session's id has a well-known name, or is a long field that the pagination carries too."""
    fields = {field for each in links if each.role is Role.NEXT for field in _TOKEN_FIELD.findall(each.request)}
    text = SESSION_ID.sub("", text)
    return _TOKEN_FIELD.sub(lambda field: "" if field[0] in fields else field[0], text) if fields else text


def has_links(type_: Type) -> bool:
    return any(isinstance(each, Scalar) and each.name == "Link" for each in walk(type_))
