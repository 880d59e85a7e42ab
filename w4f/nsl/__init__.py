"""Nested String Lists, and their mapping onto typed values."""

from .classes import map_to
from .errors import ExtractionError, RetrievalError
from .files import File
from .links import Link, Url
from .money import Money
from .strings import NSL, flatten

__all__ = ["NSL", "ExtractionError", "File", "Link", "Money", "RetrievalError", "Url", "flatten", "map_to"]
