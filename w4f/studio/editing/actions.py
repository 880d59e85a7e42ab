"""What each click in the workbench does to the spec."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...compiler.names import unused
from ...crawl.forms import forms_of
from ...hel import nodes as n
from ...hel.printer import show
from ...learn.induce import clicks
from ...runtime.engines import Node
from ..draft import FIRST_RULE, Names, choice_of
from ..errors import Refusal
from . import edits, examples, fields, parts, teaching
from .context import Desk
from .naming import list_name_for
from .patterns import Drawing, Role

Given = Mapping[str, Any]


@dataclass(frozen=True)
class Outcome:
    """`names` is the field to select, and `more` what else the browser should know."""

    desk: Desk
    names: Names | None = None
    more: Mapping[str, Any] = field(default_factory=dict)


def add(desk: Desk, given: Given) -> Outcome:
    """A new field for a node, or for a part of its text."""
    take, above = given["take"], tuple(given.get("within") or ())
    names = (*above, fields.checked_name(given["name"], desk.siblings(above)).text)
    type_ = n.Type("Url" if take in ("link", "image") else "str")
    desk = examples.added(desk, names, type_, _node(desk, given), fields.TAKES[take])
    outcome = Outcome(desk, names)
    if given.get("part") and take == "text" and not desk.draft.broken:
        outcome = part(desk, {**given, "names": names})
    return replace(outcome, desk=examples.optional_if_missing(outcome.desk, names))


def teach(desk: Desk, given: Given) -> Outcome:
    """A node that a field should find too, or instead, or should not find."""
    entry, node = desk.entry(given["names"]), _node(desk, given)
    match given["how"]:
        case "records":
            return Outcome(*examples.as_records(desk, entry, node))
        case "reject":
            desk = examples.without(desk, entry, node)
        case "instead":
            desk = examples.instead(desk, entry, node)
        case how:
            desk = examples.also(desk, entry, node, entry.many or how == "list")
    return Outcome(desk, entry.names)


def choose(desk: Desk, given: Given) -> Outcome:
    """One of the other candidate rules."""
    entry = desk.entry(given["names"])
    return Outcome(teaching.with_paths(desk, entry, teaching.paths_of(given["path"])), entry.names)


def part(desk: Desk, given: Given) -> Outcome:
    entry = desk.entry(given["names"])
    offered = parts.offers(desk, entry, _node(desk, given), given["part"])
    changed = fields.matching(entry, offered[0]["pattern"])
    return Outcome(desk.edited(edits.rewrite(entry.field, changed)), entry.names, {"parts": offered})


def change(desk: Desk, given: Given) -> Outcome:
    """One setting of a field."""
    entry = desk.entry(given["names"])
    assert desk.kind is not None
    if "to" in given:
        name, changes = fields.renamed(desk.draft, desk.kind, entry, given["to"], desk.siblings(entry.names[:-1]))
        names = (*entry.names[:-1], name)
        return Outcome(desk.edited(changes).renamed(desk.key(entry.names), desk.key(names)), names)
    if "take" in given:
        return Outcome(examples.taking(desk, entry, given["take"]), entry.names)
    if "type" in given:
        changes = fields.retyped(desk.draft, desk.title, entry, given["type"], given.get("detail"), given.get("target"))
    elif "required" in given:
        changes = fields.required(desk.draft, desk.title, entry, given["required"])
    else:
        changes = edits.rewrite(entry.field, fields.matching(entry, given["match"]))
    return Outcome(desk.edited(changes), entry.names)


def remove(desk: Desk, given: Given) -> Outcome:
    entry = desk.entry(given["names"])
    assert desk.kind is not None
    return Outcome(desk.edited(edits.remove(desk.draft, desk.kind, entry)))


def rename_kind(desk: Desk, given: Given) -> Outcome:
    assert desk.kind is not None
    name = fields.checked_name(given["to"], ()).text
    renamed = desk.edited(edits.rename_kind(desk.draft, desk.kind, name)).renamed(desk.title, name)
    return Outcome(replace(renamed, kind_name=name))


def next_page(desk: Desk, given: Given) -> Outcome:
    """The last page has no such link, so it is optional. Marking another link replaces the first."""
    rules = [
        paths
        for rule in clicks.next_page_rules(desk.tree.page, _node(desk, given))
        if (paths := teaching.paths_of(rule))
    ]
    if not rules:
        raise Refusal("No rule finds this link. You can still write one in the spec.")
    type_ = n.Type("Link", (n.Type(desk.title),), optional=True)
    if (old := desk.entries.get(("next",))) and old.field.type == type_ and old.paths:
        return Outcome(teaching.with_paths(desk, old, rules[0]), old.names)
    name = unused("next", desk.siblings(()))
    note = "A crawl will now go on from page to page."
    return Outcome(desk.with_field((), n.Field(n.Name(name), type_, choice_of(rules[0]))), (name,), {"note": note})


def follow(desk: Desk, given: Given) -> Outcome:
    """A link to a new kind of page, unless a field follows it already."""
    node = _node(desk, given)
    if known := desk.link_at(node):
        return Outcome(desk, known.names)
    above = tuple(given.get("within") or ())
    names = (*above, unused("detail", desk.siblings(above)))
    desk = examples.optional_if_missing(examples.added(desk, names, n.Type("str"), node, fields.CLICK), names)
    kind = fields.class_for(desk.draft.sound(), "detail")
    changes = fields.retyped(desk.draft, desk.title, desk.entry(names), "Link", None, kind)
    return Outcome(desk.edited([*changes, edits.add_kind(desk.draft, kind, FIRST_RULE)]), names)


def form(desk: Desk, given: Given) -> Outcome:
    """The retrieval rule that sends the form around a node; for a login form, the LOGIN."""
    around = desk.tree.around(_node(desk, given))
    found = next((each for each in forms_of(desk.tree.page) if each.node in around), None)
    if found is None or found.action is None:
        raise Refusal("This form goes to no web address: it works only by its scripts.")
    name, bracket, rest = found.rule.partition("(")
    if name.startswith("LOGIN"):
        note = "LOGIN takes the user and the password from environment variables. Check its EXPECT."
    else:
        name = unused(name, {each.name for each in desk.draft.wrapper.rules.values()})
        note = f"The retrieval rule {name} sends this form. Try it from the folder button above the page."
    return Outcome(desk.edited([edits.add_retrieval(desk.draft, name + bracket + rest)]), None, {"note": note})


def use_browser(desk: Desk, given: Given) -> Outcome:
    return Outcome(desk.edited([edits.set_option(desk.draft, n.Option(n.Name("browser"), (n.Name("true"),)))]))


def pattern(desk: Desk, given: Given) -> Outcome:
    """A new pattern, or with `names` the same one with other roles."""
    page = given.get("from", desk.page)
    if page not in desk.trees:
        raise Refusal("The page that this pattern was drawn from is closed. Edit the pattern in the spec.")
    tree = desk.trees[page]
    drawing = Drawing(tree, tree.node(given["node"]), {int(at): Role(**role) for at, role in given["roles"].items()})
    choice = n.Choice((n.Chain(drawing.pattern()),))
    if given.get("names"):
        old = desk.entry(given["names"]).field
        assert old.name is not None
        name, desk = old.name.text, desk.edited([edits.replace_rule(desk.draft, old, replace(old, choice=choice))])
    else:
        name = unused(list_name_for(tree, drawing.root), desk.siblings(()))
        desk = desk.with_field(
            (), n.Field(n.Name(name), fields.list_of(n.Type(fields.class_for(desk.draft, name))), choice)
        )
    drawn = {"page": page, "roles": given["roles"], "rows": drawing.rows(), "rule": show(choice)}
    return Outcome(desk, (name,), {"drawing": drawn})


ACTIONS: dict[str, Callable[[Desk, Given], Outcome]] = {
    "add": add,
    "teach": teach,
    "choose": choose,
    "part": part,
    "set": change,
    "remove": remove,
    "rename-kind": rename_kind,
    "next": next_page,
    "follow": follow,
    "form": form,
    "pattern": pattern,
    "browser": use_browser,
}


def _node(desk: Desk, given: Given) -> Node:
    return desk.tree.node(given["node"])
