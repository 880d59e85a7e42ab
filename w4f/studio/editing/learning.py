"""Learns a field's rule from the user's clicks, and accepts only rules that find the clicked nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice, tee

from ...hel import edits
from ...hel import nodes as n
from ...hel.diagnostics import Source
from ...hel.parser import parse_query
from ...hel.printer import show
from ...learn import clicks
from ...learn.pages.texts import without_spaces
from ...runtime.engines import Node
from ..draft import FieldEntry, Names
from ..errors import Refusal
from ..trees import Tree
from . import fields
from .context import TEXT_VALUES, EditContext, MarkedNode

Paths = tuple[n.Path, ...]
_MAX_CANDIDATES = 6


def paths_of(rule: str) -> Paths:
    """The alternatives of a rule that is nothing but paths."""
    chains = parse_query(Source(rule)).choice.chains
    paths = tuple(chain.head for chain in chains if isinstance(chain.head, n.Path) and not chain.tail)
    return paths if len(paths) == len(chains) else ()


def with_paths(context: EditContext, entry: FieldEntry, paths: Paths) -> EditContext:
    """The field with other paths, and as a list or not as they require."""
    field = replace(entry.changed(paths), where=None)
    if field.type and (many := any(step.many for step in paths[0].steps)) != entry.many:
        field = replace(field, type=fields.list_of(field.type) if many else next(iter(field.type.arguments), None))
    return context.edited(edits.rewrite(entry.field, field))


def valid_marks(context: EditContext, entry: FieldEntry, but: MarkedNode | None = None) -> list[MarkedNode]:
    """The marks that the rule still satisfies, since it may have been edited. None is at the node of `but`.

    If no wanted mark is left, the records in which values were clicked count as wanted, or else some nodes that the
    rule finds.
    """

    def is_kept(mark: MarkedNode) -> bool:
        return but is None or context.hit_at(entry.names, mark) is not context.hit_at(entry.names, but)

    own = (mark for mark in context.marks.get(context.key(entry.names), ()) if mark.page in context.trees)
    marks = [mark for mark in own if _holds(context, entry.names, mark) and is_kept(mark)]
    if any(mark.wanted for mark in marks):
        return marks
    clicked = list(filter(is_kept, _clicked_records(context, entry)))
    for page in context.trees:
        own_page = [mark for mark in clicked if mark.page == page]
        marks += own_page or islice(filter(is_kept, context.marks_of_hits(entry.names, page)), 2)
    return marks


def _clicked_records(context: EditContext, entry: FieldEntry) -> list[MarkedNode]:
    """The items of a list of records in which a value of one of its fields was clicked."""
    inner = (context.marks.get(context.key(names), ()) for names in context.entries if names[:-1] == entry.names)
    found: list[MarkedNode] = []
    for mark in (mark for marks in inner for mark in marks if mark.wanted and mark.page in context.trees):
        tree = context.trees[mark.page]
        around = tree.around(tree.node(mark.node)) if mark.node < len(tree.nodes) else []
        items = (MarkedNode(mark.page, tree.numbers[node]) for node in around)
        found += islice((item for item in items if context.hit_at(entry.names, item)), 1)
    return list(dict.fromkeys(found))


def meant_node(context: EditContext, entry: FieldEntry, node: Node) -> Node:
    """What a click adds to a page's texts: in a further paragraph, that paragraph and not the link that was hit."""
    if len(entry.names) > 1 or not entry.paths or entry.paths[0].value not in TEXT_VALUES:
        return node
    found = [context.key_node(entry.names, context.tree, hit.node) for hit in context.hits(entry.names)[:2]]
    return clicks.meant_item(context.tree.page, found, node) if context.tree.page.format == "html" else node


def candidate_paths(
    context: EditContext,
    names: Names,
    marks: Sequence[MarkedNode],
    value: n.Value | None,
    many: bool,
    *,
    copies: bool = True,
) -> list[Paths]:
    """The learner's best paths for a field; without a `value`, for the items of records."""
    return list(islice(_paths(context, names, marks, value, many, copies=copies), _MAX_CANDIDATES))


def candidate_records(
    context: EditContext, entry: FieldEntry, marks: Sequence[MarkedNode]
) -> Iterator[tuple[n.Path, Paths]]:
    """Pairs of a path to a list's items and the paths from an item to the value, for a value clicked in two items."""
    value = entry.paths[0].value
    pages, (wanted, _) = [tree.page for tree in context.trees.values()], _clicks(context.trees, marks)
    for each in clicks.record_lists(pages, wanted, value=_reading(value), name=entry.names[-1]):
        yield paths_of(each.items)[0], tuple(replace(path, value=value) for path in paths_of(each.branch))


def consistent_trials(
    trials: Iterator[EditContext], names: Names, marks: Sequence[MarkedNode]
) -> Iterator[EditContext]:
    """Those of the trials in which the field finds every wanted node, and no rejected one."""
    for trial in trials:
        # A spec that is valid and yet broken has only a wrong XML template, which the editor will say.
        if trial.validated().draft.broken or all(_holds(trial, names, mark) for mark in marks):
            yield trial


def first_consistent(trials: Iterator[EditContext], names: Names, marks: Sequence[MarkedNode]) -> EditContext:
    """The first trial that satisfies the marks. Raises `Refusal` if none does."""
    if (found := next(consistent_trials(trials, names, marks), None)) is None:
        rejected = "" if all(mark.wanted for mark in marks) else " and leaves out the rejected ones"
        what = "all the nodes that you marked" if len(marks) > 1 else "this node"
        raise Refusal(f"No rule for {names[-1]} finds {what}{rejected}. You can still write one in the spec.")
    return found.with_marks(names, marks)


def learn_field(
    context: EditContext,
    names: Names,
    marks: Sequence[MarkedNode],
    value: n.Value | None,
    many: bool,
    write: Callable[[Paths], EditContext],
    *,
    copies: bool = False,
) -> EditContext:
    """The spec with the best rule for these marks. `write` puts a rule's paths into it.

    With `copies`, a text may be taken from another place of its page, if the rule for that is far better.
    """
    return first_consistent(map(write, _paths(context, names, marks, value, many, copies=copies)), names, marks)


def relearn_field(
    context: EditContext, entry: FieldEntry, marks: Sequence[MarkedNode], many: bool, *, copies: bool = True
) -> EditContext:
    """Learns an existing field again."""
    write = partial(with_paths, context, entry)
    return learn_field(context, entry.names, marks, entry.paths[0].value, many, write, copies=copies)


def narrow_field(context: EditContext, entry: FieldEntry, marks: Sequence[MarkedNode]) -> EditContext:
    """Learns a field again after a rejection. A list then finds nothing that it did not find before."""
    if not entry.many:
        return relearn_field(context, entry, marks, False)
    names, value = entry.names, entry.paths[0].value
    # The present path leads to the hits, which may be other nodes with the text of the clicked ones.
    hits = [(mark, context.hit_at(names, mark)) for mark in marks]
    exact = [mark._replace(node=context.trees[mark.page].numbers[hit.node]) if hit else mark for mark, hit in hits]
    steps = (replace(step, index=step.index and replace(step.index, variable=None)) for step in entry.paths[0].steps)
    present = show(replace(entry.paths[0], steps=tuple(steps), value=None)) if len(entry.paths) == 1 else ""
    trials = (with_paths(context, entry, paths) for paths in _paths(context, names, exact, value, True, present))
    return first_consistent((trial for trial in trials if _adds_nothing(trial, context, names)), names, marks)


def finds_copy(context: EditContext, names: Names, mark: MarkedNode) -> bool:
    """Whether a page's single text is that of a marked node, but is taken from another place."""
    entry, tree = context.entry(names), context.trees[mark.page]
    if len(names) > 1 or entry.many or not entry.paths or context.hit_at(names, mark) or mark.node >= len(tree.nodes):
        return False
    texts = [without_spaces(hit.text) for hit in context.hits(names, mark.page)]
    return entry.paths[0].value in TEXT_VALUES and texts == [without_spaces(tree.text(tree.node(mark.node)))] != [""]


def _adds_nothing(after: EditContext, before: EditContext, names: Names) -> bool:
    added = (mark for page in after.trees for mark in after.marks_of_hits(names, page))
    return after.draft.broken or all(before.hit_at(names, mark) for mark in added)


def _holds(context: EditContext, names: Names, mark: MarkedNode) -> bool:
    if context.hit_at(names, mark) is not None:
        return mark.wanted
    return not mark.wanted or finds_copy(context, names, mark)


def _reading(value: n.Value | None) -> str:
    """How the learner is told what a field takes. It looks for any text as for `.txt`."""
    return "" if value is None else ".txt" if value in TEXT_VALUES else show(value)


def _paths(
    context: EditContext,
    names: Names,
    marks: Sequence[MarkedNode],
    value: n.Value | None,
    many: bool,
    narrowing: str = "",
    *,
    copies: bool = False,
) -> Iterator[Paths]:
    around = context.paths_to(names[:-1])
    if around is None:
        raise Refusal(f"The record around {names[-1]} is written in a way that clicks cannot change.")
    trees, within = tuple(context.trees.items()), tuple(map(show, around))
    for rule in copy(_rules(trees, tuple(marks), _reading(value), many, names[-1], within, narrowing, copies)):
        paths = tuple(replace(path, value=value) for path in paths_of(rule))
        if paths and (value or len(paths) == 1):
            yield paths


# The list of other candidates asks what the click just before it has asked.
@lru_cache(maxsize=4)
def _rules(
    trees: tuple[tuple[str, Tree], ...],
    marks: tuple[MarkedNode, ...],
    reading: str,
    many: bool,
    name: str,
    within: Names,
    narrowing: str,
    copies: bool,
) -> Iterator[str]:
    """The learner's rules, as an iterator of which each copy starts at the first."""
    pages, (wanted, rejected) = [tree.page for _, tree in trees], _clicks(dict(trees), marks)
    if not many:
        rules = clicks.field_rules(
            pages, wanted, rejected, value=reading or ".src", name=name, within=within, copies=copies
        )
    elif reading:
        rules = clicks.list_rules(pages, wanted, rejected, value=reading, name=name, within=within, narrowing=narrowing)
    else:
        rules = clicks.item_paths(pages, wanted, rejected, name=name, within=within, narrowing=narrowing)
    return tee(rules, 1)[0]


def _clicks(trees: Mapping[str, Tree], marks: Sequence[MarkedNode]) -> tuple[list[clicks.Click], list[clicks.Click]]:
    wanted, rejected = (
        [(trees[page].page, trees[page].node(node)) for page, node, wanted in marks if wanted == side]
        for side in (True, False)
    )
    return wanted, rejected
