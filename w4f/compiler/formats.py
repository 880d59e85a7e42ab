"""Which format a kind reads. Its rules tell."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..hel import nodes as n
from ..runtime.page import FormatName


class PageRead(NamedTuple):
    """A place where a rule reads the page, and as what."""

    format: FormatName
    at: n.Node


def format_of(rules: Iterable[n.Field]) -> FormatName:
    return next((read.format for rule in rules for read in page_reads(rule)), "html")


def page_reads(node: n.Node, at_page: bool = True) -> Iterator[PageRead]:
    """Every read of the page below `node`, in written order. `at_page` tells that no node or string is in focus."""
    match node:
        case n.Path() if is_page_address(node):
            return
        case n.Path((first, *_), rooted=True):
            yield PageRead("xml" if first.axis == "xml" else "html", first)
        case n.JsonLd():
            yield PageRead("html", node)
        case n.Pattern(None) if at_page:
            yield PageRead("html", node)
        case n.Chain(None, (n.Operator("json") as operator, *_)) if at_page:
            yield PageRead("json", operator)
    moves_focus = isinstance(node, n.Fork | n.Step | n.PatternNode | n.Fragment)
    for part in n.parts(node):
        yield from page_reads(part, at_page and not moves_focus)


def is_page_address(path: n.Path) -> bool:
    """Whether this is `html.getUrl()` or `xml.getUrl()`, which a kind of any format may ask for."""
    return path.steps in ((n.Step("html"),), (n.Step("xml"),)) and path.value == n.Value("getUrl")
