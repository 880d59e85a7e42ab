"""Nested String Lists, and their mapping onto typed values."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import ExtractionError, RetrievalError
from .links import Link, Url
from .strings import NSL, flatten

if TYPE_CHECKING:
    from .classes import map_to
    from .files import File
    from .money import Money

__all__ = ["NSL", "ExtractionError", "File", "Link", "Money", "RetrievalError", "Url", "flatten", "map_to"]
# These are imported at their first use, so that a wrapper starts without the types that it does not have.
_HOMES = {"File": ".files", "Money": ".money", "map_to": ".classes"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
