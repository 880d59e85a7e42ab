"""Requests and links, as values."""

from __future__ import annotations

from typing import Generic, Literal, Self, TypeAlias, TypeVar

Url: TypeAlias = str
Errors: TypeAlias = Literal["raise", "skip"]
_Kind = TypeVar("_Kind")

Target: TypeAlias = str


class Link(str, Generic[_Kind]):
    """A link to a page of one kind. Two links are equal if they send the same, whichever page they stand on.

    As a `str` it is its address, which is what JSON and data frames take of it.
    """

    __slots__ = ("_kind", "_referer", "_target")
    _kind: type[_Kind]
    _referer: str
    _target: Target

    def __new__(cls, target: Target, kind: type[_Kind], referer: str = "") -> Self:
        link = str.__new__(cls, getattr(target, "url", target))
        link._target, link._kind, link._referer = target, kind, referer
        return link

    @property
    def url(self) -> str:
        return str(self)

    @property
    def kind(self) -> type[_Kind]:
        return self._kind

    def __repr__(self) -> str:
        return f"Link({self.url!r}, {self._kind.__name__})"
