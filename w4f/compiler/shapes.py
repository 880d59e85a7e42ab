"""The shape of a result, which follows from its rule alone."""

from __future__ import annotations

from dataclasses import field, replace
from typing import TypeVar

from ..hel import nodes as n
from ..hel.immutable import immutable
from ..hel.vocabulary import STEPS, Function, Gives


@immutable
class Shape:
    """Itself the shape of something faulty, which fits anything, so that one fault is reported once."""

    optional: bool = field(default=True, kw_only=True)


@immutable
class String(Shape):
    """A `parsed` string is still held as JSON data. The request of a `call` `leads_to` a kind."""

    parsed: bool = False
    leads_to: str | None = None


@immutable
class TreeNode(Shape):
    """`tag` is a tag, `*` for some element or `pcdata`; `None` if it may be either. A `labelled` node is a value of
    `after`, and one that `is_xml` is in an XML page."""

    tag: str | None = None
    labelled: bool = False
    is_xml: bool = False


@immutable
class List(Shape):
    item: Shape


@immutable
class Member:
    shape: Shape
    name: n.Name | None = None
    type: n.Type | None = None


@immutable
class RecordShape(Shape):
    members: tuple[Member, ...]

    @property
    def names(self) -> list[str]:
        return [member.name.text for member in self.members if member.name]


FAULTY = Shape()
_S = TypeVar("_S", bound=Shape)


def optional(shape: _S) -> _S:
    return shape if shape.optional else replace(shape, optional=True)


def certain(shape: _S) -> _S:
    return replace(shape, optional=False) if shape.optional else shape


def found_by(axis: str, argument: n.Node | None) -> TreeNode:
    """What is known of a step's candidates."""
    if axis == "html":
        return TreeNode("html", optional=False)
    if axis == "xml":
        return TreeNode("*", optional=False)
    if axis in STEPS and STEPS[axis].finds != "elements":
        return TreeNode(labelled=STEPS[axis].finds == "labelled", optional=False)
    return node_of(argument) if isinstance(argument, n.Tag) else TreeNode("*", optional=False)


def node_of(test: n.NodeTest) -> TreeNode:
    is_bare = isinstance(test, n.Tag) and not (test.quoted and test.name == "pcdata")
    return TreeNode(test.name if isinstance(test, n.Tag) and is_bare else "*", optional=False)


def picked(index: n.Index | None, item: Shape) -> Shape:
    """What an index makes of a list of `item`."""
    if index is None or not index.many:
        return optional(item)
    has_gaps = any(isinstance(pick, int) for pick in index.picks)
    return List(optional(item) if has_gaps else item, optional=False)


def default_index(word: Function) -> n.Index:
    return n.EVERY if word.gives is Gives.EVERY_ITEM else n.Index()


def item_of(word: Function) -> Shape:
    """The shape of the string that a word gives, or of each item of its list."""
    return String(parsed=word.gives_json, optional=word.optional)


def result_of(word: Function, index: n.Index | None, item: Shape) -> Shape:
    """The shape of all that a word gives with this index."""
    if word.indexed:
        return picked(index or default_index(word), item)
    return List(item, optional=False) if word.gives is Gives.LIST else item


def match_shape(written: n.Regex, names: list[str | None]) -> Shape:
    """The shape of one match of a regex with these groups."""
    if len(names) < 2:
        return String(optional=bool(names))
    named = [n.Name(name, span=written.span) if name and all(names) else None for name in names]
    return RecordShape(tuple(Member(String(), name) for name in named), optional=False)


def leaves(shape: Shape) -> list[Shape]:
    match shape:
        case List(item):
            return leaves(item)
        case RecordShape(members):
            return [leaf for member in members for leaf in leaves(member.shape)]
    return [shape]


def has_list(shape: Shape) -> bool:
    if isinstance(shape, RecordShape):
        return any(has_list(member.shape) for member in shape.members)
    return isinstance(shape, List)


def either(first: Shape, second: Shape) -> Shape:
    """The shape of two alternatives that agree. A branch's type may stand in either."""
    shape = first
    if isinstance(second, String) and second.leads_to:
        shape = second
    elif isinstance(first, List) and isinstance(second, List):
        shape = List(either(first.item, second.item))
    elif (
        isinstance(first, RecordShape) and isinstance(second, RecordShape) and len(first.members) == len(second.members)
    ):
        pairs = zip(first.members, second.members, strict=True)
        shape = RecordShape(tuple(Member(either(a.shape, b.shape), a.name, a.type or b.type) for a, b in pairs))
    return replace(shape, optional=first.optional or second.optional)


def describe(shape: Shape, plural: bool = False) -> str:
    match shape:
        case List(item):
            return f"{'lists' if plural else 'a list'} of {describe(item, True)}"
        case RecordShape(members):
            return f"{'records' if plural else 'a record'} of {len(members)}"
    return "strings" if plural else "a string"
