"""Rules for a pager's link. They go by what the link says or is called, since its place changes from page to page."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ....hel.printer import quote
from ....runtime.engines import Node
from ...induce.induction import LearnedField
from ...induce.runner import PROBE, RuleRunner
from ...pages.occurrences import get_attr
from ...pages.page_index import PageIndex
from ...pages.selectors import FieldHints, ScoredSelector, css, selectors_of, tag_test
from ...pages.substrings import escaped
from ...pages.texts import words
from ...weights.next_link import PATH_COSTS, REGION_SHARE
from . import links, wording
from .numbers import CURRENT_NAMES, NumberRow, own_nodes

_HINTS = FieldHints(frozenset({"next"}))
# How many elements around a link may name it, and how many may name its pager.
_NAMING_LEVELS, _PAGER_LEVELS = 3, 4
# How many other links to the same page are tried.
_MAX_TWINS = 3


class _Path(NamedTuple):
    """A path to a link: the step that might find several nodes, and what follows that."""

    start: str
    cost: float
    end: str = ""

    @property
    def probe(self) -> str:
        return f"{self.start}[*]{self.end}{PROBE}"

    @property
    def first(self) -> str:
        """The probe of what the rule itself finds."""
        return self.start + self.end + PROBE


def next_field(indexes: Sequence[PageIndex]) -> list[LearnedField]:
    """The field `next`, if any of the pages has a next one."""
    return _field(indexes, "next", links.next_link)


def proposed_fields(indexes: Sequence[PageIndex]) -> list[LearnedField]:
    """The fields for the pages' pager. Where it goes by age, its links are named as the site names them."""
    if any(links.pages_by_age(index) or links.newer_link(index) is not None for index in indexes):
        return _field(indexes, "older", links.next_link) + _field(indexes, "next", links.newer_link)
    return next_field(indexes)


def _field(indexes: Sequence[PageIndex], name: str, find: Callable[[PageIndex], Node | None]) -> list[LearnedField]:
    paths = link_paths(indexes, {index: find(index) for index in indexes})
    return [LearnedField(name, "Link[Page] | None", (f"{path}.click()",)) for path in paths[:1]]


def link_paths(indexes: Sequence[PageIndex], wanted: dict[PageIndex, Node | None]) -> list[str]:
    """Paths to each page's wanted link, or to another with its address; best first."""
    every = (path for index, link in wanted.items() if link is not None for path in _paths_with_twins(index, link))
    ranked = sorted(every, key=lambda path: path.cost)
    firsts = [path.first for path in ranked if path.end]
    results = RuleRunner(tuple(indexes)).run([*(path.probe for path in ranked), *firsts], traced=True)

    def fits(path: _Path, index: PageIndex, link: Node | None) -> bool:
        found = results[path.probe][index.scope].nodes
        if link is None:
            return not found
        if path.end and not results[path.first][index.scope].nodes:
            return False
        # A pager may stand above and below its list. Anything else that the path finds would be taken on the last page.
        address = links.target(index, link)
        return {links.target(index, each) for each in found} == {address} and (bool(address) or link in found)

    tried = (path for path in ranked if path.probe in results)
    fitting = (path for path in tried if all(fits(path, index, link) for index, link in wanted.items()))
    return list(dict.fromkeys(path.start + path.end for path in fitting))


def _paths_with_twins(index: PageIndex, link: Node) -> Iterator[_Path]:
    others = (each for each, _ in links.candidates(index) if each is not link)
    twins = (each for each in others if links.target(index, each) == links.target(index, link))
    for each in (link, *islice(twins, _MAX_TWINS)):
        cost = 0.0 if each is link else PATH_COSTS["other_link"]
        # Many sites put a next link into the head of their last page too.
        if index.dom.tag(each) == "link":
            cost += PATH_COSTS["in_head"]
        yield from (path._replace(cost=path.cost + cost) for path in _paths(index, each))


def _paths(index: PageIndex, link: Node) -> Iterator[_Path]:
    around = islice(index.ancestors_or_self(link), 1, 1 + _PAGER_LEVELS)
    regions = [selectors_of(index, element, _HINTS)[0] for element in around]
    yield from _by_name(index, link, regions)
    for selector, test, cost in _descriptions(index, link):
        yield _Path((selector if selector.isalnum() else css(selector)) + test, cost)
        for region in regions:
            yield _Path(css(f"{region.selector} {selector}") + test, cost + REGION_SHARE * region.cost)
    for row in links.rows(index):
        if row.successor is link:
            yield from _after_current(index, row, link, regions)


def _by_name(index: PageIndex, link: Node, regions: Sequence[ScoredSelector]) -> Iterator[_Path]:
    tag = index.dom.tag(link)
    if "next" in (index.dom.attr(link, "rel") or "").split():
        yield _Path(css(f"{tag}[rel~='next']"), PATH_COSTS["rel_next"])
    for level, element in enumerate(islice(index.ancestors_or_self(link), _NAMING_LEVELS)):
        for selector, cost in selectors_of(index, element, _HINTS):
            is_title = selector.startswith((f"{tag}[aria-label=", f"{tag}[title="))
            # A title with a number names the page that this one leads to.
            if (_HINTS.affinity(selector) or is_title) and not (is_title and re.search(r"\d", selector)):
                whole, cost = f"{selector} {tag}" if level else selector, cost + PATH_COSTS["level"] * level
                yield _Path(css(whole), cost)
                yield from (_Path(css(f"{each.selector} {whole}"), cost + each.cost) for each in regions[level:])


def _descriptions(index: PageIndex, link: Node) -> Iterator[tuple[str, str, float]]:
    """What a link says or shows, as a selector and a condition, with a cost."""
    dom = index.dom
    tag, text = dom.tag(link), dom.text(link)
    if re.search(r"[^\d\s\[\]()]", text) and text.isprintable():
        yield tag, f"{{.txt =~ /^{_text_pattern(text)}$/}}", PATH_COSTS["text"]
    if (word := wording.NEXT_WORD.match(dom.attr(link, "title") or "")) and word[0].isalpha():
        yield f"{tag}[title^='{word[0]}']", "", PATH_COSTS["icon"]
    for icon in links.icons(index, link):
        if dom.tag(icon) == "img" and (alt := dom.attr(icon, "alt")):
            yield tag, f"{{..img.getAttr(alt) == {quote(alt)}}}", PATH_COSTS["text"]
        if file := re.search(r"[\w-]+\.\w{3,4}(?=\?|$)", dom.attr(icon, "src") or ""):
            yield f"{tag}:has(img[src*='{file[0]}'])", "", PATH_COSTS["icon"]
        for name in ("href", "xlink:href"):
            if symbol := re.search(r"#[\w-]+$", dom.attr(icon, name) or ""):
                yield tag, f"{{..{tag_test(dom.tag(icon))}{get_attr(name)} =~ /{symbol[0]}$/}}", PATH_COSTS["icon"]
        for selector in _pointing_selectors(index, icon):
            yield f"{tag}:has({selector})", "", PATH_COSTS["icon"]
    if not text:
        yield from ((selector, "", PATH_COSTS["icon"]) for selector in _pointing_selectors(index, link))


def _pointing_selectors(index: PageIndex, element: Node) -> Iterator[str]:
    """The selectors by a class or an attribute that says which way an icon points."""
    selectors = (selector for selector, _ in selectors_of(index, element, _HINTS))
    return (each for each in selectors if each.startswith((".", "[data-")) and words(each) & links.ICON_NAMES)


def _text_pattern(text: str) -> str:
    return re.sub("[0-9]+", "[0-9]+", escaped(text))


def _after_current(index: PageIndex, row: NumberRow, link: Node, regions: Sequence[ScoredSelector]) -> Iterator[_Path]:
    """Paths to the number after that of the present page."""
    if row.current is None:
        return
    dom, current, outer = index.dom, own_nodes(index, row.current), index.same_text_nodes(link)[-1]
    below = "" if outer is link else "..a"
    # On the last page, what follows the number may be a link back, or one that is switched off.
    is_plain = re.fullmatch(r"\W*\d+\W*", dom.text(link))
    form = r"\W*\d+\W*" if is_plain else _text_pattern(dom.text(link))
    step = f".next({tag_test(dom.tag(outer))}){{.txt =~ /^{form}$/}}{below}"
    for region in regions:
        cost = PATH_COSTS["after_current_page"] + REGION_SHARE * region.cost
        if len(current) == 1:
            yield _Path(rf"{css(region.selector)}.pcdata{{.txt =~ /\d/}}", cost + PATH_COSTS["text"], step)
        for level, element in enumerate(reversed(current[1:])):
            up = f".parent({tag_test(dom.tag(current[-1]))})" if level else ""
            to_itself = [ScoredSelector("a[href='#']", PATH_COSTS["text"])] if dom.attr(element, "href") == "#" else []
            for own in selectors_of(index, element, _HINTS) + to_itself:
                start = css(f"{region.selector} {own.selector}")
                own_cost = PATH_COSTS["named_current"] if words(own.selector) & CURRENT_NAMES else own.cost
                yield _Path(start, cost + own_cost + PATH_COSTS["level"] * level, up + step)
