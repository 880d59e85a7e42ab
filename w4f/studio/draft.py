"""The text in the editor: its diagnostics, its wrapper, and its named fields with the nodes that they find."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from ..compiler import Checked, check, compile_wrapper
from ..hel import nodes as n
from ..hel.diagnostics import Diagnostic, Report, Source, SpecError
from ..hel.parser import read_spec
from ..nsl.strings import NSL
from ..runtime.engines import Node
from ..runtime.extract.trace import Event, Trace
from ..runtime.wrapper import Wrapper
from .errors import Refusal
from .json_nodes import found_nodes
from .trees import JsonTree, Tree

Names = tuple[str, ...]
# A kind needs a rule, and this one is of use in any table.
FIRST_RULE = n.Field(n.Name("url"), None, n.Choice((n.Chain(n.Path((n.Step("html"),), n.Value("getUrl"), True)),)))
_LENT = (n.KindBlock(None, (FIRST_RULE,)),)


@dataclass(frozen=True)
class FieldEntry:
    """A named rule or branch. `written` has one node for each alternative of the record around it."""

    names: Names
    written: tuple[n.Field, ...]

    @property
    def field(self) -> n.Field:
        return self.written[0]

    @property
    def fork(self) -> n.Fork | None:
        """The fork of a plain `path ( … )`, whose branches start at the path's nodes."""
        match self.field.choice.chains:
            case (n.Chain(n.Path(value=None), (n.Fork() as fork,)),):
                return fork
            case (n.Chain(None, (n.Operator("json"), n.Fork() as fork)),):
                return fork
        return None

    @property
    def query(self) -> str | None:
        """The query with which a rule for a JSON page, or a branch for its items, begins."""
        match self.field.choice.chains:
            case (n.Chain(None, (n.Operator("json", (n.Text(query),)), *_)),) if len(self.written) == 1:
                return query
        return None

    @property
    def paths(self) -> tuple[n.Path, ...]:
        """The alternative paths that lead to its nodes; none if it is written in a way that clicks cannot change."""
        chains = self.field.choice.chains
        if len(self.written) > 1 or (len(chains) > 1 and any(chain.tail for chain in chains)):
            return ()
        if len(chains) == 1 and isinstance(group := chains[0].head, n.Choice):
            chains = () if any(chain.tail for chain in group.chains) else group.chains
        heads = tuple(chain.head for chain in chains if isinstance(chain.head, n.Path))
        return heads if len(heads) == len(chains) else ()

    @property
    def tail(self) -> tuple[n.Stage, ...]:
        """What follows its paths or its query."""
        return self.field.choice.chains[0].tail[0 if self.query is None else 1 :]

    @property
    def query_index(self) -> n.Index:
        first = self.field.choice.chains[0].tail[0]
        return (first.index if isinstance(first, n.Operator) else None) or n.Index()

    @property
    def many(self) -> bool:
        if self.query is not None:
            return self.query_index.many
        return any(step.many for path in self.paths for step in path.steps)

    def changed(self, paths: Sequence[n.Path] = (), tail: Sequence[n.Stage] | None = None) -> n.Field:
        """The field with other paths or other operators."""
        paths, tail = paths or self.paths, tuple(self.tail if tail is None else tail)
        if self.query is not None:
            query = self.field.choice.chains[0].tail[0]
            return replace(self.field, choice=n.Choice((n.Chain(None, (query, *tail)),)))
        return replace(self.field, choice=choice_of(paths, tail))


def choice_of(paths: Sequence[n.Path], tail: tuple[n.Stage, ...] = ()) -> n.Choice:
    either = n.Choice(tuple(n.Chain(path) for path in paths))
    return n.Choice((n.Chain(paths[0] if len(paths) == 1 else either, tail),)) if tail else either


class Hit(NamedTuple):
    """A node that gave a field its value, through which of its alternatives, and that value before any operator.

    `position` is the value's place in the page's NSL.
    """

    node: Node
    position: tuple[int, ...]
    text: str = ""
    alternative: int = 0


class Run(NamedTuple):
    strings: list[NSL]
    trace: Trace
    hits: dict[Names, list[Hit]]

    def at(self, position: Sequence[int]) -> Any:
        """What the NSL holds at a position, or the string that `join` made of it."""
        value: Any = self.strings
        for at in position:
            if not isinstance(value, list) or at >= len(value):
                break
            value = value[at]
        return value


class Draft:
    """A text without EXTRACTION_RULES is a spec that has yet to get its first rule: `checked` then has one lent."""

    def __init__(self, text: str) -> None:
        self.source = Source(text)
        self.text = self.source.text
        self.spec = n.Spec()
        self.checked: Checked | None = None
        self.diagnostics: Sequence[Diagnostic]
        report = Report(self.source)
        spec = read_spec(report)
        try:
            # After a syntax error the checker reads the text itself, to report that among the other faults.
            whole = None if spec is None or report.errors else replace(spec, kinds=spec.kinds or _LENT)
            self.checked = check(self.source, spec=whole)
            self.spec, self.diagnostics = spec or self.spec, self.checked.warnings
        except SpecError as error:
            self.diagnostics = error.diagnostics
        self.broken = self.checked is None

    @cached_property
    def wrapper(self) -> Wrapper:
        """For a broken spec, one that can still fetch and parse pages."""
        return compile_wrapper(self.source, spec=self.checked.spec) if self.checked else draft_of("").wrapper

    @property
    def fault(self) -> str | None:
        """Why clicks cannot change this text."""
        for first in (each for each in self.diagnostics if each.severity == "error"):
            return f"Mend line {self.source.position(first.span.start)[0]} of the spec first: {first.message}."
        return None

    def sound(self) -> Draft:
        if self.fault:
            raise Refusal(self.fault)
        return self

    def complete(self) -> Checked:
        if not self.sound().spec.kinds:
            raise Refusal("The spec has no rules yet. Click a value in a page to add one.")
        assert self.checked is not None
        return self.checked

    @property
    def locale(self) -> str | None:
        """The one that the options name."""
        values = (value for each in self.spec.options if each.name.text.lower() == "locale" for value in each.values)
        return next((value.value for value in values if isinstance(value, n.Text)), None)

    @property
    def kind_titles(self) -> list[str]:
        return [kind.title for kind in self.spec.kinds]

    def kind(self, name: str | None) -> n.KindBlock | None:
        """The kind of that name, else the first."""
        return next((each for each in self.spec.kinds if each.title == name), next(iter(self.spec.kinds), None))

    def is_blank(self, name: str | None) -> bool:
        """Whether a kind has no rule but the one that a new kind starts with, and so could read any format."""
        kind = self.kind(name)
        return kind is None or kind.rules == (FIRST_RULE,)

    def kind_name(self, name: str | None) -> str:
        """What the wrapper calls `kind(name)`."""
        return self.complete().kinds[self.spec.kinds.index(self.kind(name))].schema.name

    def entries(self, kind: str | None) -> dict[Names, FieldEntry]:
        found = self.kind(kind)
        return {entry.names: entry for entry in _entries(found.rules if found else (), ())}

    def run(self, kind: str | None, tree: Tree) -> Run:
        if not self.spec.kinds:
            return Run([], Trace(), {})
        strings, trace = self.wrapper.trace(tree.page, self.wrapper.kind(self.kind_name(kind)))
        events: dict[tuple[int, int], list[Event]] = defaultdict(list)
        for event in trace.events:
            events[event.site.start, event.site.end].append(event)
        run = Run(strings, trace, {})
        if isinstance(tree, JsonTree):
            return run._replace(hits=_json_hits(self.entries(kind), tree))
        for names, entry in self.entries(kind).items():
            ends = [end for field in entry.written for end in _ends(field.choice)]
            hits = [
                hit
                for at, end in enumerate(ends)
                for event in events[end.span]
                for hit in _hits(end, at, event, end is ends[-1])
            ]
            # XPath can lead to a string, which has no place in the page.
            run.hits[names] = sorted((hit for hit in hits if hit.node in tree.numbers), key=lambda hit: hit.position)
        return run


@lru_cache(maxsize=32)
def draft_of(text: str) -> Draft:
    return Draft(text)


def renamed_kinds(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """The kinds that are gone, each with the new one that stands in its place."""
    renamed: dict[str, str] = {}
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if change == "replace" and end - start == new_end - new_start:
            renamed.update(zip(old[start:end], new[new_start:new_end], strict=True))
    return {before: after for before, after in renamed.items() if before not in new and after not in old}


def _entries(fields: Sequence[n.Field], above: Names) -> Iterator[FieldEntry]:
    by_name: dict[str, list[n.Field]] = defaultdict(list)
    for field in fields:
        if field.name:
            by_name[field.name.text].append(field)
    for name, written in by_name.items():
        yield FieldEntry((*above, name), tuple(written))
        branches = [branch for field in written for fork in forks(field.choice) for branch in fork.branches]
        yield from _entries(branches, (*above, name))


def forks(node: n.Node) -> Iterator[n.Fork]:
    """The outermost forks below a node."""
    for part in n.parts(node):
        yield from [part] if isinstance(part, n.Fork) else forks(part)


def _json_hits(entries: dict[Names, FieldEntry], tree: JsonTree) -> dict[Names, list[Hit]]:
    """The nodes of the fields that begin with a query for one item or for all. A trace has none for JSON."""
    hits: dict[Names, list[Hit]] = {(): [Hit(tree.root, ())]}
    for names, entry in entries.items():
        hits[names], above = [], entries.get(names[:-1])
        if entry.query is None or entry.query_index not in (n.Index(), n.EVERY) or (above and not above.fork):
            continue
        column = [other for other in entries if other[:-1] == names[:-1]].index(names)
        for record in hits[names[:-1]]:
            nodes = found_nodes(tree, record.node, entry.query)
            for at, node in enumerate(nodes if entry.many else nodes[:1]):
                position = (*record.position, column, at) if entry.many else (*record.position, column)
                if node is not None:
                    hits[names].append(Hit(node, position, "" if entry.fork else tree.text(node)))
    del hits[()]
    return hits


def _ends(choice: n.Choice) -> Iterator[n.Node]:
    """What a field does last to its nodes: a value, or for records a step or a pattern."""
    for chain in choice.chains:
        match chain.head:
            case n.Choice() as inner:
                yield from _ends(inner)
            case n.Pattern(_, root):
                yield root
            case n.Path(value=n.Value() as value):
                if value.name != "getUrl":
                    yield value
            case n.Path(steps):
                yield from [step for step in steps if step.axis != "until"][-1:]


def _hits(end: n.Node, alternative: int, event: Event, is_last: bool) -> list[Hit]:
    if isinstance(end, n.Value):
        text = event.result if isinstance(event.result, str) else ""
        # An empty cell is still its column's node, unless a further alternative gives the value.
        is_found = not event.dry or (event.result == "" and is_last)
        is_node = not isinstance(event.given, str)
        return [Hit(event.given, event.position, text, alternative)] if is_found and is_node else []
    if isinstance(end, n.Step) and not end.many:
        return [Hit(node, event.position) for node in event.result]
    return [Hit(node, (*event.position, at)) for at, node in enumerate(event.result)]
