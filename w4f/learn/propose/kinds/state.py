"""Rules that read a script's state: for the page's own item, and for a list that the markup does not show."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ....hel.printer import quote
from ....runtime.page import Page
from ...naming import field_name
from ...pages.page_index import PageIndex
from ...pages.texts import alphanumeric
from ..suggestions import ListSuggestion, Suggestion
from ..survey import embedded
from ..survey.embedded import StateValue
from ..survey.landmarks import Landmarks
from ..value_types import ANY, TEXT

NAME_KEYS = ("name", "title", "productname", "headline")
PRICE_KEYS = ("saleprice", "currentprice", "finalprice", "price")
# Where a value is an object, one of these members stands for it.
_INNER_KEYS = ("amount", "value", "current", "name", "url", "src")
_MIN_RECORDS, _MAX_FIELDS = 3, 20


def members(index: PageIndex, *keys: str) -> list[tuple[str, Any]]:
    """A rule and the value for each of these members that the page's own item has. Keys are letters in lower case."""
    item = index.page.once(_own_item)
    if item is None:
        return []
    written = {alphanumeric(key): key for key in item.data if embedded.is_lasting_key(key)}
    found = (_scalar(item.below(written[key]), item.data[written[key]]) for key in keys if key in written)
    return [(f"{item.rule}, json {quote(query)}", value) for query, value in found if value not in (None, "")]


def rules(index: PageIndex, *keys: str) -> list[str]:
    return [f"{rule}, plain" if embedded.has_markup(str(value)) else rule for rule, value in members(index, *keys)]


def longest_list(index: PageIndex) -> ListSuggestion | None:
    """The longest array of objects that each have a name or a title."""
    arrays = (each for each in embedded.state_values(index) if _are_records(each.data))
    longest = max(arrays, key=lambda each: len(each.data), default=None)
    if longest is None:
        return None
    path = f"{longest.rule}, json[*] {quote(longest.query or '@')}"
    name = field_name(longest.query.rpartition(".")[2]) or "items"
    return ListSuggestion(name, [path], list(_fields(longest.data[0]))[:_MAX_FIELDS])


def _fields(record: dict[str, Any]) -> Iterator[Suggestion]:
    for key in filter(embedded.is_lasting_key, record):
        query, value = _scalar(key, record[key])
        if value is not None and field_name(key):
            types = ("bool",) if isinstance(value, bool) else TEXT if alphanumeric(key) in NAME_KEYS else ANY
            yield Suggestion(field_name(key), [f"json {quote(query)}"], types)


def _are_records(data: Any) -> bool:
    return isinstance(data, list) and len(data) >= _MIN_RECORDS and all(len(_name(each)) > 0 for each in data)


def _name(data: Any) -> str:
    pairs = data.items() if isinstance(data, dict) else ()
    return next((value for key, value in pairs if key.lower() in NAME_KEYS and isinstance(value, str)), "")


def _own_item(page: Page) -> StateValue | None:
    """The fullest object that has the page's headline for its name. Without a headline, the first with a price."""
    index = PageIndex.of(page)
    marks = Landmarks.of(index)
    named = [each for each in embedded.state_values(index) if _name(each.data)]
    priced = [each for each in named if any(alphanumeric(key) in PRICE_KEYS for key in each.data)]
    if marks.headline is None:
        return next((each for each in priced if "[" not in each.query), None)
    headline = alphanumeric(index.text(marks.headline))
    own = [each for each in (*priced, *named) if alphanumeric(_name(each.data)) == headline]
    return max(own, key=lambda each: (each in priced, len(each.data)), default=None)


def _scalar(query: str, value: Any) -> tuple[str, Any]:
    """The query and the plain value that stand for a member; the value is `None` if there is none."""
    if isinstance(value, list) and value:
        return _scalar(f"{query}[0]", value[0])
    if isinstance(value, dict) and (key := next((each for each in _INNER_KEYS if each in value), None)):
        return _scalar(f"{query}.{key}", value[key])
    return query, None if isinstance(value, dict | list) else value
