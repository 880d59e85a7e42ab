"""`.click()`. A plain link is quick to deal with; what else can be clicked is imported when it is met."""

from __future__ import annotations

from ...nsl.errors import BadValue
from ..engines import Node
from ..page import Page

# Under this key a page remembers a link that was clicked in vain, because only a browser could follow it.
SCRIPTED = "scripted link"


def click(page: Page, node: Node) -> str | None:
    """The request that a click would send."""
    dom = page.dom
    if dom.tag(node) == "a" and (href := dom.attr(node, "href")) and is_plain(href):
        return address(page, href)
    from .submits import request_of

    return request_of(page, node)


def is_plain(href: str) -> bool:
    """Whether a link leads to another page by itself."""
    start = href.lstrip()
    return start[:1] not in "#jJ" or (start[:1] not in "#" and start[:11].lower() != "javascript:")


def address(page: Page, href: str) -> str | None:
    try:
        return page.base.web_url(href if href.strip() else page.base.address)
    except BadValue:
        return None
