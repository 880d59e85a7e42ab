"""Takes pages, and writes them as the user asked."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, Self, TypeAlias

from ..database import DatabaseAddress, DatabaseError, Place, place_of
from ..nsl.mapping import warn
from .base import Format, Put
from .destination import Destination
from .formats import ENDINGS, FORMATS, format_class
from .layout import OutputError, Results, Row, cell, columns, rows_of

# A page's rows in their format, and what the user should know about them.
Encoded: TypeAlias = tuple[list[Any], tuple[str, ...]]
_POSTGRESQL = "postgresql"
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")


@dataclass(frozen=True)
class Output:
    """The output flags of the command line. Without a `path` or a `table`, results go to standard output."""

    path: Path | None = None
    format: str | None = None
    rows: str | None = None
    append: bool = False
    query: str | None = None
    # In CSV and TSV: `True` escapes all that begins as a formula, `False` nothing, and `None` what would be run.
    escape_formulas: bool | None = None
    # In a database: the columns that a row is known by. It then replaces the row that has the same values in them.
    key: tuple[str, ...] = ()
    table: DatabaseAddress | None = None

    @property
    def place(self) -> Place | None:
        return self.table or self.path

    @property
    def adds(self) -> bool:
        """Whether the rows that are there stay."""
        return self.append or bool(self.key)

    def to(self, given: str | os.PathLike[str]) -> Output:
        """The same flags, for a file or for an address in PostgreSQL."""
        try:
            place = place_of(given)
        except DatabaseError as error:
            raise OutputError(str(error)) from None
        return replace(self, path=place) if isinstance(place, Path) else replace(self, table=place)


class Encoder:
    """The half of a writer that touches no file. Another process can make its own from `Writer.output`."""

    def __init__(self, results: Results, output: Output) -> None:
        names = [field.name for field in results.record.fields]
        if twice := [each.name for each in (*results.leading, *results.trailing) if names.count(each.name) > 1]:
            raise OutputError(f"{results.schema.name} has a field {twice[0]} of its own; rename it in the spec")
        self._leading = [field.name for field in results.leading]
        self._trailing = [field.name for field in results.trailing]
        self._rows: Callable[[Row], list[Row]] = lambda page: [page]
        if output.rows is not None:
            record, self._rows = rows_of(results.record, output.rows)
            results = Results(record)
        elif output.append:
            results = replace(results, single=False)
        self.format: Format
        if output.query is None:
            self.name = _format_name(output, results)
            self.format = _format(self.name, results, output)
        else:
            from .query import SqlQuery

            self.format = query = SqlQuery(results, output.query, lambda answer: _format(self.name, answer, output))
            self.name = _format_name(output, query.outline)
            _format(self.name, query.outline, output)
        self._is_page_a_row = not (output.rows or results.leading or results.trailing)
        self.takes_nsl = self.name == "nsl"
        if self.takes_nsl and (output.rows or output.query):
            raise OutputError("the format nsl has no names, so it cannot be used with --rows or --query")

    def encode(self, page: Any, extras: Mapping[str, Any] | None = None) -> Encoded:
        if self.takes_nsl:
            page = {"nsl": page}
        if extras:
            page = {name: extras[name] for name in self._leading} | page
            page.update((name, extras[name]) for name in self._trailing)
        rows = list(map(self.format.encode, self._rows(page)))
        return rows, tuple(self.format.notes)

    def encode_directly(self, page: Any) -> Encoded | None:
        """As `encode`, but from a page's dataclass. It gives `None` where the page must be made plain first."""
        row = self.format.encode_directly(page) if self._is_page_a_row else None
        return None if row is None else ([row], ())


class Writer:
    """A context manager. A file appears, or changes, only when the block ends without an exception.

    A file that exists is not replaced by the results of no page.
    Whatever can be known to be wrong before the first page raises `OutputError` at once.
    """

    def __init__(self, results: Results, output: Output, stream: BinaryIO | None = None) -> None:
        if output.format is None and output.place is None:
            output = replace(output, format="table" if (stream or sys.stdout).isatty() else "jsonl")
        self._encoder = Encoder(results, output)
        self.output = replace(output, format=self._encoder.name)
        self.takes_nsl = self._encoder.takes_nsl
        # How many rows have been taken, before any query, and from how many pages.
        self.count = 0
        self.pages = 0
        self._stream = io.BytesIO() if output.table else stream  # Nothing is written to it.
        self._told: set[str] = set()
        self.discarded = False

    def __enter__(self) -> Self:
        output, format_ = self.output, self._encoder.format
        binary = not output.table and format_class(self._encoder.name).binary
        with ExitStack() as stack:
            self._destination = destination = Destination(
                output.path, self._stream, append=output.adds and not output.table, binary=binary
            )
            stack.callback(destination.close)
            format_.check_old(destination)
            self._put = stack.enter_context(self._sink())
            self._stack = stack.pop_all()
        return self

    def write(self, page: Any, extras: Mapping[str, Any] | None = None) -> None:
        """Takes what `to_plain` gives of a page, or its NSL if `takes_nsl`, and the leading and trailing fields.

        A value that the format cannot hold raises `ExtractionError`; nothing of that page is written.
        """
        self.put(self._encoder.encode(page, extras))

    def put(self, encoded: Encoded) -> None:
        rows, notes = encoded
        self.pages += 1
        if notes:
            self._tell(notes)
        if rows:
            self._put(rows)
            self.count += len(rows)

    def discard(self) -> None:
        """Leaves the file or the table as it was."""
        self.discarded = bool(self._destination.path or self.output.table)

    def spare(self) -> Path | None:
        """For a run that stopped early: a file that would be replaced stays, and the result goes to the path given.

        PostgreSQL and an upsert take all of a run or none, so there the result is discarded.
        """
        if self.output.table or self.output.key:
            self.discard()
            return None
        return self._destination.divert("partial") if self._replaces_rows() else None

    def _replaces_rows(self) -> bool:
        path = self._destination.path
        return bool(self.output.table or (path and path.exists())) and not self.output.adds

    def __exit__(self, cls: type[BaseException] | None, error: BaseException | None, at: TracebackType | None) -> None:
        if error is None and not (self.pages or self.discarded) and self._replaces_rows():
            warn(f"there is no page to write, so {self.output.place} is as it was")
            self.discard()
        if error is None and self.discarded:
            cls, error = _Discarded, _Discarded()
        self._stack.__exit__(cls, error, at)

    @contextmanager
    def _sink(self) -> Iterator[Put]:
        format_ = self._encoder.format
        with format_.sink(self._destination) as put:
            yield put
        self._destination.commit()
        self._tell(format_.notes)

    def _tell(self, notes: Iterable[str]) -> None:
        for note in sorted(set(notes) - self._told):
            self._told.add(note)
            warn(note)


class _Discarded(Exception):
    pass


def flat_table(
    results: Results, pages: Iterable[Row], rows: str | None = None
) -> tuple[list[str], Iterator[list[Any]]]:
    """The column names and the cells that a flat format would have. A list is still a list."""
    record, rows_in = rows_of(results.record, rows) if rows else (results.record, lambda page: [page])
    found = columns(record)
    cells = ([cell(row, each.steps) for each in found] for page in pages for row in rows_in(page))
    return [each.name for each in found], cells


def _format_name(output: Output, results: Results) -> str:
    if output.table:
        if output.format not in (None, _POSTGRESQL):
            raise OutputError(f"{output.table} takes tables, not the format {output.format}; leave out --format")
        return _POSTGRESQL
    ending = output.path.suffix.lower() if output.path else ""
    if output.format is not None and output.format not in FORMATS:
        raise OutputError(f"there is no format {output.format}; choose from {', '.join(FORMATS)}")
    if ending in _COMPRESSED:
        raise OutputError(f"{output.path}: output is not compressed; leave out -o, and pipe it to a compressor")
    if name := output.format or ENDINGS.get(ending):
        return name
    from .delimited import Values

    if ending == ".txt" and Values.fits(results):
        return "list"
    if ending:
        warn(f"{ending} names no format, so {output.path} gets jsonl; --format chooses another")
    return "jsonl"


def _format(name: str, results: Results, output: Output) -> Format:
    if output.table:
        from .postgres import Tables

        return Tables(results, output.table, output.key, appends=output.adds)
    if output.key:
        from .sqlite import Database

        if name != "sqlite" or output.path is None:
            raise OutputError("--key is for --changes, or for a database: give -o FILE.db or -o postgresql://...#TABLE")
        return Database(results, output.key)
    format_ = format_class(name)(results)
    format_.escape_formulas = output.escape_formulas
    return format_
