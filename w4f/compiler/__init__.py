"""Spec to wrapper: check, plan, emit, and then package or load."""

from .checker import Checked, check
from .engines import DEFAULT_ENGINE, ENGINES
from .loading import compile_expression, compile_tracer, compile_wrapper, load_module, wrapper_of

__all__ = [
    "DEFAULT_ENGINE",
    "ENGINES",
    "Checked",
    "check",
    "compile_expression",
    "compile_tracer",
    "compile_wrapper",
    "load_module",
    "wrapper_of",
]
