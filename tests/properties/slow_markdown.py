"""The slow evaluator's pictures and Markdown. It picks what is shown, and leaves the notation to turbohtml."""

from urllib.parse import urljoin

from turbohtml import Element, Text

from tests.properties.pages import PICTURES
from tests.properties.tree import CODE, ROW_GROUPS

NOT_SHOWN = (*CODE, "rt", "head", "svg", "template")


def picture(node):
    """The address of the first picture at or below the node that has one."""
    images = [each.attributes for each in (node, *node.descendants()) if each.tag == "img"]
    return next((address for image in images for known, address in PICTURES if known == image and address), None)


def markdown(node, url):
    is_part = node.tag in ("td", "th", "li", "dd", "dt", *NOT_SHOWN)
    shown = [each for start in (node.children if is_part else [node]) for each in _shown(start, url)]
    if node.tag in ("tr", *ROW_GROUPS):
        shown = [Element("table", None, shown)]
    return Element("div", None, shown).to_markdown()


def _shown(node, url):
    if node.tag is None:
        return [Text(node.text)]
    if node.tag in NOT_SHOWN or (node.tag == "img" and not picture(node)):
        return []
    inner = [each for child in node.children for each in _shown(child, url)]
    kept = {name: value for name, value in node.attributes.items() if name in ("alt", "title", "colspan", "rowspan")}
    if node.tag == "a":
        kept["href"] = urljoin(url, node.attributes["href"])
    if node.tag == "img":
        kept["src"] = urljoin(url, picture(node))
    element = Element(node.tag if node.tag.isalnum() else "span", kept, inner)
    is_empty = not element.text.strip() and element.find("img") is None
    return list(element) if is_empty and node.tag in ("a", "li") else [element]
