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
    # Only with: delay wrapper.Wrapper
    delay: float | Literal["auto"] | None = None
    # Only with: concurrency wrapper.Wrapper
    concurrency: int | None = None
    # Only with: timeout wrapper.Wrapper
    timeout: float = 30
    # Only with: retries wrapper.Wrapper
    retries: int | None = None
    # Only with: retry_posts wrapper.Wrapper
    retry_posts: bool = False
    # Only with: robots wrapper.Wrapper
    robots: bool = True
    # Only with: user_agent wrapper.Wrapper
    user_agent: str = "w4f (a compiled web wrapper)"
    # Only with: browser wrapper.Wrapper
    browser: bool = False
    # Only with: ignore_params wrapper.Wrapper
    ignore_params: tuple[str, ...] = ()
    # Only with: max_file_mb wrapper.Wrapper
    max_file_mb: float = 4096

    @property
    def max_page_bytes(self) -> int:
        return int(self.max_page_mb * 2**20)
