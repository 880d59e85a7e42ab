"""What one worker holds of a shared job: its place among the workers, its pages, and its turns at the hosts."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from ...model import Disconnected
from ..records import Task
from .connection import Connection
from .store import HOST_LENGTH

_UNTIL = "clock_timestamp() + make_interval(secs => ?)"
_STANDS = "name = ? AND until > clock_timestamp()"


class HostWish(NamedTuple):
    """How a worker stands with a host: it has `requests` under way, and `wanted` more that wait.

    It `is_connecting` if one has its turn and has not gone out. By what it knows, no other may for `rest` seconds.
    """

    host: str
    requests: int
    wanted: int
    is_connecting: bool
    delay: float
    rest: float


class Lease:
    """A worker's lease, by way of one connection. It ends unless it is renewed within `seconds`.

    Others take its pages only while they hold the job's lock. So a transaction that has found it standing may write:
    that is the fence against a worker that was frozen, and whose pages have gone to others.
    """

    def __init__(self, connection: Connection, worker: str, seconds: float) -> None:
        self.seconds = seconds
        self._execute = connection.execute
        self._address = connection.address
        self._worker = worker

    def lost(self) -> Disconnected:
        return Disconnected(f"{self._address}: this worker's lease has ended")

    # These need the job's lock.

    def begin(self) -> None:
        """What the worker held before it was cut off is free again."""
        self.end()
        self.end_lapsed()
        self._execute(f"INSERT INTO workers (name, until) VALUES (?, {_UNTIL})", [self._worker, self.seconds])

    def require(self) -> None:
        if not self._execute(f"SELECT 1 FROM workers WHERE {_STANDS}", [self._worker]).fetchone():
            raise self.lost()

    def end(self) -> None:
        self._execute("DELETE FROM workers WHERE name = ?", [self._worker])

    def end_lapsed(self) -> None:
        self._execute("DELETE FROM workers WHERE until < clock_timestamp()")

    def end_all(self) -> None:
        self._execute("DELETE FROM workers")

    def pages_of(self, host: str, most_workers: int) -> list[int] | None:
        """The host's pages that any worker holds; `None` if so many others hold some that this one may not."""
        held = self._execute("SELECT page, worker FROM leases WHERE host = ?", [host[:HOST_LENGTH]]).fetchall()
        others = {worker for _, worker in held} - {self._worker}
        return [page for page, _ in held] if len(others) < most_workers else None

    def count_pages(self) -> int:
        """The number of pages that all workers hold."""
        return int(self._execute("SELECT count(*) FROM leases").fetchone()[0])

    def hold(self, host: str, tasks: Sequence[Task]) -> None:
        insert = "INSERT INTO leases SELECT unnest(?::bigint[]), ?, ?"
        self._execute(insert, [[task.id for task in tasks], host[:HOST_LENGTH], self._worker])

    def release(self, pages: list[int]) -> None:
        self._execute("DELETE FROM leases WHERE page = ANY (?)", [pages])

    def report(self, rate: float, waiting: list[tuple[str, float]]) -> tuple[float, list[tuple[str, float]]]:
        """Notes this worker's rate and its slow pages, and gives those of all workers together."""
        update = "UPDATE workers SET rate = ?, waiting = ? WHERE name = ?"
        self._execute(update, [rate, json.dumps(waiting), self._worker])
        rows = self._execute("SELECT rate, waiting FROM workers").fetchall()
        return sum(own for own, _ in rows), [(url, seconds) for _, pages in rows for url, seconds in pages]

    # These need none.

    def renew(self) -> None:
        update = f"UPDATE workers SET until = {_UNTIL} WHERE {_STANDS}"
        if not self._execute(update, [self.seconds, self._worker]).rowcount:
            raise self.lost()

    def take_turns(self, concurrency: int, wishes: Sequence[HostWish]) -> list[tuple[int, float]]:
        """For each wish: how many requests may go out now, and for how many seconds the host rests.

        All workers must give their wishes in the order of the hosts' names, since that is the order of their locks.
        """
        listed = json.dumps([each._replace(host=each.host[:HOST_LENGTH])._asdict() for each in wishes])
        answers = self._execute("SELECT * FROM take_turns(?, ?, ?)", [self._worker, concurrency, listed]).fetchall()
        if not answers:
            raise self.lost()
        return answers
