"""Checks the arguments of `schema`, `prop`, `js` and `map`."""

from __future__ import annotations

import re
from dataclasses import replace

from ...hel import nodes as n
from ...hel.diagnostics import Report, nearest, rewrite
from ...hel.printer import quote, show
from ...nsl import text_maps
from ..schema_org import type_tree

# A name that is this like a known type is a slip. Any other may be a type that is newer than ours.
_SLIP = 0.8
_PROPERTY_PATH = re.compile(r"@?[^\W\d][\w:-]*(?:\.@?[^\W\d][\w:-]*)*")
_SCRIPT_NAME = re.compile(r"[\w$]+(?:\.[\w$-]+)*")
_MAP_WORDS = ("null", "true", "false")


def schema_type(report: Report, source: n.JsonLd) -> None:
    from ...runtime.extract.schema_org.graph import term  # Few specs need that package, which is slow to import.

    name = term(source.type)
    if name in type_tree():
        return
    message = f"schema.org has no type {quote(name)}"
    if near := nearest(name, type_tree(), _SLIP):
        meant = f'schema("{near}")'
        report.error(source, message, rewrite(source, show(replace(source, type=near)), f"did you mean {meant}?"))
    elif not name.isalnum():
        report.error(source, message, 'name one type, as in schema("Product")')
    else:
        report.warn(source, message, "only items of exactly this type are found")


def property_path(report: Report, path: n.Text) -> None:
    if not _PROPERTY_PATH.fullmatch(path.value):
        hint = 'write names with dots between them; prop goes through lists, and prop[*] "offers.price" gives all'
        report.error(path, f"{show(path)} is not a path of properties", hint)


def script_name(report: Report, name: n.Text) -> None:
    from ...runtime.extract.scripts import plain_name

    if not _SCRIPT_NAME.fullmatch(plain_name(name.value)) or len(name.value.split()) > 1:
        hint = 'write only the variable or the function, as in js "window.STATE" or js "dataLayer.push"'
        report.error(name, f"{show(name)} is not a name in a script", hint)


def text_map(report: Report, table: n.TextMap) -> None:
    if not table.entries:
        report.error(table, "this map is empty", 'it is written like map { "One": 1, *: 0 }')
    first: dict[str | None, n.MapEntry] = {}
    for entry in table.entries:
        key = text_maps.key(entry.key.value) if entry.key else text_maps.OTHER
        if first.setdefault(key, entry) is not entry:
            report.twice(entry, first[key], f"the key {show(entry.key) if entry.key else '*'}")
        if isinstance(entry.value, n.Name) and entry.value.text not in _MAP_WORDS:
            word = entry.value.text.lower().replace("none", "null")
            hint = rewrite(entry.value, word if word in _MAP_WORDS else quote(entry.value.text))
            report.error(entry.value, "a map gives a string, a number, true, false or null", hint)
