"""Fields that take a shortened text from its attribute, which a site may give only to the texts that it cuts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...hel import nodes as n
from ...learn.pages.texts import is_truncated
from ...runtime.engines import Node
from ..draft import FieldEntry, Names
from . import fields, learning, takes
from .context import EditContext, MarkedNode

_TEXT = n.Value("txt")
# So many of a field's nodes in a page are looked at.
_MAX_SEARCHED = 50


def is_short_text(context: EditContext, entry: FieldEntry, node: Node) -> bool:
    """Whether a node has a whole text, and lacks the attribute from which the field takes the shortened ones."""
    text = context.tree.text(node)
    if not text or is_truncated(text) or not _takes_full_text(context, entry):
        return False
    return fields.node_to_read(context.tree, node, entry.paths[0].value) is None


def _takes_full_text(context: EditContext, entry: FieldEntry) -> bool:
    """Whether a single value's field reads the attribute that has the whole of a text which is cut short."""
    if entry.many or not entry.paths or not (take := takes.take_for(entry.paths[0].value) or "").startswith("@"):
        return False
    trees = context.trees.items()
    found = ((tree, hit.node) for page, tree in trees for hit in context.hits(entry.names, page)[:_MAX_SEARCHED])
    return any(takes.full_text_take(tree, node) == take for tree, node in found)


def with_short_texts(context: EditContext, names: Names) -> EditContext:
    """If the samples have texts that are whole and lack the attribute, the field reads those as they stand."""

    def texts(trial: EditContext) -> dict[tuple[str, tuple[int, ...]], str]:
        return {(page, hit.position): hit.text for page in trial.trees for hit in trial.hits(names, page) if hit.text}

    if context.draft.broken or not _takes_full_text(context, entry := context.entry(names)):
        return context
    before = texts(context)
    trial = next(_trials(context, entry, learning.valid_marks(context, entry)), context)
    further = [text for place, text in texts(trial).items() if place not in before]
    return trial if further and not any(map(is_truncated, further)) else context


def without_short_texts(context: EditContext, entry: FieldEntry) -> EditContext:
    """The field without the alternative that `with_short_texts` gives it."""
    own = tuple(path for path in entry.paths if path.value != _TEXT)
    is_added = own != entry.paths and _takes_full_text(context, entry)
    return learning.with_paths(context, entry, own) if is_added else context


def shortened(context: EditContext, entry: FieldEntry, take: str) -> list[MarkedNode]:
    """In each sample, the first of a single value's nodes whose text is cut short and is whole in this attribute."""
    found: list[MarkedNode] = []
    for page, tree in () if entry.many else context.trees.items():
        marks = context.marks_of_hits(entry.names, page)[:_MAX_SEARCHED]
        found += [mark for mark in marks if takes.full_text_take(tree, tree.node(mark.node)) == take][:1]
    return found


def add_short_text(context: EditContext, entry: FieldEntry, node: Node) -> EditContext:
    """Has the field read the text of a node that lacks the attribute."""
    marks = [*learning.valid_marks(context, entry), context.mark(node)]
    return learning.first_consistent(_trials(context, entry, marks), entry.names, marks)


def _trials(context: EditContext, entry: FieldEntry, marks: Sequence[MarkedNode]) -> Iterator[EditContext]:
    """The field with each rule for the marked nodes' texts as its last alternative."""
    own = [path for path in entry.paths if path.value != _TEXT]
    for paths in learning.candidate_paths(context, entry.names, marks, _TEXT, False, copies=False):
        yield learning.with_paths(context, entry, (*own, *paths))
