"""URLs, read and written as a browser does it. The parser is ada, which implements the WHATWG URL standard."""

from __future__ import annotations

import codecs
import re
from functools import lru_cache
from typing import TypeVar
from urllib.parse import quote, urljoin

from .errors import BadValue
from .files import File
from .links import BadArgument, Link, RequestText
from .strings import JsonText, is_missing

_Kind = TypeVar("_Kind")

_WEB = ("http://", "https://")
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")
_AUTHORITY = re.compile(r"(https?://)(?:([^/?#\\]*)@)?([^/?#\\]*)", re.IGNORECASE)
# Most URLs need no change, and these patterns tell so in a fraction of the parser's time.
_PLAIN = "[A-Za-z0-9_~@,=+()!*;:-]*+"
_PATH = rf"{_PLAIN}(?:(?:/(?!\.)|(?<=[\w-])\.|%(?!2[eE])){_PLAIN})*+"
_REST = rf"{_PATH}(?:\?[!$-&(-;=?-~]*+)?(?:#[\w/!=-]*+)?"
_SIMPLE_REFERENCE = re.compile(rf"(?:/(?![/.])|(?:\.\./)*+(?=[\w~%?-])(?![\w+.-]*+:)){_REST}", re.ASCII)
_NORMAL = re.compile(rf"https?://(?:(?!xn--)[a-z0-9-]++\.)*+(?!xn--)[a-z][a-z0-9-]*+/{_REST}", re.ASCII)
_SURROGATE = re.compile("[\ud800-\udfff]")  # Half of a pair, which an escape in JSON can make.
_SPACE_AND_CONTROLS = "".join(map(chr, range(33)))
_JSON = re.compile(r"""\s*(?:\{\s*["}]|\[\s*["{\[\]\d]).*(?<=[]}])\s*""", re.DOTALL)
# As a relative reference, each of these would give a page of this site that does not exist.
_WORDS = r"(?s).*\s.*|none|null|undefined|unknown|(?![a-z]+$)[^\W\d_]+[.!]?"
_BARE_HOST = r"www\..+|[\w.+-]+@[\w.-]+|(?:[\w-]+\.)+(?:com|org|net|edu|gov|info|io|co|uk|de|fr|eu)(?:/.*)?"
_SAFE_IN_QUERY = "!$%&()*+,/:;=?@[\\]^`{|}"
_IS_JSON = 'is JSON, not an address; go on to the member that holds one, as in json "image.url"'
# Where Python knows one of the web's encodings by another name, or means less by that name.
_CODECS = {
    "shift_jis": "cp932",
    "euc-kr": "cp949",
    "big5": "big5hkscs",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
    "iso-8859-8-i": "iso-8859-8",
}


def is_normal(text: str | None) -> bool:
    """Whether `text` is a web address that certainly stays as it is. `False` is always right."""
    return text is not None and _NORMAL.fullmatch(text) is not None


class NodeText(str):
    """Text that the page shows to its reader. To pass for an address, it has to look like one."""

    __slots__ = ()


def node_text(text: str) -> str:
    return text if is_normal(text) else NodeText(text)


def resolve(reference: str, base: str | None = None) -> str | None:
    """The absolute URL, as a browser writes it, or `None` if there is none."""
    from ada_url import URL  # type: ignore[import-not-found, unused-ignore]

    try:
        return str(URL(_SURROGATE.sub("\ufffd", reference), base).href)
    except ValueError:
        return None


def normalize(url: str) -> str:
    """The URL as a browser writes it. What is no URL stays as it is."""
    return _normal(url) or url


def _normal(url: str) -> str | None:
    if is_normal(url):
        return url
    site, credentials, rest = split(url)
    is_simple = site and not credentials and rest.startswith("/") and _SIMPLE_REFERENCE.fullmatch(rest)
    return site + rest if is_simple else resolve(url)


@lru_cache(maxsize=512)  # A fetch asks about its URL again and again.
def split(url: str) -> tuple[str, str, str]:
    """The origin, the `user:password` and the rest. The origin is empty unless this is an http or https address."""
    found = _AUTHORITY.match(url)
    if not (found and (site := _origin(found[1] + found[3]))):
        return "", "", url
    rest = url[found.end() :]
    return site, found[2] or "", f"/{rest[1:]}" if rest.startswith("\\") else rest


@lru_cache(maxsize=512)
def origin(url: str) -> str:
    return split(url)[0]


@lru_cache(maxsize=512)
def host(url: str) -> str:
    """The host's name, with its port unless that is the scheme's own."""
    return origin(url).partition("://")[2]


def bare(url: str) -> str:
    """The URL without its user and password."""
    site, credentials, rest = split(url)
    return site + rest if credentials else url


@lru_cache(maxsize=1024)
def _origin(written: str) -> str:
    return (resolve(f"{written}/") or "").removesuffix("/")


def output_encoding(*labels: str) -> str:
    """The encoding in which a browser sends a query or a form: by the first of these labels that is known."""
    for label in labels:
        try:
            codec = codecs.lookup(_CODECS.get(label.lower(), label)).name
            "".encode(codec)
        except (LookupError, ValueError):
            continue
        if codec.startswith("utf"):
            break
        return "windows-1252" if codec in ("ascii", "iso8859-1") else label
    return "UTF-8"


def encode(text: str, encoding: str) -> bytes:
    """`text` as a browser sends it. What the encoding has no bytes for becomes a character reference."""
    return text.encode(_CODECS.get(encoding.lower(), encoding), "xmlcharrefreplace")


class Base:
    """What a page's references are resolved against. `href` is that of its `<base>`, and `encoding` is its own."""

    __slots__ = ("_encoding", "_folder", "_origin", "_page_url", "_path", "address", "clicked")

    def __init__(self, page_url: str | None, href: str | None = None, encoding: str = "UTF-8") -> None:
        normal = _normal(page_url) if page_url else None
        self._page_url = self.address = normal or page_url or ""
        self._encoding = encoding
        self._origin = self._folder = self._path = ""
        # Only with: Link wrapper.Wrapper anchors.address
        self.clicked: set[str | None] = set()  # What clicks gave, which a `Link` need not resolve again.
        if href and is_normal(href):
            self.address = normal = href
        elif href and not href.lstrip().lower().startswith(("javascript:", "data:")):
            self.address = self._join(href) or self.address  # A browser passes over a <base> that it cannot read.
        if self.address.startswith(_WEB) and (self.address == normal or _normal(self.address)):
            path = self._path = self.address.partition("#")[0].partition("?")[0]
            self._origin = path[: path.index("/", len("https://"))]
            self._folder = path[: path.rindex("/") + 1]

    def url(self, text: str | None) -> str | None:
        """The value of a `Url`. On a page without an address, a relative reference stays relative."""
        if not text:
            return None
        if type(text) is not str and not _means_an_address(text):
            return None
        if self._origin and _SIMPLE_REFERENCE.fullmatch(text):
            if text[0] == "/":
                return self._origin + text
            return self._folder + text if text[0] not in ".?" else self._nearby(text)
        # Only with: links.RequestText
        if type(text) is RequestText:
            raise BadValue(text.request.url, f"takes a {text.request.method}, which only a Link can hold")
        if is_normal(text) or self._is_own(text):
            return text
        if not text.strip(_SPACE_AND_CONTROLS):
            return None
        if _JSON.fullmatch(text):
            raise BadValue(text, _IS_JSON)
        if (url := self._join(text)) is None:
            raise BadValue(text, "is not an address: it has no valid host and port")
        return url

    def web_url(self, text: str | None) -> str | None:
        """As `url`, but `None` for any scheme other than http and https."""
        url = self.url(text)
        return url if url is None or url.startswith(_WEB) or not _SCHEME.match(url) else None

    # Only with: Link wrapper.Wrapper
    def link(self, text: str | None, kind: type[_Kind]) -> Link[_Kind] | None:
        """The value of a `Link`. Only a click or a call gives another request than a GET; a page's text never does."""
        if type(text) is RequestText:
            return Link(text.request, kind, self._page_url)
        url = text if text in self.clicked else self.web_url(text)
        return Link(url, kind, self._page_url) if url else None

    def _is_own(self, text: str) -> bool:
        """Whether it is a simple address of the page's own site, whose port or IP address `is_normal` cannot judge."""
        is_here = self._origin and text.startswith(f"{self._origin}/")
        return bool(is_here and _SIMPLE_REFERENCE.fullmatch(text, len(self._origin)))

    def _nearby(self, text: str) -> str:
        """The URL of a simple reference that is only a query, or that begins with "../"."""
        if text[0] == "?":
            return self._path + text
        folder = self._folder
        while text.startswith("../"):
            text, folder = text[3:], folder[: max(folder.rindex("/", 0, -1), len(self._origin)) + 1]
        return folder + text

    # Only with: File
    def file(self, text: str | None, module: str) -> File | None:
        """The value of a `File`, which the wrapper in `module` downloads."""
        url = self.web_url(text)
        return File(url, self._page_url, module) if url else None

    def _join(self, text: str) -> str | None:
        if not text.isascii() and (encoding := output_encoding(self._encoding)) != "UTF-8":
            text = _with_query_in(encoding, text)
        if url := resolve(text, self.address) or resolve(text):
            return url
        text = re.sub("[\t\n\r]", "", text.strip(_SPACE_AND_CONTROLS))
        if _SCHEME.match(text) or _SCHEME.match(self.address):
            return None
        try:
            return urljoin(self.address, text)  # Neither is absolute, which the standard does not provide for.
        except ValueError:
            return None


def _means_an_address(text: str) -> bool:
    """`False` for a node's text that says that there is none. Raises for what only passes for a relative address."""
    # Only with: links.BadArgument
    if type(text) is BadArgument:
        raise BadValue(text, text.reason)
    # Only with: strings.JsonText
    if type(text) is JsonText:
        raise BadValue(text, _IS_JSON)
    if type(text) is not NodeText:
        return True
    if is_missing(text):
        return False
    if re.fullmatch(_WORDS, text.strip()):
        raise BadValue(text, "is a phrase, not an address; take a link's .getAttr(href), or cut one out with match")
    if re.fullmatch(_BARE_HOST, text.strip().lower()):
        raise BadValue(text, 'has no scheme, so it would lead into this site; add one, as in replace /^/ "https://"')
    return True


def _with_query_in(encoding: str, reference: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        data = encode(found[0], encoding)
        return quote(data, safe="" if data.startswith(b"&#") else _SAFE_IN_QUERY)

    address, hash_, fragment = reference.partition("#")
    path, mark, query = address.partition("?")
    return path + mark + re.sub(r"[^\0-\x7f]", escaped, query) + hash_ + fragment
