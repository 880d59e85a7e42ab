"""A wrapper over many pages: on this process, on several, or on a cluster."""

from ..archives.entries import Failed as Failed
from .api import Result, run
from .inputs import Stopped
from .reading import pages as pages

# `pages` and `Failed` are for the other commands, and are not promised.
__all__ = ["Result", "Stopped", "run"]
