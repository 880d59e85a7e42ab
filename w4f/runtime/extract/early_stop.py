"""Parses only the front of a page, where that is proved to hold all that the rules can find in the whole.

A search of the bytes suggests where to stop. The tree of the front then shows whether that was far enough.
"""

from __future__ import annotations

import os
import re
from typing import Any, NamedTuple

from ..engines import Node
from ..page import FRONT, LazyPage, Page

# With a longer front, the proof costs what the parser saves.
LONGEST_FRONT = 0.9
# Room for a link or a small table around the last match to end as well.
MARGIN = 2048
# No page can forge this. Two in a row, around the end tag of a template, end up side by side only outside any.
_PROBE = f"<!--{os.urandom(8).hex()}-->"
# While one of these is open, later tags can move what it holds, or put nodes before it.
_UNSETTLED = "a b big code em font i nobr s select small strike strong table tt u"
# These tags reach back: they add attributes to the root or the body, replace the body, or move every link.
_REACHES_BODY = re.compile(rb"<[bfh](?:ase|ody|rameset|tml)")
_REACHES_HEAD = re.compile(rb"<[bh](?:ase|tml)")
_NAME_WITH_END_TAG = re.compile(rb"<(?!(?:img|input|link|meta|source)\b)([a-z][\w-]*)")
_NAMES_UTF8 = re.compile(rb"-8(?<=[fF]-8)")
_UTF8_METAS = (
    'meta[charset="utf-8" i]',
    'meta[http-equiv="content-type" i][content="text/html; charset=utf-8" i]:not([charset])',
    'meta[http-equiv="content-type" i][content="text/html;charset=utf-8" i]:not([charset])',
)
# What stands between an attribute's name and a place in its value, read backwards.
_TO_NAME = r"""(?:[^"]*+"|[^']*+'|(?:[^\t\n\f\r =>]*+=)*?[^\t\n\f\r =>]*+)\s*+=\s*+"""


class Mark:
    """Text in lower case that the start tag of a match must have: its name, or else the value of an `attribute`."""

    def __init__(self, text: str, attribute: str = "", *, is_part: bool = False) -> None:
        spelt = re.escape(text if attribute else f"<{text}")
        self._spelt = re.compile((spelt if is_part else rf"{spelt}(?<![_-]{spelt})(?![\w-])").encode())
        self._attribute = attribute
        self._to_name = re.compile((_TO_NAME + attribute[::-1]).encode())
        codes = "|".join(f"{code}(?![0-9])|x0*{code:x}" for code in sorted({*(text + text.upper()).encode()}))
        self._escaped = re.compile(f"&(?:#0*(?:{codes})|colon|fjlig|lowbar|period|underbar)".encode())

    def find(self, lowered: bytes, start: int) -> int | None:
        for found in self._spelt.finditer(lowered, start):
            if not self._attribute or self._to_name.match(lowered[start : found.start()][::-1]):
                return found.start()
            start = max(found.start() - len(self._attribute), 0)
        return None

    def may_be_escaped(self, lowered: bytes) -> bool:
        """Whether the page writes one of its characters as a character reference."""
        return bool(self._attribute and self._escaped.search(lowered))


class FirstMatch(NamedTuple):
    """A selector of which the rules need only the first match. `marks` are those of its parts, in order."""

    selector: str
    marks: tuple[Mark, ...]

    def likely_end(self, lowered: bytes) -> int:
        """Where the match seems to end; 0 only if there certainly is none."""
        at = 0
        for mark in self.marks:
            if (found := mark.find(lowered, at)) is None:
                return 0 if mark is self.marks[0] and not mark.may_be_escaped(lowered) else len(lowered)
            at = found
        if name := _NAME_WITH_END_TAG.match(lowered, lowered.rfind(b"<", 0, at + 1)):
            depth = 0
            for tag in re.compile(rb"<(/?)%s[\s>]" % name[1]).finditer(lowered, name.start()):
                depth += -1 if tag[1] else 1
                if depth <= 0:
                    return tag.end()
        return at + 1


def front_or_whole(page: Page, *needed: FirstMatch) -> Page:
    """The page's front, if the rest can change none of these matches. Otherwise the page itself."""
    if not isinstance(page, LazyPage) or page.is_parsed:
        return page
    lowered = (page.markup.encode("ascii", "replace") if isinstance(page.markup, str) else page.markup).lower()
    ends = {each.selector: each.likely_end(lowered) for each in needed}
    # The first end tag is a likely place to be outside any script.
    end_tag = lowered.find(b"</", max(ends.values()) + MARGIN)
    cut = lowered.find(b">", end_tag) + 1
    if end_tag < 0 or cut > len(lowered) * LONGEST_FRONT or (parsed := _parse_front(page, cut)) is None:
        return page
    front, still_open = parsed
    if not all(_is_settled(front, selector, still_open) for selector, end in ends.items() if end):
        return page
    if (_REACHES_BODY if "body" in still_open.values() else _REACHES_HEAD).search(lowered, cut):
        return page
    page.memo[FRONT], page.encoding = front.top, front.encoding
    return front


def jsonld_front(page: Page, type_: str) -> Node | None:
    """A document whose scripts are the page's first, and likely hold JSON-LD of this type, if that saves work."""
    if not isinstance(page, LazyPage) or page.is_parsed:
        return None
    data: Any = page.markup
    end = 0
    for mark in ("ld+json", f'"{type_}"', "</script>"):
        end = data.find(mark if isinstance(data, str) else mark.encode(), end, int(len(data) * LONGEST_FRONT))
        if end < 0:
            return None
    if (parsed := _parse_front(page, end + len("</script>"))) is None:
        return None
    front, still_open = parsed
    if not {"table", "select"}.isdisjoint(still_open.values()):
        return None
    # A frameset can replace a body that has neither a start tag nor anything to show.
    is_replaceable = "body" in still_open.values() and not page.dom.select_one(front.top, "body[class], body img")
    if is_replaceable and re.search("(?i)<frameset" if isinstance(data, str) else b"(?i)<frameset", data):
        return None
    return front.top


def _parse_front(page: LazyPage, cut: int) -> tuple[Page, dict[Node, str]] | None:
    """The front as a page, and the tag of each element that is open at its end. `None` if these are in doubt."""
    dom, markup, ending = page.dom, page.markup, f"{_PROBE}</template>{_PROBE}"
    if isinstance(markup, str):
        top, root, encoding = dom.parse(markup[:cut] + ending, None)
    else:
        # The rest of the page could change a guessed encoding, and the bytes were searched as if they were UTF-8.
        is_declared = page.declared is not None and page.declared.lower() in ("utf-8", "utf8")
        if not is_declared and (page.declared or not _NAMES_UTF8.search(markup, 0, cut)):
            return None
        top, root, encoding = dom.parse(markup[:cut] + ending.encode(), page.declared)
        if encoding.lower() != "utf-8" or not (is_declared or any(dom.select_one(top, each) for each in _UTF8_METAS)):
            return None
    still_open, last = {root: "html"}, dom.contents(root)[-2:]
    if dom.tag(last[-1]) == "body" and not dom.contents(last[-1]):
        still_open[last.pop()] = "body to come"  # The front ends in the head.
    while last and (tag := dom.tag(last[-1]))[0] != "#":
        still_open[last[-1]] = tag
        last = dom.contents(last[-1])[-2:]
    if len(still_open) < 2 or [dom.source(node) for node in last if dom.tag(node)[0] == "#"] != [_PROBE, _PROBE]:
        return None
    front = Page(dom, top, root, encoding, page.url, page.name)
    front.markup, front.fetched_at, front.memo = markup, page.fetched_at, page.memo
    return front, still_open


def _is_settled(front: Page, selector: str, still_open: dict[Node, str]) -> bool:
    """Whether the selector has a match that has ended, and that nothing later can move or come before."""
    node = front.dom.select_one(front.top, selector)
    if node is None or node in still_open:
        return False
    while node is not None and still_open.get(node) not in _UNSETTLED.split():
        node = front.dom.parent(node)
    return node is None
