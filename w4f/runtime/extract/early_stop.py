"""Parses only the front of a page, where that is proved to hold all that the rules can find in the whole.

A search of the bytes suggests where to stop. The tree of the front then shows whether that was far enough.
"""

from __future__ import annotations

import os
import re
from typing import Any, NamedTuple

from ..engines import Node
from ..page import LazyPage, Page

try:
    from stringzilla import find as _find  # type: ignore[import-not-found, import-untyped, unused-ignore]
except ImportError:  # It only saves time, so a wrapper does not require it.
    _find = None

# With a longer front, the proof costs what the parser saves.
LONGEST_FRONT = 0.9
# Room for a link or a small table around the last match to end as well.
MARGIN = 512
# No page can forge this. Two in a row, around the end tag of a template, end up side by side only outside any.
_PROBE = f"<!--{os.urandom(8).hex()}-->"
# If a frameset could still replace the body, this one does, and takes the probes with it.
_ENDING = f"{_PROBE}</template>{_PROBE}<frameset>"
# While one of these is open, later tags can put nodes before it, or copy what it holds.
_UNSETTLED = frozenset({"select", "table"})
# While one of these is open, a misnested end tag can give what it holds other ancestors.
_FORMATTING = "a b big code em font i nobr s small strike strong tt u"
_NAME_WITH_END_TAG = re.compile(rb"(?i)<(?!(?:img|input|link|meta|source)\b)([a-z][\w-]*)")
# After one of these, the parser is likely to be outside any script and any picture.
_BLOCK_END = re.compile(rb"(?i)</(?:div|li|p|script|style|table)>")
_NAMES_UTF8 = re.compile(rb"-8(?<=[fF]-8)")
_UTF8_METAS = (
    'meta[charset="utf-8" i], meta[http-equiv="content-type" i]:not([charset])'
    ':is([content="text/html; charset=utf-8" i], [content="text/html;charset=utf-8" i])'
)
# How far before a value its attribute's name is sought. Beyond so many spaces, any name may stand.
_NAME_ROOM = 64


def _search(pattern: re.Pattern[bytes], beginnings: set[bytes], data: bytes, start: int) -> re.Match[bytes] | None:
    """`pattern.search`, where each match has one of these beginnings. SIMD finds those some 8 times as quickly."""
    if _find is not None:
        start = min((at for each in beginnings if (at := _find(data, each, start)) >= 0), default=len(data))
    return pattern.search(data, start)


class MarkSearch:
    """Text that the start tag of a match must have: its name, or else the value of an `attribute`.

    Its letters may have any case, unless it `is_cased`. It is a whole word, unless it `is_part`.
    """

    def __init__(self, text: str, attribute: str = "", *, is_part: bool = False, is_cased: bool = False) -> None:
        self._attribute, self._tries_lower_case = attribute, bool(attribute) and not is_cased
        # A search is quick only if its pattern begins with a plain character.
        spelt = re.escape(text if is_cased else text.lower())
        # A tag is sought by its first two letters, in each of their cases.
        self._beginnings = {f"<{case(text[:2].title())}".encode() for case in (str, str.lower, str.upper, str.swapcase)}
        word = rf"{spelt}(?<![_-]{spelt})" if attribute else f"<(?i:{spelt})"
        self._word = re.compile((spelt if is_part else rf"{word}(?![\w-])").encode())
        # Only with: attribute
        if attribute:
            self._beginnings = {(text if is_cased else text.lower()).encode()}
            to_name = rf"\s*+(?:=\s*+(?:(?i:{attribute[::-1]})|[\w-]*+\Z)|\Z)"  # These two are read backwards.
            self._before_quote = re.compile(to_name.encode())
            self._before_bare = re.compile(rf"(?:[^\t\n\f\r =>]*+=)*?[^\t\n\f\r =>]*+(?!\Z){to_name}".encode())
            codes = "|".join(f"{code}(?![0-9])|x0*{code:x}" for code in sorted({*(text + text.swapcase()).encode()}))
            self._escaped = re.compile(f"&(?:#0*(?i:{codes})|colon|fjlig|lowbar|period|UnderBar)".encode())
            self._escape_beginnings = {b"&" if re.search("(?i)[:_.fj]", text) else b"&#"}

    def find(self, data: bytes, start: int) -> int | None:
        found = self._find_as_spelt(data, start)
        return self._find_as_spelt(data.lower(), start) if found is None and self._tries_lower_case else found

    def may_be_escaped(self, data: bytes) -> bool:
        """Whether the page writes one of its characters as a character reference."""
        # Only with: attribute
        if self._attribute:
            return _search(self._escaped, self._escape_beginnings, data, 0) is not None
        return False

    def _find_as_spelt(self, data: bytes, start: int) -> int | None:
        end = start
        while found := _search(self._word, self._beginnings, data, end):
            # Only with: attribute
            if self._attribute and not self._is_in_value(data, start, found.start()):
                start, end = found.span()
                continue
            return found.start()
        return None

    # Only with: attribute
    def _is_in_value(self, data: bytes, start: int, at: int) -> bool:
        """Whether a value of the attribute may begin after `start` and go on to `at`."""
        for quote in (data.rfind(b'"', start, at), data.rfind(b"'", start, at)):
            if quote >= 0 and self._before_quote.match(data[max(quote - _NAME_ROOM, 0) : quote][::-1]):
                return True
        start = max(data.rfind(b" ", start, at), start)
        return self._before_bare.match(data[max(start - _NAME_ROOM, 0) : at][::-1]) is not None


class MatchSearch(NamedTuple):
    """A selector of which the rules need only the first match. `marks` are those of its parts, in order.

    `root_attributes` are those that the rule could test on `html` or `body`. A rule that `looks_around` has a
    combinator.
    """

    selector: str
    marks: tuple[MarkSearch, ...]
    root_attributes: tuple[str, ...] = ()
    looks_around: bool = False

    def likely_end(self, data: bytes) -> int:
        """Where the match seems to end; 0 only if there certainly is none."""
        at = 0
        for mark in self.marks:
            if (found := mark.find(data, at)) is None:
                return 0 if mark is self.marks[0] and not mark.may_be_escaped(data) else len(data)
            at = found
        if name := _NAME_WITH_END_TAG.match(data, data.rfind(b"<", 0, at + 1)):
            depth = 0
            for tag in re.compile(rb"(?i)<(/?)%s[\s>]" % name[1]).finditer(data, name.start()):
                depth += -1 if tag[1] else 1
                if depth <= 0:
                    return tag.end()
        return at + 1

    # Only with: node
    def node(self, page: Page) -> Node | None:
        """The match, which is known already if the page is a front."""
        return page.memo[self] if self in page.memo else page.dom.select_one(page.top, self.selector)

    def is_settled(self, front: Page, node: Node, still_open: dict[Node, str]) -> bool:
        """Whether nothing later can change the front's match or come before it."""
        if node in still_open:
            return False
        unsettled = _UNSETTLED
        # Only with: looks_around
        if self.looks_around:
            unsettled = unsettled.union(_FORMATTING.split())
        while node is not None and still_open.get(node) not in unsettled:
            node = front.dom.parent(node)
        return node is None

    def may_follow(self, data: bytes, cut: int) -> bool:
        """Whether the page may have a match, though its front has none."""
        mark = self.marks[0]
        return self.looks_around or mark.find(data, cut) is not None or mark.may_be_escaped(data)


def front_or_whole(page: Page, *needed: MatchSearch) -> Page:
    """The page's front, if the rest can change none of these matches. Otherwise the page itself."""
    if not isinstance(page, LazyPage) or page.is_parsed:
        return page
    data = page.markup.encode("ascii", "replace") if isinstance(page.markup, str) else page.markup
    present, longest, cut = [], int(len(data) * LONGEST_FRONT), 0
    for each in needed:
        if end := each.likely_end(data):
            present.append(each)
            if data.find(b"</td>", end, end + MARGIN) >= 0:  # The match is not settled while its table is open.
                end = max(data.find(b"</table>", end), end)
        if not (block_end := _BLOCK_END.search(data, end + MARGIN, longest)):
            return page
        cut = max(cut, block_end.end())
    if (parsed := _parse_front(page, cut)) is None:
        return page
    front, still_open = parsed
    nodes: dict[object, Node | None] = dict.fromkeys(needed)
    for each in present:
        node = nodes[each] = page.dom.select_one(front.top, each.selector)
        if each.may_follow(data, cut) if node is None else not each.is_settled(front, node, still_open):
            return page
    # Only with: root_attributes
    for node, tag in still_open.items():
        tested = (name for each in present for name in each.root_attributes)
        lacks_one = tag in ("html", "body") and any(page.dom.attr(node, name) is None for name in tested)
        if lacks_one and MarkSearch(tag).find(data, cut) is not None:  # A second start tag could add it.
            return page
    page.memo |= nodes
    page.encoding = front.encoding
    # Only with: addresses
    page.front, page.cut = front, cut
    return front


def jsonld_front(page: Page, type_: str) -> Node | None:
    """A document whose scripts are the page's first, and likely hold JSON-LD of this type, if that saves work."""
    if not isinstance(page, LazyPage) or page.is_parsed:
        return None
    data: Any = page.markup
    marks = ("application/ld+json", f'"{type_}"', "</script>")
    opening, name, closing = marks if isinstance(data, str) else map(str.encode, marks)
    start, end, longest = 0, 0, int(len(data) * LONGEST_FRONT)
    while data.find(name, start, end) < 0:
        if (start := data.find(opening, end, longest)) < 0 or (end := data.find(closing, start, longest)) < 0:
            return None
    if (parsed := _parse_front(page, end + len(closing))) is None:
        return None
    front, still_open = parsed
    return front.top if _UNSETTLED.isdisjoint(still_open.values()) else None


def _parse_front(page: LazyPage, cut: int) -> tuple[Page, dict[Node, str]] | None:
    """The front as a page, and the tag of each element that is open at its end. `None` if these are in doubt."""
    dom, markup = page.dom, page.markup
    if isinstance(markup, str):
        top, root, encoding = dom.parse(markup[:cut] + _ENDING, None)
    else:
        # The rest of the page could change a guessed encoding, and the bytes were searched as if they were UTF-8.
        is_declared = page.declared is not None and page.declared.lower() in ("utf-8", "utf8")
        if not is_declared and (page.declared or not _NAMES_UTF8.search(markup, 0, cut)):
            return None
        top, root, encoding = dom.parse(b"".join([memoryview(markup)[:cut], _ENDING.encode()]), page.declared)
        if encoding.lower() != "utf-8" or not (is_declared or dom.select_one(top, _UTF8_METAS)):
            return None
    still_open, last = {root: "html"}, dom.contents(root)[-2:]
    if dom.tag(last[-1]) == "frameset":  # The front ends in the head.
        still_open[last.pop()] = "frameset"
    while last and (tag := dom.tag(last[-1]))[0] != "#":
        still_open[last[-1]] = tag
        last = dom.contents(last[-1])[-2:]
    if len(still_open) < 2 or [dom.source(node) for node in last if dom.tag(node)[0] == "#"] != [_PROBE, _PROBE]:
        return None
    front = Page(dom, top, root, encoding, page.url, page.name)
    front.markup, front.fetched_at, front.memo = markup, page.fetched_at, page.memo
    return front, still_open
