"""Adds steps in a browser to a page kind: clicking or scrolling for more, and waiting for a node."""

from __future__ import annotations

from dataclasses import replace

from ...hel import edits
from ...hel import nodes as n
from ...hel.printer import show
from ...learn import clicks
from ...runtime.engines import Node
from ...runtime.forms import submits
from ...runtime.forms.anchors import is_plain
from ...runtime.forms.clicks import click
from ...runtime.page import Page
from ..errors import Refusal
from . import fields, learning
from .context import EditContext


def needs_script(page: Page, control: Node) -> bool:
    """Whether a control does nothing on this page unless the page's scripts run."""
    href = page.dom.attr(control, "href")
    if href is not None and not is_plain(href):
        return submits.postback(page, control) is None
    return click(page, control) is None


def step_for(context: EditContext, keyword: str, node: Node) -> n.Clause:
    """The step CLICK, SCROLL or WAIT for a clicked node. The first two go on until nothing more comes."""
    if keyword == "SCROLL":
        return n.Clause(n.Name("SCROLL"), repeat=n.Repeat())
    if keyword == "WAIT":
        return n.Clause(n.Name("WAIT"), path_to(context, node))
    control = fields.clickable(context.tree, node)
    return n.Clause(n.Name("CLICK"), path_to(context, node if control is None else control), repeat=n.Repeat())


def path_to(context: EditContext, node: Node) -> n.Path:
    """A path that ends at an element, or at the element around a text."""
    page = context.tree.page
    element = next(each for each in context.tree.around(node) if page.dom.tag(each)[0] != "#")
    for rule in clicks.field_rules([page], [(page, element)], value=".src"):
        if len(paths := learning.paths_of(rule)) == 1:
            return replace(paths[0], value=None)
    raise Refusal("No rule finds this element. You can still write one in the spec.")


def with_step(context: EditContext, step: n.Clause) -> EditContext:
    """Adds a step to every way to the kind: to its retrieval rules, and to its FOLLOW for addresses and links."""
    draft = context.draft
    is_first = context.kind is None or context.kind is draft.spec.kinds[0]
    blocks = [
        block
        for block in draft.spec.retrieval
        if not isinstance(block, n.Login) and (block.kind.text == context.title if block.kind else is_first)
    ]
    changes = [_appended(block, step) for block in blocks if step not in block.clauses]
    context = context.edited(changes)
    if any(isinstance(block, n.Follow) for block in blocks):
        return context
    return context.edited([edits.add_retrieval(context.draft, f"FOLLOW {context.title} {{ {show(step)} }}")])


def _appended(block: n.RetrievalRule | n.Follow, step: n.Clause) -> edits.Edit:
    closing = block.span.end - 1
    return edits.Edit(closing, closing, f"{show(step)}\n")
