"""What each click in the workbench does to the spec."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..compiler.names import unused
from ..crawl.forms import forms_of
from ..hel import nodes as n
from ..hel.printer import show
from ..learn import clicks
from ..runtime.clicks import click
from ..runtime.engines import Node
from . import edits, fields, parts, teaching
from .desk import Desk
from .draft import Entry, Names, choice_of
from .errors import Refusal
from .naming import list_name_for
from .patterns import Drawing, Role
from .teaching import Mark

Given = Mapping[str, Any]
# A kind needs a rule, and this one is of use in any table.
_FIRST_RULE = n.Field(n.Name("url"), None, choice_of([n.Path((n.Step("html"),), n.Value("getUrl"), rooted=True)]))


@dataclass(frozen=True)
class Outcome:
    """`names` is the field to select, and `more` what else the browser should know."""

    desk: Desk
    names: Names | None = None
    more: Mapping[str, Any] = field(default_factory=dict)


def add(desk: Desk, given: Given) -> Outcome:
    """A new field for a node, or for a part of its text."""
    take = given["take"]
    above = tuple(given.get("within") or ())
    name = fields.checked_name(given["name"], desk.siblings(above))
    type_ = n.Type("Url" if take in ("link", "image") else "str")
    outcome = _added(desk, above, name, type_, _holder(desk, _node(desk, given), take), fields.TAKES[take])
    if given.get("part") and take == "text" and not outcome.desk.draft.broken:
        cut = part(outcome.desk, {**given, "names": outcome.names})
        outcome = replace(cut, more={**outcome.more, **cut.more})
    return _optional_if_missing(outcome)


def teach(desk: Desk, given: Given) -> Outcome:
    """A node that a field should find too, or instead, or should not find."""
    entry, node, how = desk.entry(given["names"]), _node(desk, given), given["how"]
    assert desk.page is not None
    marks = teaching.standing(desk, entry, _marks(given))
    if how == "reject":
        return _rejected(desk, entry, node, marks)
    if entry.fork:
        node = teaching.item_like(desk, entry, node)
        if node is None:
            raise Refusal(f"Nothing around this looks like the items of {entry.names[-1]}.")
    else:
        node = _holder(desk, node, fields.take_of(entry) or "text", entry.paths[0].value)
    if how == "instead":
        record = desk.hit_around(entry.names[:-1], node)
        rivals = [hit for hit in desk.hits(entry.names) if not record or record.node in desk.tree.around(hit.node)]
        marks = [mark for mark in marks if mark not in [Mark(desk.page, desk.tree.numbers[hit.node]) for hit in rivals]]
        # In a list the rule was as wrong in every other item, so those are no examples.
        marks = [] if record else marks
    clicked = Mark(desk.page, desk.tree.numbers[node])
    marks = [*(mark for mark in marks if mark[:2] != clicked[:2]), clicked]
    if how == "records":
        return _records(desk, entry, marks)
    if wider := _with_missed_item(desk, entry, node):
        desk, entry = wider, wider.entry(entry.names)
        if desk.hit_around(entry.names, node):
            return Outcome(desk, entry.names, {"marks": marks})
    return Outcome(teaching.relearned(desk, entry, marks, entry.many or how == "list"), entry.names, {"marks": marks})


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
        return Outcome(desk.edited(changes), (*entry.names[:-1], name))
    if "take" in given:
        return _taking(desk, entry, given["take"], _marks(given))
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
    return Outcome(replace(desk.edited(edits.rename_kind(desk.draft, desk.kind, name)), kind_name=name))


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
    node = _holder(desk, _node(desk, given), "link", fields.CLICK)
    if known := desk.link_at(node):
        return Outcome(desk, known.names)
    above = tuple(given.get("within") or ())
    name = n.Name(unused("detail", desk.siblings(above)))
    outcome = _optional_if_missing(_added(desk, above, name, n.Type("str"), node, fields.CLICK))
    desk = outcome.desk
    desk.draft.sound()
    kind, entry = fields.class_for(desk.draft, "detail"), desk.entry((*above, name.text))
    changes = fields.retyped(desk.draft, desk.title, entry, "Link", None, kind)
    return replace(outcome, desk=desk.edited([*changes, edits.add_kind(desk.draft, kind, _FIRST_RULE)]))


def form(desk: Desk, given: Given) -> Outcome:
    """The retrieval rule that sends the form around a node; for a login form, the LOGIN."""
    around = desk.tree.around(_node(desk, given))
    found = next((each for each in forms_of(desk.tree.page) if each.node in around), None)
    if found is None or found.action is None:
        raise Refusal("This form goes to no web address: it works only by its scripts.")
    desk = (desk if desk.kind else desk.with_field((), _FIRST_RULE)).sound()
    name, bracket, rest = found.rule.partition("(")
    if name.startswith("LOGIN"):
        note = "LOGIN takes the user and the password from environment variables. Check its EXPECT."
    else:
        name = unused(name, {each.name for each in desk.draft.complete().requests})
        note = f"The retrieval rule {name} sends this form. Try it from the folder button above the page."
    return Outcome(desk.edited([edits.add_retrieval(desk.draft, name + bracket + rest)]), None, {"note": note})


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
}


def is_clickable(desk: Desk, node: Node) -> bool:
    """A click on a text or a blank inside a form sends nothing, though `.click()` on the form does."""
    controls = [each for each in desk.tree.around(node) if desk.tree.page.dom.tag(each) in ("a", "button", "input")]
    return bool(controls) and click(desk.tree.page, controls[0]) is not None


def _node(desk: Desk, given: Given) -> Node:
    return desk.tree.node(given["node"])


def _marks(given: Given) -> list[Mark]:
    return [Mark(*each) for each in given.get("marks", ())]


def _holder(desk: Desk, node: Node, take: str, value: n.Value | None = None) -> Node:
    if value == fields.CLICK:
        tag = desk.tree.page.dom.tag
        return next((each for each in desk.tree.around(node) if tag(each) in ("a", "button", "input")), node)
    if (found := fields.holder(desk.tree, node, take)) is None:
        raise Refusal(f"There is no {take} here.")
    return found


def _added(desk: Desk, above: Names, name: n.Name, type_: n.Type, node: Node, value: n.Value) -> Outcome:
    assert desk.page is not None
    names, marks = (*above, name.text), [Mark(desk.page, desk.tree.numbers[node])]

    def write(paths: teaching.Paths) -> Desk:
        return desk.with_field(above, n.Field(name, type_, choice_of(paths)))

    return Outcome(teaching.learned(desk, names, marks, value, False, write), names, {"marks": marks})


def _optional_if_missing(outcome: Outcome) -> Outcome:
    """A new field is required, unless an item in view lacks it."""
    desk, names = outcome.desk, outcome.names
    assert names is not None
    if desk.draft.broken:
        return outcome
    filled = [hit for hit in desk.hits(names) if desk.run().at(hit.position)]
    if len(filled) >= len(desk.hits(names[:-1])):
        return outcome
    return replace(outcome, desk=desk.edited(fields.required(desk.draft, desk.title, desk.entry(names), False)))


def _rejected(desk: Desk, entry: Entry, node: Node, marks: list[Mark]) -> Outcome:
    assert desk.page is not None
    if (hit := desk.hit_around(entry.names, node)) is None:
        raise Refusal(f"{entry.names[-1]} does not find this node.")
    mark = Mark(desk.page, desk.tree.numbers[hit.node])
    marks = [each for each in marks if each != mark]
    if not any(each.wanted for each in marks):
        marks += [each for each in teaching.standing(desk, entry, []) if each != mark]
    if not any(each.wanted for each in marks):
        raise Refusal(f"Show the right one first: click it, and choose Use as “{entry.names[-1]}”.")
    marks.append(mark._replace(wanted=False))
    return Outcome(teaching.relearned(desk, entry, marks, entry.many), entry.names, {"marks": marks})


def _records(desk: Desk, entry: Entry, marks: list[Mark]) -> Outcome:
    """The field becomes the first of a list of records, which takes its place."""

    def write(name: str, items: n.Path, paths: teaching.Paths) -> Desk:
        fork = n.Fork((replace(entry.changed(paths), where=None),))
        type_ = fields.list_of(n.Type(fields.class_for(desk.draft, name)), nonempty=True)
        rule = n.Field(n.Name(name), type_, choice_of([items], (fork,)))
        return desk.edited([edits.replace_rule(desk.draft, entry.field, rule)])

    taken = desk.siblings(()) - {entry.names[0]}
    names = (unused("items", taken), entry.names[0])
    lists = teaching.proposed_records(desk, entry, marks)
    found = teaching.best((write(names[0], *each) for each in lists), names, marks)
    if not found.draft.broken and (name := unused(list_name_for(desk.tree, found.hits(names[:1])[0].node), taken)):
        found, names = write(name, found.entry(names[:1]).paths[0], found.entry(names).paths), (name, names[1])
    return _optional_if_missing(Outcome(found, names, {"marks": marks}))


def _with_missed_item(desk: Desk, entry: Entry, node: Node) -> Desk | None:
    """A value may have been missed because its whole item was. Then this is the spec whose list has that item."""
    above = entry.names[:-1]
    if not above or desk.hit_around(above, node) or not (records := desk.entry(above)).fork or not records.many:
        return None
    stands_outside = any(not desk.hit_around(above, hit.node) for hit in desk.hits(entry.names))
    if stands_outside or (item := teaching.item_like(desk, records, node)) is None:
        return None
    assert desk.page is not None
    marks = [*teaching.standing(desk, records, []), Mark(desk.page, desk.tree.numbers[item])]
    return teaching.relearned(desk, records, marks, True)


def _taking(desk: Desk, entry: Entry, take: str, marks: list[Mark]) -> Outcome:
    """A link or an image may belong to another node than the text, and the paths are then learned again."""
    marks = [mark for mark in teaching.standing(desk, entry, marks) if mark.wanted]
    moved = []
    for page, number, _ in marks:
        tree = desk.trees[page]
        if (node := fields.holder(tree, tree.node(number), take)) is None:
            raise Refusal(f"There is no {take} where {entry.names[-1]} stands.")
        moved.append(Mark(page, tree.numbers[node]))

    def write(paths: teaching.Paths) -> Desk:
        return desk.edited(edits.rewrite(entry.field, fields.taking(entry, take, paths)))

    if moved == marks:
        return Outcome(write(entry.paths), entry.names)
    found = teaching.learned(desk, entry.names, moved, fields.TAKES[take], entry.many, write)
    return Outcome(found, entry.names, {"marks": moved})
