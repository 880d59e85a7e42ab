"""Cuts a run into shards for a pool of workers, and puts their results back in order."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from ..nsl import urls
from ..runtime.document import Document
from .inputs import STDIN, Archive, Item, Stopped, StoredPages, is_url, unreadable
from .results import ShardResult, WorkerResult
from .work import BatchWorker

_MOST_PAGES = 2000
# As a first guess, before any has been timed, and at most.
_FIRST_BYTES, _MOST_BYTES = 2**18, 2**25


class Lost(Exception):
    """The worker died while it had the shard."""


class Pool(Protocol):
    # How long a shard should take: long beside the cost of sending it, and short beside a whole run.
    shard_seconds: float

    @property
    def size(self) -> int: ...

    def submit(self, items: list[Item]) -> Any: ...

    def result(self, ticket: Any) -> ShardResult:
        """Waits for a shard. Raises `Lost`."""

    def close(self) -> None: ...


class Spread:
    """Only a few shards for each worker are under way or waiting at a time, so memory does not grow."""

    def __init__(self, here: BatchWorker, pool: Pool) -> None:
        self._here = here
        self._pool = pool
        self._pages = 1
        self._bytes = _FIRST_BYTES
        # Where the next record of the current WARC file begins.
        self._position = 0

    def page_results(self, items: Iterable[Item]) -> Iterator[WorkerResult]:
        window: deque[tuple[list[Item], Any]] = deque()
        shards = self._shards(items)
        stopped = None
        while True:
            try:
                while len(window) < 4 * self._pool.size and (shard := next(shards, None)):
                    window.append((shard, self._pool.submit(shard)))
            except Stopped as error:
                stopped = error
            if not window:
                break
            yield from self._collect(*window.popleft())
        if stopped:
            raise stopped

    def _shards(self, items: Iterable[Item]) -> Iterator[list[Item]]:
        shard: list[Item] = []
        fetches_here = self._here.reader.fetches_in_turn(self._pool.size)
        for item in self._with_jobs_read(items):
            is_read = isinstance(item, Document) and item.name != STDIN
            if is_read or (isinstance(item, str) and not (fetches_here and is_url(item))):
                shard.append(item)
                if len(shard) >= self._pages:
                    yield shard
                    shard = []
                continue
            if shard:
                yield shard
                shard = []
            parts = self._ranges(item) if isinstance(item, Archive) else self._here.reader.read(item)
            yield from ([part] for part in parts)
        if shard:
            yield shard

    def _with_jobs_read(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            yield from self._here.reader.read(item) if isinstance(item, StoredPages) else [item]

    def _ranges(self, archive: Archive) -> Iterator[Item]:
        try:
            with self._here.reader.archive(archive.path) as warc:
                if not warc.can_be_split():
                    yield from warc.pages(0, warc.size)
                    return
        except OSError as error:
            yield unreadable(archive.path, error)
            return
        start = 0
        while start < warc.size:
            end = min(start + self._bytes, warc.size)
            yield Archive(archive.path, start, end, exact=not start)
            start = end

    def _collect(self, shard: list[Item], ticket: Any) -> Iterator[WorkerResult]:
        if isinstance(shard[0], Archive):
            yield from self._collect_range(shard[0], ticket)
            return
        try:
            done = self._pool.result(ticket)
        except Lost:
            yield from self._one_by_one(shard)
            return
        if isinstance(shard[0], str | Document):
            self._pages = self._fitted(len(shard), done, _MOST_PAGES)
        yield from _told(done)

    def _collect_range(self, part: Archive, ticket: Any) -> Iterator[WorkerResult]:
        """A worker can only guess where a range's first record begins; the range before it knows."""
        assert part.end is not None
        start = part.start if part.exact else self._position
        if start >= part.end:
            return
        try:
            done = self._pool.result(ticket)
            if done.span and done.span[0] != start:
                done = self._pool.result(self._pool.submit([Archive(part.path, start, part.end)]))
        except Lost:
            with self._here.reader.archive(part.path) as warc:
                yield from self._one_by_one(warc.pages(start, part.end))
                self._position = warc.position
            return
        # After a file that could not be read, no more of it is wanted.
        self._position = done.span[1] if done.span else sys.maxsize
        self._bytes = max(_FIRST_BYTES, self._fitted(part.end - part.start, done, _MOST_BYTES))
        yield from _told(done)

    def _one_by_one(self, items: Iterable[Item]) -> Iterator[WorkerResult]:
        """Finds the page that killed a worker, if it was a page that did."""
        for item in items:
            try:
                yield from _told(self._pool.result(self._pool.submit([item])))
            except Lost as error:
                yield WorkerResult(source := _source(item), error=f"{source}: this page killed its worker ({error})")

    def _fitted(self, size: int, done: ShardResult, most: int) -> int:
        """The size of the next shards, by how long one took."""
        return max(1, min(most, 8 * size, int(size * self._pool.shard_seconds / max(done.seconds, 1e-6))))


def _source(item: Item) -> str:
    if isinstance(item, Document):
        return item.name or item.url or ""
    return urls.bare(item if isinstance(item, str) else item[0])


def _told(done: ShardResult) -> Iterator[WorkerResult]:
    yield from done.page_results
    if done.stopped:
        raise Stopped(done.stopped)
