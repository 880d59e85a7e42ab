"""Changes to a field when the user adds, replaces or rejects a value of a JSON page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...compiler.names import unused
from ...hel import edits
from ...hel import nodes as n
from ...learn import naming
from ...learn.clicks import json_queries
from ...learn.pages.data_values import Keys
from ..draft import FieldEntry, Names
from ..errors import Refusal
from ..trees import JsonNode, JsonTree
from . import fields, learning
from .context import EditContext, MarkedNode

# So many items are enough to know the type of a member.
_MAX_TYPED_ITEMS = 1000


def add_field(context: EditContext, names: Names, type_: n.Type, node: JsonNode) -> EditContext:
    """Adds a field for a value, or a list for an array of values."""
    start, keys = _way_to(context, names[:-1], context.mark(node))
    if fault := why_no_field(node):
        raise Refusal(fault)
    queries, many = json_queries.value_queries(start.value, keys, names[-1]), node.type == "array"
    type_ = fields.list_of(type_) if many else type_
    trials = (
        context.with_field(names[:-1], n.Field(n.Name(names[-1]), type_, _choice(query, many))) for query in queries
    )
    # An array's items and a null have no hit at the node itself.
    return learning.first_consistent(trials, names, [] if many or node.value is None else [context.mark(node)])


def why_no_field(node: JsonNode) -> str | None:
    """Why a node cannot be a field, if it is neither a value nor an array of values."""
    if node.type == "object" or any(child.children for child in node.children):
        return "This holds further values. Click one of those; two in different items make records."
    return None


def own_type(tree: JsonTree, node: JsonNode) -> str | None:
    """The type of a number or a truth value, if that holds wherever the same keys lead in other items."""
    alike = [tree.root]
    for key in tree.json_path(node):
        children = (child for each in alike for child in each.children[:_MAX_TYPED_ITEMS])
        alike = [each for each in children if each.key == key or type(each.key) is type(key) is int][:_MAX_TYPED_ITEMS]
    if node.type == "array":
        alike = [item for each in alike for item in each.children[:_MAX_TYPED_ITEMS]]
    values = [each for each in alike if each.value is not None]
    types = {each.type for each in values}
    if types == {"number"}:
        return "int" if all(isinstance(each.value, int) for each in values) else "Decimal"
    return "bool" if types == {"boolean"} else None


def teach(context: EditContext, entry: FieldEntry, node: JsonNode, how: str) -> tuple[EditContext, Names]:
    """Changes a field in one of the ways that the card offers. Gives its names, which are others in records."""
    marks = [mark for mark in learning.valid_marks(context, entry) if mark.wanted]
    if how == "records":
        return _make_records(context, entry, [*marks, context.mark(node)])
    if how == "reject":
        return _reject(context, entry, node), entry.names
    if entry.many or how == "list":
        if entry.fork and marks:
            node = _ancestor(context, context.mark(node), len(_way_to(context, (), marks[0])[1]))
        marks = [context.mark(node)] if how == "instead" else [*marks, context.mark(node)]
        query = json_queries.list_query([_way_to(context, entry.names[:-1], mark)[1] for mark in marks])
        return _rewritten(context, entry, filter(None, [query]), True, marks), entry.names
    start, keys = _way_to(context, entry.names[:-1], context.mark(node))
    queries = json_queries.value_queries(start.value, keys, entry.names[-1])
    if how == "add":
        # The value stands elsewhere in this page or record, so the field looks in both places.
        assert entry.query is not None
        queries += [f"{entry.query} || {query}" for query in queries]
    marks = [*(marks if how == "add" else []), context.mark(node)]
    return _rewritten(context, entry, queries, False, marks), entry.names


def are_alike(tree: JsonTree, first: JsonNode, second: JsonNode) -> bool:
    """Whether two values have the same keys, but for the items of arrays, or for one key of like objects."""
    lines = [tree.around(node)[::-1] for node in (first, second)]
    if len(lines[0]) != len(lines[1]) or first is second:
        return False
    parting = [(one, other) for one, other in zip(*lines, strict=True) if one.key != other.key]
    named = [(one, other) for one, other in parting if isinstance(one.key, str) or isinstance(other.key, str)]
    return not named or (len(parting) == 1 and _have_same_members(*named[0]))


def is_record(first: JsonNode, second: JsonNode) -> bool:
    """Whether two like values are members of items, and no items themselves."""
    return first.key == second.key and first.parent is not second.parent


def _have_same_members(first: JsonNode, second: JsonNode) -> bool:
    """Whether two objects are items under keys of their own, such as their ids, as all their siblings are."""
    siblings = first.parent.children if first.parent else []
    are_items = all(each.type == "object" for each in siblings)
    return are_items and second.type == "object" and first.value.keys() == second.value.keys()


def _make_records(context: EditContext, entry: FieldEntry, marks: list[MarkedNode]) -> tuple[EditContext, Names]:
    paths = [_way_to(context, (), mark)[1] for mark in marks]
    depth = max(json_queries.open_depths(paths), default=len(paths[0])) + 1
    if depth >= len(paths[0]):
        raise Refusal("These are no members of two items. Choose List of for the items themselves.")
    items, item = json_queries.list_query([keys[:depth] for keys in paths]), _ancestor(context, marks[-1], depth)
    assert items is not None
    keys = (naming.field_name(key) for key in reversed(paths[0][: depth - 1]) if isinstance(key, str))
    name = unused(next(filter(None, keys), "items"), context.siblings(()) - {entry.names[0]})
    type_ = fields.list_of(n.Type(fields.class_for(context.draft, name)), nonempty=True)

    def write(query: str) -> EditContext:
        fork = n.Fork((replace(entry.field, choice=_choice(query, False, entry.tail)),))
        rule = n.Field(n.Name(name), type_, _choice(items, True, (fork,)))
        return context.edited([edits.replace_rule(context.draft, entry.field, rule)])

    names = (name, entry.names[0])
    branches = json_queries.value_queries(item.value, paths[-1][depth:], names[1])
    return learning.first_consistent(map(write, branches), names, marks), names


def _reject(context: EditContext, entry: FieldEntry, node: JsonNode) -> EditContext:
    hit = context.hit_around(entry.names, node)
    if hit is None or not entry.many or entry.query is None:
        raise Refusal(f"Show the right one instead: click it, and choose Use as “{entry.names[-1]}”.")
    mark = context.mark(hit.node)
    items = [each.node.value for each in context.hits(entry.names)]
    marks = [*learning.valid_marks(context, entry, but=mark), mark._replace(wanted=False)]
    return _rewritten(context, entry, json_queries.narrower_queries(entry.query, items, hit.node.value), True, marks)


def _rewritten(
    context: EditContext, entry: FieldEntry, queries: Iterable[str], many: bool, marks: Sequence[MarkedNode]
) -> EditContext:
    """The field with the first of the queries that satisfies the marks."""
    type_ = fields.list_of(entry.field.type) if entry.field.type and many and not entry.many else entry.field.type
    changed = (replace(entry.field, type=type_, choice=_choice(query, many, entry.tail)) for query in queries)
    trials = (context.edited(edits.rewrite(entry.field, field)) for field in changed)
    return learning.first_consistent(trials, entry.names, marks)


def _choice(query: str, many: bool, tail: Sequence[n.Stage] = ()) -> n.Choice:
    return n.Choice((n.Chain(None, (n.Operator("json", (n.Text(query),), n.EVERY if many else None), *tail)),))


def _way_to(context: EditContext, above: Names, mark: MarkedNode) -> tuple[JsonNode, Keys]:
    """The item of the list `above` that holds a marked node, or else the page's root, and the keys from there."""
    tree = context.trees[mark.page]
    if not isinstance(tree, JsonTree):
        raise Refusal(f"{tree.page.name} is no JSON page, as the others of its kind are.")
    node: JsonNode = tree.node(mark.node)
    items = {hit.node for hit in context.hits(above, mark.page)} if above else {tree.root}
    start = next((each for each in tree.around(node) if each in items), None)
    if start is None:
        raise Refusal(f"This is in none of the items of {above[-1]}.")
    return start, tree.json_path(node)[len(tree.json_path(start)) :]


def _ancestor(context: EditContext, mark: MarkedNode, depth: int) -> JsonNode:
    """The node at this depth that holds a marked one."""
    tree = context.trees[mark.page]
    line: list[JsonNode] = tree.around(tree.node(mark.node))[::-1]
    return line[min(depth, len(line) - 1)]
