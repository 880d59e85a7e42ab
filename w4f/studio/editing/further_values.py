"""Tells when a field takes one value where the page has several, as it would the first of two directors."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ...learn import clicks
from ...nsl.errors import ExtractionError
from ...proof.glimpses import shorten
from ...runtime.engines import TEXT, Node
from ..draft import FieldEntry
from ..trees import JsonTree, Tree
from . import fields
from .context import TEXT_VALUES, EditContext, MarkedNode
from .teachings import is_other_part, is_teachable

# So many values of a page are looked at, and so many of their neighbours compared with them.
_MAX_VALUES, _MAX_COMPARED = 60, 3
_MAX_TEXT = 40


def further_value(context: EditContext, entry: FieldEntry) -> dict[str, Any] | None:
    """A like value beside a single field's own, which no field takes; by choice in the page in view."""
    is_text = bool(entry.query) or all(path.value in TEXT_VALUES for path in entry.paths)
    is_single = not (entry.many or entry.fork) and fields.leaf_type(entry.field.type).name != "Link"
    if context.page is None or not (is_text and is_single and is_teachable(context, entry)):
        return None
    for page in dict.fromkeys([context.page, *context.trees]):
        tree, in_record = context.trees[page], len(entry.names) > 1
        try:
            pairs = list(islice(_neighbours(context, entry, page), _MAX_COMPARED))
        except ExtractionError:  # The rules cannot run in this sample, which shows as a gap.
            continue
        for own, other in pairs:
            is_alike = isinstance(tree, JsonTree) or clicks.are_alike(tree.page, own, other, in_record=in_record)
            if is_alike and not is_other_part(context, entry, page, other, own):
                return {"page": page, "node": tree.numbers[other], "text": shorten(tree.text(other), _MAX_TEXT)}
    return None


def _neighbours(context: EditContext, entry: FieldEntry, page: str) -> Iterator[tuple[Node, Node]]:
    """The field's nodes that have a further one of their sort beside them, each with that one."""
    tree, above = context.trees[page], entry.names[:-1]
    records = {hit.node for hit in context.hits(above, page)} if above else set()
    for hit in context.hits(entry.names, page)[:_MAX_VALUES]:
        other = _next_of_its_sort(tree, hit.node) if hit.text else None
        if (
            other is None
            or tree.text(other) in ("", hit.text)
            or (above and records.isdisjoint(tree.around(other)[1:]))
        ):
            continue
        if not any(context.hit_at(names, MarkedNode(page, tree.numbers[other])) for names in context.entries):
            yield hit.node, other


def _next_of_its_sort(tree: Tree, node: Node) -> Node | None:
    """Another item of a value's array, or the element after it if that has the same tag and class."""
    if isinstance(tree, JsonTree):
        items = node.parent.children if isinstance(node.key, int) else []
        return next((each for each in items[:2] if each is not node and not each.children), None)
    dom = tree.page.dom
    element = other = clicks.look_alikes(tree.page, node)[-1]
    if dom.tag(element) in (TEXT, "td", "th"):
        return None
    while (other := dom.next_sibling(other)) is not None:
        if other not in tree.numbers:
            continue
        if dom.tag(other) == dom.tag(element) and dom.attr(other, "class") == dom.attr(element, "class"):
            return other
        # A separator may stand between them, or a loose "and".
        if len(re.findall(r"\w+", tree.text(other))) > (1 if dom.tag(other) == TEXT else 0):
            break
    return None
