"""The values of rules on the saved pages, each worked out once."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from . import evaluation
from .evaluation import PagesFound, PageValue
from .excerpts import Batch, Excerpt, KindPages
from .worker import UnfinishedError, WorkerProcess

_T = TypeVar("_T")
# Seconds for one rule on all its pages. A regex gives up by itself after two, and then says more than we could.
RULE_LIMIT = 5.0
_OPENING_LIMIT = 30.0
# Room for the rules of many open specs, and for what was typed on the way to them.
_REMEMBERED = 5000


class LiveValues:
    """Runs rules in a worker. What they gave is kept here, so that it outlives a worker that is killed."""

    def __init__(self) -> None:
        self.worker = WorkerProcess(evaluation.prepare_to_run)
        self.pages: dict[KindPages, PagesFound] = {}
        self.values: dict[Excerpt, list[PageValue]] = {}

    async def find_pages(self, which: KindPages) -> PagesFound:
        if which not in self.pages:
            try:
                found = await self.worker.run(_OPENING_LIMIT, evaluation.find_pages, which)
            except UnfinishedError as error:
                found = PagesFound(problems=(f"the saved pages did not open: {error}",))
            _remember(self.pages, which, found)
        return self.pages[which]

    async def evaluate(self, excerpt: Excerpt) -> list[PageValue]:
        if excerpt not in self.values:
            try:
                found = await self.run(excerpt.pages, evaluation.values, excerpt) or []
            except UnfinishedError as error:
                found = [PageValue("", {}, f"the rule was stopped: {error}")]
            _remember(self.values, excerpt, found)
        return self.values[excerpt]

    async def evaluate_batch(self, batch: Batch) -> None:
        if len(batch.excerpts) > 1:
            with suppress(UnfinishedError):
                if found := await self.run(batch.excerpts[0].pages, evaluation.batch_values, batch):
                    for excerpt, values in zip(batch.excerpts, found, strict=True):
                        _remember(self.values, excerpt, values)
        for excerpt in batch.excerpts:
            await self.evaluate(excerpt)

    async def run(self, pages: KindPages, function: Callable[..., _T], *arguments: object) -> _T | None:
        """What a function gives that reads these pages, or `None` if there are none."""
        if not (await self.find_pages(pages)).names:
            return None
        # A new process has to open them again, which is not to count against the function.
        await self.worker.run(_OPENING_LIMIT, evaluation.find_pages, pages)
        return await self.worker.run(RULE_LIMIT, function, *arguments)


_Key = TypeVar("_Key")


def _remember(known: dict[_Key, _T], key: _Key, value: _T) -> None:
    known[key] = value
    if len(known) > _REMEMBERED:
        del known[next(iter(known))]
