"""Changes to a field when the user adds, replaces or rejects an example node."""

from __future__ import annotations

from dataclasses import replace

from ...compiler.names import unused
from ...hel import edits
from ...hel import nodes as n
from ...learn import clicks
from ...runtime.engines import Node
from ..draft import FieldEntry, Names, choice_of
from ..errors import Refusal
from . import fields, full_texts, learning, takes
from .context import TEXT_VALUES, EditContext, MarkedNode
from .learning import Paths


def add_field(
    context: EditContext, names: Names, type_: n.Type, node: Node, value: n.Value, *, copies: bool = False
) -> EditContext:
    """Adds a field for a node, with `copies` as for `learn_field`. Records widen to hold a node beside them."""
    node = _source_node(context, node, value)
    if len(names) > 1 and not context.hit_around(names[:-1], node):
        context = _widened(context, context.entry(names[:-1]), node)

    def write(paths: Paths) -> EditContext:
        return context.with_field(names[:-1], n.Field(n.Name(names[-1]), type_, choice_of(paths)))

    added = learning.learn_field(context, names, [context.mark(node)], value, False, write, copies=copies)
    return full_texts.with_short_texts(added, names)


def without_hidden_text(context: EditContext, names: Names) -> EditContext:
    """Keeps hidden text, such as a sort key, out of a field's values. That may change the pages' trees."""
    if context.draft.broken or not (entry := context.entry(names)).paths or entry.paths[0].value not in TEXT_VALUES:
        return context
    found = [(tree.page, [hit.node for hit in context.hits(names, page)]) for page, tree in context.trees.items()]
    if any(clicks.hides_text(*each) for each in found):
        paths = tuple(replace(path, value=n.Value("visible")) for path in entry.paths)
        context = learning.with_paths(context, entry, paths)
    if any(clicks.shows_sort_key(*each) for each in found):
        selector = ", ".join(filter(None, (context.draft.wrapper.options.drop, clicks.SORT_KEYS)))
        context = context.edited([edits.set_option(context.draft, n.Option(n.Name("drop"), (n.Text(selector),)))])
    return context


def add_example(context: EditContext, entry: FieldEntry, node: Node, many: bool) -> EditContext:
    """Relearns a field so that it also finds the node."""
    if full_texts.is_short_text(context, entry, node):
        return full_texts.add_short_text(context, entry, node)
    node = _clicked_target(context, entry, learning.meant_node(context, entry, node))
    marks = _with_mark(
        _marks_for_list(context, entry) if many else learning.valid_marks(context, entry), context.mark(node)
    )
    if entry.many and not entry.fork and (group := context.hit_around(entry.names, node)) and group.node is not node:
        # What the list took for one item is a group of them.
        marks = _with_mark(marks, context.mark(group.node)._replace(wanted=False))
    if wider := _with_missed_item(context, entry, node):
        context, entry = wider, wider.entry(entry.names)
        if context.hit_around(entry.names, node):
            return context.with_marks(entry.names, marks)
    return full_texts.with_short_texts(learning.relearn_field(context, entry, marks, many), entry.names)


def replace_example(context: EditContext, entry: FieldEntry, node: Node) -> EditContext:
    """Relearns a field to find this node instead. Only the user's own marks on other pages are kept."""
    own = context.marks.get(context.key(entry.names), ())
    marks = [mark for mark in learning.valid_marks(context, entry) if mark.page != context.page and mark in own]
    mark = context.mark(_clicked_target(context, entry, node))
    # Who clicks the text that the field has already, means this place and no other.
    copies = not learning.finds_copy(context, entry.names, mark)
    return learning.relearn_field(context, entry, [*marks, mark], entry.many, copies=copies)


def reject_example(context: EditContext, entry: FieldEntry, node: Node) -> EditContext:
    """Relearns a field so that it no longer finds the node."""
    if (hit := context.hit_around(entry.names, node)) is None:
        raise Refusal(f"{entry.names[-1]} does not find this node.")
    mark = context.mark(hit.node)
    marks = learning.valid_marks(context, entry, but=mark)
    if not any(each.wanted for each in marks):
        raise Refusal(f"Show the right one first: click it, and choose Use as “{entry.names[-1]}”.")
    return learning.narrow_field(context, entry, [*marks, mark._replace(wanted=False)])


def make_records(context: EditContext, entry: FieldEntry, node: Node) -> tuple[EditContext, Names]:
    """Replaces a field with a list of records that have it as their first field."""

    def write(name: str, items: n.Path, paths: Paths) -> EditContext:
        fork = n.Fork((replace(entry.changed(paths), name=n.Name(inner), where=None),))
        type_ = fields.list_of(n.Type(fields.class_for(context.draft, name)), nonempty=True)
        rule = n.Field(n.Name(name), type_, choice_of([items], (fork,)))
        return context.edited([edits.replace_rule(context.draft, entry.field, rule)])

    node = _clicked_target(context, entry, learning.meant_node(context, entry, node))
    marks = _with_mark(learning.valid_marks(context, entry), context.mark(node))
    used = context.siblings(()) - {entry.names[0]}
    inner = _name_in_record(context, entry, marks[0])
    names = (unused("items", used), inner)
    found = learning.first_consistent(
        (write(names[0], *each) for each in learning.candidate_records(context, entry, marks)), names, marks
    )
    if not found.draft.broken:  # Only now is there an item to call the list after.
        name = unused(fields.list_name_for(context.tree, found.hits(names[:1])[0].node), used)
        found, names = write(name, found.entry(names[:1]).paths[0], found.entry(names).paths), (name, names[1])
    return full_texts.with_short_texts(found.with_marks(names, marks), names), names


def change_take(context: EditContext, entry: FieldEntry, take: str) -> EditContext:
    """Changes what a field takes. A link or an image may be on another node, and the paths are then relearned."""
    names, context = entry.names, full_texts.without_short_texts(context, entry)
    entry = context.entry(names)
    marks = [mark for mark in learning.valid_marks(context, entry) if mark.wanted]
    marks = full_texts.shortened(context, entry, take) or marks
    moved = []
    for page, number, _ in marks:
        tree = context.trees[page]
        if (node := takes.source_node(tree, tree.node(number), take)) is None:
            raise Refusal(f"There is no {take} where {entry.names[-1]} stands.")
        moved.append(MarkedNode(page, tree.numbers[node]))

    def write(paths: Paths) -> EditContext:
        return context.edited(edits.rewrite(entry.field, fields.with_take(entry, take, paths)))

    found = {mark for page in context.trees for mark in context.marks_of_hits(entry.names, page)}
    if found.issuperset(moved) or (moved == marks and takes.value_for(take) in TEXT_VALUES):
        return full_texts.with_short_texts(write(entry.paths), names)
    changed = learning.learn_field(context, names, moved, takes.value_for(take), entry.many, write)
    return full_texts.with_short_texts(changed, names)


def _name_in_record(context: EditContext, entry: FieldEntry, first: MarkedNode) -> str:
    """The name that a field keeps in a record. One that was offered may have been the first record's own label."""
    tree, take = context.trees[first.page], fields.take_of(entry) or "text"
    offered, inner = (fields.name_for(tree, tree.node(first.node), take, in_record=each) for each in (False, True))
    return inner if entry.names[0] == offered else entry.names[0]


def _widened(context: EditContext, records: FieldEntry, node: Node) -> EditContext:
    """Moves a list's items so that a node beside one is in its record, and learns their fields again from there."""
    items = context.wider_items(records.names, node)
    if items is None or items == [hit.node for hit in context.hits(records.names)]:
        return context
    inner = [entry for names, entry in context.entries.items() if names[:-1] == records.names]
    if not all(entry.paths for entry in inner):
        raise Refusal(f"This lies outside the items of {records.names[-1]}, whose fields clicks cannot change.")
    marks = {entry.names: learning.valid_marks(context, entry) for entry in inner}
    wanted = [context.mark(item) for item in dict.fromkeys([*items[:2], items[-1]])]
    rejected = [mark for mark in learning.valid_marks(context, records) if not mark.wanted]
    context = learning.relearn_field(context, records, [*wanted, *rejected], records.many)
    for entry in inner:
        context = learning.relearn_field(context, context.entry(entry.names), marks[entry.names], entry.many)
    return context


def _marks_for_list(context: EditContext, entry: FieldEntry) -> list[MarkedNode]:
    """The field's marks. In another page, a text that is taken from another place than its click counts there."""
    return [
        context.marks_of_hits(entry.names, mark.page)[0]
        if mark.wanted and mark.page != context.page and learning.finds_copy(context, entry.names, mark)
        else mark
        for mark in learning.valid_marks(context, entry)
    ]


def _with_mark(marks: list[MarkedNode], new: MarkedNode) -> list[MarkedNode]:
    return [*(mark for mark in marks if mark[:2] != new[:2]), new]


def _source_node(context: EditContext, node: Node, value: n.Value | None) -> Node:
    if (found := fields.node_to_read(context.tree, node, value)) is None:
        raise Refusal(f"There is no {'link' if value == fields.CLICK else takes.take_for(value)} here.")
    return found


def _clicked_target(context: EditContext, entry: FieldEntry, node: Node) -> Node:
    """What a click on a node means for this field: its link, its image, or for records the item around it."""
    if not entry.fork:
        return _source_node(context, node, entry.paths[0].value)
    if (item := _similar_item(context, entry, node)) is None:
        raise Refusal(f"Nothing around this looks like the items of {entry.names[-1]}.")
    return item


def _with_missed_item(context: EditContext, entry: FieldEntry, node: Node) -> EditContext | None:
    """If a value was missed because its whole item was, the context whose list includes that item."""
    above = entry.names[:-1]
    if not above or context.hit_around(above, node) or not (records := context.entry(above)).fork or not records.many:
        return None
    items = {hit.node for hit in context.hits(above)}
    stands_outside = any(items.isdisjoint(context.tree.around(hit.node)) for hit in context.hits(entry.names))
    if stands_outside or (item := _similar_item(context, records, node)) is None:
        return None
    return learning.relearn_field(
        context, records, _with_mark(learning.valid_marks(context, records), context.mark(item)), True
    )


def _similar_item(context: EditContext, records: FieldEntry, node: Node) -> Node | None:
    """The element at or around a node that is most like the list's items in tag, class and depth."""
    items = [(context.trees[page], hit.node) for page in context.trees for hit in context.hits(records.names, page)[:1]]
    if not items:
        return node
    tree, item = items[0]
    dom, depth = tree.page.dom, len(tree.around(item))
    classes = set((dom.attr(item, "class") or "").split())

    def distance(each: Node) -> tuple[bool, int]:
        return classes.isdisjoint((dom.attr(each, "class") or "").split()), abs(len(context.tree.around(each)) - depth)

    own = {outer for hit in context.hits(records.names) for outer in context.tree.around(hit.node)}
    around = [each for each in context.tree.around(node) if dom.tag(each) == dom.tag(item) and each not in own]
    return min(around, key=distance, default=None)
