"""Learns a field's rule from the user's clicks, and accepts only rules that find exactly the clicked nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from ...hel import edits
from ...hel import nodes as n
from ...hel.diagnostics import Source
from ...hel.parser import parse_query
from ...hel.printer import show
from ...learn import clicks
from ..draft import Entry, Names
from ..errors import Refusal
from ..locators import hel_path
from ..samples import Tree
from . import fields
from .context import EditContext, MarkedNode

Paths = tuple[n.Path, ...]


def paths_of(rule: str) -> Paths:
    """The alternatives of a rule that is nothing but paths."""
    chains = parse_query(Source(rule)).choice.chains
    paths = tuple(chain.head for chain in chains if isinstance(chain.head, n.Path) and not chain.tail)
    return paths if len(paths) == len(chains) else ()


def with_paths(context: EditContext, entry: Entry, paths: Paths) -> EditContext:
    """The field with other paths, and as a list or not as they require."""
    field = replace(entry.changed(paths), where=None)
    if field.type and (many := any(step.many for step in paths[0].steps)) != entry.many:
        field = replace(field, type=fields.list_of(field.type) if many else next(iter(field.type.arguments), None))
    return context.edited(edits.rewrite(entry.field, field))


def valid_marks(context: EditContext, entry: Entry, but: MarkedNode | None = None) -> list[MarkedNode]:
    """The marks that the rule still satisfies, since it may have been edited.

    If no wanted mark is left, some nodes that the rule finds are added as wanted.
    """
    marks = [mark for mark in context.marks.get(context.key(entry.names), ()) if mark != but]
    found = {
        page: [context.trees[page].numbers[hit.node] for hit in context.hits(entry.names, page)]
        for page in context.trees
    }
    marks = [mark for mark in marks if mark.page in found and (mark.node in found[mark.page]) == mark.wanted]
    if any(mark.wanted for mark in marks):
        return marks
    own = (
        [MarkedNode(page, node) for node in nodes[:3] if MarkedNode(page, node) != but] for page, nodes in found.items()
    )
    return marks + [mark for some in own for mark in some[:2]]


def candidate_paths(
    context: EditContext, names: Names, marks: Sequence[MarkedNode], value: n.Value | None, many: bool
) -> list[Paths]:
    """The learner's paths for a field, best first; without a `value`, for the items of records."""
    around = context.paths_to(names[:-1])
    if around is None:
        raise Refusal(f"The record around {names[-1]} is written in a way that clicks cannot change.")
    trees, reading = tuple(context.trees.items()), show(value or fields.TAKES["source"])
    rules = _field_rules(trees, tuple(marks), reading, many, names[-1], tuple(map(show, around)))
    found = [tuple(replace(path, value=value) for path in paths_of(rule)) for rule in rules]
    return [paths for paths in found if paths and (value or len(paths) == 1)]


def candidate_records(context: EditContext, entry: Entry, marks: Sequence[MarkedNode]) -> list[tuple[n.Path, Paths]]:
    """Pairs of a path to a list's items and the paths from an item to the value, for a value clicked in two items."""
    value = entry.paths[0].value
    assert value is not None
    pages = [tree.page for tree in context.trees.values()]
    lists = clicks.record_lists(pages, *_clicks(context.trees, marks), value=show(value), name=entry.names[-1])
    return [(paths_of(each.items)[0], paths_of(each.branch)) for each in lists]


def consistent_trials(
    trials: Iterator[EditContext], names: Names, marks: Sequence[MarkedNode]
) -> Iterator[EditContext]:
    """Those of the trials in which the field finds every wanted node, and no rejected one."""
    for trial in trials:
        if trial.validated().draft.broken:  # Only an XML template is wrong, which the editor will say.
            yield trial
            continue
        trial = _aligned_with_marks(trial, names, marks)
        found = {page: {hit.node for hit in trial.hits(names, page)} for page in {mark.page for mark in marks}}
        if all((trial.trees[page].node(node) in found[page]) == wanted for page, node, wanted in marks):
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
) -> EditContext:
    """The spec with the best rule for these marks. `write` puts a rule's paths into it."""
    return first_consistent(map(write, candidate_paths(context, names, marks, value, many)), names, marks)


def relearn_field(context: EditContext, entry: Entry, marks: Sequence[MarkedNode], many: bool) -> EditContext:
    """Learns an existing field again.

    If only positions describe a list, its first and last items count as wanted, so that a range covers them.
    """
    learn = partial(learn_field, context, entry.names, value=entry.paths[0].value, many=many)
    write = partial(with_paths, context, entry)
    try:
        found = learn(marks, write=write)
        if found.draft.broken or not _is_range(found.entry(entry.names).paths):
            return found
    except Refusal:
        if not entry.many:
            raise
    ends = []
    for page, tree in context.trees.items():
        own = [MarkedNode(page, tree.numbers[hit.node]) for hit in context.hits(entry.names, page)]
        kept = [mark for mark in own if mark._replace(wanted=False) not in marks]
        ends += kept[:1] + kept[-1:]
    return learn(list(dict.fromkeys([*marks, *ends])), write=write)


def _is_range(paths: Paths) -> bool:
    return any(step.many and step.index != n.Index((n.Range(0, None),)) for path in paths for step in path.steps)


def _aligned_with_marks(trial: EditContext, names: Names, marks: Sequence[MarkedNode]) -> EditContext:
    """Extends or shortens the paths to end at the clicked node. The learner treats `h2` and an `a` that fills it as
    one.
    """
    entry = trial.entry(names)
    paths = list(entry.paths)
    for page, number, wanted in marks:
        tree = trial.trees[page]
        node, hits = tree.node(number), trial.hits(names, page)
        if not wanted or any(hit.node is node for hit in hits):
            continue
        text, outer = tree.text(node), tree.around(node)
        for hit in (each for each in hits if each.text and tree.text(each.node) == text):
            path = entry.paths[hit.alternative]
            if hit.node in outer:
                steps = path.steps + hel_path(tree, node).steps[-outer.index(hit.node) :]
                paths[hit.alternative] = replace(path, steps=steps)
            elif node in (inner := tree.around(hit.node)):
                paths[hit.alternative] = replace(path, steps=_upward(path.steps, inner.index(node)))
    return trial if tuple(paths) == entry.paths else with_paths(trial, entry, tuple(paths))


def _upward(steps: tuple[n.Step, ...], levels: int) -> tuple[n.Step, ...]:
    for _ in range(levels):
        last = steps[-1] if steps else None
        steps = (
            steps[:-1] if last and last == n.Step("child", last.argument) else (*steps, n.Step("parent", n.Tag("*")))
        )
    return steps


# The list of other candidates asks what the click just before it has asked.
@lru_cache(maxsize=4)
def _field_rules(
    trees: tuple[tuple[str, Tree], ...], marks: tuple[MarkedNode, ...], value: str, many: bool, name: str, within: Names
) -> list[str]:
    pages = [tree.page for _, tree in trees]
    return clicks.field_rules(pages, *_clicks(dict(trees), marks), value=value, many=many, name=name, within=within)


def _clicks(trees: Mapping[str, Tree], marks: Sequence[MarkedNode]) -> tuple[list[clicks.Click], list[clicks.Click]]:
    wanted, rejected = (
        [(trees[page].page, trees[page].node(node)) for page, node, wanted in marks if wanted == side]
        for side in (True, False)
    )
    return wanted, rejected
