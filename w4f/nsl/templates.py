"""Content models and DTDs, and the XML template of a record that has none written."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from . import schema, xml

_START = (
    "A-Z_a-z\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u200c\u200d\u2070-\u218f\u2c00-\u2fef"
    "\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufffd\U00010000-\U000effff"
)


class Model(NamedTuple):
    content: str
    attributes: tuple[tuple[str, bool], ...] = ()


def is_written(type_: schema.Type) -> bool:
    return type_.nonempty if isinstance(type_, schema.ListOf) else not type_.optional


def xml_name(name: str) -> str:
    """The nearest name that XML allows."""
    first = "A-Z_a-z" if name.isascii() else _START
    name = re.sub(f"[^{first}0-9.\xb7\u0300-\u036f\u203f\u2040-]", "_", name)
    return name if re.match(f"[{first}]", name) and name != "xmlns" else "_" + name


def record_model(parts: Sequence[xml.Template], written: Sequence[bool]) -> Model:
    pairs = list(zip(parts, written, strict=True))
    attributes = tuple((part.name, sure) for part, sure in pairs if isinstance(part, xml.Attribute))
    children = [
        part.name if sure or isinstance(part, xml.Many) else f"{part.name}?"
        for part, sure in pairs
        if not isinstance(part, xml.Attribute)
    ]
    return Model(f"({', '.join(children)})" if children else "EMPTY", attributes)


def derive(record: schema.Record) -> xml.XmlLayout:
    root = xml_name(record.name)
    models = {root: Model("")}

    def parts(type_: schema.Type) -> tuple[tuple[xml.Template, ...], Model]:
        members = schema.members(type_)
        titles = type_.titles if isinstance(type_, schema.TupleOf) else ()
        if isinstance(type_, schema.Record):
            titles = tuple(each.name for each in type_.fields)
        found: list[xml.Template] = []
        for at, member in enumerate(members):
            found.append(element(titles[at] if titles else f"item{at + 1}", member, {each.name for each in found}))
        return tuple(found), record_model(found, list(map(is_written, members)))

    def element(title: str, type_: schema.Type, beside: set[str]) -> xml.Template:
        inner: tuple[xml.Template, ...] = ()
        if isinstance(type_, schema.Scalar):
            model = Model("(#PCDATA)")
        elif isinstance(type_, schema.ListOf):
            inner = (element(type_.item.name if isinstance(type_.item, schema.Record) else "item", type_.item, set()),)
            model = Model(f"({inner[0].name})*")
        else:
            inner, model = parts(type_)
        # A DTD has one content model for each name, so a second gets a number.
        name = xml_name(title)
        if name in beside or models.get(name, model) != model:
            numbered = map(f"{name}_{{}}".format, count(2))
            name = next(each for each in numbered if each not in beside and models.get(each, model) == model)
        models[name] = model
        if isinstance(type_, schema.Scalar):
            return xml.Leaf(name)
        return xml.Many(name, inner[0]) if isinstance(type_, schema.ListOf) else xml.Group(name, inner)

    inner, models[root] = parts(schema.as_written(record))
    template = xml.Group(root, inner)
    return xml.XmlLayout(template, dtd(template, models))


def dtd(root: xml.Template, models: dict[str, Model]) -> str:
    declarations: dict[str, str] = {}
    pending = [root]
    while pending:
        template = pending.pop()
        if isinstance(template, xml.Attribute) or template.name in declarations:
            continue
        name, (content, attributes) = template.name, models[template.name]
        declarations[name] = f"<!ELEMENT {name} {content}>\n" + "".join(
            f"<!ATTLIST {name} {attribute} CDATA {'#REQUIRED' if sure else '#IMPLIED'}>\n"
            for attribute, sure in attributes
        )
        if isinstance(template, xml.Many | xml.Group):
            pending += reversed(template.parts) if isinstance(template, xml.Group) else [template.item]
    return "".join(declarations.values())
