"""An Excel workbook. Text is always written as text, and no limit of a sheet is passed in silence."""

from __future__ import annotations

import io
import itertools
import re
import tempfile
import zipfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO

from ..nsl.errors import ExtractionError
from ..nsl.plain import to_json, to_text
from .base import Format, Put
from .destination import Destination
from .layout import OutputError, Results, Row, cell, columns, other_columns, well_formed

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL = 32_767
_DIGITS = 15
# Leaves room for a number in the 31 characters of a sheet's name.
_TITLE_CHARACTERS = 24
# Excel takes 1900 for a leap year, so programs disagree about the days before this one.
_FIRST_DAY = date(1900, 3, 1)
_EPOCH = datetime.fromisoformat("1899-12-30")
# The comment of the ZIP file, which no program that saves the workbook again keeps.
_MARK = b"w4f workbook 1"
_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


class Workbook(Format):
    binary = True

    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self._columns = columns(self.record)
        self._names = [column.name for column in self._columns]
        if len(self._columns) > MAX_COLUMNS:
            raise OutputError(f"a sheet holds {MAX_COLUMNS:,} columns, and the results have {len(self._columns):,}")

    def encode(self, row: Row) -> list[Any]:
        return [self._cell(column.name, cell(row, column.steps)) for column in self._columns]

    def _cell(self, name: str, value: Any) -> Any:
        if isinstance(value, str | list | dict):
            text = well_formed(value if isinstance(value, str) else to_json(value))
            if len(text) > MAX_CELL // 2 and (size := len(text.encode("utf-16-le")) // 2) > MAX_CELL:
                hint = f"add --rows {name}" if not isinstance(value, str) else "choose another format"
                raise ExtractionError(f"{name} has {size:,} characters, and a cell holds {MAX_CELL:,}; {hint}")
            return text
        if isinstance(value, timedelta):
            return to_text(value)
        if _is_exact(value):
            return float(value) if isinstance(value, Decimal) else value
        self.notes.add(f"the column {name} has numbers or dates that a sheet cannot hold exactly; those are text")
        return to_text(value)

    def check(self, old: Path) -> None:
        with closing(_read(old)) as rows:
            if (header := next(rows, [])) != self._names:
                raise other_columns(list(map(str, header)), self._names)

    @contextmanager
    def sink(self, destination: Destination) -> Iterator[Put]:
        import xlsxwriter

        with tempfile.TemporaryDirectory(prefix="w4f-") as folder:
            file = _Detachable(destination.file)
            book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
            sheets = _Sheets(book, self.record.name, self._names)
            try:
                if destination.old:
                    sheets.put(itertools.islice(_read(destination.old), 1, None))
                yield sheets.put
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None
            finally:
                file.detach()
                for sheet in book.worksheets():
                    sheet.row_data_fh.close()
        with zipfile.ZipFile(destination.file, "a") as archive:
            archive.comment = _MARK
        if len(book.worksheets()) > 1:
            self.notes.add(f"a sheet holds {MAX_ROWS:,} rows, so the results are on {len(book.worksheets())} sheets")


class _Detachable:
    """A file for XlsxWriter, whose ZIP archive stays open after a fault, and writes again when it is collected."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def detach(self) -> None:
        self._file = io.BytesIO()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


class _Sheets:
    """Rows that go on in a new sheet, under the same header, when one is full."""

    def __init__(self, book: Any, title: str, names: list[str]) -> None:
        self._book = book
        self._title = title[:_TITLE_CHARACTERS]
        if title.lower() == "history":  # Excel keeps this name for itself.
            self._title += "_"
        self._names = names
        self._bold = book.add_format({"bold": True})
        self._day = book.add_format({"num_format": "yyyy-mm-dd"})
        self._moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        # Fixes their numbers at 1, 2 and 3, by which `_read` knows them.
        for style in (self._bold, self._day, self._moment):
            style._get_xf_index()
        self._begin()

    def _begin(self) -> None:
        number = len(self._book.worksheets()) + 1
        self._sheet = self._book.add_worksheet(f"{self._title} {number}" if number > 1 else self._title)
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_column(0, len(self._names) - 1, 20)
        self._row = 0
        for at, name in enumerate(self._names):
            self._text(at, name, self._bold)

    def put(self, rows: Iterable[list[Any]]) -> None:
        for row in rows:
            if self._row + 1 == MAX_ROWS:
                self._begin()
            self._row += 1
            for at, value in enumerate(row):
                if isinstance(value, str):
                    self._text(at, value)
                elif isinstance(value, date):
                    style = self._moment if isinstance(value, datetime) else self._day
                    self._sheet.write_datetime(self._row, at, value, style)
                elif value is not None:
                    self._sheet.write(self._row, at, value)
            if all(value is None for value in row):
                self._sheet.write_blank(self._row, 0, None, self._bold)

    def _text(self, at: int, text: str, *style: Any) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own rich text, and write it into the sheet as XML.
            self._sheet.write_rich_string(self._row, at, text[:1], text[1:2], text[2:], *style)
        else:
            self._sheet.write_string(self._row, at, text, *style)


def _is_exact(value: Any) -> bool:
    if isinstance(value, datetime):
        return value.tzinfo is None and value.date() >= _FIRST_DAY and value.microsecond % 1000 == 0
    if isinstance(value, date):
        return value >= _FIRST_DAY
    if isinstance(value, int | Decimal):
        return abs(value) < 10**_DIGITS and Decimal(f"{float(value):.{_DIGITS}g}") == value
    return True


def _read(path: Path) -> Generator[list[Any], None, None]:
    """The header and the rows of a workbook that `sink` wrote."""
    from lxml import etree

    try:
        with zipfile.ZipFile(path) as book:
            parts = book.namelist()
            if book.comment != _MARK:
                raise OutputError("another program has saved it, and its formulas and formatting would be lost")
            for number in range(1, sum(name.startswith("xl/worksheets/sheet") for name in parts) + 1):
                with book.open(f"xl/worksheets/sheet{number}.xml") as sheet:
                    for _, row in etree.iterparse(sheet, tag=f"{_MAIN}row", resolve_entities=False):
                        if number == 1 or row.get("r") != "1":
                            yield _cells(row)
                        row.clear()
                        if (rows := row.getparent()) is not None and rows[0] is not row:
                            del rows[0]
    except (zipfile.BadZipFile, KeyError, etree.XMLSyntaxError):
        raise OutputError("it is not a workbook that w4fc wrote") from None


def _cells(row: Any) -> list[Any]:
    from xlsxwriter.utility import xl_cell_to_rowcol

    cells: list[Any] = []
    for each in row:
        cells += [None] * (xl_cell_to_rowcol(each.get("r"))[1] - len(cells))
        text = "".join(each.itertext())
        if each.get("t") == "inlineStr":
            cells.append(_ESCAPE.sub(lambda found: chr(int(found[1], 16)), text))
        elif not text or each.get("t") == "b":
            cells.append(text == "1" if text else None)
        elif each.get("s") in ("2", "3"):
            moment = _EPOCH + timedelta(milliseconds=round(float(text) * 86_400_000))
            cells.append(moment.date() if each.get("s") == "2" else moment)
        else:
            cells.append(float(text))
    return cells
