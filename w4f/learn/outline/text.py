"""Chooses the entries that fit into an outline's lines, and writes them as a spec."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...compiler.names import unused
from ...hel.diagnostics import display_width, printable
from ...hel.formatter import format_spec
from ...hel.formatter.layout import LINE_WIDTH
from ...proof.glimpses import count, shorten
from ..naming import field_name
from .entries import OutlineEntry, Section

# A record takes a line above its fields and one below, and is not shown with fewer fields than this.
_RECORD_LINES, _FIRST_FIELDS = 2, 3
# A section's next entry is worth as much as this many more fields of the entries before it.
_FIELDS_PER_ENTRY = 6
# A long name would push all its neighbours' rules to the right.
_MAX_NAME = 20
# However long a rule is, this much of its sample is shown.
_SHORTEST_SAMPLE = 36


class _Piece(NamedTuple):
    """An entry, or one more field of it. Those of the lowest `rank` are shown."""

    rank: float
    section: int
    entry: int
    fields: int
    lines: int


def outline_text(heading: str, sections: Sequence[Section], most_lines: int) -> str:
    pieces = sorted(_pieces(sections))
    room = most_lines
    while True:
        text = _spec(heading, sections, _chosen(pieces, room))
        # Titles, and rules that had to be broken, take lines too.
        excess = text.count("\n") - most_lines
        if excess <= 0 or room <= 1:
            return text
        room = max(1, room - excess)


def _pieces(sections: Sequence[Section]) -> Iterator[_Piece]:
    for section_at, section in enumerate(sections):
        rank = 0.0
        for at, entry in enumerate(section.entries):
            if not entry.fields:
                yield _Piece(rank, section_at, at, 0, 1)
                rank += section.fading
                continue
            first = min(len(entry.fields), _FIRST_FIELDS)
            yield _Piece(rank, section_at, at, first, _RECORD_LINES + first)
            for more in range(1, len(entry.fields) - first + 1):
                yield _Piece(rank + (rank + 1) * more / (2 * _FIELDS_PER_ENTRY), section_at, at, first + more, 1)
            rank += 1


def _chosen(pieces: Sequence[_Piece], room: int) -> dict[tuple[int, int], int]:
    """The entries to show, each with the number of its fields. The first is shown in any case."""
    chosen: dict[tuple[int, int], int] = {}
    for piece in pieces:
        room -= piece.lines
        if room < 0 and chosen:
            break
        chosen[piece.section, piece.entry] = piece.fields
    return chosen


def _spec(heading: str, sections: Sequence[Section], chosen: dict[tuple[int, int], int]) -> str:
    lines, left_out = [(" ", heading), ("EXTRACTION_RULES {", "")], []
    names: set[str] = set()
    for place, section in enumerate(sections):
        shown = [(entry, chosen[place, at]) for at, entry in enumerate(section.entries) if (place, at) in chosen]
        if shown:
            lines.append(("\n", section.title))
        for entry, fields in shown:
            lines += _rule_lines(entry, fields, names)
        if rest := len(section.entries) - len(shown) + section.more:
            left_out.append(count(rest, section.noun))
    lines.append(("}", ""))
    if left_out:
        lines.append((" ", f"Left out: {', '.join(left_out)}. --lines shows more."))
    # How much of a sample fits is known only once the rules are laid out.
    text = format_spec("\n".join(f"{code}//" if comment else code for code, comment in lines))
    comments = (printable(comment) for _, comment in lines if comment)
    return re.sub(r"(?m)^.*//$", lambda line: _with_comment(line[0], next(comments)), text)


def _rule_lines(entry: OutlineEntry, shown: int, names: set[str]) -> Iterator[tuple[str, str]]:
    """Each line of a rule, with its comment."""
    start = f"{_name(entry, names)} = {entry.rule}"
    if not entry.fields:
        yield f"{start};", entry.note
        return
    total = len(entry.fields) + entry.more
    share = f"{shown} of {total} fields" if shown < total else ""
    yield f"{start} (", ", ".join(filter(None, [entry.note, share]))
    own_names: set[str] = set()
    for at, field in enumerate(entry.fields[:shown]):
        yield f"{'#' if at else ''} {_name(field, own_names)} = {field.rule} ", field.note
    yield ");", ""


def _name(entry: OutlineEntry, taken: set[str]) -> str:
    """The last words of the entry's name, which as a rule say most."""
    words = list(dict.fromkeys(entry.name.split("_")))
    while len(words) > 1 and len("_".join(words)) > _MAX_NAME:
        del words[0]
    name = unused(field_name("_".join(words)[:_MAX_NAME]) or "value", taken)
    taken.add(name)
    return name


def _with_comment(line: str, comment: str) -> str:
    if line.strip() == "//":
        return f"{line} {comment}"
    room = LINE_WIDTH - display_width(line) - len(" ")
    remark = re.split(r'["[]', comment)[0]
    return f"{line} {shorten(comment, max(room, len(remark) + _SHORTEST_SAMPLE))}".rstrip()
