"""Picks the store for a job's place. That for PostgreSQL is imported only when it is used, since it needs an extra."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from ...database import DatabaseError, Place, place_of
from ..model import JobError
from . import lock, sqlite
from .protocol import Store


def job_place(given: str | os.PathLike[str] | Place) -> Place:
    try:
        return place_of(given)
    except DatabaseError as error:
        raise JobError(str(error)) from None


def open_store(place: Place, *, create: bool = False) -> AbstractContextManager[Store]:
    if isinstance(place, Path):
        return sqlite.open_store(place, create=create)
    from .postgres import store

    return store.open_store(place, create=create)


def remove_store(place: Place) -> None:
    if isinstance(place, Path):
        sqlite.remove_store(place)
    else:
        from .postgres import store

        store.remove_store(place)


def locked(place: Place) -> AbstractContextManager[None]:
    """Keeps other processes from running a job that is a file. One on a server is made to be shared."""
    return lock.locked(place) if isinstance(place, Path) else nullcontext()
