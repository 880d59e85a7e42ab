"""`.getImage()`: the address of a picture, behind the placeholders of lazy loading."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..engines import Engine, Node
from ..page import Page

# The attributes that scripts for lazy loading read. Those for a full-size picture come first.
_ZOOM = ("data-zoom-image", "data-large_image", "data-old-hires", "data-a-hires", "data-full-src", "data-src-large")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset", "data-original-set")
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-original-src", "data-echo")
# An address may hold commas, but not end in one.
_CANDIDATE = re.compile(r"([^\s,]\S*+)(?:(?<=,)|([^,]*+))")
_DESCRIPTOR = re.compile(r"([0-9]*\.?[0-9]+)([wx])")
_PLACEHOLDER = re.compile(r"data:|blob:|about:|javascript:|#|.*(?:\{|%7B)width", re.IGNORECASE)


def largest(page: Page, node: Node) -> str | None:
    """The address of the largest picture of an `img` or a `picture`, or of the first below the node that has one."""
    dom = page.dom
    if dom.tag(node)[0] == "#":
        return None
    pictures = [node] if dom.tag(node) in ("img", "picture") else dom.select(node, "img, picture")
    return next(filter(None, (_address(dom, picture) for picture in pictures)), None)


def _address(dom: Engine, picture: Node) -> str | None:
    parent = dom.parent(picture)
    if parent is not None and dom.tag(parent) == "picture":
        picture = parent
    # Among equals the first wins, and the `img` has the format that every program can open.
    images = [picture] if dom.tag(picture) == "img" else dom.descendants(picture, "img")
    elements = [*images, *dom.descendants(picture, "source")]
    for names in (_ZOOM, _LAZY_SETS, _LAZY, ("srcset",), ("src",)):
        candidates = [each for element in elements for name in names for each in _candidates(dom, element, name)]
        # Lazy loading may fill `src` alone, and leave a real `srcset` beside it.
        if names is _LAZY and candidates:
            sets = (each for element in elements for each in _candidates(dom, element, "srcset"))
            candidates += [(size, address) for size, address in sets if size > (False, 1)]
        if candidates:
            return max(candidates, key=lambda candidate: candidate[0])[1]
    return None


def _candidates(dom: Engine, element: Node, attribute: str) -> Iterator[tuple[tuple[bool, float], str]]:
    """Each address in an attribute, after its size: whether that is a width, and the width or the density."""
    written = (dom.attr(element, attribute) or "").strip()
    for address, descriptors in _CANDIDATE.findall(written) if attribute.endswith("set") else [(written, "")]:
        is_flag = attribute.startswith("data-") and address.isalnum()  # As in data-lazy="true".
        if address and not is_flag and not _PLACEHOLDER.match(address):
            size = _DESCRIPTOR.match(descriptors.strip())
            yield (size[2] == "w", float(size[1])) if size else (False, 1), address.rstrip(",")
