"""What the steps of a fetch ask a driver to do.

Steps are a generator that yields actions. The driver does each, and sends back its result or throws in its error. So
the steps never block, and any number of threads or tasks may run them side by side.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

from ...nsl.errors import RetrievalError
from ...nsl.links import Request
from ..document import BrowserSteps
from ..retrieval import Rule
from .validators import Revalidation

_T = TypeVar("_T")


@dataclass
class Visit:
    """The fetch of one page, from its first request through the steps of its rule.

    `texts` are the rule's arguments. `on_redirect` hears of a redirect's address and status before it is taken.
    `posted` tells that a POST has been sent. If the caller has sent the first request, `first_try` is what that gave.
    """

    rule: Rule
    request: Request
    kind: str = ""
    texts: Mapping[str, str] = field(default_factory=dict)
    browser_steps: BrowserSteps | None = None
    on_redirect: Callable[[str, int], None] | None = None
    posted: bool = False
    is_login: bool = False
    is_robots_txt: bool = False
    is_file: bool = False
    sink: Sink | None = None
    max_bytes: int | None = None
    revalidation: Revalidation | None = None
    first_try: Try | None = None
    accept: str = "text/html,application/xhtml+xml,*/*;q=0.8"


class Response(NamedTuple):
    """An HTTP response. Its body is unpacked.

    `headers` has each header's values, with a character for each byte, under its name in lower case.
    """

    status: int
    headers: dict[str, list[str]]
    body: bytes

    def first(self, name: str) -> str | None:
        return self.headers[name][0] if name in self.headers else None

    @property
    def content_type(self) -> str:
        return ", ".join(self.headers.get("content-type", ()))


# What sending a request once gives.
Try: TypeAlias = Response | RetrievalError


class Sink(Protocol):
    """Takes a body as it arrives, in place of memory."""

    def headers(self) -> dict[str, str]:
        """What each try adds to its request, such as a Range."""

    def begin(self, response: Response) -> bool:
        """Whether it takes the body of this successful response. It gets that as it was sent, and of any size."""

    def write(self, piece: bytes) -> None: ...


class Send(NamedTuple):
    """Sends one request with just its own headers, and gives the `Response`, whatever its status.

    The whole response must come within `timeout` seconds, and its body may unpack to `max_bytes`. A body that the
    `sink` takes has that time for each 64 kB. `on_sent` is called when the request goes out.
    """

    request: Request
    timeout: float
    max_bytes: int
    proxy: str | None = None
    sink: Sink | None = None
    on_sent: Callable[[], None] | None = None


class Sleep(NamedTuple):
    seconds: float


class Wait(NamedTuple):
    """Waits until other steps have completed this future."""

    future: Future[None]


class RunBlocking(NamedTuple):
    """Calls a function that may block, as for work on the disk, and gives its result."""

    function: Callable[[], object]


class Render(NamedTuple):
    """Makes the whole visit in the browser, once, and gives the `Document`."""

    visit: Visit


Action: TypeAlias = Send | Sleep | Wait | RunBlocking | Render
Steps: TypeAlias = Generator[Action, Any, _T]


class Semaphore:
    """A semaphore for steps. They wait by yielding, and get their turns in order."""

    def __init__(self, slots: int = 1) -> None:
        self._free = slots
        self._waiting: deque[Future[None]] = deque()
        self._lock = Lock()

    def try_acquire(self) -> bool:
        """Takes a slot if one is free."""
        with self._lock:
            if not self._free:
                return False
            self._free -= 1
            return True

    def acquire(self) -> Steps[None]:
        with self._lock:
            if self._free:
                self._free -= 1
                return
            turn: Future[None] = Future()
            self._waiting.append(turn)
        try:
            yield Wait(turn)
        except BaseException:
            if not turn.cancel():  # The turn came just then.
                self.release()
            raise

    def release(self) -> None:
        with self._lock:
            while self._waiting:
                turn = self._waiting.popleft()
                if turn.set_running_or_notify_cancel():
                    turn.set_result(None)
                    return
            self._free += 1

    def holding(self, steps: Steps[_T]) -> Steps[_T]:
        """Runs `steps` in one of the slots."""
        yield from self.acquire()
        try:
            return (yield from steps)
        finally:
            self.release()
