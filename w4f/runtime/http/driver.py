"""The blocking driver: does what steps ask for, in the thread that runs them."""

from __future__ import annotations

import os
from threading import Event, Lock
from typing import Any, TypeVar

from .actions import Action, Render, RunBlocking, Send, Sleep, Steps, Wait
from .errors import FetchStopped
from .fetcher import Fetcher
from .rendering import open_browser
from .transport.blocking import Connections

_T = TypeVar("_T")


class BlockingDriver:
    """Runs a fetcher's steps, for any number of threads. Once `stopped` is set, they raise `FetchStopped`."""

    def __init__(self, fetcher: Fetcher, connections: Connections) -> None:
        self.fetcher = fetcher
        self.stopped = Event()
        self._connections = connections
        self._browsers: dict[int, Any] = {}  # By process, since a forked one cannot use its parent's.
        self._lock = Lock()

    def close(self) -> None:
        self.stopped.set()
        with self._lock:
            if browser := self._browsers.pop(os.getpid(), None):
                browser.close()

    def run(self, steps: Steps[_T]) -> _T:
        try:
            action = next(steps)
            while True:
                try:
                    result = self._perform(action)
                except Exception as error:  # noqa: BLE001 - the steps deal with it, or pass it on
                    action = steps.throw(error)
                else:
                    action = steps.send(result)
        except StopIteration as end:
            value: _T = end.value
            return value
        finally:
            steps.close()  # After Ctrl-C, this frees what they hold.

    def _perform(self, action: Action) -> object:
        if self.stopped.is_set():
            raise FetchStopped
        match action:
            case Send():
                return self._connections.send(action)
            case Sleep(seconds):
                return self.stopped.wait(seconds)
            case Wait(future):
                return future.result()
            case RunBlocking(function):
                return function()
            case Render(visit):
                return self._browser().visit(visit)

    def _browser(self) -> Any:
        with self._lock:
            if os.getpid() not in self._browsers:
                self._browsers[os.getpid()] = open_browser(self.fetcher, self.run, self.stopped)
            return self._browsers[os.getpid()]
