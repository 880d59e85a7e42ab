"""Chooses the link that leads to the next page, by named features."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import islice
from math import inf

from ....runtime.engines import Node
from ....runtime.page import Page
from ...pages.page_index import PageIndex
from ...pages.texts import words
from ...weights.next_link import NEXT_LINK
from ..ranking import Alternative, best
from ..survey.landmarks import Landmarks
from . import wording
from .numbers import NumberRow, number_rows

_TITLES = ("aria-label", "title", "alt")
_ICON_ATTRIBUTES = ("class", "src", "href", "xlink:href", "data-icon", "data-testid")
ICON_NAMES = words("next right forward")
_OTHER_ICON_NAMES = words("last end step fast")
_SLIDE_NAMES = words("carousel slider slide slideshow gallery calendar swiper slick lightbox")
_OTHER_END_NAMES = words("prev previous last first")
_DISABLED_NAMES = words("disabled inactive unavailable")
_PAGE_NUMBER = re.compile(r"(?i)(?:\b|_)(?:p|pg|pn|pag\w*|seite|start|offset|from|skip)[=/_-]?\d+")
_LONGEST_TEXT = 40
# A link of this many words, none of which says that it leads on, is as a rule the title of another item.
_WORDS_OF_A_TITLE = 3
_YEARS = range(1990, 2100)
# A pager stands above or below its list, among this many links at either end of the page.
_EDGE = 1000
# How many elements around a link name it, and how many name its pager. So many inside it may be its icon.
_NAMING_LEVELS, _PAGER_LEVELS, _MAX_ICONS = 2, 5, 2
# A link belongs to a row of numbers if it is within this many texts of it.
_ROW_REACH = 4
# Alike links that lead to more places than this are those of a list's items.
_MAX_TARGETS = 2


def next_link(index: PageIndex) -> Node | None:
    """The link that most likely leads on through the list. On a blog, that is the one to older entries."""
    return best(candidates(index), NEXT_LINK)


def pages_by_age(index: PageIndex) -> bool:
    """Whether the next link leads to older entries and is not named next. Many sites call such a link previous."""
    link = next_link(index)
    return link is not None and any(
        wording.OLDER_WORD.search(index.text(each)) and not features["named_next"]
        for each, features in candidates(index)
        if target(index, each) == target(index, link)
    )


def has_numbered_pager(index: PageIndex) -> bool:
    """Whether a row of page numbers confirms the next link, which then leads to more of this page and no other item."""
    link = next_link(index)
    return any(
        each is link and own["in_pager"] and (own["follows_current_page"] or own["same_target_as_successor"])
        for each, own in candidates(index)
    )


def newer_link(index: PageIndex) -> Node | None:
    """The link to newer entries, on a site whose markup calls that the next one."""
    return next((link for link, own in candidates(index) if own["says_newer"] and own["named_next"]), None)


def candidates(index: PageIndex) -> list[Alternative[Node]]:
    """The links that show any sign of leading to a next page."""
    return index.page.once(_candidates)


def target(index: PageIndex, link: Node) -> str:
    """A link's address as it is written, without its fragment."""
    return (index.dom.attr(link, "href") or "").strip().partition("#")[0]


def rows(index: PageIndex) -> list[NumberRow]:
    return index.page.once(_rows)


def icons(index: PageIndex, link: Node) -> list[Node]:
    return index.elements(link)[:_MAX_ICONS]


def _links(page: Page) -> list[Node]:
    index = PageIndex.of(page)
    every = index.select(page.top, "a[href], link[rel~=next i][href]")
    hrefs = {each: target(index, each) for each in every[:_EDGE] + every[_EDGE:][-_EDGE:]}
    return [
        link for link, href in hrefs.items() if href and ("__doPostBack" in href or not href.startswith("javascript:"))
    ]


def _rows(page: Page) -> list[NumberRow]:
    return number_rows(PageIndex.of(page), page.once(_links))


def _candidates(page: Page) -> list[Alternative[Node]]:
    index = PageIndex.of(page)
    successors = {row.successor for row in rows(index) if row.successor is not None}
    every = ((link, {**_signs(index, link), "follows_current_page": link in successors}) for link in page.once(_links))
    found = {link: own | _context(index, link) for link, own in every if any(own.values())}
    successor_targets = {target(index, each) for each in successors}
    targets_of_alike: dict[tuple[bool, ...], set[str]] = defaultdict(set)
    for link, own in found.items():
        targets_of_alike[tuple(own.values())].add(target(index, link))
    for link, own in found.items():
        own["several_targets"] = len(targets_of_alike[tuple(own.values())]) > _MAX_TARGETS
        own["same_target_as_successor"] = link not in successors and target(index, link) in successor_targets
        own["more_with_page_number"] = own["page_number_in_address"] and (own["says_more"] or own["mentions_next"])
        own["icon_with_page_number"] = own["page_number_in_address"] and own["icon_points_on"]
        own["numbers_disagree"] = bool(successors) and target(index, link) not in successor_targets
    return [Alternative(link, own) for link, own in found.items()]


def _labels(index: PageIndex, link: Node) -> list[str]:
    """The link's text, and then what it and its icon are called for those who cannot see them."""
    text = index.text(link) if index.length(link) < _LONGEST_TEXT else ""
    return [text, *(index.dom.attr(each, name) or "" for each in (link, *icons(index, link)) for name in _TITLES)]


def _icon_names(index: PageIndex, link: Node) -> frozenset[str]:
    """The words in the classes of a link's icons and in the names of their files. An empty link is its own icon."""
    values = [index.dom.attr(each, name) or "" for each in icons(index, link) for name in _ICON_ATTRIBUTES]
    if not values:
        values = [index.dom.attr(link, "class") or ""]
    names = " ".join(value.rpartition("/")[2] for value in values)
    return words(re.sub(r"(?<=arrow)[-_]?r\b", "-right", names))


def _is_named_next(index: PageIndex, link: Node) -> bool:
    """Whether the link is, or else its parent, unless that is named for the links both ways."""
    marks, parent = Landmarks.of(index), index.dom.parent(link)
    if any("next" in word for word in marks.names(link)):
        return True
    names = " ".join(marks.names_around(link, _NAMING_LEVELS))
    return "next" in names and "prev" not in names and index.dom.children(parent, "a")[-1:] in ([], [link])


def _signs(index: PageIndex, link: Node) -> dict[str, bool]:
    """The features of which a candidate has at least one."""
    text, *titles = _labels(index, link)
    says_next, says_more = wording.NEXT_PHRASE.fullmatch(text), wording.MORE.fullmatch(text)
    loads_more = wording.LOAD_MORE.fullmatch(text)
    return {
        "rel_next": "next" in (index.dom.attr(link, "rel") or "").lower().split(),
        "says_next": bool(says_next),
        "says_more": bool(says_more),
        "loads_more": bool(loads_more),
        "mentions_next": not (says_next or says_more or loads_more) and bool(wording.NEXT_WORD.match(text)),
        "titled_next": any(wording.NEXT_PHRASE.fullmatch(each.partition(" - ")[0]) for each in titles if each),
        "named_next": _is_named_next(index, link),
        "icon_points_on": len(text) <= 1 and bool(_icon_names(index, link) & ICON_NAMES),
        "icon_named_next": len(text) <= 1
        and bool(icons(index, link))
        and any("next" in word for word in _icon_names(index, link)),
        "arrow": text in wording.ARROWS,
        "double_arrow": text in wording.DOUBLE_ARROWS,
    }


def _context(index: PageIndex, link: Node) -> dict[str, bool]:
    marks, labels = Landmarks.of(index), _labels(index, link)
    around, said = marks.names_around(link, _PAGER_LEVELS), " ".join(labels)
    is_other_end = marks.names(link) & _OTHER_END_NAMES or _icon_names(index, link) & _OTHER_ICON_NAMES
    nearest = islice(index.ancestors_or_self(link), _NAMING_LEVELS)
    landmarks = (index.dom.attr(each, "aria-label") for each in islice(index.ancestors_or_self(link), 1, _PAGER_LEVELS))
    in_pager = any(
        word.startswith("pag") and word != "page" for word in around | words(" ".join(filter(None, landmarks)))
    )
    is_numbered = bool(_PAGE_NUMBER.search(target(index, link)))
    is_title = len(labels[0].split()) >= _WORDS_OF_A_TITLE and not wording.NEXT_WORD.match(labels[0])
    return {
        "in_head": index.dom.tag(link) == "link",
        "in_pager": in_pager,
        "page_number_in_address": is_numbered,
        "in_slideshow": bool(around & _SLIDE_NAMES) and not (in_pager and is_numbered),
        "says_title": is_title and not is_numbered and not wording.NEXT_PHRASE.fullmatch(labels[0]),
        "leads_to_itself": target(index, link) in index.page.once(_own_addresses),
        "beside_last_of_all": _is_beside_last_of_all(index, link),
        "named_other_end": bool(is_other_end or wording.OTHER_END.search(said)) and not wording.OLDER_WORD.search(said),
        "disabled": any(_is_disabled(index, each) for each in nearest),
        "says_newer": bool(wording.NEWER_PHRASE.fullmatch(labels[0])),
        "leads_to_other_item": bool(wording.OTHER_UNIT.search(said)) or index.length(link) >= _LONGEST_TEXT,
        **_beside_numbers(index, link),
    }


def _own_addresses(page: Page) -> set[str]:
    index = PageIndex.of(page)
    return {target(index, each) for each in index.select(page.top, "link[rel=canonical i][href]")}


def _is_beside_last_of_all(index: PageIndex, link: Node) -> bool:
    """Whether the texts before a link say something like `Page 3 of 3`."""
    start = index.text_range(link).start
    texts = map(index.text, index.texts[max(start - _ROW_REACH, 0) : start])
    return bool(wording.LAST_OF_ALL.search(" ".join(text for text in texts if len(text) < _LONGEST_TEXT)))


def _is_disabled(index: PageIndex, element: Node) -> bool:
    names = Landmarks.of(index).names(element)
    return bool(names & _DISABLED_NAMES) or index.dom.attr(element, "aria-disabled") == "true"


def _beside_numbers(index: PageIndex, link: Node) -> dict[str, bool]:
    """What the row of page numbers beside a link says about its address."""
    own, start = target(index, link), index.text_range(link).start

    def is_beside(row: NumberRow) -> bool:
        first, last = (index.text_range(each.text).start for each in (row.numbers[0], row.numbers[-1]))
        return first - _ROW_REACH <= start <= last + _ROW_REACH

    row = next(filter(is_beside, rows(index)), NumberRow([], None))
    numbered = {target(index, each.link): each.value for each in row.numbers if each.link is not None}
    is_alike = _shape(own) in map(_shape, numbered)
    return {
        "beside_numbers": bool(numbered),
        "address_like_numbers": is_alike,
        "address_unlike_numbers": bool(numbered) and not is_alike,
        "skips_successor": row.successor is not None and is_alike and target(index, row.successor) != own,
        "after_last_number": row.current is not None and row.current is row.numbers[-1],
        "leads_back": row.current is not None and _number_of(own, numbered) <= row.current.value,
        "among_years": bool(row.numbers) and all(each.value in _YEARS for each in row.numbers),
    }


def _number_of(address: str, numbered: dict[str, int]) -> float:
    """The page that an address leads to, going by those of the numbered links; infinite if they do not tell."""
    if address in numbered:
        return numbered[address]
    for other, value in numbered.items():
        pairs = zip(re.findall(r"\d{1,9}", address), re.findall(r"\d{1,9}", other), strict=False)
        differing = [(int(own), int(theirs)) for own, theirs in pairs if own != theirs]
        if _shape(other) == _shape(address) and len(differing) == 1 and differing[0][1] == value:
            return differing[0][0]
    return inf


def _shape(address: str) -> str:
    return re.sub(r"\d+", "0", address)
