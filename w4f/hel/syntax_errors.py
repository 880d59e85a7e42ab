"""Says in the user's terms why the text does not parse."""

from __future__ import annotations

import re
from itertools import pairwise

from lark import Token

from .diagnostics import Report, nearest, suggest
from .nodes import Span
from .vocabulary import OPERATORS, SOURCES, STEPS, VALUES, is_known_tag

_SECTIONS = ("EXTRACTION_RULES", "RETRIEVAL_RULES", "XML_MAPPING", "OPTIONS")
# What may be expected, in the order in which it is worth mentioning.
_EXPECTED = {
    "SEMICOLON": "';'",
    "RPAR": "')'",
    "RSQB": "']'",
    "RBRACE": "'}'",
    "HASH": "'#'",
    "EQUAL": "'='",
    "COLON": "':'",
    "NAME": "a name",
    "STRING": "a string",
    "REGEX": "a regex",
    "INTEGER": "a position",
    "NUMBER": "a number",
    "STAR": "'*'",
    "DOT": "a step",
    "OPERATOR": "an operator",
    "COMMA": "','",
    "MORETHAN": "'>'",
    "LBRACE": "'{'",
    "LPAR": "'('",
}
_CLOSERS = {"LPAR": "RPAR", "CALL": "RPAR", "_ENV": "RPAR", "LSQB": "RSQB", "LBRACE": "RBRACE"}
_WORD = re.compile(r"""\w+|"[^"\n]*"|'[^'\n]*'|->|.""", re.DOTALL)
_NEW_STATEMENT = re.compile(r"\w+\s*[:=]|\}|$")


def explain(report: Report, text: str, offset: int, seen: list[Token], accepted: set[str]) -> None:
    """Reports the fault at `offset`, given the tokens before it and the terminals that could have followed."""
    found = _WORD.match(text, offset)
    word = found[0] if found else ""
    last_end = seen[-1].end_pos or 0 if seen else 0
    here = Span(offset, offset + len(word)) if word else Span(last_end, last_end)
    if word in ('"', "'"):
        report.error(here, "this string is not closed on its line", f"end it with {word}; a line break is written \\n")
    elif word == "/" and "REGEX" in accepted:
        report.error(here, "this regex is not closed on its line", r"end it with /; a slash inside is written \/")
    elif word and word in "“”‘’„«»":
        report.error(here, f"{word} is a typographic quotation mark", "a string takes \" or '")
    elif "_EXTRACTION_RULES" in accepted:
        hint = suggest(word, _SECTIONS) if word != "#" else "a comment starts with //"
        report.error(here, f"expected a section, found {word!r}", hint)
    elif "SEMICOLON" in accepted and word != "" and _NEW_STATEMENT.match(text, offset):
        report.error(Span(last_end, last_end), "a ';' is missing here")
    elif accepted == {"OPERATOR"}:
        hint = suggest(word, OPERATORS) if word.isidentifier() else "branches of a fork are separated by #"
        report.error(here, f"expected an operator after the comma, found {_name(word)}", hint)
    else:
        expected = [label for terminal, label in _EXPECTED.items() if terminal in accepted][:4]
        expected = ["the end"] if "$END" in accepted else expected or ["something else"]
        wanted = " or ".join(filter(None, [", ".join(expected[:-1]), expected[-1]]))
        report.error(here, f"expected {wanted}, found {_name(word)}", _hint(report, text, offset, word, seen, accepted))


def _name(word: str) -> str:
    return repr(word) if word else "the end of the text"


def _hint(report: Report, text: str, offset: int, word: str, seen: list[Token], accepted: set[str]) -> str | None:
    if word == "#" or text.startswith("/*", offset):
        return "a comment starts with //; # separates the branches of a fork"
    if word in OPERATORS and "COMMA" in accepted:
        return f"an operator follows a comma: , {OPERATORS[word].example}"
    if "HASH" in accepted and (word == "." or _NEW_STATEMENT.match(text, offset)) and word not in ("", "}"):
        return "branches of a fork are separated by #"
    opened: list[int] = []
    for at, token in enumerate(seen):
        if token.type in _CLOSERS:
            opened.append(at)
        elif token.type in _CLOSERS.values() and opened:
            opened.pop()
    # The brackets of a misspelt call are read as a fork, which fails in them or just after them.
    calls = {**STEPS, **SOURCES, **VALUES}
    for name, bracket in pairwise(seen[-4:]):
        is_call = (name.type, bracket.type) == ("NAME", "LPAR") and not is_known_tag(name.lower())
        if is_call and (near := nearest(name, calls)):
            return f"did you mean {calls[near].example}?"
    if opened and word in ("", ";", "}", ")", "]") and _CLOSERS[seen[opened[-1]].type] in accepted:
        opener = seen[opened[-1]]
        return f"the '{opener}' on line {report.source.position(opener.start_pos or 0)[0]} is still open"
    return None
