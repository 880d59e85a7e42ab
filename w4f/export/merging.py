"""Adds a run's rows to tables that have some, in SQL that SQLite and PostgreSQL both speak."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator, Sequence
from tempfile import TemporaryFile
from typing import Any

from ..nsl.errors import ExtractionError
from .layout import OutputError
from .relations import Nest, Relation, quoted

_BATCH = 1000


class Key:
    """The columns of the main table that a row is known by. There may be none."""

    def __init__(self, main: Relation, names: Sequence[str]) -> None:
        columns = [column.name for column in main.columns]
        if unknown := [name for name in names if name not in columns]:
            known = f"choose from {', '.join(columns)}" if columns else "it has only lists"
            hint = ", or give --rows for the items of a list" if main.children else ""
            raise OutputError(f"the key {unknown[0]} is no column of {main.name}; {known}{hint}")
        self.names = [*dict.fromkeys(names)]
        self._positions = [columns.index(name) for name in self.names]

    def of(self, nest: Nest) -> tuple[Any, ...]:
        return tuple(nest[0][position] for position in self._positions)

    def require(self, nest: Nest) -> Nest:
        """A row without its key would be added again by each run."""
        for name, value in zip(self.names, self.of(nest), strict=True):
            if value is None:
                raise ExtractionError(f"{name} is the key, and has no value")
        return nest


class Spool:
    """Keeps a run's rows on disk. Of several with one key, only the last comes out again."""

    def __init__(self, key: Key) -> None:
        self._key = key
        self._file = TemporaryFile()  # noqa: SIM115 - `close` closes it
        self._count = 0
        self._last: dict[tuple[Any, ...], int] = {}

    def put(self, nests: list[Nest]) -> None:
        for nest in nests:
            if self._key.names:
                self._last[self._key.of(nest)] = self._count
            pickle.dump(nest, self._file)
            self._count += 1

    def batches(self) -> Iterator[list[Nest]]:
        self._file.seek(0)
        for start in range(0, self._count, _BATCH):
            nests = [(at, pickle.load(self._file)) for at in range(start, min(start + _BATCH, self._count))]
            yield [nest for at, nest in nests if self._last.get(self._key.of(nest), at) == at]

    def close(self) -> None:
        self._file.close()


class Merge:
    """Copies rows from the tables that `fresh` names to those that `kept` names, in the caller's transaction.

    A row whose key is there already takes that row's values and lists, and leaves its `_id` and any other column.
    """

    def __init__(
        self,
        execute: Callable[[str], Any],
        main: Relation,
        key: Key,
        kept: Callable[[Relation], str],
        fresh: Callable[[Relation], str],
    ) -> None:
        self._execute = execute
        self._main = main
        self._key = [quoted(name) for name in key.names]
        self._kept = kept
        self._fresh = fresh
        self._same_key = " AND ".join(f"kept.{name} = fresh.{name}" for name in self._key)

    def run(self) -> None:
        main = self._main
        if self._key:
            self._update()
        last = {
            table.name: self._execute(f"SELECT coalesce(max(_id), 0) FROM {self._kept(table)}").fetchone()[0]
            for table in main.tables()
            if table.children
        }
        for table in main.tables():
            cells = {name: f"new.{quoted(name)}" for name in table.names}
            source = f"{self._fresh(table)} AS new"
            if table.children:
                cells["_id"] += f" + {last[table.name]:d}"
            if self._key and table is main:
                same_key = " AND ".join(f"kept.{name} = new.{name}" for name in self._key)
                source += f" LEFT JOIN {self._kept(main)} AS kept ON {same_key} WHERE kept.{self._key[0]} IS NULL"
            elif self._key and table.parent == main.name:
                cells["_parent"] = "kept._id"
                source += f" JOIN {self._fresh(main)} AS fresh ON fresh._id = new._parent"
                source += f" JOIN {self._kept(main)} AS kept ON {self._same_key}"
            elif table.parent:
                cells["_parent"] += f" + {last[table.parent]:d}"
            target = f"{self._kept(table)} ({', '.join(map(quoted, cells))})"
            self._execute(f"INSERT INTO {target} SELECT {', '.join(cells.values())} FROM {source}")

    def _update(self) -> None:
        main, key = self._main, ", ".join(self._key)
        known = f"{self._kept(main)} WHERE ({key}) IN (SELECT {key} FROM {self._fresh(main)})"
        if twice := self._execute(f"SELECT {key} FROM {known} GROUP BY {key} HAVING count(*) > 1").fetchone():
            raise OutputError(f"its table {main.name} has several rows with the key {', '.join(map(str, twice))}")
        self._delete_lists(main, known)
        values = ", ".join(f"{quoted(each.name)} = fresh.{quoted(each.name)}" for each in main.columns)
        source = f"{self._fresh(main)} AS fresh WHERE {self._same_key}"
        self._execute(f"UPDATE {self._kept(main)} AS kept SET {values} FROM {source}")

    def _delete_lists(self, table: Relation, rows: str) -> None:
        """`rows` is what follows FROM in a query for some of the table's rows."""
        for _, child in table.children:
            items = f"{self._kept(child)} WHERE _parent IN (SELECT _id FROM {rows})"
            self._delete_lists(child, items)
            self._execute(f"DELETE FROM {items}")
