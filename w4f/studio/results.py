"""What the workbench shows of a draft and a page, as data for the browser."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import chain
from typing import Any

from ..hel import nodes as n
from ..hel.printer import show
from ..hel.vocabulary import TYPES
from ..nsl import schema
from ..nsl.errors import ExtractionError
from ..nsl.mapping import Mapper, Place
from ..nsl.plain import to_json, to_plain, to_text
from ..proof.glimpses import shorten
from ..proof.saved import indented
from .draft import Draft, FieldEntry, Hit, Run, choice_of
from .editing import learning, offers, patterns
from .editing.context import EditContext
from .editing.fields import leaf_type, match_of
from .editing.further_values import further_value
from .editing.proposals import is_proposable
from .editing.selections import selectable_text
from .editing.teachings import is_teachable
from .errors import without_flags
from .fills import Fills

MAX_ROWS = 500
MAX_CELL = 300
_MAX_CANDIDATES = 6
_MAX_SAMPLE = 2000
_MAX_DOCUMENT = 200_000


def outline(draft: Draft) -> dict[str, Any]:
    """What can be said of the spec without a page."""
    offset = _browser_offsets(draft.text)
    diagnostics = [
        {
            "span": [offset(each.span.start), offset(each.span.end)],
            "line": draft.source.position(each.span.start)[0],
            "message": without_flags(each.message),
            "hint": each.hint and without_flags(each.hint),
            "severity": each.severity,
        }
        for each in draft.diagnostics
    ]
    rules = [
        {
            "name": rule.name,
            "kind": rule.kind,
            "parameters": [{"name": each.name, "type": each.type, "default": each.default} for each in rule.parameters],
        }
        for rule in (() if draft.broken else draft.wrapper.rules.values())
    ]
    return {"broken": draft.broken, "diagnostics": diagnostics, "kinds": draft.kind_titles, "rules": rules}


def results(context: EditContext) -> dict[str, Any]:
    if context.kind is None:
        return {"kind": None, "fields": [], "tables": [], "proposable": is_proposable(context)}
    wrapper = context.draft.wrapper
    kind = wrapper.kind(context.draft.kind_name(context.title))
    shown: dict[str, Any] = {
        "kind": context.title,
        "tables": [],
        "dtd": kind.xml.dtd,
        "proposable": is_proposable(context),
    }
    run = None
    if context.page:
        try:
            run = context.run()
            mapper = Mapper(wrapper.classes, context.tree.page.base, why_missing=run.trace.why_missing)
            shown["tables"] = _tables(kind.schema, run, mapper)
            value = mapper.map(kind.schema, run.strings)
            shown["json"] = shorten(indented(to_plain(kind.schema, value)), _MAX_DOCUMENT)
            shown["xml"] = shorten(kind.xml.write(value), _MAX_DOCUMENT)
        except ExtractionError as error:
            shown["problem"] = without_flags(str(error))
    offset = _browser_offsets(context.draft.text)
    fills = Fills(context)
    shown["fields"] = [
        {
            **_field(context, entry, run.hits[names] if run else [], fills.texts(names)),
            "fill": fills.of(names) if context.page else None,
            "further": further_value(context, entry) if run else None,
            "span": list(map(offset, entry.field.span)),
        }
        for names, entry in context.entries.items()
    ]
    return shown


def candidates(context: EditContext, entry: FieldEntry) -> Iterator[dict[str, Any]]:
    """The field's own rule and the learner's others for the same marks, each with what it finds in the page."""
    if not entry.paths:
        return
    marks = learning.valid_marks(context, entry)
    context = context.isolated(entry)
    entry = context.entry(entry.names)
    others = learning.candidate_paths(context, entry.names, marks, entry.paths[0].value, entry.many)[:_MAX_CANDIDATES]
    trials = (learning.with_paths(context, entry, paths) for paths in others if paths != entry.paths)
    seen = set()
    for trial in chain([context], learning.consistent_trials(trials, entry.names, marks)):
        paths, hits = trial.entry(entry.names).paths, trial.hits(entry.names)
        key = _gist(show(choice_of(paths))), tuple(hit.text for hit in hits)
        if key in seen:
            continue
        seen.add(key)
        values = [trial.run().at(hit.position) for hit in hits[:3] if not entry.fork]
        texts = [shorten(each, 40) for each in values if isinstance(each, str)]
        yield {"path": show(choice_of(paths)), "found": len(hits), "values": texts}


def _gist(rule: str) -> str:
    """A rule without what only spells it otherwise: a last `.pcdata`, a second `css`, and the tag before a class."""
    joined = rule.replace(".pcdata.txt", ".txt").replace('").css("', " ")
    return re.sub(r'(?<=css\(")\w+(?=[.#])', "", joined)


def cell(value: object, limit: int | None = MAX_CELL) -> dict[str, Any]:
    """A plain value as a table shows it."""
    if value is None:
        return {"text": None}
    text = to_json(value) if isinstance(value, list | dict) else to_text(value)
    return {"text": shorten(text, limit or len(text)), "number": type(value) in (int, float, Decimal)}


def _field(context: EditContext, entry: FieldEntry, hits: list[Hit], texts: list[str]) -> dict[str, Any]:
    field = entry.field
    is_pattern = isinstance(field.choice.chains[0].head, n.Pattern)
    # The branches of a fork may be joined into one value, as an amount and its currency are.
    is_joined = field.type is not None and leaf_type(field.type).name in TYPES
    is_record = not is_joined and any(isinstance(node, n.Fork) for node in n.walk(field.choice))
    is_list = field.type.name in ("list", "dict") if field.type else entry.many or is_pattern
    leaf, part = leaf_type(field.type), match_of(entry)
    return {
        "names": entry.names,
        "shape": "pattern" if is_pattern else "record" if is_record else "value",
        "many": entry.many or is_pattern,
        "list": is_list,
        "teachable": is_teachable(context, entry),
        "type": leaf.name,
        "target": leaf.arguments[0].name if leaf.name == "Link" and leaf.arguments else None,
        "detail": leaf.detail.value if leaf.detail else "",
        "required": bool(field.type and (field.type.nonempty if is_list else not leaf.optional)),
        "pattern": patterns.describe(entry) if is_pattern else None,
        **offers.for_field(context, entry, hits, [] if is_record else texts),
        "match": part.pattern if part else "",
        "rule": show(field.choice),
        "path": show(choice_of(entry.paths)),
        "hits": [[context.tree.numbers[hit.node], hit.position] for hit in hits],
        "text": selectable_text(context.tree, entry, hits[0])[:_MAX_SAMPLE] if hits else "",
    }


def _tables(record: schema.Record, run: Run, mapper: Mapper) -> list[dict[str, Any]]:
    """A table for each list of records, and one of the page's other fields. A bad value is shown in its cell."""
    tables, others = [], []
    for at, field in enumerate(record.fields):
        place, value = Place(field.name, (at,), field.line), run.strings[at]
        if isinstance(field.type, schema.ListOf) and isinstance(item := field.type.item, schema.Record) and value:
            rows = [_row(item, each, place.item(row), mapper) for row, each in enumerate(value[:MAX_ROWS])]
            columns = [each.name for each in item.fields]
            tables.append({"name": field.name, "columns": columns, "rows": rows, "count": len(value)})
        else:
            others.append({"position": [at], "name": field.name, "cells": [_cell(field.type, value, place, mapper)]})
    if others:
        tables.insert(0, {"name": None, "columns": [], "rows": others, "count": len(others)})
    return tables


def _row(record: schema.Record, values: Any, place: Place, mapper: Mapper) -> dict[str, Any]:
    cells = [
        _cell(field.type, values[at] if values else None, Place(field.name, (*place.position, at), field.line), mapper)
        for at, field in enumerate(record.fields)
    ]
    return {"position": place.position, "cells": cells}


def _cell(type_: schema.Type, value: Any, place: Place, mapper: Mapper) -> dict[str, Any]:
    try:
        plain = to_plain(type_, mapper.map(type_, value, place))
    except ExtractionError as error:
        return {
            "text": shorten(value, MAX_CELL) if isinstance(value, str) else None,
            "error": without_flags(str(error)),
        }
    if isinstance(type_, schema.Scalar) and type_.name == "Money" and plain:
        return {"text": " ".join(to_text(each) for each in plain.values() if each is not None), "number": True}
    return cell(plain)


def _browser_offsets(text: str) -> Callable[[int], int]:
    """JavaScript counts a character beyond U+FFFF as two."""
    wide = [found.start() for found in re.finditer("[\U00010000-\U0010ffff]", text)]
    return lambda offset: offset + bisect_left(wide, offset)
