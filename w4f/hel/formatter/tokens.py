"""A spec as it is written: a tree that has every token, and the comments and empty lines between them."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import lark

from ..parser import parse_tree

# These begin a line where it is broken, and those end one. A comment on their other side moves past them.
LEADING = ("HASH", "VBAR", "_AND", "_OR", "_WHERE")
_TRAILING = ("COMMA", "SEMICOLON")
# Rules of the grammar whose parts are laid out as those of the rule around them.
_SPLICED = ("pairs", "parameters", "query", "axis", "relation")


@dataclass(frozen=True)
class Remark:
    """A comment. One that is not on its `own_line` follows a token."""

    text: str
    own_line: bool
    blank_before: bool


@dataclass
class Token:
    """`kind` is the name of the grammar's terminal. `remarks` stand before it, and then perhaps an empty line."""

    kind: str
    text: str
    start: int
    remarks: list[Remark] = field(default_factory=list)
    blank_before: bool = False
    starts_line: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def first(self) -> Token:
        return self


@dataclass(eq=False)
class Phrase:
    """`kind` is the name of the grammar's rule."""

    kind: str
    parts: list[Phrase | Token]

    @property
    def phrases(self) -> list[Phrase]:
        return [part for part in self.parts if isinstance(part, Phrase)]

    @property
    def first(self) -> Token:
        return self.parts[0].first

    @property
    def end(self) -> int:
        return self.parts[-1].end


def read(text: str) -> Phrase:
    """The tree of a spec that has no syntax error. Its last part is an empty token, which has the last comments."""
    found, tree = parse_tree(text)
    tokens = [Token(each.type, str(each), each.start_pos or 0) for each in found] + [Token("END", "", len(text))]
    end = 0
    for token in tokens:
        _read_gap(token, text[end : token.start], opens_file=end == 0)
        end = token.end
    _move_remarks(tokens)
    rest = deque(tokens)
    return Phrase("spec", [*_parts(tree, rest), *rest])


def _read_gap(token: Token, gap: str, opens_file: bool) -> None:
    *pieces, last = re.split("(//.*)", gap)
    for space, comment in zip(pieces[::2], pieces[1::2], strict=True):
        token.remarks.append(Remark(comment.rstrip(), opens_file or "\n" in space, space.count("\n") > 1))
    token.blank_before, token.starts_line = last.count("\n") > 1, "\n" in last


def _move_remarks(tokens: list[Token]) -> None:
    for token, following in pairwise(tokens):
        if token.kind in LEADING and following.remarks:
            token.remarks += _on_own_lines(following.remarks) if token.starts_line else following.remarks
            following.remarks = []
        elif token.kind in _TRAILING and token.remarks:
            following.remarks = token.remarks + _on_own_lines(following.remarks)
            token.remarks = []


def _on_own_lines(remarks: list[Remark]) -> list[Remark]:
    return [replace(remark, own_line=True) for remark in remarks]


def _parts(tree: lark.Tree[lark.Token], rest: deque[Token]) -> Iterator[Phrase | Token]:
    """Takes a subtree's tokens from `rest`. Lark's own tree lacks the brackets and keywords."""
    for child in tree.children:
        if isinstance(child, lark.Tree) and not child.meta.empty:
            yield from _tokens_before(child.meta.start_pos, rest)
            parts = list(_parts(child, rest))
            if child.data in _SPLICED:
                yield from parts
            else:
                yield Phrase(str(child.data), parts)
    if not tree.meta.empty:
        yield from _tokens_before(tree.meta.end_pos, rest)


def _tokens_before(offset: int, rest: deque[Token]) -> Iterator[Token]:
    while rest[0].start < offset:
        yield rest.popleft()
