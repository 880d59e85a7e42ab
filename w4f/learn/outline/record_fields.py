"""The fields of a repeated region: those that a proposal gives it, and the texts that a proposal leaves out."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...nsl.strings import leaves
from ...runtime.engines import Node
from ..induce.runner import RuleRunner
from ..naming import field_name
from ..pages.page_index import PageIndex
from ..pages.selectors import css
from ..pages.texts import without_spaces
from ..propose import records
from ..propose.suggestions import ListSuggestion
from ..propose.survey import lists, locators
from ..propose.survey.landmarks import Landmarks
from .entries import OutlineEntry

_NAMED = "body :is([class], [id], [itemprop], time)"
# An element with more texts or characters than this is a part of the page, and no value.
_MAX_NAMED_TEXTS, _MAX_NAMED_LENGTH = 3, 500
# A proposal maps a note such as "Sold out" to true or false, in many lines. An outline shows the note.
_MAPPING = re.compile(r"(?<=\.txt), match /.*, map \{.*\}$", re.DOTALL)
_NO_VALUES = frozenset({"<hidden>", "<button>", "<label>", "<select>", "<svg>"})


def list_entry(suggestion: ListSuggestion) -> OutlineEntry:
    fields = [OutlineEntry(each.name or "value", _MAPPING.sub("", each.rules[0])) for each in suggestion.fields]
    return OutlineEntry(suggestion.name, suggestion.paths[0], fields, many=True)


def record_entry(index: PageIndex, items: list[Node]) -> OutlineEntry | None:
    """The items as records. They are none if no field is filled in half of them, as with the boxes of a page."""
    suggestion = records.suggest(index, items)
    if suggestion is None:
        return None
    entry = list_entry(suggestion)
    # A table with a header is no repeated region, so `.cell` would take a record for the header.
    entry = entry._replace(fields=[each for each in entry.fields if not each.rule.startswith('.cell("')])
    found = _records(index, entry)
    filled = [sum(any(leaves(value)) for value in column) for column in zip(*found, strict=True)]
    if filled and 2 * max(filled) < len(found):
        return None
    given = without_spaces("".join(filter(None, leaves(found))))
    others = {
        other.rule: other
        for element, other in _other_fields(index, items)
        if without_spaces(index.text(index.texts[index.text_range(element)[0]])) not in given
    }
    return entry._replace(fields=[*entry.fields, *others.values()])


def named_elements(index: PageIndex, top: Node) -> list[Node]:
    """The shown elements with a short text and a name. Of several around the same text, the innermost."""
    named = (each for each in index.select(top, _NAMED) if 0 < index.length(each) <= _MAX_NAMED_LENGTH)
    by_text = {index.text_range(each): each for each in named if len(index.text_range(each)) <= _MAX_NAMED_TEXTS}
    return [each for each in by_text.values() if _is_value(index, each)]


def name_in(selector: str) -> str:
    """A field's name from the last class or id of a selector; empty if it has none."""
    return field_name("".join(re.findall(r"[.#]([\w-]+)", selector)[-1:]))


def _records(index: PageIndex, entry: OutlineEntry) -> list[list[object]]:
    results = RuleRunner((index,)).run([entry.whole_rule] if entry.fields else [])
    return [record for own in results.values() for record in own[index.scope].result or () if record]


def _other_fields(index: PageIndex, items: Sequence[Node]) -> Iterator[tuple[Node, OutlineEntry]]:
    """A rule for each named text of the fullest item, or for each cell if that is a row."""
    dom = index.dom
    item = max(items[: lists.SAMPLE], key=lambda each: len(index.text_range(each)))
    if dom.tag(item) == "tr":
        for at, cell in enumerate(dom.children(item, "td")):
            if _is_value(index, cell):
                yield cell, OutlineEntry(f"column_{at + 1}", f".td[{at}].txt")
        return
    for element in named_elements(index, item):
        selectors = (each.selector for each in locators.own_selectors(index, element))
        if selector := next((each for each in selectors if dom.select_one(item, each) is element), None):
            yield element, OutlineEntry(name_in(selector) or "text", f".{css(selector)}.txt")


def _is_value(index: PageIndex, element: Node) -> bool:
    """Whether an element is shown, and is neither a label, a separator nor a part of a control."""
    text = index.text(element)
    if not any(map(str.isalnum, text)) or text.endswith(":") or index.select(element, "select, button"):
        return False
    return Landmarks.of(index).regions(element).isdisjoint(_NO_VALUES)
