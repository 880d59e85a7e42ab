"""What every format has, and what the formats that are text share."""

from __future__ import annotations

import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from ..nsl.schema import Record
from ..terminal import harmless
from .destination import Destination
from .layout import OutputError, Results, Row, well_formed

Put: TypeAlias = Callable[[list[Any]], None]
# How much of a file's end is searched for its tail.
_END = 65536


class Format(ABC):
    """A format works in two halves, so that a run on many processes can leave the first to its workers."""

    binary = False
    escape_formulas: bool | None = None

    def __init__(self, results: Results) -> None:
        self.results = results
        self.record: Record = results.record
        # What the user should be told once about the rows that were encoded.
        self.notes: set[str] = set()

    @abstractmethod
    def encode(self, row: Row) -> Any:
        """One row as plain data that is ready to write. A value that does not fit raises `ExtractionError`."""

    def encode_directly(self, record: Any) -> Any:
        """As `encode`, but from a row's dataclass. It gives `None` where the format has no such short cut."""
        return None

    @abstractmethod
    def check(self, old: Path) -> None:
        """Raises `OutputError` unless that file is of this format and has these columns."""

    def check_types(self, old: Path) -> None:
        """The same for the columns' types, in a format that has them."""

    def check_old(self, destination: Destination) -> None:
        try:
            if destination.old:
                self.check(destination.old)
                self.check_types(destination.old)
        except UnicodeDecodeError:
            raise OutputError(f"cannot append to {destination.old}: it is not UTF-8 text") from None
        except OutputError as error:
            raise OutputError(f"cannot append to {destination.old}: {error}") from None

    @abstractmethod
    def sink(self, destination: Destination) -> AbstractContextManager[Put]:
        """Gives what takes lists of encoded rows, and finishes the output unless the block raises."""


class TextFormat(Format):
    """Rows between a head and a tail. Appending copies the old file up to its tail."""

    # Whether `check` can tell a whole last row from one that was cut.
    rows_show_their_end = True

    def head(self) -> str:
        return ""

    def join(self, rows: list[Any]) -> str:
        return "".join(rows)

    def tail(self) -> str:
        return ""

    def resume(self, old: BinaryIO, new: BinaryIO) -> None:
        """Writes what is kept of the old file."""
        shutil.copyfileobj(old, new)
        if not ending(old).endswith((b"\n", b"\r")):
            new.write(b"\n")
            if not self.rows_show_their_end:
                self.notes.add(f"{old.name} did not end with a line break; check that its last row was not cut short")

    @contextmanager
    def sink(self, destination: Destination) -> Iterator[Put]:
        file = destination.file

        def write(text: str) -> None:
            file.write(_encoded(harmless(text) if destination.is_terminal else text))
            if destination.scratch is None:
                file.flush()

        if destination.old:
            with destination.old.open("rb") as old:
                self.resume(old, file)
        else:
            write(self.head())
        yield lambda rows: write(self.join(rows))
        write(self.tail())


def _encoded(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:  # This is rare, and searching every text for it is slow.
        return well_formed(text).encode()


def ending(file: BinaryIO) -> bytes:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _END))
    return file.read()


def find_tail(file: BinaryIO, tail: bytes) -> re.Match[bytes]:
    """Where the regex `tail` ends a file."""
    found = re.search(rb"(?:%s)\s*\Z" % tail, ending(file))
    if not found:
        raise OutputError("it does not end as this format does; it may have been cut short")
    return found


def copy_to_tail(old: BinaryIO, new: BinaryIO, tail: bytes) -> re.Match[bytes]:
    """Copies from where `old` stands up to the regex `tail`."""
    shutil.copyfileobj(old, new)
    found = find_tail(old, tail)
    new.seek(-len(found[0]), os.SEEK_CUR)
    new.truncate()
    return found


def beginning(path: Path, size: int) -> str:
    with path.open(encoding="utf-8-sig") as file:
        return file.read(size)
