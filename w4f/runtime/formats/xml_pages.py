"""Pages that are XML."""

from __future__ import annotations

import re
from html.entities import html5
from typing import Any

import webencodings  # type: ignore[import-untyped, unused-ignore]
from lxml import etree

from ...nsl.errors import ExtractionError
from ...nsl.urls import Base
from ..document import Document
from ..engines import Engine, xml_encoding
from ..engines.xml_tree import XmlEngine
from ..page import FormatName, Page
from . import ERROR_PAGE_ROOTS, wrong_format

_UTF16_STARTS = {b"<\0": "utf-16le", b"\0<": "utf-16be"}
_ERRORS = etree.ErrorTypes
_UNKNOWN_ENTITY = {_ERRORS.ERR_UNDECLARED_ENTITY, _ERRORS.WAR_UNDECLARED_ENTITY}
_SLOPPY_NAMESPACE = {_ERRORS.NS_ERR_UNDEFINED_NAMESPACE, _ERRORS.WAR_NS_URI}
_LIMITS = re.compile(r"(?i)excessive depth|amplification|entity (?:reference loop|nesting)|XML_PARSE_HUGE")
_CDATA_OR_ENTITY = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|&(\w{2,32});", re.DOTALL)
_ROOT_TAG = re.compile(r"(?:\s|<[?!][^<>]*>)*+<(?!html)([\w:.-]+)", re.IGNORECASE)
_DECLARED_ENTITY = re.compile(r"<!ENTITY\s+(\w+)")


class XmlFormat:
    """`html_roots` are those of `ERROR_PAGE_ROOTS` that the kind's rules name, and so expect."""

    name: FormatName = "xml"
    accept = "application/xml,application/rss+xml,application/atom+xml,text/xml,*/*;q=0.8"

    def __init__(self, *html_roots: str) -> None:
        self._html_roots = html_roots

    def parse(self, document: Document, html: Engine, /) -> Page:
        data = document.data
        if isinstance(data, str):
            text, encoding = data, "utf-8"
        else:
            labels = filter(None, [_UTF16_STARTS.get(data[:2]), document.encoding, xml_encoding(data)])
            text, found = webencodings.decode(data, next(filter(webencodings.lookup, labels), "utf-8"))
            encoding = found.codec_info.name
        dom = XmlEngine(_root(text))
        if (tag := dom.tag(dom.root)) in ERROR_PAGE_ROOTS and tag not in self._html_roots:
            raise wrong_format("XML", text, f"its root is HTML's {tag}")
        return XmlPage(dom, html, encoding, document)


class XmlPage(Page):
    __slots__ = ("_html",)
    format = "xml"

    def __init__(self, dom: XmlEngine, html: Engine, encoding: str, document: Document) -> None:
        engine: Any = dom
        super().__init__(engine, dom.top, dom.root, encoding, document.url, document.name or "")
        self.markup = document.data
        self._html = html
        self._base = Base(document.url, dom.attr(dom.root, "xml:base"))

    @property
    def html(self) -> Engine:
        return self._html


def _root(text: str) -> Any:
    """The root element. Of the faults that feeds often have, those with one meaning are let pass."""
    body = text.lstrip()
    root, faults = _parsed(body)
    if any(fault.type in _UNKNOWN_ENTITY for fault in faults):
        body = _without_html_entities(body)
        root, faults = _parsed(body)
    if faults and all(fault.type in _SLOPPY_NAMESPACE for fault in faults):
        root = _parsed(body, recover=True)[0]
    if root is None:
        fault = next((each for each in faults if each.type not in _SLOPPY_NAMESPACE), None)
        raise _refusal(text, fault, blank_lines=text.count("\n", 0, len(text) - len(text.lstrip())))
    return root


def _parsed(text: str, *, recover: bool = False) -> tuple[Any, list[Any]]:
    """The root, or `None` and the faults. No outside entity or DTD is loaded, and libxml2's own limits stay on."""
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", load_dtd=False, no_network=True, remove_pis=True, recover=recover
    )
    try:
        return etree.fromstring(text.encode("utf-8", "replace"), parser), []
    except etree.XMLSyntaxError:
        return None, list(parser.error_log.filter_from_errors())


def _without_html_entities(text: str) -> str:
    """The text with each entity of HTML that it does not declare itself, such as `&nbsp;`, written by number."""
    declared = set(_DECLARED_ENTITY.findall(text))

    def by_number(found: re.Match[str]) -> str:
        characters = None if found[1] in declared else html5.get(f"{found[1]};")
        return "".join(f"&#{ord(each)};" for each in characters) if characters else found[0]

    return _CDATA_OR_ENTITY.sub(by_number, text)


def _refusal(text: str, fault: Any, blank_lines: int) -> ExtractionError:
    if fault is None:
        return wrong_format("XML", text, "it has no root element")
    said = fault.message.strip()
    place = f"line {fault.line + blank_lines}, column {fault.column}"
    if _LIMITS.search(said):
        return ExtractionError(f"this XML goes beyond a limit on nesting, entities or length: {said.partition(',')[0]}")
    if fault.type in _UNKNOWN_ENTITY:
        said += " (outside entities and DTDs are never loaded)"
    elif (root := _ROOT_TAG.match(text)) and f"</{root[1]}>" not in text and fault.type != _ERRORS.ERR_DOCUMENT_END:
        return ExtractionError(f"this XML is cut short: <{root[1]}> is never closed")
    return wrong_format("XML", text, f"{said} at {place}")
