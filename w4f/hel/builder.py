"""Turns Lark's parse tree into syntax nodes, and reports calls that have the wrong argument or place."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

from lark import Token, Transformer, v_args
from lark.tree import Meta

from . import nodes as n
from .diagnostics import Report, suggest
from .vocabulary import OPERATORS, SOURCES, STEPS, VALUES, Word

_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\"}
_AXES = {".": "child", "..": "descendant", "->": "flow"}
_MAX_DIGITS = 9


@dataclass(frozen=True)
class _Call(n.Node):
    name: str
    argument: n.Node | None


@dataclass(frozen=True)
class _Piece(n.Node):
    """A part of a path, before we know whether it is a step or a value. The first has no mark."""

    mark: str
    target: n.Name | _Call
    filter: n.Condition | None
    index: n.Index | None


def _span(at: Meta | Token) -> n.Span:
    return n.Span(getattr(at, "start_pos", 0), getattr(at, "end_pos", 0))


def _accepts(word: Word, argument: n.Node | None) -> bool:
    """Whether a word that is written as a call takes this argument."""
    return any(isinstance(argument, syntax) for syntax in word.takes.values()) if word.takes else argument is None


@v_args(meta=True, inline=False)
class Builder(Transformer[Token, Any]):
    """One method for each rule of the grammar."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report

    # Words and literals

    def NAME(self, token: Token) -> n.Name:
        if not token.replace("-", "_").isidentifier():
            self.report.error(_span(token), f"{token} is not a name", "a name is made of letters, digits and _")
        return n.Name(str(token), span=_span(token))

    FIELD = COUNTED = NAME

    def INTEGER(self, token: Token) -> int:
        if len(token) > _MAX_DIGITS:
            self.report.error(_span(token), "this position is too large")
            return 0
        return int(token)

    def name(self, meta: Meta, children: list[Any]) -> n.Name:
        return children[0] if isinstance(children[0], n.Name) else n.Name("*", span=_span(meta))

    def qualified(self, meta: Meta, children: list[n.Name]) -> n.Name:
        return n.Name(":".join(part.text for part in children), span=_span(meta))

    def string(self, meta: Meta, children: list[Token]) -> n.Text:
        quote, body = children[0][0], children[0][1:-1]
        escapes = {**_ESCAPES, quote: quote}
        return n.Text(re.sub(r"\\(.)", lambda found: escapes.get(found[1], found[0]), body), span=_span(meta))

    def regex(self, meta: Meta, children: list[Token]) -> n.Regex:
        pattern, _, flags = children[0][1:].rpartition("/")
        if unknown := set(flags) - set("imsx"):
            hint = r"the flags are i, m, s and x; a slash inside a regex is written \/"
            self.report.error(_span(meta), f"a regex has no flag {min(unknown)}", hint)
        return n.Regex(pattern, "".join(flag for flag in "imsx" if flag in flags), span=_span(meta))

    def number(self, meta: Meta, children: list[Token]) -> n.Number:
        if len(children[0]) > 100:
            self.report.error(_span(meta), "this number is too long")
            return n.Number("0", span=_span(meta))
        return n.Number(str(children[0]), span=_span(meta))

    def call(self, meta: Meta, children: list[Any]) -> _Call:
        return _Call(children[0][:-1].strip(), children[1], span=_span(meta))

    def axis(self, meta: Meta, children: list[Token]) -> str:
        return str(children[0])

    relation = axis

    # Paths

    def range(self, meta: Meta, children: list[Any]) -> n.Range:
        first, last = children
        if last is not None and (first < 0) == (last < 0) and last < first:
            self.report.error(_span(meta), "this range is empty", f"write {last}-{first}")
        return n.Range(first, last)

    def picks(self, meta: Meta, children: list[Any]) -> tuple[int | n.Range, ...]:
        return n.EVERY.picks if isinstance(children[0], Token) else tuple(children)

    def index(self, meta: Meta, children: list[Any]) -> n.Index:
        variable = children[0].text if len(children) > 1 else None
        return n.Index(children[-1] or (0,), variable, span=_span(meta))

    def filter(self, meta: Meta, children: list[n.Condition]) -> n.Condition:
        return children[0]

    def first(self, meta: Meta, children: list[Any]) -> _Piece:
        return _Piece("", *children, span=_span(meta))

    def step(self, meta: Meta, children: list[Any]) -> _Piece:
        return _Piece(*children, span=_span(meta))

    def path(self, meta: Meta, pieces: list[_Piece]) -> n.Path | n.JsonLd:
        first = pieces[0]
        if isinstance(first.target, _Call) and first.target.name in SOURCES and not first.mark:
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
        return n.Path(tuple(steps), value, rooted=not first.mark and bool(steps), span=_span(meta))

    def _source(self, piece: _Piece, call: _Call, rest: list[_Piece]) -> n.JsonLd:
        if rest or piece.filter:
            hint = f'read it with an operator: {SOURCES[call.name].example}, json "name"'
            self.report.error(piece.filter or rest[0], f"{call.name}(…) gives text, which has no steps or filter", hint)
        argument = self._argument(call, SOURCES[call.name])
        return n.JsonLd(argument.value if argument else "", piece.index, call.name, span=piece.span)

    def _piece(self, piece: _Piece) -> n.Step | n.Value:
        target = piece.target
        name = target.text if isinstance(target, n.Name) else target.name
        if name in VALUES and VALUES[name].is_call == isinstance(target, _Call):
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
                self.report.error(piece, f"{name}(…) follows a single dot", f"write {STEPS[name].example}")
            axis = name
            argument = self._argument(target, STEPS[name])
            if argument is None:
                argument = n.Tag("*") if _accepts(STEPS[name], n.Tag("*")) else n.Text("*")
        return n.Step(axis, argument, piece.filter, piece.index, span=piece.span)

    def _value(self, piece: _Piece, name: str) -> n.Value:
        word = VALUES[name]
        if piece.mark != ".":
            self.report.error(piece, f"the value {name} follows a single dot", f"write {word.example}")
        if piece.filter:
            self.report.error(piece.filter, f".{name} takes no filter", "put the filter on the step before it")
        if piece.index and not word.indexed:
            self.report.error(piece.index, f".{name} takes no index", "put the index on the step before it")
        argument = self._argument(piece.target, word) if isinstance(piece.target, _Call) else None
        if name == "getAttr" and argument:
            argument = replace(argument, value=argument.value.lower())
        return n.Value(name, argument, piece.index if word.indexed else None, span=piece.span)

    def _argument(self, call: _Call, word: Word) -> Any:
        argument = call.argument
        if isinstance(argument, n.Name) and call.name == "getAttr" and argument.text != "*":
            argument = n.Text(argument.text, span=argument.span)
        elif isinstance(argument, n.Name | _Call) and _accepts(word, n.Tag("*")):
            argument = self._test(argument)
        if _accepts(word, argument):
            return argument
        fault = "cannot take this argument" if argument else "needs an argument"
        self.report.error(argument or call, f"{call.name}(…) {fault}", f"it is written like {word.example}")
        return None

    def _test(self, target: n.Name | _Call) -> n.NodeTest:
        if isinstance(target, n.Name):
            return n.Tag(target.text.lower(), span=target.span)
        if target.name not in ("css", "tag"):
            self.report.error(target, f"{target.name}(…) cannot stand here", 'write a tag, * or css("…")')
        elif argument := self._argument(target, STEPS[target.name]):
            if target.name == "css":
                return n.Css(argument.value, span=argument.span)
            return n.Tag(argument.value.lower(), quoted=True, span=target.span)
        return n.Tag("*", span=target.span)

    # Rules

    def operator(self, meta: Meta, children: list[Any]) -> n.Operator:
        name, index, *arguments = children
        word = OPERATORS[name]
        if len(arguments) != len(word.takes) or not all(map(isinstance, arguments, word.takes.values())):
            self.report.error(_span(meta), f"{name} has the wrong arguments", f"it is written like {word.example}")
            arguments = [n.Regex("a") if takes is n.Regex else n.Text("a") for takes in word.takes.values()]
        if index and not word.indexed:
            self.report.error(index, f"{name} takes no index")
        return n.Operator(str(name), tuple(arguments), index if word.indexed else None, span=_span(meta))

    def fragment(self, meta: Meta, pieces: list[_Piece]) -> n.Fragment:
        path = self.path(meta, pieces) if pieces else n.Path(span=_span(meta))
        return n.Fragment(n.Chain(path, span=_span(meta)), span=_span(meta))

    def fragment_pattern(self, meta: Meta, children: list[Any]) -> n.Fragment:
        pattern = self.pattern(meta, [children[0].chain.head, children[1]])
        return n.Fragment(n.Chain(pattern, span=_span(meta)), span=_span(meta))

    def text_map(self, meta: Meta, children: list[n.MapEntry]) -> n.TextMap:
        return n.TextMap(tuple(children), span=_span(meta))

    def map_entry(self, meta: Meta, children: list[Any]) -> n.MapEntry:
        key, value = children
        return n.MapEntry(key if isinstance(key, n.Text) else None, value, span=_span(meta))

    def chain(self, meta: Meta, children: list[Any]) -> n.Chain:
        head = None if isinstance(children[0], n.Operator) else children.pop(0)
        tail: list[n.Stage] = []
        for part in children:
            last = tail[-1] if tail else None
            if isinstance(part, n.Fork) and isinstance(last, n.Fragment):
                span = n.Span(last.span.start, part.span.end)
                tail[-1] = n.Fragment(n.Chain(last.chain.head, (part,), span=span), span=span)
            else:
                tail.append(part)
        return n.Chain(head, tuple(tail), span=_span(meta))

    operand = chain

    def choice(self, meta: Meta, children: list[n.Chain]) -> n.Choice:
        return n.Choice(tuple(children), span=_span(meta))

    def group(self, meta: Meta, children: list[n.Choice]) -> n.Choice:
        return replace(children[0], span=_span(meta))

    def test(self, meta: Meta, children: list[n.Condition]) -> n.Test:
        return n.Test(children[0], span=_span(meta))

    def call_expression(self, meta: Meta, children: list[Any]) -> n.CallExpression:
        return n.CallExpression(children[0], tuple(children[1:]), span=_span(meta))

    def call_argument(self, meta: Meta, children: list[Any]) -> n.CallArgument:
        name, value = children
        match value:
            case n.Choice((n.Chain(n.Text() as constant, ()),)):
                value = constant
        return n.CallArgument(name, value, span=_span(meta))

    def count(self, meta: Meta, children: list[Any]) -> n.Count:
        return n.Count(children[0], children[2], span=_span(meta))

    def fork(self, meta: Meta, children: list[n.Field]) -> n.Fork:
        return n.Fork(tuple(children), span=_span(meta))

    def branch(self, meta: Meta, children: list[Any]) -> n.Field:
        return n.Field(children[0], children[-2], children[-1], span=_span(meta))

    def query(self, meta: Meta, children: list[Any]) -> n.Field:
        return n.Field(None, None, children[0], children[1], span=_span(meta))

    def rule(self, meta: Meta, children: list[Any]) -> n.Field:
        name, type_, query = children
        return n.Field(name, type_, query.choice, query.where, span=_span(meta))

    def extraction(self, meta: Meta, children: list[Any]) -> n.KindBlock:
        return n.KindBlock(children[0], tuple(children[1:]), span=_span(meta))

    def comparison(self, meta: Meta, children: list[Any]) -> n.Comparison:
        operand, relation, literal = children
        return n.Comparison(operand, "==" if relation == "=" else relation, literal, span=_span(meta))

    def negated(self, meta: Meta, children: list[n.Condition]) -> n.Not:
        return n.Not(children[0], span=_span(meta))

    def conjunction(self, meta: Meta, children: list[n.Condition]) -> n.And:
        return n.And(tuple(children), span=_span(meta))

    def condition(self, meta: Meta, children: list[n.Condition]) -> n.Or:
        return n.Or(tuple(children), span=_span(meta))

    def pattern(self, meta: Meta, children: list[Any]) -> n.Pattern:
        return n.Pattern(self._nodes_only(children[0]), children[1], span=_span(meta))

    def _nodes_only(self, path: n.Path | n.JsonLd | None) -> n.Path | None:
        if isinstance(path, n.JsonLd) or (path and path.value):
            self.report.error(path, "this path gives text, and a node is needed here", "end it at a step")
            return None
        return path

    def pattern_node(self, meta: Meta, children: list[Any]) -> n.PatternNode:
        target, filter_, fork, below, optional = children
        return n.PatternNode(self._test(target), filter_, fork, below or (), bool(optional), span=_span(meta))

    def pattern_group(self, meta: Meta, children: list[Any]) -> n.PatternGroup:
        return n.PatternGroup(tuple(children[:-1]), bool(children[-1]), span=_span(meta))

    def _items(self, meta: Meta, children: list[Any]) -> tuple[Any, ...]:
        return tuple(children)

    pattern_children = type_arguments = parameters = clauses = pairs = options = retrieval = mapping = _items

    def type_name(self, meta: Meta, children: list[Any]) -> n.Type:
        name, arguments, detail, plus = children
        return n.Type(name.text, arguments or (), detail, bool(plus), span=_span(meta))

    def type(self, meta: Meta, children: list[n.Type]) -> n.Type:
        kept = [each for each in children if each != n.Type("None")]
        if len(kept) != 1:
            self.report.error(_span(meta), "a field has one type, which may be joined with None", "write int | None")
        return replace((kept or [n.Type("str")])[0], optional=len(kept) < len(children), span=_span(meta))

    # XML

    def leaf_template(self, meta: Meta, children: list[n.Name]) -> n.Template:
        return n.Template(children[0], span=_span(meta))

    def attribute_template(self, meta: Meta, children: list[n.Name]) -> n.Template:
        return n.Template(children[0], "^", span=_span(meta))

    def empty_template(self, meta: Meta, children: list[n.Name]) -> n.Template:
        return n.Template(children[0], "!", attribute=children[1], span=_span(meta))

    def list_template(self, meta: Meta, children: list[Any]) -> n.Template:
        return n.Template(children[0], "".join(children[1:-1]), (children[-1],), span=_span(meta))

    def record_template(self, meta: Meta, children: list[Any]) -> n.Template:
        return n.Template(children[0], "(", tuple(children[1:]), span=_span(meta))

    def binding(self, meta: Meta, children: list[Any]) -> n.Binding:
        return n.Binding(tuple(name for name in children[:2] if name), children[2], span=_span(meta))

    # Options and retrieval

    def option(self, meta: Meta, children: list[Any]) -> n.Option:
        values = [
            n.Text(str(getattr(self._test(value), "name", "")), span=value.span) if isinstance(value, _Call) else value
            for value in children[1:]
        ]
        return n.Option(children[0], tuple(values), span=_span(meta))

    def env(self, meta: Meta, children: list[n.Text]) -> n.EnvCall:
        return n.EnvCall(children[0].value, span=_span(meta))

    def pair(self, meta: Meta, children: list[Any]) -> n.Pair:
        return n.Pair(children[0], children[1], span=_span(meta))

    def clause(self, meta: Meta, children: list[Any]) -> n.Clause:
        name, value, pairs, repeat = children
        keyword = replace(name, text=name.text.upper())
        if pairs and keyword.text != "SUBMIT":
            self.report.error(pairs[0], "only SUBMIT takes WITH", suggest(keyword.text, ["SUBMIT"]))
        if repeat and keyword.text not in ("CLICK", "SCROLL"):
            self.report.error(
                repeat, "only CLICK and SCROLL take UNTIL END", suggest(keyword.text, ["CLICK", "SCROLL"])
            )
        if isinstance(value, tuple):
            return n.Clause(keyword, None, value, repeat, span=_span(meta))
        value = self._nodes_only(value) if isinstance(value, n.Path | n.JsonLd) else value
        return n.Clause(keyword, value, pairs or (), repeat, span=_span(meta))

    def bare_clause(self, meta: Meta, children: list[Any]) -> n.Clause:
        name, repeat = children
        return self.clause(meta, [name, None, None, repeat])

    def repeat(self, meta: Meta, children: list[Any]) -> n.Repeat:
        return n.Repeat(children[0], span=_span(meta))

    def parameter(self, meta: Meta, children: list[Any]) -> n.RuleParameter:
        return n.RuleParameter(*children, span=_span(meta))

    def request(self, meta: Meta, children: list[Any]) -> n.RetrievalRule:
        return n.RetrievalRule(*children, span=_span(meta))

    def follow(self, meta: Meta, children: list[Any]) -> n.Follow:
        return n.Follow(*children, span=_span(meta))

    def login(self, meta: Meta, children: list[Any]) -> n.Login:
        return n.Login(children[0], span=_span(meta))

    def spec(self, meta: Meta, sections: list[Any]) -> n.Spec:
        items = [item for section in sections for item in (section if isinstance(section, tuple) else (section,))]
        return n.Spec(
            tuple(item for item in items if isinstance(item, n.Option)),
            tuple(item for item in items if isinstance(item, n.RetrievalRule | n.Follow | n.Login)),
            tuple(item for item in items if isinstance(item, n.KindBlock)),
            tuple(item for item in items if isinstance(item, n.Binding)),
            span=_span(meta),
        )
