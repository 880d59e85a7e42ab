"""Links as data."""

from __future__ import annotations

import json
import sys
from typing import Any, Generic, Literal, NamedTuple, TypeAlias, TypeVar

Url: TypeAlias = str
Errors: TypeAlias = Literal["raise", "skip"]
_Kind = TypeVar("_Kind")


class Request(NamedTuple):
    """What a click sends. `body` holds one character for each byte.

    A click that only a script understands has the method CLICK, and its body tells a browser how to repeat it.
    """

    url: str
    method: str = "GET"
    body: str = ""
    content_type: str = ""

    def encode(self) -> str:
        """The request as one string of an NSL: for a GET, its URL."""
        if self.method == "GET":
            return self.url
        return f"{self.method} {json.dumps([self.url, self.body, self.content_type])}"

    @classmethod
    def decode(cls, text: str) -> Request:
        if text.startswith(('POST ["', 'CLICK ["')):
            method, _, parts = text.partition(" ")
            try:
                url, body, content_type = map(str, json.loads(parts))
            except (ValueError, RecursionError):
                return cls(text)
            return cls(url, method, body, content_type)
        return cls(text)


class Link(Generic[_Kind]):
    """The way to a page of one kind."""

    __slots__ = ("_kind", "_text")

    def __init__(self, text: str, kind: type[_Kind]) -> None:
        self._text = text
        self._kind = kind

    @property
    def url(self) -> str:
        return self.request.url

    @property
    def request(self) -> Request:
        return Request.decode(self._text)

    @property
    def kind(self) -> type[_Kind]:
        return self._kind

    def fetch(self, *, session: Any = None, errors: Errors = "raise") -> _Kind:
        """Gets the page and parses it."""
        page: _Kind = sys.modules[self._kind.__module__]._WRAPPER.follow(self, session, errors)
        return page

    def __str__(self) -> str:
        return self.url

    def __repr__(self) -> str:
        return f"Link({self.url!r}, {self._kind.__name__})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Link) and (self._text, self._kind) == (other._text, other._kind)

    def __hash__(self) -> int:
        return hash(self._text)

    def __reduce__(self) -> tuple[Any, ...]:
        return Link, (self._text, self._kind)
