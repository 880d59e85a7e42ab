"""Fits written types to shapes, which gives each kind its schema and the spec its classes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from ...hel import nodes as n
from ...hel.diagnostics import Hint, Report, nearest, respell, rewrite, suggest
from ...hel.printer import quote, show
from ...hel.spans import Edit
from ...hel.vocabulary import CONTAINERS, TYPES
from ...nsl import schema
from ...nsl.dictionaries import dict_of
from ...nsl.epochs import EPOCHS, Epoch
from .. import names, shapes
from ..shapes import Member, Shape, describe
from . import embedded, locales

_GENERIC = [name for name, word in (CONTAINERS | TYPES).items() if word.generic]
_ANYTHING = schema.Scalar("str", optional=True)
_OTHER_WORDS = {"string": "str", "text": "str", "integer": "int", "number": "Decimal", "boolean": "bool"}
_OTHER_WORDS |= {"price": "Money", "currency": "Money", "duration": "timedelta", "timestamp": 'datetime("epoch")'}
_KEY_TYPES = ("str", "int", "float", "Decimal", "date", "datetime", "timedelta", "bool", "Url")


def signature(type_: schema.Type) -> schema.Type:
    """The type as Python sees it: without lines, notations and the need for an item."""
    match type_:
        case schema.Record(_, fields):
            bare = (schema.RecordField(each.name, each.attribute, signature(each.type)) for each in fields)
            return replace(type_, fields=tuple(bare))
        case schema.ListOf(item):
            return replace(type_, item=signature(item), nonempty=False)
        case schema.TupleOf(items):
            return replace(type_, items=tuple(map(signature, items)))
    return replace(type_, notation=None)


def _generic_hint(written: n.Type) -> str | Hint | None:
    """What to write for a type in square brackets that the language lacks, such as those of Python's `typing`."""
    name, inner = written.name.lower(), show(written.arguments[0])
    if name in ("optional", "union"):
        is_exact = name == "optional" and not written.arguments[0].optional
        return rewrite(written, f"{inner} | None") if is_exact else f"write {inner} | None"
    if name in ("map", "mapping"):
        return "write dict[str, str], with the types of its keys and values"
    if name in ("sequence", "iterable", "set", "array"):
        return rewrite(written.name_span, "list", f"write list[{inner}]")
    return respell(written.name_span, written.name, _GENERIC)


def _never_none(written: n.Type, reason: str) -> Hint:
    return rewrite(written, show(replace(written, optional=False)), f"leave | None out: {reason}")


def check_locale(report: Report, written: n.Text) -> bool:
    try:
        locales.numbers(written.value)
    except LookupError:
        report.error(written, f"there is no locale {quote(written.value)}", 'a locale is written "de" or "en_GB"')
        return False
    return True


class TypeChecker:
    """`classes` holds each class once, inner ones first."""

    def __init__(self, report: Report, spec: n.Spec, locale: str | None) -> None:
        self.report = report
        self.locale = locale
        self.kinds = [kind.title for kind in spec.kinds]
        self.classes: dict[str, schema.Record] = {}
        self._places: dict[str, n.Node] = {}
        # The spec's own names, which take the place of a type that gives way.
        self._own = {*self.kinds, *(each.name.text for each in spec.retrieval if isinstance(each, n.RetrievalRule))}
        self._giving_way: list[n.Type] = []
        nodes = list(n.walk(spec))
        self._rules = {node.name.span: node for node in nodes if isinstance(node, n.Field) and node.name}
        written = [node.name for node in nodes if isinstance(node, n.Type)]
        written += [each.name.text for each in spec.retrieval if isinstance(each, n.RetrievalRule)]
        self._written = {names.python_name(name) for name in (*self.kinds, *written)}

    def kind(self, kind: n.KindBlock, members: Sequence[Member]) -> schema.Record:
        record = self._declare(kind.name or kind, schema.Record(names.python_name(kind.title), self._fields(members)))
        for written in [each for each in self._giving_way if each.name in self._own or each.name in self.classes]:
            self._giving_way.remove(written)
            hint = f"for the language's type {written.name}, give the spec's own another name"
            if written.name in self.kinds:
                hint += f"; a link to such a page is Link[{written.name}]"
            self.report.error(written, f"{written.name} is this spec's own name, and not a type for a string", hint)
        return record

    def _fields(self, members: Sequence[Member]) -> tuple[schema.RecordField, ...]:
        named = [(member.name, member) for member in members if member.name]
        # A name that is Python's as it stands keeps it.
        taken = {name.text for name, _ in named if names.python_name(name.text) == name.text}
        fields = []
        for name, member in named:
            if (attribute := names.python_name(name.text)) != name.text:
                taken.add(attribute := names.unused(attribute, taken))
            type_ = self._fit(member.type, member.shape, name)
            fields.append(schema.RecordField(name.text, attribute, type_, self.report.line(name)))
        return tuple(fields)

    def _fit(self, written: n.Type | None, shape: Shape, field: n.Name) -> schema.Type:
        if written is None:
            return self._derived(shape, field)
        if isinstance(shape, shapes.String) and shape.leads_to:
            link = n.Type("Link", (n.Type(shape.leads_to),), optional=written.optional)
            if written != link:
                message = (
                    f"the type {show(written)} does not fit {field.text}: it calls a rule that gives {shape.leads_to}"
                )
                self.report.error(written, message, rewrite(written, show(link)))
                return _ANYTHING
        if written.nonempty and written.name not in ("list", "dict"):
            self.report.error(
                written, "only a list or a dict takes +", "a typed value is required unless it says | None"
            )
        if written.detail and not (written.name in TYPES and TYPES[written.name].detail):
            self.report.error(written.detail, f"{written.name} takes no locale or format")
        if written.arguments and written.name not in _GENERIC:
            self.report.error(written, f"{written.name} takes no […]", _generic_hint(written))
            return _ANYTHING
        if written.name == "list":
            return self._list(written, shape, field)
        if written.name == "dict":
            return self._dict(written, shape, field)
        is_class = isinstance(shape, shapes.RecordShape) and shape.names
        if written.name in TYPES and not (is_class and TYPES[written.name].gives_way):
            if isinstance(shape, shapes.List | shapes.RecordShape):
                self._misfit(written, shape, field)
            return self._scalar(written)
        if isinstance(shape, shapes.RecordShape) and written.name == "tuple" and not shape.names:
            if len(written.arguments) == len(shape.members):
                pairs = zip(written.arguments, shape.members, strict=True)
                return schema.TupleOf(tuple(self._fit(t, m.shape, field) for t, m in pairs), written.optional)
        elif isinstance(shape, shapes.RecordShape) and written.name != "tuple" and shape.names:
            record = schema.Record(names.python_name(written.name), self._fields(shape.members), written.optional)
            return self._declare(written, record)
        elif written.name != "tuple" and not isinstance(shape, shapes.List | shapes.RecordShape):
            near = _OTHER_WORDS.get(written.name.lower()) or nearest(written.name, TYPES)
            if near or isinstance(shape, shapes.String):
                hint = Hint(f"choose from {', '.join(TYPES)}")
                if near:
                    hint = rewrite(written.name_span, near, f"did you mean {near}?")
                self.report.error(written, f"{written.name} is not a type for a string", hint)
            return _ANYTHING
        self._misfit(written, shape, field)
        return _ANYTHING

    def _list(self, written: n.Type, shape: Shape, field: n.Name) -> schema.Type:
        if len(written.arguments) != 1:
            self.report.error(written, "list needs the type of its items", "write list[str]")
            return _ANYTHING
        if written.optional:
            self.report.error(written, "a list is never None", _never_none(written, "a missing list is empty"))
        if isinstance(shape, shapes.RecordShape) and not shape.names:
            items = [member.shape for member in shape.members]
        elif isinstance(shape, shapes.RecordShape | shapes.String):
            self._misfit(written, shape, field)
            return _ANYTHING
        else:
            items = [shape.item if isinstance(shape, shapes.List) else shape]
        fitted = [self._fit(written.arguments[0], item, field) for item in items]
        return schema.ListOf(fitted[0], written.nonempty)

    def _dict(self, written: n.Type, shape: Shape, field: n.Name) -> schema.Type:
        if len(written.arguments) != 2:
            self.report.error(written, "dict needs the types of its keys and values", "write dict[str, str]")
            return _ANYTHING
        key, value = written.arguments
        if written.optional:
            self.report.error(written, "a dict is never None", _never_none(written, "a missing dict is empty"))
        if key.optional:
            self.report.error(key, "a key is never None", _never_none(key, "an entry without a key is left out"))
        elif key.name not in _KEY_TYPES:
            hint = respell(key.name_span, key.name, _KEY_TYPES)
            self.report.error(key, f"{key.name} cannot be the type of a key", hint)
            return _ANYTHING
        entry = shape.item if isinstance(shape, shapes.List) else None
        if not (isinstance(entry, shapes.RecordShape) and len(entry.members) == 2):
            if shape is not shapes.FAULTY and entry is not shapes.FAULTY:
                message = f"the type {show(written)} does not fit {field.text}: it is {describe(shape)}"
                self.report.error(written, message, "a dict takes a list of pairs, as in tr[*] ( .th.txt # .td.txt )")
            return _ANYTHING
        for typed in filter(None, (member.type for member in entry.members)):
            self.report.error(typed, "the dict gives this branch its type", "leave the branch's own type out")
        first, second = (member.shape for member in entry.members)
        return dict_of(self._fit(key, first, field), self._fit(value, second, field), written.nonempty)

    def _misfit(self, written: n.Type, shape: Shape, field: n.Name) -> None:
        if isinstance(shape, shapes.List):
            hint = f"write list[{show(written)}], or pick one item with an index"
        elif isinstance(shape, shapes.RecordShape) and shape.names:
            hint = f"a record with names is typed by a name for its class, such as {names.class_name(field.text)}"
            if written.name == "list":
                hint += f"; for a list of them {self._how_to_repeat(field)}"
        elif isinstance(shape, shapes.RecordShape):
            hint = f"name its branches, or write tuple[{', '.join(['str'] * len(shape.members))}]"
        elif isinstance(shape, shapes.String):
            hint = f"for a list {self._how_to_repeat(field)}; for a tuple use a fork"
        else:
            return
        self.report.error(written, f"the type {show(written)} does not fit {field.text}: it is {describe(shape)}", hint)

    def _how_to_repeat(self, field: n.Name) -> str:
        for part in reversed(self._rules[field.span].choice.chains[0].tail if field.span in self._rules else ()):
            match part:
                case n.Operator(name="json", arguments=(n.Text() as query,), index=None):
                    return f"write {embedded.for_every_item(query)}"
        return "put [*] on the step that repeats"

    def _scalar(self, written: n.Type) -> schema.Scalar:
        if TYPES[written.name].gives_way:
            self._giving_way.append(written)
        kind = self._link(written) if written.name == "Link" else None
        return schema.Scalar(cast("schema.ScalarName", written.name), written.optional, self._notation(written), kind)

    def _notation(self, written: n.Type) -> object:
        """What reads the type, in the field's locale or format, or else in the spec's locale."""
        word, detail = TYPES[written.name], written.detail
        locale, numbers = self.locale, locales.numbers(self.locale)
        if word.detail == "locale" and detail and check_locale(self.report, detail):
            locale, numbers = detail.value, replace(locales.numbers(detail.value), trusts_json=False)
        match word.notation:
            case "numbers":
                return numbers
            case "prices":
                from . import locale_words  # Few specs need it, and it is slow to import.

                return replace(locale_words.prices(locale), numbers=numbers)
            case "dates" if detail and detail.value in EPOCHS:
                return Epoch(detail.value)
            case "dates":
                return replace(locales.dates(locale), format=self._format(detail) if detail else None)
            case "durations":
                from ...nsl.durations import is_format
                from . import locale_words

                if detail and not is_format(detail.value):
                    hint = 'it has some of %d, %H, %M and %S, in that order, as in "%H:%M"'
                    self.report.error(detail, f"{show(detail)} is not the format of a duration", hint)
                return replace(locale_words.durations(locale), format=detail.value if detail else None)
        return None

    def _format(self, written: n.Text) -> str:
        used = [found for found in re.findall("%(.?)", written.value) if found != "%"]
        has = set(used)
        hint = 'a format is written like "%d/%m/%Y"'
        if not used or used == ["s"]:
            self.report.error(written, f"{show(written)} is not a date's format", f'{hint}, "epoch" or "epoch_ms"')
        elif unknown := [each for each in used if not each or each not in "aAbBdfHIjmMpSyYz"]:
            self.report.error(written, f"%{unknown[0]} is not a directive that dates are read with", hint)
        elif not has & set("yY"):
            self.report.error(written, "this format has no year", "add %Y; nothing is taken from today's clock")
        elif len(has) < len(used) or len(has & set("bBm")) > 1:
            self.report.error(written, "this format has one part of the date twice", "%m is the month, %M the minute")
        elif has & set("dM") and not has & set("bBmj"):
            self.report.error(written, "this format has no month", "%m is the month, %M the minute")
        elif ("M" in has and not has & set("HI")) or ("I" in has) != ("p" in has):
            self.report.error(written, "this format cannot give the right hour", "write %H:%M, or %I:%M %p")
        return written.value

    def _link(self, written: n.Type) -> str | None:
        target = written.arguments[0] if len(written.arguments) == 1 else None
        if target is None or target != n.Type(target.name):
            self.report.error(written, "Link needs the kind of page that it leads to", f"write Link[{self.kinds[0]}]")
            return None
        if target.name not in self.kinds:
            hint = f"{suggest(target.name, self.kinds)}, or add EXTRACTION_RULES {target.name} {{ … }}"
            near = nearest(target.name, self.kinds)
            fix = Edit(*target.name_span, near) if near else None
            self.report.error(target, f"there is no page kind {target.name}", Hint(hint.replace("?,", ","), fix))
        return names.python_name(target.name)

    def _derived(self, shape: Shape, field: n.Name) -> schema.Type:
        if isinstance(shape, shapes.List):
            return schema.ListOf(self._derived(shape.item, field))
        if isinstance(shape, shapes.String) and shape.leads_to:
            return schema.Scalar("Link", optional=True, kind=names.python_name(shape.leads_to))
        if not isinstance(shape, shapes.RecordShape):
            return _ANYTHING
        if not shape.names:
            return schema.TupleOf(tuple(self._derived(each.shape, field) for each in shape.members), shape.optional)
        # A field may have any name, so a class that is called after it gives way to every other.
        fields, stem = self._fields(shape.members), names.class_name(field.text)
        if names.is_reserved(stem) or stem in self._written:
            stem += "Item"
        record, count = schema.Record(stem, fields, shape.optional), 1
        while record.name in self._written or self._clashes(record):
            count += 1
            record = replace(record, name=f"{stem}{count}")
        return self._declare(field, record)

    def _clashes(self, record: schema.Record) -> bool:
        other = self.classes.get(record.name, record)
        return signature(replace(other, optional=record.optional)) != signature(record)

    def _declare(self, at: n.Node, record: schema.Record) -> schema.Record:
        if names.is_reserved(record.name):
            self.report.error(at, f"the wrapper itself uses the name {record.name}", "choose another")
        elif self._clashes(record):
            hint = f"the other is on line {self.report.line(self._places[record.name])}; rename one"
            self.report.error(at, f"two different classes are called {record.name}", hint)
        self.classes.setdefault(record.name, record)
        self._places.setdefault(record.name, at)
        return record
