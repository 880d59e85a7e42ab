"""What else a person means to leave out of a list by rejecting one of its items."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile

from ...runtime.engines import Node
from ...runtime.extract import steps
from ..induce.lists import list_paths, peers
from ..induce.runner import RuleRunner
from ..pages import repeats
from ..pages.page_index import PageIndex, Scope
from ..pages.texts import words
from .marks import ScopedNodes
from .shown import look_alikes

# A badge is sought among so many texts of an item, and in a list of so many items.
_MAX_TEXTS, _MAX_ITEMS = 30, 300
# An item, its list and the element of its group are all that a group of one list has of its own.
_GROUP_LEVELS = 3
# An advertisement is rejected for being one, whatever other badges it has.
_PAID_WORDS = words("ad ads advert advertisement promoted sponsored")
_HEADING_TAGS = frozenset({*repeats.HEADINGS, "b", "strong", "th"})


def paths_without(
    runner: RuleRunner, name: str, wanted: ScopedNodes, rejected: Sequence[tuple[Scope, Node]], narrowing: str
) -> Iterator[str]:
    """Paths to a list's items.

    The first also leave out the rest of another list of which an item is rejected, and the next those items that have
    a rejected one's class or badge, such as `sponsored`.
    """
    listed = [(scope, item) for scope, node in rejected for item in _other_list(scope, node, wanted, rejected)]
    marked = [(scope, item) for scope, node in rejected for item in _marked_alike(scope, node, wanted)]
    for like in filter(None, (listed, marked)):
        paths = (path.text for path in list_paths(runner, name, wanted, [*rejected, *like], narrowing=narrowing))
        yield from (path for path in paths if not _names_each(path, narrowing))
    yield from (path.text for path in list_paths(runner, name, wanted, rejected, narrowing=narrowing))


def _names_each(path: str, present: str) -> bool:
    """Whether a path leaves out items one by one, and so has not found what they have in common."""
    return path.count("!~") > present.count("!~") or path.count(":not(") > present.count(":not(") + 1


def _other_list(scope: Scope, node: Node, wanted: ScopedNodes, rejected: Sequence[tuple[Scope, Node]]) -> list[Node]:
    """The items beside a rejected one, if they are in another box of the page than the wanted ones.

    A group that stands near those, as under a sub-heading, is given up only when two of its items are rejected.
    """
    index, own = scope.index, wanted.get(scope, [])
    if not own or index.is_text(node):
        return []
    # The box is all that is around the node and holds no wanted item.
    box = list(
        takewhile(lambda each: not any(index.contains(each, item) for item in own), index.ancestors_or_self(node))
    )
    if len(box) < 2:
        return []
    items = [each for each in index.dom.descendants(box[-1], index.dom.tag(node)) if _is_like(index, node, each)]
    count = sum(other == scope and index.contains(box[-1], each) for other, each in rejected)
    is_apart = count > 1 or (len(box) > _GROUP_LEVELS and len(items) > 1)
    return items[:_MAX_ITEMS] if is_apart and _has_title(index, box[-1], items[0]) else []


def _has_title(index: PageIndex, box: Node, first: Node) -> bool:
    """Whether words stand before a box's first item, in the box or as a heading above it. A grid's row has none."""
    start, end = index.text_range(box).start, index.text_range(first).start
    above = next(steps.siblings(index.page, box, "*", forward=False), None)
    is_headed = above is not None and index.dom.tag(above) in repeats.HEADINGS
    return is_headed or any(char.isalpha() for text in index.texts[start:end] for char in index.text(text))


def _is_like(index: PageIndex, item: Node, other: Node) -> bool:
    depths = (len(repeats.ancestry(index, each)) for each in (item, other))
    return index.signature(item) == index.signature(other) and len(set(depths)) == 1


def _marked_alike(scope: Scope, rejected: Node, wanted: ScopedNodes) -> list[Node]:
    """The other items with a mark of the rejected one that no wanted item has, if they are the fewer."""
    index = scope.index
    items = peers(index, wanted.get(scope, ()))
    own = next((each for each in index.ancestors_or_self(rejected) if each in items), None)
    if own is None or len(items) > _MAX_ITEMS:
        return []
    usual = {place for other, nodes in wanted.items() for node in nodes for place, _ in _marks(other.index, node)}
    telling = {mark for mark in _marks(index, own) if mark[0] not in usual}
    telling = {mark for mark in telling if words(" ".join(mark)) & _PAID_WORDS} or telling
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
