"""Says in the user's terms why the text does not parse."""

from __future__ import annotations

import re
from itertools import pairwise

from lark import Token

from .diagnostics import Hint, Report, nearest, respell, rewrite
from .spans import Edit, Span
from .vocabulary import OPERATORS, SECTIONS, SOURCES, STEPS, VALUES, is_known_tag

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
# What other scrapers call our values. These are tags, so they parse as steps.
_MISTAKEN_VALUES = {
    "text": ("txt", "did you mean .txt?"),
    "html": ("src", "did you mean .src, which gives the node's HTML?"),
}
_CALL_EXAMPLE = 'a call is written like call feed( after = json "cursor" )'
_CLOSERS = {"LPAR": "RPAR", "CALL": "RPAR", "_ENV": "RPAR", "LSQB": "RSQB", "LBRACE": "RBRACE"}
_WORD = re.compile(r"""\w+|"[^"\n]*"|'[^'\n]*'|->|.""", re.DOTALL)
_TYPOGRAPHIC_STRING = re.compile(r"""[“”‘’„«»]([^“”‘’„«»"\\\n]*)[“”‘’«»"](?!\w)""")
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
        hint: Hint | None = Hint("a string takes \" or '")
        if string := _TYPOGRAPHIC_STRING.match(text, offset):
            hint = rewrite(Span(*string.span()), f'"{string[1]}"', "a string takes \" or '")
        report.error(here, f"{word} is a typographic quotation mark", hint)
    elif "_EXTRACTION_RULES" in accepted:
        hint = respell(here, word, SECTIONS) if word != "#" else rewrite(here, "//", "a comment starts with //")
        report.error(here, f"expected a section, found {word!r}", hint)
    elif "SEMICOLON" in accepted and word != "" and _NEW_STATEMENT.match(text, offset):
        report.error(Span(last_end, last_end), "a ';' is missing here", Hint("", Edit(last_end, last_end, ";")))
    elif accepted == {"OPERATOR", "_HTML"}:
        hint = _after_comma(text, offset, word, seen)
        report.error(here, f"expected an operator after the comma, found {_name(word)}", hint)
    else:
        expected = [label for terminal, label in _EXPECTED.items() if terminal in accepted][:4]
        expected = ["the end"] if "$END" in accepted else expected or ["something else"]
        wanted = " or ".join(filter(None, [", ".join(expected[:-1]), expected[-1]]))
        report.error(here, f"expected {wanted}, found {_name(word)}", _hint(report, text, offset, word, seen, accepted))


def mistaken_value(at: Span, name: str) -> Hint | None:
    """The hint for another scraper's name of a value."""
    return rewrite(at, *_MISTAKEN_VALUES[name]) if name in _MISTAKEN_VALUES else None


def _span(token: Token) -> Span:
    return Span(token.start_pos or 0, token.end_pos or 0)


def _name(word: str) -> str:
    return repr(word) if word else "the end of the text"


def _after_comma(text: str, offset: int, word: str, seen: list[Token]) -> Hint | None:
    """The hint for what stands after a comma and is no operator."""
    here, comma = Span(offset, offset + len(word)), next(_span(each) for each in reversed(seen) if each.type == "COMMA")
    starts_field = word.isidentifier() and _NEW_STATEMENT.match(text, offset)
    if word in OPERATORS and not starts_field:
        return Hint(f"it is written like {OPERATORS[word].example}")
    if word.isidentifier() and not starts_field and nearest(word, OPERATORS):
        return respell(here, word, OPERATORS)
    if (opener := _still_open(seen)) and opener.type == "LPAR" and word != ")":
        return rewrite(comma, " #", "branches of a fork are separated by #, not by a comma")
    if starts_field:
        return rewrite(comma, ";", "a rule ends with ';', not with a comma")
    return respell(here, word, OPERATORS) if word.isidentifier() else Hint("leave the comma out, or add an operator")


def _still_open(seen: list[Token]) -> Token | None:
    """The innermost bracket that has not been closed."""
    opened: list[Token] = []
    for token in seen:
        if token.type in _CLOSERS:
            opened.append(token)
        elif token.type in _CLOSERS.values() and opened:
            opened.pop()
    return opened[-1] if opened else None


def _call_hint(offset: int, word: str, seen: list[Token]) -> str | Hint | None:
    """The hint for a fault in a `call`, outside its branches."""
    types = [token.type for token in seen]
    if "_CALL" in types[-2:] or (types[-3:-2] == ["_CALL"] and types[-1] == "LPAR"):
        return _CALL_EXAMPLE
    opener = _still_open(seen)
    start = next((at for at, token in enumerate(seen) if token is opener), 0)
    if start < 2 or types[start - 2] != "_CALL":
        return None
    if word == ",":
        return rewrite(Span(offset, offset + 1), " #", "the arguments of a call are separated by #")
    if types[-1] == "NAME" and types[-2] in ("LPAR", "HASH"):
        return f"each argument has its name; {_CALL_EXAMPLE}"
    if word in ("+", "-", "*") or "COUNTED" in types[-3:]:
        return "only a parameter counts, and only upward, as in page = page + 1"
    return None


def _hint(
    report: Report, text: str, offset: int, word: str, seen: list[Token], accepted: set[str]
) -> str | Hint | None:
    if hint := _call_hint(offset, word, seen):
        return hint
    if word == "#" or text.startswith("/*", offset):
        return "a comment starts with //; # separates the branches of a fork"
    if word == ":" and [token.value for token in seen[-2:-1]] in (["."], [".."], ["->"]):
        local = re.match(r":[\w-]*", text[offset:])
        end = offset + local.end() if local else offset
        tag = f'tag("{seen[-1]}{text[offset:end]}")'
        return rewrite(Span(_span(seen[-1]).start, end), tag, f"a name with a prefix is written {tag}")
    if "STRING" in accepted and "STAR" in accepted and "NAME" not in accepted:
        return f"a key of a map stands in quotes: {OPERATORS['map'].example}"
    if word in OPERATORS and "COMMA" in accepted:
        end = _span(seen[-1]).end
        return rewrite(Span(end, end), ",", f"an operator follows a comma: , {OPERATORS[word].example}")
    if "HASH" in accepted and (word == "." or _NEW_STATEMENT.match(text, offset)) and word not in ("", "}"):
        return "branches of a fork are separated by #"
    if word in ("=", ":") and [token.type for token in seen[-2:]] == ["COMMA", "OPERATOR"]:
        return _after_comma(text, seen[-1].start_pos or 0, seen[-1], seen)  # A field that is called like an operator.
    # The brackets of a misspelt call are read as a fork, which fails in them or just after them.
    calls = {**STEPS, **SOURCES, **VALUES}
    for name, bracket in pairwise(seen[-4:]):
        if (name.type, bracket.type) == ("NAME", "LPAR") and word == ")" and name.lower() in _MISTAKEN_VALUES:
            return mistaken_value(Span(_span(name).start, offset + 1), name.lower())
        is_call = (name.type, bracket.type) == ("NAME", "LPAR") and not is_known_tag(name.lower())
        if is_call and (near := nearest(name, calls)):
            meant = f"did you mean {calls[near].example}?"
            return rewrite(_span(name), near, meant) if calls[near].is_call else meant
    if (opener := _still_open(seen)) and word in ("", ";", "}", ")", "]") and _CLOSERS[opener.type] in accepted:
        return f"the '{opener}' on line {report.source.position(opener.start_pos or 0)[0]} is still open"
    return None
