"""Which addresses a crawl may fetch, and how fast: its hosts, and their robots.txt."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from threading import Lock
from typing import TYPE_CHECKING, TypeVar

from ..nsl.errors import BadValue, RetrievalError
from ..nsl.links import Request
from ..nsl.mapping import warn
from ..nsl.urls import Base
from ..runtime import sites
from ..runtime.http.pacing import Gate, Passing, Refused
from ..runtime.http.visits import Visitor
from ..runtime.options import Options
from .model import Settings

if TYPE_CHECKING:
    from protego import Protego

_T = TypeVar("_T")
DELAY = 0.25
CONCURRENCY = 4
RETRIES = 5
# The least that RFC 9309 asks a crawler to follow, and to read.
_ROBOTS_REDIRECTS = 5
_ROBOTS_BYTES = 512_000


class PoliteGate(Gate):
    def __init__(self, visitor: Visitor, settings: Settings, hosts: Iterable[str]) -> None:
        self._options = options = visitor.wrapper.options
        super().__init__(
            _first(settings.delay, options.delay, DELAY),
            min(_first(settings.concurrency, options.concurrency, CONCURRENCY), 256),
            _first(settings.retries, options.retries, RETRIES),
            retry_posts=settings.retry_posts or options.retry_posts,
        )
        self._visitor = visitor
        self._own = set(hosts)
        self._patterns = settings.allow_hosts
        login = visitor.wrapper.login
        self._login = sites.host(login.address({})) if login else ""
        self._robots: dict[str, Protego | RetrievalError | None] = {}
        self._reading: dict[str, Lock] = {}

    def allows(self, host: str) -> bool:
        if host in self._own:
            return True
        name = host.rpartition(":")[0] if host.rpartition(":")[2].isdecimal() else host
        return any(
            each in (host, name) or fnmatchcase(host, each) or fnmatchcase(name, each) for each in self._patterns
        )

    def admit(self, url: str, *, redirected: bool, login: bool) -> None:
        origin, host = sites.origin(url), sites.host(url)
        subject = f"it redirects to {url}, and " if redirected else ""
        if not (self.allows(host) or (login and host == self._login)):
            raise Refused(subject + off_site(host), url)
        # The login is the user's own act, and sites keep robots away from theirs as a matter of course.
        if self._options.robots and not login:
            rules = self._robots[origin] if origin in self._robots else self._read_robots(origin)
            if isinstance(rules, RetrievalError):
                raise RetrievalError(f"robots.txt cannot be read, so nothing is fetched from its site: {rules}", url)
            if rules is not None and not rules.can_fetch(url, self._robot):
                raise Refused(f"{subject}robots.txt forbids it", url)

    @property
    def _robot(self) -> str:
        """A group is ours if its name is any part of this, so the words that only describe us are left out."""
        agent = self._options.user_agent
        return agent.split()[0] if agent == Options().user_agent else agent

    def _read_robots(self, origin: str) -> Protego | RetrievalError | None:
        with self._reading.setdefault(origin, Lock()):
            if origin not in self._robots:
                try:
                    self._robots[origin] = self._rules(origin)
                except Passing as error:
                    self._robots[origin] = error
                except RetrievalError as error:
                    self._robots[origin] = None if error.status else error
        return self._robots[origin]

    def _rules(self, origin: str) -> Protego | None:
        from protego import Protego

        url = f"{origin}/robots.txt"
        for _ in range(_ROBOTS_REDIRECTS + 1):
            authorization = self._visitor.secrets.authorization(sites.origin(url))
            answer = self._visitor.send(Request(url), {"authorization": authorization} if authorization else {})
            if answer.location is None:
                break
            try:
                url = Base(url).web_url(answer.location) or ""
            except BadValue:
                return None
            if not (url and self.allows(sites.host(url))):
                return None
        rules = Protego.parse(answer.body[:_ROBOTS_BYTES].decode("utf-8-sig", "replace"))
        agent, host = self._robot, self.host(origin)
        rate = rules.request_rate(agent)
        asked = max(rules.crawl_delay(agent) or 0, rate.seconds / rate.requests if rate and rate.requests else 0)
        if asked > host.delay:
            host.delay = asked
            if asked >= 5:
                warn(f"{origin}/robots.txt asks for {asked:g} seconds between requests")
        return rules


def off_site(host: str) -> str:
    return f"{host} is another host than the start's (--allow-host lets it in)"


def _first(setting: _T | None, option: _T | None, usual: _T) -> _T:
    return setting if setting is not None else usual if option is None else option
