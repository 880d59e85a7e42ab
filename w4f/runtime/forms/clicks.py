"""`.click()`. A plain link is quick to deal with; what else can be clicked is imported when it is met."""

from __future__ import annotations

from ..engines import Node
from ..page import Page
from .anchors import address, is_plain


def click(page: Page, node: Node) -> str | None:
    """The request that a click would send."""
    dom = page.dom
    if dom.tag(node) == "a" and (href := dom.attr(node, "href")) and is_plain(href):
        return address(page, href)
    from .submits import request_of

    return request_of(page, node)
