"""Workers on this machine. Each has one shard at a time, so it is known which one a death takes with it."""

from __future__ import annotations

import gc
import multiprocessing
import signal
import sys
import threading
from collections import deque
from contextlib import closing, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

from ..runtime.wrapper import Wrapper
from .inputs import Item, Stopped
from .results import ShardResult
from .shards import Lost
from .work import BatchWorker, WorkerSetup

_GRACE_SECONDS = 2


@dataclass
class _Ticket:
    items: list[Item]
    result: ShardResult | Lost | None = None


@dataclass
class _Process:
    handle: Any
    ready: bool = False
    ticket: _Ticket | None = None


class ProcessPool:
    shard_seconds = 0.03

    def __init__(self, here: BatchWorker, size: int) -> None:
        self.size = size
        self._here = here
        self._queue: deque[_Ticket] = deque()
        self._processes: dict[Any, _Process] = {}
        self._false_starts = 0

    def submit(self, items: list[Item]) -> _Ticket:
        self._queue.append(ticket := _Ticket(items))
        self._dispatch()
        return ticket

    def result(self, ticket: _Ticket) -> ShardResult:
        self._receive(0)
        while ticket.result is None:
            self._receive(None)
        if isinstance(ticket.result, Lost):
            raise ticket.result
        return ticket.result

    def close(self) -> None:
        for pipe, process in self._processes.items():
            pipe.close()
            if process.ticket:
                process.handle.terminate()
        for process in self._processes.values():
            process.handle.join(_GRACE_SECONDS)
            process.handle.kill()
            process.handle.join()

    def _dispatch(self) -> None:
        for pipe, process in self._processes.items():
            if self._queue and process.ready and process.ticket is None:
                process.ticket = self._queue.popleft()
                # A worker that has died is found when its pipe is read.
                with suppress(OSError):
                    pipe.send(process.ticket.items)
        starting = sum(not process.ready for process in self._processes.values())
        if len(self._queue) > starting and len(self._processes) < self.size:
            self._start()

    def _start(self) -> None:
        # A fork saves each worker the imports, but is safe only on Linux and without other threads.
        forks = sys.platform == "linux" and threading.active_count() == 1
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        ours, theirs = context.Pipe()
        inherited = (self._here.wrapper, [ours, *self._processes]) if forks else (None, [])
        handle = context.Process(target=_serve, args=(self._here.task, theirs, *inherited), daemon=True)
        handle.start()
        theirs.close()
        self._processes[ours] = _Process(handle)

    def _receive(self, timeout: float | None) -> None:
        ready: list[Any] = wait(list(self._processes), timeout)
        for pipe in ready:
            process = self._processes[pipe]
            try:
                done = pipe.recv()
            except (EOFError, OSError):
                self._bury(pipe)
            else:
                if process.ticket:
                    process.ticket.result = done
                process.ready, process.ticket = True, None
                self._false_starts = 0
            self._dispatch()

    def _bury(self, pipe: Any) -> None:
        process = self._processes.pop(pipe)
        pipe.close()
        process.handle.join()
        code = process.handle.exitcode
        cause = f"exit status {code}" if code >= 0 else signal.strsignal(-code) or f"signal {-code}"
        self._false_starts += not process.ready
        if self._false_starts > self.size:
            raise Stopped(f"the workers do not start ({cause}); a script needs `if __name__ == '__main__':`")
        if process.ticket:
            process.ticket.result = Lost(cause)


def _serve(task: WorkerSetup, pipe: Connection, wrapper: Wrapper | None, inherited: list[Connection]) -> None:
    # Ctrl-C is for the main process to answer. If that is killed, the pipe ends, since no worker holds its other end.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    for other in inherited:
        other.close()
    # The collector would copy every page of memory that a fork shares, to mark it.
    gc.freeze()
    worker = BatchWorker(task, wrapper)
    with closing(worker.reader), suppress(EOFError, ConnectionError):
        pipe.send(None)
        while True:
            pipe.send(worker.shard(pipe.recv()))
