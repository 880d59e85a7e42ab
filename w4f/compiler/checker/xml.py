"""Fits XML templates to kinds, derives those that are not written, and infers the DTD."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...hel import nodes as n
from ...hel.diagnostics import Report, suggest
from ...nsl import schema, xml
from .. import names

_START = (
    "A-Z_a-z\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u200c\u200d\u2070-\u218f\u2c00-\u2fef"
    "\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufffd\U00010000-\U000effff"
)


class _Model(NamedTuple):
    content: str
    attributes: tuple[tuple[str, bool], ...] = ()


def check_xml(report: Report, spec: n.Spec, schemas: Sequence[schema.Record]) -> list[xml.Document]:
    """Each kind's document."""
    documents: dict[int, xml.Document] = {}
    first: dict[int, n.Binding] = {}
    for binding in spec.bindings:
        if (target := _target(report, spec, binding)) is None:
            continue
        kind, rule = target
        if first.setdefault(kind, binding) is not binding:
            report.twice(binding, first[kind], f"a template for {spec.kinds[kind].title}")
            continue
        if binding.template.form == "^":
            report.error(binding.template, "an attribute cannot be the root of a document")
        binder = _Binder(report)
        type_ = schemas[kind] if rule is None else schemas[kind].fields[rule].type
        template = binder.bind(binding.template, type_, present=_is_written(type_))
        documents[kind] = xml.Document(template, _dtd(template, binder.models), rule)
    return [documents.get(at) or _derived(record) for at, record in enumerate(schemas)]


def _target(report: Report, spec: n.Spec, binding: n.Binding) -> tuple[int, int | None] | None:
    kinds = [kind.title for kind in spec.kinds]
    first, last = binding.target[0], binding.target[-1]
    if first.text not in kinds and first is not last:
        report.error(first, f"there is no page kind {first.text}", suggest(first.text, kinds))
        return None
    kind = kinds.index(first.text) if first.text in kinds else 0
    if first is last and first.text in kinds:
        return kind, None
    rules = [rule.name.text for rule in spec.kinds[kind].rules if rule.name]
    if last.text not in rules:
        hint = suggest(last.text, rules + kinds * (first is last))
        report.error(last, f"{kinds[kind]} has no rule {last.text}", hint)
        return None
    return kind, rules.index(last.text)


def _is_written(type_: schema.Type) -> bool:
    return type_.nonempty if isinstance(type_, schema.ListOf) else not type_.optional


def _xml_name(name: str) -> str:
    if name.isascii():
        return name
    name = re.sub(f"[^{_START}0-9.\xb7\u0300-\u036f\u203f\u2040-]", "_", name)
    return name if re.match(f"[{_START}]", name) else "_" + name


def _describe(type_: schema.Type) -> str:
    if isinstance(type_, schema.ListOf):
        return "a list"
    return "a string" if isinstance(type_, schema.Scalar) else f"a record of {len(schema.members(type_))}"


def _record_model(parts: Sequence[xml.Template], written: Sequence[bool]) -> _Model:
    pairs = list(zip(parts, written, strict=True))
    attributes = tuple((part.name, sure) for part, sure in pairs if isinstance(part, xml.Attribute))
    children = [
        part.name + "?" * (not sure and not isinstance(part, xml.Many))
        for part, sure in pairs
        if not isinstance(part, xml.Attribute)
    ]
    return _Model(f"({', '.join(children)})" if children else "EMPTY", attributes)


class _Binder:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._places: dict[str, n.Template] = {}
        self.models: dict[str, _Model] = {}

    def bind(self, written: n.Template, type_: schema.Type, present: bool = True) -> xml.Template:
        """Only a root is written when its value is not `present`."""
        name = written.name.text
        for each in filter(None, [written.name, written.attribute]):
            if _xml_name(each.text) != each.text or each.text == "xmlns":
                self._report.error(each, f"{each.text} cannot be a name in XML")
        template: xml.Template
        if written.form == "(":
            template, model = self._group(written, type_, present)
        elif written.form.startswith("*"):
            template = self._many(written, type_)
            model = _Model(f"({written.parts[0].name.text})*")
        else:
            if not isinstance(type_, schema.Scalar):
                hint = f"write .{name}*.Item" if isinstance(type_, schema.ListOf) else f"write .{name} ( .A # .B )"
                self._misfit(written, "a string", type_, hint)
            if written.form == "^":
                return xml.Attribute(name)
            attribute = written.attribute.text if written.attribute else None
            template = xml.Leaf(name, attribute)
            model = _Model("EMPTY", ((attribute, present),)) if attribute else _Model("(#PCDATA)")
        other = self._places.setdefault(name, written)
        if self.models.setdefault(name, model) != model:
            hint = f"the other is on line {self._report.line(other)}; rename one"
            self._report.error(written.name, f"the element {name} has two different content models", hint)
        return template

    def _misfit(self, written: n.Template, takes: str, type_: schema.Type, hint: str | None = None) -> None:
        message = f"the template .{written.name.text} takes {takes}, but the value is {_describe(type_)}"
        self._report.error(written.name, message, hint)

    def _many(self, written: n.Template, type_: schema.Type) -> xml.Template:
        item, depth = written.parts[0], len(written.form)
        if item.form == "^":
            self._report.error(item, "an attribute cannot be repeated", f"write .Item!{item.name.text}")
        for level in range(depth):
            if not isinstance(type_, schema.ListOf):
                self._misfit(written, "a list" + " of lists" * bool(level), type_, "each * takes one level of list")
                return xml.Leaf(written.name.text)
            type_ = type_.item
        return xml.Many(written.name.text, self.bind(item, type_), depth)

    def _group(self, written: n.Template, type_: schema.Type, present: bool) -> tuple[xml.Template, _Model]:
        by_position = isinstance(type_, schema.ListOf)
        members = schema.members(type_) * (len(written.parts) if by_position else 1)
        if len(members) != len(written.parts):
            self._misfit(written, f"a record of {len(written.parts)}", type_, "templates bind by position")
            return xml.Leaf(written.name.text), _Model("EMPTY")
        first: dict[str, n.Template] = {}
        fields = [field.name.casefold() for field in type_.fields] if isinstance(type_, schema.Record) else []
        for at, part in enumerate(written.parts):
            name = part.name.text
            if first.setdefault(name, part) is not part:
                self._report.twice(part.name, first[name], f"in this record the name {name}")
            if name.casefold() in fields and name.casefold() != fields[at]:
                message = f".{name} takes the field {fields[at]}, not {name.casefold()}"
                self._report.warn(part.name, message, "templates bind by position; put them in the fields' order")
        parts = tuple(self.bind(part, member) for part, member in zip(written.parts, members, strict=True))
        sure = [present and not by_position and _is_written(member) for member in members]
        return xml.Group(written.name.text, parts), _record_model(parts, sure)


def _derived(record: schema.Record) -> xml.Document:
    root = _xml_name(record.name)
    models = {root: _Model("")}

    def parts(type_: schema.Type) -> tuple[tuple[xml.Template, ...], _Model]:
        members = schema.members(type_)
        titles = [each.name for each in type_.fields] if isinstance(type_, schema.Record) else []
        found: list[xml.Template] = []
        for at, member in enumerate(members):
            found.append(derive(titles[at] if titles else f"item{at + 1}", member, {each.name for each in found}))
        return tuple(found), _record_model(found, list(map(_is_written, members)))

    def derive(title: str, type_: schema.Type, beside: set[str]) -> xml.Template:
        inner: tuple[xml.Template, ...] = ()
        if isinstance(type_, schema.Scalar):
            model = _Model("(#PCDATA)")
        elif isinstance(type_, schema.ListOf):
            inner = (derive(type_.item.name if isinstance(type_.item, schema.Record) else "item", type_.item, set()),)
            model = _Model(f"({inner[0].name})*")
        else:
            inner, model = parts(type_)
        # A DTD has one content model for each name, so a second gets a number.
        name = _xml_name(title)
        if name in beside or models.get(name, model) != model:
            name = names.unused(name, beside | {other for other, its in models.items() if its != model})
        models[name] = model
        if isinstance(type_, schema.Scalar):
            return xml.Leaf(name)
        return xml.Many(name, inner[0]) if isinstance(type_, schema.ListOf) else xml.Group(name, inner)

    inner, models[root] = parts(record)
    template = xml.Group(root, inner)
    return xml.Document(template, _dtd(template, models))


def _dtd(root: xml.Template, models: dict[str, _Model]) -> str:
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
