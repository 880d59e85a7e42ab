"""Turns what a user hands over into a parsed page."""

from __future__ import annotations

from typing import Any

from ..nsl.errors import ExtractionError
from .document import Html, read, refuse_unfit
from .engines import Engine, Node
from .options import Options
from .page import SPARE_NODES, Page

_LARGE = 2**21
_DECLARES_UTF8 = 'meta[charset="utf-8" i], meta[http-equiv="content-type" i][content$="charset=utf-8" i]'


class Opener:
    """`reads_texts` tells that a rule could see a comment in a text, so that the tree must be tidied. `lazy` tells
    that no rule needs more than the first JSON-LD object of a type."""

    def __init__(self, dom: Engine, options: Options, *, reads_texts: bool = False, lazy: bool = False) -> None:
        self._dom = dom
        self._options = options
        self._limit = options.max_page_bytes
        self._tidies = reads_texts or bool(options.drop or options.ignore)
        self._lazy = lazy and not self._tidies

    def open(self, html: Html, url: str | None = None, *, tidy: bool = False) -> Page:
        """Parses a page. Tools that look at its texts themselves ask for it to be `tidy`."""
        data, own_url, encoding, name = (html, None, None, None) if type(html) is bytes else read(html, self._limit)
        options = self._options
        url = str(url) if url else own_url
        name = name or url or "the page"
        encoding = options.encoding or encoding
        try:
            refuse_unfit(data, self._limit, encoding)
            if self._lazy and not tidy:
                return _LazyPage(self._dom, data, encoding, url, name)
            top, root, encoding = self._dom.parse(data, encoding)
        except ExtractionError as error:
            raise ExtractionError(f"{name}: {error}") from None
        if tidy or self._tidies:
            self._dom.tidy(root, options.drop, options.ignore)
        page = Page(self._dom, top, root, encoding, url, name)
        page.markup = data
        if len(data) > _LARGE:
            # `flow.Order` lets them go. It cannot take them itself: by then a rule's nodes may fill all the room.
            page.memo[SPARE_NODES] = self._dom.spare_nodes(top)
        return page


class _LazyPage(Page):
    """A page that is parsed only as far as its JSON-LD, until something asks for its whole tree."""

    __slots__ = ("_declared",)

    def __init__(self, dom: Engine, data: str | bytes, declared: str | None, url: str | None, name: str) -> None:
        super().__init__(dom, None, None, "", url, name)
        self.markup, self._declared = data, declared
        del self.top, self.root, self.encoding

    def __getattr__(self, name: str) -> Any:
        if name not in ("top", "root", "encoding"):
            raise AttributeError(name)
        self.top, self.root, self.encoding = self.dom.parse(self.markup, self._declared)
        return getattr(self, name)

    def front(self, type_: str) -> Node | None:
        data: Any = self.markup
        end = 0
        for mark in ("ld+json", f'"{type_}"', "</script>"):
            end = data.find(mark if isinstance(data, str) else mark.encode(), end, len(data) * 4 // 5)
            if end < 0:
                return None
        top = self.dom.parse(data[: end + len("</script>")], self._declared)[0]
        # The rest of the page could change a guessed encoding, and could put things before a table that is still open.
        if self._declared is None:
            is_settled = isinstance(data, str) or self.dom.select_one(top, _DECLARES_UTF8) is not None
        else:
            is_settled = isinstance(data, str) or self._declared.lower() == "utf-8"
        return top if is_settled and self.dom.select_one(top, "table script") is None else None
