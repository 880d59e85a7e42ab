"""The locations of a page that could be a field's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from ....runtime.engines import Node
from ....runtime.extract import steps
from ....runtime.page import Page
from ...induce import records
from ...pages.columns import columns
from ...pages.page_index import PageIndex, Scope
from .contents import attribute_of
from .locations import Location

# The first records show all the columns, and a page may have thousands.
MAX_RECORDS = 30
_MAX_COLUMNS = 80
_MAX_NODES_IN_RECORD = 200
# How far above its items a list's common ancestor may be.
_MAX_LIST_DEPTH = 5


def page_locations(page: Page, accessor: str, longest: int, many: bool) -> list[Location]:
    """A page's single values, or with `many` its lists, of at most `longest` characters each."""
    index = PageIndex.of(page)
    if many:
        return [Location(index, nodes, accessor) for nodes in _node_lists(index, accessor, longest)]
    return [Location(index, [node], accessor) for node in _readable_nodes(index, page.top, accessor, longest)]


def column_locations(page: Page, items: Sequence[Node], accessor: str, longest: int, many: bool) -> list[Location]:
    """The columns of some records."""
    index = PageIndex.of(page)
    regions = records.regions([Scope(index, item) for item in items[:MAX_RECORDS]], items)
    found = {
        item: [node for top in tops for node in _readable_nodes(index, top, accessor, longest)[:_MAX_NODES_IN_RECORD]]
        for item, tops in regions.items()
    }
    lined = sorted(columns(index, dict(found), many=many), key=lambda each: -len(each.nodes))
    fitting = [each for each in lined if many or not each.many]
    return [Location(index, each.every, accessor, column=True, many=many) for each in fitting[:_MAX_COLUMNS]]


def _readable_nodes(index: PageIndex, top: Node, accessor: str, longest: float) -> list[Node]:
    """The nodes below `top` that could be a value that is read in this way."""
    if attribute := attribute_of(accessor):
        return [
            each
            for each in [top, *index.elements(top)]
            if each is not index.page.top and steps.attr(index.page, each, attribute)
        ]
    span = index.text_range(top)
    wholes = (
        each
        for each in [top, *index.elements(top)]
        if len(index.text_range(each)) > 1 and index.innermost(each) is each
    )
    nodes = [*index.texts[span.start : span.stop], *wholes]
    return [node for node in nodes if index.length(node) <= longest and index.is_in_body(node)]


def _node_lists(index: PageIndex, accessor: str, longest: float) -> Iterator[list[Node]]:
    """Each set of nodes that have the same way down from a common ancestor."""
    found: dict[object, list[Node]] = defaultdict(list)
    nodes = _readable_nodes(index, index.page.top, accessor, longest)
    for node in nodes if attribute_of(accessor) else sorted(nodes, key=index.number.__getitem__):
        outer = node if attribute_of(accessor) else index.same_text_nodes(node)[-1]
        # A list of one item makes its whole box one text, so each element around it may be the item.
        tagged = [each for each in index.same_text_nodes(node) if index.dom.tag(each) in ("li", "a")]
        for item in dict.fromkeys([outer, *tagged]):
            way: tuple[str, ...] = ()
            # Parts of an item, such as an amount and a name, may differ in nothing but their attributes.
            attributes = frozenset(index.dom.attributes(index.element(item)))
            for each in islice(index.ancestors_or_self(item), _MAX_LIST_DEPTH):
                way += (index.signature(each),)
                found[index.dom.parent(each), way].append(item)
                found[index.dom.parent(each), way, attributes].append(item)
                if each is item or index.dom.tag(item) == "li":
                    found[index.dom.parent(each), index.dom.tag(item)].append(item)
    return map(list, dict.fromkeys(map(tuple, found.values())))
