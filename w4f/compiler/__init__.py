"""Spec to wrapper: check, plan, emit, and then package or load."""

from importlib import import_module
from typing import TYPE_CHECKING

from .engines import DEFAULT_ENGINE, ENGINES
from .loading import load_module, load_source, wrapper_of

if TYPE_CHECKING:
    from .checker import Checked, check
    from .trials import compile_expression, compile_tracer, compile_wrapper

__all__ = [
    "DEFAULT_ENGINE",
    "ENGINES",
    "Checked",
    "check",
    "compile_expression",
    "compile_tracer",
    "compile_wrapper",
    "load_module",
    "load_source",
    "wrapper_of",
]
# These are imported at their first use, since a spec from the cache needs none of them.
_HOMES = dict.fromkeys(["Checked", "check"], ".checker")
_HOMES |= dict.fromkeys(["compile_expression", "compile_tracer", "compile_wrapper"], ".trials")


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
