"""Rows as SQL tables, with a child table for each list."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ..nsl.errors import ExtractionError
from ..nsl.schema import ListOf, Record, Scalar, Type, items_of
from .layout import Column, Steps, cell, columns
from .sql_names import SqliteNames

# A row's cells, and for each child table the rows that belong to it.
Nest: TypeAlias = "tuple[list[Any], list[list[Nest]]]"
SQL_TYPES = {
    "int": "INTEGER",
    "float": "REAL",
    "Decimal": "DECIMAL",
    "bool": "BOOLEAN",
    "date": "DATE",
    "datetime": "DATETIME",
}


@dataclass
class Relation:
    """A table has `_id` if it has children, and `_parent` and `_position` if it is a child."""

    name: str
    parent: str | None
    columns: list[Column] = field(default_factory=list)
    children: list[tuple[Steps, Relation]] = field(default_factory=list)
    last_id: int = 0

    @property
    def keys(self) -> list[str]:
        keys = ["_id"] if self.children else []
        if self.parent:
            keys += ["_parent", "_position"]
        return keys

    @property
    def names(self) -> list[str]:
        return [*self.keys, *(column.name for column in self.columns)]

    def tables(self) -> list[Relation]:
        """This table and all below it, parents first."""
        return [self, *(table for _, child in self.children for table in child.tables())]

    def create(self, types: Mapping[str, str] = SQL_TYPES, schema: str = "") -> str:
        whole = types["int"]
        keys = {
            "_id": f"{whole} PRIMARY KEY",
            "_parent": f'{whole} NOT NULL REFERENCES {quoted(self.parent or "")} ("_id")',
            "_position": f"{whole} NOT NULL",
        }
        parts = [f"{quoted(key)} {keys[key]}" for key in self.keys]
        parts += [f"{quoted(each.name)} {types.get(scalar(each).name, 'TEXT')}" for each in self.columns]
        return f"CREATE TABLE {schema}{quoted(self.name)} (\n  " + ",\n  ".join(parts) + "\n)"

    def nest(self, value: Any, convert: Callable[[Column, Any], Any]) -> Nest:
        cells = [convert(column, cell(value, column.steps)) for column in self.columns]
        if not self.children:
            return cells, []
        return cells, [[child.nest(each, convert) for each in items_of(cell(value, at))] for at, child in self.children]

    def by_table(self, nests: Sequence[Nest]) -> dict[str, list[list[Any]]]:
        """The `numbered` rows of each table."""
        rows = defaultdict(list)
        for name, row in self.numbered(nests):
            rows[name].append(row)
        return rows

    def numbered(self, nests: Sequence[Nest], parent: int | None = None) -> Iterator[tuple[str, list[Any]]]:
        """Each row with its keys and its table's name, parents first."""
        for position, (cells, lists) in enumerate(nests):
            keys = [] if parent is None else [parent, position]
            if self.children:
                self.last_id += 1
                keys.insert(0, self.last_id)
            yield self.name, keys + cells
            for (_, child), items in zip(self.children, lists, strict=True):
                yield from child.numbered(items, self.last_id)


def relations(record: Record, naming: SqliteNames) -> Relation:
    """The main table, with those of its lists below it."""

    def relation(name: str, parent: str | None, type_: Type) -> Relation:
        found = columns(type_, "" if isinstance(type_, Record) or getattr(type_, "titles", None) else "value")
        has_lists = any(isinstance(each.type, ListOf) for each in found)
        table = Relation(naming.table(name, has_key=has_lists), parent)
        for each in found:
            if isinstance(each.type, ListOf):
                title = f"{table.name}_{each.name.replace('.', '_')}"
                table.children.append((each.steps, relation(title, table.name, each.type.item)))
        plain = [each for each in found if isinstance(each.type, Scalar)]
        names = naming.unique([*table.keys, *(each.name for each in plain)])[len(table.keys) :]
        table.columns = [each._replace(name=name) for each, name in zip(plain, names, strict=True)]
        return table

    return relation(record.name, None, record)


def scalar(column: Column) -> Scalar:
    assert isinstance(column.type, Scalar)
    return column.type


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def int64(name: str, value: int) -> int:
    if not -(2**63) <= value < 2**63:
        raise ExtractionError(f"{name} is {value}, too large for a column of 64-bit integers; make it a str")
    return value
