"""Parquet, with lists as its own nested types."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..nsl.errors import ExtractionError
from ..nsl.schema import DictOf, ListOf, Scalar, Type
from .base import Format, Put
from .destination import Destination
from .layout import Column, OutputError, Results, Row, cell, columns, other_columns, well_formed
from .relations import int64

_DIGITS, _PLACES = 38, 18
# Rows become columns a batch at a time, and batches a row group once they are this large.
_BATCH_ROWS = 500
_GROUP_BYTES = 16 * 2**20


class Parquet(Format):
    binary = True

    def __init__(self, results: Results) -> None:
        super().__init__(results)
        if find_spec("pyarrow") is None:
            raise OutputError('parquet needs the extra of that name: in the checkout, run pip install ".[parquet]"')
        self._columns = columns(self.record)
        self._inner: dict[int, list[Column]] = {}

    def encode(self, row: Row) -> list[Any]:
        return [self._value(each.name, each.type, cell(row, each.steps)) for each in self._columns]

    def _value(self, name: str, type_: Type, value: Any) -> Any:
        if value is None:
            return None
        if isinstance(type_, Scalar):
            return self._scalar(name, value)
        if isinstance(type_, DictOf):
            key_type, value_type = type_.item.items
            return [(self._value(name, key_type, key), self._value(name, value_type, value[key])) for key in value]
        if isinstance(type_, ListOf):
            return [self._value(name, type_.item, item) for item in value]
        if id(type_) not in self._inner:
            self._inner[id(type_)] = columns(type_)
        inner = self._inner[id(type_)]
        return tuple(self._value(f"{name}.{each.name}", each.type, cell(value, each.steps)) for each in inner)

    def _scalar(self, name: str, value: Any) -> Any:
        if isinstance(value, str):
            return well_formed(value)
        if isinstance(value, int):
            return int64(name, value)
        if isinstance(value, Decimal):
            whole, _, places = f"{value:f}".partition(".")
            places = places.rstrip("0")
            if len(whole.lstrip("-")) > _DIGITS - _PLACES or len(places) > _PLACES:
                limit = f"decimal({_DIGITS}, {_PLACES})"
                raise ExtractionError(f"{name} is {value:f}, which does not fit {limit}; make it a float or a str")
            return Decimal(f"{whole}.{places}")
        if isinstance(value, timedelta):
            int64(f"{name} in microseconds", value // timedelta(microseconds=1))
        if isinstance(value, datetime) and value.tzinfo:
            self.notes.add(f"the column {name} has times with an offset; Parquet gets them in UTC")
            try:
                return value.astimezone(UTC).replace(tzinfo=None)
            except OverflowError:
                raise ExtractionError(f"{name} is {value.isoformat()}, which is out of range in UTC") from None
        return value

    def _schema(self) -> Any:
        import pyarrow

        return pyarrow.schema([(each.name, _arrow(each.type)) for each in self._columns])

    def check(self, old: Path) -> None:
        import pyarrow.parquet

        try:
            has, wanted = pyarrow.parquet.read_schema(old), self._schema()
        except pyarrow.ArrowException:
            raise OutputError("it is not a Parquet file") from None
        if has.names != wanted.names:
            raise other_columns(has.names, wanted.names)

    def check_types(self, old: Path) -> None:
        import pyarrow.parquet

        has, wanted = pyarrow.parquet.read_schema(old), self._schema()
        if has.types != wanted.types:
            raise other_columns(*([f"{each.name}: {each.type}" for each in side] for side in (has, wanted)))

    @contextmanager
    def sink(self, destination: Destination) -> Iterator[Put]:
        import pyarrow.parquet

        schema = self._schema()
        rows: list[list[Any]] = []
        batches: list[Any] = []

        def flush(at_end: bool = False) -> None:
            if rows:
                batches.append(pyarrow.record_batch(list(zip(*rows, strict=True)), schema=schema))
                rows.clear()
            if batches and (at_end or sum(batch.nbytes for batch in batches) >= _GROUP_BYTES):
                writer.write_table(pyarrow.Table.from_batches(batches))
                batches.clear()

        def put(more: list[list[Any]]) -> None:
            rows.extend(more)
            if len(rows) >= _BATCH_ROWS:
                flush()

        with pyarrow.parquet.ParquetWriter(destination.file, schema) as writer:
            if destination.old:
                with pyarrow.parquet.ParquetFile(destination.old) as old:
                    for group in range(old.num_row_groups):
                        writer.write_table(old.read_row_group(group).cast(schema))
            yield put
            flush(at_end=True)


def _arrow(type_: Type) -> Any:
    import pyarrow

    if isinstance(type_, DictOf):
        return pyarrow.map_(*map(_arrow, type_.item.items))
    if isinstance(type_, ListOf):
        return pyarrow.list_(_arrow(type_.item))
    if not isinstance(type_, Scalar):
        return pyarrow.struct([(each.name, _arrow(each.type)) for each in columns(type_)])
    types = {
        "int": pyarrow.int64(),
        "float": pyarrow.float64(),
        "Decimal": pyarrow.decimal128(_DIGITS, _PLACES),
        "bool": pyarrow.bool_(),
        "date": pyarrow.date32(),
        "datetime": pyarrow.timestamp("us"),
        "timedelta": pyarrow.duration("us"),
    }
    return types.get(type_.name, pyarrow.string())
