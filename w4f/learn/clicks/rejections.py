"""What else a person means to leave out of a list by rejecting one of its items."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...runtime.engines import Node
from ..induce.lists import list_paths, peers
from ..induce.runner import RuleRunner
from ..pages import repeats
from ..pages.page_index import PageIndex, Scope
from .marks import ScopedNodes
from .shown import look_alikes

# A badge is sought among so many texts of an item, and in a list of so many items.
_MAX_TEXTS, _MAX_ITEMS = 30, 300
_HEADING_TAGS = frozenset({*repeats.HEADINGS, "b", "strong", "th"})


def paths_without(
    runner: RuleRunner, name: str, wanted: ScopedNodes, rejected: Sequence[tuple[Scope, Node]], narrowing: str
) -> Iterator[str]:
    """Paths to a list's items. The first also leave out those with a rejected one's class or badge, as `sponsored`."""
    if like := [(scope, item) for scope, node in rejected for item in _marked_alike(scope, node, wanted)]:
        paths = (path.text for path in list_paths(runner, name, wanted, [*rejected, *like], narrowing=narrowing))
        # A path that names each of them by its text has not found what they have in common.
        yield from (path for path in paths if path.count("!~") <= narrowing.count("!~"))
    yield from (path.text for path in list_paths(runner, name, wanted, rejected, narrowing=narrowing))


def _marked_alike(scope: Scope, rejected: Node, wanted: ScopedNodes) -> list[Node]:
    """The other items with a mark of the rejected one that no wanted item has, if they are the fewer."""
    index = scope.index
    items = peers(index, wanted.get(scope, ()))
    own = next((each for each in index.ancestors_or_self(rejected) if each in items), None)
    if own is None or len(items) > _MAX_ITEMS:
        return []
    usual = {place for other, nodes in wanted.items() for node in nodes for place, _ in _marks(other.index, node)}
    telling = {mark for mark in _marks(index, own) if mark[0] not in usual}
    like = [item for item in items if item is not own and not telling.isdisjoint(_marks(index, item))]
    return sorted(like, key=index.number.__getitem__) if 2 * len(like) < len(items) else []


def _marks(index: PageIndex, item: Node) -> Iterator[tuple[str, str]]:
    """An item's classes, whether it heads or holds a group, and its first texts with the elements that hold them."""
    yield from ((f".{name}", "") for name in repeats.role_classes(index, item))
    if any(index.dom.tag(each) in _HEADING_TAGS for each in look_alikes(index.page, item)):
        yield "heading", ""
    if index.dom.tag(item) == "li" and index.select(item, "li"):
        yield "group", ""
    span = index.text_range(item)[:_MAX_TEXTS]
    for text in index.texts[span.start : span.stop]:
        yield index.signature(index.dom.parent(text)), index.text(text)
