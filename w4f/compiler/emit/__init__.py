"""Writes a planned spec as Python.

The modules for rules, paths, operators and the like turn operations into the statements and expressions of
`python`, and `printer` alone turns those into lines.
"""

from .wrapper import Generated, main_module, plan_of, template, trace_module

__all__ = ["Generated", "main_module", "plan_of", "template", "trace_module"]
