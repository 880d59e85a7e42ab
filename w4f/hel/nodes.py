"""The syntax tree. Nodes compare by content; where they stand in the source is not part of that."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import field
from typing import NamedTuple, TypeAlias

from .immutable import immutable
from .spans import Span as Span  # noqa: PLC0414 - it is used as `n.Span`


@immutable
class Node:
    span: Span = field(default=Span(0, 0), compare=False, repr=False, kw_only=True)


@immutable
class Name(Node):
    text: str


@immutable
class Text(Node):
    value: str


@immutable
class Regex(Node):
    pattern: str
    flags: str = ""


@immutable
class Number(Node):
    text: str


@immutable
class Tag(Node):
    """A tag in lower case, `*` or `pcdata`. `quoted` is the spelling `tag("loc")`."""

    name: str
    quoted: bool = False


@immutable
class Css(Node):
    selector: str


NodeTest: TypeAlias = Tag | Css


class Range(NamedTuple):
    """Both ends are included; `Range(0, None)` is `*`."""

    first: int
    last: int | None


@immutable
class Index(Node):
    picks: tuple[int | Range, ...] = (0,)
    variable: str | None = None

    @property
    def many(self) -> bool:
        return len(self.picks) > 1 or isinstance(self.picks[0], Range)


EVERY = Index((Range(0, None),))


@immutable
class Step(Node):
    """One step of a path. Its `axis` is `html`, `xml`, `child`, `descendant`, `flow`, or a step's name, as `next`.

    `.css("a")` is the axis `descendant` with a `Css` argument.
    """

    axis: str
    argument: NodeTest | Text | Regex | Number | None = None
    filter: Condition | None = None
    index: Index | None = None

    @property
    def many(self) -> bool:
        return self.index is not None and self.index.many


@immutable
class Value(Node):
    """`.txt`, `.getAttr(href)` and the like: what ends a path."""

    name: str
    argument: Text | NodeTest | None = None
    index: Index | None = None


@immutable
class Path(Node):
    """A `rooted` path starts at the page. `anchor` is the index variable that a rewritten WHERE path starts at."""

    steps: tuple[Step, ...] = ()
    value: Value | None = None
    rooted: bool = False
    anchor: str | None = None


@immutable
class JsonLd(Node):
    """The page's structured data of one type. `word` is the name of the source that reads it."""

    type: str
    index: Index | None = None
    word: str = "jsonld"


@immutable
class Test(Node):
    """`{ condition }` as a value."""

    condition: Condition


@immutable
class MapEntry(Node):
    """The key `*` is `None`. A value that is a name is `null`, `true` or `false`."""

    key: Text | None
    value: Text | Number | Name


@immutable
class TextMap(Node):
    """The braces of `map`."""

    entries: tuple[MapEntry, ...]


@immutable
class Operator(Node):
    name: str
    arguments: tuple[Regex | Text | TextMap, ...] = ()
    index: Index | None = None


@immutable
class Type(Node):
    """`name_span` is where the name stands, without its arguments and `| None`."""

    name: str
    arguments: tuple[Type, ...] = ()
    detail: Text | None = None
    nonempty: bool = False
    optional: bool = False
    name_span: Span = field(default=Span(0, 0), compare=False, repr=False, kw_only=True)


@immutable
class Field(Node):
    """A rule, or a branch of a fork. Only a branch may lack a name, and only a rule has a `where`."""

    name: Name | None
    type: Type | None
    choice: Choice
    where: Condition | None = None


@immutable
class Fork(Node):
    branches: tuple[Field, ...]


@immutable
class PatternNode(Node):
    test: NodeTest
    filter: Condition | None = None
    fork: Fork | None = None
    children: tuple[PatternNode | PatternGroup, ...] = ()
    optional: bool = False


@immutable
class PatternGroup(Node):
    children: tuple[PatternNode | PatternGroup, ...]
    optional: bool = False


@immutable
class Pattern(Node):
    context: Path | None
    root: PatternNode


@immutable
class Count(Node):
    """`page + 1`: this page's value of a parameter, and the number or the parameter that is added to it."""

    start: Name
    step: Number | Name


@immutable
class CallArgument(Node):
    name: Name
    value: Choice | Text | Number | Count


@immutable
class CallExpression(Node):
    """`call rule( name = branch # … )`: the request of a retrieval rule."""

    rule: Name
    arguments: tuple[CallArgument, ...] = ()


@immutable
class Chain(Node):
    """A head and the operators and forks that follow it. With no head, the tail applies to the current string."""

    head: Path | JsonLd | Text | Test | Choice | Pattern | CallExpression | None
    tail: tuple[Stage, ...] = ()


@immutable
class Fragment(Node):
    """`html` after a comma. `chain` is the path or pattern that goes on from the string's HTML, with its fork."""

    chain: Chain


Stage: TypeAlias = Operator | Fork | Fragment


@immutable
class Choice(Node):
    """One chain, or several with `|` between them."""

    chains: tuple[Chain, ...]


@immutable
class Comparison(Node):
    """Without a relation, the test that the operand leads somewhere."""

    operand: Chain
    relation: str | None = None
    literal: Text | Regex | Number | None = None


@immutable
class Not(Node):
    operand: Condition


@immutable
class And(Node):
    operands: tuple[Condition, ...]


@immutable
class Or(Node):
    operands: tuple[Condition, ...]


Condition: TypeAlias = Comparison | Not | And | Or


@immutable
class KindBlock(Node):
    name: Name | None
    rules: tuple[Field, ...]

    @property
    def title(self) -> str:
        return self.name.text if self.name else "Page"


@immutable
class Option(Node):
    name: Name
    values: tuple[Text | Number | Name, ...]


@immutable
class Template(Node):
    """`form` is the mark after the name: none, `^`, `!`, one or more `*`, or `(`."""

    name: Name
    form: str = ""
    parts: tuple[Template, ...] = ()
    attribute: Name | None = None


@immutable
class Binding(Node):
    target: tuple[Name, ...]
    template: Template


@immutable
class EnvCall(Node):
    variable: str


@immutable
class Pair(Node):
    key: Text
    value: Text | Number | Name | EnvCall


@immutable
class Repeat(Node):
    """`UNTIL END`, with its `LIMIT` if it has one."""

    limit: Number | None = None


@immutable
class Clause(Node):
    """`URL: …;` and the like, with its keyword in upper case. `pairs` are those of PARAM, HEADER or WITH."""

    keyword: Name
    value: Text | Number | Path | None = None
    pairs: tuple[Pair, ...] = ()
    repeat: Repeat | None = None


@immutable
class RuleParameter(Node):
    name: Name
    type: Name | None = None
    pattern: Regex | None = None
    default: Text | Number | Name | None = None


@immutable
class RetrievalRule(Node):
    name: Name
    parameters: tuple[RuleParameter, ...]
    kind: Name | None
    clauses: tuple[Clause, ...]


@immutable
class Follow(Node):
    kind: Name
    clauses: tuple[Clause, ...]


@immutable
class Login(Node):
    clauses: tuple[Clause, ...]


@immutable
class Spec(Node):
    options: tuple[Option, ...] = ()
    retrieval: tuple[RetrievalRule | Follow | Login, ...] = ()
    kinds: tuple[KindBlock, ...] = ()
    bindings: tuple[Binding, ...] = ()


def parts(node: Node) -> list[Node]:
    """The nodes directly below `node`, in written order."""
    found: list[Node] = []
    for member in vars(node).values():
        if isinstance(member, Node):
            found.append(member)
        elif type(member) is tuple and member and isinstance(member[0], Node):
            found += member
    return found


def walk(node: Node) -> Iterator[Node]:
    """`node` and every node below it, in written order."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(parts(node))


def captures(item: PatternNode | PatternGroup) -> list[PatternNode]:
    """The pattern nodes that have a fork, in written order."""
    own = [item] if isinstance(item, PatternNode) and item.fork else []
    return own + [node for child in item.children for node in captures(child)]
