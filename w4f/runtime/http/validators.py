"""Conditional requests: asking for a page only if it has changed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Validators(NamedTuple):
    """The `ETag` and `Last-Modified` that came with the page at `url`."""

    url: str
    etag: str | None
    last_modified: str | None

    @classmethod
    def of(cls, url: str, headers: Mapping[str, Sequence[str]]) -> Validators | None:
        """Those among a response's headers, if there are any."""
        etag, last_modified = headers.get("etag"), headers.get("last-modified")
        if not (etag or last_modified):
            return None
        return cls(url, etag[0] if etag else None, last_modified[0] if last_modified else None)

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
