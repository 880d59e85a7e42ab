"""Where output goes: to a stream, or to a file that takes the old one's place only when it is whole."""

from __future__ import annotations

import shutil
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import BinaryIO

from ..files import PendingFile, is_stream
from .layout import OutputError


class Destination:
    """`file` is what a format writes to. It is the file `scratch`, unless text goes straight to a stream.

    `path` is the file to make, and `old` the file to add to.
    """

    def __init__(self, path: Path | None, stream: BinaryIO | None, *, append: bool, binary: bool) -> None:
        self._resources = ExitStack()
        if path is not None and is_stream(path):
            stream, path = self._resources.enter_context(path.open("ab")), None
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
        if path is not None:
            self._pending = self._resources.enter_context(closing(PendingFile(path)))
            self.scratch, self.file = self._pending.temporary, self._pending.file
        elif binary:
            from tempfile import TemporaryDirectory

            # A binary format goes back in its file, which a stream does not allow.
            self.scratch = Path(self._resources.enter_context(TemporaryDirectory(prefix="w4f-")), "output")
            self.file = self._resources.enter_context(self.scratch.open("w+b"))
        else:
            self.file = stream or sys.stdout.buffer

    def commit(self) -> None:
        if self.scratch is None or self.done:
            return
        if self._stream is not None:
            self.file.seek(0)
            shutil.copyfileobj(self.file, self._stream)
            self._stream.flush()
            return
        if self.appends and _state(self.path) != self._before:
            self.refuse(f"{self.path} was changed during the run")
        self._pending.commit(self.path)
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
        self._resources.close()


def _state(path: Path | None) -> tuple[int, ...] | None:
    if path is None or not path.exists():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
