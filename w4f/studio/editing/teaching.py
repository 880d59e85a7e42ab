"""Puts the user's clicks to the learner, and takes only those of its rules that find the very nodes clicked."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from ...hel import nodes as n
from ...hel.diagnostics import Source
from ...hel.parser import parse_query
from ...hel.printer import show
from ...learn.induce import clicks
from ..draft import Entry, Names
from ..errors import Refusal
from ..locators import hel_path
from ..samples import Tree
from . import edits, fields
from .context import Desk, Mark

Paths = tuple[n.Path, ...]


def paths_of(rule: str) -> Paths:
    """The alternatives of a rule that is nothing but paths."""
    chains = parse_query(Source(rule)).choice.chains
    paths = tuple(chain.head for chain in chains if isinstance(chain.head, n.Path) and not chain.tail)
    return paths if len(paths) == len(chains) else ()


def with_paths(desk: Desk, entry: Entry, paths: Paths) -> Desk:
    """The field with other paths, and as a list or not as they require."""
    field = replace(entry.changed(paths), where=None)
    if field.type and (many := any(step.many for step in paths[0].steps)) != entry.many:
        field = replace(field, type=fields.list_of(field.type) if many else next(iter(field.type.arguments), None))
    return desk.edited(edits.rewrite(entry.field, field))


def standing(desk: Desk, entry: Entry, but: Mark | None = None) -> list[Mark]:
    """The marks that the rule still obeys, since it may have been edited. If none is wanted, some of its own nodes."""
    marks = [mark for mark in desk.marks.get(desk.key(entry.names), ()) if mark != but]
    found = {page: [desk.trees[page].numbers[hit.node] for hit in desk.hits(entry.names, page)] for page in desk.trees}
    marks = [mark for mark in marks if mark.page in found and (mark.node in found[mark.page]) == mark.wanted]
    if any(mark.wanted for mark in marks):
        return marks
    own = ([Mark(page, node) for node in nodes[:3] if Mark(page, node) != but] for page, nodes in found.items())
    return marks + [mark for some in own for mark in some[:2]]


def proposed(desk: Desk, names: Names, marks: Sequence[Mark], value: n.Value | None, many: bool) -> list[Paths]:
    """The learner's paths for a field, best first; without a `value`, for the items of records."""
    around = desk.paths_to(names[:-1])
    if around is None:
        raise Refusal(f"The record around {names[-1]} is written in a way that clicks cannot change.")
    trees, reading = tuple(desk.trees.items()), show(value or fields.TAKES["source"])
    rules = _field_rules(trees, tuple(marks), reading, many, names[-1], tuple(map(show, around)))
    found = [tuple(replace(path, value=value) for path in paths_of(rule)) for rule in rules]
    return [paths for paths in found if paths and (value or len(paths) == 1)]


def proposed_records(desk: Desk, entry: Entry, marks: Sequence[Mark]) -> list[tuple[n.Path, Paths]]:
    """For a single value that was clicked in two items of a list: the path to the items, and from each to the value."""
    value = entry.paths[0].value
    assert value is not None
    pages = [tree.page for tree in desk.trees.values()]
    lists = clicks.record_lists(pages, *_clicks(desk.trees, marks), value=show(value), name=entry.names[-1])
    return [(paths_of(each.items)[0], paths_of(each.branch)) for each in lists]


def obeying(trials: Iterator[Desk], names: Names, marks: Sequence[Mark]) -> Iterator[Desk]:
    """Those of the trials in which the field finds every wanted node, and no rejected one."""
    for trial in trials:
        if trial.sound().draft.broken:  # Only an XML template is wrong, which the editor will say.
            yield trial
            continue
        trial = _onto_marks(trial, names, marks)
        found = {page: {hit.node for hit in trial.hits(names, page)} for page in {mark.page for mark in marks}}
        if all((trial.trees[page].node(node) in found[page]) == wanted for page, node, wanted in marks):
            yield trial


def best(trials: Iterator[Desk], names: Names, marks: Sequence[Mark]) -> Desk:
    if (found := next(obeying(trials, names, marks), None)) is None:
        rejected = " and leaves out the rejected ones" * any(not mark.wanted for mark in marks)
        what = "all the nodes that you marked" if len(marks) > 1 else "this node"
        raise Refusal(f"No rule for {names[-1]} finds {what}{rejected}. You can still write one in the spec.")
    return found.marked(names, marks)


def learned(
    desk: Desk, names: Names, marks: Sequence[Mark], value: n.Value | None, many: bool, write: Callable[[Paths], Desk]
) -> Desk:
    """The spec with the best rule for these marks. `write` puts a rule's paths into it."""
    return best(map(write, proposed(desk, names, marks, value, many)), names, marks)


def relearned(desk: Desk, entry: Entry, marks: Sequence[Mark], many: bool) -> Desk:
    """If only positions can describe a list, its ends are wanted too: a range would stop at the last example."""
    learn = partial(learned, desk, entry.names, value=entry.paths[0].value, many=many)
    write = partial(with_paths, desk, entry)
    try:
        found = learn(marks, write=write)
        if found.draft.broken or not _is_range(found.entry(entry.names).paths):
            return found
    except Refusal:
        if not entry.many:
            raise
    ends = []
    for page, tree in desk.trees.items():
        own = [Mark(page, tree.numbers[hit.node]) for hit in desk.hits(entry.names, page)]
        kept = [mark for mark in own if mark._replace(wanted=False) not in marks]
        ends += kept[:1] + kept[-1:]
    return learn(list(dict.fromkeys([*marks, *ends])), write=write)


def _is_range(paths: Paths) -> bool:
    return any(step.many and step.index != n.Index((n.Range(0, None),)) for path in paths for step in path.steps)


def _onto_marks(trial: Desk, names: Names, marks: Sequence[Mark]) -> Desk:
    """To the learner `h2` and the `a` that fills it are one. This takes its paths on to the one that was clicked."""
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
    trees: tuple[tuple[str, Tree], ...], marks: tuple[Mark, ...], value: str, many: bool, name: str, within: Names
) -> list[str]:
    pages = [tree.page for _, tree in trees]
    return clicks.field_rules(pages, *_clicks(dict(trees), marks), value=value, many=many, name=name, within=within)


def _clicks(trees: Mapping[str, Tree], marks: Sequence[Mark]) -> tuple[list[clicks.Click], list[clicks.Click]]:
    wanted, rejected = (
        [(trees[page].page, trees[page].node(node)) for page, node, wanted in marks if wanted == side]
        for side in (True, False)
    )
    return wanted, rejected
