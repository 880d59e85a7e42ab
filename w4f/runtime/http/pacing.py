"""When a request may go out: the delay and the concurrency for each host, and the waits between tries."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from random import SystemRandom
from threading import Event, Lock, Semaphore
from typing import TypeVar

from ...nsl.errors import RetrievalError
from ...nsl.mapping import warn
from .. import sites

_T = TypeVar("_T")
_FIRST_WAIT = 0.25
_LONGEST_WAIT = 60
_LONGEST_RETRY_AFTER = 3600


class Passing(RetrievalError):
    """A failure that may be over at the next try. `wait` is the server's Retry-After, in seconds."""

    wait: float | None = None
    unreachable = False
    posted = False


class Refused(RetrievalError):
    """The gate does not let this address be fetched."""


class Stopped(Exception):
    """The gate was closed while a request waited."""


@dataclass
class _Host:
    slots: Semaphore
    delay: float
    last: float = float("-inf")
    held_until: float = 0


class Gate:
    """Lets every address through; a crawl has a gate that does not."""

    def __init__(self, delay: float, concurrency: int, retries: int, *, retry_posts: bool = False) -> None:
        self.delay = delay
        self.concurrency = concurrency
        self.retries = retries
        self.retry_posts = retry_posts
        self.closed = Event()
        self._hosts: dict[str, _Host] = {}
        self._lock = Lock()

    def admit(self, url: str, *, redirected: bool, login: bool) -> None:
        """Raises `Refused` for an address that must not be fetched."""

    def host(self, url: str) -> _Host:
        name = sites.host(url)
        return self._hosts.get(name) or self._hosts.setdefault(name, _Host(Semaphore(self.concurrency), self.delay))

    def wait(self, host: _Host) -> None:
        """Returns when it is this thread's turn to send."""
        while not self.closed.is_set():
            with self._lock:
                now = time.monotonic()
                pause = max(host.last + host.delay, host.held_until) - now
                if pause <= 0:
                    host.last = now
                    return
            self.closed.wait(min(pause, _LONGEST_WAIT))
        raise Stopped

    def persist(self, url: str, attempt: Callable[[], _T], *, repeatable: bool = False) -> _T:
        """Tries until it works or the retries are spent. `repeatable` tells that even a POST may be sent again."""
        tries = 0
        while True:
            try:
                return attempt()
            except Passing as error:
                tries += 1
                pause = min(_FIRST_WAIT * 2 ** min(tries - 1, 10), _LONGEST_WAIT) * SystemRandom().uniform(1, 1.25)
                asked = min(error.wait or 0, _LONGEST_RETRY_AFTER)
                if asked or (self.retries and error.status == 429):  # That is said of the host, not of the page.
                    host = self.host(url)
                    host.held_until = max(host.held_until, time.monotonic() + (asked or pause))
                    if asked >= 5:
                        warn(f"{sites.host(url)} asks for a pause of {asked:.0f} seconds")
                if self.retries and error.posted and not (repeatable or self.retry_posts):
                    error.args = (f"{error}; a POST is not sent again unless the option retry_posts is true",)
                    raise
                if tries > self.retries:
                    error.args = (f"{error} ({tries} tries)" if tries > 1 else str(error),)
                    raise
            if self.closed.wait(pause):
                raise Stopped


def refusal(url: str, status: int, retry_after: str | None) -> RetrievalError:
    """The error for an answer that is not a page."""
    from http.client import responses

    message = f"{url}: the server answered {status} {responses.get(status, '')}".rstrip()
    if status not in (408, 429) and (status < 500 or status in (501, 505)):
        return RetrievalError(message, url, status)
    error = Passing(message, url, status)
    error.wait = _seconds(retry_after or "")
    return error


def _seconds(retry_after: str) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    if retry_after.isascii() and retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    try:
        moment = parsedate_tz(retry_after)
        return max(0, mktime_tz(moment) - time.time()) if moment else None
    except (ValueError, OverflowError):
        return None
