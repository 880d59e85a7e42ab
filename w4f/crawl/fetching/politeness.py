"""Which addresses a crawl may fetch, and how fast: its hosts, and their robots.txt."""

from __future__ import annotations

import time
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple, TypeVar

from ...nsl import urls
from ...nsl.errors import RetrievalError
from ...nsl.mapping import warn
from ...runtime.http.actions import Semaphore, Steps, Visit
from ...runtime.http.errors import Refused
from ...runtime.http.fetcher import Fetcher
from ...runtime.http.throttle import NOTICEABLE_PAUSE, Host, Throttle
from ..model import MAX_CONCURRENCY, Settings
from .robots import Robots, fetch_robots

_T = TypeVar("_T")
DELAY = 0.25
CONCURRENCY = 4
RETRIES = 5
# RFC 9309 lets a crawler keep a robots.txt for a day.
_ROBOTS_SECONDS = 86_400


class _Cached(NamedTuple):
    robots: Robots | RetrievalError
    until: float


class CrawlThrottle(Throttle):
    """A throttle that admits only the crawl's hosts, and only what their robots.txt allows."""

    def __init__(self, fetcher: Fetcher, settings: Settings, hosts: Iterable[str]) -> None:
        options, login = fetcher.client.options, fetcher.retrieval.login
        delay: float | Literal["auto"] = _first(settings.delay, options.delay, DELAY)
        super().__init__(
            delay,
            min(_first(settings.concurrency, options.concurrency, CONCURRENCY), MAX_CONCURRENCY),
            _first(settings.retries, options.retries, RETRIES),
            retry_posts=settings.retry_posts or options.retry_posts,
        )
        self._client = fetcher.client
        self._own = set(hosts)
        self._patterns = settings.allow_hosts
        self._login_host = urls.host(login.address({})) if login else ""
        self._robots: dict[str, _Cached] = {}
        self._reading: dict[str, Semaphore] = {}

    def allows(self, host: str) -> bool:
        if host in self._own:
            return True
        name = host.rpartition(":")[0] if host.rpartition(":")[2].isdecimal() else host
        return any(
            each in (host, name) or fnmatchcase(host, each) or fnmatchcase(name, each) for each in self._patterns
        )

    def admit(self, visit: Visit, url: str, *, redirected: bool) -> Steps[None]:
        if visit.is_robots_txt:  # It may redirect to any host, and its rules then hold for the first.
            return
        origin, host = urls.origin(url), urls.host(url)
        subject = f"it redirects to {url}, and " if redirected else ""
        if not (self.allows(host) or (visit.is_login and host == self._login_host)):
            raise Refused(subject + off_site(host), url)
        # The login is the user's own act, and sites keep robots away from theirs as a matter of course.
        if visit.is_login or not self._client.options.robots:
            return
        if not self._has_robots(origin):
            yield from self._reading.setdefault(origin, Semaphore()).holding(self._read_robots(origin))
        robots = self._robots[origin].robots
        if isinstance(robots, RetrievalError):
            raise RetrievalError(f"robots.txt cannot be read, so nothing is fetched from its site: {robots}", url)
        if not robots.allows(url):
            raise Refused(f"{subject}robots.txt forbids it", url)

    def take_slot_now(self, origin: str, url: str) -> Host | None:
        """The host, with one of its slots taken, if the address is admitted and there is nothing to wait for."""
        host, now = self._hosts.get(origin.partition("://")[2]), time.monotonic()
        if host is None or host.delay or now < host.held_until or not self.allows(host.name):
            return None
        if self._client.options.robots:
            robots, until = self._robots.get(origin, (None, 0))
            if now >= until or not (isinstance(robots, Robots) and robots.allows(url)):
                return None
        if not host.slots.try_acquire():
            return None
        host.last = now
        return host

    def _has_robots(self, origin: str) -> bool:
        return origin in self._robots and time.monotonic() < self._robots[origin].until

    def _read_robots(self, origin: str) -> Steps[None]:
        if self._has_robots(origin):
            return
        robots: Robots | RetrievalError
        try:
            robots = yield from fetch_robots(self._client, origin)
        except RetrievalError as error:
            # The rules of yesterday still hold if today's cannot be read.
            robots = self._robots[origin].robots if origin in self._robots else error
        self._robots[origin] = _Cached(robots, time.monotonic() + _ROBOTS_SECONDS)
        host = self.host(origin)
        if isinstance(robots, Robots) and robots.delay > host.least_delay:
            host.least_delay = robots.delay
            if robots.delay >= NOTICEABLE_PAUSE:
                warn(f"{origin}/robots.txt asks for {robots.delay:g} seconds between requests")


def off_site(host: str) -> str:
    return f"{host} is another host than the start's (--allow-host lets it in)"


def _first(setting: _T | None, option: _T | None, usual: _T) -> _T:
    return setting if setting is not None else usual if option is None else option
