"""Names for tables and columns that a database accepts, and tells apart."""

from __future__ import annotations

from collections.abc import Sequence

from .layout import distinct

_SYSTEM_COLUMNS = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")
# PostgreSQL reads no more of a name than this.
_NAME_BYTES = 63
_INDEX_SUFFIX = "_pkey"


class SqliteNames:
    """Gives out the names of one set of tables. SQL ignores case, so names that differ only in that are numbered."""

    reserved_prefixes: tuple[str, ...] = ("sqlite",)

    def __init__(self) -> None:
        self.tables: list[str] = []

    def table(self, name: str, *, has_key: bool) -> str:
        if name.lower().startswith(self.reserved_prefixes):
            name = f"_{name}"
        self.tables.append(self.unique([*self.tables, name])[-1])
        return self.tables[-1]

    def unique(self, names: Sequence[str]) -> list[str]:
        return distinct(names, str.lower)


class PortableNames(SqliteNames):
    """Names that PostgreSQL takes too."""

    reserved_prefixes = ("sqlite", "pg_")

    def table(self, name: str, *, has_key: bool) -> str:
        name = super().table(name, has_key=has_key)
        if has_key:
            # The index of a primary key takes a name that a later table could have wanted.
            self.tables.append(_clipped(name, _NAME_BYTES - len(_INDEX_SUFFIX)) + _INDEX_SUFFIX)
        return name

    def unique(self, names: Sequence[str]) -> list[str]:
        taken: dict[str, str] = {}
        for name in names:
            candidate, number = name, 1
            while not candidate or candidate in _SYSTEM_COLUMNS or _as_read(candidate) in taken:
                number += 1
                suffix = f"_{number}"
                candidate = _clipped(name, _NAME_BYTES - len(suffix)) + suffix
            taken[_as_read(candidate)] = candidate
        return list(taken.values())


def as_stored(name: str) -> str:
    """What PostgreSQL keeps of a name."""
    return _clipped(name, _NAME_BYTES)


def _as_read(name: str) -> str:
    return as_stored(name).lower()


def _clipped(name: str, size: int) -> str:
    return name.encode()[:size].decode(errors="ignore")
