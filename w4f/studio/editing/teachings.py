"""The ways in which a clicked node can teach the fields that are there, and which of them the person likely means."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from typing import Literal, TypedDict

from ...hel import nodes as n
from ...learn import clicks
from ...learn.pages.page_index import PageIndex
from ...learn.pages.repeats import similar_siblings
from ...runtime.engines import TEXT, Node
from ..draft import FieldEntry, Hit, Names, forks
from ..trees import JsonTree
from . import fields, full_texts, json_examples, learning, selections
from .context import TEXT_VALUES, EditContext

How = Literal["records", "list", "add", "instead", "reject"]
# A value further out than this is more than the person has clicked.
_OWNER_LEVELS = 3
# With how many of a field's nodes a clicked one is compared, at either end.
_MAX_COMPARED = 3


class Teaching(TypedDict):
    """A button of the card: an action for the field `names`. If none is the `default`, that is to add a field."""

    action: Literal["teach", "part"]
    how: How | None
    names: Names
    default: bool


def offers(
    context: EditContext, node: Node, selected: Sequence[str] | None, within: Names | None, *, has_part: bool
) -> list[Teaching]:
    """The card's teachings, in the order in which it shows them. `within` is the list of records at the node."""
    entry = context.entries.get(tuple(selected or ()))
    owner = _owner(context, node, entry)
    if has_part:
        if owner is None or context.hit_at(owner.names, context.mark(node)) is None:
            return []
        is_text = all(path.value in TEXT_VALUES for path in owner.paths)
        return [Teaching(action="part", how=None, names=owner.names, default=True)] if is_text else []
    found: list[Teaching] = []
    if entry and is_teachable(context, entry) and not context.hit_around(entry.names, node):
        ways, default = _ways(context, entry, node)
        # What the field beside it has already is seldom meant for this one too.
        if owner and owner.names[:-1] == entry.names[:-1] and context.hit_at(owner.names, context.mark(node)):
            default = None
        found += [Teaching(action="teach", how=how, names=entry.names, default=how == default) for how in ways]
    elif entry and entry is owner and _lacks_label(context, entry, node):
        found.append(Teaching(action="teach", how="add", names=entry.names, default=True))
    elif entry and not entry.fork and is_teachable(context, entry) and _is_part_of_value(context, entry, node):
        found.append(Teaching(action="teach", how="add" if entry.many else "instead", names=entry.names, default=False))
    if within and context.hit_around(within, node):
        found.append(Teaching(action="teach", how="reject", names=within, default=False))
    if owner:
        found.append(Teaching(action="teach", how="reject", names=owner.names, default=False))
    return found


def is_teachable(context: EditContext, entry: FieldEntry) -> bool:
    """Whether clicks can change the field: it starts at nodes, and it and the records around it are plain paths."""
    starts_at_node = bool(entry.paths) and all(path.value != n.Value("getUrl") for path in entry.paths)
    if context.page and isinstance(context.tree, JsonTree):
        starts_at_node = entry.query is not None
    is_plain = entry.fork is not None or not any(forks(entry.field.choice))
    return starts_at_node and is_plain and context.is_plain(entry.names[:-1])


def _owner(context: EditContext, node: Node, selected: FieldEntry | None) -> FieldEntry | None:
    """The field, preferably the selected one, whose value is at the node or just around it."""
    # A picture is no part of the text around it.
    is_picture = context.tree.page.format == "html" and context.tree.page.dom.tag(node) == "img"
    near = list(map(context.mark, context.tree.around(node)[:_OWNER_LEVELS]))
    entries = filter(None, (selected, *context.entries.values()))
    values = (entry for entry in entries if not entry.fork and is_teachable(context, entry))
    values = (entry for entry in values if not (is_picture and all(path.value in TEXT_VALUES for path in entry.paths)))
    return next((entry for entry in values if any(context.hit_at(entry.names, mark) for mark in near)), None)


def _lacks_label(context: EditContext, entry: FieldEntry, node: Node) -> bool:
    """Whether the field finds a node, and yet no value there, since it takes what follows another label."""
    hit = context.hit_at(entry.names, context.mark(node))
    return hit is not None and selections.has_other_label(entry, hit.text)


def _is_part_of_value(context: EditContext, entry: FieldEntry, node: Node) -> bool:
    """Whether a node has only some of a text that the field reads."""
    is_text = bool(entry.paths) and entry.paths[0].value in TEXT_VALUES and bool(context.tree.text(node))
    return (
        is_text and bool(context.hit_around(entry.names, node)) and not context.hit_at(entry.names, context.mark(node))
    )


def _ways(context: EditContext, entry: FieldEntry, node: Node) -> tuple[list[How], How | None]:
    """What a node that the field does not find can teach it, and which of that is the default."""
    if entry.fork:
        return (["add"], "add" if _is_in_like_item(context, entry, node) else None) if entry.many else ([], None)
    if entry.paths and fields.node_to_read(context.tree, node, entry.paths[0].value) is None:
        return _ways_without_value(context, entry, node)
    node = learning.meant_node(context, entry, node)
    # An empty node is a gap only if the field has a value somewhere. Otherwise it is what the person clicked.
    is_filled = any(hit.text for page in context.trees for hit in context.hits(entry.names, page))
    hits, above = [hit for hit in context.hits(entry.names) if hit.text or not is_filled], entry.names[:-1]
    item = _record_at(context, above, node) if above else None
    own = [hit for hit in hits if item and hit.position[: len(item.position)] == item.position] if above else hits
    # A text may be taken from another place than the one that was clicked.
    marks = [] if above or entry.many else learning.valid_marks(context, entry)
    marked = [context.tree.node(mark.node) for mark in marks if mark.page == context.page and mark.wanted]
    like = _like(context, entry.names, marked or [hit.node for hit in own or hits], node, bool(above and own))
    if item and not own and like is None:
        like = _like_around(context, entry.names, hits, node, item)
    if like is not None and item and is_other_part(context, entry, context.page, node, like if own else None):
        like = None
    if entry.many or not own:
        return ["add"], "add" if like is not None or (is_filled and not hits) else None
    if above:
        return ["list", "instead"], None if like is None else "list"
    return ["records", "list", "instead"], None if like is None else _way_to_list(context, entry, like, node)


def _is_in_like_item(context: EditContext, records: FieldEntry, node: Node) -> bool:
    """Whether a node is in a sibling of a list's items that is like them."""
    if context.tree.page.format != "html":
        return False
    index = PageIndex.of(context.tree.page)
    like = {each for hit in context.hits(records.names)[:1] for each in similar_siblings(index, hit.node)}
    return not like.isdisjoint(context.tree.around(node))


def is_other_part(context: EditContext, entry: FieldEntry, page: str | None, node: Node, own: Node | None) -> bool:
    """Whether a text is another part of its record than the field's. `own` is the field's node there, if it has one."""
    tree = context.trees[page] if page else context.tree
    if len(entry.names) == 1 or tree.page.format != "html" or entry.paths[0].value not in TEXT_VALUES:
        return False
    records = [hit.node for hit in context.hits(entry.names[:-1], page)]
    if own is not None:
        return clicks.are_two_parts(tree.page, records, own, node)
    found = [hit.node for hit in context.hits(entry.names, page) if hit.text]
    return clicks.is_other_part(tree.page, records, found, node)


def _ways_without_value(context: EditContext, entry: FieldEntry, node: Node) -> tuple[list[How], How | None]:
    """A node that lacks the field's attribute can still fill a gap among full texts, with its own text."""
    if not full_texts.is_short_text(context, entry, node):
        return [], None
    hits = context.hits(entry.names)
    if len(entry.names) == 1:
        return ([], None) if hits else (["add"], "add")
    item = _record_at(context, entry.names[:-1], node)
    is_filled = item and any(hit.position[: len(item.position)] == item.position for hit in hits)
    return ([], None) if is_filled else (["add"], None)


def _way_to_list(context: EditContext, entry: FieldEntry, first: Node, second: Node) -> How | None:
    """Whether a node that is like a page's single value makes records of it, a list, or neither."""
    if isinstance(context.tree, JsonTree):
        return "records" if json_examples.is_record(first, second) else "list"
    page, others = context.tree.page, {key: tree.page for key, tree in context.trees.items() if key != context.page}
    found = [(other, hit.node) for key, other in others.items() for hit in context.hits(entry.names, key)[:1]]
    if clicks.is_record(page, first, second):
        return "list" if clicks.are_sections(page, first, second, list(others.values())) else "records"
    return None if clicks.are_facts(page, first, second, found) else "list"


def _record_at(context: EditContext, records: Names, node: Node) -> Hit | None:
    """The item that holds a node or, where records have no element of their own, that the node follows."""
    hits = context.hits(records)
    if (item := context.hit_around(records, node)) or context.wider_items(records, node) != [hit.node for hit in hits]:
        return item
    numbers = context.tree.numbers
    return next((hit for hit in reversed(hits) if numbers[hit.node] < numbers[node]), None)


def _like(context: EditContext, names: Names, found: list[Node], node: Node, in_record: bool) -> Node | None:
    """One of a field's nodes that stands in its item as the node does in another."""
    compared = found[:_MAX_COMPARED] + found[_MAX_COMPARED:][-_MAX_COMPARED:]
    if isinstance(tree := context.tree, JsonTree):
        return next((each for each in compared if json_examples.are_alike(tree, each, node)), None)
    nodes = (context.key_node(names, context.tree, each) for each in compared)
    return next((each for each in nodes if clicks.are_alike(context.tree.page, each, node, in_record=in_record)), None)


def _like_around(context: EditContext, names: Names, hits: list[Hit], node: Node, item: Hit) -> Node | None:
    """As `_like`, for a value that is marked up further in its record, as the new price of an item on sale is."""
    tree = context.tree
    if isinstance(tree, JsonTree):
        return None
    elements = [tree.around(hit.node)[tree.page.dom.tag(hit.node) == TEXT] for hit in hits]
    holders = takewhile(lambda each: each is not item.node, tree.around(node)[:_OWNER_LEVELS])
    likes = (_like(context, names, elements, each, False) for each in holders)
    return next((each for each in likes if each is not None), None)
