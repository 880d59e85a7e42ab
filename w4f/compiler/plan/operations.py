"""The intermediate form: what a rule does, as a small tree of operations.

An operation works at a focus, which is a node of the page or a string, and gives a value. Operations compare by what
they do, so equal work can be found wherever it is written.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import field
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from ...hel import nodes as n
from ...hel.immutable import changed, immutable
from ...hel.vocabulary import Function
from ...runtime.calls import CallTemplate
from ...runtime.page import FormatName


@immutable
class Operation:
    """A node of a plan. `origin` is the syntax that it was made from, which traces and docstrings quote."""

    origin: n.Node = field(default=n.Node(), compare=False, repr=False, kw_only=True)


@immutable
class Current(Operation):
    """The focus itself."""


@immutable
class Top(Operation):
    """The document node, above `html`."""


@immutable
class Root(Operation):
    """The `html` element."""


@immutable
class PageData(Operation):
    """What a page of JSON holds."""


@immutable
class Anchor(Operation):
    """The node that an index variable stands for."""

    variable: str


@immutable
class Shared(Operation):
    """The value at this position of `KindPlan.shared`."""

    position: int


@immutable
class Constant(Operation):
    text: str


@immutable
class Find(Operation):
    """One step of a `Walk`: candidates along an axis, a filter and an index.

    `selector`, if there is one, finds those descendants that could pass the filter. `leads` is true of the step
    that was written first in a path from the page. `cells_by` tells that `.cell` reads the rows that it picks, and how.
    In a kind that stops early, `first_match` is what has found the step's node already.
    """

    axis: str
    argument: n.NodeTest | n.Text | n.Regex | n.Number | None = None
    filter: Operation | None = None
    index: n.Index | None = None
    selector: str | None = None
    cells_by: Literal["name", "position"] | None = None
    first_match: FirstMatch | None = field(default=None, compare=False)
    leads: bool = field(default=False, compare=False)

    @property
    def many(self) -> bool:
        return self.index is not None and self.index.many

    @property
    def variable(self) -> str | None:
        return self.index.variable if self.index else None


@immutable
class Walk(Operation):
    """Takes the steps from `start`, and does `then` at each node that they lead to."""

    start: Operation
    steps: tuple[Find, ...] = ()
    then: Operation = Current()


@immutable
class Apply(Operation):
    """A source, value or operator of the vocabulary, applied to the focus."""

    word: Function
    arguments: tuple[n.Node, ...] = ()
    index: n.Index | None = None

    @property
    def is_for_machines(self) -> bool:
        """Whether a number that it gives is in JSON's notation, whatever the page's locale."""
        if self.word.name == "getAttr":
            return self.arguments == (n.Text("content"),)
        return self.word.gives_json or self.word.name == "map"


@immutable
class Branch(Operation):
    """One member of a record, or one rule of a kind."""

    name: str | None
    value: Operation


@immutable
class MakeRecord(Operation):
    branches: tuple[Branch, ...]


@immutable
class MakeCall(Operation):
    """The request of a retrieval rule, for the `arguments` that are read from the page."""

    arguments: tuple[Branch, ...]
    template: CallTemplate | None = None


@immutable
class ReadHtml(Operation):
    """Reads the focus, a string, as HTML. `value` is worked out at the parent of its topmost nodes."""

    value: Operation


Stage: TypeAlias = Apply | MakeRecord | ReadHtml


@immutable
class Pipe(Operation):
    """The value of `source` after each stage in turn. A stage is done at each string, unless its word takes all."""

    source: Operation
    stages: tuple[Stage, ...] = ()


@immutable
class FirstOf(Operation):
    """The first alternative that holds some text, or else the last."""

    alternatives: tuple[Operation, ...]


@immutable
class Once(Operation):
    """A value that is the same at every focus, and so is worked out once for a page."""

    value: Operation


@immutable
class PatternPart(Operation):
    """A node of a tree pattern, or without a `test` a group. `record` is what is taken from its node."""

    test: n.NodeTest | None
    filter: Operation | None
    record: MakeRecord | None
    children: tuple[PatternPart, ...]
    optional: bool


@immutable
class MatchPattern(Operation):
    """A record for each match of the pattern below the focus."""

    root: PatternPart


@immutable
class Truth(Operation):
    """A condition as the text "true" or "false"."""

    condition: Operation


@immutable
class Compare(Operation):
    """The condition that some string of `operand` stands in `relation` to `literal`.

    Beside the language's relations there are `exists` and `has text`, which take no literal, and `contains`.
    """

    operand: Operation
    relation: str
    literal: n.Text | n.Regex | n.Number | None = None
    negated: bool = False


@immutable
class CompareCount(Operation):
    """The condition that the number of the focus's children with this tag stands in `relation` to `number`."""

    tag: n.Tag
    relation: str
    number: n.Number
    negated: bool = False


@immutable
class Junction(Operation):
    """Conditions of which all must hold, or any."""

    operator: Literal["and", "or"]
    operands: tuple[Operation, ...]


class Mark(NamedTuple):
    """The arguments of the runtime's `early_stop.MarkSearch`."""

    text: str
    attribute: str = ""
    is_part: bool = False
    is_cased: bool = False


class FirstMatch(NamedTuple):
    """A selector of which only the first match is read. These are the arguments of `early_stop.MatchSearch`."""

    selector: str
    marks: tuple[Mark, ...]
    root_attributes: tuple[str, ...] = ()
    looks_around: bool = False


@immutable
class KindPlan:
    """The work for one page kind. `shared` is done before the rules, which refer to it by position.

    `joins_texts` tells that a rule looks at single texts, so that those which a comment splits must be joined first.
    A kind that `needs_markup` can make nothing of CSV, JSON or plain text. Its pages need not be parsed to their end
    if it reads nothing outside its `first_matches`, or `only_jsonld`: the first JSON-LD object of some types.
    """

    rules: tuple[Branch, ...]
    shared: tuple[Operation, ...] = ()
    joins_texts: bool = False
    needs_markup: bool = True
    format: FormatName = "html"
    first_matches: tuple[FirstMatch, ...] = ()
    only_jsonld: bool = False


@immutable
class Plan:
    """The work for a whole spec, and what it asks of the parser.

    `sees_comments` tells that a rule could notice a comment, so that all must be removed.
    """

    kinds: tuple[KindPlan, ...]
    sees_comments: bool = False

    @property
    def operations(self) -> list[Operation]:
        """Every operation of every kind."""
        return [each for kind in self.kinds for each in walk(*kind.shared, *kind.rules)]

    @property
    def marks_strings(self) -> bool:
        """Whether a string may be of a subclass of `str`, which tells where it came from."""
        applied = (each for each in self.operations if isinstance(each, Apply))
        return any(each.is_for_machines or each.word.name == "nodeText" for each in applied)


_O = TypeVar("_O", bound=Operation)


def children(operation: Operation) -> Iterator[Operation]:
    """The operations directly below this one."""
    for member in vars(operation).values():
        if isinstance(member, Operation):
            yield member
        elif type(member) is tuple and member and isinstance(member[0], Operation):
            yield from member


def walk(*operations: Operation) -> Iterator[Operation]:
    """The operations and all that lie below them."""
    pending = list(operations)
    while pending:
        operation = pending.pop()
        yield operation
        pending += children(operation)


def map_children(operation: _O, change: Callable[[Operation], Operation]) -> _O:
    """The operation with `change` applied to each one directly below it."""
    changes: dict[str, Any] = {}
    for name, member in vars(operation).items():
        if isinstance(member, Operation):
            if (new := change(member)) is not member:
                changes[name] = new
        elif type(member) is tuple and member and isinstance(member[0], Operation):
            items = tuple(map(change, member))
            if any(new is not old for new, old in zip(items, member, strict=True)):
                changes[name] = items
    return changed(operation, **changes) if changes else operation


def rewrite(operation: Operation, *rules: Callable[[Operation], Operation]) -> Operation:
    """The tree with the rules applied to every operation, from the leaves up."""
    operation = map_children(operation, lambda child: rewrite(child, *rules))
    for rule in rules:
        operation = rule(operation)
    return operation


def split_stages(stages: tuple[Stage, ...]) -> tuple[tuple[Stage, ...], ...]:
    """The leading stages, which can be done to each string as it is found, and the rest."""
    for at, stage in enumerate(stages):
        if isinstance(stage, Apply) and stage.word.takes_all:
            return stages[:at], stages[at:]
    return stages, ()
