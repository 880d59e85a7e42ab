"""`.markdown`: picks what a node shows, and has it written as CommonMark."""

from __future__ import annotations

from ...nsl.errors import BadValue
from ..engines import TEXT, Node
from ..engines.commonmark import MarkdownTree
from ..engines.readable import LEFT_OUT
from ..page import Page
from .images import largest
from .steps import siblings

# These have no text for a reader, or only text for a browser that cannot show them.
_SKIPPED = LEFT_OUT | {"head", "svg", "iframe", "noframes", "noembed", "template"}
_KEPT_ATTRIBUTES = {"alt", "title", "start", "colspan", "rowspan", "align", "type", "checked"}
# Markdown has no form for these outside their table or list, so their content is written.
_PARTS = {"td", "th", "li", "dd", "dt", "caption"}


def markdown(page: Page, node: Node) -> str:
    dom = page.dom
    tree = MarkdownTree()
    tag = dom.tag(node)
    top = tree.add_element(tree.root, "table", {}) if tag in ("tr", "thead", "tbody", "tfoot") else tree.root
    starts = dom.contents(node) if tag in _PARTS or tag in _SKIPPED else [node]
    pending = [(top, each) for each in reversed(starts)]
    last_picture = None
    while pending:
        parent, node = pending.pop()
        tag = dom.tag(node)
        if tag == TEXT:
            tree.add_text(parent, dom.raw(node))
        elif tag == "img":
            # A picture that loads lazily is often repeated for browsers without scripts.
            is_repeat = last_picture is not None and _is_stand_in(page, node, last_picture)
            if not is_repeat and "src" in (attributes := _attributes(page, node, tag)):
                tree.add_element(parent, tag, attributes)
                last_picture = node
        elif tag[0] != "#" and tag not in _SKIPPED:
            element = tree.add_element(parent, tag, _attributes(page, node, tag))
            pending += [(element, child) for child in reversed(dom.contents(node))]
    return tree.markdown()


def _is_stand_in(page: Page, picture: Node, earlier: Node) -> bool:
    """Whether the picture lies in a `noscript` that comes straight after the earlier one."""
    noscript = page.dom.parent(picture)
    return page.dom.tag(noscript) == "noscript" and next(siblings(page, noscript, "*", forward=False), None) is earlier


def _attributes(page: Page, element: Node, tag: str) -> dict[str, str]:
    written = page.dom.attributes(element)
    kept = {name: value for name, value in written.items() if name in _KEPT_ATTRIBUTES}
    if tag in ("pre", "code") and "class" in written:  # It may name the language.
        kept["class"] = written["class"]
    elif tag == "a" and (address := _absolute(page, written.get("href"))):
        kept["href"] = address
    elif tag == "img" and (address := _absolute(page, largest(page, element))):
        kept["src"] = address
    return kept


def _absolute(page: Page, reference: str | None) -> str | None:
    """The address, or `None` for one that is broken or is code."""
    try:
        address = page.absolute(reference)
    except BadValue:
        return None
    return None if address is None or address.lower().startswith(("javascript:", "vbscript:", "data:")) else address
