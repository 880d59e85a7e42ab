"""Finds a value inside a longer text, and writes a text as a regex."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from .texts import INVISIBLE, without_spaces

DIGITS = r"\d+(?:[.,]\d+)*"
NUMBER = re.compile(r"(?:(?<![\w.,])[-−])?\d+(?:[.,'’]\d+|\s\d{3}\b)*")
# Separators, and the boxes, ticks and pictographs with which pages mark the items of a list.
_EDGES = re.compile(r"[-:,;|–—·•/>»* \u25a0-\u27bf\ufe0f\U0001f300-\U0001faff]*")
_LONGEST_TEXT = 5000


class Substring(NamedTuple):
    """A part of a text, by its offsets."""

    text: str
    start: int
    end: int

    @property
    def before(self) -> str:
        return self.text[: self.start].strip()

    @property
    def value(self) -> str:
        return self.text[self.start : self.end].strip()

    @property
    def after(self) -> str:
        return self.text[self.end :].strip()

    @property
    def is_bare(self) -> bool:
        """Whether nothing but a separator or an ornament stands around the value."""
        return _EDGES.fullmatch(self.before + self.after) is not None


def escaped(text: str) -> str:
    """A pattern for just this text, loose about whitespace."""
    marked = re.sub(r"[\\^$.|?*+()\[\]{}/]", r"\\\g<0>", text)
    spaced = re.sub(r"\s+", r"\\s*", marked)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in spaced)


def generalised(text: str) -> str:
    """As `escaped`, with any number where the text has one."""
    pattern = r"[\d.,]+".join(map(escaped, re.split(DIGITS, text)))
    # Without a space that must be there, a run of figures could be cut into two numbers at any place, which is slow.
    return pattern.replace(r"]+\s*[", r"]+\s+[")


def substrings(text: str, value: str) -> list[Substring]:
    """The occurrences in a text of a value, given without spaces, other than inside a word or a number."""
    if len(value) > _LONGEST_TEXT or not text.isascii() and not unicodedata.is_normalized("NFC", text):
        return [Substring(text, 0, len(text))] if without_spaces(text) == value else []
    places = [at for at, c in enumerate(text) if not c.isspace() and c not in INVISIBLE]
    found: list[Substring] = []
    flat, at = without_spaces(text), -1
    while value and len(found) < 5 and (at := flat.find(value, at + 1)) >= 0:
        start, end = places[at], places[at + len(value) - 1] + 1
        if not (_joined(text, start) or _joined(text, end)):
            found.append(Substring(text, start, end))
    return found


def _joined(text: str, at: int) -> bool:
    """Whether an offset is inside a word or a number."""
    pair = text[max(at - 1, 0) : at + 1]
    if len(pair) < 2 or at == 0 or any(unicodedata.east_asian_width(c) == "W" for c in pair):
        return False
    in_figure = any(re.fullmatch(r"\d[.,]\d", text[max(start, 0) : start + 3]) for start in (at - 2, at - 1))
    return in_figure or pair.isdigit() or (pair.isalpha() and not (pair[0].islower() and pair[1].isupper()))
