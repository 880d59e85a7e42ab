"""A spec as an editor has it, and the editor's positions in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from ..hel import nodes as n
from ..hel.diagnostics import Report, Source
from ..hel.mentions import Mention, mentions
from ..hel.parser import read_spec
from ..hel.spans import Edit, Span


class Buffer:
    """One version of an open spec. `text` is as the editor sent it, and offsets point into `source.text`.

    The codec's own conversions are not used: they also end lines at a form feed and at U+2028, which editors do not.
    """

    def __init__(self, uri: str, text: str, version: int | None = None, codec: PositionCodec | None = None) -> None:
        self.uri, self.text, self.version = uri, text, version
        path = to_fs_path(uri)
        self.path = Path(path) if path and Path(path).name else None
        self.source = Source(text)
        self._units = (codec or PositionCodec()).client_num_units
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", self.source.text))]

    @cached_property
    def spec(self) -> n.Spec:
        """All of the spec that can be read."""
        return read_spec(Report(self.source)) or n.Spec()

    @cached_property
    def mentions(self) -> list[Mention]:
        return mentions(self.source.text, self.spec)

    def mention_at(self, offset: int) -> Mention | None:
        return next((each for each in self.mentions if each.span.start <= offset <= each.span.end), None)

    def position(self, offset: int) -> types.Position:
        line = bisect_right(self._line_starts, offset) - 1
        before = self.source.text[self._line_starts[line] : offset]
        return types.Position(line, self._margin(line) + self._units(before))

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line, or of the text, stands for that end."""
        text = self.source.text
        if position.line >= len(self._line_starts):
            return len(text)
        offset, units = self._line_starts[position.line], self._margin(position.line)
        while units < position.character and text[offset : offset + 1] not in ("\n", ""):
            units += self._units(text[offset])
            offset += 1
        return offset

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))

    def span(self, range_: types.Range) -> Span:
        return Span(self.offset(range_.start), self.offset(range_.end))

    def text_edit(self, edit: Edit) -> types.TextEdit:
        line_end = re.search(r"\r\n?|\n", self.text)
        new = edit.new.replace("\n", line_end[0]) if line_end else edit.new
        return types.TextEdit(self.range(Span(edit.start, edit.end)), new)

    def _margin(self, line: int) -> int:
        """The width of a byte-order mark, which some editors count and the source does not have."""
        return self._units("\ufeff") if line == 0 and self.text.startswith("\ufeff") else 0
