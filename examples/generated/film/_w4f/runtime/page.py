"""A parsed page, with what rules have worked out about it so far."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import Any, ClassVar, Literal, TypeAlias, TypeVar

from .engines import Engine, Node
from .extract.trace import Trace

_T = TypeVar("_T")
FormatName: TypeAlias = Literal["html", "json", "xml"]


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
        self.memo: dict[object, Any] = {}
        self._base: Any = None

    def once(self, work: Callable[..., _T], *arguments: object) -> _T:
        """`work(page, *arguments)`, worked out at the first call only."""
        key = (work, *arguments)
        try:
            result: _T = self.memo[key]
        except KeyError:
            result = self.memo[key] = work(self, *arguments)
        return result
