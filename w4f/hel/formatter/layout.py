"""Fits text into lines, after Wadler's "A prettier printer". It knows nothing of the language."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..diagnostics import display_width

LINE_WIDTH = 120
When: TypeAlias = Literal["always", "group", "needed"]


@dataclass(frozen=True)
class Break:
    """A place where a line ends: `always`, if its `group` does not fit on one, or if what follows has `needed` it.

    The new line is indented by `indent` more than the one on which the group began, and its first `hang` characters
    stand to the left of that. `blank` puts an empty line before it. Where the line goes on, `flat` is written.
    """

    when: When
    indent: int = 0
    hang: int = 0
    blank: bool = False
    flat: str = " "


@dataclass(frozen=True)
class CommentText:
    """Text that ends its line, and that never makes a line too long."""

    text: str


@dataclass(eq=False)
class TabStop:
    """Spaces that align what follows with the neighbouring lines that have a tab of the same `table`."""

    table: Hashable
    spaces: int = 0


class LineGroup:
    """Parts that stand on one line if they can."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts
        self.must_break: bool = any(map(must_break, parts))
        self.width: int = sum(map(_width, parts))
        # The width up to where the group would rather break than move to a new line, if there is such a place.
        self.head: int | None = None
        before = 0
        for part in parts:
            if isinstance(part, Break) and part.when != "needed":
                self.head = before
                break
            if isinstance(part, LineGroup) and part.head is not None:
                self.head = before + part.head
                break
            before += _width(part)


Part: TypeAlias = str | Break | CommentText | TabStop | LineGroup


def must_break(part: Part) -> bool:
    return part.must_break if isinstance(part, LineGroup) else isinstance(part, Break) and part.when == "always"


def render(group: LineGroup, indent: int = 0, column: int = 0) -> str:
    """The group as lines. It starts at `column`, on a line that is indented by `indent`."""
    # Only the lines can show which tabs are neighbours, so they are written twice.
    draft = _Writer(indent, column)
    draft.write(group)
    for run in draft.runs:
        widest = max(run.values())
        for tab, at in run.items():
            tab.spaces = widest - at
    final = _Writer(indent, column)
    final.write(group)
    return "".join(final.pieces)


def _width(part: Part) -> int:
    match part:
        case str():
            return display_width(part.partition("\n")[0])
        case Break():
            return len(part.flat)
        case LineGroup():
            return part.width
    return 0


def _widths_after(parts: Sequence[Part], last: int) -> list[int]:
    """For each part, the width of what must follow it on the same line."""
    widths = [last]
    for part in reversed(parts[1:]):
        if isinstance(part, Break):
            widths.append(0)
        elif isinstance(part, LineGroup) and part.head is not None:
            widths.append(part.head)
        else:
            widths.append(_width(part) + widths[-1])
    return widths[::-1]


class _Writer:
    def __init__(self, indent: int, column: int) -> None:
        self.pieces: list[str] = []
        # The tabs of neighbouring lines, each with its column.
        self.runs: list[dict[TabStop, int]] = []
        self._indent, self._column = indent, column
        # The number of the line, not counting those that hold only a comment.
        self._row = 0
        self._has_text = False
        self._last_tab: tuple[Hashable, int] | None = None

    def write(self, group: LineGroup, after: int = 0) -> None:
        if not group.must_break and self._column + group.width + after <= LINE_WIDTH:
            self._write_flat(group)
            return
        indent = self._indent
        for part, following in zip(group.parts, _widths_after(group.parts, after), strict=False):
            match part:
                case LineGroup():
                    self.write(part, following)
                case Break("needed") if self._column + len(part.flat) + following <= LINE_WIDTH:
                    self._text(part.flat)
                case Break():
                    self._new_line(indent + part.indent, part)
                case CommentText():
                    self.pieces.append(part.text)
                case TabStop():
                    self._tab(part)
                case str():
                    self._text(part)

    def _write_flat(self, group: LineGroup) -> None:
        for part in group.parts:
            match part:
                case LineGroup():
                    self._write_flat(part)
                case Break():
                    self._text(part.flat)
                case str():
                    self._text(part)

    def _text(self, text: str) -> None:
        self.pieces.append(text)
        self._has_text = True
        if "\n" in text:
            self._row += 1
            self._column = 0
        self._column += display_width(text.rpartition("\n")[2])

    def _new_line(self, indent: int, at: Break) -> None:
        self._row += self._has_text + at.blank
        self._has_text = False
        self._indent, self._column = indent, indent - at.hang
        self.pieces += ["\n\n" if at.blank else "\n", " " * self._column]

    def _tab(self, tab: TabStop) -> None:
        if self._last_tab != (tab.table, self._row - 1):
            self.runs.append({})
        self.runs[-1][tab] = self._column
        self._last_tab = (tab.table, self._row)
        self._text(" " * tab.spaces)
