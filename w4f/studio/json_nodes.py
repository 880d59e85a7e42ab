"""The nodes of a JSON page that a query finds. A query gives values, so it runs on values that know their nodes."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import Any

from ..nsl.errors import ExtractionError
from ..runtime.extract import jsons
from .trees import JsonNode, JsonTree


class _Object(dict[str, Any]):
    node: JsonNode


class _Array(list[Any]):
    node: JsonNode


class _Scalar:
    """A string, number or truth value that filters can compare, and that functions refuse."""

    def __init__(self, node: JsonNode) -> None:
        self.node = node

    def __eq__(self, other: object) -> bool:
        return bool(self.node.value == other)

    def __hash__(self) -> int:
        return hash(self.node.value)


def found_nodes(tree: JsonTree, start: JsonNode, query: str) -> list[JsonNode | None]:
    """The node of each item that a query finds from a node. A null has none, nor has a value that it makes."""
    with suppress(ExtractionError):
        return [getattr(item, "node", None) for item in _query(query).items(tree.page, _stand_ins(tree)[start])]
    return []


_query = lru_cache(maxsize=64)(jsons.Query)


@lru_cache(maxsize=4)
def _stand_ins(tree: JsonTree) -> dict[JsonNode, Any]:
    found: dict[JsonNode, Any] = {}
    for node in reversed(tree.nodes):
        members = [child for child in node.children if child in found]
        container: _Object | _Array
        if isinstance(node.value, dict):
            container = _Object((str(child.key), found[child]) for child in members)
        elif isinstance(node.value, list):
            container = _Array(found[child] for child in members)
        else:
            found[node] = None if node.value is None else _Scalar(node)
            continue
        container.node = node
        found[node] = container
    return found
