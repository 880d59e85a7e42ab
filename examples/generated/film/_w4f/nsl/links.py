"""Requests and links, as values."""

from __future__ import annotations

from typing import Generic, Literal, TypeAlias, TypeVar

Url: TypeAlias = str
Errors: TypeAlias = Literal["raise", "skip"]
_Kind = TypeVar("_Kind")


class Link(Generic[_Kind]):
    """A link to a page of one kind. Two links are equal if they send the same, whichever page they stand on."""
