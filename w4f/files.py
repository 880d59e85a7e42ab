"""Writes files atomically: a reader, or a run that fails halfway, finds the old content or the new, never a part."""

from __future__ import annotations

import errno
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

# Leaves room for the suffix within the 255 bytes of a file's name, at four bytes a character.
_NAME_CHARACTERS = 50
# Python's own 8 kB would mean a system call for every other page of a run.
_BUFFER_BYTES = 2**17


def write_file(path: Path, content: str | bytes) -> None:
    """Makes or replaces a file. Text is written as UTF-8, with its line ends as they are.

    The file keeps its permissions, and a symbolic link stays a link. A pipe or a device is written to directly.
    """
    data = content.encode() if isinstance(content, str) else content
    with _errors_about(path):
        if is_stream(path):
            with path.open("ab") as stream:
                stream.write(data)
        else:
            with closing(PendingFile(path)) as pending:
                pending.file.write(data)
                pending.commit()


class PendingFile:
    """The new content of `path`, for a writer that gives it piece by piece.

    It gathers in `file`, a hidden file at `temporary`. `commit` puts that in place; `close` alone discards it.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self.temporary = _target(path).with_name(f".{path.name[:_NAME_CHARACTERS]}.{os.urandom(4).hex()}.part")
        with _errors_about(path):
            # A rename would get past the protection of a read-only file.
            if path.exists() and not os.access(path, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            self.file: BinaryIO = self.temporary.open("x+b", buffering=_BUFFER_BYTES)
        # Before any content is written, so that others can never read what is meant for a private file.
        self._inherit(path)

    def commit(self, path: Path | None = None) -> None:
        """`path` is another name for the result, in the same folder."""
        path = path or self._path
        with _errors_about(path):
            self.file.flush()
            os.fsync(self.file.fileno())
            self.file.close()
            self._inherit(path)
            self.temporary.replace(_target(path))

    def close(self) -> None:
        with suppress(OSError):  # Closing flushes, which fails again on a full disk.
            self.file.close()
        self.temporary.unlink(missing_ok=True)

    def _inherit(self, path: Path) -> None:
        """Takes over the owner and the permissions of the file at `path`, as far as the system allows."""
        with suppress(OSError):
            status = path.stat()
            shutil.copymode(path, self.temporary)
            if hasattr(os, "chown"):
                os.chown(self.temporary, status.st_uid, status.st_gid)


def cache_folder() -> Path | None:
    """Where w4fc keeps what it can work out again. That includes code, so the folder must be the user's own."""
    try:
        chosen = os.environ.get("W4F_CACHE_DIR")
        folder = Path(chosen) if chosen else Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "w4fc")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except (OSError, RuntimeError):
        return None
    if hasattr(os, "geteuid") and (status.st_uid != os.geteuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)):
        return None
    return folder


def is_stream(path: Path) -> bool:
    """Whether a path is a pipe or a device, which cannot be replaced."""
    # /dev/stdout may lead to a plain file, which the shell has open.
    return path.as_posix().startswith(("/dev/std", "/dev/fd/")) or (path.exists() and not path.is_file())


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))


@contextmanager
def _errors_about(path: Path) -> Iterator[None]:
    """Makes an error name the user's file, and not the hidden one or none."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
