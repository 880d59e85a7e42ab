"""W4F: compile a short spec into a typed web scraper.

PYTEST_DONT_REWRITE: this mark spares a warning where pytest starts after w4f, which has a plugin, was imported.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from .hel.diagnostics import Source, SpecError
from .nsl.errors import ExtractionError, RetrievalError

__all__ = ["ExtractionError", "RetrievalError", "SpecError", "assert_pages", "load", "loads", "to_arrow"]


def load(path: str | os.PathLike[str], *, engine: str = "turbohtml") -> Any:
    """The wrapper of a spec file, as the module that `w4fc compile` would write. A wrong spec raises `SpecError`."""
    return _load(Source.read(path), engine)


def loads(text: str, *, engine: str = "turbohtml") -> Any:
    """As `load`, from the spec's text."""
    return _load(Source(text), engine)


def assert_pages(path: str | os.PathLike[str], *, engine: str = "turbohtml") -> None:
    """Does what `w4fc test` does, and raises `AssertionError` with the differences."""
    from pathlib import Path

    from .compiler import wrapper_of
    from .proof.compare import check_pages

    __tracebackhide__ = True
    outcomes = check_pages(Path(path), wrapper_of(load(path, engine=engine)))
    if failed := [str(outcome) for outcome in outcomes if outcome.status == "failed"]:
        raise AssertionError("\n".join(failed))


def to_arrow(rows: Iterable[object], cls: type | None = None) -> Any:
    """Pages, records or models of one class as a `pyarrow.Table`. With `cls`, there need be no rows."""
    from .export.arrow import table

    return table(rows, cls)


def _load(source: Source, engine: str) -> ModuleType:
    from .compiler import load_source
    from .nsl.mapping import warn

    return load_source(source, engine, warn=warn)
