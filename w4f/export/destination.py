"""Where output goes: to a stream, or to a file that takes the old one's place only when it is whole."""

from __future__ import annotations

import errno
import os
import shutil
import sys
from pathlib import Path
from typing import BinaryIO

from .layout import OutputError


class Destination:
    """`file` is what a format writes to. It is the file `scratch`, unless text goes straight to a stream.

    `path` is the file to make, and `old` the file to add to.
    """

    def __init__(self, path: Path | None, stream: BinaryIO | None, *, append: bool, binary: bool) -> None:
        self._owns_stream = path is not None and _is_device(path)
        if path is not None and self._owns_stream:
            stream, path = path.open("ab"), None
        self.path = path
        self._stream = None if path else stream or sys.stdout.buffer
        self.is_terminal = self._stream is not None and self._stream.isatty()
        if self.is_terminal and binary:
            raise OutputError("this format is not text, so it cannot go to a terminal; name a file with -o")
        if append and path is None:
            raise OutputError("--append needs a file; name one with -o")
        self._before = _state(path)
        self.old = path if append and path and self._before and path.stat().st_size else None
        self.appends = append
        # Set by a format that has changed the file itself, or has nothing to add to it.
        self.done = False
        self._refusal = ""
        self.scratch: Path | None = None
        if self._stream is not None and not binary:
            self.file = self._stream
        else:
            self.scratch, self.file = _scratch(path)

    def commit(self) -> None:
        self.file.flush()
        if self.scratch is None or self.done:
            return
        if self._stream is not None:
            with self.scratch.open("rb") as file:
                shutil.copyfileobj(file, self._stream)
            self._stream.flush()
        elif self.path is not None:
            os.fsync(self.file.fileno())
            self.file.close()
            if self.appends and _state(self.path) != self._before:
                self.refuse(f"{self.path} was changed during the run")
            target = self.path.resolve()
            if target.exists():
                shutil.copymode(target, self.scratch)
            self.scratch.replace(target)
            if self._refusal:
                raise OutputError(f"{self._refusal}; the result is in {self.path} instead")

    def refuse(self, reason: str) -> None:
        """For a fault that shows only when the work is done, which must not be lost for it."""
        self._refusal, self.old = reason, None
        self.divert("conflict")

    def divert(self, word: str) -> Path:
        """Makes a new file beside the one that was named."""
        assert self.path is not None
        named, number = self.path, 1
        while self.path.exists() or self.path == named:
            self.path = named.with_name(f"{named.stem}.{word}{number if number > 1 else ''}{named.suffix}")
            number += 1
        self.appends = False
        return self.path

    def close(self) -> None:
        if self._owns_stream and self._stream is not None:
            self._stream.close()
        if self.scratch is not None:
            try:
                self.file.close()
            finally:
                self.scratch.unlink(missing_ok=True)


def _is_device(path: Path) -> bool:
    # /dev/stdout may lead to a plain file, which the shell has open.
    return path.as_posix().startswith(("/dev/std", "/dev/fd/")) or (path.exists() and not path.is_file())


def _state(path: Path | None) -> tuple[int, ...] | None:
    if path is None or not path.exists():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _scratch(path: Path | None) -> tuple[Path, BinaryIO]:
    if path is None:
        import tempfile

        handle, name = tempfile.mkstemp(prefix="w4f-")
        return Path(name), os.fdopen(handle, "w+b")
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    scratch = path.resolve().with_name(f".{path.name[:50]}.{os.urandom(4).hex()}.part")
    try:
        file = scratch.open("x+b")
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    if path.exists():
        shutil.copymode(path, scratch)
    return scratch, file
