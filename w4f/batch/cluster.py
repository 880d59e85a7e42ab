"""Workers on a Dask cluster. A shard is names and byte ranges: each worker reads its own pages."""

from __future__ import annotations

import asyncio
import logging
import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, cast

from .inputs import Item, Stopped
from .results import ShardResult
from .shards import Lost
from .work import BatchWorker, WorkerSetup

_CONNECT_SECONDS = 10
_POLL_SECONDS = 2
_WITHOUT_WORKERS_SECONDS = 60
_DASK_LOG = logging.getLogger("distributed.client")
_here = threading.local()


@dataclass
class _Shard:
    """An object of its own, so that Dask does not search its lists for keys."""

    task: WorkerSetup
    items: list[Item]


class DaskClient:
    """A connection to a Dask scheduler, whose faults are told in a line."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
            from distributed.comm.addressing import get_address_host_port
        except ImportError:
            raise ImportError('a scheduler needs the extra dask: in the checkout, run pip install ".[dask]"') from None
        self._address = address
        try:
            get_address_host_port(address)
        except ValueError:
            raise ConnectionError(
                f"a scheduler's address is tcp://HOST:PORT or tls://HOST:PORT, not {address}"
            ) from None
        try:
            self._client = cast("Any", Client)(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, RuntimeError, TypeError) as error:
            raise ConnectionError(f"there is no Dask scheduler at {address}: {error}") from None
        self._threads = 0
        self._counted = self._manned = time.monotonic()
        self._count()
        _DASK_LOG.addFilter(self._hush)

    def close(self) -> None:
        self._client.close()
        _DASK_LOG.removeFilter(self._hush)

    def _hush(self, record: logging.LogRecord) -> bool:
        """Dask's client logs faults that it then mends, and tracebacks of those that `_contact` puts in a line."""
        return False

    def _count(self) -> None:
        with self._contact():
            self._threads = sum(self._client.nthreads().values())
        self._counted = time.monotonic()
        if self._threads:
            self._manned = self._counted
        elif self._counted - self._manned > _WITHOUT_WORKERS_SECONDS:
            raise Stopped(f"the cluster at {self._address} has had no worker for {_WITHOUT_WORKERS_SECONDS} seconds")

    @contextmanager
    def _contact(self, *deaths: type[Exception]) -> Iterator[None]:
        """Dask raises errors of many classes, among them whatever a worker raised."""
        try:
            yield
        except deaths:
            raise Lost("each time that Dask tried it") from None
        except Exception as error:  # noqa: BLE001
            if self._client.status != "running":
                raise Stopped(f"the scheduler at {self._address} was lost") from None
            missing = "named 'w4f" in str(error) or "serializ" in str(error)
            hint = "; its scheduler and workers need w4fc installed" if missing else ""
            raise Stopped(f"the cluster at {self._address} failed: {error or type(error).__name__}{hint}") from None


class Cluster(DaskClient):
    """Dask runs the shard of a worker that died on another, and a result is taken once, so none is lost or doubled."""

    shard_seconds = 0.5

    def __init__(self, task: WorkerSetup, address: str) -> None:
        super().__init__(address)
        self._task = replace(task, folder=os.getcwd())

    @property
    def size(self) -> int:
        if time.monotonic() - self._counted > _POLL_SECONDS:
            self._count()
        return max(1, self._threads)

    def submit(self, items: list[Item]) -> Any:
        with self._contact():
            return self._client.submit(extract, _Shard(self._task, items), pure=False)

    def result(self, ticket: Any) -> ShardResult:
        from distributed import KilledWorker

        # A time-out given to Dask would break off a transfer that is under way, each time anew.
        with self._contact():
            gathering = self._client.gather(ticket, asynchronous=True)
            coming = asyncio.run_coroutine_threadsafe(gathering, self._client.loop.asyncio_loop)
        try:
            while not wait([coming], _POLL_SECONDS).done:
                self._count()
            with self._contact(KilledWorker):
                return cast("ShardResult", coming.result())
        finally:
            coming.cancel()


def extract(shard: _Shard) -> ShardResult:
    """Each of a worker's threads keeps the wrapper of the task that it had last."""
    worker: BatchWorker | None = getattr(_here, "worker", None)
    if worker is None or worker.task != shard.task:
        if worker is not None:
            worker.reader.close()
        worker = _here.worker = BatchWorker(shard.task)
    return worker.shard(shard.items)
