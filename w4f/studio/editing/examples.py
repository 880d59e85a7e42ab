"""How one more example changes a field: a first node, a further one, another one, a wrong one."""

from __future__ import annotations

from dataclasses import replace

from ...compiler.names import unused
from ...hel import nodes as n
from ...runtime.engines import Node
from ..draft import Entry, Names, choice_of
from ..errors import Refusal
from . import edits, fields, teaching
from .context import Desk, Mark
from .naming import list_name_for
from .teaching import Paths


def added(desk: Desk, names: Names, type_: n.Type, node: Node, value: n.Value) -> Desk:
    def write(paths: Paths) -> Desk:
        return desk.with_field(names[:-1], n.Field(n.Name(names[-1]), type_, choice_of(paths)))

    return teaching.learned(desk, names, [_mark(desk, _holder(desk, node, value))], value, False, write)


def optional_if_missing(desk: Desk, names: Names) -> Desk:
    """A new field is required, unless an item in view lacks it."""
    if desk.draft.broken or sum(bool(desk.run().at(hit.position)) for hit in desk.hits(names)) >= len(
        desk.hits(names[:-1])
    ):
        return desk
    return desk.edited(fields.required(desk.draft, desk.title, desk.entry(names), False))


def also(desk: Desk, entry: Entry, node: Node, many: bool) -> Desk:
    node = _meant(desk, entry, node)
    marks = _with(teaching.standing(desk, entry), _mark(desk, node))
    if wider := _with_missed_item(desk, entry, node):
        desk, entry = wider, wider.entry(entry.names)
        if desk.hit_around(entry.names, node):
            return desk.marked(entry.names, marks)
    return teaching.relearned(desk, entry, marks, many)


def instead(desk: Desk, entry: Entry, node: Node) -> Desk:
    """Of the earlier examples only the user's own on other pages still count: the rule was wrong."""
    own = desk.marks.get(desk.key(entry.names), ())
    marks = [mark for mark in teaching.standing(desk, entry) if mark.page != desk.page and mark in own]
    return teaching.relearned(desk, entry, [*marks, _mark(desk, _meant(desk, entry, node))], entry.many)


def without(desk: Desk, entry: Entry, node: Node) -> Desk:
    if (hit := desk.hit_around(entry.names, node)) is None:
        raise Refusal(f"{entry.names[-1]} does not find this node.")
    mark = _mark(desk, hit.node)
    marks = teaching.standing(desk, entry, but=mark)
    if not any(each.wanted for each in marks):
        raise Refusal(f"Show the right one first: click it, and choose Use as “{entry.names[-1]}”.")
    return teaching.relearned(desk, entry, [*marks, mark._replace(wanted=False)], entry.many)


def as_records(desk: Desk, entry: Entry, node: Node) -> tuple[Desk, Names]:
    """The field becomes the first of a list of records, which takes its place."""

    def write(name: str, items: n.Path, paths: Paths) -> Desk:
        fork = n.Fork((replace(entry.changed(paths), where=None),))
        type_ = fields.list_of(n.Type(fields.class_for(desk.draft, name)), nonempty=True)
        rule = n.Field(n.Name(name), type_, choice_of([items], (fork,)))
        return desk.edited([edits.replace_rule(desk.draft, entry.field, rule)])

    marks = _with(teaching.standing(desk, entry), _mark(desk, _meant(desk, entry, node)))
    used = desk.siblings(()) - {entry.names[0]}
    names = (unused("items", used), entry.names[0])
    found = teaching.best(
        (write(names[0], *each) for each in teaching.proposed_records(desk, entry, marks)), names, marks
    )
    if not found.draft.broken:  # Only now is there an item to call the list after.
        name = unused(list_name_for(desk.tree, found.hits(names[:1])[0].node), used)
        found, names = write(name, found.entry(names[:1]).paths[0], found.entry(names).paths), (name, names[1])
    return optional_if_missing(found.marked(names, marks), names), names


def taking(desk: Desk, entry: Entry, take: str) -> Desk:
    """A link or an image may belong to another node than the text, and the paths are then learned again."""
    marks = [mark for mark in teaching.standing(desk, entry) if mark.wanted]
    moved = []
    for page, number, _ in marks:
        tree = desk.trees[page]
        if (node := fields.holder(tree, tree.node(number), take)) is None:
            raise Refusal(f"There is no {take} where {entry.names[-1]} stands.")
        moved.append(Mark(page, tree.numbers[node]))

    def write(paths: Paths) -> Desk:
        return desk.edited(edits.rewrite(entry.field, fields.taking(entry, take, paths)))

    if moved == marks:
        return write(entry.paths)
    return teaching.learned(desk, entry.names, moved, fields.TAKES[take], entry.many, write)


def _mark(desk: Desk, node: Node) -> Mark:
    assert desk.page is not None
    return Mark(desk.page, desk.tree.numbers[node])


def _with(marks: list[Mark], new: Mark) -> list[Mark]:
    return [*(mark for mark in marks if mark[:2] != new[:2]), new]


def _holder(desk: Desk, node: Node, value: n.Value | None) -> Node:
    take = next((take for take, each in fields.TAKES.items() if each == value), "text")
    found = fields.control(desk.tree, node) if value == fields.CLICK else fields.holder(desk.tree, node, take)
    if found is None:
        raise Refusal(f"There is no {'link' if value == fields.CLICK else take} here.")
    return found


def _meant(desk: Desk, entry: Entry, node: Node) -> Node:
    """What a click on a node means for this field: its link, its image, or for records the item around it."""
    if not entry.fork:
        return _holder(desk, node, entry.paths[0].value)
    if (item := _item_like(desk, entry, node)) is None:
        raise Refusal(f"Nothing around this looks like the items of {entry.names[-1]}.")
    return item


def _with_missed_item(desk: Desk, entry: Entry, node: Node) -> Desk | None:
    """A value may have been missed because its whole item was. Then this is the spec whose list has that item."""
    above = entry.names[:-1]
    if not above or desk.hit_around(above, node) or not (records := desk.entry(above)).fork or not records.many:
        return None
    items = {hit.node for hit in desk.hits(above)}
    stands_outside = any(items.isdisjoint(desk.tree.around(hit.node)) for hit in desk.hits(entry.names))
    if stands_outside or (item := _item_like(desk, records, node)) is None:
        return None
    return teaching.relearned(desk, records, _with(teaching.standing(desk, records), _mark(desk, item)), True)


def _item_like(desk: Desk, records: Entry, node: Node) -> Node | None:
    """The element at or around a node that stands most as the list's items do."""
    items = [(desk.trees[page], hit.node) for page in desk.trees for hit in desk.hits(records.names, page)[:1]]
    if not items:
        return node
    tree, item = items[0]
    dom, depth = tree.page.dom, len(tree.around(item))
    classes = set((dom.attr(item, "class") or "").split())

    def distance(each: Node) -> tuple[bool, int]:
        return classes.isdisjoint((dom.attr(each, "class") or "").split()), abs(len(desk.tree.around(each)) - depth)

    own = {outer for hit in desk.hits(records.names) for outer in desk.tree.around(hit.node)}
    around = [each for each in desk.tree.around(node) if dom.tag(each) == dom.tag(item) and each not in own]
    return min(around, key=distance, default=None)
