"""What a wrapper raises."""

from __future__ import annotations

from typing import NoReturn, TypeVar

_T = TypeVar("_T")


class ExtractionError(ValueError):
    """A page does not give what the spec asks of it."""


class RetrievalError(OSError):
    """A page could not be fetched. `status` is the HTTP status, if there was an answer."""

    def __init__(self, message: str, url: str | None = None, status: int | None = None) -> None:
        super().__init__(message)
        self.url = url
        self.status = status


class BadValue(ValueError):
    """A string is not of its field's type. The mapping adds where it stands."""

    def __init__(self, text: str = "", reason: str = "") -> None:
        super().__init__(text, reason)

    def __str__(self) -> str:
        text, reason = self.args
        return f"{glimpse(text)} {reason}"


def glimpse(text: str, limit: int = 60) -> str:
    """`text` quoted for a message: short, and with nothing in it that could steer a terminal."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


def missing() -> NoReturn:
    raise BadValue("", "is missing")


def need(value: _T | None) -> _T:
    if value is None:
        missing()
    return value
