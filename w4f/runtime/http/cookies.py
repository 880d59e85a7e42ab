"""Cookies, by RFC 6265. Python's own jar follows Netscape's older rules, and sends cookies where browsers do not."""

from __future__ import annotations

import re
import time
from datetime import UTC, datetime
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

from ...nsl import urls

# What browsers keep, so that no site can fill the memory.
_MAX_BYTES = 4096
_MAX_PER_DOMAIN = 180
_MAX_SECONDS = 400 * 86_400
_CONTROLS = re.compile(r"[\0-\x08\n-\x1f\x7f]")
_PORT = re.compile(r":\d+$")
_IP_ADDRESS = re.compile(r"[0-9.]+|\[.*")
# The top-level domains, and the usual ones that countries have below theirs, such as co.uk.
_PUBLIC_SUFFIX = re.compile(r"[^.]*|(?:ac|co|com|edu|go|gob|gov|ne|net|or|org)\.[a-z]{2}")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE_PARTS = {
    "time": re.compile(r"(\d\d?):(\d\d?):(\d\d?)(?!\d)", re.ASCII),
    "day": re.compile(r"\d\d?(?!\d)", re.ASCII),
    "month": re.compile("|".join(_MONTHS)),
    "year": re.compile(r"\d{2,4}(?!\d)", re.ASCII),
}


class Cookie(NamedTuple):
    """A cookie, with one character for each byte. A `domain` that begins with a dot takes in its sub-domains."""

    domain: str
    path: str
    name: str
    value: str
    secure: bool = False
    http_only: bool = False
    expires: float | None = None

    @property
    def key(self) -> tuple[str, str, str]:
        return self.domain, self.path, self.name

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and self.expires <= time.time()


class CookieJar:
    def __init__(self) -> None:
        self._domains: dict[str, dict[tuple[str, str, str], Cookie]] = {}
        self._lock = Lock()

    def all(self) -> list[Cookie]:
        with self._lock:
            return [each for cookies in self._domains.values() for each in cookies.values() if not each.has_expired]

    def add(self, cookie: Cookie) -> None:
        """Puts the cookie in place of an earlier one. One that has expired only removes that."""
        with self._lock:
            cookies = self._domains.setdefault(cookie.domain, {})
            cookies[cookie.key] = cookie
            if cookie.has_expired:
                del cookies[cookie.key]
            elif len(cookies) > _MAX_PER_DOMAIN:
                del cookies[next(iter(cookies))]

    def remove(self, cookie: Cookie) -> None:
        self.add(cookie._replace(expires=0))

    def receive(self, url: str, set_cookie: str) -> None:
        """Takes a Set-Cookie header of the response from `url`, unless a browser would not."""
        if cookie := _parse(url, set_cookie):
            self.add(cookie)

    def pairs(self, url: str) -> list[str]:
        """Each `name=value` that goes to `url`: longer paths first, and then older cookies."""
        if not self._domains:
            return []
        host, path, is_secure = _parts(url)
        with self._lock:
            cookies = [each for domain in _domains_of(host) for each in self._domains.get(domain, {}).values()]
        return [
            f"{each.name}={each.value}" if each.name else each.value
            for each in sorted(cookies, key=lambda each: -len(each.path))
            if _is_below(path, each.path) and (is_secure or not each.secure) and not each.has_expired
        ]


@lru_cache(maxsize=64)  # A request and its response ask alike.
def _parts(url: str) -> tuple[str, str, bool]:
    """The host without its port, the path, and whether it is https."""
    origin, _, rest = urls.split(url)
    scheme, _, host = origin.partition("://")
    return _PORT.sub("", host), rest.partition("#")[0].partition("?")[0] or "/", scheme == "https"


@lru_cache(maxsize=64)
def _domains_of(host: str) -> list[str]:
    """The domains whose cookies go to a host, the widest first."""
    labels = host.split(".")
    return [*("." + ".".join(labels[at:]) for at in reversed(range(len(labels)))), host]


def _is_below(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder if folder.endswith("/") else f"{folder}/")


def _parse(url: str, set_cookie: str) -> Cookie | None:
    host, path, is_secure = _parts(url)
    pair, *written = set_cookie.split(";")
    name, _, value = (part.strip(" \t") for part in (pair if "=" in pair else f"={pair}").partition("="))
    if not (name or value) or len(name + value) > _MAX_BYTES or _CONTROLS.search(pair):
        return None
    attributes = {key.strip().lower(): text.strip() for key, _, text in (each.partition("=") for each in written)}
    domain = _scope(host, attributes.get("domain", "").removeprefix(".").lower())
    own_path = attributes.get("path", "")
    if not own_path.startswith("/"):
        own_path = path.rpartition("/")[0] or "/"
    secure = "secure" in attributes
    if domain is None or (name.startswith(("__Secure-", "__Host-")) and not (secure and is_secure)):
        return None
    if name.startswith("__Host-") and (domain, own_path) != (host, "/"):
        return None
    return Cookie(domain, own_path, name, value, secure, "httponly" in attributes, _expiry(attributes))


def _scope(host: str, domain: str) -> str | None:
    """The cookie's `domain`, or `None` if this host may not set cookies for the one that it names."""
    if not domain:
        return host
    if _IP_ADDRESS.fullmatch(host) or _PUBLIC_SUFFIX.fullmatch(domain):
        return host if domain == host else None
    return f".{domain}" if f".{host}".endswith(f".{domain}") else None


def _expiry(attributes: dict[str, str]) -> float | None:
    if "max-age" in attributes and re.fullmatch("-?[0-9]+", attributes["max-age"]):
        return time.time() + min(float(attributes["max-age"]), _MAX_SECONDS)
    return _date(attributes["expires"]) if "expires" in attributes else None


def _date(text: str) -> float | None:
    """A date as section 5.1.1 reads it: each token is the first part that it fits, of those not yet found."""
    found: dict[str, re.Match[str]] = {}
    for token in re.findall(r"[0-9a-z:]+", text.lower()):
        for part, pattern in _DATE_PARTS.items():
            if part not in found and (match := pattern.match(token)):
                found[part] = match
                break
    if len(found) < len(_DATE_PARTS):
        return None
    year = int(found["year"][0])
    if year < 100:
        year += 1900 if year >= 70 else 2000
    month, day = _MONTHS.index(found["month"][0]) + 1, int(found["day"][0])
    hour, minute, second = map(int, found["time"].groups())
    try:
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    except ValueError:
        return None
