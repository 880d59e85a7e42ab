"""Python as data: the few kinds of expression and statement that generated code is made of.

Expressions are built from templates, as in `code("_at(items, position)", items=found, position=2)`. A `str` that is
put into one becomes a string literal, so no text of a spec can become code.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple, TypeAlias


class Precedence(IntEnum):
    """How tightly an expression binds."""

    CONDITIONAL = 0
    OR = 1
    AND = 2
    NOT = 3
    COMPARISON = 4
    UNION = 5
    ATOM = 6


class Brackets(NamedTuple):
    """Items between brackets, which is where a long line can be broken. `last` follows the last item."""

    opening: str
    items: Sequence[Expression]
    closing: str
    separator: str = ", "
    last: str = ""

    @property
    def inside(self) -> str:
        return self.separator.join([item.text for item in self.items]) + self.last


@dataclass(slots=True, unsafe_hash=True)  # It is never changed, but a frozen one takes four times as long to make.
class Expression:
    """An expression. `text` is all its `parts` on one line, and `names` are the variables that it uses.

    `words` tell which parts of the runtime it may reach: `owner.member` for an attribute of a variable, `.member` for
    any other attribute and for a string that could name one, and `keyword=` for a keyword argument.
    """

    text: str
    parts: tuple[str | Brackets, ...] = field(compare=False)
    names: frozenset[str] = frozenset()
    precedence: Precedence = field(default=Precedence.ATOM, compare=False)
    words: frozenset[str] = field(default=frozenset(), compare=False)

    @property
    def is_name(self) -> bool:
        return self.text in self.names


Argument: TypeAlias = Expression | str | float | None


class Assign(NamedTuple):
    target: Expression
    value: Expression
    annotation: Expression | None = None


class Return(NamedTuple):
    value: Expression


class If(NamedTuple):
    test: Expression
    body: Sequence[Statement]


class Guard(NamedTuple):
    """`if value is not None:`"""

    value: Expression
    body: Sequence[Statement]


class For(NamedTuple):
    target: Expression
    items: Expression
    body: Sequence[Statement]


Statement: TypeAlias = Assign | Return | If | Guard | For | Expression


class Definition(NamedTuple):
    """A function's definition. `overloads` are its signatures for type checkers, without bodies."""

    name: str
    parameters: Sequence[Expression]
    returns: Expression
    body: Sequence[Statement]
    doc: str = ""
    overloads: Sequence[Definition] = ()


def expressions_in(*statements: Statement | Definition) -> list[Expression]:
    """The outermost expressions of statements and functions."""
    found = []
    pending: list[object] = list(statements)
    while pending:
        part = pending.pop()
        if type(part) is Expression:
            found.append(part)
        elif isinstance(part, (tuple, list)):
            pending += part
    return found


def names_in(*statements: Statement) -> set[str]:
    """The variables that statements use or assign."""
    return set().union(*[each.names for each in expressions_in(*statements)])


@lru_cache(maxsize=1024)
def name(identifier: str) -> Expression:
    return Expression(identifier, (identifier,), frozenset([identifier]))


def literal(value: Argument) -> Expression:
    """A string, a number, a bool or `None` as code. An expression stays as it is."""
    return value if isinstance(value, Expression) else _constant(value)


@lru_cache(maxsize=1024, typed=True)
def _constant(value: str | float | None) -> Expression:
    text = _quoted(value) if isinstance(value, str) else repr(value)
    could_name = isinstance(value, str) and value.isidentifier()
    return Expression(text, (text,), words=frozenset([f".{value}"] if could_name else ()))


def _quoted(text: str) -> str:
    if "\\" in text and text.isprintable() and '"' not in text and not text.endswith("\\"):
        return f'r"{text}"'
    written = repr(str(text))
    return f'"{written[1:-1]}"' if '"' not in text and "'" not in text else written


def joined(*pieces: str | Expression | Brackets, precedence: Precedence = Precedence.ATOM) -> Expression:
    """Expressions with Python's own punctuation between them."""
    parts: list[str | Brackets] = []
    names: frozenset[str] = frozenset()
    words: frozenset[str] = frozenset()
    text = ""
    for piece in pieces:
        if isinstance(piece, Expression):
            parts += piece.parts
            names = names | piece.names if names else piece.names
            words = words | piece.words if words else piece.words
            text += piece.text
        elif isinstance(piece, str):
            parts.append(piece)
            text += piece
        else:
            parts.append(piece)
            text += piece.opening + piece.inside + piece.closing
            names = names.union(*[item.names for item in piece.items])
            words = words.union(*[item.words for item in piece.items])
    return Expression(text, tuple(parts), names, precedence, words)


def _at_least(precedence: int, expression: Expression) -> Expression:
    """The expression, in parentheses if it binds more loosely."""
    return expression if expression.precedence >= precedence else joined(Brackets("(", [expression], ")"))


def attribute(owner: Expression, member: str) -> Expression:
    owner = _at_least(Precedence.ATOM, owner)
    text = f"{owner.text}.{member}"
    words = owner.words | {text if owner.is_name else f".{member}"}
    return Expression(text, (*owner.parts, f".{member}"), owner.names, words=words)


@cache
def _keyword(keyword: str) -> Expression:
    text = f"{keyword}="
    return Expression(text, (text,), words=frozenset([text]))


def call(function: Expression, /, *arguments: Argument, **keywords: Argument) -> Expression:
    named = [joined(_keyword(keyword), literal(value)) for keyword, value in keywords.items()]
    return joined(function, Brackets("(", [*map(literal, arguments), *named], ")"))


def subscript(owner: Expression, *items: Expression) -> Expression:
    return joined(_at_least(Precedence.ATOM, owner), Brackets("[", items, "]"))


def tuple_of(items: Sequence[Expression]) -> Expression:
    return joined(Brackets("(", items, ")", last="," if len(items) == 1 else ""))


def list_of(items: Sequence[Expression]) -> Expression:
    return joined(Brackets("[", items, "]"))


def dict_of(pairs: Iterable[tuple[str | None, Expression]]) -> Expression:
    return joined(Brackets("{", [joined(literal(key), ": ", value) for key, value in pairs], "}"))


def unpacking(targets: Sequence[Expression]) -> Expression:
    """`a, b`, as the target of an assignment or a loop."""
    return tuple_of(targets) if len(targets) == 1 else _between(", ", targets, Precedence.CONDITIONAL)


def parameter(variable: Expression, annotation: Expression, default: Expression | None = None) -> Expression:
    annotated = joined(variable, ": ", annotation)
    return annotated if default is None else joined(annotated, " = ", default)


def comparison(left: Expression, relation: str, right: Argument) -> Expression:
    operands = [_at_least(Precedence.UNION, each) for each in (left, literal(right))]
    return _between(f" {relation} ", operands, Precedence.COMPARISON)


def junction(operator: str, operands: Sequence[Expression]) -> Expression:
    """`and` or `or`. An operand of the other kind gets parentheses, needed or not."""
    if len(operands) == 1:
        return operands[0]
    own = Precedence.AND if operator == "and" else Precedence.OR
    operands = [each if each.precedence == own else _at_least(Precedence.NOT, each) for each in operands]
    return _between(f" {operator} ", operands, own)


def _between(mark: str, operands: Sequence[Expression], precedence: Precedence) -> Expression:
    pieces: list[str | Expression] = [operands[0]]
    for operand in operands[1:]:
        pieces += [mark, operand]
    return joined(*pieces, precedence=precedence)


@lru_cache(maxsize=4096, typed=True)  # Rules are much alike, and each is written twice: plain and traced.
def code(template: str, /, **placeholders: Argument) -> Expression:
    """The expression `template`, with each name that is among the `placeholders` replaced by its value."""
    return _filled(_parsed(template), placeholders)


@cache
def _parsed(template: str) -> ast.expr:
    return ast.parse(template, mode="eval").body


_RELATIONS = {ast.Is: "is", ast.IsNot: "is not", ast.Eq: "==", ast.NotEq: "!=", ast.In: "in", ast.NotIn: "not in"}


def _filled(template: ast.expr, placeholders: Mapping[str, Argument]) -> Expression:
    if isinstance(template, ast.Name):
        return literal(placeholders[template.id]) if template.id in placeholders else name(template.id)
    if isinstance(template, ast.Attribute):
        return attribute(_filled(template.value, placeholders), template.attr)

    def fill(part: ast.expr, precedence: int = Precedence.CONDITIONAL) -> Expression:
        return _at_least(precedence, _filled(part, placeholders))

    def loop(opening: str, element: ast.expr, source: ast.comprehension, closing: str) -> Brackets:
        pieces: list[str | Expression] = ["for ", fill(source.target), " in ", fill(source.iter, Precedence.OR)]
        for condition in source.ifs:
            pieces += [" if ", fill(condition, Precedence.OR)]
        return Brackets(opening, [fill(element), joined(*pieces)], closing, separator=" ")

    match template:
        case ast.Call(function, [ast.GeneratorExp(element, [source])], []):
            return joined(fill(function), loop("(", element, source, ")"))
        case ast.Call(function, arguments, keywords):
            return call(fill(function), *map(fill, arguments), **{str(each.arg): fill(each.value) for each in keywords})
        case ast.Constant(str() | int() | None as value):
            return literal(value)
        case ast.Constant(value) if value is Ellipsis:
            return joined("...")
        case ast.Subscript(owner, ast.Tuple(items)):
            return subscript(fill(owner), *map(fill, items))
        case ast.Subscript(owner, item):
            return subscript(fill(owner), fill(item))
        case ast.Tuple(items):
            return tuple_of(list(map(fill, items)))
        case ast.List(items):
            return list_of(list(map(fill, items)))
        case ast.ListComp(element, [source]):
            return joined(loop("[", element, source, "]"))
        case ast.GeneratorExp(element, [source]):
            return joined(loop("(", element, source, ")"))
        case ast.Compare(left, [relation], [right]):
            return comparison(fill(left), _RELATIONS[type(relation)], fill(right))
        case ast.BoolOp(operator, operands):
            return junction("and" if isinstance(operator, ast.And) else "or", list(map(fill, operands)))
        case ast.UnaryOp(ast.Not(), operand):
            return joined("not ", fill(operand, Precedence.NOT), precedence=Precedence.NOT)
        case ast.BinOp(left, ast.BitOr(), right):
            return _between(" | ", [fill(left, Precedence.UNION), fill(right, Precedence.UNION)], Precedence.UNION)
        case ast.IfExp(test, chosen, otherwise):
            pieces = (fill(chosen, Precedence.OR), " if ", fill(test, Precedence.OR), " else ", fill(otherwise))
            return joined(*pieces, precedence=Precedence.CONDITIONAL)
    raise ValueError(f"a template cannot hold {ast.unparse(template)}")
