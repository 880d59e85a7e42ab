"""A shared job's workers on a Dask cluster. Dask only starts them: they take their work from the job."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

from ..crawl import Job, JobError, Status
from ..runtime.session import Session
from .cluster import DaskClient

_POLL_SECONDS = 0.5
# How long Ctrl-C waits for the workers to stop.
_STOP_SECONDS = 10


@dataclass
class _Assignment:
    """What a worker is sent. Dask logs the arguments of a task that fails, so its text shows no password."""

    job: Job
    proxy: list[str] | None = field(repr=False)


def crawl_on_cluster(
    job: Job,
    scheduler: str,
    progress: Callable[[Status], None],
    *,
    proxy: list[str] | None,
    refresh: bool,
    older_than: float | None,
) -> Status:
    """As `Job.run`, with a worker in each of the cluster's processes, also in those that come later."""
    with closing(_Crawlers(scheduler, _Assignment(job, proxy))) as crawlers:
        job.prepare(refresh=refresh, older_than=older_than)
        try:
            while (status := crawlers.outcome()) is None:
                crawlers.fill()
                with suppress(JobError):  # The workers wait for a server that restarts, and tell if it stays away.
                    progress(job.status())
                time.sleep(_POLL_SECONDS)
        except BaseException:
            # Dask cannot stop a task that has begun.
            with suppress(JobError):
                job.pause()
                crawlers.wait(_STOP_SECONDS)
            raise
    return status


class _Crawlers(DaskClient):
    """A task for each process of the cluster, by its address. More in one process would share one core."""

    def __init__(self, address: str, assignment: _Assignment) -> None:
        super().__init__(address)
        self._assignment = assignment
        self._tasks: dict[str, Any] = {}

    def fill(self) -> None:
        self._count()
        with self._contact():
            processes = self._client.nthreads().keys()
            for gone in self._tasks.keys() - processes:
                self._tasks.pop(gone).cancel()
            for new in processes - self._tasks.keys():
                self._tasks[new] = self._client.submit(_work, self._assignment, workers=[new], pure=False)

    def outcome(self) -> Status | None:
        """How the run has ended, or `None` while it goes on."""
        with self._contact():
            results = [task.result() for task in self._tasks.values() if task.status in ("finished", "error")]
        if errors := [each for each in results if isinstance(each, JobError)]:
            raise errors[0]
        if results and (status := self._assignment.job.status()).state != "running":
            return status
        return results[0] if results and len(results) == len(self._tasks) else None

    def wait(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not all(task.done() for task in self._tasks.values()):
            time.sleep(_POLL_SECONDS)


def _work(assignment: _Assignment) -> Status | JobError:
    try:
        return assignment.job.join(session=Session(proxy=assignment.proxy))
    except JobError as error:
        return error
