"""Requests and links, as values."""

from __future__ import annotations

import json
import sys
from typing import Any, Generic, Literal, NamedTuple, TypeAlias, TypeVar, overload

from .validation import address, core_schema, is_named, register_with_fastapi

Url: TypeAlias = str
Errors: TypeAlias = Literal["raise", "skip"]
_Kind = TypeVar("_Kind")
_Model = TypeVar("_Model")


class RuleCall(NamedTuple):
    """A retrieval rule by its name, with the name and the text of each argument."""

    rule: str
    arguments: tuple[tuple[str, str], ...]


class Request(NamedTuple):
    """An HTTP request. `body` holds one character for each byte, and `referer` is the page that it came from.

    A click that only a script understands has the method CLICK, and its body tells a browser how to repeat it.
    A request with a `call` is sent by that rule, and its other parts only show what will be sent.
    """

    url: str
    method: str = "GET"
    body: str = ""
    content_type: str = ""
    referer: str = ""
    headers: tuple[tuple[str, str], ...] = ()
    call: RuleCall | None = None

    # Only with: links.RequestText wrapper.Wrapper
    def encode(self) -> str:
        """The request as `extract()` shows it: for a GET, its URL."""
        if self.method == "GET":
            return self.url
        return f"{self.method} {json.dumps([self.url, self.body, self.content_type])}"

    # Only with: wrapper.Wrapper
    @classmethod
    def decode(cls, text: str, referer: str = "") -> Request:
        """Undoes `encode`. It is for what we stored ourselves, and never for text from a page."""
        if not text.startswith(('POST ["', 'CLICK ["')):
            return cls(text, referer=referer)
        method, _, parts = text.partition(" ")
        url, body, content_type = json.loads(parts)
        return cls(url, method, body, content_type, referer)


class RequestText(str):
    """The request of a click or a `call` as a string of an NSL. Only its type makes it one, so no page can forge it.

    It `counts` if it is the next by number, which there is after every page.
    """

    request: Request
    counts = False

    @classmethod
    def of(cls, request: Request, *, counts: bool = False) -> str:
        if request.method == "GET" and not request.call:
            return request.url
        text = cls(request.encode())
        text.request, text.counts = request, counts
        return text


class BadArgument(str):
    """Text from a page that a `call` cannot pass on. It stands in the NSL in place of the request."""

    reason: str


Target: TypeAlias = (
    str
    # Only with: links.Request
    | Request
)


class Link(Generic[_Kind]):
    """A link to a page of one kind. Two links are equal if they send the same, whichever page they stand on."""

    # Only with: wrapper.Wrapper
    __slots__ = ("_kind", "_referer", "_target")

    # Only with: wrapper.Wrapper
    def __init__(self, target: Target, kind: type[_Kind], referer: str = "") -> None:
        self._target = target
        self._kind = kind
        self._referer = referer
        if "fastapi" in sys.modules:  # It may have been imported after this module.
            register_with_fastapi(type(self))

    # Only with: wrapper.Wrapper
    @property
    def url(self) -> str:
        return self._target if isinstance(self._target, str) else self._target.url

    # Only with: wrapper.Wrapper
    @property
    def request(self) -> Request:
        if isinstance(self._target, str):
            return Request(self.url, referer=self._referer)
        return self._target if self._target.call else self._target._replace(referer=self._referer)

    # Only with: wrapper.Wrapper
    @property
    def kind(self) -> type[_Kind]:
        return self._kind

    # Only with: wrapper.Wrapper
    @overload
    def fetch(self, *, session: Any = None, errors: Errors = "raise", into: None = None) -> _Kind: ...

    # Only with: wrapper.Wrapper
    @overload
    def fetch(self, *, session: Any = None, errors: Errors = "raise", into: type[_Model]) -> _Model: ...

    # Only with: wrapper.Wrapper
    def fetch(self, *, session: Any = None, errors: Errors = "raise", into: type | None = None) -> Any:
        """Gets the page and parses it, as its kind or `into` a model."""
        return self._wrapper().follow(self, session, errors, into)

    # Only with: wrapper.Wrapper
    @overload
    async def afetch(self, *, session: Any = None, errors: Errors = "raise", into: None = None) -> _Kind: ...

    # Only with: wrapper.Wrapper
    @overload
    async def afetch(self, *, session: Any = None, errors: Errors = "raise", into: type[_Model]) -> _Model: ...

    # Only with: wrapper.Wrapper
    async def afetch(self, *, session: Any = None, errors: Errors = "raise", into: type | None = None) -> Any:
        """As `fetch`, awaited, and in an `AsyncSession`."""
        return await self._wrapper().afollow(self, session, errors, into)

    # Only with: wrapper.Wrapper
    def _wrapper(self) -> Any:
        if wrapper := getattr(sys.modules[self._kind.__module__], "_WRAPPER", None):
            return wrapper
        raise TypeError(f"{self!r} leads to no page kind; name one in the field's type, as in Link[shop.Product]")

    # Only with: wrapper.Wrapper
    @classmethod
    def validate(cls, value: Any, kind: Any = Any) -> Any:
        """The value as a `Link[kind]`. A link of any wrapper stays as it is, and text becomes a GET."""
        if not is_named(type(value), "Link"):
            kind = object if kind is Any else kind
            return cls(address(value), kind)
        if kind not in (Any, object, value.kind):
            raise ValueError(f"it leads to {value.kind.__name__}, and not to this {kind.__name__}")
        return value

    # Only with: wrapper.Wrapper
    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        return core_schema(lambda value: cls.validate(value, *getattr(source, "__args__", ())))

    # Only with: wrapper.Wrapper
    def __repr__(self) -> str:
        return f"Link({self.url!r}, {self._kind.__name__})"

    # Only with: wrapper.Wrapper
    def __str__(self) -> str:
        return self.url

    # Only with: wrapper.Wrapper
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Link) and (self._target, self._kind) == (other._target, other._kind)

    # Only with: wrapper.Wrapper
    def __hash__(self) -> int:
        return hash(self._target)

    # Only with: wrapper.Wrapper
    def __reduce__(self) -> tuple[Any, ...]:
        return Link, (self._target, self._kind, self._referer)
