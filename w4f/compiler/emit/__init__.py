"""Writes a checked spec as Python.

Paths, conditions, operators and patterns hold one another as they do in the language, so their modules import one
another as modules.
"""

from .wrapper import main_module, template, trace_module

__all__ = ["main_module", "template", "trace_module"]
