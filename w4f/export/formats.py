"""The formats by name. A format's module is imported when it is used."""

from __future__ import annotations

from importlib import import_module

from .base import Format

_CLASSES = {
    "jsonl": "jsons.JsonLines",
    "json": "jsons.JsonArray",
    "nsl": "jsons.NslLines",
    "xml": "xml.Xml",
    "csv": "delimited.Csv",
    "tsv": "delimited.Tsv",
    "xlsx": "xlsx.Workbook",
    "sqlite": "sqlite.Database",
    "sql": "sql.Script",
    "parquet": "parquet.Parquet",
    "rss": "rss.Feed",
    "list": "delimited.Values",
    "table": "table.TerminalTable",
}
FORMATS = tuple(_CLASSES)
ENDINGS = {f".{name}": name for name in FORMATS} | {".ndjson": "jsonl", ".db": "sqlite", ".sqlite3": "sqlite"}


def format_class(name: str) -> type[Format]:
    module, cls = _CLASSES[name].split(".")
    found: type[Format] = getattr(import_module(f".{module}", __package__), cls)
    return found
