"""Which form a control belongs to where the markup is misnested.

A browser gives a control to the form whose end tag has not come yet, wherever the tree puts the two. The tree does
not tell where that end tag stood, so the page is parsed once more, with its tags numbered in the order of the source.
"""

from __future__ import annotations

import re
from itertools import count

from ..engines import Node
from ..page import Page

PARTS = "form, input, button, select, textarea"
_TAG = re.compile(r"<(?:form|input|button|select|textarea|(/form))(?=[\s/>])", re.IGNORECASE | re.ASCII)


def open_forms(page: Page) -> dict[Node, Node]:
    """For each control, the form that was open at its start tag."""
    dom, numbers = page.dom, count()

    def numbered(tag: re.Match[str]) -> str:
        # A hidden input stays where it is written, even between a table's rows.
        mark = f"w4f-at={next(numbers)}"
        return f"<input type=hidden w4f-end {mark}>{tag[0]}" if tag[1] else f"{tag[0]} {mark} "

    source = page.markup if isinstance(page.markup, str) else page.markup.decode("latin-1")
    twins = dom.select(dom.parse(_TAG.sub(numbered, source), None)[0], PARTS)
    nodes = dom.select(page.top, PARTS)
    starts = [twin for twin in twins if dom.attr(twin, "w4f-end") is None]
    if list(map(dom.tag, starts)) != list(map(dom.tag, nodes)):  # The option `drop` has taken some.
        return {}
    own = dict(zip(starts, nodes, strict=True))
    found, form = {}, None
    for twin in sorted(twins, key=lambda each: int(dom.attr(each, "w4f-at") or 0)):
        if twin not in own or dom.tag(twin) == "form":
            form = own.get(twin)
        elif form is not None:
            found[own[twin]] = form
    return found
