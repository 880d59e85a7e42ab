"""A wrapper over many pages: on this process, on several, or on a cluster."""

from .api import Result, run
from .inputs import Failed as Failed
from .inputs import Stopped
from .reading import pages as pages

# `pages` and `Failed` are for the other commands, and are not promised.
__all__ = ["Result", "Stopped", "run"]
