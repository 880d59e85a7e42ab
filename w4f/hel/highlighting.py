"""A Pygments lexer for specs. Pygments finds it by an entry point, under the name `w4f`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar

from pygments.lexer import RegexLexer, bygroups
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text, Whitespace

from .vocabulary import CALLS, CLAUSES, CONTAINERS, KEYWORDS, OPERATORS, OPTIONS, SECTIONS, TYPES, VALUES

_NAME = r"[^\W\d](?:\w|[^\x00-\x7f\s]|-(?=\w))*+"
_STRING = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_ESCAPE_OR_CLASS = r"\\.|\[\^?\]?(?:\\.|[^\]\\\n])*+\]"
# Only a regex with the flag x may span lines.
_REGEX = rf"/(?>{_ESCAPE_OR_CLASS}|[^/\\\n])++/[a-z]*|/(?>{_ESCAPE_OR_CLASS}|[^/\\])++/[ims]*x[ims]*\b"
_BEFORE_A_VALUE = r"(?=\s*(?::|=(?![=~])))"
_CHOICES = ["null", *(choice for word in (OPTIONS | CLAUSES).values() for choice in word.choices)]


def _any_of(words: Iterable[str]) -> str:
    return "(" + "|".join(word.replace(" ", r"\s+") for word in words) + r")\b(?!-\w)"


class W4fLexer(RegexLexer):  # type: ignore[misc]
    """The language of `.w4f` files."""

    name = "W4F"
    aliases = ["w4f"]  # noqa: RUF012 - Pygments declares these
    filenames = ["*.w4f"]  # noqa: RUF012

    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (r"\s+", Whitespace),
            (r"//.*", Comment.Single),
            (_STRING, String),
            (_REGEX, String.Regex),
            (rf"{_any_of(CLAUSES)}(?=\s*:)", Keyword),
            (rf"{_any_of([*CALLS, 'env'])}(?=\s*\()", Name.Function),
            (rf"(?<=\.){_any_of(name for name in VALUES if name not in CALLS)}", Name.Function),
            (_any_of(["pcdata"]), Keyword),
            (rf"(?:(?<=\.)|(?<=->)){_NAME}", Name.Tag),
            # A field's type stands before `=` too.
            (rf"([:|])(\s*){_any_of([*TYPES, 'None'])}", bygroups(Punctuation, Whitespace, Keyword.Type)),
            (rf"(:)(\s*)(?=[A-Z])({_NAME})(?=\s*=)", bygroups(Punctuation, Whitespace, Name.Class)),
            (_NAME + _BEFORE_A_VALUE, Name.Variable),
            (f"(?i){_any_of(SECTIONS)}", Keyword.Namespace),
            (_any_of(OPERATORS), Operator.Word),
            (_any_of([*TYPES, *CONTAINERS, "None"]), Keyword.Type),
            (f"(?i){_any_of(KEYWORDS)}", Keyword),
            (_any_of(_CHOICES), Keyword.Constant),
            (rf"(?=[A-Z]){_NAME}", Name.Class),
            (_NAME, Name.Tag),
            (r"\d+(?:\.\d+)?", Number),
            (r"->|[=!][=~]|[<>]=?|[=#|?*+^!-]", Operator),
            (r"[.,:;(){}\[\]]", Punctuation),
            (r".", Text),
        ]
    }
