"""A parsed page, with what rules have worked out about it so far."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import Any, ClassVar, Literal, TypeAlias, TypeVar

from ..nsl.links import RuleCall
from ..nsl.urls import Base, is_normal
from .engines import Engine, Node
from .extract.trace import Trace

_T = TypeVar("_T")
FormatName: TypeAlias = Literal["html", "json", "xml"]
SPARE_NODES = "spare nodes"  # Their key in `Page.memo`.


class Page:
    """`top` is the document and `root` its element. `name` is what errors call the page. A JSON page has `data`."""

    __slots__ = (
        "__weakref__", "_base", "call", "data", "dom", "encoding", "fetched_at", "markup", "memo", "name", "root",
        "top", "trace", "url",
    )  # fmt: skip
    format: ClassVar[FormatName] = "html"
    data: Any
    markup: str | bytes
    trace: Trace

    def __init__(self, dom: Engine, top: Node, root: Node, encoding: str, url: str | None, name: str) -> None:
        self.dom = dom
        self.top = top
        self.root = root
        self.encoding = encoding
        self.url = url
        self.name = name
        self.fetched_at: datetime | None = None
        # Only with: links.RuleCall
        self.call: RuleCall | None = None
        self.memo: dict[object, Any] = {}
        self._base: Any = None

    # Only with: steps.plain fragments.FragmentPage
    @property
    def html(self) -> Engine:
        """The engine for HTML that a string of this page holds."""
        return self.dom

    @property
    def whole(self) -> Page:
        """The page itself; for a fragment, the page that it came from."""
        return self

    @property
    def base(self) -> Base:
        if self._base is None:
            has_one = self.dom.descendant(self.top, "base") is not None  # Quicker than to compile the selector.
            element = self.dom.select_one(self.top, "base[href]:not(svg *)") if has_one else None
            href = None if element is None else self.dom.attr(element, "href")
            self._base = Base(self.url, href, self.encoding)
        base: Base = self._base
        return base

    def absolute(self, text: str | None) -> str | None:
        """`base.url`, which for an address that is normal needs no look at the tree."""
        if is_normal(text):
            return text
        base: Base = self._base or self.base
        return base.url(text)

    def once(self, work: Callable[..., _T], *arguments: object) -> _T:
        """`work(page, *arguments)`, worked out at the first call only."""
        key = (work, *arguments)
        try:
            result: _T = self.memo[key]
        except KeyError:
            result = self.memo[key] = work(self, *arguments)
        return result


class LazyPage(Page):
    """A page that is parsed only when its whole tree is asked for. `declared` is the charset that came with it."""

    __slots__ = ("cut", "declared", "front", "is_parsed")
    # Only with: addresses
    cut: int  # Where its `front` ends, if the rules could do with that.

    def __init__(self, dom: Engine, data: str | bytes, declared: str | None, url: str | None, name: str) -> None:
        super().__init__(dom, None, None, "", url, name)
        self.markup, self.declared, self.is_parsed = data, declared, False
        # Only with: addresses
        self.front: Page | None = None
        del self.top, self.root, self.encoding

    # Only with: addresses
    @property
    def base(self) -> Base:
        if self._base is None and self.front is not None:
            rest: Any = self.markup[self.cut :].lower()
            if ("<base" if isinstance(rest, str) else b"<base") not in rest:
                self._base = self.front.base
        return super().base

    def __getattr__(self, name: str) -> Any:
        if name not in ("top", "root", "encoding"):
            raise AttributeError(name)
        self.top, self.root, self.encoding = self.dom.parse(self.markup, self.declared)
        self.is_parsed = True
        return getattr(self, name)
