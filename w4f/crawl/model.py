"""What a job is told, and what it tells."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from ..nsl.links import Errors

State: TypeAlias = Literal["ready", "running", "paused", "failed", "done"]
_LEAST = {"depth": 0, "limit": 1, "delay": 0, "concurrency": 1, "retries": 0}
_MOST = {"delay": 86_400, "concurrency": 256}


class JobError(ValueError):
    """A job cannot be made, opened or run as was asked."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What may change from one run of a job to the next. Where one is `None`, the spec's option counts."""

    depth: int | None = None
    limit: int | None = None
    allow_hosts: tuple[str, ...] = ()
    delay: float | None = None
    concurrency: int | None = None
    retries: int | None = None
    retry_posts: bool = False
    errors: Errors = "raise"

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            most = _MOST.get(name, 10**12)
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise JobError(f"{name} is a number from {least} to {most:,}, and {value} is not")
        if self.errors not in ("raise", "skip"):
            raise JobError(f'errors is "raise" or "skip", not {self.errors!r}')
        hosts = [self.allow_hosts] if isinstance(self.allow_hosts, str) else self.allow_hosts
        names = (re.sub(r"^\w+://|/.*", "", each.strip().lower()) for each in hosts)
        object.__setattr__(self, "allow_hosts", tuple(filter(None, names)))


@dataclass(frozen=True, kw_only=True)
class Status:
    """`rate` is in pages a second, and `kinds` has the pages done of each. `notes` tell where it stopped short."""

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


class Problem(NamedTuple):
    """A page that failed or was skipped."""

    url: str
    kind: str
    cause: str
