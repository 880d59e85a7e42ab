"""Finds the work that the rules of one kind have in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from ..hel import nodes as n

Prefix = tuple[n.Step, ...] | n.JsonLd


def shared_prefixes(rules: Sequence[n.Field]) -> list[Prefix]:
    """The longest beginnings that several rules have, shorter ones first.

    Only a rule's first alternative counts: the others may never run, and so must not be made to.
    """
    own = [_prefixes(rule.choice.chains[0]) for rule in rules]
    users = Counter(prefix for prefixes in own for prefix in prefixes)
    shared: dict[Prefix, None] = {}
    for prefixes in own:
        counts = [*(users[prefix] for prefix in prefixes), 0]
        for at, prefix in enumerate(prefixes):
            if counts[at] > 1 and counts[at] > counts[at + 1] and prefix != (n.Step("html"),):
                shared[prefix] = None
    return sorted(shared, key=lambda prefix: len(prefix) if isinstance(prefix, tuple) else 0)


def _prefixes(chain: n.Chain) -> list[Prefix]:
    head = chain.head.context if isinstance(chain.head, n.Pattern) else chain.head
    if isinstance(head, n.JsonLd):
        return [head]
    steps = tuple(takewhile(_leads_to_one_node, head.steps)) if isinstance(head, n.Path) else ()
    return [steps[:length] for length in range(1, len(steps) + 1)]


def _leads_to_one_node(step: n.Step) -> bool:
    """A step that sets a fence or a variable leaves more behind than its node."""
    return not (step.many or step.axis == "until" or (step.index and step.index.variable))
