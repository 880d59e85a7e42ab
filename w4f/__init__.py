"""W4F: compile a short spec into a typed web scraper."""

from __future__ import annotations

import os
from types import ModuleType
from typing import Any

from .hel.diagnostics import Source, SpecError
from .nsl.errors import ExtractionError, RetrievalError

__all__ = ["ExtractionError", "RetrievalError", "SpecError", "load", "loads"]


def load(path: str | os.PathLike[str], *, engine: str = "turbohtml") -> Any:
    """The wrapper of a spec file, as the module that `w4fc compile` would write. A wrong spec raises `SpecError`."""
    return _load(Source.read(path), engine)


def loads(text: str, *, engine: str = "turbohtml") -> Any:
    """As `load`, from the spec's text."""
    return _load(Source(text), engine)


def _load(source: Source, engine: str) -> ModuleType:
    from .compiler import check, load_module
    from .nsl.mapping import warn

    checked = check(source, engine)
    for warning in checked.warnings:
        warn(warning.render(source))
    return load_module(checked)
