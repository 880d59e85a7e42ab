"""The syntax tree. Nodes compare by content; where they stand in the source is not part of that."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from .spans import Span as Span  # noqa: PLC0414 - it is used as `n.Span`


@dataclass(frozen=True)
class Node:
    span: Span = field(default=Span(0, 0), compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Name(Node):
    text: str


@dataclass(frozen=True)
class Text(Node):
    value: str


@dataclass(frozen=True)
class Regex(Node):
    pattern: str
    flags: str = ""


@dataclass(frozen=True)
class Number(Node):
    text: str


@dataclass(frozen=True)
class Tag(Node):
    """A tag in lower case, `*` or `pcdata`. `quoted` is the spelling `tag("loc")`."""

    name: str
    quoted: bool = False


@dataclass(frozen=True)
class Css(Node):
    selector: str


NodeTest: TypeAlias = Tag | Css


class Range(NamedTuple):
    """Both ends are included; `Range(0, None)` is `*`."""

    first: int
    last: int | None


@dataclass(frozen=True)
class Index(Node):
    picks: tuple[int | Range, ...] = (0,)
    variable: str | None = None

    @property
    def many(self) -> bool:
        return len(self.picks) > 1 or isinstance(self.picks[0], Range)


EVERY = Index((Range(0, None),))


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Value(Node):
    """`.txt`, `.getAttr(href)` and the like: what ends a path."""

    name: str
    argument: Text | NodeTest | None = None
    index: Index | None = None


@dataclass(frozen=True)
class Path(Node):
    """A `rooted` path starts at the page. `anchor` is the index variable that a rewritten WHERE path starts at."""

    steps: tuple[Step, ...] = ()
    value: Value | None = None
    rooted: bool = False
    anchor: str | None = None


@dataclass(frozen=True)
class JsonLd(Node):
    """The page's structured data of one type. `word` is the name of the source that reads it."""

    type: str
    index: Index | None = None
    word: str = "jsonld"


@dataclass(frozen=True)
class Test(Node):
    """`{ condition }` as a value."""

    condition: Condition


@dataclass(frozen=True)
class MapEntry(Node):
    """The key `*` is `None`. A value that is a name is `null`, `true` or `false`."""

    key: Text | None
    value: Text | Number | Name


@dataclass(frozen=True)
class TextMap(Node):
    """The braces of `map`."""

    entries: tuple[MapEntry, ...]


@dataclass(frozen=True)
class Operator(Node):
    name: str
    arguments: tuple[Regex | Text | TextMap, ...] = ()
    index: Index | None = None


@dataclass(frozen=True)
class Type(Node):
    """`name_span` is where the name stands, without its arguments and `| None`."""

    name: str
    arguments: tuple[Type, ...] = ()
    detail: Text | None = None
    nonempty: bool = False
    optional: bool = False
    name_span: Span = field(default=Span(0, 0), compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Field(Node):
    """A rule, or a branch of a fork. Only a branch may lack a name, and only a rule has a `where`."""

    name: Name | None
    type: Type | None
    choice: Choice
    where: Condition | None = None


@dataclass(frozen=True)
class Fork(Node):
    branches: tuple[Field, ...]


@dataclass(frozen=True)
class PatternNode(Node):
    test: NodeTest
    filter: Condition | None = None
    fork: Fork | None = None
    children: tuple[PatternNode | PatternGroup, ...] = ()
    optional: bool = False


@dataclass(frozen=True)
class PatternGroup(Node):
    children: tuple[PatternNode | PatternGroup, ...]
    optional: bool = False


@dataclass(frozen=True)
class Pattern(Node):
    context: Path | None
    root: PatternNode


@dataclass(frozen=True)
class Count(Node):
    """`page + 1`: this page's value of a parameter, and the number or the parameter that is added to it."""

    start: Name
    step: Number | Name


@dataclass(frozen=True)
class CallArgument(Node):
    name: Name
    value: Choice | Text | Number | Count


@dataclass(frozen=True)
class CallExpression(Node):
    """`call rule( name = branch # … )`: the request of a retrieval rule."""

    rule: Name
    arguments: tuple[CallArgument, ...] = ()


@dataclass(frozen=True)
class Chain(Node):
    """A head and the operators and forks that follow it. With no head, the tail applies to the current string."""

    head: Path | JsonLd | Text | Test | Choice | Pattern | CallExpression | None
    tail: tuple[Stage, ...] = ()


@dataclass(frozen=True)
class Fragment(Node):
    """`html` after a comma. `chain` is the path or pattern that goes on from the string's HTML, with its fork."""

    chain: Chain


Stage: TypeAlias = Operator | Fork | Fragment


@dataclass(frozen=True)
class Choice(Node):
    """One chain, or several with `|` between them."""

    chains: tuple[Chain, ...]


@dataclass(frozen=True)
class Comparison(Node):
    """Without a relation, the test that the operand leads somewhere."""

    operand: Chain
    relation: str | None = None
    literal: Text | Regex | Number | None = None


@dataclass(frozen=True)
class Not(Node):
    operand: Condition


@dataclass(frozen=True)
class And(Node):
    operands: tuple[Condition, ...]


@dataclass(frozen=True)
class Or(Node):
    operands: tuple[Condition, ...]


Condition: TypeAlias = Comparison | Not | And | Or


@dataclass(frozen=True)
class KindBlock(Node):
    name: Name | None
    rules: tuple[Field, ...]

    @property
    def title(self) -> str:
        return self.name.text if self.name else "Page"


@dataclass(frozen=True)
class Option(Node):
    name: Name
    values: tuple[Text | Number | Name, ...]


@dataclass(frozen=True)
class Template(Node):
    """`form` is the mark after the name: none, `^`, `!`, one or more `*`, or `(`."""

    name: Name
    form: str = ""
    parts: tuple[Template, ...] = ()
    attribute: Name | None = None


@dataclass(frozen=True)
class Binding(Node):
    target: tuple[Name, ...]
    template: Template


@dataclass(frozen=True)
class EnvCall(Node):
    variable: str


@dataclass(frozen=True)
class Pair(Node):
    key: Text
    value: Text | Number | Name | EnvCall


@dataclass(frozen=True)
class Repeat(Node):
    """`UNTIL END`, with its `LIMIT` if it has one."""

    limit: Number | None = None


@dataclass(frozen=True)
class Clause(Node):
    """`URL: …;` and the like, with its keyword in upper case. `pairs` are those of PARAM, HEADER or WITH."""

    keyword: Name
    value: Text | Number | Path | None = None
    pairs: tuple[Pair, ...] = ()
    repeat: Repeat | None = None


@dataclass(frozen=True)
class RuleParameter(Node):
    name: Name
    type: Name | None = None
    pattern: Regex | None = None
    default: Text | Number | Name | None = None


@dataclass(frozen=True)
class RetrievalRule(Node):
    name: Name
    parameters: tuple[RuleParameter, ...]
    kind: Name | None
    clauses: tuple[Clause, ...]


@dataclass(frozen=True)
class Follow(Node):
    kind: Name
    clauses: tuple[Clause, ...]


@dataclass(frozen=True)
class Login(Node):
    clauses: tuple[Clause, ...]


@dataclass(frozen=True)
class Spec(Node):
    options: tuple[Option, ...] = ()
    retrieval: tuple[RetrievalRule | Follow | Login, ...] = ()
    kinds: tuple[KindBlock, ...] = ()
    bindings: tuple[Binding, ...] = ()


def parts(node: Node) -> list[Node]:
    """The nodes directly below `node`, in written order."""
    found = []
    for member in vars(node).values():
        if type(member) is tuple:
            found += [item for item in member if isinstance(item, Node)]
        elif isinstance(member, Node):
            found.append(member)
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
