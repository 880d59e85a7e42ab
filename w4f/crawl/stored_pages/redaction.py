"""Takes secrets out of a page's body before it is stored, and puts them back before it is extracted again.

A stored body has `{env:NAME}` where a secret stood. The places are kept beside it, so a page cannot forge one.
"""

from __future__ import annotations

import html
import json
import re
from collections.abc import Callable
from urllib.parse import quote, quote_plus

from ...runtime.http.fetcher import Fetcher
from ...runtime.http.privacy import UNMISTAKABLE

# What stands for the password of HTTP authentication, which has no variable.
_PASSWORD = "password"
# A stored place names its spelling by its position here, so new ones go at the end.
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    quote_plus,
    quote,
    lambda value: quote(value, safe=""),
    lambda value: quote_plus(quote_plus(value)),
    html.escape,
    lambda value: html.escape(value, quote=False),
    lambda value: json.dumps(value)[1:-1],
    lambda value: json.dumps(value)[1:-1].replace("/", "\\/"),
)


class Redactor:
    """The secrets of one session, as pages may show them."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._secrets = fetcher.secrets
        self._sent = [(field, each.name) for rule in fetcher.retrieval.everything for field, each in rule.secrets]

    def redact(self, data: bytes, url: str) -> tuple[bytes, str | None]:
        """The body without its secrets, and their places as JSON."""
        if self._secrets.is_empty:
            return data, None
        values = self._values(url)
        found: dict[bytes, tuple[str, int]] = {}
        patterns: dict[bytes, bytes] = {}
        for name, value in values.items():
            for number, spell in enumerate(_SPELLINGS):
                written = spell(value).encode(errors="replace")
                if written not in found and written in data and (pattern := self._pattern(name, value, written)):
                    found[written], patterns[written] = (name, number), pattern
        if not found:
            return data, None
        redacted, places, end = bytearray(), [], 0
        for match in re.finditer(b"|".join(patterns[each] for each in sorted(found, key=len, reverse=True)), data):
            name, number = found[match[0]]
            redacted += data[end : match.start()]
            places.append((len(redacted), name, number))
            redacted += _placeholder(name)
            end = match.end()
        return bytes(redacted) + data[end:], json.dumps(places) if places else None

    def restore(self, data: bytes, url: str, places: str | None) -> bytes:
        """Undoes `redact`, for the secrets that this session has too."""
        if places is None:
            return data
        values, parts, end = self._values(url), [], 0
        for start, name, number in json.loads(places):
            if name in values:
                parts += [data[end:start], _SPELLINGS[number](values[name]).encode(errors="replace")]
                end = start + len(_placeholder(name))
        return b"".join([*parts, data[end:]])

    def _values(self, url: str) -> dict[str, str]:
        """Each secret by what its placeholder says."""
        environment = self._secrets.environment
        values = {f"env:{name}": environment[name] for _, name in self._sent if environment.get(name)}
        others = [each for each in self._secrets.values(url) if each not in values.values()]
        return values | {f"{_PASSWORD}:{number}": value for number, value in enumerate(others, 1)}

    def _pattern(self, name: str, value: str, written: bytes) -> bytes:
        """A short value may well stand in a page by chance, so it is a secret only under the name it is sent by."""
        if len(value) >= UNMISTAKABLE:
            return re.escape(written)
        fields = (quote_plus(field).encode() for field, variable in self._sent if name == f"env:{variable}")
        return b"|".join(rb"(?<=%b=)%b(?![\w%%+.~-])" % (re.escape(each), re.escape(written)) for each in fields)


def _placeholder(name: str) -> bytes:
    return f"{{{name}}}".encode()
