"""Where a job is kept. The crawler knows only the protocol `Store`."""

from .lock import is_locked, locked
from .protocol import Store
from .sqlite import open_store, remove_store

__all__ = ["Store", "is_locked", "locked", "open_store", "remove_store"]
