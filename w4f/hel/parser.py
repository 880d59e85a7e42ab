"""Text to syntax tree. Lark's errors stop here, and only the formatter sees its trees."""

from __future__ import annotations

import re
import sys
from functools import cache
from importlib.resources import files
from itertools import takewhile
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput

from ..files import cache_folder
from . import nodes as n
from .builder import Builder
from .diagnostics import MAX_SPEC_BYTES, Report, Source
from .path_builder import span_of
from .recovery import SECTION_START, blanked, statement_start, without_fault
from .syntax_errors import explain
from .vocabulary import CALLS, OPERATORS, SECTIONS

MAX_NESTING = 24
_MAX_TREE_DEPTH = 120
_MAX_SYNTAX_ERRORS = 10
# A quotation mark that nothing closes before the end of the text.
_OPEN_STRING = re.compile(r"""(["'])(?:(?!\1)[^\\\n]|\\.?)*+\Z""")


class Lexeme(NamedTuple):
    """A token. Its `type` is the name of a terminal of the grammar."""

    type: str
    text: str
    start: int


class Prefix(NamedTuple):
    """The parser's state at the end of a half-typed text.

    `tokens` are those of the last section, and `statement` those of the statement under way. `accepted` are the
    terminals that may follow. If the text ends in a string, `open_string` is where its quotation mark stands.
    """

    tokens: list[Lexeme]
    statement: list[Lexeme]
    accepted: set[str]
    open_string: int | None = None

    @property
    def section(self) -> str:
        return self.tokens[0].text.upper() if self.tokens else ""


@cache
def _lark() -> Lark:
    grammar = files("w4f.grammars").joinpath("hel.lark").read_text(encoding="utf-8") + _word_terminals()
    return Lark(grammar, parser="lalr", start=["spec", "query"], propagate_positions=True, cache=_cache_file())


def _word_terminals() -> str:
    """The grammar's terminals for the words of the vocabulary."""
    operators = [f"{name}(?={word.followed_by})" if word.followed_by else name for name, word in OPERATORS.items()]
    calls = rf"%override CALL.2: /(?:{'|'.join(CALLS)})\s*\(/"
    return "\n".join(["", calls, rf"%override OPERATOR.2: /(?:{'|'.join(operators)})\b(?!-\w)/", ""])


def _cache_file() -> str | bool:
    """Where Lark keeps its tables between runs. It builds them again if the file is damaged or outdated."""
    folder = cache_folder()
    return str(folder / f"grammar-{sys.implementation.cache_tag}") if folder else False


def parse(text: str) -> n.Spec:
    """The syntax tree of a spec, or a `SpecError`."""
    report = Report(Source(text))
    spec = read_spec(report)
    report.raise_errors()
    assert spec is not None
    return spec


def parse_tree(text: str) -> tuple[list[Token], Tree[Token]]:
    """Every token of a text that `parse` accepts, and Lark's tree of them, for the formatter."""
    parser: Any = _lark().parse_interactive(text, "spec")
    tokens = list(parser.iter_parse())
    return tokens, parser.feed_eof(tokens[-1] if tokens else None)


def parse_query(source: Source) -> n.Field:
    """One HEL expression, with its WHERE if it has one, as a field without a name."""
    report = Report(source)
    query: n.Field = _read(report, "query")
    report.raise_errors()
    return query


def read_spec(report: Report) -> n.Spec | None:
    """The report's source as a tree, without the statements that have syntax errors. `None` if too little is left."""
    spec: n.Spec | None = _read(report, "spec")
    return spec


def _read(report: Report, start: str) -> Any:
    text = report.source.text
    if len(text.encode("utf-8", "replace")) > MAX_SPEC_BYTES:
        report.error(n.Span(0, 0), f"this spec is larger than the limit of {MAX_SPEC_BYTES // 1_000_000} MB")
        return None
    if unfit := re.search("[\0\ud800-\udfff]", text):
        report.error(n.Span(*unfit.span()), "this file is not UTF-8 text", "a spec is a text file; save it as UTF-8")
        return None
    parser: Any = _lark().parse_interactive(text, start)
    seen: list[Token] = []
    for _ in range(_MAX_SYNTAX_ERRORS):
        try:
            seen.extend(parser.iter_parse())  # What was read before an error stays in the list.
            tree = parser.feed_eof(seen[-1] if seen else None)
        except UnexpectedInput as error:
            at_end = getattr(getattr(error, "token", None), "type", None) == "$END"
            offset = len(text) if at_end else error.pos_in_stream or 0
            seen = [token for token in seen if (token.start_pos or 0) < offset]
            explain(report, text, offset, seen, parser.accepts())
            if start != "spec" or (rest := without_fault(text, offset, seen)) is None:
                return None
            text, begin = rest, statement_start(seen) or 0
            seen = [token for token in seen if (token.start_pos or 0) < begin]
            _go_back(parser, text, begin)
        else:
            return None if _too_deep(report, seen, tree) else Builder(report).build(tree)
    return None


def _go_back(parser: Any, text: str, begin: int) -> None:
    """Has the parser forget all from `begin` on, and read this text from there, so that no part is parsed twice."""
    states, values = parser.parser_state.state_stack, parser.parser_state.value_stack
    while values and span_of(values[-1] if isinstance(values[-1], Token) else values[-1].meta).start >= begin:
        states.pop()
        values.pop()
    parser.lexer_thread = _lark().parse_interactive(blanked(text, 0, begin), "spec").lexer_thread


def read_prefix(text: str) -> Prefix | None:
    """For completing a word that begins at the text's end. `None` in a comment, or after a fault of the statement."""
    cursor = len(text)
    if cursor > MAX_SPEC_BYTES:
        return None
    starts = [found.start() for found in SECTION_START.finditer(text)]
    # Some words are keywords only before a name, so one is put there.
    rest: str | None = blanked(text, 0, max(starts, default=0)) + "x"
    for _ in range(_MAX_SYNTAX_ERRORS):
        if rest is None or not rest.endswith("x"):
            break
        parser: Any = _lark().parse_interactive(rest, "spec")
        seen: list[Token] = []
        stop = cursor
        try:
            seen.extend(takewhile(lambda token: (token.end_pos or 0) <= cursor, parser.iter_parse()))
        except UnexpectedInput as error:
            stop = error.pos_in_stream or 0
            seen = [token for token in seen if (token.start_pos or 0) < stop]
        if stop == cursor or _OPEN_STRING.match(text, stop):
            gap = rest[(seen[-1].end_pos or 0) if seen else 0 : stop]
            return None if "//" in gap.rpartition("\n")[2] else _prefix(seen, parser.accepts(), stop, cursor)
        rest = without_fault(rest, stop, seen)
    return None


def _prefix(seen: list[Token], accepted: set[str], stop: int, cursor: int) -> Prefix:
    tokens = [Lexeme(token.type, str(token), token.start_pos or 0) for token in seen]
    section = max((at for at, token in enumerate(tokens) if token.type[1:] in SECTIONS), default=0)
    begin = statement_start(seen)
    statement = [] if begin is None else [token for token in tokens if token.start >= begin]
    return Prefix(tokens[section:], statement, accepted, stop if stop < cursor else None)


def _too_deep(report: Report, tokens: list[Token], tree: Tree[Token]) -> bool:
    message = f"this is nested more deeply than the limit of {MAX_NESTING} levels"
    depth = 0
    for token in tokens:
        if token.type in ("LPAR", "LBRACE", "LSQB", "CALL", "_ENV"):
            depth += 1
        elif token.type in ("RPAR", "RBRACE", "RSQB"):
            depth -= 1
        if depth > MAX_NESTING:
            report.error(n.Span(token.start_pos or 0, token.end_pos or 0), message)
            return True
    # NOT, list templates and pattern children nest without brackets.
    level = [tree]
    for _ in range(_MAX_TREE_DEPTH):
        level = [child for parent in level for child in parent.children if isinstance(child, Tree)]
    if level:
        start = getattr(level[0].meta, "start_pos", 0)
        report.error(n.Span(start, start + 1), message)
    return bool(level)
