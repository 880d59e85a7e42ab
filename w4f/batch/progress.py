"""A progress bar, for a run that takes a while on a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import Any

from ..runtime.extractor import Takes
from .inputs import Archive, Note, StoredPages, can_be_read_twice, survey
from .stats import Stats

_PATIENCE = 0.5
_REFRESH = 0.1
# How long each refresh may spend on counting the inputs ahead of the run.
_COUNTING = 0.01


class Progress:
    """It has no thread of its own, which would keep a run from forking its workers."""

    def __init__(self, inputs: Sequence[str] = (), limit: int | None = None, takes: Takes = "html") -> None:
        self._limit = limit
        self._due = float("inf")
        self._bar: Any = None
        self._start = monotonic()
        self._ahead = survey(inputs, 0, takes) if all(map(can_be_read_twice, inputs)) else None
        self._counted = 0
        self._total = limit

    @contextmanager
    def shown(self, *, beside_data: bool) -> Iterator[None]:
        """Results that go to the terminal show the progress themselves."""
        if sys.stderr.isatty() and not (beside_data and sys.stdout.isatty()):
            self._due = monotonic() + _PATIENCE
        try:
            yield
        finally:
            if self._bar:
                self._bar.stop()

    def update(self, stats: Stats) -> None:
        if (now := monotonic()) < self._due:
            return
        self._count(now + _COUNTING)
        self._bar = self._bar or _started()
        of = f" of {self._total:,}" if self._total else ""
        failed = f", {stats.failures:,} failed" if stats.failures else ""
        text = f"{stats.pages:,}{of} pages{failed}, {stats.pages / (now - self._start):,.0f} a second"
        self._bar.update(
            self._bar.task_ids[0], description=text, completed=stats.pages, total=self._total, refresh=True
        )
        self._due = now + _REFRESH

    def _count(self, until: float) -> None:
        """The number of pages in an archive is not known before it has been read."""
        while self._ahead and monotonic() < until:
            item = next(self._ahead, None)
            if isinstance(item, Note):
                continue
            if item is None:
                self._total = self._counted
            self._counted += 1
            if item is None or isinstance(item, Archive | StoredPages) or self._counted == self._limit:
                self._ahead = None


def _started() -> Any:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(),
        progress.TextColumn("{task.description}"),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=None)
    bar.start()
    return bar
