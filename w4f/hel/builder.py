"""Turns Lark's parse tree into syntax nodes."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lark.tree import Meta

from . import nodes as n
from .diagnostics import suggest
from .path_builder import PathBuilder, Piece, WordCall, span_of
from .vocabulary import OPERATORS


class Builder(PathBuilder):
    """One method for each rule of the grammar."""

    # Rules

    def operator(self, meta: Meta, children: list[Any]) -> n.Operator:
        name, index, *arguments = children
        word = OPERATORS[name]
        if len(arguments) != len(word.takes) or not all(map(isinstance, arguments, word.takes.values())):
            self.report.error(span_of(meta), f"{name} has the wrong arguments", f"it is written like {word.example}")
            arguments = [n.Regex("a") if takes is n.Regex else n.Text("a") for takes in word.takes.values()]
        if index and not word.indexed:
            self.report.error(index, f"{name} takes no index")
        return n.Operator(str(name), tuple(arguments), index if word.indexed else None, span=span_of(meta))

    def fragment(self, meta: Meta, pieces: list[Piece]) -> n.Fragment:
        path = self.path(meta, pieces) if pieces else n.Path(span=span_of(meta))
        return n.Fragment(n.Chain(path, span=span_of(meta)), span=span_of(meta))

    def fragment_pattern(self, meta: Meta, children: list[Any]) -> n.Fragment:
        pattern = self.pattern(meta, [children[0].chain.head, children[1]])
        return n.Fragment(n.Chain(pattern, span=span_of(meta)), span=span_of(meta))

    def text_map(self, meta: Meta, children: list[n.MapEntry]) -> n.TextMap:
        return n.TextMap(tuple(children), span=span_of(meta))

    def map_entry(self, meta: Meta, children: list[Any]) -> n.MapEntry:
        key, value = children
        return n.MapEntry(key if isinstance(key, n.Text) else None, value, span=span_of(meta))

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
        return n.Chain(head, tuple(tail), span=span_of(meta))

    operand = chain

    def choice(self, meta: Meta, children: list[n.Chain]) -> n.Choice:
        return n.Choice(tuple(children), span=span_of(meta))

    def group(self, meta: Meta, children: list[n.Choice]) -> n.Choice:
        return replace(children[0], span=span_of(meta))

    def test(self, meta: Meta, children: list[n.Condition]) -> n.Test:
        return n.Test(children[0], span=span_of(meta))

    def call_expression(self, meta: Meta, children: list[Any]) -> n.CallExpression:
        return n.CallExpression(children[0], tuple(children[1:]), span=span_of(meta))

    def call_argument(self, meta: Meta, children: list[Any]) -> n.CallArgument:
        name, value = children
        match value:
            case n.Choice((n.Chain(n.Text() as constant, ()),)):
                value = constant
        return n.CallArgument(name, value, span=span_of(meta))

    def count(self, meta: Meta, children: list[Any]) -> n.Count:
        return n.Count(children[0], children[2], span=span_of(meta))

    def fork(self, meta: Meta, children: list[n.Field]) -> n.Fork:
        return n.Fork(tuple(children), span=span_of(meta))

    def branch(self, meta: Meta, children: list[Any]) -> n.Field:
        return n.Field(children[0], children[-2], children[-1], span=span_of(meta))

    def query(self, meta: Meta, children: list[Any]) -> n.Field:
        return n.Field(None, None, children[0], children[1], span=span_of(meta))

    def rule(self, meta: Meta, children: list[Any]) -> n.Field:
        name, type_, query = children
        return n.Field(name, type_, query.choice, query.where, span=span_of(meta))

    def extraction(self, meta: Meta, children: list[Any]) -> n.KindBlock:
        return n.KindBlock(children[0], tuple(children[1:]), span=span_of(meta))

    def comparison(self, meta: Meta, children: list[Any]) -> n.Comparison:
        operand, relation, literal = children
        return n.Comparison(operand, "==" if relation == "=" else relation, literal, span=span_of(meta))

    def negated(self, meta: Meta, children: list[n.Condition]) -> n.Not:
        return n.Not(children[0], span=span_of(meta))

    def conjunction(self, meta: Meta, children: list[n.Condition]) -> n.And:
        return n.And(tuple(children), span=span_of(meta))

    def condition(self, meta: Meta, children: list[n.Condition]) -> n.Or:
        return n.Or(tuple(children), span=span_of(meta))

    def pattern(self, meta: Meta, children: list[Any]) -> n.Pattern:
        return n.Pattern(self._nodes_only(children[0]), children[1], span=span_of(meta))

    def _nodes_only(self, path: n.Path | n.JsonLd | None) -> n.Path | None:
        if isinstance(path, n.JsonLd) or (path and path.value):
            self.report.error(path, "this path gives text, and a node is needed here", "end it at a step")
            return None
        return path

    def pattern_node(self, meta: Meta, children: list[Any]) -> n.PatternNode:
        target, filter_, fork, below, optional = children
        return n.PatternNode(self._test(target), filter_, fork, below or (), bool(optional), span=span_of(meta))

    def pattern_group(self, meta: Meta, children: list[Any]) -> n.PatternGroup:
        return n.PatternGroup(tuple(children[:-1]), bool(children[-1]), span=span_of(meta))

    def _items(self, meta: Meta, children: list[Any]) -> tuple[Any, ...]:
        return tuple(children)

    pattern_children = type_arguments = parameters = clauses = pairs = options = retrieval = mapping = _items

    def type_name(self, meta: Meta, children: list[Any]) -> n.Type:
        name, arguments, detail, plus = children
        return n.Type(name.text, arguments or (), detail, bool(plus), span=span_of(meta), name_span=name.span)

    def type(self, meta: Meta, children: list[n.Type]) -> n.Type:
        kept = [each for each in children if each != n.Type("None")]
        if len(kept) != 1:
            self.report.error(span_of(meta), "a field has one type, which may be joined with None", "write int | None")
        return replace((kept or [n.Type("str")])[0], optional=len(kept) < len(children), span=span_of(meta))

    # XML

    def leaf_template(self, meta: Meta, children: list[n.Name]) -> n.Template:
        return n.Template(children[0], span=span_of(meta))

    def attribute_template(self, meta: Meta, children: list[n.Name]) -> n.Template:
        return n.Template(children[0], "^", span=span_of(meta))

    def empty_template(self, meta: Meta, children: list[n.Name]) -> n.Template:
        return n.Template(children[0], "!", attribute=children[1], span=span_of(meta))

    def list_template(self, meta: Meta, children: list[Any]) -> n.Template:
        return n.Template(children[0], "".join(children[1:-1]), (children[-1],), span=span_of(meta))

    def record_template(self, meta: Meta, children: list[Any]) -> n.Template:
        return n.Template(children[0], "(", tuple(children[1:]), span=span_of(meta))

    def binding(self, meta: Meta, children: list[Any]) -> n.Binding:
        return n.Binding(tuple(name for name in children[:2] if name), children[2], span=span_of(meta))

    # Options and retrieval

    def option(self, meta: Meta, children: list[Any]) -> n.Option:
        values = [
            n.Text(str(getattr(self._test(value), "name", "")), span=value.span)
            if isinstance(value, WordCall)
            else value
            for value in children[1:]
        ]
        return n.Option(children[0], tuple(values), span=span_of(meta))

    def env(self, meta: Meta, children: list[n.Text]) -> n.EnvCall:
        return n.EnvCall(children[0].value, span=span_of(meta))

    def pair(self, meta: Meta, children: list[Any]) -> n.Pair:
        return n.Pair(children[0], children[1], span=span_of(meta))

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
            return n.Clause(keyword, None, value, repeat, span=span_of(meta))
        value = self._nodes_only(value) if isinstance(value, n.Path | n.JsonLd) else value
        return n.Clause(keyword, value, pairs or (), repeat, span=span_of(meta))

    def bare_clause(self, meta: Meta, children: list[Any]) -> n.Clause:
        name, repeat = children
        return self.clause(meta, [name, None, None, repeat])

    def repeat(self, meta: Meta, children: list[Any]) -> n.Repeat:
        return n.Repeat(children[0], span=span_of(meta))

    def parameter(self, meta: Meta, children: list[Any]) -> n.RuleParameter:
        return n.RuleParameter(*children, span=span_of(meta))

    def request(self, meta: Meta, children: list[Any]) -> n.RetrievalRule:
        return n.RetrievalRule(*children, span=span_of(meta))

    def follow(self, meta: Meta, children: list[Any]) -> n.Follow:
        return n.Follow(*children, span=span_of(meta))

    def login(self, meta: Meta, children: list[Any]) -> n.Login:
        return n.Login(children[0], span=span_of(meta))

    def spec(self, meta: Meta, sections: list[Any]) -> n.Spec:
        items = [item for section in sections for item in (section if isinstance(section, tuple) else (section,))]
        return n.Spec(
            tuple(item for item in items if isinstance(item, n.Option)),
            tuple(item for item in items if isinstance(item, n.RetrievalRule | n.Follow | n.Login)),
            tuple(item for item in items if isinstance(item, n.KindBlock)),
            tuple(item for item in items if isinstance(item, n.Binding)),
            span=span_of(meta),
        )
