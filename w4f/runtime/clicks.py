"""`.click()`: the request that a click would send."""

from __future__ import annotations

from ..nsl.errors import BadValue
from .engines import TEXT, Node
from .page import Page


def click(page: Page, node: Node) -> str | None:
    """A click on a node inside a link is a click on that link."""
    dom = page.dom
    while node is not None:
        tag = dom.tag(node)
        if tag in ("a", "area", "link") and (href := dom.attr(node, "href")) is not None:
            try:
                return page.base.web_url(href if href.strip() else page.base.address)
            except BadValue:
                return None
        if tag[0] == "#" and tag != TEXT:
            break
        node = dom.parent(node)
    return None
