"""What one call from the workbench is about: a draft, a kind, the page in view, and the other pages of that kind."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from ...hel import nodes as n
from ...hel.diagnostics import SpecError
from ...hel.parser import parse
from ...hel.printer import show
from ...runtime.engines import Node
from ..draft import Draft, Entry, Hit, Names, Run, choice_of, draft_of
from ..errors import Refusal
from ..samples import Tree
from . import edits
from .fields import leaf_type

_run = lru_cache(maxsize=16)(Draft.run)


class Mark(NamedTuple):
    """A node that the user has wanted or rejected, by the key of its page and its number there."""

    page: str
    node: int
    wanted: bool = True


@dataclass(frozen=True)
class Desk:
    """`trees` are by the keys of their pages, and `marks` by those of their fields."""

    draft: Draft
    kind_name: str | None
    page: str | None
    trees: Mapping[str, Tree]
    marks: Mapping[str, Sequence[Mark]]

    @property
    def kind(self) -> n.Kind | None:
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
    def entries(self) -> dict[Names, Entry]:
        return self.draft.entries(self.kind_name)

    def entry(self, names: Sequence[str]) -> Entry:
        if tuple(names) not in self.entries:
            raise Refusal(f"The spec has no field {'.'.join(names)} any more.")
        return self.entries[tuple(names)]

    def key(self, names: Names) -> str:
        return ".".join((self.title, *names))

    def marked(self, names: Names, marks: Sequence[Mark]) -> Desk:
        return replace(self, marks={**self.marks, self.key(names): marks})

    def renamed(self, old: str, new: str) -> Desk:
        """With the marks under one key, and those of the fields inside it, under another."""
        moved = {new + key[len(old) :]: own for key, own in self.marks.items() if f"{key}.".startswith(f"{old}.")}
        return replace(self, marks={**self.marks, **moved})

    def siblings(self, above: Names) -> set[str]:
        return {names[-1] for names in self.entries if names[:-1] == above}

    def run(self, page: str | None = None) -> Run:
        return _run(self.draft, self.title, self.trees[page] if page else self.tree)

    def hits(self, names: Names, page: str | None = None) -> list[Hit]:
        return self.run(page).hits.get(names, [])

    def hit_around(self, names: Names, node: Node) -> Hit | None:
        """The field's innermost hit that is the node or holds it."""
        hits = {hit.node: hit for hit in self.hits(names)}
        return next((hits[each] for each in self.tree.around(node) if each in hits), None)

    def list_around(self, node: Node) -> Names | None:
        """The innermost list of records to which a field at this node could be added."""
        lists = [names for names, entry in self.entries.items() if entry.fork and self.paths_to(names) is not None]
        return max((names for names in lists if self.hit_around(names, node)), key=len, default=None)

    def link_at(self, node: Node) -> Entry | None:
        """The field that follows the link at or around a node."""
        links = (entry for entry in self.entries.values() if leaf_type(entry.field.type).name == "Link")
        return next((entry for entry in links if self.hit_around(entry.names, node)), None)

    def paths_to(self, names: Names) -> list[n.Path] | None:
        """The paths of a record and of those around it, outermost first, if each is no more than a path."""
        records = [self.entries[names[:length]] for length in range(1, len(names) + 1)]
        if all(each.fork and each.paths and not each.field.where for each in records):
            return [each.paths[0] for each in records]
        return None

    def edited(self, changes: Iterable[edits.Edit]) -> Desk:
        return replace(self, draft=draft_of(edits.apply(self.draft, changes)))

    def narrowed(self, entry: Entry) -> Desk:
        """With a spec of nothing but this field and the records around it, which is quick to try in many forms."""
        own = n.Fork((n.Field(n.Name("text"), None, choice_of([n.Path(value=n.Value("txt"))])),))
        field = replace(entry.changed(tail=[own] if entry.fork else None), type=None)
        for length in reversed(range(1, len(entry.names))):
            field = replace(self.entries[entry.names[:length]].changed(tail=[n.Fork((field,))]), type=None)
        spec = n.Spec(self.draft.spec.options, kinds=(n.Kind(None, (field,)),))
        return replace(self, draft=draft_of(show(spec)))

    def sound(self) -> Desk:
        """Refuses an edit that breaks the spec. An XML template may break: only the user can give it a new field."""
        templates: list[n.Span] = []
        with suppress(SpecError):
            templates = [each.span for each in parse(self.draft.text).bindings] if self.draft.broken else []
        for fault in (each for each in self.draft.diagnostics if each.severity == "error"):
            if not any(start <= fault.span.start < end for start, end in templates):
                hint = f" ({fault.hint})" if fault.hint else ""
                raise Refusal(f"That would break the spec: {fault.message}{hint}.")
        return self

    def with_field(self, above: Names, field: n.Field) -> Desk:
        """Adds a rule, or a branch to the record `above`. A new spec also learns where its page came from."""
        if above:
            fork = self.entry(above).fork
            assert fork is not None
            return self.edited([edits.add_branch(self.draft, fork, field)])
        if self.kind:
            return self.edited([edits.add_rule(self.draft, self.kind, field)])
        desk = self.edited([edits.add_kind(self.draft, self.title, field)])
        if (url := self.tree.page.url) and not desk.draft.broken and not desk.draft.wrapper.rules:
            clause = n.Clause(n.Name("URL"), n.Text(url.replace("$", "$$")))
            desk = desk.edited([edits.add_retrieval(desk.draft, f"start() {{ {show(clause)} }}")])
        return desk
