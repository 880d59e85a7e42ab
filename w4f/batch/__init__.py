"""A wrapper over many pages: on this process, on several, or on a cluster."""

from .api import Result, run
from .inputs import Failed, Stopped
from .reading import pages

__all__ = ["Failed", "Result", "Stopped", "pages", "run"]
