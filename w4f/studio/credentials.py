"""The secrets and passwords that the user has typed into the studio. They are kept in memory only."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from ..nsl import urls
from ..runtime.session import Session
from ..runtime.wrapper import Wrapper

Sites = tuple[str, ...]


class Credentials:
    """A password belongs to its site, and a secret to the sites of the spec that it was typed for.

    So two specs may both have a SITE_PASSWORD, and neither site gets the other's.
    """

    def __init__(self) -> None:
        self._passwords: dict[str, tuple[str, str]] = {}
        self._secrets: dict[Sites, dict[str, str]] = {}
        self._sessions: dict[Sites | None, Session] = {}

    def session(self, wrapper: Wrapper) -> Session:
        """The session for a spec, which also has whatever is typed later. All specs without secrets share one."""
        key = _sites(wrapper) if _secret_names(wrapper) else None
        return self._sessions.setdefault(key, Session(auth=self._passwords, secrets=self._typed_for(wrapper)))

    def close(self) -> None:
        for session in list(self._sessions.values()):
            session.close()

    def listed(self, wrapper: Wrapper) -> dict[str, Any]:
        """The names of a spec's secrets, whether each has a value, and where they go. No value is given out."""
        typed = self._typed_for(wrapper)
        secrets = [{"name": name, "known": name in typed or bool(os.getenv(name))} for name in _secret_names(wrapper)]
        return {"secrets": secrets, "sites": _sites(wrapper)}

    def set_secrets(self, wrapper: Wrapper, values: Mapping[str, str]) -> None:
        self._typed_for(wrapper).update(values)
        self.session(wrapper).close()  # It may be logged in as somebody else.

    def set_password(self, url: str, user: str, password: str) -> None:
        self._passwords[urls.origin(url)] = (user, password)

    def remember(self, url: str) -> None:
        """Keeps the `user:password@` of an address, if it has one, for the later pages and crawls of that site."""
        if written := urls.split(url)[1]:
            user, _, password = written.partition(":")
            self.set_password(url, unquote(user), unquote(password))

    def _typed_for(self, wrapper: Wrapper) -> dict[str, str]:
        return self._secrets.setdefault(_sites(wrapper), {})


def _secret_names(wrapper: Wrapper) -> list[str]:
    return list(dict.fromkeys(variable.name for rule in wrapper.retrieval.everything for _, variable in rule.secrets))


def _sites(wrapper: Wrapper) -> Sites:
    """The sites that the rules with secrets name; if they name none, those of all the spec's rules."""
    everything = wrapper.retrieval.everything
    for rules in ([rule for rule in everything if rule.secrets], everything):
        starts = (rule.url[0] for rule in rules if rule.url)
        if sites := {urls.origin(start) for start in starts if isinstance(start, str)} - {""}:
            return tuple(sorted(sites))
    return ()
