"""Nested String Lists, and their mapping onto typed values."""

from .classes import map_to
from .errors import ExtractionError, RetrievalError
from .links import Link, Url
from .strings import NSL, flatten

__all__ = ["NSL", "ExtractionError", "Link", "RetrievalError", "Url", "flatten", "map_to"]
