"""Readable text: what `.txt` gives. It is written once, for the nodes of every engine."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, TypeAlias

from . import BLOCKS, CODE_TAGS, Node

NodeTest: TypeAlias = Callable[[Node], bool]

# The soft hyphen, zero-width space, word joiner, byte-order mark and direction controls. Joiners are text.
INVISIBLE = "\xad\u200b\u2060\ufeff\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
# Marks for the edges of elements. No text is taken for one, since the parser leaves no NUL in a tree.
LINE_BREAK = "\0L"
DIGIT_BREAK = "\0D"

LEFT_OUT = CODE_TAGS | {"rp", "rt", "rtc"}
LEFT_OUT_OF_SVG = frozenset({"desc", "metadata", "title"})
# Digits on the two sides of these are two numbers: they are raised, struck or small, a link, or drawn as a box.
_PARTS_DIGITS = "sup sub small del ins s strike a button img input mn select svg text textarea"
_EDGES = dict.fromkeys(_PARTS_DIGITS.split(), DIGIT_BREAK) | dict.fromkeys(BLOCKS, LINE_BREAK)
_BLOCK_DISPLAYS = ("block", "flex", "grid", "list-item", "table", "table-cell", "table-row")
_CENTS_CLASS = re.compile(r"(?<![a-z])(?:cents?|pence|dec|sup|super(?:script)?)(?![a-z])|decimal|fraction")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_BETWEEN_DIGITS = re.compile(rf"{DIGIT_BREAK}(?<=\d{DIGIT_BREAK})(?:{DIGIT_BREAK})*+(?=\d)")


def fold(text: str) -> str:
    """A string without invisible characters, and with its whitespace folded and trimmed."""
    text = " ".join(text.split())
    # No invisible character counts as printable.
    return text if text.isprintable() else " ".join(_INVISIBLE.sub("", text).split())


def to_text(pieces: list[str]) -> str:
    """What `TextReader.collect` gathered, as one line."""
    return fold(_joined(pieces).replace(LINE_BREAK, " "))


def to_lines(pieces: list[str]) -> list[str]:
    return list(filter(None, map(fold, _joined(pieces).split(LINE_BREAK))))


def _joined(pieces: list[str]) -> str:
    text = "".join(pieces)
    if DIGIT_BREAK not in text:
        return text
    if not text.isascii():
        text = _INVISIBLE.sub("", text)
    return _BETWEEN_DIGITS.sub(" ", text).replace(DIGIT_BREAK, "")


@lru_cache(maxsize=1024)
def declarations(style: str) -> dict[str, str]:
    """The value that a `style` attribute gives to each property, in lower case."""
    normal: dict[str, str] = {}
    important: dict[str, str] = {}
    for declaration in re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", style.lower()).split(";"):
        name, _, rest = declaration.partition(":")
        value, bang, _ = rest.partition("!")
        (important if bang else normal)[name.strip()] = value.strip()
    return normal | important


@lru_cache(maxsize=1024)
def _styled_edge(style: str) -> str:
    declared = declarations(style)
    if declared.get("display") == "none" or declared.get("visibility") in ("hidden", "collapse"):
        return " "
    if declared.get("display") in _BLOCK_DISPLAYS and "float" not in declared:  # A floating letter begins a word.
        return " "
    is_boxed = declared.get("display", "inline") != "inline"
    is_raised = declared.get("vertical-align", "baseline") not in ("baseline", "inherit")
    return DIGIT_BREAK if is_boxed or is_raised or "line-through" in style.lower() else ""


def edge_of(element: Node) -> str:
    """What stands in the text at the start and the end of an element."""
    edge = _EDGES.get(element.tag, "")
    if edge is LINE_BREAK:
        return edge
    if element.attr("hidden") is not None:
        return " "
    style = element.attr("style")
    return (_styled_edge(style) or edge) if style else edge


class TextReader:
    """Reads the nodes of one engine. Its texts have `data`; its elements have `tag`, `parent` and `attr(name)`, and
    `children` goes through what they hold."""

    def __init__(self, text_type: type[Node], element_type: type[Node], children: Callable[[Node], Any] = iter) -> None:
        self._children = children
        self._text_type = text_type
        self._element_type = element_type

    def inside(self, node: Node, omit: NodeTest | None = None) -> list[str]:
        """The pieces of a node's own text. An element that is left out of other texts has its own."""
        pieces: list[str] = []
        self.collect([node] if type(node) is self._text_type else self._children(node), pieces, omit)
        return pieces

    def collect(
        self,
        siblings: Iterable[Node],
        pieces: list[str],
        omit: NodeTest | None = None,
        stop: NodeTest | None = None,
    ) -> bool:
        """Adds these nodes' texts and the marks of their edges to `pieces`, but for the nodes that pass `omit`.

        It ends before the first element that passes `stop`, and tells whether there was one.
        """
        neighbour: Node = None
        for node in siblings:
            if omit is not None and omit(node):
                continue
            if type(node) is self._text_type:
                pieces.append(node.data)
                if neighbour is not None and pieces[-1].strip(INVISIBLE):
                    neighbour = None
            elif type(node) is self._element_type:
                if stop is not None and stop(node):
                    return True
                if (tag := node.tag) in LEFT_OUT or (tag in LEFT_OUT_OF_SVG and self._is_in_svg(node)):
                    continue
                if edge := edge_of(node):
                    pieces.append(edge)
                elif pieces and _may_end_in_a_digit(pieces[-1]) and _begins_a_number(node, neighbour):
                    pieces.append(DIGIT_BREAK)
                if self.collect(self._children(node), pieces, omit, stop):
                    return True
                if edge:
                    pieces.append(edge)
                neighbour = node
        return False

    def _is_in_svg(self, node: Node) -> bool:
        while type(node := node.parent) is self._element_type:
            if node.tag == "svg":
                return True
        return False


def _may_end_in_a_digit(piece: str) -> bool:
    return piece[-1:].isdecimal() or piece[-1:] in INVISIBLE


def _begins_a_number(element: Node, neighbour: Node | None) -> bool:
    """Whether digits in this element are no part of the number before it. `neighbour` is the sibling it touches."""
    classes = element.attr("class") or ""
    if neighbour is None:
        return _CENTS_CLASS.search(classes.lower()) is not None
    if element.attr("itemprop") != neighbour.attr("itemprop"):
        return True
    return set(classes.split()) != set((neighbour.attr("class") or "").split())
