"""The passes over a plan. Each leaves the values as they are, and spares the wrapper some work."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from ...hel import nodes as n
from ...hel.vocabulary import HTML_TAGS, STEPS, VALUES
from ...runtime.calls import CallTemplate
from ..formats import format_of
from . import addresses, planner
from . import operations as op
from .first_matches import stop_early
from .table_rows import mark_row_steps

_PLAIN_TEXT = re.compile(r"[\w :,;!@%=<>'-]+")
# The nodes below the root of a page that is plain text.
_AROUND_PLAIN_TEXT = (n.Tag("body"), n.Tag("plaintext"), n.Tag("pcdata"), n.Css("body"))


def plan_spec(kinds: Iterable[Sequence[n.Field]], calls: Mapping[int, CallTemplate]) -> op.Plan:
    """The plan for each kind's rules. They share nothing yet, so that in a trace each shows all of its steps."""

    def with_template(operation: op.Operation) -> op.Operation:
        if isinstance(operation, op.MakeCall):
            return replace(operation, template=calls[id(operation.origin)])
        return operation

    plans = []
    for fields in kinds:
        branches = (
            op.map_children(addresses.with_marks(field, planner.branch(field)), mark_row_steps) for field in fields
        )
        page_format = format_of(fields)
        rules = tuple(op.map_children(branch, partial(_optimised, is_xml=page_format == "xml")) for branch in branches)
        if calls:
            rules = tuple(replace(rule, value=op.rewrite(rule.value, with_template)) for rule in rules)
        joins_texts = _reads_texts(list(op.walk(*rules)))
        if page_format == "html":
            kind = op.KindPlan(rules, joins_texts=joins_texts, needs_markup=any(map(_needs_markup, rules)))
        else:
            kind = op.KindPlan(rules, needs_markup=False, format=page_format)
        plans.append(kind)
    return settle_parsing(op.Plan(tuple(plans)))


def with_shortcuts(kind: op.KindPlan) -> op.KindPlan:
    """The plan for rules that are not traced."""
    return share_prefixes(stop_early(kind) if kind.format == "html" else kind)


def plan_path(path: n.Path) -> op.Operation:
    """The plan that finds the node of a retrieval step."""
    return _optimised(planner.path(path))


def _optimised(operation: op.Operation, is_xml: bool = False) -> op.Operation:
    operation = op.rewrite(operation, start_at_root, search_plain_text)
    # The engine for XML is slower with a selector than without.
    return hoist_page_values(operation if is_xml else op.rewrite(operation, fuse_selector))


# Passes that look at one operation at a time


def start_at_root(operation: op.Operation) -> op.Operation:
    """A plain `html` or `xml` needs no search."""
    if not isinstance(operation, op.Walk) or not operation.steps:
        return operation
    first, *rest = operation.steps
    is_plain = not (first.filter or first.variable) and (first.index or n.Index()).picks in ((0,), (-1,))
    if first.axis not in ("html", "xml") or not is_plain:
        return operation
    return replace(operation, start=op.Root() if first.axis == "html" else op.Top(), steps=tuple(rest))


def fuse_selector(operation: op.Operation) -> op.Operation:
    """`..div{.h4.txt == "x"}` looks only at `div:has(>h4)`, since no other candidate can pass the filter."""
    if not isinstance(operation, op.Find) or operation.axis not in ("descendant", "flow"):
        return operation
    test = operation.filter
    if isinstance(test, op.Junction) and test.operator == "and":
        test = test.operands[0]
    match operation.argument, test:
        case n.Tag(outer), op.Compare(
            op.Pipe(op.Walk(op.Current(), (op.Find("child", n.Tag(inner)), *_))), negated=False
        ):
            # A table's rows need not be its children.
            if outer in HTML_TAGS and outer != "html" and inner in HTML_TAGS and inner != "tr":
                return replace(operation, selector=f"{outer}:has(>{inner})")
    return operation


def search_plain_text(operation: op.Operation) -> op.Operation:
    """`=~` needs no regex where it only looks for some text."""
    match operation:
        case op.Compare(_, "=~", n.Text(pattern) | n.Regex(pattern, "")) if _PLAIN_TEXT.fullmatch(pattern):
            return replace(operation, relation="contains", literal=n.Text(pattern))
    return operation


# Work that is the same for every record


def hoist_page_values(operation: op.Operation, repeated: bool = False) -> op.Operation:
    """What starts at the page and stands where it may be `repeated` is worked out only once."""

    def here(child: op.Operation) -> op.Operation:
        return hoist_page_values(child, repeated)

    def in_loop(child: op.Operation) -> op.Operation:
        return hoist_page_values(child, repeated=True)

    match operation:
        case op.Pipe(source) if repeated and _starts_at_page(source) and not _has_outer_anchor(operation):
            return op.Once(hoist_page_values(operation), origin=operation.origin)
        case op.Pipe(source, stages):
            return replace(operation, source=here(source), stages=tuple(op.map_children(s, in_loop) for s in stages))
        case op.Walk(_, steps, then):
            then = in_loop(then) if any(step.many for step in steps) else here(then)
            return replace(operation, steps=tuple(op.map_children(step, in_loop) for step in steps), then=then)
        case op.MatchPattern():
            return op.map_children(operation, in_loop)
    return op.map_children(operation, here)


def _starts_at_page(source: op.Operation) -> bool:
    if isinstance(source, op.Walk):
        return isinstance(source.start, op.Root | op.Top)
    return isinstance(source, op.Apply) and source.word.starts_path


def _has_outer_anchor(operation: op.Operation) -> bool:
    """Whether a WHERE condition inside the operation looks at a node outside it."""
    below = list(op.walk(operation))
    inside = {each.variable for each in below if isinstance(each, op.Find)}
    return any(isinstance(each, op.Anchor) and each.variable not in inside for each in below)


# Work that several rules have in common


def share_prefixes(kind: op.KindPlan) -> op.KindPlan:
    """Does the longest beginnings that several rules have once, before the rules.

    Only a rule's first alternative counts: the others may never run, and so must not be made to.
    """
    beginnings = [_prefixes(_first_source(rule.value)) for rule in kind.rules]
    users = Counter(prefix for prefixes in beginnings for prefix in prefixes)
    chosen: dict[op.Operation, None] = {}
    for prefixes in beginnings:
        counts = [*(users[prefix] for prefix in prefixes), 0]
        for at, prefix in enumerate(prefixes):
            if counts[at] > 1 and counts[at] > counts[at + 1]:
                chosen[prefix] = None
    if not chosen:
        return kind

    positions: dict[op.Operation, int] = {}
    shared: list[op.Operation] = []
    for prefix in sorted(chosen, key=lambda each: len(each.steps) if isinstance(each, op.Walk) else 0):
        shared.append(_using(positions, prefix))
        positions[prefix] = len(shared) - 1
    rules = tuple(replace(rule, value=_using(positions, rule.value)) for rule in kind.rules)
    return replace(kind, rules=rules, shared=tuple(shared))


def _first_source(operation: op.Operation) -> op.Operation:
    first = operation.alternatives[0] if isinstance(operation, op.FirstOf) else operation
    return first.source if isinstance(first, op.Pipe) else first


def _prefixes(source: op.Operation) -> list[op.Operation]:
    """The beginnings of `source` that could be shared, shorter ones first."""
    if not _starts_at_page(source):
        return []
    if not isinstance(source, op.Walk):
        return [source]
    steps = tuple(takewhile(_leads_to_one_node, source.steps))
    return [op.Walk(source.start, steps[:length]) for length in range(1, len(steps) + 1)]


def _leads_to_one_node(step: op.Find) -> bool:
    """A step that sets a fence or a variable leaves more behind than its node."""
    return not (step.many or step.axis == "until" or step.variable)


def _using(positions: dict[op.Operation, int], operation: op.Operation) -> op.Operation:
    """The operation with its shared beginnings looked up, except in what becomes a function of its own."""
    if isinstance(operation, op.Once | op.Find | op.ReadHtml):
        return operation
    for prefix in reversed(_prefixes(operation)):
        if prefix in positions:
            if not isinstance(operation, op.Walk) or not isinstance(prefix, op.Walk):
                return op.Shared(positions[prefix])
            operation = replace(
                operation, start=op.Shared(positions[prefix]), steps=operation.steps[len(prefix.steps) :]
            )
            break
    filter_ = operation.filter if isinstance(operation, op.PatternPart) else None
    return op.map_children(operation, lambda child: child if child is filter_ else _using(positions, child))


# What the parser can be spared


def settle_parsing(plan: op.Plan) -> op.Plan:
    """Notes whether a page's comments may stay in the tree."""
    on_html = op.Plan(tuple(kind for kind in plan.kinds if kind.format == "html")).operations
    return replace(plan, sees_comments=_sees_comments(on_html))


def _needs_markup(operation: op.Operation) -> bool:
    """Whether the operation can give nothing on a page that is one text without tags."""
    match operation:
        case op.FirstOf(alternatives):
            return all(map(_needs_markup, alternatives))
        case op.Find(axis, test) if axis != "html" and test not in _AROUND_PLAIN_TEXT:
            return True
        case op.MatchPattern():
            return True
        case op.Apply(word) if word.starts_path:
            return True
        case op.ReadHtml():
            return False
    return any(map(_needs_markup, op.children(operation)))


def _reads_texts(operations: Sequence[op.Operation]) -> bool:
    pcdata = n.Tag("pcdata")
    for operation in operations:
        match operation:
            case op.Find(axis) if axis in STEPS and STEPS[axis].reads_texts:
                return True
            case op.Find(_, test) | op.PatternPart(test) | op.CompareCount(test) if test == pcdata:
                return True
            case op.Apply(_, arguments) if pcdata in arguments:
                return True
    return False


def _sees_comments(operations: Sequence[op.Operation]) -> bool:
    """Whether any of these could tell a comment that has only whitespace beside it."""
    words = [each.word for each in operations if isinstance(each, op.Apply)]
    steps = [STEPS[each.axis] for each in operations if isinstance(each, op.Find) and each.axis in STEPS]
    if any(word.sees_comments for word in (*words, *steps)):
        return True
    return VALUES["raw"] in words and _reads_texts(operations)
