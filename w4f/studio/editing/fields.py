"""A field's settings: its name, its type, whether it is required, what it takes of its node, and its `match`."""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import replace

from ...compiler import names as python_names
from ...hel import edits
from ...hel import nodes as n
from ...learn import clicks, naming
from ...nsl import schema
from ...runtime.engines import Node
from ..draft import Draft, FieldEntry, forks
from ..errors import Refusal
from ..trees import JsonTree, Tree
from . import takes

CLICK = n.Value("click")
PLAIN = n.Operator("plain")
# These keys of JSON say nothing without that of their object, as in `price.amount`.
_BARE_KEYS = ("value", "amount", "count", "total", "text")


def checked_name(name: str, used: Container[str]) -> n.Name:
    """A name as typed, with `_` for its spaces."""
    name = "_".join(name.split())
    if not name.replace("-", "_").isidentifier() or re.search(r"^-|-(?!\w)", name):
        raise Refusal(f"“{name}” cannot be a name: use letters, digits and _, and begin with a letter.")
    if name in used:
        raise Refusal(f"There is a field called {name} already.")
    return n.Name(name)


def name_for(tree: Tree, node: Node, take: str = "text", used: Container[str] = (), *, in_record: bool = False) -> str:
    """The name to offer for a new field. It is none of the `used` ones."""
    if isinstance(tree, JsonTree):
        keys = [name for key in tree.json_path(node) if isinstance(key, str) and (name := naming.field_name(key))]
        # A second `name` is called after the object that holds it.
        names = [keys[-1], "_".join(keys[-2:])] if keys else ["value"]
        if names[0] in _BARE_KEYS and all(isinstance(key, str) for key in tree.json_path(node)[-2:]):
            names.reverse()
        return next((name for name in names if name not in used), python_names.unused(names[0], used))
    names = list(clicks.value_names(tree.page, node, in_record=in_record))
    if take in ("link", "image"):
        names = [take, *(f"{name}_{take}" for name in names)]
    elif take.startswith("@") and take != takes.default_take(tree, node):
        names.insert(0, naming.field_name(take.removeprefix("@data-")) or names[0])
    return next((name for name in names if name not in used), python_names.unused(names[0], used))


def list_name_for(tree: Tree, item: Node) -> str:
    return clicks.list_name(tree.page, item)


def class_for(draft: Draft, field: str) -> str:
    """A free name for the items of a list: `Book` for `books`."""
    used = {node.name for node in n.walk(draft.spec) if isinstance(node, n.Type)}
    used |= {kind.title for kind in draft.spec.kinds}
    return naming.record_class(naming.singular(field), used)


def leaf_type(written: n.Type | None) -> n.Type:
    """The type of a field's single values."""
    while written and written.name == "list" and written.arguments:
        written = written.arguments[0]
    return written or n.Type("str", optional=True)


def list_of(item: n.Type, *, nonempty: bool = False) -> n.Type:
    return n.Type("list", (replace(item, optional=False),), nonempty=nonempty)


def take_of(entry: FieldEntry) -> str | None:
    values = {path.value for path in entry.paths}
    return takes.take_for(values.pop()) if len(values) == 1 else None


def match_of(entry: FieldEntry) -> n.Regex | None:
    match entry.tail[:1] if entry.paths or entry.query else ():
        case (n.Operator("match", (n.Regex() as regex,), None),):
            return regex
    return None


def clickable(tree: Tree, node: Node) -> Node | None:
    """The link, the button, or the element that acts as one, at or around a node."""
    dom = tree.page.dom
    for each in tree.around(node):
        tag = dom.tag(each)
        if tag in ("a", "button", "input"):
            return each
        if tag[0] != "#" and (dom.attr(each, "role") in ("button", "link") or dom.attr(each, "onclick")):
            return each
    return None


def node_to_read(tree: Tree, node: Node, value: n.Value | None) -> Node | None:
    """The node at or near a clicked one that has this value: its link, its picture, or the node itself."""
    return clickable(tree, node) if value == CLICK else takes.source_node(tree, node, takes.take_for(value) or "text")


def rename(
    draft: Draft, kind: n.KindBlock, entry: FieldEntry, name: str, used: set[str]
) -> tuple[str, list[edits.Edit]]:
    old = entry.names[-1]
    new = checked_name(name, used - {old})
    changes = edits.rename_bindings(draft, kind, old, new.text) if len(entry.names) == 1 else []
    for field in entry.written:
        type_ = field.type
        # A class that was called after its list follows the list's name.
        if (
            type_
            and type_.name == "list"
            and leaf_type(type_).name == python_names.class_name(naming.singular(old)) != "Url"
        ):
            type_ = _with_leaf(type_, n.Type(class_for(draft, new.text))) if new.text != old else type_
        changes += edits.rewrite(field, replace(field, name=new, type=type_))
    return new.text, changes


def set_type(
    draft: Draft, kind: str, entry: FieldEntry, name: str, detail: str | None, target: str | None
) -> list[edits.Edit]:
    """Edits that set a field's type. `detail` is a locale or a date format, and `target` a link's page kind."""
    written = _type(draft, kind, entry)
    arguments = (n.Type(target),) if name == "Link" and target else ()
    leaf = n.Type(name, arguments, n.Text(detail) if detail else None, optional=leaf_type(written).optional)
    return _typed(entry, _with_leaf(written, leaf))


def set_required(draft: Draft, kind: str, entry: FieldEntry, is_required: bool) -> list[edits.Edit]:
    """Edits that make a field required or optional. A required list needs at least one item."""
    written = _type(draft, kind, entry)
    if written.name in ("list", "dict"):
        return _typed(entry, replace(written, nonempty=is_required))
    return _typed(entry, replace(written, optional=not is_required))


def with_take(entry: FieldEntry, take: str, paths: tuple[n.Path, ...]) -> n.Field:
    """The field with another value at the end of its paths. Its old operators and type are dropped."""
    field = entry.changed([replace(path, value=takes.value_for(take)) for path in paths], tail=())
    leaf = replace(takes.type_for(take), optional=leaf_type(field.type).optional)
    return replace(field, type=list_of(leaf, nonempty=bool(field.type and field.type.nonempty)) if entry.many else leaf)


def with_match(entry: FieldEntry, pattern: str) -> n.Field:
    """The field with this regex as its first operator; with an empty one, without a `match`."""
    old = match_of(entry)
    # An escape is passed over whole, so that only a bare slash gets a backslash.
    pattern = re.sub(r"\\.|/|\n", lambda found: {"/": r"\/", "\n": r"\n"}.get(found[0], found[0]), pattern)
    if (len(pattern) - len(pattern.rstrip("\\"))) % 2:
        raise Refusal("A regex cannot end in a backslash.")
    new = [n.Operator("match", (n.Regex(pattern, old.flags if old else ""),))] if pattern else []
    rest = entry.tail[1:] if old else entry.tail
    # What is cut from the source decides anew whether it is read as text.
    return entry.changed(tail=new if old and rest == (PLAIN,) and take_of(entry) == "source" else [*new, *rest])


def remove(draft: Draft, kind: n.KindBlock, entry: FieldEntry) -> list[edits.Edit]:
    """Edits that remove a field. A record goes with its last field."""
    if len(entry.names) == 1:
        return [edits.delete(draft.text, kind.span if len(kind.rules) == 1 else entry.field.span)]
    entries = draft.entries(kind.title)
    parent = entries[entry.names[:-1]]
    if sum(names[:-1] == parent.names for names in entries) == 1:
        return remove(draft, kind, parent)
    changes = []
    for fork in (fork for field in parent.written for fork in forks(field.choice)):
        for at, branch in enumerate(fork.branches):
            if not any(branch is each for each in entry.written):
                continue
            if len(fork.branches) == 1:
                changes.append(edits.Edit(len(draft.text[: fork.span.start].rstrip(" ")), fork.span.end, ""))
            elif at:
                changes.append(edits.Edit(fork.branches[at - 1].span.end, branch.span.end, ""))
            else:
                changes.append(edits.Edit(branch.span.start, fork.branches[1].span.start, ""))
    return changes


def _type(draft: Draft, kind: str, entry: FieldEntry) -> n.Type:
    """The written type, or else the one that the checker gave the field, as it would be written."""
    if entry.field.type:
        return entry.field.type
    found: schema.Type = draft.wrapper.kind(draft.kind_name(kind)).schema
    for name in entry.names:
        inner = (each for record in reversed(schema.walk(found)) for each in getattr(record, "fields", ()))
        found = next(each.type for each in inner if each.name == name)
    return _as_written(found)


def _as_written(type_: schema.Type) -> n.Type:
    match type_:
        case schema.ListOf(item):
            return list_of(_as_written(item))
        case schema.TupleOf(items):
            return n.Type("tuple", tuple(map(_as_written, items)), optional=type_.optional)
    return n.Type(type_.name, optional=type_.optional)


def _with_leaf(written: n.Type, leaf: n.Type) -> n.Type:
    return replace(written, arguments=(_with_leaf(written.arguments[0], leaf),)) if written.name == "list" else leaf


def _typed(entry: FieldEntry, type_: n.Type) -> list[edits.Edit]:
    return [edit for field in entry.written for edit in edits.rewrite(field, replace(field, type=type_))]
