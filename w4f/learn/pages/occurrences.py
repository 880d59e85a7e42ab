"""Finds a wanted value on a page: in a text or in an attribute."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from difflib import SequenceMatcher
from heapq import merge, nlargest
from itertools import islice
from math import log2
from typing import NamedTuple

from ...hel.printer import quote
from ...nsl.numbers import Numbers
from ...runtime.engines import BLOCKS, Node
from ...runtime.extract import images, steps
from ...runtime.page import Page
from ..weights.induction import COSTS, LENGTH_UNIT
from . import mixed_content
from .page_index import PageIndex, Scope
from .substrings import NUMBER, Substring, substrings
from .texts import without_spaces

# How many occurrences are kept: whole texts, further ones after a label, and parts of texts.
_MAX_WHOLE, _MAX_LABELLED, _MAX_PARTS = 14, 4, 6
# How many texts are looked at, and how many elements around each.
_MAX_HOLDERS, _MAX_LEVELS = 300, 4
# The longest texts that are searched for a value, cut into lines, read from their parent, or read as one number.
_LONGEST_TEXT, _LONGEST_LINES, _LONGEST_PARENT, _LONGEST_NUMBER = 2000, 500, 200, 30
_LONGEST_TYPED_ATTRIBUTE = 100
# So many figures of a number have no separator between them.
_GROUP = 3
_MAX_COMPARED, _LONGEST_COMPARED = 30, 200
# The text around a value is counted in units of this many characters.
_WORD_OR_TWO = 10
# What a regex is expected to cost. That only decides when a candidate is tried.
TEXT_REGEX_ESTIMATE, DATA_REGEX_ESTIMATE = 2.0, 2.5
_NOT_FIGURES = re.compile(r"\D")
_ACCESSOR_FEATURES = {".txt": "interrupted_text", ".visible": "visible", ".restOfLine": "rest_of_line"}
_ATTRIBUTE_FEATURES = {
    "content": "attribute_content",
    "datetime": "attribute_datetime",
    "href": "attribute_address",
    "src": "attribute_address",
    "title": "attribute_title",
}


@dataclass(frozen=True)
class Normalizer:
    """Turns texts into comparable keys: a text without spaces, or with `numbers` a number in that notation."""

    numbers: Numbers | None = None

    @property
    def is_typed(self) -> bool:
        """Whether the keys of wanted values are other than strings."""
        return self.numbers is not None

    def anchor(self, key: object) -> str:
        """Some letters or digits that each text with this key has, however it is escaped or grouped."""
        if isinstance(key, str):
            return re.sub(r"(?s)[^A-Za-z0-9]*([A-Za-z0-9]?).*", r"\1", key)
        whole, _, fraction = f"{key:f}".lstrip("-").partition(".")
        return max(whole.lstrip("0")[-_GROUP:], fraction.strip("0")[:_GROUP], key=len) or "0"

    def key(self, text: str) -> object:
        """A text's key. A text that is not a number keeps a string key, which equals no number."""
        number = self.numbers and self.numbers.or_none(text)
        return without_spaces(text) if number is None else number

    def substrings(self, text: str, key: object) -> list[Substring]:
        if isinstance(key, Decimal) and _figures(f"{key:f}") not in map(_figures, (text, *NUMBER.findall(text))):
            return []
        if self.key(text) == key:
            return [Substring(text, 0, len(text))]
        if isinstance(key, str):
            return substrings(text, key)
        return [Substring(text, *found.span()) for found in NUMBER.finditer(text) if self.key(found[0]) == key]


def _figures(text: str) -> str:
    """The significant figures of a number, which are far quicker to compare than it is to read."""
    return _NOT_FIGURES.sub("", text).strip("0")


class Occurrence(NamedTuple):
    """A node from which `accessor`, such as `.txt`, reads the value or a text that contains it.

    `regex_cost` estimates the cost of the regex that is then needed, and is 0 if none is.
    """

    node: Node
    accessor: str = ".txt"
    cost: float = 0.0
    regex_cost: float = 0.0


def find_occurrences(
    scope: Scope, key: object, normalizer: Normalizer, region: list[Node] | None = None
) -> list[Occurrence]:
    """The occurrences of a value in a scope, or in `region` if that is given."""
    if not scope.has_markup:
        return []
    return scope.index.page.once(_occurrences, scope, key, normalizer, tuple(region or [scope.node]))


def _occurrences(
    _: Page, scope: Scope, key: object, normalizer: Normalizer, region: tuple[Node, ...]
) -> list[Occurrence]:
    index = scope.index
    whole: list[Node] = []
    partial: list[tuple[int, Node]] = []
    for top in region:
        for node in islice(_holders(index, top, key, normalizer), _MAX_HOLDERS):
            text = index.text(node) if index.length(node) <= _LONGEST_TEXT + len(str(key)) else ""
            if found := normalizer.substrings(text, key):
                substring = found[0]
                if substring.is_bare:
                    whole.append(node)
                else:
                    partial.append((len(substring.before + substring.after), node))
    occurrences = []
    for rank, node in enumerate(_spread(index, whole)):
        occurrences += _accessors(index, node, key, normalizer, COSTS["later_occurrence"] * log2(1 + rank), 0.0)
    for extra, node in sorted(partial, key=lambda each: each[0])[:_MAX_PARTS]:
        cost = COSTS["surrounding_text"] * log2(1 + extra / _WORD_OR_TWO)
        occurrences += _accessors(index, node, key, normalizer, cost, TEXT_REGEX_ESTIMATE)
    for top in region:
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
        elements = [each for each in index.same_text_nodes(node)[:_MAX_LEVELS] if not index.is_text(each)]
        found += [(each, ".visible") for each in elements if mixed_content.may_hide_text(index, each)]
    return [Occurrence(node, accessor, COSTS[_ACCESSOR_FEATURES[accessor]]) for node, accessor in dict.fromkeys(found)]


def _holders(index: PageIndex, top: Node, key: object, normalizer: Normalizer) -> Iterator[Node]:
    if isinstance(key, str):
        yield from index.find(key, top)
        return
    # A number may be split over elements, as in 9<sup>.99</sup>.
    anchors = _decimal_anchors(key) if index.is_large and isinstance(key, Decimal) else []
    found = (index.find(anchor, top) for anchor in anchors or [normalizer.anchor(key)])
    for node in merge(*found, key=index.number.__getitem__):
        for each in islice(index.ancestors_or_self(node), _MAX_LEVELS - 1):
            if each is not node and index.length(each) >= _LONGEST_NUMBER:
                break
            if normalizer.substrings(index.text(each), key):
                yield each
                break


def _decimal_anchors(number: Decimal) -> list[str]:
    """The figures around a number's decimal mark, in the usual ways. Those of one side are all over a long list."""
    whole, _, fraction = f"{abs(number):f}".partition(".")
    whole, fraction = whole.lstrip("0")[-_GROUP:], fraction.rstrip("0")
    marks = (".", ",", "") if whole else (".", ",")
    return [whole + mark + fraction for mark in marks] if fraction else []


def _spread(index: PageIndex, nodes: list[Node]) -> list[Node]:
    """A sample of many occurrences: the first ones, and those that follow a label."""

    def is_labelled(node: Node) -> bool:
        at = index.text_range(node).start
        return at > 0 and index.dom.raw(index.texts[at - 1]).rstrip().endswith(":")

    return nodes[:_MAX_WHOLE] + list(islice(filter(is_labelled, nodes[_MAX_WHOLE:]), _MAX_LABELLED))


def _accessors(
    index: PageIndex, node: Node, key: object, normalizer: Normalizer, cost: float, regex_cost: float
) -> list[Occurrence]:
    """The ways to read a value from a node and from the elements around it."""
    same_text_nodes = index.same_text_nodes(node)
    # A text that is all of its element is read through the element, unless a label beside it is what finds it.
    found = [
        Occurrence(each, ".txt", cost + COSTS["outer_element"] * at, regex_cost)
        for at, each in enumerate(same_text_nodes[:_MAX_LEVELS])
    ]
    parent = index.dom.parent(same_text_nodes[-1])
    blocks = [same_text_nodes[-1]] if index.dom.tag(same_text_nodes[-1]) in BLOCKS else [same_text_nodes[-1], parent]
    for block in blocks:
        if (
            index.dom.tag(block) not in ("html", "body")
            and index.dom.tag(block)[0] != "#"
            and index.length(block) <= _LONGEST_LINES
        ):
            lines = steps.lines(index.page, block)
            for at, line in enumerate(lines if len(lines) > 1 else ()):
                if any(substring.is_bare or regex_cost for substring in normalizer.substrings(line, key)):
                    line_cost = COSTS["line"] + COSTS["late_line"] * log2(1 + at)
                    found.append(Occurrence(block, f".lines[{at}]", cost + line_cost, regex_cost))
                    if at == len(lines) - 1:
                        found.append(Occurrence(block, ".lines[-1]", cost + COSTS["last_line"], regex_cost))
            if block is parent and len(lines) == 1 and index.length(block) <= _LONGEST_PARENT:
                found.append(Occurrence(block, ".txt", cost + COSTS["text_of_parent"], TEXT_REGEX_ESTIMATE))
    return found


def _attributes(page: Page) -> list[tuple[Node, str, str]]:
    return [
        (element, name, value)
        for element in PageIndex.of(page).elements(page.top)
        for name, value in page.dom.attributes(element).items()
        if value and len(value) <= _LONGEST_TEXT and name != "style" and not name.startswith("on")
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
    anchor = normalizer.anchor(key)
    for element, name, value in attributes(index, top):
        if (
            anchor in value
            and (key in without_spaces(value) if isinstance(key, str) else len(value) < _LONGEST_TYPED_ATTRIBUTE)
            and (found := normalizer.substrings(value, key))
        ):
            regex_cost = 0.0 if found[0].is_bare else DATA_REGEX_ESTIMATE + len(value) / LENGTH_UNIT
            yield Occurrence(
                element, get_attr(name), COSTS[_ATTRIBUTE_FEATURES.get(name, "attribute_other")], regex_cost
            )
            # A plain `src` stays the rule for itself: on another page, `.getImage()` could give a larger picture.
            if name != "src" and index.dom.tag(element) == "img" and images.largest(index.page, element) == key:
                yield Occurrence(element, ".getImage()", COSTS["picture"])


def nearest(scope: Scope, value: str) -> str | None:
    """The text or attribute of the page that is most like the value."""
    index = scope.index
    span = index.text_range(scope.node)
    texts = index.texts[span.start : span.stop]
    parents = [each for each in dict.fromkeys(map(index.dom.parent, texts)) if index.length(each) <= 2 * len(value)]
    known = [*map(index.dom.text, texts + parents)]
    known += (text for _, name, text in attributes(index, scope.node) if name not in ("class", "id"))
    return most_like(value, known)


def most_like(value: str, texts: Iterable[str]) -> str | None:
    wanted = value.casefold()[:_LONGEST_COMPARED]
    pairs = {wanted[at : at + 2] for at in range(len(wanted))}

    def overlap(text: str) -> float:
        return sum(pair in text.casefold() for pair in pairs) / (len(pairs) + len(text))

    def likeness(text: str) -> float:
        return SequenceMatcher(None, wanted, text.casefold()[: 2 * _LONGEST_COMPARED]).ratio()

    return max(nlargest(_MAX_COMPARED, dict.fromkeys(texts), key=overlap), key=likeness, default=None)
