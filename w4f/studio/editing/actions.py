"""What each click in the workbench does to the spec."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...compiler.names import unused
from ...form_wizard import forms_of
from ...hel import edits
from ...hel import nodes as n
from ...hel.printer import show
from ...learn import clicks
from ...runtime.engines import CODE_TAGS, Node
from ..draft import FIRST_RULE, FieldEntry, Names, choice_of
from ..errors import Refusal
from ..trees import JsonTree
from . import browser_steps, examples, fields, json_examples, learning, patterns, proposals, selections, takes
from .context import EditContext

Params = Mapping[str, Any]


@dataclass(frozen=True)
class ActionResult:
    """An action's changed spec, the `names` of the field to select, and `extra` data for the browser."""

    context: EditContext
    names: Names | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)


def add(context: EditContext, params: Params) -> ActionResult:
    """Adds a field for a node, or for a `part` of its text, or for what follows its `label`.

    Without a `type`, it has that of its take.
    """
    take, above = params["take"], tuple(params.get("within") or ())
    names = (*above, fields.checked_name(params["name"], context.siblings(above)).text)
    detail = n.Text(params["detail"]) if params.get("detail") else None
    type_ = n.Type(params["type"], (), detail) if params.get("type") else takes.type_for(take)
    node, is_whole = _node(context, params), not (params.get("part") or params.get("label"))
    context = _with_field(context, names, type_, node, takes.value_for(take), copies=is_whole)
    result = ActionResult(context, names, _note_of_copy(context, names))
    if params.get("part") and take in takes.TEXTS and not context.draft.broken:
        result = part(context, {**params, "names": names})
    elif params.get("label") and not context.draft.broken:
        result = ActionResult(
            _with_match(context, context.entry(names), selections.after_label(params["label"])), names
        )
    return replace(result, context=examples.without_hidden_text(result.context, names))


def teach(context: EditContext, params: Params) -> ActionResult:
    """Changes a field so that it finds a node too, finds it instead, or no longer finds it."""
    entry, node = context.entry(params["names"]), _node(context, params)
    names = entry.names
    if isinstance(context.tree, JsonTree):
        return ActionResult(*json_examples.teach(context, entry, node, params["how"]))
    if params["how"] != "reject" and selections.has_other_label(entry, context.tree.text(node)):
        context = _with_match(context, entry, "")
        is_found = params["how"] == "add" and not context.draft.broken and context.hit_at(names, context.mark(node))
        result = ActionResult(context, names) if is_found else teach(context, params)
        return replace(result, extra={"note": "This text has another label, so the field now takes whole texts."})
    match params["how"]:
        case "records":
            context, names = examples.make_records(context, entry, node)
        case "reject":
            narrowed = examples.reject_example(context, entry, node)
            return ActionResult(
                narrowed, names, _note_of_copy(narrowed, names) or _note_of_loss(context, narrowed, names)
            )
        case "instead":
            context = examples.replace_example(context, entry, node)
        case how:
            context = examples.add_example(context, entry, node, entry.many or how == "list")
            if how == "list" and not entry.many and not context.draft.broken:
                context, names = _with_plural_name(context, entry)
    return ActionResult(examples.without_hidden_text(context, names), names, _note_of_copy(context, names))


def _with_plural_name(context: EditContext, single: FieldEntry) -> tuple[EditContext, Names]:
    """Calls a field that has become a list by its plural, unless the user has typed its name."""
    names, take = single.names, fields.take_of(single) or "text"
    plural, marks = clicks.plural_name(names[-1]), learning.valid_marks(context, context.entry(names))
    clicked = ((context.trees[mark.page], mark.node) for mark in marks[:1])
    offered = [fields.name_for(tree, tree.node(at), take, in_record=len(names) > 1) for tree, at in clicked]
    if names[-1] not in offered or plural in context.siblings(names[:-1]):
        return context, names
    return change(context, {"names": names, "to": plural}).context, (*names[:-1], plural)


def _note_of_copy(context: EditContext, names: Names) -> dict[str, str]:
    """Tells the user if a text is taken from another place than the one that was clicked."""
    marks = [] if context.draft.broken else context.marks.get(context.key(names), ())
    if not any(mark.page == context.page and learning.finds_copy(context, names, mark) for mark in marks):
        return {}
    why = "The page shows this text in a place that is likelier to hold on other pages, and it is taken from there."
    return {"note": f"{why} To keep to your place, click it again and choose Use as “{names[-1]}”."}


def _note_of_loss(before: EditContext, after: EditContext, names: Names) -> dict[str, str]:
    """Tells the user if a rejection has taken further items with it."""
    lost = 0 if after.draft.broken else len(before.hits(names)) - len(after.hits(names)) - 1
    if lost < 1:
        return {}
    others = "another item like it" if lost == 1 else f"{lost} other items like it"
    return {"note": f"That left out {others} too. To keep one, click it and choose Add to “{names[-1]}”."}


def choose(context: EditContext, params: Params) -> ActionResult:
    """Gives a field one of its other candidate rules."""
    entry = context.entry(params["names"])
    return ActionResult(learning.with_paths(context, entry, learning.paths_of(params["path"])), entry.names)


def part(context: EditContext, params: Params) -> ActionResult:
    """Narrows a field to the selected part of its text."""
    entry = context.entry(params["names"])
    offered = selections.offer_regexes(context, entry, _node(context, params), params["part"])
    return ActionResult(_with_match(context, entry, offered[0]["pattern"]), entry.names, {"parts": offered})


def change(context: EditContext, params: Params) -> ActionResult:
    """Changes one setting of a field."""
    entry = context.entry(params["names"])
    assert context.kind is not None
    if "to" in params:
        name, changes = fields.rename(
            context.draft, context.kind, entry, params["to"], context.siblings(entry.names[:-1])
        )
        names = (*entry.names[:-1], name)
        return ActionResult(context.edited(changes).renamed(context.key(entry.names), context.key(names)), names)
    if "take" in params:
        return ActionResult(examples.change_take(context, entry, params["take"]), entry.names)
    if "match" in params:
        return ActionResult(_with_match(context, entry, params["match"]), entry.names)
    if "type" in params:
        changes = fields.set_type(
            context.draft, context.title, entry, params["type"], params.get("detail"), params.get("target")
        )
    else:
        changes = fields.set_required(context.draft, context.title, entry, params["required"])
    return ActionResult(context.edited(changes), entry.names)


def remove(context: EditContext, params: Params) -> ActionResult:
    entry = context.entry(params["names"])
    assert context.kind is not None
    return ActionResult(context.edited(fields.remove(context.draft, context.kind, entry)))


def rename_kind(context: EditContext, params: Params) -> ActionResult:
    assert context.kind is not None
    name = fields.checked_name(params["to"], ()).text
    renamed = context.edited(edits.rename_kind(context.draft, context.kind, name)).renamed(context.title, name)
    return ActionResult(replace(renamed, kind_name=name))


def next_page(context: EditContext, params: Params) -> ActionResult:
    """Adds the link to the next page, or replaces it. The field is optional, since the last page has no such link."""
    node, type_ = _node(context, params), n.Type("Link", (n.Type(context.title),), optional=True)
    extra: dict[str, Any] = {"note": "A crawl will now go on from page to page."}
    old = context.entries.get(("next",))
    is_replaced = old is not None and old.field.type == type_ and bool(old.paths or old.query)
    names = ("next" if is_replaced else unused("next", context.siblings(())),)
    if takes.address_at(context.tree, node):
        if is_replaced:
            return replace(teach(context, {**params, "names": names, "how": "instead"}), extra=extra)
        return ActionResult(_with_field(context, names, type_, node, _link_value(context, node)), names, extra)
    page = context.tree.page
    control = fields.clickable(context.tree, node) if page.format == "html" else None
    if control is None:
        raise Refusal("This is no link and no button.")
    rules = [paths for rule in clicks.next_page_rules(page, control) if (paths := learning.paths_of(rule))]
    paths = rules[0] if rules else (replace(browser_steps.path_to(context, control), value=fields.CLICK),)
    if browser_steps.needs_script(page, control) and not context.draft.wrapper.options.browser:
        context = use_browser(context, params).context
        extra = {"note": "This works by script, so a crawl will go from page to page in a browser.", "reopen": True}
    if is_replaced:
        return ActionResult(learning.with_paths(context, context.entry(names), paths), names, extra)
    return ActionResult(context.with_field((), n.Field(n.Name(names[0]), type_, choice_of(paths))), names, extra)


def add_step(context: EditContext, params: Params) -> ActionResult:
    """Has a browser click a node or scroll until nothing more comes, or wait for the node."""
    step = browser_steps.step_for(context, params["step"], _node(context, params))
    note = f"Pages of the kind {context.title} are now fetched in a browser, with {show(step)}"
    return ActionResult(browser_steps.with_step(context, step), None, {"note": note, "reopen": True})


def follow(context: EditContext, params: Params) -> ActionResult:
    """Adds a link field and the page kind that it leads to, unless a field follows that link already."""
    node = _node(context, params)
    if known := context.link_at(node):
        return ActionResult(context, known.names)
    above = tuple(params.get("within") or ())
    names = (*above, unused("detail", context.siblings(above)))
    context = _with_field(context, names, n.Type("str"), node, _link_value(context, node))
    kind = fields.class_for(context.draft.sound(), "detail")
    changes = fields.set_type(context.draft, context.title, context.entry(names), "Link", None, kind)
    return ActionResult(context.edited([*changes, edits.add_kind(context.draft, kind, FIRST_RULE)]), names)


def form(context: EditContext, params: Params) -> ActionResult:
    """Adds the retrieval rule that submits the form around a node, or a LOGIN for a login form."""
    around = context.tree.around(_node(context, params))
    found = next((each for each in forms_of(context.tree.page) if each.node in around), None)
    if found is None or found.action is None:
        raise Refusal("This form goes to no web address: it works only by its scripts.")
    name, bracket, rest = found.rule.partition("(")
    if name.startswith("LOGIN"):
        note = "The user and the password are asked for when a page needs them. Check the EXPECT of LOGIN."
    else:
        name = unused(name, {each.name for each in context.draft.wrapper.rules.values()})
        note = f"The retrieval rule {name} sends this form. Try it from the folder button above the page."
    return ActionResult(
        context.edited([edits.add_retrieval(context.draft, name + bracket + rest)]), None, {"note": note}
    )


def use_browser(context: EditContext, params: Params) -> ActionResult:
    return ActionResult(
        context.edited([edits.set_option(context.draft, n.Option(n.Name("browser"), (n.Name("true"),)))])
    )


def pattern(context: EditContext, params: Params) -> ActionResult:
    """Adds a PATTERN rule. With `names`, it changes the roles of that rule's nodes."""
    page = params.get("from", context.page)
    if page not in context.trees:
        raise Refusal("The page that this pattern was drawn from is closed. Edit the pattern in the spec.")
    tree = context.trees[page]
    roles = {int(number): patterns.PatternRole(**role) for number, role in params["roles"].items()}
    builder = patterns.PatternBuilder(tree, tree.node(params["node"]), roles)
    if names := tuple(params.get("names") or ()):
        context = patterns.redraw_pattern(context, context.entry(names), builder, params.get("drawn", ()))
    else:
        context, names = patterns.add_pattern(context, builder)
    return ActionResult(context, names, {"drawing": {"page": page, **builder.drawing()}})


def propose(context: EditContext, params: Params) -> ActionResult:
    """Fills a page kind that has no fields with those that the learner proposes."""
    note = "These fields are proposed. Check the results, and remove what you do not need."
    return ActionResult(proposals.with_proposal(context), None, {"note": note})


ACTIONS: dict[str, Callable[[EditContext, Params], ActionResult]] = {
    "add": add,
    "teach": teach,
    "choose": choose,
    "part": part,
    "set": change,
    "remove": remove,
    "rename-kind": rename_kind,
    "next": next_page,
    "step": add_step,
    "follow": follow,
    "form": form,
    "pattern": pattern,
    "propose": propose,
    "browser": use_browser,
}


def _with_field(
    context: EditContext, names: Names, type_: n.Type, node: Node, value: n.Value, *, copies: bool = False
) -> EditContext:
    if isinstance(context.tree, JsonTree):
        return json_examples.add_field(context, names, type_, node)
    return examples.add_field(context, names, type_, node, value, copies=copies)


def _link_value(context: EditContext, node: Node) -> n.Value:
    """What a link field reads: in HTML what a click would send, and in a page of data the address itself."""
    tree = context.tree
    return fields.CLICK if tree.page.format == "html" else takes.value_for(takes.default_take(tree, node))


def _with_match(context: EditContext, entry: FieldEntry, pattern: str) -> EditContext:
    """Sets a field's regex. A part of the source that holds no tag is read as text, which undoes its `&amp;`."""
    context = context.edited(edits.rewrite(entry.field, fields.with_match(entry, pattern)))
    if context.draft.broken or context.page is None or not pattern or fields.take_of(entry) != "source":
        return context
    entry, hits = context.entry(entry.names), context.hits(entry.names)
    is_code = any(context.tree.page.dom.tag(hit.node) in CODE_TAGS for hit in hits)
    if len(entry.tail) > 1 or is_code or any("<" in str(context.run().at(hit.position)) for hit in hits):
        return context
    return context.edited(edits.rewrite(entry.field, entry.changed(tail=[*entry.tail, fields.PLAIN])))


def _node(context: EditContext, params: Params) -> Node:
    return context.tree.node(params["node"])
