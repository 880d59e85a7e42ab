"""Takes a statement with a syntax error out of the text, so that the parser can go on to the other faults."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lark import Token

from .vocabulary import SECTIONS

SECTION_START = re.compile(rf"^[ \t]*+(?:{'|'.join(SECTIONS)})\b\s*+[\w-]*+\s*+\{{", re.IGNORECASE | re.MULTILINE)
_REST_OF_STATEMENT = re.compile(r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|//.*|/[^/\n]+/|\\["']|[^;])*+;""")
# A line that begins like a statement, unless it is the first of a branch, or one that has only a closing brace.
_LATER_LINE = re.compile(r"(?<![(#])\n([ \t]*+)(?:[\w-]++[ \t]*+[:=](?![=~])|(\})[ \t]*+(?://.*)?$)", re.MULTILINE)
_INDENT = re.compile(r"[ \t]*")
_BLANK_LINES = re.compile(r"(?:[ \t]*+(?://.*+)?\n)*+")


def without_fault(text: str, offset: int, seen: Sequence[Token]) -> str | None:
    """The text with blanks in place of the statement that fails at `offset`. All else stays where it was.

    `seen` are the tokens before the fault. The result is `None` if it is not clear where the statement ends.
    """
    begin = statement_start(seen)
    if begin is None:
        return None if _open_braces(seen) else _without_stray_line(text, offset)
    first = next((token.start_pos or 0 for token in seen if (token.start_pos or 0) >= begin), offset)
    line = text.rfind("\n", 0, first) + 1
    semicolon = _REST_OF_STATEMENT.match(text, offset)
    end = semicolon.end() if semicolon else len(text)
    section = SECTION_START.search(text, max(line, begin), end)
    if (later := _next_statement(text, line, section.start() if section else end)) is not None:
        return blanked(text, begin, later)
    if semicolon and not section:
        return blanked(text, begin, end)
    # The block was never closed, or its brace goes with the statement.
    end = section.start() if section else end
    closing = "}" * _open_braces([token for token in seen if (token.start_pos or 0) < begin])
    if section and end - begin < len(closing):
        return None
    return text[:begin] + closing + blanked(text, begin, end)[begin + len(closing) :]


def statement_start(seen: Sequence[Token]) -> int | None:
    """Where the statement under way began: after the last semicolon, or the brace that opens its block."""
    start, depth, section = None, 0, ""
    for token in seen:
        if depth == 0 and token.type.endswith(("RULES", "OPTIONS", "MAPPING")):
            section = token.type
        home = 2 if section == "_RETRIEVAL_RULES" else 1
        depth += {"LBRACE": 1, "RBRACE": -1}.get(token.type, 0)
        if depth < home:
            start = None
        elif depth == home and token.type in ("LBRACE", "SEMICOLON"):
            start = token.end_pos
    return start


def blanked(text: str, start: int, end: int) -> str:
    """The text with spaces from `start` to `end`. Its lines stay."""
    return text[:start] + "\n".join(" " * len(line) for line in text[start:end].split("\n")) + text[end:]


def _open_braces(tokens: Sequence[Token]) -> int:
    types = [token.type for token in tokens]
    return types.count("LBRACE") - types.count("RBRACE")


def _next_statement(text: str, line: int, end: int) -> int | None:
    """Where, by its indent, the statement that starts on this `line` has ended without a semicolon."""
    indent = _INDENT.match(text, line)
    assert indent is not None
    for later in _LATER_LINE.finditer(text, line, end):
        closes_a_part = later[2] and later[1] and len(later[1]) == len(indent[0])
        if len(later[1]) <= len(indent[0]) and not closes_a_part:
            return later.start()
    return None


def _without_stray_line(text: str, offset: int) -> str | None:
    """For a word between the sections, such as the first letters of a new one."""
    start = text.rfind("\n", 0, offset) + 1
    end = text.find("\n", offset) + 1 or len(text)
    gap = _BLANK_LINES.match(text, end)
    assert gap is not None
    stands_alone = gap.end() == len(text) or SECTION_START.match(text, gap.end())
    return blanked(text, offset, end) if stands_alone and offset < end and not text[start:offset].strip() else None
