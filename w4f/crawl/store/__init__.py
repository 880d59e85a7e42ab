"""Where a job is kept. The crawler knows only the protocol `Store`."""

from .places import job_place, locked, open_store, remove_store
from .protocol import Store

__all__ = ["Store", "job_place", "locked", "open_store", "remove_store"]
