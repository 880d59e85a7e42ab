"""Where a plain link leads."""

from __future__ import annotations

from ...nsl.errors import BadValue
from ..page import Page

# Under this key a page remembers a link that was clicked in vain, because only a browser could follow it.
SCRIPTED = "scripted link"


def is_plain(href: str) -> bool:
    """Whether a link leads to another page by itself."""
    start = href.lstrip()
    return start[:1] not in "#jJ" or (start[:1] not in "#" and start[:11].lower() != "javascript:")


def address(page: Page, href: str) -> str | None:
    base = page.base
    try:
        url = base.web_url(href if href.strip() else base.address)
    except BadValue:
        return None
    base.clicked.add(url)
    return url
