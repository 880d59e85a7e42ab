"""The session. What does its work is imported at the first request, so a wrapper that only parses does not pay."""

from __future__ import annotations

from threading import Lock
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from .http.transport import Transport
    from .http.visits import Visitor
    from .wrapper import Wrapper


class Session:
    """Cookies, logins, connections and a browser, shared by the requests that are given this session.

    `auth` is a user and a password for basic authentication. `proxy` takes the place of the environment's proxies.
    """

    def __init__(self, *, auth: tuple[str, str] | None = None, proxy: str | None = None) -> None:
        self._auth = auth
        self._proxy = proxy
        self._lock = Lock()
        self._transport: Transport | None = None
        self._visitors: dict[Wrapper, Visitor] = {}

    def close(self) -> None:
        """Ends the connections and the browser, and forgets the cookies. The session can be used again."""
        with self._lock:
            while self._visitors:
                self._visitors.popitem()[1].close()
            if self._transport is not None:
                self._transport.close()
                self._transport = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _visitor(self, wrapper: Wrapper) -> Visitor:
        with self._lock:
            if wrapper not in self._visitors:
                from .http.transport import Transport
                from .http.visits import Visitor

                self._transport = self._transport or Transport(self._proxy)
                self._visitors[wrapper] = Visitor(wrapper, self._transport, self._auth)
            return self._visitors[wrapper]
