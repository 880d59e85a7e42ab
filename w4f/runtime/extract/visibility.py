"""`.visible`: readable text without what the markup hides. Style sheets are not read."""

from __future__ import annotations

from ..engines import TEXT, Engine, Node
from ..engines.readable import NodeTest, declarations, to_text
from ..page import Page

# A browser draws nothing of what these hold.
_NEVER_DRAWN = frozenset({"annotation", "audio", "datalist", "head", "iframe", "noembed", "noframes", "title", "video"})
# A page that hides one of these does so until its script has run.
_WHOLE_PAGE = ("html", "body")


def text(page: Page, node: Node) -> str:
    return to_text(page.dom.reader.inside(node, hidden_from(page, node)))


def hidden_from(page: Page, node: Node) -> NodeTest:
    """A test of whether a node is hidden, for a walk in document order over this node and its later siblings."""
    dom = page.dom
    lineage = []
    around = dom.parent(node) if dom.tag(node) == TEXT else node
    while around is not None and around is not page.top and dom.tag(around) not in _WHOLE_PAGE:
        lineage.append(around)
        around = dom.parent(around)
    if any(_is_not_displayed(dom, each) for each in lineage):
        return lambda _: True

    # Unlike `display`, `visibility` can be turned on again further down.
    invisible: set[Node] = set()

    def inherit_visibility(element: Node) -> None:
        own = _declared(dom, element, "visibility")
        if own in ("hidden", "collapse") or (own != "visible" and dom.parent(element) in invisible):
            invisible.add(element)

    def is_hidden(each: Node) -> bool:
        tag = dom.tag(each)
        if tag[0] == "#":
            return dom.parent(each) in invisible or _is_folded_away(dom, each)
        if tag in _WHOLE_PAGE:
            return False
        inherit_visibility(each)
        if each in invisible and dom.select_one(each, "[style*=visible i]") is None:
            return True
        return tag in _NEVER_DRAWN or _is_not_displayed(dom, each)

    for element in reversed(lineage):
        inherit_visibility(element)
    return is_hidden


def _declared(dom: Engine, element: Node, name: str) -> str | None:
    style = dom.attr(element, "style")
    return declarations(style).get(name) if style else None


def _is_not_displayed(dom: Engine, element: Node) -> bool:
    is_closed_dialog = dom.tag(element) == "dialog" and dom.attr(element, "open") is None
    is_hidden = dom.attr(element, "hidden") is not None or is_closed_dialog
    display = _declared(dom, element, "display")
    return display == "none" or (is_hidden and not display) or _is_folded_away(dom, element)


def _is_folded_away(dom: Engine, node: Node) -> bool:
    """Whether the node is in a closed `details`, and is not its summary."""
    parent = dom.parent(node)
    return dom.tag(parent) == "details" and dom.attr(parent, "open") is None and dom.tag(node) != "summary"
