"""Checks a rule, and works out its shape."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ...hel import nodes as n
from ...hel.diagnostics import Hint, Report, respell, rewrite
from ...hel.immutable import immutable
from ...hel.printer import show
from ...hel.spans import Edit
from ...hel.syntax_errors import mistaken_value
from ...hel.vocabulary import OPERATORS, SOURCES, VALUES, Gives
from .. import shapes
from ..shapes import FAULTY, List, Member, RecordShape, Shape, String, TreeNode, describe
from . import arguments, embedded, paths
from .embedded import Queries

MAX_LISTS = 12
MAX_OPERATORS = 50
MAX_VALUES = 1000


@immutable
class At:
    """What a path starts from: the page (`None`), a node or a string. `place` is what messages call it."""

    current: TreeNode | String | None = None
    place: str = "rule"


class RuleChecker:
    """`callable_rules` has the kind that each retrieval rule gives."""

    def __init__(self, report: Report, queries: Queries, callable_rules: Mapping[str, str]) -> None:
        self.report = report
        self.callable_rules = callable_rules
        self.queries = queries

    def rule(self, rule: n.Field) -> Shape:
        if _lists(rule.choice) > MAX_LISTS:
            self.report.error(rule, f"this rule nests its lists beyond the limit of {MAX_LISTS} levels")
            return FAULTY
        return self.choice(rule.choice, At())

    def choice(self, choice: n.Choice, at: At) -> Shape:
        first, *others = (self.chain(chain, at) for chain in choice.chains)
        for chain, other in zip(choice.chains[1:], others, strict=True):
            if difference := _difference(first, other):
                self.report.error(chain, *difference)
                return FAULTY
            first = shapes.either(first, other)
        return first

    def chain(self, chain: n.Chain, at: At, ends_at_node: bool = False) -> Shape:
        tail = chain.tail
        if len(tail) > MAX_OPERATORS:
            self.report.error(chain, f"this has more operators than the limit of {MAX_OPERATORS}")
            return FAULTY
        shape: Shape
        match chain.head:
            case n.Path(value=None) as path:
                node = self.path(path, at)
                if not node.is_xml and paths.misspelt_call(chain) and _opens_at_once(path, tail):
                    return FAULTY
                if tail and isinstance(tail[0], n.Fork):
                    shape, tail = self.fork(tail[0].branches, At(node, "branch")), tail[1:]
                elif ends_at_node and not tail:
                    shape = node
                else:
                    return self._no_value(chain, node)
                shape = _along(path, shape)
            case n.Path(value=n.Value(name, _, index)) as path:
                self.path(path, at)
                shape = _along(path, shapes.result_of(VALUES[name], index, String()))
            case n.JsonLd(_, index, name) as source:
                if name == "schema":
                    arguments.schema_type(self.report, source)
                shape = shapes.result_of(SOURCES[name], index, shapes.item_of(SOURCES[name]))
            case n.Test(condition):
                self.condition(condition, at if at.current is None else replace(at, place="condition"))
                shape = String(optional=False)
            case n.Choice() as group:
                shape = self.choice(group, at)
            case n.CallExpression() as call:
                shape = self.call(call, at)
            case n.Pattern() as pattern:
                shape = self.pattern(pattern, at)
            case None if at.current is None and isinstance(tail[0], n.Operator) and tail[0].name == "json":
                shape = String(optional=False)
            case None if not isinstance(at.current, String):
                start = tail[0].span.start
                advice = Hint(f"write .txt, {show(tail[0])}", Edit(start, start, ".txt, ") if at.current else None)
                self.report.error(tail[0], "an operator needs a value before it", advice)
                return FAULTY
            case _:
                shape = String(optional=False)
        for part in tail:
            if any(isinstance(leaf, String) and leaf.leads_to for leaf in shapes.leaves(shape)):
                hint = "put it in the argument or the branch that it is meant for"
                self.report.error(part, "this would make text of the request that call gives", hint)
                return FAULTY
            shape = self.apply(shape, part)
            if len(shapes.leaves(shape)) > MAX_VALUES:
                self.report.error(part, f"this makes a record of more values than the limit of {MAX_VALUES:,}")
                return FAULTY
        return shape

    def call(self, call: n.CallExpression, at: At) -> Shape:
        """Checks the branches. What the retrieval rule makes of them is checked once the rules are known."""
        for argument in call.arguments:
            name, value = argument.name.text, argument.value
            if not isinstance(value, n.Choice):
                continue
            if _is_one_word(value):
                hint = f'leave {name} out to keep this page\'s value, or write a constant in quotes, as in "true"'
                self.report.error(value, f"the argument {name} is a bare word", hint)
                continue
            shape = self.choice(value, at)
            if isinstance(shape, List | RecordShape):
                hint = "for a link to each item, put the call in a fork, as in ( page = call … )"
                self.report.error(value, f"the argument {name} is {describe(shape)}, and must be one string", hint)
        if call.rule.text not in self.callable_rules:
            near = respell(call.rule, call.rule.text, self.callable_rules)
            hint = "declare it in RETRIEVAL_RULES; eval takes those of --spec"
            self.report.error(call.rule, f"there is no retrieval rule {call.rule.text}", near or hint)
            return FAULTY
        return String(leads_to=self.callable_rules[call.rule.text])

    def _no_value(self, chain: n.Chain, node: TreeNode) -> Shape:
        steps = chain.head.steps if isinstance(chain.head, n.Path) else ()
        last = steps[-1].argument if steps and steps[-1].axis == "child" else None
        meant = mistaken_value(last.span, last.name) if isinstance(last, n.Tag) else None
        if chain.tail and isinstance(operator := chain.tail[0], n.Operator):
            hint = meant or f"end the path with .txt, or another value, before {operator.name}"
            self.report.error(operator, f"{operator.name} needs text, and the path ends at a node", hint)
        elif chain.tail:
            self.report.error(chain.tail[0], "html needs text, and the path ends at a node", "end the path with .raw")
        elif node.is_xml or not paths.misspelt_call(chain):
            hint = meant or "end it with a value such as .txt or .getAttr(href), or with a fork"
            self.report.error(chain, "this path ends at a node, and a rule gives text", hint)
        return FAULTY

    def path(self, path: n.Path, at: At) -> TreeNode:
        if path.rooted:
            if at.current is not None and path.steps[0].axis not in ("html", "xml"):
                paths.bare_start(self.report, path, at.place)
        elif at.current is None:
            hint = 'start at html, at a tag or at css("…"), with no dot before it'
            self.report.error(path, "this path starts with a step, but there is no node to step from", hint)
        elif isinstance(at.current, String) and (path.steps or not path.value or path.value.name != "txt"):
            hint = "start with an operator, or with .txt for the string itself"
            self.report.error(path, "this fork is on a string, which has no tree below it", hint)
        start = at.current if isinstance(at.current, TreeNode) and not path.anchor else None
        is_xml = path.steps[0].axis == "xml" if path.rooted else _is_xml(at.current)
        node = paths.check_path(self.report, self._queries_for(is_xml), path, start)
        for step in path.steps:
            if step.filter:
                candidate = replace(shapes.found_by(step.axis, step.argument), is_xml=is_xml)
                self.condition(step.filter, At(candidate, "filter"))
        return replace(node or TreeNode(), is_xml=is_xml)

    def _queries_for(self, is_xml: bool) -> Queries:
        return self.queries.for_xml if is_xml else self.queries

    def fork(self, branches: Sequence[n.Field], at: At) -> RecordShape:
        members = [Member(self.choice(each.choice, at), each.name, each.type) for each in branches]
        return self.record(branches, members)

    def record(self, branches: Sequence[n.Field], members: Sequence[Member]) -> RecordShape:
        first: dict[str, n.Name] = {}
        for name in (member.name for member in members if member.name):
            if first.setdefault(name.text, name) is not name:
                self.report.twice(name, first[name.text], f"the name {name.text}")
        if first and (nameless := [branch for branch in branches if not branch.name]):
            hint = "give a name to every branch, or to none"
            self.report.error(nameless[0], "this branch has no name, and others of its record have", hint)
        return RecordShape(tuple(members), optional=False)

    def pattern(self, pattern: n.Pattern, at: At) -> Shape:
        is_xml = _is_xml(self.path(pattern.context, at) if pattern.context else at.current)
        if not pattern.context and isinstance(at.current, String):
            self.report.error(pattern, "this fork is on a string, which has no tree to search")
        if pattern.root.optional:
            self.report.error(pattern.root, "a pattern's first node cannot be optional", "leave the last ? out")
        branches: list[n.Field] = []
        members: list[Member] = []
        pending: list[n.PatternNode | n.PatternGroup] = [pattern.root]
        while pending:
            item = pending.pop()
            pending += reversed(item.children)
            if isinstance(item, n.PatternGroup):
                continue
            paths.check_test(self.report, self._queries_for(is_xml), item.test, first=True)
            node = replace(shapes.node_of(item.test), is_xml=is_xml)
            if item.filter:
                self.condition(item.filter, At(node, "filter"))
            for branch in item.fork.branches if item.fork else ():
                shape = self.choice(branch.choice, At(node, "branch"))
                branches.append(branch)
                members.append(Member(shapes.optional(shape), branch.name, branch.type))
        if not members:
            self.report.error(pattern, "this pattern takes nothing from the page", "give a node a fork: a ( .txt )")
            return FAULTY
        found = List(self.record(branches, members), optional=False)
        return _along(pattern.context, found) if pattern.context else found

    def apply(self, shape: Shape, part: n.Stage) -> Shape:
        if isinstance(part, n.Fragment):
            found = self.chain(part.chain, At(TreeNode("*", optional=False), "fragment"))
            return _each_string(shape, lambda string: replace(found, optional=string.optional or found.optional))
        if isinstance(part, n.Fork):
            if _holds_record(shape):
                hint = "name the groups of the regex, or put each operator in its branch"
                self.report.error(part, "a fork cannot follow a record", hint)
                return FAULTY
            record = self.fork(part.branches, At(String(), "branch"))
            return _each_string(shape, lambda string: replace(record, optional=string.optional))
        if OPERATORS[part.name].takes_lists:
            if FAULTY not in shapes.leaves(shape) and not shapes.has_list(shape):
                hint = "an index such as [*] makes a list; in a fork, put the operator after the closing parenthesis"
                self.report.error(part, f"{part.name} needs a list, and this is {describe(shape)}", hint)
            return shape
        result = self.operator(part)
        if OPERATORS[part.name].takes_all:
            return result
        return _each_string(shape, lambda string: replace(result, optional=string.optional or result.optional))

    def operator(self, operator: n.Operator) -> Shape:
        """Checks the operator's arguments, and gives the shape of what it makes of one string."""
        word = OPERATORS[operator.name]
        item = shapes.item_of(word)
        if not all(embedded.regex(self.report, each) for each in operator.arguments if isinstance(each, n.Regex)):
            return FAULTY
        match operator.name, operator.arguments:
            case "json", (n.Text() as query,):
                embedded.jmespath_query(self.report, query)
                if operator.index is None and "[*]" in query.value and not re.search(r"[|(]", query.value):
                    hint = f"write {embedded.for_every_item(query)} for all of them, or json[0] for the first"
                    self.report.warn(operator, "json gives only the first item of what its query finds", hint)
            case "prop", (n.Text() as path,):
                arguments.property_path(self.report, path)
            case "js", (n.Text() as name,):
                arguments.script_name(self.report, name)
            case "map", (n.TextMap() as table,):
                arguments.text_map(self.report, table)
            case "match", (n.Regex() as regex,):
                item = shapes.match_shape(regex, embedded.group_names(regex))
            case "replace", (n.Regex() as regex, n.Text() as new):
                try:
                    embedded.replacement(new.value, embedded.group_names(regex))
                except LookupError as group:
                    self.report.error(new, f"the regex {show(regex)} has no group {group}")
        return shapes.result_of(word, operator.index, item)

    def condition(self, condition: n.Condition, at: At) -> None:
        if not isinstance(condition, n.Comparison):
            for part in (condition.operand,) if isinstance(condition, n.Not) else condition.operands:
                self.condition(part, at)
            return
        operand, relation, literal = condition.operand, condition.relation, condition.literal
        if _lists(operand) > MAX_LISTS:
            self.report.error(operand, f"this nests its lists beyond the limit of {MAX_LISTS} levels")
        self.chain(operand, at, ends_at_node=relation is None)
        value = operand.head.value if isinstance(operand.head, n.Path) else None
        if literal is None:
            if value and value.name == "numberOf" and not operand.tail:
                self.report.error(condition, "a count is always there, so this is always true", "compare it: > 0")
        elif relation in ("=~", "!~"):
            if isinstance(literal, n.Number):
                self.report.error(literal, f"{relation} takes a regex", rewrite(literal, f"/{literal.text}/"))
            else:
                embedded.regex(self.report, literal)
        elif relation not in ("==", "!=") and not isinstance(literal, n.Number):
            self.report.error(literal, f"{relation} compares with a number", "write the number without quotes")
        elif isinstance(literal, n.Regex):
            self.report.error(literal, f"{relation} does not take a regex", "write =~ or !~")


def _is_xml(shape: Shape | None) -> bool:
    return isinstance(shape, TreeNode) and shape.is_xml


def _is_one_word(choice: n.Choice) -> bool:
    match choice.chains:
        case (n.Chain(n.Path((n.Step("descendant", n.Tag(), None, None),), None, True), ()),):
            return True
    return False


def _along(path: n.Path, shape: Shape) -> Shape:
    for step in reversed(path.steps):
        if step.axis != "until" and step not in (n.Step("html"), n.Step("xml")):
            shape = shapes.picked(step.index, shape)
    return shape


def _opens_at_once(path: n.Path, tail: Sequence[n.Node]) -> bool:
    return bool(tail) and tail[0].span.start == path.span.end


def _each_string(shape: Shape, change: Callable[[String], Shape]) -> Shape:
    match shape:
        case List(item):
            return replace(shape, item=_each_string(item, change))
        case RecordShape(members):
            return replace(shape, members=tuple(replace(m, shape=_each_string(m.shape, change)) for m in members))
    return change(shape) if isinstance(shape, String) else shape


def _holds_record(shape: Shape) -> bool:
    return _holds_record(shape.item) if isinstance(shape, List) else isinstance(shape, RecordShape)


def _lists(node: n.Node) -> int:
    """An upper bound on how many loops lie inside each other below `node`."""
    if isinstance(node, n.Comparison):
        return 0
    inner = [_lists(part) for part in n.parts(node)]
    if isinstance(node, n.Choice | n.Fork | n.CallExpression | n.PatternNode | n.PatternGroup):
        return max(inner, default=0)
    return sum(inner) + 1 if makes_list(node) else sum(inner)


def makes_list(node: n.Node) -> bool:
    if isinstance(node, n.Operator | n.Value):
        words = OPERATORS if isinstance(node, n.Operator) else VALUES
        return words[node.name].gives is Gives.EVERY_ITEM and node.index is None
    return isinstance(node, n.Pattern) or (isinstance(node, n.Index) and node.many)


def _difference(first: Shape, other: Shape) -> tuple[str, str] | None:
    """The message and hint for two alternatives that do not agree."""
    if type(first) is Shape or type(other) is Shape:
        return None
    if isinstance(first, List) and isinstance(other, List):
        return _difference(first.item, other.item)
    if isinstance(first, RecordShape) and isinstance(other, RecordShape) and len(first.members) == len(other.members):
        if first.names != other.names:
            names = ", ".join(first.names) or "none"
            return "this alternative has other names than the first", f"give it the same, in the same order: {names}"
        for a, b in zip(first.members, other.members, strict=True):
            if a.name and a.type and b.type and a.type != b.type:
                return f"this alternative gives {a.name.text} another type", f"the first has {show(a.type)}"
            if difference := _difference(a.shape, b.shape):
                return difference
        return None
    if isinstance(first, String) and isinstance(other, String):
        if first.leads_to and other.leads_to not in (None, first.leads_to):
            return f"this alternative leads to {other.leads_to}, and the first to {first.leads_to}", "give each a field"
        return None
    message = f"this alternative has {describe(other)} where the first has {describe(first)}"
    return message, "all alternatives have one shape; an index such as [0] or [*] changes it"
