"""What a worker sends back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple


class WorkerResult(NamedTuple):
    """What one page gave, or why it gave nothing.

    `value` is the page as `Encoder` gives it, or its dataclass. `seconds` are for reading, parsing and extracting.
    """

    source: str
    value: Any = None
    error: str | None = None
    warnings: tuple[str, ...] = ()
    seconds: tuple[float, float, float] = (0, 0, 0)
    filled: list[int] | None = None


@dataclass
class ShardResult:
    """A shard's results. `span` is where a WARC's first record was found, and where the next one begins."""

    page_results: list[WorkerResult]
    seconds: float = 0
    span: tuple[int, int] | None = None
    stopped: str | None = None
