"""Files by folder or by pattern, sorted by name, in memory that does not grow with their number."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import closing
from fnmatch import fnmatch
from itertools import chain, islice
from pathlib import PurePath

from ..archives.assets import holds_assets

_IN_MEMORY = 5000
_MAGIC = re.compile(r"[*?[]")


def is_pattern(text: str) -> bool:
    return _MAGIC.search(text) is not None


def files_in(folder: str) -> Iterator[str | OSError]:
    """Every file below a folder, but for hidden ones and those that a browser keeps beside a saved page."""
    try:
        for path, is_folder in _entries(folder):
            if not is_folder:
                yield path
            elif not os.path.islink(path) and not holds_assets(path):
                yield from files_in(path)
    except OSError as error:
        yield error


def matching(pattern: str) -> Iterator[str | OSError]:
    """As `glob` with `**`, which would hold each folder's names in memory."""
    path = PurePath(pattern)
    return _matching(path.anchor, path.parts[bool(path.anchor) :])


def _matching(folder: str, parts: tuple[str, ...]) -> Iterator[str | OSError]:
    part, rest = parts[0], parts[1:]
    if not is_pattern(part) or os.path.lexists(os.path.join(folder, part)):
        path = os.path.join(folder, part)
        if rest and os.path.isdir(path):
            yield from _matching(path, rest)
        elif not rest and os.path.lexists(path):
            yield path
        return
    try:
        if part == "**":
            yield from _matching(folder, rest) if rest else [folder or os.curdir]
        for path, is_folder in _entries(folder, hidden=part.startswith(".")):
            if part == "**":
                if rest and is_folder and not os.path.islink(path):
                    yield from _matching(path, parts)
            elif fnmatch(os.path.basename(path), part) and (is_folder or not rest):
                yield from _matching(path, rest) if rest else [path]
    except OSError as error:
        yield error


def _entries(folder: str, *, hidden: bool = False) -> Iterator[tuple[str, bool]]:
    """Each path, and whether it is a folder."""
    prefix = os.path.join(folder, "")
    with os.scandir(os.fsencode(folder or os.curdir)) as found:
        # A pipe or a device would be read for ever.
        stored = (each for each in found if each.is_dir() or each.is_file() or not os.path.exists(each))
        names = ((each.name, each.is_dir()) for each in stored if hidden or not each.name.startswith(b"."))
        first = list(islice(names, _IN_MEMORY))
        for name, is_folder in sorted(first) if len(first) < _IN_MEMORY else _sorted_on_disk(chain(first, names)):
            yield prefix + os.fsdecode(name), is_folder


def _sorted_on_disk(names: Iterator[tuple[bytes, bool]]) -> Iterator[tuple[bytes, bool]]:
    import sqlite3

    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.executescript("PRAGMA cache_size = -500; CREATE TABLE names (name, is_folder)")
        database.executemany("INSERT INTO names VALUES (?, ?)", names)
        yield from database.execute("SELECT * FROM names ORDER BY name")
