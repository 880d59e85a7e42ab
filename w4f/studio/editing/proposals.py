"""Puts the learner's proposal for the open pages into a page kind that has no fields yet."""

from __future__ import annotations

from dataclasses import replace

from ...hel import edits
from ...hel import nodes as n
from ...hel.parser import parse
from ...hel.printer import show
from ...learn import naming
from ...learn.specs import proposed_spec
from ..draft import FIRST_RULE, Draft, draft_of
from ..errors import Refusal
from .context import EditContext


def is_proposable(context: EditContext) -> bool:
    """Whether a page of HTML is in view, and its kind has no fields yet."""
    return context.draft.is_blank(context.kind_name) and context.page is not None and context.tree.page.format == "html"


def with_proposal(context: EditContext) -> EditContext:
    """The spec with the proposed rules, the options that they need, and a new kind for the pages that they link to."""
    if not is_proposable(context):
        raise Refusal("Fields are proposed only for a page of HTML whose kind has none yet.")
    own = context.draft
    trees = [tree for tree in context.trees.values() if tree.page.format == "html"]
    pages = [tree.document._replace(encoding=tree.page.encoding) for tree in trees]
    # A new locale would change how the other kinds read their numbers.
    text = proposed_spec(pages, locale=own.locale or ("en" if len(own.spec.kinds) > 1 else None))
    if text is None:
        raise Refusal("Nothing here looks like data to propose. Click a value to add it yourself.")
    proposal = _with_free_names(draft_of(text), context)
    first, *linked = proposal.kinds
    rules = [rule for rule in first.rules if not (context.kind and rule.name == FIRST_RULE.name)]
    kept = [FIRST_RULE] if context.kind else []
    if context.kind is None:
        context = context.with_field((), FIRST_RULE)
    for kind in linked:
        context = context.edited([edits.add_kind(context.draft, kind.title, FIRST_RULE)])
    for option in proposal.options:
        context = _with_option(context, option)
    assert context.kind is not None
    written = "\n  ".join(f"{show(rule)};" for rule in (*kept, *rules))
    return context.edited([edits.Edit(*context.kind.rules[0].span, written)])


def _with_free_names(proposal: Draft, context: EditContext) -> n.Spec:
    """The proposal with its links to its own kind led to the context's, and no kind or class that the spec has."""
    taken = {node.name for node in n.walk(context.draft.spec) if isinstance(node, n.Type)}
    taken |= {*context.draft.kind_titles, context.title}
    first, *linked = proposal.kind_titles
    names = {first: context.title}
    for name in (*linked, *(record.name for record in proposal.complete().classes)):
        if name not in names:
            names[name] = naming.record_class(name, taken)
            taken.add(names[name])
    changes = [
        edits.Edit(node.span.start, node.span.start + len(node.name), names[node.name])
        for node in n.walk(proposal.spec)
        if isinstance(node, n.Type) and node.name in names
    ]
    changes += [edits.Edit(*kind.name.span, names[kind.title]) for kind in proposal.spec.kinds if kind.name]
    return parse(edits.apply(proposal.text, proposal.spec, changes))


def _with_option(context: EditContext, option: n.Option) -> EditContext:
    """Sets an option of the proposal. What the spec drops already stays dropped."""
    draft = context.draft
    if option.name.text == "locale" and option.values == (n.Text(draft.locale or "en"),):
        return context
    if option.name.text == "drop" and (dropped := draft.wrapper.options.drop):
        (added,) = (each.value for each in option.values if isinstance(each, n.Text))
        option = replace(option, values=(n.Text(dropped if added in dropped else f"{dropped}, {added}"),))
    return context.edited([edits.set_option(draft, option)])
