"""Checked rules as trees of operations, and the passes that make those cheaper to run."""

from .operations import KindPlan, Plan
from .passes import plan_path, plan_spec, with_shortcuts

__all__ = ["KindPlan", "Plan", "plan_path", "plan_spec", "with_shortcuts"]
