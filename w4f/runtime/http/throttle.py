"""When a request may go out: the delay and the concurrency for each host, and the waits between tries."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from random import SystemRandom
from threading import Lock
from typing import Literal, TypeVar

from ...nsl import urls
from ...nsl.mapping import warn
from .actions import Response, Semaphore, Send, Sleep, Steps, Visit
from .errors import TransientError

_T = TypeVar("_T")
# In seconds. The waits between tries double from the first to the longest.
_FIRST_WAIT = 0.25
_LONGEST_WAIT = 60
_LONGEST_RETRY_AFTER = 3600
# A pause of this many seconds would look like a hang, so the user is told of it.
NOTICEABLE_PAUSE = 5
# `delay: auto` begins at this many seconds, and each response then has this weight in the host's usual time.
_FIRST_AUTO_DELAY = 1.0
_NEWEST_WEIGHT = 0.3
# A 429 or a 503 doubles that delay, to at least this many seconds. Each good response takes a fiftieth off again.
_LEAST_BACKOFF = 0.05
_RECOVERY = 0.98
_OVERLOADED = (429, 503)


class AutoDelay:
    """A delay that follows a host: as long as it takes to answer, and longer once it has said that that is too fast."""

    def __init__(self) -> None:
        self._latency = _FIRST_AUTO_DELAY
        self._backoff = 0.0
        self._backed_off_at = float("-inf")

    @property
    def seconds(self) -> float:
        return min(max(self._latency, self._backoff), _LONGEST_WAIT)

    def observe(self, sent_at: float, now: float, status: int | None) -> None:
        """Takes in a response, or with no `status` a failure. Errors come quickly, so they never shorten the delay."""
        is_good = status is not None and status < 400
        if is_good or now - sent_at > self._latency:
            self._latency += _NEWEST_WEIGHT * (now - sent_at - self._latency)
        if is_good:
            self._backoff *= _RECOVERY
        elif status in _OVERLOADED and sent_at > self._backed_off_at:  # Earlier requests went at the earlier pace.
            self._backoff, self._backed_off_at = max(2 * self.seconds, _LEAST_BACKOFF), now


@dataclass
class Host:
    """The pace of one host.

    `last` is when its latest request went out, and `connecting` is the turn of one that is about to.
    """

    name: str
    slots: Semaphore
    least_delay: float
    auto: AutoDelay | None = None
    last: float = float("-inf")
    held_until: float = 0
    connecting: object = None

    @property
    def delay(self) -> float:
        return max(self.least_delay, self.auto.seconds) if self.auto else self.least_delay


class Throttle:
    """The pace of a session's requests. It admits every address; a crawl has a throttle that does not."""

    def __init__(
        self, delay: float | Literal["auto"], concurrency: int, retries: int, *, retry_posts: bool = False
    ) -> None:
        self.delay = delay
        self.concurrency = concurrency
        self.retries = retries
        self.retry_posts = retry_posts
        self._hosts: dict[str, Host] = {}
        self._lock = Lock()

    def admit(self, visit: Visit, url: str, *, redirected: bool) -> Steps[None]:
        """Raises `Refused` for an address that must not be fetched."""
        yield from ()

    def host(self, url: str) -> Host:
        name = urls.host(url)
        if name not in self._hosts:
            slots = Semaphore(self.concurrency)
            host = Host(name, slots, 0, AutoDelay()) if self.delay == "auto" else Host(name, slots, self.delay)
            self._hosts.setdefault(name, host)
        return self._hosts[name]

    def wait(self, host: Host) -> Steps[None]:
        """Ends when a request to this host may go out."""
        while pause := self._pause(host, None):
            yield Sleep(pause)

    def _pause(self, host: Host, turn: object) -> float:
        """The seconds to wait, or 0 if a request may go out. While that keeps its `turn`, no other may."""
        with self._lock:
            now, delay = time.monotonic(), host.delay
            pause = delay if host.connecting else max(host.last + delay, host.held_until) - now
            if pause > 0:
                return min(pause, _LONGEST_WAIT)
            host.last, host.connecting = now, turn if delay else None
            return 0

    def send(self, host: Host, prepare: Callable[[], Send]) -> Steps[Response]:
        """Sends a request in its turn.

        The delay counts from when it really goes out, so that a slow connection does not bring two requests together.
        """
        turn = object()
        while pause := self._pause(host, turn):
            yield Sleep(pause)
        sent_at, status = host.last, None

        def release() -> None:
            nonlocal sent_at
            if host.connecting is turn:
                host.last = sent_at = time.monotonic()
                host.connecting = None

        try:
            response: Response = yield prepare()._replace(on_sent=release) if host.connecting is turn else prepare()
            status = response.status
            return response
        finally:
            if host.connecting is turn:
                host.connecting = None
            if host.auto:
                host.auto.observe(sent_at, time.monotonic(), status)

    def retry(self, url: str, attempt: Callable[[], Steps[_T]], *, repeatable: bool = False) -> Steps[_T]:
        """Tries until it works or the retries are spent. `repeatable` tells that even a POST may be sent again."""
        tries, wait = 0, _FIRST_WAIT
        while True:
            try:
                return (yield from attempt())
            except TransientError as error:
                tries += 1
                pause = wait * SystemRandom().uniform(1, 1.25)  # So that those who failed together come back apart.
                self._hold_back(url, error, pause)
                if self.retries and error.posted and not (repeatable or self.retry_posts):
                    error.args = (f"{error}; a POST is not sent again unless the option retry_posts is true",)
                    raise
                if tries > self.retries:
                    error.args = (f"{error} ({tries} tries)" if tries > 1 else str(error),)
                    raise
            yield Sleep(pause)
            wait = min(2 * wait, _LONGEST_WAIT)

    def _hold_back(self, url: str, error: TransientError, pause: float) -> None:
        """Retry-After and 429 are said of the host, not of the page."""
        asked = min(error.retry_after or 0, _LONGEST_RETRY_AFTER)
        if asked or (self.retries and error.status == 429):
            host = self.host(url)
            host.held_until = max(host.held_until, time.monotonic() + (asked or pause))
        if asked >= NOTICEABLE_PAUSE:
            warn(f"{urls.host(url)} asks for a pause of {asked:.0f} seconds")
