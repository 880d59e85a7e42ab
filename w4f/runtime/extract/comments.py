"""`.comments`"""

from __future__ import annotations

from collections import defaultdict

from ..engines import Node
from ..page import Page


def gather(page: Page, drop: str | None = None) -> None:
    """Notes the comments below each node, before tidying takes them out of the tree with all that `drop` selects."""
    dom = page.dom
    dropped = set(dom.select(page.root, drop)) if drop else set()
    by_node: dict[Node, list[str]] = defaultdict(list)
    for node, text in dom.comments(page.top):
        around = []
        while node is not None:
            around.append(node)
            node = dom.parent(node)
        if dropped.isdisjoint(around):
            text = text.strip()
            for each in around:
                by_node[each].append(text)
    page.memo[gather] = by_node


def below(page: Page, node: Node) -> list[str]:
    if gather not in page.memo:
        gather(page)
    return list(page.memo[gather].get(node, ()))
