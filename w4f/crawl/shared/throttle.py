"""The pace of a host, held by all the workers of a job together."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from functools import partial

from ...runtime.http.actions import Response, Send, Steps
from ...runtime.http.errors import TransientError
from ...runtime.http.fetcher import Fetcher
from ...runtime.http.throttle import Host
from ..fetching.politeness import CrawlThrottle
from ..model import Settings
from .turns import Turns


class SharedThrottle(CrawlThrottle):
    """A throttle that takes each request's turn from the job's server."""

    def __init__(self, turns: Turns, fetcher: Fetcher, settings: Settings, hosts: Iterable[str]) -> None:
        super().__init__(fetcher, settings, hosts)
        self._turns = turns
        turns.concurrency = self.concurrency

    def take_slot_now(self, origin: str, url: str) -> Host | None:
        return None  # Only the server knows whether one is free.

    def wait(self, host: Host) -> Steps[None]:
        own = yield from self._turns.take(host)
        self._turns.sent(host, own)
        self._turns.give_back(host, own)

    def send(self, host: Host, prepare: Callable[[], Send]) -> Steps[Response]:
        turn = yield from self._turns.take(host)
        began, status = time.monotonic(), None
        try:
            response: Response = yield prepare()._replace(on_sent=partial(self._turns.sent, host, turn))
            status = response.status
            return response
        finally:
            if host.auto:
                host.auto.observe(began, time.monotonic(), status)
            self._turns.give_back(host, turn)

    def _hold_back(self, url: str, error: TransientError, pause: float) -> None:
        super()._hold_back(url, error, pause)
        self._turns.tell(self.host(url))
