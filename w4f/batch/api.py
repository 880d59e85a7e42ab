"""A bulk run as an iterator."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

from ..compiler import DEFAULT_ENGINE, load_source, wrapper_of
from ..hel.diagnostics import Source
from ..nsl.links import Errors
from ..nsl.mapping import warn
from .inputs import Archive, Input, Item, StoredPages, expand
from .results import WorkerResult
from .shards import Pool, Spread
from .work import BatchWorker, WorkerSetup


@dataclass(frozen=True)
class Result:
    """One page, by its path or address: its dataclass, or else why it has none."""

    source: str
    page: Any = None
    error: str | None = None


def run(
    spec: str | os.PathLike[str],
    inputs: Input | Iterable[Input],
    *,
    kind: str | type | None = None,
    url: str | None = None,
    errors: Errors = "raise",
    limit: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    engine: str = DEFAULT_ENGINE,
    cache: Input | None = None,
) -> Generator[Result, None, None]:
    """What `w4fc run` does with a spec file and its inputs, a page at a time and in their order.

    A page that fails is a result with an `error`. A run that cannot go on raises `Stopped`.
    """
    if errors not in ("raise", "skip"):
        raise ValueError(f'errors is "raise" or "skip", not {errors!r}')
    if jobs < 1 or (limit or 0) < 0:
        raise ValueError("jobs must be at least 1, and limit at least 0")
    source = Source.read(spec)
    wrapper = wrapper_of(load_source(source, engine, warn=warn))
    worker = BatchWorker(WorkerSetup(source, engine, wrapper.kind(kind).schema.name, url, errors, cache=cache), wrapper)
    items = expand(
        [inputs] if isinstance(inputs, str | os.PathLike) else inputs, worker.reader.limit, worker.reader.takes
    )
    return _results(page_results(worker, items, limit=limit, jobs=jobs, scheduler=scheduler))


def _results(found: Generator[WorkerResult, None, None]) -> Generator[Result, None, None]:
    with closing(found):
        for result in found:
            yield Result(result.source, result.value, result.error)


def page_results(
    worker: BatchWorker, items: Iterable[Item], *, limit: int | None = None, jobs: int = 1, scheduler: str | None = None
) -> Generator[WorkerResult, None, None]:
    """`worker` does the work itself unless there are more jobs or a scheduler. Closing the generator ends them."""
    with ExitStack() as stack:
        stack.callback(worker.reader.close)
        if limit is not None:
            items = _at_most(items, limit)
        if scheduler is None and jobs == 1:
            found = worker.page_results(items)
        else:
            found = Spread(worker, stack.enter_context(closing(_pool(worker, jobs, scheduler)))).page_results(items)
        # What each worker tells once, the run tells once.
        warn_once = lru_cache(warn)
        for result in islice(found, limit):
            for warning in result.warnings:
                warn_once(warning)
            yield result


def _at_most(items: Iterable[Item], pages: int) -> Iterator[Item]:
    """Keeps workers from fetching ahead what will not be wanted."""
    for item in items:
        yield item
        pages -= not isinstance(item, Archive | StoredPages)
        if pages <= 0:
            return


def _pool(here: BatchWorker, jobs: int, scheduler: str | None) -> Pool:
    if scheduler is not None:
        from .cluster import Cluster

        return Cluster(here.task, scheduler)
    from .processes import ProcessPool

    return ProcessPool(here, jobs)
