"""Where a node stands on its page: how far from the headline, in what named regions, and whether it is hidden."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import islice

from ....runtime.engines import Node
from ....runtime.page import Page
from ...pages.page_index import PageIndex
from ...pages.texts import words
from ..ranking import log_count

_BOILERPLATE = words(
    "nav navbar navbox navigation menu megamenu footer breadcrumb pager pagination sidebar cookie consent modal popup "
    "dropdown minicart toolbar contentinfo reflist footnotes catlinks"
) | {"<nav>", "<header>", "<footer>", "<aside>", "<select>", "<dialog>"}
_RELATED = words(
    "related recommended recommendation recommend similar upsell crosssell carousel slider swiper slick sponsored also "
    "viewed accessories bundle popular trending suggestion promo compare comparison"
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASS = re.compile(r"(?:^|\s)(?:(?:\w+-)?hidden|hide|d-none)(?:\s|$)")
_HEADLINE_SELECTOR = (
    "h1, h2, h3, [itemprop=name], [itemprop=headline], [class*=title i], [class*=name i], [id*=title i]"
)
# How many elements around a node may name it, and how many tell its place in a list's item.
_NAMING_LEVELS, _SHAPE_LEVELS = 3, 4
_MAX_HEADLINE = 250
# A teaser has at most this many characters, and lies within this many levels of its values.
_MAX_TEASER, _TEASER_LEVELS = 250, 8
# A picture or a heading that links to another item. An author's portrait does not.
_ITEM_LINK = "a[href]:not([href^='#'], [href^=javascript], [href*='.jpg'], [href*=author], [href*=brand])"
_TEASER_LINK = f"{_ITEM_LINK} :is(img:not([class*=avatar]), h2, h3, h4), :is(h2, h3, h4) {_ITEM_LINK}"
# An `h1` that shares no word with the page's title loses to another element that is more than half of it.
_H1_BONUS = 0.5
# A title begins with the item's name more often than with its author's or the site's.
_START_BONUS = 0.15


class Landmarks:
    """The parts of a page by which a reader finds the way. Get it with `Landmarks.of`."""

    def __init__(self, page: Page) -> None:
        self.index = index = PageIndex.of(page)
        self.dom = index.dom
        self._names: dict[Node, frozenset[str]] = {}
        self._regions: dict[Node, frozenset[str]] = {}
        self._regions_apart: dict[Node, frozenset[str]] = {}

    @staticmethod
    def of(index: PageIndex) -> Landmarks:
        return index.page.once(Landmarks)

    def select(self, selector: str) -> list[Node]:
        return self.index.select(self.index.page.top, selector)

    def meta(self, name: str) -> str:
        """The content of the `meta` element with this name or property; empty if there is none."""
        return self._metas.get(name, ("", ""))[1]

    def meta_rules(self, *names: str) -> list[str]:
        """A rule for each of these `meta` elements that the page has."""
        found = (self._metas[name] for name in names if name in self._metas)
        return [f'css("meta[{test}]").getAttr(content)' for test, _ in found]

    @cached_property
    def _metas(self) -> dict[str, tuple[str, str]]:
        found: dict[str, tuple[str, str]] = {}
        for element in self.select("meta[content]"):
            content = (self.dom.attr(element, "content") or "").strip()
            for attribute in ("property", "name", "itemprop"):
                name = self.dom.attr(element, attribute) or ""
                if content and re.fullmatch(r"[\w:.-]+", name):
                    found.setdefault(name.lower(), (f"{attribute}='{name}'", content))
        return found

    @cached_property
    def title(self) -> str:
        """What the page calls itself in its head."""
        return self.meta("og:title") or "".join(map(self.index.text, self.select("title:not(svg *)")[:1]))

    @cached_property
    def own_address(self) -> str:
        """The address that the page gives for itself."""
        links = (self.dom.attr(each, "href") for each in self.select("link[rel=canonical]"))
        return next(filter(None, links), self.meta("og:url"))

    @cached_property
    def headline(self) -> Node | None:
        """The element that names what the page is about: as a rule its `h1`, unless that is the site's logo."""
        index, title = self.index, _tokens(self.title)

        def fit(element: Node) -> float:
            own = _tokens(index.text(element))
            shared = len(own & title) / max(len(own | title), 1)
            if shared and self.title.casefold().split()[0] == index.text(element).casefold().partition(" ")[0]:
                shared += _START_BONUS
            if self.dom.tag(element) == "h1" and not self.names_around(element) & {"logo", "site"}:
                shared += _H1_BONUS
            return shared if self.regions(element).isdisjoint(("<hidden>", "<nav>", "breadcrumb")) else shared / 2

        elements = [each for each in self.select(_HEADLINE_SELECTOR) if 0 < index.length(each) < _MAX_HEADLINE]
        top = max((each for each in elements if index.is_in_body(each)), key=fit, default=None)
        return top if top is not None and (fit(top) >= _H1_BONUS / 2 or self.dom.tag(top) == "h1") else None

    def is_about(self, name: str) -> bool:
        """Whether a name is, for the most part, in the page's headline or title."""
        own = _tokens(name)
        headline = "" if self.headline is None else self.index.text(self.headline)
        return 2 * len(own & _tokens(f"{headline} {self.title}")) > len(own)

    def likeness_to_headline(self, text: str) -> float:
        """The share of their words that a text and the headline have in common."""
        own, headline = _tokens(text), _tokens(self.title if self.headline is None else self.index.text(self.headline))
        return len(own & headline) / max(len(own | headline), 1)

    def names(self, element: Node) -> frozenset[str]:
        """The words in an element's class, id and like attributes."""
        if element not in self._names:
            attributes = self.dom.attributes(element)
            naming = ("class", "id", "itemprop", "role", "data-testid", "data-test")
            self._names[element] = words(" ".join(attributes[name] for name in naming if name in attributes))
        return self._names[element]

    def names_around(self, node: Node, levels: int = _NAMING_LEVELS) -> frozenset[str]:
        """The names of a node's element and of its nearest ancestors."""
        around = zip(range(levels), self.index.ancestors_or_self(self.index.element(node)), strict=False)
        return frozenset().union(*(self.names(each) for _, each in around))

    def regions(self, node: Node) -> frozenset[str]:
        """The names and the `<tags>` of all that lies around a node, and `<hidden>` if any of it is.

        What holds most of the page is left out: it is no menu, whatever it is called.
        """
        return self._regions.get(node) or self._gather(node, self._regions, None)

    def regions_apart(self, node: Node) -> frozenset[str]:
        """The regions around a node that do not hold the headline. One that does is the item's own."""
        return self._gather(node, self._regions_apart, self.headline)

    def _gather(self, node: Node, known: dict[Node, frozenset[str]], outside: Node | None) -> frozenset[str]:
        index, unknown, found = self.index, [], frozenset[str]()
        for each in index.ancestors_or_self(index.element(node)):
            if each in known:
                found = known[each]
                break
            unknown.append(each)
        for each in reversed(unknown):
            if index.length(each) <= self._half_length and (outside is None or not index.contains(each, outside)):
                own = self.names(each) | {f"<{self.dom.tag(each)}>"}
                found = found | own | {"<hidden>"} if self._hides(each) else found | own
            known[each] = found
        return found

    @cached_property
    def _half_length(self) -> float:
        return self.index.length(self.index.page.root) / 2

    def _hides(self, element: Node) -> bool:
        attributes = self.dom.attributes(element)
        by_style = _HIDING_STYLE.search(attributes.get("style", ""))
        return "hidden" in attributes or bool(by_style or _HIDING_CLASS.search(attributes.get("class", "")))

    def is_hidden(self, node: Node) -> bool:
        return "<hidden>" in self.regions(node)

    def is_boilerplate(self, node: Node) -> bool:
        """Whether a node lies in a menu, a footer or the like."""
        return not _BOILERPLATE.isdisjoint(self.regions(node))

    def is_related(self, node: Node) -> bool:
        """Whether a node lies among teasers of other pages."""
        return not _RELATED.isdisjoint(self.regions_apart(node))

    def distance(self, start: Node, node: Node) -> int:
        """How many texts after `start` a node begins; negative if it stands before."""
        return self.index.text_range(node).start - self.index.text_range(start).start

    def place_features(self, node: Node) -> dict[str, float]:
        """Evidence on whether a node belongs to the page's own subject."""
        distance = 0 if self.headline is None else self.distance(self.headline, node)
        return {
            "distance_from_headline": log_count(abs(distance)) if self.headline is not None else 1,
            "before_headline": distance < 0,
            "in_link": "<a>" in self.regions(node),
            "in_boilerplate": not _BOILERPLATE.isdisjoint(self.regions_apart(node)),
            "among_related": self.is_related(node),
            "hidden": self.is_hidden(node),
        }

    def is_in_teaser(self, node: Node) -> bool:
        """Whether a node is in a small box, away from the headline, whose picture or heading links to another page."""
        index = self.index
        for each in islice(index.ancestors_or_self(index.element(node)), _TEASER_LEVELS):
            if index.length(each) > _MAX_TEASER or (self.headline is not None and index.contains(each, self.headline)):
                break
            if self.dom.select_one(each, _TEASER_LINK) is not None:
                return True
        return False

    def text_before(self, node: Node) -> str:
        start = self.index.text_range(node).start
        return self.index.text(self.index.texts[start - 1]) if start else ""

    def shape(self, node: Node) -> tuple[str, ...]:
        """What nodes have in common that stand at the same place in the items of a list."""
        around = zip(range(_SHAPE_LEVELS), self.index.ancestors_or_self(self.index.element(node)), strict=False)
        return tuple(self.index.signature(each) for _, each in around)


def _tokens(text: str) -> set[str]:
    """The words and numbers of a text. In scripts without spaces, each character is one."""
    return set(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold()))
