"""What the compiler has worked out before, kept in the user's cache folder.

An entry is a file that is named by its key and by the installation that made it. It holds a checksum and a pickle, and
is put in place whole. One that is missing, damaged or cannot be written costs only the time to do the work again.
"""

from __future__ import annotations

import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from ..files import cache_folder

_T = TypeVar("_T")
# Room for some hundred specs. An entry has between 2 and 500 kB.
MAX_ENTRIES = 1000
_CHECKSUM_BYTES = 32
# The parts of the package that have a say in what a spec is compiled to.
_SOURCES = ("compiler", "grammars", "hel", "nsl", "runtime", "templates")


def cached(key: tuple[object, ...], work: Callable[[], _T]) -> _T:
    """What `work` gives, or gave before for this key. The key is made of strings, numbers and tuples."""
    folder, installation = cache_folder(), _installation()
    if folder is None or installation is None:
        return work()
    path = folder / "compiled" / hashlib.sha256(ascii((installation, key)).encode()).hexdigest()
    with suppress(OSError):
        entry = path.read_bytes()
        content = entry[_CHECKSUM_BYTES:]
        if entry[:_CHECKSUM_BYTES] == _checksum(path, content):
            kept: _T = pickle.loads(content)
            return kept
    result = work()
    with suppress(OSError):
        _store(path, pickle.dumps(result))
    return result


def _checksum(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()


def _store(path: Path, content: bytes) -> None:
    """Unlike `write_file`, this does not wait for the disk: after a crash, the checksum tells."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    pending = path.with_suffix(f".{os.urandom(4).hex()}")
    try:
        pending.write_bytes(_checksum(path, content) + content)
        pending.replace(path)
    finally:
        pending.unlink(missing_ok=True)
    entries = list(os.scandir(path.parent))
    if len(entries) > MAX_ENTRIES:
        entries.sort(key=lambda entry: entry.stat().st_mtime_ns)
        for entry in entries[: MAX_ENTRIES // 2]:
            os.unlink(entry)


@cache
def _installation() -> str | None:
    """Changes with Python's version, with any source file of the compiler, and when a library is installed or removed.

    It is `None` where there are no files to look at, as in a zip archive.
    """
    libraries = [each for each in sys.path if each.endswith(("site-packages", "dist-packages")) and os.path.isdir(each)]
    try:
        paths = [*libraries, *sorted(path for folder in _source_folders() for path in _files_in(folder))]
        states = [(each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in map(os.stat, paths)]
    except OSError:
        return None
    return hashlib.sha256(ascii((sys.version, sys.flags.optimize, paths, states)).encode()).hexdigest()


def _source_folders() -> list[str]:
    return [next(iter(import_module(f"w4f.{name}").__path__)) for name in _SOURCES]


def _files_in(folder: str) -> Iterator[str]:
    for entry in list(os.scandir(folder)):
        if not entry.is_dir():
            yield entry.path
        elif entry.name != "__pycache__":
            yield from _files_in(entry.path)
