"""html5lib's parser, set to build our nodes by today's standard."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from html5lib import HTMLParser
from html5lib.constants import _ReparseException, adjustSVGAttributes, tokenTypes
from html5lib.treebuilders import base

from .. import MAX_DEPTH, is_shadow_root, too_deep
from .corrections import PHASES, Token, is_html_point, is_text_point
from .decoding import Tokenizer
from .nodes import (
    HTML,
    MATHML,
    BaseNode,
    Comment,
    Doctype,
    DocumentNode,
    Element,
    TextNode,
)

_START, _END, _SPACE, _ERROR = (tokenTypes[name] for name in ("StartTag", "EndTag", "SpaceCharacters", "ParseError"))
_TEXTS = (tokenTypes["Characters"], _SPACE)
_METHODS = {tokenTypes[name]: f"process{name}" for name in tokenTypes}
_SCOPES = {
    variant: bounds if variant == "table" else bounds | {(HTML, "select")}
    for variant, (bounds, _) in base.listElementsMap.items()
}
_IMPLIED = frozenset({"dd", "dt", "li", "optgroup", "option", "p", "rb", "rp", "rt", "rtc"})
_MODES = {"caption": "inCaption", "td": "inCell", "th": "inCell", "tr": "inRow", "table": "inTable"}
_MODES |= dict.fromkeys(("tbody", "tfoot", "thead"), "inTableBody")
_WITHDRAWN = ("contentscripttype", "contentstyletype", "externalresourcesrequired", "filterres")
_SVG_ATTRIBUTES = {name: cased for name, cased in adjustSVGAttributes.items() if name not in _WITHDRAWN}


class _Builder(base.TreeBuilder):
    documentClass, elementClass, commentClass, doctypeClass = DocumentNode, Element, Comment, Doctype

    def insertComment(self, token: Token, parent: Any = None) -> None:
        super().insertComment({"data": str(token["data"])}, parent)

    def elementInScope(self, target: Element | str, variant: str | None = None) -> bool:
        bounds = _SCOPES[variant]
        for element in reversed(self.openElements):
            if element is target or element.name == target:
                return True
            if element.nameTuple in bounds:
                break
        return False

    def generateImpliedEndTags(self, exclude: str | None = None) -> None:
        while (name := self.openElements[-1].name) in _IMPLIED and name != exclude:
            self.openElements.pop()


class _Parser(HTMLParser):
    def __init__(self, markup: str | bytes, encoding: str | None) -> None:
        super().__init__(_Builder)
        self.phases = {name: phase(self, self.tree) for name, phase in PHASES.items()}
        self.innerHTMLMode = self.scripting = False
        self.tokenizer = Tokenizer(markup, encoding, self)

    def reset(self) -> None:
        super().reset()
        self.phases["inTableText"].characterTokens = []
        self.drops_newline = False
        # Each template that declares a shadow root, with the body in which its content is built.
        self.shadow_roots: list[tuple[Element, Element]] = []
        self._outside_templates: list[tuple[Any, ...]] = []

    def mainLoop(self) -> None:
        tree = self.tree
        token: Any
        for token in self.tokenizer:
            kind = token["type"]
            if kind == _ERROR:
                continue
            if self.drops_newline:
                self.drops_newline = False
                if kind in _TEXTS:
                    token["data"] = token["data"].removeprefix("\n")
                    if not token["data"]:
                        continue
            if kind == _END and self._outside_templates and token["name"] == "template" and self._leave_template():
                continue
            while token is not None:
                is_foreign = tree.openElements and _is_foreign(tree.openElements[-1], token)
                token = getattr(self.phases["inForeignContent"] if is_foreign else self.phase, _METHODS[kind])(token)
            # The parser takes time with the square of the depth, so it cannot be left to finish first.
            if len(tree.openElements) > MAX_DEPTH and not self._outside_templates:
                raise too_deep()
            if len(tree.openElements) > 2 * MAX_DEPTH:
                raise too_deep()
        while self.phase.processEOF() or (self._outside_templates and self._leave_template(at_end=True)):
            pass

    def enter_template(self, template: Element) -> None:
        """A template's content is built in a body of its own, and only a shadow root's comes into the tree."""
        tree = self.tree
        self._outside_templates.append((tree.openElements, tree.activeFormattingElements, tree.formPointer, self.phase))
        tree.openElements = [Element("html", HTML), Element("body", HTML)]
        if is_shadow_root(template.attr("shadowrootmode")):
            self.shadow_roots.append((template, tree.openElements[-1]))
        tree.activeFormattingElements = base.ActiveFormattingElements()
        self.phase, self.framesetOK = self.phases["inBody"], False

    def _leave_template(self, *, at_end: bool = False) -> bool:
        tree = self.tree
        for element in () if at_end else reversed(tree.openElements):
            if element.namespace == HTML:
                break
            if element.tag == "template":  # The end tag is this foreign element's.
                return False
        self.phases["inTableText"].characterTokens = []
        tree.openElements, tree.activeFormattingElements, tree.formPointer, self.phase = self._outside_templates.pop()
        return True

    def resetInsertionMode(self) -> None:
        modes = (_MODES[element.name] for element in reversed(self.tree.openElements) if element.name in _MODES)
        self.phase = self.phases[next(modes, "inBody")]

    def parseError(self, errorcode: str = "", datavars: object = None) -> None:
        """Nobody reads them."""

    def adjustSVGAttributes(self, token: Token) -> None:
        token["data"] = {_SVG_ATTRIBUTES.get(name, name): value for name, value in token["data"].items()}

    def adjustForeignAttributes(self, token: Token) -> None:
        """`xlink:href` keeps the name that it is written with."""

    def isHTMLIntegrationPoint(self, element: Any) -> bool:
        return is_html_point(element)

    def isMathMLTextIntegrationPoint(self, element: Any) -> bool:
        return is_text_point(element)


def _is_foreign(current: Element, token: Token) -> bool:
    """Whether the rules for SVG and MathML apply to the token."""
    if current.namespace == HTML:
        return False
    if token["type"] in _TEXTS:
        return not (is_text_point(current) or is_html_point(current))
    if token["type"] != _START:
        return True
    if is_text_point(current):
        return token["name"] in ("mglyph", "malignmark")
    return not (is_html_point(current) or (current.nameTuple == (MATHML, "annotation-xml") and token["name"] == "svg"))


def build(markup: str | bytes, encoding: str | None) -> tuple[DocumentNode, str]:
    parser = _Parser(markup, encoding)
    while True:
        parser.reset()
        with suppress(_ReparseException):  # A late `meta` has named another encoding; only the first one counts.
            parser.mainLoop()
            break
    document: DocumentNode = parser.tree.document
    for template, content in parser.shadow_roots:
        if host := template.parent:
            host.removeChild(template)
            for node in content.contents:
                host.appendChild(node)
    document.quirks = parser.compatMode == "quirks"
    document.settle()
    if "selectedcontent" in document.by_tag:
        for select in document.by_tag.get("select", ()):
            _show_selected(select)
        document.settle()
    return document, parser.documentEncoding or "utf-8"


def _show_selected(select: Element) -> None:
    """A `selectedcontent` holds a copy of what the chosen option holds."""
    inside = [node for node in select.below() if isinstance(node, Element)]
    target = next((element for element in inside if element.name == "selectedcontent"), None)
    options = [element for element in inside if element.name == "option"]
    chosen = [option for option in options if "selected" in option.attributes][-1:]
    chosen += [option for option in options if "disabled" not in option.attributes]
    if target and chosen and "multiple" not in select.attributes and target not in chosen[0].below():
        target.adopt(list(map(_copy, chosen[0].contents)))


def _copy(node: BaseNode) -> BaseNode:
    if isinstance(node, TextNode | Comment):
        return type(node)(node.data)
    assert isinstance(node, Element)
    clone = node.cloneNode()
    clone.adopt(list(map(_copy, node.contents)))
    return clone
