"""An element as a `PATTERN`, each of whose nodes is required, optional, captured or ignored."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from ...compiler.names import unused
from ...hel import edits
from ...hel import nodes as n
from ...hel.printer import show
from ...proof.glimpses import selector, shorten
from ...runtime.engines import CODE_TAGS, TEXT, Node
from ..draft import FieldEntry, Names, choice_of
from ..errors import Refusal
from ..fills import Fills
from ..locators import PLAIN_NAME, tag_test
from ..trees import Tree
from . import fields, takes
from .context import EditContext

MAX_NODES = 80
MAX_DEPTH = 8
# So many rows are enough to see which classes vary among them.
_MAX_COMPARED = 200


@dataclass(frozen=True)
class PatternRole:
    """What a node does in a pattern. `name`, `take` and `optional` apply only to a captured node.

    The take is empty if the spec reads the node in a way that no take stands for.
    """

    role: str
    name: str = ""
    take: str = "text"
    optional: bool = False


def add_pattern(context: EditContext, builder: PatternBuilder) -> tuple[EditContext, Names]:
    """Adds a list of the pattern's matches."""
    name = n.Name(unused(fields.list_name_for(builder.tree, builder.root), context.siblings(())))
    type_ = fields.list_of(n.Type(fields.class_for(context.draft, name.text)))

    def write(choice: n.Choice) -> EditContext:
        return context.with_field((), n.Field(name, type_, choice))

    return _without_constants(builder, (name.text,), write), (name.text,)


def redraw_pattern(
    context: EditContext, entry: FieldEntry, builder: PatternBuilder, drawn: Sequence[int]
) -> EditContext:
    """Writes a pattern anew. `drawn` are the nodes that its parts stand for now, whose types and operators stay."""
    if old := _pattern_of(entry):
        builder.keep_forks({number: part.fork for number, part in zip(drawn, _parts(old), strict=False) if part.fork})

    def write(choice: n.Choice) -> EditContext:
        return context.edited(edits.rewrite(entry.field, replace(entry.field, choice=choice)))

    return _without_constants(builder, entry.names, write)


def describe(entry: FieldEntry) -> dict[str, Any]:
    """A pattern's shape, by which the browser finds its drawing, and the role that the spec gives each of its parts."""
    pattern = _pattern_of(entry)
    return {"shape": pattern and _shape(pattern), "roles": list(map(_role_of, _parts(pattern))) if pattern else []}


def _pattern_of(entry: FieldEntry) -> n.Pattern | None:
    match entry.field.choice.chains:
        case (n.Chain(n.Pattern(None) as pattern, ()),):
            return pattern
    return None


def _parts(pattern: n.Pattern) -> list[n.PatternNode]:
    return [each for each in n.walk(pattern) if isinstance(each, n.PatternNode)]


def _shape(pattern: n.Pattern) -> str:
    """A pattern without what it captures, and without what is optional in it."""

    def bare(part: n.PatternNode | n.PatternGroup) -> n.PatternNode | n.PatternGroup:
        part = replace(part, children=tuple(map(bare, part.children)), optional=False)
        return replace(part, fork=None) if isinstance(part, n.PatternNode) else part

    return show(bare(pattern.root))


def _role_of(part: n.PatternNode) -> dict[str, Any]:
    if part.fork is None:
        return {"role": "optional" if part.optional else "required"}
    field = part.fork.branches[0]
    return asdict(PatternRole("captured", field.name.text if field.name else "", _take_of(field), part.optional))


def _take_of(field: n.Field) -> str:
    match field.choice.chains:
        case (n.Chain(n.Path((), value)),):
            return takes.take_for(value) or ""
    return ""


def _without_constants(builder: PatternBuilder, names: Names, write: Callable[[n.Choice], EditContext]) -> EditContext:
    """Writes the pattern. What is the same in all its matches in the open pages is captured only if the user asks.

    It is not even required, unless the matches depend on it: on the next page, an item may lack its "In stock".
    """
    trial = write(builder.choice())
    if trial.draft.broken:
        return trial
    values = _captured_values(trial, names)
    varying = {field: own for field, own in values.items() if len(own) < 2 or len(set(own)) > 1}
    constants = builder.default_captures(values.keys() - varying.keys())
    if not constants or not varying:
        return trial
    builder.set_default(constants, "ignored")
    trial = write(builder.choice())
    after = list(_captured_values(trial, names).values())
    if all(own in after for own in varying.values()):
        return trial
    builder.set_default(constants, "required")
    return write(builder.choice())


def _captured_values(context: EditContext, names: Names) -> dict[str, list[tuple[str, ...]]]:
    """For each field of a pattern, its texts in each match in the open pages."""
    fills = Fills(context)
    return {field: [tuple(slot.texts) for slot in fills.slots((*names, field))] for field in context.siblings(names)}


class PatternBuilder:
    """Builds a PATTERN from an element and its descendants.

    `chosen` are the user's roles, by node number. By default each value is captured and its ancestors are required.
    """

    def __init__(self, tree: Tree, root: Node, chosen: Mapping[int, PatternRole]) -> None:
        if tree.page.format != "html":
            raise Refusal("A pattern is drawn from a page of HTML.")
        self.tree, self.dom = tree, tree.page.dom
        self.root = self.dom.parent(root) if self.dom.tag(root) == TEXT else root
        self.nodes = list(self._below(self.root, 0))
        self.chosen = {node: chosen[tree.numbers[node]] for node, _ in self.nodes if tree.numbers[node] in chosen}
        self.forks: dict[Node, n.Fork] = {}
        self.peers = _peers(tree, self.root)
        self.classless = _cells_of_varying_class(tree, self.root, self.peers[:_MAX_COMPARED])
        self.set_default((), "ignored")

    def default_captures(self, names: set[str]) -> list[Node]:
        """The nodes with these names that are captured without the user's having said so."""
        captured = (node for node, role in self.roles.items() if role.role == "captured" and role.name in names)
        return [node for node in captured if node not in self.chosen]

    def set_default(self, nodes: Sequence[Node], role: str) -> None:
        """Gives some values another default role than to be captured, and works out all the roles anew."""
        fixed = dict.fromkeys(nodes, PatternRole(role))
        self.defaults = {node: self._default_role(node, fixed) for node, _ in self.nodes}
        self.roles = self._named_roles()

    def keep_forks(self, forks: Mapping[int, n.Fork]) -> None:
        self.forks = {self.tree.node(number): fork for number, fork in forks.items()}

    def choice(self) -> n.Choice:
        return n.Choice((n.Chain(self.pattern()),))

    def pattern(self) -> n.Pattern:
        root = self._node(self.root, self._own_test(self.root))
        if not n.captures(root):
            raise Refusal("A pattern needs at least one captured node.")
        return n.Pattern(None, replace(root, optional=False))

    def drawing(self) -> dict[str, Any]:
        """What the browser keeps: a row for each node below no ignored one, the `drawn` nodes, and the root's peers."""
        rows = [
            {
                "node": self.tree.numbers[node],
                "depth": depth,
                "label": selector(self.tree.page, node),
                "text": "" if self._children(node) else shorten(self.tree.text(node), 60),
                "takes": [take for take in takes.offered(self.tree, node) if self._has(node, take)],
                **asdict(self.roles[node]),
            }
            for node, depth in self.nodes
            if all(self.roles[each].role != "ignored" for each in self.tree.around(node)[1 : depth + 1])
        ]
        return {
            "shape": _shape(self.pattern()),
            "rows": rows,
            "peers": [self.tree.numbers[node] for node in self.peers],
            "drawn": [row["node"] for row in rows if row["role"] != "ignored"],
            "roles": {self.tree.numbers[node]: asdict(role) for node, role in self.roles.items()},
        }

    def _named_roles(self) -> dict[Node, PatternRole]:
        """Each node's role. Nodes that are captured by default have their names whether they are ignored or not."""
        roles = self.defaults | self.chosen
        names: set[str] = set()
        for role in (each for each in roles.values() if each.role == "captured" and each.name):
            names.add(fields.checked_name(role.name, names).text)
        for node in sorted(roles, key=lambda each: self.defaults[each].role != "captured"):
            role = roles[node]
            if not role.name and "captured" in (role.role, self.defaults[node].role):
                roles[node] = replace(role, name=fields.name_for(self.tree, node, role.take, names, in_record=True))
                names.add(roles[node].name)
        return roles

    def _has(self, node: Node, take: str) -> bool:
        return takes.source_node(self.tree, node, take) is node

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

    def _default_role(self, node: Node, fixed: Mapping[Node, PatternRole]) -> PatternRole:
        if node in fixed:
            return fixed[node]
        if children := self._children(node):
            needed = node is self.root or any(self._default_role(child, fixed).role != "ignored" for child in children)
            return PatternRole("required" if needed else "ignored")
        if (take := takes.default_take(self.tree, node)) != "text" and self._has(node, take):
            return PatternRole("captured", take=take)
        text = self.tree.text(node)
        is_value = any(map(str.isalnum, text)) and not text.endswith(":")
        return PatternRole("captured" if is_value or node is self.root else "ignored")

    def _node(self, node: Node, test: n.NodeTest) -> n.PatternNode:
        fork = self._fork(node) if self.roles[node].role == "captured" else None
        children = [each for each in self._children(node) if each in self.roles]
        drawn: list[n.PatternNode] = []
        ignored: list[Node] = []
        for child in children:
            if self.roles[child].role == "ignored":
                ignored.append(child)
            else:
                drawn.append(self._distinguished(child, ignored))
                ignored = []
        return n.PatternNode(test, None, fork, tuple(drawn), self._is_optional(node))

    def _is_optional(self, node: Node) -> bool:
        role = self.roles[node]
        return role.role == "optional" or (role.role == "captured" and role.optional)

    def _fork(self, node: Node) -> n.Fork:
        """What the spec has for a captured node, unless its take has changed."""
        role = self.roles[node]
        name = fields.checked_name(role.name, ())
        if node not in self.forks or _take_of(self.forks[node].branches[0]) != role.take:
            take = role.take or "text"
            type_ = n.Type("Url", optional=True) if takes.type_for(take).name == "Url" else None
            return n.Fork((n.Field(name, type_, choice_of([n.Path(value=takes.value_for(take))])),))
        first, *others = self.forks[node].branches
        may_lack = any(self._is_optional(each) for each in self.tree.around(node) if each in self.roles)
        if first.type and first.type.name != "list" and may_lack:
            first = replace(first, type=replace(first.type, optional=True))
        return n.Fork((replace(first, name=name), *others))

    def _distinguished(self, node: Node, ignored: list[Node]) -> n.PatternNode:
        """A child's pattern, made to differ from the ignored siblings before it, since the first match is taken."""
        dom, test = self.dom, self._own_test(node)
        confusable = [each for each in ignored if dom.tag(each) == dom.tag(node)]
        if dom.tag(node) == TEXT:
            drawn = self._node(node, test)
            labels = [n.Text(dom.text(each)) for each in confusable]
            own = n.Chain(n.Path(value=takes.value_for("text")))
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
        css = None if node in self.classless else _class_selector(self.tree, node)
        return n.Css(css) if css else tag_test(self.dom.tag(node))


def _class_selector(tree: Tree, node: Node) -> str | None:
    """An element's tag with its first class that tells neither a number nor a position."""
    tag = tree.page.dom.tag(node)
    classes = [] if tag == TEXT else (tree.page.dom.attr(node, "class") or "").split()
    stable = [name for name in classes if PLAIN_NAME.fullmatch(name) and not any(map(str.isdigit, name))]
    stable = [name for name in stable if name not in ("odd", "even", "first", "last")]
    return f"{tag}.{stable[0]}" if stable and PLAIN_NAME.fullmatch(tag) else None


def _peers(tree: Tree, root: Node) -> list[Node]:
    """The elements that a person would expect a pattern to match: those of its class, or else its like siblings."""
    dom = tree.page.dom
    if css := _class_selector(tree, root):
        return dom.select(tree.page.top, css)
    siblings = [root] if root is tree.root else dom.children(dom.parent(root), dom.tag(root))
    return [each for each in siblings if each is root or _child_selectors(tree, each) & _child_selectors(tree, root)]


def _child_selectors(tree: Tree, node: Node) -> set[str]:
    dom = tree.page.dom
    return {_class_selector(tree, each) or dom.tag(each) for each in dom.children(node, None)}


def _cells_of_varying_class(tree: Tree, row: Node, peers: Sequence[Node]) -> set[Node]:
    """The cells of a row whose column has another class in another row, as a price has that falls or rises."""
    dom = tree.page.dom
    own = dom.children(row, None) if dom.tag(row) == "tr" else []
    rows = [cells for peer in peers if own and len(cells := dom.children(peer, None)) == len(own)]
    pairs = (pair for cells in rows for pair in zip(own, cells, strict=True))
    return {cell for cell, other in pairs if _class_selector(tree, cell) != _class_selector(tree, other)}
