"""The state that an edit works on: the draft, a page kind, the page in view, and the other pages of that kind."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from ...hel import edits
from ...hel import nodes as n
from ...hel.diagnostics import SpecError
from ...hel.formatter import format_changes
from ...hel.parser import parse
from ...hel.printer import show
from ...learn import clicks
from ...runtime.engines import Node
from ..draft import Draft, FieldEntry, Hit, Names, Run, choice_of, draft_of
from ..errors import Refusal
from ..trees import Tree
from .fields import leaf_type

TEXT_VALUES = (n.Value("txt"), n.Value("visible"))
_run = lru_cache(maxsize=16)(Draft.run)


class MarkedNode(NamedTuple):
    """A node that the user has marked as wanted or rejected. `page` is its page's key, and `node` its number there."""

    page: str
    node: int
    wanted: bool = True


@dataclass(frozen=True)
class EditContext:
    """A draft spec with the open pages and the user's marks. Each edit returns a new context.

    `trees` are keyed by page, and `marks` by field, as `key` writes it.
    """

    draft: Draft
    kind_name: str | None
    page: str | None
    trees: Mapping[str, Tree]
    marks: Mapping[str, Sequence[MarkedNode]]

    @property
    def kind(self) -> n.KindBlock | None:
        return self.draft.kind(self.kind_name)

    @property
    def title(self) -> str:
        return self.kind.title if self.kind else "Page"

    @property
    def tree(self) -> Tree:
        if self.page is None:
            raise Refusal("Open a page first.")
        return self.trees[self.page]

    @cached_property
    def entries(self) -> dict[Names, FieldEntry]:
        return self.draft.entries(self.kind_name)

    def entry(self, names: Sequence[str]) -> FieldEntry:
        if tuple(names) not in self.entries:
            raise Refusal(f"The spec has no field {'.'.join(names)} any more.")
        return self.entries[tuple(names)]

    def key(self, names: Names) -> str:
        return ".".join((self.title, *names))

    def with_marks(self, names: Names, marks: Sequence[MarkedNode]) -> EditContext:
        return replace(self, marks={**self.marks, self.key(names): marks})

    def renamed(self, old: str, new: str) -> EditContext:
        """Moves the marks of a field or kind, and of the fields inside it, to a new key."""
        moved = {new + key[len(old) :]: own for key, own in self.marks.items() if f"{key}.".startswith(f"{old}.")}
        return replace(self, marks={**self.marks, **moved})

    def siblings(self, above: Names) -> set[str]:
        return {names[-1] for names in self.entries if names[:-1] == above}

    def run(self, page: str | None = None) -> Run:
        return _run(self.draft, self.title, self.trees[page] if page else self.tree)

    def hits(self, names: Names, page: str | None = None) -> list[Hit]:
        return self.run(page).hits.get(names, [])

    def mark(self, node: Node) -> MarkedNode:
        """A node of the page in view, as a wanted one."""
        assert self.page is not None
        return MarkedNode(self.page, self.tree.numbers[node])

    def marks_of_hits(self, names: Names, page: str) -> list[MarkedNode]:
        return [MarkedNode(page, self.trees[page].numbers[hit.node]) for hit in self.hits(names, page)]

    def hit_at(self, names: Names, mark: MarkedNode) -> Hit | None:
        """The field's hit at a marked node. For a text, that may be at another node that shows the same text."""
        tree = self.trees[mark.page]
        if not 0 <= mark.node < len(tree.nodes):
            return None
        return self._hits_by_key(names, mark.page).get(self.key_node(names, tree, tree.node(mark.node)))

    def hit_around(self, names: Names, node: Node) -> Hit | None:
        """The field's innermost hit that is at the node or holds it."""
        assert self.page is not None
        hits = self._hits_by_key(names, self.page)
        keys = (self.key_node(names, self.tree, each) for each in self.tree.around(node))
        return next((hits[key] for key in keys if key in hits), None)

    def key_node(self, names: Names, tree: Tree, node: Node) -> Node:
        """The one node that stands for all those from which a field would read the same."""
        paths = self.entries[names].paths if names in self.entries else ()
        return clicks.text_key(tree.page, node) if any(path.value in TEXT_VALUES for path in paths) else node

    def _hits_by_key(self, names: Names, page: str) -> dict[Node, Hit]:
        if (names, page) not in self._keyed_hits:
            hits = reversed(self.hits(names, page))
            self._keyed_hits[names, page] = {self.key_node(names, self.trees[page], hit.node): hit for hit in hits}
        return self._keyed_hits[names, page]

    @cached_property
    def _keyed_hits(self) -> dict[tuple[Names, str], dict[Node, Hit]]:
        return {}

    def list_around(self, node: Node) -> Names | None:
        """The innermost list of records to which a field at this node could be added, if need be by widening them."""
        lists = [names for names, entry in self.entries.items() if entry.fork and self.is_plain(names)]
        holding = [names for names in lists if self.hit_around(names, node)]
        return max(holding or [names for names in lists if self.wider_items(names, node)], key=len, default=None)

    def wider_items(self, names: Names, node: Node) -> list[Node] | None:
        """The items that a list's records would have with a node that lies beside one of them."""
        if self.tree.page.format == "json":
            return None
        return clicks.wider_items(self.tree.page, [hit.node for hit in self.hits(names)], node)

    def link_at(self, node: Node) -> FieldEntry | None:
        """The field that follows the link at or around a node."""
        links = (entry for entry in self.entries.values() if leaf_type(entry.field.type).name == "Link")
        return next((entry for entry in links if self.hit_around(entry.names, node)), None)

    def is_plain(self, names: Names) -> bool:
        """Whether a record and those around it are each no more than a path or a query."""
        is_json = all(self.entries[names[:length]].query for length in range(1, len(names) + 1))
        return is_json or self.paths_to(names) is not None

    def paths_to(self, names: Names) -> list[n.Path] | None:
        """The paths of a record and of those around it, outermost first, if each is no more than a path."""
        records = [self.entries[names[:length]] for length in range(1, len(names) + 1)]
        if all(each.fork and each.paths and not each.field.where for each in records):
            return [each.paths[0] for each in records]
        return None

    def edited(self, changes: Iterable[edits.Edit]) -> EditContext:
        text = edits.apply(self.draft.text, self.draft.spec, changes)
        return replace(self, draft=draft_of(format_changes(self.draft.text, text)))

    def isolated(self, entry: FieldEntry) -> EditContext:
        """Reduces the spec to one field and the records around it, so that candidate rules compile quickly."""
        own = n.Fork((n.Field(n.Name("text"), None, choice_of([n.Path(value=n.Value("txt"))])),))
        field = replace(entry.changed(tail=[own] if entry.fork else None), type=None)
        for length in reversed(range(1, len(entry.names))):
            field = replace(self.entries[entry.names[:length]].changed(tail=[n.Fork((field,))]), type=None)
        spec = n.Spec(self.draft.spec.options, kinds=(n.KindBlock(None, (field,)),))
        return replace(self, draft=draft_of(show(spec)))

    def validated(self) -> EditContext:
        """Refuses an edit that breaks the spec. An XML template may break: only the user can give it a new field."""
        templates: list[n.Span] = []
        with suppress(SpecError):
            templates = [each.span for each in parse(self.draft.text).bindings] if self.draft.broken else []
        for fault in (each for each in self.draft.diagnostics if each.severity == "error"):
            if not any(start <= fault.span.start < end for start, end in templates):
                hint = f" ({fault.hint})" if fault.hint else ""
                raise Refusal(f"That would break the spec: {fault.message}{hint}.")
        return self

    def with_field(self, above: Names, field: n.Field) -> EditContext:
        """Adds a rule, or a branch to the record `above`. A new spec also gets a retrieval rule for the page's URL."""
        if above:
            fork = self.entry(above).fork
            assert fork is not None
            return self.edited([edits.add_branch(self.draft, fork, field)])
        if self.kind:
            return self.edited([edits.add_rule(self.draft, self.kind, field)])
        context = self.edited([edits.add_kind(self.draft, self.title, field)])
        if (url := self.tree.page.url) and not context.draft.broken and not context.draft.wrapper.rules:
            address = n.Clause(n.Name("URL"), n.Text(url.replace("$", "$$")))
            # The page in view has had the steps of its FOLLOW, which a rule does not take by itself.
            steps = [step for each in self.draft.spec.retrieval if isinstance(each, n.Follow) for step in each.clauses]
            clauses = " ".join(map(show, [address, *steps]))
            context = context.edited([edits.add_retrieval(context.draft, f"start() {{ {clauses} }}")])
        return context
