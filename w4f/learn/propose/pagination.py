"""Finds the link to a list's next page, and rules for it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from ...hel.printer import quote
from ...runtime.engines import Node
from ...runtime.page import Page
from ..induce.induction import LearnedField
from ..induce.runner import PROBE, RuleRunner
from ..pages.page_index import PageIndex
from ..pages.selectors import FieldHints, css, selectors_of
from ..pages.substrings import escaped
from ..pages.texts import words
from ..weights.next_link import NEXT_LINK
from .ranking import Candidate, best
from .survey.landmarks import Landmarks

_NEXT = (
    "next|older|earlier|more|load more|show more|weiter|nächste|vor|vorwärts|ältere|suivante?|siguientes?"
    "|próxim[ao]|seguinte"
    "|successiv[ao]|avanti|volgende|nästa|neste|næste|seuraava|następn[ay]|dalej|další|következő|următoarea|sonraki|ileri"
    "|selanjutnya|berikutnya|tiếp|sau|далее|дальше|след|следующая|впер[её]д|наступна|далі|επόμενη|التالي|הבא|ถัดไป"
    "|次へ?|次のページへ?|次の\\d+件|下一?[页頁]|后一?页|다음"
)
_PAGE = (
    "page|posts|entries|results|articles|items|seite|beiträge|"
    "página|pagina|strona|sida|side|sayfa|trang|страница|페이지"
)
_WORDING = re.compile(rf"(?i)\W*(?:(?:go to )?(?:the )?(?:(?:{_PAGE}) )?)(?:{_NEXT})(?: \d+)?(?: ?(?:{_PAGE}))?\W*")
_NEXT_WORD = re.compile(rf"(?i)\b(?:{_NEXT})\b")
_OLDER = re.compile(r"(?i)\b(?:older|earlier|ältere)\b")
_MORE = re.compile(r"(?i)\W*more\W*")
_ARROWS = frozenset("›>→❯▶►▸〉⟩＞")
_DOUBLE_ARROWS = frozenset({"»", ">>", "››", "≫"})
_TITLES = ("aria-label", "title", "alt")
_HINTS = FieldHints(frozenset({"next"}))
_SLIDE_NAMES = words("carousel slider slide slideshow gallery calendar swiper slick lightbox")
_OTHER_END_NAMES = words("prev previous last first disabled")
_OTHER_UNIT = re.compile(r"(?i)\b(?:post|article|story|topic|thread|product|image|photo|month|week|day|year|chapter)\b")
_PAGE_NUMBER = re.compile(r"(?i)(?:\b|_)(?:p|pg|pn|page\w*|seite|start|offset|from|skip)[=/_-]?\d+")
_MAX_TEXT = 40
# A pager stands above or below its list, among this many links at either end of the page.
_EDGE = 1000


def next_link(index: PageIndex) -> Node | None:
    """The link that most likely leads to the next page."""
    return best(candidates(index), NEXT_LINK)


def next_field(indexes: Sequence[PageIndex], name: str = "next") -> list[LearnedField]:
    """The field for the link, if any of the pages has a next one."""
    paths = link_paths(indexes, {index: next_link(index) for index in indexes})
    return [LearnedField(name, "Link[Page] | None", (f"{path}.click()",)) for path in paths[:1]]


def pages_by_age(index: PageIndex) -> bool:
    """Whether the next link leads to older entries and is not named next. Many sites call such a link previous."""
    link = next_link(index)
    target = None if link is None else index.dom.attr(link, "href")
    return any(
        _OLDER.search(index.text(each)) and not features["named_next"]
        for each, features in candidates(index)
        if index.dom.attr(each, "href") == target
    )


def candidates(index: PageIndex) -> list[Candidate[Node]]:
    """The links that show any sign of leading to a next page."""
    return index.page.once(_candidates)


def _candidates(page: Page) -> list[Candidate[Node]]:
    index = PageIndex.of(page)
    every = index.select(index.page.top, "a[href], link[rel~=next i][href]")
    links = [each for each in every[:_EDGE] + every[_EDGE:][-_EDGE:] if _leads(index, each)]
    signs = {link: own for link in links if any((own := _signs(index, link)).values())}
    by_target: dict[str | None, set[str]] = defaultdict(set)
    for link, own in signs.items():
        by_target[index.dom.attr(link, "href")].update(name for name, is_shown in own.items() if is_shown)
    found = []
    for link, own in signs.items():
        elsewhere = {name for name in by_target[index.dom.attr(link, "href")] if not own[name]}
        agreement = {"same_target_as_successor": "follows_current_page" in elsewhere}
        agreement["several_targets"] = len({index.dom.attr(each, "href") for each in signs if signs[each] == own}) > 2
        found.append(Candidate(link, {**own, **agreement, **_context(index, link)}))
    return found


def _leads(index: PageIndex, link: Node) -> bool:
    href = (index.dom.attr(link, "href") or "").strip()
    return bool(href) and not href.startswith("#") and ("__doPostBack" in href or not href.startswith("javascript:"))


def _labels(index: PageIndex, link: Node) -> list[str]:
    """The link's text, and then what it and its icon are called for those who cannot see them."""
    text = index.text(link) if index.length(link) < _MAX_TEXT else ""
    return [text, *(index.dom.attr(each, name) or "" for each in (link, *index.elements(link)[:2]) for name in _TITLES)]


def _signs(index: PageIndex, link: Node) -> dict[str, bool]:
    marks, dom = Landmarks.of(index), index.dom
    text, *titles = _labels(index, link)
    icons = words(
        " ".join(dom.attr(each, name) or "" for each in index.elements(link)[:2] for name in ("class", "src"))
    )
    says_next = _WORDING.fullmatch(text) is not None
    current = _current(index, link) if text.strip("[]").isdecimal() else []
    return {
        "rel_next": "next" in (dom.attr(link, "rel") or "").lower().split(),
        "says_next": says_next and not _MORE.fullmatch(text),
        "says_more": _MORE.fullmatch(text) is not None,
        "mentions_next": not says_next and _NEXT_WORD.match(text) is not None,
        "titled_next": any(_WORDING.fullmatch(each) for each in titles if each),
        "named_next": any("next" in word for word in marks.names_around(link, 2)),
        "icon_points_on": len(text) < 2 and bool(icons & {"next", "right", "forward"}),
        "arrow": text in _ARROWS,
        "double_arrow": text in _DOUBLE_ARROWS,
        "follows_current_page": bool(current) and int(text.strip("[]")) == int(dom.text(current[0])) + 1,
    }


def _context(index: PageIndex, link: Node) -> dict[str, bool]:
    marks, start = Landmarks.of(index), index.text_range(link).start
    around, labels = marks.names_around(link, 5), " ".join(_labels(index, link))
    numbers = [text for text in index.texts[max(start - 6, 0) : start + 4] if index.text(text).isdecimal()]
    return {
        "in_head": index.dom.tag(link) == "link",
        "in_pager": any(word.startswith("pag") and word != "page" for word in around) or bool(_current(index, link)),
        "beside_numbers": len(numbers) > 1,
        "page_number_in_address": _PAGE_NUMBER.search(index.dom.attr(link, "href") or "") is not None,
        "in_slideshow": bool(around & _SLIDE_NAMES),
        "named_other_end": bool(marks.names(link) & _OTHER_END_NAMES) or re.search(r"(?i)\blast\b", labels) is not None,
        "leads_to_other_item": _OTHER_UNIT.search(labels) is not None or index.length(link) >= _MAX_TEXT,
    }


def _current(index: PageIndex, link: Node) -> list[Node]:
    """In a row of page numbers before the link, the one that stands for the present page."""
    dom, start = index.dom, index.text_range(link).start
    numbers = [text for text in index.texts[max(start - 12, 0) : start] if dom.text(text).isdecimal()]
    for text in reversed(numbers):
        same_text_nodes = index.same_text_nodes(text)[1:]
        if len(dom.text(text)) < 6 and dom.parent((same_text_nodes or [text])[-1]) is dom.parent(
            index.same_text_nodes(link)[-1]
        ):
            names = words(" ".join(dom.attr(each, "class") or "" for each in same_text_nodes))
            if names & {"current", "active", "selected"} or not any(dom.attr(each, "href") for each in same_text_nodes):
                return same_text_nodes[::-1] or [text]
    return []


def link_paths(indexes: Sequence[PageIndex], links: dict[PageIndex, Node | None]) -> list[str]:
    """Paths to these links that go by what a link says, since its place changes from page to page; best first."""
    costs = {
        path: cost for index, link in links.items() if link is not None for path, cost in _candidate_paths(index, link)
    }
    ranked = sorted(costs, key=costs.__getitem__)
    results = RuleRunner(tuple(indexes)).run([f"{path}[*]{PROBE}" for path in ranked], traced=True)

    def fits(path: str, index: PageIndex, link: Node | None) -> bool:
        found = results[f"{path}[*]{PROBE}"][index.scope].nodes
        # A pager may stand above and below its list. Anything else that the path finds would be taken on the last page.
        targets = {index.dom.attr(each, "href") for each in found}
        return not found if link is None else link in found and len(targets) == 1

    tried = [path for path in ranked if f"{path}[*]{PROBE}" in results]
    return [path for path in tried if all(fits(path, index, link) for index, link in links.items())]


def _candidate_paths(index: PageIndex, link: Node) -> Iterator[tuple[str, float]]:
    dom = index.dom
    tag, text = dom.tag(link), dom.text(link)
    around = list(islice(index.ancestors_or_self(link), 5))
    for depth, element in enumerate(around[:3]):
        for scored in selectors_of(index, element, _HINTS):
            if _HINTS.affinity(scored.selector) or (
                not depth and re.search(r"\[(?:aria-label|title)=", scored.selector)
            ):
                yield css(f"{scored.selector} {tag}" if depth else scored.selector), scored.cost + 0.2 * depth
    if "next" in (dom.attr(link, "rel") or "").split():
        yield css(f"{tag}[rel~='next']"), 0.7
    tests = []
    if text and not text.isdecimal() and text.isprintable():
        tests.append(f".txt =~ /^{re.sub('[0-9]+', '[0-9]+', escaped(text))}$/")
    for image in index.select(link, "img[alt]")[:1]:
        tests.append(f"..img.getAttr(alt) == {quote(dom.attr(image, 'alt') or '')}")
    regions = [scored for element in around[1:] for scored in selectors_of(index, element, _HINTS)[:1]]
    for test in tests:
        yield f"{tag}{{{test}}}", 2.0
        yield from ((f"{css(f'{scored.selector} {tag}')}{{{test}}}", 1.5 + scored.cost) for scored in regions)
    if text.isdecimal():
        outer = index.same_text_nodes(link)[-1]
        successor = dom.tag(outer) if outer is link else f"{dom.tag(outer)} a"
        for element in (each for each in _current(index, link)[:1] if not index.is_text(each)):
            for scored, region in ((m, r) for m in selectors_of(index, element, _HINTS) for r in regions[:3]):
                start = css(f"{region.selector} {scored.selector} + {successor}")
                yield start, 2.5 + scored.cost + region.cost / 2
