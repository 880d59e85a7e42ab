"""A worker's turns at the hosts, which the job's server gives out to all of its workers."""

from __future__ import annotations

import time
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from heapq import heappop, heappush
from threading import Condition

from ...runtime.http.actions import Steps, Wait
from ...runtime.http.throttle import Host
from ..model import JobError
from ..store.postgres.leases import HostWish, Lease

_RENEWALS_A_LEASE = 5
# In seconds. While others have all of a host's slots, the waits between our tries double from the first to the longest.
_FIRST_WAIT = 0.005
_LONGEST_WAIT = 0.25


@dataclass
class _Queue:
    """The requests for one host. `connecting` is the turn of one that is about to go out. `due` is our next try."""

    host: Host
    waiting: deque[Future[None]] = field(default_factory=deque)
    granted: set[Future[None]] = field(default_factory=set)
    connecting: Future[None] | None = None
    wait: float = _FIRST_WAIT
    due: float = 0

    def wish(self, now: float) -> HostWish:
        host = self.host
        rest = max(host.last + host.delay - now, host.held_until - now, -_LONGEST_WAIT)
        return HostWish(host.name, len(self.granted), len(self.waiting), bool(self.connecting), host.delay, rest)


class Turns:
    """Requests wait here. The thread that runs `serve` tells the server of all that has changed, in one statement.

    `error` is why that thread has ended, and with it the worker's right to send anything.
    """

    def __init__(self) -> None:
        self.concurrency = 1
        self.error: JobError | None = None
        self._queues: dict[str, _Queue] = {}
        self._changed: set[str] = set()
        self._due: list[tuple[float, str]] = []
        self._news = Condition()
        self._is_stopped = False
        self._valid_until = 0.0

    def take(self, host: Host) -> Steps[Future[None]]:
        """Ends when a request may go out, with its turn, which must be given back."""
        while True:
            turn: Future[None] = Future()
            with self._news:
                self._touch(host).waiting.append(turn)
            try:
                yield Wait(turn)
            except BaseException:
                self.give_back(host, turn)
                raise
            if time.monotonic() < self._valid_until:
                return turn
            self.give_back(host, turn)  # The process was frozen meanwhile, and others may have its turn by now.

    def sent(self, host: Host, turn: Future[None]) -> None:
        """The host's delay counts from now."""
        with self._news:
            if self._queues[host.name].connecting is turn:
                host.last = time.monotonic()
                self._touch(host).connecting = None

    def give_back(self, host: Host, turn: Future[None]) -> None:
        with self._news:
            queue = self._touch(host)
            queue.granted.discard(turn)
            if turn in queue.waiting:
                queue.waiting.remove(turn)
            if queue.connecting is turn:
                queue.connecting = None

    def tell(self, host: Host) -> None:
        """Lets the other workers know that the host is held back."""
        with self._news:
            self._touch(host)

    def stop(self) -> None:
        with self._news:
            self._is_stopped = True
            self._news.notify()

    def serve(self, lease: Lease) -> None:
        renew_at = 0.0
        try:
            while not self._is_stopped:
                wishes = self._next_wishes(renew_at)
                if (now := time.monotonic()) >= renew_at:
                    lease.renew()
                    self._valid_until, renew_at = now + lease.seconds, now + lease.seconds / _RENEWALS_A_LEASE
                if wishes:
                    answers = lease.take_turns(self.concurrency, wishes)
                    with self._news:
                        for wish, (granted, pause) in zip(wishes, answers, strict=True):
                            self._grant(wish, granted, pause)
        except JobError as error:
            self.error = error

    def _touch(self, host: Host) -> _Queue:
        self._changed.add(host.name)
        self._news.notify()
        return self._queues.get(host.name) or self._queues.setdefault(host.name, _Queue(host))

    def _next_wishes(self, deadline: float) -> list[HostWish]:
        """Waits until the server must be told or asked something, or for the deadline."""
        with self._news:
            if not (self._changed or self._is_stopped):
                self._news.wait(min(deadline, self._due[0][0] if self._due else deadline) - time.monotonic())
            now = time.monotonic()
            while self._due and self._due[0][0] <= now:
                due, name = heappop(self._due)
                if name in self._queues and self._queues[name].due == due:
                    self._changed.add(name)
            names, self._changed = self._changed, set()
            return [self._queues[name].wish(now) for name in sorted(names)]

    def _grant(self, wish: HostWish, granted: int, pause: float) -> None:
        queue = self._queues[wish.host]
        for _ in range(min(granted, len(queue.waiting))):
            turn = queue.waiting.popleft()
            if turn.set_running_or_notify_cancel():
                queue.granted.add(turn)
                if wish.delay:
                    queue.connecting = turn
                turn.set_result(None)
        queue.wait = _FIRST_WAIT if granted or pause else min(2 * queue.wait, _LONGEST_WAIT)
        if queue.waiting:
            queue.due = time.monotonic() + (pause or max(queue.wait, wish.delay if granted else 0))
            heappush(self._due, (queue.due, wish.host))
        elif not (queue.granted or wish.host in self._changed):
            del self._queues[wish.host]
