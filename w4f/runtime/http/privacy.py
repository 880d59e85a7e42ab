"""Which sites may have a session's secrets, and how they are kept out of everything else."""

from __future__ import annotations

import os
import re
from base64 import b64decode, b64encode
from collections import ChainMap
from collections.abc import Mapping, Sequence
from typing import cast
from urllib.parse import quote, quote_plus, unquote

from ...nsl import urls
from ...nsl.errors import RetrievalError
from ..retrieval import Env, Rule
from ..session import Auth

# A secret's placeholder; or, with two colons, stored text that only looked like one.
_PLACEHOLDER = re.compile(r"\{env:(?::|(\w+)\})")
# A shorter value may well stand in an address by chance, so it is a secret only under the name it is sent by.
UNMISTAKABLE = 8


class Secrets:
    """A session's secrets. They go only to home sites: those that the user named, in the spec or in a call.

    `given` are values for `env(…)` that come before the environment's.
    """

    def __init__(self, rules: Sequence[Rule], auth: Auth | None, given: Mapping[str, str]) -> None:
        self.environment: Mapping[str, str] = ChainMap(cast("dict[str, str]", given), os.environ)
        self._sent = [pair for rule in rules for pair in rule.secrets]
        self._home: set[str] = set()
        self._auth = auth
        self._has_basic_login = any(rule.basic for rule in rules)
        self._basic: dict[str, tuple[str, str]] = {}
        for rule in rules:
            self.trust(rule.named_site)

    def trust(self, url: str) -> str:
        """Makes the address's site a home site, and gives the address without its user and password."""
        origin, credentials, _ = urls.split(url)
        if not origin:
            return url
        self._home |= {origin, _secure(origin)}
        if credentials:
            user, _, password = credentials.partition(":")
            self.authenticate(origin, unquote(user), unquote(password))
        return urls.bare(url)

    def is_home(self, url: str) -> bool:
        return urls.origin(url) in self._home

    def require_home(self, url: str) -> None:
        if not self.is_home(url):
            site = urls.origin(url)
            hint = "if that site is meant, name it in the rule's URL"
            raise RetrievalError(f"a secret would go to {site}, which is another site than was asked for; {hint}", site)

    def authenticate(self, origin: str, user: str, password: str) -> None:
        self._basic[origin] = self._basic[_secure(origin)] = (user, password)

    def authorization(self, origin: str) -> str | None:
        if self._auth is None and not self._basic:
            return None
        if isinstance(self._auth, Mapping):
            pair = self._basic.get(origin) or self._auth.get(origin)
        else:
            pair = self._basic.get(origin) or (self._auth if origin in self._home else None)
        return pair and "Basic " + b64encode(":".join(pair).encode()).decode()

    @property
    def is_empty(self) -> bool:
        return not (self._sent or self._basic) and self._auth is None

    def require_set(self) -> None:
        for _, variable in self._sent:
            variable.read(self.environment)

    def values(self, url: str) -> list[str]:
        """Every secret that a fetch of this address may send."""
        variables = sorted({variable.name for _, variable in self._sent})
        values = [self.environment.get(name, "") for name in variables]
        # What LOGIN adds on the way is among the variables already, and must not change the answer.
        if not self._has_basic_login and (authorization := self.authorization(urls.origin(url))):
            token = authorization.removeprefix("Basic ")
            values += [token, b64decode(token).decode().partition(":")[2]]
        return [*filter(None, values)]

    def hide(self, text: str) -> str:
        """Puts `{env:NAME}` in place of each secret that is the value of a query's or a form's field."""
        for name, variable in self._sent:
            value = self.environment.get(variable.name, "")
            before = "=" if len(value) >= UNMISTAKABLE else f"{quote_plus(name)}="
            for spelling in spellings(value):
                if before + spelling in text:
                    whole = re.escape(before + spelling) + r"(?![\w%+.~-])"
                    text = re.sub(whole, f"{before}{{env:{variable.name}}}", text)
        return text

    def page_address(self, url: str) -> str:
        """The address that a fetched page gets. Every placeholder in it is ours, even if a server chose the address."""
        return self.hide(url.replace("{env:", "%7Benv:"))

    def restore_own(self, url: str, page_address: str) -> str:
        """Puts a page's hidden secrets back into a link to the same path, each in the field that it was sent in."""
        if "{env:" not in page_address:
            return url
        path, _, own_query = page_address.partition("#")[0].partition("?")
        if "{env:" not in own_query or not url.startswith(f"{path}?"):
            return url
        query, mark, fragment = url.removeprefix(f"{path}?").partition("#")
        own = own_query.split("&")
        fields = [self.from_stored(each, url) if each in own else each for each in query.split("&")]
        return f"{path}?{'&'.join(fields)}{mark}{fragment}"

    def to_stored(self, text: str) -> str:
        """As `hide`, for a request that will be sent later. Text that looks like a placeholder stays text."""
        return self.hide(text.replace("{env:", "{env::"))

    def from_stored(self, text: str, url: str) -> str:
        """Undoes `to_stored`, in what is to be sent to `url`."""
        if "{env:" not in text:
            return text

        def restored(found: re.Match[str]) -> str:
            if found[1] is None:
                return "{env:"
            is_due = self.is_home(url) and any(variable.name == found[1] for _, variable in self._sent)
            return quote_plus(Env(found[1]).read(self.environment)) if is_due else found[0]

        return _PLACEHOLDER.sub(restored, text)

    def are_in(self, text: str) -> bool:
        if not self._sent:
            return False
        values = [self.environment.get(variable.name, "") for _, variable in self._sent]
        written = [each for value in values if len(value) >= UNMISTAKABLE for each in spellings(value)]
        return any(each in text for each in written) or self.hide(text) != text

    def redact(self, message: str) -> str:
        for _, variable in self._sent:
            for spelling in spellings(self.environment.get(variable.name, "")):
                whole = rf"(?:(?<!\w)|(?<=%\w\w)){re.escape(spelling)}(?!\w)"
                message = re.sub(whole, f"{{env:{variable.name}}}", message)
        return message


def _secure(origin: str) -> str:
    return origin.replace("http://", "https://", 1)


def spellings(value: str) -> list[str]:
    """The ways in which a secret may stand in an address."""
    if not value:
        return []
    twice = quote_plus(quote_plus(value))  # As in the address to come back to after a login.
    return list(dict.fromkeys([twice, quote_plus(value), quote(value, safe=""), quote(value), value]))
