"""Where a field is written in a spec, and how to write another rule there."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ...hel import edits
from ...hel import nodes as n
from ...hel.diagnostics import Source
from ...hel.parser import parse
from ...hel.printer import show


@dataclass(frozen=True)
class FieldDefinition:
    """A rule or a branch in a spec. `context` has the paths of the forks around it, outermost first."""

    name: str
    field: n.Field
    context: tuple[str, ...]

    @property
    def forked(self) -> tuple[n.Path, n.Fork] | None:
        """The path and the fork, for a rule that is nothing else."""
        match self.field.choice.chains:
            case [n.Chain(n.Path(_, None) as path, [n.Fork() as fork])] if self.field.where is None:
                return path, fork
        return None

    @property
    def branches(self) -> list[n.Field]:
        """The fields that the rule reads from nodes, whether by a fork, by a pattern or in its first alternative."""
        match self.field.choice.chains[0]:
            case n.Chain(n.Path(_, None), [n.Fork(branches)]):
                return list(branches)
            case n.Chain(n.Pattern(_, root), []):
                return [branch for node in n.captures(root) if node.fork for branch in node.fork.branches]
        return []


def definition_of(rules: Sequence[n.Field], name: str) -> FieldDefinition:
    """The field of that name, or the nearest around it whose rule cannot be taken apart."""
    definition, context = None, tuple[str, ...]()
    for part in name.split("."):
        field = next(each for each in rules if each.name and each.name.text == part)
        definition = FieldDefinition(f"{definition.name}.{part}" if definition else part, field, context)
        if definition.forked is None:
            break
        rules, context = definition.forked[1].branches, (*context, show(definition.forked[0]))
    assert definition is not None
    return definition


def value_path(choice: n.Choice, start: int | None = None) -> tuple[n.Path, tuple[n.Stage, ...]] | None:
    """The path whose value is written at `start`, or else the first that has one, with all that is applied to it."""
    for chain in choice.chains:
        if isinstance(chain.head, n.Choice) and (inner := value_path(chain.head, start)):
            return inner[0], inner[1] + chain.tail
        if isinstance(chain.head, n.Path) and chain.head.value and start in (None, chain.head.value.span.start):
            return chain.head, chain.tail
    return None


def written_tail(tail: Sequence[n.Stage]) -> str:
    return "".join((" " if isinstance(part, n.Fork) else ", ") + show(part) for part in tail)


def rewritten(source: Source, span: n.Span, text: str) -> Source:
    """The spec with other text in a span. Comments inside the span are kept, before the new text."""
    edit = edits.Edit(span.start, span.end, text)
    return Source(edits.apply(source.text, parse(source.text), [edit]), source.name)
