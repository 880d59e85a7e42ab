"""Finds an article's body.

Each block of text gets a probability of belonging to it. Of the rules that take blocks from an element around the
likeliest ones, that with the best expected F1 is written.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from ....runtime.engines import BLOCKS, Node
from ....runtime.page import Page
from ...pages.page_index import PageIndex
from ...pages.selectors import css
from ...pages.texts import words
from ...weights import proposals as weights
from ..ranking import Alternative, log_count, probability
from ..survey import embedded, locators
from ..survey.landmarks import Landmarks

_BODY_NAMES = words("article body content entry post story text prose paragraph")
_COMMENT_NAMES = words("comment disqus reply respond discussion")
_CAPTION_NAMES = words("caption credit figure photo gallery image video") | {"<figure>", "<figcaption>"}
_EXTRA_NAMES = words(
    "share sharing social newsletter subscribe subscription signup ad ads advert advertisement widget author bio "
    "byline meta tags copyright disclaimer teaser excerpt more cta banner"
) | {"<form>", "<button>", "<noscript>"}
_SENTENCE_END = re.compile(r"[.!?。！？…][\"'”’»)]?$")
_PARTS = "p, h2, h3, h4, ul, ol, blockquote, pre, table"
# What is taken from the element that holds the body, as the rest of a selector. The last is all of it.
_TAKEN = (f" > :is({_PARTS})", " > p", " :is(p, h2, h3, li:not(:has(p, li)))", " p", " > *", "")
# A block with fewer characters than this is no paragraph.
_PARAGRAPH = 60
# One with this many is prose, however it ends.
_LONG_PARAGRAPH = 150
# A paragraph counts for its parent in full, and less for the elements further out.
_SHARES = (1, 0.6, 0.3)
_MAX_HOLDERS, _MAX_LEVELS, _MAX_EXCLUSIONS, _MAX_EXCLUSIONS_TRIED = 3, 3, 3, 12
# By how much the expected F1 must rise to be worth a longer selector, or what a less lasting one costs.
_MIN_GAIN, _SELECTOR_COST = 0.012, 0.002
# How closely the length of schema.org's `articleBody` must agree with the markup's for it to be the whole body.
_AGREEMENT = 0.03


class TextBlock(NamedTuple):
    """An element with the texts that lie in it and in no block inside it."""

    element: Node
    texts: list[Node]
    length: int


class _Selection(NamedTuple):
    selector: str
    quality: float


def rules(index: PageIndex) -> list[str]:
    """Rules for the body's text, with an empty line between its paragraphs."""
    search = _Search(index)
    selections = search.best_selections()
    found = [f'{css(each.selector)}[*].lines, join "\\n\\n"' for each in selections]
    given = embedded.property_rules(index, "Article", "articleBody")
    if not given:
        return found
    text = embedded.property_text(index, embedded.schema_items(index, "Article")[0], "articleBody")
    shown = sum(map(index.length, index.select(index.page.top, selections[0].selector))) if selections else 0
    # Sites put a teaser there, or the text with its captions and advertisements.
    is_whole = shown < _PARAGRAPH or abs(len("".join(text.split())) - shown) <= _AGREEMENT * shown
    return given + found if is_whole else found + given


def expected_length(index: PageIndex, within: set[Node] | None = None) -> float:
    """About how many characters of the page, or of these elements, are the body of an article."""
    return sum(
        block.length * probability(features, weights.BODY)
        for block, features in candidates(index)
        if within is None or not within.isdisjoint(index.ancestors_or_self(block.element))
    )


def prose_length(index: PageIndex, outside: set[Node]) -> float:
    """About how many characters of the body are sentences, and lie in none of these elements."""
    return sum(
        block.length * probability(features, weights.BODY)
        for block, features in candidates(index)
        if (features["ends_a_sentence"] or block.length >= _LONG_PARAGRAPH)
        and outside.isdisjoint(index.ancestors_or_self(block.element))
    )


def candidates(index: PageIndex) -> list[Alternative[TextBlock]]:
    """The page's blocks of text, each of which may belong to the body."""
    return index.page.once(_candidates)


def _blocks(index: PageIndex) -> list[TextBlock]:
    dom, texts = index.dom, defaultdict(list)
    for text in index.texts:
        element = next((each for each in index.ancestors_or_self(text) if dom.tag(each) in BLOCKS), None)
        if element is not None and index.is_in_body(text) and dom.tag(dom.parent(text)) != "option":
            texts[element].append(text)
    blocks = (TextBlock(element, own, sum(map(index.length, own))) for element, own in texts.items())
    return [each for each in blocks if each.length]


def _candidates(page: Page) -> list[Alternative[TextBlock]]:
    index = PageIndex.of(page)
    marks, blocks = Landmarks.of(index), _blocks(index)
    evidence = [_own_features(index, each) for each in blocks]
    # The prose in each element. Elements that look alike count as one, since advertisements cut a body into pieces.
    prose: dict[object, float] = defaultdict(float)
    holders: dict[object, list[Node]] = defaultdict(list)
    for block, features in zip(blocks, evidence, strict=True):
        if block.length >= _PARAGRAPH and not any(features[name] for name in ("in_comments", "hidden")):
            amount = (
                block.length
                * (1 - features["link_share"])
                / (1 + features["in_boilerplate"] + features["among_related"])
            )
            for share, holder in zip(_SHARES, _holders(index, block), strict=False):
                prose[_look(index, holder)] += share * amount
                holders[_look(index, holder)].append(holder)
    if not any(prose.values()):
        return []
    top = max(prose, key=prose.__getitem__)
    main = set(holders[top])
    inside = [not main.isdisjoint(index.ancestors_or_self(each.element)) for each in blocks]
    long = [at for at, block in enumerate(blocks) if inside[at] and block.length >= _PARAGRAPH]
    usual = Counter(marks.shape(blocks[at].element)[:2] for at in long).most_common(1)[0][0]
    core = [at for at in long if marks.shape(blocks[at].element)[:2] == usual]
    found = []
    for at, (block, features) in enumerate(zip(blocks, evidence, strict=True)):
        holder = next(_holders(index, block))
        features |= {
            "in_main_element": inside[at],
            "child_of_main_element": holder in main,
            "like_main_paragraphs": marks.shape(block.element)[:2] == usual,
            "among_main_paragraphs": core[0] <= at <= core[-1],
            "distance_from_main_paragraphs": log_count(max(core[0] - at, at - core[-1], 0)),
            "prose_around": prose.get(_look(index, holder), 0) / prose[top],
        }
        found.append(Alternative(block, features))
    return found


def _holders(index: PageIndex, block: TextBlock) -> Iterator[Node]:
    """The elements around a block, nearest first. One whose paragraphs are parted by `br` holds them itself."""
    has_paragraphs = index.dom.tag(block.element) != "p" and len(index.dom.children(block.element, "br")) > 2
    return islice(index.ancestors_or_self(block.element), 0 if has_paragraphs else 1, None)


def _look(index: PageIndex, element: Node) -> object:
    classes = index.dom.attr(element, "class")
    return (classes, Landmarks.of(index).shape(element)) if classes else element


def _own_features(index: PageIndex, block: TextBlock) -> dict[str, float]:
    marks, element = Landmarks.of(index), block.element
    regions, tag = marks.regions(element), index.dom.tag(element)
    near = marks.names_around(element) | {each for each in regions if each.startswith("<")}
    linked = sum(index.length(text) for text in block.texts if "<a>" in marks.regions(text))
    slanted = all(not marks.regions(text).isdisjoint(("<em>", "<i>", "<small>")) for text in block.texts)
    return {
        "length": log_count(block.length),
        "link_share": linked / block.length,
        "ends_a_sentence": _SENTENCE_END.search(index.dom.raw(block.texts[-1]).rstrip()) is not None,
        "is_paragraph": tag == "p",
        "is_subheading": tag in ("h2", "h3", "h4"),
        "is_item_or_cell": tag in ("li", "td", "th"),
        "in_quotation": "<blockquote>" in regions,
        "in_italics": slanted,
        "is_headline": marks.headline is not None and index.contains(element, marks.headline),
        "before_headline": marks.headline is not None and marks.distance(marks.headline, element) < 0,
        "named_body": bool(near & _BODY_NAMES),
        "named_caption": bool(near & _CAPTION_NAMES),
        "named_extra": bool(near & _EXTRA_NAMES),
        "in_comments": bool(regions & _COMMENT_NAMES or marks.names_around(element, 4) & {"comment"}),
        "in_boilerplate": marks.is_boilerplate(element),
        "among_related": marks.is_related(element),
        "hidden": marks.is_hidden(element),
    }


class _Search:
    """Rates selectors by how much of the expected body their elements hold, and how little else."""

    def __init__(self, index: PageIndex) -> None:
        self.index = index
        self.chances = [(each.value, probability(each.features, weights.BODY)) for each in candidates(index)]
        by_text = {text: chance * index.length(text) for block, chance in self.chances for text in block.texts}
        self._sums = [0.0, *accumulate(by_text.get(text, 0.0) for text in index.texts)]

    def best_selections(self) -> list[_Selection]:
        starts = dict(self._starts())
        rated = [
            _Selection(start + taken, self._quality(start + taken) - _SELECTOR_COST * (cost + at))
            for start, cost in starts.items()
            for at, taken in enumerate(_TAKEN)
        ]
        leading = sorted(rated, key=lambda each: -each.quality)[: 2 * _MAX_HOLDERS]
        narrowed = sorted(map(self._narrowed, leading), key=lambda each: -each.quality)
        return [each for each in narrowed[:_MAX_HOLDERS] if each.quality > 0]

    def _starts(self) -> Iterator[tuple[str, float]]:
        """Selectors for the elements that hold the likeliest blocks, and for such blocks themselves."""
        index, held = self.index, defaultdict[Node, float](float)
        for block, chance in self.chances:
            held[next(_holders(index, block))] += chance * block.length
        holders = sorted(held, key=held.__getitem__, reverse=True)[:_MAX_HOLDERS]
        elements = [each for holder in holders for each in islice(index.ancestors_or_self(holder), _MAX_LEVELS)]
        elements += [block.element for block, _ in sorted(self.chances, key=lambda each: -each[1])[:1]]
        for element in dict.fromkeys(elements):
            options = locators.selectors(index, element, "article body content")
            yield from options[:2]
            alone = (each for each in options if len(index.select(index.page.top, each.selector)) == 1)
            yield from islice(alone, 1)

    def _expected(self, element: Node) -> float:
        span = self.index.text_range(element)
        return self._sums[span.stop] - self._sums[span.start]

    def _quality(self, selector: str) -> float:
        """The expected F1. Text that is taken twice, as that of nested elements is, counts once as found."""
        index, found, given, end = self.index, 0.0, 0, 0
        for element in index.select(index.page.top, selector):
            given += index.length(element)
            if index.number[element] >= end:
                found, end = found + self._expected(element), index.end(element)
        return 2 * found / (given + self._sums[-1]) if given else 0

    def _narrowed(self, selection: _Selection) -> _Selection:
        """The selection without the kinds of element that are least likely to be body."""
        excluded: list[str] = []
        best = selection
        while len(excluded) < _MAX_EXCLUSIONS:
            options = {
                each: f"{selection.selector}:not({', '.join([*excluded, each])})"
                for each in self._exclusions(best.selector)
            }
            chosen = max(options, key=lambda each: self._quality(options[each]), default=None)
            gain = 0 if chosen is None else self._quality(options[chosen]) - self._quality(best.selector) - _MIN_GAIN
            if chosen is None or gain <= 0:
                break
            excluded.append(chosen)
            best = _Selection(options[chosen], best.quality + gain)
        return best

    def _exclusions(self, selector: str) -> list[str]:
        index, excess = self.index, defaultdict[str, float](float)
        for element in index.select(index.page.top, selector):
            surplus = index.length(element) - 2 * self._expected(element)
            for level, each in enumerate(
                islice(index.ancestors_or_self(element), _MAX_LEVELS + 1) if surplus > 0 else ()
            ):
                for own, _ in locators.own_selectors(index, each)[:1]:
                    excess[f"{own} *" if level else own] += surplus
        return sorted(excess, key=excess.__getitem__, reverse=True)[:_MAX_EXCLUSIONS_TRIED]
