"""The options of a spec that matter at run time."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    encoding: str | None = None
    ignore: tuple[str, ...] = ()
    drop: str | None = None
    max_page_mb: float = 64

    @property
    def max_page_bytes(self) -> int:
        return int(self.max_page_mb * 2**20)
