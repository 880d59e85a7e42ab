"""Makes the references of a page absolute."""

from __future__ import annotations

import re
from typing import TypeVar
from urllib.parse import urlsplit

from .errors import BadValue
from .links import Link, Request

_Kind = TypeVar("_Kind")

_WEB = ("http://", "https://")
_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):")
_PARTS = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*:)?(//[^/?#]*)?([^?#]*)(\?[^#]*)?(#.*)?", re.DOTALL)
# A reference that needs no cleaning and has no dot segments, so that it can simply be appended.
_SIMPLE = re.compile(r"/?[\w~%-][\w~%.-]*+(?:/[\w~%-][\w~%.-]*+)*+/?(?:\?[!-\"$-~]+)?", re.ASCII)
_SPACE_AND_CONTROLS = "".join(map(chr, range(33)))


def is_whole(text: str | None) -> bool:
    """Whether `text` is a web address that stays as it is."""
    return type(text) is str and text.startswith(_WEB) and text.isprintable() and text[-1] != " "


class Base:
    """`href` is that of the page's `<base>`."""

    __slots__ = ("_folder", "_origin", "address")

    def __init__(self, address: str | None, href: str | None = None) -> None:
        self.address = address or ""
        self._origin = self._folder = ""
        try:
            if href and not href.lstrip().lower().startswith(("javascript:", "data:")):
                self.address = self._join(href)
            scheme, host, path, _, _ = urlsplit(self.address)
        except ValueError:  # A browser passes over a <base> that it cannot read.
            return
        if scheme in ("http", "https") and host and "//" not in path and "/." not in path:
            self._origin = f"{scheme}://{host}"
            self._folder = self._origin + (path[: path.rfind("/") + 1] or "/")

    def url(self, text: str | None) -> str | None:
        if not text:
            return None
        if self._origin and _SIMPLE.fullmatch(text):
            return (self._origin if text[0] == "/" else self._folder) + text
        try:
            return self._join(text) if text.strip(_SPACE_AND_CONTROLS) else None
        except ValueError as error:
            raise BadValue(text, f"is not an address: {error}") from None

    def web_url(self, text: str | None) -> str | None:
        """As `url`, but `None` for any scheme other than http and https."""
        url = self.url(text)
        if url is None or url.startswith(_WEB):
            return url
        scheme = _SCHEME.match(url)
        return None if scheme and scheme[1].lower() not in ("http", "https") else url

    def link(self, text: str | None, kind: type[_Kind]) -> Link[_Kind] | None:
        if text and is_whole(text):
            return Link(text, kind)
        request = Request.decode(text or "")
        url = self.web_url(request.url)
        return Link(request._replace(url=url).encode(), kind) if url else None

    def _join(self, text: str) -> str:
        text = text.strip(_SPACE_AND_CONTROLS)
        if not text.isprintable():
            text = re.sub("[\t\n\r]", "", text)
        if not self.address or text.startswith(_WEB):
            return text
        if "\\" in text and not _SCHEME.match(text):  # Browsers read it as a slash, but not in the query.
            text = re.sub(r"^[^?#]*", lambda path: path[0].replace("\\", "/"), text)
        return _resolve(self.address, text)


def _resolve(address: str, reference: str) -> str:
    """RFC 3986's resolution. `urljoin` would drop the empty segment of `/web/2020/https://a.example/`."""
    scheme, host, path, query, fragment = _parts(re.sub("^///+", "//", reference))
    own_scheme, own_host, own_path, own_query, _ = _parts(address)
    if scheme and (host or scheme.lower() != own_scheme.lower()):
        return reference
    if not host and not path:
        path, query = own_path, query or own_query
    elif not host and path[0] != "/":
        path = (own_path[: own_path.rfind("/") + 1] or "/" * bool(own_host)) + path
    kept: list[str] = []
    for segment in (segments := path.split("/")):
        if segment == ".." and kept not in ([], [""]) and kept[-1] != "..":
            kept.pop()
        elif segment != "." and (segment != ".." or kept != [""]):
            kept.append(segment)
    ending = [""] * (segments[-1] in (".", ".."))
    url = own_scheme + (host or own_host) + "/".join(kept + ending) + query + fragment
    urlsplit(url)  # Raises for a host that cannot be.
    return url


def _parts(url: str) -> tuple[str, ...]:
    """Scheme, host, path, query and fragment, each with its own punctuation."""
    found = _PARTS.fullmatch(url)
    assert found is not None
    return found.groups("")
