"""Python as text. All of a spec's text reaches generated code through `literal` or `docstring`."""

from __future__ import annotations

import re
import textwrap
from itertools import pairwise

WIDTH = 120
_STRING = r"""r?"(?:[^"\\]++|\\.)*+"|r?'(?:[^'\\]++|\\.)*+'"""
_WORD = r"[^\s!-/:-@\[-^`{-~]++"
_NAME = re.compile(rf"{_STRING}|\.{_WORD}|({_WORD})")
_TOKEN = re.compile(rf"{_STRING}|[][(){{}},]|(?<= )for(?= )")


def literal(text: str) -> str:
    if "\\" in text and text.isprintable() and '"' not in text and not text.endswith("\\"):
        return f'r"{text}"'
    written = repr(str(text))
    return f'"{written[1:-1]}"' if '"' not in text and "'" not in text else written


def docstring(text: str) -> list[str]:
    """The lines of a docstring that holds `text`."""
    lines = [line.expandtabs(4).rstrip() for line in text.strip().split("\n")]
    if len(lines) > 1:
        lines[1:] = textwrap.dedent("\n".join(lines[1:])).split("\n")
    raw = all(line.isprintable() and '"""' not in line for line in lines)
    if not raw:
        lines = ["".join(repr(c)[1:-1] for c in line).replace('"', r"\"") for line in lines]
    opening = 'r"""' if raw and "\\" in text else '"""'
    if len(lines) == 1 and not lines[0].endswith(('"', "\\")):
        return [f'{opening}{lines[0]}"""']
    return [opening + lines[0], *lines[1:], '"""']


def names_in(*code: str) -> set[str]:
    """The names that lines of code use, without attributes and what stands in strings."""
    return set(_NAME.findall("\n".join(code))) - {""}


def tuple_of(items: list[str]) -> str:
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"


def wrapped(line: str) -> list[str]:
    """A statement that is too long, broken inside its widest bracket."""
    if len(line) <= WIDTH:
        return [line]
    best: list[int] = []
    cuts: list[int] = []
    depth = 0
    for token in _TOKEN.finditer(line):
        text = token[0]
        depth -= text in ")]}"
        if depth == 0 and text in "([{":
            cuts = [token.end()]
        elif depth == 0 and text in ")]}":
            cuts.append(token.start())
            best = cuts if not best or cuts[-1] - cuts[0] > best[-1] - best[0] else best
        elif depth == 1 and text == ",":
            cuts.append(token.end())
        elif depth == 1 and (text == "for" or (len(text) > 1 and line.startswith('" "', token.end() - 1))):
            cuts.append(token.start() if text == "for" else token.end())
        depth += text in "([{"
    indent = line[: len(line) - len(line.lstrip())]
    if not best or best[0] == best[-1] or len(indent) > WIDTH // 2:
        return [line]
    inside = f"{indent}    {line[best[0] : best[-1]]}"
    pieces = [line[start:end].strip() for start, end in pairwise(best)]
    if len(inside) <= WIDTH and len(pieces) < 4:
        middle = [inside]
    else:
        pieces = [piece for piece in pieces if piece]
        if len(pieces) > 1 and pieces[0].endswith(",") and not any(piece.startswith("for ") for piece in pieces):
            pieces[-1] = pieces[-1].removesuffix(",") + ","
        middle = [part for piece in pieces for part in wrapped(f"{indent}    {piece}")]
    return [line[: best[0]], *middle, indent + line[best[-1] :]]
