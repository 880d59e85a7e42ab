"""Which sites may have a session's secrets, and how they are kept out of everything else."""

from __future__ import annotations

import os
import re
from base64 import b64encode
from collections.abc import Sequence
from urllib.parse import quote, quote_plus, unquote

from ...nsl.errors import RetrievalError
from .. import sites
from ..retrieval import Env, Rule

_HIDDEN = re.compile(r"\{env:(\w+)\}")
# A shorter value may well stand in an address by chance, so it is a secret only under the name it is sent by.
_UNMISTAKABLE = 8


class Secrets:
    """The home sites are those that the user named: in the spec, in a rule's arguments or as an address."""

    def __init__(self, rules: Sequence[Rule], auth: tuple[str, str] | None) -> None:
        self._sent = [pair for rule in rules for pair in rule.secrets]
        self._home: set[str] = set()
        self._auth = auth
        self._basic: dict[str, tuple[str, str]] = {}
        for rule in rules:
            start = rule.url[0] if rule.url else None
            if isinstance(start, str) and (len(rule.url) == 1 or sites.split(start)[2]):
                self.trust(start)

    def trust(self, url: str) -> str:
        """Makes the address's site a home site, and gives the address without its user and password."""
        origin, credentials, _ = sites.split(url)
        if not origin:
            return url
        self._home |= {origin, _secure(origin)}
        if credentials:
            user, _, password = credentials.partition(":")
            self.authenticate(origin, unquote(user), unquote(password))
        return sites.bare(url)

    def is_home(self, url: str) -> bool:
        return sites.origin(url) in self._home

    def require_home(self, url: str) -> None:
        if not self.is_home(url):
            site = sites.origin(url)
            hint = "if that site is meant, name it in the rule's URL"
            raise RetrievalError(f"a secret would go to {site}, which is another site than was asked for; {hint}", site)

    def authenticate(self, origin: str, user: str, password: str) -> None:
        self._basic[origin] = self._basic[_secure(origin)] = (user, password)

    def authorization(self, origin: str) -> str | None:
        pair = self._basic.get(origin) or (self._auth if origin in self._home else None)
        return pair and "Basic " + b64encode(":".join(pair).encode()).decode()

    def require_set(self) -> None:
        for _, variable in self._sent:
            variable.read()

    def hide(self, text: str) -> str:
        """Puts `{env:NAME}` in place of each secret that is the value of a query's or a form's field."""
        for name, variable in self._sent:
            value = os.environ.get(variable.name, "")
            before = "=" if len(value) >= _UNMISTAKABLE else f"{quote_plus(name)}="
            for spelling in _spellings(value):
                if before + spelling in text:
                    whole = re.escape(before + spelling) + r"(?![\w%+.~-])"
                    text = re.sub(whole, f"{before}{{env:{variable.name}}}", text)
        return text

    def are_in(self, text: str) -> bool:
        values = [os.environ.get(variable.name, "") for _, variable in self._sent]
        spellings = [each for value in values if len(value) >= _UNMISTAKABLE for each in _spellings(value)]
        return any(each in text for each in spellings) or self.hide(text) != text

    def reveal(self, text: str, url: str) -> str:
        """Undoes `hide`, in what is to be sent to `url`."""
        if "{env:" not in text or not self.is_home(url):
            return text
        known = {variable.name for _, variable in self._sent}
        return _HIDDEN.sub(lambda found: quote_plus(Env(found[1]).read()) if found[1] in known else found[0], text)

    def redact(self, message: str) -> str:
        for _, variable in self._sent:
            for spelling in _spellings(os.environ.get(variable.name, "")):
                whole = rf"(?:(?<!\w)|(?<=%\w\w)){re.escape(spelling)}(?!\w)"
                message = re.sub(whole, f"{{env:{variable.name}}}", message)
        return message


def _secure(origin: str) -> str:
    return origin.replace("http://", "https://", 1)


def _spellings(value: str) -> list[str]:
    if not value:
        return []
    twice = quote_plus(quote_plus(value))  # As in the address to come back to after a login.
    return list(dict.fromkeys([twice, quote_plus(value), quote(value, safe=""), quote(value), value]))
