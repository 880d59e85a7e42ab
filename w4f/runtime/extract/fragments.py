"""`html` after a comma: a string as a page of its own."""

from __future__ import annotations

import re

from ...nsl.urls import Base
from ..engines import Node
from ..page import Page
from . import comments
from .steps import own_texts

# A parser drops these outside the elements that they belong in, which are given with each.
_TABLE_PARTS = {
    **dict.fromkeys(("caption", "colgroup", "tbody", "tfoot", "thead"), ("table",)),
    **dict.fromkeys(("td", "th"), ("table", "tbody", "tr")),
    "col": ("table", "colgroup"),
    "tr": ("table", "tbody"),
}
_FIRST_OF_A_TABLE = re.compile(rf"<(table|{'|'.join(_TABLE_PARTS)})[\s/>]", re.IGNORECASE)


class FragmentPage(Page):
    """HTML that a string of the page `outer` holds. Its `root` is the parent of the string's topmost nodes."""

    __slots__ = ("_outer",)

    def __init__(self, outer: Page, text: str) -> None:
        first = _FIRST_OF_A_TABLE.search(text)
        around = _TABLE_PARTS.get(first[1].lower(), ()) if first else ()
        dom = outer.html
        top, html, _ = dom.parse("".join(["<!DOCTYPE html><body>", *(f"<{tag}>" for tag in around), text]), None)
        super().__init__(dom, top, dom.child(html, "body"), outer.encoding, outer.url, outer.name)
        self.markup, self.fetched_at = text, outer.fetched_at
        self._outer = outer
        if hasattr(outer, "trace"):
            self.trace = outer.trace.within(self)
        if "<!" in text or "<?" in text:
            comments.gather(self)
            dom.tidy(html, None, ())
        for _ in around:
            if (only := self._only_child()) is None:
                break
            self.root = only

    def _only_child(self) -> Node | None:
        children = self.dom.children(self.root, None)
        return children[0] if len(children) == 1 and not own_texts(self, self.root) else None

    @property
    def whole(self) -> Page:
        return self._outer.whole

    @property
    def base(self) -> Base:
        return self._outer.base


def container(fragment: Page) -> Node:
    """Where a path in a fragment starts."""
    return fragment.root
