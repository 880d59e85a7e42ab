"""Where the standard's tree construction has moved on since html5lib 1.1, or html5lib never met it.

`PHASES` holds a subclass of each of html5lib's insertion modes, so other users of html5lib see no change.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, TypeAlias

from html5lib.constants import asciiUpper2Lower, specialElements
from html5lib.html5parser import getPhases, impliedTagToken

from .nodes import HTML, MATHML, SVG, Element

Token: TypeAlias = dict[str, Any]
# A handler gets its insertion mode and a token, and returns the token if that must be processed again.
_Handler: TypeAlias = Callable[[Any, Token], Token | None]

PHASES: dict[str, Any] = {name: type(base.__name__, (base,), {}) for name, base in getPhases(False).items()}
_TEXT_POINTS = {(MATHML, name) for name in ("mi", "mo", "mn", "ms", "mtext")}
_SVG_POINTS = {(SVG, name) for name in ("foreignObject", "desc", "title")}
_SPECIAL = (
    specialElements - {(HTML, "command"), (HTML, "isindex")}
    | {(HTML, name) for name in ("figcaption", "hgroup", "main", "search", "summary")}
    | {(MATHML, "annotation-xml"), *_TEXT_POINTS, *_SVG_POINTS}
)
_FORMATTING = "a b big code em font i nobr s small strike strong tt u"
_TABLE_PARTS = ("table", "tbody", "tfoot", "thead", "tr")


def is_text_point(element: Element) -> bool:
    return element.nameTuple in _TEXT_POINTS


def is_html_point(element: Element) -> bool:
    if element.nameTuple == (MATHML, "annotation-xml"):
        return element.attributes.get("encoding", "").lower() in ("text/html", "application/xhtml+xml")
    return element.nameTuple in _SVG_POINTS


def _handles(phases: str, *, start: str = "", end: str = "", method: str = "") -> Callable[[_Handler], _Handler]:
    """Makes a function these phases' handler of some tags (`*` for any other), or their method of some name."""

    def register(handler: _Handler) -> _Handler:
        for phase in map(PHASES.__getitem__, phases.split()):
            for name in method.split():
                setattr(phase, name, handler)
            for table, tags in (("startTagHandler", start), ("endTagHandler", end)):
                if tags:
                    inherited = getattr(phase, table).dispatcher
                    own = type(inherited)(inherited.items())
                    own.update((tag, handler) for tag in tags.split() if tag != "*")
                    own.default = handler if tags == "*" else inherited.default
                    setattr(phase, table, own)
        return handler

    return register


def _close(phase: Any, name: str, scope: str | None = None) -> bool:
    """Closes the nearest open element of that name, if one is in scope."""
    if not phase.tree.elementInScope(name, scope):
        return False
    while phase.tree.openElements.pop().name != name:
        pass
    return True


def _insert_void(phase: Any, token: Token) -> None:
    phase.tree.insertElement(token)
    phase.tree.openElements.pop()


# Elements that have come or gone

_handles("inBody", start="dialog search")(PHASES["inBody"].startTagCloseP)
_handles("inBody", end="search select")(PHASES["inBody"].endTagBlock)
_handles("inBody", start="command isindex")(PHASES["inBody"].startTagOther)
_handles("inHead", start="command")(PHASES["inHead"].startTagOther)
_handles("inColumnGroup", end="template")(PHASES["inColumnGroup"].endTagCol)


@_handles("inHead inBody inTable inColumnGroup", start="template")
def _template(phase: Any, token: Token) -> None:
    template = phase.tree.insertElement(token)
    phase.tree.openElements.pop()
    phase.parser.enter_template(template)


@_handles("afterHead", start="template")
def _template_after_head(phase: Any, token: Token) -> None:
    template = phase.tree.createElement(token)
    phase.tree.headPointer.appendChild(template)
    phase.parser.enter_template(template)


@_handles("inBody", start="rb rp rt rtc")
def _ruby_part(phase: Any, token: Token) -> None:
    if phase.tree.elementInScope("ruby"):
        phase.tree.generateImpliedEndTags("rtc" if token["name"] in ("rp", "rt") else None)
    phase.tree.insertElement(token)


# A select may now hold any element, and has no insertion mode of its own.


@_handles("inBody", start="select")
def _select(phase: Any, token: Token) -> None:
    if not _close(phase, "select"):
        phase.startTagOther(token)
        phase.parser.framesetOK = False


@_handles("inBody", start="option optgroup")
def _option(phase: Any, token: Token) -> None:
    if phase.tree.elementInScope("select"):
        phase.tree.generateImpliedEndTags("optgroup" if token["name"] == "option" else None)
    elif phase.tree.openElements[-1].name == "option":
        phase.tree.openElements.pop()
    phase.startTagOther(token)


@_handles("inBody", start="hr")
def _rule(phase: Any, token: Token) -> None:
    _close(phase, "p", "button")
    if phase.tree.elementInScope("select"):
        phase.tree.generateImpliedEndTags()
    _insert_void(phase, token)
    phase.parser.framesetOK = False


@_handles("inBody", start="input")
def _input(phase: Any, token: Token) -> None:
    _close(phase, "select")
    phase.startTagInput(token)


# Text


@_handles("inBody", start="pre listing")
def _preformatted(phase: Any, token: Token) -> None:
    phase.startTagCloseP(token)
    phase.parser.framesetOK, phase.parser.drops_newline = False, True


@_handles("inBody", start="textarea")
def _textarea(phase: Any, token: Token) -> None:
    phase.parser.parseRCDataRawtext(token, "RCDATA")
    phase.parser.framesetOK, phase.parser.drops_newline = False, True


@_handles("inCaption inCell afterBody", method="processSpaceCharacters")
def _space_as_in_body(phase: Any, token: Token) -> None:
    phase.parser.phases["inBody"].processSpaceCharacters(token)


@_handles("inFrameset afterFrameset afterAfterFrameset", method="processCharacters")
def _text_in_frameset(phase: Any, token: Token) -> None:
    if spaces := re.sub(r"[^\t\n\f\r ]+", "", token["data"]):
        phase.processSpaceCharacters(token | {"data": spaces})


@_handles("inTable", method="processCharacters processSpaceCharacters")
def _text_in_table(phase: Any, token: Token) -> None:
    if phase.tree.openElements[-1].name in _TABLE_PARTS:
        super(PHASES["inTable"], phase).processCharacters(token)
    else:
        phase.insertText(token)


@_handles("inTableText", method="processDoctype")
def _doctype_in_table(phase: Any, token: Token) -> None:
    phase.processComment(token)


# Misnested tags


@_handles("inBody", start="li dd dt")
def _list_item(phase: Any, token: Token) -> None:
    phase.parser.framesetOK = False
    stack, closes = phase.tree.openElements, ("li",) if token["name"] == "li" else ("dd", "dt")
    for element in reversed(stack):
        if element.name in closes:
            del stack[stack.index(element) :]
            break
        if element.nameTuple in _SPECIAL and element.name not in ("address", "div", "p"):
            break
    phase.startTagCloseP(token)


@_handles("inBody", start="button")
def _button(phase: Any, token: Token) -> None:
    _close(phase, "button")
    phase.startTagOther(token)
    phase.parser.framesetOK = False


@_handles("inBody", end="br")
def _end_br(phase: Any, token: Token) -> None:
    phase.startTagVoidFormatting(impliedTagToken("br", "StartTag"))


@_handles("inBody", end="*")
def _end_other(phase: Any, token: Token) -> None:
    stack = phase.tree.openElements
    for element in reversed(stack):
        if element.name == token["name"]:
            del stack[stack.index(element) :]
            break
        if element.nameTuple in _SPECIAL:
            break


@_handles("inBody", end=_FORMATTING, method="endTagFormatting")
def _end_formatting(phase: Any, token: Token) -> None:
    """The adoption agency algorithm."""
    tree = phase.tree
    stack, active = tree.openElements, tree.activeFormattingElements
    if stack[-1].name == token["name"] and stack[-1] not in active:
        stack.pop()
        return
    for _ in range(8):
        if not (formatting := tree.elementInActiveFormattingElements(token["name"])):
            _end_other(phase, token)
            return
        if formatting not in stack:
            active.remove(formatting)
            return
        if not tree.elementInScope(formatting):
            return
        at = stack.index(formatting)
        block = next((element for element in stack[at:] if element.nameTuple in _SPECIAL), None)
        if block is None:
            del stack[at:]
            active.remove(formatting)
            return
        _move_block_out(tree, formatting, block)


def _move_block_out(tree: Any, formatting: Element, block: Element) -> None:
    """Takes `block` out of the formatting element, and puts a copy of that inside it."""
    stack, active = tree.openElements, tree.activeFormattingElements
    at = stack.index(formatting)
    last, bookmark = block, formatting
    if block.parent:
        block.parent.removeChild(block)
    for count, between in enumerate(reversed(stack[at + 1 : stack.index(block)])):
        if count >= 3 and between in active:
            active.remove(between)
        if between not in active:
            stack.remove(between)
            continue
        clone = active[active.index(between)] = stack[stack.index(between)] = between.cloneNode()
        if last is block:
            bookmark = clone
        clone.appendChild(last)
        last = clone
    around = stack[at - 1]
    parent, before = tree.getTableMisnestedNodePosition() if around.name in _TABLE_PARTS else (around, None)
    parent.insertBefore(last, before)
    clone = formatting.cloneNode()
    clone.adopt(block.contents)
    block.adopt([clone])
    active.insert(active.index(bookmark) + 1, clone)
    active.remove(formatting)
    stack.remove(formatting)
    stack.insert(stack.index(block) + 1, clone)


# SVG and MathML


@_handles("inForeignContent", method="adjustSVGTagNames")
def _svg_name(phase: Any, token: Token) -> None:
    super(PHASES["inForeignContent"], phase).adjustSVGTagNames(token)
    if token["name"] == "fedropshadow":
        token["name"] = "feDropShadow"


@_handles("inForeignContent", method="processEndTag")
def _end_foreign(phase: Any, token: Token) -> Token | None:
    stack = phase.tree.openElements
    if token["name"] in ("br", "p"):
        while not (stack[-1].namespace == HTML or is_text_point(stack[-1]) or is_html_point(stack[-1])):
            stack.pop()
    else:
        for element in reversed(stack):
            if element.namespace == HTML:
                break
            if element.local.translate(asciiUpper2Lower) == token["name"]:
                del stack[stack.index(element) :]
                return None
    again: Token | None = phase.parser.phase.processEndTag(token)
    return again
