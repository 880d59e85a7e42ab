"""Finds a wanted value on a page: in a text, in an attribute, or in embedded JSON."""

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
from ...runtime.extract import jsons, steps
from ...runtime.page import Page
from . import mixed_content
from .page_index import PageIndex, Scope
from .selectors import css
from .substrings import NUMBER, Substring, substrings
from .texts import without_spaces

_MAX_WHOLE = 14
_MAX_PARTS = 6
# Where `.txt` gives the same, it is the plainer rule.
_ACCESSOR_COSTS = {".txt": 0.1, ".visible": 0.15, ".restOfLine": 0.3}
_ATTRIBUTE_COSTS = {"content": 1.5, "datetime": 0.5, "href": 0.8, "src": 0.8, "title": 2.0}


@dataclass(frozen=True)
class Normalizer:
    """Turns texts into comparable keys: a text without spaces, or with `numbers` a number in that notation."""

    numbers: Numbers | None = None

    def key(self, text: str) -> object:
        """A text's key. A text that is not a number keeps a string key, which equals no number."""
        number = self.numbers and self.numbers.or_none(text)
        return without_spaces(text) if number is None else number

    def substrings(self, text: str, key: object) -> list[Substring]:
        if self.key(text) == key:
            return [Substring(text, 0, len(text))]
        if isinstance(key, str):
            return substrings(text, key)
        return [Substring(text, *found.span()) for found in NUMBER.finditer(text) if self.key(found[0]) == key]


class Occurrence(NamedTuple):
    """A node from which `accessor`, such as `.txt`, reads the value or a text that contains it.

    `regex_cost` estimates the cost of the regex that is then needed, and is 0 if none is.
    """

    node: Node
    accessor: str = ".txt"
    cost: float = 0.0
    regex_cost: float = 0.0


class JsonValue(NamedTuple):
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


def find_occurrences(
    scope: Scope, key: object, normalizer: Normalizer, region: list[Node] | None = None
) -> list[Occurrence]:
    """The occurrences of a value in a scope, or in `region` if that is given."""
    index = scope.index
    whole: list[Node] = []
    partial: list[tuple[int, Node]] = []
    for top in region or [scope.node]:
        for node in islice(_holders(index, top, key, normalizer), 300):
            text = index.text(node) if index.length(node) <= 2000 + len(str(key)) else ""
            if found := normalizer.substrings(text, key):
                substring = found[0]
                if substring.is_bare:
                    whole.append(node)
                else:
                    partial.append((len(substring.before + substring.after), node))
    occurrences = []
    for rank, node in enumerate(_spread(index, whole)):
        occurrences += _accessors(index, node, key, normalizer, 0.12 * log2(1 + rank), 0.0)
    for extra, node in sorted(partial, key=lambda each: each[0])[:_MAX_PARTS]:
        occurrences += _accessors(index, node, key, normalizer, 0.25 * log2(1 + extra / 10), 2.0)
    for top in region or [scope.node]:
        occurrences += _in_mixed_content(index, top, key, normalizer, whole)
        occurrences += sorted(
            _in_attributes(index, top, key, normalizer), key=lambda each: each.cost + each.regex_cost
        )[:_MAX_PARTS]
    return [each for each in occurrences if not scope.is_page or each.node is not index.page.root]


def _in_mixed_content(
    index: PageIndex, top: Node, key: object, normalizer: Normalizer, whole: list[Node]
) -> list[Occurrence]:
    """The occurrences that hidden text interrupts or that run on over a line. `whole` are those known already."""

    def is_wanted(text: str) -> bool:
        return normalizer.key(text) == key

    found = list(islice(mixed_content.interrupted(index, top, is_wanted), _MAX_WHOLE))
    if isinstance(key, str):
        found += mixed_content.runs(index, top, key, is_wanted)
    for node in whole[:_MAX_WHOLE]:
        elements = [each for each in index.same_text_nodes(node)[:4] if not index.is_text(each)]
        found += [(each, ".visible") for each in elements if mixed_content.may_hide_text(index, each)]
    return [Occurrence(node, accessor, _ACCESSOR_COSTS[accessor]) for node, accessor in dict.fromkeys(found)]


def _holders(index: PageIndex, top: Node, key: object, normalizer: Normalizer) -> Iterator[Node]:
    if isinstance(key, str):
        yield from index.find(key, top)
        return
    # A number may be split over elements, as in 9<sup>.99</sup>.
    figure = max(re.findall(r"[1-9]", str(key))[:1] or ["0"])
    for node in index.find(figure, top):
        for each in islice(index.ancestors_or_self(node), 3):
            if (each is node or index.length(each) < 30) and normalizer.substrings(index.text(each), key):
                yield each
                break


def _spread(index: PageIndex, nodes: list[Node]) -> list[Node]:
    """A sample of many occurrences: the first ones, and those that follow a label."""

    def is_labelled(node: Node) -> bool:
        at = index.text_range(node).start
        return at > 0 and index.dom.raw(index.texts[at - 1]).rstrip().endswith(":")

    return nodes[:_MAX_WHOLE] + list(islice(filter(is_labelled, nodes[_MAX_WHOLE:]), 4))


def _accessors(
    index: PageIndex, node: Node, key: object, normalizer: Normalizer, cost: float, regex_cost: float
) -> list[Occurrence]:
    """The ways to read a value from a node and from the elements around it."""
    same_text_nodes = index.same_text_nodes(node)
    # A text that is all of its element is read through the element, unless a label beside it is what finds it.
    found = [Occurrence(each, ".txt", cost + 0.1 * at, regex_cost) for at, each in enumerate(same_text_nodes[:4])]
    parent = index.dom.parent(same_text_nodes[-1])
    blocks = [same_text_nodes[-1]] if index.dom.tag(same_text_nodes[-1]) in BLOCKS else [same_text_nodes[-1], parent]
    for block in blocks:
        if (
            index.dom.tag(block) not in ("html", "body")
            and index.dom.tag(block)[0] != "#"
            and index.length(block) <= 500
        ):
            lines = steps.lines(index.page, block)
            for at, line in enumerate(lines if len(lines) > 1 else ()):
                if any(substring.is_bare or regex_cost for substring in normalizer.substrings(line, key)):
                    found.append(Occurrence(block, f".lines[{at}]", cost + 1.0 + 1.2 * log2(1 + at), regex_cost))
                    if at == len(lines) - 1:
                        found.append(Occurrence(block, ".lines[-1]", cost + 2.2, regex_cost))
            if block is parent and len(lines) == 1 and index.length(block) <= 200:
                found.append(Occurrence(block, ".txt", cost + 0.6, 2.0))
    return found


def _attributes(page: Page) -> list[tuple[Node, str, str]]:
    return [
        (element, name, value)
        for element in PageIndex.of(page).elements(page.top)
        for name, value in page.dom.attributes(element).items()
        if value and len(value) <= 2000 and name != "style" and not name.startswith("on")
    ]


def attributes(index: PageIndex, top: Node) -> list[tuple[Node, str, str]]:
    """Each attribute of the node and of those inside it, with its element and its name."""
    if top is index.page.top:
        return index.page.once(_attributes)
    elements = [] if index.is_text(top) else [top, *index.elements(top)]
    return [(each, name, value) for each in elements for name, value in index.dom.attributes(each).items() if value]


def get_attr(name: str) -> str:
    return f".getAttr({name if re.fullmatch(r'[a-z]+(-[a-z]+)*', name) else quote(name)})"


def _in_attributes(index: PageIndex, top: Node, key: object, normalizer: Normalizer) -> Iterator[Occurrence]:
    start = key[:1] if isinstance(key, str) and key[:1].isascii() and key[:1].isalnum() else ""
    for element, name, value in attributes(index, top):
        if (
            start in value
            and (key in without_spaces(value) if isinstance(key, str) else len(value) < 100)
            and (found := normalizer.substrings(value, key))
        ):
            regex_cost = 0.0 if found[0].is_bare else 2.5 + len(value) / 100
            yield Occurrence(element, get_attr(name), _ATTRIBUTE_COSTS.get(name, 2.6), regex_cost)


def json_values(page: Page) -> list[JsonValue]:
    """Every value of the page's JSON-LD, and of its JSON scripts that have an id."""
    found: list[JsonValue] = []
    for script in page.dom.select(page.top, 'script[type*="json" i]'):
        try:
            is_linked_data = "ld+json" in (page.dom.attr(script, "type") or "").lower()
            source = jsons.repaired(page.dom.raw(script)) if is_linked_data else page.dom.raw(script)
            value = json.loads(source, strict=False, parse_float=str, parse_int=str)
            name = page.dom.attr(script, "id") or ""
            if is_linked_data:
                found += _members(value, [])
            elif re.fullmatch(r"[A-Za-z_][\w-]*", name):
                found += _members(value, [(f"{css('#' + name)}.raw", "")])
        except (ValueError, RecursionError):
            continue  # The page's fault, and only one source of candidates the fewer.
    return found


def _members(value: Any, ways: list[tuple[str, str]]) -> Iterator[JsonValue]:
    """`ways` are the starts around the value, each with the query that leads here from it."""
    if isinstance(value, str):
        yield from (JsonValue(start, query.removesuffix("[]"), value) for start, query in ways if query)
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
    index = scope.index
    span = index.text_range(scope.node)
    texts = index.texts[span.start : span.stop]
    parents = [each for each in dict.fromkeys(map(index.dom.parent, texts)) if index.length(each) <= 2 * len(value)]
    known = dict.fromkeys(map(index.dom.text, texts + parents))
    known |= dict.fromkeys(text for _, name, text in attributes(index, scope.node) if name not in ("class", "id"))
    wanted = value.casefold()[:200]
    pairs = {wanted[at : at + 2] for at in range(len(wanted))}

    def overlap(text: str) -> float:
        return sum(pair in text.casefold() for pair in pairs) / (len(pairs) + len(text))

    close = nlargest(30, known, key=overlap)
    return max(close, key=lambda text: SequenceMatcher(None, wanted, text.casefold()[:400]).ratio(), default=None)
