"""What a job is told, and what it tells."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from ..nsl.links import Errors

State: TypeAlias = Literal["ready", "running", "paused", "failed", "done"]
# The state in which a run leaves its job, and the reason for it.
Ending: TypeAlias = tuple[State, str]
_LEAST = {
    "depth": 0,
    "limit": 1,
    "delay": 0,
    "concurrency": 1,
    "retries": 0,
    "max_similar": 1,
    "max_empty": 1,
    "keep_passes": 2,
    "lease": 1,
}
MAX_CONCURRENCY = 256
_MOST = {"delay": 86_400, "concurrency": MAX_CONCURRENCY, "lease": 86_400}


class JobError(ValueError):
    """A job cannot be made, opened or run as was asked."""


class Disconnected(JobError):
    """The server that keeps a job cannot be reached, or no longer counts this process among the job's workers."""


@contextmanager
def damaged(part: str) -> Iterator[None]:
    """Reports what goes wrong in reading this part of a job as damage to its file."""
    try:
        yield
    except JobError:
        raise
    except (ValueError, TypeError, LookupError, ArithmeticError):
        raise JobError(f"the job's file is damaged: {part} cannot be read; restore it or crawl anew") from None


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What may change from one run of a job to the next. Where one is `None`, the spec's option counts.

    `max_similar` and `max_empty` guard against endless pagination: they are how many pages of a series may differ only
    in numbers outside their lists, and how many in a row may be empty. `keep_pages` stores each page as it was fetched,
    and `keep_passes` is how many passes a refresh leaves in the job. `files` is the folder that `File` fields are
    downloaded into. `lease` is for how many seconds a silent worker of a shared job keeps its pages.
    """

    depth: int | None = None
    limit: int | None = None
    allow_hosts: tuple[str, ...] = ()
    delay: float | Literal["auto"] | None = None
    concurrency: int | None = None
    retries: int | None = None
    retry_posts: bool = False
    errors: Errors = "raise"
    max_similar: int = 200
    max_empty: int = 10
    keep_pages: bool = True
    keep_passes: int = 2
    files: str | None = None
    lease: float = 15

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            value, most = getattr(self, name), _MOST.get(name, 10**12)
            if name == "delay" and isinstance(value, str):
                if value != "auto":
                    raise JobError(f"delay is a number of seconds or auto, and {value!r} is neither")
            elif value is not None and not least <= value <= most:
                raise JobError(f"{name} is a number from {least} to {most:,}, and {value} is not")
        if self.errors not in ("raise", "skip"):
            raise JobError(f'errors is "raise" or "skip", not {self.errors!r}')
        if self.files is not None:
            object.__setattr__(self, "files", os.path.abspath(self.files))
            if os.path.lexists(self.files) and not os.path.isdir(self.files):
                raise JobError(f"{self.files} is no folder, so files cannot be saved in it")
        hosts = [self.allow_hosts] if isinstance(self.allow_hosts, str) else self.allow_hosts
        names = (re.sub(r"^\w+://|/.*", "", each.strip().lower()) for each in hosts)
        object.__setattr__(self, "allow_hosts", tuple(filter(None, names)))


@dataclass(frozen=True)
class Alarm:
    """A field that is filled much less often than in the pass before: in `filled` of `total` pages or records.

    Without a `field`, it is the kind's fetched pages that give a row much less often.
    """

    kind: str
    field: str | None
    filled: int
    total: int
    filled_before: int
    total_before: int

    def __str__(self) -> str:
        subject = f"{self.kind}.{self.field} is filled in" if self.field else f"{self.kind} gives a row for"
        before = f"{self.filled_before:,} of {self.total_before:,}"
        return f"{subject} {self.filled:,} of {self.total:,}, against {before} in the pass before"


@dataclass(frozen=True, kw_only=True)
class Status:
    """How a job stands.

    `rate` is in pages a second, and `kinds` has the pages done of each. `notes` tell where it stopped short, and
    `cut_short` in how many places that was for `max_similar`. `waiting` has the address of each page that is slow to
    come, with its seconds so far. All of it is about the last pass, `pass_number`. Once that has ended, `fetched_at` is
    when its oldest page was last checked, in seconds since 1970.
    """

    state: State
    done: int
    queued: int
    failed: int
    skipped: int
    rate: float
    reason: str
    kinds: dict[str, int]
    notes: list[str]
    start: str
    cut_short: int = 0
    waiting: list[tuple[str, float]] = field(default_factory=list)
    pass_number: int = 1
    fetched_at: float | None = None
    alarms: list[Alarm] = field(default_factory=list)


class Problem(NamedTuple):
    """A page that failed or was skipped."""

    url: str
    kind: str
    cause: str
