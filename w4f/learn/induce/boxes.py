"""Paths to a list by the element around it, for a page that has other lists of the same markup."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from ...runtime.engines import Node
from ..pages.page_index import Scope
from ..pages.paths import PathFinder, render
from ..pages.selectors import FieldHints, css, selectors_of
from ..weights.induction import ANCHORED_SHARE, COSTS

# How many elements around the items are tried, with how many paths to each, and how many selectors of an item.
_MAX_LEVELS, _MAX_PATHS, _MAX_SELECTORS = 8, 2, 2


def boxed_paths(
    scope: Scope, items: Sequence[Node], rejected: Sequence[Node], data: frozenset[str]
) -> Iterator[tuple[str, float]]:
    """Paths, with their costs, through each element that holds the items and no rejected node."""
    index, hints = scope.index, FieldHints(data=data)
    if not rejected or index.is_text(items[0]):
        return
    line = islice(index.ancestors_or_self(index.dom.parent(items[0])), _MAX_LEVELS)
    boxes = takewhile(lambda box: not any(index.contains(box, node) for node in (*rejected, scope.node)), line)
    finder, selectors = PathFinder(scope, hints), selectors_of(index, items[0], hints)[:_MAX_SELECTORS]
    for box in (box for box in boxes if all(index.contains(box, item) for item in items)):
        for path, cost in (render(each)[0] for each in finder.node_paths(box)[:_MAX_PATHS]):
            for scored in selectors:
                yield f"{path}.{css(scored.selector)}[*]", cost + COSTS["css_step"] + ANCHORED_SHARE * scored.cost
