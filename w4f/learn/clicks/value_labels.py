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
from ..pages.texts import FREE_KINDS, value_kind, without_spaces
from .shown import look_alikes

_LEADING_LABEL = re.compile(r"[^\d:]{2,30}:(?= )")
# A label and its value are in one element at most this many levels around the value.
_MAX_LEVELS = 3
# The bounds of a line that is one label and its value.
_LONGEST_LINE, _MAX_WORDS = 50, 2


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
