"""Where a wanted value stands on a page: in a text, in an attribute, or in embedded JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from heapq import nlargest
from itertools import islice
from math import log2
from typing import Any, NamedTuple

from ...hel.printer import quote
from ...nsl.numbers import Numbers
from ...runtime.engines import BLOCKS, Node
from ...runtime.extract import steps
from ...runtime.page import Page
from .page_index import Scope, Sheet
from .selectors import css
from .substrings import NUMBER, Piece, pieces
from .texts import squeezed

_MOST = 14
_MOST_PARTS = 6
_ATTRIBUTE_COSTS = {"content": 1.5, "datetime": 0.5, "href": 0.8, "src": 0.8, "title": 2.0}


@dataclass(frozen=True)
class Reader:
    """Compares what a page says with what is wanted: as text, or as a number in one notation."""

    numbers: Numbers | None = None

    def key(self, text: str) -> object:
        """A text that is no number is a key that equals none."""
        number = self.numbers and self.numbers.or_none(text)
        return squeezed(text) if number is None else number

    def pieces(self, text: str, key: object) -> list[Piece]:
        if self.key(text) == key:
            return [Piece(text, 0, len(text))]
        if isinstance(key, str):
            return pieces(text, key)
        return [Piece(text, *found.span()) for found in NUMBER.finditer(text) if self.key(found[0]) == key]


class Sighting(NamedTuple):
    """Reading the node in this way gives the value, or a text that holds it. `rest` estimates what the cut costs."""

    node: Node
    reading: str = ".txt"
    cost: float = 0.0
    rest: float = 0.0


class Datum(NamedTuple):
    """A value of a page's embedded JSON, with the start and the query that lead to it."""

    start: str
    query: str
    text: str

    def rule(self, *, many: bool = False) -> str:
        operator = "json[*]" if many else "json"
        return f"{self.start}, {operator} {quote(self.query)}"

    @property
    def cost(self) -> float:
        return (1.9 if self.start.startswith("jsonld") else 3.5) + 0.3 * self.query.count(".")


def sightings(scope: Scope, key: object, reader: Reader, region: list[Node] | None = None) -> list[Sighting]:
    """`region` is where to look, if that is more than the scope's own node."""
    sheet = scope.sheet
    whole: list[Node] = []
    partial: list[tuple[int, Node]] = []
    for top in region or [scope.node]:
        for node in islice(_holders(sheet, top, key, reader), 300):
            text = sheet.text(node) if sheet.length(node) <= 2000 + len(str(key)) else ""
            if found := reader.pieces(text, key):
                piece = found[0]
                if piece.is_bare:
                    whole.append(node)
                else:
                    partial.append((len(piece.before + piece.after), node))
    seen = []
    for rank, node in enumerate(_spread(sheet, whole)):
        seen += _readings(sheet, node, key, reader, 0.12 * log2(1 + rank), 0.0)
    for extra, node in sorted(partial, key=lambda each: each[0])[:_MOST_PARTS]:
        seen += _readings(sheet, node, key, reader, 0.25 * log2(1 + extra / 10), 2.0)
    for top in region or [scope.node]:
        seen += sorted(_in_attributes(sheet, top, key, reader), key=lambda each: each.cost + each.rest)[:_MOST_PARTS]
    return [each for each in seen if not scope.is_page or each.node is not sheet.page.root]


def _holders(sheet: Sheet, top: Node, key: object, reader: Reader) -> Iterator[Node]:
    if isinstance(key, str):
        yield from sheet.occurrences(key, top)
        return
    # A number may be split over elements, as in 9<sup>.99</sup>.
    figure = max(re.findall(r"[1-9]", str(key))[:1] or ["0"])
    for node in sheet.occurrences(figure, top):
        for each in islice(sheet.lineage(node), 3):
            if (each is node or sheet.length(each) < 30) and reader.pieces(sheet.text(each), key):
                yield each
                break


def _spread(sheet: Sheet, nodes: list[Node]) -> list[Node]:
    """Of a value that stands very often, the first places and those that follow a label."""

    def is_labelled(node: Node) -> bool:
        at = sheet.span(node).start
        return at > 0 and sheet.dom.raw(sheet.texts[at - 1]).rstrip().endswith(":")

    return nodes[:_MOST] + list(islice(filter(is_labelled, nodes[_MOST:]), 4))


def _readings(sheet: Sheet, node: Node, key: object, reader: Reader, cost: float, rest: float) -> list[Sighting]:
    wrappers = sheet.wrappers(node)
    # A text that is all of its element is read through the element, unless a label beside it is what finds it.
    found = [Sighting(each, ".txt", cost + 0.1 * at, rest) for at, each in enumerate(wrappers[:4])]
    parent = sheet.dom.parent(wrappers[-1])
    blocks = [wrappers[-1]] if sheet.dom.tag(wrappers[-1]) in BLOCKS else [wrappers[-1], parent]
    for block in blocks:
        if (
            sheet.dom.tag(block) not in ("html", "body")
            and sheet.dom.tag(block)[0] != "#"
            and sheet.length(block) <= 500
        ):
            lines = steps.lines(sheet.page, block)
            for at, line in enumerate(lines if len(lines) > 1 else ()):
                if any(piece.is_bare or rest for piece in reader.pieces(line, key)):
                    found.append(Sighting(block, f".lines[{at}]", cost + 1.0 + 1.2 * log2(1 + at), rest))
                    if at == len(lines) - 1:
                        found.append(Sighting(block, ".lines[-1]", cost + 2.2, rest))
            if block is parent and len(lines) == 1 and sheet.length(block) <= 200:
                found.append(Sighting(block, ".txt", cost + 0.6, 2.0))
    return found


def _attributes(page: Page) -> list[tuple[Node, str, str]]:
    return [
        (element, name, value)
        for element in Sheet.of(page).elements(page.top)
        for name, value in page.dom.attributes(element).items()
        if value and len(value) <= 2000 and name != "style" and not name.startswith("on")
    ]


def attributes(sheet: Sheet, top: Node) -> list[tuple[Node, str, str]]:
    """Each attribute of the node and of those inside it, with its element and its name."""
    if top is sheet.page.top:
        return sheet.page.once(_attributes)
    elements = [] if sheet.is_text(top) else [top, *sheet.elements(top)]
    return [(each, name, value) for each in elements for name, value in sheet.dom.attributes(each).items() if value]


def get_attr(name: str) -> str:
    return f".getAttr({name if re.fullmatch(r'[a-z]+(-[a-z]+)*', name) else quote(name)})"


def _in_attributes(sheet: Sheet, top: Node, key: object, reader: Reader) -> Iterator[Sighting]:
    start = key[:1] if isinstance(key, str) and key[:1].isascii() and key[:1].isalnum() else ""
    for element, name, value in attributes(sheet, top):
        if (
            start in value
            and (key in squeezed(value) if isinstance(key, str) else len(value) < 100)
            and (found := reader.pieces(value, key))
        ):
            rest = 0.0 if found[0].is_bare else 2.5 + len(value) / 100
            yield Sighting(element, get_attr(name), _ATTRIBUTE_COSTS.get(name, 2.6), rest)


def data(page: Page) -> list[Datum]:
    """Every value of the page's JSON-LD, and of its JSON scripts that have an id."""
    found: list[Datum] = []
    for script in page.dom.select(page.top, 'script[type*="json" i]'):
        try:
            value = json.loads(page.dom.raw(script), strict=False, parse_float=str, parse_int=str)
            name = page.dom.attr(script, "id") or ""
            if "ld+json" in (page.dom.attr(script, "type") or "").lower():
                found += _members(value, [])
            elif re.fullmatch(r"[A-Za-z_][\w-]*", name):
                found += _members(value, [(f"{css('#' + name)}.raw", "")])
        except (ValueError, RecursionError):
            continue  # The page's fault, and only one source of candidates the fewer.
    return found


def _members(value: Any, ways: list[tuple[str, str]]) -> Iterator[Datum]:
    """`ways` are the starts around the value, each with the query that leads here from it."""
    if isinstance(value, str):
        yield from (Datum(start, query.removesuffix("[]"), value) for start, query in ways if query)
    elif isinstance(value, list):
        for item in value:
            yield from _members(item, [(start, query + "[]") for start, query in ways])
    elif isinstance(value, dict):
        declared = value.get("@type")
        for each in declared[:1] if isinstance(declared, list) else [declared]:
            if isinstance(each, str) and each.isalnum():
                ways = [*ways[-2:], (f"jsonld({quote(each)})", "")]
        for name, member in value.items():
            step = name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else json.dumps(name)
            yield from _members(member, [(start, f"{query}.{step}".lstrip(".")) for start, query in ways])


def nearest(scope: Scope, value: str) -> str | None:
    """The text or attribute of the page that is most like the value."""
    sheet = scope.sheet
    span = sheet.span(scope.node)
    texts = sheet.texts[span.start : span.stop]
    parents = [each for each in dict.fromkeys(map(sheet.dom.parent, texts)) if sheet.length(each) <= 2 * len(value)]
    known = dict.fromkeys(map(sheet.dom.text, texts + parents))
    known |= dict.fromkeys(text for _, name, text in attributes(sheet, scope.node) if name not in ("class", "id"))
    wanted = value.casefold()[:200]
    pairs = {wanted[at : at + 2] for at in range(len(wanted))}

    def overlap(text: str) -> float:
        return sum(pair in text.casefold() for pair in pairs) / (len(pairs) + len(text))

    close = nlargest(30, known, key=overlap)
    return max(close, key=lambda text: SequenceMatcher(None, wanted, text.casefold()[:400]).ratio(), default=None)
