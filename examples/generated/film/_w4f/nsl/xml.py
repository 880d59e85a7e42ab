"""XML templates as data, and the documents that they make of typed values."""

from __future__ import annotations

import dataclasses
import re
from dataclasses import dataclass
from typing import Any, TypeAlias

from .errors import ExtractionError
from .plain import to_text
from .schema import items_of

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Leaf:
    """`.T`, or with an attribute `.T!A`."""

    name: str
    attribute: str | None = None


@dataclass(frozen=True)
class Many:
    """`.T*item`; `depth` is the number of stars."""

    name: str
    item: Template
    depth: int = 1


@dataclass(frozen=True)
class Group:
    name: str
    parts: tuple[Template, ...]


Template: TypeAlias = Leaf | Many | Group


@dataclass(frozen=True)
class XmlLayout:
    """A kind's XML. `rule` is the position of the one rule that the template takes, if it does not take them all."""

    template: Template
    dtd: str
    rule: int | None = None

    def element(self, page: object) -> Any:
        """The root, as an lxml element. `page` is a kind's dataclass or its dictionary."""
        from lxml import etree  # type: ignore[import-untyped, unused-ignore]

        root = etree.Element(self.template.name)
        _fill(root, self.template, page if self.rule is None else _items(page)[self.rule])
        return root

    def write(self, page: object) -> str:
        from lxml import etree  # type: ignore[import-untyped, unused-ignore]

        body: str = etree.tostring(self.element(page), encoding="unicode", pretty_print=True)
        return prolog(self.template.name, self.dtd) + body


def prolog(root: str, dtd: str) -> str:
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE {root} [\n{dtd}]>\n'


def xml_text(value: object) -> str:
    return _FORBIDDEN.sub("\ufffd", to_text(value))


def _items(value: Any) -> list[Any]:
    if dataclasses.is_dataclass(value):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    return list(value.values() if isinstance(value, dict) else value or ())


def _fill(element: Any, template: Template, value: Any) -> None:
    match template:
        case Leaf(_, None) if value is not None:
            element.text = xml_text(value)
        case Many(_, item, depth):
            items = [value]
            for _ in range(depth):
                items = [inner for outer in items for inner in items_of(outer)]
            for each in items:
                _add(element, item, each)
        case Group(name, parts):
            items = _items(value)
            if len(items) > len(parts):
                raise ExtractionError(f"the XML template .{name} has {len(parts)} places for {len(items)} items")
            for at, part in enumerate(parts):
                _add(element, part, items[at] if at < len(items) else None)


def _add(parent: Any, template: Template, value: Any) -> None:
    is_absent = value is None or value == []
    if isinstance(template, Many):
        is_absent = False  # An empty list has its element.
    if is_absent:
        return
    parent.append(child := parent.makeelement(template.name))
    _fill(child, template, value)
