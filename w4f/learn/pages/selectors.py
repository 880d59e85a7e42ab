"""The CSS selectors that match an element, each with a cost: the lower, the likelier it is to hold on other pages."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from ...hel.printer import quote
from ...hel.vocabulary import is_known_tag
from ...runtime.engines import Node
from ..weights.induction import COSTS, LENGTH_UNIT
from .page_index import PageIndex
from .texts import QUALIFIERS, alphanumeric, with_synonyms, words

_IDENTIFIER = re.compile(r"[^\W\d][\w-]*")
_GENERATED = re.compile(
    r"\d{3}|\d[a-z]+\d|^(?:css|sc|jsx|svelte|astro|emotion|ember|ng-tns|yui|ext-gen)[-_\d]|^_|ctl\d\d", re.IGNORECASE
)
_STYLE_WORDS = """
    active align auto bg big black block blue bold border bottom box btn center clear clearfix col color column
    container current dark even first flex float fluid font full gap gray green grey grid hidden hover inline inner
    italic justify large last layout leading left lg light margin mb md medium middle ml mr mt mx my no normal nowrap
    odd outer pad padding pb pl pr pt pull px py red relative right rounded row selected semibold shadow size sm small
    span strong style top uppercase visible white wrap wrapper xl xs
    absolute capitalize fit grow lowercase narrow not prose shrink sticky tight tracking truncate underline wide
"""
# The families of classes in utility frameworks.
_UTILITY = re.compile(
    r"(?:text|font|bg|col|items|is|has|d|[whz]|(?:min|max)-[wh]|[mp][xytblr]|space|self|justify|overflow|object)-"
)
# The hash that CSS modules put after a name.
_MODULE_HASH = re.compile(r"[a-zA-Z]_[a-zA-Z]+__(?![a-z]+$)[\w-]{5}$")
STYLE_WORDS = words(_STYLE_WORDS)
# The attributes that describe their element, each with its feature.
_DESCRIBING = {
    "itemprop": "itemprop",
    "property": "property",
    "name": "name_attribute",
    **dict.fromkeys(("rel", "itemtype", "headers"), "describing_attribute"),
}
_OTHER_ATTRIBUTES = frozenset(
    {"role", "for", "type", "title", "aria-label", "aria-labelledby", "aria-current", "summary", "alt"}
)
MEANINGFUL_TAGS = {
    "h1": "h1",
    **dict.fromkeys(("title", "time", "address", "main", "article"), "meaningful_tag"),
    **dict.fromkeys(("h2", "h3", "caption"), "subheading_tag"),
}
# Utility frameworks give an element dozens of classes, of which the first say the most.
_MAX_CLASSES = 12
_MAX_HREF_PARTS = 4
# A folder whose name has this many hyphens is as a rule one page's title.
_HYPHENS_OF_A_SLUG = 2
# A shorter word is found by chance inside others, and a name of fewer letters, such as `p1`, says nothing.
_SHORTEST_INNER_WORD, _SHORTEST_NAME = 4, 3
# Blogs and shops give an item a class for each of its categories and tags.
_TAXONOMY = re.compile(r"(?:category|tag|product_cat|product_tag)-")
_NUMBERED_ITEM = re.compile(r"\bpost-\d+\b")
# The average length of a run of one case, or of digits, below which a word is taken for a hash.
_SHORTEST_RUNS = 2.4
_SHORTEST_HASH = 5


class ScoredSelector(NamedTuple):
    """A CSS selector and its cost."""

    selector: str
    cost: float


class FieldHints(NamedTuple):
    """What is known of the field being learned: the words of its `name`, and the page's own values as `data`."""

    name: frozenset[str] = frozenset()
    data: frozenset[str] = frozenset()
    # Only several examples can show that a text or a name is the site's and no datum.
    corroborated: bool = False
    many: bool = False
    # The words of a date are its own, though the example does not spell them.
    is_date: bool = False
    # Whether the examples name only some of a list's items.
    is_open: bool = False

    def affinity(self, text: str) -> float:
        """The share of the field's name that a label or an identifier holds."""
        flat = alphanumeric(text)
        held = [
            word
            for word in self.name
            if words(text) & with_synonyms(word) or (len(word) >= _SHORTEST_INNER_WORD and word in flat)
        ]
        return len(held) / max(len(self.name), 1)

    def contains_data(self, text: str) -> bool:
        """Whether a label or an identifier repeats one of the page's own values."""
        own = words(text) - self.name
        # The words beside a number, as in "4 reviews", are the site's own.
        whole = [each for each in self.data if _has_digit(text) or not _has_digit(each)]
        return bool(own) and any(
            alphanumeric(text) == alphanumeric(each) or frozenset() < words(each) <= own for each in whole
        )


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


@lru_cache(maxsize=8192)
def looks_generated(identifier: str) -> bool:
    if _GENERATED.search(identifier) or _MODULE_HASH.search(identifier):
        return True
    # Hashes change case far more often than camelCase does, and do without vowels.
    parts = [part for part in re.split(r"[-_]+", identifier) if len(part) >= _SHORTEST_HASH and part.isascii()]
    return any(
        len(re.findall(r"[A-Z]+[a-z]*|[a-z]+|\d+", part)) * _SHORTEST_RUNS > len(part)
        or not re.search("[aeiouyAEIOUY]", part)
        for part in parts
    )


def is_presentational(identifier: str) -> bool:
    """Whether a class says how an element looks, not what it is."""
    return not words(identifier) - STYLE_WORDS or bool(_UTILITY.match(identifier))


def selectors_of(index: PageIndex, element: Node, hints: FieldHints) -> list[ScoredSelector]:
    """The selectors that match an element, cheapest first."""
    tag = index.dom.tag(element)
    prefix = tag if _IDENTIFIER.fullmatch(tag) else ""
    plain = "item_tag" if hints.many and not hints.is_open and tag == "li" else "plain_tag"
    found = [ScoredSelector(prefix or "*", COSTS[MEANINGFUL_TAGS.get(tag, plain)])]
    is_item = _NUMBERED_ITEM.search(index.dom.attr(element, "class") or "") is not None

    def add(selector: str, cost: float, identifier: str) -> None:
        if hints.contains_data(identifier) or (is_item and _TAXONOMY.match(identifier)):
            cost += COSTS["holds_data"]
        elif looks_generated(identifier):
            # What several examples share is at least not one page's own, and will last until the site is rebuilt.
            cost += COSTS["shared_generated_name" if hints.corroborated else "generated_name"]
        elif is_presentational(identifier):
            cost += COSTS["presentational_name"]
        elif re.search(r"\d", identifier):
            cost += COSTS["digit_in_name"]
        if sum(map(str.isalpha, identifier)) < _SHORTEST_NAME:
            cost += COSTS["cryptic_name"]
        if words(identifier) & QUALIFIERS - hints.name:
            cost += COSTS["qualifier"]
        cost -= COSTS["field_in_selector_bonus"] * hints.affinity(identifier)
        found.append(ScoredSelector(selector, cost + COSTS["selector_length"] * len(selector) / LENGTH_UNIT))

    for name, value in index.dom.attributes(element).items():
        if name == "class":
            for each in filter(_IDENTIFIER.fullmatch, value.split()[:_MAX_CLASSES]):
                add(f".{each}", COSTS["class"], each)
                add(f"{prefix}.{each}", COSTS["class"] + COSTS["class_with_tag"], each)
                if stem := _stem(each):
                    add(f"[class*={stem!r}]", COSTS["stem_of_name"], stem)
        elif name == "id":
            if _IDENTIFIER.fullmatch(value):
                add(f"#{value}", COSTS["id"], value)
            if stem := _stem(value):
                add(f"{prefix}[id^={stem!r}]", COSTS["stem_of_name"], stem)
            if looks_generated(value) and (last := re.search(r"[-_:$]([A-Za-z]{4,}\d{0,2})$", value)):
                add(f"[id$={last[1]!r}]", COSTS["end_of_id"], last[1])
        elif name == "href":
            for part in re.findall(r"^(?:mailto|tel):|/[A-Za-z][A-Za-z_-]+(?=/)|\b[A-Za-z][A-Za-z_-]+=", value)[
                :_MAX_HREF_PARTS
            ]:
                needle = f"{part}/" if part.startswith("/") else part
                slug = COSTS["slug_in_href"] if part.count("-") >= _HYPHENS_OF_A_SLUG else 0.0
                add(f"{prefix}[href*={needle!r}]", COSTS["part_of_href"] + slug, part)
        elif name in _DESCRIBING or name in _OTHER_ATTRIBUTES or name.startswith("data-"):
            is_for_tests = re.match("data-(?:test|qa|cy)", name)
            cost = COSTS[_DESCRIBING.get(name, "test_attribute" if is_for_tests else "other_attribute")]
            if _IDENTIFIER.fullmatch(name) and re.fullmatch(r"[\w:./ -]{2,50}", value) and words(value):
                add(f"{prefix if tag in ('meta', 'link', 'a') else ''}[{name}={value!r}]", cost, value)
    return sorted(found, key=lambda scored: scored.cost)


def _stem(identifier: str) -> str | None:
    """The part that a person wrote of an identifier that ends in a number or a hash, as in `Price_main__x3Fz9`."""
    found = re.fullmatch(r"([A-Za-z][A-Za-z_-]{2,}?__)[\w-]+", identifier) or re.fullmatch(
        r"([A-Za-z][A-Za-z_-]{2,}?(?:[-_](?=\w*\d)|(?=\d+$)(?<=[A-Za-z]{4})))[\w-]+", identifier
    )
    return found[1] if found and looks_generated(identifier) and not looks_generated(found[1]) else None


def css(selector: str) -> str:
    return f"css({quote(selector)})"


def tag_test(tag: str) -> str:
    return tag if is_known_tag(tag) and _IDENTIFIER.fullmatch(tag) else f"tag({quote(tag)})"
