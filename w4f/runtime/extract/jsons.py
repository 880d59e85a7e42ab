"""`json` and `jsonld`. Parsed values pass from one query to the next, and become text only when they must."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from typing import Any

from ...nsl.errors import ExtractionError, glimpse
from ...nsl.mapping import warn
from ...nsl.strings import JsonNumber, JsonText
from ..engines import Node
from ..page import Page
from .early_stop import jsonld_front
from .json_texts import warn_of_json_texts

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_KEYS = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*", re.ASCII)
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTAINERS = (dict, list)
SCRIPTS = 'script[type*="ld+json" i]'
OWN_KEYS = ("@graph", "mainEntity")
REFERENCE_KEYS = {"@context", "@id", "@type"}
# The patterns that begin with this keep a string as it is, in their first group.
_STRING = r'("(?:[^"\\]++|\\.)*+"?)'
_WRAPPERS = r"(?://\s*+)?(?:<!\[CDATA\[|\]\]>|<!--(?:[^<{\[]*?-->)?|-->)|\ufeff"
_COMMENTS = r"//[^\r\n]*|/\*.*?(?:\*/|\Z)"
_WRAPPING = re.compile(f"{_STRING}|{_WRAPPERS}|{_COMMENTS}", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[]}])", re.DOTALL)
# Between these, a number is within the limits of every type.
_SMALLEST, _LARGEST = 1e-300, 1e300
_quote = json.JSONEncoder(ensure_ascii=False).encode


class _Written(float):
    """A number that remembers its digits."""

    __slots__ = ("digits",)
    digits: str


# jmespath tells types by the names of their classes.
_Written.__name__ = "float"


def _written(digits: str) -> _Written:
    number = _Written(digits)
    number.digits = digits
    return number


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


DECODER = json.JSONDecoder(parse_float=_written, parse_constant=_refuse, strict=False)
decode = DECODER.decode


class Deferred:
    """An item whose JSON data is made only when a query or a field needs it."""

    __slots__ = ()

    def data(self) -> Any:
        raise NotImplementedError

    def shown(self) -> Any:
        """The data that its text is made of."""
        return self.data()


class Query:
    """One JMESPath expression. A plain chain of keys needs no jmespath."""

    def __init__(self, expression: str) -> None:
        self._expression = expression
        self._keys = [] if expression == "@" else expression.split(".")
        self._compiled: Any = None
        if not is_keys(expression):
            import jmespath.visitor  # type: ignore[import-untyped, unused-ignore]

            # Its own `search` would set up an interpreter at each call.
            self._compiled = partial(jmespath.visitor.TreeInterpreter().visit, jmespath.compile(expression).parsed)

    def items(self, page: Page, source: object) -> list[Any]:
        """The query's items in `source`, which is JSON text or an item of an earlier query."""
        return as_items(self._search(page, source))

    def first(self, page: Page, source: object) -> Any:
        return first_item(self._search(page, source))

    def _search(self, page: Page, source: object) -> Any:
        value = page.once(parse, source) if isinstance(source, str) else source
        if isinstance(value, Deferred):
            value = value.data()
        if self._compiled is None:
            for key in self._keys:
                value = value.get(key) if isinstance(value, dict) else None
        elif value is not None:
            try:
                value = self._compiled(value)
            except RecursionError:
                raise ExtractionError("a JSON value is nested too deeply") from None
            except (ValueError, TypeError, ArithmeticError) as error:
                cause = glimpse(str(error), 160)
                raise ExtractionError(f"the query json {self._expression!r} failed: {cause}") from None
        return value


def as_items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def first_item(value: Any) -> Any:
    return (value[0] if value else None) if type(value) is list else value


def first_text(page: Page, value: Any) -> str | None:
    """The text of the first item of what a query found in a JSON page."""
    item = first_item(value)
    return None if item is None else text(page, item)


def as_decimal(value: Any) -> Any:
    """A number of ordinary size as a `Decimal`, and any other value as it is."""
    if type(value) is _Written:
        return Decimal(value.digits) if _SMALLEST < abs(value) < _LARGEST else value
    return Decimal(value) if type(value) is int and abs(value) < _LARGEST else value


def as_float(value: Any) -> Any:
    """A number of ordinary size as a plain `float`, and any other value as it is."""
    return float(value) if type(value) in (_Written, int) and -_LARGEST < value < _LARGEST else value


def texts(page: Page, value: Any) -> list[str | None]:
    return [None if item is None else text(page, item) for item in as_items(value)]


def is_filled_with_text(value: object) -> bool:
    """Whether this is a list of some strings, none of them empty."""
    if type(value) is not list:
        return False
    for item in value:
        if type(item) is not str or not item:
            return False
    return bool(value)


def is_keys(expression: str) -> bool:
    return expression == "@" or _KEYS.fullmatch(expression) is not None


def text(page: Page, item: object) -> str:
    """An item as a string of an NSL."""
    if type(item) is int:
        return JsonNumber(item)
    if type(item) is _Written:
        return JsonNumber(item.digits)
    if isinstance(item, Deferred):
        item = item.shown()
    try:
        written = item if isinstance(item, str) else _dump(item)
    except RecursionError:
        raise ExtractionError("a JSON value is nested too deeply") from None
    if _NUMBER.fullmatch(written):
        return JsonNumber(written)
    if not written.isascii():
        written = _SURROGATE.sub("\ufffd", written)
    if isinstance(item, str):
        return written
    if isinstance(item, _CONTAINERS):
        page.memo[JsonText] = partial(warn_of_json_texts, lambda query, source: Query(query).items(page, source))
    return JsonText(written)


def first_jsonld(page: Page, type_: str) -> Any:
    front = jsonld_front(page, type_)
    if front is not None:
        # Only one of the page's own objects is sure to come before all that the rest of the page holds.
        for found, _ in _objects(page, front, type_, with_nested=False):
            return found
    return next(jsonld(page, type_), None)


def jsonld(page: Page, type_: str) -> Iterator[Any]:
    """Each JSON-LD object of that `@type`: the page's own in document order, and then those nested in others."""
    yield from (found for found, _ in _objects(page, page.top, type_, with_nested=False))
    yield from (found for found, is_own in _objects(page, page.top, type_, with_nested=True) if not is_own)


def _objects(page: Page, top: Node, type_: str, *, with_nested: bool) -> Iterator[tuple[Any, bool]]:
    """Each object of that type in document order, and whether it is the page's own."""
    for script in page.dom.select(top, SCRIPTS):
        source = page.dom.raw(script)
        if type_ not in source and "\\" not in source:
            continue
        pending = [(page.once(parse_script, source), True)]
        while pending:
            value, is_own = pending.pop()
            if type(value) is list:
                pending += [(item, is_own) for item in reversed(value) if type(item) in _CONTAINERS]
            elif type(value) is dict:
                if _has_type(value.get("@type"), type_) and not value.keys() <= REFERENCE_KEYS:
                    yield value, is_own
                if with_nested:
                    inner = [(item, is_own and key in OWN_KEYS) for key, item in value.items()]
                    pending += [each for each in reversed(inner) if type(each[0]) in _CONTAINERS]
                elif not value.keys().isdisjoint(OWN_KEYS):
                    pending += [(item, True) for key, item in reversed(value.items()) if key in OWN_KEYS]


def _has_type(declared: object, type_: str) -> bool:
    if isinstance(declared, str):
        return declared.endswith(type_) and declared[: -len(type_)][-1:] in ("", "/", ":", "#")
    return isinstance(declared, list) and any(isinstance(each, str) and _has_type(each, type_) for each in declared)


def repaired(script: str) -> str:
    """A JSON-LD script without the comments, wrappers and trailing commas that search engines let pass."""
    return _TRAILING_COMMA.sub(r"\1", _WRAPPING.sub(r"\1", script)).strip().removesuffix(";")


def parse_script(page: Page, source: str) -> Any:
    try:
        return decode(source)
    except (ValueError, RecursionError):
        return parse(page, repaired(source))


def parse(page: Page, source: str) -> Any:
    try:
        return decode(source)
    except RecursionError:
        raise ExtractionError("a JSON value is nested too deeply") from None
    except ValueError as error:
        warn(f"{page.name}: {glimpse(source.strip())} is not JSON: {error}")
        return None


def _dump(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join([f"{_quote(key)}:{_dump(member)}" for key, member in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ",".join([_dump(member) for member in value]) + "]"
    return value.digits if isinstance(value, _Written) else _quote(value)
