"""One XML document for many pages, with a DTD that fits it."""

from __future__ import annotations

import re
from pathlib import Path
from typing import BinaryIO

from lxml import etree

from ..nsl.plain import to_json
from ..nsl.schema import Record
from ..nsl.templates import derive, xml_name
from ..nsl.xml import prolog, xml_text
from .base import TextFormat, beginning, copy_to_tail, find_tail
from .layout import OutputError, Results, Row, cell, columns, distinct


class Xml(TextFormat):
    """Each row is its kind's own XML, and the caller's fields are attributes of that."""

    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self._document = results.xml or derive(Record("row", results.schema.fields))
        self._name, dtd = self._document.template.name, self._document.dtd
        extras = columns(Record("", (*results.leading, *results.trailing)))
        own = re.findall(rf"<!ATTLIST {re.escape(self._name)} (\S+)", dtd)
        names = distinct([*own, *(xml_name(each.name) for each in extras)])[len(own) :]
        self._attributes = [(name, each.steps) for name, each in zip(names, extras, strict=True)]
        dtd += "".join(f"<!ATTLIST {self._name} {name} CDATA #IMPLIED>\n" for name in names)
        self._root = distinct([*re.findall(r"<!ELEMENT (\S+)", dtd), "pages" if results.xml else "rows"])[-1]
        self._alone = prolog(self._name, dtd)
        self._among = prolog(self._root, f"<!ELEMENT {self._root} ({self._name})*>\n{dtd}") + f"<{self._root}>\n"
        self._single = results.single

    def encode(self, row: Row) -> str:
        element = self._document.element({field.name: row[field.name] for field in self.results.schema.fields})
        for name, steps in self._attributes:
            if (value := cell(row, steps)) is not None:
                element.set(name, xml_text(to_json(value) if isinstance(value, list) else value))
        return etree.tostring(element, encoding="unicode", pretty_print=True)

    def head(self) -> str:
        return "" if self._single else self._among

    def join(self, rows: list[str]) -> str:
        elements = "".join(rows)
        return self._alone + elements if self._single else elements

    def tail(self) -> str:
        return "" if self._single else f"</{self._root}>\n"

    def check(self, old: Path) -> None:
        start = beginning(old, len(self._among))
        if not start.startswith((self._among, self._alone)):
            raise OutputError("it has another DTD than these results, so it has other columns")
        name = re.escape((self._root if start == self._among else self._name).encode())
        with old.open("rb") as file:
            find_tail(file, rb"</%s>|<%s(?: [^<]*)?/>" % (name, name))

    def resume(self, old: BinaryIO, new: BinaryIO) -> None:
        if beginning(Path(old.name), len(self._among)) == self._among:
            copy_to_tail(old, new, b"</%s>" % re.escape(self._root.encode()))
        else:
            # One page's document becomes the first of many.
            for _ in range(self._alone.count("\n")):
                old.readline()
            new.write(self._among.encode())
            super().resume(old, new)
