"""Results for the eye."""

from __future__ import annotations

import io
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from ..nsl.plain import to_text
from ..nsl.schema import DictOf, ListOf, Scalar, items_of
from ..terminal import harmless
from .base import Put, TextFormat
from .destination import Destination
from .layout import Column, OutputError, Results, Row, cell, columns

# Widths are worked out for this many rows at a time, so that memory does not grow.
_ROWS = 500
# A terminal is not kept waiting for them longer than this many seconds.
_PATIENCE = 3
_NARROWEST = 12
_UNBOUNDED = 100_000


class TerminalTable(TextFormat):
    """A line for each row; or a block for each, if rows hold lists of records or have too many columns to read."""

    _width = _UNBOUNDED
    _due = float("inf")

    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self._columns = columns(self.record)
        self._waiting: list[Row] = []
        self._gap = ""

    def encode(self, row: Row) -> Row:
        return row

    def check(self, old: Path) -> None:
        raise OutputError("a table is for reading only; choose another format")

    @contextmanager
    def sink(self, destination: Destination) -> Iterator[Put]:
        if destination.is_terminal:
            self._width = shutil.get_terminal_size().columns
            self._due = monotonic() + _PATIENCE
        with super().sink(destination) as put:
            yield put

    def join(self, rows: list[Row]) -> str:
        if any(map(_holds_records, self._columns)) or not self._fits(self._columns):
            return "".join(self._render(self._block(self._columns, row)) for row in rows)
        self._waiting += rows
        return self.tail() if len(self._waiting) >= _ROWS or monotonic() > self._due else ""

    def tail(self) -> str:
        rows, self._waiting = self._waiting, []
        self._due = max(self._due, monotonic() + _PATIENCE)
        return self._render([_grid(self._columns, rows)]) if rows else ""

    def _fits(self, shown: Sequence[Column]) -> bool:
        return len(shown) * _NARROWEST <= self._width

    def _block(self, shown: Sequence[Column], row: Any) -> list[RenderableType]:
        fields = Grid(box=None, show_header=False, pad_edge=False)
        fields.add_column(no_wrap=True)
        fields.add_column(overflow="fold")
        lists: list[RenderableType] = []
        for column in shown:
            value = cell(row, column.steps)
            if isinstance(column.type, ListOf) and _holds_records(column) and value:
                inner, value = columns(column.type.item), list(items_of(value))
                lists.append(Text(harmless(f"{column.name} ({len(value)})")))
                if self._fits(inner):
                    lists.append(_grid(inner, value))
                else:
                    lists += [part for item in value for part in ("", *self._block(inner, item))]
            else:
                fields.add_row(_text(column.name), _cell_text(column, row))
        return [fields, *lists] if fields.row_count else lists

    def _render(self, parts: list[RenderableType]) -> str:
        console = Console(file=(text := io.StringIO()), width=self._width, color_system=None)
        for part in parts:
            console.print(part)
        gap, self._gap = self._gap, "\n"
        return gap + "".join(line.rstrip() + "\n" for line in text.getvalue().splitlines())


def _holds_records(column: Column) -> bool:
    return isinstance(column.type, ListOf) and not isinstance(column.type.item, Scalar | ListOf)


def _grid(shown: Sequence[Column], rows: Sequence[Any]) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column in shown:
        is_number = isinstance(column.type, Scalar) and column.type.name in ("int", "float", "Decimal")
        grid.add_column(_text(column.name), justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        grid.add_row(*(_cell_text(column, row) for column in shown))
    return grid


def _cell_text(column: Column, row: Any) -> Text:
    value = cell(row, column.steps)
    if isinstance(column.type, DictOf) and value:
        value = [f"{to_text(key)}: {_shown(each)}" for key, each in value.items()]
    return _text(value)


def _text(value: Any) -> Text:
    return Text(harmless(_shown(value)))


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return ", ".join(f"({_shown(each)})" if isinstance(each, dict | list) else _shown(each) for each in value)
    return "" if value is None else to_text(value)
