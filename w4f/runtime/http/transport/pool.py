"""Idle connections, kept for the next request to their site."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

_Connection = TypeVar("_Connection")


class IdlePool(Generic[_Connection]):
    """Holds at most `size` connections, by the way that each goes. It closes none, but gives them up to be closed."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._count = 0
        self._idle: OrderedDict[Hashable, list[_Connection]] = OrderedDict()

    def take(self, route: Hashable) -> _Connection | None:
        connections = self._idle.get(route)
        if not connections:
            return None
        if len(connections) == 1:
            del self._idle[route]
        self._count -= 1
        return connections.pop()

    def put(self, route: Hashable, connection: _Connection) -> _Connection | None:
        """If the pool is full, gives a connection of the route that has been unused for longest."""
        self._idle.setdefault(route, []).append(connection)
        self._idle.move_to_end(route)
        self._count += 1
        return self.take(next(iter(self._idle))) if self._count > self._size else None

    def drain(self) -> list[_Connection]:
        idle, self._idle, self._count = self._idle, OrderedDict(), 0
        return [each for connections in idle.values() for each in connections]
