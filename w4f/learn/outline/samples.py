"""Runs the rules of an outline, so that only those are shown that give a value."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...hel.diagnostics import printable
from ...nsl.plain import to_json
from ...nsl.strings import leaves
from ...proof.glimpses import count, shorten
from ..induce.runner import RuleRunner
from ..pages.page_index import PageIndex
from .entries import OutlineEntry, Section

_LONGEST_SAMPLE = 80
# A longer rule would be broken into lines, and is no help in seeing a page.
_MAX_RULE = 200


def sampled(index: PageIndex, sections: Sequence[Section], most_lines: int) -> list[Section]:
    """The entries that give a value, each with a sample in its `note`. Those that cannot be shown are only counted."""
    tried = [[_trimmed(each, most_lines) for each in _showable(section.entries, most_lines)] for section in sections]
    results = RuleRunner((index,)).run([entry.whole_rule for entries in tried for entry in entries])
    values = {rule: own[index.scope].result for rule, own in results.items()}
    found = []
    for section, entries in zip(sections, tried, strict=True):
        # A rule that two sections have is shown in the first.
        kept = [own for entry in entries if (own := _with_sample(entry, values.pop(entry.whole_rule, None)))]
        found.append(section._replace(entries=kept, more=section.more + len(section.entries) - len(entries)))
    return found


def _showable(entries: Sequence[OutlineEntry], lines: int) -> list[OutlineEntry]:
    """The first entries, which have about twice as many lines as there is room for."""
    found = []
    room = 2 * lines
    for entry in entries:
        if room > 0 and len(entry.rule) <= _MAX_RULE and printable(entry.rule) == entry.rule:
            found.append(entry)
            room -= 1 + min(len(entry.fields), lines // 4)
    return found


def _trimmed(entry: OutlineEntry, lines: int) -> OutlineEntry:
    fields = _showable(entry.fields, lines // 2)
    return entry._replace(fields=fields, more=len(entry.fields) - len(fields))


def _with_sample(entry: OutlineEntry, value: Any) -> OutlineEntry | None:
    if not _has_text(value):
        return None
    if not entry.fields:
        return entry._replace(note=_note(value, entry.note))
    records = [record for record in value if record] if entry.many else [value]
    fields = []
    for at, field in enumerate(entry.fields):
        if filled := [record[at] for record in records if _has_text(record[at])]:
            share = f"in {len(filled)} of {len(records)}" if len(filled) < len(records) else ""
            fields.append(field._replace(note=_note(filled[0], share)))
    return entry._replace(fields=fields, note=count(len(records), "record") if entry.many else "")


def _has_text(value: Any) -> bool:
    return any(text and text.strip() for text in leaves(value))


def _note(value: Any, remark: str) -> str:
    """The beginning of a value as JSON, after a remark on it; for a list, by default its length."""
    if isinstance(value, list) and not remark:
        remark = count(len(value), "value")
    sample = shorten(to_json(value[:_LONGEST_SAMPLE]), _LONGEST_SAMPLE)
    return f"{remark}: {sample}" if remark else sample
