"""The label that a person reads before a clicked value."""

from __future__ import annotations

import re
from bisect import bisect_left
from itertools import islice

from ...runtime.engines import Node
from ...runtime.extract import labels
from .. import naming
from ..pages.page_index import PageIndex
from ..pages.repeats import HEADINGS
from ..pages.texts import FREE_KINDS, value_kind, without_spaces, words
from .markup_names import FIELD_WORDS
from .shown import look_alikes

_LEADING_LABEL = re.compile(r"[^\d:]{2,30}:(?= )")
# A label and its value are in one element at most this many levels around the value.
_MAX_LEVELS = 3
# The bounds of a line that is one label and its value.
_LONGEST_LINE, _MAX_WORDS = 50, 2
_MAX_LABEL_WORDS = 3
_FEW_WORDS = re.compile(r"[^\W\d_]{3,}(?: [^\W\d_]+){0,2}\.?")
_JOINING_WORDS = frozenset({"and", "for", "from", "only", "the", "with"})
# The tags and the classes that make a label of a text.
_LABEL_MARKS = words("td th label key strong")
_MIN_RECORDS = 3


def label_of(index: PageIndex, node: Node, *, in_record: bool) -> str:
    """The label at the start of a node's text, or else before it. In a record, it is one that others have too."""
    text = index.text(node)
    if leading := _LEADING_LABEL.match(text):
        places = list(islice(index.find(without_spaces(leading[0]), index.page.root), 2))
        # A title may have a colon too.
        if len(places) > 1 or (not in_record and value_kind(text[leading.end() :].strip()) not in FREE_KINDS):
            return leading[0]
    label = label_before(index, node)
    return "" if in_record and len(index.labelled.get(labels.key(label), ())) < 2 else label


def label_of_line(index: PageIndex, node: Node) -> str:
    """The label with which a short text begins, or else the one before the node. A sentence may have a colon too."""
    leading = _LEADING_LABEL.match(index.text(node)) if index.length(node) <= _LONGEST_LINE else None
    is_title = any(index.dom.tag(each) in HEADINGS for each in look_alikes(index.page, node))
    is_label = leading and len(leading[0].split()) <= _MAX_WORDS and not is_title
    return leading[0] if leading and is_label else label_before(index, node)


def leading_label(index: PageIndex, node: Node) -> str:
    """The label with which a node's text begins, with its colon. A title or a link may have a colon too."""
    text = index.text(node)
    if not (leading := _LEADING_LABEL.match(text)) or len(leading[0].split()) > _MAX_LABEL_WORDS:
        return ""
    is_title = any(index.dom.tag(each) in (*HEADINGS, "a") for each in look_alikes(index.page, node))
    return "" if is_title and value_kind(text[leading.end() :].strip()) in FREE_KINDS else leading[0]


def is_surely_label(index: PageIndex, node: Node, label: str, *, in_record: bool) -> bool:
    """Whether a text's `leading_label` is no part of its value. The first words of a title would be."""
    has_own_element = index.text(index.texts[index.text_range(node).start]).rstrip(":") == label.rstrip(":")
    is_typed = value_kind(index.text(node)[len(label) :].strip()) not in FREE_KINDS
    places = islice(index.find(without_spaces(label), index.page.root), _MIN_RECORDS)
    if in_record:
        return len(list(places)) == _MIN_RECORDS and (is_typed or has_own_element or not _is_prefix(index, node))
    return is_typed or (index.length(node) <= _LONGEST_LINE and (has_own_element or words(label) <= FIELD_WORDS))


def _is_prefix(index: PageIndex, node: Node) -> bool:
    """Whether other texts of a node's class have no label, so that its own is a part of the text, as "Re:" is."""
    element = index.element(node)
    if not index.dom.attr(element, "class"):
        return False
    like = (
        each for each in index.select(index.page.top, "[class]") if index.signature(each) == index.signature(element)
    )
    return any(index.length(each) and not _LEADING_LABEL.match(index.text(each)) for each in like)


def unmarked_label(index: PageIndex, node: Node, *, in_record: bool) -> str:
    """A few words without a colon, which are all else in the element around a value. May be empty.

    In a record, others have them too. Elsewhere, they are the first of two cells, or their markup calls them a label.
    """
    dom, span = index.dom, index.text_range(node)
    if not span or not span.start:
        return ""
    before, value = index.texts[span.start - 1], look_alikes(index.page, node)[-1]
    text, pair = index.text(before), index.text_range(dom.parent(value))
    if pair != range(span.start - 1, span.stop) or not _FEW_WORDS.fullmatch(text) or text.lower() in _JOINING_WORDS:
        return ""
    if in_record:
        return text if len(index.labelled.get(labels.key(text), ())) >= _MIN_RECORDS else ""
    marks = " ".join(f"{dom.tag(each)} {dom.attr(each, 'class')}" for each in look_alikes(index.page, before)[1:])
    return text if words(marks) & _LABEL_MARKS else ""


def label_before(index: PageIndex, node: Node) -> str:
    """The label that stands close before a node, but no sub-heading of a list, nor a title's prefix. May be empty."""
    if not (label := naming.label_of(index, node)):
        return ""
    places = index.labelled.get(labels.key(label), [])
    at = bisect_left(places, index.number[node], key=index.number.__getitem__)
    if not at:
        return label
    line = list(islice(index.ancestors_or_self(look_alikes(index.page, node)[-1]), _MAX_LEVELS + 1))
    depth = next((depth for depth, each in enumerate(line) if index.contains(each, places[at - 1])), None)
    if depth is None or index.dom.tag(line[depth]) in HEADINGS:
        return ""
    return "" if depth > 0 and index.dom.tag(line[depth - 1]) in ("li", "tr") else label
