"""CSS selectors, run once on a whole page.

cssselect turns each test of one element into XPath for lxml. Combinators and positions are worked out here on sets
of elements, because as XPath they take time with the square of a list's length.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeAlias

import cssselect
from cssselect import parser as css
from cssselect.xpath import XPathExpr

from .nodes import TRUE_CASE, DocumentNode, Element
from .xpath import held

_Found: TypeAlias = set[Element]
_Test: TypeAlias = Callable[[DocumentNode], _Found]

# The attributes whose values HTML compares without regard to case.
_CASELESS = """
    accept accept-charset align alink axis bgcolor charset checked clear codetype color compact declare defer dir
    direction disabled enctype face frame hreflang http-equiv lang language link media method multiple nohref noresize
    noshade nowrap readonly rel rev rules scope scrolling selected shape target text type valign valuetype vlink
"""
_POSITION = re.compile(r"(first|last|only|nth|nth-last)-(child|of-type)")
# Pseudo-classes that cssselect lacks, or reads otherwise than a browser.
_SPELT_OUT = {
    "any-link": "a[href], area[href]",
    "link": "a[href], area[href]",
    "checked": "input[checked]:is([type=checkbox], [type=radio]), option[selected]",
    "required": ":is(input, select, textarea)[required]",
    "optional": ":is(input, select, textarea):not([required])",
}


class _Translator(cssselect.HTMLTranslator):
    def xpath_attrib_includes(self, xpath: XPathExpr, name: str, value: str | None) -> XPathExpr:
        """A form feed parts words in HTML, but not in XPath."""
        return super().xpath_attrib_includes(xpath, f"translate({name}, '\f', ' ')", value)


_TRANSLATOR = _Translator(xhtml=True)  # Which leaves the case of names alone.


class _Compound(NamedTuple):
    """The tests of one element, and the combinator before them."""

    combinator: str
    tests: list[_Test]


class _Reader:
    """Reads a selector's structure. cssselect's parser stops short of `:not(a, b)`, `:is(a b)` and `2n of .a`."""

    def __init__(self, selector: str) -> None:
        self._selector = selector
        self._tokens = list(css.tokenize(selector))
        self._at = 0

    def _peek(self) -> css.Token:
        return self._tokens[self._at]

    def _take(self, *delimiters: str) -> str:
        if not self._peek().is_delim(*delimiters):
            return ""
        self._at += 1
        return self._tokens[self._at - 1].value or ""

    def _skip_space(self) -> None:
        while self._peek().type == "S":
            self._at += 1

    def _next(self) -> css.Token:
        if self._peek().type == "EOF":
            raise self._unexpected()
        self._at += 1
        return self._tokens[self._at - 1]

    def _unexpected(self) -> ValueError:
        token = self._peek()
        what = "the end" if token.type == "EOF" else repr(token.value)
        return ValueError(f"did not expect {what} at position {token.pos}")

    def whole(self) -> _Test:
        test = self._list()
        if self._peek().type != "EOF":
            raise self._unexpected()
        return test

    def _list(self, *, relative: bool = False) -> _Test:
        chains = [self._chain(relative)]
        while self._take(","):
            chains.append(self._chain(relative))
        run = _starts if relative else _ends
        return lambda document: set().union(*(run(document, chain) for chain in chains))

    def _chain(self, relative: bool) -> list[_Compound]:
        chain: list[_Compound] = []
        self._skip_space()
        while not chain or not (self._peek().type == "EOF" or self._peek().is_delim(",", ")")):
            combinator = self._take(">", "+", "~") if chain or relative else ""
            self._skip_space()
            chain.append(_Compound(combinator or " ", self._tests()))
            self._skip_space()
        return chain

    def _tests(self) -> list[_Test]:
        tests: list[_Test] = []
        if self._take("*"):
            tests.append(_every)
        elif self._peek().type == "IDENT":
            tests.append(partial(_tagged, (self._next().value or "").lower()))
        while self._peek().type == "HASH" or self._peek().is_delim(".", "[", ":"):
            first = self._next()
            if first.is_delim(":"):
                tests.append(self._pseudo_class(first))
                continue
            if first.is_delim("."):
                self._next()
            while first.is_delim("[") and not self._next().is_delim("]"):
                pass
            tests.append(partial(_with_attribute, self._parsed(first)))
        if not tests or not (self._peek().type in ("S", "EOF") or self._peek().is_delim(",", ")", ">", "+", "~")):
            raise self._unexpected()
        return tests

    def _parsed(self, first: css.Token) -> Any:
        """What cssselect makes of the text from that token to here."""
        (simple,) = cssselect.parse(self._selector[first.pos : self._peek().pos])
        if simple.pseudo_element:
            raise ValueError("a pseudo-element is no node of the tree")
        if isinstance(tree := simple.parsed_tree, css.Attrib) and (tree.operator == "!=" or tree.namespace):
            raise ValueError("!= and | are not supported in an attribute's test")
        return tree

    def _pseudo_class(self, colon: css.Token) -> _Test:
        if self._peek().type != "IDENT":
            raise self._unexpected()
        name = (self._next().value or "").lower()
        if name in _SPELT_OUT:
            return _compiled(_SPELT_OUT[name])
        position = _POSITION.fullmatch(name)
        if position and not name.startswith("nth"):
            sides = {"first": (False,), "last": (True,), "only": (False, True)}[position[1]]
            ends = [partial(_nth, 0, 1, side, position[2] == "of-type", _every) for side in sides]
            return partial(_passing, tests=list(ends))
        test: _Test
        if (position or name in ("is", "where", "not", "has")) and self._take("("):
            test = self._position(position) if position else self._list(relative=name == "has")
            if not self._take(")"):
                raise self._unexpected()
            return (lambda document: _every(document) - test(document)) if name == "not" else test
        if name in ("contains", "matches", "scope") or position:
            raise ValueError(f"the pseudo-class :{name} is unknown")
        if self._take("("):
            while not self._next().is_delim(")"):
                pass
        condition = _TRANSLATOR.xpath(self._parsed(colon)).condition
        return lambda document: held(document).elements(condition)

    def _position(self, name: re.Match[str]) -> _Test:
        series: list[css.Token] = []
        among: _Test = _every
        while not self._peek().is_delim(")"):
            token = self._next()
            if token == ("IDENT", "of") and name[2] == "child":
                among = self._list()
            elif token.type != "S":
                series.append(token)
        step, first = css.parse_series(series)
        return partial(_nth, step, first, name[1] == "nth-last", name[2] == "of-type", among)


@lru_cache(maxsize=1024)
def _compiled(selector: str) -> _Test:
    try:
        return _Reader(selector).whole()
    except cssselect.SelectorError as error:
        raise ValueError(error) from None


def selected(document: DocumentNode, selector: str) -> list[Element]:
    """Every element of the page that matches, in document order."""
    if selector not in document.memo:
        document.memo[selector] = sorted(_compiled(selector)(document), key=lambda element: element.number)
    found: list[Element] = document.memo[selector]
    return found


def _every(document: DocumentNode) -> _Found:
    return set(document.elements)


def _tagged(tag: str, document: DocumentNode) -> _Found:
    return set(document.by_tag.get(tag, ()))


def _with_attribute(test: css.Class | css.Hash | css.Attrib, document: DocumentNode) -> _Found:
    if isinstance(test, css.Attrib):
        name, operator, value = css.ascii_lower(test.attrib), test.operator, test.value
        flag = test.flag or ("i" if name in _CASELESS.split() else None)
    else:
        name, operator, word = ("id", "=", test.id) if isinstance(test, css.Hash) else ("class", "~=", test.class_name)
        value, flag = css.Token("STRING", word, 0), "i" if document.quirks else None
    tree, attribute = held(document), css.Attrib
    found: _Found = set()
    for spelling in {name, TRUE_CASE.get(name, name)}:
        simple = attribute(css.Element(), None, tree.name(spelling), operator, value, flag)  # type: ignore[arg-type]
        found |= tree.elements(_TRANSLATOR.xpath(simple).condition)
    return found


def _nth(step: int, first: int, from_end: bool, of_type: bool, among: _Test, document: DocumentNode) -> _Found:
    counted, found = among(document), set()
    seen: Counter[object] = Counter()
    for element in reversed(document.elements) if from_end else document.elements:
        if element in counted:
            key = (element.parent, of_type and element.nameTuple)
            seen[key] += 1
            beyond = seen[key] - first
            if beyond == 0 or (step and beyond % step == 0 and beyond // step > 0):
                found.add(element)
    return found


def _passing(document: DocumentNode, tests: list[_Test]) -> _Found:
    return set.intersection(*(test(document) for test in tests))


def _ends(document: DocumentNode, chain: list[_Compound]) -> _Found:
    """The elements that the last compound of a selector matches."""
    found = _passing(document, chain[0].tests)
    for combinator, tests in chain[1:]:
        found = _reached(found, combinator, forward=True) & _passing(document, tests)
    return found


def _starts(document: DocumentNode, chain: list[_Compound]) -> _Found:
    """The elements from which a relative selector finds something."""
    found = _every(document)
    for combinator, tests in reversed(chain):
        found = _reached(found & _passing(document, tests), combinator, forward=False)
    return found


def _reached(elements: _Found, combinator: str, *, forward: bool) -> _Found:
    """Where a combinator leads from these elements, or comes from. No element is visited twice."""
    reached: _Found = set()
    pending = list(elements)
    while pending:
        for element in _neighbours(pending.pop(), combinator, forward):
            if element not in reached:
                reached.add(element)
                if combinator in " ~":
                    pending.append(element)
    return reached


def _neighbours(element: Element, combinator: str, forward: bool) -> Iterator[Element]:
    if combinator in " >":
        yield from (node for node in (element.contents if forward else [element.parent]) if isinstance(node, Element))
    elif element.parent:
        row = element.parent.contents
        for at in range(element.place + 1, len(row)) if forward else range(element.place - 1, -1, -1):
            if isinstance(sibling := row[at], Element):
                yield sibling
                return
