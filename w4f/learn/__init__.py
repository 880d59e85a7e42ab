"""Learns rules from examples, detects when a site has changed, and repairs the rules that broke."""

from ..proof.saved import SavedPagesError
from .examples import Example, ExamplesError, read_examples
from .induce.induction import Problem
from .repairs.drift import Finding
from .repairs.repair import Mend, Repair, drift, repair
from .specs import Learned, learn

__all__ = [
    "Example",
    "ExamplesError",
    "Finding",
    "Learned",
    "Mend",
    "Problem",
    "Repair",
    "SavedPagesError",
    "drift",
    "learn",
    "read_examples",
    "repair",
]
