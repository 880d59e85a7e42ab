"""Builds names, literals and paths, and reports calls that have the wrong argument or place."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from lark import Token, Tree
from lark.tree import Meta

from . import nodes as n
from .diagnostics import Hint, Report, rewrite
from .immutable import immutable
from .vocabulary import SOURCES, STEPS, VALUES, Word

_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\"}
_AXES = {".": "child", "..": "descendant", "->": "flow"}
_MAX_DIGITS = 9


@immutable
class WordCall(n.Node):
    """A word with its argument in brackets, such as `css("a")`."""

    name: str
    argument: n.Node | None


@immutable
class Piece(n.Node):
    """A part of a path, before we know whether it is a step or a value. The first has no mark."""

    mark: str
    target: n.Name | WordCall
    filter: n.Condition | None
    index: n.Index | None


def span_of(at: Meta | Token) -> n.Span:
    return n.Span(getattr(at, "start_pos", 0), getattr(at, "end_pos", 0))


def unescaped(body: str, mark: str) -> str:
    """What the text between two of these quotation marks stands for."""
    escapes = {**_ESCAPES, mark: mark}
    return re.sub(r"\\(.)", lambda found: escapes.get(found[1], found[0]), body)


def _accepts(word: Word, argument: n.Node | None) -> bool:
    """Whether a word that is written as a call takes this argument."""
    return any(isinstance(argument, syntax) for syntax in word.takes.values()) if word.takes else argument is None


def _single_dot(piece: Piece, word: Word) -> Hint:
    """The hint for a word after the wrong mark. One that has no mark may also lack the path before it."""
    text, start = f"write {word.example}", piece.span.start
    return rewrite(n.Span(start, start + len(piece.mark)), ".", text) if piece.mark else Hint(text)


class PathBuilder:
    """One method for each rule of the grammar that makes a literal or a path."""

    def __init__(self, report: Report) -> None:
        self.report = report

    def build(self, part: Tree[Token] | Token | None) -> Any:
        """Calls the method that is named like each rule and token, from the leaves up.

        Lark's `Transformer` does the same, but takes twice as long, and an editor waits for this at each keystroke.
        """
        if isinstance(part, Tree):
            return getattr(self, part.data)(part.meta, [self.build(child) for child in part.children])
        if part is not None and (method := getattr(self, part.type, None)):
            return method(part)
        return part

    # Words and literals

    def NAME(self, token: Token) -> n.Name:
        if not token.replace("-", "_").isidentifier():
            self.report.error(span_of(token), f"{token} is not a name", "a name is made of letters, digits and _")
        return n.Name(str(token), span=span_of(token))

    FIELD = COUNTED = NAME

    def INTEGER(self, token: Token) -> int:
        if len(token) > _MAX_DIGITS:
            self.report.error(span_of(token), "this position is too large")
            return 0
        return int(token)

    def name(self, meta: Meta, children: list[Any]) -> n.Name:
        return children[0] if isinstance(children[0], n.Name) else n.Name("*", span=span_of(meta))

    def qualified(self, meta: Meta, children: list[n.Name]) -> n.Name:
        return n.Name(":".join(part.text for part in children), span=span_of(meta))

    def string(self, meta: Meta, children: list[Token]) -> n.Text:
        return n.Text(unescaped(children[0][1:-1], children[0][0]), span=span_of(meta))

    def regex(self, meta: Meta, children: list[Token]) -> n.Regex:
        pattern, _, flags = children[0][1:].rpartition("/")
        if unknown := set(flags) - set("imsx"):
            hint = r"the flags are i, m, s and x; a slash inside a regex is written \/"
            self.report.error(span_of(meta), f"a regex has no flag {min(unknown)}", hint)
        return n.Regex(pattern, "".join(flag for flag in "imsx" if flag in flags), span=span_of(meta))

    def number(self, meta: Meta, children: list[Token]) -> n.Number:
        if len(children[0]) > 100:
            self.report.error(span_of(meta), "this number is too long")
            return n.Number("0", span=span_of(meta))
        return n.Number(str(children[0]), span=span_of(meta))

    def call(self, meta: Meta, children: list[Any]) -> WordCall:
        return WordCall(children[0][:-1].strip(), children[1], span=span_of(meta))

    def axis(self, meta: Meta, children: list[Token]) -> str:
        return str(children[0])

    relation = axis

    # Paths

    def range(self, meta: Meta, children: list[Any]) -> n.Range:
        first, last = children
        if last is not None and (first < 0) == (last < 0) and last < first:
            self.report.error(span_of(meta), "this range is empty", rewrite(span_of(meta), f"{last}-{first}"))
        return n.Range(first, last)

    def picks(self, meta: Meta, children: list[Any]) -> tuple[int | n.Range, ...]:
        return n.EVERY.picks if isinstance(children[0], Token) else tuple(children)

    def index(self, meta: Meta, children: list[Any]) -> n.Index:
        variable = children[0].text if len(children) > 1 else None
        return n.Index(children[-1] or (0,), variable, span=span_of(meta))

    def filter(self, meta: Meta, children: list[n.Condition]) -> n.Condition:
        return children[0]

    def first(self, meta: Meta, children: list[Any]) -> Piece:
        return Piece("", *children, span=span_of(meta))

    def step(self, meta: Meta, children: list[Any]) -> Piece:
        return Piece(*children, span=span_of(meta))

    def path(self, meta: Meta, pieces: list[Piece]) -> n.Path | n.JsonLd:
        first = pieces[0]
        if isinstance(first.target, WordCall) and first.target.name in SOURCES and not first.mark:
            return self._source(first, first.target, pieces[1:])
        steps: list[n.Step] = []
        value = None
        for piece in pieces:
            if value:
                hint = "put steps before the value, and an operator after a comma"
                self.report.error(piece, f".{value.name} ends the path, so nothing can follow it", hint)
                break
            part = self._piece(piece)
            if isinstance(part, n.Value):
                value = part
            else:
                steps.append(part)
        return n.Path(tuple(steps), value, rooted=not first.mark and bool(steps), span=span_of(meta))

    def _source(self, piece: Piece, call: WordCall, rest: list[Piece]) -> n.JsonLd:
        if rest or piece.filter:
            hint = f'read it with an operator: {SOURCES[call.name].example}, json "name"'
            self.report.error(piece.filter or rest[0], f"{call.name}(…) gives text, which has no steps or filter", hint)
        argument = self._argument(call, SOURCES[call.name])
        return n.JsonLd(argument.value if argument else "", piece.index, call.name, span=piece.span)

    def _piece(self, piece: Piece) -> n.Step | n.Value:
        target = piece.target
        name = target.text if isinstance(target, n.Name) else target.name
        if name in VALUES and VALUES[name].is_call == isinstance(target, WordCall):
            return self._value(piece, name)
        axis = _AXES.get(piece.mark, "descendant")
        argument: Any = None
        if isinstance(target, n.Name) and not piece.mark and name.lower() in ("html", "xml"):
            axis = name.lower()
        elif isinstance(target, n.Name) or name in ("css", "tag"):
            argument = self._test(target)
            axis = "descendant" if name == "css" and isinstance(argument, n.Css) and axis == "child" else axis
        elif name in SOURCES:
            self.report.error(piece, f"{name}(…) starts a path; it is not a step", f"write {SOURCES[name].example}")
            argument = n.Tag("*")
        else:
            if piece.mark != "." and (piece.mark or not STEPS[name].starts_path):
                self.report.error(piece, f"{name}(…) follows a single dot", _single_dot(piece, STEPS[name]))
            axis = name
            argument = self._argument(target, STEPS[name])
            if argument is None:
                argument = n.Tag("*") if _accepts(STEPS[name], n.Tag("*")) else n.Text("*")
        return n.Step(axis, argument, piece.filter, piece.index, span=piece.span)

    def _value(self, piece: Piece, name: str) -> n.Value:
        word = VALUES[name]
        if piece.mark != ".":
            self.report.error(piece, f"the value {name} follows a single dot", _single_dot(piece, word))
        if piece.filter:
            self.report.error(piece.filter, f".{name} takes no filter", "put the filter on the step before it")
        if piece.index and not word.indexed:
            self.report.error(piece.index, f".{name} takes no index", "put the index on the step before it")
        argument = self._argument(piece.target, word) if isinstance(piece.target, WordCall) else None
        if name == "getAttr" and argument:
            argument = replace(argument, value=argument.value.lower())
        return n.Value(name, argument, piece.index if word.indexed else None, span=piece.span)

    def _argument(self, call: WordCall, word: Word) -> Any:
        argument = call.argument
        if isinstance(argument, n.Name) and call.name == "getAttr" and argument.text != "*":
            argument = n.Text(argument.text, span=argument.span)
        elif isinstance(argument, n.Name | WordCall) and _accepts(word, n.Tag("*")):
            argument = self._test(argument)
        if _accepts(word, argument):
            return argument
        fault = "cannot take this argument" if argument else "needs an argument"
        self.report.error(argument or call, f"{call.name}(…) {fault}", f"it is written like {word.example}")
        return None

    def _test(self, target: n.Name | WordCall) -> n.NodeTest:
        if isinstance(target, n.Name):
            return n.Tag(target.text.lower(), span=target.span)
        if target.name not in ("css", "tag"):
            self.report.error(target, f"{target.name}(…) cannot stand here", 'write a tag, * or css("…")')
        elif argument := self._argument(target, STEPS[target.name]):
            if target.name == "css":
                return n.Css(argument.value, span=argument.span)
            return n.Tag(argument.value.lower(), quoted=True, span=target.span)
        return n.Tag("*", span=target.span)
