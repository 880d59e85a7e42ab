"""Marks the strings that go from a node's text into an address, so that a phrase is not taken for a relative one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from ...hel import nodes as n
from ...hel.vocabulary import OPERATORS, Function
from . import operations as op

MARK = Function("nodeText", "", "The string, marked as a node's text.", "_urls.node_text(text)")
_ADDRESS_TYPES = ("Url", "Link", "File")
_TEXT_VALUES = ("txt", "visible", "restOfLine", "lines", "raw")
# An XPath's attribute acts as text, and a script's text is not shown.
_NOT_SHOWN = re.compile(r"@[\w*:.-]+\s*\)?(?:\[[^\[\]]*\])*\s*$|(?<![\w.#-])(?:script|style)(?![\w-])")


def with_marks(rule: n.Field, planned: op.Branch) -> op.Branch:
    """The rule's operations, with a mark at the end of each chain that leads from a node's text to an address."""
    chains = {id(chain) for chain in _in_field(rule, is_address=False, is_text=None)}

    def mark(operation: op.Operation) -> op.Operation:
        if isinstance(operation, op.Pipe) and id(operation.origin) in chains:
            return replace(operation, stages=(*operation.stages, op.Apply(MARK)))
        return operation

    return replace(planned, value=op.rewrite(planned.value, mark)) if chains else planned


def _in_field(field: n.Field, is_address: bool, is_text: bool | None) -> Iterator[n.Chain]:
    """`is_address` tells of the type around the field, and `is_text` of the string that a fork gives it, if any."""
    if field.type:
        is_address = any(isinstance(each, n.Type) and each.name in _ADDRESS_TYPES for each in n.walk(field.type))
    for chain in field.choice.chains:
        yield from _in_chain(chain, is_address, is_text)


def _in_chain(chain: n.Chain, is_address: bool, is_text: bool | None) -> Iterator[n.Chain]:
    forks = [part for part in chain.tail if isinstance(part, n.Fork)]
    if isinstance(chain.head, n.Pattern):
        forks += [node.fork for node in n.captures(chain.head.root) if node.fork]
    gives_text = _gives_text(chain, is_text)
    for branch in (branch for fork in forks for branch in fork.branches):
        yield from _in_field(branch, is_address, gives_text)
    if is_address and gives_text and not forks:
        yield chain
    elif isinstance(chain.head, n.Choice):
        for inner in chain.head.chains:
            yield from _in_chain(inner, is_address, is_text)


def _gives_text(chain: n.Chain, is_text: bool | None) -> bool | None:
    """Whether the chain's strings, before any fork, are all a node's text. `None` if it gives nodes."""
    match chain.head:
        case n.Pattern() | n.Path(value=None):
            return None
        case n.Path(steps, n.Value(name)) if steps or is_text is None:
            is_text = name in _TEXT_VALUES and all(map(_is_shown, steps[-1:]))
        case n.Choice(chains):
            is_text = all(_gives_text(each, is_text) for each in chains)
        case n.JsonLd() | n.Text() | n.Test() | n.CallExpression():
            is_text = False
    return is_text and not any(isinstance(part, n.Operator) and _replaces_text(part) for part in chain.tail)


def _replaces_text(operator: n.Operator) -> bool:
    return OPERATORS[operator.name].gives_json or operator.name == "map"


def _is_shown(step: n.Step) -> bool:
    match step.axis, step.argument:
        case ("xpath", n.Text(written)) | (_, n.Css(written) | n.Tag(written)):
            return not _NOT_SHOWN.search(written)
    return True
