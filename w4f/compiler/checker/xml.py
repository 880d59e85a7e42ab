"""Fits XML templates to their kinds, and infers their DTDs."""

from __future__ import annotations

from collections.abc import Sequence

from ...hel import nodes as n
from ...hel.diagnostics import Report, respell
from ...nsl import schema, xml
from ...nsl.templates import Model, derive, dtd, is_written, record_model, xml_name


def check_xml(report: Report, spec: n.Spec, schemas: Sequence[schema.Record]) -> list[xml.XmlLayout]:
    """Each kind's document."""
    documents: dict[int, xml.XmlLayout] = {}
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
        template = binder.bind(binding.template, type_, present=is_written(type_))
        documents[kind] = xml.XmlLayout(template, dtd(template, binder.models), rule)
    return [documents.get(at) or derive(record) for at, record in enumerate(schemas)]


def _target(report: Report, spec: n.Spec, binding: n.Binding) -> tuple[int, int | None] | None:
    kinds = [kind.title for kind in spec.kinds]
    first, last = binding.target[0], binding.target[-1]
    if first.text not in kinds and first is not last:
        report.error(first, f"there is no page kind {first.text}", respell(first, first.text, kinds))
        return None
    kind = kinds.index(first.text) if first.text in kinds else 0
    if first is last and first.text in kinds:
        return kind, None
    rules = [rule.name.text for rule in spec.kinds[kind].rules if rule.name]
    if last.text not in rules:
        hint = respell(last, last.text, rules + kinds if first is last else rules)
        report.error(last, f"{kinds[kind]} has no rule {last.text}", hint)
        return None
    return kind, rules.index(last.text)


def _describe(type_: schema.Type) -> str:
    if isinstance(type_, schema.ListOf):
        return "a dict" if isinstance(type_, schema.DictOf) else "a list"
    return "a string" if isinstance(type_, schema.Scalar) else f"a record of {len(schema.members(type_))}"


class _Binder:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._places: dict[str, n.Template] = {}
        self.models: dict[str, Model] = {}

    def bind(self, written: n.Template, type_: schema.Type, present: bool = True) -> xml.Template:
        """Only a root is written when its value is not `present`."""
        name = written.name.text
        for each in filter(None, [written.name, written.attribute]):
            if xml_name(each.text) != each.text:
                self._report.error(each, f"{each.text} cannot be a name in XML")
        template: xml.Template
        if written.form == "(":
            template, model = self._group(written, type_, present)
        elif written.form.startswith("*"):
            template = self._many(written, type_)
            model = Model(f"({written.parts[0].name.text})*")
        else:
            if not isinstance(type_, schema.Scalar):
                hint = f"write .{name}*.Item" if isinstance(type_, schema.ListOf) else f"write .{name} ( .A # .B )"
                self._misfit(written, "a string", type_, hint)
            if written.form == "^":
                return xml.Attribute(name)
            attribute = written.attribute.text if written.attribute else None
            template = xml.Leaf(name, attribute)
            model = Model("EMPTY", ((attribute, present),)) if attribute else Model("(#PCDATA)")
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
                self._misfit(written, "a list of lists" if level else "a list", type_, "each * takes one level of list")
                return xml.Leaf(written.name.text)
            type_ = type_.item
        return xml.Many(written.name.text, self.bind(item, type_), depth)

    def _group(self, written: n.Template, type_: schema.Type, present: bool) -> tuple[xml.Template, Model]:
        if isinstance(type_, schema.Scalar) and type_.name == "Money":
            type_ = schema.money_parts(type_.optional)
        by_position = type(type_) is schema.ListOf
        members = schema.members(type_) * (len(written.parts) if by_position else 1)
        if isinstance(type_, schema.DictOf):
            self._misfit(written, "a record", type_, f"write .{written.name.text}*.Entry ( .Key # .Value )")
            return xml.Leaf(written.name.text), Model("EMPTY")
        if len(members) != len(written.parts):
            self._misfit(written, f"a record of {len(written.parts)}", type_, "templates bind by position")
            return xml.Leaf(written.name.text), Model("EMPTY")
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
        sure = [present and not by_position and is_written(member) for member in members]
        return xml.Group(written.name.text, parts), record_model(parts, sure)
