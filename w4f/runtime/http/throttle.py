"""When a request may go out: the delay and the concurrency for each host, and the waits between tries."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from random import SystemRandom
from threading import Lock
from typing import TypeVar

from ...nsl import urls
from ...nsl.mapping import warn
from .actions import Semaphore, Sleep, Steps, Visit
from .errors import TransientError

_T = TypeVar("_T")
# In seconds. The waits between tries double from the first to the longest.
_FIRST_WAIT = 0.25
_LONGEST_WAIT = 60
_LONGEST_RETRY_AFTER = 3600
# A pause of this many seconds would look like a hang, so the user is told of it.
NOTICEABLE_PAUSE = 5


@dataclass
class Host:
    """`last` is when its latest request went out."""

    slots: Semaphore
    delay: float
    last: float = float("-inf")
    held_until: float = 0


class Throttle:
    """The pace of a session's requests. It admits every address; a crawl has a throttle that does not."""

    def __init__(self, delay: float, concurrency: int, retries: int, *, retry_posts: bool = False) -> None:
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
        return self._hosts.get(name) or self._hosts.setdefault(name, Host(Semaphore(self.concurrency), self.delay))

    def wait(self, host: Host) -> Steps[None]:
        """Ends when a request to this host may go out."""
        while True:
            with self._lock:
                now = time.monotonic()
                pause = max(host.last + host.delay, host.held_until) - now
                if pause <= 0:
                    host.last = now
                    return
            yield Sleep(min(pause, _LONGEST_WAIT))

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
