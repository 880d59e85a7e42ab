"""What `--stats` tells of a run."""

from __future__ import annotations

from operator import add
from time import perf_counter
from typing import Any

from ..nsl.schema import DictOf, ListOf, Record, Type, members
from .results import WorkerResult


class Tally:
    """Counts for each field how often it could have had a value, and how often it had one."""

    def __init__(self, type_: Type, name: str = "", names: list[str] | None = None) -> None:
        self.names = [] if names is None else names
        self._at = 2 * len(self.names)
        if name:
            self.names.append(name)
        self._depth = 0
        while type(type_) is ListOf:
            type_, self._depth = type_.item, self._depth + 1
        titles = [field.name for field in type_.fields] if isinstance(type_, Record) else None
        self._inner = [
            Tally(member, f"{name}.{titles[at] if titles else at + 1}".removeprefix("."), self.names)
            for at, member in enumerate(() if isinstance(type_, DictOf) else members(type_))
        ]

    def count(self, page: Any) -> list[int]:
        """Takes a page's dictionary or its NSL, and gives the two numbers of each field in turn."""
        counts = [0] * (2 * len(self.names))
        self._members(page, 0, counts)
        return counts

    def _members(self, value: Any, depth: int, counts: list[int]) -> None:
        if depth:
            for item in value or ():
                self._members(item, depth - 1, counts)
        elif value is not None:
            for tally, member in zip(self._inner, value.values() if isinstance(value, dict) else value, strict=True):
                counts[tally._at] += 1
                counts[tally._at + 1] += member not in (None, "", [], {})
                if tally._inner:
                    tally._members(member, tally._depth, counts)


class Stats:
    def __init__(self, schema: Record) -> None:
        self.pages = 0
        self.failures = 0
        self._names = Tally(schema).names
        self._filled = [0] * (2 * len(self._names))
        self._seconds = [0.0] * 3
        self._start = perf_counter()

    def add(self, result: WorkerResult) -> None:
        self.pages += 1
        self.failures += result.error is not None
        reading, parsing, extracting = result.seconds
        self._seconds[0] += reading
        self._seconds[1] += parsing
        self._seconds[2] += extracting
        if result.filled:
            self._filled = list(map(add, self._filled, result.filled))

    def report(self, records: int) -> list[str]:
        elapsed = perf_counter() - self._start
        rows = [("pages", f"{self.pages:,}"), ("records", f"{records:,}"), ("failures", f"{self.failures:,}")]
        rows.append(("time", f"{elapsed:.3f} s, {self.pages / elapsed:,.0f} pages a second"))
        for step, seconds in zip(("fetching", "parsing", "extracting"), self._seconds, strict=True):
            rows.append((f"  {step}", f"{seconds:.3f} s"))
        rows.append(("filled", ""))
        for name, places, filled in zip(self._names, self._filled[::2], self._filled[1::2], strict=True):
            # Rounded down, so that 100% means all.
            share = f" ({filled * 100 // places}%)" if places else ""
            rows.append((f"  {name}", f"{filled:,} of {places:,}{share}"))
        width = max(len(label) for label, _ in rows)
        return [f"{label:{width}}  {value}".rstrip() for label, value in rows]
