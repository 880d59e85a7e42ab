"""Conditional requests: asking for a page only if it has changed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple


class Validators(NamedTuple):
    """The `ETag` and `Last-Modified` that came with the page at `url`."""

    url: str
    etag: str | None
    last_modified: str | None

    def headers(self) -> dict[str, str]:
        both = {"if-none-match": self.etag, "if-modified-since": self.last_modified}
        return {name: value for name, value in both.items() if value}


@dataclass
class Revalidation:
    """The validators of the copy that the caller has, if any; and those `received` with the page."""

    known: Validators | None = None
    received: Validators | None = None


class NotModified(Exception):
    """The server says that the caller's copy of the page is still good."""
