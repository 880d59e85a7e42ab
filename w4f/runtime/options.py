"""The options of a spec that matter at run time."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Options:
    encoding: str | None = None
    ignore: tuple[str, ...] = ()
    drop: str | None = None
    max_page_mb: float = 64
    delay: float | Literal["auto"] | None = None
    concurrency: int | None = None
    timeout: float = 30
    retries: int | None = None
    retry_posts: bool = False
    robots: bool = True
    user_agent: str = "w4f (a compiled web wrapper)"
    browser: bool = False
    ignore_params: tuple[str, ...] = ()
    max_file_mb: float = 4096

    @property
    def max_page_bytes(self) -> int:
        return int(self.max_page_mb * 2**20)
