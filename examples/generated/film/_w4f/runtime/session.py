"""The session. It only holds what fetching puts into it, so a wrapper that only parses carries no HTTP."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from threading import RLock
from typing import Any, Self, TypeAlias

Auth: TypeAlias = tuple[str, str] | Mapping[str, tuple[str, str]]


class Session:
    """Cookies, logins, connections and a browser, shared by the requests that are given this session.

    `auth` is a user and a password for basic authentication, or such a pair for each origin. `proxy` takes the place
    of the environment's proxies; a list of them takes turns. `secrets` are values for `env(…)` that come before the
    environment's. `cache` is a folder that keeps each page that is fetched, and gives it from then on.
    """

    def __init__(
        self,
        *,
        auth: Auth | None = None,
        proxy: str | Sequence[str] | None = None,
        secrets: Mapping[str, str] | None = None,
        cache: str | os.PathLike[str] | None = None,
    ) -> None:
        self.cache = cache
        self.secrets = {} if secrets is None else secrets
        self.auth = auth
        self.proxy = proxy
        self._lock = RLock()
        self._parts: dict[object, Any] = {}

    def close(self) -> None:
        """Ends the connections and the browser, and forgets the cookies. The session can be used again."""
        with self._lock:
            while self._parts:
                _, part = self._parts.popitem()
                if hasattr(part, "close"):
                    part.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
