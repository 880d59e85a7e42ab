"""Extraction in other processes, for a crawl whose pages take longer to parse than to fetch."""

from __future__ import annotations

import asyncio
import logging
import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from threading import Thread

from ..nsl.errors import ExtractionError
from ..nsl.mapping import warn
from .ledger import PageOutcome, cause_of
from .spider import Fetched, PageFailure, Spider
from .store.records import Task


class ExtractionPool:
    """`size` processes, each with the spider that `make_spider` gives it. That must be picklable."""

    def __init__(self, size: int, make_spider: Callable[[], Spider]) -> None:
        self.size = size
        # A fork would take the job's lock and connection with it, and is not safe beside threads.
        self._pool = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _start, (make_spider,))

    async def parse(self, pages: Sequence[tuple[Task, Fetched]]) -> list[PageOutcome]:
        """Raises `BrokenExecutor` if a process has died."""
        outcomes, warnings = await asyncio.wrap_future(self._pool.submit(_parse, pages))
        for each in warnings:
            warn(each)
        return outcomes

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


class _Worker(logging.Handler):
    """What one of the processes holds: its spider, and the warnings that it has yet to pass on."""

    spider: Spider

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.warnings: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.warnings.append(record.getMessage())


_WORKER = _Worker()


def _start(make_spider: Callable[[], Spider]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process to answer.
    Thread(target=_end_with_parent, daemon=True).start()
    _WORKER.spider = make_spider()
    logger = logging.getLogger("w4f")
    logger.handlers, logger.propagate = [_WORKER], False


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _parse(pages: Sequence[tuple[Task, Fetched]]) -> tuple[list[PageOutcome], list[str]]:
    _WORKER.warnings = []
    return [*map(_portable, _WORKER.spider.parse_all(pages))], _WORKER.warnings


def _portable(outcome: PageOutcome) -> PageOutcome:
    """Not every error can pass between processes, and only its words are kept."""
    if isinstance(outcome, PageFailure):
        return outcome._replace(error=ExtractionError(cause_of(outcome.error)))
    return outcome
