"""Finds the values that a page shows after a label, as in `Weight: 2 kg`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ....hel.printer import quote
from ....runtime.engines import Node
from ....runtime.extract import labels, steps
from ....runtime.page import Page
from ...pages.page_index import PageIndex
from ...pages.substrings import escaped
from .landmarks import Landmarks

_MAX_LABEL, _MAX_LABEL_WORDS, _MAX_VALUE = 40, 5, 300
# Beyond this many different texts, a page is a long list.
_MAX_TEXTS = 5000
# A table of two plain columns is a data sheet if it has this many rows, and this share of them begin with a name.
_DATA_SHEET_ROWS, _MIN_NAMED_ROWS, _MAX_TABLES = range(3, 80), 0.8, 200
_INLINE = re.compile(r"([^\W\d]+(?: [^\W\d]+)?): (\S.{0,59})")
_TITLES = frozenset({"title", "h1", "h2", "h3", "h4", "a", "option", "button"})


class LabelledValue(NamedTuple):
    """A label, the node and the text of its value, and a rule that gives that text."""

    label: str
    node: Node
    text: str
    rule: str


def labelled_values(index: PageIndex) -> list[LabelledValue]:
    """The labelled values in the page's content. A label that stands more than twice belongs to a list."""
    marks = Landmarks.of(index)
    found = index.page.once(_labelled_values)
    return [each for each in found if not marks.is_boilerplate(each.node) and not marks.is_hidden(each.node)]


def largest_group(index: PageIndex, values: list[LabelledValue]) -> list[LabelledValue]:
    """The values that are marked up alike, as those of a data sheet are; of several such groups, the largest."""
    groups = defaultdict(list)
    for each in values:
        groups[Landmarks.of(index).shape(each.node)].append(each)
    return max((group for group in groups.values() if len(group) > 1), key=len, default=[])


def is_label(index: PageIndex, text: Node) -> bool:
    """Whether a text is marked as a label: by a colon, by its tag or by its class."""
    dom = index.dom
    if not 0 < index.length(text) <= _MAX_LABEL:
        return False
    label, following = index.text(text), _next_text(index, text)
    if len(label.split()) > _MAX_LABEL_WORDS or not any(map(str.isalpha, label)) or not label.isprintable():
        return False
    if label.endswith(labels.COLONS) or following.startswith(labels.COLONS):
        return True
    around = index.same_text_nodes(text)[1:]
    names = frozenset().union(*map(Landmarks.of(index).names, around))
    is_named = bool(names & {"label", "key"}) and not any(dom.tag(each) in ("label", "button", "a") for each in around)
    return is_named or any(dom.tag(each) in ("th", "dt") for each in around)


def value_after(index: PageIndex, label: Node) -> LabelledValue | None:
    """What `after` finds for this text, if it is the first on the page with its wording that has a value."""
    written = index.text(label).rstrip("".join(labels.COLONS)).strip()
    key = labels.key(written)
    value = next(labels.after(index.page, index.dom.parent(label), key, None), None)
    if value is None or not 0 < index.length(value) <= _MAX_VALUE or index.dom.tag(value) in ("th", "select"):
        return None
    if next(labels.after(index.page, index.page.top, key, None), None) is not value:
        return None
    text, rule = labels.text(index.page, value), f"after({quote(written)}).txt"
    # An aside in brackets often begins in the value's text and goes on in a link.
    if text.endswith(" ("):
        text, rule = text.removesuffix(" ("), rf'{rule}, replace / \($/ ""'
    return LabelledValue(written, value, text, rule)


def pair_of(index: PageIndex, element: Node) -> LabelledValue | None:
    """The labelled value whose text is all of an element's, if the text before the element is a label."""
    span = index.text_range(element)
    if not span or not span.start or not _names_a_value(index, label := index.texts[span.start - 1]):
        return None
    pair = None if any(map(str.isdigit, index.text(label))) else value_after(index, label)
    return pair if pair is not None and index.text_range(pair.node) == span else None


def _names_a_value(index: PageIndex, text: Node) -> bool:
    return is_label(index, text) or text in index.page.once(_plain_cell_labels)


def _plain_cell_labels(page: Page) -> set[Node]:
    """The first cells of the tables that have a short text and a value in each row, and no header for these."""
    index, found = PageIndex.of(page), set[Node]()
    for table in index.select(page.top, "table")[:_MAX_TABLES]:
        rows = page.once(steps.rows, table)
        if len(rows) not in _DATA_SHEET_ROWS:
            continue
        cells = [own for row in rows if len(own := page.dom.children(row, None)) > 1]
        firsts = [own[0] for own in cells if len(own) == 2 and len(index.text_range(own[0])) == 1]
        texts = {index.text(each) for each in firsts if page.dom.tag(each) == "td" and not index.select(each, "a")}
        names = [each for each in texts if len(each) <= _MAX_LABEL and each[:1].isalpha() and each.isprintable()]
        if len(names) >= max(_MIN_NAMED_ROWS * len(cells), _DATA_SHEET_ROWS.start):
            found.update(index.texts[index.text_range(each).start] for each in firsts if index.text(each) in names)
    return found


def inline_rule(label: str, value: str) -> str:
    """A rule for what the regex `value` matches in the text that has a label before it."""
    return f"body..pcdata{{.txt =~ /{escaped(label)}/}}.txt, match /{escaped(label)}\\s*({value})/"


def _next_text(index: PageIndex, text: Node) -> str:
    after = index.text_range(text).stop
    return index.dom.raw(index.texts[after]).lstrip() if after < len(index.texts) else ""


def _labelled_values(page: Page) -> list[LabelledValue]:
    index = PageIndex.of(page)
    found = list(_pairs(index))
    # In `Size: Height: 4 cm, Width: 9 cm` the inner labels are part of the value.
    values = {each.node for each in found if each.rule.startswith("after")}
    return [
        each for each in found if each.rule.startswith("after") or values.isdisjoint(index.ancestors_or_self(each.node))
    ]


def _pairs(index: PageIndex) -> Iterator[LabelledValue]:
    dom = index.dom
    inline_labels = set()
    for same in islice(index.labelled.values(), _MAX_TEXTS):
        text = same[0]
        if len(same) > 2 or index.length(text) > 2 * _MAX_LABEL:
            continue
        if (found := _INLINE.fullmatch(index.text(text))) and dom.tag(dom.parent(text)) not in _TITLES:
            if found[1] not in inline_labels:
                yield LabelledValue(found[1], text, found[2], inline_rule(f"{found[1]}:", ".+"))
            inline_labels.add(found[1])
        elif _names_a_value(index, text) and (after := value_after(index, text)) and not after.text.endswith(":"):
            yield after
