"""The results of the page in view as a file: a whole document as its view has it, or one of the tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from flask import Response

from ..export import Output, Results, Writer
from ..nsl.plain import to_plain
from ..nsl.schema import ListOf, Record
from ..proof.saved import indented
from . import downloads
from .errors import Refusal
from .workbench import Payload, Workbench


def export(bench: Workbench, payload: Payload) -> Response:
    """`rows` names a list of records. `columns` has pairs: a column of the file, and the field that fills it."""
    context, format_ = bench.edit_context(payload), payload["format"]
    wrapper = context.draft.wrapper
    kind = wrapper.kind(context.draft.kind_name(context.title))
    rows = None if format_ in ("nsl", "xml", "dtd") else payload.get("rows")
    stem = rows or Path(payload.get("name") or "page").stem
    if format_ == "dtd":
        return downloads.attachment(kind.xml.dtd, f"{stem}.dtd")
    value = wrapper.typed(context.tree.page, kind)
    if format_ == "xml":
        return downloads.attachment(kind.xml.write(value), f"{stem}.xml")
    record, page = kind.schema, to_plain(kind.schema, value)
    if format_ == "json" and rows is None:
        return downloads.attachment(indented(page) + "\n", f"{stem}.json")
    if columns := dict(payload.get("columns", ())):
        record, page = _table(record, page, rows, columns)

    def write(path: Path) -> None:
        with Writer(Results(record), Output(path, format_, rows)) as writer:
            writer.write(context.run().strings if writer.takes_nsl else page)

    return downloads.written(bench.folder, stem, format_, write)


def _table(record: Record, page: Any, rows: str | None, columns: Mapping[str, str]) -> tuple[Record, Any]:
    """The type and the value of a page that holds nothing but these columns, of the list `rows` or else its own."""
    if rows is None:
        return _with_columns(record, columns), _cells(page, columns)
    for field in record.fields:
        if field.name == rows and isinstance(field.type, ListOf) and isinstance(field.type.item, Record):
            only = replace(field, type=ListOf(_with_columns(field.type.item, columns)))
            return replace(record, fields=(only,)), {rows: [item and _cells(item, columns) for item in page[rows]]}
    raise Refusal(f"The spec has no list {rows} any more.")


def _with_columns(record: Record, columns: Mapping[str, str]) -> Record:
    fields = {field.name: field for field in record.fields}
    if missing := [name for name in columns.values() if name not in fields]:
        raise Refusal(f"The spec has no field {missing[0]} any more.")
    return replace(record, fields=tuple(replace(fields[name], name=column) for column, name in columns.items()))


def _cells(row: Mapping[str, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    return {column: row[name] for column, name in columns.items()}
