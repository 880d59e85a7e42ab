"""Where the paging of a kind ends: at an empty page if it counts, and never at an API's error."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...nsl.errors import ExtractionError, glimpse
from ...nsl.links import RequestText
from ...nsl.pagination import content
from ...nsl.schema import ListOf, Record
from ..page import Page

# Members by which APIs say that a request failed although its status is 200, in lower case.
_ERROR_KEYS = ("error", "errors", "error_code", "errorcode", "error_message", "errormessage", "exception", "fault")
_SUCCESS_KEYS = ("ok", "success")
_FAILED_STATUSES = ("error", "fail", "failed", "failure")
_MESSAGE_KEYS = ("message", "msg", "detail")
_ABSENT = object()
_QUOTED_LENGTH = 200


@dataclass(frozen=True)
class Paging:
    """How a kind leads on to its next page.

    It `counts` if a `call` adds to a parameter, and goes `by_cursor` if each page names the next. On a JSON page,
    `places` are the keys that lead to its lists and to its cursor.
    """

    counts: bool = False
    by_cursor: bool = False
    places: tuple[tuple[str, ...], ...] = ()

    def settle(self, page: Page, schema: Record, strings: Any) -> Any:
        """The page's strings, without the calls that count on if its lists are empty."""
        lists: list[tuple[ListOf, Any]] = []
        singles = content(schema, strings, schema.name, lists)
        if any(item for _, items in lists for item in items):
            return strings
        if page.format == "json" and (lists or not any(singles)) and (fault := self._fault(page.data)):
            answer = glimpse(str(page.markup).strip(), _QUOTED_LENGTH)
            raise ExtractionError(f"{fault}, so this is not the end of the list: {answer}")
        return _without_counting(strings) if self.counts and lists else strings

    def _fault(self, data: Any) -> str | None:
        """Why a page without items cannot be the last of its list."""
        members = {key.lower(): value for key, value in data.items()} if isinstance(data, dict) else {}
        if _reports_failure(members):
            return "the server reports an error"
        found = [_at(data, keys) for keys in self.places]
        if not data or any(each is not _ABSENT and each is not None for each in found):
            return None
        if any(members.get(key) for key in _MESSAGE_KEYS):
            return "the server sends a message and no items"
        # Some servers write an empty list as null, and some leave it out of the object that would hold it.
        holders = [_at(data, keys[:-1]) for keys in self.places if len(keys) > 1]
        if not found or None in found or any(isinstance(each, dict) for each in holders):
            return None
        return f"the page has no {' and no '.join(map('.'.join, self.places))}"


def _reports_failure(members: dict[str, Any]) -> bool:
    return (
        any(members.get(key) for key in _ERROR_KEYS)
        or any(members.get(key) is False for key in _SUCCESS_KEYS)
        or str(members.get("status")).lower() in _FAILED_STATUSES
    )


def _at(data: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        data = data.get(key, _ABSENT) if isinstance(data, dict) else _ABSENT
    return data


def _without_counting(strings: Any) -> Any:
    if isinstance(strings, list | tuple):
        return type(strings)(map(_without_counting, strings))
    return None if type(strings) is RequestText and strings.counts else strings
