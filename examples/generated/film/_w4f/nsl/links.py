"""Requests and links, as values."""

from __future__ import annotations

from typing import Any, Generic, Literal, TypeAlias, TypeVar

Url: TypeAlias = str
Errors: TypeAlias = Literal["raise", "skip"]
_Kind = TypeVar("_Kind")

Target: TypeAlias = str


class Link(Generic[_Kind]):
    """A link to a page of one kind. Two links are equal if they send the same, whichever page they stand on."""

    __slots__ = ("_kind", "_referer", "_target")

    def __init__(self, target: Target, kind: type[_Kind], referer: str = "") -> None:
        self._target = target
        self._kind = kind
        self._referer = referer

    @property
    def url(self) -> str:
        return self._target

    @property
    def kind(self) -> type[_Kind]:
        return self._kind

    def __str__(self) -> str:
        return self.url

    def __repr__(self) -> str:
        return f"Link({self.url!r}, {self._kind.__name__})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Link) and (self._target, self._kind) == (other._target, other._kind)

    def __hash__(self) -> int:
        return hash(self._target)

    def __reduce__(self) -> tuple[Any, ...]:
        return Link, (self._target, self._kind, self._referer)
