"""A process that runs functions for the server, and is killed if one takes too long."""

from __future__ import annotations

import asyncio
import faulthandler
import logging
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

_T = TypeVar("_T")
_LENGTH_BYTES = 8
# Seconds that a call may go on when nobody waits for it any more. A new process would cost about as much.
_GRACE = 0.5
# Seconds for a new process to import the compiler, on a busy machine.
_START_LIMIT = 60.0


class UnfinishedError(Exception):
    """The call ran past its limit, or the process died of it."""


class WorkerProcess:
    """Runs one call at a time. `prepare` is the first call of each new process."""

    def __init__(self, prepare: Callable[[], object]) -> None:
        self._prepare = prepare
        self._lock = asyncio.Lock()
        self._process: asyncio.subprocess.Process | None = None
        self._starting: asyncio.Task[None] | None = None
        self._reply: asyncio.Task[Any] | None = None

    def start(self) -> asyncio.Task[None]:
        """Starts the process, unless it runs."""
        if self._starting is None:
            self._starting = asyncio.create_task(self._start())
        return self._starting

    async def run(self, limit: float, function: Callable[..., _T], *arguments: object) -> _T:
        """What the function gives within `limit` seconds. The caller may be cancelled at any time."""
        async with self._lock:
            if self._starting and self._starting.done():
                await self._clear()
            await asyncio.shield(self.start())
            result: _T = await self._call(limit, function, arguments)
            return result

    async def stop(self) -> None:
        process, self._process = self._process, None
        for task in (self._starting, self._reply):
            if task and task is not asyncio.current_task():
                task.cancel()
        self._starting = self._reply = None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    async def _clear(self) -> None:
        """Gets rid of a call that was given up, and of a process that has died."""
        if self._reply:
            await asyncio.wait([self._reply], timeout=_GRACE)
        if (self._reply and not self._reply.done()) or not self._process or self._process.returncode is not None:
            await self.stop()

    async def _start(self) -> None:
        # With -P, no module in the folder of the user's project can stand in for one of ours.
        command = (sys.executable, "-P", "-m", __name__)
        pipe = asyncio.subprocess.PIPE
        self._process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
        await self._call(_START_LIMIT, self._prepare, ())

    async def _call(self, limit: float, function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
        assert self._process and self._process.stdin and self._process.stdout
        self._process.stdin.write(_framed((limit, function, arguments)))
        reply = self._reply = asyncio.create_task(_receive(self._process.stdout))
        await asyncio.wait([reply], timeout=limit)
        if not reply.done() or reply.result() is None:
            reason = "its process ended" if reply.done() else f"it took more than {limit:g} seconds"
            await self.stop()
            raise UnfinishedError(reason)
        result, failure = reply.result()
        if failure:
            raise RuntimeError(failure)
        return result


def _framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(_LENGTH_BYTES) + data


async def _receive(stream: asyncio.StreamReader) -> Any:
    try:
        return pickle.loads(await stream.readexactly(int.from_bytes(await stream.readexactly(_LENGTH_BYTES))))
    except asyncio.IncompleteReadError:
        return None


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.disable()  # A page's warnings would come again at each keystroke.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    while length := sys.stdin.buffer.read(_LENGTH_BYTES):
        limit, function, arguments = pickle.loads(sys.stdin.buffer.read(int.from_bytes(length)))
        # This ends a call that nobody is left to kill.
        faulthandler.dump_traceback_later(2 * limit, exit=True)
        try:
            reply = _framed((function(*arguments), None))
        except Exception:  # noqa: BLE001 - the server raises it
            reply = _framed((None, traceback.format_exc()))
        faulthandler.cancel_dump_traceback_later()
        replies.write(reply)
        replies.flush()


if __name__ == "__main__":
    with suppress(BrokenPipeError):
        _serve()
    os._exit(0)  # Nothing is left to save, and large trees take long to free.
