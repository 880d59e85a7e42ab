"""What makes two addresses the same site, or the same page."""

from __future__ import annotations

import re
from functools import lru_cache

_PARTS = re.compile(r"(https?://)(?:([^/?#\\]*)@)?([^/?#\\]*)", re.IGNORECASE)
_HOST = re.compile(r"(?:[a-z0-9_.-]+|\[[0-9a-f:.]+\])(?::[0-9]{1,5})?")


def origin(url: str) -> str:
    """The scheme and the host, spelt one way; empty for what is not an absolute http or https address."""
    found = _PARTS.match(url)
    return _origin(found[1], found[3]) if found else ""


def host(url: str) -> str:
    """The host's name, with its port unless that is the scheme's own."""
    return origin(url).partition("://")[2]


def split(url: str) -> tuple[str, str, str]:
    """The origin, the `user:password` and the rest."""
    found = _PARTS.match(url)
    if not (found and (site := _origin(found[1], found[3]))):
        return "", "", url
    rest = url[found.end() :]
    # Browsers end the host at a backslash, and what sends the request must not read it otherwise.
    return site, found[2] or "", f"/{rest[1:]}" if rest.startswith("\\") else rest


def bare(url: str) -> str:
    """The address without its user and password."""
    site, credentials, rest = split(url)
    return site + rest if credentials else url


@lru_cache(maxsize=1024)
def _origin(scheme: str, name: str) -> str:
    scheme, name = scheme.lower(), name.lower().removesuffix(":")
    if not name.isascii():
        import httpx2  # type: ignore[import-not-found, unused-ignore]

        try:
            name = httpx2.URL(scheme + name).netloc.decode()
        except httpx2.InvalidURL:
            return ""
    if not _HOST.fullmatch(name):
        return ""
    return scheme + name.removesuffix(":80" if scheme == "http://" else ":443")
