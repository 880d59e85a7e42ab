"""An element as a `PATTERN`, each of whose nodes is required, optional, captured or ignored."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from ...compiler.names import unused
from ...hel import nodes as n
from ...proof.glimpses import selector, shorten
from ...runtime.engines import CODE_TAGS, TEXT, Node
from ..draft import choice_of
from ..errors import Refusal
from ..locators import PLAIN_NAME, tag_test
from ..samples import Tree
from . import fields

MAX_NODES = 80
MAX_DEPTH = 8


@dataclass(frozen=True)
class PatternRole:
    """What a node does in a pattern. `name`, `take` and `optional` apply only to a captured node."""

    role: str
    name: str = ""
    take: str = "text"
    optional: bool = False


class PatternBuilder:
    """Builds a PATTERN from an element and its descendants.

    `roles` are the user's choices, by node number. By default each value is captured and its ancestors are required.
    """

    def __init__(self, tree: Tree, root: Node, roles: Mapping[int, PatternRole]) -> None:
        self.tree, self.dom = tree, tree.page.dom
        self.root = self.dom.parent(root) if self.dom.tag(root) == TEXT else root
        self.nodes = list(self._below(self.root, 0))
        self.roles: dict[Node, PatternRole] = {}
        names: set[str] = set()
        for node, _ in self.nodes:
            role = roles.get(tree.numbers[node]) or self._default_role(node)
            if role.role == "captured":
                role = replace(role, name=role.name or unused(fields.name_for(tree, node, role.take), names))
                names.add(fields.checked_name(role.name, names).text)
            self.roles[node] = role

    def pattern(self) -> n.Pattern:
        root = self._node(self.root, self._own_test(self.root))
        if not n.captures(root):
            raise Refusal("A pattern needs at least one captured node.")
        return n.Pattern(None, replace(root, optional=False))

    def rows(self) -> list[dict[str, Any]]:
        """The nodes to choose a role for; those below an ignored one have none."""
        return [
            {
                "node": self.tree.numbers[node],
                "depth": depth,
                "label": selector(self.tree.page, node),
                "text": "" if self._children(node) else shorten(self.tree.text(node), 60),
                "takes": [take for take in fields.TAKES if fields.source_node(self.tree, node, take) is node],
                **asdict(self.roles[node]),
            }
            for node, depth in self.nodes
            if all(self.roles[each].role != "ignored" for each in self.tree.around(node)[1 : depth + 1])
        ]

    def _children(self, node: Node) -> list[Node]:
        """A text is a node of its own only where it stands beside elements."""
        children = [each for each in self.tree.shown_children(node) if self.dom.tag(each) not in CODE_TAGS]
        return children if any(self.dom.tag(each) != TEXT for each in children) else []

    def _below(self, node: Node, depth: int) -> Iterator[tuple[Node, int]]:
        if depth == 0 and sum(1 for _ in self._below(node, 1)) > MAX_NODES:
            raise Refusal(f"This element has more than {MAX_NODES} nodes; make the pattern of a smaller one.")
        yield node, depth
        for child in self._children(node) if depth < MAX_DEPTH else ():
            yield from self._below(child, depth + 1)

    def _default_role(self, node: Node) -> PatternRole:
        if children := self._children(node):
            needed = node is self.root or any(self._default_role(child).role != "ignored" for child in children)
            return PatternRole("required" if needed else "ignored")
        if fields.source_node(self.tree, node, "image") is node:
            return PatternRole("captured", take="image")
        text = self.tree.text(node)
        is_value = any(map(str.isalnum, text)) and not text.endswith(":")
        return PatternRole("captured" if is_value or node is self.root else "ignored")

    def _node(self, node: Node, test: n.NodeTest) -> n.PatternNode:
        role, fork = self.roles[node], None
        if role.role == "captured":
            type_ = n.Type("Url", optional=True) if role.take in ("link", "image") else None
            value = choice_of([n.Path(value=fields.TAKES[role.take])])
            fork = n.Fork((n.Field(fields.checked_name(role.name, ()), type_, value),))
        children = [each for each in self._children(node) if each in self.roles]
        drawn: list[n.PatternNode] = []
        ignored: list[Node] = []
        for child in children:
            if self.roles[child].role == "ignored":
                ignored.append(child)
            else:
                drawn.append(self._distinguished(child, ignored))
                ignored = []
        optional = role.role == "optional" or (role.role == "captured" and role.optional)
        return n.PatternNode(test, None, fork, tuple(drawn), optional)

    def _distinguished(self, node: Node, ignored: list[Node]) -> n.PatternNode:
        """A child's pattern, made to differ from the ignored siblings before it, since the first match is taken."""
        dom, test = self.dom, self._own_test(node)
        confusable = [each for each in ignored if dom.tag(each) == dom.tag(node)]
        if dom.tag(node) == TEXT:
            drawn = self._node(node, test)
            labels = [n.Text(dom.text(each)) for each in confusable]
            own = n.Chain(n.Path(value=fields.TAKES["text"]))
            tests = tuple(n.Comparison(own, "!=", label) for label in labels)
            return replace(drawn, filter=n.And(tests) if len(tests) > 1 else next(iter(tests), None))
        if isinstance(test, n.Css):
            found = set(dom.select(dom.parent(node), test.selector))
            confusable = [each for each in confusable if each in found]
        if confusable:
            place = next(at for at, each in enumerate(dom.children(dom.parent(node), dom.tag(node))) if each is node)
            tag = dom.tag(node) if PLAIN_NAME.fullmatch(dom.tag(node)) else ""
            test = n.Css(f"{tag}:nth-of-type({place + 1})")
        return self._node(node, test)

    def _own_test(self, node: Node) -> n.NodeTest:
        """The tag, and the first class unless that seems to be the item's own."""
        tag = self.dom.tag(node)
        classes = [] if tag == TEXT else (self.dom.attr(node, "class") or "").split()
        stable = [name for name in classes if PLAIN_NAME.fullmatch(name) and not any(map(str.isdigit, name))]
        stable = [name for name in stable if name not in ("odd", "even", "first", "last")]
        return n.Css(f"{tag}.{stable[0]}") if stable and PLAIN_NAME.fullmatch(tag) else tag_test(tag)
