"""Text to syntax tree. Lark's errors stop here, and only the formatter sees its trees."""

from __future__ import annotations

import re
import sys
from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from ..files import cache_folder
from . import nodes as n
from .builder import Builder
from .diagnostics import MAX_SPEC_BYTES, Report, Source
from .syntax_errors import explain
from .vocabulary import CALLS, OPERATORS

MAX_NESTING = 24
_MAX_TREE_DEPTH = 120
_MAX_SYNTAX_ERRORS = 10
_REST_OF_STATEMENT = re.compile(r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|//.*|/[^/\n]+/|[^;])*+;""")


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
    for _ in range(_MAX_SYNTAX_ERRORS):
        parser: Any = _lark().parse_interactive(text, start)
        seen: list[Token] = []
        try:
            seen.extend(parser.iter_parse())  # What was read before an error stays in the list.
            tree = parser.feed_eof(seen[-1] if seen else None)
        except UnexpectedInput as error:
            at_end = getattr(getattr(error, "token", None), "type", None) == "$END"
            offset = len(text) if at_end else error.pos_in_stream or 0
            seen = [token for token in seen if (token.start_pos or 0) < offset]
            explain(report, text, offset, seen, parser.accepts())
            begin = _statement_start(seen)
            rest = _REST_OF_STATEMENT.match(text, offset)
            if begin is None or rest is None:
                return None
            text = text[:begin] + " " * (rest.end() - begin) + text[rest.end() :]
        else:
            return None if _too_deep(report, seen, tree) else Builder(report).transform(tree)
    return None


def _statement_start(seen: list[Token]) -> int | None:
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
