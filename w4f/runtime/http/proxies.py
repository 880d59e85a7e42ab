"""Which proxy a request goes through: the environment's, or the next of a session's list that works."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import count
from typing import TypeVar

from ...nsl.errors import RetrievalError
from ...nsl.mapping import warn
from .actions import Steps
from .errors import TransientError
from .transport.failures import ProxyDown, ProxyRefusal

_T = TypeVar("_T")
_ASIDE_MINUTES = 5
# Where the fault may as well be the site's, a request goes through no more proxies than this.
_OPINIONS = 3
_GATEWAY_ERRORS = (502, 503, 504)
_PROXY_WANTS_PASSWORD = 407


class Proxies:
    """A session's proxies, which take turns. Without any, those of the environment count."""

    def __init__(self, given: str | Sequence[str] | None) -> None:
        listed = [given] if isinstance(given, str) else given or ()
        self._listed = [*dict.fromkeys(_with_scheme(each.strip()) for each in listed if each.strip())]
        self._aside_until = dict.fromkeys(self._listed, 0.0)
        self._turns = count()
        self._usual: dict[str, str | None] = {}
        self.is_list = len(self._listed) > 1

    def preferred(self, origin: str) -> str | None:
        """The one proxy for a site, where they cannot take turns."""
        if self._listed:
            return self._working(())[0]
        if origin not in self._usual:
            self._usual[origin] = _of_environment(origin) if self._may_have_usual else None
        return self._usual[origin]

    @cached_property
    def _may_have_usual(self) -> bool:
        """Linux names proxies only in variables. Without any, urllib need not be loaded, nor asked about each site."""
        return sys.platform != "linux" or any(name.lower().endswith("_proxy") for name in os.environ)

    def through_any(self, attempt: Callable[[str], Steps[_T]]) -> Steps[_T]:
        """Makes the attempt through the next proxy, and through others if that may help.

        A proxy is set aside if it is down or refuses its password, or if another gets through where it failed.
        """
        failed: dict[str, RetrievalError] = {}
        suspects: list[str] = []
        while True:
            working = self._working(failed)
            proxy = working[next(self._turns) % len(working)]
            try:
                result = yield from attempt(proxy)
            except RetrievalError as error:
                failed[proxy] = error
                if isinstance(error, ProxyDown) or error.status == _PROXY_WANTS_PASSWORD:
                    self._set_aside(proxy, error)
                elif _may_be_the_proxy(error):
                    suspects.append(proxy)
                else:
                    raise
                if len(failed) == len(self._listed) or len(suspects) == _OPINIONS:
                    raise
            else:
                self._aside_until[proxy] = 0
                for each in suspects:
                    self._set_aside(each, failed[each])
                return result

    def _working(self, tried: Collection[str]) -> list[str]:
        """If all are set aside, all get another chance."""
        now, untried = time.monotonic(), [each for each in self._listed if each not in tried]
        return [each for each in untried if self._aside_until[each] <= now] or untried

    def _set_aside(self, proxy: str, error: RetrievalError) -> None:
        now = time.monotonic()
        if self._aside_until[proxy] <= now:
            # The error begins with the request's address, which may hold a secret.
            cause = str(error).removeprefix(f"{error.url}: ")
            host = proxy.partition("://")[2].rpartition("@")[2]
            warn(f"the proxy {host} is set aside for {_ASIDE_MINUTES} minutes: {cause}")
        self._aside_until[proxy] = now + 60 * _ASIDE_MINUTES


def _may_be_the_proxy(error: RetrievalError) -> bool:
    """Whether another proxy might do better, and the request may be sent again."""
    if isinstance(error, TransientError):
        return error.status in (None, *_GATEWAY_ERRORS) and error.retry_after is None and not error.posted
    return isinstance(error, ProxyRefusal)


def _of_environment(origin: str) -> str | None:
    from urllib.request import getproxies, proxy_bypass

    scheme, _, host = origin.partition("://")
    usual = {} if proxy_bypass(host) else getproxies()
    proxy = usual.get(scheme) or usual.get("all")
    return _with_scheme(proxy) if proxy else None


def _with_scheme(proxy: str) -> str:
    return proxy if "://" in proxy else f"http://{proxy}"
