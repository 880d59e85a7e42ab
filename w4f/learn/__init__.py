"""Rules from examples, and noticing and mending what a site's redesign breaks."""

from ..proof.saved import SavedPagesError
from .drifts import Finding
from .examples import Example, ExamplesError, read_examples
from .lessons import Problem
from .repairs import Mend, Repair, drift, repair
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
