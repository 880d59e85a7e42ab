"""Finds the link to a list's next page, and rules for it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ...hel.printer import quote
from ...runtime.engines import Node
from ..induce.runner import PROBE, RuleRunner
from ..pages.page_index import PageIndex
from ..pages.selectors import FieldHints, css, selectors_of
from ..pages.substrings import escaped
from ..pages.texts import words

_NEXT = """next|older|more results|load more|weiter|nächste|vor|suivante?|siguiente|próxim[ao]|seguinte|successiv[ao]
|avanti|volgende|nästa|neste|næste|seuraava|następna|dalej|další|sonraki|далее|следующая|впер[её]д|次へ?|次のページ|下一页|下一頁|다음"""
_PAGE = "page|posts|entries|results|seite|página|pagina|strona|sida|side|страница"
_WORDING = re.compile(rf"(?i)\W*(?:(?:{_PAGE}) )?(?:{_NEXT.replace(chr(10), '')})(?: \d+)?(?: (?:{_PAGE}))?\W*")
_ARROWS = ("›", ">", "→", "❯", "»", ">>")
_TITLES = ("aria-label", "title", "alt")
_HINTS = FieldHints(frozenset({"next"}))


def next_link(index: PageIndex) -> Node | None:
    """The link that says most plainly that it leads to the next page."""
    links = [each for each in index.select(index.page.top, "a[href], link[rel~=next i][href]") if _leads(index, each)]
    scores = {link: _score(index, link) for link in links}
    best = max(links, key=scores.__getitem__, default=None)
    return best if best is not None and scores[best] >= 2 else None


def _leads(index: PageIndex, link: Node) -> bool:
    href = (index.dom.attr(link, "href") or "").strip()
    return bool(href) and not href.startswith("#") and ("__doPostBack" in href or not href.startswith("javascript:"))


def _score(index: PageIndex, link: Node) -> float:
    dom = index.dom
    text = dom.text(link) if index.length(link) < 40 else ""
    around = list(islice(index.ancestors_or_self(link), 5))
    names = [words(f"{dom.attr(each, 'class') or ''} {dom.attr(each, 'id') or ''}") for each in around]
    every = frozenset().union(*names)
    if every & {"carousel", "slider", "slide", "gallery", "calendar"}:
        return 0
    paging = any(word.startswith("pag") and word != "page" for word in every) or bool(_current(index, link))
    titles = [dom.attr(each, name) or "" for each in (link, *index.elements(link)[:2]) for name in _TITLES]
    score = 0.5 if paging else 0.0
    if "next" in (dom.attr(link, "rel") or "").lower().split():
        score += 3.0
    if any(_WORDING.fullmatch(each) for each in (text, *titles)):
        score += 2.0
    if any("next" in each for each in names[:2]):
        score += 1.5
    if "next" in names[0] and len(text) < 3:
        score += 0.5
    if text in _ARROWS and paging:
        score += 1.8 - 0.05 * _ARROWS.index(text)
    elif text.isdecimal() and (current := _current(index, link)) and int(text) == int(dom.text(current[0])) + 1:
        score += 1.5
    return score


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
