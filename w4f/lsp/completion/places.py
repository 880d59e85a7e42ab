"""What the tokens of a half-typed rule tell of the place where it stops."""

from __future__ import annotations

from collections.abc import Sequence

from ...hel.parser import Lexeme, Prefix
from ...hel.recovery import blanked
from ..page_words import Probe

_CLOSING = {"LPAR": ")", "CALL": ")", "_ENV": ")", "LSQB": "]", "LBRACE": "}"}
_PROBE_START = "EXTRACTION_RULES { probe = "


def open_brackets(tokens: Sequence[Lexeme]) -> list[int]:
    """The positions among the tokens of the brackets that are not closed, outermost first."""
    opened = []
    for at, token in enumerate(tokens):
        if token.type in _CLOSING:
            opened.append(at)
        elif token.text in _CLOSING.values() and opened:
            opened.pop()
    return opened


def headings(rule: Sequence[Lexeme]) -> list[Sequence[Lexeme]]:
    """The tokens of each field's name and type, with its `=` once that has been typed."""
    found = []
    for start, token in enumerate(rule):
        if start == 0 or token.type == "FIELD":
            end = next((at + 1 for at in range(start, len(rule)) if rule[at].type == "EQUAL"), len(rule))
            found.append(rule[start:end])
    return found


def probe(text: str, prefix: Prefix) -> Probe | None:
    """The rule up to its last call, made whole. It has no names or types, since its shape is not yet theirs.

    A call that does not look below a node has no probe.
    """
    rule = prefix.statement[:-1]
    if not rule or rule[-1].text not in (".", ".."):
        return None
    for heading in headings(rule):
        text = blanked(text, heading[0].start, heading[-1].start + 1)
    start = _PROBE_START + text[rule[0].start : rule[-1].start]
    closing = "".join(_CLOSING[rule[at].type] for at in reversed(open_brackets(rule)))
    return Probe(f'{start}.css("*").txt{closing}; }}', len(start))
